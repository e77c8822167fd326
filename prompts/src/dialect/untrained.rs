//! For a template that knows no tools. They are explained in the system text and called in the form that
//! SmolLM2 saw in training: `<tool_call>[{"name": …, "arguments": {…}}]</tool_call>`.

use serde_json::Value;

use super::hermes::{CLOSE, MARKERS, OPEN, SWITCHES};
use super::{Dialect, between};
use crate::chat::{Chat, ModelTurn};
use crate::grammar::{Grammar, JSON, literal};
use crate::reply::{CallError, ParsedCall, Scan, Switch};
use crate::signature::signatures;
use crate::template::{Template, message};
use crate::{CallGrammar, FormatError, Sampling, ToolSpec, json};

const INSTRUCTIONS: &str = include_str!("../../texts/untrained-tools.md");

pub(crate) struct Untrained;

fn system_text(chat: &Chat) -> String {
    if chat.tools.is_empty() {
        return chat.system.clone();
    }
    let instructions = INSTRUCTIONS.trim_end().replace("{tools}", &signatures(&chat.tools));
    format!("{instructions}\n\n{}", chat.system).trim_end().into()
}

fn messages(reply: &ModelTurn) -> Vec<Value> {
    if reply.calls.is_empty() {
        return vec![message("assistant", &reply.text)];
    }
    let (mut calls, mut results) = (Vec::new(), Vec::new());
    for call in &reply.calls {
        calls.push(json::named_call(&call.name, "arguments", &call.arguments));
        results.push(format!("<tool_response>\n{}\n</tool_response>", call.result));
    }
    let said = format!("{}\n{OPEN}[{}]{CLOSE}", reply.text, calls.join(", "));
    vec![message("assistant", said.trim_start()), message("user", &results.join("\n"))]
}

impl Dialect for Untrained {
    fn name(&self) -> &'static str {
        "untrained"
    }

    fn sampling(&self) -> Sampling {
        Sampling::new(0.2, 0.9, 50)
    }

    fn markers(&self) -> &'static [&'static str] {
        MARKERS
    }

    fn stop_texts(&self) -> &'static [&'static str] {
        // A model that writes these is inventing its call's result, or has copied one to its end.
        &["<tool_response>", "</tool_response>"]
    }

    fn render(&self, chat: &Chat, template: &Template) -> Result<String, FormatError> {
        template.render(&Chat { system: system_text(chat), tools: Vec::new(), ..chat.clone() }, messages)
    }

    fn call_grammar(&self, tools: &[ToolSpec]) -> CallGrammar {
        let mut grammar = Grammar::new(&JSON);
        let call = grammar.open_named_call(tools, "arguments");
        let calls = grammar.call_list(&format!(r#"{call} "}}""#));
        // SmolLM2 says "no tool fits" with an empty list. Forbidding that would force a wrong call.
        grammar.finish(Some(OPEN), &format!(r#""[" ({calls} gap)? "]" gap {}"#, literal(CLOSE)))
    }

    fn forced_call_grammar(&self, tools: &[ToolSpec]) -> CallGrammar {
        let mut grammar = Grammar::new(&JSON);
        let call = grammar.open_named_call(tools, "arguments");
        grammar.finish(Some(OPEN), &format!(r#""[" {call} "}}" gap "]" gap {}"#, literal(CLOSE)))
    }

    fn switches(&self) -> &'static [Switch] {
        SWITCHES
    }

    fn ends_call(&self, raw: &str, scan: &mut Scan) -> bool {
        scan.json_ends_with(raw, CLOSE)
    }

    fn read_calls(&self, raw: &str, _: &[ToolSpec]) -> Result<Vec<ParsedCall>, CallError> {
        json::read_named_calls(between(OPEN, raw, CLOSE))
    }
}
