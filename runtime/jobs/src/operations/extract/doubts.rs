//! Asks again where the other rows cast doubt on a cell.

use levpro_documents::Cell;
use levpro_prompts::lead::{Example, Field, FieldType, Plan};

use super::document::{self, Clue, Row};
use super::labels::Labels;
use crate::context::{Context, Stop};
use crate::{subject, text};

/// A name that stands in this many other documents stands in all.
const WITNESSES: usize = 6;
/// So many documents show the layouts of a folder.
const MAX_LAYOUTS: usize = 30;
/// After this many tries in a row that found nothing, the documents truly lack the value.
const MAX_MISSES: usize = 3;
/// A value this many times as long as another document's is a sentence around it.
const MAX_LENGTH_RATIO: usize = 3;
const MAX_OTHERS: usize = 100;
const MIN_FILES_OF_A_COLLEAGUE: usize = 3;
/// A shorter word may be a firm's legal form.
const MIN_LETTERS_OF_A_NAME: usize = 5;

/// Two rows tell too little, and an endpoint's model needs no such help.
pub(super) async fn mend(
    cx: &mut Context<'_>,
    plan: &Plan,
    example: Option<&Example>,
    rows: &mut [Row],
) -> Result<(), Stop> {
    if rows.len() < 3 || cx.host.records_at_once().is_some() {
        return Ok(());
    }
    let (paths, mut texts) = (cx.job.documents.clone(), Vec::new());
    let step = paths.len().div_ceil(WITNESSES);
    for path in paths.iter().step_by(step) {
        texts.push(cx.host.read(path).await.unwrap_or_default().to_lowercase());
    }
    for (at, field) in
        plan.fields.iter().enumerate().filter(|(_, it)| !matches!(it.kind, FieldType::Choice(_)))
    {
        let column = Vec::from_iter(rows.iter().map(|row| &row.cells[at]));
        let values = column.iter().step_by(step).map(|cell| cell.to_string().to_lowercase());
        let witnesses = Vec::from_iter(texts.iter().zip(values).map(|(text, value)| Witness { text, value }));
        let mut clues = clues(&column, &strays(rows, at), &witnesses);
        for (clue, cell) in
            clues.iter_mut().zip(&column).filter(|(_, cell)| is_a_colleague(cx, cell, &column))
        {
            *clue = Some(Clue::Colleague(cell.to_string()));
        }
        if clues.iter().all(Option::is_none) {
            continue;
        }
        let (labels, mut misses) = (labels(cx, field, &column, &clues).await, 0);
        for ((row, path), clue) in rows.iter_mut().zip(&paths).zip(clues) {
            let Some(clue) = clue else { continue };
            let whole = cx.host.read(path).await.unwrap_or_default();
            let mut found = labels.find(&whole, &mut row.currency);
            if found.as_ref() == Some(&row.cells[at]) {
                continue;
            }
            if found.is_none() && misses < MAX_MISSES {
                misses += 1;
                found =
                    document::read_again(cx, plan, example, field, &whole, &clue, &mut row.currency).await?;
            }
            let read = row.cells[at].to_string();
            let is_better = |cell: &Cell| {
                (!matches!(clue, Clue::Shorter(_)) || read.contains(&cell.to_string()))
                    && (!matches!(clue, Clue::Colleague(_)) || count_words(cell) > 1)
                    && (read.is_empty() || !names_reader(cell, &witnesses))
                    && !repeats(cell, &row.cells[..at])
            };
            match found.filter(is_better) {
                Some(cell) => (row.cells[at], misses) = (cell, 0),
                // An empty cell is pointed out, where a wrong one would pass.
                None if repeats(&row.cells[at], &row.cells[..at]) => row.cells[at] = Cell::Empty,
                None => {}
            }
        }
    }
    Ok(())
}

/// Whether what the typical document has for a field stands in most of the others too. `None` if it has nothing.
pub(in crate::operations) async fn is_shared(
    cx: &mut Context<'_>,
    kinds: &Plan,
    field: &Field,
) -> Result<Option<bool>, Stop> {
    let paths = Vec::from_iter(cx.job.documents.iter().take(WITNESSES).cloned());
    let typical = subject::typical(cx, &cx.job.documents, &kinds.kinds).cloned();
    let Some(typical) = typical.filter(|_| paths.len() > 2 && cx.host.records_at_once().is_none()) else {
        return Ok(None);
    };
    let whole = cx.host.read(&typical).await.unwrap_or_default();
    let Some(Cell::Text(name)) = document::read_one(cx, field, &whole).await? else { return Ok(None) };
    let holders =
        paths.iter().filter(|path| text::has_word(&cx.host.opening(path).unwrap_or_default(), &name));
    Ok(Some(holders.count() * 2 > paths.len()))
}

