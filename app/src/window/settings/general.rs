//! Servers' keys, standing instructions, and how the window looks.

use std::collections::HashMap;

use egui::Ui;
use levpro_runtime::{Command, Secret, ServerKey, Theme};

use super::section;
use crate::window::APP_NAME;
use crate::window::action::Actions;
use crate::window::i18n::Language;
use crate::window::shortcuts::Shortcut;
use crate::window::state::State;
use crate::window::theme::colors;
use crate::window::widgets::{Button, Field, Icon, caption, icon, list_item, segmented};
use crate::window::wording;

#[derive(Default)]
pub(super) struct Typed {
    /// By server.
    keys: HashMap<String, String>,
    instructions: Option<String>,
}

pub(super) fn show(ui: &mut Ui, state: &State, typed: &mut Typed, actions: &mut Actions) {
    for key in &state.settings.keys {
        section(ui, t!("server-key", name = key.name.as_str()));
        caption(ui, t!("server-key-about", about = wording::server(state, &key.server).1));
        show_key(ui, key, typed.keys.entry(key.server.clone()).or_default(), actions);
    }

    section(ui, t!("own-instructions"));
    caption(ui, t!("own-instructions-about"));
    let saved = &state.settings.preferences.instructions;
    let typed = typed.instructions.get_or_insert_with(|| saved.clone());
    ui.add(Field::lines(typed, t!("own-instructions"), 3).hint(t!("own-instructions-hint")));
    if ui.add_enabled(typed != saved, Button::new(t!("save")).primary()).clicked() {
        actions.prefer(state, |preferences| preferences.instructions.clone_from(typed));
    }

    section(ui, t!("appearance"));
    list_item(ui, &t!("theme"), "", |ui| {
        let themes = [Theme::System, Theme::Light, Theme::Dark].map(|theme| (theme, wording::theme(theme).1));
        if let Some(theme) = segmented(ui, state.settings.preferences.theme, &themes) {
            actions.run(Shortcut::Theme(theme));
        }
    });
    list_item(ui, &t!("language"), "", |ui| {
        let languages = Language::ALL.map(|language| (language, language.name().to_owned()));
        if let Some(language) = segmented(ui, Language::current(), &languages) {
            actions.run(Shortcut::Language(language));
        }
    });
    list_item(ui, &t!("zoom"), "", |ui| {
        Shortcut::ZoomIn.show_icon(ui, actions);
        ui.label(format!("{:.0}%", ui.zoom_factor() * 100.0));
        Shortcut::ZoomOut.show_icon(ui, actions);
    });

    section(ui, format!("{APP_NAME} {}", env!("CARGO_PKG_VERSION")));
    caption(ui, t!("data-stays", path = wording::short_path(&state.settings.data_folder)));
}

fn show_key(ui: &mut Ui, key: &ServerKey, typed: &mut String, actions: &mut Actions) {
    let set = |secret| Command::SetServerKey { server: key.server.clone(), key: secret };
    let hint = if key.is_set { t!("key-hint-saved") } else { t!("key-hint") };
    let field = Field::line(typed, t!("server-key", name = key.name.as_str())).masked().hint(hint);
    if field.with_button(ui, Button::new(t!("save")).primary()) {
        actions.send(set(Secret::new(&std::mem::take(typed))));
    }
    if key.is_set {
        ui.horizontal(|ui| {
            icon(ui, Icon::CircleCheck, colors(ui).success);
            ui.label(t!("key-saved"));
            if Button::new(t!("clear-key")).clicked(ui) {
                actions.send(set(None));
            }
        });
    }
}
