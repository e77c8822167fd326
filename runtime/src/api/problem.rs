//! A failure, as the user is told of it.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Problem {
    /// Lets the window head the message in the user's language and offer the action that mends it.
    pub kind: ProblemKind,
    /// The cause and the remedy, in English.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    NoModel,
    /// The model's file is missing, damaged or unsupported.
    ModelFile,
    /// The inference worker failed or died. Trying again starts a new one.
    Engine,
    Endpoint,
    /// The message alone does not fit the model's context.
    ContextFull,
    MissingFolder,
    Attachment,
    Server,
    /// An ACP agent is missing, logged out, or failed.
    Agent,
    Download,
    Undo,
    /// The data folder cannot be read or written.
    Storage,
    /// The request names something that does not exist, or makes no sense.
    BadRequest,
}

impl ProblemKind {
    pub fn because(self, message: impl Display) -> Problem {
        Problem { kind: self, message: message.to_string() }
    }
}

impl From<levpro_catalog::Error> for Problem {
    fn from(error: levpro_catalog::Error) -> Self {
        use levpro_catalog::Error::*;
        let kind = match error {
            NoHome | Io { .. } | NewerFormat { .. } | Malformed { .. } => ProblemKind::Storage,
            UnknownServer(_) | ServerBuiltIn(_) | PathNotUnicode(_) => ProblemKind::BadRequest,
            ServerNotInstalled(_) | ServerUnconfirmed(_) | NodeMissing { .. } => ProblemKind::Server,
            UnknownModel(_) | ModelNotInstalled(_) => ProblemKind::ModelFile,
            _ => ProblemKind::Download,
        };
        kind.because(error)
    }
}
