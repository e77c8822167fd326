//! In a chat with an agent, its models and modes stand where the local model's picker does.

use egui::{Frame, Ui};
use levpro_runtime::{AgentChoice, AgentOption};

use super::action::Actions;
use super::dialogs::Dialog;
use super::settings::Page;
use super::state::State;
use super::theme::colors;
use super::widgets::{Button, Icon, Row, caption, menu_list};
use super::wording;

pub(crate) fn button(ui: &Ui, state: &State, choice: &AgentChoice) -> Button {
    let title = wording::server(state, &choice.name).0;
    let models = state.agent(&choice.name).map_or(&[][..], |agent| &agent.facts.models);
    let label = model_of(state, choice).map_or(title.clone(), |model| wording::agent_option(models, &model));
    Button::new(&label)
        .with_icon(Icon::Bot)
        .icon_color(colors(ui).accent)
        .opens_menu()
        .named(t!("agent-model-of", name = title))
}

pub(crate) fn menu(ui: &mut Ui, state: &State, choice: &AgentChoice, actions: &mut Actions) {
    let facts =
        actions.agents(state).iter().find(|agent| agent.name == choice.name).map(|agent| &agent.facts);
    let (models, modes) = facts.map_or((&[][..], &[][..]), |facts| (&facts.models, &facts.modes));
    let is_locked =
        state.settings.preferences.agents.models.get(&choice.name).is_some_and(|saved| saved.locked);
    let heading = if is_locked { t!("agent-model-locked") } else { t!("agent-model") };
    menu_list(ui, |ui| {
        if let Some(mode) = choose(
            ui,
            t!("agent-mode"),
            modes,
            choice.mode.clone().or_else(|| last_run(state, choice)?.mode.clone()),
        ) {
            actions.choose_agent(state, AgentChoice { mode: Some(mode), ..choice.clone() });
        }
        if let Some(model) =
            ui.add_enabled_ui(!is_locked, |ui| choose(ui, heading, models, model_of(state, choice))).inner
        {
            actions.choose_agent(state, AgentChoice { model: Some(model), ..choice.clone() });
        }
    });
    if Row::new(t!("agent-settings")).icon(Icon::Settings).clicked(ui) {
        actions.show(Dialog::settings(Page::Agents));
    }
}

fn choose(ui: &mut Ui, heading: String, options: &[AgentOption], current: Option<String>) -> Option<String> {
    options.first()?;
    Frame::new().inner_margin(8).show(ui, |ui| caption(ui, heading));
    let clicked = options
        .iter()
        .filter(|option| Row::new(&option.name).checked(current.as_ref() == Some(&option.id)).clicked(ui));
    let chosen = clicked.last().map(|option| option.id.clone());
    ui.separator();
    chosen
}

/// The one that the next turn would use, if that is known.
fn model_of(state: &State, choice: &AgentChoice) -> Option<String> {
    let (asked_for, _) = state.settings.preferences.agents.model_for(&choice.name, choice.model.as_deref());
    asked_for.or_else(|| last_run(state, choice)?.model.clone())
}

fn last_run<'a>(state: &'a State, choice: &AgentChoice) -> Option<&'a levpro_runtime::AgentRun> {
    state.chat.turns.last()?.agent_run().filter(|run| run.agent == choice.name)
}
