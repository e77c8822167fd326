//! The open project's files. A folder is listed when it is unfolded.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use egui::Ui;
use levpro_runtime::Command;

use super::menus;
use crate::window::action::{Action, Actions};
use crate::window::preview::Place;
use crate::window::state::State;
use crate::window::widgets::{Icon, Row, context_menu};

#[derive(Default)]
pub(super) struct Tree {
    project: Option<PathBuf>,
    unfolded: BTreeSet<String>,
    /// The folders whose listing has been asked for since files last changed.
    requested: BTreeSet<String>,
}

pub(super) struct Node {
    /// Within the project. The root's is empty.
    pub path: String,
    is_folder: bool,
    depth: u8,
}

impl Tree {
    pub(super) fn refresh(&mut self) {
        self.requested.clear();
    }

    pub(super) fn fetch(&mut self, state: &State, actions: &mut Actions) {
        if self.project != state.chat.project {
            *self = Self { project: state.chat.project.clone(), ..Self::default() };
        }

        let (Some(project), None) = (&self.project, state.missing_folder()) else { return };
        for node in self.nodes(state, project) {
            if node.is_folder
                && self.unfolded.contains(&node.path)
                && self.requested.insert(node.path.clone())
            {
                actions.send(Command::ListFolder { project: project.clone(), folder: node.path });
            }
        }
    }

    /// Everything that is not inside a folded folder, in the order in which it is shown.
    pub(super) fn nodes(&self, state: &State, project: &Path) -> Vec<Node> {
        let mut nodes = Vec::new();
        let mut waiting = vec![Node { path: String::new(), is_folder: true, depth: 0 }];
        while let Some(node) = waiting.pop() {
            if node.is_folder && self.unfolded.contains(&node.path) {
                let entries =
                    state.folders.get(&(project.to_owned(), node.path.clone())).into_iter().flatten();
                waiting.extend(entries.rev().map(|entry| Node {
                    path: if node.path.is_empty() {
                        entry.name.clone()
                    } else {
                        format!("{}/{}", node.path, entry.name)
                    },
                    is_folder: entry.is_folder,
                    depth: node.depth.saturating_add(1),
                }));
            }
            nodes.push(node);
        }
        nodes
    }

    pub(super) fn show(&mut self, ui: &mut Ui, node: &Node, actions: &mut Actions) {
        let name = match node.path.rsplit('/').next() {
            Some("") | None => t!("files"),
            Some(name) => name.to_owned(),
        };
        let icon = match (node.is_folder, self.unfolded.contains(&node.path)) {
            (false, _) => Icon::File,
            (true, false) => Icon::ChevronRight,
            (true, true) => Icon::ChevronDown,
        };
        let row = ui.add(Row::new(name).icon(icon).indent(12.0 * f32::from(node.depth.min(10))));
        if let Some(project) = self.project.as_deref().filter(|_| node.depth > 0) {
            context_menu(ui, &row, |ui| menus::file(ui, project, &node.path, actions));
        }
        if !row.clicked() {
            return;
        }
        if !node.is_folder {
            actions.push(Action::View(Place { path: node.path.clone(), ..Place::default() }));
        } else if !self.unfolded.remove(&node.path) {
            self.requested.remove(&node.path);
            self.unfolded.insert(node.path.clone());
        }
    }
}
