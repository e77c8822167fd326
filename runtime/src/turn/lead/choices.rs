//! What the grammar lets a model's steps refer to.

use levpro_prompts::lead::StepChoices;

use super::Lead;
use crate::folder::{Kind, extension, quotes, split_path};

/// A larger grammar is slow, and the folder's least likely files are left out of it.
const MAX_CHOICES: usize = 600;
const MAX_NEW_NAMES: usize = 8;
/// Of the words that may name a new folder.
const MAX_WORDS: usize = 60;
/// With another ending, a word with a dot may be a site or a product.
const TEXT_EXTENSIONS: [&str; 13] =
    ["csv", "docx", "html", "ini", "json", "log", "md", "pdf", "py", "toml", "txt", "xlsx", "yaml"];
const FOLDER_WORDS: &str = "directory folder subfolder каталог каталоге папка папке папку подпапку";
const WORDS_BEFORE_FOLDER: &str = "called in inside into named under в названием";
const ALL_WORDS: &str = "all both every everything everywhere other others rest wherever везде все всё всех всюду оба обе остальные остальных";

impl Lead<'_, '_> {
    /// A name that no file has is offered too. The model would otherwise be forced to pick another file for it.
    pub(super) fn choices(&self) -> StepChoices {
        let (listing, mentions) = (&self.folder.listing, &self.folder.mentions);
        let mut files: Vec<String> = [&mentions.files[..], &mentions.unknown, &self.recent_files()].concat();
        let (mut glob_roots, mut movable_folders) = (Vec::new(), &[][..]);
        // A weak model that may write a glob does so even for the one file that the message names.
        if self.speaks_of_unnamed_files() {
            let likely = self.folder.likely_files().into_iter().map(|(path, _)| path);
            files.extend(likely.chain(listing.paths()).take(MAX_CHOICES).map(str::to_owned));
            let folders = mentions.folders.iter().chain(listing.folders.iter().take(MAX_CHOICES));
            glob_roots.extend(folders.map(|folder| format!("{folder}/")).chain([String::new()]));
            glob_roots.extend(files.iter().map(|path| split_path(path).0.to_owned()));
            // A whole folder is moved only if the user has named it.
            movable_folders = &mentions.folders;
        }
        StepChoices {
            quotes: self.quotes(),
            new_paths: self.new_paths(),
            glob_roots,
            editable: files.iter().filter(|path| self.may_edit(path)).cloned().collect(),
            sources: [&files, movable_folders].concat(),
            has_last_reply: !self.cx.earlier.is_empty(),
        }
    }

    /// A Word file is changed only if the message names it.
    fn may_edit(&self, path: &String) -> bool {
        is_editable(path) || (is_word_file(path) && self.folder.mentions.files.contains(path))
    }

    pub(super) fn speaks_of_unnamed_files(&self) -> bool {
        let mentions = &self.folder.mentions;
        mentions.files.is_empty()
            || mentions.folders.len() > 1
            || !self.folder.targets().is_empty()
            || self.speaks_of_all()
    }

    pub(super) fn speaks_of_all(&self) -> bool {
        let message = self.message.to_lowercase();
        let mut words = message.split(|letter: char| !letter.is_alphabetic());
        message.contains('*') || words.any(|word| ALL_WORDS.split_whitespace().any(|known| known == word))
    }

    /// If the message names a new text file: that name, in any folder that the message speaks of.
    fn new_paths(&self) -> Vec<String> {
        let mentions = &self.folder.mentions;
        if !mentions.unknown.iter().any(|name| TEXT_EXTENSIONS.contains(&extension(name))) {
            return Vec::new();
        }
        let folders =
            new_folders(self.message).into_iter().chain(mentions.folders.iter().map(String::as_str));
        let folders = folders.map(|folder| format!("{folder}/"));
        let beside_named = mentions.files.iter().map(|path| split_path(path).0.to_owned());
        let mut paths = mentions.files.clone();
        for folder in folders.chain(beside_named).chain([String::new()]) {
            paths.extend(mentions.unknown.iter().take(MAX_NEW_NAMES).map(|name| format!("{folder}{name}")));
        }
        paths
    }

    /// Each file that the model was shown, with the texts that an edit may replace.
    fn quotes(&self) -> Vec<(String, Vec<String>)> {
        let turn = self.cx.recorder.turn();
        let shown = match turn.context() {
            Some(context) => context.paths().into_iter().map(str::to_owned).collect(),
            None => self.files_read.clone(),
        };
        let quotable = |path: String| {
            let text = self.folder.text(&path).or_else(|| self.cx.workspace.read_plain_text(&path).ok())?;
            Some((path, quotes(&text, &self.context)))
        };
        shown.into_iter().filter(|path| self.may_edit(path)).filter_map(quotable).collect()
    }
}

/// The words that stand where a folder's name would: "a folder called x", "the x folder", "in x".
fn new_folders(message: &str) -> Vec<&str> {
    let words = message.split_whitespace().take(MAX_WORDS);
    let words: Vec<_> =
        words.map(|word| word.trim_matches(|letter: char| !letter.is_alphanumeric())).collect();
    let is_among = |list: &str, word: &str| list.split_whitespace().any(|known| known == word.to_lowercase());
    let mut names = Vec::new();
    for pair in words.windows(2) {
        if is_among(FOLDER_WORDS, pair[0]) || is_among(WORDS_BEFORE_FOLDER, pair[0]) {
            names.push(pair[1]);
        }
        if is_among(FOLDER_WORDS, pair[1]) {
            names.push(pair[0]);
        }
    }
    names.retain(|name| !name.is_empty() && !name.contains('.'));
    names
}

pub(super) fn is_editable(path: &str) -> bool {
    Kind::of(path) != Kind::Binary && !levpro_documents::has_document_name(path)
}

pub(super) fn is_word_file(path: &str) -> bool {
    extension(path).eq_ignore_ascii_case("docx")
}
