//! app-settings.json: preferences, the chosen model, grants and keys.

mod models;

use std::collections::{BTreeMap, BTreeSet};
use std::{fs, io};

use levpro_catalog::{DataFolder, Server, ServerState};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::acp::{AddedAgent, DELEGATE, KnownAgent};
use crate::code::CodeSettings;
use crate::events::{Events, Topic};
use crate::{Error, ErrorKind, Event, ModelChoice, Notice, Preferences, Secret};

const VERSION: u64 = 1;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Settings {
    version: u64,
    pub(crate) model: Option<ModelChoice>,
    #[serde(skip_serializing_if = "Option::is_none")]
    endpoint_api_key: Option<Secret>,
    /// Those that were chosen before `model`, or whose models are known.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    earlier_models: Vec<models::Remembered>,
    /// Server ids and agent names, each with its fingerprint at the time of the grant.
    pub(crate) grants: BTreeMap<String, String>,
    /// By server id.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    disabled_tools: BTreeMap<String, BTreeSet<String>>,
    #[serde(skip_serializing_if = "CodeSettings::is_empty")]
    pub(crate) code: CodeSettings,
    /// By name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) added_agents: BTreeMap<String, AddedAgent>,
    #[serde(skip_serializing_if = "ServeSettings::is_empty")]
    pub(crate) serve: ServeSettings,
    /// The paths of the user's skills that are switched off.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) disabled_skills: BTreeSet<String>,
    /// The paths of projects' skills, each with the digest of the text that the user accepted.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) accepted_skills: BTreeMap<String, String>,
    #[serde(flatten)]
    pub(crate) preferences: Preferences,
    /// The servers' keys, under the names that the catalog gives, and whatever a later release has added.
    #[serde(flatten)]
    other: Map<String, Value>,
}

/// Of the local API.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ServeSettings {
    /// Whether the window serves.
    #[serde(rename = "on")]
    pub(crate) is_on: bool,
    pub(crate) port: Option<u16>,
    pub(crate) key: Option<Secret>,
}

impl ServeSettings {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl Settings {
    pub(crate) fn has_granted(&self, server: &Server) -> bool {
        self.grants.get(&server.id) == Some(&server.fingerprint())
    }

    pub(crate) fn has_granted_agent(&self, agent: &KnownAgent) -> bool {
        self.grants.get(&agent.name) == Some(&agent.fingerprint())
    }

    pub(crate) fn forget_agent(&mut self, name: &str) {
        self.added_agents.remove(name);
        self.grants.remove(name);
        self.preferences.agents.models.remove(name);
        if self.preferences.agents.default.as_deref() == Some(name) {
            self.preferences.agents.default = self.added_agents.keys().next().cloned();
        }
    }

    pub(crate) fn has_switched_off(&self, server: &str, tool: &str) -> bool {
        self.disabled_tools.get(server).is_some_and(|tools| tools.contains(tool))
    }

    pub(crate) fn switch_tool(&mut self, server: &str, tool: &str, enabled: bool) {
        let tools = self.disabled_tools.entry(server.to_owned()).or_default();
        if enabled {
            tools.remove(tool)
        } else {
            tools.insert(tool.to_owned())
        };
        self.disabled_tools.retain(|_, tools| !tools.is_empty());
    }

    pub(crate) fn forget_server(&mut self, server: &str) {
        self.grants.remove(server);
        self.disabled_tools.remove(server);
        self.preferences.disabled_servers.remove(server);
        self.preferences.agents.unshared_servers.remove(server);
    }

    pub(crate) fn key_of(&self, server: &Server) -> Option<&str> {
        let key = self.other.get(server.key.as_ref()?)?.as_str()?;
        Some(key.trim()).filter(|key| !key.is_empty())
    }

    pub(crate) fn set_key(&mut self, name: String, key: Option<Secret>) {
        match key {
            Some(key) => self.other.insert(name, key.expose().into()),
            None => self.other.remove(&name),
        };
    }

    pub(crate) fn can_route_to(&self, server: &Server) -> bool {
        !server.always_on
            && server.state == ServerState::Ready
            && !self.has_disabled(server)
            && !self.lacks_agent_for(server)
    }

