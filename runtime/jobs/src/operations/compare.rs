//! What changed between two documents or two tables. The host aligns them, so nothing is overlooked or made up.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use levpro_documents::Cell;
use levpro_documents::table::Table;
use levpro_search::listing::title;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};
use unicode_segmentation::UnicodeSegmentation;

use super::query;
use crate::context::{Context, Stop};
use crate::markdown::{self, code, literal};
use crate::subject::{self, is_table};
use crate::words::{Words, likeness};
use crate::{Language, Operation, target, text};

/// Two sentences with this share of their words in common are one that was changed.
const MIN_SIMILARITY: f32 = 0.5;
/// How far apart, among the sentences that differ, a changed one is looked for.
const MAX_DISTANCE: usize = 200;
/// After this, the rest is aligned roughly, and is only listed as changed at more length.
const ALIGNMENT_TIME: Duration = Duration::from_secs(5);

#[derive(Debug, PartialEq)]
enum Difference {
    Changed(String),
    Added(String),
    Removed(String),
    Moved(String),
}

pub(super) async fn run(cx: &mut Context<'_>) -> Result<(), Stop> {
    let [old, new] = subject::versions(cx).await?;
    // The same list again would be no answer.
    if cx.scene.is_question()
        && cx.corrected().is_some_and(|job| job.documents == cx.job.documents && job.text.is_some())
    {
        return Err(Stop::Instead(Operation::Summarise));
    }
    let differences = if is_table(&old) && is_table(&new) {
        let (old, new) = (query::open(cx, &old).await?, query::open(cx, &new).await?);
        // Tables with no column in common are no versions of one, and the message is a question on them.
        let names = |tables: &[Table]| {
            HashSet::<String>::from_iter(
                tables.iter().flat_map(|it| &it.columns).map(|it| it.name.to_lowercase()),
            )
        };
        if cx.scene.named.len() < 2 && names(&old).is_disjoint(&names(&new)) {
            cx.job.documents.clear();
            return Err(Stop::Instead(Operation::Query));
        }
        of_workbooks(&old, &new)
    } else {
        let (before, after) =
            (text::sentences(&cx.read(&old).await?), text::sentences(&cx.read(&new).await?));
        let differences = of_texts(&before, &after);
        let added = differences.iter().filter(|it| matches!(it, Difference::Added(_))).count();
        let is_described = |path: &str| subject::free_words(cx.scene).shares_any(&Words::of(title(path)));
        if added * 4 > after.len() * 3
            && cx.scene.named.is_empty()
            && !(is_described(&old) && is_described(&new))
        {
            return Err(Stop::Declined(t!(cx.language, "no-versions", old = code(&old), new = code(&new))));
        }
        differences
    };
    cx.note(t!(cx.language, "compared", old = code(&old), new = code(&new)));
    if differences.is_empty() {
        cx.report(t!(cx.language, "no-difference"));
        return Ok(());
    }
    let list = markdown::list(differences.iter().map(|difference| difference.told(cx.language)));
    target::deliver(cx, list, &t!(cx.language, "name-differences"), "md").await
}

impl Difference {
    fn told(&self, language: Language) -> String {
        match self {
            Self::Changed(text) => t!(language, "changed", text = text.as_str()),
            Self::Added(text) => t!(language, "added", text = literal(text)),
            Self::Removed(text) => t!(language, "removed", text = literal(text)),
            Self::Moved(text) => t!(language, "reordered", text = literal(text)),
        }
    }
}

fn of_texts(old: &[String], new: &[String]) -> Vec<Difference> {
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for op in
        capture_diff_slices_deadline(Algorithm::Patience, old, new, Some(Instant::now() + ALIGNMENT_TIME))
    {
        if op.tag() != DiffTag::Equal {
            removed.extend(old[op.old_range()].iter().map(|sentence| Some((sentence, words(sentence)))));
            added.extend(&new[op.new_range()]);
        }
    }
    let mut pairs = Vec::new();
    for (at, sentence) in added.iter().enumerate() {
        let own = words(sentence);
        let near = removed.iter().enumerate().skip(at.saturating_sub(MAX_DISTANCE)).take(2 * MAX_DISTANCE);
        for (other, (_, theirs)) in near.filter_map(|(other, it)| Some((other, it.as_ref()?))) {
            let similarity = likeness(&own, theirs);
            if similarity >= MIN_SIMILARITY {
                pairs.push((similarity, at, other));
            }
        }
    }
    pairs.sort_by(|one, other| other.0.total_cmp(&one.0));
    let mut before = vec![None; added.len()];
    for (_, at, other) in pairs {
        if before[at].is_none() {
            before[at] = removed[other].take().map(|(sentence, _)| sentence);
        }
    }
    let told = added.into_iter().zip(before).map(|(new, old)| match old {
        Some(old) if old == new => Difference::Moved(new.clone()),
        Some(old) => Difference::Changed(marked(old, new)),
        None => Difference::Added(new.clone()),
    });
    told.chain(removed.into_iter().flatten().map(|(sentence, _)| Difference::Removed(sentence.clone())))
        .collect()
}

fn words(sentence: &str) -> HashSet<String> {
    sentence.unicode_words().map(str::to_lowercase).collect()
}

