//! Settings and models, as the user sees and changes them.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use levpro_catalog::models::{Fit, FoundModel, InstalledModel, Model};
use serde::{Deserialize, Serialize};

use super::AgentPreferences;

/// The settings that hold no secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Preferences {
    /// A language tag such as "ru". Missing: the system's language.
    pub language: Option<String>,
    pub theme: Theme,
    /// The user's own instructions for all chats.
    pub instructions: String,
    /// Missing, like the next three: what suits the model and the machine.
    pub temperature: Option<f32>,
    pub top_p: Option<f32>,
    pub top_k: Option<i32>,
    pub context_size: Option<u32>,
    pub thinking: bool,
    /// Whether parts of the folder go with each message. Missing: yes, unless the model is on another machine.
    pub folder_context: Option<bool>,
    /// Whether the host leads a local model step by step. Missing: only a small one.
    pub lead_model: Option<bool>,
    /// Servers that are never routed to.
    pub disabled_servers: BTreeSet<String>,
    /// Those that are off unless they are named here.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub enabled_servers: BTreeSet<String>,
    /// For the web: a SearXNG's address, or `exa`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub search_service: String,
    /// Commands that need no approval: `cargo test` exactly, or `cargo test *` with any arguments.
    pub allowed_commands: Vec<String>,
    pub agents: AgentPreferences,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Theme {
    #[default]
    System,
    Light,
    Dark,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ModelChoice {
    /// The id of an installed model, or the path of a GGUF file.
    Local(String),
    /// An OpenAI-compatible server. With no model named, the first that it lists is used.
    Endpoint { url: String, model: Option<String> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AddedModel {
    File(String),
    /// With the chat models that it listed last, and those that the user named.
    Endpoint {
        url: String,
        models: Vec<String>,
    },
}

impl AddedModel {
    /// The path or the address.
    pub fn place(&self) -> &str {
        let (Self::File(place) | Self::Endpoint { url: place, .. }) = self;
        place
    }
}

/// What to expect of a model on this machine.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outlook {
    pub tokens_per_second: Option<f32>,
    /// Missing where the hub has not told.
    pub is_tool_trained: Option<bool>,
    pub has_vision: bool,
}

/// A key. It prints as stars, so that it cannot reach a log by accident.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    /// Pasted keys often carry spaces around them, and a blank one means none.
    pub fn new(key: &str) -> Option<Self> {
        Some(key.trim()).filter(|key| !key.is_empty()).map(|key| Self(key.to_owned()))
    }

    /// For a text in which spaces and blank lines count.
    pub fn verbatim(text: String) -> Self {
        Self(text)
    }

    pub(crate) fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("***")
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SettingsOverview {
    pub preferences: Preferences,
    /// The model that the next turn would use. Missing on the first run.
    pub model: Option<ModelChoice>,
    /// One for each server that takes a key.
    pub keys: Vec<ServerKey>,
    /// Servers and agents that the user allowed always.
    pub grants: Vec<String>,
    pub project_commands: Vec<super::ProjectCommand>,
    /// The files and endpoints that the user has chosen at some time.
    pub added: Vec<AddedModel>,
    /// Of the local API, if the user has chosen one.
    pub serve_port: Option<u16>,
    pub data_folder: PathBuf,
    pub logs_folder: PathBuf,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ModelsOverview {
    pub recommended: &'static Model,
    /// What can be downloaded by id, each with its fit for this machine.
    pub listed: Vec<(&'static Model, Fit)>,
    pub installed: Vec<InstalledModel>,
    /// Search by meaning needs it.
    pub has_embedder: bool,
    /// Other apps' models, which can be used in place.
    pub found: Vec<FoundModel>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ModelState {
    #[default]
    Unloaded,
    Loading,
    Ready,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ServerKey {
    pub server: String,
    /// The server's name.
    pub name: String,
    pub is_set: bool,
}

/// Where other programs reach the model.
#[derive(Clone, Debug, PartialEq)]
pub struct Serving {
    /// It ends in `/v1`.
    pub url: String,
    key: Secret,
}

impl Serving {
    pub const DEFAULT_PORT: u16 = 5387;

    pub fn new(port: u16, key: Secret) -> Self {
        Self { url: format!("http://127.0.0.1:{port}/v1"), key }
    }

    pub fn key(&self) -> &str {
        self.key.expose()
    }

    /// For a POSIX shell, after which programs that use OpenAI's or Anthropic's SDK find the server.
    pub fn shell_line(&self) -> String {
        let (url, key) = (&self.url, shlex::try_quote(self.key()).unwrap_or_default());
        let root = url.trim_end_matches("/v1");
        format!(
            "export OPENAI_BASE_URL={url} OPENAI_API_KEY={key} ANTHROPIC_BASE_URL={root} ANTHROPIC_API_KEY={key}"
        )
    }
}
