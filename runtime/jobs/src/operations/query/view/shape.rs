//! Gives a query the columns, groups and order that a view shows.

use levpro_documents::table::{ColumnType, Select, Table, names_column, quoted};
use levpro_prompts::lead::{Measure, Shown};

use super::cells;
use crate::context::Context;
use crate::operations::query::plan;
use crate::subject;

/// With how many letters of a date each begins.
const PERIODS: [(&str, usize); 2] = [("month", "2031-05".len()), ("year", "2031".len())];

pub(super) fn is_period(name: &str) -> bool {
    PERIODS.iter().any(|(period, _)| *period == name)
}

/// `earlier` has its new conditions. `None` if it takes a query of the model's own.
pub(super) fn shown(cx: &Context, shown: &Shown, tables: &[Table], earlier: Select) -> Option<Select> {
    let column = |name: &str| cells::column(cx, tables, name).map(|column| quoted(&column.name));
    let is_grouped = !earlier.groups.is_empty();
    Some(match shown {
        Shown::Same | Shown::Files => earlier,
        Shown::Other => return None,
        // Of the totals for each town, "the highest" is a town.
        Shown::TopRows { count, is_highest, column: name } if is_grouped && is_measured(&earlier, name) => {
            Select { order: order(&measure_of(&earlier), *is_highest), limit: count.to_string(), ..earlier }
        }
        Shown::Sorted { is_descending, column: name } if is_grouped && earlier.limit.is_empty() => {
            let by = if is_measured(&earlier, name) { measure_of(&earlier) } else { "1".to_owned() };
            Select { order: order(&by, *is_descending), ..earlier }
        }
        // No phrase stands for litres times their price.
        _ if earlier.calculates() => return None,
        // In a table, "how many" may as well be the sum of a quantity.
        Shown::Measure { measure: Measure::Count, .. }
            if cx.job.plan.is_none() && earlier.adds_or_ranks() =>
        {
            return None;
        }
        // After one total, a new sheet may be of other totals.
        Shown::List
            if cx.job.plan.is_none()
                && plan::is_for_a_new_table(cx)
                && earlier.adds_or_ranks()
                && cx.previous.is_some_and(|job| subject::has_own_topic(cx, job)) =>
        {
            return None;
        }
        Shown::List => Select { limit: String::new(), ..listing(earlier) },
        Shown::AddColumn => with_new_fields(cx, listing(earlier))?,
        Shown::ReplaceColumn(name) => {
            let wider = with_new_fields(cx, listing(earlier)).filter(|_| cx.job.plan.is_some())?;
            return self::shown(cx, &Shown::RemoveColumn(name.clone()), tables, wider);
        }
        Shown::RemoveColumn(name) => {
            let mut select = listing(earlier);
            if select.columns == ["*"] {
                select.columns = tables.first()?.columns.iter().map(|column| quoted(&column.name)).collect();
            }
            select.columns.retain(|own| !names_column(own, name));
            select
        }
        Shown::Sorted { column: name, is_descending } => {
            Select { order: order(&column(name)?, *is_descending), limit: String::new(), ..listing(earlier) }
        }
        Shown::TopRows { count, column: name, is_highest } => {
            let whole = earlier.of_its_rows(vec!["*".to_owned()]);
            Select { order: order(&column(name)?, *is_highest), limit: count.to_string(), ..whole }
        }
        // The total of the three dearest is of those three.
        Shown::Measure { .. } if earlier.lists_rows() && !["", "1"].contains(&&*earlier.limit) => {
            let source = format!("({})", Select { columns: vec!["*".to_owned()], ..earlier });
            return self::shown(cx, shown, tables, Select { source, ..Select::whole_table() });
        }
        Shown::Measure { measure, per: None, .. } => {
            earlier.of_its_rows(vec![aggregate(cx, tables, measure)?])
        }
        Shown::Measure { measure, per: Some(per), .. } => grouped(cx, tables, &earlier, per, measure)?,
        Shown::TopGroup { per, measure, is_highest } => {
            let groups = grouped(cx, tables, &earlier, per, measure)?;
            Select { order: order(&measure_of(&groups), *is_highest), limit: "1".to_owned(), ..groups }
        }
    })
}

/// The query itself if it lists rows, and else all of the rows that it has added up.
fn listing(earlier: Select) -> Select {
    if earlier.lists_rows() { earlier } else { earlier.of_its_rows(vec!["*".to_owned()]) }
}

/// `None` for a table's own columns, of which only the model can say which is meant.
fn with_new_fields(cx: &Context, mut select: Select) -> Option<Select> {
    if select.columns != ["*"] {
        let known = cx.previous?.plan.as_ref()?;
        let added = cx.job.plan.as_ref()?.fields.iter().filter(|field| known.field(&field.name).is_none());
        let added = Vec::from_iter(added.map(|field| quoted(&field.name)));
        select.columns =
            if added.is_empty() { vec!["*".to_owned()] } else { [select.columns, added].concat() };
    }
    Some(select)
}

fn grouped(cx: &Context, tables: &[Table], rows: &Select, per: &str, measure: &Measure) -> Option<Select> {
    let key = match cells::column(cx, tables, per) {
        Some(column) if column.kind != ColumnType::Date || !is_period(per) => quoted(&column.name),
        _ => {
            let (period, length) = PERIODS.into_iter().find(|(period, _)| *period == per)?;
            let dates = cells::columns(cx, tables).find(|column| column.kind == ColumnType::Date)?;
            format!("substr(date({}), 1, {length}) AS {period}", quoted(&dates.name))
        }
    };
    Some(Select {
        groups: vec!["1".to_owned()],
        ..rows.of_its_rows(vec![key, aggregate(cx, tables, measure)?])
    })
}

fn aggregate(cx: &Context, tables: &[Table], measure: &Measure) -> Option<String> {
    let (function, name) = match measure {
        Measure::Count => return Some("count(*)".to_owned()),
        Measure::Total(name) => ("sum", name),
        Measure::Average(name) => ("avg", name),
    };
    let column = cells::column(cx, tables, name).filter(|column| column.kind == ColumnType::Number)?;
    Some(format!("{function}({})", quoted(&column.name)))
}

/// What a query gives of each group, or ranks the groups by.
fn measure_of(groups: &Select) -> String {
    match groups.order.rfind(')') {
        Some(end) if groups.columns.len() == 1 => groups.order[..=end].to_owned(),
        _ => groups.columns.len().to_string(),
    }
}

fn is_measured(groups: &Select, column: &str) -> bool {
    let mut measures = groups.columns.iter().skip(1).chain([&groups.order]);
    measures.any(|it| names_column(it, column) || names_column(it, "count"))
}

/// A row with no value is neither the highest nor the lowest.
fn order(by: &str, is_descending: bool) -> String {
    format!("{by} {}", if is_descending { "DESC" } else { "NULLS LAST" })
}
