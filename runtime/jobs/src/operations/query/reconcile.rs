//! Finds each row of one table in another, where names are spelt differently: a bill on a bank statement.

use std::collections::{HashMap, HashSet};

use chrono::NaiveDate;
use levpro_documents::Cell;
use levpro_documents::table::{Column, ColumnType, Table};

use crate::markdown::literal;
use crate::words::Words;

/// With the same amount, a little of the name is enough.
const MIN_LIKENESS_WITH_AMOUNT: f32 = 0.25;
/// Among all the words of a document, some of any name may stand by chance.
const MIN_LIKENESS_IN_SOURCE: f32 = 0.6;
const MIN_LIKENESS: f32 = 0.7;
/// Banks cut names short, but not below this.
const MIN_PREFIX: usize = 4;
/// A payment before its bill is rare, so each day of that counts as this many.
const EARLY_DAY: i64 = 20;

/// What a row can be known by.
#[derive(Default)]
struct Row {
    /// In hundredths, without their signs.
    amounts: Vec<i64>,
    /// The terms of each text cell, in Latin letters.
    texts: Vec<Vec<String>>,
    day: Option<NaiveDate>,
    /// For the user.
    label: String,
}

/// Adds to `table` a column that says of each row whether `other` has it. Returns the pairs that were not counted
/// though their amounts agree, or `None` if the tables have nothing in common.
///
/// `sources` are the [`terms`] of each row's document, if it has one. The name may stand there though it was misread.
pub(super) fn mark(
    table: &mut Table,
    other: &Table,
    name: String,
    file_column: Option<&str>,
    sources: &[Vec<String>],
) -> Option<Vec<String>> {
    let (ours, theirs) = (rows(table, file_column), rows(other, None));
    let (weights, their_weights) = (rarities(&ours), rarities(&theirs));
    let mut by_amount = HashMap::<i64, Vec<usize>>::new();
    for (at, row) in theirs.iter().enumerate() {
        for amount in &row.amounts {
            by_amount.entry(*amount).or_default().push(at);
        }
    }
    let (mut pairs, common) = (Vec::new(), common_terms(sources));
    for (at, row) in ours.iter().enumerate() {
        let same_amount = row.amounts.iter().filter_map(|amount| by_amount.get(amount)).flatten();
        let source = Row { texts: Vec::from_iter(sources.get(at).cloned()), ..Row::default() };
        let own =
            source.texts.iter().flatten().filter(|term| !common.contains(term) && term.len() > MIN_PREFIX);
        let own = Row { texts: vec![own.cloned().collect()], ..Row::default() };
        let named = |other: &Row| match likeness(other, &source, &their_weights) {
            share if share >= MIN_LIKENESS_IN_SOURCE => share,
            _ => likeness(row, other, &weights).max(likeness(other, &own, &their_weights)),
        };
        pairs.extend(same_amount.map(|&found| (at, found, named(&theirs[found]))));
    }

    // A row whose name was not found has only its amount to go by.
    let is_named = |&&(at, _, likeness): &&(usize, usize, f32)| {
        likeness >= MIN_LIKENESS_WITH_AMOUNT || ours[at].texts.is_empty()
    };
    let by_name = by_name(&ours, &theirs, &weights);
    let has_amounts = pairs.iter().filter(is_named).count() * 3 >= by_name.iter().flatten().count();
    let found = match (pairs.iter().any(|pair| is_named(&pair)), by_name.iter().any(Option::is_some)) {
        (true, _) if has_amounts => {
            one_to_one(&ours, &theirs, pairs.iter().filter(is_named).copied().collect())
        }
        (_, true) => by_name,
        // The other table has no names at all.
        _ if !pairs.is_empty() => one_to_one(&ours, &theirs, pairs.clone()),
        _ => return None,
    };
    let cells = found.iter().map(|found| Cell::from_text(if found.is_some() { "yes" } else { "no" }));
    table.push(Column::of_type(name, ColumnType::Text, cells.collect()));

    let used = HashSet::<usize>::from_iter(found.iter().flatten().copied());
    pairs.retain(|(at, other, _)| found[*at].is_none() && !used.contains(other));
    pairs.dedup_by_key(|(at, ..)| *at);
    Some(Vec::from_iter(
        pairs
            .iter()
            .map(|(at, other, _)| literal(&format!("{} ≠ {}", ours[*at].label, theirs[*other].label))),
    ))
}

