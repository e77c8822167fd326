//! Makes long things fit the model's context, and always says so.

use levpro_prompts::{Conversation, Message, hints};

use super::history::is_read_in_parts;
use super::prepare::TurnContext;
use crate::model::{Model, ReplyRequest, SamplingParams};
use crate::{AttachmentContent, Error, Notice, Stage, TurnEvent};

/// Endpoints do not tell theirs. If it is smaller, they refuse the prompt and the chat is compacted.
const ASSUMED_CONTEXT: usize = 32_768;

impl TurnContext<'_> {
    pub(super) fn known_context_size(&self) -> Option<usize> {
        self.model.context_size().or(self.settings.preferences.context_size).map(|size| size as usize)
    }

    pub(super) fn context_size(&self) -> usize {
        self.known_context_size().unwrap_or(ASSUMED_CONTEXT)
    }

    /// The tokens that each of a reply's results may take: half of what is left. In a full chat they
    /// still get a quarter of the context, and older turns make room.
    pub(super) fn result_budget(&self, used: usize, calls: usize) -> usize {
        let size = self.context_size();
        (size.saturating_sub(used) / 2).max(size / 4) / calls.max(1)
    }

    /// An attachment that cannot be shown whole is read part by part, and the model's notes stand in for it.
    pub(super) async fn digest_attachments(&self) -> Result<(), Error> {
        let turn = self.recorder.turn();
        let budget = self.context_size() / 2 / turn.message.attachments.len().max(1);
        for attachment in turn.message.attachments.iter().filter(|file| !is_read_in_parts(&turn, &file.name))
        {
            let name = attachment.name.clone();
            match &attachment.content {
                AttachmentContent::Image(_) if matches!(self.model, Model::Local(_)) => {
                    self.notify(Notice::ImageUnseen { name })
                }
                AttachmentContent::Text(text) if self.fitting_bytes(text, budget).await? < text.len() => {
                    let parts = self.split(text, self.context_size() / 2).await?;
                    self.notify(Notice::AttachmentInParts { name: name.clone(), parts: parts.len() });
                    let notes = self.take_notes(&name, &turn.message.text, &parts, budget / 2).await?;
                    self.recorder.emit(TurnEvent::Hint(hints::notes_on_attachment(
                        &name,
                        &notes,
                        &turn.message.text,
                    )));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Notes that are themselves too long are condensed the same way, until they fit `budget`.
    async fn take_notes(
        &self,
        name: &str,
        request: &str,
        parts: &[&str],
        budget: usize,
    ) -> Result<String, Error> {
        let max_tokens = Some((budget.min(self.context_size() / 16).max(1)) as u32);
        let mut notes = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            self.recorder
                .emit(TurnEvent::Stage(Stage::Reading { read: index as u32, total: parts.len() as u32 }));
            let conversation = Conversation {
                system: hints::NOTE_TAKER.to_owned(),
                messages: vec![Message::user(hints::take_notes(name, part, request))],
                ..Conversation::default()
            };
            let sampling = SamplingParams { max_tokens, ..self.sampling() };
            notes.push(self.complete(conversation, sampling).await?);
        }
        let notes = notes.join("\n");
        let note_parts = self.split(&notes, self.context_size() / 2).await?;
        if note_parts.len() >= parts.len() || self.fitting_bytes(&notes, budget).await? == notes.len() {
            return Ok(notes);
        }
        Box::pin(self.take_notes(name, request, &note_parts, budget)).await
    }

    /// The text of a reply that nobody watches being written.
    pub(super) async fn complete(
        &self,
        conversation: Conversation,
        sampling: SamplingParams,
    ) -> Result<String, Error> {
        self.lease()
            .await?
            .complete(&ReplyRequest { conversation, sampling, ..ReplyRequest::default() })
            .await
    }

    async fn split<'t>(&self, mut text: &'t str, budget: usize) -> Result<Vec<&'t str>, Error> {
        let mut parts = Vec::new();
        while !text.is_empty() {
            let (part, rest) =
                text.split_at(self.fitting_bytes(text, budget).await?.max(text.ceil_char_boundary(1)));
            parts.push(part);
            text = rest;
        }
        Ok(parts)
    }

    /// The length of a start of `text` that takes at most `budget` tokens, ending with a line if it can.
    pub(super) async fn fitting_bytes(&self, text: &str, budget: usize) -> Result<usize, Error> {
        // No token is shorter than a byte, and hardly any text averages eight bytes a token.
        let mut end = text.floor_char_boundary(budget.saturating_mul(8));
        while end > budget {
            let tokens = self.lease().await?.count_tokens(&text[..end]).await?;
            if tokens <= budget {
                break;
            }
            end = text.floor_char_boundary(end * budget / tokens * 19 / 20);
        }
        let line_end =
            text[..end].rfind('\n').map(|at| at + 1).filter(|&at| end < text.len() && at > end / 2);
        Ok(line_end.unwrap_or(end))
    }
}
