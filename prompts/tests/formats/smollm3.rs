//! SmolLM3's template differs from the others of its dialect in most of what it asks for.

use levpro_prompts::{ChatFormat, Conversation};
use serde_json::json;

use crate::support::*;

/// Our imitation, and the published one if it is at hand.
fn formats() -> Vec<ChatFormat> {
    let own = include_str!("templates/smollm3.jinja").to_owned();
    let published =
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/templates/SmolLM3-3B-with-tools.jinja");
    let published = std::fs::read_to_string(published).ok();
    [own].iter().chain(&published).map(|source| ChatFormat::detect(facts(source))).collect()
}

/// With and without tools, a system text, and thinking.
fn conversations() -> Vec<Conversation> {
    let messages = [
        user("Write it"),
        assistant("Hm.", "", &[("write", json!({ "code": "a" }))]),
        result("write", "Written"),
        assistant("Well.", "Done.", &[]),
        user("Thanks"),
    ];
    let mut conversations = Vec::new();
    for tools in [tools(), Vec::new()] {
        for (system, thinking) in [("Be kind.", false), ("Be kind.", true), ("", false), ("", true)] {
            conversations.push(Conversation {
                system: system.into(),
                tools: tools.clone(),
                messages: messages.to_vec(),
                thinking,
            });
        }
    }
    conversations
}

#[test]
fn the_shared_prefix_has_the_tools_and_the_mode_but_no_date() {
    for format in formats() {
        assert_eq!(format.name(), "Hermes");
        for conversation in conversations() {
            let prompt = format.render(&conversation).expect("the chat renders");
            let prefix = &prompt.text[..prompt.shared_prefix];
            assert!(
                prefix.contains(&conversation.system) && prefix.ends_with("<|im_start|>user\n"),
                "{prefix}"
            );
            assert!(prefix.contains(": see the user's message"), "{prefix}");
            assert_eq!(
                prefix.contains("'name': 'write_nothing'"),
                !conversation.tools.is_empty(),
                "{prefix}"
            );
            assert_eq!(prefix.contains("/no_think"), !conversation.thinking, "{prefix}");
            assert_eq!(prompt.text.ends_with("<think>\n\n</think>\n"), !conversation.thinking);
        }
    }
}

#[test]
fn each_prompt_goes_on_from_the_last_with_the_reply_as_it_was_written() {
    let call = "<tool_call>\n{\"name\": \"write\", \"arguments\": {\"code\": \"a\"}}\n</tool_call>";
    for format in formats() {
        for conversation in conversations() {
            let [first, second, third] = [1, 3, 5].map(|length| {
                let messages = conversation.messages[..length].to_vec();
                text(&format, &Conversation { messages, ..conversation.clone() })
            });
            assert!(
                second.starts_with(&format!("{first}{call}<|im_end|>\n<|im_start|>user\nWritten")),
                "{second}"
            );
            assert!(third.starts_with(&format!("{second}Done.<|im_end|>\n")), "{third}");
        }
    }
}
