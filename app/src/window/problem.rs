//! A failure: what happened, what to do about it, and one action that mends it.

use egui::{TextFormat, Ui};
use levpro_runtime::{Problem, ProblemKind};

use super::action::{Action, Actions};
use super::dialogs::Dialog;
use super::i18n::Language;
use super::settings::Page;
use super::shortcuts::Shortcut;
use super::theme::{CAPTION, CONTROL, colors, regular};
use super::widgets::{Button, Icon, banner, selectable_text, strong};

/// The title, and the remedy in general terms.
fn wording(kind: ProblemKind) -> (String, String) {
    match kind {
        ProblemKind::NoModel => (t!("problem-no-model"), t!("remedy-no-model")),
        ProblemKind::ModelFile => (t!("problem-model-file"), t!("remedy-model-file")),
        ProblemKind::Engine => (t!("problem-engine"), t!("remedy-engine")),
        ProblemKind::Endpoint => (t!("problem-endpoint"), t!("remedy-endpoint")),
        ProblemKind::ContextFull => (t!("problem-context"), t!("remedy-context")),
        ProblemKind::MissingFolder => (t!("problem-folder"), t!("remedy-folder")),
        ProblemKind::Attachment => (t!("problem-attachment"), t!("remedy-attachment")),
        ProblemKind::Server => (t!("problem-server"), t!("remedy-server")),
        ProblemKind::Agent => (t!("problem-agent"), t!("remedy-agent")),
        ProblemKind::Download => (t!("problem-download"), t!("remedy-download")),
        ProblemKind::Undo => (t!("problem-undo"), t!("remedy-undo")),
        ProblemKind::Storage => (t!("problem-storage"), t!("remedy-storage")),
        ProblemKind::BadRequest => (t!("problem-request"), t!("remedy-request")),
    }
}

/// The label and the action that mend it, where something other than trying again does.
pub(crate) fn remedy(kind: ProblemKind) -> Option<(String, Action)> {
    let settings = |page| Action::Show(Dialog::settings(page));
    match kind {
        ProblemKind::NoModel | ProblemKind::ModelFile => Some((t!("choose-model"), settings(Page::Models))),
        ProblemKind::ContextFull => Some((t!("change-context"), settings(Page::Generation))),
        ProblemKind::Server => Some((t!("show-servers"), settings(Page::Servers))),
        ProblemKind::Storage => Some((t!("data-folder"), Action::Run(Shortcut::OpenDataFolder))),
        _ => None,
    }
}

/// The exact cause comes from the runtime in English. Other languages get a remedy of their own above it.
pub(crate) fn describe(ui: &mut Ui, problem: &Problem) {
    let colors = colors(ui);
    let (title, remedy) = wording(problem.kind);
    strong(ui, title);
    let mut format =
        TextFormat { line_height: Some(18.0), ..TextFormat::simple(regular(CONTROL), colors.text) };
    if Language::current() != Language::English {
        selectable_text(ui, &remedy, format.clone());
        (format.font_id.size, format.color) = (CAPTION, colors.muted);
    }
    selectable_text(ui, &problem.message, format);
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

pub(crate) fn show(ui: &mut Ui, problem: &Problem, remedy: Option<(String, Action)>, actions: &mut Actions) {
    banner(ui, Icon::CircleAlert, colors(ui).danger, |ui| {
        describe(ui, problem);
        offer(ui, remedy, actions);
    });
}
