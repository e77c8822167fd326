//! The `code` section of app-settings.json.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::ProjectCommand;

/// By language. The server checks the fields, so that a mistake in them costs no other setting.
type Table = Map<String, Value>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct CodeSettings {
    #[serde(skip_serializing_if = "Map::is_empty")]
    language_servers: Table,
    projects: BTreeMap<PathBuf, ProjectSettings>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ProjectSettings {
    #[serde(skip_serializing_if = "Option::is_none")]
    allow_language_servers: Option<bool>,
    /// Each is matched whole, letter for letter.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    allowed_commands: BTreeSet<String>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    language_servers: Table,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

impl CodeSettings {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether language servers may start in the project. `None` if the user has to be asked.
    pub(crate) fn consent(&self, project: &Path) -> Option<bool> {
        self.projects.get(project)?.allow_language_servers
    }

    pub(crate) fn set_consent(&mut self, project: &Path, consent: Option<bool>) {
        self.change(project, |settings| settings.allow_language_servers = consent);
    }

    pub(crate) fn allows_command(&self, project: &Path, command: &str) -> bool {
        self.projects.get(project).is_some_and(|settings| settings.allowed_commands.contains(command))
    }

    pub(crate) fn set_command(&mut self, project: &Path, command: &str, is_allowed: bool) {
        self.change(project, |settings| {
            settings.allowed_commands.remove(command);
            settings.allowed_commands.extend(is_allowed.then(|| command.to_owned()));
        });
    }

    pub(crate) fn allowed_commands(&self) -> Vec<ProjectCommand> {
        let all = self.projects.iter().flat_map(|(project, settings)| {
            let allowed =
                |command: &String| ProjectCommand { project: project.clone(), command: command.clone() };
            settings.allowed_commands.iter().map(allowed)
        });
        all.collect()
    }

    /// All that the user allowed there.
    pub(crate) fn forget_consents(&mut self, project: &Path) {
        self.change(project, |settings| {
            settings.allow_language_servers = None;
            settings.allowed_commands.clear();
        });
    }

    fn change(&mut self, project: &Path, change: impl FnOnce(&mut ProjectSettings)) {
        change(self.projects.entry(project.to_owned()).or_default());
        self.projects.retain(|_, settings| *settings != ProjectSettings::default());
    }

    /// What the server needs in its environment: the general table, with the project's laid over it.
    pub(crate) fn environment(&self, project: &Path) -> Option<(String, String)> {
        let mut table = self.language_servers.clone();
        for (language, own) in
            self.projects.get(project).into_iter().flat_map(|project| project.language_servers.clone())
        {
            match (table.get_mut(&language), own) {
                (Some(Value::Object(fields)), Value::Object(own)) => fields.extend(own),
                (_, own) => drop(table.insert(language, own)),
            }
        }
        (!table.is_empty()).then(|| ("LEVPRO_LANGUAGE_SERVERS".to_owned(), Value::from(table).to_string()))
    }
}
