//! What the host says in the model's place. It is made from facts, so it cannot claim what did not happen.

use crate::TurnChanges;
use levpro_search::words::is_cyrillic;

const MAX_NAMED_FILES: usize = 8;

/// That of the user's message, as far as the host can speak it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Language {
    English,
    Russian,
}

impl Language {
    /// Names of files may be in either script, so they do not count.
    pub(super) fn of(message: &str) -> Self {
        let words = message.split_whitespace().take(100);
        let words = words.filter(|word| !word.trim_end_matches('.').contains(['.', '/', '_']));
        let (cyrillic, other): (Vec<&str>, Vec<&str>) = words.partition(|word| word.contains(is_cyrillic));
        if cyrillic.len() * 2 > other.len() { Self::Russian } else { Self::English }
    }

    pub(super) fn pick<'a>(self, english: &'a str, russian: &'a str) -> &'a str {
        match self {
            Self::English => english,
            Self::Russian => russian,
        }
    }

    pub(super) fn changed(self, changes: &TurnChanges) -> String {
        format!("{}: {}.", self.pick("Changed", "Изменено"), self.files(changes))
    }

    pub(super) fn changed_or_removed(self, changes: &TurnChanges, is_gone: impl Fn(&str) -> bool) -> String {
        let (gone, kept) = changes.files.iter().cloned().partition(|file| is_gone(&file.path));
        let sentences = [(self.pick("Wrote", "Записано"), kept), (self.pick("Removed", "Убрано"), gone)];
        let told = sentences.into_iter().filter(|(_, files): &(_, Vec<_>)| !files.is_empty());
        let told = told.map(|(verb, files)| {
            format!("{verb}: {}.", self.files(&TurnChanges { files, ..TurnChanges::default() }))
        });
        told.collect::<Vec<_>>().join(" ")
    }

    pub(super) fn undone(self, changes: Option<&TurnChanges>) -> String {
        match changes {
            Some(changes) => format!("{}: {}.", self.pick("Undone", "Отменено"), self.files(changes)),
            None => {
                self.pick("This chat has no file changes to undo.", "В этом чате нечего отменять.").to_owned()
            }
        }
    }

    pub(super) fn no_answer(self) -> String {
        self.pick("I have no answer to that.", "На это у меня нет ответа.").to_owned()
    }

    /// The last line of an error names its cause.
    pub(super) fn failed(self, error: &str) -> String {
        let mut lines = error.lines().filter(|line| !line.trim().is_empty());
        let cause = lines.clone().rfind(|line| line.contains("Error")).or_else(|| lines.next());
        // The rest of a tool's error is advice for a model.
        let cause = cause.and_then(|cause| cause.split(" Call ").next());
        let opening = self.pick("That did not work", "Не получилось");
        cause.map_or_else(|| format!("{opening}."), |cause| format!("{opening}: {}", code(cause.trim())))
    }

    pub(super) fn which_file(self, guess: &str) -> String {
        match self {
            Self::English => format!(
                "I am not sure which file you mean. If it is {}, ask again with its name.",
                code(guess)
            ),
            Self::Russian => {
                format!("Не понял, какой файл нужен. Если это {}, повторите с его именем.", code(guess))
            }
        }
    }

    pub(super) fn denied(self) -> String {
        self.pick("That was not allowed, so I left it.", "Разрешения нет, поэтому это не сделано.").to_owned()
    }

    fn files(self, changes: &TurnChanges) -> String {
        let named: Vec<_> = changes.files.iter().take(MAX_NAMED_FILES).map(|file| code(&file.path)).collect();
        match changes.files.len() - named.len() {
            0 => named.join(", "),
            more => format!("{} (+{more})", named.join(", ")),
        }
    }
}

/// Text as a Markdown code span, in which nothing is markup.
pub(super) fn code(text: &str) -> String {
    let text = text.replace(['\n', '\r'], " ");
    match text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0) {
        0 => format!("`{text}`"),
        longest => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}
