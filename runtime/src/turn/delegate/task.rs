//! The arguments of `run`, checked.

use std::path::PathBuf;

use chrono::TimeDelta;
use levpro_workspace::{EntryKind, Workspace, shown};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::report::Detail;
use crate::{AgentChoice, Error, ErrorKind};

const DEFAULT_SECONDS: u32 = 1800;
const MAX_SECONDS: u32 = 7200;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Task {
    task: String,
    agent: Option<String>,
    context_files: Texts,
    acceptance: Texts,
    workspace_root: Option<String>,
    model: Option<String>,
    mode: TaskMode,
    session_label: Option<String>,
    pub(super) continue_session: bool,
    pub(super) reset_session: bool,
    pub(super) report: Detail,
    timeout_seconds: Option<u32>,
    pub(super) background: bool,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum TaskMode {
    #[default]
    Agent,
    Plan,
    Ask,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a text or a list of texts")]
enum Texts {
    One(String),
    Many(Vec<String>),
}

impl Default for Texts {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

impl Texts {
    fn all(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Many(texts) => texts,
        }
    }
}

impl Task {
    pub(super) fn read(mut arguments: Map<String, Value>) -> Result<Self, Error> {
        // Models fill in what they mean to leave out.
        arguments
            .retain(|_, value| !value.is_null() && value.as_str().is_none_or(|text| !text.trim().is_empty()));
        // One at a time first, since serde's errors do not name the field.
        for (name, value) in &arguments {
            let alone = Value::from_iter([(name.clone(), value.clone())]);
            Self::deserialize(alone).map_err(|error| mistake(format!("{name} is wrong: {error}.")))?;
        }
        let task = Self::deserialize(Value::from(arguments)).map_err(mistake)?;
        if task.task.is_empty() {
            Err(mistake("task is missing. Say what the agent is to do."))
        } else {
            Ok(task)
        }
    }

    pub(super) fn choice(&self, workspace: &Workspace) -> Result<AgentChoice, Error> {
        let no_agent = || {
            ErrorKind::Agent
                .because("No agent is installed. `levpro agents list` shows those that can be used.")
        };
        let root = self.workspace_root.as_deref().unwrap_or(".");
        let folder = match workspace.info(root).and_then(|found| Ok((found.kind, workspace.resolve(root)?))) {
            Ok((EntryKind::Folder, folder)) if folder.as_os_str().is_empty() => String::new(),
            Ok((EntryKind::Folder, folder)) => shown(&folder),
            Ok(_) => return Err(mistake(format!("workspaceRoot must be a folder, and {root} is not."))),
            Err(error) => {
                return Err(mistake(format!("workspaceRoot must be a folder in the workspace. {error}")));
            }
        };
        let mode = match self.mode {
            TaskMode::Agent => "agent",
            TaskMode::Plan => "plan",
            TaskMode::Ask => "ask",
        };
        Ok(AgentChoice {
            name: self.agent.clone().ok_or_else(no_agent)?,
            model: self.model.clone(),
            mode: Some(mode.to_owned()),
            label: self.session_label.as_deref().map_or("default", str::trim).to_owned(),
            folder,
        })
    }

    /// Absolute paths. Each may be written from the workspace's root or from the agent's `folder`.
    pub(super) fn files(&self, workspace: &Workspace, folder: &str) -> Result<Vec<PathBuf>, Error> {
        let find = |path: &str| workspace.info(path).and_then(|_| workspace.resolve(path));
        let absolute = |path: &String| match find(path)
            .or_else(|error| find(&format!("./{folder}/{path}")).or(Err(error)))
        {
            Ok(found) => Ok(workspace.root().join(found)),
            Err(error) => Err(mistake(format!("contextFiles must be in the workspace. {error}"))),
        };
        self.context_files.all().iter().map(absolute).collect()
    }

    pub(super) fn time_limit(&self) -> Result<TimeDelta, Error> {
        match self.timeout_seconds.unwrap_or(DEFAULT_SECONDS) {
            seconds @ 1..=MAX_SECONDS => Ok(TimeDelta::seconds(seconds.into())),
            _ => Err(mistake(format!("timeoutSeconds must be from 1 to {MAX_SECONDS}."))),
        }
    }

    /// All that the agent is told.
    pub(super) fn text(&self, files: &[PathBuf]) -> String {
        let list = |heading: &str, items: Vec<String>| {
            (!items.is_empty()).then(|| format!("{heading}\n- {}", items.join("\n- ")))
        };
        let parts = [
            Some(self.task.clone()),
            list("Start from these files:", files.iter().map(|file| file.display().to_string()).collect()),
            list("The task is done when:", self.acceptance.all().to_vec()),
            (!matches!(self.mode, TaskMode::Agent)).then(|| "Only read. Change no file.".to_owned()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
    }
}

fn mistake(message: impl std::fmt::Display) -> Error {
    ErrorKind::BadRequest.because(message)
}
