//! What the host knows about a server without starting it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::{BuiltIn, ServerEntry, TaskKind};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Server {
    pub id: String,
    pub name: String,
    pub description: String,
    /// What the user said that an added server is for.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub purpose: String,
    pub routing: Vec<TaskKind>,
    #[serde(default)]
    pub origin: Origin,
    #[serde(default)]
    pub state: ServerState,
    /// Runs in every turn, so it is never routed.
    #[serde(default)]
    pub always_on: bool,
    /// Is off until the user switches it on.
    #[serde(default, skip_serializing)]
    pub is_optional: bool,
    /// Is of no use in a chat with no project.
    #[serde(default)]
    pub needs_project: bool,
    /// The host serves its tools itself, so it has no process and no place in mcp.json.
    #[serde(default)]
    pub in_host: bool,
    /// What the model passes to it is known to leave this machine.
    #[serde(default)]
    pub sends_data_out: bool,
    /// The setting that holds its API key, which fills `{key}` in its entry.
    #[serde(default, skip_serializing)]
    pub key: Option<String>,
    /// By tool name, the texts to show the model in place of the server's own long ones.
    #[serde(default, skip_serializing)]
    pub short_tools: BTreeMap<String, ShortTool>,
    #[serde(default, skip_serializing)]
    pub(super) error_hint: Option<ErrorHint>,
    #[serde(skip)]
    pub(super) added_entry: Option<ServerEntry>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    #[default]
    BuiltIn,
    Added,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ServerState {
    #[default]
    Ready,
    /// Its npm package is missing.
    NotInstalled,
    /// Found in mcp.json, and off until the user confirms it.
    Unconfirmed,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct ShortTool {
    pub description: String,
    /// Descriptions by argument name.
    pub arguments: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub(super) struct ErrorHint {
    /// Phrases in lower case; any one of them calls for the hint.
    when: Vec<String>,
    text: String,
}

/// An added server never gets the id of a built-in one.
pub fn is_built_in(id: &str) -> bool {
    BuiltIn::find(id).is_some()
}

impl Server {
    /// Changes when an added server's command, arguments, folder or URL change, so that a grant can lapse.
    pub fn fingerprint(&self) -> String {
        match &self.added_entry {
            Some(entry) => {
                let mut parts = vec![json!(entry.command), json!(entry.args), json!(entry.url)];
                // `node server.js` is another program in another folder.
                parts.extend(entry.cwd.as_deref().map(Value::from));
                hex::encode(Sha256::digest(Value::from(parts).to_string()))
            }
            None => "built-in".to_owned(),
        }
    }

    /// Whether it is given the chat's sandbox folder, which is to say that it runs code in the jail.
    pub fn uses_sandbox(&self) -> bool {
        BuiltIn::find(&self.id).is_some_and(BuiltIn::uses_sandbox)
    }

    pub fn requires_approval(&self) -> bool {
        super::BuiltIn::find(&self.id).is_none_or(super::BuiltIn::requires_approval)
    }

    /// What an added server would run or connect to, to show before the user confirms it.
    pub fn added_entry(&self) -> Option<&ServerEntry> {
        self.added_entry.as_ref()
    }

    /// The sentence to append to the text of a result that has `isError`, if there is one for it.
    pub fn hint_for_error(&self, error: &str) -> Option<&str> {
        let error = error.to_lowercase();
        let hint = self.error_hint.as_ref()?;
        hint.when.iter().any(|phrase| error.contains(phrase)).then_some(&hint.text)
    }
}

impl ShortTool {
    /// Puts the short descriptions of the arguments into the tool's input schema.
    pub fn shorten_schema(&self, schema: &mut Map<String, Value>) {
        for (name, description) in &self.arguments {
            let argument = schema.get_mut("properties").and_then(|properties| properties.get_mut(name));
            if let Some(Value::Object(argument)) = argument {
                argument.insert("description".to_owned(), description.as_str().into());
            }
        }
    }
}
