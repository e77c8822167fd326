//! States a query's result, which a model would miscopy, and saves or draws it.

use std::collections::BTreeSet;

use levpro_documents::Cell;
use levpro_documents::table::{self, Answer, Table};
use levpro_documents::write::is_writable;
use levpro_prompts::lead::{FieldType, Intent, Relation};
use levpro_search::listing::{extension, title};

use super::sql::Written;
use super::{Data, WHOLE_TABLE};
use crate::changes::Content;
use crate::context::{Context, Stop};
use crate::markdown::{self, code, literal};
use crate::{subject, target};

const MAX_ROWS_SHOWN: usize = 100;
/// Beside a file that holds them all.
const MAX_SAVED_ROWS_SHOWN: usize = 20;

pub(super) async fn tell(cx: &mut Context<'_>, data: &Data, written: Written) -> Result<(), Stop> {
    let (is_empty, chart) = (written.is_empty(), written.chart);
    let mut answer = written.answer;
    cx.job.query = Some(answer.sql.clone());
    note_source(cx, &answer);
    if let Some(column) = &data.file_column {
        cx.job.listed = listed_files(data, &answer, column);
        if let Some(currencies) = data.currencies.as_ref().filter(|_| table::adds_or_ranks(&answer.sql)) {
            answer = for_each_currency(cx, data, currencies, answer);
        } else if answer.columns.len() > 1 {
            answer = with_sources(cx, data, column, answer);
        }
    }
    let header = Vec::from_iter(answer.columns.iter().map(|name| Cell::from_text(&name.replace('"', ""))));
    let rows: Vec<Vec<Cell>> = Vec::from_iter([header].into_iter().chain(std::mem::take(&mut answer.rows)));
    if is_empty {
        let has_rows = answer.rows_used != Some(0) && rows.len() > 1;
        cx.report(if has_rows { t!(cx.language, "no-values") } else { t!(cx.language, "no-rows") });
        return Ok(());
    }

    // A total or a single row answers a question on the earlier sheet, and must not take its place.
    let earlier = cx.corrected().map(|job| &job.outputs).filter(|outputs| !outputs.is_empty());
    let is_question = cx.scene.message.contains(['?', '？']) && cx.scene.verdict.intent != Intent::Extract;
    let path = match earlier {
        Some(outputs)
            if rows.len() == 2
                && (is_question || table::adds_or_ranks(&answer.sql) || rows[1].len() == 1) =>
        {
            cx.job.outputs.clone_from(outputs);
            None
        }
        _ => destination(cx, data).await?,
    };
    match (chart, &rows[..]) {
        _ if path.as_ref().is_some_and(|path| is_picture(path)) || cx.relation == Relation::Save => {}
        (Some(kind), _) if path.is_none() => {
            if let Err(cause) = cx.host.draw(kind, &rows).await? {
                return Err(Stop::Declined(t!(cx.language, "no-chart", cause = literal(&cause))));
            }
            cx.report(t!(cx.language, "chart"));
            // What was read from documents stands nowhere else.
            if data.file_column.is_some() {
                cx.report(markdown::table(&rows[..rows.len().min(MAX_SAVED_ROWS_SHOWN + 1)]));
            }
        }
        (_, [_, only]) if only.len() == 1 => cx.report(format!("**{}**", markdown::cell(&only[0]))),
        (_, [header, only]) if data.file_column.is_some() => cx.report(markdown::record(header, only)),
        _ => {
            let shown =
                (rows.len() - 1).min(if path.is_some() { MAX_SAVED_ROWS_SHOWN } else { MAX_ROWS_SHOWN });
            cx.report(markdown::table(&rows[..=shown]));
            let is_narrowed = cx.job.is_matched || rows.len() <= answer.table_rows;
            let summed = summed_groups(&answer).or_else(|| amounts(cx, &rows[0]).filter(|_| is_narrowed));
            if let Some(at) = summed.filter(|_| data.currencies.is_none()) {
                tell_total(cx, &rows[1..], at);
            }
            if shown < rows.len() - 1 {
                cx.note(t!(cx.language, "rows-shown", shown = shown, total = (rows.len() - 1)));
            }
        }
    }
    let Some(path) = path else { return Ok(()) };
    let content = match &cx.job.tables[..] {
        _ if is_picture(&path) => Content::Chart { kind: chart.unwrap_or("bar"), rows },
        // The rows of a large table would swell the stored chat. A copy also keeps the title and the totals.
        [source]
            if is_writable(&path)
                && cx.job.plan.is_none()
                && extension(source).eq_ignore_ascii_case("csv") =>
        {
            Content::Copy { source: source.clone(), sql: (answer.sql != WHOLE_TABLE).then_some(answer.sql) }
        }
        _ => target::rows_for(&path, rows),
    };
    target::save(cx, &path, content).await
}

/// The column of each group's sum. A model groups rows even where one figure is asked for.
fn summed_groups(answer: &Answer) -> Option<usize> {
    let sql = answer.sql.to_lowercase();
    let has_all_groups = sql.contains(" group by ") && !sql.contains(" limit ");
    let is_a_sum = |name: &String| name.to_lowercase().starts_with("sum(") && name.matches('(').count() == 1;
    let mut sums = (0..answer.columns.len()).filter(|&at| is_a_sum(&answer.columns[at]));
    sums.next().filter(|&at| has_all_groups && answer.columns[at].ends_with(')') && sums.next().is_none())
}

