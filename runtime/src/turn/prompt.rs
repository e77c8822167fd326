//! Puts a chat's system prompt, tools and turns together for the model.

use std::collections::BTreeSet;

use levpro_prompts::lead::Primer;
use levpro_prompts::{Conversation, ToolSpec, hints};

use super::entries::has_attached;
use super::history::{History, Pictures, Style};
use super::model::is_led;
use super::tools::Registry;
use crate::core_config::SystemPrompt;
use crate::model::{Model, ReplyRequest};
use crate::settings::Settings;
use crate::{CallStatus, Compaction, Turn};

pub(super) struct PromptBuilder {
    system: SystemPrompt,
    thinking: bool,
    /// The host makes the calls, so the chat's prompt names no tool.
    is_led: bool,
    pictures: Pictures,
    /// It sees, is led, and was trained on no tools.
    is_looker: bool,
    /// A server that joins in mid-chat is declared where it joins, so nothing is read again. An endpoint takes
    /// tools only at the start.
    declares_late: bool,
}

impl PromptBuilder {
    pub(super) fn new(system: SystemPrompt, settings: &Settings, model: &Model) -> Self {
        let is_led = is_led(model, settings);
        let seeing = match model {
            Model::Local(local) if local.sees() => Some(local),
            _ => None,
        };
        Self {
            pictures: if seeing.is_some() { Pictures::Shown } else { Pictures::Described },
            is_looker: is_led && seeing.is_some_and(|local| !local.format().is_tool_trained()),
            system,
            thinking: settings.preferences.thinking,
            is_led,
            declares_late: matches!(model, Model::Local(_)),
        }
    }

    /// A small model that was trained to see and on no tools can do nothing but answer about a chat's pictures.
    pub(super) fn only_looks<'a>(&self, mut turns: impl Iterator<Item = &'a Turn>) -> bool {
        self.is_looker && turns.any(has_attached)
    }

    pub(super) fn request(
        &self,
        registry: &Registry,
        earlier: &[Turn],
        current: Option<&Turn>,
        compaction: &Compaction,
    ) -> ReplyRequest {
        let mut request = ReplyRequest::default();
        let history = if self.only_looks(earlier.iter().chain(current)) {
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
            let tools = registry.specs_without(&late);
            request.joined_tools = late.iter().flat_map(|id| registry.specs_of(id)).collect();
            request.conversation.system = self.system.with_rules(&rules_for(&self.system.tool_rules, &tools));
            request.conversation.tools = tools;
            let mut history = History::new(Style::Free, self.pictures);
            history.extend(earlier, current, compaction, |turn| {
                let joining =
                    turn.servers.iter().filter(|id| late.remove(id.as_str()) && !asked_for(turn, id));
                let tools: Vec<_> = joining.flat_map(|id| registry.specs_of(id)).collect();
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
