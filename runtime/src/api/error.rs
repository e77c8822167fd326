//! A failure, as the user is told of it.

use std::fmt::{self, Display};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Error {
    /// Lets the window head the message in the user's language and offer the action that mends it.
    pub kind: ErrorKind,
    /// The cause and the remedy, in English.
    pub message: String,
    /// The typed error behind the message. It is not stored.
    #[serde(skip)]
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

impl Error {
    pub fn with_source(self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self { source: Some(Arc::new(source)), ..self }
    }

    /// With the chain of its sources.
    pub(crate) fn log(&self) {
        tracing::warn!(kind = ?self.kind, error = self as &dyn std::error::Error);
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

/// A stored error equals the live one.
impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        (self.kind, &self.message) == (other.kind, &other.message)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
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

impl ErrorKind {
    pub fn because(self, message: impl Display) -> Error {
        Error { kind: self, message: message.to_string(), source: None }
    }

    /// For an error whose own words name the cause and the remedy.
    pub fn caused_by(self, source: impl std::error::Error + Send + Sync + 'static) -> Error {
        self.because(&source).with_source(source)
    }
}

impl From<levpro_catalog::Error> for Error {
    fn from(error: levpro_catalog::Error) -> Self {
        use levpro_catalog::Error::*;
        let kind = match error {
            NoHome | Io { .. } | NewerFormat { .. } | Malformed { .. } => ErrorKind::Storage,
            UnknownServer(_) | ServerBuiltIn(_) | PathNotUnicode(_) => ErrorKind::BadRequest,
            ServerNotInstalled(_) | ServerUnconfirmed(_) | NodeMissing { .. } => ErrorKind::Server,
            UnknownModel(_) | ModelNotInstalled(_) => ErrorKind::ModelFile,
            _ => ErrorKind::Download,
        };
        kind.caused_by(error)
    }
}
