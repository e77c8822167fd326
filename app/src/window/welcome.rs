//! What an empty chat shows: where it works, and ways to begin.

use egui::{ScrollArea, Ui};
use levpro_runtime::Command;

use super::action::{Action, Actions};
use super::shortcuts::Shortcut;
use super::state::State;
use super::theme::{HEADING, TITLE};
use super::widgets::{Icon, Row, card, centered_column, heading, logo, muted};
use super::wording::{file_name, short_path};

pub(crate) fn show(ui: &mut Ui, state: &State, actions: &mut Actions) {
    let roomy = ui.available_height() > 420.0;
    let above = if roomy { (ui.available_height() - 340.0) * 0.45 } else { 24.0 };
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.add_space(above.round());
        centered_column(ui, 440.0, |ui| {
            ui.vertical_centered(|ui| {
                if roomy {
                    logo(ui, 48.0);
                }
                let (title, about) = match &state.chat.project {
                    Some(project) => (file_name(project), t!("welcome-project")),
                    None => (t!("welcome-title"), t!("welcome-about")),
                };
                heading(ui, title, if roomy { TITLE } else { HEADING });
                muted(ui, about);
            });
            ui.add_space(16.0);
            ui.spacing_mut().item_spacing.y = 2.0;
            if state.missing_folder().is_none() {
                card(ui, 4, |ui| suggestions(ui, state, actions));
            }
        });
    });
}

fn suggestions(ui: &mut Ui, state: &State, actions: &mut Actions) {
    if let Some(project) = &state.chat.project {
        for (icon, task) in [(Icon::BookOpen, t!("suggest-overview")), (Icon::Search, t!("suggest-readme"))] {
            if Row::new(&task).icon(icon).clicked(ui) {
                actions.push(Action::Write(task));
            }
        }
        if Row::new(t!("edit-instructions")).icon(Icon::FileText).clicked(ui) {
            actions.send(Command::ReadInstructions(project.clone()));
        }
        return;
    }
    for project in state.projects.iter().filter(|project| project.exists).take(3) {
        if Row::new(file_name(&project.path)).icon(Icon::Folder).note(short_path(&project.path)).clicked(ui) {
            actions.push(Action::NewChat(Some(project.path.clone())));
        }
    }
    if Row::new(t!("suggest-folder")).icon(Icon::FolderOpen).clicked(ui) {
        actions.run(Shortcut::OpenFolder);
    }
    if Row::new(t!("suggest-file")).icon(Icon::Paperclip).clicked(ui) {
        actions.run(Shortcut::Attach);
    }
    Shortcut::Palette.show_row(ui, actions);
}
