//! The tools by which a model hands a task to an agent.

use levpro_prompts::ToolSpec;
use serde_json::Value;

/// Their server's id in the catalog.
pub(crate) const DELEGATE: &str = "delegate";

pub(crate) fn delegate_tools() -> Vec<ToolSpec> {
    let list: Vec<Value> =
        serde_json::from_str(include_str!("delegate_tools.json")).expect("the list is part of the program");
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let spec = |tool: Value| ToolSpec {
        name: text(&tool["name"]),
        description: text(&tool["description"]),
        parameters: tool["inputSchema"].clone(),
    };
    list.into_iter().map(spec).collect()
}
