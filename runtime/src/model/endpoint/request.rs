//! The JSON of a request for a chat completion.

use std::collections::{BTreeMap, HashMap};

use levpro_prompts::{Message, Part, ToolCall, ToolSpec, hints};
use serde_json::{Value, json};

use super::Endpoint;
use super::habits::{Habits, Parameter};
use crate::Echo;
use crate::model::{ReplyRequest, ToolChoice};

pub(super) fn body(endpoint: &Endpoint, request: &ReplyRequest, habits: &Habits) -> Value {
    let mut parameters = parameters(request);
    if let Some(limit) = request.sampling.max_tokens.filter(|_| habits.renames_max_tokens) {
        parameters.insert(Parameter::MaxCompletionTokens, limit.into());
    }
    let lacks_tools = parameters.contains_key(&Parameter::Tools) && !habits.takes(Parameter::Tools);
    parameters.retain(|&parameter, _| habits.takes(parameter));

    let messages = if lacks_tools { in_words(request) } else { messages(request, &endpoint.identity) };
    let mut body = json!({ "model": endpoint.model, "messages": messages, "stream": true });
    if parameters.contains_key(&Parameter::Tools) && request.tool_choice == ToolChoice::None {
        body["tool_choice"] = "none".into();
    }
    for (parameter, value) in parameters {
        body[parameter.key()] = value;
    }
    body
}

pub(super) fn parameters(
    ReplyRequest { conversation, sampling, schema, .. }: &ReplyRequest,
) -> BTreeMap<Parameter, Value> {
    let tools =
        (!conversation.tools.is_empty()).then(|| Vec::from_iter(conversation.tools.iter().map(tool_body)));
    let format = schema.as_ref().map(|schema| {
        json!({ "type": "json_schema", "json_schema": { "name": "form", "strict": true, "schema": schema } })
    });
    let all = [
        (Parameter::ResponseFormat, json!(format)),
        (Parameter::Tools, json!(tools)),
        (Parameter::MaxTokens, json!(sampling.max_tokens)),
        (Parameter::Temperature, json!(sampling.temperature.map(as_written))),
        (Parameter::TopP, json!(sampling.top_p.map(as_written))),
        (Parameter::TopK, json!(sampling.top_k)),
        (Parameter::StreamOptions, json!({ "include_usage": true })),
        (Parameter::ChatTemplateKwargs, json!({ "enable_thinking": conversation.thinking })),
        (Parameter::ReasoningEffort, json!(if conversation.thinking { "medium" } else { "none" })),
    ];
    all.into_iter().filter(|(_, value)| !value.is_null()).collect()
}

fn messages(request: &ReplyRequest, endpoint: &str) -> Vec<Value> {
    let mut bodies = vec![json!({ "role": "system", "content": request.conversation.system })];
    // The server's own id for each call of the latest reply, where a signature may cover it.
    let mut their_ids = HashMap::new();
    for (position, message) in request.conversation.messages.iter().enumerate() {
        bodies.push(match message {
            Message::User(parts) => user_body(parts),
            Message::Assistant { text, reasoning, calls } => {
                let mut body = json!({ "role": "assistant", "content": text });
                if !calls.is_empty() {
                    body["tool_calls"] = calls.iter().map(call_body).collect();
                }
                if let Some(echo) = request.echoes.get(&position).filter(|echo| echo.endpoint == endpoint) {
                    add_echo(&mut body, echo, reasoning);
                }
                let ids = calls
                    .iter()
                    .enumerate()
                    .map(|(at, call)| (&call.id, body["tool_calls"][at]["id"].clone()));
                their_ids = ids.collect();
                body
            }
            Message::ToolResult { call_id, text, .. } => {
                let id = their_ids.remove(call_id).unwrap_or_else(|| json!(call_id));
                json!({ "role": "tool", "tool_call_id": id, "content": text })
            }
        });
    }
    bodies
}

fn add_echo(body: &mut Value, echo: &Echo, reasoning: &str) {
    if echo.has_reasoning_content {
        body["reasoning_content"] = reasoning.into();
    }
    if !echo.reasoning_details.is_empty() {
        body["reasoning_details"] = echo.reasoning_details.clone().into();
    }
    if let Some(extra) = &echo.extra_content {
        body["extra_content"] = extra.clone();
    }
    let calls = body.get_mut("tool_calls").and_then(Value::as_array_mut).into_iter().flatten();
    for (call, theirs) in calls.zip(&echo.calls).filter(|_| echo.is_signed()) {
        if let Some(id) = &theirs.id {
            call["id"] = id.clone().into();
        }
        if let Some(extra) = &theirs.extra_content {
            call["extra_content"] = extra.clone();
        }
    }
}

/// For a model that takes no tools, in a chat that may have used some.
fn in_words(ReplyRequest { conversation, .. }: &ReplyRequest) -> Vec<Value> {
    let system =
        json!({ "role": "system", "content": format!("{}\n\n{}", conversation.system, hints::NO_TOOLS) });
    let messages = conversation.messages.iter().map(|message| match message {
        Message::User(parts) => user_body(parts),
        Message::Assistant { text, .. } => json!({ "role": "assistant", "content": text }),
        Message::ToolResult { text, .. } => json!({ "role": "user", "content": hints::result(text) }),
    });
    [system].into_iter().chain(messages).collect()
}

fn user_body(parts: &[Part]) -> Value {
    let text = Part::text_of(parts);
    let mut images = parts.iter().filter_map(image_body).peekable();
    // Servers without vision refuse a list of parts.
    let content = match images.peek() {
        Some(_) => std::iter::once(json!({ "type": "text", "text": text })).chain(images).collect(),
        None => Value::from(text),
    };
    json!({ "role": "user", "content": content })
}

fn image_body(part: &Part) -> Option<Value> {
    let Part::Image { mime_type, base64 } = part else { return None };
    Some(json!({ "type": "image_url", "image_url": { "url": format!("data:{mime_type};base64,{base64}") } }))
}

fn tool_body(tool: &ToolSpec) -> Value {
    let function =
        json!({ "name": tool.name, "description": tool.description, "parameters": tool.parameters });
    json!({ "type": "function", "function": function })
}

fn call_body(call: &ToolCall) -> Value {
    let function = json!({ "name": call.name, "arguments": call.arguments.to_string() });
    json!({ "id": call.id, "type": "function", "function": function })
}

/// Widening alone would send 0.7 as 0.699999988.
fn as_written(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(f64::from(number))
}
