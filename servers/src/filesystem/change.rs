//! The tools that change files.

use levpro_workspace::{Edit, Editor};
use serde_json::Value;

use crate::arguments::{Arguments, missing};
use crate::server::{Reply, ToolError, text};
use crate::wording::fenced_diff;

pub(super) fn write(editor: Editor, arguments: &Arguments) -> Reply {
    let path = arguments.text("path")?;
    let content = match arguments.get("content") {
        Some(json @ (Value::Object(_) | Value::Array(_))) if path.ends_with(".json") => format!("{json:#}\n"),
        _ => arguments.text("content")?,
    };
    editor.write(&path, &content)?;
    text(format!("Successfully wrote to {path}"))
}

pub(super) fn edit(editor: Editor, arguments: &Arguments) -> Reply {
    let path = arguments.text("path")?;
    let mut edits = arguments.objects("edits")?;
    if edits.is_empty() {
        // One edit, written beside the path.
        arguments.get("oldText").ok_or_else(|| missing("edits"))?;
        edits.push(arguments.clone());
    }
    let edits = edits.iter().map(|edit| Ok(Edit { old: edit.text("oldText")?, new: edit.text("newText")? }));
    let edits = edits.collect::<Result<Vec<_>, ToolError>>()?;
    let dry_run = arguments.flag("dryRun")?;

    let diff = editor.edit(&path, &edits, dry_run)?;
    if diff.is_empty() {
        return text("Nothing changed: newText is the same as oldText.");
    }
    let note = if dry_run { "This was a dry run: the file is unchanged.\n" } else { "" };
    text(format!("{}\n{note}", fenced_diff(&diff)))
}

pub(super) fn create_directory(editor: Editor, arguments: &Arguments) -> Reply {
    let path = arguments.text("path")?;
    editor.create_folder(&path)?;
    text(format!("Successfully created directory {path}"))
}

pub(super) fn rename(editor: Editor, arguments: &Arguments) -> Reply {
    let (source, destination) = (arguments.text("source")?, arguments.text("destination")?);
    editor.rename(&source, &destination)?;
    text(format!("Successfully moved {source} to {destination}"))
}
