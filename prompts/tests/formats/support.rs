//! A small template of our own for each dialect, and builders for chats.

use std::fs;
use std::path::Path;

use levpro_prompts::{ChatFormat, Conversation, Message, ModelFacts, Piece, ToolCall, ToolSpec};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

/// Every dialect, and every form of Mistral's.
pub(crate) const FAMILIES: [&str; 9] =
    ["gemma", "untrained", "hermes", "xml", "llama3", "harmony", "mistral", "mistral-id", "mistral-list"];

pub(crate) fn facts(template: &str) -> ModelFacts {
    ModelFacts {
        architecture: "llama".into(),
        chat_template: Some(template.into()),
        bos_token: "<bos>".into(),
        eos_token: "</s>".into(),
        special_tokens: ["<secret>", "<div>", "\n\n", "▁▁"].map(String::from).into(),
    }
}

pub(crate) fn format(family: &str) -> ChatFormat {
    let hermes = include_str!("templates/hermes.jinja");
    let mistral = |each_call: &str| include_str!("templates/mistral.jinja").replace("CALL_FORM", each_call);
    let named = "{% for call in message.tool_calls %}[TOOL_CALLS]{{ call.function.name }}\
                 [ARGS]{{ call.function.arguments | tojson }}{% endfor %}";
    let template = match family {
        "gemma" => "<|turn>".into(),
        "untrained" => String::new(),
        "hermes" => hermes.into(),
        "xml" => hermes.replace("<tool_call>", "<tool_call><function=NAME><parameter=KEY>"),
        "llama3" => include_str!("templates/llama3.jinja").into(),
        "harmony" => include_str!("templates/harmony.jinja").into(),
        "mistral" => mistral(named),
        "mistral-id" => mistral(&named.replace("[ARGS]", "[CALL_ID]{{ call.id }}[ARGS]")),
        "mistral-list" => {
            mistral("[TOOL_CALLS]{{ message.tool_calls | map(attribute='function') | list | tojson }}")
        }
        _ => panic!("no family is called {family}"),
    };
    ChatFormat::detect(facts(&template))
}

/// A file of the reference material that may lie beside the repository.
pub(crate) fn shared(path: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared").join(path);
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

pub(crate) fn tool(name: &str, parameters: Value) -> ToolSpec {
    ToolSpec { name: name.into(), description: format!("The {name} tool"), parameters }
}

/// Required properties come first and all are in alphabetical order, so every dialect orders them alike.
pub(crate) fn tools() -> Vec<ToolSpec> {
    let edit = json!({
        "type": "object",
        "properties": { "new": { "type": "string" }, "old": { "type": "string" } },
        "required": ["new", "old"],
    });
    let properties = json!({
        "code": { "type": "string", "description": "What to write" },
        "count": { "type": "integer" },
        "dry": { "type": "boolean" },
        "edits": { "type": "array", "items": edit },
        "extra": { "type": "object" },
        "mode": { "type": "string", "enum": ["fast", "a \"slow\" one"] },
        "ratio": { "type": "number" },
    });
    vec![
        tool("write", json!({ "type": "object", "properties": properties, "required": ["code"] })),
        tool("write_nothing", json!({ "type": "object", "properties": {} })),
    ]
}

pub(crate) fn user(text: &str) -> Message {
    Message::user(text.to_owned())
}

pub(crate) fn assistant(reasoning: &str, text: &str, calls: &[(&str, Value)]) -> Message {
    let call = |(name, arguments): &(&str, Value)| ToolCall {
        id: format!("id-{name}"),
        name: (*name).into(),
        arguments: arguments.clone(),
    };
    Message::Assistant {
        text: text.into(),
        reasoning: reasoning.into(),
        calls: calls.iter().map(call).collect(),
    }
}

pub(crate) fn result(name: &str, text: &str) -> Message {
    Message::ToolResult { call_id: format!("id-{name}"), name: name.into(), text: text.into() }
}

pub(crate) fn chat(messages: &[Message]) -> Conversation {
    Conversation { system: "Be kind.".into(), tools: tools(), messages: messages.into(), thinking: false }
}

pub(crate) fn text(format: &ChatFormat, conversation: &Conversation) -> String {
    format.render(conversation).expect("the chat renders").text
}

/// What the model must have generated, by the way that the history shows this call.
pub(crate) fn spelling(format: &ChatFormat, name: &str, arguments: &Value) -> String {
    let before = text(format, &chat(&[user("Go")]));
    let call = assistant("", "", &[(name, arguments.clone())]);
    let after = text(format, &chat(&[user("Go"), call, result(name, "Done")]));
    let reply = after.strip_prefix(&before).expect("the prompt grows at its end");
    let end = format.stop_texts().iter().filter_map(|stop| reply.find(stop)).min();
    reply[..end.expect("the reply ends with a stop text")].into()
}

/// Parses a reply to `conversation`, joining neighbouring pieces of prose.
pub(crate) fn parse_reply<'a>(
    format: &ChatFormat,
    conversation: &Conversation,
    chunks: impl IntoIterator<Item = &'a str>,
) -> Vec<Piece> {
    let mut parser =
        format.parser(&format.render(conversation).expect("the chat renders"), &conversation.tools);
    let mut pieces: Vec<_> = chunks.into_iter().flat_map(|chunk| parser.push(chunk)).collect();
    pieces.extend(parser.finish());
    joined(pieces)
}

