//! The JSON of OpenAI's chat completions: the request, and the chunks of a reply.

use levpro_prompts::{Message, Part, Piece, StrayCalls, ToolCall, ToolSpec};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{ReplyEvent, ReplyRequest, ReplySink, ToolChoice, Usage};

pub(super) fn request_body(model: &str, request: &ReplyRequest) -> Value {
    let ReplyRequest { conversation, sampling, .. } = request;
    let mut messages = vec![json!({ "role": "system", "content": conversation.system })];
    messages.extend(conversation.messages.iter().map(message_body));
    let tools = conversation.tools.iter().map(|tool| {
        let function =
            json!({ "name": tool.name, "description": tool.description, "parameters": tool.parameters });
        json!({ "type": "function", "function": function })
    });
    let has_tools = !conversation.tools.is_empty();
    without_nulls(json!({
        "model": model,
        "messages": messages,
        "tools": has_tools.then(|| tools.collect::<Value>()),
        "tool_choice": (has_tools && request.tool_choice == ToolChoice::None).then_some("none"),
        "max_tokens": sampling.max_tokens,
        "temperature": sampling.temperature.map(as_written),
        "top_p": sampling.top_p.map(as_written),
        "top_k": sampling.top_k,
        "stream": true,
        "stream_options": { "include_usage": true },
    }))
}

fn message_body(message: &Message) -> Value {
    match message {
        Message::User(parts) => {
            let text = Part::text_of(parts);
            let mut images = parts.iter().filter_map(image_body).peekable();
            // Servers without vision refuse a list of parts.
            let content = match images.peek() {
                Some(_) => std::iter::once(json!({ "type": "text", "text": text })).chain(images).collect(),
                None => Value::from(text),
            };
            json!({ "role": "user", "content": content })
        }
        Message::Assistant { text, calls, .. } => without_nulls(json!({
            "role": "assistant",
            "content": text,
            "tool_calls": (!calls.is_empty()).then(|| calls.iter().map(call_body).collect::<Value>()),
        })),
        Message::ToolResult { call_id, text, .. } => {
            json!({ "role": "tool", "tool_call_id": call_id, "content": text })
        }
    }
}

fn image_body(part: &Part) -> Option<Value> {
    let Part::Image { mime_type, base64 } = part else { return None };
    Some(json!({ "type": "image_url", "image_url": { "url": format!("data:{mime_type};base64,{base64}") } }))
}

fn call_body(call: &ToolCall) -> Value {
    let function = json!({ "name": call.name, "arguments": call.arguments.to_string() });
    json!({ "id": call.id, "type": "function", "function": function })
}

fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

/// Widening alone would send 0.7 as 0.699999988.
fn as_written(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(f64::from(number))
}

/// A streamed chunk, or the whole reply of a server that does not stream.
#[derive(Deserialize)]
pub(super) struct Chunk {
    choices: Option<Vec<Choice>>,
    usage: Option<WireUsage>,
    pub(super) error: Option<Value>,
}

#[derive(Deserialize)]
struct Choice {
    #[serde(alias = "message")]
    delta: Option<Delta>,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
struct Delta {
    content: Option<String>,
    /// llama-server's name for what Ollama calls `reasoning`. vLLM sends both.
    reasoning_content: Option<String>,
    reasoning: Option<String>,
    tool_calls: Option<Vec<CallDelta>>,
}

#[derive(Deserialize)]
struct CallDelta {
    index: Option<usize>,
    id: Option<String>,
    function: Option<FunctionDelta>,
}

#[derive(Default, Deserialize)]
struct FunctionDelta {
    name: Option<String>,
    arguments: Option<Value>,
}

#[derive(Deserialize)]
struct WireUsage {
    prompt_tokens: Option<u32>,
    completion_tokens: Option<u32>,
    prompt_tokens_details: Option<PromptDetails>,
}

#[derive(Deserialize)]
struct PromptDetails {
    cached_tokens: Option<u32>,
}

#[derive(Default)]
struct PartialCall {
    index: Option<usize>,
    id: Option<String>,
    name: String,
    arguments: String,
}

/// Passes text on as it comes, and puts calls together from their fragments.
pub(super) struct Assembler {
    calls: Vec<PartialCall>,
    /// A server that does not know its model's format leaves the calls in the text.
    strays: StrayCalls,
    usage: Usage,
    pub(super) is_complete: bool,
}

impl Assembler {
    pub(super) fn new(tools: &[ToolSpec]) -> Self {
        Self {
            calls: Vec::new(),
            strays: StrayCalls::new(tools),
            usage: Usage::default(),
            is_complete: false,
        }
    }

