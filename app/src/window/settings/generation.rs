//! Sampling, the context, thinking and leading. What is left empty suits the model and the machine.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use egui::Ui;

use crate::window::action::Actions;
use crate::window::state::State;
use crate::window::theme::colors;
use crate::window::widgets::{Button, Field, Row, caption, list_item, menu, switch};

const CONTEXT_SIZES: [u32; 7] = [2048, 4096, 8192, 16_384, 32_768, 65_536, 131_072];

/// The fields as they were typed.
pub(super) struct Sampling {
    temperature: String,
    top_p: String,
    top_k: String,
}

pub(super) fn show(ui: &mut Ui, state: &State, typed: &mut Option<Sampling>, actions: &mut Actions) {
    let preferences = &state.settings.preferences;
    let typed = typed.get_or_insert_with(|| Sampling {
        temperature: preferences.temperature.map(|value| value.to_string()).unwrap_or_default(),
        top_p: preferences.top_p.map(|value| value.to_string()).unwrap_or_default(),
        top_k: preferences.top_k.map(|value| value.to_string()).unwrap_or_default(),
    });
    ui.spacing_mut().item_spacing.y = 14.0;
    caption(ui, t!("generation-about"));

    list_item(ui, &t!("thinking"), &t!("thinking-about"), |ui| {
        if switch(ui, &t!("thinking"), preferences.thinking) {
            actions.prefer(state, |preferences| preferences.thinking ^= true);
        }
    });
    if let Some(choice) =
        on_or_off(ui, t!("folder-context"), t!("folder-context-about"), preferences.folder_context)
    {
        actions.prefer(state, |preferences| preferences.folder_context = choice);
    }
    if let Some(choice) = on_or_off(ui, t!("lead-model"), t!("lead-model-about"), preferences.lead_model) {
        actions.prefer(state, |preferences| preferences.lead_model = choice);
    }
    list_item(ui, &t!("context-size"), &t!("context-size-about"), |ui| {
        let label =
            |size: Option<u32>| size.map_or_else(|| t!("automatic"), |size| t!("tokens", count = size));
        menu(&ui.add(Button::new(label(preferences.context_size)).opens_menu()), 180.0, |ui| {
            for size in [None].into_iter().chain(CONTEXT_SIZES.map(Some)) {
                if Row::new(label(size)).checked(size == preferences.context_size).clicked(ui) {
                    actions.prefer(state, |preferences| preferences.context_size = size);
                }
            }
        });
    });
    if let Some(value) =
        number(ui, t!("temperature"), t!("temperature-about"), &mut typed.temperature, 0.0..=2.0)
    {
        actions.prefer(state, |preferences| preferences.temperature = value);
    }
    if let Some(value) = number(ui, "Top P".to_owned(), t!("top-p-about"), &mut typed.top_p, 0.0..=1.0) {
        actions.prefer(state, |preferences| preferences.top_p = value);
    }
    if let Some(value) = number(ui, "Top K".to_owned(), t!("top-k-about"), &mut typed.top_k, 0..=1000) {
        actions.prefer(state, |preferences| preferences.top_k = value);
    }
}

/// Returns the choice when one is made. `None` in it leaves the matter to the app.
fn on_or_off(ui: &mut Ui, name: String, about: String, current: Option<bool>) -> Option<Option<bool>> {
    let label = |choice| match choice {
        None => t!("automatic"),
        Some(true) => t!("switched-on"),
        Some(false) => t!("switched-off"),
    };
    let mut chosen = None;
    list_item(ui, &name, &about, |ui| {
        menu(&ui.add(Button::new(label(current)).named(name.clone()).opens_menu()), 120.0, |ui| {
            for choice in [None, Some(true), Some(false)] {
                if Row::new(label(choice)).checked(choice == current).clicked(ui) {
                    chosen = Some(choice);
                }
            }
        });
    });
    chosen
}

/// Returns the value when it was changed to a valid one. An empty field is a valid `None`.
fn number<T>(
    ui: &mut Ui,
    name: String,
    about: String,
    typed: &mut String,
    range: RangeInclusive<T>,
) -> Option<Option<T>>
where
    T: FromStr + PartialOrd + Display,
{
    let mut changed = false;
    list_item(ui, &name, &about, |ui| {
        changed = ui.add(Field::line(typed, name.clone()).hint(t!("automatic")).width(88.0)).changed();
    });
    let value = match typed.trim() {
        "" => Some(None),
        text => text.replace(',', ".").parse().ok().filter(|value| range.contains(value)).map(Some),
    };
    if value.is_none() {
        let expected = t!("number-between", low = range.start().to_string(), high = range.end().to_string());
        ui.colored_label(colors(ui).danger, expected);
    }
    if changed { value } else { None }
}
