//! The Context7 key, and how the window looks.

use egui::Ui;
use levpro_runtime::{Command, Secret, Theme};

use super::section;
use crate::window::APP_NAME;
use crate::window::action::Actions;
use crate::window::i18n::Language;
use crate::window::shortcuts::Shortcut;
use crate::window::state::State;
use crate::window::theme::colors;
use crate::window::widgets::{Button, Field, Icon, caption, icon, list_item, segmented};
use crate::window::wording;

pub(super) fn show(ui: &mut Ui, state: &State, key: &mut String, actions: &mut Actions) {
    section(ui, t!("context7-key"));
    caption(ui, t!("context7-key-about"));
    context7_key(ui, state, key, actions);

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

fn context7_key(ui: &mut Ui, state: &State, key: &mut String, actions: &mut Actions) {
    let has_key = state.settings.has_context7_key;
    let hint = if has_key { t!("key-hint-saved") } else { t!("key-hint") };
    if Field::line(key, t!("context7-key"))
        .masked()
        .hint(hint)
        .with_button(ui, Button::new(t!("save")).primary())
    {
        actions.send(Command::SetContext7Key(Secret::new(&std::mem::take(key))));
    }
    if has_key {
        ui.horizontal(|ui| {
            icon(ui, Icon::CircleCheck, colors(ui).success);
            ui.label(t!("key-saved"));
            if Button::new(t!("clear-key")).clicked(ui) {
                actions.send(Command::SetContext7Key(None));
            }
        });
    }
}
