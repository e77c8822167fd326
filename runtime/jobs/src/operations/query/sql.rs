//! Has the model write a query, and again if it fails or its result is suspect.

use std::collections::HashSet;

use levpro_documents::Cell;
use levpro_documents::table::{self, Answer, Select, Table, quoted};
use levpro_prompts::hints;
use levpro_prompts::lead::{Attempts, Form, Query, QueryKind, Relation};
use levpro_search::listing::split_path;

use super::{groups, joins, strays, values};
use crate::context::{Context, Stop};

const MAX_TOKENS: u32 = 250;
const ATTEMPTS: usize = 2;
/// Nobody wants a longer list of numbers with no labels.
const MAX_BARE_NUMBERS: usize = 12;

/// A query that has run.
pub(super) struct Written {
    pub(super) answer: Answer,
    pub(super) chart: Option<&'static str>,
}

impl Written {
    pub(super) fn run(tables: &[Table], sql: &str, chart: Option<&'static str>) -> Result<Self, String> {
        let answer = table::query(tables, sql).map_err(|error| error.to_string())?;
        Ok(Self { answer, chart })
    }

    pub(super) fn adds_up(&self) -> bool {
        Select::parse(&self.answer.sql).is_some_and(|select| !select.lists_rows() && select.adds_or_ranks())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.answer.rows_used == Some(0) || self.answer.rows.iter().flatten().all(Cell::is_empty)
    }
}

/// `None` if SQL did not do it.
pub(super) async fn write(
    cx: &mut Context<'_>,
    tables: &[Table],
    file_column: Option<&str>,
    kind: QueryKind,
) -> Result<Option<Written>, Stop> {
    let form = form(cx, tables, file_column, kind);
    // A join has more ways to fail, and each error names its cause.
    let (mut attempts, mut best) = (Attempts::new(form, ATTEMPTS + usize::from(tables.len() > 1)), None);
    while let Some(reply) = attempts.next(|form| cx.try_fill(form, MAX_TOKENS)).await? {
        let reply = reply.replace('\n', " ");
        let Some(query) = Query::read(&reply) else { break };
        let query = query.with_chart_named_in(&cx.scene.message);
        let outcome = match joins::unfounded(tables, query.sql) {
            Some(equation) => Err(hints::no_such_join(equation)),
            None => Written::run(tables, query.sql, query.chart),
        };
        let feedback = match outcome {
            Ok(written) => {
                let written = groups::as_asked(cx, tables, values::placed(tables, written));
                let written = groups::labelled(tables, written);
                // Asked again, a model finds rows by asking something else. Of documents, it has seen how all are spelt.
                let is_final = written.is_empty() && (cx.job.plan.is_some() || cx.job.is_matched);
                let doubt = if is_final || best.is_some() {
                    None
                } else {
                    doubt(cx, tables, &written, file_column.is_some())
                };
                best = Some(written);
                let Some(doubt) = doubt else { break };
                doubt
            }
            // Among several tables, a model loses sight of the request.
            Err(error) if tables.len() > 1 => {
                format!("{}\n{}", hints::try_again(&error), hints::request(&cx.scene.message))
            }
            Err(error) => hints::try_again(&error),
        };
        attempts.reject(feedback);
    }
    Ok(best.and_then(|written| match strays::without(cx, &written.answer.sql) {
        Some(founded) => Written::run(tables, &founded.to_string(), written.chart).ok(),
        None => Some(written),
    }))
}

/// The positions of the rows that a query picks.
pub(in crate::operations) fn pick_rows(
    cx: &mut Context,
    table: &Table,
    select: &Select,
) -> Result<Vec<usize>, Stop> {
    let numbers = Select { columns: vec!["rowid".to_owned()], ..select.clone() };
    let numbered = table::query(std::slice::from_ref(table), &numbers.to_string());
    let numbered = numbered.map_err(|_| Stop::Declined(t!(cx.language, "no-query")))?;
    let numbers = numbered.rows.iter().filter_map(|row| row.first()?.number());
    let rows = Vec::from_iter(
        numbers.filter_map(|number| (number as usize).checked_sub(1)).filter(|row| *row < table.row_count()),
    );
    if rows.len() < table.row_count() {
        cx.note(t!(
            cx.language,
            "picked-rows",
            rows = rows.len(),
            total = table.row_count(),
            query = crate::markdown::code(&select.to_string())
        ));
    }
    Ok(rows)
}

