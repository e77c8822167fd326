//! The documents of a kind, such as bills, wherever they lie.

use std::collections::{BTreeMap, HashSet};

use levpro_prompts::lead::Role;
use levpro_search::listing::{split_path, title};

use super::set::{MAX_SAMPLED, MIN_GROUP, Set, folders_of_documents};
use super::{folder_name, is_document};
use crate::context::{Context, Stop};
use crate::words::Words;

/// A document says what it is within about this many characters.
const HEADING_CHARS: usize = 300;
/// A word this early is what the document calls itself, and no mere mention.
const TITLE_CHARS: usize = 100;

/// Whether its name or its first words have the last word of a kind: "order" of "stock order".
pub(crate) fn is_headed_as(kinds: &[String], path: &str, text: &str) -> bool {
    let heading =
        Words::of(&format!("{} {}", title(path), String::from_iter(text.chars().take(TITLE_CHARS))));
    kinds.iter().any(|kind| Words::of(kind).terms().last().is_some_and(|term| heading.has(term)))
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
