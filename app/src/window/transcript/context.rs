//! What the model was given of the folder, and the files that it came from.

use egui::Ui;
use levpro_runtime::FolderContext;

use super::escape_invisible;
use crate::window::action::{Action, Actions};
use crate::window::desktop::Request;
use crate::window::state::State;
use crate::window::widgets::{Button, Code, Icon, code_frame, outdented};
use crate::window::wording::file_name;

/// Opening one of these shows it. Opening a script or a shortcut might run it, so those are shown in the window.
const SAFE_TO_OPEN: [&str; 10] = ["pdf", "docx", "txt", "md", "csv", "tsv", "json", "log", "rtf", "yaml"];

#[derive(Default)]
pub(super) struct ContextView {
    /// The text, while it is unfolded.
    text: Option<Code>,
}

impl ContextView {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        context: &FolderContext,
        state: &State,
        actions: &mut Actions,
    ) {
        outdented(ui, 9.0, |ui| {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                let chevron = if self.text.is_some() { Icon::ChevronDown } else { Icon::ChevronRight };
                if Button::new(t!("folder-given")).with_icon(chevron).quiet().clicked(ui)
                    && self.text.take().is_none()
                {
                    self.text = Some(Code::whole("", &context.text));
                }
                for path in context.paths() {
                    let name = escape_invisible(&file_name(path.as_ref()));
                    let button = ui.add(Button::new(name).with_icon(Icon::FileText).quiet().max_width(220.0));
                    if button.on_hover_text(t!("open-source", path = escape_invisible(path))).clicked() {
                        actions.push(open(context, path, state));
                    }
                }
            });
        });
        if let Some(text) = &mut self.text {
            code_frame(ui, |ui| text.show_wrapped(ui));
        }
    }
}

fn open(context: &FolderContext, path: &str, state: &State) -> Action {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension).to_lowercase();
    match &state.chat.project {
        Some(project) if SAFE_TO_OPEN.contains(&extension.as_str()) => {
            Action::Desktop(Request::Open(project.join(path)))
        }
        _ => {
            let line =
                context.sources.iter().find(|source| source.path == path).map_or(1, |source| source.line);
            Action::View { path: path.to_owned(), line }
        }
    }
}
