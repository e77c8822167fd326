//! The `code` section of app-settings.json.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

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
        self.projects.entry(project.to_owned()).or_default().allow_language_servers = consent;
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
