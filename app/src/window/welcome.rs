//! What an empty chat shows: where it works, and ways to begin.

use std::collections::HashSet;

use egui::{ScrollArea, Ui};
use levpro_runtime::{Command, FolderEntry};
use levpro_search::listing::{Kind, extension};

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

/// What suits the files at the top of a folder.
fn tasks_for(entries: &[FolderEntry]) -> Vec<(Icon, String)> {
    let files = || {
        entries
            .iter()
            .filter(|entry| !entry.is_folder && !entry.name.starts_with('.'))
            .map(|entry| entry.name.as_str())
    };
    let first = |kind| files().find(|name| Kind::of(name) == kind);
    let readme = files().find(|name| name.to_lowercase().starts_with("readme"));
    let kinds: HashSet<_> = files().map(extension).collect();
    let is_cluttered =
        files().count() >= 12 && kinds.len() >= 4 && first(Kind::Code).is_none() && readme.is_none();
    let tasks = [
        Some((Icon::BookOpen, t!("suggest-overview"))),
        readme.or(first(Kind::Document)).map(|name| (Icon::FileText, t!("suggest-summary", name = name))),
        first(Kind::Table).map(|name| (Icon::ChartColumn, t!("suggest-chart", name = name))),
        first(Kind::Code).map(|name| (Icon::Code, t!("suggest-code", name = name))),
        is_cluttered.then(|| (Icon::Folders, t!("suggest-sort"))),
    ];
    tasks.into_iter().flatten().collect()
}

fn suggestions(ui: &mut Ui, state: &State, actions: &mut Actions) {
    if let Some(project) = &state.chat.project {
        let entries = state.folders.get(&(project.clone(), String::new()));
        if entries.is_none() {
            actions.send(Command::ListFolder { project: project.clone(), folder: String::new() });
        }
        for (icon, task) in tasks_for(entries.map_or(&[], Vec::as_slice)) {
            if Row::new(&task).icon(icon).clicked(ui) {
                actions.push(Action::Write(task));
            }
        }
        if Row::new(t!("edit-instructions")).icon(Icon::Pencil).clicked(ui) {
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
