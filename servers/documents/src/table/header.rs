//! Finds a table's header below any title, and names its columns.

use std::collections::HashSet;

use super::date::Date;
use super::number::{Number, is_placeholder};
use crate::Cell;

const SEARCHED_ROWS: usize = 30;
/// Labelled facts above a table, as in a bank statement, take no more rows than this.
const MAX_PREAMBLE_ROWS: usize = 10;

pub(super) struct Header {
    /// Blank where the file gives none.
    pub(super) names: Vec<String>,
    /// The row of names, or of the first data if there is none.
    pub(super) row: usize,
    pub(super) is_missing: bool,
}

impl Header {
    pub(super) fn find(rows: &[Vec<Cell>]) -> Option<Self> {
        let first = rows.iter().position(|row| filled(row) > 0)?;
        let top = &rows[..rows.len().min(first + SEARCHED_ROWS)];
        let width = top.iter().map(|row| filled(row)).max()?;
        let mut best = top.iter().position(|row| filled(row) * 2 > width || is_corner_header(row, width))?;
        for at in best + 1..top.len().min(best + MAX_PREAMBLE_ROWS + 1) {
            let is_widest = top[..at].iter().all(|row| filled(row) < filled(&top[at]));
            let is_apart =
                filled(&top[at - 1]) == 0 && filled(&top[at]) >= filled(&top[best]) && top[at] != top[best];
            let is_labels =
                !top[at].iter().any(|cell| is_value(cell) || cell.text().is_some_and(is_placeholder));
            if is_labels && (is_widest || is_apart) && labels_values(&top[at], &top[at + 1..]) {
                best = at;
            }
        }
        let (row, below) = (&top[best], &top[best + 1..]);
        let is_missing = row.iter().any(is_value) && !labels_values(row, below) && !is_periods(row, below);
        let above = best.checked_sub(1).map_or(&[][..], |at| &top[at]);
        Some(Self { names: if is_missing { Vec::new() } else { names(row, above) }, row: best, is_missing })
    }
}

pub(super) fn filled(row: &[Cell]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

/// Whether the row has only words, each over a column of numbers or dates, as "kg" or "$".
pub(super) fn is_units(row: &[Cell], below: &[Vec<Cell>]) -> bool {
    let below = &below[..below.len().min(SEARCHED_ROWS)];
    row.iter()
        .enumerate()
        .all(|(column, cell)| cell.is_empty() || (!is_value(cell) && is_mostly(below, column, is_value)))
}

fn is_date(cell: &Cell) -> bool {
    cell.text().and_then(Date::parse).is_some()
}

fn is_value(cell: &Cell) -> bool {
    Number::of(cell).is_some() || is_date(cell)
}

/// The column of labels often has no name of its own.
fn is_corner_header(row: &[Cell], width: usize) -> bool {
    filled(row) > 0 && filled(row) + 1 == width && row.first().is_some_and(Cell::is_empty)
}

/// Whether a word of the row stands over a column of numbers or dates.
fn labels_values(row: &[Cell], below: &[Vec<Cell>]) -> bool {
    let is_word = |cell: &Cell| cell.text().is_some_and(|text| !is_placeholder(text)) && !is_value(cell);
    (0..row.len()).any(|column| is_word(&row[column]) && is_mostly(below, column, is_value))
}

/// Whether the row's values are years or dates over columns of something else.
fn is_periods(row: &[Cell], below: &[Vec<Cell>]) -> bool {
    let is_year = |cell: &Cell| cell.to_string().parse().is_ok_and(|year: u32| (1900..=2100).contains(&year));
    let is_period = |cell: &Cell| is_year(cell) || is_date(cell);
    (0..row.len()).all(|column| {
        !is_value(&row[column]) || (is_period(&row[column]) && !is_mostly(below, column, is_period))
    })
}

fn is_mostly(rows: &[Vec<Cell>], column: usize, test: impl Fn(&Cell) -> bool) -> bool {
    let cells: Vec<&Cell> =
        rows.iter().filter_map(|row| row.get(column)).filter(|cell| !cell.is_empty()).collect();
    cells.iter().filter(|cell| test(cell)).count() * 2 > cells.len()
}

/// Names that repeat or are blank take in the heading that spans them in the row above.
fn names(row: &[Cell], above: &[Cell]) -> Vec<String> {
    let tidy = |cell: &Cell| cell.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    let own: Vec<String> = row.iter().map(tidy).collect();
    if filled(above) < 2
        || own.iter().filter(|name| !name.is_empty()).collect::<HashSet<_>>().len() == own.len()
    {
        return own;
    }
    let mut group = String::new();
    let mut names = Vec::new();
    for (column, name) in own.iter().enumerate() {
        if let Some(heading) = above.get(column).filter(|cell| !cell.is_empty()) {
            group = tidy(heading);
        }
        names.push(if group == *name { group.clone() } else { format!("{group} {name}").trim().to_owned() });
    }
    names
}
