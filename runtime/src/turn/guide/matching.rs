//! Finds the files that hold a request's words.

use std::collections::BTreeSet;

use levpro_workspace::{Workspace, decode_text};

const MAX_FILES_READ: usize = 300;
const MAX_FILE_BYTES: u64 = 128 * 1024;
/// A longer file holds common words by chance, and would be slow to read for nothing.
const MAX_CLOSE_FILE_BYTES: u64 = 4096;
/// Words are compared by this many first letters, which is enough stemming for English and Russian.
const STEM_CHARS: usize = 5;
const MIN_WORD_CHARS: usize = 3;
/// Words that tie a request to no file in particular.
#[rustfmt::skip]
const COMMON_WORDS: &[&str] = &[
    "the", "and", "for", "are", "was", "you", "your", "our", "what", "which", "who", "when", "where", "how", "why",
    "does", "did", "can", "this", "that", "with", "from", "into", "have", "has", "about", "please", "tell", "file",
    "files", "folder", "many", "much", "all", "что", "как", "какой", "какая", "какие", "каком", "где", "кто", "когда",
    "это", "для", "мой", "моя", "мне", "меня", "нас", "все", "сколько", "файл", "файле", "файлы", "папка", "папке",
];

#[derive(Debug, Default)]
pub(super) struct Matches {
    /// The best, which are several only in a tie.
    pub(super) files: Vec<String>,
    /// There is just one, it is short, and it holds half of the request's words and at least two.
    pub(super) is_close: bool,
}

impl Matches {
    /// A word counts for more the fewer files hold it.
    pub(super) fn find(request: &str, files: &[String], workspace: &Workspace) -> Self {
        let wanted: BTreeSet<String> = stems(request).collect();
        let held_by = |path: &String| -> BTreeSet<String> {
            let is_small = workspace.info(path).is_ok_and(|info| info.size <= MAX_FILE_BYTES);
            let text = is_small.then(|| decode_text(&workspace.read_bytes(path, 1).ok()?).ok()).flatten();
            stems(&format!("{path} {}", text.unwrap_or_default()))
                .filter(|stem| wanted.contains(stem))
                .collect()
        };
        let held: Vec<_> =
            files.iter().take(if wanted.is_empty() { 0 } else { MAX_FILES_READ }).map(held_by).collect();
        let rarity = |stem: &String| 1000 / held.iter().filter(|stems| stems.contains(stem)).count();
        let score = |stems: &BTreeSet<String>| stems.iter().map(rarity).sum::<usize>();
        let Some(best) = held.iter().max_by_key(|stems| score(stems)).filter(|stems| !stems.is_empty())
        else {
            return Self::default();
        };
        let tied = files.iter().zip(&held).filter(|(_, stems)| *stems == best);
        let files: Vec<String> = tied.map(|(path, _)| path.clone()).collect();
        let is_short = |path| workspace.info(path).is_ok_and(|info| info.size <= MAX_CLOSE_FILE_BYTES);
        let is_close =
            best.len() >= wanted.len().div_ceil(2).max(2) && matches!(&files[..], [only] if is_short(only));
        Self { files, is_close }
    }
}

/// Whether a word in lower case could tell one file from another.
pub(super) fn is_telling(word: &str) -> bool {
    word.chars().count() >= MIN_WORD_CHARS && !COMMON_WORDS.contains(&word)
}

pub(super) fn stems(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|letter: char| !letter.is_alphanumeric()).map(str::to_lowercase);
    words.filter(|word| is_telling(word)).map(|word| word.chars().take(STEM_CHARS).collect())
}
