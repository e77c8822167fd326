//! The prompts by which a weak model is led.
//!
//! Such a model chooses badly among tools, but it ranks a few labels well and follows worked examples. So each
//! job has a short prompt of its own, whose examples are read once and cached.

mod attempts;
mod choice;
mod copy;
mod intent;
pub mod job_tool;
mod plan;
mod prose;
mod query;
mod record;
mod steps;
mod structured;
mod view;
mod wording;

pub use attempts::Attempts;
pub use choice::{Choice, Purpose, Relation, Revision, Role, Saving, Undo};
pub use copy::NO_VALUE;
pub use intent::{Evidence, Intent, Verdict};
pub use plan::{Arrangement, Field, FieldType, OLD_NAME, Plan, placeholders};
pub use query::{Query, QueryKind};
pub use record::{Example, Record, RecordForm};
pub use steps::{Step, StepChoices, Text};
pub use structured::chosen;
pub use view::{Effect, Filter, Measure, PicksBy, Range, Shown, Test, Time, View, ViewColumns};
pub use wording::{Halves, by_wording, is_request_word, shares_of, with_wording};

use serde_json::Value;

use crate::grammar::{Grammar, JSON};
use crate::signature::signatures;
use crate::{ChatFormat, Conversation, FormatError, Message, Part, Prompt, ToolSpec, common_length, json};

const TURN_MARK: &str = "\n=== ";
const CODE_OPENING: &str = "```python\n";
const CODE_CLOSING: &str = "\n```";

/// Rules and worked examples: the start of a prompt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Primer(&'static str);

impl Primer {
    pub const ANSWER: Self = Self(include_str!("../../texts/lead/answer.md"));
    pub const STEPS: Self = Self(include_str!("../../texts/lead/steps.md"));
    pub const PROGRAM: Self = Self(include_str!("../../texts/lead/program.md"));
    pub const QUERY: Self = Self(include_str!("../../texts/lead/query.md"));
    pub const FIX: Self = Self("You fix bugs in Python code, so that its tests pass.");
    pub const CALL: Self = Self(include_str!("../../texts/lead/call.md"));
    pub const INTENT: Self = Self(include_str!("../../texts/lead/intents.md"));
    pub const SAVING: Self = Self(include_str!("../../texts/lead/saving.md"));
    pub const FOLLOW_UP: Self = Self(include_str!("../../texts/lead/follow_up.md"));
    pub const REVISION: Self = Self(include_str!("../../texts/lead/revision.md"));
    pub const VIEW: Self = Self(include_str!("../../texts/lead/view.md"));
    pub const MOVED: Self = Self(include_str!("../../texts/lead/moved.md"));
    pub const HOW_MANY: Self = Self(include_str!("../../texts/lead/how_many.md"));
    pub const BARE_REQUEST: Self = Self(include_str!("../../texts/lead/bare_request.md"));
    pub const PURPOSE: Self = Self(include_str!("../../texts/lead/purpose.md"));
    pub const UNDO: Self = Self(include_str!("../../texts/lead/undo.md"));
    pub const WHOLE_QUESTION: Self = Self(include_str!("../../texts/lead/whole_question.md"));
    pub const SPAN: Self = Self(include_str!("../../texts/lead/span.md"));
    pub const DETAIL: Self = Self(include_str!("../../texts/lead/detail.md"));
    pub const PICK: Self = Self(include_str!("../../texts/lead/pick.md"));
    pub const KINDS: Self = Self(include_str!("../../texts/lead/kinds.md"));
    pub const COLUMNS: Self = Self(include_str!("../../texts/lead/columns.md"));
    pub const ARRANGE: Self = Self(include_str!("../../texts/lead/arrange.md"));
    pub const ROWS: Self = Self(include_str!("../../texts/lead/rows.md"));
    pub const JOIN: Self = Self(include_str!("../../texts/lead/join.md"));
    pub const COLLECT: Self = Self(include_str!("../../texts/lead/collect.md"));
    pub const SIFT: Self = Self(include_str!("../../texts/lead/sift.md"));
    pub const DRAFT: Self = Self(include_str!("../../texts/lead/draft.md"));
    pub const TEMPLATE: Self = Self(include_str!("../../texts/lead/template.md"));
    pub const RECORD: Self = Self("You extract data from documents. Copy each value exactly as it stands.");
    pub const PROSE: Self = Self("You work on the text that you are given. Reply with the result alone.");

