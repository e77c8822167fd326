//! Whether a message speaks of a name, in whatever form, language or spelling.

use std::collections::{BTreeSet, HashSet};

use levpro_search::words::{is_cyrillic, stems};

/// A shorter word is one letter away from too many others.
const MIN_LETTERS_OF_A_TYPO: usize = 6;
const MIN_SHARED_LETTERS: usize = 5;
const MAX_ENDING: usize = 3;

/// The terms of a text, in its order.
#[derive(Clone, Default)]
pub(crate) struct Words(Vec<String>);

impl Words {
    /// Chinese and Japanese have no spaces, so there each pair of characters is a term.
    pub(crate) fn of(text: &str) -> Self {
        let mut terms = Vec::new();
        let letters = Vec::from_iter(text.chars());
        for run in letters.chunk_by(|one, other| is_ideograph(*one) == is_ideograph(*other)) {
            if is_ideograph(run[0]) {
                terms.extend(run.windows(2.min(run.len())).map(String::from_iter));
            } else {
                terms.extend(stems(&String::from_iter(run)).map(without_accents));
            }
        }
        Self(terms)
    }

    pub(crate) fn terms(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn has(&self, term: &str) -> bool {
        self.terms().any(|own| is_same(own, term))
    }

    pub(crate) fn shares_any(&self, other: &Self) -> bool {
        other.terms().any(|term| self.has(term))
    }

    pub(crate) fn has_all(&self, other: &Self) -> bool {
        !other.is_empty() && other.terms().all(|term| self.has(term))
    }

    /// Where the other's first term stands, if it has them all.
    pub(crate) fn position_of(&self, other: &Self) -> Option<usize> {
        self.terms().position(|term| other.has(term)).filter(|_| self.has_all(other))
    }

    /// How many of the other's terms it has.
    pub(crate) fn count_of(&self, other: &Self) -> usize {
        other.terms().filter(|term| self.has(term)).count()
    }

    /// Those of its terms that the other has.
    pub(crate) fn among(&self, other: &Self) -> BTreeSet<String> {
        self.terms().filter(|term| other.has(term)).map(str::to_owned).collect()
    }

    pub(crate) fn without_numbers(mut self) -> Self {
        self.0.retain(|term| !term.contains(char::is_numeric));
        self
    }
}

/// People leave them out, and a German plural adds one.
fn without_accents(term: String) -> String {
    let is_latin = term.chars().all(|letter| letter <= '\u{17f}');
    if is_latin && !term.is_ascii() { deunicode::deunicode(&term) } else { term }
}

/// Whether a rival has all of a message's words that this candidate has, and more.
pub(crate) fn is_outdone(own: &BTreeSet<String>, rival: &BTreeSet<String>) -> bool {
    own.len() < rival.len() && own.is_subset(rival)
}

/// The share of their words that two texts have in common.
pub(crate) fn likeness(one: &HashSet<String>, other: &HashSet<String>) -> f32 {
    2.0 * one.intersection(other).count() as f32 / (one.len() + other.len()).max(1) as f32
}

pub(crate) fn is_ideograph(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// Stems are English and Russian, so other languages' endings are let go here. Numbers must agree exactly.
pub(crate) fn is_same(one: &str, other: &str) -> bool {
    if one == other {
        return true;
    }
    if one.contains(char::is_numeric) || other.contains(char::is_numeric) {
        return false;
    }
    // The stemmer leaves the plural of an abbreviation, such as "CVs".
    let is_plural = |word: &str, of: &str| of.len() > 1 && word.strip_suffix('s') == Some(of);
    if is_plural(one, other) || is_plural(other, one) {
        return true;
    }
    let (length, other_length) = (one.chars().count(), other.chars().count());
    let shared = one.chars().zip(other.chars()).take_while(|(one, other)| one == other).count();
    let (shorter, longer) = (length.min(other_length), length.max(other_length));
    // The Russian stemmer takes some nouns for verbs and surnames for plurals, and cuts one form shorter than the others.
    let least = match longer - shorter {
        1 | 2 if one.ends_with('в') != other.ends_with('в') => MIN_SHARED_LETTERS - 2,
        2 if one.contains(is_cyrillic) => MIN_SHARED_LETTERS - 1,
        _ => MIN_SHARED_LETTERS,
    };
    (shared == shorter && shared >= least && longer - shorter <= MAX_ENDING)
        || (shorter >= MIN_LETTERS_OF_A_TYPO && shared > 0 && strsim::osa_distance(one, other) == 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_known_with_another_ending_a_typo_or_no_spaces_around_it() {
        let speaks_of = |message, name| Words::of(message).has_all(&Words::of(name));
        assert!(speaks_of("alle Rechnungen", "Rechnung") && speaks_of("the invioces", "Invoice"));
        assert!(speaks_of("把所有发票做成表格", "发票") && speaks_of("из счетов", "Счета"));
        assert!(speaks_of("в правилах", "правила") && speaks_of("проект устава", "устав"));
        assert!(speaks_of("штрафы Белова", "Белов") && speaks_of("по отзыву", "отзыв"));
        assert!(speaks_of("alle Aufträge", "Auftrag") && speaks_of("la habitacion", "Habitación"));
        assert!(speaks_of("all the CVs", "CV") && speaks_of("each PO", "POs"));
        assert!(!speaks_of("report 2031", "report 2032") && !speaks_of("the bill", "billiards"));
    }
}
