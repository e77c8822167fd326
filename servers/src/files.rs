//! A workspace with its journal, as the servers that change files hold them.

use std::path::{Path, PathBuf};

use levpro_workspace::{Editor, Error, Journal, Workspace};

use crate::server::{Call, ToolError};
use crate::{environment, suggest};

pub(crate) struct Files {
    pub(crate) workspace: Workspace,
    pub(crate) journal: Option<Journal>,
    /// Journals the changes of a client that names no turn.
    own_turn: String,
}

impl Files {
    pub(crate) fn open(root: &Path, journal: Option<PathBuf>) -> Result<Self, Error> {
        let mut workspace = Workspace::open(root, environment::data_folder().as_deref())?;
        let journal = journal.inspect(|folder| workspace.hide(folder)).map(Journal::open);
        if let Some(sandbox) = environment::sandbox_folder() {
            workspace.protect_sandbox(&sandbox);
        }
        let own_turn = format!("{}-{}", chrono::Utc::now().format("%Y%m%dT%H%M%S"), std::process::id());
        Ok(Self { workspace, journal, own_turn })
    }

    pub(crate) fn turn<'a>(&'a self, call: &'a Call) -> &'a str {
        call.turn.as_deref().unwrap_or(&self.own_turn)
    }

    pub(crate) fn editor<'a>(&'a self, call: &'a Call) -> Editor<'a> {
        Editor::new(&self.workspace, self.journal.as_ref().map(|journal| (journal, self.turn(call))))
    }

    /// Adds advice to a failure with a path. `reading` is whether the path was meant to exist.
    pub(crate) fn advise(&self, error: ToolError, reading: bool) -> ToolError {
        match error {
            ToolError::Workspace(error) => {
                ToolError::Failed(suggest::advice(&self.workspace, &error, reading))
            }
            other => other,
        }
    }
}
