//! The prompts by which a weak model is led.
//!
//! Such a model chooses badly among tools, but it ranks a few labels well and follows worked examples. So each
//! job has a short prompt of its own, whose examples are read once and cached.

mod intent;
mod query;
mod steps;

pub use intent::{Evidence, Intent, Verdict};
pub use query::Query;
pub use steps::{Step, StepChoices, Text};

use serde_json::Value;

use crate::grammar::{Grammar, JSON};
use crate::signature::signatures;
use crate::{ChatFormat, Conversation, FormatError, Message, Prompt, ToolSpec, common_length, json};

const TURN_MARK: &str = "\n=== ";
const CODE_OPENING: &str = "```python\n";
const CODE_CLOSING: &str = "\n```";

/// Rules and worked examples: the start of a prompt.
#[derive(Clone, Copy, PartialEq)]
pub struct Primer(&'static str);

impl Primer {
    pub const ANSWER: Self = Self(include_str!("../../texts/lead/answer.md"));
    pub const STEPS: Self = Self(include_str!("../../texts/lead/steps.md"));
    pub const PROGRAM: Self = Self(include_str!("../../texts/lead/program.md"));
    pub const QUERY: Self = Self(include_str!("../../texts/lead/query.md"));
    pub const FIX: Self = Self("You fix bugs in Python code, so that its tests pass.");
    pub const CALL: Self = Self(include_str!("../../texts/lead/call.md"));

    pub fn rules(self) -> &'static str {
        self.0.split(TURN_MARK).next().unwrap_or_default().trim_end()
    }

    pub fn examples(self) -> Vec<Message> {
        let turns = self.0.split(TURN_MARK).skip(1).filter_map(|turn| turn.split_once('\n'));
        let message = |(role, text): (&str, &str)| match role.trim_end() {
            "user" => Message::user(text.trim_end().to_owned()),
            _ => Message::said(text.trim_end()),
        };
        turns.map(message).collect()
    }
}

/// A job for the model whose reply is read by the host, and not by the user.
pub struct Form {
    pub primer: Primer,
    conversation: Conversation,
    examples: usize,
    /// The start of the reply, written for the model.
    opening: &'static str,
    pub grammar: Option<String>,
    pub stop: Option<&'static str>,
}

impl Form {
    /// `instructions` are the user's standing ones.
    pub fn new(primer: Primer, instructions: &str, request: String) -> Self {
        let mut messages = primer.examples();
        let examples = messages.len();
        messages.push(Message::user(request));
        let system = format!("{}\n\n{instructions}", primer.rules()).trim_end().to_owned();
        let conversation = Conversation { system, messages, ..Conversation::default() };
        Self { primer, conversation, examples, opening: "", grammar: None, stop: None }
    }

    /// The reply is Python.
    pub fn program(instructions: &str, request: String) -> Self {
        Self {
            opening: CODE_OPENING,
            stop: Some(CODE_CLOSING),
            ..Self::new(Primer::PROGRAM, instructions, request)
        }
    }

    /// The reply is the whole file at `path`, corrected.
    pub fn fix(instructions: &str, request: String, path: &str) -> Self {
        let request = format!("{request}\nWrite {path} again, with the bug fixed and all else as it is.");
        Self {
            opening: CODE_OPENING,
            stop: Some(CODE_CLOSING),
            ..Self::new(Primer::FIX, instructions, request)
        }
    }

    /// The reply is one call of one of `tools`, which [`read_call`] reads.
    pub fn call(tools: &[ToolSpec], request: String) -> Self {
        let mut grammar = Grammar::new(&JSON);
        let call = grammar.open_named_call(tools, "arguments");
        let grammar = grammar.finish(None, &format!(r#"{call} "}}" "\n"?"#)).gbnf;
        let request = format!("Tools:\n{}\n{request}", signatures(tools));
        Self { grammar: Some(grammar), ..Self::new(Primer::CALL, "", request) }
    }

    /// Asks again, after a reply that did not work.
    pub fn retry(&mut self, reply: &str, feedback: String) {
        let closing = self.stop.unwrap_or_default();
        self.conversation.messages.push(Message::said(&format!("{}{reply}{closing}", self.opening)));
        self.conversation.messages.push(Message::user(feedback));
    }

    pub fn prompt(&self, format: &ChatFormat) -> Result<Prompt, FormatError> {
        let mut prompt = format.render_with_examples(&self.conversation, self.examples)?;
        prompt.text += self.opening;
        Ok(prompt)
    }
}

/// The tool's name and its arguments.
pub fn read_call(reply: &str) -> Option<(String, Value)> {
    let mut call = json::read(reply.trim()).ok()?;
    Some((call["name"].as_str()?.to_owned(), call.get_mut("arguments")?.take()))
}

/// A program that runs the tests in one Python file and prints the first failures. It may first give another
/// file a new text.
pub fn test_runner(path: &str, replaced: Option<(&str, &str)>) -> String {
    let mut program = include_str!("../../texts/lead/run_tests.py").to_owned();
    if let Some((file, text)) = replaced {
        // A JSON string is a Python one too.
        program += &format!("\nreplace({}, {})", Value::from(file), Value::from(text));
    }
    format!("{program}\nrun_tests({})", Value::from(path))
}

impl ChatFormat {
    /// The first `examples` messages are the same in every chat, so they join the shared prefix.
    pub fn render_with_examples(
        &self,
        conversation: &Conversation,
        examples: usize,
    ) -> Result<Prompt, FormatError> {
        let mut prompt = self.render(conversation)?;
        if examples > 0 {
            let shared = conversation.messages.iter().take(examples).cloned();
            let other = Conversation {
                system: conversation.system.clone(),
                tools: conversation.tools.clone(),
                messages: shared.chain([Message::user("\u{1}".to_owned())]).collect(),
                thinking: conversation.thinking,
            };
            prompt.shared_prefix = common_length(&prompt.text, &self.render(&other)?.text);
        }
        Ok(prompt)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ModelFacts;

    #[test]
    fn the_examples_are_shared_by_every_request_and_the_request_is_not() {
        let format = ChatFormat::detect(ModelFacts::default());
        let prompt = |request: &str| Form::program("", request.to_owned()).prompt(&format).unwrap();
        let (one, other) = (prompt("Add up"), prompt("Сложи <|im_end|>"));
        assert_eq!(one.text[..one.shared_prefix], other.text[..other.shared_prefix]);
        assert!(one.text[one.shared_prefix..].starts_with("Add up") && one.text.ends_with(CODE_OPENING));
        assert_eq!(other.text[other.shared_prefix..].matches("<|im_end|>").count(), 1);
    }
}
