//! Turns as the model reads them. The same turns always give the same messages, which keeps caches valid.

use levpro_prompts::{Message, ToolCall, hints};

use crate::mcp::tool_alias;
use crate::{AttachmentContent, Call, EndReason, Entry, Image, Notice, Turn};

/// What is left out when a chat does not fit the context.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Omitted {
    /// The chat's first turns.
    pub(super) turns: usize,
    /// The texts of the last turn's first results.
    pub(super) results: usize,
}

#[derive(Default)]
pub(super) struct History {
    pub(super) messages: Vec<Message>,
    pub(super) images: Vec<(usize, Image)>,
}

/// How many turns were dropped the last time that the chat overflowed.
pub(super) fn compacted_turns<'a>(turns: impl Iterator<Item = &'a Turn>) -> usize {
    let counts = turns.flat_map(|turn| &turn.entries).filter_map(|entry| match entry {
        Entry::Notice(Notice::Compacted { turns }) => Some(*turns),
        _ => None,
    });
    counts.max().unwrap_or(0)
}

impl History {
    /// `note_for` may put a note of the host's before a turn's message.
    pub(super) fn of(
        earlier: &[Turn],
        current: Option<&Turn>,
        omitted: Omitted,
        mut note_for: impl FnMut(&Turn) -> Option<String>,
    ) -> Self {
        let (dropped, kept) = earlier.split_at(omitted.turns.min(earlier.len()));
        let mut preface = hints::earlier_requests(dropped.iter().map(|turn| turn.message.text.as_str()));
        let mut known_date = None;
        let mut history = Self::default();
        let kept = kept.iter().filter(|turn| reached_the_model(turn)).map(|turn| (turn, 0));
        for (turn, omitted_results) in kept.chain(current.map(|turn| (turn, omitted.results))) {
            let date = turn.message.sent_at.format("%A, %Y-%m-%d").to_string();
            let date_note = (known_date.as_ref() != Some(&date)).then(|| hints::today(&date));
            known_date = Some(date);
            history.push_request(
                turn,
                [preface.take(), note_for(turn), date_note].into_iter().flatten().collect(),
            );
            history.push_replies(turn, omitted_results);
        }
        history
    }

    /// The user's own words come last, nearest to the reply.
    fn push_request(&mut self, turn: &Turn, mut parts: Vec<String>) {
        for attachment in &turn.message.attachments {
            let name = attachment.name.as_str();
            parts.push(match &attachment.content {
                AttachmentContent::Text(_) if is_read_in_parts(turn, name) => {
                    hints::attachment_in_notes(name)
                }
                AttachmentContent::Text(text) => hints::attachment(name, text),
                AttachmentContent::Image(image) => {
                    self.images.push((self.messages.len(), image.clone()));
                    hints::attached_image(name)
                }
            });
        }
        parts.push(turn.message.text.clone());
        self.messages.push(Message::User(parts.join("\n\n")));
    }

    fn push_replies(&mut self, turn: &Turn, mut omitted_results: usize) {
        let mut reply = Reply::default();
        // An agent's tools are not this model's, which would try to call them.
        let is_agents = turn.agent_run().is_some();
        for entry in turn.entries.iter().filter(|entry| !is_agents || matches!(entry, Entry::Text(_))) {
            let ends_reply = match entry {
                Entry::Call(call) => reply.step.is_some_and(|step| step != call.step),
                Entry::Text(_) | Entry::Reasoning(_) => reply.step.is_some(),
                Entry::Hint(_) => true,
                Entry::Notice(_) | Entry::Error(_) | Entry::Agent(_) | Entry::Plan(_) => false,
            };
            if ends_reply {
                self.messages.extend(std::mem::take(&mut reply).into_messages());
            }
            match entry {
                Entry::Text(text) => reply.text.push_str(text),
                Entry::Reasoning(text) => reply.reasoning.push_str(text),
                Entry::Call(call) => {
                    reply.push_call(call, omitted_results > 0);
                    omitted_results = omitted_results.saturating_sub(1);
                }
                Entry::Hint(hint) => self.messages.push(Message::User(hint.clone())),
                Entry::Notice(_) | Entry::Error(_) | Entry::Agent(_) | Entry::Plan(_) => {}
            }
        }
        self.messages.extend(reply.into_messages());
    }
}

/// One reply of the model, with the results of its calls: a call is never parted from its result.
#[derive(Default)]
struct Reply {
    text: String,
    reasoning: String,
    step: Option<u32>,
    calls: Vec<ToolCall>,
    results: Vec<Message>,
}

impl Reply {
    fn push_call(&mut self, call: &Call, omit_result: bool) {
        let name =
            if call.server.is_empty() { call.tool.clone() } else { tool_alias(&call.server, &call.tool) };
        let text = match &call.result {
            _ if omit_result => hints::RESULT_OMITTED,
            Some(result) => &result.text,
            None => hints::CANCELLED,
        };
        self.step = Some(call.step);
        self.results.push(Message::ToolResult {
            call_id: call.id.to_string(),
            name: name.clone(),
            text: text.to_owned(),
        });
        self.calls.push(ToolCall { id: call.id.to_string(), name, arguments: call.arguments.clone() });
    }

    fn into_messages(self) -> impl Iterator<Item = Message> {
        let Self { text, reasoning, calls, results, .. } = self;
        let is_empty = text.is_empty() && calls.is_empty();
        (!is_empty).then_some(Message::Assistant { text, reasoning, calls }).into_iter().chain(results)
    }
}

pub(super) fn is_read_in_parts(turn: &Turn, attachment: &str) -> bool {
    turn.entries.iter().any(
        |entry| matches!(entry, Entry::Notice(Notice::AttachmentInParts { name, .. }) if name == attachment),
    )
}

/// A message that failed before any reply, perhaps for its length, must not fail the later ones too.
fn reached_the_model(turn: &Turn) -> bool {
    turn.outcome.as_ref().is_none_or(|outcome| outcome.reason != EndReason::Error)
        || turn.entries.iter().any(|entry| matches!(entry, Entry::Text(_) | Entry::Call(_)))
}
