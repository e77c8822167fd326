//! Many documents: those of a folder, or those that are called or headed alike.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use levpro_documents::table::find;
use levpro_prompts::lead::is_request_word;
use levpro_search::listing::{extension, split_path, title};

use super::{Candidate, folder_name, folders, free_words, is_document, is_headed_as, may_be_document};
use crate::context::Context;
use crate::text;
use crate::words::{Words, is_outdone};

/// Fewer files with a word in common are chance.
pub(super) const MIN_GROUP: usize = 3;
const MAX_SETS: usize = 4;
const MAX_FOLDERS_SHOWN: usize = 12;
/// Only the files that the search has found are looked into for a common heading.
const MAX_MATCHES: usize = 40;
pub(super) const MAX_SAMPLED: usize = 8;

#[derive(Clone)]
pub(crate) struct Set {
    /// A folder with its final slash, or the word that the files share.
    pub(crate) name: String,
    pub(crate) files: Vec<String>,
}

impl Set {
    pub(crate) fn is_folder(&self) -> bool {
        self.name.ends_with('/')
    }

    /// Whether the message has every word of the folder's name, or says what its forms are headed. That is a fact,
    /// where a shared word is a guess.
    pub(crate) fn is_named(&self, cx: &Context) -> bool {
        let (said, name) = (free_words(cx.scene), Words::of(folder_name(&self.name)));
        // "The receipts" are those in `Receipts 2031`, unless the message has another year.
        let has_a_year = said.terms().any(|term| matches!(term.parse(), Ok(1900..=2099)));
        let is_spelled = said.has_all(&name) || (!has_a_year && said.has_all(&name.without_numbers()));
        self.is_folder() && (is_spelled || self.is_described(cx))
    }

    /// Whether it is a folder of forms, most of which have a word of the message in their heading.
    pub(crate) fn is_described(&self, cx: &Context) -> bool {
        let words = cx.scene.message.split(|letter: char| !letter.is_alphabetic() && letter != '-');
        let words = words.filter(|word| word.contains('-') || !is_request_word(word));
        let said = Words::of(&Vec::from_iter(words).join(" "));
        let sampled = Vec::from_iter(self.files.iter().take(MAX_SAMPLED));
        let is_headed = |path: &&&String| {
            split_path(path).0 == self.name
                && said.shares_any(&Words::of(text::heading(&cx.host.opening(path).unwrap_or_default())))
        };
        let headed = sampled.iter().filter(is_headed).count();
        headed > 1 && headed * 2 >= sampled.len() && self.is_of_forms(cx)
    }

    pub(crate) fn candidate(&self, cx: &Context) -> Candidate {
        let sample =
            typical(cx, &self.files, &[]).map(|path| Candidate::file(cx, path).about).unwrap_or_default();
        let name = if self.is_folder() { self.name.clone() } else { format!("*{}*", self.name) };
        Candidate { name, about: format!("{} documents, like \"{sample}\"", self.files.len()) }
    }

    /// For its files' kind, a model may give the word for the result, for a field or for who wrote them. If the message
    /// speaks of the folder, its name is better.
    pub(crate) fn check_kinds(&self, cx: &Context, kinds: &mut Vec<String>) {
        let name = [folder_name(&self.name).to_owned()];
        let is_spoken_of = self.is_named(cx)
            || (self.is_folder()
                && Words::of(&name[0]).terms().last().is_some_and(|it| free_words(cx.scene).has(it)));
        let names_no_kind = kinds.iter().any(|kind| is_request_word(kind) && !is_headed_as(&name, kind, ""));
        let is_better = self.heads_any(cx, &name) || (names_no_kind && self.is_of_forms(cx));
        if is_spoken_of && is_better && !self.heads_any(cx, kinds) {
            *kinds = name.into();
        }
    }

    /// Whether any of its documents calls itself one of these.
    fn heads_any(&self, cx: &Context, kinds: &[String]) -> bool {
        self.files.iter().any(|path| {
            let opening = cx.host.opening(path).unwrap_or_default();
            is_headed_as(kinds, path, text::heading(&opening))
        })
    }

    pub(crate) fn has_a_best_match(&self, cx: &Context) -> bool {
        cx.scene.matches.iter().take(MIN_GROUP).any(|(path, _)| self.files.contains(path))
    }

    /// Bills, orders and applications have a date or a sum near their top, and notes seldom do.
    pub(crate) fn is_of_forms(&self, cx: &Context) -> bool {
        let sampled = Vec::from_iter(self.files.iter().filter(|path| is_document(path)).take(MAX_SAMPLED));
        let forms = sampled.iter().filter(|path| is_form(&cx.host.opening(path).unwrap_or_default())).count();
        forms >= MIN_GROUP && forms * 2 > sampled.len()
    }

    pub(crate) fn of_folder(cx: &Context, folder: &str) -> Self {
        let inside = cx.scene.files.iter().filter(|path| path.starts_with(folder) && may_be_document(path));
        Self { name: folder.to_owned(), files: inside.cloned().collect() }
    }
}

pub(crate) fn is_form(opening: &str) -> bool {
    !find::days(opening).is_empty() || has_a_sum(opening)
}

pub(crate) fn has_a_sum(text: &str) -> bool {
    find::figures(text).iter().any(|figure| figure.currency.is_some())
}

