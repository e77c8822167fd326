//! The text that all the letters share, and the columns that fill its blanks.

use std::sync::LazyLock;

use levpro_documents::Cell;
use levpro_documents::table::{Column, ColumnType, Table};
use levpro_prompts::lead::{Choice, Form, Role};
use levpro_search::listing::{extension, title};
use regex::{Captures, NoExpand, Regex};
use unicode_segmentation::UnicodeSegmentation;

use crate::context::{Context, Stop};
use crate::markdown::{self, code, literal};
use crate::words::Words;
use crate::{Reuse, subject, target, text};

const MAX_TOKENS: u32 = 500;

static PLACEHOLDER: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"\{\{?([^{}\n]{1,40})\}\}?|\[([^\[\]\n]{1,40})\]|<<([^<>\n]{1,40})>>|«([^«»\n]{1,40})»").ok()
});

/// That of the letters that are being corrected, or the user's, or else one that the model writes.
pub(super) async fn settle(cx: &mut Context<'_>, table: &Table) -> Result<String, Stop> {
    let own = users_own(cx).await?;
    let earlier =
        cx.corrected().filter(|job| job.documents == cx.job.documents && job.tables == cx.job.tables);
    match earlier.and_then(|job| job.template.clone()).or(own) {
        Some(template) => Ok(template),
        None => written(cx, table).await,
    }
}

pub(super) async fn reworded(cx: &mut Context<'_>, template: &str) -> Result<String, Stop> {
    let form = Form::changed_template(template, &cx.scene.message);
    let reply = cx.fill(&form, MAX_TOKENS, Reuse::Discard).await?;
    // A model ends with a remark of its own, such as "[The rest is unchanged]", or copies the tags around the text.
    let is_a_remark =
        |line: &str| line.starts_with(['[', '<']) && line.ends_with([']', '>']) && !template.contains(line);
    let lines = Vec::from_iter(reply.lines().filter(|line| !is_a_remark(line.trim())));
    Ok(lines.join("\n").trim().to_owned() + "\n")
}

/// Of the letters, unless the message names another.
pub(super) fn format<'a>(cx: &'a Context) -> &'a str {
    match cx.job.documents.first().map(|path| extension(path)) {
        Some(plain @ ("txt" | "md")) => plain,
        _ => "docx",
    }
}

async fn users_own(cx: &mut Context<'_>) -> Result<Option<String>, Stop> {
    let path = match the_one_with_blanks(cx) {
        Some(path) => path,
        None => match subject::pick(cx, Role::Template, subject::is_document).await? {
            Some(path) => path,
            None => return Ok(None),
        },
    };
    let whole = cx.read(&path).await?;
    let template = Vec::from_iter(whole.lines().filter(|line| !text::is_page_mark(line))).join("\n") + "\n";
    if !names_in(&template).is_empty() {
        cx.job.documents.push(path);
        return Ok(Some(template));
    }
    if cx.scene.named.contains(&path) {
        return Err(Stop::Declined(t!(cx.language, "no-blanks", path = code(&path))));
    }
    Ok(None)
}

/// Of the documents that the request describes. A model would as soon take one that has only a word of it.
fn the_one_with_blanks(cx: &Context) -> Option<String> {
    if cx.scene.named.iter().any(|path| subject::is_document(path))
        || !target::unknown_names(cx.scene).is_empty()
    {
        return None;
    }
    let said = Words::of(&cx.job.requests.join(" "));
    let is_a_template = |path: &str| {
        subject::is_document(path)
            && said.count_of(&Words::of(title(path))) > 1
            && names_in(&cx.host.opening(path).unwrap_or_default()).len() > 1
    };
    <[String; 1]>::try_from(subject::likely(cx, is_a_template)).ok().map(|[only]| only)
}

async fn written(cx: &mut Context<'_>, table: &Table) -> Result<String, Stop> {
    let sample = |column: &Column| {
        column.cells.iter().map(Cell::to_string).max_by_key(String::len).unwrap_or_default()
    };
    let columns = Vec::from_iter(table.columns.iter().map(|column| (column.name.clone(), sample(column))));
    let form = Form::template(&cx.scene.instructions, &columns, &cx.request());
    let reply = cx.fill(&form, MAX_TOKENS, Reuse::Discard).await?;
    let said = Words::of(&cx.job.requests.join(" "));
    let reply = with_blanks(reply, &columns, &said);
    // Told of separate files, a model goes on to a second letter.
    let greeting = reply.trim().lines().next().unwrap_or_default();
    let first = reply.trim().lines().enumerate().take_while(|(at, line)| *at == 0 || *line != greeting);
    // A model signs with "[Your Name]".
    let lines =
        first.map(|(_, line)| line).filter(|line| !(line.starts_with('[') && line.trim_end().ends_with(']')));
    let lines =
        lines.map(|line| String::from_iter(line.split_sentence_bounds().map(|it| founded(it, table, &said))));
    Ok(Vec::from_iter(lines).join("\n").trim_end().to_owned() + "\n")
}

/// A model may write the letter for the values that it was shown as samples.
fn with_blanks(reply: String, samples: &[(String, String)], said: &Words) -> String {
    // Beside blanks, a short figure is more likely the model's own.
    let has_blanks = samples.iter().any(|(name, _)| names_in(&reply).contains(&name.as_str()));
    let is_copied = |value: &str| {
        !value.is_empty() && !said.has_all(&Words::of(value)) && (!has_blanks || value.chars().count() > 2)
    };
    let copied = samples.iter().filter(|(_, value)| is_copied(value));
    copied.fold(reply, |text, (name, value)| match Regex::new(&format!(r"\b{}\b", regex::escape(value))) {
        Ok(pattern) => pattern.replace_all(&text, NoExpand(&format!("{{{name}}}"))).into_owned(),
        Err(_) => text,
    })
}

/// A model that is not told what a figure means makes that up. So a sentence with figures, which has no word of the
/// request, gives way to those figures under their own names.
fn founded(sentence: &str, table: &Table, said: &Words) -> String {
    let is_figure =
        |name: &&str| table.columns.iter().any(|it| it.name == *name && it.kind != ColumnType::Text);
    let names = names_in(sentence);
    let text_blanks = names.iter().filter(|name| !is_figure(name));
    let rest = text_blanks.fold(sentence.to_owned(), |rest, name| rest.replace(&format!("{{{name}}}"), ""));
    if !names.iter().any(is_figure) || said.shares_any(&Words::of(&rest)) {
        return sentence.to_owned();
    }
    String::from_iter(names.into_iter().filter(is_figure).map(|name| format!("{name}: {{{name}}}. ")))
}

fn name_of<'t>(found: &Captures<'t>) -> &'t str {
    found.iter().skip(1).flatten().next().map_or("", |name| name.as_str().trim())
}

pub(super) fn names_in(template: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for found in PLACEHOLDER.iter().flat_map(|pattern| pattern.captures_iter(template)) {
        if !names.contains(&name_of(&found)) {
            names.push(name_of(&found));
        }
    }
    names
}

/// Each placeholder that a column fills. The model is asked only where no name fits.
pub(super) async fn columns_for<'a>(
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
pub(super) fn filled(template: &str, columns: &[(&str, &Column)], row: usize, is_markdown: bool) -> String {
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
