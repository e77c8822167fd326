//! Who answers: the local model's two parts, other makers' agents, and what those are given.

use egui::{Align, DragValue, Label, Layout, RichText, Ui};
use levpro_runtime::{
    AgentChoice, AgentOverview, AgentPreferences, AgentUsage, ChatOptions, Command, Mode, SavedModel, Secret,
};

use super::section;
use crate::window::action::{Action, Actions};
use crate::window::dialogs::{Confirmation, Dialog};
use crate::window::state::{State, Trial};
use crate::window::theme::{CONTROL, colors, semibold};
use crate::window::transcript::escape_invisible;
use crate::window::widgets::{
    Button, Code, Field, Icon, Row, badge, caption, card, list_item, menu, menu_list, switch, trailing,
    waiting,
};
use crate::window::{error, wording};

#[derive(Default)]
pub(super) struct AgentsPage {
    new_name: String,
    new_command: String,
}

impl AgentsPage {
    pub(super) fn show(&mut self, ui: &mut Ui, state: &State, actions: &mut Actions) {
        Self::show_local(ui, state, actions);
        section(ui, t!("other-agents"));
        caption(ui, t!("other-agents-about"));
        let (shown, absent): (Vec<_>, Vec<_>) =
            actions.agents(state).iter().partition(|agent| agent.is_installed || agent.is_added);
        for agent in shown {
            ui.push_id(&agent.name, |ui| card(ui, 12, |ui| show_agent(ui, state, agent, actions)));
        }
        if !absent.is_empty() {
            let titles: Vec<_> = absent.iter().map(|agent| agent.title.as_str()).collect();
            caption(ui, t!("agents-absent", names = titles.join(", ")));
        }
        self.show_adding(ui, actions);

        let mut preferences = state.settings.preferences.agents.clone();
        show_sharing(ui, state, &mut preferences);
        show_limits(ui, &mut preferences);
        if preferences != state.settings.preferences.agents {
            actions.prefer(state, |all| all.agents = preferences);
        }
    }

    fn show_local(ui: &mut Ui, state: &State, actions: &mut Actions) {
        section(ui, t!("agent-of-chat"));
        let options = &state.chat.options;
        for (mode, other) in [(Mode::Assistant, Mode::Planner), (Mode::Planner, Mode::Assistant)] {
            let (_, name, about) = wording::mode(mode);
            let is_on = mode == options.mode && options.agent.is_none();
            list_item(ui, &name, &about, |ui| {
                if switch(ui, &name, is_on) {
                    let mode = if is_on { other } else { mode };
                    actions.push(Action::SetOptions(ChatOptions { mode, agent: None, ..options.clone() }));
                }
            });
        }
    }

    /// What was typed stays until the agent is added, so that a refused name can be mended.
    pub(super) fn clear_form(&mut self) {
        (self.new_name, self.new_command) = Default::default();
    }

    fn show_adding(&mut self, ui: &mut Ui, actions: &mut Actions) {
        ui.add(Field::line(&mut self.new_name, t!("agent-name")).hint(t!("agent-name")));
        let command = Field::line(&mut self.new_command, t!("agent-command")).hint(t!("agent-command-hint"));
        if command.with_button(ui, Button::new(t!("add-agent")).with_icon(Icon::Plus)) {
            actions.send(Command::AddAgent {
                name: self.new_name.clone(),
                command: Secret::verbatim(self.new_command.clone()),
            });
        }
    }
}

fn show_agent(ui: &mut Ui, state: &State, agent: &AgentOverview, actions: &mut Actions) {
    let (colors, title, facts) = (colors(ui), agent.title.as_str(), &agent.facts);
    ui.spacing_mut().item_spacing.y = 4.0;
    trailing(ui, |ui| {
        if agent.is_added && Button::icon(Icon::Trash2, t!("remove-server", name = title)).clicked(ui) {
            actions.show(Dialog::Confirm(Confirmation::RemoveAgent(agent.name.clone())));
        }
        match (agent.is_installed, facts.logged_in) {
            (false, _) => badge(ui, &t!("server-not-installed"), colors.warning),
            (_, None) => badge(ui, &t!("agent-installed"), colors.accent),
            (_, Some(true)) => badge(ui, &t!("agent-logged-in"), colors.success),
            (_, Some(false)) => badge(ui, &t!("agent-logged-out"), colors.warning),
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(Label::new(RichText::new(title).font(semibold(CONTROL))).truncate())
        });
    });
    Code::whole("", &escape_invisible(&agent.command)).show_wrapped(ui);
    if !facts.modes.is_empty() {
        let names: Vec<_> = facts.modes.iter().map(|mode| mode.name.as_str()).collect();
        caption(ui, t!("agent-modes", names = names.join(", ")));
    }
    if let Some(AgentUsage { context_used, context_size, cost }) = &facts.usage {
        let tokens = t!("agent-usage", used = (*context_used), size = (*context_size));
        let cost =
            cost.iter().map(|(amount, currency)| format!("{} {currency}", wording::decimal(*amount, 2)));
        caption(ui, [tokens].into_iter().chain(cost).collect::<Vec<_>>().join(" · "));
    }
    let check = state.agent_checks.of(&agent.name);
    match check {
        Some(Trial::Testing) => waiting(ui, t!("testing")),
        Some(Trial::Failed(failure)) => error::show(ui, failure, None, actions),
        _ => {}
    }
    show_choices(ui, state, agent, actions);
    ui.horizontal(|ui| {
        let test = Button::new(t!("test")).named(t!("test-named", name = title));
        if ui.add_enabled(check != Some(&Trial::Testing), test).clicked() {
            actions.send(Command::CheckAgent(agent.name.clone()));
        }
        let is_used = state.chat.options.agent.as_ref().is_some_and(|choice| choice.name == agent.name);
        let chat = Button::new(t!("use-agent")).named(t!("use-agent-named", name = title));
        if ui.add_enabled(agent.is_installed && !is_used, chat).clicked() {
            actions.choose_agent(state, AgentChoice::named(&agent.name));
        }
    });
}

