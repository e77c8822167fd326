//! One model's chat format: its template and its dialect, chosen once and used for every turn.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::chat::{AnsweredCall, Chat, ModelTurn, Turn};
use crate::dialect::{self, Dialect, Untrained};
use crate::markers::Markers;
use crate::template::{CHATML, Template};
use crate::{CallGrammar, Conversation, ReplyParser, Sampling, ToolSpec};

/// Ends of a turn that a model file may not list as its end token, or as special at all.
const TURN_MARKERS: [&str; 4] = ["<|im_end|>", "<|im_start|>", "<end_of_turn>", "<|eot_id|>"];

/// What a model's file says about its format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelFacts {
    pub architecture: String,
    pub chat_template: Option<String>,
    pub bos_token: String,
    pub eos_token: String,
    /// Every text that the tokenizer reads as one special token.
    pub special_tokens: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    /// Ends where the model's reply begins. It starts with the BOS token if the model's template writes one.
    pub text: String,
    /// How many bytes of `text` are the same in every chat with this system text and these tools.
    pub shared_prefix: usize,
    /// How many bytes at its end came with the calls and results since the latest message.
    pub turn_bytes: usize,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FormatError {
    #[error("The model's chat template cannot show this chat ({0}). Start a new chat, or use another model.")]
    Template(String),
}

#[derive(Clone)]
pub struct ChatFormat {
    dialect: &'static dyn Dialect,
    template: Arc<Template>,
    markers: Arc<Markers>,
    stop_texts: Vec<String>,
    /// Without thinking, and with it.
    sampling: [Sampling; 2],
}

