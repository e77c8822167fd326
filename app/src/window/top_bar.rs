//! The chat's title and folder, the model picker, and the buttons for the whole app.

use egui::{Align, Label, Layout, RichText, Ui, UiBuilder, vec2};
use levpro_runtime::{Command, ModelChoice, ModelState, Theme};

use super::action::Actions;
use super::i18n::Language;
use super::settings::models::ready_models;
use super::shortcuts::Shortcut;
use super::state::State;
use super::theme::{CAPTION, CONTROL, CONTROL_HEIGHT, colors, semibold};
use super::widgets::{Button, Icon, Row, menu, menu_list};
use super::{agent_picker, wording};

pub(crate) const HEIGHT: f32 = 48.0;
const GAP: f32 = 2.0;

pub(crate) fn show(ui: &mut Ui, state: &State, actions: &mut Actions) {
    let bar = ui.max_rect();
    ui.painter().hline(bar.x_range(), bar.bottom() - 0.5, colors(ui).line());

    let agent = state.chat.options.agent.as_ref();
    let picker =
        agent.map_or_else(|| picker_button(ui, state), |choice| agent_picker::button(ui, state, choice));
    let picker = picker.max_width((bar.width() * 0.34).round());
    let picker_width = picker.width(ui);
    let inner = bar.shrink2(vec2(10.0, 0.0));
    let (left, right) =
        inner.split_left_right_at_x(inner.right() - picker_width - 8.0 - 5.0 * (CONTROL_HEIGHT + GAP));
    let line = |rect| UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center));

    ui.scope_builder(line(left.with_max_x(left.right() - 12.0)), |ui| {
        Shortcut::ToggleSidebar.show_icon(ui, actions);
        title(ui, state);
    });
    ui.scope_builder(line(right), |ui| {
        ui.spacing_mut().item_spacing.x = GAP;
        let picker = ui.add(picker);
        if picker.clicked() && !egui::Popup::is_any_open(ui) {
            refresh_endpoint(state, actions);
        }
        menu(&picker, 340.0, |ui| match agent {
            Some(choice) => agent_picker::menu(ui, state, choice, actions),
            None => model_menu(ui, state, actions),
        });
        ui.add_space(8.0);
        appearance_menus(ui, state, actions);
        for shortcut in [Shortcut::OpenLogs, Shortcut::OpenDataFolder, Shortcut::Settings] {
            shortcut.show_icon(ui, actions);
        }
    });
}

fn title(ui: &mut Ui, state: &State) {
    let title = state.summary(&state.chat.id).map_or_else(|| t!("untitled-chat"), |chat| chat.title.clone());
    let title = Label::new(RichText::new(title).font(semibold(CONTROL))).truncate();
    match &state.chat.project {
        None => drop(ui.add(title)),
        Some(project) => drop(ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.add_space(6.0);
            ui.add(title);
            ui.add(Label::new(RichText::new(wording::short_path(project)).size(CAPTION).weak()).truncate());
        })),
    }
}

fn model_label(state: &State) -> String {
    let position = state.pull.as_ref().and_then(|pull| pull.progress.as_ref()?.position());
    match (&state.settings.model, position) {
        (_, Some((done, total))) if state.is_pulling() => {
            t!("getting-model", percent = (done * 100 / total.max(1)))
        }
        (Some(model), _) => wording::model(state, model),
        (None, _) => t!("choose-model"),
    }
}

fn picker_button(ui: &Ui, state: &State) -> Button {
    let colors = colors(ui);
    let (icon, color, status) = match (&state.settings.model, state.model_state) {
        (None, _) => (Icon::Box, colors.muted, t!("model-none")),
        (Some(ModelChoice::Endpoint { .. }), _) => (Icon::Globe, colors.accent, t!("model-remote")),
        (_, ModelState::Unloaded) => (Icon::Cpu, colors.muted, t!("model-unloaded")),
        (_, ModelState::Loading) => (Icon::Loader, colors.warning, t!("model-loading")),
        (_, ModelState::Ready) => (Icon::Cpu, colors.success, t!("model-ready")),
    };
    let label = model_label(state);
    Button::new(&label).with_icon(icon).icon_color(color).opens_menu().named(format!("{label}: {status}"))
}

/// Its models may have changed. Endpoints that are not in use are left in peace.
fn refresh_endpoint(state: &State, actions: &mut Actions) {
    if let Some(ModelChoice::Endpoint { url, .. }) = &state.settings.model {
        actions.send(Command::RefreshEndpoint(url.clone()));
    }
}

fn model_menu(ui: &mut Ui, state: &State, actions: &mut Actions) {
    menu_list(ui, |ui| {
        for model in ready_models(state) {
            let icon = if matches!(model.choice, ModelChoice::Local(_)) { Icon::Cpu } else { Icon::Globe };
            let (row, outlook) =
                (Row::new(&model.name).icon(icon).note(model.note()), model.outlook(state, actions));
            let row = ui.add(row.checked(model.in_use));
            let row = if outlook.is_empty() { row } else { row.on_hover_text(outlook) };
            if row.clicked() {
                actions.send(Command::UseModel { choice: model.choice, api_key: None });
            }
        }
    });
    if state.settings.model.is_some() {
        ui.separator();
    }
    if Shortcut::UnloadModel.is_available(state) {
        Shortcut::UnloadModel.show_row(ui, actions);
    }
    Shortcut::Models.show_row(ui, actions);
}

fn appearance_menus(ui: &mut Ui, state: &State, actions: &mut Actions) {
    menu(&ui.add(Button::icon(Icon::Languages, t!("language"))), 160.0, |ui| {
        for language in Language::ALL {
            if Row::new(language.name()).checked(language == Language::current()).clicked(ui) {
                actions.run(Shortcut::Language(language));
            }
        }
    });
    let current = state.settings.preferences.theme;
    menu(&ui.add(Button::icon(wording::theme(current).0, t!("theme"))), 180.0, |ui| {
        for theme in [Theme::System, Theme::Light, Theme::Dark] {
            let (icon, name) = wording::theme(theme);
            if Row::new(name).icon(icon).checked(theme == current).clicked(ui) {
                actions.run(Shortcut::Theme(theme));
            }
        }
    });
}
