//! Makes attachments fit what the model can take in, and always says so.

use std::time::Instant;

use levpro_prompts::{Conversation, Message, hints};

use super::context::TurnContext;
use super::entries::{description_of, is_left_to_tools, is_read_in_parts};
use super::model::TurnModel;
use super::sight::describe;
use crate::folder::Kind;
use crate::model::SamplingParams;
use crate::tokens::estimate_tokens;
use crate::{Attachment, AttachmentContent, Error, Notice, Stage, TurnEvent};

/// The most of an attached table that is worth a local model's reading.
const LOCAL_TABLE_TOKENS: usize = 500;

/// An attachment that cannot be shown whole is read part by part, and the model's notes stand in for it.
/// Returns whether any was.
pub(super) async fn digest(cx: &TurnContext<'_>, model: &TurnModel<'_>) -> Result<bool, Error> {
    let (turn, mut has_read) = (cx.recorder.turn(), false);
    let budget = || model.context_size() / 2 / turn.message.attachments.len().max(1);
    for attachment in turn
        .message
        .attachments
        .iter()
        .filter(|file| !is_read_in_parts(&turn, &file.name) && !is_left_to_tools(&turn, &file.name))
    {
        let (name, request) = (attachment.name.clone(), &turn.message.text);
        match &attachment.content {
            AttachmentContent::Image(image) if model.is_blind() && description_of(&turn, &name).is_none() => {
                describe(cx, &name, image).await?;
            }
            AttachmentContent::Text(text) if is_better_queried(model, attachment, text, budget()) => {
                cx.notify(Notice::TableAsFile { name });
                has_read = true;
            }
            AttachmentContent::Text(text) if model.fitting_bytes(text, budget()).await? < text.len() => {
                let notes = loop {
                    let size = model.context_size();
                    let parts = split(model, text, size / 2).await?;
                    cx.notify(Notice::AttachmentInParts { name: name.clone(), parts: parts.len() });
                    let notes = take_notes(cx, model, &name, request, &parts, budget() / 2).await;
                    // An endpoint may show only now that those parts were too long for it.
                    if model.context_size() >= size {
                        break notes?;
                    }
                };
                cx.recorder.emit(TurnEvent::Hint(hints::notes_on_attachment(&name, &notes, request)));
                has_read = true;
            }
            _ => {}
        }
    }
    Ok(has_read)
}

/// Notes on a table's parts give wrong totals, and take minutes.
fn is_better_queried(model: &TurnModel<'_>, attachment: &Attachment, text: &str, budget: usize) -> bool {
    let budget = if model.is_local() { budget.min(LOCAL_TABLE_TOKENS) } else { budget };
    attachment.path.as_deref().is_some_and(|path| Kind::of(path) == Kind::Table)
        && estimate_tokens(text.len()) > budget
}

/// Notes that are themselves too long are condensed the same way, until they fit `budget`.
async fn take_notes(
    cx: &TurnContext<'_>,
    model: &TurnModel<'_>,
    name: &str,
    request: &str,
    parts: &[&str],
    budget: usize,
) -> Result<String, Error> {
    let max_tokens = Some((budget.min(model.context_size() / 16).max(1)) as u32);
    let (mut notes, started) = (Vec::new(), Instant::now());
    for (index, part) in parts.iter().enumerate() {
        let left =
            started.elapsed().checked_div(index as u32).map(|each| each * (parts.len() - index) as u32);
        cx.recorder.emit(TurnEvent::Stage(Stage::Reading { left }));
        let conversation = Conversation {
            system: hints::NOTE_TAKER.to_owned(),
            messages: vec![Message::user(hints::take_notes(name, part, request))],
            ..Conversation::default()
        };
        let sampling = SamplingParams { max_tokens, ..model.sampling() };
        notes.push(model.complete(conversation, sampling).await?);
    }
    let notes = notes.join("\n");
    let note_parts = split(model, &notes, model.context_size() / 2).await?;
    if note_parts.len() >= parts.len() || model.fitting_bytes(&notes, budget).await? == notes.len() {
        return Ok(notes);
    }
    Box::pin(take_notes(cx, model, name, request, &note_parts, budget)).await
}

async fn split<'t>(model: &TurnModel<'_>, mut text: &'t str, budget: usize) -> Result<Vec<&'t str>, Error> {
    let mut parts = Vec::new();
    while !text.is_empty() {
        let (part, rest) =
            text.split_at(model.fitting_bytes(text, budget).await?.max(text.ceil_char_boundary(1)));
        parts.push(part);
        text = rest;
    }
    Ok(parts)
}
