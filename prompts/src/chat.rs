//! A conversation made ready for any dialect: it starts with the user, every call has its result, and no
//! text holds a live marker.

use serde_json::{Map, Value};

use crate::markers::Markers;
use crate::{Conversation, Message, ToolCall, ToolSpec};

const NO_RESULT: &str = "The call did not finish.";

#[derive(Clone)]
pub(crate) struct Chat {
    pub(crate) system: String,
    pub(crate) tools: Vec<ToolSpec>,
    pub(crate) thinking: bool,
    pub(crate) turns: Vec<Turn>,
}

#[derive(Clone)]
pub(crate) enum Turn {
    User(String),
    Model(ModelTurn),
}

#[derive(Clone, Default)]
pub(crate) struct ModelTurn {
    pub(crate) text: String,
    pub(crate) reasoning: String,
    pub(crate) calls: Vec<AnsweredCall>,
}

#[derive(Clone)]
pub(crate) struct AnsweredCall {
    /// Nine letters and digits, as Mistral's templates demand.
    pub(crate) id: String,
    pub(crate) name: String,
    /// Always an object.
    pub(crate) arguments: Value,
    pub(crate) result: String,
}

impl Chat {
    pub(crate) fn new(conversation: &Conversation, markers: &Markers) -> Self {
        Self {
            system: markers.defuse(&conversation.system),
            tools: markers.defuse_tools(&conversation.tools),
            thinking: conversation.thinking,
            turns: turns(&conversation.messages, markers),
        }
    }

    /// The same system text and tools with another history.
    pub(crate) fn with_turns(&self, turns: Vec<Turn>) -> Self {
        Self { system: self.system.clone(), tools: self.tools.clone(), thinking: self.thinking, turns }
    }
}

fn turns(messages: &[Message], markers: &Markers) -> Vec<Turn> {
    let mut turns = Vec::new();
    let mut calls_so_far = 0;
    for group in messages.chunk_by(|_, next| matches!(next, Message::ToolResult { .. })) {
        let mut results: Vec<_> = group.iter().filter_map(as_result).collect();
        match &group[0] {
            Message::User(parts) => turns.push(Turn::User(markers.defuse(&crate::Part::text_of(parts)))),
            Message::Assistant { text, reasoning, calls } => {
                let calls = calls.iter().map(|call| {
                    let answer = results.iter().position(|result| result.call_id == call.id);
                    let result = answer.map_or(NO_RESULT, |index| results.remove(index).text);
                    calls_so_far += 1;
                    answered(call, calls_so_far, result, markers)
                });
                turns.push(Turn::Model(ModelTurn {
                    text: markers.defuse(text),
                    reasoning: markers.defuse(reasoning),
                    calls: calls.collect(),
                }));
            }
            Message::ToolResult { .. } => {}
        }
        // No format has a place for a result without its call, and the model should still see it.
        let orphans = results.iter().map(|result| format!("Result of {}:\n{}", result.name, result.text));
        turns.extend(orphans.map(|text| Turn::User(markers.defuse(&text))));
    }
    if !matches!(turns.first(), Some(Turn::User(_))) {
        turns.insert(0, Turn::User(String::new()));
    }
    turns
}

struct CallResult<'a> {
    call_id: &'a str,
    name: &'a str,
    text: &'a str,
}

fn as_result(message: &Message) -> Option<CallResult<'_>> {
    match message {
        Message::ToolResult { call_id, name, text } => Some(CallResult { call_id, name, text }),
        _ => None,
    }
}

fn answered(call: &ToolCall, number: usize, result: &str, markers: &Markers) -> AnsweredCall {
    let arguments = match call.arguments {
        Value::Object(_) => markers.defuse_value(&call.arguments),
        _ => Map::new().into(),
    };
    AnsweredCall {
        id: format!("call{:05}", number % 100_000),
        name: markers.defuse(&call.name),
        arguments,
        result: markers.defuse(result),
    }
}
