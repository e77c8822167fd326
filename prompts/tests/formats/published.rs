//! Comparisons with the makers' own templates.

use levpro_prompts::{ChatFormat, Conversation, Message, ToolSpec};
use minijinja::Environment;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

const GEMMAS: [&str; 2] = ["gemma-4-2026-07-E2B", "gemma-4-2026-07-large"];

fn template(name: &str) -> String {
    shared(&format!("templates/{name}.jinja"))
}

/// The conversation behind the expected texts, which Python's Jinja rendered.
fn reference_chat() -> Conversation {
    let context: Value = shared("templates/expected/context.json").parse().expect("it is JSON");
    let string = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let message = |message: &Value| {
        let (content, call) = (string(&message["content"]), &message["tool_calls"][0]["function"]);
        match message["role"].as_str() {
            Some("user") => user(&content),
            Some("tool") => result(&string(&message["name"]), &content),
            _ => {
                let calls =
                    Vec::from_iter(call["name"].as_str().map(|name| (name, call["arguments"].clone())));
                assistant(&string(&message["reasoning_content"]), &content, &calls)
            }
        }
    };
    let function = &context["tools"][0]["function"];
    let description = string(&function["description"]);
    Conversation {
        system: string(&context["messages"][0]["content"]),
        tools: vec![ToolSpec {
            description,
            ..tool(&string(&function["name"]), function["parameters"].clone())
        }],
        messages: context["messages"].as_array().expect("it has messages")[1..].iter().map(message).collect(),
        thinking: false,
    }
}

/// Runs a template on the chat in OpenAI's form. Text beside a call is a message of its own.
fn by_template(source: &str, conversation: &Conversation) -> String {
    let mut messages = Vec::new();
    if !conversation.system.is_empty() {
        messages.push(json!({ "role": "system", "content": conversation.system }));
    }
    for message in &conversation.messages {
        match message {
            Message::User(parts) => {
                messages.push(json!({ "role": "user", "content": levpro_prompts::Part::text_of(parts) }))
            }
            Message::ToolResult { call_id, name, text } => {
                messages
                    .push(json!({ "role": "tool", "tool_call_id": call_id, "name": name, "content": text }));
            }
            Message::Assistant { text, reasoning, calls } => {
                messages
                    .push(json!({ "role": "assistant", "content": text, "reasoning_content": reasoning }));
                let calls = Vec::from_iter(calls.iter().map(|call| {
                    json!({ "id": call.id, "function": { "name": call.name, "arguments": call.arguments } })
                }));
                messages
                    .extend((!calls.is_empty()).then(|| json!({ "role": "assistant", "tool_calls": calls })));
            }
        }
    }
    let tools = Vec::from_iter(conversation.tools.iter().map(|tool| {
        json!({ "function": { "name": tool.name, "description": tool.description, "parameters": tool.parameters } })
    }));
    let context = json!({
        "messages": messages,
        "tools": tools,
        "enable_thinking": conversation.thinking,
        "bos_token": "<bos>",
        "add_generation_prompt": true,
    });
    let mut jinja = Environment::new();
    jinja.set_syntax(
        SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build().expect("a valid syntax"),
    );
    jinja.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    jinja.render_str(source, Serde(context)).expect("the template renders")
}

#[test]
#[ignore = "needs ../shared; scripts/test runs it where that is present"]
fn gemma_and_qwen_match_the_expected_texts() {
    let conversation = reference_chat();
    for name in GEMMAS.into_iter().chain(["Qwen3.8"]) {
        let format = ChatFormat::detect(facts(&template(name)));
        assert_eq!(text(&format, &conversation), shared(&format!("templates/expected/{name}.txt")), "{name}");
    }
}

/// Its template drops calls, and tools under their usual name, so the expected text has neither.
#[test]
#[ignore = "needs ../shared; scripts/test runs it where that is present"]
fn smollm3_matches_the_expected_text_and_also_sees_tools_and_calls() {
    let conversation = reference_chat();
    let format = ChatFormat::detect(facts(&template("SmolLM3-3B-with-tools")));
    let call = "<tool_call>\n{\"name\": \"get_weather\", \"arguments\": {\"city\": \"Oslo\", \"days\": 2}}\n</tool_call>";
    let prompt = text(&format, &conversation);
    assert!(prompt.contains("Weather for a city") && prompt.contains(call), "{prompt}");

    let bare = text(&format, &Conversation { tools: Vec::new(), ..conversation });
    let bare = bare.replace(call, "").replace("see the user's message", "DATE");
    assert_eq!(bare, shared("templates/expected/SmolLM3-3B-with-tools.txt"));
}

fn exchange() -> impl Strategy<Value = Vec<Message>> {
    let words = || prop::sample::select(vec!["", "Yes.", " two\nlines \n", "\"Да\", {a: [1]}"]);
    let arguments = json!({ "b": [1, 2.5, null], "C": { "z": true, "Y": "a\n\"b\"" }, "a": "" });
    (0..4, words(), words()).prop_map(move |(kind, first, second)| match kind {
        0 => vec![user(first)],
        1 => vec![assistant(first, second, &[])],
        2 => vec![assistant(first, second, &[("a", arguments.clone())]), result("a", first)],
        _ => vec![
            assistant(first, "", &[("a", json!({})), ("b", json!({}))]),
            result("a", ""),
            result("b", second),
        ],
    })
}

#[test]
#[ignore = "needs ../shared; scripts/test runs it where that is present"]
fn gemma_matches_its_templates_on_any_chat() {
    let row = json!({ "type": "array", "items": { "type": "number", "minimum": 1 }, "description": "A row" });
    let properties = json!({
        "type": { "type": "integer", "enum": [1, 2], "nullable": true },
        "description": { "description": "Anything" },
        "Grid": { "type": "array", "items": row },
        "list": { "type": "array" },
        "inner": { "type": "object", "properties": { "b": row, "A": { "type": "string" } }, "required": ["b"] },
    });
    let tools =
        [tools(), vec![tool("shapes", json!({ "type": "object", "properties": properties }))]].concat();
    for name in GEMMAS {
        let source = template(name);
        let format = ChatFormat::detect(facts(&source));
        proptest!(seeded(64), |(exchanges in prop::collection::vec(exchange(), 0..5), flags: [bool; 3])| {
            let conversation = Conversation {
                system: if flags[0] { " Be kind.\n".into() } else { String::new() },
                tools: if flags[1] { tools.clone() } else { Vec::new() },
                messages: [vec![user("Hi")], exchanges.concat()].concat(),
                thinking: flags[2],
            };
            prop_assert_eq!(text(&format, &conversation), by_template(&source, &conversation));
        });
    }
}

#[test]
#[ignore = "needs ../shared; scripts/test runs it where that is present"]
fn calls_round_trip_through_the_published_templates() {
    for name in [GEMMAS[0], "Qwen3.8", "SmolLM3-3B-with-tools"] {
        let source = template(name);
        let format = ChatFormat::detect(facts(&source));
        proptest!(seeded(16), |(arguments in write_arguments())| {
            let reply = spelling(&format, "write", &arguments);
            prop_assert_eq!(parse(&format, &reply), [call("write", arguments)], "{}", name);
        });
    }
}
