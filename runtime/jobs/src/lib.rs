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
mod subject;
mod target;
mod text;
mod words;

use levpro_prompts::lead::{Choice, Intent, Relation, Verdict};

pub use self::changes::{Change, Content, Move};
pub use self::claims::ClaimFilter;
use self::context::{Context, Stop, weigh};
pub use self::host::{Host, HostError, Previous, Progress, Reuse, Scene};
pub use self::job::{Job, Operation};
pub use self::language::Language;
pub use self::parts::{Part, judge, not_done, split};
use self::words::Words;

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
            cx.job.is_declined = true;
            Ok(Outcome::NotDone(cx.finish()))
        }
        Err(Stop::Passed | Stop::Instead(_)) => Ok(Outcome::Passed(simpler(scene.verdict.intent))),
        Err(Stop::PassedAs(intent)) => Ok(Outcome::Passed(intent)),
        Err(Stop::Failed(error)) => Err(error),
    }
}

async fn settle_and_run(cx: &mut Context<'_>) -> Result<(), Stop> {
    let asked_for = Operation::of(cx.scene.verdict.intent);
    let relation = relation(cx, asked_for).await?;
    cx.relate(relation);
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
        outcome => outcome,
    }
}

async fn relation(cx: &mut Context<'_>, asked_for: Option<Operation>) -> Result<Relation, Stop> {
    let intent = cx.scene.verdict.intent;
    let (previous, is_latest) = match &cx.scene.previous {
        None => return Ok(Relation::New),
        Some(Previous::Part(_)) if matches!(intent, Intent::Create | Intent::Convert) => {
            return Ok(Relation::Save);
        }
        Some(Previous::Part(job) | Previous::LastTurn(job)) if is_put_in_a_new_file(cx.scene, job) => {
            return Ok(Relation::Save);
        }
        Some(Previous::Part(_)) => return Ok(Relation::Next),
        Some(Previous::LastTurn(job)) => (job, true),
        Some(Previous::EarlierTurn(job)) => (job, false),
    };
    let choice = Choice::relation(&previous.requests.join(". "), &cx.scene.message);
    let shares = weigh(cx.host, choice, Reuse::Discard).await?;
    let share = |relation| shares.iter().find(|(own, _)| *own == relation).map_or(0.0, |(_, share)| *share);
    // The model tells whether two messages belong together. How they do, their labels tell better.
    let names_another_file = cx.scene.named.iter().any(|path| !previous.files().any(|own| own == path));
    let is_again = match intent {
        Intent::Edit | Intent::Create if names_another_file => return Ok(Relation::New),
        Intent::Chat | Intent::More | Intent::Edit | Intent::Create | Intent::Delete => true,
        // Its result is its files, so another format for them is the job again.
        Intent::Convert | Intent::Where if previous.operation == Operation::Mailing => !names_another_file,
        Intent::Reconcile => false,
        // One letter is not sorted into folders, so the message says more of the reply.
        Intent::Classify if previous.operation == Operation::Draft => !subject::is_any_named(cx, previous),
        Intent::Where => share(Relation::Correction) > SURE,
        _ if asked_for == Some(previous.operation) => match previous.operation {
            Operation::Query => shares[0].0 == Relation::Correction,
            // Files that were sorted may be renamed next, and are to stay sorted.
            Operation::Arrange => share(Relation::Next) < VERY_SURE,
            _ => true,
        },
        _ if cx.scene.verdict.is_doubtful => shares[0].0 == Relation::Correction,
        Intent::Translate | Intent::Compare | Intent::Mailing | Intent::Draft | Intent::Collect => false,
        _ => share(Relation::Correction) > SURE,
    };
    let has_result =
        (previous.operation == Operation::Query && previous.query.is_some()) || previous.text.is_some();
    let may_only_save = has_result
        && !matches!(intent, Intent::Classify | Intent::Move | Intent::Translate | Intent::Reconcile);
    // Another format, and no file to be turned into it: then the result is meant.
    let is_converted = intent == Intent::Convert
        && previous.operation != Operation::Mailing
        && !subject::is_any_named(cx, previous);
    let is_saved = share(Relation::Save) > SURE
        || is_converted
        || (shares[0].0 == Relation::Save && matches!(intent, Intent::Convert | Intent::Create));
    // A question that says nothing of what it is about can only be about the job before.
    let has_no_topic = || !subject::has_own_topic(cx, previous);
    let topic = subject::topic_words(cx.scene);
    let may_pick_rows = previous.query.is_some() && !topic.is_empty() && share(Relation::New) < VERY_SURE;
    let leans_on_it = is_latest
        && match intent {
            Intent::Chat => may_pick_rows && has_no_topic(),
            // So is "drop the diesel", where that is in its rows.
            Intent::Delete => {
                may_pick_rows && !names_another_file && topic.shares_any(&Words::of(cx.scene.last_result()))
            }
            _ => asked_for == Some(Operation::Query) && has_no_topic(),
        };
    // Files are not moved again for a message that may be about anything.
    let is_vague =
        intent == Intent::Chat || (intent == Intent::More && previous.operation == Operation::Arrange);
    let is_new = share(Relation::New) > SURE || (is_vague && shares[0].0 == Relation::New);
    Ok(if is_new && !leans_on_it {
        Relation::New
    } else if is_latest && may_only_save && is_saved {
        Relation::Save
    } else if is_latest && is_again {
        Relation::Correction
    } else {
        Relation::Next
    })
}

/// "Put them in list.docx" is labelled like a move, and would move the text's source.
fn is_put_in_a_new_file(scene: &Scene, previous: &Job) -> bool {
    let names = target::unknown_names(scene);
    let names_a_sheet = names.iter().flatten().any(|name| subject::is_table(name));
    let has_its_text =
        (previous.text.is_some() && !names.is_empty()) || (previous.query.is_some() && names_a_sheet);
    scene.verdict.intent == Intent::Move
        && scene.named.is_empty()
        && previous.outputs.is_empty()
        && has_its_text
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
