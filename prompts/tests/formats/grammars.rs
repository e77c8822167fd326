use levpro_prompts::{ChatFormat, Piece, ToolSpec, compact_schema};
use levpro_tests::gbnf::Matcher;
use proptest::prelude::*;
use serde_json::{Map, Value, json};

use crate::support::*;

struct Constraint {
    format: ChatFormat,
    trigger: Option<String>,
    matcher: Matcher,
}

impl Constraint {
    fn new(format: &ChatFormat, tools: &[ToolSpec]) -> Self {
        let grammar = format.call_grammar(tools).expect("there are tools");
        Self { format: format.clone(), trigger: grammar.trigger, matcher: Matcher::new(&grammar.gbnf) }
    }

    fn cost(&self, reply: &str) -> Option<usize> {
        let trigger = self.trigger.as_deref().unwrap_or_default();
        self.matcher.cost(reply.split_once(trigger).expect("the call has the trigger").1)
    }

    fn admits(&self, name: &str, arguments: &Value) -> bool {
        self.cost(&spelling(&self.format, name, arguments)).is_some()
    }
}

#[test]
fn a_call_in_the_history_is_spelled_as_the_grammar_demands() {
    for family in FAMILIES {
        let constraint = Constraint::new(&format(family), &tools());
        assert!(constraint.admits("write_nothing", &json!({})), "{family}");
        proptest!(seeded(16), |(arguments in write_arguments())| {
            prop_assert!(constraint.admits("write", &arguments), "{family}");
        });
    }
}

#[test]
fn calls_that_break_the_schema_are_rejected() {
    let wrong = [
        ("erase", json!({ "code": "x" })),
        ("write", json!({})),
        ("write", json!({ "count": 1 })),
        ("write", json!({ "code": "x", "colour": "red" })),
        ("write", json!({ "code": "x", "count": "many" })),
        ("write", json!({ "code": "x", "count": 1.5 })),
        ("write", json!({ "code": "x", "dry": 1 })),
        ("write", json!({ "code": "x", "mode": "faster" })),
        ("write", json!({ "code": "x", "edits": [{ "new": "a" }] })),
        ("write", json!({ "code": "x", "edits": { "new": "a", "old": "b" } })),
        ("write", json!({ "code": "x", "extra": [] })),
        ("write_nothing", json!({ "code": "x" })),
    ];
    for family in FAMILIES {
        let constraint = Constraint::new(&format(family), &tools());
        for (name, arguments) in &wrong {
            assert!(!constraint.admits(name, arguments), "{family} admits {name} {arguments}");
        }
        let right = spelling(&constraint.format, "write", &json!({ "code": "x" }));
        assert_eq!(constraint.cost(&right[..right.len() - 1]), None, "{family} admits half a call");
        assert_eq!(constraint.cost(&format!("{right} ")), None, "{family} goes on after the call");
    }
}

