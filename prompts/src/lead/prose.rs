//! The forms whose reply is a text for the user: a translation, a summary or a letter.

use super::{Form, Primer};
use crate::hints;

impl Form {
    /// The reply is the language's English name.
    pub fn language(request: &str) -> Self {
        Self::detail(request, "Into which language?")
    }

    /// The reply is the request's word in English.
    pub fn in_english(request: &str, word: &str) -> Self {
        Self::detail(request, &format!("What is \"{word}\" in English?"))
    }

    pub fn translation(text: &str, language: &str) -> Self {
        let task = format!("Translate this into {language}. Keep its names, numbers and lines as they are.");
        Self::new(Primer::PROSE, "", format!("{text}\n\n{task}"))
    }

    /// Of one part of a text that is too long to read at once.
    pub fn notes(part: &str) -> Self {
        let task = "Note its main points in a few lines, with their names, amounts and dates.";
        Self::on_text("", part, task)
    }

    pub fn summary(instructions: &str, text: &str, request: &str) -> Self {
        let task = "Write only the summary of this text, with its main amounts and dates, in the language of the request.";
        Self::on_text(instructions, text, &format!("{request}\n{task}"))
    }

    pub fn answer(instructions: &str, text: &str, request: &str) -> Self {
        let task = "Answer briefly, from this text alone. Show any sum that you work out.";
        Self::on_text(instructions, text, &format!("{request}\n{task}"))
    }

    fn on_text(instructions: &str, text: &str, task: &str) -> Self {
        Self::new(Primer::PROSE, instructions, format!("{}\n{task}", hints::framed("text", "", text)))
    }

    /// `request` follows the material that the letter draws on.
    pub fn draft(instructions: &str, request: String) -> Self {
        Self::new(Primer::DRAFT, instructions, request)
    }

    pub fn changed_template(template: &str, correction: &str) -> Self {
        let task = "Write this letter again, with its blanks in brackets as they are, and with this change:";
        Self::on_text("", template, &format!("{task} {correction}"))
    }

    /// The reply is a letter with names of columns in braces. Each column comes with one of its values.
    pub fn template(instructions: &str, columns: &[(String, String)], request: &str) -> Self {
        let columns = Vec::from_iter(
            columns.iter().map(|(name, value)| format!("{{{name}}} ({})", hints::clip(value, 30))),
        )
        .join(", ");
        Self::new(Primer::TEMPLATE, instructions, format!("Columns: {columns}\n{request}"))
    }
}
