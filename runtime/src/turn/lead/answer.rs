//! Answers in words, to which the host adds what it knows better than the model.

use std::collections::HashSet;

use levpro_search::words::stems;

use super::needs::{GOOD_COVERAGE, MIN_FIT};
use super::{Lead, MAX_FILES_READ};
use crate::turn::briefing::briefing;
use crate::turn::report::{Language, code};
use crate::{EndReason, Error};

impl Lead<'_, '_> {
    /// A model that is shown nothing to the point answers from memory, and it reads like a fact from the files.
    pub(super) async fn look_up(&mut self) -> Result<EndReason, Error> {
        let reason = self.answer().await?;
        let is_weak_match = self.seeks_fact()
            && self.folder.is_searched()
            && self.folder.mentions.files.is_empty()
            && self.folder.best_window() < GOOD_COVERAGE;
        if reason == EndReason::Stop && is_weak_match && self.is_from_memory() {
            let remark = self.cx.language().pick(
                "I did not find this in your files, so the answer is from memory.",
                "В ваших файлах я этого не нашёл, поэтому ответ дан по памяти.",
            );
            self.cx.say(format!("\n\n{remark}"));
        }
        // A request to find a file may be taken for a question on its text, and is then only echoed.
        if words(&self.cx.recorder.turn().reply()).is_subset(&words(self.message)) {
            self.tell_places();
        }
        Ok(reason)
    }

    fn is_from_memory(&self) -> bool {
        let turn = self.cx.recorder.turn();
        let has_passage = turn.context().is_some_and(|context| !context.sources.is_empty());
        // A translation shares no words with its source.
        if has_passage && Language::of(&self.context) != self.cx.language() {
            return false;
        }
        let mut shown = self.context.clone() + &briefing(self.cx).concat();
        if let Some(previous) = self.cx.earlier.last() {
            shown += &format!(" {} {}", previous.message.text, previous.reply());
            shown += previous.context().map_or("", |context| &context.text);
        }
        is_unfounded(&turn.reply(), self.message, &shown)
    }

    pub(super) async fn locate(&mut self) -> Result<EndReason, Error> {
        let reason = self.answer().await?;
        self.tell_places();
        if let Some(path) = self.untold_match() {
            let opening = self.cx.language().pick("The closest match is", "Больше всего подходит");
            self.cx.say(format!("\n\n{opening} {}.", code(path)));
        }
        Ok(reason)
    }

    /// The file that fits the message best, if the reply claims a find and names none that fits.
    fn untold_match(&self) -> Option<&str> {
        let (reply, mentions) = (self.cx.recorder.turn().reply(), &self.folder.mentions);
        let names_a_path =
            [&mentions.files, &mentions.folders, &mentions.unknown].iter().any(|paths| !paths.is_empty());
        if names_a_path || is_denial(&reply) {
            return None;
        }
        let mut fitting = self.folder.likely_files();
        fitting.retain(|(_, fit)| *fit >= MIN_FIT);
        let is_told = fitting.iter().any(|(path, _)| reply.contains(path.rsplit('/').next().unwrap_or(path)));
        if is_told { None } else { fitting.first().map(|(path, _)| *path) }
    }

    /// The host knows where a named file lies, and adds that if the model has left it out.
    fn tell_places(&self) {
        let said = self.message.to_owned() + &self.cx.recorder.turn().reply();
        let untold = self.folder.mentions.files.iter().filter(|path| !said.contains(path.as_str()));
        for path in untold.take(MAX_FILES_READ) {
            let opening = self.cx.language().pick("It is at", "Файл здесь:");
            self.cx.say(format!("\n\n{opening} {}.", code(path)));
        }
    }
}

fn words(text: &str) -> HashSet<String> {
    stems(text).collect()
}

/// Whether under a third of what the reply adds to the question stands in what the model was shown.
fn is_unfounded(reply: &str, question: &str, shown: &str) -> bool {
    if is_denial(reply) {
        return false;
    }
    let added = &words(reply) - &words(question);
    added.intersection(&words(shown)).count() * 3 < added.len()
}

/// A model has many ways to say that it found nothing, and each has a negation.
fn is_denial(reply: &str) -> bool {
    let reply = reply.to_lowercase().replace('’', "'");
    reply
        .split(|letter: char| !letter.is_alphabetic() && letter != '\'')
        .any(|word| word.ends_with("n't") || ["no", "not", "cannot", "не", "нет"].contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_claim_that_the_text_lacks_is_unfounded() {
        let unfounded =
            |reply| is_unfounded(reply, "Who built the mill?", "The mill is the work of Ada Ruiz.");
        assert!(unfounded("Thomas Telford built the mill."));
        assert!(!unfounded("It was built by Ada Ruiz, I believe."));
        assert!(!unfounded("I did not find the builder in your files."));
        assert!(!unfounded("The documents don’t mention any such person."));
        assert!(!unfounded("Строитель в документах не упоминается."));
        assert!(!unfounded("В ваших файлах я не нашел ничего об этом."));
    }
}
