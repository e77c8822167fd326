//! A tool call: one row that unfolds to its arguments and result, over the images and files that it made.

use std::path::Path;

use egui::{Frame, Margin, ScrollArea, Ui};
use levpro_runtime::{Call, CallProgress, CallStatus};

use super::agent;
use super::arguments::{Arguments, describe_call};
use super::output::Output;
use crate::window::action::Actions;
use crate::window::desktop::{Purpose, Request};
use crate::window::dialogs::Dialog;
use crate::window::settings::Page;
use crate::window::state::{Running, State};
use crate::window::theme::colors;
use crate::window::widgets::{Button, Code, Icon, Picture, Row, caption, card, icon, progress_bar, trailing};
use crate::window::wording;

const LIVE_LINES: usize = 8;

#[derive(Default)]
pub(super) struct ToolCard {
    /// Missing until the user chooses.
    unfolded: Option<bool>,
    /// Whether it shows its failure unasked.
    pub(super) may_unfold_itself: bool,
    arguments: Option<Arguments>,
    output: Option<Output>,
    pictures: Vec<Picture>,
}

impl ToolCard {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        call: &Call,
        running: Option<&Running>,
        state: &State,
        actions: &mut Actions,
    ) {
        let status = call.result.as_ref().map(|result| result.status);
        let unfolded = self.unfolded.unwrap_or(
            self.may_unfold_itself && matches!(status, Some(CallStatus::Failed | CallStatus::Refused)),
        );
        card(ui, 2, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            if summary(ui, call, running.is_some(), state).unfolded(unfolded).clicked(ui) {
                self.unfolded = Some(!unfolded);
            }
            let body = Frame::new().inner_margin(Margin { top: 4, ..Margin::same(8) });
            if unfolded {
                body.show(ui, |ui| self.show_details(ui, call, state, actions));
            }
            let progress = running.and_then(|running| running.progress.as_ref());
            if let Some((_, progress)) = progress.filter(|(id, _)| *id == call.id && call.result.is_none()) {
                body.show(ui, |ui| show_progress(ui, call, progress));
            }
            if let Some(child) = &call.child {
                agent::child_link(ui, child, state, actions);
            }
        });
        if let Some(result) = &call.result {
            let undecoded = result.images.iter().skip(self.pictures.len());
            self.pictures.extend(undecoded.map(|image| Picture::from_base64(image.base64.clone())));
            for picture in &mut self.pictures {
                if let Some(texture) = picture.show(ui, &t!("tool-image"), 420.0) {
                    actions.show(Dialog::Picture(texture));
                }
            }
            for file in &result.files {
                made_file(ui, file, actions);
            }
        }
    }

    fn show_details(&mut self, ui: &mut Ui, call: &Call, state: &State, actions: &mut Actions) {
        ui.spacing_mut().item_spacing.y = 6.0;
        let output =
            call.result.as_ref().map(|result| self.output.get_or_insert_with(|| Output::new(call, result)));
        let shows_arguments = !output.as_ref().is_some_and(|output| output.replaces_arguments());
        if shows_arguments {
            let arguments = self.arguments.get_or_insert_with(|| Arguments::new(&call.arguments));
            capped(ui, "arguments", |ui| arguments.show(ui));
        }
        if let Some(output) = output.filter(|output| !output.is_empty()) {
            if shows_arguments {
                caption(ui, t!("tool-result"));
            }
            capped(ui, "result", |ui| output.show(ui, actions));
        }
        if !call.server.is_empty() {
            caption(ui, format!("{} · {}", call.server, call.tool));
        }
        let failed = call.result.as_ref().is_some_and(|result| result.status == CallStatus::Failed);
        if failed
            && let Some(key) = state.settings.keys.iter().find(|key| key.server == call.server)
            && Button::new(t!("set-server-key", name = key.name.as_str()))
                .with_icon(Icon::KeyRound)
                .clicked(ui)
        {
            actions.show(Dialog::settings(Page::General));
        }
    }
}

fn summary(ui: &Ui, call: &Call, turn_runs: bool, state: &State) -> Row {
    let colors = colors(ui);
    let (action, subject) = describe_call(&call.server, &call.tool, &call.arguments);
    let is_agents = call.step == Call::OF_AN_AGENT && subject == call.server;
    let row = Row::new(action).detail(if is_agents { agent::subject_of(call) } else { subject });

    let (symbol, color, note) = match call.result.as_ref().map(|result| (result.status, result.duration_ms)) {
        None if state.waits_for_user(&call.id) => (Icon::ShieldAlert, colors.warning, t!("call-waiting")),
        None if turn_runs => return row.busy(true),
        None | Some((CallStatus::Cancelled, _)) => (Icon::Ban, colors.muted, t!("call-cancelled")),
        Some((CallStatus::Succeeded, time)) => (Icon::CircleCheck, colors.success, wording::duration(time)),
        Some((CallStatus::Failed, time)) => {
            (Icon::CircleX, colors.danger, t!("call-failed", time = wording::duration(time)))
        }
        Some((CallStatus::Refused, _)) => (Icon::Ban, colors.danger, t!("call-refused")),
        Some((CallStatus::Denied, _)) => (Icon::Ban, colors.warning, t!("call-denied")),
    };
    row.icon(symbol).icon_color(color).note(note)
}

/// A program's latest lines, or a server's message and how far it has come.
fn show_progress(ui: &mut Ui, call: &Call, progress: &CallProgress) {
    ui.spacing_mut().item_spacing.y = 6.0;
    let message = progress.message.as_deref().unwrap_or_default();
    match message.trim() {
        "" => {}
        text if call.server == "code" || text.contains('\n') => {
            Code::tail(message, LIVE_LINES).show_wrapped(ui)
        }
        text => drop(caption(ui, text)),
    }
    if let Some(total) = progress.total.filter(|total| *total > 0.0) {
        progress_bar(ui, &t!("call-progress"), (progress.done / total) as f32);
    }
}

fn capped(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    const TALLEST: f32 = 320.0;
    ScrollArea::vertical().id_salt(name).max_height(TALLEST).min_scrolled_height(TALLEST).show(ui, contents);
}

/// The file is never opened from here: code made it, and opening can mean running.
fn made_file(ui: &mut Ui, file: &Path, actions: &mut Actions) {
    let name = wording::file_name(file);
    trailing(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        if Button::new(t!("show-in-folder")).with_icon(Icon::FolderOpen).quiet().clicked(ui) {
            actions.desktop(Request::Open(file.parent().unwrap_or(file).to_owned()));
        }
        let save = Button::new(t!("save-as")).with_icon(Icon::Download).quiet();
        if save.named(t!("save-file", name = name.as_str())).clicked(ui) {
            actions.desktop(Request::Pick(Purpose::SaveCopy(file.to_owned())));
        }
        ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
            ui.add_space(11.0);
            icon(ui, Icon::File, colors(ui).muted);
            ui.add_space(6.0);
            ui.add(egui::Label::new(name).truncate());
        });
    });
}
