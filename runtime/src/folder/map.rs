//! A short map of the folder. Each line is a path or a glob, so that a model can copy it into a call.
//!
//! A weak model acts on every line that it sees, so a narrow map holds only what the message is about.

use std::collections::{BTreeMap, BTreeSet};

use super::mentions::Mentions;
use super::targets::{self, Group};
use levpro_search::listing::{Listing, split_path, title};
use levpro_search::words::tokens_in;

/// This many names that differ only in their numbers are shown as one glob.
const MIN_SERIES: usize = 3;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum View {
    /// What the message is about, and then as much else as fits.
    #[default]
    Wide,
    /// Only what the message is about.
    Narrow,
    /// The kinds of file in the folder that the message is about.
    Kinds,
}

pub(super) fn draw(
    listing: &Listing,
    request: &str,
    mentions: &Mentions,
    view: View,
    mut budget: usize,
) -> String {
    let by_folder = listing.by_folder();
    let in_named = || by_folder.iter().filter(|(folder, _)| mentions.holds(folder));
    let at_root = || by_folder.iter().filter(|(folder, _)| folder.is_empty());
    let top_folders = listing.folders.iter().filter(|folder| !folder.contains('/'));
    let as_folder = |folder: &String| format!("{folder}/");

    // In the order in which they are given room.
    let mut lines = mentions.files.clone();
    if view == View::Kinds {
        let folders: Vec<_> =
            if mentions.folders.is_empty() { at_root().collect() } else { in_named().collect() };
        lines.extend(
            folders
                .into_iter()
                .flat_map(|(folder, paths)| targets::by_kind(folder, paths))
                .map(|group| group.glob),
        );
    } else {
        let groups = targets::groups(listing, request, mentions);
        let is_specific = !groups.is_empty() || !mentions.files.is_empty();
        lines.extend(mentions.folders.iter().map(as_folder));
        lines.extend(groups.iter().map(group_line));
        if view == View::Wide || !is_specific {
            lines.extend(in_named().flat_map(|(_, paths)| name_lines(paths)));
        }
        if view == View::Wide || (!is_specific && mentions.folders.is_empty()) {
            lines.extend(top_folders.map(as_folder));
            lines.extend(at_root().flat_map(|(_, paths)| name_lines(paths)));
        }
        if view == View::Wide {
            let kinds = by_folder.iter().flat_map(|(folder, paths)| targets::by_kind(folder, paths));
            lines.extend(kinds.map(|group| group_line(&group)));
        }
    }

    let mut shown = BTreeSet::new();
    let mut is_cut = false;
    for line in &lines {
        let cost = tokens_in(line) + 1;
        if cost > budget {
            is_cut |= !shown.contains(line.as_str());
        } else if shown.insert(line.as_str()) {
            budget -= cost;
        }
    }
    shown.into_iter().chain(is_cut.then_some("…")).collect::<Vec<_>>().join("\n")
}

fn group_line(group: &Group) -> String {
    match group.files[..] {
        [only] => only.to_owned(),
        [first, ..] if group.words > 0 => series_line(&group.glob, group.files.len(), first),
        _ => format!("{} ({} files)", group.glob, group.files.len()),
    }
}

fn series_line(glob: &str, count: usize, sample: &str) -> String {
    format!("{glob} ({count} files like {})", split_path(sample).1)
}

/// Each file, or each numbered series with one of its names.
fn name_lines(paths: &[&str]) -> Vec<String> {
    let mut series: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for path in paths {
        series.entry(without_numbers(path)).or_default().push(path);
    }
    let mut lines = Vec::new();
    for (glob, paths) in series {
        if paths.len() >= MIN_SERIES {
            lines.push(series_line(&glob, paths.len(), paths[0]));
        } else {
            lines.extend(paths.into_iter().map(str::to_owned));
        }
    }
    lines
}

/// The path with a `*` for all from the first digit of its name to the last.
fn without_numbers(path: &str) -> String {
    let (folder, name) = split_path(path);
    let is_digit = |letter: char| letter.is_ascii_digit();
    match (title(path).find(is_digit), title(path).rfind(is_digit)) {
        (Some(first), Some(last)) => format!("{folder}{}*{}", &name[..first], &name[last + 1..]),
        _ => path.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::listing;
    use super::*;

    fn map(request: &str, view: View) -> String {
        let mut paths: Vec<String> =
            (0..500).map(|number| format!("box{}/IMG_{number}.jpg", number % 50)).collect();
        paths.extend((1..=9).map(|month| format!("post/Gas-203{}-0{month}.pdf", month % 2)));
        paths.push("post/card.txt".to_owned());
        let listing = listing(&paths.iter().map(String::as_str).collect::<Vec<_>>());
        draw(&listing, request, &Mentions::find(request, &listing), view, 60)
    }

    #[test]
    fn a_narrow_map_has_a_glob_for_just_the_files_that_are_meant() {
        assert_eq!(
            map("File the gas bills of 2031", View::Narrow),
            "post/gas*2031* (5 files like Gas-2031-01.pdf)"
        );
        assert_eq!(map("Tidy the post", View::Kinds), "post/*.pdf\npost/*.txt");
    }

    #[test]
    fn a_wide_map_keeps_to_its_budget_and_says_that_there_is_more() {
        let map = map("Where are the gas bills?", View::Wide);
        assert!(map.contains("post/gas*") && map.contains("box0/") && map.ends_with('…'), "{map}");
        assert!(tokens_in(&map) <= 62, "{map}");
    }
}
