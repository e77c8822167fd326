//! What a model needs to know of tables to write a query.

use std::collections::HashSet;

use super::report::NOTE;
use super::{Column, ColumnType, Table, identifier, links, quoted};
use crate::Cell;

/// A column with no more values than this is shown whole.
const FEW_VALUES: usize = 12;
const SAMPLES: usize = 3;

/// Each table's columns with sample values, every note, and the columns by which tables can be joined.
pub fn describe(tables: &[Table]) -> String {
    let mut parts = Vec::new();
    for (position, table) in tables.iter().enumerate() {
        let name = match (position, tables.len()) {
            (_, 1) => "t".to_owned(),
            (0, _) => format!("t, or {},", identifier(&table.name)),
            _ => identifier(&table.name),
        };
        let notes = table.columns.iter().flat_map(|column| &column.notes).chain(&table.notes);
        parts.push(notes.fold(table.schema_as(&name, ""), |text, note| format!("{text}\n{NOTE}{note}")));
    }
    parts.extend(joins(tables));
    parts.join("\n\n")
}

/// Several tables in few tokens: their columns, how they join, and the values that `question` speaks of.
pub fn outline(tables: &[Table], question: &str) -> String {
    let question = question.to_lowercase();
    let column = |column: &Column| {
        let name = identifier(&column.name);
        let texts = || column.cells.iter().filter(|cell| cell.text().is_some());
        let mut samples: Vec<&Cell> = Vec::new();
        for cell in texts().filter(|cell| cell.text().is_some_and(|text| is_spoken_of(text, &question))) {
            if samples.len() < SAMPLES && !samples.contains(&cell) {
                samples.push(cell);
            }
        }
        // A status or a kind is asked for in other words than the table's.
        let values = column.distinct(SAMPLES + 2);
        if column.kind == ColumnType::Text
            && values.len() <= SAMPLES + 1
            && values.len() * 2 <= texts().count()
        {
            samples = values;
        }
        if samples.is_empty() {
            samples.extend(texts().take(1));
        }
        match &samples[..] {
            [] => name,
            samples => {
                format!("{name} [{}]", Vec::from_iter(samples.iter().map(|cell| literal(cell))).join(", "))
            }
        }
    };
    let table = |table: &Table| {
        format!(
            "{}({})",
            identifier(&table.name),
            Vec::from_iter(table.columns.iter().map(column)).join(", ")
        )
    };
    Vec::from_iter(tables.iter().map(table).chain(joins(tables))).join("\n")
}

fn joins(tables: &[Table]) -> Option<String> {
    let name = |(table, column): (usize, usize)| {
        format!("{}.{}", identifier(&tables[table].name), identifier(&tables[table].columns[column].name))
    };
    let pairs =
        Vec::from_iter(links(tables).iter().map(|link| format!("{} = {}", name(link.from), name(link.to))));
    (!pairs.is_empty()).then(|| format!("Joins: {}", pairs.join(", ")))
}

impl Table {
    /// The columns of `t` with sample values. Values that `question` speaks of come first, so that they are spelt right.
    pub fn schema(&self, question: &str) -> String {
        self.schema_as("t", question)
    }

    fn schema_as(&self, name: &str, question: &str) -> String {
        let question = question.to_lowercase();
        let lines: Vec<String> = self.columns.iter().map(|column| line(column, &question)).collect();
        format!("Table {name} has {} rows. Columns:\n{}", self.row_count(), lines.join("\n"))
    }
}

fn line(column: &Column, question: &str) -> String {
    let (name, is_blank) = (quoted(&column.name), column.cells.iter().all(Cell::is_empty));
    let literals = |cells: &[&Cell]| cells.iter().map(|cell| literal(cell)).collect::<Vec<_>>().join(", ");
    match column.kind {
        ColumnType::Number if is_blank => format!("{name} number"),
        ColumnType::Date if is_blank => format!("{name} date"),
        ColumnType::Text if is_blank => format!("{name} text"),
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