    pub(super) fn push(&mut self, chunk: Chunk, sink: ReplySink) {
        if let Some(Choice { delta, finish_reason }) = chunk.choices.into_iter().flatten().next() {
            let delta = delta.unwrap_or_default();
            let not_empty = |text: &String| !text.is_empty();
            let reasoning =
                delta.reasoning_content.or(delta.reasoning).filter(not_empty).map(Piece::Reasoning);
            let text = delta.content.filter(not_empty).map(Piece::Text);
            let calls = delta.tool_calls.unwrap_or_default();
            if reasoning.is_some() || text.is_some() || !calls.is_empty() {
                // A stand-in for servers that report no usage: most send a token a chunk.
                self.usage.output_tokens = self.usage.output_tokens.saturating_add(1);
                sink(ReplyEvent::Token);
            }
            let pieces = reasoning.into_iter().chain(text).flat_map(|piece| self.strays.push(piece));
            pieces.for_each(|piece| sink(ReplyEvent::Piece(piece)));
            for call in calls {
                self.push_call(call);
            }
            self.is_complete |= finish_reason.is_some();
            self.usage.was_cut |= finish_reason.as_deref() == Some("length");
        }
        if let Some(usage) = chunk.usage {
            self.usage.prompt_tokens = usage.prompt_tokens.unwrap_or(0);
            self.usage.output_tokens = usage.completion_tokens.unwrap_or(self.usage.output_tokens);
            self.usage.reused_tokens =
                usage.prompt_tokens_details.and_then(|details| details.cached_tokens).unwrap_or(0);
        }
    }

    pub(super) fn finish(mut self, sink: ReplySink) -> Usage {
        let mut pieces = Vec::new();
        for PartialCall { name, arguments, .. } in self.calls {
            let text = if arguments.trim().is_empty() { "{}" } else { &arguments };
            pieces.extend(self.strays.push(match serde_json::from_str(text) {
                Ok(arguments) => Piece::Call { name, arguments },
                Err(error) => Piece::Malformed {
                    problem: format!("the arguments of {name} are not valid JSON ({error})"),
                    raw: arguments,
                },
            }));
        }
        pieces.extend(self.strays.finish());
        for piece in pieces {
            sink(ReplyEvent::Piece(piece));
        }
        self.usage
    }

    /// Some servers number every call 0 and tell them apart by id, and some send neither.
    fn push_call(&mut self, CallDelta { index, id, function }: CallDelta) {
        let FunctionDelta { name, arguments } = function.unwrap_or_default();
        let (id, name) = (id.filter(|id| !id.is_empty()), name.filter(|name| !name.is_empty()));
        let is_anonymous_start = index.is_none() && id.is_none() && name.is_some();
        let continued = self.calls.iter().rposition(|call| {
            !is_anonymous_start && (index.is_none() || call.index == index) && (id.is_none() || call.id == id)
        });
        let position = continued.unwrap_or_else(|| {
            self.calls.push(PartialCall { index, id, ..PartialCall::default() });
            self.calls.len() - 1
        });
        let call = &mut self.calls[position];
        match name {
            Some(name) if name != call.name => call.name.push_str(&name),
            _ => {}
        }
        match arguments {
            Some(Value::String(fragment)) => call.arguments.push_str(&fragment),
            Some(whole) => call.arguments = whole.to_string(),
            None => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(fragments: Value, expected: &[(&str, Value)]) {
        let mut pieces = Vec::new();
        let mut keep = |event| {
            if let ReplyEvent::Piece(piece) = event {
                pieces.push(piece);
            }
        };
        let mut assembler = Assembler::new(&[]);
        for fragment in fragments.as_array().unwrap() {
            let chunk = json!({ "choices": [{ "delta": { "content": null, "tool_calls": [fragment] } }] });
            assembler.push(serde_json::from_value(chunk).unwrap(), &mut keep);
        }
        assembler.finish(&mut keep);
        let calls = expected
            .iter()
            .map(|(name, arguments)| Piece::Call { name: (*name).into(), arguments: arguments.clone() });
        assert_eq!(pieces, calls.collect::<Vec<_>>());
    }

    #[test]
    fn interleaved_fragments_are_joined_by_index() {
        let fragments = json!([
            { "index": 0, "id": "a", "function": { "name": "read", "arguments": "{\"n\":" } },
            { "index": 1, "id": "b", "function": { "name": "list", "arguments": "" } },
            { "index": 0, "id": "", "function": { "name": "", "arguments": "1}" } },
        ]);
        check(fragments, &[("read", json!({ "n": 1 })), ("list", json!({}))]);
    }

    #[test]
    fn whole_calls_stay_apart_when_the_index_repeats_or_is_missing() {
        let expected = [("read", json!({ "n": 1 })), ("read", json!({ "n": 2 }))];
        let same_index = json!([
            { "index": 0, "id": "a", "function": { "name": "read", "arguments": "{\"n\":1}" } },
            { "index": 0, "id": "b", "function": { "name": "read", "arguments": "{\"n\":2}" } },
        ]);
        check(same_index, &expected);
        let bare = json!([
            { "function": { "name": "read", "arguments": { "n": 1 } } },
            { "function": { "name": "read", "arguments": { "n": 2 } } },
        ]);
        check(bare, &expected);
    }
}
