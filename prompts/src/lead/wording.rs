//! What a message wants done, judged by its words alone.
//!
//! A small model mislabels one request in four, and mostly others than this naive Bayes classifier does. The
//! classifier is counted from phrases in which `_` stands for the user's own words, so it learns how requests are
//! put and not what they are about. In a language that it lacks it says next to nothing, and the model decides.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use super::Intent;
use super::intent::LABELS;

/// Under each `# label`, phrases with ` | ` between them.
const PHRASES: &str = include_str!("../../texts/lead/wordings.txt");
const BLANK: &str = "_";
/// The start of a word stands for all its forms.
const STEM_LETTERS: usize = 5;
/// What follows is mostly pasted text.
const MAX_WORDS: usize = 40;
const SMOOTHING: f32 = 0.1;
/// Naive Bayes counts a word again in each of its pairs, and is so surer than it should be.
const TRUST: f32 = 0.7;
/// Words rule out no label, so a model that is all but certain wins.
const FLOOR: f32 = 0.003;
/// A rarer word may be the topic of a phrase.
const MIN_USES_OF_A_REQUEST_WORD: f32 = 3.0;

type ByLabel = [f32; LABELS.len()];

struct Classifier {
    vocabulary: HashSet<String>,
    counts: HashMap<String, ByLabel>,
    totals: ByLabel,
}

static CLASSIFIER: LazyLock<Classifier> = LazyLock::new(|| {
    let phrases = phrases();
    let vocabulary = HashSet::from_iter(phrases.iter().flat_map(|(_, phrase)| stems(phrase)));
    let (mut counts, mut totals) = (HashMap::<String, ByLabel>::new(), ByLabel::default());
    for (label, phrase) in phrases {
        for feature in features(phrase, &vocabulary) {
            counts.entry(feature).or_default()[label] += 1.0;
            totals[label] += 1.0;
        }
    }
    Classifier { vocabulary, counts, totals }
});

/// Each of a model's shares times that of the message's words. They add up to 1, the likeliest first.
pub fn with_wording(message: &str, shares: &[(Intent, f32)]) -> Vec<(Intent, f32)> {
    let own = by_wording(message);
    let score = |&(intent, share): &(Intent, f32)| {
        let own = own.iter().find(|(other, _)| *other == intent).map_or(0.0, |(_, own)| *own);
        (intent, (share * (own + FLOOR)).max(f32::MIN_POSITIVE).ln())
    };
    shares_of(shares.iter().map(score).collect())
}

/// The shares by the message's words alone, the likeliest first.
pub fn by_wording(message: &str) -> Vec<(Intent, f32)> {
    let scores = likelihoods(message).map(|likelihood| TRUST * likelihood);
    shares_of(LABELS.iter().map(|(_, intent)| *intent).zip(scores).collect())
}

/// What the words say of two texts that follow each other.
pub struct Halves {
    pub first: Intent,
    pub second: Intent,
    /// How much likelier their words are with a label each than with one for both, as a logarithm.
    pub gain: f32,
}

impl Halves {
    /// With the `labels`, or else those that suit them best.
    pub fn of(first: &str, second: &str, labels: Option<[Intent; 2]>) -> Self {
        let (first, second) = (likelihoods(first), likelihoods(second));
        let best = |scores: ByLabel, given: Option<Intent>| {
            let labelled = LABELS.iter().map(|(_, intent)| *intent).zip(scores);
            let open = labelled.filter(|(intent, _)| given.is_none_or(|given| given == *intent));
            open.max_by(|one, other| one.1.total_cmp(&other.1)).unwrap_or_default()
        };
        let (_, as_one) = best(std::array::from_fn(|label| first[label] + second[label]), None);
        let (first, one) = best(first, labels.map(|[label, _]| label));
        let (second, other) = best(second, labels.map(|[_, label]| label));
        Self { first, second, gain: one + other - as_one }
    }
}

/// The logarithm of how likely the text's words are under each label.
fn likelihoods(text: &str) -> ByLabel {
    let Classifier { vocabulary, counts, totals } = &*CLASSIFIER;
    let known = Vec::from_iter(features(text, vocabulary).iter().filter_map(|feature| counts.get(feature)));
    std::array::from_fn(|label| {
        let total = totals[label] + SMOOTHING * counts.len() as f32;
        known.iter().map(|count| ((count[label] + SMOOTHING) / total).ln()).sum()
    })
}

