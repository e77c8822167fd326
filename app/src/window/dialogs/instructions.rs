//! Edits a project's instructions. It stays open until they are on disk.

use std::path::PathBuf;

use egui::Ui;
use levpro_runtime::{Command, Error};

use super::{Verdict, buttons, scrolling};
use crate::window::action::Actions;
use crate::window::error;
use crate::window::theme::SMALL_HEADING;
use crate::window::widgets::{Button, Field, heading, muted};
use crate::window::wording::file_name;

pub(crate) struct InstructionsEditor {
    project: PathBuf,
    text: String,
    progress: Progress,
}

#[derive(PartialEq)]
enum Progress {
    Editing,
    Saving,
    Saved,
    Failed(Error),
}

impl InstructionsEditor {
    pub(crate) fn new(project: PathBuf, text: String) -> Self {
        Self { project, text, progress: Progress::Editing }
    }

    pub(super) fn end_saving(&mut self, outcome: Result<(), Error>) {
        self.progress = outcome.map_or_else(Progress::Failed, |()| Progress::Saved);
    }

    pub(super) fn show(&mut self, ui: &mut Ui, actions: &mut Actions) -> bool {
        heading(ui, t!("instructions-for", name = file_name(&self.project)), SMALL_HEADING);
        match &self.progress {
            Progress::Failed(failure) => error::show(ui, failure, None, actions),
            _ => drop(muted(ui, t!("instructions-about"))),
        }
        scrolling(ui, ui.min_rect().height() + 140.0, |ui| {
            Field::lines(&mut self.text, t!("project-instructions"), 10)
                .hint(t!("instructions-hint"))
                .prompt(ui);
        });
        let verdict =
            buttons(ui, Button::new(t!("save")).primary(), self.progress != Progress::Saving, false);
        if verdict == Verdict::Accepted {
            self.progress = Progress::Saving;
            actions
                .send(Command::WriteInstructions { project: self.project.clone(), text: self.text.clone() });
        }
        verdict == Verdict::Cancelled || self.progress == Progress::Saved
    }
}
