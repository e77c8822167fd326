//! The project's language servers: started on demand, again after a crash, and stopped when idle.

mod problems;
mod rpc;
mod session;
mod slot;
mod table;
mod text;

use std::sync::Arc;

pub(super) use self::problems::Problem;
pub(super) use self::session::Session;
use self::slot::LanguageServer;
pub(super) use self::slot::Lease;
pub(super) use self::table::{Language, languages};
pub(super) use self::text::{Text, is_in_word};
use crate::files::Files;
use crate::resources::Publisher;
use crate::server::ToolError;
use crate::wording::lines;

/// A language server runs the project's code, so a host may want the user asked first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Consent {
    Given,
    Unasked,
    Denied,
}

/// Why there is no answer from a language server.
#[derive(Debug, thiserror::Error)]
pub(super) enum Unanswered {
    #[error("No language server is set up for this kind of file.")]
    UnknownLanguage,
    #[error("No language server for {language} is installed. {remedy}")]
    Missing { language: String, remedy: String },
    #[error("The user has yet to allow `{0}`.")]
    Unasked(String),
    #[error("The user did not allow language servers in this project.")]
    Denied,
    #[error("The language server `{0}` is still indexing; try again soon.")]
    Indexing(String),
    #[error("The language server {0}.")]
    Failed(String),
    #[error(transparent)]
    Workspace(#[from] levpro_workspace::Error),
}

impl Unanswered {
    /// The reason, for a tool that can go on without the server. It cannot while the host has yet to ask.
    pub(super) fn into_note(self) -> Result<String, ToolError> {
        match self {
            Self::Unasked(_) | Self::Workspace(_) => Err(self.into()),
            _ => Ok(self.to_string()),
        }
    }
}

impl From<Unanswered> for ToolError {
    fn from(why: Unanswered) -> Self {
        match why {
            Unanswered::Unasked(command) => Self::WouldStart(command),
            Unanswered::Workspace(error) => Self::Workspace(error),
            _ => Self::Failed(why.to_string()),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LanguageId(usize);

pub(super) struct LanguageServers(Vec<Arc<LanguageServer>>);

impl LanguageServers {
    pub(super) fn new(files: &Arc<Files>, languages: Vec<Language>, states: Publisher) -> Self {
        let enabled = languages.into_iter().filter(|language| !language.commands.is_empty());
        Self(enabled.map(|language| LanguageServer::new(files.clone(), language, states.clone())).collect())
    }

    pub(super) fn language_of(&self, path: &str) -> Option<LanguageId> {
        self.0.iter().position(|slot| slot.language.serves(path)).map(LanguageId)
    }

    pub(super) async fn lease(
        &self,
        LanguageId(index): LanguageId,
        consent: Consent,
    ) -> Result<Lease, Unanswered> {
        self.0[index].lease(consent).await
    }

    /// Also forgets past failures. Each starts again when it is next needed.
    pub(super) async fn stop_all(&self) {
        for slot in &self.0 {
            slot.stop().await;
        }
    }

    pub(super) fn describe(&self) -> String {
        lines(self.0.iter().map(|slot| slot.describe()))
    }
}
