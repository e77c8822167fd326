//! Reads the same fields from each of many documents, into a table. A value stands in its source, or its cell is empty.

use std::collections::BTreeSet;

use levpro_documents::Cell;
use levpro_documents::table::{ColumnType, Table, find};
use levpro_prompts::lead::{Choice, Field, FieldType, Form, NO_VALUE, Plan, Record};
use levpro_search::excerpt;
use levpro_search::words::{Query, tokens_in};

use crate::context::{Context, Stop, weigh};
use crate::markdown::{self, code, literal};
use crate::meter::Meter;
use crate::words::Words;
use crate::{Reuse, subject, text};

/// About three pages. Of a longer document, the start and the passages on the fields are read.
const MAX_DOCUMENT_TOKENS: usize = 1600;
/// Enough to tell what a document is.
const OPENING_TOKENS: usize = 250;
/// Of a printed table.
const PART_TOKENS: usize = 600;
const MAX_VALUE_TOKENS: u32 = 80;
/// Writing a value takes as long as reading this many tokens.
const FIELD_COST: usize = 45;
/// A document that is wrongly left out makes every total wrong, so the model must be this sure.
const SURELY_ANOTHER_KIND: f32 = 0.5;

/// A row for each document that was read, in the order of the job's documents.
pub(super) struct Extracted {
    pub(super) table: Table,
    /// The column that names each row's file.
    pub(super) file_column: String,
    /// Each row's, if the rows have more than one among them.
    pub(super) currencies: Option<Vec<Option<String>>>,
}

#[derive(Default)]
struct Row {
    cells: Vec<Cell>,
    currency: Option<String>,
}

enum Reading {
    Row(Row),
    OtherKind,
    /// The model's reply was of no use.
    Failed,
}

/// Reads the job's documents, and keeps as its subject only those that are of the plan's kind.
pub(super) async fn run(cx: &mut Context<'_>, plan: &Plan) -> Result<Extracted, Stop> {
    if cx.job.has_printed_rows {
        return printed_rows(cx, plan).await;
    }
    let paths = cx.job.documents.clone();
    let mut meter = Meter::new(costs(cx, plan, &paths).await);
    let (mut rows, mut read, mut other_kinds, mut in_part, mut failures) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for batch in paths.chunks(cx.host.records_at_once().unwrap_or(1)) {
        let mut texts = Vec::new();
        for path in batch {
            meter.advance(cx).await?;
            match cx.host.read(path).await {
                Ok(whole) if !whole.trim().is_empty() => texts.push((path, whole)),
                outcome => failures.push((path, outcome.err().unwrap_or_else(|| t!(cx.language, "no-text")))),
            }
        }
        let readings =
            read_documents(cx, plan, &Vec::from_iter(texts.iter().map(|(_, whole)| whole.as_str()))).await?;
        for ((path, whole), reading) in texts.into_iter().zip(readings) {
            match reading {
                Reading::Failed => failures.push((path, t!(cx.language, "no-record"))),
                Reading::OtherKind => other_kinds.push(path),
                Reading::Row(row) => {
                    if tokens_in(&whole) > MAX_DOCUMENT_TOKENS || text::has_unread_pages(&whole) {
                        in_part.push(path);
                    }
                    rows.push(row);
                    read.push(path.clone());
                }
            }
        }
    }

    // A model may give the folder's name as the files' kind. If most deny it, it says only where they lie.
    let folder = Words::of(subject::folder_name(&subject::common_folder(&paths)));
    let is_a_place = !plan.kinds.is_empty() && plan.kinds.iter().all(|kind| folder.has_all(&Words::of(kind)));
    if is_a_place && other_kinds.len() > read.len() {
        return Box::pin(run(cx, &Plan { kinds: Vec::new(), ..plan.clone() })).await;
    }
    cx.note(t!(
        cx.language,
        "read-files",
        read = read.len(),
        total = paths.len(),
        folder = place(cx, &paths)
    ));
    if !other_kinds.is_empty() {
        let kind = literal(plan.kinds.first().map_or("", String::as_str));
        cx.note(t!(cx.language, "other-kind", kind = kind, paths = markdown::paths(&other_kinds)));
    }
    if !failures.is_empty() {
        cx.note(format!(
            "{}\n{}",
            t!(cx.language, "not-read"),
            markdown::list(failures.iter().map(|(path, cause)| format!(
                "{}: {}",
                code(path),
                literal(cause)
            )))
        ));
    }
    if !in_part.is_empty() {
        cx.note(t!(cx.language, "read-in-part", paths = markdown::paths(&in_part)));
    }
    if rows.is_empty() {
        return Err(Stop::Declined(t!(cx.language, "nothing-read")));
    }
    cx.job.documents = read;
    cx.job.plan = Some(plan.clone());
    note_empty_cells(cx, plan, &rows);
    Ok(table_of(cx, plan, rows, &cx.job.documents))
}

