//! Whether a message takes a job back. Its label is given without the job in view, and so knows few ways to say that.

use levpro_prompts::lead::{Choice, Intent, Undo};

use crate::context::{share_of_yes, weigh};
use crate::{Host, HostError, Job, Reuse, SURE};

/// `last` is the job of the turn before.
pub async fn undo_wanted(
    host: &mut dyn Host,
    message: &str,
    intent: Intent,
    last: Option<&Job>,
) -> Result<Option<Undo>, HostError> {
    // Taken for a correction, such a message would move the files once more.
    let is_undo = intent == Intent::Undo
        || (last.is_some_and(|job| !job.moves.is_empty())
            && share_of_yes(host, Choice::is_undo(message), Reuse::Discard).await? > SURE);
    if !is_undo {
        return Ok(None);
    }
    let Some(job) = last.filter(|job| job.requests.len() > 1 || !job.moves.is_empty()) else {
        return Ok(Some(Undo::LastTurn));
    };
    Ok(Some(match weigh(host, Choice::extent_of_undo(message), Reuse::Discard).await?[0].0 {
        Undo::SomeFiles if job.moves.len() < 2 => Undo::LastTurn,
        extent => extent,
    }))
}
