//! A workspace with its journal, as the servers that change files hold them.

use std::path::{Path, PathBuf};

use std::sync::Arc;

use levpro_documents::Reader;
use levpro_workspace::{Editor, Error, Journal, Workspace};
use tokio::sync::RwLock;

use crate::server::{Call, ToolError, ToolResult};
use crate::{environment, suggest};

pub(crate) struct Files {
    pub(crate) workspace: Workspace,
    pub(crate) journal: Option<Journal>,
    pub(crate) reader: Arc<Reader>,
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
        // Without an executable, each document says that its parser did not start.
        let reader = Arc::new(
            Reader::new(std::env::current_exe().unwrap_or_default())
                .with_models_of(environment::data_folder()),
        );
        Ok(Self { workspace, journal, reader, own_turn })
    }

    pub(crate) fn turn<'a>(&'a self, call: &'a Call) -> &'a str {
        call.turn.as_deref().unwrap_or(&self.own_turn)
    }

    pub(crate) fn editor<'a>(&'a self, call: &'a Call) -> Editor<'a> {
        Editor::new(&self.workspace, self.journal.as_ref().map(|journal| (journal, self.turn(call))))
    }

    /// Runs a call on a thread. Under `order`, reads run together, and each change alone, in the order asked.
    pub(crate) async fn run_in_order(
        self: &Arc<Self>,
        order: &Arc<RwLock<()>>,
        call: Call,
        run: impl FnOnce(&Self, &Call) -> ToolResult + Send + 'static,
    ) -> ToolResult {
        let _reading = if call.read_only { Some(order.read().await) } else { None };
        let changing = if call.read_only { None } else { Some(order.clone().write_owned().await) };
        let files = self.clone();
        let work = tokio::task::spawn_blocking(move || {
            // A change runs to its end even if the call is cancelled, so it takes its lock along.
            let _changing = changing;
            run(&files, &call).map_err(|error| files.advise(error, call.read_only))
        });
        work.await?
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
