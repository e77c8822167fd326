//! Lets the host undo what a command changes.

use std::sync::Arc;

use levpro_workspace::{Error, Scope, Watch};

use crate::environment;
use crate::files::Files;
use crate::server::{Call, ToolError};

pub(super) struct Recording {
    files: Arc<Files>,
    /// `None` for a host that keeps no journal.
    watch: Option<Watch>,
}

impl Recording {
    pub(super) async fn start(files: &Arc<Files>, call: &Call) -> Result<Self, ToolError> {
        let (files, turn) = (files.clone(), files.turn(call).to_owned());
        tokio::task::spawn_blocking(move || {
            files.workspace.ensure_in_place()?;
            let journal = environment::journal_folder().and(files.journal.as_ref());
            let watch = journal.map(|journal| journal.watch(&turn, &files.workspace, Scope::default()));
            Ok(Self { watch: watch.transpose().map_err(|error| Error::Unrecorded(error.into()))?, files })
        })
        .await?
    }

    /// A watch that cannot end is taken up by the next use of the journal.
    pub(super) async fn end(self) {
        let Self { files, watch: Some(watch) } = self else { return };
        let _ = tokio::task::spawn_blocking(move || watch.end(&files.workspace)).await;
    }
}