impl ChatFormat {
    /// Takes the first that works: the dialect that the template speaks, the template with tools explained in
    /// the system text, or ChatML with the same.
    pub fn detect(facts: ModelFacts) -> Self {
        let source = facts.chat_template.as_deref().unwrap_or_default();
        dialect::recognise(source, &facts.architecture)
            .into_iter()
            .chain([&Untrained as &'static dyn Dialect])
            .map(|dialect| Self::new(dialect, source, &facts))
            .find(Self::shows_everything)
            .unwrap_or_else(|| Self::new(&Untrained, CHATML, &facts))
    }

    fn new(dialect: &'static dyn Dialect, source: &str, facts: &ModelFacts) -> Self {
        let mut stops = dialect.stop_texts().to_vec();
        let used = TURN_MARKERS.into_iter().filter(|marker| source.contains(marker));
        for stop in used.chain([facts.eos_token.as_str()]) {
            if !stop.is_empty() && !stops.contains(&stop) {
                stops.push(stop);
            }
        }
        let special = facts.special_tokens.iter().chain([&facts.bos_token]).map(String::as_str);
        let markers = Markers::new(special.chain(dialect.markers().iter().chain(&stops).copied()));
        Self {
            dialect,
            template: Arc::new(Template::new(source, facts)),
            markers: Arc::new(markers),
            stop_texts: stops.into_iter().map(String::from).collect(),
            sampling: Sampling::of_model(facts, dialect.sampling()),
        }
    }

    /// Whether a trial chat renders with none of its parts left out.
    fn shows_everything(&self) -> bool {
        let parts @ [system, description, question, argument, result] =
            ["probe-system", "probe-description", "probe-question", "probe-argument", "probe-result"];
        let properties = json!({ "key": { "type": "string", "description": "A key" } });
        let parameters = json!({ "type": "object", "properties": properties, "required": ["key"] });
        let call = AnsweredCall {
            id: "probecall".into(),
            name: "probe".into(),
            arguments: json!({ "key": argument }),
            result: result.into(),
        };
        let chat = Chat {
            system: system.into(),
            tools: vec![ToolSpec { name: "probe".into(), description: description.into(), parameters }],
            thinking: false,
            turns: vec![
                Turn::User(question.into()),
                Turn::Model(ModelTurn { calls: vec![call], ..ModelTurn::default() }),
            ],
        };
        // Mistral's older templates write the system text only when the user speaks last.
        let opening = chat.with_turns(chat.turns[..1].to_vec());
        let texts: Result<String, _> = [opening, chat].iter().map(|chat| self.write(chat)).collect();
        texts.is_ok_and(|texts| parts.iter().all(|part| texts.contains(part)))
    }

    pub fn render(&self, conversation: &Conversation) -> Result<Prompt, FormatError> {
        let chat = Chat::new(conversation, &self.markers);
        let text = self.write(&chat)?;

        // Templates put the system text and the tools in many places, so see what other chats have in common.
        let user = |text: &str| Turn::User(text.into());
        let reply = Turn::Model(ModelTurn { text: "b".into(), ..ModelTurn::default() });
        let mut shared_prefix = text.len();
        for turns in [vec![user("a")], vec![user("b"), reply, user("b")]] {
            shared_prefix = shared_prefix.min(common_length(&text, &self.write(&chat.with_turns(turns))?));
        }
        let latest = chat.turns.iter().rposition(|turn| matches!(turn, Turn::User(_))).unwrap_or(0);
        let mut turn_bytes = 0;
        if latest + 1 < chat.turns.len() {
            let opening = self.write(&chat.with_turns(chat.turns[..=latest].to_vec()))?;
            turn_bytes = text.len() - common_length(&text, &opening);
        }
        Ok(Prompt { text, shared_prefix, turn_bytes })
    }

    fn write(&self, chat: &Chat) -> Result<String, FormatError> {
        self.dialect.render(chat, &self.template)
    }

    /// For text that is put into a prompt after it was rendered.
    pub(crate) fn defuse(&self, text: &str) -> String {
        self.markers.defuse(text)
    }

    /// For output that no parser has read: a marker that the model copied from a file is whole again.
    pub fn restore(&self, text: &str) -> String {
        self.markers.restore(text)
    }

    /// The dialect's name, for logs and diagnostics.
    pub fn name(&self) -> &'static str {
        self.dialect.name()
    }

    pub fn is_tool_trained(&self) -> bool {
        self.dialect.name() != Untrained.name()
    }

    pub fn stop_texts(&self) -> Vec<String> {
        self.stop_texts.clone()
    }

    /// What the family's makers recommend.
    pub fn sampling(&self, thinking: bool) -> Sampling {
        self.sampling[usize::from(thinking)]
    }

    /// `None` if there are no tools.
    pub fn call_grammar(&self, tools: &[ToolSpec]) -> Option<CallGrammar> {
        (!tools.is_empty()).then(|| self.dialect.call_grammar(&self.markers.defuse_tools(tools)))
    }

    /// The reply is to be begun with its trigger. There is at least one tool.
    pub fn forced_call_grammar(&self, tools: &[ToolSpec]) -> CallGrammar {
        self.dialect.forced_call_grammar(&self.markers.defuse_tools(tools))
    }

    /// Makes the reply to `prompt` an answer in words, which goes on from `text`.
    pub fn begin_answer(&self, prompt: &mut Prompt, text: &str) {
        if prompt.text.trim_end().ends_with("<think>") {
            prompt.text += "\n</think>\n\n";
        }
        prompt.text.extend([self.dialect.answer_opening(), &self.defuse(text)]);
    }

    /// A parser for the reply to `prompt`.
    pub fn parser(&self, prompt: &Prompt, tools: &[ToolSpec]) -> ReplyParser {
        ReplyParser::new(self.dialect, Arc::clone(&self.markers), &prompt.text, tools)
    }
}

/// Whether the model has a way of its own to call tools. `chat_template` may be empty.
pub fn is_tool_trained(chat_template: &str, architecture: &str) -> bool {
    dialect::recognise(chat_template, architecture).is_some()
}

/// The bytes of the whole characters that both texts start with.
pub fn common_length(text: &str, other: &str) -> usize {
    text.floor_char_boundary(
        text.bytes().zip(other.bytes()).take_while(|(ours, theirs)| ours == theirs).count(),
    )
}

impl fmt::Debug for ChatFormat {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("ChatFormat").field(&self.name()).finish()
    }
}
