//! Anthropic's `/v1/messages`.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::response::Response;
use axum::response::sse::Event;
use levpro_prompts::Message;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Site;
use super::answer::{Answer, Block, Dialect, Kind, Step, named_event, respond};
use super::failure::Failure;
use super::guard::Admitted;
use super::reading::{Options, parts, text, text_of};
use crate::model::GuestRequest;

#[derive(Deserialize)]
pub(super) struct Request {
    messages: Vec<Value>,
    tools: Option<Vec<Value>>,
    #[serde(flatten)]
    options: Options,
    #[serde(flatten)]
    other: Value,
}

pub(super) async fn create(
    State(site): State<Arc<Site>>,
    Admitted(request, place): Admitted<Request>,
) -> Result<Response, Failure> {
    respond(site, place, read(&request)?, Messages, request.options.stream == Some(true)).await
}

pub(super) async fn count_tokens(
    State(site): State<Arc<Site>>,
    Admitted(request, _place): Admitted<Request>,
) -> Result<Json<Value>, Failure> {
    let request = read(&request)?;
    Ok(Json(json!({ "input_tokens": site.model().await?.count_for_guest(&request).await? })))
}

fn read(Request { messages, tools, options, other }: &Request) -> Result<GuestRequest, Failure> {
    let mut request = options.begin()?;
    for block in parts(&other["system"]) {
        request.add_system(&text_of(block)?);
    }
    for message in messages {
        for block in parts(&message["content"]) {
            match text(&block["type"]) {
                "tool_use" => request.add_call(text(&block["id"]), text(&block["name"]), &block["input"]),
                "tool_result" => request.add_result(text(&block["tool_use_id"]), &block["content"]),
                "thinking" | "redacted_thinking" => request.add_to_reply("", text(&block["thinking"]), None),
                _ => request.add_message(text(&message["role"]), &text_of(block)?)?,
            }
        }
    }
    // The assistant's words at the end are the start of the answer.
    let is_begun = |last: &mut Message| matches!(last, Message::Assistant { calls, .. } if calls.is_empty());
    if let Some(Message::Assistant { text, .. }) = request.conversation.messages.pop_if(is_begun) {
        request.begun = Some(text);
    }
    // Those without a schema run on Anthropic's own machines.
    for tool in tools.iter().flatten().filter(|tool| tool["input_schema"].is_object()) {
        request.add_tool(text(&tool["name"]), &tool["description"], &tool["input_schema"])?;
    }
    let choice = &other["tool_choice"];
    request.choose_tool(text(&choice["type"]), choice["name"].as_str())?;
    request.calls_once = choice["disable_parallel_tool_use"] == true;
    let format = other["output_config"].get("format").unwrap_or(&other["output_format"]);
    request.set_format(&format["type"], &format["schema"])?;
    request.finish(matches!(text(&other["thinking"]["type"]), "enabled" | "adaptive"))
}

struct Messages;

impl Dialect for Messages {
    fn whole(&self, answer: &Answer) -> Value {
        message(answer, Some(stop_reason(answer)))
    }

    fn events(&mut self, step: Step, answer: &Answer) -> Vec<Event> {
        let index = answer.blocks.len().saturating_sub(1);
        let events = match step {
            Step::Start => vec![json!({ "type": "message_start", "message": message(answer, None) })],
            Step::Ping => vec![json!({ "type": "ping" })],
            Step::Open(block) => vec![
                json!({ "type": "content_block_start", "index": index, "content_block": content(block) }),
            ],
            Step::More(block, more) => {
                let delta = match block.kind {
                    Kind::Text => json!({ "type": "text_delta", "text": more }),
                    Kind::Reasoning => json!({ "type": "thinking_delta", "thinking": more }),
                    Kind::Call(_) => json!({ "type": "input_json_delta", "partial_json": more }),
                };
                vec![json!({ "type": "content_block_delta", "index": index, "delta": delta })]
            }
            Step::Close(_) => vec![json!({ "type": "content_block_stop", "index": index })],
            Step::End => {
                let delta =
                    json!({ "stop_reason": stop_reason(answer), "stop_sequence": answer.ending.stop });
                vec![
                    json!({ "type": "message_delta", "delta": delta, "usage": usage(answer) }),
                    json!({ "type": "message_stop" }),
                ]
            }
            Step::Fail(failure) => vec![failure.for_anthropic()],
        };
        events.iter().map(named_event).collect()
    }
}

fn message(answer: &Answer, stop_reason: Option<&str>) -> Value {
    json!({
        "id": format!("msg_{}", answer.id), "type": "message", "role": "assistant", "model": answer.model,
        "content": Vec::from_iter(answer.blocks.iter().map(content)),
        "stop_reason": stop_reason, "stop_sequence": answer.ending.stop, "usage": usage(answer),
    })
}

fn content(Block { id, kind, content }: &Block) -> Value {
    match kind {
        Kind::Text => json!({ "type": "text", "text": content }),
        Kind::Reasoning => json!({ "type": "thinking", "thinking": content, "signature": id }),
        Kind::Call(name) => {
            let input: Value = serde_json::from_str(content).unwrap_or(json!({}));
            json!({ "type": "tool_use", "id": format!("toolu_{id}"), "name": name, "input": input })
        }
    }
}

fn stop_reason(answer: &Answer) -> &'static str {
    match answer.calls() {
        _ if answer.ending.usage.was_cut => "max_tokens",
        0 if answer.ending.stop.is_some() => "stop_sequence",
        0 => "end_turn",
        _ => "tool_use",
    }
}

/// Here the tokens from the cache are not counted among the input.
fn usage(answer: &Answer) -> Value {
    let usage = answer.ending.usage;
    json!({
        "input_tokens": usage.prompt_tokens - usage.reused_tokens, "output_tokens": usage.output_tokens,
        "cache_read_input_tokens": usage.reused_tokens, "cache_creation_input_tokens": 0,
    })
}
