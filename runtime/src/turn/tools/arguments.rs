//! Brings arguments into the form of their schema, so that the gate judges what is sent.

use serde_json::Value;

use super::Arguments;

/// Reads an object or a list that was sent as a string, where the schema takes no string.
pub(super) fn decode_nested(arguments: &mut Arguments, schema: &Value) {
    for (name, value) in arguments {
        decode(value, schema["properties"].get(name).unwrap_or(&schema["additionalProperties"]));
    }
}

fn decode(value: &mut Value, schema: &Value) {
    if let Some(text) = value.as_str()
        && variant(schema, "string").is_none()
        && let Ok(decoded) = serde_json::from_str::<Value>(text)
        && ((decoded.is_object() && variant(schema, "object").is_some())
            || (decoded.is_array() && variant(schema, "array").is_some()))
    {
        *value = decoded;
    }
    match (value, variant(schema, "object"), variant(schema, "array")) {
        (Value::Object(members), Some(schema), _) => decode_nested(members, schema),
        (Value::Array(items), _, Some(schema)) => {
            items.iter_mut().for_each(|item| decode(item, &schema["items"]))
        }
        _ => {}
    }
}

/// The part of `schema` that is for values of this type.
fn variant<'a>(schema: &'a Value, kind: &str) -> Option<&'a Value> {
    let types = schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
    let in_union = || schema["anyOf"].as_array()?.iter().find_map(|inner| variant(inner, kind));
    types.iter().any(|name| name == kind).then_some(schema).or_else(in_union)
}

/// For our own tools. `Path` becomes `path`, `["a"]` becomes `"a"` where text is wanted, and what only fills an optional place goes.
pub(super) fn normalise(arguments: &mut Arguments, schema: &Value) {
    let letters = |name: &str| name.replace('_', "").to_lowercase();
    let required = schema["required"].as_array().map(Vec::as_slice).unwrap_or_default();
    let Some(properties) = schema["properties"].as_object() else { return };
    let mut tidy = Arguments::new();
    for (given, mut value) in std::mem::take(arguments) {
        let Some((name, property)) = properties.iter().find(|(name, _)| letters(name) == letters(&given))
        else {
            tidy.insert(given, value);
            continue;
        };
        while let (Value::Array(items), "string") =
            (&mut value, property["type"].as_str().unwrap_or_default())
            && items.len() == 1
        {
            value = items.remove(0);
        }
        if property["type"] == "array"
            && let Value::Array(items) = &mut value
        {
            for item in items.iter_mut().filter_map(Value::as_object_mut) {
                normalise(item, &property["items"]);
            }
        }
        let is_filler = value.is_null() || (value == "" && !required.iter().any(|needed| needed == name));
        if !is_filler && (given == *name || !tidy.contains_key(name)) {
            tidy.insert(name.clone(), value);
        }
    }
    *arguments = tidy;
}

/// Text as our servers read it, where a number or a list of one will do.
pub(in crate::turn) fn text(arguments: &Arguments, name: &str) -> Option<String> {
    let letters = |name: &str| name.replace('_', "").to_lowercase();
    let respelled =
        || arguments.iter().find(|(key, _)| letters(key) == letters(name)).map(|(_, value)| value);
    let value = arguments.get(name).or_else(respelled)?;
    match std::iter::successors(Some(value), |value| value.get(0)).last()? {
        Value::String(text) => Some(text.clone()),
        scalar @ (Value::Number(_) | Value::Bool(_)) => Some(scalar.to_string()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_cannot_be_a_string_is_decoded() {
        let (object, text) = (json!({ "type": "object" }), json!({ "type": "string" }));
        let schema = json!({ "properties": {
            "list": { "type": ["array", "null"], "items": object },
            "either": { "anyOf": [object, text] },
            "broken": object,
            "text": text,
        } });
        let mut given =
            json!({ "list": "[\"{}\"]", "either": "{}", "broken": "{", "text": "[]", "other": "{}" });
        let mut expected = given.clone();
        expected["list"] = json!([{}]);
        decode_nested(given.as_object_mut().unwrap(), &schema);
        assert_eq!(given, expected);
    }

    #[test]
    fn each_argument_ends_up_once_under_its_own_name() {
        let text = json!({ "type": "string" });
        let schema =
            json!({ "properties": { "path": text, "newText": text, "note": text }, "required": ["newText"] });
        let tidied = |mut given: Value| {
            normalise(given.as_object_mut().unwrap(), &schema);
            given
        };
        assert_eq!(
            tidied(json!({ "Path": [["a"]], "new_text": "", "note": "" })),
            json!({ "path": "a", "newText": "" })
        );
        assert_eq!(
            tidied(json!({ "PATH": ".envrc", "path": "a", "Path": "b", "x": 0 })),
            json!({ "path": "a", "x": 0 })
        );
    }
}
