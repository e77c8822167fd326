//! Mends a query that finds no row for a word which the tables have. Told of that, a model would write another query.

use std::sync::LazyLock;

use levpro_documents::Cell;
use levpro_documents::table::{Column, Table, quoted};
use regex::{Captures, Regex};

use super::sql::Written;

/// A column, perhaps with its table, and the words that it is compared with.
static COMPARISON: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"((?:(?:"[^"]+"|\w+)\.)?(?:"[^"]+"|\w+)) (?:=|LIKE) '%?([\p{L} ]{3,})%?'"#).ok()
});

pub(super) fn placed(tables: &[Table], written: Written) -> Written {
    let Some(pattern) = COMPARISON.as_ref().filter(|_| written.is_empty()) else { return written };
    let sql = pattern.replace_all(&written.answer.sql, |found: &Captures| {
        let (sought_in, value) = (&found[1], &found[2]);
        let holds = |column: &&Column| column.cells.iter().filter_map(Cell::text).any(|cell| cell == value);
        match Vec::from_iter(tables.iter().flat_map(|table| &table.columns).filter(holds))[..] {
            // A user says "owl" where the table has "Barn owl".
            [] => format!("{sought_in} LIKE '%{value}%'"),
            [only] if !sought_in.contains(&only.name) => format!("{} = '{value}'", quoted(&only.name)),
            _ => found[0].to_owned(),
        }
    });
    match Written::run(tables, &sql, written.chart) {
        Ok(mended) if !mended.is_empty() => mended,
        _ => written,
    }
}
