//! The models and modes that a session offers, and finding the one that the user means.

use agent_client_protocol::v1::schema::{
    LoadSessionResponse, SessionConfigKind, SessionConfigOption, SessionConfigOptionCategory,
    SessionConfigSelectOptions, SessionModeState, SessionUpdate,
};
use serde::Deserialize;
use serde_json::Value;

use crate::AgentOption;

/// Agents' names for a mode that changes nothing, each list led by ours.
const ASKING: [&str; 3] = ["ask", "read-only", "plan"];
const PLANNING: [&str; 3] = ["plan", "read-only", "ask"];
/// Codex's and Claude's modes in which a model approves in the user's place, each with the one that asks us.
const SELF_APPROVING: [(&str, &str); 2] = [("agent", "workspace-write"), ("auto", "default")];
/// Names of a mode that works, and asks us first.
const WORKING: [&str; 3] = ["workspace-write", "default", "agent"];
/// Cursor's two ids for its automatic model.
const AUTOMATIC: [&str; 2] = ["auto", "default[]"];

pub(crate) fn is_read_only_mode(mode: &str) -> bool {
    ASKING.iter().any(|name| name.eq_ignore_ascii_case(mode))
}

#[derive(Default)]
pub(crate) struct Offer {
    pub(crate) models: Menu,
    pub(crate) modes: Menu,
}

#[derive(Default)]
pub(crate) struct Menu {
    pub(crate) options: Vec<AgentOption>,
    pub(crate) current: Option<String>,
    /// Missing for an older agent, which has a request of its own for each menu.
    pub(super) config_id: Option<String>,
}

impl Offer {
    /// From the answer that begins or loads a session. The protocol's types have lost `models`, which agents still send.
    pub(super) fn of(answer: &Value) -> Self {
        let mut offer = Self::default();
        let option = |model: &Value| {
            let id = model["modelId"].as_str()?;
            Some(AgentOption { id: id.to_owned(), name: model["name"].as_str().unwrap_or(id).to_owned() })
        };
        let models = &answer["models"];
        offer.models.options =
            models["availableModels"].as_array().into_iter().flatten().filter_map(option).collect();
        offer.models.current = models["currentModelId"].as_str().map(str::to_owned);
        let LoadSessionResponse { modes, config_options, .. } =
            Deserialize::deserialize(answer).unwrap_or_default();
        if let Some(SessionModeState { current_mode_id, available_modes, .. }) = modes {
            let options = available_modes
                .into_iter()
                .map(|mode| AgentOption { id: mode.id.to_string(), name: mode.name });
            offer.modes = Menu {
                options: options.collect(),
                current: Some(current_mode_id.to_string()),
                config_id: None,
            };
        }
        offer.take_in(config_options.unwrap_or_default());
        offer
    }

    pub(super) fn follow(&mut self, update: &SessionUpdate) {
        match update {
            SessionUpdate::CurrentModeUpdate(update) => {
                self.modes.current = Some(update.current_mode_id.to_string())
            }
            SessionUpdate::ConfigOptionUpdate(update) => self.take_in(update.config_options.clone()),
            _ => {}
        }
    }

    pub(super) fn take_in(&mut self, config: Vec<SessionConfigOption>) {
        for SessionConfigOption { id, category, kind, .. } in config {
            let SessionConfigKind::Select(select) = kind else { continue };
            let menu = match (category, &*id.0) {
                (Some(SessionConfigOptionCategory::Model), _) | (None, "model") => &mut self.models,
                (Some(SessionConfigOptionCategory::Mode), _) | (None, "mode") => &mut self.modes,
                _ => continue,
            };
            let options = match select.options {
                SessionConfigSelectOptions::Ungrouped(options) => options,
                SessionConfigSelectOptions::Grouped(groups) => {
                    groups.into_iter().flat_map(|group| group.options).collect()
                }
                _ => Vec::new(),
            };
            *menu = Menu {
                options: options
                    .into_iter()
                    .map(|option| AgentOption { id: option.value.to_string(), name: option.name })
                    .collect(),
                current: Some(select.current_value.to_string()),
                config_id: Some(id.to_string()),
            };
        }
    }

    pub(super) fn model(&self, wanted: &str) -> Option<String> {
        let is_automatic = AUTOMATIC.iter().any(|id| id.eq_ignore_ascii_case(wanted));
        match self.models.find(wanted) {
            None if is_automatic => AUTOMATIC.iter().find_map(|id| self.models.find(id)),
            found => found,
        }
    }

