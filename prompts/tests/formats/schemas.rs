use levpro_prompts::{compact_schema, schema_for_endpoint};
use proptest::prelude::*;
use serde_json::{Map, Value, json};

use crate::support::seeded;

#[track_caller]
fn check(property: Value, expected: Value) {
    let point = json!({ "title": "Point", "type": "object", "properties": { "x": { "type": "number" } } });
    let tree = json!({ "type": "object", "properties": { "child": { "$ref": "#/$defs/Tree" } } });
    let schema = json!({ "properties": { "p": property }, "$defs": { "Point": point, "Tree": tree } });
    assert_eq!(compact_schema(&schema), json!({ "type": "object", "properties": { "p": expected } }));
}

#[test]
fn noise_goes_and_what_tells_stays() {
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Arguments",
        "type": "dict",
        "additionalProperties": false,
        "properties": {
            "title": { "type": "string", "title": "Title", "format": "date", "default": null, "description": " A " },
            "n": { "type": "integer", "format": "uint", "minimum": 0, "maximum": u64::MAX, "default": 5 },
        },
        "required": ["title", "undeclared"],
    });
    let properties = json!({
        "title": { "type": "string", "description": "A", "format": "date" },
        "n": { "type": "integer", "default": 5 },
    });
    assert_eq!(
        compact_schema(&schema),
        json!({ "type": "object", "properties": properties, "required": ["title"] })
    );
}

#[test]
fn a_tool_takes_no_arguments_unless_it_says_so() {
    for schema in [json!(null), json!({}), json!({ "type": "object", "required": [] })] {
        assert_eq!(compact_schema(&schema), json!({ "type": "object", "properties": {} }));
    }
    assert_eq!(compact_schema(&json!({ "additionalProperties": true })), json!({ "type": "object" }));
}

#[test]
fn unions_become_one_schema() {
    check(json!({ "type": ["string", "null"] }), json!({ "type": "string" }));
    check(json!({ "type": ["integer", "number"] }), json!({ "type": "number" }));
    check(json!({ "type": ["string", "array"] }), json!({ "description": "string or array" }));
    check(
        json!({ "oneOf": [{ "const": "a" }, { "enum": ["b", null] }] }),
        json!({ "type": "string", "enum": ["a", "b"] }),
    );
    check(json!({ "anyOf": [{ "const": "a" }, { "type": "string" }] }), json!({ "type": "string" }));
    check(
        json!({ "type": "array", "prefixItems": [{ "type": "integer" }, { "type": "float" }] }),
        json!({ "type": "array", "items": { "type": "number" } }),
    );
    let variant = |kind: &str| json!({ "type": "object", "properties": { "kind": { "const": kind }, kind: {} }, "required": ["kind", kind] });
    let properties = json!({ "kind": { "type": "string", "enum": ["a", "b"] }, "a": {}, "b": {} });
    check(
        json!({ "oneOf": [variant("a"), variant("b")] }),
        json!({ "type": "object", "properties": properties, "required": ["kind"] }),
    );
}

#[test]
fn references_are_resolved() {
    let (point, number) = (json!({ "$ref": "#/$defs/Point" }), json!({ "type": "number" }));
    check(
        json!({ "description": "Where", "anyOf": [point, { "type": "null" }] }),
        json!({ "description": "Where", "type": "object", "properties": { "x": number } }),
    );
    check(
        json!({ "allOf": [point, { "properties": { "y": number }, "required": ["x"] }] }),
        json!({ "type": "object", "properties": { "x": number, "y": number }, "required": ["x"] }),
    );
    check(
        json!({ "$ref": "#/$defs/Tree" }),
        json!({ "type": "object", "properties": { "child": { "type": "object" } } }),
    );
    check(json!({ "$ref": "other.json#/a" }), json!({}));
}

#[test]
fn references_that_multiply_stay_small() {
    let level = |n: usize| {
        let next = json!({ "$ref": format!("#/$defs/{}", n + 1) });
        let properties: Map<_, _> = (0..9).map(|key| (key.to_string(), next.clone())).collect();
        (n.to_string(), json!({ "type": "object", "properties": properties, "anyOf": [next, next] }))
    };
    let schema = json!({ "$ref": "#/$defs/0", "$defs": (0..200).map(level).collect::<Map<_, _>>() });
    for reduce in [compact_schema, schema_for_endpoint] {
        assert!(reduce(&schema).to_string().len() < 100_000);
    }
}

#[test]
fn an_endpoint_gets_the_meaning_without_what_servers_refuse() {
    let (text, number) = (json!({ "type": "string" }), json!({ "type": "number" }));
    let kept = json!({
        "note": { "type": ["string", "null"], "enum": ["a", null] },
        "either": { "anyOf": [text, { "type": "array", "items": text, "maxItems": 3 }, { "type": "null" }] },
        "prices": { "type": "object", "additionalProperties": number },
        "code": { "type": "string", "pattern": "^[A-Z]+$" },
    });
    assert_eq!(schema_for_endpoint(&json!({ "properties": kept }))["properties"], kept);
    let changed = json!({ "$defs": { "n": number }, "properties": {
        "many": { "type": "array", "items": { "$ref": "#/$defs/n" }, "maxItems": 5000 },
        "word": { "type": "string", "pattern": "[a-z]", "nullable": true },
    } });
    assert_eq!(
        schema_for_endpoint(&changed)["properties"],
        json!({ "many": { "type": "array", "items": number }, "word": { "type": ["string", "null"] } })
    );
}

#[test]
fn any_json_becomes_a_flat_object_schema() {
    let words =
        "type properties items required enum const anyOf oneOf allOf $ref # #/items object array string null";
    let word = || prop::sample::select(Vec::from_iter(words.split(' ')));
    let json = prop_oneof![word().prop_map(Value::from), any::<bool>().prop_map(Value::from)];
    let json = json.prop_recursive(5, 64, 4, move |inner| {
        let fields = prop::collection::vec((word(), inner.clone()), 0..5).prop_map(Value::from_iter);
        prop_oneof![1 => prop::collection::vec(inner, 0..3).prop_map(Value::from), 3 => fields]
    });
    fn is_flat(schema: &Value) -> bool {
        let inner = schema["properties"].as_object().into_iter().flat_map(Map::values);
        ["$ref", "anyOf", "oneOf", "allOf"].iter().all(|key| schema.get(key).is_none())
            && schema.get("type").is_none_or(Value::is_string)
            && inner.chain(schema.get("items")).all(is_flat)
    }
    proptest!(seeded(256), |(property in json)| {
        let compact = compact_schema(&json!({ "properties": { "p": property }, "allOf": [property] }));
        prop_assert!(compact["type"] == "object" && is_flat(&compact), "{compact}");
    });
}
