//! Ranks a server's tools by the words that they share with a request, rare words counting most.

use std::collections::BTreeSet;

use levpro_prompts::ToolSpec;

use levpro_search::words;

/// Beyond this a request is pasted material, whose words say nothing about the tool.
const MAX_REQUEST_WORDS: usize = 200;
const NAME_WEIGHT: f32 = 3.0;
const ARGUMENT_WEIGHT: f32 = 0.5;

pub(super) struct Index(Vec<Words>);

struct Words {
    name: BTreeSet<String>,
    description: BTreeSet<String>,
    arguments: BTreeSet<String>,
}

impl Index {
    /// Takes each tool's own name, and its spec.
    pub(super) fn new<'a>(tools: impl Iterator<Item = (&'a str, &'a ToolSpec)>) -> Self {
        let words = tools.map(|(name, spec)| {
            let arguments = spec.parameters["properties"].as_object().into_iter().flatten();
            let texts = arguments.flat_map(|(name, schema)| {
                [name.clone(), schema["description"].to_string(), schema["enum"].to_string()]
            });
            Words {
                name: stems(name).collect(),
                description: stems(&spec.description).collect(),
                arguments: stems(&texts.collect::<Vec<_>>().join(" "))
                    .filter(|word| word != "null")
                    .collect(),
            }
        });
        Self(words.collect())
    }

    /// The positions of the tools that share a word with `request`, the best first.
    pub(super) fn rank(&self, request: &str) -> Vec<usize> {
        let mut scores = vec![0.0; self.0.len()];
        for word in stems(request).take(MAX_REQUEST_WORDS).collect::<BTreeSet<_>>() {
            let weights: Vec<f32> = self.0.iter().map(|tool| tool.weight_of(&word)).collect();
            let rarity = words::rarity(weights.iter().filter(|weight| **weight > 0.0).count(), self.0.len());
            scores.iter_mut().zip(weights).for_each(|(score, weight)| *score += weight * rarity);
        }
        let mut ranked: Vec<usize> = (0..scores.len()).filter(|&at| scores[at] > 0.0).collect();
        ranked.sort_by(|&one, &other| f32::total_cmp(&scores[other], &scores[one]));
        ranked
    }
}

impl Words {
    /// A word says more of a short text than of a long one.
    fn weight_of(&self, word: &str) -> f32 {
        let share = |words: &BTreeSet<String>| {
            f32::from(words.contains(word)) / (words.len() as f32 + 1.0).powf(0.25)
        };
        NAME_WEIGHT * share(&self.name) + share(&self.description) + ARGUMENT_WEIGHT * share(&self.arguments)
    }
}

/// `camelCase` counts as two words.
fn stems(text: &str) -> impl Iterator<Item = String> + use<> {
    let mut spaced = String::new();
    for (before, letter) in [' '].into_iter().chain(text.chars()).zip(text.chars()) {
        if before.is_lowercase() && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(letter);
    }
    words::stems(&spaced).collect::<Vec<_>>().into_iter()
}
