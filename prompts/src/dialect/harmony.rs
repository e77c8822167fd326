//! gpt-oss. A reply is a series of messages, each with a header that names its channel and, for a call, its
//! recipient: `to=functions.NAME<|channel|>commentary json<|message|>{…}<|call|>`.

use std::slice;

use serde_json::Value;

use super::{ANYWHERE, Dialect, Head};
use crate::chat::{Chat, ModelTurn};
use crate::grammar::{Grammar, JSON, literal};
use crate::reply::{CallError, Mode, ParsedCall, Scan, Switch};
use crate::template::{Template, calls_message, message, result_message};
use crate::{CallGrammar, FormatError, Sampling, ToolSpec, json};

const RECIPIENT: &str = "to=functions.";
const MESSAGE: &str = "<|message|>";

pub(super) const HEAD: Head = Head { text: RECIPIENT, after_name: " <", dialect: &Harmony };

struct Harmony;

pub(super) fn recognise(template: &str) -> Option<&'static dyn Dialect> {
    (template.contains("<|channel|>") && template.contains(MESSAGE)).then_some(&Harmony)
}

/// The template takes one call a message, with a thought before it but no text.
fn messages(reply: &ModelTurn) -> Vec<Value> {
    if reply.calls.is_empty() {
        return vec![message("assistant", &reply.text)];
    }
    let pair = |call| [calls_message("", slice::from_ref(call)), result_message(call)];
    let mut messages: Vec<_> = reply.calls.iter().flat_map(pair).collect();
    messages[0]["thinking"] = format!("{}\n\n{}", reply.reasoning, reply.text).trim().into();
    messages
}

impl Dialect for Harmony {
    fn name(&self) -> &'static str {
        "Harmony"
    }

    fn sampling(&self) -> Sampling {
        Sampling::new(1.0, 1.0, 0)
    }

    fn markers(&self) -> &'static [&'static str] {
        &["<|start|>", "<|channel|>", "<|constrain|>", MESSAGE, "<|end|>"]
    }

    fn stop_texts(&self) -> &'static [&'static str] {
        &["<|return|>", "<|call|>"]
    }

    fn render(&self, chat: &Chat, template: &Template) -> Result<String, FormatError> {
        template.render(chat, messages)
    }

    /// It stops short of `<|call|>`, because llama.cpp admits an end token only once a grammar is complete.
    fn call_grammar(&self, tools: &[ToolSpec]) -> CallGrammar {
        let mut grammar = Grammar::new(&JSON);
        // The channel comes after the recipient, unless it came before.
        grammar.define("header", r#""<|channel|>commentary"? (" " "<|constrain|>"? "json")? "<|message|>""#);
        let call = grammar.any_tool(tools, |grammar, tool| {
            format!("{} header {} gap", literal(&tool.name), grammar.object(&tool.parameters))
        });
        grammar.finish(Some(RECIPIENT), &call)
    }

    fn forced_call_grammar(&self, tools: &[ToolSpec]) -> CallGrammar {
        CallGrammar { trigger: Some(format!(" {RECIPIENT}")), ..self.call_grammar(tools) }
    }

    fn answer_opening(&self) -> &'static str {
        "<|channel|>final<|message|>"
    }

    fn first_mode(&self) -> Mode {
        Mode::Header
    }

    fn switches(&self) -> &'static [Switch] {
        &[
            Switch(&[Mode::Header], "analysis<|message|>", Mode::Thought),
            Switch(&[Mode::Header], MESSAGE, Mode::Text),
            Switch(&[Mode::Text, Mode::Thought], "<|end|>", Mode::Header),
            Switch(ANYWHERE, RECIPIENT, Mode::Call),
        ]
    }

    fn ends_call(&self, raw: &str, scan: &mut Scan) -> bool {
        scan.json_closes(raw)
    }

    fn read_calls(&self, raw: &str, _: &[ToolSpec]) -> Result<Vec<ParsedCall>, CallError> {
        let call = raw.strip_prefix(RECIPIENT).and_then(|call| call.split_once(MESSAGE));
        let (header, arguments) = call.ok_or(CallError::Expected("its arguments"))?;
        let name = header.split([' ', '<']).next().unwrap_or_default();
        Ok(vec![ParsedCall { name: name.into(), arguments: json::read_arguments(arguments)? }])
    }
}
