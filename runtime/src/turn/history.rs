//! Turns as the model reads them. The same turns always give the same messages, which keeps caches valid.

use std::collections::{BTreeMap, HashSet};

use levpro_prompts::lead::Primer;
use levpro_prompts::{Message, Part, ToolCall, hints};

use super::entries::{description_of, is_left_to_tools, is_read_in_parts, recalled_in, returned, skill_of};
use super::report::Language;
use crate::mcp::tool_alias;
use crate::{Attachment, AttachmentContent, Call, Compaction, Echo, EndReason, Entry, Image, Turn};

/// A result this short is never dropped, since the note in its place would be as long.
pub(super) const SHORT_BYTES: usize = 200;
const TABLE_START_BYTES: usize = 600;

/// What kind of model reads the chat.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Style {
    /// It chooses its own calls, and sees each with its result.
    #[default]
    Free,
    /// It is told of no tools, so it sees worked examples, and a turn's last result beside the message.
    Led,
    /// It only answers about pictures, and would take examples or the date for a part of the question.
    Bare,
}

/// What stands for a picture.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Pictures {
    /// The picture itself, for a local model that sees. Those of results too.
    Shown,
    #[default]
    Described,
}

#[derive(Default)]
pub(super) struct History {
    pub(super) messages: Vec<Message>,
    /// By the position of their message.
    pub(super) echoes: BTreeMap<usize, Echo>,
    style: Style,
    pictures: Pictures,
    /// The skills that stand in the messages so far.
    briefed: HashSet<String>,
    /// How many more of the results and contexts that follow are left out.
    to_drop: usize,
}

/// The text of an entry that compaction counts. The host's own results declare tools, so they count as empty.
pub(super) fn droppable_text(entry: &Entry) -> Option<&str> {
    match entry {
        Entry::Context(context) => Some(&context.text),
        Entry::Call(call) if call.server.is_empty() => Some(""),
        Entry::Call(call) => Some(result_of(call)),
        _ => None,
    }
}

fn result_of(call: &Call) -> &str {
    call.result.as_ref().map_or(hints::CANCELLED, |result| &result.text)
}

impl History {
    pub(super) fn new(style: Style, pictures: Pictures) -> Self {
        let messages = if style == Style::Led { Primer::ANSWER.examples() } else { Vec::new() };
        Self { messages, style, pictures, ..Self::default() }
    }

    fn is_led(&self) -> bool {
        self.style != Style::Free
    }

    /// `note_for` may put a note of the host's before a turn's message.
    pub(super) fn extend(
        &mut self,
        earlier: &[Turn],
        current: Option<&Turn>,
        compaction: &Compaction,
        mut note_for: impl FnMut(&Turn) -> Option<String>,
    ) {
        let mut preface = (compaction.turns > 0).then(|| hints::summary_of_start(&compaction.summary));
        let mut known_date = None;
        self.to_drop = compaction.dropped;
        for (position, turn) in earlier.iter().chain(current).enumerate() {
            let entries = self.mark_dropped(turn);
            if position < earlier.len() && (position < compaction.turns || !reached_the_model(turn)) {
                continue;
            }
            let mut notes = Vec::from_iter(preface.take().into_iter().chain(note_for(turn)));
            let date = turn.message.sent_at.format("%A, %Y-%m-%d").to_string();
            if self.style != Style::Bare && known_date.as_ref() != Some(&date) {
                notes.push(hints::today(&date));
                known_date = Some(date);
            }
            notes.extend(reversals(turn, earlier));
            let material = self.material(&entries);
            let is_russian = |text: &str| Language::of(text).is_russian();
            let is_foreign = material.as_ref().is_some_and(|text| !is_russian(text));
            notes.extend(material);
            notes.extend(recalled_in(turn));
            if self.is_led() && is_foreign && is_russian(&turn.message.text) {
                notes.push(hints::ANSWER_IN_RUSSIAN.to_owned());
            }
            self.push_request(turn, notes);
            self.push_replies(turn, &entries);
        }
    }

