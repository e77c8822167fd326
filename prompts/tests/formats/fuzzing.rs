//! Mutated replies and schemas, in every dialect.

use levpro_prompts::{Conversation, compact_schema};
use levpro_tests::fuzz;
use serde_json::{Value, json};

use crate::support::{FAMILIES, chat, format, parse_reply, spelling, tool, tools, user};

#[test]
fn fuzz_replies_read_the_same_however_they_are_chunked() {
    let arguments = json!({ "code": "print(\"я\")\n", "count": 12, "edits": [{ "new": "a", "old": "" }], "extra": { "a": [null, 1.5] } });
    let thoughts = [
        "<think>Hm.</think>Hi",
        "<|channel>thought\nHm.<channel|>Hi",
        "[THINK]Hm.[/THINK]Hi",
        "<|channel|>analysis<|message|>Hm.<|end|>",
    ];
    for family in FAMILIES {
        let (format, conversation) = (format(family), chat(&[user("Go")]));
        let call = spelling(&format, "write", &arguments);
        let samples: Vec<_> = thoughts
            .iter()
            .map(|thought| format!("{thought}{call}"))
            .chain([call.clone(), call.repeat(2)])
            .collect();
        fuzz(60, &samples, |bytes| {
            let reply = String::from_utf8_lossy(bytes);
            let letter_by_letter = parse_reply(&format, &conversation, reply.split_inclusive(|_| true));
            assert_eq!(parse_reply(&format, &conversation, [&*reply]), letter_by_letter, "{family}");
        });
    }
}

#[test]
fn fuzz_any_schema_can_be_shown_and_enforced() {
    let referring = json!({
        "properties": { "a": { "$ref": "#/$defs/a" }, "b": { "anyOf": [{ "enum": [1, "x"] }, { "type": ["null", "array"], "items": { "$ref": "#" } }] } },
        "$defs": { "a": { "allOf": [{ "properties": { "n": { "type": "integer", "minimum": 3 } } }, { "required": ["n"] }] } },
    });
    let formats = FAMILIES.map(format);
    fuzz(400, &[referring.to_string(), tools()[0].parameters.to_string()], |bytes| {
        let Ok(schema) = serde_json::from_slice::<Value>(bytes) else { return };
        let tools = vec![tool("any", compact_schema(&schema))];
        assert_eq!(tools[0].parameters["type"], "object");
        for format in &formats {
            format.call_grammar(&tools);
            format
                .render(&Conversation { tools: tools.clone(), ..chat(&[user("Go")]) })
                .expect("the chat renders");
        }
    });
}
