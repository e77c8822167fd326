//! Chooses the tables that a question needs: those of its files, and any that join them and hold words that they lack.

use std::collections::{BTreeSet, HashSet, VecDeque};

use levpro_documents::table::{self, Link, Table};
use levpro_search::listing::split_path;

use crate::context::{Context, Stop};
use crate::subject::{self, is_table};
use crate::words::Words;

const MAX_NEIGHBOURS: usize = 20;
const MAX_LOOKED_INTO: usize = 300;
/// A column's first values tell what it holds.
const MAX_VALUES: usize = 200;
const MAX_TABLES: usize = 6;

/// A file's tables, of which there is at least one.
pub(in crate::operations) async fn open(cx: &mut Context<'_>, path: &str) -> Result<Vec<Table>, Stop> {
    match cx.host.read_tables(path).await {
        Ok(tables) if !tables.is_empty() => Ok(tables),
        outcome => Err(cx.unreadable(path, &outcome.err().unwrap_or_default())),
    }
}

/// The first is the main table of the job's first file. The job's files become those that were taken.
pub(super) async fn needed(cx: &mut Context<'_>) -> Result<Vec<Table>, Stop> {
    let words = Words::of(&cx.job.requests.join(" "));
    let (mut tables, mut paths, mut taken) = (Vec::new(), Vec::new(), BTreeSet::new());
    for path in cx.job.tables.clone() {
        let mut sheets = open(cx, &path).await?;
        // Of equals the first stays, which is the longest.
        let best =
            (0..sheets.len()).rev().max_by_key(|&at| spoken_of(&sheets[at], &words).len()).unwrap_or(0);
        sheets.swap(0, best);
        taken.insert(tables.len());
        paths.extend(sheets.iter().map(|_| path.clone()));
        tables.append(&mut sheets);
    }
    let mut covered = HashSet::from_iter(taken.iter().flat_map(|&at| spoken_of(&tables[at], &words)));
    for path in neighbours(cx, &words, &covered) {
        // A table that nobody named need not be readable.
        let mut sheets = cx.host.read_tables(&path).await.unwrap_or_default();
        paths.extend(sheets.iter().map(|_| path.clone()));
        tables.append(&mut sheets);
    }

    let links = table::links(&tables);
    let spoken = Vec::from_iter(tables.iter().map(|table| spoken_of(table, &words)));
    while taken.len() < MAX_TABLES {
        // A word that is the whole name of a column at hand needs no table, unless that column holds only codes.
        let is_named = |at: usize| {
            let name = Words::of(&tables[at].name);
            let mut columns = taken.iter().flat_map(|&own| &tables[own].columns);
            words.has_all(&name)
                && !columns.any(|column| name.has_all(&Words::of(&column.name)) && !holds_codes(column))
        };
        let gain = |at: usize| spoken[at].difference(&covered).count() + usize::from(is_named(at));
        let open = (0..tables.len()).filter(|at| !taken.contains(at) && gain(*at) > 0);
        let reachable = open.filter_map(|at| Some((at, way_to(at, &taken, &links)?)));
        let Some((next, way)) = reachable.max_by_key(|(at, way)| (gain(*at), std::cmp::Reverse(way.len())))
        else {
            break;
        };
        covered.extend(spoken[next].iter().cloned());
        taken.extend(way);
    }
    cx.job.tables = Vec::from_iter(taken.iter().map(|&at| paths[at].clone()));
    cx.job.tables.dedup();
    let kept = tables.into_iter().enumerate().filter(|(at, _)| taken.contains(at));
    let mut kept = Vec::from_iter(kept.map(|(_, table)| table));
    table::name_apart(&mut kept);
    Ok(kept)
}

fn holds_codes(column: &table::Column) -> bool {
    column
        .cells
        .iter()
        .take(MAX_VALUES)
        .all(|cell| cell.is_empty() || cell.to_string().contains(char::is_numeric))
}

/// The tables beside the first, those that the search found and those with a column of the message, if any
/// of them has a word that is still wanted.
fn neighbours(cx: &Context, words: &Words, covered: &HashSet<String>) -> Vec<String> {
    let folder = cx.job.tables.first().map_or("", |path| split_path(path).0);
    let found = cx.scene.matches.iter().map(|(path, _)| path);
    let beside = cx.scene.files.iter().filter(|path| split_path(path).0 == folder);
    let mut paths: Vec<String> = Vec::new();
    let wanted = |term: &&str| !covered.contains(*term);
    let tables = cx.scene.files.iter().filter(|path| is_table(path)).take(MAX_LOOKED_INTO);
    let with_a_column = tables.filter(|path| {
        let headings = subject::headings(cx, path);
        words.terms().filter(wanted).any(|term| headings.has(term))
    });
    for path in found
        .chain(beside)
        .chain(with_a_column)
        .filter(|path| is_table(path) && !cx.job.tables.contains(path))
    {
        if paths.len() < MAX_NEIGHBOURS && !paths.contains(path) {
            paths.push(path.clone());
        }
    }
    let may_help = |path: &String| {
        let name = Words::of(levpro_search::listing::title(path));
        let own = Words::of(&cx.host.opening(path).unwrap_or_default());
        words.has_all(&name)
            || words.terms().any(|term| !covered.contains(term) && (own.has(term) || name.has(term)))
    };
    if paths.iter().any(may_help) { paths } else { Vec::new() }
}

/// The message's terms that the table has in its name, its columns' names or its texts.
fn spoken_of(table: &Table, words: &Words) -> HashSet<String> {
    let mut text = table.name.clone();
    for column in &table.columns {
        text += &format!(" {}", column.name);
        if column.kind == table::ColumnType::Text {
            let values =
                BTreeSet::from_iter(column.cells.iter().take(MAX_VALUES).filter_map(|cell| cell.text()));
            text.extend(values.into_iter().flat_map(|value| [" ", value]));
        }
    }
    let own = Words::of(&text);
    words.terms().filter(|term| own.has(term)).map(str::to_owned).collect()
}

/// The tables on the shortest way of joins from `start` to any that is taken.
fn way_to(start: usize, taken: &BTreeSet<usize>, links: &[Link]) -> Option<Vec<usize>> {
    let (mut ways, mut seen) = (VecDeque::from([vec![start]]), HashSet::from([start]));
    while let Some(way) = ways.pop_front() {
        let end = *way.last()?;
        if taken.contains(&end) {
            return Some(way);
        }
        for (one, other) in links.iter().flat_map(|link| [(link.from.0, link.to.0), (link.to.0, link.from.0)])
        {
            if one == end && seen.insert(other) {
                ways.push_back([&way[..], &[other]].concat());
            }
        }
    }
    None
}
