//! Puts a chat's system prompt, tools and turns together for the model.

use std::collections::BTreeSet;

use levpro_catalog::{Server, ServerEntry};
use levpro_prompts::{Conversation, ToolSpec, hints};

use super::guide;
use super::history::{History, Omitted};
use super::toolbox::Toolbox;
use crate::model::{Model, ReplyRequest};
use crate::settings::Settings;
use crate::{Agent, Turn};

pub(super) struct Briefing {
    system: String,
    pub(super) toolbox: Toolbox,
    thinking: bool,
    is_guided: bool,
    /// The host's own tool, if there are servers to ask for.
    enable_server: Option<ToolSpec>,
}

impl Briefing {
    /// With no tools yet.
    pub(super) fn new(system: String, agent: Agent, settings: &Settings, model: &Model) -> Self {
        Self {
            system,
            toolbox: Toolbox::new(agent),
            thinking: settings.preferences.thinking,
            is_guided: model.needs_guidance(),
            enable_server: None,
        }
    }

    pub(super) fn without_tools(&self, agent: Agent) -> Self {
        Self { system: self.system.clone(), toolbox: Toolbox::new(agent), enable_server: None, ..*self }
    }

    /// A guided model is spared the reading of tools that it would never be let to call.
    pub(super) fn declare(&mut self, server: &Server, entry: &ServerEntry, mut tools: Vec<ToolSpec>) {
        tools.retain(|tool| !self.is_guided || guide::may_call(server, &tool.name));
        if self.is_guided && server.in_host {
            tools.iter_mut().for_each(|tool| guide::keep_required(&mut tool.parameters));
        }
        self.toolbox.declare(server, entry, tools);
    }

    /// Lets the model ask for these servers. Those that are on are listed too, so the text stays the same.
    pub(super) fn offer(&mut self, servers: &[&Server]) {
        let optional = servers.iter().filter(|server| !server.always_on && !self.is_guided);
        let offered: Vec<_> = optional.map(|server| (&*server.id, server.summary())).collect();
        self.enable_server = (!offered.is_empty()).then(|| hints::enable_server_tool(&offered));
    }

    pub(super) fn request(&self, earlier: &[Turn], current: Option<&Turn>, omitted: Omitted) -> ReplyRequest {
        let turns = || earlier.iter().chain(current);
        let from_the_start: BTreeSet<&String> =
            turns().take(omitted.turns + 1).flat_map(|turn| &turn.servers).collect();
        // Servers that join in mid-chat are declared in that turn's message, so nothing is read again. A
        // guided model calls them just as well there; others expect tools in their template's own place.
        let joined = turns()
            .flat_map(|turn| &turn.servers)
            .filter(|id| self.is_guided && !from_the_start.contains(id));
        let mut undeclared: BTreeSet<&str> = joined.map(String::as_str).collect();
        let mut tools = self.toolbox.specs_without(&undeclared);
        tools.extend(self.enable_server.clone());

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
