//! Asks a model which servers a task needs.
//!
//! A small model cannot be trusted to write a list, but it ranks one-word labels well after a few
//! examples. So a local model is shown examples and its next token's probabilities are read. An endpoint
//! does not offer those, and names the servers in words.

use std::collections::BTreeSet;

use crate::{ChatFormat, Conversation, FormatError, Message, Prompt, hints};

/// The label of tasks that need no server beyond the files.
const NO_SERVER: &str = "chat";
const EXAMPLES_WITHOUT_SERVER: &str = include_str!("../texts/router-examples.md");
/// A server is chosen when its label has at least this share of the labels' probability.
const THRESHOLD: f32 = 0.3;
/// The start of a message says what is wanted. Reading the rest would only cost time.
const MAX_TASK_CHARS: usize = 400;

/// What the router is told about one server.
pub struct Topic<'a> {
    pub id: &'a str,
    pub label: &'a str,
    pub description: &'a str,
    pub examples: &'a [String],
}

pub struct Question<'a> {
    topics: Vec<Topic<'a>>,
}

impl<'a> Question<'a> {
    pub fn new(topics: impl IntoIterator<Item = Topic<'a>>) -> Self {
        Self { topics: topics.into_iter().collect() }
    }

    /// The continuations to score, in the order that [`Self::read_scores`] expects.
    pub fn labels(&self) -> Vec<String> {
        self.topics.iter().map(|topic| topic.label).chain([NO_SERVER]).map(str::to_owned).collect()
    }

    pub fn for_scoring(&self, format: &ChatFormat, task: &str) -> Result<Prompt, FormatError> {
        let mut system = "Label each request with one word.".to_owned();
        for topic in &self.topics {
            system += &format!("\n{}: {}", topic.label, topic.description);
        }
        system += &format!("\n{NO_SERVER}: Anything else");
        let mut messages = Vec::new();
        for (example, label) in self.examples() {
            messages.push(Message::User(example.to_owned()));
            messages.push(Message::Assistant {
                text: label.to_owned(),
                reasoning: String::new(),
                calls: Vec::new(),
            });
        }
        let render = |task: &str| {
            let messages = messages.iter().cloned().chain([Message::User(shorten(task))]).collect();
            format.render(&Conversation { system: system.clone(), messages, ..Conversation::default() })
        };
        let (one, other) = (render("a")?.text, render("b")?.text);
        let shared_prefix = one.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
        Ok(Prompt { shared_prefix, ..render(task)? })
    }

    pub fn read_scores(&self, log_probabilities: &[f32]) -> BTreeSet<String> {
        let best = log_probabilities.iter().copied().fold(f32::MIN, f32::max);
        let weights: Vec<f32> = log_probabilities.iter().map(|score| (score - best).exp()).collect();
        let needed = THRESHOLD * weights.iter().sum::<f32>();
        let chosen = self.topics.iter().zip(weights).filter(|&(_, weight)| weight >= needed || weight == 1.0);
        chosen.map(|(topic, _)| topic.id.to_owned()).collect()
    }

    pub fn for_text_answer(&self, task: &str) -> Conversation {
        let servers = self.topics.iter().map(|topic| format!("- {}: {}", topic.id, topic.description));
        let system =
            include_str!("../texts/router.md").replace("{servers}", &servers.collect::<Vec<_>>().join("\n"));
        Conversation { system, messages: vec![Message::User(shorten(task))], ..Conversation::default() }
    }

    /// Takes every server that the answer names, in whatever form: a list, JSON or a sentence.
    pub fn read_text_answer(&self, answer: &str) -> BTreeSet<String> {
        let answer = answer.rsplit("</think>").next().unwrap_or(answer);
        let words: Vec<&str> =
            answer.split(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter)).collect();
        let named =
            self.topics.iter().filter(|topic| words.iter().any(|word| word.eq_ignore_ascii_case(topic.id)));
        named.map(|topic| topic.id.to_owned()).collect()
    }

    /// Taken from each label in turn, because a model leans towards the label that it saw last.
    fn examples(&self) -> Vec<(&str, &str)> {
        let plain = EXAMPLES_WITHOUT_SERVER.lines().map(|example| (example, NO_SERVER)).collect();
        let of_topics = self
            .topics
            .iter()
            .map(|topic| topic.examples.iter().map(|text| (text.as_str(), topic.label)).collect());
        let lists: Vec<Vec<_>> = of_topics.chain([plain]).collect();
        let rounds = lists.iter().map(Vec::len).max().unwrap_or(0);
        (0..rounds).flat_map(|round| lists.iter().filter_map(move |list| list.get(round).copied())).collect()
    }
}

fn shorten(task: &str) -> String {
    hints::clip(task.trim(), MAX_TASK_CHARS)
}
