//! Puts tool calls together from their streamed fragments.

use levpro_prompts::{Piece, ToolSpec};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::chunk::{CallDelta, FunctionDelta};
use crate::CallEcho;

pub(super) struct Calls {
    declared: Vec<String>,
    calls: Vec<PartialCall>,
}

#[derive(Default)]
struct PartialCall {
    index: Option<usize>,
    echo: CallEcho,
    name: String,
    arguments: String,
    /// It was begun by the name of the call before it, which some servers repeat in a last, empty fragment.
    may_be_a_repeat: bool,
}

impl PartialCall {
    fn is_whole(&self) -> bool {
        self.arguments.trim_end().ends_with('}')
            && serde_json::from_str::<IgnoredAny>(&self.arguments).is_ok()
    }

    fn piece(&self) -> Piece {
        let text = if self.arguments.trim().is_empty() { "{}" } else { &self.arguments };
        let parsed = serde_json::from_str(text).and_then(|arguments| match arguments {
            Value::String(encoded_twice) => serde_json::from_str(&encoded_twice),
            arguments => Ok(arguments),
        });
        match parsed {
            Ok(arguments) => Piece::Call { name: self.name.clone(), arguments },
            Err(error) => Piece::Malformed {
                problem: format!("the arguments of {} are not valid JSON ({error})", self.name),
                raw: self.arguments.clone(),
            },
        }
    }
}

impl Calls {
    pub(super) fn new(tools: &[ToolSpec]) -> Self {
        Self { declared: tools.iter().map(|tool| tool.name.clone()).collect(), calls: Vec::new() }
    }

    /// Some servers number every call 0, and some give no ids. Then a name after a finished call begins the next.
    pub(super) fn push(&mut self, CallDelta { index, id, function, extra_content }: CallDelta) {
        let FunctionDelta { name, arguments } = function.unwrap_or_default();
        let (id, name) = (id.filter(|id| !id.is_empty()), name.filter(|name| !name.is_empty()));
        let latest = self.calls.iter().rposition(|call| {
            (index.is_none() || call.index == index) && (id.is_none() || call.echo.id == id)
        });
        let has_ended = |call: &PartialCall, name: &String| {
            call.is_whole() || (call.name != *name && self.declared.contains(&call.name))
        };
        let position = match (latest, &name) {
            (Some(latest), Some(name)) if has_ended(&self.calls[latest], name) => {
                self.begin(index, id, self.calls[latest].name == *name)
            }
            (Some(latest), _) => latest,
            (None, _) => self.begin(index, id, false),
        };
        let call = &mut self.calls[position];
        if let Some(name) = name.filter(|name| *name != call.name) {
            call.name.push_str(&name);
        }
        match arguments {
            Some(Value::String(fragment)) => call.arguments.push_str(&fragment),
            Some(whole) => call.arguments = whole.to_string(),
            None => {}
        }
        call.echo.extra_content = extra_content.or(call.echo.extra_content.take());
    }

    fn begin(&mut self, index: Option<usize>, id: Option<String>, may_be_a_repeat: bool) -> usize {
        let echo = CallEcho { id, extra_content: None };
        self.calls.push(PartialCall { index, echo, may_be_a_repeat, ..PartialCall::default() });
        self.calls.len() - 1
    }

    pub(super) fn finish(self) -> impl Iterator<Item = (Piece, CallEcho)> {
        let calls =
            self.calls.into_iter().filter(|call| !(call.may_be_a_repeat && call.arguments.is_empty()));
        calls.map(|call| (call.piece(), call.echo))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Each fragment is an index, an id, a name and arguments.
    #[track_caller]
    fn check(fragments: Value, expected: &[(&str, Value)]) {
        let mut calls = Calls { declared: vec!["read".into(), "list".into()], calls: Vec::new() };
        for row in fragments.as_array().unwrap() {
            let delta =
                json!({ "index": row[0], "id": row[1], "function": { "name": row[2], "arguments": row[3] } });
            calls.push(serde_json::from_value(delta).unwrap());
        }
        let expected = expected
            .iter()
            .map(|(name, arguments)| Piece::Call { name: (*name).into(), arguments: arguments.clone() });
        assert_eq!(Vec::from_iter(calls.finish().map(|(piece, _)| piece)), Vec::from_iter(expected));
    }

    #[test]
    fn fragments_are_joined_by_index() {
        let read = ("read", json!({ "n": 1 }));
        check(
            json!([[0, "a", "read", "{\"n\":"], [1, "b", "list", ""], [0, "", "", "1}"]]),
            &[read.clone(), ("list", json!({}))],
        );
        for fragments in [
            json!([[0, "a", "re", ""], [0, null, "ad", "{\"n\":1}"]]),
            json!([[0, "", "read", "{\"n\":"], [0, "", "read", "1}"], [0, "", "read", ""]]),
            json!([[0, "a", "read", json!("{\"n\":1}").to_string()]]),
        ] {
            check(fragments, std::slice::from_ref(&read));
        }
    }

    #[test]
    fn calls_stay_apart_when_indices_or_ids_repeat_or_are_missing() {
        for fragments in [
            json!([[0, "a", "read", "{\"n\":1}"], [0, "b", "read", "{\"n\":2}"]]),
            json!([[0, "a", "read", "{\"n\":1}"], [0, "a", "read", "{\"n\":2}"]]),
            json!([[null, null, "read", { "n": 1 }], [null, null, "read", { "n": 2 }]]),
            json!([[0, "", "read", "{\"n\":1}"], [0, "", "read", ""], [0, "", null, "{\"n\":2}"]]),
        ] {
            check(fragments, &[("read", json!({ "n": 1 })), ("read", json!({ "n": 2 }))]);
        }
        check(
            json!([[0, "", "list", ""], [0, "", "read", "{}"]]),
            &[("list", json!({})), ("read", json!({}))],
        );
    }
}
