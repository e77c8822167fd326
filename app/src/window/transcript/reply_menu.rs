//! The ways to get a reply out of the window.

use egui::Ui;
use levpro_runtime::{ExportFormat, Turn};

use crate::window::action::Actions;
use crate::window::desktop::{Purpose, Request};
use crate::window::markdown::{formatted, tables_as_cells};
use crate::window::state::State;
use crate::window::widgets::{Icon, Row};
use crate::window::wording;

pub(super) fn show(ui: &mut Ui, turn: &Turn, state: &State, actions: &mut Actions) {
    let reply = turn.reply();
    if Row::new(t!("copy-formatted")).icon(Icon::ClipboardType).clicked(ui) {
        let (html, plain) = formatted(&reply);
        actions.desktop(Request::CopyFormatted { html, plain });
    }
    if Row::new(t!("copy-markdown")).icon(Icon::Copy).clicked(ui) {
        ui.copy_text(reply.clone());
    }
    let tables = tables_as_cells(&reply);
    if !tables.is_empty() && Row::new(t!("copy-cells")).icon(Icon::Table).clicked(ui) {
        ui.copy_text(tables.join("\n\n"));
    }
    ui.separator();
    let title = state.summary(&state.chat.id).map_or("", |chat| &chat.title);
    for format in [ExportFormat::Docx, ExportFormat::Pdf] {
        if Row::new(wording::export(format)).icon(Icon::Download).clicked(ui) {
            actions.desktop(Request::Pick(Purpose::export(&state.chat.id, Some(&turn.id), title, format)));
        }
    }
}
