//! Forms for an endpoint, which takes no grammar and gives no scores, but can be held to a JSON schema.

use serde_json::{Map, Value, json};

use super::Form;
use crate::{Conversation, Message, Part, hints, json};

const CHOICE: &str = "answer";
const GO_ON: &str =
    "Finish the last case like those before it. Reply with only the words that it still lacks.";

impl Form {
    /// The reply is one of the options, which [`chosen`] reads.
    pub fn one_of(&self, options: &[String]) -> Self {
        let options = Vec::from_iter(options.iter().map(|option| plain(option)));
        let properties = Map::from_iter([(CHOICE.to_owned(), json!({ "type": "string", "enum": options }))]);
        Self { schema: Some(object(properties)), ..self.clone() }
    }

    /// An endpoint's reply cannot be begun for it, so it is asked to begin so. [`Self::after_opening`] takes that off again.
    pub fn conversation(&self) -> Conversation {
        let mut conversation = self.conversation.clone();
        let hint = match &self.schema {
            Some(schema) => format!("{}\n{}", self.opening, hints::answer_in_json(schema)),
            None if self.opening.is_empty() => return conversation,
            None if self.shared_opening > 0 => format!("{}\n\n{GO_ON}", self.opening),
            None => format!("Begin your reply with:\n{}", self.opening),
        };
        if let Some(Message::User(parts)) = conversation.messages.last_mut() {
            parts.push(Part::Text(hint.trim_start().to_owned()));
        }
        conversation
    }

    /// An endpoint's reply, as a local model would have gone on.
    pub fn after_opening(&self, reply: &str) -> String {
        let reply = reply.trim();
        let rest = match reply.strip_prefix(&self.opening) {
            Some(rest) => rest.to_owned(),
            None if self.shared_opening > 0 => {
                let label = self.opening.lines().next_back().unwrap_or_default();
                reply.strip_prefix(label).unwrap_or(reply).to_owned()
            }
            None if self.opening.contains('\n') => format!("\n{reply}"),
            None => reply.to_owned(),
        };
        match self.stop {
            Some(stop) if self.schema.is_none() => rest.split(stop).next().unwrap_or_default().to_owned(),
            _ => rest,
        }
    }
}

pub(super) fn object(properties: Map<String, Value>) -> Value {
    let required = Vec::from_iter(properties.keys().cloned());
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

fn plain(option: &str) -> String {
    serde_json::from_str(option).unwrap_or_else(|_| option.trim().to_owned())
}

/// A server that ignores the schema may put words or a fence around the object.
pub(super) fn object_in(reply: &str) -> Option<Value> {
    json::read(reply.get(reply.find('{')?..=reply.rfind('}')?)?).ok()
}

/// The position of the option that the reply names.
pub fn chosen(reply: &str, options: &[String]) -> Option<usize> {
    let answer = object_in(reply).and_then(|object| Some(object[CHOICE].as_str()?.to_owned()));
    let answer = answer.unwrap_or_else(|| plain(reply));
    options.iter().position(|option| plain(option) == answer)
}
