//! Calls that a model wrote into its text.

use levpro_prompts::{Conversation, Piece, StrayCalls, ToolSpec};
use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

const READ: &str = "mcp_files_read";
const CALL: &str = r#"{"name": "mcp_files_read", "arguments": {"path": "a.txt"}}"#;
const UNDECLARED: &str = r#"{"name": "mcp_web_fetch", "arguments": {}}"#;

fn declared() -> Vec<ToolSpec> {
    vec![tool(READ, json!({ "type": "object", "properties": { "path": { "type": "string" } } }))]
}

fn read() -> Piece {
    call(READ, json!({ "path": "a.txt" }))
}

fn said(text: &str) -> Piece {
    Piece::Text(text.into())
}

fn filter_pieces(pieces: impl IntoIterator<Item = Piece>) -> Vec<Piece> {
    let mut strays = StrayCalls::new(&declared());
    let mut filtered: Vec<_> = pieces.into_iter().flat_map(|piece| strays.push(piece)).collect();
    filtered.extend(strays.finish());
    joined(filtered)
}

/// As an endpoint's text is read.
#[track_caller]
fn filter(text: &str) -> Vec<Piece> {
    let pieces = filter_pieces([said(text)]);
    assert_eq!(pieces, filter_pieces(text.split_inclusive(|_| true).map(said)), "{text}");
    pieces
}

/// As a local model's text is read.
fn parse_as(family: &str, text: &str) -> Vec<Piece> {
    let conversation = Conversation { tools: declared(), ..chat(&[user("Go")]) };
    let header = if family == "harmony" { "<|channel|>final<|message|>" } else { "" };
    parse_reply(&format(family), &conversation, [header, text])
}

/// `@` stands for the call as plain JSON.
fn spellings() -> Vec<String> {
    let forms = [
        "@",
        "```json\n@\n```",
        "```\n[\n  @\n]\n```\n",
        "`@`",
        "```xml\n<tools>@</tools>\n```",
        "<tools>\n@\n</tools>",
        "<function_call>@</function_call>",
        "<tool>```json\n@\n```</tool>",
        "<tool_call>\n@\n</tool_call>",
        "[TOOL_CALLS] [@]",
        r#"{"id": "call_1", "type": "function", "function": @}"#,
        r#"{"tool_calls": [{"function": @}]}"#,
        r#"{"name": "read", "parameters": {"path": "a.txt"}}"#,
        r#"{"args": {"path": "a.txt"}, "tool": "read"}"#,
        r#"{"name":"read","arguments":"{\"path\": \"a.txt\"}"}"#,
        "{\n  \"name\": \"read\",\n  \"arguments\": {\n    \"path\": \"a.txt\"\n  }\n}",
        r#"<|tool_call>call:mcp_files_read{path:<|"|>a.txt<|"|>}<tool_call|>"#,
        r#"[TOOL_CALLS]mcp_files_read[ARGS]{"path": "a.txt"}"#,
        "<tool_call>\n<function=mcp_files_read>\n<parameter=path>\na.txt\n</parameter>\n</function>\n</tool_call>",
        "<function=read>\n<parameter=path>\na.txt\n</parameter>\n</function>",
        r#"<function=read>{"path": "a.txt"}</function>"#,
    ];
    forms.map(|form| form.replace('@', CALL)).into()
}

#[test]
fn a_call_in_the_text_is_run_alone_or_after_some_words() {
    let harmony =
        r#"<|channel|>commentary to=functions.read <|constrain|>json<|message|>{"path": "a.txt"}<|call|>"#;
    for text in spellings().into_iter().chain([harmony.into(), format!("<|python_tag|>{CALL}")]) {
        assert_eq!(filter(&text), [read()], "{text}");
        assert_eq!(filter(&format!("I'll look: {text}")), [said("I'll look: "), read()], "{text}");
    }
}

/// A dialect's own tags around another's notation are retried.
#[test]
fn no_dialect_shows_a_call() {
    for family in FAMILIES {
        for text in spellings() {
            let pieces = parse_as(family, &format!("Let me see.\n\n{text}"));
            let is_retried = text.contains("<function=") && matches!(pieces[1..], [Piece::Malformed { .. }]);
            assert!(
                is_retried || pieces == [said("Let me see."), read()],
                "{family}: {text} gave {pieces:?}"
            );
        }
        assert_eq!(parse_as(family, CALL), [read()], "{family}");
    }
}

#[test]
fn several_calls_are_all_run_and_later_words_are_shown() {
    let other = r#"{"name": "other", "arguments": {}}"#;
    assert_eq!(filter(&format!("[{CALL}, {other}]")), [read(), call("other", json!({}))]);
    assert_eq!(filter(&format!("```\n{CALL}\n{CALL}\n```\nWait.")), [read(), read(), said("Wait.")]);
}

