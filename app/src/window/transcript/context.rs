//! What the model was given of the folder, and the files that it came from.

use egui::Ui;
use levpro_runtime::FolderContext;

use super::escape_invisible;
use crate::window::action::{Action, Actions};
use crate::window::preview::Place;
use crate::window::widgets::{Button, Code, Icon, code_frame, outdented};
use crate::window::wording::file_name;

#[derive(Default)]
pub(super) struct ContextView {
    /// The text, while it is unfolded.
    text: Option<Code>,
}

impl ContextView {
    pub(super) fn show(&mut self, ui: &mut Ui, context: &FolderContext, actions: &mut Actions) {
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
                        actions.push(Action::View(place(context, path)));
                    }
                }
            });
        });
        if let Some(text) = &mut self.text {
            code_frame(ui, |ui| text.show_wrapped(ui));
        }
    }
}

fn place(context: &FolderContext, path: &str) -> Place {
    let passage = context.sources.iter().find(|source| source.path == path && !source.is_whole);
    Place { path: path.to_owned(), line: passage.map(|source| source.line), quoted: context.text.clone() }
}
