//! Runs [`levpro_jobs`] in a turn: for a led model's message, or for a tool call of any other model.

mod host;
mod scene;
mod tool;

use levpro_jobs::{HostError, Outcome, Part};
use levpro_prompts::lead::{Evidence, Intent, Undo, Verdict};

pub(super) use self::host::JobHost;
pub(super) use self::scene::recent_files;
pub(super) use self::tool::RunJob;
use crate::{Error, ErrorKind, Turn, TurnEvent};

impl JobHost<'_, '_> {
    /// The parts of a message, of which there is at least one.
    pub(super) async fn split(&mut self, message: &str, evidence: Evidence) -> Result<Vec<Part>, Error> {
        levpro_jobs::split(self, message, evidence).await.map_err(own_error)
    }

    /// The same, taken as one.
    pub(super) async fn judge(&mut self, message: &str, evidence: Evidence) -> Result<Part, Error> {
        levpro_jobs::judge(self, message, evidence).await.map_err(own_error)
    }

    pub(super) async fn means_one_file(&mut self, message: &str) -> Result<bool, Error> {
        levpro_jobs::means_one_file(self, message).await.map_err(own_error)
    }

    pub(super) async fn undo_wanted(&mut self, message: &str, intent: Intent) -> Result<Option<Undo>, Error> {
        let last = self.cx.earlier.last().and_then(Turn::job);
        levpro_jobs::undo_wanted(self, message, intent, last).await.map_err(own_error)
    }

    /// Tells the user the result, and keeps the job with the turn.
    pub(super) async fn run(&mut self, message: &str, verdict: Verdict) -> Result<Outcome, Error> {
        let scene = scene::of(self.cx, self.model, self.folder, message, verdict);
        let outcome = levpro_jobs::run(self, &scene).await.map_err(own_error)?;
        if let Outcome::Done(job) | Outcome::NotDone(job) = &outcome {
            self.cx.recorder.emit(TurnEvent::JobEnded(Box::new(job.clone())));
        }
        Ok(outcome)
    }
}

fn own_error(error: HostError) -> Error {
    error.downcast().map_or_else(|other| ErrorKind::Engine.because(other.to_string()), |own| *own)
}
