//! Tools as function signatures, which take less than half the tokens of their JSON schemas.

use serde_json::Value;

use crate::ToolSpec;
use crate::schema::list;

/// A line for each tool, `name(path, head?: integer): description`, then one for each described argument.
pub(crate) fn signatures(tools: &[ToolSpec]) -> String {
    let mut lines = Vec::new();
    for ToolSpec { name, description, parameters } in tools {
        let head = format!("{name}({})", members(parameters));
        lines.push(if description.is_empty() { head } else { format!("{head}: {description}") });
        for (argument, schema) in parameters["properties"].as_object().into_iter().flatten() {
            lines.extend(schema["description"].as_str().map(|text| format!("  {argument}: {text}")));
        }
    }
    lines.join("\n")
}

/// Text is the usual type, and goes without saying.
fn members(schema: &Value) -> String {
    let members = schema["properties"].as_object().into_iter().flatten().map(|(name, member)| {
        let mark = if list(&schema["required"]).iter().any(|required| required == name) { "" } else { "?" };
        match type_of(member).as_str() {
            "string" => format!("{name}{mark}"),
            other => format!("{name}{mark}: {other}"),
        }
    });
    members.collect::<Vec<_>>().join(", ")
}

fn type_of(schema: &Value) -> String {
    match (list(&schema["enum"]), schema["type"].as_str()) {
        (choices @ [_, ..], _) => choices.iter().map(Value::to_string).collect::<Vec<_>>().join("|"),
        (_, Some("array")) => format!("[{}]", type_of(&schema["items"])),
        (_, Some("object")) if schema["properties"].is_object() => format!("{{{}}}", members(schema)),
        (_, name) => name.unwrap_or("any").to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_signature_keeps_types_choices_nesting_and_descriptions() {
        let pair =
            json!({ "type": "object", "properties": { "old": { "type": "string" } }, "required": ["old"] });
        let properties = json!({
            "path": { "type": "string", "description": "Where" },
            "edits": { "type": "array", "items": pair },
            "mode": { "enum": ["a", 1] },
        });
        let parameters = json!({ "type": "object", "properties": properties, "required": ["path", "edits"] });
        let tool = ToolSpec { name: "edit".into(), description: "Edits.".into(), parameters };
        assert_eq!(signatures(&[tool]), "edit(path, edits: [{old}], mode?: \"a\"|1): Edits.\n  path: Where");
    }
}
