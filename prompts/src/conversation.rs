//! A chat as the host knows it, in no model's format.

use std::sync::Arc;

use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// The JSON Schema of the arguments, as [`compact_schema`](crate::compact_schema) returns it.
    pub parameters: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    pub arguments: Value,
}

/// A piece of a user's message.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Text(String),
    Image { mime_type: String, base64: Arc<str> },
}

impl Part {
    /// What a model that sees no images reads of a message.
    pub fn text_of(parts: &[Self]) -> String {
        parts.iter().filter_map(Self::text).collect::<Vec<_>>().join("\n\n")
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Image { .. } => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    User(Vec<Part>),
    Assistant { text: String, reasoning: String, calls: Vec<ToolCall> },
    ToolResult { call_id: String, name: String, text: String },
}

impl Message {
    pub fn user(text: impl Into<String>) -> Self {
        Self::User(vec![Part::Text(text.into())])
    }

    /// A reply in words alone.
    pub fn said(text: &str) -> Self {
        Self::Assistant { text: text.to_owned(), reasoning: String::new(), calls: Vec::new() }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conversation {
    pub system: String,
    pub tools: Vec<ToolSpec>,
    pub messages: Vec<Message>,
    /// Whether to ask a model that can reason before it answers to do so.
    pub thinking: bool,
}
