//! Mends the groups of a model's query.

use levpro_documents::table::{Select, Table};

use super::sql::Written;
use crate::context::Context;
use crate::words::Words;

/// Asked for a sum for each town, a model may group by the street too, and so gives no town's sum.
/// If the requests name some of the columns that the query groups by, it loses the others.
pub(super) fn as_asked(cx: &Context, tables: &[Table], written: Written) -> Written {
    let Some(mut select) = Select::parse(&written.answer.sql) else { return written };
    let earlier = cx.previous.iter().flat_map(|job| &job.requests);
    let said = Words::of(&Vec::from_iter(earlier.chain(&cx.job.requests).cloned()).join(" "));
    // A key's table counts, since "each boat" is told apart by boat.name.
    let (named, others): (Vec<String>, Vec<String>) =
        select.groups.iter().cloned().partition(|key| said.shares_any(&Words::of(&key.replace('_', " "))));
    // Elsewhere a key is likelier to be asked for in other words.
    let is_beside =
        |key: &str| table_of(key).is_some() && named.iter().any(|own| table_of(own) == table_of(key));
    let has_a_function = select.groups.iter().any(|key| key.contains('('));
    if others.is_empty() || has_a_function || !others.iter().all(|key| is_beside(key)) {
        return written;
    }
    select.columns.retain(|column| !others.contains(column));
    select.groups = named;
    Written::run(tables, &select.to_string(), written.chart).unwrap_or(written)
}

/// Figures that do not say whose they are get their groups' keys.
pub(super) fn labelled(tables: &[Table], written: Written) -> Written {
    let Some(mut select) = Select::parse(&written.answer.sql) else { return written };
    let is_bare =
        matches!(&select.columns[..], [only] if only.contains('(') && !select.groups.contains(only));
    let counts_columns = |clause: &String| clause.starts_with(char::is_numeric);
    if !is_bare
        || written.answer.rows.len() < 2
        || select.groups.iter().chain([&select.order]).any(counts_columns)
    {
        return written;
    }
    select.columns.splice(..0, select.groups.clone());
    Written::run(tables, &select.to_string(), written.chart).unwrap_or(written)
}

fn table_of(key: &str) -> Option<&str> {
    key.split_once('.').map(|(table, _)| table)
}
