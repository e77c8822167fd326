//! Settles what a job works on. Facts come first: a name, a folder, the job before. The model ranks what is left.

mod description;
mod file;
mod kinds;
mod set;
mod versions;

use std::collections::BTreeSet;

use levpro_prompts::lead::{Role, is_request_word};
use levpro_search::listing::{Kind, extension, has_picture_name, split_path, title};

pub(crate) use self::description::description;
pub(crate) use self::file::{Candidate, among, language_of, likely, pick, table_meant_instead};
pub(crate) use self::kinds::{by_kinds, is_headed_as, members};
pub(crate) use self::set::{Set, folders_of_forms, has_a_sum, is_form, sets, typical};
pub(crate) use self::versions::versions;
use crate::context::{Context, Stop};
use crate::words::Words;
use crate::{Job, Scene};

pub(crate) fn is_table(path: &str) -> bool {
    Kind::of(path) == Kind::Table
}

/// Prose that a person would read, as against tables, data and code.
pub(crate) fn is_document(path: &str) -> bool {
    Kind::of(path) == Kind::Document
        || matches!(&*extension(path).to_lowercase(), "txt" | "md" | "html" | "htm")
}

/// A picture may be a scan.
pub(crate) fn may_be_document(path: &str) -> bool {
    is_document(path) || has_picture_name(path)
}

/// The documents that a message names, or the one or the set that it describes.
pub(crate) async fn texts(cx: &mut Context<'_>, role: Role) -> Result<Vec<String>, Stop> {
    let named = Vec::from_iter(cx.scene.named.iter().filter(|path| may_be_document(path)));
    let names = BTreeSet::from_iter(named.iter().map(|path| split_path(path).1));
    if names.len() > 1 {
        return Ok(named.into_iter().cloned().collect());
    }
    let mut sets = if named.is_empty() { sets(cx) } else { Vec::new() };
    if let Some(previous) = cx.previous
        && named.is_empty()
        && previous.documents.len() > 1
    {
        let files = still_there(cx, previous, &previous.documents);
        if sets.is_empty() {
            return Ok(files);
        }
        sets.insert(0, Set { name: common_folder(&files), files });
    }
    if !sets.is_empty() {
        let files = likely(cx, is_document).into_iter().take(3).map(|path| Candidate::file(cx, &path));
        let candidates = Vec::from_iter(sets.iter().map(|set| set.candidate(cx)).chain(files));
        match among(cx, &candidates, role).await? {
            Some(chosen) if chosen < sets.len() => return Ok(sets.swap_remove(chosen).files),
            Some(chosen) if crate::target::unknown_names(cx.scene).is_empty() => {
                return Ok(Vec::from_iter(
                    description::verified(cx, candidates[chosen].name.clone(), true).await?,
                ));
            }
            _ => {}
        }
    }
    Ok(Vec::from_iter(pick(cx, role, may_be_document).await?))
}

/// Whether the message has the name of a file or a folder that is not this job's.
pub(crate) fn is_any_named(cx: &Context, job: &Job) -> bool {
    let words = free_words(cx.scene);
    let is_new = |path: &String| !job.files().any(|own| own == path);
    cx.scene.named.iter().any(is_new)
        || cx.scene.files.iter().any(|path| words.has_all(&Words::of(title(path))) && is_new(path))
        || sets(cx).iter().any(|set| set.is_named(cx) && set.files.iter().all(is_new))
}

/// Whether the message names or describes a folder of forms, such as bills.
pub(crate) fn names_forms(cx: &Context) -> bool {
    sets(cx).iter().any(|set| set.is_named(cx) && set.is_of_forms(cx))
}

/// The words of a table's first line, which the index holds.
pub(crate) fn headings(cx: &Context, table: &str) -> Words {
    let opening = cx.host.opening(table).unwrap_or_default();
    Words::of(
        opening.lines().find(|line| !line.trim().is_empty() && !line.starts_with('#')).unwrap_or_default(),
    )
}

/// Whether the message speaks of anything but this job's request, result and first rows.
pub(crate) fn has_own_topic(cx: &Context, job: &Job) -> bool {
    let fields = job.plan.iter().flat_map(|plan| &plan.fields).map(|field| field.name.clone());
    let result = cx.scene.last_result().to_owned();
    let rows = job.tables.iter().filter_map(|path| cx.host.opening(path));
    let known =
        Words::of(&Vec::from_iter(fields.chain(rows).chain(job.requests.clone()).chain([result])).join(" "));
    topic_words(cx.scene).terms().any(|term| !known.has(term)) || is_any_named(cx, job)
}

/// The message's words, without those of the files that it spells out.
pub(crate) fn free_words(scene: &Scene) -> Words {
    Words::of(&free_text(scene))
}

/// The same, without those that any request may have.
pub(crate) fn topic_words(scene: &Scene) -> Words {
    let text = free_text(scene);
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    let own = words.filter(|word| word.contains(char::is_numeric) || !is_request_word(word));
    Words::of(&Vec::from_iter(own).join(" "))
}

/// The message in lower case, without the names of files.
pub(crate) fn free_text(scene: &Scene) -> String {
    let mut message = scene.message.to_lowercase();
    for path in &scene.named {
        for spelling in [path, split_path(path).1, title(path)] {
            message = message.replacen(&spelling.to_lowercase(), " ", 1);
        }
    }
    for name in crate::target::unknown_names(scene).iter().filter_map(|readings| readings.first()) {
        message = message.replace(&name.to_lowercase(), " ");
    }
    message
}

/// Each folder that holds a file, at any depth, with its final slash.
pub(crate) fn folders(scene: &Scene) -> BTreeSet<&str> {
    scene.files.iter().flat_map(|path| path.match_indices('/').map(|(slash, _)| &path[..=slash])).collect()
}

pub(crate) fn folder_name(folder: &str) -> &str {
    split_path(folder.trim_end_matches('/')).1
}

/// The deepest folder that holds all the files, with its final slash.
pub(crate) fn common_folder<S: AsRef<str>>(paths: &[S]) -> String {
    let mut folder = paths.first().map_or("", |path| split_path(path.as_ref()).0);
    while !paths.iter().all(|path| path.as_ref().starts_with(folder)) {
        folder = split_path(folder.trim_end_matches('/')).0;
    }
    folder.to_owned()
}

/// The one folder whose name the message spells out, though no source lies in it. Or else the root.
pub(crate) fn named_destination(cx: &Context) -> String {
    let words = free_words(cx.scene);
    let is_destination = |folder: &&str| {
        cx.scene.message.contains(folder_name(folder))
            && words.has_all(&Words::of(folder_name(folder)))
            && !cx.job.files().any(|path| path.starts_with(folder))
    };
    match Vec::from_iter(folders(cx.scene).into_iter().filter(is_destination))[..] {
        [only] => only.to_owned(),
        _ => String::new(),
    }
}

/// Where an earlier job's files lie now. Its moves may have been undone.
pub(crate) fn still_there(cx: &Context, job: &Job, paths: &[String]) -> Vec<String> {
    let locate = |path: &String| {
        let before = job.moves.iter().find(|moved| moved.to == *path).map(|moved| &moved.from);
        [path].into_iter().chain(before).find(|path| cx.host.exists(path)).cloned()
    };
    paths.iter().filter_map(locate).collect()
}
