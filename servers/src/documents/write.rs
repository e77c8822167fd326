//! The tools that make and change office files.

use std::iter;

use levpro_documents::write::{self, Content};
use levpro_documents::{Cell, Sheet, table};
use levpro_workspace::MAX_FILE_MIB;
use serde_json::Value;

use super::tables;
use crate::arguments::Arguments;
use crate::files::Files;
use crate::server::{Call, ToolError, ToolResult, text};
use crate::wording::lines;

pub(super) fn document(files: &Files, call: &Call) -> ToolResult {
    let path = call.arguments.text("path")?;
    let (content, note) = content(files, &call.arguments)?;
    let bytes = write::document(&path, content, call.arguments.flag("formulas")?)?;
    files.editor(call).write_bytes(&path, bytes)?;
    text(lines([format!("Wrote {path}.").as_str(), &note]))
}

pub(super) fn replace(files: &Files, call: &Call) -> ToolResult {
    let arguments = &call.arguments;
    let path = arguments.text("path")?;
    if !path.to_lowercase().ends_with(".docx") {
        return Err(ToolError::Failed(format!("{path} is not a .docx file. Use edit_file for plain text.")));
    }
    let before = files.workspace.read_bytes(&path, MAX_FILE_MIB)?;
    let (after, count) =
        write::replace_text(&path, &before, &arguments.text("oldText")?, &arguments.text("newText")?)?;
    files.editor(call).write_bytes(&path, after)?;
    text(format!("Replaced in {path}: {count}."))
}

/// With what the caller should know of its source.
fn content(files: &Files, arguments: &Arguments) -> Result<(Content, String), ToolError> {
    let of_rows = |rows| Content::Sheets(vec![Sheet { name: String::new(), rows }]);
    match (arguments.filled_text("content")?, &arguments.list("rows")?[..], arguments.filled_text("from")?) {
        (Some(markdown), [], None) => Ok((Content::Markdown(markdown), String::new())),
        (None, rows @ [_, ..], None) => Ok((of_rows(cells(rows)?), String::new())),
        (None, [], Some(source)) => match arguments.filled_text("sql")? {
            Some(sql) => {
                let answer = table::query(&tables::open(files, &source, arguments)?, &sql)?;
                let (account, header) =
                    (answer.account(), answer.columns.into_iter().map(Cell::Text).collect());
                Ok((of_rows(iter::once(header).chain(answer.rows).collect()), account))
            }
            None => {
                let (content, note) = Content::of_file(&files.reader, &files.workspace, &source)?;
                Ok((content, note.unwrap_or_default()))
            }
        },
        _ => Err(ToolError::Usage("Give one of \"content\", \"rows\" and \"from\".".into())),
    }
}

/// Rows are lists, or objects whose keys make the header.
pub(super) fn cells(rows: &[Value]) -> Result<Vec<Vec<Cell>>, ToolError> {
    let cell = |value: &Value| match value {
        Value::Null => Cell::Empty,
        Value::String(text) => Cell::from_text(text),
        other => other.as_f64().map_or_else(|| Cell::Text(other.to_string()), Cell::Number),
    };
    if let Some(lists) = rows.iter().map(Value::as_array).collect::<Option<Vec<_>>>() {
        return Ok(lists.into_iter().map(|list| list.iter().map(cell).collect()).collect());
    }
    let objects = rows.iter().map(Value::as_object).collect::<Option<Vec<_>>>();
    let objects = objects
        .ok_or_else(|| ToolError::Usage("\"rows\" must be a list of lists, with the header first.".into()))?;
    let mut keys: Vec<&String> = Vec::new();
    for key in objects.iter().flat_map(|object| object.keys()) {
        if !keys.contains(&key) {
            keys.push(key);
        }
    }
    let header = keys.iter().map(|key| Cell::from_text(key)).collect();
    let rows = objects
        .iter()
        .map(|object| keys.iter().map(|key| object.get(*key).map_or(Cell::Empty, cell)).collect());
    Ok(iter::once(header).chain(rows).collect())
}
