//! Replies whose form an outside program lays down.

use levpro_prompts::{Conversation, Message, Piece, SchemaError, ToolSpec, json_grammar};
use levpro_tests::gbnf::Matcher;
use serde_json::json;

use crate::support::{FAMILIES, format, spelling};

#[test]
fn a_forced_call_admits_the_call_and_no_words() {
    let parameters =
        json!({ "type": "object", "properties": { "n": { "type": "integer" } }, "required": ["n"] });
    let tools = [ToolSpec { name: "add".into(), description: String::new(), parameters }];
    for format in FAMILIES.map(format) {
        let grammar = format.forced_call_grammar(&tools);
        let (opening, matcher) = (grammar.trigger.unwrap_or_default(), Matcher::new(&grammar.gbnf));
        let call = spelling(&format, "add", &json!({ "n": 1 }));
        let rest = call.split_once(opening.trim()).unwrap().1;
        assert!(matcher.cost(rest).is_some(), "{format:?} {rest}");
        assert!(
            ["Hello", "", "[]</tool_call>"].iter().all(|words| matcher.cost(words).is_none()),
            "{format:?}"
        );

        let conversation = Conversation { messages: vec![Message::user("Hi")], ..Conversation::default() };
        let mut parser = format.parser(&format.render(&conversation).unwrap(), &tools);
        let pieces = [parser.push(&opening), parser.push(rest), parser.finish()].concat();
        assert_eq!(pieces, [Piece::Call { name: "add".into(), arguments: json!({ "n": 1 }) }], "{format:?}");
    }
}

#[test]
fn a_schema_s_grammar_admits_what_the_schema_does() {
    let tree = json!({ "type": "object", "properties": { "kids": { "type": "array", "items": { "$ref": "#" } } }, "required": ["kids"] });
    let parts = json!({ "allOf": [{ "properties": { "a": { "const": 1 } }, "required": ["a"] }, { "properties": { "b": {} } }] });
    let cases = [
        (tree, &["{\"kids\": [{\"kids\": []}]}", "{\n  \"kids\": []\n}"][..], &["{\"kids\": [1]}", "{}"][..]),
        (parts, &["{\"a\": 1}", "{\"a\": 1, \"b\": null}"], &["{\"b\": 1}", "{\"a\": 2}"]),
        (json!({ "anyOf": [{ "type": "string" }, { "type": "null" }] }), &["\"я\"", "null"], &["1"]),
        (
            json!({ "type": ["integer", "null"], "minimum": 0, "maximum": 5 }),
            &["0", "5", "null"],
            &["6", "-1"],
        ),
        (
            json!({ "type": "array", "minItems": 2, "maxItems": 3 }),
            &["[1, 2]", "[1,2,3]"],
            &["[1]", "[1,2,3,4]"],
        ),
        (
            json!({ "type": "array", "prefixItems": [{ "type": "boolean" }, { "enum": ["x"] }] }),
            &["[true, \"x\"]"],
            &["[true]"],
        ),
        (
            json!({ "type": "object", "additionalProperties": { "type": "number" } }),
            &["{}", "{\"a\": 1.5}"],
            &["{\"a\": \"\"}"],
        ),
    ];
    for (schema, good, bad) in cases {
        let matcher = Matcher::new(&json_grammar(&schema).unwrap());
        let admitted =
            Vec::from_iter(good.iter().chain(bad).filter(|text| matcher.cost(text).is_some()).copied());
        assert_eq!(admitted, good, "{schema}");
    }
}

#[test]
fn a_schema_that_leads_nowhere_or_in_a_circle_is_refused() {
    let far = "https://example.test/a.json";
    assert_eq!(json_grammar(&json!({ "$ref": far })), Err(SchemaError::Unresolved(far.into())));
    let circle = json!({ "$ref": "#/$defs/a", "$defs": { "a": { "anyOf": [{ "$ref": "#/$defs/a" }] } } });
    assert_eq!(json_grammar(&circle), Err(SchemaError::Circular("#/$defs/a".into())));
}