    pub fn rules(self) -> &'static str {
        self.0.split(TURN_MARK).next().unwrap_or_default().trim_end()
    }

    pub fn examples(self) -> Vec<Message> {
        self.exchanges()
            .flat_map(|(request, reply)| [Message::user(request), Message::said(&reply)])
            .collect()
    }

    fn exchanges(self) -> impl Iterator<Item = (String, String)> {
        let mut turns = self
            .0
            .split(TURN_MARK)
            .skip(1)
            .filter_map(|turn| Some(turn.split_once('\n')?.1.trim_end().to_owned()));
        std::iter::from_fn(move || Some((turns.next()?, turns.next()?)))
    }
}

/// A job for the model whose reply is read by the host, and not by the user.
#[derive(Clone)]
pub struct Form {
    pub primer: Primer,
    conversation: Conversation,
    examples: usize,
    /// The start of the reply, written for the model.
    opening: String,
    /// How many bytes of that are examples, which every request shares.
    shared_opening: usize,
    pub grammar: Option<String>,
    /// Of the reply, for an endpoint.
    pub schema: Option<Value>,
    pub stop: Option<&'static str>,
    /// What the reply depends on, if that is less than the whole prompt.
    identity: Option<String>,
}

impl Form {
    /// `instructions` are the user's standing ones.
    pub fn new(primer: Primer, instructions: &str, request: String) -> Self {
        let mut messages = primer.examples();
        let examples = messages.len();
        messages.push(Message::user(request));
        let system = format!("{}\n\n{instructions}", primer.rules()).trim_end().to_owned();
        let conversation = Conversation { system, messages, ..Conversation::default() };
        Self {
            primer,
            conversation,
            examples,
            opening: String::new(),
            shared_opening: 0,
            grammar: None,
            schema: None,
            stop: None,
            identity: None,
        }
    }

    /// The examples stand in the model's own reply, as a list that `case` goes on. So it ranks labels far better than
    /// with a turn for each.
    fn list(
        primer: Primer,
        task: &str,
        examples: impl Iterator<Item = (String, String)>,
        case: &str,
    ) -> Self {
        let examples = String::from_iter(examples.map(|(case, label)| format!("{case} {label}\n\n")));
        let (system, messages) = ("You label requests.".to_owned(), vec![Message::user(task)]);
        Self {
            primer,
            conversation: Conversation { system, messages, ..Conversation::default() },
            examples: 0,
            shared_opening: examples.len(),
            opening: examples + case,
            grammar: None,
            schema: None,
            stop: None,
            identity: None,
        }
    }

    /// The reply is Python.
    pub fn program(instructions: &str, request: String) -> Self {
        Self {
            opening: CODE_OPENING.to_owned(),
            stop: Some(CODE_CLOSING),
            ..Self::new(Primer::PROGRAM, instructions, request)
        }
    }

    /// The reply is the whole file at `path`, corrected.
    pub fn fix(instructions: &str, request: String, path: &str) -> Self {
        let request = format!("{request}\nWrite {path} again, with the bug fixed and all else as it is.");
        Self {
            opening: CODE_OPENING.to_owned(),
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

    /// What the model is asked last, and the start of its reply.
    pub fn request(&self) -> String {
        match self.conversation.messages.last() {
            Some(Message::User(parts)) => format!("{}\n{}", Part::text_of(parts), self.opening),
            _ => self.opening.clone(),
        }
    }

    /// Two forms that agree in this may share one reply.
    pub fn cache_key(&self) -> String {
        self.identity.clone().unwrap_or_else(|| format!("{:?}", (self.conversation(), &self.grammar)))
    }

    /// Goes on after a reply, with what is to be different.
    pub fn follow_with(&mut self, reply: &str, feedback: String) {
        let closing = self.stop.unwrap_or_default();
        self.conversation.messages.push(Message::said(&format!("{}{reply}{closing}", self.opening)));
        self.conversation.messages.push(Message::user(feedback));
    }

    pub fn prompt(&self, format: &ChatFormat) -> Result<Prompt, FormatError> {
        let mut prompt = format.render_with_examples(&self.conversation, self.examples)?;
        if self.shared_opening > 0 {
            prompt.shared_prefix = prompt.text.len() + self.shared_opening;
        }
        prompt.text += &format.defuse(&self.opening);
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