/// The rows of a table that is printed or scanned in the job's one document.
async fn printed_rows(cx: &mut Context<'_>, plan: &Plan) -> Result<Extracted, Stop> {
    let path = cx.job.documents.first().cloned().ok_or_else(|| cx.no_such_file())?;
    let lines = Vec::from_iter(cx.read(&path).await?.lines().map(str::to_owned));
    let parts = Vec::from_iter(text::parts(&lines, PART_TOKENS).iter().map(|part| part.join("\n")));
    let cost =
        |part: &String| if cx.host.has_kept(&Form::rows(part, &plan.fields)) { 0 } else { tokens_in(part) };
    let (mut meter, mut rows) = (Meter::new(parts.iter().map(cost).collect()), Vec::new());
    for part in &parts {
        meter.advance(cx).await?;
        let reply =
            cx.fill(&Form::rows(part, &plan.fields), 3 * tokens_in(part) as u32 + 50, Reuse::Keep).await?;
        let copied =
            reply.lines().map(|line| line.split('|').map(|value| Some(value.trim().to_owned())).collect());
        rows.extend(
            copied
                .map(|values| checked(&plan.fields, values, part))
                .filter(|row| !row.cells.iter().all(Cell::is_empty)),
        );
    }
    if rows.is_empty() {
        return Err(Stop::Declined(t!(cx.language, "no-printed-rows", path = code(&path))));
    }
    cx.note(t!(cx.language, "read-whole", paths = code(&path)));
    cx.job.plan = Some(plan.clone());
    let files = vec![path; rows.len()];
    Ok(table_of(cx, plan, rows, &files))
}

fn place(cx: &Context, paths: &[String]) -> String {
    let folders = BTreeSet::from_iter(paths.iter().map(|path| levpro_search::listing::split_path(path).0));
    let name = |folder: &str| if folder.is_empty() { t!(cx.language, "top-folder") } else { code(folder) };
    match subject::common_folder(paths) {
        common if common.is_empty() && folders.len() <= 5 => {
            Vec::from_iter(folders.into_iter().map(name)).join(", ")
        }
        common => name(&common),
    }
}

/// Each text is dropped again, so that memory does not grow with their number.
async fn costs(cx: &mut Context<'_>, plan: &Plan, paths: &[String]) -> Vec<usize> {
    let mut costs = Vec::new();
    for path in paths {
        let whole = cx.host.read(path).await.unwrap_or_default();
        let shown = shown_part(&whole, plan);
        let first = match &plan.fields[..] {
            _ if cx.host.records_at_once().is_some() => Form::record(&shown, plan),
            [field, ..] if plan.kinds.is_empty() => {
                Form::document(&shown).field(field, &values(field, &shown))
            }
            _ => Choice::is_kind(opening(&whole), &plan.kinds).form,
        };
        let is_free = whole.is_empty() || cx.host.has_kept(&first);
        costs.push(if is_free { 0 } else { tokens_in(&shown) + FIELD_COST * plan.fields.len() });
    }
    costs
}

async fn read_documents(cx: &mut Context<'_>, plan: &Plan, texts: &[&str]) -> Result<Vec<Reading>, Stop> {
    let shown = Vec::from_iter(texts.iter().map(|whole| shown_part(whole, plan)));
    let mut readings = Vec::new();
    if cx.host.records_at_once().is_some() {
        let replies =
            cx.host.fill_records(&Vec::from_iter(shown.iter().map(|text| Form::record(text, plan)))).await?;
        readings.extend(
            replies.iter().zip(&shown).map(|(reply, source)| of_record(reply.as_deref(), plan, source)),
        );
        return Ok(readings);
    }
    for (whole, shown) in texts.iter().zip(&shown) {
        let is_of_kind = is_of_kind(cx, plan, whole).await?;
        readings.push(if is_of_kind {
            Reading::Row(read_row(cx, &plan.fields, shown).await?)
        } else {
            Reading::OtherKind
        });
    }
    Ok(readings)
}

