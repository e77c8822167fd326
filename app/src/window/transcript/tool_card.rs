//! A tool call: one row that unfolds to its arguments and result, over the images and files that it made.

use std::path::Path;

use egui::{Frame, Margin, ScrollArea, Ui};
use levpro_runtime::{Call, CallResult, CallStatus};
use serde_json::Value;

use super::arguments::{Arguments, describe_call, outline};
use crate::window::action::Actions;
use crate::window::desktop::{Purpose, Request};
use crate::window::dialogs::Dialog;
use crate::window::settings::Page;
use crate::window::state::State;
use crate::window::theme::colors;
use crate::window::widgets::{Button, Code, Icon, Picture, Row, caption, card, diff, icon, trailing};
use crate::window::wording;

#[derive(Default)]
pub(super) struct ToolCard {
    /// Missing until the user chooses.
    unfolded: Option<bool>,
    arguments: Option<Arguments>,
    output: Option<Code>,
    pictures: Vec<Picture>,
}

impl ToolCard {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        call: &Call,
        turn_runs: bool,
        state: &State,
        actions: &mut Actions,
    ) {
        let status = call.result.as_ref().map(|result| result.status);
        let unfolded =
            self.unfolded.unwrap_or(matches!(status, Some(CallStatus::Failed | CallStatus::Refused)));
        card(ui, 2, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            if summary(ui, call, turn_runs, state).unfolded(unfolded).clicked(ui) {
                self.unfolded = Some(!unfolded);
            }
            if unfolded {
                let details = Frame::new().inner_margin(Margin { top: 4, ..Margin::same(8) });
                details.show(ui, |ui| self.show_details(ui, call, actions));
            }
        });
        if let Some(result) = &call.result {
            let undecoded = result.images.iter().skip(self.pictures.len());
            self.pictures.extend(undecoded.map(|image| Picture::from_base64(image.base64.clone())));
            self.pictures.iter_mut().for_each(|picture| picture.show(ui, &t!("tool-image"), 420.0));
            result.files.iter().for_each(|file| made_file(ui, file, actions));
        }
    }

    fn show_details(&mut self, ui: &mut Ui, call: &Call, actions: &mut Actions) {
        ui.spacing_mut().item_spacing.y = 6.0;
        let shown_diff = call.result.as_ref().filter(|result| is_diff(call, result));
        if let Some(result) = shown_diff {
            diff(ui, &result.text);
        } else {
            let arguments = self.arguments.get_or_insert_with(|| Arguments::new(&call.arguments));
            capped(ui, "arguments", |ui| arguments.show(ui));
            if let Some(result) = call.result.as_ref().filter(|result| !result.text.trim().is_empty()) {
                caption(ui, t!("tool-result"));
                let output = self.output.get_or_insert_with(|| readable(&result.text));
                capped(ui, "result", |ui| output.show_wrapped(ui));
            }
        }
        caption(ui, format!("{} · {}", call.server, call.tool));
        let failed = call.result.as_ref().is_some_and(|result| result.status == CallStatus::Failed);
        if failed
            && call.server == "context7"
            && Button::new(t!("set-context7-key")).with_icon(Icon::KeyRound).clicked(ui)
        {
            actions.show(Dialog::settings(Page::General));
        }
    }
}

fn summary(ui: &Ui, call: &Call, turn_runs: bool, state: &State) -> Row {
    let colors = colors(ui);
    let (action, subject) = describe_call(&call.server, &call.tool, &call.arguments);
    let row = Row::new(action).detail(subject);
    let is_waiting = state.approvals.iter().any(|approval| approval.request.call == call.id);
    let (symbol, color, note) = match call.result.as_ref().map(|result| (result.status, result.duration_ms)) {
        None if is_waiting => (Icon::ShieldAlert, colors.warning, t!("call-waiting")),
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

/// The diff that an edit answers with says all that its arguments do.
fn is_diff(call: &Call, result: &CallResult) -> bool {
    let edits = matches!(call.tool.as_str(), "edit_file" | "replace_lines");
    edits && result.status == CallStatus::Succeeded && result.text.lines().any(|line| line.starts_with("@@ "))
}

fn readable(output: &str) -> Code {
    match serde_json::from_str(output) {
        Ok(value @ (Value::Array(_) | Value::Object(_))) => Code::whole("", &outline(&value)),
        _ => Code::whole("", output.trim_end()),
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
