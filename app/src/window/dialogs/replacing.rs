//! Before a reply that changed files is written anew, offers to take those changes back.

use egui::Ui;
use levpro_runtime::{Input, Turn};

use crate::window::action::{Action, Actions};
use crate::window::theme::SMALL_HEADING;
use crate::window::widgets::{Button, heading, trailing};

pub(crate) struct Replacing {
    input: Input,
    files: usize,
}

impl Replacing {
    /// `None` if the turns that `input` replaces have no changes that still stand.
    pub(crate) fn of(input: &Input, turns: &[Turn]) -> Option<Self> {
        let first = input.replaced_turn()?;
        let replaced = turns.iter().skip_while(|turn| turn.id != *first);
        let files = replaced.filter(|turn| turn.changes.stand()).map(|turn| turn.changes.file_count()).sum();
        (files > 0).then(|| Self { input: input.clone(), files })
    }

    /// Returns whether it is finished.
    pub(super) fn show(&self, ui: &mut Ui, actions: &mut Actions) -> bool {
        heading(ui, t!("replacing-title"), SMALL_HEADING);
        ui.label(t!("replacing-about", count = self.files));
        ui.add_space(8.0);
        trailing(ui, |ui| {
            let undoes = Button::new(t!("replacing-undo")).primary().height(32.0).clicked(ui);
            let keeps = Button::new(t!("replacing-keep")).height(32.0).clicked(ui);
            if undoes || keeps {
                actions.push(Action::Replace { input: self.input.clone(), undoes_first: undoes });
            }
            Button::new(t!("cancel")).height(32.0).clicked(ui) || undoes || keeps
        })
    }
}
