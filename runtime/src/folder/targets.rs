//! The files that a message speaks of by their kind or by words in their names, in groups that a glob can name.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::mentions::Mentions;
use levpro_search::listing::{Listing, extension, split_path, title};
use levpro_search::words::stems;

/// What people call kinds of file, where that is not the extension itself.
const KINDS: [(&str, &str); 10] = [
    ("photo photograph фото фотографии фотки снимки", "jpg jpeg heic"),
    ("picture image картинки изображения", "jpg jpeg heic png gif webp"),
    ("video видео", "mp4 mov mkv avi"),
    ("music song audio музыка аудио", "mp3 m4a wav flac ogg"),
    ("spreadsheet таблицы", "csv tsv xlsx xls ods"),
    ("word ворд", "docx doc"),
    ("markdown", "md"),
    ("text текстовые", "txt"),
    ("пдф", "pdf"),
    ("логи", "log"),
];
/// These speak of files as such, whatever a file may be called.
const GENERIC_WORDS: &str = "file folder copy new name move one list список файл папка копия новый имя";

pub(super) struct Group<'a> {
    pub(super) glob: String,
    pub(super) files: Vec<&'a str>,
    /// How many of the message's words its names hold. With none, it is a kind of file.
    pub(super) words: usize,
}

/// Those in a folder that the message names come first, and then those with the most of its words.
pub(super) fn groups<'a>(listing: &'a Listing, request: &str, mentions: &Mentions) -> Vec<Group<'a>> {
    let spelled =
        mentions.files.iter().chain(&mentions.unknown).map(|path| split_path(path).1.to_lowercase());
    let rest = spelled.fold(request.to_lowercase(), |rest, name| rest.replace(&name, " "));
    let generic: HashSet<String> = stems(GENERIC_WORDS).collect();
    let words: HashSet<String> = stems(&rest).filter(|stem| !generic.contains(stem)).collect();
    let kinds = KINDS.iter().filter(|(names, _)| stems(names).any(|name| words.contains(&name)));
    let extensions: HashSet<&str> = kinds.flat_map(|(_, extensions)| extensions.split(' ')).collect();
    let is_wanted_kind = |extension: &str| {
        extensions.contains(extension.to_lowercase().as_str())
            || stems(extension).any(|stem| words.contains(&stem))
    };

    let mut groups = Vec::new();
    for (folder, paths) in listing.by_folder() {
        groups.extend(by_words(folder, &paths, &words));
        groups.extend(
            by_kind(folder, &paths).into_iter().filter(|group| is_wanted_kind(extension(group.files[0]))),
        );
    }
    groups.sort_by_key(|group| (!mentions.holds(group.files[0]), Reverse(group.words)));
    groups
}

pub(super) fn by_kind<'a>(folder: &str, paths: &[&'a str]) -> Vec<Group<'a>> {
    let mut kinds: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for path in paths.iter().filter(|path| !extension(path).is_empty()) {
        kinds.entry(extension(path)).or_default().push(path);
    }
    let group = |(extension, files)| Group { glob: format!("{folder}*.{extension}"), files, words: 0 };
    kinds.into_iter().map(group).collect()
}

/// "The invoices of 2031" means those with both words, so a group gives way to one that has its words and more.
fn by_words<'a>(folder: &str, paths: &[&'a str], words: &HashSet<String>) -> Vec<Group<'a>> {
    let mut sharing: BTreeMap<Vec<String>, Vec<&str>> = BTreeMap::new();
    for path in paths {
        let shared: Vec<String> = stems(title(path)).filter(|stem| words.contains(stem)).collect();
        if !shared.is_empty() {
            sharing.entry(shared).or_default().push(path);
        }
    }
    let is_outdone = |own: &[String]| {
        sharing.keys().any(|other| other.len() > own.len() && own.iter().all(|stem| other.contains(stem)))
    };
    let kept = sharing.iter().filter(|(shared, _)| !is_outdone(shared));
    let group = |(shared, files): (&Vec<String>, &Vec<&'a str>)| {
        let parts: Vec<String> = shared.iter().map(|stem| common_spelling(stem, files)).collect();
        let starts_so = files.iter().all(|path| title(path).to_lowercase().starts_with(&parts[0]));
        let glob = format!("{folder}{}{}*", if starts_so { "" } else { "*" }, parts.join("*"));
        Group { glob, files: files.clone(), words: shared.len() }
    };
    kept.map(group).collect()
}

/// As much of the word with this stem as all the names spell alike.
fn common_spelling(stem: &str, paths: &[&str]) -> String {
    let spellings = paths.iter().filter_map(|path| {
        let mut words = title(path).split(|letter: char| !letter.is_alphanumeric());
        words.find(|word| stems(word).any(|own| own == stem)).map(str::to_lowercase)
    });
    let common = |one: String, other: String| {
        one.chars()
            .zip(other.chars())
            .take_while(|(one, other)| one == other)
            .map(|(letter, _)| letter)
            .collect()
    };
    spellings.reduce(common).unwrap_or_default()
}
