//! Writes a letter for each row of a table, from the user's template or from one that the model writes once.

use std::sync::LazyLock;

use levpro_documents::Cell;
use levpro_documents::table::{Column, ColumnType, Table};
use levpro_documents::write::is_writable;
use levpro_prompts::lead::{Choice, Form, Role, Saving};
use levpro_search::listing::{extension, split_path, title};
use regex::{Captures, Regex};

use super::query;
use crate::changes::{self, Change, Content, FreePaths, safe_name};
use crate::context::{Context, Stop};
use crate::markdown::{self, code, literal};
use crate::words::Words;
use crate::{Reuse, subject, text};

const MAX_TEMPLATE_TOKENS: u32 = 500;
const MAX_FOLDER_TOKENS: u32 = 20;
const MAX_LETTERS: usize = 2000;

static PLACEHOLDER: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"\{\{?([^{}\n]{1,40})\}\}?|\[([^\[\]\n]{1,40})\]|<<([^<>\n]{1,40})>>|«([^«»\n]{1,40})»").ok()
});

pub(super) async fn run(cx: &mut Context<'_>) -> Result<(), Stop> {
    let path = subject::pick(cx, Role::Rows, subject::is_table).await?.ok_or_else(|| cx.no_such_file())?;
    // A message that was only taken for a mailing would have letters written to whatever list there is.
    let is_meant = cx.scene.named.contains(&path)
        || cx.previous.is_some_and(|job| job.tables.contains(&path))
        || Words::of(&cx.job.requests.join(" ")).shares_any(&Words::of(title(&path)));
    if !is_meant {
        cx.job.tables.push(path.clone());
        return Err(Stop::Declined(t!(cx.language, "which-list", path = code(&path))));
    }
    let table = query::open(cx, &path).await?.swap_remove(0);
    cx.job.tables.push(path.clone());
    let (template, format) = template(cx, &table).await?;
    cx.job.template =
        cx.corrected().filter(|job| job.documents == cx.job.documents).and_then(|job| job.template.clone());
    let mut template = cx.job.template.clone().unwrap_or(template);
    let mut columns = columns_for(cx, &template, &table).await?;
    let (rows, _) = query::pick_rows(cx, &table).await?;
    if rows.is_empty() || rows.len() > MAX_LETTERS {
        return Err(Stop::Declined(t!(
            cx.language,
            "too-many-letters",
            rows = rows.len(),
            limit = MAX_LETTERS
        )));
    }

    let folder = folder(cx).await?;
    let format = match crate::target::saving(cx).await? {
        Saving::As(format @ ("docx" | "pdf")) => format.to_owned(),
        _ => format,
    };
    let is_text = |column: &&Column| column.kind == ColumnType::Text;
    let naming =
        columns.iter().map(|(_, column)| *column).find(is_text).or(table.columns.iter().find(is_text));
    let mut free = FreePaths::default();
    let paths = Vec::from_iter(rows.iter().map(|&row| {
        let name =
            naming.map(|column| safe_name(&column.cells[row].to_string())).filter(|name| !name.is_empty());
        free.take(cx, &format!("{folder}{}.{format}", name.unwrap_or_else(|| (row + 1).to_string())))
    }));
    // A correction that leads to the same files is about what they say.
    let is_reworded =
        cx.corrected().is_some_and(|job| job.outputs.iter().map(|output| &output.path).eq(&paths));
    if is_reworded && !cx.job.documents.is_empty() {
        let form = Form::changed_template(&template, &cx.scene.message);
        template = cx.fill(&form, MAX_TEMPLATE_TOKENS, Reuse::Discard).await?.trim().to_owned() + "\n";
        columns = columns_for(cx, &template, &table).await?;
        cx.job.template = Some(template.clone());
    }
    let (mut letters, mut incomplete) = (Vec::new(), Vec::new());
    for (row, path) in rows.into_iter().zip(paths) {
        if columns.iter().any(|(_, column)| column.cells[row].is_empty()) {
            incomplete.push(path.clone());
        }
        let text = filled(&template, &columns, row, is_writable(&path));
        letters.push(Change::Write { path, content: Content::Text(text) });
    }
    changes::apply(cx, letters).await?;
    let written = Vec::from_iter(cx.job.outputs.iter().map(|output| output.path.clone()));
    cx.report(t!(cx.language, "wrote-many", count = written.len(), paths = markdown::paths(&written)));
    cx.note(t!(
        cx.language,
        "read-whole",
        paths = markdown::paths(&[&cx.job.tables[..], &cx.job.documents].concat())
    ));
    if !incomplete.is_empty() {
        cx.note(t!(cx.language, "blanks-left", paths = markdown::paths(&incomplete)));
    }
    remove_stale(cx, &written).await
}

/// A letter that the correction has left out might still be sent. One that the user has touched is theirs.
async fn remove_stale(cx: &mut Context<'_>, written: &[String]) -> Result<(), Stop> {
    let earlier = cx.corrected().into_iter().flat_map(|job| &job.outputs).map(|output| &output.path);
    let stale = earlier.filter(|path| !written.contains(path) && cx.host.exists(path)).cloned();
    let (own, touched): (Vec<_>, Vec<_>) = stale.partition(|path| changes::is_own(cx, path));
    if !touched.is_empty() {
        cx.note(t!(cx.language, "earlier-stay", paths = markdown::paths(&touched)));
    }
    if !own.is_empty() {
        let removed = changes::apply(cx, own.into_iter().map(Change::Remove).collect()).await?;
        let paths = Vec::from_iter(removed.iter().map(Change::path));
        cx.note(t!(cx.language, "earlier-removed", paths = markdown::paths(&paths)));
    }
    Ok(())
}

