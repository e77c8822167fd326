//! How a message stands to the job before it.
//!
//! The model tells whether two messages belong together. How they do, the message's label tells better.

use levpro_documents::table::Select;
use levpro_prompts::lead::{Choice, Intent, Relation, Saving};

use crate::context::{Context, Stop, weigh};
use crate::words::Words;
use crate::{Job, Operation, Previous, Reuse, SURE, Scene, VERY_SURE, operations, subject, target};

/// A correction this likely outweighs a label that only the message's words speak for.
const MIN_SHARE_AGAINST_A_DOUBT: f32 = 0.3;

/// The model's opinion, the likeliest first.
struct Shares(Vec<(Relation, f32)>);

impl Shares {
    fn of(&self, relation: Relation) -> f32 {
        self.0.iter().find(|(own, _)| *own == relation).map_or(0.0, |(_, share)| *share)
    }

    fn best(&self) -> Relation {
        self.0[0].0
    }
}

pub(crate) async fn settle(cx: &mut Context<'_>) -> Result<Relation, Stop> {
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
    if matches!(intent, Intent::Edit | Intent::Create) && names_another_file(cx.scene, previous) {
        return Ok(Relation::New);
    }
    let choice = Choice::relation(&previous.requests.join(". "), &cx.scene.message);
    let shares = Shares(weigh(cx.host, choice, Reuse::Discard).await?);
    // Files are not moved again for a message that may be about anything.
    let is_vague = intent == Intent::Chat || previous.operation == Operation::Arrange;
    let seems_new = shares.of(Relation::New) > SURE || (is_vague && shares.best() == Relation::New);
    Ok(if seems_new && !(is_latest && leans_on(cx, previous, &shares)) {
        Relation::New
    } else if is_latest && is_saved(cx, previous, &shares).await? {
        Relation::Save
    } else if is_latest && is_corrected(cx, previous, &shares).await? {
        Relation::Correction
    } else {
        Relation::Next
    })
}

fn names_another_file(scene: &Scene, previous: &Job) -> bool {
    scene.named.iter().any(|path| !previous.files().any(|own| own == path))
}

fn has_a_table(job: &Job) -> bool {
    job.operation == Operation::Query && job.query.is_some()
}

/// A question that says nothing of what it is about can only be about the job before.
fn leans_on(cx: &Context, previous: &Job, shares: &Shares) -> bool {
    if !cx.scene.named.is_empty() {
        return false;
    }
    if cx.scene.is_question()
        && operations::fits_best(cx, previous)
        && operations::is_asked_about(cx, previous)
    {
        return true;
    }
    let topic = subject::topic_words(cx.scene);
    let may_pick_rows = previous.query.is_some() && !topic.is_empty() && shares.of(Relation::New) < VERY_SURE;
    match cx.scene.verdict.intent {
        Intent::More if previous.operation != Operation::Query => shares.of(Relation::New) < VERY_SURE,
        Intent::Chat => may_pick_rows && !subject::has_own_topic(cx, previous),
        // So is "drop the diesel", where that is in its rows.
        Intent::Delete => may_pick_rows && topic.shares_any(&Words::of(cx.scene.last_result())),
        intent => Operation::of(intent) == Some(Operation::Query) && !subject::has_own_topic(cx, previous),
    }
}

async fn is_saved(cx: &mut Context<'_>, previous: &Job, shares: &Shares) -> Result<bool, Stop> {
    use Intent::*;
    let intent = cx.scene.verdict.intent;
    if !(has_a_table(previous) || previous.text.is_some())
        || matches!(intent, Classify | Move | Sort | Translate | Reconcile | Mailing)
    {
        return Ok(false);
    }
    // It is in a file already, so another takes a name or a format.
    if !previous.outputs.is_empty() && !speaks_of_a_file(cx).await? {
        return Ok(false);
    }
    // Another format, and no file to be turned into it: then the result is meant.
    let is_converted = intent == Convert && !subject::is_any_named(cx, previous);
    let is_labelled_so =
        is_converted || (shares.best() == Relation::Save && matches!(intent, Convert | Create));
    // After one figure, a file is as likely to be wanted of all the rows.
    let is_one_figure =
        previous.query.as_deref().and_then(Select::parse).is_some_and(|it| it.adds_or_ranks())
            && !cx.scene.last_result().contains('|');
    let share = shares.of(Relation::Save);
    // Nobody wants a file that they did not ask for, so a narrow win needs a second opinion.
    Ok((is_labelled_so && !is_one_figure)
        || share > VERY_SURE
        || (share > SURE && speaks_of_a_file(cx).await?))
}

async fn is_corrected(cx: &mut Context<'_>, previous: &Job, shares: &Shares) -> Result<bool, Stop> {
    use Intent::*;
    let (intent, correction) = (cx.scene.verdict.intent, shares.of(Relation::Correction));
    Ok(match intent {
        Chat | More | Edit | Create | Delete => true,
        // Its result is its files, so another format for them is the job again.
        Convert | Where if previous.operation == Operation::Mailing => {
            !names_another_file(cx.scene, previous)
        }
        Reconcile => false,
        // One letter is not sorted into folders, so the message says more of the reply.
        Classify if previous.operation == Operation::Draft => !subject::is_any_named(cx, previous),
        // "Break that down by firm" and "file them by firm" get one label. The query tells them apart.
        Classify | Sort if has_a_table(previous) => !subject::is_any_named(cx, previous),
        Where => correction > SURE,
        _ if Operation::of(intent) == Some(previous.operation) => match previous.operation {
            Operation::Query => shares.best() == Relation::Correction,
            // Files that were sorted may be renamed next, and are to stay sorted.
            Operation::Arrange => shares.of(Relation::Next) < VERY_SURE,
            _ => true,
        },
        _ if cx.scene.verdict.is_doubtful => {
            let is_in_result = Words::of(cx.scene.last_result()).has_all(&subject::topic_words(cx.scene));
            correction > MIN_SHARE_AGAINST_A_DOUBT || (previous.query.is_some() && is_in_result)
        }
        Translate | Compare | Mailing | Draft | Collect => false,
        _ => correction > SURE,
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
