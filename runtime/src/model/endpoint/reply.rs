//! Turns chunks into the events of a reply.

use levpro_prompts::{Piece, StrayCalls, ToolSpec};
use serde_json::Value;

use super::calls::Calls;
use super::chunk::{Chunk, Delta};
use super::thoughts::{Split, Thoughts};
use crate::Echo;
use crate::model::{ReplyEvent, ReplySink, Usage};

/// Passes text on as it comes, and calls at the end.
pub(super) struct Assembler {
    tools: Vec<ToolSpec>,
    calls: Calls,
    thoughts: Thoughts,
    /// A server that does not know its model's format leaves the calls in the text.
    strays: StrayCalls,
    echo: Echo,
    usage: Usage,
    pub(super) has_begun: bool,
    pub(super) is_complete: bool,
}

impl Assembler {
    pub(super) fn new(tools: &[ToolSpec], starts_in_thought: bool) -> Self {
        Self {
            tools: tools.to_vec(),
            calls: Calls::new(tools),
            thoughts: Thoughts::new(starts_in_thought),
            strays: StrayCalls::new(tools),
            echo: Echo::default(),
            usage: Usage::default(),
            has_begun: false,
            is_complete: false,
        }
    }

    pub(super) fn push(&mut self, chunk: Chunk, sink: ReplySink) {
        self.is_complete |= chunk.finish_reason().is_some();
        self.usage.was_cut |= chunk.finish_reason() == Some("length");
        if let Some(choice) = chunk.choices.into_iter().flatten().next() {
            self.has_begun = true;
            self.push_delta(choice.delta.unwrap_or_default(), sink);
        }
        if let Some(usage) = chunk.usage {
            self.usage.prompt_tokens = usage.prompt_tokens.unwrap_or(0);
            self.usage.output_tokens = usage.completion_tokens.unwrap_or(self.usage.output_tokens);
            self.usage.reused_tokens =
                usage.prompt_tokens_details.and_then(|details| details.cached_tokens).unwrap_or(0);
        }
    }

    fn push_delta(&mut self, delta: Delta, sink: ReplySink) {
        let (thought, text) = (delta.thought(), delta.text());
        let calls = delta.tool_calls.unwrap_or_default();
        if !(thought.is_empty() && text.is_empty() && calls.is_empty()) {
            // A stand-in for servers that report no usage: most send a token a chunk.
            self.usage.output_tokens = self.usage.output_tokens.saturating_add(1);
            sink(ReplyEvent::Token);
        }
        if !thought.is_empty() {
            self.thoughts.expect_none();
            self.pass_on(Split::Thought(thought), sink);
        }
        for split in self.thoughts.push(&text) {
            self.pass_on(split, sink);
        }
        for call in calls {
            let name = call.function.as_ref().and_then(|function| function.name.clone());
            name.into_iter().for_each(|name| sink(ReplyEvent::Calling(name)));
            self.calls.push(call);
        }
        self.echo.has_reasoning_content |= delta.reasoning_content.is_some();
        self.echo.extra_content = delta.extra_content.or(self.echo.extra_content.take());
        for detail in delta.reasoning_details.into_iter().flatten() {
            add_detail(&mut self.echo.reasoning_details, detail);
        }
    }

    pub(super) fn is_holding(&self) -> bool {
        self.thoughts.is_holding()
    }

    pub(super) fn stop_holding(&mut self, sink: ReplySink) {
        for split in self.thoughts.stop_holding() {
            self.pass_on(split, sink);
        }
    }

    /// Also returns whether the reply began inside a thought.
    pub(super) fn finish(mut self, endpoint: String, sink: ReplySink) -> (Usage, bool) {
        if let Some(split) = self.thoughts.finish(self.usage.was_cut) {
            self.pass_on(split, sink);
        }
        let mut pieces = Vec::new();
        for (piece, echo) in self.calls.finish() {
            if matches!(piece, Piece::Call { .. }) {
                self.echo.calls.push(echo);
            }
            pieces.extend(self.strays.push(piece));
        }
        for piece in pieces.into_iter().chain(self.strays.finish()) {
            sink(ReplyEvent::Piece(piece));
        }
        if self.echo.has_reasoning_content || self.echo.is_signed() {
            sink(ReplyEvent::Echo(Box::new(Echo { endpoint, ..self.echo })));
        }
        (self.usage, self.thoughts.starts_in_thought)
    }

    fn pass_on(&mut self, split: Split, sink: ReplySink) {
        let piece = match split {
            Split::Text(text) => Piece::Text(text),
            Split::Thought(text) => Piece::Reasoning(text),
            Split::TextWasThought => {
                self.strays = StrayCalls::new(&self.tools);
                return sink(ReplyEvent::TextWasThought);
            }
        };
        for piece in self.strays.push(piece) {
            sink(ReplyEvent::Piece(piece));
        }
    }
}

/// OpenRouter streams a block of reasoning in fragments, the last with its signature, and wants it back whole.
fn add_detail(details: &mut Vec<Value>, fragment: Value) {
    let Value::Object(fragment) = fragment else { return };
    let is_continued = |last: &&mut Value| {
        ["type", "index"].iter().all(|key| last.get(key) == fragment.get(*key)) && last.get("data").is_none()
    };
    let Some(last) = details.last_mut().filter(is_continued) else { return details.push(fragment.into()) };
    for (key, value) in fragment {
        match (key.as_str(), &mut last[&key], value) {
            ("text" | "summary", Value::String(text), Value::String(more)) => *text += &more,
            (_, known, value) if known.is_null() || *known == "" => *known = value,
            _ => {}
        }
    }
}
