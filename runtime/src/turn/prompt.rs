//! Puts a chat's system prompt, tools and turns together for the model.

use std::collections::BTreeSet;

use levpro_catalog::{Catalog, Server};
use levpro_prompts::lead::Primer;
use levpro_prompts::{Conversation, ToolSpec, hints};

use super::history::{History, Pictures, Style};
use super::sight::has_attached;
use super::tools::Registry;
use crate::core_config::SystemPrompt;
use crate::model::{Model, ReplyRequest};
use crate::servers::Servers;
use crate::settings::Settings;
use crate::web::WEB;
use crate::workspace_root::WorkspaceRoot;
use crate::{CallStatus, ChatOptions, Compaction, Error, Mode, Notice, Turn};

/// The servers that a chat may be told of.
pub(super) struct Offer<'a> {
    pub(super) catalog: &'a Catalog,
    pub(super) usable: &'a [&'a Server],
    pub(super) root: &'a WorkspaceRoot,
    /// Such a server is started. Another is declared from its cached list.
    pub(super) is_on: &'a (dyn Fn(&Server) -> bool + Sync),
}

/// Whether the user's choices let a chat use the server. `named` are the only ones that a turn was given.
pub(super) fn is_usable(
    server: &Server,
    settings: &Settings,
    root: &WorkspaceRoot,
    options: &ChatOptions,
    named: Option<&BTreeSet<String>>,
) -> bool {
    match named {
        _ if server.always_on => true,
        _ if server.id == WEB && options.mode == Mode::Planner => false,
        _ if server.needs_project && !root.is_project => false,
        Some(named) => named.contains(&server.id),
        None => settings.can_route_to(server) && !options.removes(&server.id),
    }
}

pub(super) struct PromptBuilder {
    pub(super) system: SystemPrompt,
    pub(super) tools: Registry,
    thinking: bool,
    /// The host makes the calls, so the chat's prompt names no tool.
    pub(super) is_led: bool,
    pictures: Pictures,
    /// It sees, is led, and was trained on no tools.
    pub(super) is_looker: bool,
    /// A server that joins in mid-chat is declared where it joins, so nothing is read again. An endpoint takes
    /// tools only at the start.
    pub(super) declares_late: bool,
}

impl PromptBuilder {
    /// With no tools yet.
    pub(super) fn new(system: SystemPrompt, mode: Mode, settings: &Settings, model: &Model) -> Self {
        let is_led = match model {
            Model::Local(local) => settings.preferences.lead_model.unwrap_or(local.is_small()),
            Model::Endpoint(_) => false,
        };
        let seeing = match model {
            Model::Local(local) if local.sees() => Some(local),
            _ => None,
        };
        Self {
            pictures: if seeing.is_some() { Pictures::Shown } else { Pictures::Described },
            is_looker: is_led && seeing.is_some_and(|local| !local.format().is_tool_trained()),
            system,
            tools: Registry::new(mode, matches!(model, Model::Endpoint(_))),
            thinking: settings.preferences.thinking,
            is_led,
            declares_late: matches!(model, Model::Local(_)),
        }
    }

    /// The servers of earlier turns stay declared though they are off, and keep their order, because any change to
    /// the tools invalidates the KV cache. Returns a notice for each optional server that failed.
    pub(super) async fn declare_tools(
        &mut self,
        servers: &Servers,
        offer: Offer<'_>,
        turns: &[&Turn],
    ) -> Result<Vec<Notice>, Error> {
        let ids = Registry::servers_of(offer.catalog, turns.iter().copied());
        let declared: Vec<&Server> = ids
            .iter()
            .filter_map(|id| offer.usable.iter().find(|server| server.id == *id).copied())
            .collect();
        let listings: Vec<_> = declared
            .iter()
            .map(|server| servers.list_tools(server, offer.root, (offer.is_on)(server)))
            .collect();
        let (mut registry, mut notices) = (self.tools.emptied(), Vec::new());
        for (server, listing) in declared.iter().zip(futures::future::join_all(listings).await) {
            match listing {
                Ok((entry, tools)) => registry.declare(server, &entry, tools),
                Err(error) if server.always_on => return Err(error),
                Err(error) => notices
                    .push(Notice::ServerUnavailable { server: server.id.clone(), cause: error.message }),
            }
        }
        registry.declare_host_tools(offer.usable);
        registry.fit_to(turns, self.is_led);
        self.tools = registry;
        Ok(notices)
    }

    pub(super) fn request(
        &self,
        earlier: &[Turn],
        current: Option<&Turn>,
        compaction: &Compaction,
    ) -> ReplyRequest {
        let mut request = ReplyRequest::default();
        let history = if self.is_looker && earlier.iter().chain(current).any(has_attached) {
            let mut history = History::new(Style::Bare, self.pictures);
            request.conversation.system.clone_from(&self.system.instructions);
            history.extend(earlier, current, compaction, |_| None);
            history
        } else if self.is_led {
            let mut history = History::new(Style::Led, self.pictures);
            request.examples = history.messages.len();
            request.conversation.system = self.system.with_rules(Primer::ANSWER.rules());
            history.extend(earlier, current, compaction, |_| None);
            history
        } else {
            let mut late = self.late_servers(earlier.iter().chain(current), compaction);
            let tools = self.tools.specs_without(&late);
            request.joined_tools = late.iter().flat_map(|id| self.tools.specs_of(id)).collect();
            request.conversation.system = self.system.with_rules(&rules_for(&self.system.tool_rules, &tools));
            request.conversation.tools = tools;
            let mut history = History::new(Style::Free, self.pictures);
            history.extend(earlier, current, compaction, |turn| {
                let joining =
                    turn.servers.iter().filter(|id| late.remove(id.as_str()) && !asked_for(turn, id));
                let tools: Vec<_> = joining.flat_map(|id| self.tools.specs_of(id)).collect();
                (!tools.is_empty()).then(|| hints::more_tools(&tools))
            });
            history
        };
        let conversation =
            Conversation { messages: history.messages, thinking: self.thinking, ..request.conversation };
        ReplyRequest { conversation, echoes: history.echoes, ..request }
    }

    /// The servers whose tools are declared within the chat, and not at its start.
    fn late_servers<'a>(
        &self,
        turns: impl Iterator<Item = &'a Turn>,
        compaction: &Compaction,
    ) -> BTreeSet<&'a str> {
        let (mut seen, mut late) = (BTreeSet::new(), BTreeSet::new());
        for (position, turn) in turns.enumerate() {
            for id in &turn.servers {
                let is_late =
                    position > compaction.turns || (position == compaction.turns && asked_for(turn, id));
                if seen.insert(id) && is_late && self.declares_late {
                    late.insert(id.as_str());
                }
            }
        }
        late
    }
}

/// Whether the model asked for the server in this turn, so that the call's result has declared its tools.
fn asked_for(turn: &Turn, server: &str) -> bool {
    turn.calls().any(|call| {
        call.tool == hints::ENABLE_SERVER
            && call.arguments["id"] == server
            && call.result.as_ref().is_some_and(|result| result.status == CallStatus::Succeeded)
    })
}

/// The rules without the rows of their table that name a tool which cannot be called.
fn rules_for(rules: &str, tools: &[ToolSpec]) -> String {
    let is_kept = |line: &&str| match line.rsplit_once('|') {
        Some((_, name)) if name.starts_with("mcp_") => tools.iter().any(|tool| tool.name == name),
        _ => true,
    };
    rules.lines().filter(is_kept).collect::<Vec<_>>().join("\n")
}