/// Whoever asks for some of the bills, such as the unpaid ones, wants to know how much that is.
fn amounts(cx: &Context, header: &[Cell]) -> Option<usize> {
    let fields = cx.job.plan.iter().flat_map(|plan| &plan.fields);
    let mut sums = fields.filter(|it| it.kind == FieldType::Number && it.meaning.contains("amount"));
    sums.find_map(|field| header.iter().position(|name| name.text() == Some(&field.name)))
}

fn tell_total(cx: &mut Context, rows: &[Vec<Cell>], column: usize) {
    if let Some(total) = rows.iter().map(|row| row[column].number()).sum::<Option<f64>>() {
        let total = format!("{total:.2}");
        cx.report(t!(cx.language, "in-all", total = total.strip_suffix(".00").unwrap_or(&total)));
    }
}

fn is_picture(path: &str) -> bool {
    extension(path).eq_ignore_ascii_case("png")
}

async fn destination(cx: &mut Context<'_>, data: &Data) -> Result<Option<String>, Stop> {
    let is_plain_question = matches!(
        cx.scene.verdict.intent,
        Intent::Lookup | Intent::Calculate | Intent::Summary | Intent::Classify
    ) && cx.relation != Relation::Save
        && cx.corrected().is_none_or(|job| job.outputs.is_empty());
    // "Could I have a workbook of them?" is put like a question.
    if is_plain_question && !(data.file_column.is_some() && target::wants_a_sheet(cx).await?) {
        return if cx.scene.may_change { target::new_name(cx).await } else { Ok(None) };
    }
    let stem = match (&data.file_column, cx.job.tables.first()) {
        (None, Some(path)) => path
            .strip_suffix(extension(path))
            .map_or(title(path), |stem| stem.trim_end_matches('.'))
            .to_owned(),
        _ => subject::folder_name(&subject::common_folder(&cx.job.documents)).to_owned(),
    };
    let stem = if stem.is_empty() { t!(cx.language, "name-table") } else { stem };
    target::find(cx, &stem, "xlsx").await
}

/// The query is how a person sees that the wrong column was added.
fn note_source(cx: &mut Context, answer: &Answer) {
    let used =
        |rows: usize| format!(" ({})", t!(cx.language, "rows-used", rows = rows, total = answer.table_rows));
    let used = answer.rows_used.map(used).unwrap_or_default();
    if cx.job.plan.is_none() {
        cx.note(t!(
            cx.language,
            "from-tables",
            paths = markdown::paths(&cx.job.tables),
            used = used,
            query = code(&answer.sql)
        ));
    } else if answer.sql != WHOLE_TABLE {
        cx.note(t!(cx.language, "from-documents", used = used, query = code(&answer.sql)));
    }
    for note in &answer.notes {
        cx.note(literal(&note.fact));
    }
}

/// The documents behind a list of rows or some of their groups, or else those that a total was taken over.
fn listed_files(data: &Data, answer: &Answer, column: &str) -> Vec<String> {
    if answer.sql.contains(" GROUP BY ") && [" LIMIT ", " HAVING "].iter().any(|it| answer.sql.contains(it)) {
        return files_of_groups(&data.tables[0], answer, column);
    }
    let found = table::values_of(&answer.sql, column).and_then(|sql| table::query(&data.tables, &sql).ok());
    let rows = found.map(|found| found.rows).unwrap_or_default();
    rows.iter().filter_map(|row| Some(row.last()?.text()?.to_owned())).collect()
}

/// Those whose rows have a group's name, if the query has no condition that could leave some of them out.
fn files_of_groups(table: &Table, answer: &Answer, file_column: &str) -> Vec<String> {
    let column = |name: &str| table.columns.iter().find(|own| own.name == name.trim_matches('"'));
    let (Some(key), Some(files)) =
        (answer.columns.first().and_then(|name| column(name)), column(file_column))
    else {
        return Vec::new();
    };
    if answer.sql.contains(" WHERE ") {
        return Vec::new();
    }
    let is_shown = |name: &Cell| answer.rows.iter().any(|row| row.first() == Some(name));
    key.cells
        .iter()
        .zip(&files.cells)
        .filter(|(name, _)| is_shown(name))
        .map(|(_, file)| file.to_string())
        .collect()
}

/// A row is checked by its file, and an amount means nothing without its currency, whatever the model has selected.
fn with_sources(cx: &Context, data: &Data, file_column: &str, mut answer: Answer) -> Answer {
    let currency = data.currencies.as_ref().map(|_| t!(cx.language, "column-currency"));
    for column in currency.iter().map(String::as_str).chain([file_column]) {
        let wider =
            table::with_column(&answer.sql, column).and_then(|sql| table::query(&data.tables, &sql).ok());
        if let Some(wider) = wider
            && !answer.columns.iter().any(|own| own == column)
        {
            answer = wider;
        }
    }
    answer
}

/// Amounts in different currencies are neither added nor ranked together.
fn for_each_currency(cx: &Context, data: &Data, currencies: &[Option<String>], mixed: Answer) -> Answer {
    let mut rows = Vec::new();
    for currency in BTreeSet::from_iter(currencies) {
        let own = data.tables[0].filtered(|row| currencies[row] == *currency);
        let found = table::query(&[own], &mixed.sql).map(|answer| answer.rows).unwrap_or_default();
        for mut row in found.into_iter().filter(|row| !row.iter().all(Cell::is_empty)) {
            row.push(Cell::from_text(currency.as_deref().unwrap_or("?")));
            rows.push(row);
        }
    }
    let columns = [mixed.columns, vec![t!(cx.language, "column-currency")]].concat();
    Answer { columns, rows, ..mixed }
}
