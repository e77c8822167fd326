//! Hermes, Qwen2.5, Qwen3 and SmolLM3: `<tool_call>{"name": …, "arguments": {…}}</tool_call>`.

use serde_json::Value;

use super::{ANYWHERE, Dialect, between};
use crate::chat::{AnsweredCall, Chat, ModelTurn};
use crate::grammar::{Grammar, JSON, literal};
use crate::reply::{CallError, Mode, ParsedCall, Scan, Switch};
use crate::template::{Template, message, result_message};
use crate::{CallGrammar, FormatError, Sampling, ToolSpec, json};

pub(super) const OPEN: &str = "<tool_call>";
pub(super) const CLOSE: &str = "</tool_call>";

pub(super) const MARKERS: &[&str] =
    &[OPEN, CLOSE, "<tool_response>", "</tool_response>", "<tools>", "</tools>", "<think>", "</think>"];

/// Once the answer has begun, `<think>` is a word in it.
pub(super) const SWITCHES: &[Switch] = &[
    Switch(&[Mode::Start], "<think>", Mode::Thought),
    Switch(&[Mode::Start, Mode::Thought], "</think>", Mode::Start),
    Switch(ANYWHERE, OPEN, Mode::Call),
];

pub(super) const QWEN_SAMPLING: Sampling = Sampling::new(0.7, 0.8, 20);

struct Hermes;

pub(super) fn recognise(template: &str) -> Option<&'static dyn Dialect> {
    // GLM puts something other than JSON between the same tags.
    (template.contains(OPEN) && !template.contains("<arg_key>")).then_some(&Hermes)
}

/// A reply with its calls written into its text, as the grammar spells them. Templates vary in that, and
/// SmolLM3's leaves calls out.
pub(super) fn messages(reply: &ModelTurn, gap: &str, body: fn(&AnsweredCall) -> String) -> Vec<Value> {
    let calls: Vec<_> = reply.calls.iter().map(|call| format!("{OPEN}\n{}\n{CLOSE}", body(call))).collect();
    let gap = if reply.text.is_empty() || calls.is_empty() { "" } else { gap };
    let mut assistant = message("assistant", &format!("{}{gap}{}", reply.text, calls.join("\n")));
    // The line break, which templates strip, makes Qwen3's keep the empty thought that it wrote in the prompt.
    assistant["reasoning_content"] = format!("{}\n", reply.reasoning).into();
    [assistant].into_iter().chain(reply.calls.iter().map(result_message)).collect()
}

impl Dialect for Hermes {
    fn name(&self) -> &'static str {
        "Hermes"
    }

    fn sampling(&self) -> Sampling {
        QWEN_SAMPLING
    }

    fn markers(&self) -> &'static [&'static str] {
        MARKERS
    }

    fn render(&self, chat: &Chat, template: &Template) -> Result<String, FormatError> {
        let body = |call: &AnsweredCall| json::named_call(&call.name, "arguments", &call.arguments);
        template.render(chat, |reply| messages(reply, "\n", body))
    }

    fn call_grammar(&self, tools: &[ToolSpec]) -> CallGrammar {
        let mut grammar = Grammar::new(&JSON);
        let call = grammar.open_named_call(tools, "arguments");
        grammar.finish(Some(OPEN), &format!(r#""\n" {call} "}}" gap {}"#, literal(CLOSE)))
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
