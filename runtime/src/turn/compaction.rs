//! Makes a long chat fit the model's context: old results go first, and then old turns are summarised.

use levpro_prompts::{Conversation, Message, hints};

use super::context::TurnContext;
use super::history::{SHORT_BYTES, droppable_text};
use super::model::TurnModel;
use crate::model::{ReplyRequest, SamplingParams};
use crate::{Compaction, Entry, Error, Notice, Turn};

/// Compaction starts when the prompt fills this share of the context, and frees it down to the second. The gap
/// is wide, because every compaction means rereading the rest.
const START_PERCENT: usize = 75;
const TARGET_PERCENT: usize = 50;
const SUMMARY_TOKENS: u32 = 300;
/// Turns that take fewer bytes are their own summary.
const SUMMARY_BYTES: usize = 1000;
const QUOTE_CHARS: usize = 600;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Urgency {
    /// The prompt still fits, so the latest results and the turn before are spared.
    Ahead,
    /// The model has refused the prompt.
    Overflow,
}

/// The chat's latest compaction. Release 0.1.0 recorded only a notice, and dropped turns with no summary.
pub(super) fn latest(turns: &[&Turn]) -> Compaction {
    let entries = || turns.iter().flat_map(|turn| &turn.entries).rev();
    let recorded = entries().find_map(|entry| match entry {
        Entry::Compaction(compaction) => Some(compaction.clone()),
        _ => None,
    });
    let noticed = || {
        entries().find_map(|entry| match entry {
            Entry::Notice(Notice::Compacted { turns: count }) => {
                let summary = tail(&digest("", turns.iter().take(*count).copied()), SUMMARY_BYTES).to_owned();
                Some(Compaction { dropped: 0, turns: *count, summary })
            }
            _ => None,
        })
    };
    recorded.or_else(noticed).unwrap_or_default()
}

pub(super) fn of_turn(cx: &TurnContext<'_>) -> Compaction {
    latest(&Vec::from_iter(cx.earlier.iter().chain([&cx.recorder.turn()])))
}

/// A compaction that goes further than `now`. `None` if there is no need, or nothing more can go.
pub(super) async fn compact(
    cx: &TurnContext<'_>,
    model: &TurnModel<'_>,
    turn: &Turn,
    request: &ReplyRequest,
    now: &Compaction,
    urgency: Urgency,
) -> Result<Option<Compaction>, Error> {
    let bytes = request.bytes();
    let excess = match (urgency, model.known_context_size()) {
        (Urgency::Overflow, _) => bytes * (100 - TARGET_PERCENT) / 100,
        // No token is shorter than a byte, so most prompts need no counting.
        (Urgency::Ahead, Some(size)) if bytes * 100 > size * START_PERCENT => {
            let tokens = model.lease().await?.prompt_tokens(request).await?;
            if tokens * 100 <= size * START_PERCENT {
                return Ok(None);
            }
            bytes * (tokens - size * TARGET_PERCENT / 100) / tokens
        }
        (Urgency::Ahead, _) => return Ok(None),
    };
    if let Some(dropped) = drop_results(cx, turn, now, excess, urgency) {
        return Ok(Some(Compaction { dropped, ..now.clone() }));
    }
    let kept = cx.earlier.len().saturating_sub(now.turns);
    let more = if urgency == Urgency::Ahead { kept / 2 } else { kept.div_ceil(2) };
    if more == 0 {
        return Ok(None);
    }
    let summary = summarise(model, &now.summary, &cx.earlier[now.turns..now.turns + more]).await;
    Ok(Some(Compaction { dropped: now.dropped, turns: now.turns + more, summary }))
}

/// How many results are left out once `excess` bytes are freed, the oldest first. `None` if none can go.
fn drop_results(
    cx: &TurnContext<'_>,
    turn: &Turn,
    now: &Compaction,
    excess: usize,
    urgency: Urgency,
) -> Option<usize> {
    let mut sizes = Vec::new();
    for (position, turn) in cx.earlier.iter().chain([turn]).enumerate() {
        let texts = turn.entries.iter().filter_map(droppable_text);
        sizes.extend(texts.map(|text| if position < now.turns { 0 } else { text.len() }));
    }
    let last_step = turn.calls().next_back().map(|call| call.step);
    let unseen = match (urgency, last_step) {
        (_, None) => usize::from(turn.context().is_some()),
        (Urgency::Ahead, Some(step)) => turn.calls().filter(|call| call.step == step).count(),
        (Urgency::Overflow, Some(_)) => 1,
    };
    sizes.truncate(sizes.len().saturating_sub(unseen));

    let (mut dropped, mut freed) = (None, 0);
    for (position, &size) in sizes.iter().enumerate().skip(now.dropped) {
        if size > SHORT_BYTES && freed < excess {
            (dropped, freed) = (Some(position + 1), freed + size);
        }
    }
    dropped
}

/// If the model cannot sum them up, the end of the turns themselves has to do.
async fn summarise(model: &TurnModel<'_>, summary: &str, turns: &[Turn]) -> String {
    let digest = digest(summary, turns.iter());
    if digest.len() <= SUMMARY_BYTES {
        return digest;
    }
    // Two bytes make a token at the least, so this fills half of the context at the most.
    let room = model.context_size();
    let start = &digest[..digest.floor_char_boundary(room / 3)];
    let text = match &digest[start.len()..] {
        rest if rest.len() > room * 2 / 3 => format!("{start}\n[…]\n{}", tail(rest, room * 2 / 3)),
        _ => digest.clone(),
    };
    let conversation = Conversation {
        system: hints::CHAT_SUMMARISER.to_owned(),
        messages: vec![Message::user(hints::attachment("chat", &text))],
        ..Conversation::default()
    };
    let sampling =
        SamplingParams { max_tokens: Some(SUMMARY_TOKENS.min(room as u32 / 12)), ..model.sampling() };
    match model.complete(conversation, sampling).await {
        Ok(summary) if !summary.trim().is_empty() => summary.trim().to_owned(),
        outcome => {
            tracing::warn!("the chat was not summarised: {:?}", outcome.err());
            tail(&digest, SUMMARY_BYTES).to_owned()
        }
    }
}

/// The summary so far, then each turn's message and answer.
fn digest<'a>(summary: &str, turns: impl Iterator<Item = &'a Turn>) -> String {
    let mut digest = summary.to_owned();
    for turn in turns {
        let (asked, answered) =
            (hints::clip(&turn.message.text, QUOTE_CHARS), hints::clip(&turn.reply(), QUOTE_CHARS));
        digest += &format!("\n- {asked}\n  Answer: {answered}");
    }
    digest.trim_start().to_owned()
}

fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}
