//! OpenAI's `/v1/chat/completions`.

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use axum::response::sse::Event;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Site;
use super::answer::{Answer, Block, Dialect, Kind, Step, respond};
use super::failure::Failure;
use super::guard::Admitted;
use super::reading::{Options, ensure, is_effort, parts, text, text_of};
use crate::model::GuestRequest;

#[derive(Deserialize)]
pub(super) struct Request {
    messages: Vec<Value>,
    tools: Option<Vec<Value>>,
    n: Option<u32>,
    #[serde(flatten)]
    options: Options,
    #[serde(flatten)]
    other: Value,
}

pub(super) async fn create(
    State(site): State<Arc<Site>>,
    Admitted(request, place): Admitted<Request>,
) -> Result<Response, Failure> {
    let dialect = Completions { tells_usage: request.other["stream_options"]["include_usage"] == true };
    respond(site, place, read(&request)?, dialect, request.options.stream == Some(true)).await
}

fn read(Request { messages, tools, n, options, other }: &Request) -> Result<GuestRequest, Failure> {
    ensure(n.is_none_or(|choices| choices == 1), "n must be 1. Send a request for each choice.")?;
    let mut request = options.begin()?;
    for message in messages {
        match text(&message["role"]) {
            "tool" => request.add_result(text(&message["tool_call_id"]), &message["content"]),
            "assistant" => {
                request.add_to_reply(
                    &text_of(&message["content"])?,
                    text(&message["reasoning_content"]),
                    None,
                );
                for call in parts(&message["tool_calls"]) {
                    request.add_call(
                        text(&call["id"]),
                        text(&call["function"]["name"]),
                        &call["function"]["arguments"],
                    );
                }
            }
            role => request.add_message(role, &text_of(&message["content"])?)?,
        }
    }
    for function in tools.iter().flatten().filter_map(|tool| tool.get("function")) {
        request.add_tool(text(&function["name"]), &function["description"], &function["parameters"])?;
    }
    let (choice, format) = (&other["tool_choice"], &other["response_format"]);
    request
        .choose_tool(choice.as_str().unwrap_or(text(&choice["type"])), choice["function"]["name"].as_str())?;
    request.set_format(&format["type"], &format["json_schema"]["schema"])?;
    request.finish(
        is_effort(&other["reasoning_effort"]) || other["chat_template_kwargs"]["enable_thinking"] == true,
    )
}

struct Completions {
    tells_usage: bool,
}

impl Dialect for Completions {
    fn whole(&self, answer: &Answer) -> Value {
        let all = |kind: Kind| -> String {
            answer
                .blocks
                .iter()
                .filter(|block| block.kind == kind)
                .map(|block| block.content.as_str())
                .collect()
        };
        let (content, reasoning) = (all(Kind::Text), all(Kind::Reasoning));
        let calls = Vec::from_iter(answer.blocks.iter().filter_map(call));
        let content = (calls.is_empty() || !content.is_empty()).then_some(content);
        let mut message = json!({ "role": "assistant", "content": content, "refusal": null });
        if !reasoning.is_empty() {
            message["reasoning_content"] = reasoning.into();
        }
        if !calls.is_empty() {
            message["tool_calls"] = calls.into();
        }
        let choice = json!({ "index": 0, "message": message, "logprobs": null, "finish_reason": finish_reason(answer) });
        envelope(answer, "chat.completion", &[choice], &usage(answer))
    }

    fn events(&mut self, step: Step, answer: &Answer) -> Vec<Event> {
        let data = |value: Value| Event::default().data(value.to_string());
        let chunk =
            |choices: &[Value], usage| data(envelope(answer, "chat.completion.chunk", choices, &usage));
        let delta = |delta: Value, reason: Option<&str>| {
            chunk(
                &[json!({ "index": 0, "delta": delta, "logprobs": null, "finish_reason": reason })],
                Value::Null,
            )
        };
        match step {
            Step::Start => vec![delta(json!({ "role": "assistant", "content": "" }), None)],
            Step::Ping => vec![Event::default().comment("ping")],
            Step::Open(_) | Step::Close(_) => Vec::new(),
            Step::More(block, more) => match call(block) {
                Some(mut call) => {
                    call["index"] = (answer.calls() - 1).into();
                    vec![delta(json!({ "tool_calls": [call] }), None)]
                }
                None if block.kind == Kind::Text => vec![delta(json!({ "content": more }), None)],
                None => vec![delta(json!({ "reasoning_content": more }), None)],
            },
            Step::End => {
                let mut events = vec![delta(json!({}), Some(finish_reason(answer)))];
                events.extend(self.tells_usage.then(|| chunk(&[], usage(answer))));
                events.push(Event::default().data("[DONE]"));
                events
            }
            Step::Fail(failure) => vec![data(failure.for_openai())],
        }
    }
}

fn envelope(answer: &Answer, object: &str, choices: &[Value], usage: &Value) -> Value {
    let Answer { id, model, created, .. } = answer;
    json!({ "id": format!("chatcmpl-{id}"), "object": object, "created": created, "model": model, "choices": choices, "usage": usage })
}

fn call(Block { id, kind, content }: &Block) -> Option<Value> {
    let Kind::Call(name) = kind else { return None };
    Some(
        json!({ "id": format!("call_{id}"), "type": "function", "function": { "name": name, "arguments": content } }),
    )
}

fn finish_reason(answer: &Answer) -> &'static str {
    match answer.calls() {
        _ if answer.ending.usage.was_cut => "length",
        0 => "stop",
        _ => "tool_calls",
    }
}

fn usage(answer: &Answer) -> Value {
    let usage = answer.ending.usage;
    json!({
        "prompt_tokens": usage.prompt_tokens,
        "completion_tokens": usage.output_tokens,
        "total_tokens": usage.prompt_tokens + usage.output_tokens,
        "prompt_tokens_details": { "cached_tokens": usage.reused_tokens },
    })
}
