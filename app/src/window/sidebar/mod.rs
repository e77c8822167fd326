//! Projects, chats and the search over them.

mod lines;
mod menus;
mod search;
mod tree;

use egui::{Margin, ScrollArea, Ui};

use self::tree::Tree;
use super::APP_NAME;
use super::action::Actions;
use super::saved::Saved;
use super::shortcuts::Shortcut;
use super::state::State;
use super::theme::colors;
use super::widgets::{Field, Icon, Row, logo, strong};

pub(crate) const WIDTH: f32 = 260.0;

#[derive(Default)]
pub(crate) struct Sidebar {
    query: String,
    wants_focus: bool,
    tree: Tree,
}

impl Sidebar {
    pub(crate) fn focus_search(&mut self) {
        self.wants_focus = true;
    }

    pub(crate) fn refresh_tree(&mut self) {
        self.tree.refresh();
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, state: &State, saved: &mut Saved, actions: &mut Actions) {
        let (whole, colors) = (ui.max_rect(), colors(ui));
        ui.painter().rect_filled(whole, 0, colors.sidebar);
        ui.painter().vline(whole.right() - 0.5, whole.y_range(), colors.line());
        ui.spacing_mut().item_spacing.y = 1.0;

        egui::Frame::new().inner_margin(Margin { top: 10, ..Margin::same(8) }).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.add_space(6.0);
                logo(ui, 20.0);
                strong(ui, APP_NAME);
            });
            ui.add_space(10.0);
            Shortcut::NewChat.show_row(ui, actions);
            Shortcut::OpenFolder.show_row(ui, actions);
            ui.add_space(8.0);
            self.show_search_field(ui, state, actions);
        });

        let list = ScrollArea::vertical().auto_shrink(false).content_margin(Margin::symmetric(8, 0));
        if !self.query.trim().is_empty() {
            list.id_salt("hits").show(ui, |ui| search::show_hits(ui, state, self.query.trim(), actions));
            return;
        }
        let lines = lines::lines(state, saved, &self.tree);
        self.tree.fetch(state, actions);
        list.show_rows(ui, Row::HEIGHT, lines.len(), |ui, visible| {
            for line in &lines[visible] {
                line.show(ui, state, saved, &mut self.tree, actions);
            }
        });
    }

    fn show_search_field(&mut self, ui: &mut Ui, state: &State, actions: &mut Actions) {
        let field = ui
            .add(Field::line(&mut self.query, t!("search-chats")).hint(t!("search-hint")).icon(Icon::Search));
        // A drawer's first pass only measures it, and cannot take the keyboard.
        if self.wants_focus && !ui.is_sizing_pass() {
            self.wants_focus = false;
            field.request_focus();
        }
        if field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Escape)) {
            self.query.clear();
        }
        if field.changed() {
            actions.send(levpro_runtime::Command::SearchChats(self.query.trim().to_owned()));
        }
        if Field::entered(&field)
            && let Some(hit) = state.search.1.first()
        {
            actions.push(search::reveal(hit, &state.search.0));
        }
    }
}
