//! What the router is told about an added server, taken from its tools' own descriptions.

use std::collections::BTreeSet;

use super::{Origin, Server, TaskKind};

/// Every example is part of the router's prompt, for as many servers as the user has.
const MAX_EXAMPLES: usize = 4;
const MAX_SENTENCE_CHARS: usize = 80;
const MAX_NAMES: usize = 20;
const MIN_THING_BYTES: usize = 5;
const COMMON_WORDS: [&str; 16] = [
    "mcp",
    "server",
    "the",
    "com",
    "www",
    "about",
    "existing",
    "files",
    "given",
    "information",
    "multiple",
    "specific",
    "specified",
    "their",
    "using",
    "which",
];

/// A tool's name and description.
pub type ToolText<'a> = (&'a str, &'a str);

impl Server {
    /// A few words, where the router gets the whole description.
    pub fn summary(&self) -> &str {
        let example = self.routing.first().and_then(|kind| kind.examples.first());
        match example {
            Some(example) if self.origin == Origin::Added => example,
            _ => &self.description,
        }
    }

    pub fn describe_by(&mut self, tools: &[ToolText]) {
        let sentences: Vec<String> = tools.iter().map(|tool| summary_of(*tool)).collect();
        let purpose = Some(self.purpose.clone()).filter(|purpose| !purpose.is_empty());
        let examples: Vec<String> =
            purpose.into_iter().chain(spread(&sentences, MAX_EXAMPLES).cloned()).collect();
        let names: Vec<String> = spread(tools, MAX_NAMES).map(|(name, _)| first_sentence(name, 40)).collect();
        self.description = match (examples.join("; "), tools.len() > MAX_EXAMPLES) {
            (text, _) if text.is_empty() => format!("The tools of {}", self.name),
            (text, true) => format!("{text}. Tools: {}", names.join(", ")),
            (text, false) => text,
        };
        // The id leads, or all such labels would pool a model's doubt; the last word keeps it from being another label.
        let label = format!("{} server", self.id);
        self.routing = vec![TaskKind { label, examples, ..TaskKind::default() }];
        self.add_cues();
    }

    /// A request that names the server, or a thing that its examples keep coming back to, is likely meant for it.
    pub(super) fn add_cues(&mut self) {
        for kind in &mut self.routing {
            // The first word is a verb, which any server might use.
            let things: Vec<BTreeSet<String>> = kind
                .examples
                .iter()
                .map(|example| words(example).skip(1).filter(|word| word.len() >= MIN_THING_BYTES).collect())
                .collect();
            let recurs = |word: &&String| things.iter().filter(|others| others.contains(*word)).count() > 1;
            let named = words(&self.name).filter(|word| word.chars().count() > 2);
            let cues: BTreeSet<String> =
                things.iter().flatten().filter(recurs).cloned().chain(named).collect();
            kind.cues = cues.into_iter().filter(|cue| !COMMON_WORDS.contains(&cue.as_str())).collect();
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// At most `count` items, evenly spaced: servers list their tools by subject.
fn spread<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    let count = count.min(items.len());
    (0..count).map(move |index| &items[index * items.len() / count])
}

fn summary_of((name, description): ToolText) -> String {
    let sentence = first_sentence(description, MAX_SENTENCE_CHARS);
    if sentence.is_empty() {
        first_sentence(&name.replace(['_', '-'], " "), MAX_SENTENCE_CHARS)
    } else {
        sentence
    }
}

/// On one line, without its full stop, and cut between words if it is longer than `limit` characters.
pub fn first_sentence(text: &str, limit: usize) -> String {
    let paragraph = text.trim().lines().take_while(|line| !line.trim().is_empty());
    let line = paragraph.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    let sentence = line.split(". ").next().unwrap_or_default().trim_end_matches('.');
    match sentence.char_indices().nth(limit) {
        Some((end, _)) => sentence[..sentence[..end].rfind(' ').unwrap_or(end)].to_owned(),
        None => sentence.to_owned(),
    }
}
