//! Mistral, in the three forms that its generations of tokenizers know.

use super::{ANYWHERE, Dialect, Head};
use crate::chat::Chat;
use crate::grammar::{Grammar, JSON, literal};
use crate::reply::{CallError, Mode, ParsedCall, Scan, Switch};
use crate::template::{Template, calls_message, result_message};
use crate::{CallGrammar, FormatError, Sampling, ToolSpec, json};

const CALLS: &str = "[TOOL_CALLS]";
const CALL_ID: &str = "[CALL_ID]";
const ARGS: &str = "[ARGS]";

pub(super) const HEAD: Head = Head { text: CALLS, after_name: "[", dialect: &Mistral::Named };

enum Mistral {
    /// `[TOOL_CALLS][{"name": …, "arguments": {…}, "id": …}]`
    List,
    /// `[TOOL_CALLS]NAME[CALL_ID]ID[ARGS]{…}`
    NamedWithId,
    /// `[TOOL_CALLS]NAME[ARGS]{…}`
    Named,
}

pub(super) fn recognise(template: &str) -> Option<&'static dyn Dialect> {
    let form = match (template.contains(ARGS), template.contains(CALL_ID)) {
        (false, _) => &Mistral::List,
        (true, true) => &Mistral::NamedWithId,
        (true, false) => &Mistral::Named,
    };
    template.contains(CALLS).then_some(form)
}

impl Dialect for Mistral {
    fn name(&self) -> &'static str {
        "Mistral"
    }

    fn sampling(&self) -> Sampling {
        Sampling::new(0.15, 1.0, 0)
    }

    fn markers(&self) -> &'static [&'static str] {
        &[
            CALLS,
            CALL_ID,
            ARGS,
            "[INST]",
            "[/INST]",
            "[SYSTEM_PROMPT]",
            "[/SYSTEM_PROMPT]",
            "[AVAILABLE_TOOLS]",
            "[/AVAILABLE_TOOLS]",
            "[TOOL_RESULTS]",
            "[TOOL_CONTENT]",
            "[/TOOL_RESULTS]",
            "[THINK]",
            "[/THINK]",
        ]
    }

    fn render(&self, chat: &Chat, template: &Template) -> Result<String, FormatError> {
        template.render(chat, |reply| {
            let results = reply.calls.iter().map(result_message);
            [calls_message(&reply.text, &reply.calls)].into_iter().chain(results).collect()
        })
    }

    fn call_grammar(&self, tools: &[ToolSpec]) -> CallGrammar {
        let mut grammar = Grammar::new(&JSON);
        grammar.define("id", "[0-9a-zA-Z]{9}");
        let id = match self {
            Self::List => {
                let call = grammar.open_named_call(tools, "arguments");
                let calls = grammar.call_list(&format!(r#"{call} (comma "\"id\": \"" id "\"")? "}}""#));
                return grammar.finish(Some(CALLS), &format!(r#"" "? "[" {calls} gap "]" gap"#));
            }
            Self::NamedWithId => format!("({} id)?", literal(CALL_ID)),
            Self::Named => String::new(),
        };
        let call = grammar.any_tool(tools, |grammar, tool| {
            format!("{} {id} {} {} gap", literal(&tool.name), literal(ARGS), grammar.object(&tool.parameters))
        });
        grammar.finish(Some(CALLS), &call)
    }

    fn switches(&self) -> &'static [Switch] {
        &[
            Switch(&[Mode::Start], "[THINK]", Mode::Thought),
            Switch(&[Mode::Start, Mode::Thought], "[/THINK]", Mode::Start),
            Switch(ANYWHERE, CALLS, Mode::Call),
        ]
    }

    fn ends_call(&self, raw: &str, scan: &mut Scan) -> bool {
        scan.json_closes(raw)
    }

    fn read_calls(&self, raw: &str, _: &[ToolSpec]) -> Result<Vec<ParsedCall>, CallError> {
        let body = raw.strip_prefix(CALLS).unwrap_or(raw).trim_start();
        if body.starts_with(['[', '{']) {
            return json::read_named_calls(body);
        }
        let (head, arguments) = body.split_once(ARGS).ok_or(CallError::Expected(ARGS))?;
        let name = head.split_once(CALL_ID).map_or(head, |(name, _)| name);
        Ok(vec![ParsedCall { name: name.trim().into(), arguments: json::read_arguments(arguments)? }])
    }
}
