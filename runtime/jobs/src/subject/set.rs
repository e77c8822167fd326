//! Many documents: those of a folder, or those that are called or headed alike.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use levpro_documents::table::find;
use levpro_prompts::lead::{Role, is_request_word};
use levpro_search::listing::{extension, split_path, title};

use super::{Candidate, folder_name, folders, free_words, is_document, may_be_document};
use crate::context::{Context, Stop};
use crate::text;
use crate::words::{Words, is_outdone};

/// Fewer files with a word in common are chance.
const MIN_GROUP: usize = 3;
const MAX_SETS: usize = 4;
const MAX_FOLDERS_SHOWN: usize = 12;
/// A document says what it is within about this many characters.
const HEADING_CHARS: usize = 300;
/// A word this early is what the document calls itself, and no mere mention.
const TITLE_CHARS: usize = 100;
/// Only the files that the search has found are looked into for a common heading.
const MAX_MATCHES: usize = 40;
const MAX_SAMPLED: usize = 8;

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
        self.is_folder()
            && (free_words(cx.scene).has_all(&Words::of(folder_name(&self.name))) || self.is_described(cx))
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

    /// For its files' kind, a model may give the word for the result or for a field. Then the folder's name is better.
    pub(crate) fn check_kinds(&self, cx: &Context, kinds: &mut Vec<String>) {
        let name = [folder_name(&self.name).to_owned()];
        let heading = |path: &String| text::heading(&cx.host.opening(path).unwrap_or_default()).to_owned();
        let heads_any =
            |kinds: &[String]| self.files.iter().any(|path| is_headed_as(kinds, path, &heading(path)));
        let is_seen = is_headed_as(kinds, &name[0], "") || heads_any(kinds);
        let names_no_kind = kinds.iter().any(|kind| is_request_word(kind)) && self.is_of_forms(cx);
        if !kinds.is_empty() && !is_seen && (names_no_kind || heads_any(&name)) {
            *kinds = name.into();
        }
    }

    pub(crate) fn has_a_best_match(&self, cx: &Context) -> bool {
        cx.scene.matches.iter().take(MIN_GROUP).any(|(path, _)| self.files.contains(path))
    }

    /// Bills, orders and applications have a date or a sum near their top, and notes seldom do.
    fn is_of_forms(&self, cx: &Context) -> bool {
        let sampled = Vec::from_iter(self.files.iter().filter(|path| is_document(path)).take(MAX_SAMPLED));
        let forms = sampled.iter().filter(|path| is_form(&cx.host.opening(path).unwrap_or_default())).count();
        forms >= MIN_GROUP && forms * 2 > sampled.len()
    }

    pub(crate) fn of_folder(cx: &Context, folder: &str) -> Self {
        let inside = cx.scene.files.iter().filter(|path| path.starts_with(folder) && may_be_document(path));
        Self { name: folder.to_owned(), files: inside.cloned().collect() }
    }
}

