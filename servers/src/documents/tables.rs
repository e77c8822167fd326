//! The tools that query tables.

use levpro_documents::chart::{self, ChartKind};
use levpro_documents::table::{self, Answer, DateOrder, DecimalMark, Options, Table};
use rmcp::model::{CallToolResult, ContentBlock};

use super::write;
use crate::arguments::Arguments;
use crate::files::Files;
use crate::media;
use crate::server::{Call, ToolError, ToolResult, text};

/// All are held in memory at once.
const MAX_JOINED_FILES: usize = 32;

pub(super) fn query(files: &Files, arguments: &Arguments) -> ToolResult {
    let tables = open(files, &arguments.text("path")?, arguments)?;
    match arguments.filled_text("sql")? {
        Some(sql) => text(table::query(&tables, &sql)?.to_string()),
        None => text(table::describe(&tables)),
    }
}

pub(super) fn chart(files: &Files, call: &Call, destination: Option<String>) -> ToolResult {
    let arguments = &call.arguments;
    if destination.as_ref().is_some_and(|path| !path.to_lowercase().ends_with(".png")) {
        return Err(ToolError::Usage("\"destination\" must end in .png.".into()));
    }
    let kinds = [("bar", ChartKind::Bar), ("line", ChartKind::Line), ("pie", ChartKind::Pie)];
    let kind = choice(arguments, "kind", &kinds)?.unwrap_or(ChartKind::Bar);
    let answer = match &arguments.list("rows")?[..] {
        [] => table::query(&open(files, &arguments.text("path")?, arguments)?, &arguments.text("sql")?)?,
        rows => Answer::of_rows(write::cells(rows)?),
    };
    let png = chart::draw(&answer, kind, &arguments.filled_text("title")?.unwrap_or_default())?;
    let mut report = answer.to_string();
    if let Some(path) = destination {
        files.editor(call).write_bytes(&path, png.clone())?;
        report = format!("Saved the chart as {path}.\n\n{report}");
    }
    Ok(CallToolResult::success(vec![ContentBlock::text(report), media::content("image/png", &png)]))
}

/// The tables of the file, and then those of the files in `join`.
///
/// `encoding` is left out of the schemas to keep them short. A note names it when it matters.
pub(super) fn open(files: &Files, path: &str, arguments: &Arguments) -> Result<Vec<Table>, ToolError> {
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
    let mut tables = Table::open(&files.reader, &files.workspace, path, &options)?;
    let further = arguments.texts("join")?;
    if further.len() > MAX_JOINED_FILES {
        return Err(ToolError::Usage(format!("\"join\" takes at most {MAX_JOINED_FILES} files.")));
    }
    let options = Options { sheet: None, ..options };
    for path in further {
        tables.extend(Table::open(&files.reader, &files.workspace, &path, &options)?);
    }
    table::name_apart(&mut tables);
    Ok(tables)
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
