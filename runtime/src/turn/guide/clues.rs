//! What a request says about the workspace's files, found without a model.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use levpro_prompts::router::has_cue;
use levpro_workspace::{EntryKind, Workspace};

use super::matching::{Matches, is_telling};
use crate::place::is_clutter;

const MAX_PATHS: usize = 5000;
/// What is wanted stands near the start, and pasted text after it would only mislead.
const MAX_REQUEST_BYTES: usize = 2000;
/// File types that people call by another word than their extension.
const TYPE_NAMES: [(&str, &str); 6] = [
    ("markdown", "md"),
    ("text", "txt"),
    ("текстов", "txt"),
    ("python", "py"),
    ("rust", "rs"),
    ("word", "docx"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Clue {
    /// By its name with the extension.
    File,
    FileInWords,
    Folder,
    NewName,
    FileType,
    /// A file holds most of the request's words.
    Content,
}

#[derive(Debug, Default)]
pub(super) struct Clues {
    pub(super) request: String,
    /// Its words, but for names of files and the cues that say what to do.
    pub(super) subject: Vec<String>,
    /// Named by path or by name, with or without the extension, in the request's order.
    pub(super) files: Vec<String>,
    pub(super) folders: Vec<String>,
    /// They look like names of files, and no file has them.
    pub(super) new_names: Vec<String>,
    /// Extensions that occur in the workspace.
    pub(super) file_types: BTreeSet<String>,
    /// Looked for only when no file's name is spelled out.
    pub(super) matches: Matches,
    pub(super) has_attachment: bool,
    /// Whether the request spells out the name of a file that exists.
    pub(super) is_exact: bool,
}

impl Clues {
    pub(super) fn gather(request: &str, cues: &[String], workspace: &Workspace) -> Self {
        let (files, folders) = paths_in(workspace);
        let request = &request[..request.floor_char_boundary(MAX_REQUEST_BYTES)];
        let lower = request.to_lowercase();
        let exact = named_in(&lower, &files, name_of);
        let exists = |term: &str| {
            exact.iter().any(|path| stands_in(&path.to_lowercase(), &term.to_lowercase()).is_some())
        };
        let new_names = terms(request).filter(|term| looks_like_a_file_name(term) && !exists(term));
        let mut clues = Self {
            request: request.to_owned(),
            subject: terms(request)
                .filter(|term| !looks_like_a_file_name(term) && !has_cue(term, cues))
                .map(str::to_owned)
                .collect(),
            new_names: new_names.map(str::to_owned).collect(),
            is_exact: !exact.is_empty(),
            files: exact,
            ..Self::default()
        };
        let rest = terms(&lower).filter(|term| !looks_like_a_file_name(term)).collect::<Vec<_>>().join(" ");
        clues.folders = named_in(&rest, &folders, name_of);
        if !clues.has_file_name() {
            let rest = rest.replace(['-', '_'], " ");
            let stem = |path: &str| name_of(path).split('.').next().unwrap_or(path).replace(['-', '_'], " ");
            clues.files = named_in(&rest, &files, stem);
            clues.file_types = types_in(&rest, &files);
            let candidates = if clues.files.is_empty() { &files } else { &clues.files };
            clues.matches = Matches::find(&clues.subject.join(" "), candidates, workspace);
        }
        clues
    }

    pub(super) fn has_file_name(&self) -> bool {
        self.is_exact || !self.new_names.is_empty()
    }

    pub(super) fn found(&self) -> impl Iterator<Item = Clue> {
        let all = [
            (Clue::File, self.is_exact),
            (Clue::FileInWords, !self.is_exact && !self.files.is_empty()),
            (Clue::Folder, !self.folders.is_empty()),
            (Clue::NewName, !self.new_names.is_empty()),
            (Clue::FileType, !self.file_types.is_empty()),
            (Clue::Content, self.matches.is_close),
        ];
        all.into_iter().filter(|(_, is_found)| *is_found).map(|(clue, _)| clue)
    }

    /// Takes a named file off the list, and tells whether any is left.
    pub(super) fn cross_off(&mut self, path: &str) -> bool {
        self.files.retain(|file| file != path);
        !self.files.is_empty()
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

pub(super) fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The paths that stand in `request` whole or as `shorten` spells them. Where several end at the same word,
/// the one that is spelled out furthest is meant, or else the shallowest.
fn named_in<'p, Short: AsRef<str>>(
    request: &str,
    paths: &'p [String],
    shorten: impl Fn(&'p str) -> Short,
) -> Vec<String> {
    let mention = |path: &'p String| {
        let spellings = [path.to_lowercase(), shorten(path).as_ref().to_lowercase()];
        let span =
            |spelling: &String| stands_in(request, spelling).map(|start| (start + spelling.len(), start));
        Some((spellings.iter().find_map(span)?, path))
    };
    let mut mentions: Vec<_> = paths.iter().filter_map(mention).collect();
    mentions.sort_by_key(|(span, _)| *span);
    mentions.dedup_by_key(|((end, _), _)| *end);
    mentions.into_iter().map(|(_, path)| path.clone()).collect()
}

/// Where `phrase` stands in `text` as a whole, and not as part of a longer word or file name.
fn stands_in(text: &str, phrase: &str) -> Option<usize> {
    let is_inner = |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_');
    let is_whole = |&at: &usize| {
        let after = &text[at + phrase.len()..];
        !text[..at].ends_with(is_inner) && !after.strip_prefix('.').unwrap_or(after).starts_with(is_inner)
    };
    text.match_indices(phrase).map(|(at, _)| at).find(is_whole).filter(|_| is_telling(phrase))
}

fn types_in(request: &str, files: &[String]) -> BTreeSet<String> {
    let is_mentioned = |extension: &&str| {
        let extension = extension.to_lowercase();
        let other_names = || TYPE_NAMES.iter().filter(|(_, known)| *known == extension);
        terms(request).any(|term| {
            term == extension
                || term.strip_suffix('s') == Some(&extension)
                || other_names().any(|(name, _)| term.starts_with(name))
        })
    };
    let all: BTreeSet<&str> =
        files.iter().filter_map(|path| Some(name_of(path).rsplit_once('.')?.1)).collect();
    all.into_iter().filter(is_mentioned).map(str::to_owned).collect()
}

/// The request's words, with any punctuation inside them kept.
pub(super) fn terms(request: &str) -> impl Iterator<Item = &str> {
    request
        .split_whitespace()
        .map(|term| term.trim_matches(|letter: char| !letter.is_alphanumeric()))
        .filter(|term| !term.is_empty())
}

fn looks_like_a_file_name(term: &str) -> bool {
    !term.contains([':', '@', '('])
        && term.rsplit_once('.').is_some_and(|(_, extension)| {
            (2..=4).contains(&extension.len())
                && extension.starts_with(|letter: char| letter.is_ascii_alphabetic())
                && extension.chars().all(|letter| letter.is_ascii_alphanumeric())
        })
}