fn of_record(reply: Option<&str>, plan: &Plan, source: &str) -> Reading {
    let Some(record) = reply.and_then(|reply| Record::read(reply, plan)) else { return Reading::Failed };
    if !record.is_of_kind {
        return Reading::OtherKind;
    }
    Reading::Row(checked(&plan.fields, record.values, source))
}

fn checked(fields: &[Field], mut values: Vec<Option<String>>, source: &str) -> Row {
    values.resize(fields.len(), None);
    let mut row = Row::default();
    for (field, copied) in fields.iter().zip(values) {
        let cell = copied
            .filter(|copied| copied != NO_VALUE)
            .and_then(|copied| cell_for(field, &copied, source, &mut row.currency));
        row.cells.push(cell.unwrap_or(Cell::Empty));
    }
    row
}

fn opening(whole: &str) -> &str {
    if tokens_in(whole) <= 2 * OPENING_TOKENS { whole } else { text::start_of(whole, OPENING_TOKENS) }
}

async fn is_of_kind(cx: &mut Context<'_>, plan: &Plan, whole: &str) -> Result<bool, Stop> {
    if plan.kinds.is_empty() {
        return Ok(true);
    }
    let ranked = weigh(cx.host, Choice::is_kind(opening(whole), &plan.kinds), Reuse::Keep).await?;
    Ok(!ranked.iter().any(|(is_of_kind, share)| !is_of_kind && *share > SURELY_ANOTHER_KIND))
}

fn shown_part(whole: &str, plan: &Plan) -> String {
    if tokens_in(whole) <= MAX_DOCUMENT_TOKENS {
        return whole.to_owned();
    }
    let start = text::start_of(whole, MAX_DOCUMENT_TOKENS / 2);
    let rest = &whole[start.len()..];
    let wanted =
        String::from_iter(plan.fields.iter().map(|field| format!("{} {} ", field.name, field.meaning)));
    let spans = excerpt::relevant(rest, &Query::among(&wanted, rest.lines()), MAX_DOCUMENT_TOKENS / 3);
    format!("{start}\n{}", excerpt::join(rest, &spans))
}

/// What the grammar admits for the field. With none, any text.
fn values(field: &Field, text: &str) -> Vec<String> {
    match &field.kind {
        FieldType::Text => Vec::new(),
        FieldType::Number => find::figures(text).iter().map(|figure| figure.text.to_owned()).collect(),
        FieldType::Choice(labels) => labels.clone(),
        FieldType::Date | FieldType::Year | FieldType::Month => {
            find::days(text).iter().map(|day| day.text.to_owned()).collect()
        }
    }
}

async fn read_row(cx: &mut Context<'_>, fields: &[Field], source: &str) -> Result<Row, Stop> {
    let (mut form, mut row) = (Form::document(source), Row::default());
    for field in fields {
        let asked = form.field(field, &values(field, source));
        let mut reply = cx.host.fill(&asked, MAX_VALUE_TOKENS, Reuse::Keep).await?;
        // A mail's header gives an address where a name is wanted. It stays if the rest has nothing better.
        if let Some(address) =
            reply.as_deref().map(str::trim).filter(|value| is_unwanted_address(field, value))
        {
            let rest = Vec::from_iter(source.lines().filter(|line| !line.contains(address))).join("\n");
            let again = Form::document(&rest).field(field, &[]);
            let better = cx.host.fill(&again, MAX_VALUE_TOKENS, Reuse::Keep).await?;
            reply = better.filter(|value| text::quotation(&rest, value.trim()).is_some()).or(reply);
        }
        let copied = reply.as_deref().map_or(NO_VALUE, str::trim);
        let cell = match copied {
            NO_VALUE => None,
            _ => cell_for(field, copied, source, &mut row.currency),
        };
        form = asked.answered(if cell.is_some() { copied } else { NO_VALUE });
        row.cells.push(cell.unwrap_or(Cell::Empty));
    }
    Ok(row)
}

