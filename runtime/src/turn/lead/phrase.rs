//! How much of what a message says of a file is true of it.
//!
//! Told to move the signed consent forms where there are none, a model moves `form copy.docx`.

use std::collections::HashSet;

use levpro_prompts::lead::is_request_word;
use levpro_search::words::stems;

/// Shorter words are articles and prepositions, in the languages that have no stop words here.
const MIN_LETTERS: usize = 3;

#[derive(Debug, PartialEq)]
pub(super) enum Support {
    Most,
    Half,
    Little,
}

#[derive(Clone, Copy, PartialEq)]
enum Word {
    Held,
    Lacking,
    /// It says what to do, and nothing of the file.
    Neutral,
    /// It ends a phrase.
    Joint,
}

/// By the phrase of which the file's path and text, `own`, hold most. What names its `destination` does not count.
pub(super) fn support(message: &str, destination: &str, own: &str) -> Support {
    let own = HashSet::<String>::from_iter(stems(own));
    let said = Vec::from_iter(message.split(|letter: char| !letter.is_alphanumeric()));
    let mut terms = Vec::from_iter(said.iter().map(|word| stems(word).next()));
    for stem in stems(destination) {
        if let Some(term) = terms.iter_mut().rfind(|term| term.as_ref() == Some(&stem)) {
            *term = None;
        }
    }
    let words = Vec::from_iter(terms.iter().enumerate().map(|(at, term)| match term {
        None => Word::Joint,
        Some(stem) if own.contains(stem) => Word::Held,
        _ if said[at].chars().count() < MIN_LETTERS => Word::Joint,
        // A clause opens with its verb.
        _ if at == 0 || said[at - 1].is_empty() || is_request_word(said[at]) => Word::Neutral,
        _ => Word::Lacking,
    }));
    let count = |phrase: &[Word], kind| phrase.iter().filter(|word| **word == kind).count();
    let phrases = words.split(|word| *word == Word::Joint);
    let counts = phrases.map(|phrase| (count(phrase, Word::Held), count(phrase, Word::Lacking)));
    let lacks_a_phrase = counts.clone().any(|(held, lacking)| held == 0 && lacking > 1);
    match counts.max_by_key(|&(held, lacking)| (held, std::cmp::Reverse(lacking))).unwrap_or_default() {
        (0, _) if words.contains(&Word::Lacking) => Support::Little,
        // That one word may be a name from the reason, and the other phrase what is meant.
        (1, 0) if lacks_a_phrase => Support::Half,
        (held, lacking) if lacking == 0 || held > lacking => Support::Most,
        (held, lacking) if held == lacking => Support::Half,
        _ => Support::Little,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_word_does_not_outweigh_a_whole_phrase_that_the_file_lacks() {
        let message = "Tariq is after the asbestos survey, put it in Compliance";
        assert_eq!(support(message, "Compliance", "call.txt Taken by Tariq"), Support::Half);
    }

    #[test]
    fn only_the_words_beside_those_that_a_file_has_count_against_it() {
        let of_permit = |message| support(message, "Done/", "permit 3.txt: Mooring at berth 9");
        assert_eq!(of_permit("The harbour inspector nags, so put the mooring permit in Done"), Support::Most);
        assert_eq!(of_permit("put the fishing permit in Done"), Support::Half);
        assert_eq!(of_permit("put the lapsed fishing permits in Done"), Support::Little);
    }

    #[test]
    fn the_destination_says_nothing_of_the_file() {
        assert_eq!(support("Put the tide chart in Permits", "Permits/", "permit 3.txt"), Support::Little);
        assert_eq!(support("Put the permits in a folder", "Permits/", "permit 3.txt"), Support::Most);
    }
}