/// Damages a call in one place at a time.
#[test]
fn whatever_the_grammar_admits_is_read_as_a_call() {
    let arguments = json!({ "code": "\u{1}ab", "extra": { "ab": 10 } });
    for family in FAMILIES {
        let constraint = Constraint::new(&format(family), &tools());
        let right = spelling(&constraint.format, "write", &arguments);
        for at in right.find("write").unwrap()..right.len() {
            for junk in ["\"", "\\", "\n", "}", ":", "<", "e", "d8"] {
                let damaged = format!("{}{junk}{}", &right[..at], &right[at..]);
                if constraint.cost(&damaged).is_some() {
                    let pieces = parse(&constraint.format, &damaged);
                    assert!(
                        matches!(pieces[..], [Piece::Call { .. }]),
                        "{family}: {damaged} gave {pieces:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn optional_properties_cost_in_step_with_their_number() {
    let properties: Map<_, _> = (10..70).map(|n| (format!("p{n}"), json!({ "type": "integer" }))).collect();
    let tools = [tool("wide", json!({ "type": "object", "properties": properties }))];
    for family in FAMILIES {
        let constraint = Constraint::new(&format(family), &tools);
        assert!(constraint.format.call_grammar(&tools).unwrap().gbnf.len() < 60 * 200, "{family}");
        for arguments in [json!({}), json!({ "p69": 1 }), json!({ "p10": 1, "p11": 2, "p40": 3 })] {
            let cost = constraint.cost(&spelling(&constraint.format, "wide", &arguments));
            assert!(cost.is_some_and(|stacks| stacks < 70), "{family}: {cost:?}");
        }
    }
}

#[test]
fn qwen_may_give_its_arguments_in_any_order_but_each_once() {
    let properties =
        json!({ "a": { "type": "string" }, "b": { "type": "string" }, "c": { "type": "string" } });
    let tools = [tool("f", json!({ "type": "object", "properties": properties, "required": ["a", "b"] }))];
    let constraint = Constraint::new(&format("xml"), &tools);
    let admits = |names: &str| {
        let parameters: String =
            names.chars().map(|name| format!("<parameter={name}>\nx\n</parameter>\n")).collect();
        constraint
            .cost(&format!("<tool_call>\n<function=f>\n{parameters}</function>\n</tool_call>"))
            .is_some()
    };
    assert_eq!(["ab", "ba", "cba", "bca", "abc"].map(admits), [true; 5]);
    assert_eq!(["", "a", "cb", "aba", "abcc"].map(admits), [false; 5]);
}

#[test]
fn a_senseless_schema_costs_only_its_own_constraint() {
    let odd =
        json!({ "properties": { "a\"\\]-^ я": { "type": 7, "enum": [] }, "xml:lang": true }, "required": 1 });
    let tools = [vec![tool("odd", odd), tool("any", json!(null))], tools()].concat();
    for family in FAMILIES {
        let constraint = Constraint::new(&format(family), &tools);
        assert!(constraint.admits("odd", &json!({ "a\"\\]-^ я": [1], "xml:lang": "en" })), "{family}");
        assert!(constraint.admits("any", &json!({ "k": "v" })), "{family}");
        assert!(!constraint.admits("write", &json!({})), "{family}");
        assert_eq!(constraint.format.call_grammar(&[]), None);
    }
}

#[test]
fn forms_that_the_history_never_shows_are_admitted() {
    let call = r#"{"name": "write_nothing", "arguments": {}"#;
    for (family, reply) in [
        ("untrained", "<tool_call>[]</tool_call>".into()),
        ("untrained", format!("<tool_call>[{call}}}, {call}}}]</tool_call>")),
        ("mistral-list", format!(r#"[TOOL_CALLS][{call}, "id": "a1b2c3d4e"}}]"#)),
        ("harmony", "<|channel|>commentary to=functions.write_nothing <|constrain|>json<|message|>{}".into()),
        ("llama3", r#"<|python_tag|>{"name": "write_nothing", "parameters": {}}"#.into()),
        ("llama3", r#"Put {"name": "app"} in package.json"#.into()),
        ("llama3", r#"{"names": []}"#.into()),
        ("llama3", "<p>Hello</p>".into()),
    ] {
        assert!(Constraint::new(&format(family), &tools()).cost(&reply).is_some(), "{family}: {reply}");
    }
}

/// BFCL lists the accepted values of each argument, where "" allows leaving it out.
fn bfcl_arguments(accepted: &Value, schema: &Value) -> Value {
    match accepted {
        Value::Array(items) => items.iter().map(|item| bfcl_arguments(item, &schema["items"])).collect(),
        Value::Object(fields) => {
            let declared = schema["properties"].as_object().unwrap_or(fields);
            let mut keys: Vec<_> = declared.keys().collect();
            keys.sort_by_key(|key| {
                !schema["required"].as_array().is_some_and(|names| names.contains(&json!(key)))
            });
            let argument = |key: &String| {
                let value =
                    fields.get(key)?.as_array()?.iter().find(|value| *value != "" && !value.is_null())?;
                Some((key.clone(), bfcl_arguments(value, &schema["properties"][key])))
            };
            keys.into_iter().filter_map(argument).collect()
        }
        _ => accepted.clone(),
    }
}

#[test]
#[ignore = "needs ../shared; scripts/test runs it where that is present"]
fn the_answers_of_bfcl_are_admitted_and_read_back() {
    let lines = |name: &str| -> Vec<Value> {
        shared(&format!("bfcl/{name}.jsonl")).lines().map(|line| line.parse().unwrap()).collect()
    };
    let cases = [lines("simple_python"), lines("multiple")].concat();
    let answers = [lines("simple_python.answers"), lines("multiple.answers")].concat();
    let formats = ["gemma", "hermes", "xml"].map(format);
    assert_eq!(answers.len(), 100);
    for (case, answer) in cases.iter().zip(answers) {
        let declare =
            |spec: &Value| tool(spec["name"].as_str().unwrap(), compact_schema(&spec["parameters"]));
        let mut conversation = chat(&[user("Go")]);
        conversation.tools = case["function"].as_array().unwrap().iter().map(declare).collect();
        let (name, accepted) = answer["ground_truth"][0].as_object().unwrap().iter().next().unwrap();
        let schema = &conversation.tools.iter().find(|tool| tool.name == *name).unwrap().parameters;
        let arguments = bfcl_arguments(accepted, schema);
        let mut incomplete = arguments.clone();
        let removed =
            schema["required"][0].as_str().and_then(|key| incomplete.as_object_mut()?.shift_remove(key));
        for format in &formats {
            let (constraint, reply) =
                (Constraint::new(format, &conversation.tools), spelling(format, name, &arguments));
            assert!(constraint.cost(&reply).is_some(), "{format:?} rejects {reply} for {schema}");
            assert_eq!(parse_reply(format, &conversation, [&*reply]), [call(name, arguments.clone())]);
            assert_eq!(constraint.admits(name, &incomplete), removed.is_none(), "{format:?}: {incomplete}");
        }
    }
}

/// Vocabularies have single tokens for `"}}\n`, `"}\n\n`, `","`, `",\n` and `"}},\n`.
#[test]
fn a_string_may_end_with_the_token_that_a_model_would_choose() {
    let arguments = json!({ "code": "x", "mode": "fast" });
    for family in ["untrained", "hermes", "llama3", "harmony", "mistral", "mistral-id", "mistral-list"] {
        let constraint = Constraint::new(&format(family), &tools());
        let usual = spelling(&constraint.format, "write", &arguments);
        let mut replies = vec![usual.replace("\"x\", ", "\"x\","), usual.replace("\"x\", ", "\"x\",\n")];
        for ending in ["fast\"}", "fast\"}}", "fast\"}}]"] {
            let Some((before, after)) = usual.split_once(ending) else { continue };
            replies
                .extend(["", "\n", "\n\n"].map(|gap| format!("{before}{ending}{gap}{}", after.trim_start())));
        }
        for reply in replies {
            assert!(constraint.cost(&reply).is_some(), "{family} rejects {reply:?}");
            assert_eq!(parse(&constraint.format, &reply), [call("write", arguments.clone())], "{family}");
        }
    }
}
