//! Text as search terms: English and Russian stems, without the words that every sentence has.

use std::collections::HashSet;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

/// Anything longer is a hash or encoded data.
const MAX_WORD_BYTES: usize = 60;

const STOP_WORDS: &str = "\
    a about all also am an and any are as at be been but by can could did do does for from had has have he her \
    him his how i if in into is it its me my of on or our please she so some than that the their them then \
    there these they this those to us was we were what when where which who whom whose why will with would you \
    your \
    а бы был была были было быть в во все всех вы где да для до его ее если есть же за и из или их к как какая \
    какие каким каких какое какой каком какую когда кто ли мне мои моих мой моя моем моей мы на над не но о об \
    он она они оно от по под пожалуйста при про с сколько со там то ты у чего чем что чтобы эта эти это этот я";

pub fn stems(text: &str) -> impl Iterator<Item = String> {
    static STOP: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split_whitespace().collect());
    let (english, russian) = (Stemmer::create(Algorithm::English), Stemmer::create(Algorithm::Russian));
    text.split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty() && word.len() <= MAX_WORD_BYTES)
        .map(|word| word.to_lowercase().replace('ё', "е"))
        .filter(|word| !STOP.contains(word.as_str()) && word != "s")
        .map(move |word| {
            if word.contains(is_cyrillic) {
                without_fleeting_vowel(&russian.stem(&word))
            } else {
                english.stem(without_acronym_plural(&word)).into_owned()
            }
        })
}

/// Snowball leaves "pdfs" and "csvs" alone, since they have no vowel.
fn without_acronym_plural(word: &str) -> &str {
    match word.strip_suffix('s') {
        Some(acronym) if acronym.len() >= 3 && !acronym.contains(['a', 'e', 'i', 'o', 'u', 'y']) => acronym,
        _ => word,
    }
}

/// Snowball gives "список" and "списка" different stems.
fn without_fleeting_vowel(stem: &str) -> String {
    match stem.chars().collect::<Vec<_>>()[..] {
        [ref start @ .., 'о' | 'е', last @ ('к' | 'ц')] if start.len() >= 3 => {
            start.iter().chain([&last]).collect()
        }
        _ => stem.to_owned(),
    }
}

pub fn is_cyrillic(letter: char) -> bool {
    ('\u{400}'..='\u{4ff}').contains(&letter)
}

/// About how many tokens a model makes of the text. Asking the model would take a round trip for each line.
pub fn tokens_in(text: &str) -> usize {
    let hundredths = text.chars().map(|letter| match letter {
        'a'..='z' | 'A'..='Z' | ' ' => 21,
        _ if letter.is_ascii() => 60,
        _ if is_cyrillic(letter) => 36,
        _ => 100,
    });
    hundredths.sum::<usize>().div_ceil(100)
}

/// The inverse document frequency of a term that `holders` of `total` texts have.
pub fn rarity(holders: usize, total: usize) -> f32 {
    (1.0 + (total + 1) as f32 / (holders + 1) as f32).ln()
}

/// The terms of a request, each weighted by its rarity in the folder.
#[derive(Clone, Default)]
pub struct Query {
    pub terms: Vec<Term>,
}

#[derive(Clone)]
pub struct Term {
    pub stem: String,
    pub weight: f32,
    /// It comes from the message before, and only tips the balance.
    pub is_earlier: bool,
    pub is_in_folder: bool,
}

impl Query {
    /// For a search among these texts alone.
    pub fn among<'a>(request: &str, texts: impl IntoIterator<Item = &'a str>) -> Self {
        let texts = Vec::from_iter(texts.into_iter().map(|text| HashSet::<String>::from_iter(stems(text))));
        let term = |stem: String| {
            let holders = texts.iter().filter(|text| text.contains(&stem)).count();
            Term { stem, weight: rarity(holders, texts.len()), is_earlier: false, is_in_folder: holders > 0 }
        };
        Self { terms: std::collections::BTreeSet::from_iter(stems(request)).into_iter().map(term).collect() }
    }

    /// The share of the request's weight that the text holds, from 0 to a little over 1.
    pub fn coverage(&self, text: &str) -> f32 {
        let found: HashSet<String> = stems(text).collect();
        let held: f32 =
            self.terms.iter().filter(|term| found.contains(&term.stem)).map(|term| term.weight).sum();
        let own: f32 = self.terms.iter().filter(|term| !term.is_earlier).map(|term| term.weight).sum();
        held / own.max(1.0)
    }

    /// The share of the terms that no file holds. Near 1, the request is in another language.
    pub(crate) fn foreign_share(&self) -> f32 {
        self.terms.iter().filter(|term| !term.is_in_folder).count() as f32 / self.terms.len().max(1) as f32
    }

    /// A file's own name says nothing about which part of it is wanted.
    pub fn without(&self, text: &str) -> Self {
        let unwanted: HashSet<String> = stems(text).collect();
        Self { terms: self.terms.iter().filter(|term| !unwanted.contains(&term.stem)).cloned().collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_of_a_word_share_a_stem_in_both_languages() {
        let of = |text| stems(text).collect::<Vec<_>>();
        assert_eq!(of("The boiler's services"), of("boilers serviced"));
        assert_eq!(of("Где отчёты по аренде?"), of("отчет аренда"));
        assert_eq!(of("PDFs, MP3s, список покупок, образец"), of("pdf mp3 списки покупки образцы"));
        assert_eq!(of("invoice_2031-07.pdf").len(), 4);
    }
}
