//! Reads the same fields from each of many documents, into a table, and says what was left out.

mod dates;
mod document;
mod doubts;
mod labels;
mod members;
mod spelling;

use std::collections::{BTreeSet, HashSet};

use levpro_documents::Cell;
use levpro_documents::table::{ColumnType, Table};
use levpro_prompts::lead::{Example, FieldType, Form, Intent, Plan};
use levpro_search::listing::split_path;
use levpro_search::words::tokens_in;

use self::document::{Reading, Row};
pub(super) use self::doubts::is_shared;
use self::members::{MIN_OF_A_KIND, Strictness};
use crate::context::{Context, Stop};
use crate::markdown::{self, code, literal};
use crate::meter::Meter;
use crate::{Reuse, subject, text};

/// Of a printed table.
const PART_TOKENS: usize = 600;
const MIN_LABELS_OF_AN_EXAMPLE: usize = 3;
const MAX_NAMED_OTHERS: usize = 5;

/// A row for each document that was read, in the order of the job's documents.
pub(super) struct Extracted {
    pub(super) table: Table,
    /// The column that names each row's file.
    pub(super) file_column: String,
    /// Each row's, if the rows have more than one among them.
    pub(super) currencies: Option<Vec<Option<String>>>,
}

/// What came of each document.
#[derive(Default)]
struct Readings {
    rows: Vec<Row>,
    /// The document of each row.
    read: Vec<String>,
    in_part: Vec<String>,
    other_kinds: Vec<String>,
    /// Each has the text of one that was read.
    copies: Vec<String>,
    /// Each with its cause.
    failures: Vec<(String, String)>,
}

/// Reads the job's documents, and keeps as its subject only those that are of the plan's kind.
pub(super) async fn run(cx: &mut Context<'_>, plan: &Plan) -> Result<Extracted, Stop> {
    if cx.job.has_printed_rows {
        return printed_rows(cx, plan).await;
    }
    if let Some(sort) = members::missing_sort(cx, plan).await? {
        let nearest = place(cx, &cx.job.documents);
        return Err(Stop::Declined(t!(
            cx.language,
            "only-a-guess",
            description = literal(&sort),
            path = nearest
        )));
    }
    let (example, mut readings) = (example(cx, plan).await?, Readings::default());
    let tries = members::tries(cx, plan);
    for strictness in &tries {
        readings = read(cx, plan, example.as_ref(), *strictness, &[]).await?;
        let overlooked = members::overlooked(cx, &readings.read, &readings.other_kinds).await?;
        if !overlooked.is_empty() {
            readings = read(cx, plan, example.as_ref(), *strictness, &overlooked).await?;
        }
        // A folder that is called after the kind holds mostly that.
        let least =
            if tries.contains(&Strictness::Any) { readings.other_kinds.len() + 1 } else { MIN_OF_A_KIND };
        if readings.read.len() >= least || readings.other_kinds.is_empty() {
            break;
        }
    }
    // A question that was taken for one on a whole folder, which has next to none of its kind, is for a search.
    let has_few = readings.read.len() <= MIN_OF_A_KIND && readings.read.len() < readings.other_kinds.len();
    if has_few && cx.scene.verdict.intent == Intent::Lookup && cx.job.tables.is_empty() {
        return Err(Stop::PassedAs(Intent::Lookup));
    }
    // Where nothing but the model's guess speaks for a folder, a few documents that it lets pass are no such files.
    if tries == [Strictness::Exact] && readings.read.len() <= readings.other_kinds.len() {
        return Err(Stop::Declined(t!(cx.language, "no-files")));
    }
    note_readings(cx, plan, &readings);
    let Readings { mut rows, read, failures, .. } = readings;
    if rows.is_empty() {
        return Err(Stop::Declined(t!(cx.language, "nothing-read")));
    }
    (cx.job.documents, cx.job.plan) = (read, Some(plan.clone()));
    cx.job.unread.extend(failures.into_iter().map(|(path, _)| path));
    doubts::mend(cx, plan, example.as_ref(), &mut rows).await?;
    // Files that only share a word with the request, and lack what it wants of them, are not the ones meant.
    let is_in_none = |at: usize| rows.iter().all(|row| row.cells[at].is_empty());
    let empty = (0..plan.fields.len()).filter(|&at| is_in_none(at)).count();
    if (empty > 0 && members::are_a_guess(cx, plan)) || (empty > 1 && empty == plan.fields.len()) {
        return Err(Stop::Declined(t!(cx.language, "no-files")));
    }
    dates::settle(cx, plan, &mut rows);
    note_empty_cells(cx, plan, &rows);
    Ok(table_of(cx, plan, rows, &cx.job.documents))
}

