//! A model joins on any two columns of numbers. Such a query runs, and its result looks right.

use std::sync::LazyLock;

use levpro_documents::table::{self, Column, ColumnType, Link, Table};
use regex::Regex;

static EQUATION: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let column = r#"("[^"]+"|\w+)\.("[^"]+"|\w+)"#;
    Regex::new(&format!("{column} = {column}")).ok()
});

/// The first equation between two tables whose columns of numbers have neither their name nor their values in common.
pub(super) fn unfounded<'a>(tables: &[Table], sql: &'a str) -> Option<&'a str> {
    let place = |table: &str, column: &str| {
        let at = tables.iter().position(|own| own.name.eq_ignore_ascii_case(table.trim_matches('"')))?;
        let mut columns = tables[at].columns.iter();
        let is_it = |own: &Column| {
            own.kind == ColumnType::Number && own.name.eq_ignore_ascii_case(column.trim_matches('"'))
        };
        Some((at, columns.position(is_it)?))
    };
    let mut equations = EQUATION.as_ref()?.captures_iter(sql).peekable();
    equations.peek()?;
    let links = table::links(tables);
    equations.find_map(|found| {
        let (one, other) = (place(&found[1], &found[2])?, place(&found[3], &found[4])?);
        let is_linked =
            links.iter().any(|&Link { from, to }| [(from, to), (to, from)].contains(&(one, other)));
        let is_founded = is_linked || one.0 == other.0 || found[2].eq_ignore_ascii_case(&found[4]);
        (!is_founded && !links.is_empty()).then(|| found.get_match().as_str())
    })
}