/// The sentence once, with what it said and what it says now at each place that differs.
fn marked(old: &str, new: &str) -> String {
    let pieces = |text| -> Vec<&str> {
        if old.contains(' ') {
            str::split(text, ' ').collect()
        } else {
            UnicodeSegmentation::split_word_bounds(text).collect()
        }
    };
    let (space, old, new) = (if old.contains(' ') { " " } else { "" }, pieces(old), pieces(new));
    let mut parts = Vec::new();
    for op in capture_diff_slices_deadline(Algorithm::Myers, &old, &new, None) {
        let (was, is) =
            (literal(&old[op.old_range()].join(space)), literal(&new[op.new_range()].join(space)));
        parts.push(match op.tag() {
            DiffTag::Equal => is,
            DiffTag::Delete => format!("~~{was}~~"),
            DiffTag::Insert => format!("**{is}**"),
            DiffTag::Replace => format!("~~{was}~~ → **{is}**"),
        });
    }
    parts.join(" ")
}

/// Sheets are paired by their names.
fn of_workbooks(old: &[Table], new: &[Table]) -> Vec<Difference> {
    if let ([old], [new]) = (old, new) {
        return of_tables(old, new);
    }
    let namesake = |table: &Table, among: &[Table]| among.iter().position(|other| other.name == table.name);
    let mut differences = Vec::new();
    for table in new {
        match namesake(table, old) {
            Some(at) => differences.extend(of_tables(&old[at], table)),
            None => differences.push(Difference::Added(table.name.clone())),
        }
    }
    let gone = old.iter().filter(|table| namesake(table, new).is_none());
    differences.into_iter().chain(gone.map(|table| Difference::Removed(table.name.clone()))).collect()
}

/// Rows are paired by the first column that tells them apart in both. With none, they are compared as lines.
fn of_tables(old: &Table, new: &Table) -> Vec<Difference> {
    let line = |table: &Table, row: usize| {
        let cells = table.columns.iter().map(|column| &column.cells[row]).filter(|cell| !cell.is_empty());
        Vec::from_iter(cells.map(Cell::to_string)).join(", ")
    };
    let keys = |cells: &[Cell]| {
        let rows = HashMap::<String, usize>::from_iter(cells.iter().map(Cell::to_string).zip(0..));
        (rows.len() == cells.len()).then_some(rows)
    };
    let namesake =
        |name: &str| old.columns.iter().find(|column| column.name.to_lowercase() == name.to_lowercase());
    let shared =
        Vec::from_iter(new.columns.iter().filter_map(|column| Some((namesake(&column.name)?, column))));
    let key = shared.iter().find_map(|(was, is)| Some((keys(&was.cells)?, keys(&is.cells).map(|_| *is)?)));
    let Some((mut old_rows, key)) = key else {
        let lines = |table: &Table| Vec::from_iter((0..table.row_count()).map(|row| line(table, row)));
        return of_texts(&lines(old), &lines(new));
    };

    let is_shared = |name: &String| shared.iter().any(|(was, is)| was.name == *name || is.name == *name);
    let own_columns = |table: &Table| {
        Vec::from_iter(table.columns.iter().map(|it| it.name.clone()).filter(|name| !is_shared(name)))
    };
    let mut differences = Vec::from_iter(own_columns(new).into_iter().map(Difference::Added));
    differences.extend(own_columns(old).into_iter().map(Difference::Removed));
    for (row, name) in key.cells.iter().enumerate() {
        let Some(before) = old_rows.remove(&name.to_string()) else {
            differences.push(Difference::Added(line(new, row)));
            continue;
        };
        let changed =
            shared.iter().filter(|(was, is)| was.cells[before].to_string() != is.cells[row].to_string());
        let changed = Vec::from_iter(changed.map(|(was, is)| {
            format!(
                "{} {} → **{}**",
                literal(&is.name),
                markdown::cell(&was.cells[before]),
                markdown::cell(&is.cells[row])
            )
        }));
        if !changed.is_empty() {
            // A code alone says little, so the first text beside it is named too.
            let label =
                shared.iter().filter(|(_, is)| is.name != key.name).find_map(|(_, is)| is.cells[row].text());
            let label = label.map(|label| format!(" ({})", literal(label))).unwrap_or_default();
            differences.push(Difference::Changed(format!(
                "{}{label}: {}",
                markdown::cell(name),
                changed.join("; ")
            )));
        }
    }
    let mut gone = Vec::from_iter(old_rows.into_values());
    gone.sort_unstable();
    differences.into_iter().chain(gone.into_iter().map(|row| Difference::Removed(line(old, row)))).collect()
}

#[cfg(test)]
mod tests {
    use levpro_documents::table::Options;

    use super::*;

    #[test]
    fn new_numbering_is_no_change_and_a_changed_sentence_is_marked_in_place() {
        let old = text::sentences("1. Rent is 900 a month.\n2. No pets are kept.\n3. Keys go to Ada.");
        let new = text::sentences("1. Bikes stay outside.\n2. Rent is 950 a month.\n3. Keys go to Ada.");
        let expected = [
            Difference::Added("Bikes stay outside.".into()),
            Difference::Changed("Rent is ~~900~~ → **950** a month.".into()),
            Difference::Removed("No pets are kept.".into()),
        ];
        assert_eq!(of_texts(&old, &new), expected);
    }

    #[test]
    fn rows_are_paired_by_their_key_in_any_order() {
        let [old, new] = ["item,price\nNail,1\nGlue,2\nSaw,3\n", "item,price\nGlue,2.5\nNail,1\nAxe,9\n"]
            .map(|text| Table::from_text(text, &Options::default()).unwrap());
        let expected = [
            Difference::Changed("Glue: price 2 → **2.5**".into()),
            Difference::Added("Axe, 9".into()),
            Difference::Removed("Saw, 3".into()),
        ];
        assert_eq!(of_tables(&old, &new), expected);
    }
}
