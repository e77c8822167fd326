//! A project's file, shown beside the chat.

mod sheets;
mod text;

use std::path::{Path, PathBuf};

use egui::{Align, Label, Layout, Margin, RichText, Ui, UiBuilder};
use levpro_runtime::{Command, Error, Preview};

use self::sheets::SheetsView;
use self::text::TextView;
use super::action::{Action, Actions};
use super::composer::mention;
use super::desktop::Request;
use super::dialogs::Dialog;
use super::theme::{CONTROL, colors, semibold};
use super::transcript::escape_invisible;
use super::widgets::{Button, Icon, Picture, spinner, trailing};
use super::{error, wording};

/// Opening one of these shows it. Opening a script or a shortcut might run it.
const SAFE_TO_OPEN: [&str; 25] = [
    "pdf", "docx", "doc", "odt", "rtf", "xlsx", "xls", "ods", "pptx", "odp", "epub", "eml", "msg", "txt",
    "md", "csv", "tsv", "json", "log", "yaml", "png", "jpg", "jpeg", "gif", "webp",
];

/// A place in a file of the open project.
#[derive(Clone, Default)]
pub(crate) struct Place {
    pub path: String,
    /// From 1. Missing: the file as a whole.
    pub line: Option<usize>,
    /// What the model was shown. The lines from `line` on that stand in it are marked too.
    pub quoted: String,
}

pub(crate) struct PreviewPane {
    pub project: PathBuf,
    place: Place,
    /// As it came, so that reading an unchanged file again leaves the view alone.
    received: Option<Result<Preview, Error>>,
    view: Option<View>,
}

enum View {
    Text(Box<TextView>),
    Sheets(SheetsView),
    Picture(Picture),
    Failed(Error),
}

/// What can be done with a file, beside looking at it: each with its icon and its name.
pub(crate) fn file_actions(project: &Path, path: &str) -> Vec<(Icon, String, Action)> {
    let file = project.join(path);
    let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let folder = Request::Open(file.parent().unwrap_or(project).to_owned());
    let mut actions = vec![(Icon::AtSign, t!("mention"), Action::Write(mention(path)))];
    if SAFE_TO_OPEN.contains(&extension.as_str()) {
        actions.push((Icon::ExternalLink, t!("open-in-app"), Action::Desktop(Request::Open(file))));
    }
    actions.push((Icon::FolderOpen, t!("show-in-folder"), Action::Desktop(folder)));
    actions
}

impl PreviewPane {
    pub(crate) fn new(project: PathBuf, place: Place) -> Self {
        Self { project, place, received: None, view: None }
    }

    /// Reads the file, or reads it again.
    pub(crate) fn command(&self) -> Command {
        let Place { path, line, .. } = &self.place;
        Command::PreviewFile { project: self.project.clone(), path: path.clone(), line: line.unwrap_or(1) }
    }

    pub(crate) fn receive(&mut self, outcome: Result<Preview, Error>) {
        if self.received.as_ref() == Some(&outcome) {
            return;
        }
        self.view = Some(match self.received.insert(outcome).clone() {
            Ok(Preview::Text(text)) => View::Text(Box::new(TextView::new(&self.place, &text))),
            Ok(Preview::Sheets(sheets)) => View::Sheets(SheetsView::new(sheets)),
            Ok(Preview::Picture(base64)) => View::Picture(Picture::from_base64(base64)),
            Err(error) => View::Failed(error),
        });
    }

    /// Returns whether it was closed.
    pub(crate) fn show(&mut self, ui: &mut Ui, actions: &mut Actions) -> bool {
        let whole = ui.max_rect();
        ui.painter().rect_filled(whole, 0, colors(ui).canvas);
        ui.painter().vline(whole.left() + 0.5, whole.y_range(), colors(ui).line());
        let ui = &mut ui
            .new_child(UiBuilder::new().max_rect(whole - Margin { left: 16, right: 8, top: 8, bottom: 4 }));
        let closed = trailing(ui, |ui| self.show_header(ui, actions));
        ui.push_id((&self.place.path, self.place.line), |ui| match &mut self.view {
            None => spinner(ui),
            Some(View::Text(text)) => text.show(ui),
            Some(View::Sheets(sheets)) => sheets.show(ui),
            Some(View::Picture(picture)) => {
                if let Some(texture) = picture.show(ui, &self.place.path, ui.available_height()) {
                    actions.show(Dialog::Picture(texture));
                }
            }
            Some(View::Failed(failure)) => error::show(ui, failure, None, actions),
        });
        closed
    }

    fn show_header(&self, ui: &mut Ui, actions: &mut Actions) -> bool {
        ui.spacing_mut().item_spacing.x = 2.0;
        let closed = Button::icon(Icon::X, t!("close-preview")).clicked(ui);
        for (icon, name, action) in file_actions(&self.project, &self.place.path).into_iter().rev() {
            if Button::icon(icon, name).clicked(ui) {
                actions.push(action);
            }
        }
        let name = RichText::new(escape_invisible(&wording::file_name(self.place.path.as_ref())))
            .font(semibold(CONTROL));
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(name).truncate()));
        closed
    }
}