pub(crate) fn joined(mut pieces: Vec<Piece>) -> Vec<Piece> {
    pieces.dedup_by(|next, last| match (last, next) {
        (Piece::Text(last), Piece::Text(next)) | (Piece::Reasoning(last), Piece::Reasoning(next)) => {
            last.push_str(next);
            true
        }
        _ => false,
    });
    pieces
}

pub(crate) fn parse(format: &ChatFormat, reply: &str) -> Vec<Piece> {
    parse_reply(format, &chat(&[user("Go")]), [reply])
}

pub(crate) fn call(name: &str, arguments: Value) -> Piece {
    Piece::Call { name: name.into(), arguments }
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// Code, quotes, and the markers of every dialect, whole and in parts.
pub(crate) fn awkward_text() -> impl Strategy<Value = String> {
    let fragments = r#"<tool_call>¦</tool_call>¦<|tool_call>¦<tool_call|>¦<|"|>¦<|"¦<think>¦</think>¦<|channel>thought¦<channel|>¦<function=write>¦</function>¦<parameter=code>¦</parameter>¦[TOOL_CALLS]¦[ARGS]¦[THINK]¦to=functions.¦<|message|>¦analysis¦<|end|>¦<|im_end|>¦<|python_tag|>¦</s>¦secret>¦call:write¦{"name": "write", "parameters": ¦{code:¦print("a\n", 'b')¦{¦}¦[¦]¦<¦>¦"¦\¦:¦,¦ ¦12¦true¦привет¦🦀"#;
    let fragments: Vec<_> =
        fragments.split('¦').chain(["\n", "\n    ", "\t", "\r\n", "\u{200B}", "<\u{200B}"]).collect();
    prop::collection::vec(prop::sample::select(fragments), 0..16).prop_map(|parts| parts.concat())
}

/// Arguments for the `write` tool, with any choice of the optional ones.
pub(crate) fn write_arguments() -> impl Strategy<Value = Value> {
    let parts = (awkward_text(), awkward_text(), any::<i32>(), any::<[bool; 7]>());
    parts.prop_map(|(code, other, number, given)| {
        let mut arguments = json!({
            "code": code,
            "count": number,
            "dry": given[0],
            "edits": [{ "new": other, "old": "" }, { "new": "1", "old": code }],
            "extra": { "a": [null, {}, []], "b c": other },
            "mode": "a \"slow\" one",
            "ratio": f64::from(number % 1000) / 8.0,
        });
        let mut given = given.into_iter();
        let fields = arguments.as_object_mut().expect("an object");
        fields.retain(|key, _| given.next() == Some(true) || key == "code");
        arguments
    })
}
