//! What the user asked to be remembered: a Markdown file for all chats, and one for each project.
//!
//! They lie in the data folder, where no tool and no cloned repository can write them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, io};

use levpro_catalog::DataFolder;
use levpro_search::words::{Query, tokens_in};
use levpro_workspace::decode_text;
use regex::Regex;

use crate::digest::digest;
use crate::{Error, ErrorKind};

const LONGEST_NOTE: usize = 500;
/// Of the notes that go with one message.
const MOST_TOKENS: usize = 200;
/// A note with one of these tells how the user is or wants things, which bears on any message.
const STANDING_WORDS: [&str; 9] = ["i", "me", "always", "never", "я", "мне", "меня", "всегда", "никогда"];

#[derive(Debug, PartialEq)]
pub(crate) struct Note {
    pub(crate) text: String,
    pub(crate) is_for_all: bool,
}

impl Note {
    /// The note that a message asks for. "Remember to…" and a question ask for none.
    pub(crate) fn asked_for(message: &str) -> Result<Option<Self>, Error> {
        static REQUEST: LazyLock<Regex> = LazyLock::new(|| {
            let all = "(?:for|in|across) (?:all|every) (?:chats?|projects?)|everywhere|(?:для|во) всех (?:чатов|чатах|проектов|проектах)|везде";
            let here = "(?:for|in) this project|для этого проекта|в этом проекте";
            let pattern = format!(
                r"(?is)^(?:(?:please|пожалуйста),? )?(?:remember|запомни(?:те)?)(?:,? (?:please|пожалуйста))?(?:,? (?:(?<all>{all})|{here}))?(?:,? (?:that|что) |(?: this)?: *)(?<note>.*[^?])$"
            );
            Regex::new(&pattern).expect("it is part of the program")
        });
        let Some(found) = REQUEST.captures(message.trim()) else { return Ok(None) };
        let text = Vec::from_iter(found["note"].split_whitespace()).join(" ");
        if text.chars().count() > LONGEST_NOTE {
            return Err(ErrorKind::BadRequest.because(format!(
                "A note has at most {LONGEST_NOTE} characters. Shorten it, or put it into the project's instructions."
            )));
        }
        Ok(Some(Self { text, is_for_all: found.name("all").is_some() }))
    }
}

/// With no project, each method means the notes for all chats.
pub(crate) struct Notebook<'a>(pub(crate) &'a DataFolder);

impl Notebook<'_> {
    pub(crate) fn read(&self, project: Option<&Path>) -> Result<String, Error> {
        let path = self.file(project);
        let text = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
            bytes => bytes.and_then(|bytes| decode_text(&bytes).ok_or(io::ErrorKind::InvalidData.into())),
        };
        text.map_err(|error| {
            ErrorKind::Storage
                .because(format!("{} cannot be read: {error}. Check its permissions.", path.display()))
        })
    }

    pub(crate) fn write(&self, project: Option<&Path>, text: &str) -> Result<(), Error> {
        Ok(self.0.write_if_changed(self.file(project), text).map(drop)?)
    }

    pub(crate) fn add(&self, project: Option<&Path>, note: &str) -> Result<(), Error> {
        let _lock = self.0.lock_named("notes")?;
        let text = self.read(project)?;
        if notes_in(&text).any(|known| known == note) {
            return Ok(());
        }
        self.write(project, format!("{}\n- {note}\n", text.trim_end()).trim_start())
    }

    /// For a project that has moved.
    pub(crate) fn follow(&self, from: &Path, to: &Path) -> Result<(), Error> {
        notes_in(&self.read(Some(from))?).try_for_each(|note| self.add(Some(to), note))
    }

    /// Those that bear on the message and are not `known`, in the order in which they were made.
    pub(crate) fn recall(
        &self,
        project: Option<&Path>,
        message: &str,
        known: &HashSet<&str>,
    ) -> Result<Vec<String>, Error> {
        let text = self.read(None)? + "\n" + &project.map_or(Ok(String::new()), |_| self.read(project))?;
        let notes = Vec::from_iter(notes_in(&text).filter(|note| !known.contains(note)));
        if notes.is_empty() {
            return Ok(Vec::new());
        }
        let query = Query::among(message, notes.iter().copied());
        let mut fitting =
            Vec::from_iter(notes.iter().enumerate().map(|(age, note)| (query.coverage(note), age, *note)));
        fitting.retain(|(coverage, _, note)| *coverage > 0.0 || is_standing(note));
        fitting.sort_by(|one, other| other.0.total_cmp(&one.0).then(other.1.cmp(&one.1)));
        let mut room = MOST_TOKENS;
        fitting
            .retain(|(_, _, note)| room.checked_sub(tokens_in(note)).inspect(|left| room = *left).is_some());
        fitting.sort_by_key(|(_, age, _)| *age);
        Ok(fitting.into_iter().map(|(_, _, note)| note.to_owned()).collect())
    }

    fn file(&self, project: Option<&Path>) -> PathBuf {
        let name = project.map_or("all-chats".to_owned(), |project| {
            let name = project.file_name().unwrap_or_default().to_string_lossy();
            let name = String::from_iter(name.chars().filter(|letter| letter.is_alphanumeric()).take(40));
            format!("{name}-{}", &digest([&*project.to_string_lossy()])[..12])
        });
        self.0.notes().join(name + ".md")
    }
}

/// Each line but a heading is one.
fn notes_in(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| line.strip_prefix("- ").or_else(|| line.strip_prefix("* ")).unwrap_or(line))
}

fn is_standing(note: &str) -> bool {
    note.to_lowercase()
        .split(|letter: char| !letter.is_alphabetic())
        .any(|word| STANDING_WORDS.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_order_to_remember_makes_a_note() {
        for (message, note) in [
            ("Please remember that the safe\nopens at 9.", Some(("the safe opens at 9.", false))),
            ("remember for all chats: I am vegetarian", Some(("I am vegetarian", true))),
            ("Запомни везде, что склад закрыт", Some(("склад закрыт", true))),
            ("Remember to add a title to a.md", None),
            ("Remember that file? What was in it?", None),
            ("I remember that day", None),
        ] {
            let expected = note.map(|(text, is_for_all)| Note { text: text.to_owned(), is_for_all });
            assert_eq!(Note::asked_for(message).unwrap(), expected, "{message}");
        }
        assert!(Note::asked_for(&format!("Remember that {}", "so ".repeat(200))).is_err());
    }
}
