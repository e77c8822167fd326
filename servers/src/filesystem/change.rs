//! The tools that change files.

use levpro_workspace::{Copied, Edit, Editor, Replaced, Workspace, shown};
use serde_json::Value;

use crate::arguments::{Arguments, missing};
use crate::server::{ToolError, ToolResult, text};
use crate::wording::{counted, fenced_diff, first_few, lines};

/// How many files a result names.
const NAMED: usize = 5;
const SAME_TEXT: &str = "Nothing changed: newText is the same as oldText.";

pub(super) fn write(editor: Editor, arguments: &Arguments) -> ToolResult {
    let path = arguments.text("path")?;
    let content = match arguments.get("content") {
        Some(json @ (Value::Object(_) | Value::Array(_))) if path.ends_with(".json") => format!("{json:#}\n"),
        _ => arguments.text("content")?,
    };
    if arguments.flag("append")? {
        editor.append(&path, &content)?;
        return text(format!("Successfully appended to {path}"));
    }
    editor.write(&path, &content)?;
    text(format!("Successfully wrote to {path}"))
}

pub(super) fn edit(workspace: &Workspace, editor: Editor, arguments: &Arguments) -> ToolResult {
    let path = arguments.text("path")?;
    let mut edits = arguments.objects("edits")?;
    if edits.is_empty() {
        // One edit, written beside the path.
        arguments.get("oldText").ok_or_else(|| missing("edits"))?;
        edits.push(arguments.clone());
    }
    // Models also put it beside oldText.
    let everywhere =
        arguments.flag("replaceAll")? || edits.iter().all(|edit| edit.flag("replaceAll").unwrap_or(false));
    let edits = edits.iter().map(|edit| Ok(Edit { old: edit.text("oldText")?, new: edit.text("newText")? }));
    let edits = edits.collect::<Result<Vec<_>, ToolError>>()?;
    let dry_run = arguments.flag("dryRun")?;
    if everywhere || workspace.is_pattern(&path) {
        return text(replacements(&editor.replace_all(&path, &edits, dry_run)?, dry_run));
    }

    let diff = editor.edit(&path, &edits, dry_run)?;
    if diff.is_empty() {
        return text(SAME_TEXT);
    }
    let note = if dry_run { "This was a dry run: the file is unchanged.\n" } else { "" };
    text(format!("{}\n{note}", fenced_diff(&diff)))
}

fn replacements(Replaced { files, counts, skipped }: &Replaced, dry_run: bool) -> String {
    if files.is_empty() {
        return SAME_TEXT.to_owned();
    }
    let mut parts = vec![format!(
        "{} {} in {}: {}",
        if dry_run { "This was a dry run. It would replace" } else { "Replaced" },
        counted(counts.iter().sum(), "occurrence"),
        counted(files.len(), "file"),
        first_few(files, NAMED)
    )];
    for (number, _) in (1..).zip(counts).filter(|(_, count)| **count == 0) {
        parts.push(format!("The oldText of edit {number} was in no file."));
    }
    if !skipped.is_empty() {
        parts.push(format!("Skipped, as only plain text can be edited: {}", first_few(skipped, NAMED)));
    }
    lines(parts)
}

pub(super) fn create_directory(editor: Editor, arguments: &Arguments) -> ToolResult {
    let path = arguments.text("path")?;
    editor.create_folder(&path)?;
    text(format!("Successfully created directory {path}"))
}

/// With a destination, `delete` is taken for what a move does to its source.
pub(super) fn move_copy_or_delete(
    workspace: &Workspace,
    editor: Editor,
    arguments: &Arguments,
) -> ToolResult {
    if arguments.flag("delete")? && arguments.filled_text("destination")?.is_none() {
        let source = arguments.text("source")?;
        return text(match &editor.delete(&source)?[..] {
            [] => format!("Successfully deleted {source}"),
            files => {
                format!("Successfully deleted {}: {}", counted(files.len(), "file"), first_few(files, NAMED))
            }
        });
    }
    let (source, destination) = (arguments.text("source")?, arguments.text("destination")?);
    let is_pattern = workspace.is_pattern(&source);
    let (done, moves, left_out) = if arguments.flag("copy")? {
        let Copied { copies, left_out } = editor.copy(&source, &destination)?;
        ("copied", copies, left_out)
    } else {
        ("moved", editor.rename(&source, &destination)?, Vec::new())
    };
    let is_destination =
        |path: &str| workspace.resolve_entry(&destination).is_ok_and(|to| shown(&to) == path);
    let each: Vec<String> = moves.iter().map(|one| format!("{} to {}", one.from, one.to)).collect();
    let summary = match &moves[..] {
        [] => format!("Nothing was {done}: {source} is already at {destination}"),
        [one] if !is_pattern && is_destination(&one.to) => {
            format!("Successfully {done} {source} to {destination}")
        }
        [one] => format!("Successfully {done} {} to {}", one.from, one.to),
        _ => format!("Successfully {done} {} files: {}", moves.len(), first_few(&each, NAMED)),
    };
    if left_out.is_empty() {
        return text(summary);
    }
    text(format!("{summary}\nLinks and protected files were left out: {}", first_few(&left_out, NAMED)))
}
