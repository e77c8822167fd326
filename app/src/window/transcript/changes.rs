//! The files that a turn changed, with Undo and Redo.

use std::collections::HashSet;

use egui::{Align, Layout, Ui};
use levpro_runtime::{Command, Turn, TurnChanges};

use crate::window::action::Actions;
use crate::window::state::State;
use crate::window::theme::colors;
use crate::window::widgets::{Button, Icon, Row, card, diff, icon, strong, trailing};

/// A command can change thousands of files.
const MAX_ROWS: usize = 100;
const MAX_NAMED: usize = 10;

#[derive(Default)]
pub(super) struct ChangesView {
    unfolded: HashSet<String>,
}

impl ChangesView {
    pub(super) fn show(&mut self, ui: &mut Ui, turn: &Turn, state: &State, actions: &mut Actions) {
        card(ui, 4, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            let TurnChanges { files, unrecorded, is_cut, .. } = &turn.changes;
            if !files.is_empty() {
                trailing(ui, |ui| header(ui, turn, state, actions));
            }
            for file in files.iter().take(MAX_ROWS) {
                let mut row = Row::new(&file.path).icon(Icon::File);
                if file.count > 1 {
                    row = row.icon(Icon::Folder).note(t!("files-in-folder", count = file.count));
                }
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
            let mut named = unrecorded[..unrecorded.len().min(MAX_NAMED)].join(", ");
            if unrecorded.len() > MAX_NAMED {
                named += &format!(" {}", t!("files-more", count = (unrecorded.len() - MAX_NAMED)));
            }
            let remarks = [
                (files.len() > MAX_ROWS)
                    .then(|| (t!("files-more", count = (files.len() - MAX_ROWS)), colors(ui).muted)),
                (!unrecorded.is_empty()).then(|| (t!("files-unrecorded", files = named), colors(ui).warning)),
                is_cut.then(|| (t!("files-cut"), colors(ui).warning)),
            ];
            for (remark, color) in remarks.into_iter().flatten() {
                egui::Frame::new().inner_margin(8).show(ui, |ui| ui.colored_label(color, remark));
            }
        });
    }
}

fn header(ui: &mut Ui, turn: &Turn, state: &State, actions: &mut Actions) {
    let (chat, id, count) = (state.chat.id.clone(), turn.id.clone(), turn.changes.file_count());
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