fn show_choices(ui: &mut Ui, state: &State, agent: &AgentOverview, actions: &mut Actions) {
    let (name, title) = (&agent.name, agent.title.as_str());
    let mut preferences = state.settings.preferences.agents.clone();
    let saved = preferences.models.get(name).cloned();
    if !agent.facts.models.is_empty() || saved.is_some() {
        let current = saved.as_ref().map(|saved| saved.model.as_str());
        list_item(ui, &t!("agent-model"), "", |ui| {
            let label = current.map_or_else(
                || t!("agent-model-own"),
                |model| wording::agent_option(&agent.facts.models, model),
            );
            let button =
                Button::new(label).named(t!("agent-model-of", name = title)).opens_menu().max_width(220.0);
            menu(&ui.add(button), 300.0, |ui| {
                if Row::new(t!("agent-model-own")).checked(current.is_none()).clicked(ui) {
                    preferences.models.remove(name);
                }
                menu_list(ui, |ui| {
                    for model in &agent.facts.models {
                        if Row::new(&model.name).checked(current == Some(&model.id)).clicked(ui) {
                            let locked = saved.as_ref().is_some_and(|saved| saved.locked);
                            preferences
                                .models
                                .insert(name.clone(), SavedModel { model: model.id.clone(), locked });
                        }
                    }
                });
            });
        });
    }
    if let Some(saved) = preferences.models.get_mut(name) {
        list_item(ui, &t!("agent-lock"), "", |ui| {
            saved.locked ^= switch(ui, &t!("agent-lock-of", name = title), saved.locked)
        });
    }
    let is_default = preferences.default.as_ref() == Some(name);
    if is_default {
        caption(ui, t!("agent-default"));
    } else if Button::new(t!("agent-default-of", name = title))
        .quiet()
        .with_icon(Icon::CornerDownRight)
        .clicked(ui)
    {
        preferences.default = Some(name.clone());
    }
    if preferences != state.settings.preferences.agents {
        actions.prefer(state, |all| all.agents = preferences);
    }
}

fn show_sharing(ui: &mut Ui, state: &State, preferences: &mut AgentPreferences) {
    section(ui, t!("agent-sharing"));
    caption(ui, t!("agent-sharing-about"));
    list_item(ui, &t!("agent-share-code"), "", |ui| {
        preferences.share_code_tools ^= switch(ui, &t!("agent-share-code"), preferences.share_code_tools);
    });
    for server in state.servers.iter().filter(|server| server.command.is_some() && server.state.is_enabled())
    {
        let is_shared = !preferences.unshared_servers.contains(&server.id);
        list_item(ui, &server.name, "", |ui| {
            if switch(ui, &t!("agent-share-named", name = server.name.as_str()), is_shared) {
                preferences.share_server(&server.id, !is_shared);
            }
        });
    }
}

fn show_limits(ui: &mut Ui, limits: &mut AgentPreferences) {
    section(ui, t!("agent-limits"));
    for (name, limit, range) in [
        (t!("limit-depth"), &mut limits.max_child_depth, 0..=10),
        (t!("limit-processes"), &mut limits.max_processes, 1..=20),
        (t!("limit-idle"), &mut limits.idle_minutes, 0..=1440),
        (t!("limit-silence"), &mut limits.silence_seconds, 1..=7200),
        (t!("limit-scan"), &mut limits.max_scanned_files, 0..=1_000_000),
    ] {
        list_item(ui, &name, "", |ui| {
            let field =
                DragValue::new(limit).range(range).clamp_existing_to_range(false).update_while_editing(false);
            ui.add(field).accessible_name(&name);
        });
    }
}
