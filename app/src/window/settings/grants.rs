//! What runs without asking: servers that were allowed always, and listed commands.

use egui::Ui;
use levpro_runtime::Command;

use super::section;
use crate::window::action::Actions;
use crate::window::state::State;
use crate::window::transcript::escape_invisible;
use crate::window::widgets::{Button, Field, caption, card, list_item, muted};
use crate::window::wording;

pub(super) fn show(ui: &mut Ui, state: &State, typed: &mut Option<String>, actions: &mut Actions) {
    caption(ui, t!("grants-about"));
    if state.settings.grants.is_empty() && state.settings.project_commands.is_empty() {
        card(ui, 16, |ui| muted(ui, t!("no-grants")));
    }
    for id in &state.settings.grants {
        let (name, about) = wording::server(state, id);
        card(ui, 12, |ui| {
            list_item(ui, &name, &about, |ui| {
                if Button::new(t!("revoke")).clicked(ui) {
                    actions.send(Command::RevokeGrant(id.clone()));
                }
            });
        });
    }
    for allowed in &state.settings.project_commands {
        card(ui, 12, |ui| {
            list_item(
                ui,
                &escape_invisible(&allowed.command),
                &allowed.project.display().to_string(),
                |ui| {
                    if Button::new(t!("revoke")).clicked(ui) {
                        actions.send(Command::RevokeCommand(allowed.clone()));
                    }
                },
            );
        });
    }

    section(ui, t!("allowed-commands"));
    caption(ui, t!("allowed-commands-about"));
    let saved = &state.settings.preferences.allowed_commands;
    let typed = typed.get_or_insert_with(|| saved.join("\n"));
    ui.add(Field::lines(typed, t!("allowed-commands"), 4).hint(t!("allowed-commands-hint")));
    let commands: Vec<_> =
        typed.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect();
    if ui.add_enabled(commands != *saved, Button::new(t!("save")).primary()).clicked() {
        actions.prefer(state, |preferences| preferences.allowed_commands = commands);
    }
}
