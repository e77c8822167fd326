//! The tools that query a table.

use levpro_documents::chart::{self, ChartKind};
use levpro_documents::table::{DateOrder, DecimalMark, Options, Table};
use rmcp::model::{CallToolResult, ContentBlock};

use crate::arguments::Arguments;
use crate::files::Files;
use crate::media;
use crate::server::{Call, ToolError, ToolResult, text};

pub(super) fn query(files: &Files, arguments: &Arguments) -> ToolResult {
    let table = open(files, &arguments.text("path")?, arguments)?;
    // The host gives `about`, the question that the samples should suit.
    match (arguments.filled_text("sql")?, arguments.filled_text("about")?) {
        (Some(sql), _) => text(table.query(&sql)?.to_string()),
        (None, Some(question)) => text(table.schema(&question)),
        (None, None) => text(table.describe()),
    }
}

pub(super) fn chart(files: &Files, call: &Call, destination: Option<String>) -> ToolResult {
    let arguments = &call.arguments;
    if destination.as_ref().is_some_and(|path| !path.to_lowercase().ends_with(".png")) {
        return Err(ToolError::Usage("\"destination\" must end in .png.".into()));
    }
    let kinds = [("bar", ChartKind::Bar), ("line", ChartKind::Line), ("pie", ChartKind::Pie)];
    let kind = choice(arguments, "kind", &kinds)?.unwrap_or(ChartKind::Bar);
    let answer = open(files, &arguments.text("path")?, arguments)?.query(&arguments.text("sql")?)?;
    let png = chart::draw(&answer, kind, &arguments.filled_text("title")?.unwrap_or_default())?;
    let mut report = answer.to_string();
    if let Some(path) = destination {
        files.editor(call).write_bytes(&path, png.clone())?;
        report = format!("Saved the chart as {path}.\n\n{report}");
    }
    Ok(CallToolResult::success(vec![ContentBlock::text(report), media::content("image/png", &png)]))
}

/// `encoding` is left out of the schemas to keep them short. A note names it when it matters.
pub(super) fn open(files: &Files, path: &str, arguments: &Arguments) -> Result<Table, ToolError> {
    let options = Options {
        sheet: arguments.filled_text("sheet")?,
        encoding: arguments.filled_text("encoding")?,
        decimal: choice(arguments, "decimal", &[(".", DecimalMark::Point), (",", DecimalMark::Comma)])?,
        dates: choice(
            arguments,
            "dates",
            &[("day-first", DateOrder::DayFirst), ("month-first", DateOrder::MonthFirst)],
        )?,
    };
    Ok(Table::open(&files.reader, &files.workspace, path, &options)?)
}

fn choice<T: Copy>(arguments: &Arguments, name: &str, choices: &[(&str, T)]) -> Result<Option<T>, ToolError> {
    let Some(given) = arguments.filled_text(name)? else { return Ok(None) };
    match choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(given.trim())) {
        Some((_, value)) => Ok(Some(*value)),
        None => {
            let words: Vec<String> = choices.iter().map(|(word, _)| format!("\"{word}\"")).collect();
            Err(ToolError::Usage(format!("\"{name}\" must be {}.", words.join(" or "))))
        }
    }
}
