//! Qwen3.5 and Qwen3-Coder: `<tool_call><function=NAME><parameter=KEY>value</parameter></function></tool_call>`.
//! Strings stand bare and other values as JSON, so only the schema tells `2` from `"2"`.

use serde_json::{Map, Value};

use super::hermes::{self, CLOSE, OPEN};
use super::{Dialect, Head, between};
use crate::chat::{AnsweredCall, Chat};
use crate::grammar::{Grammar, JSON, Property, choices, literal};
use crate::reply::{CallError, ParsedCall, Scan, Switch};
use crate::template::Template;
use crate::{CallGrammar, FormatError, Sampling, ToolSpec, json};

const FUNCTION: &str = "<function=";
const END_FUNCTION: &str = "</function>";
const PARAMETER: &str = "<parameter=";
const END_PARAMETER: &str = "</parameter>";

pub(super) const HEAD: Head = Head { text: FUNCTION, after_name: ">", dialect: &QwenXml };

struct QwenXml;

pub(super) fn recognise(template: &str) -> Option<&'static dyn Dialect> {
    [OPEN, FUNCTION, PARAMETER].iter().all(|marker| template.contains(marker)).then_some(&QwenXml)
}

fn write_value(value: &Value) -> String {
    value.as_str().map_or_else(|| json::spaced(value), String::from)
}

fn write_call(call: &AnsweredCall) -> String {
    let arguments = call.arguments.as_object().into_iter().flatten();
    let parameter = |(key, value)| format!("{PARAMETER}{key}>\n{}\n{END_PARAMETER}\n", write_value(value));
    format!("{FUNCTION}{}>\n{}{END_FUNCTION}", call.name, arguments.map(parameter).collect::<String>())
}

fn parameter_rule(grammar: &mut Grammar, Property { name, schema, .. }: &Property) -> String {
    let value = choices(schema, write_value).or_else(|| match schema["type"].as_str() {
        Some("string") | None => None,
        Some(_) => Some(grammar.value(schema)),
    });
    let rest = value.map_or("bare".into(), |value| format!(r#"{value} "\n" {}"#, literal(END_PARAMETER)));
    format!(r#"{} {rest} "\n""#, literal(&format!("{PARAMETER}{name}>\n")))
}

fn read_value(text: &str, schema: &Value) -> Value {
    let text = between("\n", text, "\n");
    match text.trim() {
        _ if schema["type"] == "string" => text.into(),
        // Some of these templates show the model Python's constants.
        "True" => true.into(),
        "False" => false.into(),
        "None" => Value::Null,
        trimmed => json::read(trimmed).unwrap_or_else(|_| text.into()),
    }
}

impl Dialect for QwenXml {
    fn name(&self) -> &'static str {
        "Qwen XML"
    }

    fn sampling(&self) -> Sampling {
        hermes::QWEN_SAMPLING
    }

    fn markers(&self) -> &'static [&'static str] {
        &[
            OPEN,
            CLOSE,
            FUNCTION,
            END_FUNCTION,
            PARAMETER,
            END_PARAMETER,
            "<tool_response>",
            "</tool_response>",
            "<tools>",
            "</tools>",
            "<think>",
            "</think>",
        ]
    }

    fn render(&self, chat: &Chat, template: &Template) -> Result<String, FormatError> {
        template.render(chat, |reply| hermes::messages(reply, "\n\n", write_call))
    }

    fn call_grammar(&self, tools: &[ToolSpec]) -> CallGrammar {
        let mut grammar = Grammar::new(&JSON);
        grammar.define_until("bare", END_PARAMETER);
        grammar.define("parameters", &format!(r#"({} [^>\n]+ ">\n" bare "\n")*"#, literal(PARAMETER)));
        let call = grammar.any_tool(tools, |grammar, tool| {
            let parameters = grammar.members_in_any_order(&tool.parameters, parameter_rule);
            format!(r#"{} ">\n" {}"#, literal(&tool.name), parameters.as_deref().unwrap_or("parameters"))
        });
        let (head, tail) = (format!("\n{FUNCTION}"), format!("{END_FUNCTION}\n{CLOSE}"));
        grammar.finish(Some(OPEN), &format!("{} {call} {}", literal(&head), literal(&tail)))
    }

    fn switches(&self) -> &'static [Switch] {
        hermes::SWITCHES
    }

    fn ends_call(&self, raw: &str, scan: &mut Scan) -> bool {
        scan.quoted = raw.ends_with(PARAMETER) || scan.quoted && !raw.ends_with(END_PARAMETER);
        !scan.quoted && raw.ends_with(CLOSE)
    }

    fn read_calls(&self, raw: &str, tools: &[ToolSpec]) -> Result<Vec<ParsedCall>, CallError> {
        let mut rest = between(OPEN, raw, CLOSE).trim();
        // These models also know their predecessors' JSON.
        if rest.starts_with('{') {
            return json::read_named_calls(rest);
        }
        let mut calls = Vec::new();
        while calls.is_empty() || !rest.is_empty() {
            let head = rest.strip_prefix(FUNCTION).and_then(|rest| rest.split_once('>'));
            let (name, body) = head.ok_or(CallError::Expected("<function=NAME>"))?;
            // Llama's makers suggest the same tag around JSON.
            if body.trim_start().starts_with('{') {
                let arguments = json::read_arguments(between("", body, END_FUNCTION))?;
                calls.push(ParsedCall { name: name.into(), arguments });
                break;
            }
            let schema =
                tools.iter().find(|tool| tool.name == name).map_or(&Value::Null, |tool| &tool.parameters);
            let mut arguments = Map::new();
            rest = body.trim_start();
            while let Some(parameter) = rest.strip_prefix(PARAMETER) {
                let (parameter, after) =
                    parameter.split_once(END_PARAMETER).ok_or(CallError::Expected(END_PARAMETER))?;
                let (key, text) = parameter.split_once('>').ok_or(CallError::Expected("<parameter=KEY>"))?;
                arguments.insert(key.into(), read_value(text, &schema["properties"][key]));
                rest = after.trim_start();
            }
            rest = rest.strip_prefix(END_FUNCTION).ok_or(CallError::Expected(END_FUNCTION))?.trim_start();
            calls.push(ParsedCall { name: name.into(), arguments: arguments.into() });
        }
        Ok(calls)
    }
}
