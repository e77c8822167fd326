//! How a message stands to the job before it.

use levpro_documents::table::adds_or_ranks;
use levpro_prompts::lead::{Choice, Intent, Relation, Saving};

use crate::context::{Context, Stop, weigh};
use crate::words::Words;
use crate::{Job, Operation, Previous, Reuse, SURE, Scene, VERY_SURE, subject, target};

/// A correction this likely outweighs a label that only the message's words speak for.
const MIN_SHARE_AGAINST_A_DOUBT: f32 = 0.3;

pub(crate) async fn settle(cx: &mut Context<'_>, asked_for: Option<Operation>) -> Result<Relation, Stop> {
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
    let (topic, result) = (subject::topic_words(cx.scene), Words::of(cx.scene.last_result()));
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
        _ if cx.scene.verdict.is_doubtful => {
            share(Relation::Correction) > MIN_SHARE_AGAINST_A_DOUBT
                || (previous.query.is_some() && result.has_all(&topic))
        }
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
    // After one figure, a file is as likely to be wanted of all the rows.
    let is_one_figure =
        previous.query.as_deref().is_some_and(adds_or_ranks) && !cx.scene.last_result().contains('|');
    let is_labelled_so =
        is_converted || (shares[0].0 == Relation::Save && matches!(intent, Intent::Convert | Intent::Create));
    // Nobody wants a file that they did not ask for, so a narrow win needs a second opinion.
    let is_saved = share(Relation::Save) > VERY_SURE
        || (share(Relation::Save) > SURE && speaks_of_a_file(cx).await?)
        || (is_labelled_so && !is_one_figure);
    // A question that says nothing of what it is about can only be about the job before.
    let has_no_topic = || !subject::has_own_topic(cx, previous);
    let may_pick_rows = previous.query.is_some() && !topic.is_empty() && share(Relation::New) < VERY_SURE;
    let leans_on_it = is_latest
        && cx.scene.named.is_empty()
        && match intent {
            Intent::Chat => may_pick_rows && has_no_topic(),
            // So is "drop the diesel", where that is in its rows.
            Intent::Delete => may_pick_rows && topic.shares_any(&result),
            _ => asked_for == Some(Operation::Query) && has_no_topic(),
        };
    // Files are not moved again for a message that may be about anything.
    let is_vague = intent == Intent::Chat || previous.operation == Operation::Arrange;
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

async fn speaks_of_a_file(cx: &mut Context<'_>) -> Result<bool, Stop> {
    Ok(!target::unknown_names(cx.scene).is_empty() || target::saving(cx).await? != Saving::Chat)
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
