//! A response and its events.

use std::collections::HashMap;

use axum::response::sse::Event;
use serde_json::{Value, json};

use super::{INPUT, Tool};
use crate::serve::answer::{Answer, Block, Dialect, Kind, Step, named_event};
use crate::serve::reading::{Options, text};

pub(super) struct Responses {
    /// The request's settings, which a response repeats.
    settings: Value,
    tools: HashMap<String, Tool>,
    events_sent: usize,
}

impl Responses {
    pub(super) fn new(options: &Options, body: &Value, tools: HashMap<String, Tool>) -> Self {
        let or = |field: &str, default: Value| {
            body.get(field).filter(|value| !value.is_null()).cloned().unwrap_or(default)
        };
        let settings = json!({
            "instructions": body["instructions"], "reasoning": body["reasoning"], "metadata": or("metadata", json!({})),
            "tools": or("tools", json!([])), "tool_choice": or("tool_choice", json!("auto")),
            "text": or("text", json!({ "format": { "type": "text" } })),
            "parallel_tool_calls": options.parallel_tool_calls.unwrap_or(true),
            "temperature": options.temperature, "top_p": options.top_p, "max_output_tokens": options.max_output_tokens,
            "store": false, "previous_response_id": null,
        });
        Self { settings, tools, events_sent: 0 }
    }

    fn response(&self, answer: &Answer, status: &str) -> Value {
        let usage = answer.ending.usage;
        let usage = json!({
            "input_tokens": usage.prompt_tokens, "output_tokens": usage.output_tokens,
            "total_tokens": usage.prompt_tokens + usage.output_tokens,
            "input_tokens_details": { "cached_tokens": usage.reused_tokens, "cache_write_tokens": 0 },
            "output_tokens_details": { "reasoning_tokens": 0 },
        });
        let response = json!({
            "id": format!("resp_{}", answer.id), "object": "response", "created_at": answer.created,
            "model": answer.model, "status": status, "error": null,
            "output": Vec::from_iter(answer.blocks.iter().map(|block| self.item(block, true))),
            "incomplete_details": (status == "incomplete").then(|| json!({ "reason": "max_output_tokens" })),
            "usage": (status != "in_progress").then_some(usage),
        });
        merged(response, self.settings.clone())
    }

    fn item(&self, block: &Block, is_done: bool) -> Value {
        let content = Vec::from_iter(is_done.then(|| part(block)).flatten());
        let item = match &block.kind {
            Kind::Text => json!({ "type": "message", "role": "assistant", "content": content }),
            Kind::Reasoning => json!({ "type": "reasoning", "summary": [], "content": content }),
            Kind::Call(name) => {
                let (tool, stream) = (self.tools.get(name), self.stream_of(block));
                let kind = if stream.field == INPUT { "custom_tool_call" } else { "function_call" };
                let mut call = json!({
                    "type": kind, "call_id": format!("call_{}", block.id), "name": tool.map_or(name, |tool| &tool.name),
                    stream.field: stream.text,
                });
                if let Some(namespace) = tool.and_then(|tool| tool.namespace.as_deref()) {
                    call["namespace"] = namespace.into();
                }
                call
            }
        };
        merged(
            json!({ "id": item_id(block), "status": if is_done { "completed" } else { "in_progress" } }),
            item,
        )
    }

    fn stream_of(&self, block: &Block) -> Stream {
        let whole = block.content.clone();
        match &block.kind {
            Kind::Text => Stream { name: "output_text", field: "text", text: whole },
            Kind::Reasoning => Stream { name: "reasoning_text", field: "text", text: whole },
            Kind::Call(name) if self.tools.get(name).is_some_and(|tool| tool.is_custom) => {
                let arguments: Value = serde_json::from_str(&whole).unwrap_or_default();
                Stream {
                    name: "custom_tool_call_input",
                    field: INPUT,
                    text: text(&arguments[INPUT]).to_owned(),
                }
            }
            Kind::Call(_) => Stream { name: "function_call_arguments", field: "arguments", text: whole },
        }
    }

