//! The JSON of a reply, with the additions of those who copied OpenAI's format.

use serde::Deserialize;
use serde_json::Value;

/// A streamed chunk, or the whole reply of a server that does not stream.
#[derive(Deserialize)]
pub(super) struct Chunk {
    pub(super) choices: Option<Vec<Choice>>,
    pub(super) usage: Option<WireUsage>,
    object: Option<String>,
    error: Option<Value>,
}

impl Chunk {
    pub(super) fn is_error(&self) -> bool {
        self.error.is_some()
            || self.object.as_deref() == Some("error")
            || self.finish_reason() == Some("error")
    }

    pub(super) fn finish_reason(&self) -> Option<&str> {
        self.choices.as_ref()?.first()?.finish_reason.as_deref().filter(|reason| !reason.is_empty())
    }
}

#[derive(Deserialize)]
pub(super) struct Choice {
    #[serde(alias = "message")]
    pub(super) delta: Option<Delta>,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Delta {
    /// Text, or a list of parts.
    content: Value,
    refusal: Option<String>,
    /// llama-server's name for what Ollama calls `reasoning`. vLLM sends both.
    pub(super) reasoning_content: Option<String>,
    reasoning: Option<String>,
    pub(super) reasoning_details: Option<Vec<Value>>,
    pub(super) extra_content: Option<Value>,
    pub(super) tool_calls: Option<Vec<CallDelta>>,
}

impl Delta {
    pub(super) fn text(&self) -> String {
        text_of(&self.content) + self.refusal.as_deref().unwrap_or_default()
    }

    pub(super) fn thought(&self) -> String {
        let given =
            [&self.reasoning_content, &self.reasoning].into_iter().flatten().find(|text| !text.is_empty());
        let parts = self.content.as_array().into_iter().flatten().map(|part| text_of(&part["thinking"]));
        given.cloned().into_iter().chain(parts).collect()
    }
}

fn text_of(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(parts) => {
            parts.iter().filter_map(|part| part["text"].as_str().or(part.as_str())).collect()
        }
        _ => String::new(),
    }
}

#[derive(Deserialize)]
pub(super) struct CallDelta {
    pub(super) index: Option<usize>,
    pub(super) id: Option<String>,
    pub(super) function: Option<FunctionDelta>,
    pub(super) extra_content: Option<Value>,
}

#[derive(Default, Deserialize)]
pub(super) struct FunctionDelta {
    pub(super) name: Option<String>,
    pub(super) arguments: Option<Value>,
}

#[derive(Deserialize)]
pub(super) struct WireUsage {
    pub(super) prompt_tokens: Option<u32>,
    pub(super) completion_tokens: Option<u32>,
    pub(super) prompt_tokens_details: Option<PromptDetails>,
}

#[derive(Deserialize)]
pub(super) struct PromptDetails {
    pub(super) cached_tokens: Option<u32>,
}
