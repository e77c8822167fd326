//! Getting a model: the listed ones, and the download under way.

use egui::{Label, Ui};
use levpro_catalog::Progress;
use levpro_catalog::models::Fit;
use levpro_runtime::Command;

use crate::window::action::{Action, Actions};
use crate::window::state::{Pull, PullPhase, State};
use crate::window::theme::colors;
use crate::window::widgets::{Button, Icon, badge, banner, caption, list_item, progress_bar, trailing};
use crate::window::{error, wording};

pub(crate) fn fit_badge(ui: &mut Ui, fit: Fit) {
    let colors = colors(ui);
    let (text, color) = match fit {
        Fit::Comfortable => (t!("fit-comfortable"), colors.success),
        Fit::Tight => (t!("fit-tight"), colors.warning),
        Fit::TooLarge => (t!("fit-too-large"), colors.danger),
    };
    badge(ui, &text, color);
}

pub(crate) fn show_pull(ui: &mut Ui, pull: &Pull, actions: &mut Actions) {
    let resume = Command::PullModel(pull.target.clone());
    if let PullPhase::Failed(failure) = &pull.phase {
        return error::show(ui, failure, Some((t!("try-again"), Action::Send(resume))), actions);
    }
    if let Some((refused, instead)) = &pull.fallback {
        let why = t!("pull-fallback", refused = refused.as_str(), instead = instead.as_str());
        banner(ui, Icon::Info, colors(ui).warning, |ui| ui.label(why));
    }

    let is_running = pull.phase == PullPhase::Running;
    let step = match &pull.progress {
        _ if !is_running => t!("pull-paused"),
        Some(progress) => wording::progress(progress),
        None => t!("pull-starting"),
    };
    let (done, total) = pull.progress.as_ref().and_then(Progress::position).unwrap_or((0, 1));
    let fraction = done as f32 / total.max(1) as f32;
    ui.add(Label::new(&step).truncate());
    progress_bar(ui, &step, fraction);
    trailing(ui, |ui| {
        let (button, command) = if is_running {
            (Button::new(t!("cancel")), Command::CancelPull)
        } else {
            (Button::new(t!("resume")).primary(), resume)
        };
        if button.clicked(ui) {
            actions.send(command);
        }
        let amount = match pull.progress {
            Some(Progress::Downloading { .. }) => {
                t!("amount-of", done = wording::size(done), total = wording::size(total))
            }
            _ => format!("{:.0}%", fraction * 100.0),
        };
        ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| caption(ui, amount));
    });
}

pub(super) fn offer(
    ui: &mut Ui,
    state: &State,
    (name, detail, fit): (&str, &str, Fit),
    target: String,
    actions: &mut Actions,
) {
    list_item(ui, name, detail, |ui| {
        let download = Button::icon(Icon::Download, t!("download-named", name = name));
        if ui.add_enabled(!state.is_pulling(), download).clicked() {
            actions.send(Command::PullModel(Some(target)));
            // The progress appears at the top of the page.
            ui.scroll_with_delta(egui::vec2(0.0, 100_000.0));
        }
        // That a model fits says nothing of whether it is worth running.
        if fit != Fit::Comfortable {
            fit_badge(ui, fit);
        }
    });
}

pub(super) fn show_listed(ui: &mut Ui, state: &State, actions: &mut Actions) {
    let Some(overview) = &state.models else { return };
    for (model, fit) in overview
        .listed
        .iter()
        .filter(|(model, _)| !overview.installed.iter().any(|installed| installed.id == model.id))
    {
        let facts = t!("model-facts", size = wording::size(model.download_bytes()), licence = model.licence);
        let facts = format!("{facts}\n{}", actions.outlook(state, model.id));
        offer(ui, state, (model.name, facts.trim_end(), *fit), model.id.to_owned(), actions);
    }
}
