//! What a request says about the workspace's files, found without a model.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use levpro_workspace::{EntryKind, Workspace, decode_text};

use crate::place::is_clutter;

const MAX_PATHS: usize = 5000;
const MAX_FILES_READ: usize = 300;
const MAX_FILE_BYTES: u64 = 128 * 1024;
/// Words are compared by this many first letters, which is enough stemming for English and Russian.
const STEM_CHARS: usize = 5;
const MIN_WORD_CHARS: usize = 3;
/// Words that tie a request to no file in particular.
#[rustfmt::skip]
const COMMON_WORDS: &[&str] = &[
    "the", "and", "for", "are", "was", "you", "your", "our", "what", "which", "who", "when", "where", "how", "why",
    "does", "did", "can", "this", "that", "with", "from", "into", "have", "has", "about", "please", "tell", "file",
    "files", "folde", "что", "как", "какой", "какая", "какие", "где", "кто", "когда", "это", "для", "мой", "мне",
    "файл", "файле", "файлы", "папка", "папке",
];

#[derive(Debug, Default)]
pub(super) struct Clues {
    /// Named by path or by name, with or without the extension.
    pub(super) files: Vec<String>,
    pub(super) folders: Vec<String>,
    /// When no file is named: those that hold most of the request's words.
    pub(super) matching_files: Vec<String>,
    /// Something in the request looks like a file's name, whether or not that file exists.
    pub(super) has_file_name: bool,
}

impl Clues {
    pub(super) fn gather(request: &str, workspace: &Workspace) -> Self {
        let (files, folders) = paths_in(workspace);
        let request = request.to_lowercase();
        let mut clues = Self {
            files: named_in(&request, &files),
            folders: named_in(&request, &folders),
            matching_files: Vec::new(),
            has_file_name: terms(&request).any(looks_like_a_file_name),
        };
        if clues.files.is_empty() && !clues.has_file_name {
            clues.matching_files = best_matches(&request, &files, workspace);
        }
        clues
    }
}

/// Shallow ones first.
fn paths_in(workspace: &Workspace) -> (Vec<String>, Vec<String>) {
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    // A folder that cannot be listed gives no clues, and the call that follows reports why.
    let _ = workspace.walk(".", |prefix, entries| {
        entries.retain(|entry| !is_clutter(&entry.name));
        for entry in entries {
            let list = if entry.kind == EntryKind::Folder { &mut folders } else { &mut files };
            list.push(format!("{prefix}{}", entry.name));
        }
        if files.len() + folders.len() < MAX_PATHS {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    });
    (files, folders)
}

/// The most exact way of naming wins: the whole path, then the name, then the name's words.
fn named_in(request: &str, paths: &[String]) -> Vec<String> {
    let name = |path: &str| path.rsplit('/').next().unwrap_or(path).to_owned();
    let bare_words = |path: &str| {
        let name = name(path);
        name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem).replace(['-', '_'], " ")
    };
    let spellings: [&dyn Fn(&str) -> String; 3] = [&str::to_owned, &name, &bare_words];
    let named = |spell: &dyn Fn(&str) -> String| -> Vec<String> {
        paths.iter().filter(|path| stands_in(request, &spell(&path.to_lowercase()))).cloned().collect()
    };
    spellings.into_iter().map(named).find(|found| !found.is_empty()).unwrap_or_default()
}

/// Whether `phrase` stands in `text` as a whole, and not as part of a longer word or file name.
fn stands_in(text: &str, phrase: &str) -> bool {
    let is_inner = |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_');
    phrase.chars().count() >= MIN_WORD_CHARS
        && !COMMON_WORDS.contains(&phrase)
        && text.match_indices(phrase).any(|(at, _)| {
            let after = &text[at + phrase.len()..];
            !text[..at].ends_with(is_inner) && !after.strip_prefix('.').unwrap_or(after).starts_with(is_inner)
        })
}

