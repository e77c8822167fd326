//! Narrows a tool's schema to what a small model can fill in.

use levpro_catalog::{Choices, Step};
use levpro_prompts::{ONE_ITEM, STARTS_WITH};
use serde_json::{Value, json};

use super::choices::Sources;

/// A longer list would make the grammar slow, and the model chooses freely instead.
const MAX_CHOICES: usize = 200;

/// Optional arguments go, since a small model fills every one in, with zeros.
pub(super) fn narrow(schema: &mut Value, step: &Step, sources: &Sources) {
    if let Some(items) = schema.get_mut("items") {
        narrow(items, step, sources);
        // With only one thing to choose, a second item could only repeat the first.
        let mut members = items["properties"].as_object().into_iter().flat_map(|members| members.values());
        schema[ONE_ITEM] =
            members.any(|member| member["enum"].as_array().is_some_and(|list| list.len() == 1)).into();
    }
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    let Some(properties) = schema.get_mut("properties").and_then(Value::as_object_mut) else { return };
    properties
        .retain(|name, _| required.iter().any(|needed| needed == name) || step.choices.contains_key(name));
    for (name, property) in properties.iter_mut() {
        match step.choices.get(name).map(|choices| (choices, sources.list(choices))) {
            Some((Choices::LongerEnding, list)) if !list.is_empty() => {
                *property = json!({ STARTS_WITH: list[0] });
            }
            Some((_, list)) if (1..=MAX_CHOICES).contains(&list.len()) => *property = json!({ "enum": list }),
            _ => narrow(property, step, sources),
        }
    }
    schema["required"] = properties.keys().cloned().collect();
}
