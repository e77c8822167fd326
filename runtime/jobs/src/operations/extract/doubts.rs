//! Asks again where the other rows cast doubt on a cell.

use levpro_documents::Cell;
use levpro_prompts::lead::{FieldType, Plan};

use super::document::{self, Clue, Row};
use crate::context::{Context, Stop};

/// A name that stands in this many other documents stands in all.
const WITNESSES: usize = 6;
/// After this many tries in a row that found nothing, the documents truly lack the value.
const MAX_MISSES: usize = 3;
/// A value this many times as long as another document's is a sentence around it.
const MAX_LENGTH_RATIO: usize = 4;
/// A shorter word may be a firm's legal form.
const MIN_LETTERS_OF_A_NAME: usize = 5;

/// Two rows tell too little, and an endpoint's model needs no such help.
pub(super) async fn mend(cx: &mut Context<'_>, plan: &Plan, rows: &mut [Row]) -> Result<(), Stop> {
    if rows.len() < 3 || cx.host.records_at_once().is_some() {
        return Ok(());
    }
    let (paths, mut witnesses) = (cx.job.documents.clone(), Vec::new());
    for path in paths.iter().step_by(paths.len().div_ceil(WITNESSES)) {
        witnesses.push(cx.host.read(path).await.unwrap_or_default().to_lowercase());
    }
    for (at, field) in
        plan.fields.iter().enumerate().filter(|(_, it)| !matches!(it.kind, FieldType::Choice(_)))
    {
        let clues = clues(&Vec::from_iter(rows.iter().map(|row| &row.cells[at])), &witnesses);
        let mut misses = 0;
        for ((row, path), clue) in rows.iter_mut().zip(&paths).zip(clues) {
            let Some(clue) = clue else { continue };
            if misses == MAX_MISSES {
                break;
            }
            misses += 1;
            let whole = cx.host.read(path).await.unwrap_or_default();
            if let Some(cell) =
                document::read_again(cx, plan, field, &whole, &clue, &mut row.currency).await?
                && (row.cells[at].is_empty() || !names_reader(&cell, &witnesses))
            {
                (row.cells[at], misses) = (cell, 0);
            }
        }
    }
    Ok(())
}

/// A name that stands in every document, yet is the value of only some, is their reader's. And a value that some
/// documents have may be in the rest, under other words.
fn clues(column: &[&Cell], witnesses: &[String]) -> Vec<Option<Clue>> {
    let stands_in_all = |cell: &Cell| names_reader(cell, witnesses);
    let words = |cell: &Cell| cell.text().map_or(0, |text| text.split_whitespace().count());
    let mut sound = Vec::from_iter(column.iter().filter(|cell| !cell.is_empty() && !stands_in_all(cell)));
    sound.sort_by_key(|cell| words(cell));
    let clue = |cell: &&Cell| match sound.first()? {
        example if cell.is_empty() => Some(Clue::Example(example.to_string())),
        _ if stands_in_all(cell) => Some(Clue::Addressee(cell.to_string())),
        example if words(cell) > MAX_LENGTH_RATIO * words(example) + 1 => {
            Some(Clue::Example(example.to_string()))
        }
        _ => None,
    };
    column.iter().map(clue).collect()
}

/// Whether all of it, or a long name within it, stands in every document.
fn names_reader(cell: &Cell, witnesses: &[String]) -> bool {
    let Some(text) = cell.text() else { return false };
    let is_name =
        |word: &&str| word.starts_with(char::is_uppercase) && word.chars().count() >= MIN_LETTERS_OF_A_NAME;
    let mut names = text.split(|letter: char| !letter.is_alphabetic()).filter(is_name).chain([text]);
    names.any(|name| witnesses.iter().all(|witness| witness.contains(&name.to_lowercase())))
}
