//! States a query's result, which a model would miscopy, and saves or draws it.

use std::collections::BTreeSet;

use levpro_documents::Cell;
use levpro_documents::table::{self, Answer, ColumnType, Select, quoted};
use levpro_documents::write::is_writable;
use levpro_prompts::lead::{FieldType, Intent, Relation};
use levpro_search::listing::{extension, title};

use super::sql::Written;
use super::{Data, view};
use crate::changes::Content;
use crate::context::{Context, Stop};
use crate::markdown::{self, code, literal};
use crate::words::Words;
use crate::{Job, subject, target};

const MAX_ROWS_SHOWN: usize = 100;
/// Beside a file that holds them all.
const MAX_SAVED_ROWS_SHOWN: usize = 20;

pub(super) async fn tell(cx: &mut Context<'_>, data: &Data, written: Written) -> Result<(), Stop> {
    let (is_empty, chart) = (written.is_empty(), written.chart);
    let mut answer = written.answer;
    cx.job.query = Some(answer.sql.clone());
    // A compound query has no clauses of its own, and so is taken neither for a list nor for a total.
    let select = Select::parse(&answer.sql).unwrap_or_default();
    note_source(cx, &answer, &select);
    if let Some(column) = &data.file_column {
        cx.job.listed = listed_files(data, &answer, &select, column);
        if let Some(currencies) = data.currencies.as_ref().filter(|_| select.adds_or_ranks()) {
            answer = for_each_currency(cx, data, currencies, answer);
        } else if answer.columns.len() > 1 {
            answer = with_sources(cx, data, column, &select).unwrap_or(answer);
        }
    }
    let header = Vec::from_iter(answer.columns.iter().map(|name| Cell::from_text(&name.replace('"', ""))));
    let rows: Vec<Vec<Cell>> = Vec::from_iter([header].into_iter().chain(std::mem::take(&mut answer.rows)));
    if is_empty {
        let has_rows = answer.rows_used != Some(0) && rows.len() > 1;
        cx.report(match cx.job.tables.last() {
            _ if has_rows => t!(cx.language, "no-values"),
            Some(path) if view::seeks_only_missing(cx, &select) => {
                t!(cx.language, "all-found", path = code(path))
            }
            _ => t!(cx.language, "no-rows"),
        });
        return Ok(());
    }

    let path = match cx.corrected().filter(|job| !job.outputs.is_empty()) {
        Some(job) if is_question_on_sheet(cx, job, &select, &rows) => {
            cx.job.outputs.clone_from(&job.outputs);
            None
        }
        _ => destination(cx, data).await?,
    };
    if let Some(table) = guessed_table(cx).filter(|_| path.is_some()) {
        return Err(Stop::Declined(t!(cx.language, "which-table", path = code(table))));
    }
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
        (_, [header, only]) if data.file_column.is_some() => {
            cx.report(markdown::record(header, only));
            if let Some([name, total]) = most_in_all(data, &select).filter(|[name, _]| !only.contains(name)) {
                cx.report(t!(
                    cx.language,
                    "most-in-all",
                    name = markdown::cell(&name),
                    total = markdown::cell(&total)
                ));
            }
        }
        _ => {
            let shown =
                (rows.len() - 1).min(if path.is_some() { MAX_SAVED_ROWS_SHOWN } else { MAX_ROWS_SHOWN });
            cx.report(markdown::table(&rows[..=shown]));
            let is_narrowed = cx.job.is_matched || rows.len() <= answer.table_rows;
            let wants_a_total = is_narrowed || cx.scene.verdict.intent == Intent::Calculate;
            let summed = summed_groups(&select).or_else(|| amounts(cx, &rows[0]).filter(|_| wants_a_total));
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
            Content::Copy {
                source: source.clone(),
                sql: (select != Select::whole_table()).then_some(answer.sql),
            }
        }
        _ => target::rows_for(&path, rows),
    };
    target::save(cx, &path, content).await
}

