//! A turn's message as an agent is given it.

use levpro_prompts::hints;

use crate::acp::Request;
use crate::{AttachmentContent, Entry, Turn};

const MAX_RETOLD_TURNS: usize = 20;
const MAX_RETOLD_CHARS: usize = 4000;

/// `forgotten` are earlier turns that the agent's session does not hold.
pub(super) fn of(turn: &Turn, forgotten: &[Turn]) -> Request {
    let is_continued =
        turn.entries.iter().any(|entry| matches!(entry, Entry::Hint(hint) if hint == hints::CONTINUE));
    let mut request = Request::default();
    let mut parts = Vec::from_iter(retold(forgotten));
    for attachment in &turn.message.attachments {
        match &attachment.content {
            AttachmentContent::Text(text) => parts.push(hints::attachment(&attachment.name, text)),
            AttachmentContent::Image(image) => request.images.push((attachment.name.clone(), image.clone())),
        }
    }
    parts.push(turn.message.text.clone());
    parts.extend(is_continued.then(|| hints::CONTINUE.to_owned()));
    Request { text: parts.join("\n\n"), ..request }
}

fn retold(turns: &[Turn]) -> Option<String> {
    let clip = |text: &str| hints::clip(text, MAX_RETOLD_CHARS);
    let latest = &turns[turns.len().saturating_sub(MAX_RETOLD_TURNS)..];
    let texts: Vec<_> = latest
        .iter()
        .map(|turn| format!("I: {}\n\nYou: {}", clip(&turn.message.text), clip(&turn.reply())))
        .collect();
    (!texts.is_empty()).then(|| hints::attachment("our chat so far", &texts.join("\n\n")))
}
