//! What the window shows until there is a model: one recommended download, and the ways around it.

use egui::{ScrollArea, Ui};
use levpro_runtime::{Command, ModelsOverview};

use super::action::Actions;
use super::dialogs::Dialog;
use super::settings::{Page, downloads, models};
use super::state::State;
use super::theme::{HEADING, SMALL_HEADING, TITLE};
use super::widgets::{Button, Icon, caption, card, centered_column, heading, logo, muted, trailing};
use super::wording;

pub(crate) fn show(ui: &mut Ui, state: &State, actions: &mut Actions) {
    let roomy = ui.available_height() > 560.0;
    let above = if roomy { (ui.available_height() - 500.0) * 0.4 } else { 24.0 };
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.add_space(above.round());
        centered_column(ui, 500.0, |ui| {
            ui.vertical_centered(|ui| {
                if roomy {
                    logo(ui, 56.0);
                }
                heading(ui, t!("first-run-title"), if roomy { TITLE } else { HEADING });
                muted(ui, t!("first-run-about"));
            });
            ui.add_space(16.0);
            if let Some(overview) = &state.models {
                card(ui, 16, |ui| recommendation(ui, state, overview, actions));
            }
            let on_disk = models::ready_models(state);
            if !on_disk.is_empty() {
                ui.add_space(8.0);
                caption(ui, t!("on-this-computer"));
                for model in on_disk {
                    model.show(ui, state, actions);
                }
            }
            ui.add_space(8.0);
            caption(ui, t!("other-ways"));
            ui.horizontal_wrapped(|ui| {
                if Button::new(t!("other-models")).with_icon(Icon::Box).clicked(ui) {
                    actions.show(Dialog::settings(Page::Models));
                }
                models::other_sources(ui, state, actions);
                if Button::new(t!("use-an-agent")).with_icon(Icon::Bot).clicked(ui) {
                    actions.show(Dialog::settings(Page::Agents));
                }
            });
        });
        ui.add_space(24.0);
    });
}

fn recommendation(ui: &mut Ui, state: &State, overview: &ModelsOverview, actions: &mut Actions) {
    let model = overview.recommended;
    ui.spacing_mut().item_spacing.y = 2.0;
    caption(ui, t!("recommended"));
    trailing(ui, |ui| {
        if let Some((_, fit)) = overview.listed.iter().find(|(listed, _)| listed.id == model.id) {
            downloads::fit_badge(ui, *fit);
        }
        ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
            heading(ui, model.name, SMALL_HEADING)
        });
    });
    let embedder = if overview.has_embedder { 0 } else { levpro_catalog::models::EMBEDDER.download_bytes() };
    muted(
        ui,
        t!("model-facts", size = wording::size(model.download_bytes() + embedder), licence = model.licence),
    );
    let outlook = actions.outlook(state, model.id);
    if !outlook.is_empty() {
        muted(ui, outlook);
    }
    ui.add_space(12.0);
    ui.spacing_mut().item_spacing.y = 8.0;
    match &state.pull {
        Some(pull) => downloads::show_pull(ui, pull, actions),
        None => {
            if Button::new(t!("download-and-start"))
                .with_icon(Icon::Download)
                .primary()
                .height(36.0)
                .clicked(ui)
            {
                actions.send(Command::PullModel(None));
            }
        }
    }
}
