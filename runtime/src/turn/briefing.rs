//! Puts a chat's system prompt, tools and turns together for the model.

use std::collections::BTreeSet;

use levpro_prompts::{Conversation, hints};

use super::history::{History, Omitted};
use super::toolbox::Toolbox;
use crate::model::{Model, ReplyRequest};
use crate::settings::Settings;
use crate::{Agent, Turn};

pub(super) struct Briefing {
    system: String,
    pub(super) toolbox: Toolbox,
    thinking: bool,
    /// Servers that join in mid-chat are declared in that turn's message, so nothing is read again. A
    /// guided model calls them just as well there; others expect tools in their template's own place.
    appends_tools: bool,
}

impl Briefing {
    /// With no tools yet.
    pub(super) fn new(system: String, agent: Agent, settings: &Settings, model: &Model) -> Self {
        Self {
            system,
            toolbox: Toolbox::new(agent),
            thinking: settings.preferences.thinking,
            appends_tools: model.needs_guidance(),
        }
    }

    pub(super) fn request(&self, earlier: &[Turn], current: Option<&Turn>, omitted: Omitted) -> ReplyRequest {
        let turns = || earlier.iter().chain(current);
        let from_the_start: BTreeSet<&String> =
            turns().take(omitted.turns + 1).flat_map(|turn| &turn.servers).collect();
        let joined = turns()
            .flat_map(|turn| &turn.servers)
            .filter(|id| self.appends_tools && !from_the_start.contains(id));
        let mut undeclared: BTreeSet<&str> = joined.map(String::as_str).collect();
        let tools = self.toolbox.specs_without(&undeclared);

        let declare_joined = |turn: &Turn| {
            let joining = turn.servers.iter().filter(|id| undeclared.remove(id.as_str()));
            let tools: Vec<_> = joining.flat_map(|id| self.toolbox.specs_of(id, |_| true)).collect();
            (!tools.is_empty()).then(|| hints::more_tools(&tools))
        };
        let History { messages, images } = History::of(earlier, current, omitted, declare_joined);
        let conversation =
            Conversation { system: self.system.clone(), tools, messages, thinking: self.thinking };
        ReplyRequest { conversation, images, ..ReplyRequest::default() }
    }
}
