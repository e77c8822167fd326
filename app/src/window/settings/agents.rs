//! The two agents, and the user's own instructions for both.

use egui::Ui;
use levpro_runtime::Agent;

use super::section;
use crate::window::action::Actions;
use crate::window::shortcuts::Shortcut;
use crate::window::state::State;
use crate::window::widgets::{Button, Field, caption, list_item, switch};
use crate::window::wording;

pub(super) fn show(ui: &mut Ui, state: &State, typed: &mut Option<String>, actions: &mut Actions) {
    section(ui, t!("agent-of-chat"));
    for agent in [Agent::Assistant, Agent::Planner] {
        let (_, name, about) = wording::agent(agent);
        list_item(ui, &name, &about, |ui| {
            if switch(ui, &name, agent == state.chat.options.agent) {
                actions.run(Shortcut::SwitchAgent);
            }
        });
    }

    section(ui, t!("own-instructions"));
    caption(ui, t!("own-instructions-about"));
    let saved = &state.settings.preferences.instructions;
    let typed = typed.get_or_insert_with(|| saved.clone());
    ui.add(Field::lines(typed, t!("own-instructions"), 6).hint(t!("own-instructions-hint")));
    if ui.add_enabled(typed != saved, Button::new(t!("save")).primary()).clicked() {
        actions.prefer(state, |preferences| preferences.instructions.clone_from(typed));
    }
}
