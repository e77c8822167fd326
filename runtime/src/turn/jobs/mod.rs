//! Runs [`levpro_jobs`] in a turn: for a led model's message, or for a tool call of any other model.

pub(super) mod forms;
mod host;
mod scene;
mod tool;

use levpro_jobs::{HostError, Outcome, Part, Weigh};
use levpro_prompts::lead::Verdict;

use self::host::JobHost;
pub(super) use self::scene::recent_files;
pub(super) use self::tool::RunJob;
use super::prepare::TurnContext;
use crate::folder::Folder;
use crate::{Error, ErrorKind, TurnEvent};

/// The parts of a message, of which there is at least one.
pub(super) async fn split(
    cx: &mut TurnContext<'_>,
    folder: &Folder,
    message: &str,
    evidence: Weigh<'_>,
) -> Result<Vec<Part>, Error> {
    levpro_jobs::split(&mut JobHost::new(cx, folder, None), message, evidence).await.map_err(own_error)
}

/// The same, taken as one.
pub(super) async fn judge(
    cx: &mut TurnContext<'_>,
    folder: &Folder,
    message: &str,
    evidence: Weigh<'_>,
) -> Result<Part, Error> {
    levpro_jobs::judge(&mut JobHost::new(cx, folder, None), message, evidence).await.map_err(own_error)
}

/// Tells the user the result, and keeps the job with the turn.
pub(super) async fn run(
    cx: &mut TurnContext<'_>,
    folder: &Folder,
    verdict: Verdict,
) -> Result<Outcome, Error> {
    run_on(&mut JobHost::new(cx, folder, None), verdict).await
}

async fn run_on(host: &mut JobHost<'_, '_, '_>, verdict: Verdict) -> Result<Outcome, Error> {
    let scene = scene::of(host.cx, host.folder, verdict);
    let outcome = levpro_jobs::run(host, &scene).await.map_err(own_error)?;
    if let Outcome::Done(job) | Outcome::NotDone(job) = &outcome {
        host.cx.recorder.emit(TurnEvent::JobEnded(Box::new(job.clone())));
    }
    Ok(outcome)
}

fn own_error(error: HostError) -> Error {
    error.downcast().map_or_else(|other| ErrorKind::Engine.because(other.to_string()), |own| *own)
}
