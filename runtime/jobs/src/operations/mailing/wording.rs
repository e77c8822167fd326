//! A correction of what the letters say. "Holt's price is now 40" is for Holt alone, and outlasts later corrections.

use std::collections::{BTreeSet, HashMap};

use levpro_documents::Cell;
use levpro_documents::table::{Column, ColumnType, Table};

use super::template;
use crate::context::{Context, Stop};
use crate::subject;
use crate::words::{Words, is_outdone};

const MAX_WORDS_OF_A_NAME: usize = 5;

/// The template of one row's letter.
pub(super) fn of_row<'a>(cx: &'a Context, table: &Table, row: usize) -> &'a str {
    cx.job.own_templates.get(&key(table, row)).or(cx.job.template.as_ref()).map_or("", String::as_str)
}

/// Changes the job's templates as the message says. Returns those of the `rows` whose letters that changes.
pub(super) async fn correct(cx: &mut Context<'_>, table: &Table, rows: &[usize]) -> Result<Vec<usize>, Stop> {
    let addressees = addressees(cx, table, rows);
    let is_for_all = addressees.is_empty() || addressees == rows;
    let old = if is_for_all {
        BTreeSet::from_iter(cx.job.template.iter().chain(cx.job.own_templates.values()).cloned())
    } else {
        addressees.iter().map(|&row| of_row(cx, table, row).to_owned()).collect()
    };
    let mut new = HashMap::new();
    for text in &old {
        new.insert(text.as_str(), template::reworded(cx, text).await?);
    }
    if is_for_all {
        for text in cx.job.template.iter_mut().chain(cx.job.own_templates.values_mut()) {
            *text = new[text.as_str()].clone();
        }
        return Ok(rows.to_vec());
    }
    for &row in &addressees {
        let text = new[of_row(cx, table, row)].clone();
        cx.job.own_templates.insert(key(table, row), text);
    }
    Ok(addressees)
}

/// A word that every letter has, such as "college" or the sender's name, points to nobody.
fn addressees(cx: &Context, table: &Table, rows: &[usize]) -> Vec<usize> {
    let names = Vec::from_iter(table.columns.iter().filter(|column| tells_rows_apart(column)));
    let (said, shared) =
        (subject::topic_words(cx.scene), Words::of(cx.job.template.as_deref().unwrap_or("")));
    let words_for = |&row: &usize| {
        let own = Vec::from_iter(names.iter().filter_map(|column| column.cells[row].text())).join(" ");
        let mut words = said.among(&Words::of(&own).without_numbers());
        words.retain(|word| !shared.has(word));
        (row, words)
    };
    let named = Vec::from_iter(rows.iter().map(words_for).filter(|(_, words)| !words.is_empty()));
    let best = named.iter().filter(|(_, own)| !named.iter().any(|(_, rival)| is_outdone(own, rival)));
    best.map(|(row, _)| *row).collect()
}

/// As a column of people or firms does, and one of towns or of remarks does not.
fn tells_rows_apart(column: &Column) -> bool {
    let texts = column.cells.iter().filter_map(Cell::text);
    let names =
        BTreeSet::from_iter(texts.filter(|text| text.split_whitespace().count() <= MAX_WORDS_OF_A_NAME));
    column.kind == ColumnType::Text && names.len() * 4 > column.cells.len() * 3
}

/// The user may sort the table between two messages.
fn key(table: &Table, row: usize) -> String {
    Vec::from_iter(table.columns.iter().map(|column| column.cells[row].to_string())).join("\t")
}