/// Those of more than one document, such as their small print. The rest of a document is mostly its names.
fn common_terms(sources: &[Vec<String>]) -> HashSet<&String> {
    let mut seen = HashSet::new();
    sources.iter().flat_map(HashSet::<&String>::from_iter).filter(|term| !seen.insert(*term)).collect()
}

/// In Latin letters.
pub(super) fn terms(text: &str) -> Vec<String> {
    Words::of(text).terms().map(|term| deunicode::deunicode(term).to_lowercase()).collect()
}

fn rows(table: &Table, skipped: Option<&str>) -> Vec<Row> {
    let row = |at: usize| {
        let cells = |kind| {
            let columns =
                table.columns.iter().filter(move |it| it.kind == kind && Some(&*it.name) != skipped);
            columns.map(move |column| &column.cells[at])
        };
        let amounts = cells(ColumnType::Number)
            .filter_map(Cell::number)
            .map(|number| (number.abs() * 100.0).round() as i64);
        Row {
            amounts: amounts.filter(|amount| *amount > 0).collect(),
            texts: cells(ColumnType::Text).filter_map(Cell::text).map(terms).collect(),
            day: cells(ColumnType::Date).find_map(|cell| cell.text()?.get(..10)?.parse().ok()),
            label: Vec::from_iter(cells(ColumnType::Text).filter_map(Cell::text).take(2)).join(" "),
        }
    };
    (0..table.row_count()).map(row).collect()
}

/// A term that many different texts have, such as "Ltd", tells little.
fn rarities(rows: &[Row]) -> HashMap<&str, f32> {
    let texts = HashSet::<&Vec<String>>::from_iter(rows.iter().flat_map(|row| &row.texts));
    let mut counts = HashMap::<&str, f32>::new();
    for term in texts.into_iter().flatten() {
        *counts.entry(term).or_default() += 1.0;
    }
    counts.into_iter().map(|(term, count)| (term, term.len().min(6) as f32 / count)).collect()
}

/// The most of any one of our texts that the other row holds, from 0 to 1.
fn likeness(ours: &Row, theirs: &Row, weights: &HashMap<&str, f32>) -> f32 {
    let share = |text: &Vec<String>| {
        let weight = |term: &String| weights.get(&**term).copied().unwrap_or(0.0);
        let held = text.iter().filter(|term| theirs.texts.iter().flatten().any(|other| is_like(term, other)));
        held.map(weight).sum::<f32>() / text.iter().map(weight).sum::<f32>().max(f32::EPSILON)
    };
    ours.texts.iter().map(share).fold(0.0, f32::max)
}

/// Banks cut words short, and run them together.
fn is_like(ours: &str, theirs: &str) -> bool {
    let is_word = !ours.contains(char::is_numeric) && ours.len().min(theirs.len()) >= MIN_PREFIX;
    crate::words::is_same(ours, theirs) || (is_word && (ours.starts_with(theirs) || theirs.contains(ours)))
}

