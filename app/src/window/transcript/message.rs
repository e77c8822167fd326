//! The user's message: its attachments, its text or the editor for it, and its branches.

use std::collections::HashMap;

use egui::text::LayoutJob;
use egui::{Align, Frame, Key, Layout, Margin, Stroke, Ui};
use levpro_runtime::{AttachmentContent, Command, Input, Turn};

use crate::window::action::{Action, Actions};
use crate::window::composer::{enter_pressed, message_field};
use crate::window::dialogs::Dialog;
use crate::window::state::State;
use crate::window::theme::{CARD_RADIUS, colors, prose_format};
use crate::window::widgets::{Button, Icon, Picture, caption, copy_button, icon, selectable, trailing};
use crate::window::wording;

const FOLDED_LINES: usize = 12;
const MARGIN: Margin = Margin::symmetric(14, 9);

#[derive(Default)]
pub(super) struct MessageView {
    editing: Option<String>,
    editor_wants_focus: bool,
    unfolded: bool,
    pictures: HashMap<usize, Picture>,
}

impl MessageView {
    pub(super) fn unfolded() -> Self {
        Self { unfolded: true, ..Self::default() }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, turn: &Turn, state: &State, actions: &mut Actions) {
        ui.spacing_mut().item_spacing.y = 4.0;
        ui.with_layout(Layout::top_down(Align::Max), |ui| self.show_attachments(ui, turn, actions));
        if self.editing.is_some() {
            return self.show_editor(ui, turn, actions);
        }
        let is_long = !turn.message.text.is_empty() && self.show_text(ui, &turn.message.text);

        let concealed = !ui.rect_contains_pointer(ui.max_rect().with_max_y(ui.cursor().top() + 28.0));
        let is_idle = !state.is_busy(&state.chat.id);
        trailing(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            caption(ui, wording::moment(turn.message.sent_at));
            ui.add_space(4.0);
            if turn.branches.len() > 1 {
                ui.add_enabled_ui(is_idle, |ui| branches(ui, turn, state, actions));
            }
            if is_long {
                let label = if self.unfolded { t!("show-less") } else { t!("show-all") };
                self.unfolded ^= Button::new(label).quiet().clicked(ui);
            }
            if ui
                .add_enabled(is_idle, Button::icon(Icon::Pencil, t!("edit-message")).concealed(concealed))
                .clicked()
            {
                (self.editing, self.editor_wants_focus) = (Some(turn.message.text.clone()), true);
            }
            copy_button(ui, t!("copy-message"), concealed, || turn.message.text.clone());
        });
    }

    fn show_attachments(&mut self, ui: &mut Ui, turn: &Turn, actions: &mut Actions) {
        for (index, attachment) in turn.message.attachments.iter().enumerate() {
            match &attachment.content {
                AttachmentContent::Image(image) => {
                    let picture = self
                        .pictures
                        .entry(index)
                        .or_insert_with(|| Picture::from_base64(image.base64.clone()));
                    if let Some(texture) = picture.show(ui, &attachment.name, 200.0) {
                        actions.show(Dialog::Picture(texture));
                    }
                }
                AttachmentContent::Text(_) => drop(trailing(ui, |ui| {
                    let frame = Frame::new().stroke(colors(ui).line()).corner_radius(CARD_RADIUS);
                    frame.inner_margin(Margin::symmetric(10, 4)).show(ui, |ui| {
                        ui.add(egui::Label::new(&attachment.name).truncate());
                        icon(ui, Icon::FileText, colors(ui).accent);
                    })
                })),
            }
        }
    }

    /// Returns whether it is long enough to be folded.
    fn show_text(&self, ui: &mut Ui, text: &str) -> bool {
        let mut job = LayoutJob::single_section(text.to_owned(), prose_format(colors(ui).text));
        job.wrap.max_width = (ui.available_width() * 0.85).round() - MARGIN.sum().x;
        if !self.unfolded {
            job.wrap.max_rows = FOLDED_LINES;
        }
        let galley = ui.painter().layout_job(job);
        let is_long = galley.elided || galley.rows.len() > FOLDED_LINES;
        ui.with_layout(Layout::top_down(Align::Max), |ui| {
            let card = Frame::new().fill(colors(ui).card).corner_radius(CARD_RADIUS).inner_margin(MARGIN);
            card.show(ui, |ui| selectable(ui, galley));
        });
        is_long
    }

    fn show_editor(&mut self, ui: &mut Ui, turn: &Turn, actions: &mut Actions) {
        let Some(text) = &mut self.editing else { return };
        let (mut send, mut cancel) = (false, false);
        let frame = Frame::new().stroke(Stroke::new(1.0, colors(ui).accent)).corner_radius(CARD_RADIUS);
        frame.inner_margin(MARGIN).show(ui, |ui| {
            let field = message_field(ui, text);
            let field = ui.add(field).accessible_name(t!("edited-message"));
            if std::mem::take(&mut self.editor_wants_focus) {
                field.request_focus();
            } else if field.has_focus() {
                (send, cancel) = (enter_pressed(ui), ui.input(|input| input.key_pressed(Key::Escape)));
            }
            trailing(ui, |ui| {
                send |= Button::new(t!("send-as-branch")).primary().clicked(ui);
                cancel |= Button::new(t!("cancel")).clicked(ui);
            });
        });
        if send && !text.trim().is_empty() {
            actions.push(Action::Ask(Input::Edit { turn: turn.id.clone(), text: text.trim().to_owned() }));
            self.editing = None;
        } else if cancel {
            self.editing = None;
            ui.request_repaint();
        }
    }
}

fn branches(ui: &mut Ui, turn: &Turn, state: &State, actions: &mut Actions) {
    let position = turn.branches.iter().position(|branch| *branch == turn.id).unwrap_or(0);
    let mut step = |ui: &mut Ui, button: Button, to: Option<usize>| {
        let target = to.and_then(|to| turn.branches.get(to));
        if ui.add_enabled(target.is_some(), button).clicked()
            && let Some(target) = target
        {
            actions.send(Command::OpenBranch { chat: state.chat.id.clone(), turn: target.clone() });
        }
    };
    step(ui, Button::icon(Icon::ChevronRight, t!("next-branch")), Some(position + 1));
    caption(ui, format!("{} / {}", position + 1, turn.branches.len()));
    step(ui, Button::icon(Icon::ChevronLeft, t!("previous-branch")), position.checked_sub(1));
}
