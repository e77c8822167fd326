//! Narrows a tool's schema to what a small model can fill in.

use std::collections::BTreeMap;

use levpro_catalog::Choices;
use levpro_prompts::{ONE_ITEM, STARTS_WITH};
use serde_json::{Value, json};

use super::choices::Sources;

/// A longer list would make the grammar slow, and the model chooses freely instead.
const MAX_CHOICES: usize = 200;

pub(in crate::turn) fn keep_required(schema: &mut Value) {
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    if let Some(properties) = schema.get_mut("properties").and_then(Value::as_object_mut) {
        properties.retain(|name, _| required.iter().any(|needed| needed == name));
    }
}

/// Optional arguments go, since a small model fills every one in, with zeros.
pub(super) fn narrow(schema: &mut Value, choices: &BTreeMap<String, Choices>, sources: &Sources) {
    if let Some(items) = schema.get_mut("items") {
        narrow(items, choices, sources);
        // With only one thing to choose, a second item could only repeat the first.
        let mut members = items["properties"].as_object().into_iter().flat_map(|members| members.values());
        schema[ONE_ITEM] =
            members.any(|member| member["enum"].as_array().is_some_and(|list| list.len() == 1)).into();
    }
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    let Some(properties) = schema.get_mut("properties").and_then(Value::as_object_mut) else { return };
    properties.retain(|name, _| required.iter().any(|needed| needed == name) || choices.contains_key(name));
    for (name, property) in properties.iter_mut() {
        let list = choices.get(name).map(|choices| sources.list(choices)).unwrap_or_default();
        if (1..=MAX_CHOICES).contains(&list.len()) {
            *property = json!({ "enum": list });
        } else if let Some(start) = choices.get(name).and_then(|choices| sources.start(choices)) {
            *property = json!({ STARTS_WITH: start });
        } else {
            narrow(property, choices, sources);
        }
    }
    schema["required"] = properties.keys().cloned().collect();
}
