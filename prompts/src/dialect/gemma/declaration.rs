//! How Gemma is told of a tool. The model learned this choice and order of keywords, quirks included.

use serde_json::Value;

use super::notation::{braces, quoted, sorted, write, write_with_quoted_keys};
use crate::ToolSpec;
use crate::schema::list;

pub(super) fn declare(tool: &ToolSpec) -> String {
    let schema = &tool.parameters;
    let has_properties = sorted(&schema["properties"]).next().is_some();
    let parameters = [
        has_properties.then(|| properties(schema)),
        required(schema),
        Some(format!("type:{}", quoted("OBJECT"))),
    ];
    let (description, parameters) = (quoted(&tool.description), braces(parameters.into_iter().flatten()));
    format!("declaration:{}{{description:{description},parameters:{parameters}}}", tool.name)
}

fn properties(schema: &Value) -> String {
    let properties =
        sorted(&schema["properties"]).map(|(name, schema)| format!("{name}:{}", property(schema)));
    format!("properties:{}", braces(properties))
}

fn required(schema: &Value) -> Option<String> {
    (!list(&schema["required"]).is_empty()).then(|| format!("required:{}", write(&schema["required"])))
}

fn type_name(schema: &Value) -> String {
    schema["type"].as_str().unwrap_or_default().to_uppercase()
}

fn property(schema: &Value) -> String {
    let description = schema["description"].as_str().filter(|text| !text.is_empty());
    let mut fields = Vec::from_iter(description.map(|text| format!("description:{}", quoted(text))));
    let kind = type_name(schema);
    if kind == "STRING" && !list(&schema["enum"]).is_empty() {
        fields.push(format!("enum:{}", write_with_quoted_keys(&schema["enum"])));
    }
    if kind == "ARRAY" && sorted(&schema["items"]).next().is_some() {
        fields.push(format!("items:{}", items(&schema["items"])));
    }
    if schema["nullable"] == true {
        fields.push("nullable:true".into());
    }
    if kind == "OBJECT" {
        fields.push(properties(schema));
        fields.extend(required(schema));
    }
    fields.push(format!("type:{}", quoted(&kind)));
    braces(fields)
}

fn items(schema: &Value) -> String {
    braces(sorted(schema).filter(|(_, value)| !value.is_null()).map(|(key, value)| match key.as_str() {
        "properties" => properties(schema),
        "type" => format!("type:{}", quoted(&type_name(schema))),
        _ => format!("{key}:{}", write_with_quoted_keys(value)),
    }))
}
