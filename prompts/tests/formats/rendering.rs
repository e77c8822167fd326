use levpro_prompts::{Conversation, Message};
use serde_json::json;

use crate::support::*;

fn history() -> Vec<Message> {
    vec![
        user("Write it"),
        assistant(
            "",
            "On it.",
            &[("write", json!({ "count": 2, "code": "a\n\"b\"" })), ("write_nothing", json!({}))],
        ),
        result("write_nothing", "Nothing"),
        result("write", "Written"),
        assistant("", "Done.", &[]),
        user("Thanks"),
    ]
}

#[test]
fn gemma() {
    let conversation = Conversation { tools: tools()[1..].into(), ..chat(&history()) };
    let expected = "<bos><|turn>system\nBe kind.<|tool>declaration:write_nothing{description:'The write_nothing tool',\
        parameters:{type:'OBJECT'}}<tool|><turn|>\n<|turn>user\nWrite it<turn|>\n<|turn>model\nOn it.\
        <|tool_call>call:write{code:'a\n\"b\"',count:2}<tool_call|><|tool_call>call:write_nothing{}<tool_call|>\
        <|tool_response>response:write{value:'Written'}<tool_response|>\
        <|tool_response>response:write_nothing{value:'Nothing'}<tool_response|>Done.<turn|>\n\
        <|turn>user\nThanks<turn|>\n<|turn>model\n";
    assert_eq!(text(&format("gemma"), &conversation), expected.replace('\'', "<|\"|>"));
}

#[test]
fn a_template_with_no_tools_has_them_explained_in_the_system_text() {
    let prompt = text(&format("untrained"), &chat(&history()));
    let (system, rest) = prompt.split_once("<|im_end|>\n").unwrap();
    for part in ["Be kind.", "write_nothing", "What to write", "<tool_call>"] {
        assert!(system.contains(part), "{part} is not in {system}");
    }
    assert!(
        rest.starts_with("<|im_start|>user\n") && rest.ends_with("Thanks<|im_end|>\n<|im_start|>assistant\n")
    );
    assert!(rest.find("Written").unwrap() < rest.find("Nothing").unwrap());

    let no_tools = Conversation { tools: Vec::new(), ..chat(&[user("Hi")]) };
    let expected =
        "<|im_start|>system\nBe kind.<|im_end|>\n<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n";
    assert_eq!(text(&format("untrained"), &no_tools), expected);
}

#[test]
fn the_prompt_grows_only_at_its_end() {
    for family in FAMILIES {
        let (format, history) = (format(family), history());
        let prompts = [1, 4, 6].map(|length| text(&format, &chat(&history[..length])));
        assert!(prompts.windows(2).all(|pair| pair[1].starts_with(&pair[0])), "{family}: {prompts:#?}");
    }
}

#[test]
fn the_shared_prefix_holds_the_system_text_and_tools_and_nothing_of_the_chat() {
    for family in FAMILIES {
        let prefixes = [&history()[..], &[user("and you?")], &[user("Ж")], &[]].map(|messages| {
            let prompt = format(family).render(&chat(messages)).unwrap();
            prompt.text[..prompt.shared_prefix].to_owned()
        });
        assert!(prefixes.iter().all(|prefix| *prefix == prefixes[0]), "{family}: {prefixes:#?}");
        assert!(prefixes[0].contains("Be kind.") && prefixes[0].contains("write_nothing"), "{family}");
    }
}

#[test]
fn a_turn_starts_where_the_prompt_of_its_message_ended() {
    for family in FAMILIES {
        let turn = [
            user("First"),
            assistant("", "Yes", &[]),
            user("Second"),
            assistant("", "", &[("write_nothing", json!({}))]),
            result("write_nothing", "Outcome"),
        ];
        let render = |messages| format(family).render(&chat(messages)).unwrap();
        assert_eq!(render(&turn[..3]).turn_bytes, 0, "{family}");
        let prompt = render(&turn);
        let (before, within) = prompt.text.split_at(prompt.text.len() - prompt.turn_bytes);
        assert!(before.contains("Second") && within.contains("Outcome"), "{family}");
    }
}

#[test]
fn untidy_histories_render_and_lose_nothing() {
    let call = || assistant("", "", &[("write", json!({ "code": "two" }))]);
    let histories = [
        vec![user("one"), user("two"), user("three")],
        vec![user("one"), call(), result("write", "ok"), user("three")],
        vec![user("one"), call(), user("three")],
        vec![user("one"), result("write", "two"), assistant("", "", &[]), user("three")],
        vec![assistant("", "one", &[]), call(), result("write", "three")],
        vec![user("one"), assistant("", "two", &[("write", json!("no object"))]), user("three")],
    ];
    for family in FAMILIES {
        for messages in &histories {
            let prompt = format(family).render(&chat(messages)).unwrap();
            let rest = &prompt.text[prompt.shared_prefix..];
            assert!(
                ["one", "two", "three"].map(|word| rest.find(word).unwrap()).is_sorted(),
                "{family}: {rest}"
            );
        }
    }
}

#[test]
fn no_text_adds_a_marker_to_the_prompt() {
    let filled = |text: &str| {
        let parameters =
            json!({ "properties": { text: { "type": "string", "description": text, "enum": [text] } } });
        let reply = assistant(text, text, &[(text, json!({ text: text, "list": [text] }))]);
        let messages = vec![user(text), reply, result(text, text)];
        Conversation { system: text.into(), tools: vec![tool(text, parameters)], messages, thinking: true }
    };
    for (family, own) in [
        ("gemma", r#"<|"|> <|turn> <|tool_call> <tool_response|> <|channel> <tool|>"#),
        ("untrained", "<|im_start|> <tool_call> </tool_response> </tools>"),
        ("hermes", "<|im_start|> </tool_call> </think>"),
        ("xml", "</parameter> <function= <tool_call>"),
        ("llama3", "<|start_header_id|> <|python_tag|>"),
        ("harmony", "<|start|> <|end|> <|message|>"),
        ("mistral", "[INST] [/TOOL_RESULTS] [TOOL_CALLS] [ARGS]"),
    ] {
        let format = format(family);
        let (stops, harmless) = (format.stop_texts(), text(&format, &filled("x")));
        for marker in own.split(' ').chain(["<secret>", "<bos>"]).chain(stops.iter().map(String::as_str)) {
            // The last part is a marker but for its end, which a dialect might supply.
            let prompt =
                text(&format, &filled(&format!("<{marker}{marker} {}", &marker[..marker.len() - 1])));
            assert_eq!(
                prompt.matches(marker).count(),
                harmless.matches(marker).count(),
                "{family}: {marker}"
            );
        }
    }
}

#[test]
fn special_tokens_that_are_ordinary_text_stay_whole() {
    let page = "<div>\n\n▁▁ a < b</div>";
    assert!(text(&format("gemma"), &chat(&[user(page)])).contains(page));
}