    /// Each entry, and whether compaction has dropped its text.
    fn mark_dropped<'a>(&mut self, turn: &'a Turn) -> Vec<(&'a Entry, bool)> {
        let mark = |entry| match droppable_text(entry) {
            Some(text) if self.to_drop > 0 => {
                self.to_drop -= 1;
                (entry, text.len() > SHORT_BYTES)
            }
            _ => (entry, false),
        };
        turn.entries.iter().map(mark).collect()
    }

    /// What goes with the message: the folder's context or, for a led model, the result that took its place.
    fn material(&self, entries: &[(&Entry, bool)]) -> Option<String> {
        let is_material = |entry: &Entry| match entry {
            Entry::Call(call) => self.is_led() && call.step != Call::OF_AN_AGENT,
            other => matches!(other, Entry::Context(_)),
        };
        match entries.iter().rfind(|(entry, _)| is_material(entry))? {
            (Entry::Context(context), false) => Some(context.text.clone()),
            (Entry::Call(call), false) => Some(hints::result(result_of(call))),
            _ => None,
        }
    }

    /// The user's own words come last, nearest to the reply. Only a skill follows them, or a weak model would forget it.
    fn push_request(&mut self, turn: &Turn, notes: Vec<String>) {
        let mut parts: Vec<Part> = notes.into_iter().map(Part::Text).collect();
        if self.is_led() {
            parts.extend(turn.calls().flat_map(|call| self.pictures_of(call)));
        }
        for Attachment { name, content, path } in &turn.message.attachments {
            match content {
                AttachmentContent::Text(_) if is_read_in_parts(turn, name) => {
                    parts.push(Part::Text(hints::attachment_in_notes(name)));
                }
                AttachmentContent::Text(text) if is_left_to_tools(turn, name) => {
                    let start = &text[..text.floor_char_boundary(TABLE_START_BYTES)];
                    let rows = start.rsplit_once('\n').map_or(start, |(rows, _)| rows);
                    parts.extend(
                        [hints::attachment(name, rows), hints::rest_in_file(text.lines().count())]
                            .map(Part::Text),
                    );
                }
                AttachmentContent::Text(text) => parts.push(Part::Text(hints::attachment(name, text))),
                AttachmentContent::Image(image) if self.pictures == Pictures::Shown => {
                    parts.push(picture(image))
                }
                AttachmentContent::Image(image) => match description_of(turn, name) {
                    Some(description) => parts.push(Part::Text(description)),
                    None => parts.extend([Part::Text(hints::attached_image(name)), picture(image)]),
                },
            }
            // A led model calls no tools.
            parts.extend(
                path.as_deref()
                    .filter(|_| !self.is_led())
                    .map(hints::attachment_in_workspace)
                    .map(Part::Text),
            );
        }
        parts.push(Part::Text(turn.message.text.clone()));
        let skill = skill_of(turn).map(str::to_owned);
        parts.extend(skill.filter(|text| self.briefed.insert(text.clone())).map(Part::Text));
        self.messages.push(Message::User(parts));
    }

    fn pictures_of(&self, call: &Call) -> Vec<Part> {
        call.result
            .iter()
            .filter(|_| self.pictures == Pictures::Shown)
            .flat_map(|result| returned(call, result))
            .map(|image| picture(&image))
            .collect()
    }

    fn push_replies(&mut self, turn: &Turn, entries: &[(&Entry, bool)]) {
        let mut reply = AssistantStep::default();
        // An agent's tools are not this model's, which would try to call them.
        let is_agents = turn.agent_run().is_some();
        for &(entry, is_dropped) in entries {
            let ends_reply = match entry {
                Entry::Text(_) => reply.step.is_some(),
                _ if is_agents => continue,
                Entry::Call(call) if !self.is_led() => reply.step.is_some_and(|step| step != call.step),
                Entry::Reasoning(_) | Entry::Echo(_) => reply.step.is_some(),
                Entry::Hint(_) => true,
                _ => continue,
            };
            if ends_reply {
                self.push_reply(std::mem::take(&mut reply));
            }
            match entry {
                Entry::Text(text) => reply.text.push_str(text),
                Entry::Reasoning(text) => reply.reasoning.push_str(text),
                Entry::Echo(echo) => reply.echo = Some(Echo::clone(echo)),
                Entry::Call(call) => {
                    reply.push_call(call, is_dropped);
                    reply.pictures.extend(self.pictures_of(call));
                }
                Entry::Hint(hint) => self.messages.push(Message::user(hint.clone())),
                _ => {}
            }
        }
        self.push_reply(reply);
    }

    fn push_reply(
        &mut self,
        AssistantStep { text, reasoning, echo, calls, results, pictures, .. }: AssistantStep,
    ) {
        if !(text.is_empty() && calls.is_empty()) {
            self.echoes.extend(echo.map(|echo| (self.messages.len(), echo)));
            self.messages.push(Message::Assistant { text, reasoning, calls });
            self.messages.extend(results);
            // No format has a place for a picture in a result.
            self.messages.extend((!pictures.is_empty()).then_some(Message::User(pictures)));
        }
    }
}

fn picture(Image { mime_type, base64 }: &Image) -> Part {
    Part::Image { mime_type: mime_type.clone(), base64: base64.clone() }
}

fn reversals<'a>(turn: &'a Turn, earlier: &'a [Turn]) -> impl Iterator<Item = String> + 'a {
    turn.entries.iter().filter_map(|entry| {
        let Entry::Reversal(reversal) = entry else { return None };
        let reversed = earlier.iter().rfind(|turn| turn.id == reversal.turn)?;
        Some(hints::reversal(&reversed.message.text, reversal.is_undone))
    })
}

/// One reply of the model, with the results of its calls: a call is never parted from its result.
#[derive(Default)]
struct AssistantStep {
    text: String,
    reasoning: String,
    echo: Option<Echo>,
    step: Option<u32>,
    calls: Vec<ToolCall>,
    results: Vec<Message>,
    pictures: Vec<Part>,
}

impl AssistantStep {
    fn push_call(&mut self, call: &Call, is_dropped: bool) {
        let name =
            if call.server.is_empty() { call.tool.clone() } else { tool_alias(&call.server, &call.tool) };
        let text = if is_dropped { hints::RESULT_OMITTED } else { result_of(call) };
        self.step = Some(call.step);
        self.results.push(Message::ToolResult {
            call_id: call.id.to_string(),
            name: name.clone(),
            text: text.to_owned(),
        });
        self.calls.push(ToolCall { id: call.id.to_string(), name, arguments: call.arguments.clone() });
    }
}

/// A message that failed before any reply, perhaps for its length, must not fail the later ones too.
fn reached_the_model(turn: &Turn) -> bool {
    turn.outcome.as_ref().is_none_or(|outcome| outcome.reason != EndReason::Error)
        || turn.entries.iter().any(|entry| matches!(entry, Entry::Text(_) | Entry::Call(_)))
}
