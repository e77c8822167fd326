//! Takes a model through work on many files.
//!
//! A small model cannot plan, but it ranks a few choices and fills a short form well. So this crate owns the loop:
//! it splits a message into parts, settles each part's subject, runs one operation on it, checks the changes against
//! that subject, and words the report from what happened. It knows no chat, server or disk: all that is behind [`Host`].

#[macro_use]
mod language;

mod changes;
mod claims;
mod context;
mod host;
mod job;
mod label;
pub mod markdown;
mod meter;
mod operations;
mod parts;
mod relation;
mod subject;
mod target;
mod text;
mod undo;
mod verdict;
mod words;

use levpro_prompts::lead::{Intent, Relation, Saving, Verdict};

pub use self::changes::{Change, Content, Move};
pub use self::claims::ClaimFilter;
use self::context::{Context, Stop};
pub use self::host::{Host, HostError, Previous, Progress, Reuse, Scene};
pub use self::job::{Job, Operation};
pub use self::language::Language;
pub use self::parts::{not_done, split};
pub use self::undo::undo_wanted;
pub use self::verdict::{Part, judge, means_one_file};

/// More likely than all the other answers together.
const SURE: f32 = 0.5;
const VERY_SURE: f32 = 0.8;

#[derive(Debug)]
pub enum Outcome {
    /// The user has been told the result.
    Done(Job),
    /// The user has been told why not. The job is kept, since their next message may correct it.
    NotDone(Job),
    /// It is no job of this crate's. Nothing was said or changed, and the host goes on with this intent.
    Passed(Intent),
}

/// Does one part of a message.
pub async fn run(host: &mut dyn Host, scene: &Scene) -> Result<Outcome, HostError> {
    let relabelled = label::by_files(&Context::new(host, scene))
        .map(|intent| Scene { verdict: Verdict { intent, ..scene.verdict }, ..scene.clone() });
    let mut cx = Context::new(host, relabelled.as_ref().unwrap_or(scene));
    match settle_and_run(&mut cx).await {
        Ok(()) => Ok(Outcome::Done(cx.finish())),
        Err(Stop::Declined(reason)) => {
            cx.report(reason);
            cx.keep_what_was_to_be_corrected();
            cx.job.is_declined = true;
            Ok(Outcome::NotDone(cx.finish()))
        }
        Err(Stop::Passed | Stop::Instead(_)) => Ok(Outcome::Passed(simpler(scene.verdict.intent))),
        Err(Stop::PassedAs(intent)) => Ok(Outcome::Passed(intent)),
        Err(Stop::Failed(error)) => Err(error),
    }
}

async fn settle_and_run(cx: &mut Context<'_>) -> Result<(), Stop> {
    if cx.scene.verdict.intent == Intent::Undo {
        return operations::put_back::run(cx).await;
    }
    let asked_for = Operation::of(cx.scene.verdict.intent);
    let relation = relation::settle(cx).await?;
    cx.relate(relation);
    if saves_what_failed(cx) {
        return Err(Stop::Declined(t!(cx.language, "no-result")));
    }
    if may_mean_the_documents(cx).await? {
        // The result stays the job, for the answer.
        cx.job = cx.previous.cloned().unwrap_or_default();
        cx.report(t!(cx.language, "save-or-move"));
        return Ok(());
    }
    cx.job.operation = match (cx.relation, cx.previous) {
        (Relation::Save, Some(previous)) => previous.operation,
        (Relation::Correction, Some(previous)) if previous.operation != Operation::Call => previous.operation,
        _ => asked_for.ok_or(Stop::Passed)?,
    };
    match operations::run(cx).await {
        Err(Stop::Instead(operation)) => {
            cx.job.operation = operation;
            operations::run(cx).await
        }
        // With no job to do it, a model would make up the new figure.
        Err(Stop::Passed | Stop::PassedAs(_)) if revises_a_query(cx) => {
            Err(Stop::Declined(t!(cx.language, "no-query")))
        }
        outcome => outcome,
    }
}

/// "As a CSV, please" would have some file of the job that failed converted.
fn saves_what_failed(cx: &Context) -> bool {
    let has_no_result = |job: &Job| job.is_declined && job.query.is_none() && job.text.is_none();
    cx.relation == Relation::Next
        && matches!(cx.scene.verdict.intent, Intent::Convert | Intent::Create)
        && cx.previous.is_some_and(|job| has_no_result(job) && !subject::is_any_named(cx, job))
}

/// "Put those in a folder" is labelled like saving them, and names no file or format.
async fn may_mean_the_documents(cx: &mut Context<'_>) -> Result<bool, Stop> {
    let verdict = cx.scene.verdict;
    Ok(verdict.intent == Intent::Create
        && verdict.may_be_move
        && cx.previous.is_some_and(|job| !job.listed.is_empty())
        && target::unknown_names(cx.scene).is_empty()
        && target::saving(cx).await? == Saving::File)
}

fn revises_a_query(cx: &Context) -> bool {
    cx.corrected().is_some_and(|job| job.operation == Operation::Query && job.query.is_some())
        && matches!(cx.scene.verdict.intent, Intent::More | Intent::Where | Intent::Calculate)
}

/// What the host does for a message whose job does not apply, or cannot be had.
pub fn simpler(intent: Intent) -> Intent {
    match intent {
        Intent::Extract | Intent::Reconcile | Intent::Compare | Intent::Collect => Intent::Lookup,
        Intent::Translate | Intent::Draft => Intent::Chat,
        Intent::Classify => Intent::Move,
        Intent::Mailing => Intent::Create,
        other => other,
    }
}
