//! Llama 3.1 to 3.3: a reply that is one bare `{"name": …, "parameters": {…}}`.

use serde_json::Value;

use super::{Dialect, between};
use crate::chat::{Chat, ModelTurn};
use crate::grammar::{Grammar, JSON, literal, text_without_prefix};
use crate::reply::{CallError, Mode, ParsedCall, Scan, Switch};
use crate::template::{Template, message, result_message};
use crate::{CallGrammar, FormatError, Sampling, ToolSpec, json};

/// The model may announce a call with this.
const PYTHON_TAG: &str = "<|python_tag|>";

struct Llama3;

pub(super) fn recognise(template: &str) -> Option<&'static dyn Dialect> {
    (template.contains("<|start_header_id|>") && template.contains("ipython")).then_some(&Llama3)
}

fn messages(reply: &ModelTurn) -> Vec<Value> {
    let mut messages = Vec::new();
    if !reply.text.is_empty() || reply.calls.is_empty() {
        messages.push(message("assistant", &reply.text));
    }
    for call in &reply.calls {
        let said = json::named_call(&call.name, "parameters", &call.arguments);
        messages.extend([message("assistant", &said), result_message(call)]);
    }
    messages
}

impl Dialect for Llama3 {
    fn name(&self) -> &'static str {
        "Llama 3"
    }

    fn sampling(&self) -> Sampling {
        Sampling::new(0.6, 0.9, 0)
    }

    fn markers(&self) -> &'static [&'static str] {
        &[PYTHON_TAG, "<|start_header_id|>", "<|end_header_id|>"]
    }

    fn stop_texts(&self) -> &'static [&'static str] {
        &["<|eot_id|>", "<|eom_id|>"]
    }

    fn render(&self, chat: &Chat, template: &Template) -> Result<String, FormatError> {
        template.render(chat, messages)
    }

    /// It has no trigger, since `{"name"` in the middle of an answer is no call.
    fn call_grammar(&self, tools: &[ToolSpec]) -> CallGrammar {
        let mut grammar = Grammar::new(&JSON);
        let call = grammar.open_named_call(tools, "parameters");
        let (not_name, not_tag) = (text_without_prefix("\"name\""), text_without_prefix(&PYTHON_TAG[1..]));
        grammar.define("prose", &format!(r#"[^{{<] .* | "{{" {not_name} | "<" {not_tag}"#));
        grammar.finish(None, &format!(r#"{}? {call} "}}" gap | prose"#, literal(PYTHON_TAG)))
    }

    /// A call with no tag looks like any other JSON, and is left to [`crate::StrayCalls`].
    fn forced_call_grammar(&self, tools: &[ToolSpec]) -> CallGrammar {
        let mut grammar = Grammar::new(&JSON);
        let call = grammar.open_named_call(tools, "parameters");
        grammar.finish(None, &format!(r#"{call} "}}" gap"#))
    }

    fn switches(&self) -> &'static [Switch] {
        &[Switch(&[Mode::Start], PYTHON_TAG, Mode::Call)]
    }

    fn ends_call(&self, raw: &str, scan: &mut Scan) -> bool {
        scan.json_closes(raw)
    }

    fn read_calls(&self, raw: &str, _: &[ToolSpec]) -> Result<Vec<ParsedCall>, CallError> {
        json::read_named_calls(between(PYTHON_TAG, raw, ""))
    }
}
