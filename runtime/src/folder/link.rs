//! A line of one document that names an entry of a list in another, as an order names a paper that has a lead time.
//!
//! The list need have no word of the question. And shown all of its entries, a small model takes the first.

use std::collections::{BTreeMap, HashSet};

use levpro_search::words::{Query, stems};
use levpro_search::{Error, Searcher};

/// A longer line is a paragraph, with many names that lead nowhere.
const MAX_WORDS: usize = 25;
/// A name in more files is no key to one entry.
const MAX_HOLDERS: usize = 3;
const MAX_HITS: usize = 8;

pub(super) struct Link {
    pub(super) from: Line,
    /// With its list's heading.
    pub(super) to: Line,
}

pub(super) struct Line {
    pub(super) path: String,
    pub(super) number: usize,
    pub(super) text: String,
}

/// From the line of a document that fits the question best.
pub(super) fn find(
    searcher: &mut Searcher,
    query: &Query,
    path: &str,
    text: &str,
) -> Result<Option<Link>, Error> {
    let Some((number, line)) = best_line(text, query) else { return Ok(None) };
    let names = names(text, line, query);
    if names.is_empty() {
        return Ok(None);
    }
    let by_names = searcher.index.query(&names.join(" "), "")?;
    let names = HashSet::from_iter(stems(&names.join(" ")));
    let mut holders = BTreeMap::new();
    for hit in searcher.rank("", &by_names, MAX_HITS)?.0.into_iter().filter(|hit| hit.path != path) {
        let text = searcher.index.content(&hit.path)?.and_then(Result::ok).unwrap_or_default();
        if names.is_subset(&stems(text.get(hit.span).unwrap_or_default()).collect()) {
            holders.insert(hit.path, text);
        }
    }
    if holders.len() > MAX_HOLDERS {
        return Ok(None);
    }
    for (holder, list) in holders {
        if let Some((at, entry)) = entry(&list, &names) {
            let from = Line { path: path.to_owned(), number, text: line.to_owned() };
            return Ok(Some(Link { from, to: Line { path: holder, number: at, text: entry } }));
        }
    }
    Ok(None)
}

fn numbered(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty())
}

/// Below the heading. `None` if another fits as well.
fn best_line<'a>(text: &'a str, query: &Query) -> Option<(usize, &'a str)> {
    let mut lines = Vec::from_iter(numbered(text).skip(1).map(|(at, line)| (query.coverage(line), at, line)));
    lines.sort_by(|one, other| one.0.total_cmp(&other.0));
    let (fit, number, line) = lines.pop()?;
    let is_best = fit > lines.last().map_or(0.0, |(next, ..)| *next);
    (is_best && line.split_whitespace().count() <= MAX_WORDS).then_some((number, line))
}

/// Its capitalised words that neither the question nor the rest of its document has.
fn names<'a>(text: &str, line: &'a str, query: &Query) -> Vec<&'a str> {
    let others = text.lines().filter(|other| *other != line).flat_map(stems);
    let known = HashSet::<String>::from_iter(others.chain(query.terms.iter().map(|term| term.stem.clone())));
    let words = Vec::from_iter(line.split_whitespace());
    let within_sentences = words.windows(2).filter(|pair| !pair[0].ends_with('.')).map(|pair| pair[1]);
    within_sentences
        .map(|word| word.trim_matches(|letter: char| !letter.is_alphanumeric()))
        .filter(|word| word.starts_with(char::is_uppercase) && stems(word).any(|stem| !known.contains(&stem)))
        .collect()
}

/// The one line that has all the names, if another is worded like it.
fn entry(list: &str, names: &HashSet<String>) -> Option<(usize, String)> {
    let lines = Vec::from_iter(numbered(list).map(|(at, line)| (at, line, HashSet::from_iter(stems(line)))));
    let (holders, others): (Vec<_>, Vec<_>) = lines.iter().partition(|(.., own)| names.is_subset(own));
    let [(number, line, own)] = holders[..] else { return None };
    let is_alike = |other: &HashSet<String>| own.intersection(other).count() * 4 >= own.len().max(5);
    let (_, heading, _) = lines.first()?;
    (others.iter().any(|(.., other)| is_alike(other)) && heading != line)
        .then(|| (*number, format!("{heading}\n{line}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_leads_to_its_own_entry_of_a_list_and_not_into_other_text() {
        let boats = "Boats\nThe dinghy lies at North Quay.\nThe yawl lies at Weir Basin.";
        let query = Query::among("how deep is it where the yawl lies?", boats.lines());
        let (_, line) = best_line(boats, &query).unwrap();
        let names = HashSet::from_iter(names(boats, line, &query).into_iter().flat_map(stems));
        let depths = "Soundings\nNorth Quay: 2 metres at low water\nWeir Basin: 3 metres at low water";
        assert_eq!(entry(depths, &names), Some((3, "Soundings\nWeir Basin: 3 metres at low water".into())));
        assert_eq!(entry("Diary\nWe had lunch at Weir Basin.\nIt rained.", &names), None);
    }
}
