//! Whether a word that only some documents have is there to pick them. A model takes any such word for a condition.

use levpro_prompts::lead::{Choice, Purpose};

use crate::context::{Context, Stop, weigh};
use crate::words::Words;
use crate::{Job, Operation, Reuse, VERY_SURE, text};

pub(super) async fn is_surely_a_remark(cx: &mut Context<'_>, word: &str) -> Result<bool, Stop> {
    let shares = weigh(cx.host, Choice::purpose(&cx.scene.message, word), Reuse::Discard).await?;
    Ok(matches!(shares[0], (Purpose::Remark, share) if share > VERY_SURE))
}

/// Of a word that some documents have in their running text. `least` is the share that any but a name needs.
pub(super) async fn is_a_condition(
    cx: &mut Context<'_>,
    word: &str,
    is_a_name: bool,
    least: f32,
) -> Result<bool, Stop> {
    // Only some bills may call themselves one.
    let heads_any = cx.job.documents.iter().any(|path| {
        let opening = cx.host.opening(path).unwrap_or_default();
        let first_word =
            text::heading(&opening).split(|letter: char| !letter.is_alphabetic()).find(|it| !it.is_empty());
        Words::of(first_word.unwrap_or_default()).has_all(&Words::of(word))
    });
    // After a list of some of them, "their bills" are those.
    let is_narrowed = |job: &Job| (1..job.documents.len()).contains(&job.listed.len());
    if heads_any
        && !is_a_name
        && cx.job.operation == Operation::Arrange
        && cx.previous.is_some_and(is_narrowed)
    {
        return Ok(false);
    }
    match cx.choose(Choice::purpose(&cx.scene.message, word)).await? {
        Purpose::Remark => return Ok(false),
        _ if is_a_name => return Ok(true),
        Purpose::Field if heads_any => return Ok(false),
        Purpose::Field | Purpose::Filter => {}
    }
    let choice = Choice::condition(&cx.request(), &[word.to_owned()]);
    let shares = weigh(cx.host, choice, Reuse::Discard).await?;
    Ok(shares.iter().any(|(picked, share)| picked.is_some() && *share >= least))
}
