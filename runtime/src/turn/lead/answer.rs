//! Answers in words, to which the host adds what it knows better than the model.

use std::collections::HashSet;

use levpro_search::words::stems;

use super::needs::{GOOD_COVERAGE, MIN_FIT};
use super::{Lead, MAX_FILES_READ};
use crate::turn::briefing::briefing;
use crate::turn::report::{Language, code};
use crate::{EndReason, Error};

/// A shorter number may be a count of the model's own, or a word of the text in figures.
const MIN_DIGITS: usize = 4;

impl Lead<'_, '_> {
    /// A model that is shown nothing to the point answers from memory, and it reads like a fact from the files.
    pub(super) async fn look_up(&mut self) -> Result<EndReason, Error> {
        let reason = self.answer().await?;
        let is_weak_match =
            self.folder.mentions.files.is_empty() && self.folder.best_window() < GOOD_COVERAGE;
        let (language, reply) = (self.cx.language(), self.cx.recorder.turn().reply());
        let is_on_files = reason == EndReason::Stop && self.seeks_fact() && self.folder.is_searched();
        if is_on_files && is_weak_match && self.is_from_memory() {
            let remark = language.pick(
                "I did not find this in your files, so the answer is from memory.",
                "В ваших файлах я этого не нашёл, поэтому ответ дан по памяти.",
            );
            self.cx.say(format!("\n\n{remark}"));
        } else if is_on_files && let Some(number) = unfounded_number(&reply, &(self.shown() + self.message)) {
            let remark = language.pick(
                "does not stand in what I read of your files, so check it.",
                "в прочитанных файлах не встречается, проверьте это число.",
            );
            self.cx.say(format!("\n\n{} {remark}", code(number)));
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
        is_unfounded(&turn.reply(), self.message, &self.shown())
    }

    /// All that the model had before it, but for the message.
    fn shown(&self) -> String {
        let mut shown = self.context.clone() + &briefing(self.cx).concat();
        if let Some(previous) = self.cx.earlier.last() {
            shown += &format!(" {} {}", previous.message.text, previous.reply());
            shown += previous.context().map_or("", |context| &context.text);
        }
        shown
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

/// The first long number whose digits stand nowhere in `shown`, however they are grouped there.
fn unfounded_number<'a>(reply: &'a str, shown: &str) -> Option<&'a str> {
    let known = String::from_iter(shown.chars().filter(|letter| letter.is_alphanumeric()));
    let mut words =
        reply.split_whitespace().map(|word| word.trim_matches(|letter: char| !letter.is_ascii_digit()));
    words.find(|word| {
        let mut runs = word.split(|letter: char| !letter.is_ascii_digit());
        runs.any(|run| run.len() >= MIN_DIGITS && !known.contains(run))
    })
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
    fn a_number_is_founded_in_any_grouping() {
        let unfounded = |reply| unfounded_number(reply, "Tel. 01632 960 218. Rent: 1,250.00 from 3.4.2031");
        assert_eq!(unfounded("Ring 01632960218; it is £1250 from 2031-04-03, for 365 days."), None);
        assert_eq!(unfounded("Ring 555-0142."), Some("555-0142"));
    }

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