    pub(crate) fn has_disabled(&self, server: &Server) -> bool {
        let Preferences { disabled_servers, enabled_servers, .. } = &self.preferences;
        if server.is_optional {
            !enabled_servers.contains(&server.id)
        } else {
            disabled_servers.contains(&server.id)
        }
    }

    pub(crate) fn switch_server(&mut self, server: &Server, is_on: bool) {
        let Preferences { disabled_servers, enabled_servers, .. } = &mut self.preferences;
        let exceptions = if server.is_optional { enabled_servers } else { disabled_servers };
        exceptions.remove(&server.id);
        exceptions.extend((is_on == server.is_optional).then(|| server.id.clone()));
    }

    pub(crate) fn lacks_agent_for(&self, server: &Server) -> bool {
        let agents = &self.preferences.agents;
        server.id == DELEGATE && (agents.default.is_none() || agents.max_child_depth == 0)
    }
}

/// Read afresh for every use, since other processes change the file too.
#[derive(Clone)]
pub(crate) struct SettingsFile {
    data: DataFolder,
    events: Events,
}

impl SettingsFile {
    pub(crate) fn new(data: DataFolder, events: Events) -> Self {
        Self { data, events }
    }

    /// Saves the change, and tells the front end.
    pub(crate) fn change(&self, change: impl FnOnce(&mut Settings)) -> Result<(), Error> {
        self.update(change)?;
        self.events.changed(Topic::Settings);
        Ok(())
    }

    pub(crate) fn read(&self) -> Result<Settings, Error> {
        match self.parse()? {
            (settings, None) => Ok(settings),
            (_, Some(_)) => self.update(|_| {}),
        }
    }

    fn update(&self, change: impl FnOnce(&mut Settings)) -> Result<Settings, Error> {
        let _lock = self.data.lock()?;
        let path = self.data.settings();
        let (mut settings, damage) = self.parse()?;
        if let Some(cause) = damage {
            self.events
                .emit(Event::Notice(Notice::SettingsSetAside { path: self.data.set_aside(&path)?, cause }));
        }
        change(&mut settings);
        settings.version = VERSION;
        let text =
            serde_json::to_string_pretty(&settings).map_err(|error| ErrorKind::Storage.caused_by(error))?;
        self.data.write_if_changed(&path, (text + "\n").as_bytes())?;
        Ok(settings)
    }

    /// What can be read, and what is wrong with the rest.
    fn parse(&self) -> Result<(Settings, Option<String>), Error> {
        let path = self.data.settings();
        let bytes = match fs::read(&path) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok((Settings::default(), None)),
            Err(error) => {
                let message = format!("{} cannot be read: {error}. Check its permissions.", path.display());
                return Err(ErrorKind::Storage.because(message));
            }
        };
        let json: Map<String, Value> = match levpro_catalog::parse_saved_json(&bytes) {
            Ok(json) => json,
            Err(error) => return Ok((Settings::default(), Some(error.to_string()))),
        };
        if json.get("version").and_then(Value::as_u64).is_some_and(|version| version > VERSION) {
            return Err(ErrorKind::Storage.because(format!(
                "{} was written by a newer LevPro Desktop and was left as it is. Update this copy.",
                path.display()
            )));
        }
        Ok(Settings::deserialize(&json).map_or_else(|_| without_mistakes(json), |settings| (settings, None)))
    }
}

/// One mistyped value must not cost the user their keys and grants.
fn without_mistakes(mut json: Map<String, Value>) -> (Settings, Option<String>) {
    let mut names = Vec::new();
    json.retain(|name, value| {
        let is_sound = Settings::deserialize(Value::from_iter([(name.clone(), value.clone())])).is_ok();
        names.extend((!is_sound).then(|| name.clone()));
        is_sound
    });
    // Only names are told, since serde would quote a value, which may be a key.
    (
        Settings::deserialize(json).unwrap_or_default(),
        Some(format!("the value of {} is not valid", names.join(", "))),
    )
}