    /// For a session whose mode the user has not chosen.
    pub(crate) fn more_careful_mode(&self) -> Option<&'static str> {
        let current = self.modes.current.as_deref()?;
        let (_, careful) = SELF_APPROVING.into_iter().find(|(name, _)| *name == current)?;
        self.modes.find(careful).map(|_| careful)
    }

    /// `Ok(None)` if the agent has nothing to switch to for one of our own three modes.
    pub(super) fn mode(&self, wanted: &str) -> Result<Option<String>, ()> {
        let modes = &self.modes;
        let first_of = |names: [&str; 3]| names.into_iter().find_map(|name| modes.find(name));
        Ok(match wanted.to_lowercase().as_str() {
            "ask" => first_of(ASKING),
            "plan" => first_of(PLANNING),
            // Agents list their most careful modes first.
            "agent" => first_of(WORKING).or_else(|| {
                let ids = modes.current.iter().chain(modes.options.iter().map(|mode| &mode.id));
                ids.into_iter().find(|id| !is_read_only_mode(id)).cloned()
            }),
            _ => Some(modes.find(wanted).ok_or(())?),
        })
    }
}

impl Menu {
    /// By id or name, or else by an id without its provider or its `[parameters]`.
    fn find(&self, wanted: &str) -> Option<String> {
        let by = |text_of: fn(&AgentOption) -> &str| {
            self.options.iter().find(|option| text_of(option).eq_ignore_ascii_case(wanted.trim()))
        };
        let found = by(|option| &option.id).or_else(|| by(|option| &option.name)).or_else(|| {
            by(|option| option.id.split('[').next().and_then(|id| id.rsplit('/').next()).unwrap_or_default())
        });
        found.map(|option| option.id.clone())
    }

    pub(super) fn listed(&self) -> String {
        const MAX_LISTED: usize = 20;
        let ids: Vec<_> = self.options.iter().take(MAX_LISTED).map(|option| option.id.as_str()).collect();
        match self.options.len() {
            0 => "none".to_owned(),
            1..=MAX_LISTED => ids.join(", "),
            _ => format!("{} and more", ids.join(", ")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn menu(ids: &[&str]) -> Menu {
        let options = ids.iter().map(|id| AgentOption { id: (*id).to_owned(), name: format!("The {id}") });
        Menu { options: options.collect(), current: ids.first().map(|id| (*id).to_owned()), config_id: None }
    }

    #[test]
    fn a_model_is_found_as_people_write_it() {
        let offer = Offer { models: menu(&["default[]", "local/m2", "big[fast=true]"]), ..Offer::default() };
        for (wanted, id) in [
            ("Auto", "default[]"),
            ("m2", "local/m2"),
            ("the LOCAL/m2", "local/m2"),
            ("big", "big[fast=true]"),
        ] {
            assert_eq!(offer.model(wanted).as_deref(), Some(id), "{wanted}");
        }
        assert_eq!(offer.model("m"), None);
    }

    #[test]
    fn a_session_does_not_stay_in_a_mode_that_approves_by_itself() {
        let careful = |ids| Offer { modes: menu(ids), ..Offer::default() }.more_careful_mode();
        assert_eq!(careful(&["agent", "workspace-write"]), Some("workspace-write"));
        assert_eq!(careful(&["auto", "default"]), Some("default"));
        assert_eq!([careful(&["agent", "plan"]), careful(&["plan", "default"])], [None; 2]);
    }

    #[test]
    fn our_modes_map_to_the_nearest_of_the_agent() {
        let mode = |ids, wanted| Offer { modes: menu(ids), ..Offer::default() }.mode(wanted);
        assert_eq!(mode(&["build", "plan"], "ask"), Ok(Some("plan".into())));
        assert_eq!(mode(&["plan", "build", "anything-goes"], "agent"), Ok(Some("build".into())));
        assert_eq!(mode(&["read-only", "auto"], "plan"), Ok(Some("read-only".into())));
        assert_eq!(
            mode(&["agent", "read-only", "workspace-write"], "agent"),
            Ok(Some("workspace-write".into()))
        );
        assert_eq!(mode(&["auto", "default", "plan"], "agent"), Ok(Some("default".into())));
        assert_eq!(mode(&[], "plan"), Ok(None));
        assert_eq!(mode(&["build"], "turbo"), Err(()));
    }
}