/// Asked for a sheet of documents that are not there, a model takes any table with one of their words.
fn guessed_table<'a>(cx: &'a Context) -> Option<&'a String> {
    let said = subject::free_words(cx.scene);
    let is_meant = |path: &String| cx.scene.named.contains(path) || said.shares_any(&Words::of(title(path)));
    let is_a_guess = cx.scene.verdict.intent == Intent::Extract
        && cx.previous.is_none()
        && cx.job.plan.is_none()
        && !cx.job.tables.iter().any(is_meant);
    cx.job.tables.first().filter(|_| is_a_guess)
}

/// A total or a single row must not take the place of the sheet that it is of.
fn is_question_on_sheet(cx: &Context, earlier: &Job, select: &Select, rows: &[Vec<Cell>]) -> bool {
    let was_a_list = earlier.query.as_deref().and_then(Select::parse).is_some_and(|it| it.lists_rows());
    let is_question = cx.scene.is_question() && cx.scene.verdict.intent != Intent::Extract;
    (was_a_list && !select.lists_rows())
        || (rows.len() == 2 && (is_question || select.adds_or_ranks() || rows[1].len() == 1))
}

/// "Who charged most?" may be about one bill or about all of each firm's. This is the other reading of the largest row.
fn most_in_all(data: &Data, select: &Select) -> Option<[Cell; 2]> {
    let ranked = select.order.strip_suffix(" DESC").filter(|_| select.limit == "1" && select.lists_rows())?;
    let name = data.tables[0].columns.iter().find(|column| column.kind == ColumnType::Text)?;
    let totals = select.of_its_rows(vec![quoted(&name.name), format!("sum({ranked})")]);
    let most = Select { groups: vec!["1".into()], order: "2 DESC".into(), limit: "1".into(), ..totals };
    table::query(&data.tables, &most.to_string()).ok()?.rows.pop()?.try_into().ok()
}

/// The column of each group's sum. A model groups rows even where one figure is asked for.
fn summed_groups(select: &Select) -> Option<usize> {
    let is_a_sum =
        |column: &String| column.to_lowercase().starts_with("sum(") && column.matches('(').count() == 1;
    let mut sums = (0..select.columns.len()).filter(|&at| is_a_sum(&select.columns[at]));
    sums.next().filter(|_| !select.groups.is_empty() && select.limit.is_empty() && sums.next().is_none())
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
        Intent::Chat | Intent::Lookup | Intent::Calculate | Intent::Summary | Intent::Classify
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
fn note_source(cx: &mut Context, answer: &Answer, select: &Select) {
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
    } else if *select != Select::whole_table() {
        cx.note(t!(cx.language, "from-documents", used = used, query = code(&answer.sql)));
    }
    for note in &answer.notes {
        cx.note(literal(&note.fact));
    }
}

/// The documents behind a list of rows or some of their groups, or else those that a total was taken over.
fn listed_files(data: &Data, answer: &Answer, select: &Select, column: &str) -> Vec<String> {
    let key = select.columns.first().filter(|_| !select.groups.is_empty());
    let with_files = select
        .with_column(column)
        .unwrap_or_else(|| select.of_its_rows(key.into_iter().cloned().chain([quoted(column)]).collect()));
    let mut rows = table::query(&data.tables, &with_files.to_string()).map(|it| it.rows).unwrap_or_default();
    if key.is_some() {
        rows.retain(|row| answer.rows.iter().any(|group| group.first() == row.first()));
    }
    rows.iter().filter_map(|row| Some(row.last()?.text()?.to_owned())).collect()
}

/// A row is checked by its file, and an amount means nothing without its currency, whatever has been selected.
fn with_sources(cx: &Context, data: &Data, file_column: &str, select: &Select) -> Option<Answer> {
    let currency = data.currencies.as_ref().map(|_| t!(cx.language, "column-currency"));
    let is_selected =
        |name: &str| select.columns.iter().any(|own| own == "*" || table::names_column(own, name));
    let mut lacking =
        currency.iter().map(String::as_str).chain([file_column]).filter(|name| !is_selected(name));
    let wider = lacking.try_fold(select.clone(), |select, name| select.with_column(name))?;
    table::query(&data.tables, &wider.to_string()).ok()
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
