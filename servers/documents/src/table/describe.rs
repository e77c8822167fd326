//! What a model needs to know of a table to write a query.

use std::collections::HashSet;

use super::report::NOTE;
use super::{Column, ColumnType, Table, quoted, sql};
use crate::Cell;

/// A column with no more values than this is shown whole.
const FEW_VALUES: usize = 12;
const SAMPLES: usize = 3;

impl Table {
    /// The columns with sample values, and every note.
    pub fn describe(&self) -> String {
        let notes = self.columns.iter().flat_map(|column| &column.notes).chain(&self.notes);
        notes.fold(self.schema(""), |text, note| format!("{text}\n{NOTE}{note}"))
    }

    /// The columns with sample values. Values that `question` speaks of come first, so that they are spelt right.
    pub fn schema(&self, question: &str) -> String {
        let question = question.to_lowercase();
        let lines: Vec<String> = self.columns.iter().map(|column| line(column, &question)).collect();
        format!("Table t has {} rows. Columns:\n{}", self.row_count(), lines.join("\n"))
    }
}

/// The names in a [`Table::schema`], in their quotes.
pub fn column_names(schema: &str) -> Vec<String> {
    let lines = schema.lines().filter(|line| line.starts_with('"'));
    lines.filter_map(|line| Some(sql::tokens(line).next()?.as_str().to_owned())).collect()
}

fn line(column: &Column, question: &str) -> String {
    let name = quoted(&column.name);
    let literals = |cells: &[&Cell]| cells.iter().map(|cell| literal(cell)).collect::<Vec<_>>().join(", ");
    match column.kind {
        ColumnType::Number if column.unit.is_empty() => {
            format!("{name} number, like {}", literals(&column.distinct(SAMPLES)))
        }
        ColumnType::Number => {
            format!("{name} number in {}, like {}", column.unit, literals(&column.distinct(SAMPLES)))
        }
        ColumnType::Date => {
            let dates = || column.cells.iter().filter_map(Cell::text);
            format!(
                "{name} date, from '{}' to '{}'",
                dates().min().unwrap_or_default(),
                dates().max().unwrap_or_default()
            )
        }
        ColumnType::Text => {
            let values = column.distinct(FEW_VALUES + 1);
            let is_short =
                values.iter().filter_map(|cell| cell.text()).map(|text| text.chars().count()).sum::<usize>()
                    <= 160;
            if values.len() <= FEW_VALUES && is_short {
                return format!("{name} text, one of {}", literals(&values));
            }
            let mut samples: Vec<&Cell> = Vec::new();
            let asked = column
                .cells
                .iter()
                .filter(|cell| cell.text().is_some_and(|text| is_spoken_of(text, question)));
            for cell in asked.chain(values) {
                if samples.len() < SAMPLES && !samples.contains(&cell) {
                    samples.push(cell);
                }
            }
            // Values that repeat call for GROUP BY.
            let different: HashSet<&str> = column.cells.iter().filter_map(Cell::text).collect();
            let repeats = if different.len() * 2 <= column.cells.len() { " that repeats" } else { "" };
            format!("{name} text{repeats}, like {}", literals(&samples))
        }
    }
}

/// Whether the question has the first words of the value, give or take an ending.
fn is_spoken_of(value: &str, question: &str) -> bool {
    if question.is_empty() {
        return false;
    }
    let value = value.to_lowercase();
    let mut words = value
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| word.chars().count() > 2)
        .take(2)
        .peekable();
    let stem =
        |word: &str| word.chars().take(word.chars().count().saturating_sub(2).max(4)).collect::<String>();
    words.peek().is_some() && words.all(|word| question.contains(&stem(word)))
}

fn literal(cell: &Cell) -> String {
    match cell.text() {
        Some(text) if text.chars().count() > 50 => {
            format!("'{:.40}…'", text.replace('\'', "''").replace('\n', " "))
        }
        Some(text) => format!("'{}'", text.replace('\'', "''").replace('\n', " ")),
        None => cell.to_string(),
    }
}