/// The one to show a model for them all: of their kind, and with most labels.
pub(crate) fn typical<'a>(cx: &Context, paths: &'a [String], kinds: &[String]) -> Option<&'a String> {
    paths.iter().take(MAX_SAMPLED).rev().max_by_key(|path| {
        let opening = cx.host.opening(path).unwrap_or_default();
        let labels = opening.lines().filter(|line| line.contains([':', '：'])).count();
        // A mail's headers are labels too, and say nothing of its kind.
        let labels = if extension(path) == "eml" { 0 } else { labels };
        (is_headed_as(kinds, path, &opening), is_form(&opening), labels)
    })
}

/// For a request in other words than any folder's. Those with the best match come first.
pub(crate) fn folders_of_forms(cx: &Context) -> Vec<Set> {
    let mut folders = folders_of_documents(cx);
    folders.retain(|folder| folder.is_of_forms(cx));
    folders.sort_by_key(|folder| !folder.has_a_best_match(cx));
    folders.truncate(MAX_SETS);
    folders
}

/// The folders that the message names, or else the sets that share a word with it.
pub(crate) fn sets(cx: &Context) -> Vec<Set> {
    let words = free_words(cx.scene);
    let is_named = |folder: &&str| {
        let name = Words::of(folder_name(folder));
        words.has_all(&name) || words.shares_any(&name.without_numbers())
    };
    let mut named = Vec::from_iter(folders(cx.scene).into_iter().filter(is_named));
    let fit =
        |folder: &str| (words.has_all(&Words::of(folder_name(folder))), words.count_of(&Words::of(folder)));
    named.sort_by_key(|folder| Reverse(fit(folder)));
    let mut sets =
        Vec::from_iter(named.into_iter().take(MAX_FOLDERS_SHOWN).map(|folder| Set::of_folder(cx, folder)));
    sets.retain(|set| set.files.len() > 1 && set.files.iter().any(|path| is_document(path)));

    let mut described = folders_of_forms(cx);
    described.retain(|folder| folder.is_described(cx) && sets.iter().all(|set| set.name != folder.name));
    // "The client's call-outs" are those, and not all that lies in Clients.
    sets.retain(|set| !described.iter().any(|folder| folder.name.starts_with(&set.name)));
    // A folder that is named, and is of forms too, leaves no room for another.
    if !sets.iter().any(|set| set.is_named(cx) && set.is_of_forms(cx)) && !described.is_empty() {
        sets.retain(|set| set.is_named(cx));
        described.append(&mut sets);
        described.truncate(MAX_SETS);
        return described;
    }
    if sets.iter().any(|set| set.is_named(cx)) {
        sets.retain(|set| set.is_named(cx));
        let names = Vec::from_iter(sets.iter().map(|set| words.among(&Words::of(&set.name))));
        sets.retain(|set| !names.iter().any(|other| is_outdone(&words.among(&Words::of(&set.name)), other)));
        sets.truncate(MAX_SETS);
        return sets;
    }

    sets.extend(groups(cx, &sets));
    if sets.is_empty() {
        sets.extend(folder_of_matches(cx));
    }
    sets.truncate(MAX_SETS);
    sets
}

/// For each word of the message, the documents that have it in their name or heading, unless a folder holds them all.
fn groups(cx: &Context, folders: &[Set]) -> Vec<Set> {
    let documents = cx.scene.files.iter().filter(|path| is_document(path));
    let mut labels = Vec::from_iter(documents.map(|path| (path, Words::of(title(path)))));
    for (path, _) in cx.scene.matches.iter().take(MAX_MATCHES) {
        if let Some((_, label)) = labels.iter_mut().find(|(own, _)| *own == path) {
            *label = Words::of(&format!(
                "{} {}",
                title(path),
                text::heading(&cx.host.opening(path).unwrap_or_default())
            ));
        }
    }
    let mut groups = Vec::new();
    for term in free_words(cx.scene).without_numbers().terms() {
        let files = Vec::from_iter(
            labels.iter().filter(|(_, label)| label.has(term)).map(|(path, _)| (*path).clone()),
        );
        let is_covered = |set: &Set| files.iter().all(|path| set.files.contains(path));
        if files.len() >= MIN_GROUP && !folders.iter().chain(&groups).any(is_covered) {
            groups.push(Set { name: term.to_owned(), files });
        }
    }
    groups
}

/// The folder of the best match, if several more of the best lie in it.
fn folder_of_matches(cx: &Context) -> Option<Set> {
    let best = cx.scene.matches.iter().filter(|(path, _)| is_document(path)).take(2 * MIN_GROUP - 1);
    let folders = Vec::from_iter(best.map(|(path, _)| split_path(path).0));
    let first = folders.first().filter(|folder| !folder.is_empty())?;
    (folders.iter().filter(|folder| *folder == first).count() >= MIN_GROUP).then(|| Set::of_folder(cx, first))
}

/// For a message that has no word in common with any: the folders of forms, and those with most documents.
pub(super) fn folders_of_documents(cx: &Context) -> Vec<Set> {
    let holders = cx.scene.files.iter().filter(|path| is_document(path)).map(|path| split_path(path).0);
    let holders = BTreeSet::from_iter(holders.filter(|folder| !folder.is_empty()));
    let mut sets = Vec::from_iter(holders.into_iter().map(|folder| Set::of_folder(cx, folder)));
    sets.sort_by_cached_key(|set| Reverse((set.is_of_forms(cx), set.files.len())));
    sets.truncate(MAX_FOLDERS_SHOWN);
    sets
}
