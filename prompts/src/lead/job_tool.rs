//! The tool by which a model that is not led starts a job.

use serde_json::json;

use super::Intent;
use crate::ToolSpec;

pub const NAME: &str = "run_job";

const OPERATIONS: [(&str, Intent); 8] = [
    ("extract", Intent::Extract),
    ("reconcile", Intent::Reconcile),
    ("arrange", Intent::Classify),
    ("collect", Intent::Collect),
    ("summarise", Intent::Summary),
    ("compare", Intent::Compare),
    ("translate", Intent::Translate),
    ("mailing", Intent::Mailing),
];

pub fn spec() -> ToolSpec {
    let description = "Work through whole documents or a folder: extract a table or a total, reconcile with a table, \
        arrange (move, rename) by content, collect passages, or write a mailing. In request, name the files or \
        folder, and any file to save.";
    let operation = json!({ "type": "string", "enum": OPERATIONS.map(|(name, _)| name) });
    let properties = json!({ "operation": operation, "request": { "type": "string" } });
    let parameters =
        json!({ "type": "object", "properties": properties, "required": ["operation", "request"] });
    ToolSpec { name: NAME.to_owned(), description: description.to_owned(), parameters }
}

pub fn intent(operation: &str) -> Option<Intent> {
    OPERATIONS.iter().find(|(name, _)| *name == operation).map(|(_, intent)| *intent)
}

pub fn usage() -> String {
    format!("Give a request in words, and one operation of: {}.", OPERATIONS.map(|(name, _)| name).join(", "))
}