    /// Each event's name after `response.`, and its fields.
    fn named_fields(&self, step: Step, answer: &Answer) -> Vec<(String, Value)> {
        let index = answer.blocks.len().saturating_sub(1);
        let of_response =
            |name: &str, status| (name.to_owned(), json!({ "response": self.response(answer, status) }));
        let of_item = |name: &str, item| {
            (format!("output_item.{name}"), json!({ "output_index": index, "item": item }))
        };
        let within = |block: &Block, name: String, fields| {
            let place = json!({ "item_id": item_id(block), "output_index": index });
            let in_part = if matches!(block.kind, Kind::Call(_)) {
                json!({})
            } else {
                json!({ "content_index": 0, "logprobs": [] })
            };
            (name, merged(merged(place, in_part), fields))
        };
        let of_part = |name: &str, block| {
            Some(within(block, format!("content_part.{name}"), json!({ "part": part(block)? })))
        };
        match step {
            Step::Start => {
                vec![of_response("created", "in_progress"), of_response("in_progress", "in_progress")]
            }
            // Codex counts only events as signs of life, and no comments.
            Step::Ping => vec![of_response("in_progress", "in_progress")],
            Step::Open(block) => [of_item("added", self.item(block, false))]
                .into_iter()
                .chain(of_part("added", block))
                .collect(),
            Step::More(block, more) => {
                let stream = self.stream_of(block);
                let delta = if stream.field == INPUT { &stream.text } else { more };
                vec![within(block, format!("{}.delta", stream.name), json!({ "delta": delta }))]
            }
            Step::Close(block) => {
                let (stream, item) = (self.stream_of(block), self.item(block, true));
                let name = item.get("name").map_or(json!({}), |name| json!({ "name": name }));
                let done = within(
                    block,
                    format!("{}.done", stream.name),
                    merged(name, json!({ stream.field: stream.text })),
                );
                [done].into_iter().chain(of_part("done", block)).chain([of_item("done", item)]).collect()
            }
            Step::End => vec![of_response(status(answer), status(answer))],
            Step::Fail(failure) => {
                let (name, mut fields) = of_response("failed", "failed");
                fields["response"]["error"] =
                    json!({ "code": failure.code.unwrap_or("server_error"), "message": failure.message });
                vec![(name, fields)]
            }
        }
    }
}

/// How a block's text is named in events.
struct Stream {
    name: &'static str,
    field: &'static str,
    text: String,
}

impl Dialect for Responses {
    fn whole(&self, answer: &Answer) -> Value {
        self.response(answer, status(answer))
    }

    fn events(&mut self, step: Step, answer: &Answer) -> Vec<Event> {
        let mut events = Vec::new();
        for (name, fields) in self.named_fields(step, answer) {
            let head = json!({ "type": format!("response.{name}"), "sequence_number": self.events_sent });
            events.push(named_event(&merged(head, fields)));
            self.events_sent += 1;
        }
        events
    }
}

fn status(answer: &Answer) -> &'static str {
    if answer.ending.usage.was_cut { "incomplete" } else { "completed" }
}

fn item_id(block: &Block) -> String {
    let prefix = match block.kind {
        Kind::Text => "msg",
        Kind::Reasoning => "rs",
        Kind::Call(_) => "fc",
    };
    format!("{prefix}_{}", block.id)
}

fn part(block: &Block) -> Option<Value> {
    match block.kind {
        Kind::Text => {
            Some(json!({ "type": "output_text", "text": block.content, "annotations": [], "logprobs": [] }))
        }
        Kind::Reasoning => Some(json!({ "type": "reasoning_text", "text": block.content })),
        Kind::Call(_) => None,
    }
}

fn merged(mut object: Value, more: Value) -> Value {
    if let (Some(fields), Value::Object(more)) = (object.as_object_mut(), more) {
        fields.extend(more);
    }
    object
}