#[test]
fn an_undeclared_tool_is_called_only_in_tags_or_as_the_whole_reply() {
    let fetch = [call("mcp_web_fetch", json!({}))];
    assert_eq!(filter(UNDECLARED), fetch);
    assert_eq!(filter(&format!("```json\n[{UNDECLARED}]\n```\n")), fetch);
    assert_eq!(filter(r#"<tool>{"name": "weather"}</tool>"#), [call("weather", json!({}))]);
    for text in [format!("Send {UNDECLARED}"), format!("```\n{UNDECLARED}\n```\nThat is its form.")] {
        assert_eq!(filter(&text), [said(&text)]);
    }
}

#[test]
fn a_broken_or_cut_call_is_retried_and_none_of_it_is_shown() {
    for text in [
        r#"{"name": "read", "arguments": {"path": "a.t"#,
        r#"{"name": "mcp_files_re"#,
        r#"{"name": "mcp_files_read", "path": "a.txt"}"#,
        r#"{"name": "read", "arguments": {"path": "say "hi}}" twice"}}"#,
        "{'name': 'read', 'arguments': {'path': 'a.txt'}}",
        "```json\n{name: \"read\", arguments: {path: \"a.txt\"}}\n```",
        r#"<tools>{"name": "read", "arguments": {"path": "a.txt"}</tools> Done."#,
        r#"<function_call>{"path": "a.txt"}</function_call>"#,
        r#"<function_call>read(path="a.txt")</function_call>"#,
        r#"<invoke name="mcp_files_read"><parameter name="path">a.txt</parameter></invoke>"#,
        "<|tool_call>call:read{path:",
        "<function_call>\n",
    ] {
        let pieces = filter(text);
        assert!(matches!(pieces[..], [Piece::Malformed { .. }]), "{text} gave {pieces:?}");
    }
}

#[test]
fn ordinary_json_code_and_markup_stay_as_they_are() {
    for text in [
        r#"{"name": "Bob", "arguments": {"for": 1}}"#.to_owned(),
        r#"{"name": "read", "version": "1.0"}"#.into(),
        r#"{"name": "read"}"#.into(),
        r#"[{"name": "mcp_files_read"}]"#.into(),
        r#"{"name": "mcp_files_read", "description": "Reads", "parameters": {}}"#.into(),
        format!(r#"{{"examples": [{CALL}]}}"#),
        format!(r#"[{{"a": 1}}, {CALL}]"#),
        format!("```python\nsend(\n    {CALL}\n)\n\n{CALL}\n```"),
        format!("request = {CALL}"),
        "```xml\n<tool>{\"name\": \"weather\", \"arguments\": {}}</tool>\n```".into(),
        "<tools><tool>hammer</tool></tools>".into(),
        "Qwen writes `<function=NAME>` in <tools> tags.".into(),
        "- [ ] a [link](x), {x | x < 1}, {{ name }}, ``` and {\"name".into(),
    ] {
        assert_eq!(filter(&text), [said(&text)]);
        for family in FAMILIES {
            assert_eq!(parse_as(family, &text), [said(&text)], "{family}");
        }
    }
}

#[test]
fn a_call_is_found_after_code_and_after_a_lone_bracket() {
    for lead in ["```sh\nls\n```\n", "{\"a\": [1]} ", "A lone ` tick\n", "A lone { brace\n\n"] {
        assert_eq!(filter(&format!("{lead}{CALL}")), [said(lead), read()]);
    }
}

#[test]
fn text_waits_only_while_it_may_be_a_call() {
    for text in [
        "Hello, ",
        "```python\ni",
        "{\"name\": \"Bob\"",
        "{\"city\"",
        "[1",
        "<p",
        "<tool>hammer</tool>",
        "`x",
    ] {
        assert_eq!(StrayCalls::new(&declared()).push(said(text)), [said(text)]);
    }
    assert_eq!(StrayCalls::new(&declared()).push(said("So:\n```json\n{\"name\"")), [said("So:\n")]);
}

#[test]
fn reasoning_is_not_searched() {
    assert_eq!(
        parse_as("hermes", &format!("<think>{CALL}</think>No.")),
        [Piece::Reasoning(CALL.into()), said("No.")]
    );
    let left_in_text = format!("<think>{CALL}</think>");
    assert_eq!(filter(&format!("{left_in_text}{CALL}")), [said(&left_in_text), read()]);
}

#[test]
fn a_proper_call_loses_its_fence_and_is_not_run_twice() {
    let proper = format!("<tool_call>\n{CALL}\n</tool_call>");
    for text in [format!("```xml\n{proper}\n```"), format!("{CALL}\n{proper}"), format!("{proper}\n{CALL}")] {
        assert_eq!(parse_as("hermes", &text), [read()], "{text}");
    }
}

#[test]
fn markers_in_a_stray_call_are_restored() {
    let text = "{\"name\": \"read\", \"arguments\": {\"path\": \"<\u{200B}think> <\u{200B}b\"}}";
    assert_eq!(parse_as("hermes", text), [call(READ, json!({ "path": "<think> <\u{200B}b" }))]);
}

/// Reading any of these again at each character would take hours.
#[test]
fn long_runs_of_what_may_open_a_call_pass_through() {
    for unit in ["{", "[ ", "`", "<tool> ", "{\"args\": "] {
        let text = format!("a {}", unit.repeat(100_000 / unit.len()));
        assert!(filter_pieces([said(&text)]) == [said(&text)], "{unit}");
    }
}

#[test]
fn text_with_no_call_in_it_keeps_every_byte() {
    proptest!(seeded(512), |(parts in prop::collection::vec((awkward_text(), 0..4usize), 1..3))| {
        let text: String = parts.iter().map(|(junk, ticks)| format!("{}{junk}", "`".repeat(*ticks))).collect();
        let pieces = filter(&text);
        if pieces.iter().all(|piece| matches!(piece, Piece::Text(_))) {
            prop_assert_eq!(pieces, joined(Vec::from_iter(text.split_inclusive(|_| true).map(said))));
        }
    });
}
