//! A failure: what happened, what to do about it, and one action that mends it.

use egui::{TextFormat, Ui};
use levpro_runtime::{Error, ErrorKind};

use super::action::{Action, Actions};
use super::causes::translated;
use super::dialogs::Dialog;
use super::i18n::Language;
use super::settings::Page;
use super::shortcuts::Shortcut;
use super::theme::{CONTROL, colors, regular};
use super::widgets::{Button, Icon, banner, selectable_text, strong};

/// The title, and the remedy in general terms.
fn wording(kind: ErrorKind) -> (String, String) {
    match kind {
        ErrorKind::NoModel => (t!("problem-no-model"), t!("remedy-no-model")),
        ErrorKind::ModelFile => (t!("problem-model-file"), t!("remedy-model-file")),
        ErrorKind::Engine => (t!("problem-engine"), t!("remedy-engine")),
        ErrorKind::Endpoint => (t!("problem-endpoint"), t!("remedy-endpoint")),
        ErrorKind::ContextFull => (t!("problem-context"), t!("remedy-context")),
        ErrorKind::MissingFolder => (t!("problem-folder"), t!("remedy-folder")),
        ErrorKind::Attachment => (t!("problem-attachment"), t!("remedy-attachment")),
        ErrorKind::Server => (t!("problem-server"), t!("remedy-server")),
        ErrorKind::Agent => (t!("problem-agent"), t!("remedy-agent")),
        ErrorKind::Download => (t!("problem-download"), t!("remedy-download")),
        ErrorKind::Undo => (t!("problem-undo"), t!("remedy-undo")),
        ErrorKind::Storage => (t!("problem-storage"), t!("remedy-storage")),
        ErrorKind::BadRequest => (t!("problem-request"), t!("remedy-request")),
    }
}

/// The label and the action that mend it, where something other than trying again does.
pub(crate) fn remedy(kind: ErrorKind) -> Option<(String, Action)> {
    let settings = |page| Action::Show(Dialog::settings(page));
    match kind {
        ErrorKind::NoModel | ErrorKind::ModelFile => Some((t!("choose-model"), settings(Page::Models))),
        ErrorKind::ContextFull => Some((t!("change-context"), settings(Page::Generation))),
        ErrorKind::Server => Some((t!("show-servers"), settings(Page::Servers))),
        ErrorKind::Storage => Some((t!("data-folder"), Action::Run(Shortcut::OpenDataFolder))),
        _ => None,
    }
}

pub(crate) fn describe(ui: &mut Ui, error: &Error) {
    let (title, remedy) = wording(error.kind);
    strong(ui, title);
    let format =
        TextFormat { line_height: Some(18.0), ..TextFormat::simple(regular(CONTROL), colors(ui).text) };
    let message = translated(&error.message);
    // The words of another program, or of an earlier release, get a remedy in the user's language.
    if Language::current() != Language::English && message == error.message {
        selectable_text(ui, &remedy, format.clone());
    }
    selectable_text(ui, &message, format);
}

pub(crate) fn offer(ui: &mut Ui, remedy: Option<(String, Action)>, actions: &mut Actions) -> bool {
    let Some((label, action)) = remedy else { return false };
    ui.add_space(4.0);
    let clicked = Button::new(label).clicked(ui);
    if clicked {
        actions.push(action);
    }
    clicked
}

pub(crate) fn show(ui: &mut Ui, error: &Error, remedy: Option<(String, Action)>, actions: &mut Actions) {
    banner(ui, Icon::CircleAlert, colors(ui).danger, |ui| {
        describe(ui, error);
        offer(ui, remedy, actions);
    });
}