/// Those in `of_kind` are taken whatever the model says.
async fn read(
    cx: &mut Context<'_>,
    plan: &Plan,
    example: Option<&Example>,
    strictness: Strictness,
    of_kind: &[String],
) -> Result<Readings, Stop> {
    let paths = cx.job.documents.clone();
    let (lookalikes, copies) = (members::lookalikes(cx, plan), members::copies(cx).await);
    let (mut meter, mut all) = (Meter::new(costs(cx, plan, &paths).await), Readings::default());
    for batch in paths.chunks(cx.host.records_at_once().unwrap_or(1)) {
        let mut texts = Vec::new();
        for path in batch {
            meter.advance(cx).await?;
            match cx.host.read(path).await {
                Ok(whole) if whole.trim().is_empty() => {
                    all.failures.push((path.clone(), t!(cx.language, "no-text")))
                }
                Ok(_) if lookalikes.contains(path) => all.other_kinds.push(path.clone()),
                Ok(_) if copies.contains(path) => all.copies.push(path.clone()),
                Ok(whole) => texts.push((path.clone(), whole)),
                Err(cause) => all.failures.push((path.clone(), cause)),
            }
        }
        let strictness_for = |path: &String, whole: &str| {
            let is_known = of_kind.contains(path) || subject::is_headed_as(&plan.kinds, path, whole);
            if is_known { Strictness::Any } else { strictness }
        };
        let wholes =
            Vec::from_iter(texts.iter().map(|(path, whole)| (whole.as_str(), strictness_for(path, whole))));
        let readings = document::read_all(cx, plan, example, &wholes).await?;
        for ((path, whole), reading) in texts.into_iter().zip(readings) {
            match reading {
                Reading::Failed => all.failures.push((path, t!(cx.language, "no-record"))),
                Reading::OtherKind => all.other_kinds.push(path),
                Reading::Row(row) if members::is_a_stray(plan, &path, &whole, &row.cells) => {
                    all.other_kinds.push(path)
                }
                Reading::Row(row) => {
                    if tokens_in(&whole) > document::MAX_TOKENS || text::has_unread_pages(&whole) {
                        all.in_part.push(path.clone());
                    }
                    all.rows.push(row);
                    all.read.push(path);
                }
            }
        }
    }
    Ok(all)
}

/// Of the most typical document, if that has labels.
async fn example(cx: &mut Context<'_>, plan: &Plan) -> Result<Option<Example>, Stop> {
    let lookalikes = members::lookalikes(cx, plan);
    let paths = Vec::from_iter(cx.job.documents.iter().filter(|path| !lookalikes.contains(path)).cloned());
    let Some(path) = subject::typical(cx, &paths, &plan.kinds) else { return Ok(None) };
    let whole = cx.host.read(path).await.unwrap_or_default();
    if paths.len() < 2 || labels::count(&text::without_addresses(&whole)) < MIN_LABELS_OF_AN_EXAMPLE {
        return Ok(None);
    }
    document::example(cx, plan, &whole).await
}

fn note_readings(
    cx: &mut Context,
    plan: &Plan,
    Readings { read, in_part, other_kinds, copies, failures, .. }: &Readings,
) {
    let paths = cx.job.documents.clone();
    cx.note(t!(
        cx.language,
        "read-files",
        read = read.len(),
        total = paths.len(),
        folder = place(cx, &paths)
    ));
    note_others(cx, &paths);
    if !other_kinds.is_empty() {
        let kind = literal(plan.kinds.first().map_or("", String::as_str));
        cx.note(t!(cx.language, "other-kind", kind = kind, paths = markdown::paths(other_kinds)));
    }
    if !copies.is_empty() {
        cx.note(t!(cx.language, "copies", paths = markdown::paths(copies)));
    }
    if !failures.is_empty() {
        let told = failures.iter().map(|(path, cause)| format!("{}: {}", code(path), literal(cause)));
        cx.note(format!("{}\n{}", t!(cx.language, "not-read"), markdown::list(told)));
    }
    if !in_part.is_empty() {
        cx.note(t!(cx.language, "read-in-part", paths = markdown::paths(in_part)));
    }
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
                .map(|values| document::checked(&plan.fields, values, part))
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
    let folders = BTreeSet::from_iter(paths.iter().map(|path| split_path(path).0));
    let name = |folder: &str| if folder.is_empty() { t!(cx.language, "top-folder") } else { code(folder) };
    match subject::common_folder(paths) {
        common if common.is_empty() && folders.len() <= 5 => {
            Vec::from_iter(folders.into_iter().map(name)).join(", ")
        }
        common => name(&common),
    }
}

/// The documents that lie among the subject and are no part of it.
fn note_others(cx: &mut Context, paths: &[String]) {
    let (common, own) = (subject::common_folder(paths), HashSet::<&String>::from_iter(paths));
    let folders = HashSet::<&str>::from_iter(paths.iter().map(|path| split_path(path).0));
    let is_beside = |path: &str| {
        folders.contains(split_path(path).0) || (!common.is_empty() && path.starts_with(&common))
    };
    let is_other = |path: &&String| {
        subject::may_be_document(path)
            && is_beside(path)
            && !own.contains(path)
            && !cx.scene.named.contains(path)
    };
    match &Vec::from_iter(cx.scene.files.iter().filter(is_other))[..] {
        [] => {}
        few if few.len() <= MAX_NAMED_OTHERS => {
            cx.note(t!(cx.language, "others-named", paths = markdown::paths(few)))
        }
        many => cx.note(t!(cx.language, "others-counted", count = many.len())),
    }
}

/// Each text is dropped again, so that memory does not grow with their number.
async fn costs(cx: &mut Context<'_>, plan: &Plan, paths: &[String]) -> Vec<usize> {
    let mut costs = Vec::new();
    for path in paths {
        let whole = cx.host.read(path).await.unwrap_or_default();
        costs.push(document::cost(cx, plan, &whole));
    }
    costs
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
        let kind = column_type(&field.kind);
        if kind == ColumnType::Text {
            spelling::unify(&mut cells, &field.name);
        }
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

pub(super) fn column_type(kind: &FieldType) -> ColumnType {
    match kind {
        FieldType::Number => ColumnType::Number,
        FieldType::Date | FieldType::Year | FieldType::Month => ColumnType::Date,
        FieldType::Text | FieldType::Choice(_) => ColumnType::Text,
    }
}
