//! What can be done with a project, a chat or a file.

use std::path::Path;

use egui::{Popup, Response, Ui};
use levpro_runtime::{ChatSummary, Command, ExportFormat, Project};

use crate::window::action::{Action, Actions};
use crate::window::desktop::{Purpose, Request};
use crate::window::dialogs::{Confirmation, Dialog, PathPrompt};
use crate::window::preview::file_actions;
use crate::window::theme::colors;
use crate::window::widgets::{Icon, Row, menu};
use crate::window::wording;

/// Opens from its button, and from a right click on the row.
pub(super) fn attach(row: &Response, button: &Response, contents: impl FnOnce(&mut Ui)) {
    menu(button, 240.0, contents);
    if row.secondary_clicked() {
        Popup::open_id(&row.ctx, Popup::default_response_id(button));
    }
}

pub(super) fn project(ui: &mut Ui, project: &Project, actions: &mut Actions) {
    let path = project.path.clone();
    if project.exists {
        if Row::new(t!("new-chat-in-project")).icon(Icon::Plus).clicked(ui) {
            actions.push(Action::NewChat(Some(path.clone())));
        }
        if Row::new(t!("edit-instructions")).icon(Icon::FileText).clicked(ui) {
            actions.send(Command::ReadInstructions(path.clone()));
        }
        if Row::new(t!("show-folder")).icon(Icon::ExternalLink).clicked(ui) {
            actions.desktop(Request::Open(path.clone()));
        }
    } else if Row::new(t!("locate-folder")).icon(Icon::Search).clicked(ui) {
        actions.show(Dialog::Path(PathPrompt::new(Purpose::Relocate(path.clone()))));
    }
    ui.separator();
    if Row::new(t!("remove-project")).icon(Icon::Trash2).icon_color(colors(ui).danger).clicked(ui) {
        actions.show(Dialog::Confirm(Confirmation::RemoveProject(path)));
    }
}

pub(super) fn chat(ui: &mut Ui, chat: &ChatSummary, actions: &mut Actions) {
    if Row::new(t!("rename-chat")).icon(Icon::Pencil).clicked(ui) {
        actions.show(Dialog::Rename { chat: chat.id.clone(), title: chat.title.clone() });
    }
    let (icon, name) =
        if chat.is_pinned { (Icon::PinOff, t!("unpin-chat")) } else { (Icon::Pin, t!("pin-chat")) };
    if Row::new(name).icon(icon).clicked(ui) {
        actions.send(Command::PinChat { chat: chat.id.clone(), is_pinned: !chat.is_pinned });
    }
    ui.separator();
    for format in [ExportFormat::Docx, ExportFormat::Pdf, ExportFormat::Markdown, ExportFormat::Json] {
        if Row::new(wording::export(format)).icon(Icon::Download).clicked(ui) {
            actions.desktop(Request::Pick(Purpose::export(&chat.id, None, &chat.title, format)));
        }
    }
    ui.separator();
    if Row::new(t!("delete-chat")).icon(Icon::Trash2).icon_color(colors(ui).danger).clicked(ui) {
        actions.show(Dialog::Confirm(Confirmation::DeleteChat(chat.id.clone())));
    }
}

pub(super) fn file(ui: &mut Ui, project: &Path, path: &str, actions: &mut Actions) {
    for (icon, name, action) in file_actions(project, path) {
        if Row::new(name).icon(icon).clicked(ui) {
            actions.push(action);
        }
    }
    if Row::new(t!("copy-path")).icon(Icon::Copy).clicked(ui) {
        ui.copy_text(project.join(path).display().to_string());
    }
}
