//! The files and folders that a message names.

use std::collections::HashSet;
use std::path::Path;

use levpro_search::listing::{Listing, extension, split_path, title};
use levpro_search::words::stems;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Mentions {
    /// By path or by name, in the message's order. A name of several words needs no extension.
    pub(crate) files: Vec<String>,
    /// By all the words of their names, in any form: "the shopping list". The longest names come first.
    pub(crate) described: Vec<String>,
    pub(crate) folders: Vec<String>,
    /// They look like names of files, and no file has them.
    pub(crate) unknown: Vec<String>,
}

impl Mentions {
    /// Whether the path lies right in a folder that the message names.
    pub(crate) fn holds(&self, path: &str) -> bool {
        self.folders.iter().any(|named| split_path(path).0.strip_suffix('/') == Some(named))
    }

    /// Whether the path is a folder that the message names, or lies in one at any depth.
    pub(crate) fn contains(&self, path: &str) -> bool {
        self.folders.iter().any(|named| Path::new(path).starts_with(named))
    }

    pub(super) fn find(message: &str, listing: &Listing) -> Self {
        let lower = message.to_lowercase();
        // "A folder called Old" does not describe `call.txt`.
        let said = lower.replace(" called ", " ").replace(" named ", " ");
        let words: HashSet<String> = stems(&said).collect();
        let files = spelled_out(&lower, listing);

        let is_known =
            |name: &str| files.iter().any(|path| path.to_lowercase().contains(&name.to_lowercase()));
        let terms = message
            .split_whitespace()
            .map(|term| term.trim_matches(|letter: char| !letter.is_alphanumeric()));
        let unknown = terms.filter(|term| is_file_name(term) && !is_known(term)).map(str::to_owned).collect();

        let described_by = |name: &str| {
            let own: Vec<String> = stems(name).collect();
            if own.iter().all(|stem| words.contains(stem)) { own.len() } else { 0 }
        };
        let mut described: Vec<_> = listing.paths().map(|path| (described_by(title(path)), path)).collect();
        described.retain(|(length, _)| *length > 0);
        described.sort_by_key(|(length, _)| std::cmp::Reverse(*length));
        let described = described.into_iter().map(|(_, path)| path.to_owned()).collect();

        let is_named = |folder: &&String| described_by(split_path(folder).1) > 0;
        let folders = listing.folders.iter().filter(is_named).cloned().collect();
        Self { files, described, folders, unknown }
    }
}

/// Of files whose names end at the same place in the message, those spelled out furthest are meant.
fn spelled_out(message: &str, listing: &Listing) -> Vec<String> {
    let mut found = Vec::from_iter(by_title(message, listing));
    for path in listing.paths() {
        let lower = path.to_lowercase();
        let marked = format!("@{lower}");
        let starts = [0].into_iter().chain(lower.match_indices('/').map(|(slash, _)| slash + 1));
        let mut spellings = vec![marked.as_str()];
        if !extension(path).is_empty() {
            spellings.extend(starts.map(|start| &lower[start..]));
        }
        let span = spellings.into_iter().find_map(|spelling| {
            let start = stands_in(message, spelling)?;
            Some((start + spelling.len(), start))
        });
        found.extend(span.map(|span| (span, path)));
    }
    found.sort();
    // A title and then the same title with its extension.
    let mut seen = HashSet::new();
    found.reverse();
    found.retain(|(_, path)| seen.insert(*path));
    found.reverse();
    let by_place = found.chunk_by(|((one, _), _), ((other, _), _)| one == other);
    let longest = by_place.flat_map(|rivals| rivals.iter().take_while(|(span, _)| *span == rivals[0].0));
    longest.map(|(_, path)| (*path).to_owned()).collect()
}

/// Titles of several words that the message has with no extension. One that begins another file's title, or is a
/// folder's name too, stands for all those files.
fn by_title<'a>(message: &str, listing: &'a Listing) -> impl Iterator<Item = ((usize, usize), &'a str)> {
    let spelled = listing.paths().filter_map(move |path| {
        let title = title(path).to_lowercase();
        let start =
            stands_in(message, &title).or_else(|| stands_in(message, &title.replace(['_', '-'], " ")))?;
        let is_one_word = title.split([' ', '_', '-']).filter(|word| !word.is_empty()).count() < 2;
        let others =
            listing.paths().filter(|other| *other != path).chain(listing.folders.iter().map(String::as_str));
        let mut names = others.map(|other| split_path(other).1.to_lowercase());
        (!is_one_word && !names.any(|name| name.starts_with(&title)))
            .then_some(((start + title.len(), start), path))
    });
    Vec::from_iter(spelled).into_iter()
}

/// Where `name` stands in `text` as a whole, and not as part of a longer word or file name.
fn stands_in(text: &str, name: &str) -> Option<usize> {
    // Chinese and Japanese put no space around a name.
    let is_inner =
        |letter: char| (letter.is_alphanumeric() && letter < '\u{3000}') || matches!(letter, '-' | '_');
    text.match_indices(name).map(|(start, _)| start).find(|&start| {
        let after = &text[start + name.len()..];
        !text[..start].ends_with(is_inner) && !after.strip_prefix('.').unwrap_or(after).starts_with(is_inner)
    })
}

fn is_file_name(term: &str) -> bool {
    let extension = extension(term);
    !term.contains([':', '@', '(', '*'])
        && (2..=4).contains(&extension.len())
        && extension.starts_with(|letter: char| letter.is_ascii_alphabetic())
        && extension.chars().all(|letter| letter.is_ascii_alphanumeric())
}

#[cfg(test)]
mod tests {
    use super::super::tests::listing;
    use super::*;

    #[test]
    fn a_file_is_named_by_its_longest_spelling_and_never_by_part_of_another_name() {
        let listing = listing(&["Makefile", "a/plan.md", "b/plan.md", "old plan.md", "list.txt"]);
        let named = |message| Mentions::find(message, &listing).files;
        assert_eq!(named("Read B/Plan.md."), ["b/plan.md"]);
        assert_eq!(named("Compare old plan.md with @Makefile"), ["old plan.md", "Makefile"]);
        assert_eq!(named("Read plan.md"), ["a/plan.md", "b/plan.md"]);
        assert_eq!(named("Read the old plan, please"), ["old plan.md"]);
        assert_eq!(named("请读list.txt然后"), ["list.txt"]);
        assert!(named("Read my-list.txt and list.txt.bak").is_empty());
    }

    #[test]
    fn the_word_before_a_name_describes_no_file() {
        assert!(
            Mentions::find("put it in a folder called Old", &listing(&["call.txt"])).described.is_empty()
        );
    }

    #[test]
    fn words_in_any_form_describe_a_file_or_a_folder_and_new_names_are_told_apart() {
        let listing = listing(&["Счета/список_покупок.txt", "list.txt"]);
        let found = Mentions::find("Сохрани списки покупок из счетов в new.md", &listing);
        assert_eq!(found.described, ["Счета/список_покупок.txt"]);
        assert_eq!((found.folders, found.unknown), (vec!["Счета".to_owned()], vec!["new.md".to_owned()]));
    }
}
