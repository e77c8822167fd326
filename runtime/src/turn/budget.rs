//! Makes long things fit the model's context, and always says so.

use std::time::Instant;

use levpro_prompts::{Conversation, Message, hints};

use super::history::{is_left_to_tools, is_read_in_parts};
use super::prepare::TurnContext;
use super::sight::description_of;
use crate::folder::Kind;
use crate::model::{Model, ReplyRequest, SamplingParams};
use crate::tokens::estimate_tokens;
use crate::{Attachment, AttachmentContent, Error, Notice, Stage, TurnEvent};

/// For an endpoint that does not tell its own. If that is smaller, it refuses the prompt and the chat is compacted.
const ASSUMED_CONTEXT: usize = 32_768;
/// The most of an attached table that is worth a local model's reading.
const LOCAL_TABLE_TOKENS: usize = 500;

impl TurnContext<'_> {
    pub(super) fn known_context_size(&self) -> Option<usize> {
        let sizes = [self.model.context_size(), self.settings.preferences.context_size];
        sizes.into_iter().flatten().min().map(|size| size as usize)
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
    /// Returns whether any was.
    pub(super) async fn digest_attachments(&self) -> Result<bool, Error> {
        let (turn, mut has_read) = (self.recorder.turn(), false);
        let budget = || self.context_size() / 2 / turn.message.attachments.len().max(1);
        for attachment in turn
            .message
            .attachments
            .iter()
            .filter(|file| !is_read_in_parts(&turn, &file.name) && !is_left_to_tools(&turn, &file.name))
        {
            let (name, request) = (attachment.name.clone(), &turn.message.text);
            match &attachment.content {
                AttachmentContent::Image(image)
                    if self.is_blind() && description_of(&turn, &name).is_none() =>
                {
                    self.describe(&name, image).await?;
                }
                AttachmentContent::Text(text) if self.is_better_queried(attachment, text, budget()) => {
                    self.notify(Notice::TableAsFile { name });
                    has_read = true;
                }
                AttachmentContent::Text(text) if self.fitting_bytes(text, budget()).await? < text.len() => {
                    let notes = loop {
                        let size = self.context_size();
                        let parts = self.split(text, size / 2).await?;
                        self.notify(Notice::AttachmentInParts { name: name.clone(), parts: parts.len() });
                        let notes = self.take_notes(&name, request, &parts, budget() / 2).await;
                        // An endpoint may show only now that those parts were too long for it.
                        if self.context_size() >= size {
                            break notes?;
                        }
                    };
                    self.recorder.emit(TurnEvent::Hint(hints::notes_on_attachment(&name, &notes, request)));
                    has_read = true;
                }
                _ => {}
            }
        }
        Ok(has_read)
    }

    /// Notes on a table's parts give wrong totals, and take minutes.
    fn is_better_queried(&self, attachment: &Attachment, text: &str, budget: usize) -> bool {
        let budget =
            if matches!(self.model, Model::Local(_)) { budget.min(LOCAL_TABLE_TOKENS) } else { budget };
        attachment.path.as_deref().is_some_and(|path| Kind::of(path) == Kind::Table)
            && estimate_tokens(text.len()) > budget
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
        let (mut notes, started) = (Vec::new(), Instant::now());
        for (index, part) in parts.iter().enumerate() {
            let left =
                started.elapsed().checked_div(index as u32).map(|each| each * (parts.len() - index) as u32);
            self.recorder.emit(TurnEvent::Stage(Stage::Reading { left }));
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