fn is_form(opening: &str) -> bool {
    !find::days(opening).is_empty() || find::figures(opening).iter().any(|figure| figure.currency.is_some())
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

/// Whether its name or its first words have the last word of a kind: "order" of "stock order".
pub(crate) fn is_headed_as(kinds: &[String], path: &str, text: &str) -> bool {
    let heading =
        Words::of(&format!("{} {}", title(path), String::from_iter(text.chars().take(TITLE_CHARS))));
    kinds.iter().any(|kind| Words::of(kind).terms().last().is_some_and(|term| heading.has(term)))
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
    for term in words.without_numbers().terms() {
        let files = Vec::from_iter(
            labels.iter().filter(|(_, label)| label.has(term)).map(|(path, _)| (*path).clone()),
        );
        let is_covered = |set: &Set| files.iter().all(|path| set.files.contains(path));
        if files.len() >= MIN_GROUP && !sets.iter().chain(&groups).any(is_covered) {
            groups.push(Set { name: term.to_owned(), files });
        }
    }
    sets.extend(groups);
    if sets.is_empty() {
        sets.extend(folder_of_matches(cx));
    }
    sets.truncate(MAX_SETS);
    sets
}

/// The folder of the best match, if several more of the best lie in it.
fn folder_of_matches(cx: &Context) -> Option<Set> {
    let best = cx.scene.matches.iter().filter(|(path, _)| is_document(path)).take(2 * MIN_GROUP - 1);
    let folders = Vec::from_iter(best.map(|(path, _)| split_path(path).0));
    let first = folders.first().filter(|folder| !folder.is_empty())?;
    (folders.iter().filter(|folder| *folder == first).count() >= MIN_GROUP).then(|| Set::of_folder(cx, first))
}

/// The documents that a job on files of these kinds is to look at: a folder that was chosen, or else all that may be such.
pub(crate) async fn members(
    cx: &mut Context<'_>,
    chosen: Option<&Set>,
    kinds: &[String],
) -> Result<Vec<String>, Stop> {
    let mut found = by_kinds(cx, kinds);
    if let Some(folder) = chosen.filter(|set| set.is_folder()) {
        found.retain(|path| path.starts_with(&folder.name));
        // "The orders for the shop" lie in a subfolder of their own, among all else that the shop keeps.
        let is_in_subfolders =
            found.iter().filter(|path| split_path(path).0 != folder.name).count() >= MIN_GROUP;
        return Ok(if is_in_subfolders && found.len() * 2 < folder.files.len() {
            found
        } else {
            folder.files.clone()
        });
    }
    if let Some(group) = chosen.filter(|group| !group.files.iter().any(|path| found.contains(path))) {
        return Ok(group.files.clone());
    }
    if !found.is_empty() {
        return Ok(found);
    }
    let mut folders = folders_of_documents(cx);
    if folders.is_empty() {
        return Ok(Set::of_folder(cx, "").files);
    }
    let chosen =
        super::among(cx, &Vec::from_iter(folders.iter().map(|set| set.candidate(cx))), Role::Source).await?;
    Ok(chosen.map(|chosen| folders.swap_remove(chosen).files).unwrap_or_default())
}

/// Every document whose name, folder or heading has one of these words, and the rest of a folder that has many such.
pub(crate) fn by_kinds(cx: &Context, kinds: &[String]) -> Vec<String> {
    let start =
        |path: &str| String::from_iter(cx.host.opening(path).unwrap_or_default().chars().take(HEADING_CHARS));
    let has_all_words = |path: &&String| {
        let words =
            Words::of(&format!("{} {} {}", folder_name(split_path(path).0), title(path), start(path)));
        kinds.iter().any(|kind| words.has_all(&Words::of(kind)))
    };
    let documents = || cx.scene.files.iter().filter(|path| is_document(path));
    let mut found = HashSet::<&String>::from_iter(documents().filter(has_all_words));
    // Where there are call-out sheets, a care sheet is none.
    if found.is_empty() {
        found.extend(documents().filter(|path| is_headed_as(kinds, path, &start(path))));
    }
    let mut by_folder = BTreeMap::<&str, Set>::new();
    for path in documents() {
        let name = split_path(path).0;
        by_folder
            .entry(name)
            .or_insert_with(|| Set { name: name.to_owned(), files: Vec::new() })
            .files
            .push(path.clone());
    }
    let mut files = Vec::new();
    for mut folder in by_folder.into_values() {
        let (count, total) =
            (folder.files.iter().filter(|path| found.contains(path)).count(), folder.files.len());
        let is_of_few_forms =
            count > 0 && total <= MAX_SAMPLED && folder.is_folder() && folder.is_of_forms(cx);
        if count * 3 < total.max(MIN_GROUP + 1) && !is_of_few_forms {
            folder.files.retain(|path| found.contains(path));
        }
        files.append(&mut folder.files);
    }
    files
}

/// For a message that has no word in common with any: the folders of forms, and those with most documents.
fn folders_of_documents(cx: &Context) -> Vec<Set> {
    let holders = cx.scene.files.iter().filter(|path| is_document(path)).map(|path| split_path(path).0);
    let holders = BTreeSet::from_iter(holders.filter(|folder| !folder.is_empty()));
    let mut sets = Vec::from_iter(holders.into_iter().map(|folder| Set::of_folder(cx, folder)));
    sets.sort_by_cached_key(|set| Reverse((set.is_of_forms(cx), set.files.len())));
    sets.truncate(MAX_FOLDERS_SHOWN);
    sets
}
