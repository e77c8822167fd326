//! Servers as the user sees, adds and imports them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{AttachmentSource, Secret};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ServerOverview {
    pub id: String,
    pub name: String,
    pub description: String,
    pub state: ServerState,
    pub always_on: bool,
    pub requires_approval: bool,
    /// Its calls leave this machine.
    pub sends_data_out: bool,
    /// For a server that the user added: what it runs or connects to.
    pub command: Option<String>,
    /// Roughly what its tools add to a prompt, without those switched off. Known once it has run.
    pub token_cost: Option<usize>,
    pub last_error: Option<String>,
    /// Known once it has run, like the next two.
    pub tools: Vec<ToolOverview>,
    pub prompts: Vec<PromptOverview>,
    pub has_resources: bool,
    /// OAuth tokens are kept for it.
    pub signed_in: bool,
    /// For a server that the user added: what to edit, with every secret left out.
    #[serde(skip)]
    pub form: Option<ServerForm>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ServerState {
    NotInstalled,
    Installing,
    /// Switched off by the user, or found in mcp.json and not yet confirmed.
    Disabled,
    /// Starts when a task needs it.
    #[default]
    Ready,
    Starting,
    Running,
    /// It did not start, or it ended by itself. The next task that needs it tries again.
    Failed,
    NeedsSignIn,
    /// The `delegate` server, until an agent is set up.
    NeedsAgent,
}

impl ServerState {
    /// Whether a chat can pin it or be routed to it.
    pub fn is_enabled(self) -> bool {
        !matches!(self, Self::NotInstalled | Self::Installing | Self::Disabled | Self::NeedsAgent)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolOverview {
    pub name: String,
    /// Its first sentence.
    pub description: String,
    pub token_cost: usize,
    pub enabled: bool,
}

/// A message that a server has prepared. Its slash command is `/<server>:<name>`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PromptOverview {
    pub name: String,
    pub description: String,
    pub arguments: Vec<PromptArgument>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PromptArgument {
    pub name: String,
    pub description: String,
    pub required: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ResourceOverview {
    pub uri: String,
    pub name: String,
    pub description: String,
    /// `uri` has `{parts}` that the user must fill in.
    pub is_template: bool,
}

/// What a prompt or a resource adds to the message that the user is writing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Material {
    pub text: String,
    pub attachments: Vec<AttachmentSource>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ServerForm {
    pub name: String,
    /// What it is for, in the user's words. It helps routing, and may be empty.
    pub purpose: String,
    /// A command line, or an `http` or `https` URL.
    pub target: String,
    /// Where a command runs. Missing: the home folder.
    pub folder: Option<PathBuf>,
    /// A missing value keeps the saved one, here and in `headers` and `client_secret`.
    pub env: Vec<(String, Option<Secret>)>,
    pub headers: Vec<(String, Option<Secret>)>,
    /// For a URL whose OAuth server does not register apps by itself. Usually empty.
    pub client_id: String,
    pub client_secret: Option<Secret>,
}

impl ServerForm {
    /// Whether `target` is a URL, which takes `headers` and a client, rather than `env` and a `folder`.
    pub fn is_remote(&self) -> bool {
        self.target.split_whitespace().next().is_some_and(|word| word.contains("://"))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ImportSource {
    /// The files of other hosts, in the user's home and in this project.
    Installed {
        project: Option<PathBuf>,
    },
    File(PathBuf),
    /// Pasted, so it may hold keys.
    Text(Secret),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ImportPreview {
    pub candidates: Vec<ImportCandidate>,
    /// Each names its file and line.
    pub problems: Vec<String>,
}

/// A server in another host's file. Nothing of it has run.
#[derive(Clone, Debug, PartialEq)]
pub struct ImportCandidate {
    /// Stands for exactly what is shown here.
    pub key: String,
    pub name: String,
    /// The file and line.
    pub origin: String,
    /// What it runs or connects to.
    pub command: String,
    /// Its folder, variables and headers, one a line, with secrets starred.
    pub details: Vec<String>,
    /// Keys of its entry that mean nothing here.
    pub dropped_keys: Vec<String>,
    /// Its file has it switched off.
    pub disabled: bool,
    /// It was found in a project's folder, so someone else may have written it.
    pub from_project: bool,
    /// The id of the server that already runs the same thing.
    pub already_added: Option<String>,
    /// Values that its file leaves to the user.
    pub inputs: Vec<ImportInput>,
}

pub use levpro_catalog::import::Input as ImportInput;

#[derive(Clone, Debug, PartialEq)]
pub struct ImportChoice {
    pub key: String,
    /// If so it is started once, to learn its tools.
    pub enabled: bool,
    /// By [`ImportInput::id`]. One that is left out takes its default.
    pub inputs: BTreeMap<String, Secret>,
}