/// One payment pays one bill: of several that fit, the one with most of its name and number, and then the nearest in time.
fn one_to_one(ours: &[Row], theirs: &[Row], mut pairs: Vec<(usize, usize, f32)>) -> Vec<Option<usize>> {
    let terms_held = |at: usize, other: usize| {
        let held = |term: &&String| theirs[other].texts.iter().flatten().any(|their| is_like(term, their));
        ours[at].texts.iter().flatten().filter(held).count()
    };
    let distance = |at: usize, other: usize| match (ours[at].day, theirs[other].day) {
        (Some(billed), Some(paid)) if paid < billed => (billed - paid).num_days() * EARLY_DAY,
        (Some(billed), Some(paid)) => (paid - billed).num_days(),
        _ => 0,
    };
    pairs.sort_by_cached_key(|&(at, other, _)| {
        (std::cmp::Reverse(terms_held(at, other)), distance(at, other))
    });
    let (mut found, mut used) = (vec![None; ours.len()], HashSet::new());
    for (at, other, _) in pairs {
        if found[at].is_none() && used.insert(other) {
            found[at] = Some(other);
        }
    }
    found
}

/// By the column of ours that tells rows apart best among those that the other table has. A town would find them all.
fn by_name(ours: &[Row], theirs: &[Row], weights: &HashMap<&str, f32>) -> Vec<Option<usize>> {
    let start = |term: &str| String::from_iter(term.chars().take(MIN_PREFIX));
    let mut by_start = HashMap::<String, Vec<usize>>::new();
    for (at, row) in theirs.iter().enumerate() {
        for term in row.texts.iter().flatten() {
            by_start.entry(start(term)).or_default().push(at);
        }
    }
    let find = |text: &Vec<String>| {
        let probe = Row { texts: vec![text.clone()], ..Row::default() };
        let rarest =
            text.iter().filter_map(|term| by_start.get(&start(term))).min_by_key(|rows| rows.len())?;
        rarest.iter().copied().find(|&at| likeness(&probe, &theirs[at], weights) >= MIN_LIKENESS)
    };
    let width = ours.iter().map(|row| row.texts.len()).max().unwrap_or(0);
    let columns = (0..width).rev().map(|at| Vec::from_iter(ours.iter().map(|row| find(row.texts.get(at)?))));
    let different = |found: &Vec<Option<usize>>| HashSet::<&usize>::from_iter(found.iter().flatten()).len();
    columns.max_by_key(different).unwrap_or_else(|| vec![None; ours.len()])
}

#[cfg(test)]
mod tests {
    use levpro_documents::table::Options;

    use super::*;

    fn found(ours: &str, theirs: &str) -> (String, Vec<String>) {
        let [mut ours, theirs] =
            [ours, theirs].map(|text| Table::from_text(text, &Options::default()).unwrap());
        let doubts = mark(&mut ours, &theirs, "found".into(), None, &[]).unwrap();
        (Vec::from_iter(ours.columns.pop().unwrap().cells.iter().map(Cell::to_string)).join(" "), doubts)
    }

    #[test]
    fn one_payment_pays_one_bill_of_that_firm_however_the_bank_spells_it() {
        let bills = "firm,day,sum\nHolt & Vane Ltd,2031-01-05,40\nHolt & Vane Ltd,2031-02-05,40\nHolt & Vane Ltd,2031-03-05,40\n\
                     ООО Ветла,2031-01-09,75.5\nOban Rope Ltd,2031-01-11,12\n";
        let statement = "day,text,out\n2031-01-20,DD HOLTVANE,-40\n2031-03-20,DD HOLT VANE LTD,-40\n\
                         2031-01-12,OOO VETLA,-75.50\n2031-01-12,CORNER CAFE LTD,-12\n";
        assert_eq!(
            found(bills, statement),
            ("yes no yes yes no".into(), vec!["Oban Rope Ltd ≠ CORNER CAFE LTD".into()])
        );
    }

    #[test]
    fn with_no_amounts_rows_are_found_by_name_and_not_by_what_they_all_share() {
        let guests = "town,name\nOban,Ada Holt\nOban,Finn Holt\nOban,Bea Quill\n";
        assert_eq!(found(guests, "who,from\n\"HOLT, Ada\",Oban\nQuill Bea,Oban\n").0, "yes no yes");
    }
}