/// The request's words, with any punctuation inside them kept.
pub(super) fn terms(request: &str) -> impl Iterator<Item = &str> {
    request
        .split_whitespace()
        .map(|term| term.trim_matches(|letter: char| !letter.is_alphanumeric()))
        .filter(|term| !term.is_empty())
}

fn looks_like_a_file_name(term: &str) -> bool {
    term.rsplit_once('.').is_some_and(|(_, extension)| {
        (2..=4).contains(&extension.len())
            && extension.starts_with(|letter: char| letter.is_ascii_alphabetic())
            && extension.chars().all(|letter| letter.is_ascii_alphanumeric())
    })
}

/// A word counts for more the fewer files hold it.
fn best_matches(request: &str, files: &[String], workspace: &Workspace) -> Vec<String> {
    let wanted: BTreeSet<String> =
        stems(request).filter(|stem| !COMMON_WORDS.contains(&stem.as_str())).collect();
    let held_by = |path: &String| -> BTreeSet<String> {
        let is_small = workspace.info(path).is_ok_and(|info| info.size <= MAX_FILE_BYTES);
        let text = is_small.then(|| decode_text(&workspace.read_bytes(path, 1).ok()?).ok()).flatten();
        stems(&format!("{path} {}", text.unwrap_or_default()).to_lowercase())
            .filter(|stem| wanted.contains(stem))
            .collect()
    };
    let held: Vec<_> =
        files.iter().take(if wanted.is_empty() { 0 } else { MAX_FILES_READ }).map(held_by).collect();
    let rarity = |stem: &String| 1000 / held.iter().filter(|stems| stems.contains(stem)).count();
    let scores: Vec<usize> = held.iter().map(|stems| stems.iter().map(rarity).sum()).collect();
    let best = scores.iter().copied().max().filter(|&best| best > 0);
    files.iter().zip(scores).filter(|(_, score)| Some(*score) == best).map(|(path, _)| path.clone()).collect()
}

fn stems(text: &str) -> impl Iterator<Item = String> {
    let words = text
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| word.chars().count() >= MIN_WORD_CHARS);
    words.map(|word| word.chars().take(STEM_CHARS).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clues(request: &str) -> Clues {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(folder.path().join("old/node_modules")).unwrap();
        for (path, text) in [
            ("notes.txt", "The boiler is serviced in May."),
            ("old/notes.txt", "The car is serviced in June."),
            ("my-notes.txt", ""),
            ("old/Car_Insurance.pdf", ""),
            ("old/node_modules/boiler.js", "boiler"),
            ("дом.md", "Ключи лежат у соседки."),
        ] {
            std::fs::write(folder.path().join(path), text).unwrap();
        }
        Clues::gather(request, &Workspace::open(folder.path(), None).unwrap())
    }

    #[test]
    fn files_and_folders_are_named_in_any_case_and_with_or_without_the_extension() {
        assert_eq!(clues("Open My-Notes.txt.").files, ["my-notes.txt"]);
        assert_eq!(clues("Where is the car insurance?").files, ["old/Car_Insurance.pdf"]);
        assert_eq!(clues("Move дом.md to old").folders, ["old"]);
    }

    #[test]
    fn a_name_that_does_not_exist_is_not_taken_for_a_similar_one() {
        let found = clues("Create notes.md about the boiler");
        assert!(
            found.has_file_name && found.files.is_empty() && found.matching_files.is_empty(),
            "{found:?}"
        );
        assert!(!clues("What is 3.14 times 2, e.g. rounded?").has_file_name);
    }

    #[test]
    fn with_no_name_the_rarest_words_pick_the_file() {
        assert_eq!(clues("When is the boiler serviced?").matching_files, ["notes.txt"]);
        assert_eq!(clues("Что у соседей?").matching_files, ["дом.md"]);
        assert!(clues("What is the capital of Peru?").matching_files.is_empty());
    }
}