/// With the format of the letters.
async fn template(cx: &mut Context<'_>, table: &Table) -> Result<(String, String), Stop> {
    if let Some(path) = subject::pick(cx, Role::Template, subject::is_document).await? {
        let whole = cx.read(&path).await?;
        let lines = Vec::from_iter(whole.lines().filter(|line| !text::is_page_mark(line)));
        let template = lines.join("\n") + "\n";
        if !names_in(&template).is_empty() {
            let format =
                Some(extension(&path)).filter(|own| ["txt", "md"].contains(own)).unwrap_or("docx").to_owned();
            cx.job.documents.push(path);
            return Ok((template, format));
        }
        if cx.scene.named.contains(&path) {
            return Err(Stop::Declined(t!(cx.language, "no-blanks", path = code(&path))));
        }
    }
    let sample = |column: &Column| {
        column.cells.iter().map(Cell::to_string).max_by_key(String::len).unwrap_or_default()
    };
    let columns = Vec::from_iter(table.columns.iter().map(|column| (column.name.clone(), sample(column))));
    let form = Form::template(&cx.scene.instructions, &columns, &cx.request());
    let written = cx.fill(&form, MAX_TEMPLATE_TOKENS, Reuse::Discard).await?;
    // A model signs with "[Your Name]".
    let lines =
        written.trim().lines().filter(|line| !(line.starts_with('[') && line.trim_end().ends_with(']')));
    Ok((Vec::from_iter(lines).join("\n").trim_end().to_owned() + "\n", "docx".to_owned()))
}

fn name_of<'t>(found: &Captures<'t>) -> &'t str {
    found.iter().skip(1).flatten().next().map_or("", |name| name.as_str().trim())
}

fn names_in(template: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for found in PLACEHOLDER.iter().flat_map(|pattern| pattern.captures_iter(template)) {
        if !names.contains(&name_of(&found)) {
            names.push(name_of(&found));
        }
    }
    names
}

/// Each placeholder that a column fills. The model is asked only where no name fits.
async fn columns_for<'a>(
    cx: &mut Context<'_>,
    template: &'a str,
    table: &'a Table,
) -> Result<Vec<(&'a str, &'a Column)>, Stop> {
    let (mut columns, mut unfilled) = (Vec::new(), Vec::new());
    let headings = Vec::from_iter(table.columns.iter().map(|column| column.name.clone()));
    for name in names_in(template) {
        let is_namesake = |heading: &String| {
            heading.to_lowercase() == name.to_lowercase()
                || (Words::of(heading).has_all(&Words::of(name))
                    && Words::of(name).has_all(&Words::of(heading)))
        };
        let at = match headings.iter().position(is_namesake) {
            Some(at) => Some(at),
            // In Russian and French these marks also stand around any name.
            None if template.contains(&format!("«{name}»")) => continue,
            None => cx.choose(Choice::column(name, &headings)).await?,
        };
        match at {
            Some(at) => columns.push((name, &table.columns[at])),
            None => unfilled.push(name),
        }
    }
    if columns.is_empty() {
        return Err(Stop::Declined(t!(cx.language, "no-columns", columns = markdown::paths(&headings))));
    }
    if !unfilled.is_empty() {
        cx.note(t!(cx.language, "no-column-for", names = markdown::paths(&unfilled)));
    }
    Ok(columns)
}

/// A placeholder with no value stays, so that it is seen.
fn filled(template: &str, columns: &[(&str, &Column)], row: usize, is_markdown: bool) -> String {
    let value = |found: &Captures| {
        let column = columns.iter().find(|(name, _)| *name == name_of(found)).map(|(_, column)| column);
        let has_cents = column
            .is_some_and(|it| it.cells.iter().filter_map(Cell::number).any(|number| number.fract() != 0.0));
        match column.map(|column| &column.cells[row]) {
            None | Some(Cell::Empty) => found[0].to_owned(),
            Some(Cell::Number(number))
                if has_cents && (number * 100.0 - (number * 100.0).round()).abs() < 1e-6 =>
            {
                format!("{number:.2}")
            }
            Some(cell) if is_markdown => literal(&cell.to_string()),
            Some(cell) => cell.to_string(),
        }
    };
    PLACEHOLDER.as_ref().map_or_else(String::new, |pattern| pattern.replace_all(template, value).into_owned())
}

/// With its final slash: the one that the message names, or that of the letters that are being corrected.
async fn folder(cx: &mut Context<'_>) -> Result<String, Stop> {
    let reply = cx.fill(&Form::new_folder(&cx.request()), MAX_FOLDER_TOKENS, Reuse::Discard).await?;
    let named = text::quotation(&cx.job.requests.join(" "), &reply).map(|name| safe_name(&name));
    let earlier = cx.corrected().and_then(|job| job.outputs.first()).map(|output| split_path(&output.path).0);
    Ok(match (named.filter(|name| !name.is_empty()), earlier) {
        (Some(name), _) => {
            let existing =
                subject::folders(cx.scene).into_iter().find(|folder| subject::folder_name(folder) == name);
            existing.map_or_else(|| format!("{name}/"), str::to_owned)
        }
        (None, Some(earlier)) => earlier.to_owned(),
        (None, None) => format!("{}/", t!(cx.language, "name-letters")),
    })
}