fn form(cx: &Context, tables: &[Table], file_column: Option<&str>, kind: QueryKind) -> Form {
    // Shown the paths, a model judges a document by its name.
    if let ([only], Some(hidden)) = (tables, file_column) {
        let mut shown = only.filtered(|_| true);
        shown.columns.retain(|column| column.name != hidden);
        return form(cx, &[shown], None, kind);
    }
    let earlier = cx.previous.map(|job| job.requests.join(". ")).unwrap_or_default();
    let about = format!("{} {earlier}", cx.scene.message);
    let mut lines = vec![match tables {
        [only] => only.schema(&about),
        _ => table::outline(tables, &about),
    }];
    lines.extend(cx.scene.briefing.iter().cloned());
    let mut message = cx.scene.message.clone();
    match cx.previous.and_then(|job| job.query.as_ref()) {
        Some(sql) => lines.push(hints::previous_query(&earlier, sql)),
        None if cx.relation == Relation::Correction => message = cx.job.requests.join(". "),
        None => {}
    }
    let [only] = tables else {
        lines.push(hints::request(&message));
        return Form::join(&cx.scene.instructions, lines.join("\n"));
    };
    // A model would take the words and digits of the file's name for a condition.
    if let ([path], None) = (&cx.job.tables[..], &cx.job.plan) {
        message = message.replace(path, "t").replace(split_path(path).1, "t");
    }
    lines.push(hints::request(&message));
    let columns = Vec::from_iter(only.columns.iter().map(|column| quoted(&column.name)));
    let has_dates = only.columns.iter().any(|column| column.kind == table::ColumnType::Date);
    Form::query(&cx.scene.instructions, lines.join("\n"), &columns, has_dates, kind)
}

/// Why the query should be written again, if it should.
fn doubt(cx: &Context, tables: &[Table], written: &Written, is_of_documents: bool) -> Option<String> {
    let (sql, Answer { rows, columns, .. }) = (written.answer.sql.to_lowercase(), &written.answer);
    let different = || HashSet::<String>::from_iter(rows.iter().map(|row| format!("{row:?}"))).len();
    let most_bare = if is_of_documents || sql.contains("group by") { 1 } else { MAX_BARE_NUMBERS };
    let is_unsummed =
        sql.contains("group by") && sql.split(" from ").next().is_some_and(|it| !it.contains('('));
    let number = rows.first().and_then(|row| row.iter().rposition(|cell| cell.number().is_some()));
    if written.is_empty() {
        Some(hints::NO_ROWS.to_owned())
    } else if let Some(name) = strays::find(cx, &written.answer.sql).filter(|_| !is_of_documents) {
        Some(hints::not_asked_for(name, &cx.scene.message))
    } else if let Some(name) = counted_quantity(&cx.scene.message, tables, &sql) {
        Some(hints::counted_rows(&quoted(name)))
    } else if written.chart.is_some() {
        None
    // Asked who has the most, a model may seek the row with the most. Then the same name comes up again and again.
    } else if (sql.contains("max(") || sql.contains("min(")) && different() < rows.len() {
        Some(hints::REPEATED_ROWS.to_owned())
    // SQLite would give the number of any one row of each group.
    } else if let Some(at @ 1..) = number
        && is_unsummed
    {
        Some(hints::unsummed_groups(&quoted(&columns[at])))
    } else if rows.iter().filter(|row| matches!(row[..], [Cell::Number(_)])).count() > most_bare {
        Some(hints::BARE_NUMBERS.to_owned())
    } else {
        None
    }
}

/// "How many trays?" is the sum of a column of that name, where a model counts its rows. `sql` is in lower case.
fn counted_quantity<'a>(message: &str, tables: &'a [Table], sql: &str) -> Option<&'a str> {
    let message = message.to_lowercase();
    let is_only_counted = |name: &str| {
        let (before, rest) = sql.split_once("count(")?;
        let others = format!("{before} {}", rest.split_once(')')?.1);
        let is_used = table::names_column(&others, name);
        Some(!is_used && message.split(|letter: char| !letter.is_alphanumeric()).any(|word| word == name))
    };
    let numbers =
        tables.iter().flat_map(|table| &table.columns).filter(|it| it.kind == table::ColumnType::Number);
    numbers
        .map(|column| column.name.as_str())
        .find(|name| is_only_counted(&name.to_lowercase()) == Some(true))
}