fn is_unwanted_address(field: &Field, value: &str) -> bool {
    value.contains('@') && !value.contains(' ') && !field.meaning.to_lowercase().contains("mail")
}

/// `None` if the source lacks what was copied.
fn cell_for(field: &Field, copied: &str, source: &str, currency: &mut Option<String>) -> Option<Cell> {
    match &field.kind {
        FieldType::Choice(labels) => {
            labels.iter().find(|label| *label == copied).map(|label| Cell::from_text(label))
        }
        FieldType::Text => text::quotation(source, copied).map(Cell::Text),
        FieldType::Number => {
            let mut figures = find::figures(source);
            // With no grammar to hold it, a model adds the currency, or respells the number.
            let respelt = find::figures(copied).first().map(|figure| figure.value.abs());
            let stands_so = figures.iter().any(|figure| figure.text == copied);
            figures.retain(|figure| {
                if stands_so { figure.text == copied } else { Some(figure.value.abs()) == respelt }
            });
            if let Some(code) = figures.iter().find_map(|figure| figure.currency) {
                *currency = Some(code.to_owned());
            }
            // A sum stands last, and before it may stand a discount or a payment of the same size.
            figures.iter().map(|figure| figure.value).reduce(f64::max).map(Cell::Number)
        }
        FieldType::Date | FieldType::Year | FieldType::Month => {
            match find::days(source)
                .into_iter()
                .find(|day| day.text == copied || day.value.as_deref() == Some(copied))
            {
                Some(day) => Some(Cell::Text(day.value.unwrap_or_else(|| day.text.to_owned()))),
                None => text::quotation(source, copied).map(Cell::Text),
            }
        }
    }
}

fn note_empty_cells(cx: &mut Context, plan: &Plan, rows: &[Row]) {
    for (at, field) in plan.fields.iter().enumerate() {
        let lacking = cx.job.documents.iter().zip(rows).filter(|(_, row)| row.cells[at].is_empty());
        let lacking = Vec::from_iter(lacking.map(|(path, _)| path.clone()));
        if !lacking.is_empty() {
            cx.note(t!(
                cx.language,
                "no-value",
                field = literal(&field.name),
                paths = markdown::paths(&lacking)
            ));
        }
    }
}

fn table_of(cx: &Context, plan: &Plan, rows: Vec<Row>, files: &[String]) -> Extracted {
    let mut columns = Vec::new();
    for (at, field) in plan.fields.iter().enumerate() {
        let mut cells = Vec::from_iter(rows.iter().map(|row| row.cells[at].clone()));
        let kind = match field.kind {
            FieldType::Number => ColumnType::Number,
            FieldType::Date | FieldType::Year | FieldType::Month => ColumnType::Date,
            FieldType::Text | FieldType::Choice(_) => {
                spell_alike(&mut cells);
                ColumnType::Text
            }
        };
        columns.push((field.name.clone(), kind, cells));
    }
    let currencies = Vec::from_iter(rows.into_iter().map(|row| row.currency));
    let is_mixed = BTreeSet::from_iter(currencies.iter().flatten()).len() > 1;
    if is_mixed {
        let cells = currencies.iter().map(|code| Cell::from_text(code.as_deref().unwrap_or_default()));
        columns.push((t!(cx.language, "column-currency"), ColumnType::Text, cells.collect()));
    }
    let files = files.iter().map(|path| Cell::Text(path.clone())).collect();
    columns.push((t!(cx.language, "column-file"), ColumnType::Text, files));
    let table = Table::of_columns("t", columns);
    let file_column = table.columns.last().map(|column| column.name.clone()).unwrap_or_default();
    Extracted { table, file_column, currencies: is_mixed.then_some(currencies) }
}

/// One firm is "ACME LTD." on one bill and "Acme Ltd" on the next, and would get two rows in a total and two folders.
fn spell_alike(cells: &mut [Cell]) {
    let mut first_spellings = std::collections::HashMap::new();
    for cell in cells {
        if let Cell::Text(text) = cell {
            let letters =
                String::from_iter(text.chars().filter(|letter| letter.is_alphanumeric())).to_lowercase();
            if !letters.contains(char::is_numeric) {
                *text = first_spellings.entry(letters).or_insert_with(|| text.clone()).clone();
            }
        }
    }
}
