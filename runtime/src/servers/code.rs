//! The user's say over the `code` server: stopping its jobs, and letting language servers start.

use std::path::Path;

use futures::future::BoxFuture;
use serde_json::Map;

use super::Servers;
use crate::mcp::Attendant;
use crate::sync::Locked;
use crate::{Answer, CallProgress, Error, QuestionKind};

impl Servers {
    /// A job that has ended already needs nothing.
    pub(crate) async fn stop_job(&self, project: &Path, job: u32) -> Result<(), Error> {
        if let Some(connection) = self.pool.code.busy(project) {
            let arguments = Map::from_iter([("action".into(), "kill".into()), ("id".into(), job.into())]);
            connection.call("job", arguments, Map::new(), &Unattended).await?;
        }
        Ok(())
    }

    /// Reads the project's jobs and language servers again.
    pub(crate) async fn refresh_code_activity(&self, project: &Path) {
        self.pool.code.refresh(project).await;
    }

    pub(crate) fn announce_code_activity(&self) {
        self.pool.code.announce();
    }

    /// Whether language servers may start in the project. `None` if the user has to be asked.
    pub(crate) fn code_consent(&self, project: &Path) -> Result<Option<bool>, Error> {
        let was_denied = self.language_servers_denied.locked().contains(project);
        Ok(self.env.settings.read()?.code.consent(project).or(was_denied.then_some(false)))
    }

    /// A refusal is not saved: it may only mean that there was no terminal to ask on.
    pub(crate) fn note_code_consent(&self, project: &Path, is_given: bool) -> Result<(), Error> {
        if is_given {
            return self.env.settings.change(|settings| settings.code.set_consent(project, Some(true)));
        }
        self.language_servers_denied.locked().insert(project.to_owned());
        Ok(())
    }

    /// For a project that is removed: other code may later stand in its folder.
    pub(crate) fn forget_code_consent(&self, project: &Path) -> Result<(), Error> {
        self.language_servers_denied.locked().remove(project);
        self.env.settings.change(|settings| settings.code.forget_consents(project))
    }
}

/// For a call that no turn made.
struct Unattended;

impl Attendant for Unattended {
    fn progress(&self, _: CallProgress) {}

    fn ask(&self, _: String, _: QuestionKind) -> BoxFuture<'_, Answer> {
        Box::pin(async { Answer::Cancel })
    }
}
