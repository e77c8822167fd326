//! Other makers' agents, which the host speaks to over ACP.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

/// The name under which agents get the read-only tools of the `code` server.
pub const OWN_SERVER: &str = "levpro";

/// The agent that answers in a chat, in place of the local model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentChoice {
    pub name: String,
    pub model: Option<String>,
    /// One of the agent's own modes, or `agent`, `plan` or `ask`, which every agent is given.
    pub mode: Option<String>,
    /// In a child chat, the label of the parent's session. Otherwise empty, like `folder`.
    pub label: String,
    /// Where the agent works, relative to the workspace.
    pub folder: String,
}

impl AgentChoice {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AgentPreferences {
    /// Gets the delegated tasks that name no agent. Until there is one, none are routed.
    pub default: Option<String>,
    /// By agent.
    pub models: BTreeMap<String, SavedModel>,
    /// The added servers that agents are not given.
    pub unshared_servers: BTreeSet<String>,
    /// Whether agents get the read-only tools of the `code` server.
    pub share_code_tools: bool,
    /// How long a chain of hosts and agents may get. 0 forbids delegation.
    pub max_child_depth: u32,
    pub max_processes: u32,
    pub idle_minutes: u32,
    /// How long an agent may say nothing before it is taken to hang.
    pub silence_seconds: u32,
    pub max_scanned_files: u32,
}

/// One change to the [`AgentPreferences`], which leaves another process's changes to the rest alone.
#[derive(Clone, Debug, PartialEq)]
pub enum AgentSetting {
    Default(String),
    Model { agent: String, model: Option<SavedModel> },
    ShareServer { id: String, is_shared: bool },
    ShareCodeTools(bool),
    MaxChildDepth(u32),
    MaxProcesses(u32),
    IdleMinutes(u32),
    SilenceSeconds(u32),
    MaxScannedFiles(u32),
}

impl AgentSetting {
    pub(crate) fn apply_to(self, preferences: &mut AgentPreferences) {
        match self {
            Self::Default(name) => preferences.default = Some(name),
            Self::Model { agent, model: Some(model) } => _ = preferences.models.insert(agent, model),
            Self::Model { agent, model: None } => _ = preferences.models.remove(&agent),
            Self::ShareServer { id, is_shared } => preferences.share_server(&id, is_shared),
            Self::ShareCodeTools(is_shared) => preferences.share_code_tools = is_shared,
            Self::MaxChildDepth(limit) => preferences.max_child_depth = limit,
            Self::MaxProcesses(limit) => preferences.max_processes = limit,
            Self::IdleMinutes(limit) => preferences.idle_minutes = limit,
            Self::SilenceSeconds(limit) => preferences.silence_seconds = limit,
            Self::MaxScannedFiles(limit) => preferences.max_scanned_files = limit,
        }
    }
}

impl Default for AgentPreferences {
    fn default() -> Self {
        Self {
            default: None,
            models: BTreeMap::new(),
            unshared_servers: BTreeSet::new(),
            share_code_tools: true,
            max_child_depth: 1,
            max_processes: 3,
            idle_minutes: 15,
            silence_seconds: 300,
            max_scanned_files: 20_000,
        }
    }
}

impl AgentPreferences {
    /// How long an agent may say nothing.
    pub(crate) fn silence(&self) -> std::time::Duration {
        std::time::Duration::from_secs(self.silence_seconds.max(1).into())
    }

    pub fn share_server(&mut self, id: &str, is_shared: bool) {
        self.unshared_servers.retain(|other| other != id);
        self.unshared_servers.extend((!is_shared).then(|| id.to_owned()));
    }

    /// The model to ask the agent for, given the one that a call or a chat names.
    pub fn model_for(&self, agent: &str, named: Option<&str>) -> (Option<String>, ModelSource) {
        match (self.models.get(agent), named) {
            (Some(SavedModel { model, locked: true }), _) => (Some(model.clone()), ModelSource::Locked),
            (_, Some(named)) => (Some(named.to_owned()), ModelSource::Call),
            (Some(saved), None) => (Some(saved.model.clone()), ModelSource::Saved),
            (None, None) => (None, ModelSource::Default),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedModel {
    pub model: String,
    /// No call or chat can choose another.
    #[serde(default)]
    pub locked: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ModelSource {
    Locked,
    Call,
    Saved,
    /// The agent's own.
    #[default]
    Default,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct AgentOverview {
    pub name: String,
    pub title: String,
    pub command: String,
    /// By the user, as opposed to a preset.
    pub is_added: bool,
    pub is_installed: bool,
    #[serde(flatten)]
    pub facts: AgentFacts,
}

/// What an agent told of itself when it last ran.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentFacts {
    /// Unknown until it has run.
    pub logged_in: Option<bool>,
    pub models: Vec<AgentOption>,
    pub modes: Vec<AgentOption>,
    pub usage: Option<AgentUsage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgentOption {
    pub id: String,
    pub name: String,
}

/// Of one session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AgentUsage {
    pub context_used: u32,
    pub context_size: u32,
    /// The amount and its currency.
    pub cost: Option<(f64, String)>,
}

/// The part that an agent had in a turn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentRun {
    pub agent: String,
    /// The agent's own id for it.
    pub session: String,
    /// The session was taken up by a new process.
    pub reloaded: bool,
    /// As the agent reports them.
    pub model: Option<String>,
    pub mode: Option<String>,
    pub requested_model: Option<String>,
    pub model_source: ModelSource,
    /// The servers that it was given.
    pub servers: Vec<String>,
    /// Filled in when it has finished.
    pub changed_files: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanItem {
    pub text: String,
    pub status: PlanStatus,
}

/// As an item of a task list in Markdown.
impl fmt::Display for PlanItem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "- [{}] {}",
            if self.status == PlanStatus::Completed { 'x' } else { ' ' },
            self.text
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlanStatus {
    Pending,
    InProgress,
    Completed,
}
