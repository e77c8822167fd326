//! The files that a turn changed, with Undo and Redo.

use std::collections::HashSet;

use egui::{Align, Layout, Ui};
use levpro_runtime::{Command, Turn};

use crate::window::action::Actions;
use crate::window::state::State;
use crate::window::theme::colors;
use crate::window::widgets::{Button, Icon, Row, card, diff, icon, strong, trailing};

#[derive(Default)]
pub(super) struct ChangesView {
    unfolded: HashSet<String>,
}

impl ChangesView {
    pub(super) fn show(&mut self, ui: &mut Ui, turn: &Turn, state: &State, actions: &mut Actions) {
        card(ui, 4, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            trailing(ui, |ui| header(ui, turn, state, actions));
            for file in &turn.changes.files {
                let mut row = Row::new(&file.path).icon(Icon::File);
                let unfolded = self.unfolded.contains(&file.path);
                if !file.diff.is_empty() {
                    row =
                        row.note(format!("+{} −{}", file.lines_added, file.lines_removed)).unfolded(unfolded);
                }
                if row.clicked(ui) && !file.diff.is_empty() && !self.unfolded.remove(&file.path) {
                    self.unfolded.insert(file.path.clone());
                }
                if unfolded {
                    egui::Frame::new().inner_margin(4).show(ui, |ui| diff(ui, &file.diff));
                }
            }
        });
    }
}

fn header(ui: &mut Ui, turn: &Turn, state: &State, actions: &mut Actions) {
    let (chat, id, count) = (state.chat.id.clone(), turn.id.clone(), turn.changes.files.len());
    let (title, button, command) = if turn.changes.undone {
        (
            t!("files-restored", count = count),
            Button::new(t!("redo")).with_icon(Icon::Redo2),
            Command::Redo { chat, turn: id },
        )
    } else {
        (
            t!("files-changed", count = count),
            Button::new(t!("undo")).with_icon(Icon::Undo2),
            Command::Undo { chat, turn: id },
        )
    };
    if ui.add_enabled(!state.is_busy(&state.chat.id), button).clicked() {
        actions.send(command);
    }
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        ui.add_space(8.0);
        icon(ui, Icon::FileDiff, colors(ui).accent);
        strong(ui, title);
    });
}
