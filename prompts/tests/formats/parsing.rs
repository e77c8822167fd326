use levpro_prompts::{Conversation, Piece};
use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

fn said(text: &str) -> Piece {
    Piece::Text(text.into())
}

fn thought(text: &str) -> Piece {
    Piece::Reasoning(text.into())
}

#[track_caller]
fn check(family: &str, reply: &str, expected: &[Piece]) {
    assert_eq!(parse(&format(family), reply), expected);
}

fn cut<'a>(text: &'a str, lengths: &[usize]) -> Vec<&'a str> {
    let mut lengths = lengths.iter().cycle();
    let mut left = 0;
    text.split_inclusive(|_| {
        left = if left == 0 { lengths.next().map_or(0, |length| length - 1) } else { left - 1 };
        left == 0
    })
    .collect()
}

#[test]
fn thought_text_and_calls_come_apart() {
    let all = [thought("Hm."), said("On it."), call("write", json!({ "code": "a\n\"b\"", "count": 2 }))];
    let arguments = r#"{"code": "a\n\"b\"", "count": 2}"#;
    let named = format!(r#"{{"name": "write", "arguments": {arguments}}}"#);
    let gemma = "<|tool_call>call:write{code:<|\"|>a\n\"b\"<|\"|>,count:2}<tool_call|>";
    let xml = "<function=write>\n<parameter=code>\na\n\"b\"\n</parameter>\n<parameter=count>\n2\n</parameter>\n</function>";
    let harmony = "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>commentary<|message|>On it.\
                   <|end|><|start|>assistant<|channel|>commentary to=functions.write <|constrain|>json<|message|>";
    check("gemma", &format!("<|channel>thought\nHm.\n<channel|>On it.{gemma}"), &all);
    check("hermes", &format!("<think>\nHm.\n</think>\n\nOn it.\n<tool_call>\n{named}\n</tool_call>"), &all);
    check("untrained", &format!("<think>Hm.</think>On it. <tool_call>[{named}]</tool_call>"), &all);
    check("xml", &format!("<think>Hm.</think>On it.\n\n<tool_call>\n{xml}\n</tool_call>"), &all);
    check("harmony", &format!("{harmony}{arguments}"), &all);
    check("mistral", &format!("[THINK]Hm.[/THINK]On it.[TOOL_CALLS]write[ARGS]{arguments}"), &all);
    check("llama3", &format!("<|python_tag|>{}", named.replace("arguments", "parameters")), &all[2..]);
}

#[test]
fn a_thought_that_the_prompt_opened_goes_on() {
    let after_result =
        [user("Go"), assistant("", "", &[("write_nothing", json!({}))]), result("write_nothing", "")];
    let conversation = Conversation { thinking: true, ..chat(&after_result) };
    for (family, reply) in [("hermes", "Hm.</think>Yes"), ("gemma", "Hm.<channel|>Yes")] {
        assert_eq!(parse_reply(&format(family), &conversation, [reply]), [thought("Hm."), said("Yes")]);
    }
}

#[test]
fn text_streams_at_once_unless_it_may_be_a_marker() {
    let format = format("hermes");
    let mut parser = format.parser(&format.render(&chat(&[user("Go")])).unwrap(), &tools());
    assert_eq!(parser.push("If a <"), [said("If a")]);
    assert_eq!(parser.push(" b, <tool"), [said(" < b,")]);
    assert_eq!(parser.finish(), [said(" <tool")]);
}

#[test]
fn an_answer_may_look_like_markup_or_json() {
    check("hermes", "Wrap it in <think> and </think>.", &[said("Wrap it in <think> and </think>.")]);
    check("hermes", "Write <\u{200B}tool_call>.", &[said("Write <tool_call>.")]);
    check("llama3", r#"{"name": "Bob"} is valid"#, &[said(r#"{"name": "Bob"} is valid"#)]);
    check("harmony", "<|channel|>final<|message|>The analysis", &[said("The analysis")]);
}

#[test]
fn several_calls_or_none() {
    let two = [call("a", json!({})), call("b", json!({}))];
    check("gemma", "<|tool_call>call:a{}<tool_call|><|tool_call>call:b{}<tool_call|>", &two);
    check("untrained", r#"<tool_call>[{"name": "a"}, {"name": "b", "arguments": {}}]</tool_call>"#, &two);
    check("mistral", "[TOOL_CALLS]a[ARGS]{}[TOOL_CALLS]b[CALL_ID]123456789[ARGS]{}", &two);
    check("mistral", r#"[TOOL_CALLS] [{"name": "a"}, {"name": "b", "id": "123456789"}]"#, &two);
    check("untrained", "<tool_call>[]</tool_call>", &[]);
}

#[test]
fn a_closing_marker_inside_a_string_closes_nothing() {
    let write = |code: &str| [call("write", json!({ "code": code }))];
    let hermes = r#"<tool_call>{"name": "write", "arguments": {"code": "\"</tool_call>"}}</tool_call>"#;
    check("hermes", hermes, &write("\"</tool_call>"));
    check(
        "gemma",
        r#"<|tool_call>call:write{code:<|"|>}<tool_call|><|"|>}<tool_call|>"#,
        &write("}<tool_call|>"),
    );
    let xml = "<tool_call><function=write><parameter=code></function></tool_call></parameter></function></tool_call>";
    check("xml", xml, &write("</function></tool_call>"));
}

#[test]
fn common_slips_are_forgiven() {
    let write = [call("write", json!({ "code": "1\n2", "dry": true }))];
    check(
        "hermes",
        "<tool_call>{\"name\": \"write\", \"arguments\": {\"code\": \"1\n2\", \"dry\": true}}",
        &write,
    );
    check(
        "hermes",
        r#"<tool_call>{"name": "write", "arguments": "{\"code\": \"1\\n2\", \"dry\": true}"}"#,
        &write,
    );
    check("gemma", r#"<|tool_call>call:write{ "code": "1\n2", dry: true, }<tool_call|>"#, &write);
    let xml = "<tool_call><function=write><parameter=code>1\n2</parameter><parameter=dry>True</parameter></function>";
    check("xml", xml, &write);
    check("gemma", "<|tool_call>call:a{xml:lang:1}<tool_call|>", &[call("a", json!({ "xml:lang": 1 }))]);
}

#[test]
fn a_call_cut_off_in_an_argument_is_malformed() {
    for family in FAMILIES {
        let format = format(family);
        let whole = spelling(&format, "write", &json!({ "code": "first half, second half" }));
        let pieces = parse(&format, whole.split_once("second").unwrap().0);
        assert!(
            matches!(&pieces[..], [Piece::Malformed { raw, problem }]
                if raw.ends_with("first half, ") && problem.starts_with("the call")),
            "{family}: {pieces:?}"
        );
    }
}

#[test]
fn endless_nesting_and_bare_words_are_malformed() {
    let deep = "[".repeat(50_000);
    for (family, reply) in [
        ("gemma", format!("<|tool_call>call:a{{b:{deep}")),
        ("hermes", format!("<tool_call>{deep}")),
        ("gemma", "<|tool_call>call:a{city:Oslo,days:2}<tool_call|>".into()),
    ] {
        assert!(matches!(parse(&format(family), &reply)[..], [Piece::Malformed { .. }]), "{family}");
    }
}

#[test]
fn a_rendered_call_is_read_back_however_it_is_cut() {
    for family in FAMILIES {
        let format = format(family);
        proptest!(seeded(48), |(arguments in write_arguments(), lengths in prop::collection::vec(1..9usize, 1..6))| {
            let reply = spelling(&format, "write", &arguments);
            let pieces = parse_reply(&format, &chat(&[user("Go")]), cut(&reply, &lengths));
            prop_assert_eq!(pieces, [call("write", arguments)], "{}: {}", family, reply);
        });
    }
}

#[test]
fn junk_gives_the_same_pieces_however_it_is_cut() {
    for family in FAMILIES {
        let format = format(family);
        proptest!(seeded(128), |(junk in awkward_text(), lengths in prop::collection::vec(1..9usize, 1..6))| {
            let pieces = parse_reply(&format, &chat(&[user("Go")]), cut(&junk, &lengths));
            prop_assert_eq!(pieces, parse(&format, &junk), "{}", family);
        });
    }
}
