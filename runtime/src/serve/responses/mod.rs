//! OpenAI's `/v1/responses`, without its stored state. This file reads a request.

mod writing;

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use serde::Deserialize;
use serde_json::{Value, json};

use self::writing::Responses;
use super::Site;
use super::answer::respond;
use super::failure::Failure;
use super::guard::Admitted;
use super::reading::{Options, ensure, is_effort, parts, text, text_of};
use crate::model::GuestRequest;

/// The one argument of the function that stands for a custom tool.
const INPUT: &str = "input";

#[derive(Deserialize)]
pub(super) struct Request {
    #[serde(flatten)]
    options: Options,
    #[serde(flatten)]
    other: Value,
}

/// A tool as the client knows it. The model sees only functions with flat names.
#[derive(Clone, Default)]
struct Tool {
    name: String,
    namespace: Option<String>,
    /// It takes free text.
    is_custom: bool,
}

pub(super) async fn create(
    State(site): State<Arc<Site>>,
    Admitted(Request { options, other }, place): Admitted<Request>,
) -> Result<Response, Failure> {
    let (request, tools) = read(&options, &other)?;
    respond(site, place, request, Responses::new(&options, &other, tools), options.stream == Some(true)).await
}

fn read(options: &Options, body: &Value) -> Result<(GuestRequest, HashMap<String, Tool>), Failure> {
    for field in ["previous_response_id", "conversation"] {
        let refusal = format!(
            "This server stores no responses, so {field} cannot be used. Send the whole conversation as input."
        );
        ensure(body[field].is_null(), &refusal)?;
    }
    let (mut request, mut tools) = (options.begin()?, HashMap::new());
    request.add_system(&text_of(&body["instructions"])?);
    for item in parts(&body["input"]) {
        add_item(&mut request, item)?;
    }
    for outer in parts(&body["tools"]) {
        let namespace = (outer["type"] == "namespace").then(|| text(&outer["name"]));
        for tool in parts(if namespace.is_some() { &outer["tools"] } else { outer }) {
            let schema = match text(&tool["type"]) {
                "function" => &tool["parameters"],
                "custom" => &custom_schema(tool),
                // The rest, such as web_search, run on OpenAI's own machines.
                _ => continue,
            };
            let name = text(&tool["name"]);
            request.add_tool(&flat_name(namespace, name), &tool["description"], schema)?;
            let known = Tool {
                name: name.to_owned(),
                namespace: namespace.map(str::to_owned),
                is_custom: tool["type"] == "custom",
            };
            tools.insert(flat_name(namespace, name), known);
        }
    }
    let (choice, format) = (&body["tool_choice"], &body["text"]["format"]);
    let named = choice.get("name").map(|_| name_in(choice));
    request.choose_tool(choice.as_str().unwrap_or(text(&choice["type"])), named.as_deref())?;
    request.set_format(&format["type"], &format["schema"])?;
    Ok((request.finish(is_effort(&body["reasoning"]["effort"]))?, tools))
}

fn add_item(request: &mut GuestRequest, item: &Value) -> Result<(), Failure> {
    let call_id = text(&item["call_id"]);
    match text(&item["type"]) {
        "" if item.is_string() => request.add_message("user", text(item))?,
        "" | "message" => request.add_message(text(&item["role"]), &text_of(&item["content"])?)?,
        "function_call" => request.add_call(call_id, &name_in(item), &item["arguments"]),
        "custom_tool_call" => request.add_call(call_id, &name_in(item), &json!({ INPUT: item["input"] })),
        "function_call_output" | "custom_tool_call_output" => request.add_result(call_id, &item["output"]),
        "reasoning" => request.add_to_reply("", &text_of(&item["content"])?, None),
        "web_search_call" => {}
        other => {
            return Err(Failure::invalid(format!(
                "An item of type {other:?} cannot be read here. Send messages, calls and their outputs in full."
            )));
        }
    }
    Ok(())
}

/// The grammar of the tool's input is shown to the model, and not enforced.
fn custom_schema(tool: &Value) -> Value {
    let input = json!({ "type": "string", "description": tool["format"]["definition"] });
    json!({ "properties": { INPUT: input }, "required": [INPUT] })
}

fn name_in(item: &Value) -> String {
    flat_name(item["namespace"].as_str(), text(&item["name"]))
}

fn flat_name(namespace: Option<&str>, name: &str) -> String {
    namespace
        .map_or_else(|| name.to_owned(), |namespace| format!("{}__{name}", namespace.trim_end_matches('_')))
}
