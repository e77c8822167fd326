//! Asks for a path by typing, because the system's picker needs a desktop portal that may be missing.

use std::path::{Path, PathBuf};

use egui::Ui;
use levpro_runtime::Error;

use super::{Verdict, buttons, scrolling};
use crate::window::action::{Action, Actions};
use crate::window::desktop::{Answer, Purpose, Request};
use crate::window::error;
use crate::window::state::State;
use crate::window::theme::SMALL_HEADING;
use crate::window::widgets::{Button, Field, Icon, Row, caption, heading, muted, trailing};
use crate::window::wording::{file_name, short_path};

pub(crate) struct PathPrompt {
    purpose: Purpose,
    typed: String,
    has_picker: bool,
    pub(super) error: Option<Error>,
}

impl PathPrompt {
    pub(crate) fn new(purpose: Purpose) -> Self {
        let typed = purpose.new_file_name().map(|name| format!("~/{name}")).unwrap_or_default();
        Self { purpose, typed, has_picker: true, error: None }
    }

    pub(crate) fn without_picker(purpose: Purpose) -> Self {
        Self { has_picker: false, ..Self::new(purpose) }
    }

    pub(crate) fn note_no_picker(&mut self) {
        self.has_picker = false;
    }

    /// Such a prompt stays until the runtime has answered, so that a mistyped path can be mended.
    pub(super) fn opens_folder(&self) -> bool {
        matches!(self.purpose, Purpose::OpenFolder | Purpose::Relocate(_))
    }

    pub(super) fn show(&mut self, ui: &mut Ui, state: &State, actions: &mut Actions) -> bool {
        let (title, verb) = match &self.purpose {
            Purpose::OpenFolder => (t!("open-folder"), t!("open")),
            Purpose::Relocate(from) if !state.projects.iter().any(|project| project.path == *from) => {
                return true;
            }
            Purpose::Relocate(from) => (t!("where-is", name = file_name(from)), t!("open")),
            Purpose::Attach => (t!("attach"), t!("attach-verb")),
            Purpose::ImportServers => (t!("import-title"), t!("open")),
            Purpose::AddSkill => (t!("add-skill"), t!("open")),
            Purpose::ModelFile => (t!("model-file"), t!("use-model")),
            Purpose::Export { .. } | Purpose::SaveCopy(_) => (t!("save-as"), t!("save")),
        };
        heading(ui, title, SMALL_HEADING);
        muted(ui, if self.has_picker { t!("path-about") } else { t!("path-no-picker") });
        let entered = trailing(ui, |ui| {
            if self.has_picker && Button::new(t!("browse")).clicked(ui) {
                actions.desktop(Request::Pick(self.purpose.clone()));
            }
            Field::line(&mut self.typed, t!("path")).hint(t!("path")).prompt(ui)
        });
        if self.purpose.new_file_name().is_some() {
            caption(ui, t!("path-replaces"));
        }
        if let Some(failure) = &self.error {
            error::show(ui, failure, None, actions);
        }
        let recent = (self.purpose == Purpose::OpenFolder && self.error.is_none())
            .then(|| recent_folders(ui, state))
            .flatten();

        let verdict = buttons(ui, Button::new(verb).primary(), !self.typed.trim().is_empty(), entered);
        let typed =
            (verdict == Verdict::Accepted).then(|| understand(&self.typed, std::env::home_dir().as_deref()));
        if let Some(path) = recent.or(typed) {
            actions.push(Action::Typed(Answer::Chosen(self.purpose.clone(), vec![path])));
            return !self.opens_folder();
        }
        verdict == Verdict::Cancelled
    }
}

fn recent_folders(ui: &mut Ui, state: &State) -> Option<PathBuf> {
    let mut projects = state.projects.iter().filter(|project| project.exists).take(6).peekable();
    projects.peek()?;
    let mut clicked = None;
    ui.add_space(4.0);
    caption(ui, t!("recent-folders"));
    scrolling(ui, 300.0, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for project in projects {
            if Row::new(file_name(&project.path))
                .icon(Icon::Folder)
                .detail(short_path(&project.path))
                .clicked(ui)
            {
                clicked = Some(project.path.clone());
            }
        }
    });
    clicked
}

/// Takes a path as people paste it: in quotes, from `~`, or relative to the home folder.
pub(super) fn understand(typed: &str, home: Option<&Path>) -> PathBuf {
    let path = Path::new(typed.trim().trim_matches(['"', '\'']));
    home.map_or(path.to_owned(), |home| home.join(path.strip_prefix("~").unwrap_or(path)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pasted_paths_are_understood() {
        let check =
            |typed, expected| assert_eq!(understand(typed, Some(Path::new("/home/a"))), Path::new(expected));
        check(" '/srv/my notes' ", "/srv/my notes");
        check("~/notes", "/home/a/notes");
        check("notes", "/home/a/notes");
        check("~old", "/home/a/~old");
    }
}