/// A document, and what was read from it for one field. Both are in lower case.
struct Witness<'a> {
    text: &'a str,
    value: String,
}

/// Those of the cells that are in no doubt.
async fn labels<'a>(
    cx: &mut Context<'_>,
    field: &'a Field,
    column: &[&Cell],
    clues: &[Option<Clue>],
) -> Labels<'a> {
    let mut labels = Labels::of(field);
    let sound = (0..column.len()).filter(|&row| clues[row].is_none() && !column[row].is_empty());
    for row in Vec::from_iter(sound.take(MAX_LAYOUTS)) {
        labels.learn(&cx.host.read(&cx.job.documents[row]).await.unwrap_or_default(), column[row]);
    }
    labels
}

/// A name that stands in every document, yet is the value of only some, is their reader's. And a value that some
/// documents have may be in the rest, under other words.
fn clues(column: &[&Cell], strays: &[bool], witnesses: &[Witness]) -> Vec<Option<Clue>> {
    let stands_in_all = |cell: &Cell| names_reader(cell, witnesses);
    let own = column.iter().zip(strays).filter(|(_, is_stray)| !**is_stray).map(|(cell, _)| cell);
    let mut sound = Vec::from_iter(own.filter(|cell| !cell.is_empty() && !stands_in_all(cell)));
    sound.sort_by_key(|cell| count_words(cell));
    let clue = |(cell, is_stray): (&&Cell, &bool)| match sound.first()? {
        example if cell.is_empty() || *is_stray => Some(Clue::Example(example.to_string())),
        _ if stands_in_all(cell) => Some(Clue::Addressee(cell.to_string())),
        example if count_words(cell) > MAX_LENGTH_RATIO * count_words(example) + 1 => {
            Some(Clue::Shorter(example.to_string()))
        }
        _ => None,
    };
    column.iter().zip(strays).map(clue).collect()
}

fn count_words(cell: &Cell) -> usize {
    cell.text().map_or(0, |text| text.split_whitespace().count())
}

/// A first name among full names, which the user's other files have too, is that of whoever wrote or got the note.
fn is_a_colleague(cx: &Context, cell: &Cell, column: &[&Cell]) -> bool {
    let Some(name) =
        cell.text().filter(|text| text.starts_with(char::is_uppercase) && count_words(cell) == 1)
    else {
        return false;
    };
    if column.iter().filter(|other| count_words(other) > 1).count() * 2 < column.len() {
        return false;
    }
    let folder = subject::common_folder(&cx.job.documents);
    let others =
        cx.scene.files.iter().filter(|path| subject::is_document(path) && !path.starts_with(&folder));
    let openings = others.take(MAX_OTHERS).filter_map(|path| cx.host.opening(path));
    openings.filter(|text| text::has_word(text, name)).nth(MIN_FILES_OF_A_COLLEAGUE - 1).is_some()
}

/// For each row, whether its text is another field's: it stands in an earlier column too, or is a number among words.
fn strays(rows: &[Row], at: usize) -> Vec<bool> {
    let is_word = |row: &Row| row.cells[at].text().is_some_and(|text| !text.contains(char::is_numeric));
    let are_words = rows.iter().filter(|row| is_word(row)).count() * 2 > rows.len();
    let is_stray = |row: &Row| {
        let Some(text) = row.cells[at].text() else { return false };
        repeats(&row.cells[at], &row.cells[..at]) || (are_words && !text.contains(char::is_alphabetic))
    };
    rows.iter().map(is_stray).collect()
}

fn repeats(cell: &Cell, earlier: &[Cell]) -> bool {
    cell.text().is_some_and(|text| !text.starts_with(char::is_numeric)) && earlier.contains(cell)
}

/// Whether all of it, or a long name within it, stands in every document. Most of them will do, if one is another's.
fn names_reader(cell: &Cell, witnesses: &[Witness]) -> bool {
    let Some(text) = cell.text() else { return false };
    let is_name =
        |word: &&str| word.starts_with(char::is_uppercase) && word.chars().count() >= MIN_LETTERS_OF_A_NAME;
    let mut names = text.split(|letter: char| !letter.is_alphabetic()).filter(is_name).chain([text]);
    let whole = text.to_lowercase();
    let holders = Vec::from_iter(witnesses.iter().filter(|witness| witness.text.contains(&whole)));
    let is_anothers = |Witness { value, .. }: &&Witness| !value.contains(&whole) && !whole.contains(value);
    names.any(|name| witnesses.iter().all(|witness| witness.text.contains(&name.to_lowercase())))
        || (is_name(&text) && holders.len() * 2 > witnesses.len() && holders.iter().any(is_anothers))
}
