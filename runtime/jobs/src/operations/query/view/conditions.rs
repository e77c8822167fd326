//! Writes a view's filters as conditions, and joins them to those of the query before.

use levpro_documents::table::{self, ColumnType, Select, Table, names_column, quoted};
use levpro_prompts::lead::{Effect, Filter, Range, Shown, Test, View};
use levpro_search::listing::split_path;

use super::{cells, period};
use crate::context::Context;
use crate::{Job, markdown};

/// The column that says of each row whether the job's last table has it.
pub(super) fn found_column(cx: &Context) -> Option<String> {
    let path = cx.job.tables.last().filter(|_| cx.job.is_matched)?;
    Some(t!(cx.language, "column-found", name = split_path(path).1))
}

fn on_match(cx: &Context, is_found: bool) -> Option<String> {
    Some(format!("{} = '{}'", quoted(&found_column(cx)?), if is_found { "yes" } else { "no" }))
}

pub(in crate::operations::query) fn seeks_only_missing(cx: &Context, select: &Select) -> bool {
    on_match(cx, false).is_some_and(|missing| select.conditions == [missing])
}

/// Whether the view picks only by the match, and just as this job has.
pub(in crate::operations) fn only_repeats(cx: &Context, view: &View, job: &Job) -> bool {
    let [Filter { effect: Effect::Only, test: Test::IsFound(is_found) }] = view.filters[..] else {
        return false;
    };
    let conditions = job.query.as_deref().and_then(Select::parse).unwrap_or_default().conditions;
    on_match(cx, is_found).is_some_and(|own| conditions.contains(&own))
        && !matches!(view.shown, Shown::TopRows { .. })
}

/// `None` if a filter does not fit the tables.
pub(super) fn merged(
    cx: &mut Context,
    filters: &[Filter],
    tables: &[Table],
    earlier: &Select,
) -> Option<Vec<String>> {
    let count = |conditions: &[&String]| {
        let conditions = conditions.iter().map(|it| (*it).clone()).collect();
        let sql = Select { conditions, ..earlier.of_its_rows(vec!["count(*)".to_owned()]) }.to_string();
        table::query(tables, &sql).ok().and_then(|answer| answer.rows.first()?.first()?.number())
    };
    // One that no longer runs was on a table that has been replaced.
    let mut kept = Vec::from_iter(earlier.conditions.iter().filter(|it| count(&[it]).is_some()).cloned());
    let mut added = Vec::<String>::new();
    for filter in filters {
        if filter.test == Test::Any {
            kept.clear();
            continue;
        }
        let filter = as_swap(cx, filter, tables, &kept, count).unwrap_or_else(|| filter.clone());
        let own = condition(cx, &filter.test, tables)?;
        let is_alike = |other: &str| topic(cx, tables, other) == topic(cx, tables, &own);
        match filter.effect {
            Effect::Restore => {
                kept.iter_mut()
                    .filter(|other| is_alike(other))
                    .for_each(|other| *other += &format!(" OR {own}"));
                kept.retain(|other| count(&[other]) < count(&[]));
            }
            Effect::Without => {
                let own = format!("({own}) IS NOT TRUE");
                kept.retain(|other| !is_alike(other) || count(&[other, &own]) > Some(0.0));
                added.push(own);
            }
            // "And May?" takes the place of "only April", and "over 50" that of "over 100". "Before June" narrows "since March".
            Effect::Only => {
                let narrows = |other: &String| {
                    let both = count(&[other, &own]);
                    both > Some(0.0) && both < count(&[other])
                };
                kept.retain(|other| !is_alike(other) || narrows(other));
                // No row is of "April and May" at once.
                match added.iter_mut().find(|other| is_alike(other) && count(&[other, &own]) == Some(0.0)) {
                    Some(other) => *other += &format!(" OR {own}"),
                    None => added.push(own),
                }
            }
        }
    }
    Some([kept, added].concat())
}

/// For "not Ada, I meant Bo" a model may remove both. But Bo's rows are not among those that were picked, and Ada's are all of them.
fn as_swap(
    cx: &Context,
    filter: &Filter,
    tables: &[Table],
    kept: &[String],
    count: impl Fn(&[&String]) -> Option<f64>,
) -> Option<Filter> {
    let (Effect::Without, Test::Words(words)) = (filter.effect, &filter.test) else { return None };
    let picked = |word: &String| {
        let own = cells::condition(cx, tables, word)?;
        count(&Vec::from_iter(kept.iter().chain([&own])))
    };
    let all = count(&Vec::from_iter(kept));
    let others = Vec::from_iter(words.iter().filter(|word| picked(word) == Some(0.0)).cloned());
    (!others.is_empty() && words.iter().any(|word| picked(word) == all))
        .then_some(Filter { effect: Effect::Only, test: Test::Words(others) })
}

fn condition(cx: &mut Context, test: &Test, tables: &[Table]) -> Option<String> {
    Some(match test {
        Test::Any => "TRUE".to_owned(),
        Test::Words(words) => {
            let each = words.iter().map(|word| cells::condition(cx, tables, word));
            each.collect::<Option<Vec<_>>>()?.join(" OR ")
        }
        Test::Number { column, range } => {
            let name = quoted(&cells::column(cx, tables, column)?.name);
            match range {
                Range::At(figure) => format!("{name} = {figure}"),
                Range::Over(figure) => format!("{name} > {figure}"),
                Range::Under(figure) => format!("{name} < {figure}"),
                Range::AtLeast(figure) => format!("{name} >= {figure}"),
                Range::AtMost(figure) => format!("{name} <= {figure}"),
                Range::Between(low, high) => format!("{name} BETWEEN {low} AND {high}"),
            }
        }
        Test::Date { column, range } => {
            let column = cells::column(cx, tables, column)?;
            let unclear = Vec::from_iter(period::unclear(column));
            if !unclear.is_empty() {
                cx.note(t!(cx.language, "unclear-dates", dates = markdown::paths(&unclear)));
            }
            period::condition(column, *range)?
        }
        Test::IsFound(is_found) => on_match(cx, *is_found)?,
    })
}

/// The column of figures, dates or matches that a condition is on. All conditions on words count as one topic.
fn topic<'a>(cx: &Context, tables: &'a [Table], condition: &str) -> Option<&'a str> {
    let found = found_column(cx);
    let mut columns =
        tables.iter().flat_map(|table| &table.columns).filter(|it| names_column(condition, &it.name));
    let column = columns.find(|it| it.kind != ColumnType::Text || Some(&it.name) == found.as_ref());
    column.map(|column| column.name.as_str())
}
