//! What the user asked to be remembered, as text to edit.

use std::collections::BTreeMap;
use std::path::PathBuf;

use egui::Ui;
use levpro_runtime::Command;

use super::section;
use crate::window::action::Actions;
use crate::window::state::State;
use crate::window::widgets::{Button, Field, caption};
use crate::window::wording::file_name;

/// By project. A file's entry is empty until it has been read.
#[derive(Default)]
pub(crate) struct NotesPage(BTreeMap<Option<PathBuf>, Option<Text>>);

struct Text {
    saved: String,
    typed: String,
}

impl NotesPage {
    pub(crate) fn note_saved(&mut self, project: &Option<PathBuf>, saved: &str) {
        let text = self.0.entry(project.clone()).or_default();
        let typed = text.take().map_or(saved.to_owned(), |text| text.typed);
        *text = Some(Text { saved: saved.to_owned(), typed });
    }

    pub(super) fn show(&mut self, ui: &mut Ui, state: &State, actions: &mut Actions) {
        caption(ui, t!("notes-about"));
        for project in state.chat.project.iter().cloned().map(Some).chain([None]) {
            let title = project
                .as_deref()
                .map_or_else(|| t!("notes-for-all"), |path| t!("notes-for", name = file_name(path)));
            section(ui, title.clone());
            let ask = || {
                actions.send(Command::ReadNotes(project.clone()));
                None
            };
            let Some(Text { saved, typed }) = self.0.entry(project.clone()).or_insert_with(ask) else {
                continue;
            };
            ui.add(Field::lines(typed, title.clone(), 4).hint(t!("notes-hint")));
            let save = Button::new(t!("save")).named(t!("save-named", name = title)).primary();
            if ui.add_enabled(typed != saved, save).clicked() {
                actions.send(Command::WriteNotes { project, text: typed.clone() });
            }
        }
    }
}
