//! Gives a column one type, and its cells one spelling.

use std::collections::BTreeSet;

use super::Note;
use super::date::{Date, DateOrder};
use super::number::{DecimalMark, Number, is_code, is_currency, is_placeholder};
use crate::Cell;

/// The share of its cells that make a column one of numbers, or of dates.
const TYPED_SHARE: f64 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnType {
    Text,
    Number,
    Date,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub kind: ColumnType,
    pub cells: Vec<Cell>,
    /// The currency or unit that was taken off its numbers.
    pub(super) unit: String,
    /// What a query that reads it must be told.
    pub(super) notes: Vec<Note>,
}

/// How to read a spelling that has two meanings.
#[derive(Clone, Copy)]
pub(super) enum Convention<T> {
    Known(T),
    Assumed(T),
}

impl<T: Copy + PartialEq> Convention<T> {
    /// What the spellings prove, if they agree. Without any, this stands.
    pub(super) fn given(self, mut proofs: impl Iterator<Item = T>) -> Self {
        let Some(first) = proofs.next() else { return self };
        if proofs.all(|proof| proof == first) { Self::Known(first) } else { Self::Assumed(first) }
    }

    pub(super) fn is_known(self) -> bool {
        matches!(self, Self::Known(_))
    }

    pub(super) fn get(self) -> T {
        let (Self::Known(value) | Self::Assumed(value)) = self;
        value
    }
}

impl Column {
    pub(super) fn new(
        name: String,
        cells: Vec<Cell>,
        mark: Convention<DecimalMark>,
        order: Convention<DateOrder>,
    ) -> Self {
        let mut column = Self { name, kind: ColumnType::Text, cells, unit: String::new(), notes: Vec::new() };
        if let Some(values) = column.as_numbers(mark) {
            column.convert(ColumnType::Number, values);
        } else if let Some(values) = column.as_dates(order) {
            column.convert(ColumnType::Date, values);
        } else {
            column.cells = column.cells.iter().map(|cell| Cell::from_text(&cell.to_string())).collect();
        }
        column
    }

    /// Its type is known beforehand. Most of the world puts the day first, so that is assumed where no date proves it.
    pub fn of_type(name: String, kind: ColumnType, cells: Vec<Cell>) -> Self {
        let mut column = Self { name, kind, cells, unit: String::new(), notes: Vec::new() };
        if kind == ColumnType::Date {
            let proofs = column.cells.iter().filter_map(|cell| Date::parse(cell.text()?)?.order());
            match column.as_dates(Convention::Assumed(DateOrder::DayFirst).given(proofs)) {
                Some(values) => column.convert(kind, values),
                None => column.kind = ColumnType::Text,
            }
        }
        column
    }

    fn as_numbers(&mut self, mark: Convention<DecimalMark>) -> Option<Vec<Cell>> {
        let numbers: Vec<_> = self.cells.iter().map(Number::of).collect();
        if !self.is_mostly(numbers.iter().flatten().count())
            || self.cells.iter().filter_map(Cell::text).any(is_code)
        {
            return None;
        }
        let mut units: BTreeSet<&str> = numbers.iter().flatten().map(|number| number.unit).collect();
        if units.iter().any(|unit| is_currency(unit)) {
            units.remove("");
        }
        if units.len() > 1 {
            let units: Vec<&str> =
                units.iter().map(|unit| if unit.is_empty() { "none" } else { unit }).take(5).collect();
            self.notes.push(
                format!(
                    "\"{}\" mixes units ({}), so it is text and cannot be added or compared.",
                    self.name,
                    units.join(", ")
                )
                .into(),
            );
            return None;
        }
        let values: Vec<Cell> = numbers
            .iter()
            .map(|number| {
                number.as_ref().and_then(|number| number.value(mark.get())).map_or(Cell::Empty, Cell::Number)
            })
            .collect();
        let doubt = numbers.iter().position(|number| number.as_ref().is_some_and(Number::is_ambiguous));
        self.unit = units.into_iter().collect();
        if let (Convention::Assumed(mark), Some(row)) = (mark, doubt) {
            let other = if mark == DecimalMark::Point { "," } else { "." };
            self.note_doubt(row, &values[row], &format!("decimal to \"{other}\""));
        }
        Some(values)
    }

    fn as_dates(&mut self, order: Convention<DateOrder>) -> Option<Vec<Cell>> {
        let dates: Vec<_> = self.cells.iter().map(|cell| cell.text().and_then(Date::parse)).collect();
        if !self.is_mostly(dates.iter().flatten().count()) {
            return None;
        }
        let values: Vec<Cell> = dates
            .iter()
            .map(|date| {
                date.as_ref().and_then(|date| date.value(order.get())).map_or(Cell::Empty, Cell::Text)
            })
            .collect();
        let doubt = dates.iter().position(|date| date.as_ref().is_some_and(Date::is_ambiguous));
        if let (Convention::Assumed(order), Some(row)) = (order, doubt) {
            let other = if order == DateOrder::DayFirst { "month-first" } else { "day-first" };
            self.note_doubt(row, &values[row], &format!("dates to \"{other}\""));
        }
        Some(values)
    }

    fn note_doubt(&mut self, row: usize, value: &Cell, setting: &str) {
        self.notes.push(Note::with_advice(
            format!("\"{}\" is ambiguous: {} was read as {value}.", self.name, self.cells[row]),
            format!("If that is wrong, set {setting}."),
        ));
    }

    fn is_mostly(&self, count: usize) -> bool {
        count > 0
            && count as f64 >= TYPED_SHARE * self.cells.iter().filter(|cell| has_value(cell)).count() as f64
    }

    /// SQLite sorts text above every number, so a stray word would pass any `>`. It is left out, and named.
    fn convert(&mut self, kind: ColumnType, values: Vec<Cell>) {
        let pairs = self.cells.iter().zip(&values);
        let strays: Vec<&Cell> =
            pairs.filter(|(cell, value)| value.is_empty() && has_value(cell)).map(|(cell, _)| cell).collect();
        if !strays.is_empty() {
            let examples: Vec<String> =
                strays.iter().take(3).map(|cell| format!("'{:.40}'", cell.to_string())).collect();
            let what = if kind == ColumnType::Date { "dates" } else { "numbers" };
            self.notes.push(
                format!(
                    "Cells of \"{}\" that are not {what} count as empty ({}): {}.",
                    self.name,
                    strays.len(),
                    examples.join(", ")
                )
                .into(),
            );
        }
        (self.kind, self.cells) = (kind, values);
    }

    /// Up to `limit` different values, in the order in which they come.
    pub fn distinct(&self, limit: usize) -> Vec<&Cell> {
        let mut found = Vec::new();
        for cell in &self.cells {
            if found.len() == limit {
                break;
            }
            if !cell.is_empty() && !found.contains(&cell) {
                found.push(cell);
            }
        }
        found
    }
}

fn has_value(cell: &Cell) -> bool {
    !cell.is_empty() && !cell.text().is_some_and(is_placeholder)
}
