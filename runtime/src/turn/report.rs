//! What the host says in the model's place. It is made from facts, so it cannot claim what did not happen.

pub(super) use levpro_jobs::markdown::code;
use levpro_jobs::markdown::paths;

use crate::TurnChanges;

/// That of the user's message, as far as the host can speak it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Language(pub(super) levpro_jobs::Language);

impl Language {
    pub(super) fn of(message: &str) -> Self {
        Self(levpro_jobs::Language::of(message))
    }

    pub(super) fn is_russian(self) -> bool {
        self.0 == levpro_jobs::Language::Russian
    }

    pub(super) fn pick<'a>(self, english: &'a str, russian: &'a str) -> &'a str {
        if self.is_russian() { russian } else { english }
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

    pub(super) fn failed(self, error: &str) -> String {
        let opening = self.pick("That did not work", "Не получилось");
        cause(error).map_or_else(|| format!("{opening}."), |cause| format!("{opening}: {}", code(cause)))
    }

    pub(super) fn not_understood(self) -> String {
        self.pick(
            "I did not find a way to do that, so I changed nothing. Name the file, and say what it should hold or where it should go.",
            "Не нашёл, как это сделать, поэтому ничего не менял. Назовите файл и скажите, что в нём должно быть или куда его положить.",
        )
        .to_owned()
    }

    /// Its traceback is in the call, for whoever wants it.
    pub(super) fn program_failed(self) -> String {
        self.pick(
            "The program that I wrote for that did not work, so I changed nothing. Put it another way, and name the file.",
            "Программа, которую я для этого написал, не сработала, поэтому ничего не менял. Скажите иначе и назовите файл.",
        )
        .to_owned()
    }

    pub(super) fn which_file(self, guess: &str) -> String {
        let guess = code(guess);
        if self.is_russian() {
            format!(
                "Не понял, какой файл нужен, и ничего не менял. Если это {guess}, повторите с его именем."
            )
        } else {
            format!(
                "I am not sure which file you mean, so I changed nothing. If it is {guess}, ask again with its name."
            )
        }
    }

    pub(super) fn denied(self) -> String {
        self.pick("That was not allowed, so I left it.", "Разрешения нет, поэтому это не сделано.").to_owned()
    }

    fn files(self, changes: &TurnChanges) -> String {
        paths(&Vec::from_iter(changes.files.iter().map(|file| &file.path)))
    }
}

/// The line of a tool's error that names its cause, without its advice for a model.
pub(super) fn cause(error: &str) -> Option<&str> {
    let mut lines = error.lines().filter(|line| !line.trim().is_empty());
    let line = lines.clone().rfind(|line| line.contains("Error")).or_else(|| lines.next())?;
    line.split(" Call ").next().map(str::trim)
}