/// Whether requests are made of it, as of "above", so that it says nothing of the user's files.
pub fn is_request_word(word: &str) -> bool {
    let uses = |stem: &String| CLASSIFIER.counts.get(stem).map_or(0.0, |counts| counts.iter().sum());
    stems(word).iter().all(|stem| uses(stem) >= MIN_USES_OF_A_REQUEST_WORD)
}

/// Turns log-probabilities into shares that add up to 1, the likeliest first.
pub fn shares_of<T>(mut scores: Vec<(T, f32)>) -> Vec<(T, f32)> {
    scores.sort_by(|(_, one), (_, other)| other.total_cmp(one));
    let best = scores.first().map_or(0.0, |(_, score)| *score);
    let total: f32 = scores.iter().map(|(_, score)| (score - best).exp()).sum();
    scores.into_iter().map(|(option, score)| (option, (score - best).exp() / total)).collect()
}

/// Each with the position of its label.
fn phrases() -> Vec<(usize, &'static str)> {
    let mut phrases = Vec::new();
    for (name, lines) in PHRASES.split("# ").filter_map(|section| section.split_once('\n')) {
        let label = LABELS
            .iter()
            .position(|(own, _)| *own == name.trim())
            .expect("the phrases are part of the program");
        phrases.extend(
            lines
                .lines()
                .flat_map(|line| line.split(" | "))
                .filter(|it| !it.is_empty())
                .map(|it| (label, it)),
        );
    }
    phrases
}

/// Its words, and its pairs of neighbours. A run of words that no phrase has is one blank.
fn features(text: &str, vocabulary: &HashSet<String>) -> HashSet<String> {
    let mut words = stems(text);
    for word in words.iter_mut().filter(|word| !vocabulary.contains(*word)) {
        BLANK.clone_into(word);
    }
    words.dedup();
    let framed = [&["^".to_owned()], &words[..], &["$".to_owned()]].concat();
    let pairs = framed.windows(2).map(|pair| pair.join(" ")).filter(|pair| pair != "^ _" && pair != "_ $");
    words.into_iter().filter(|word| word != BLANK).chain(pairs).collect()
}

/// Every number is `0`. A question mark is a word, and so is each Chinese character.
fn stems(text: &str) -> Vec<String> {
    let plain = text.to_lowercase().replace(['\'', '’'], "").replace('ё', "е").replace('？', "?");
    let letters = Vec::from_iter(plain.chars());
    let is_spelled = |letter: &char| letter.is_alphabetic() && *letter < '\u{3000}';
    let runs = letters.chunk_by(|one, other| {
        (is_spelled(one) && is_spelled(other)) || (one.is_numeric() && other.is_numeric())
    });
    let stem = |run: &[char]| match run[0] {
        digit if digit.is_numeric() => Some("0".to_owned()),
        first if first.is_alphabetic() || "?_".contains(first) => {
            Some(run.iter().take(STEM_LETTERS).collect())
        }
        _ => None,
    };
    runs.filter_map(stem).take(MAX_WORDS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lead::Primer;

    #[test]
    fn most_of_the_models_examples_get_their_own_label() {
        let examples = Primer::INTENT.0.lines().filter_map(|line| line.split_once(": "));
        let single = Vec::from_iter(examples.filter(|(label, _)| !label.contains(' ')));
        let right = single.iter().filter(|(label, text)| by_wording(text)[0].0.label() == *label).count();
        assert!(right * 10 > single.len() * 8, "{right} of {}", single.len());
    }

    #[test]
    fn in_a_language_that_it_lacks_the_model_decides() {
        let shares = [(Intent::Lookup, 0.25), (Intent::Compare, 0.75)];
        let (intent, share) = with_wording("Σύγκρινε τα δύο συμβόλαια", &shares)[0];
        assert!(intent == Intent::Compare && (share - 0.75).abs() < 1e-4, "{intent:?} {share}");
    }
}
