//! Fields, switches and segmented choices.

use std::fmt::Debug;
use std::hash::Hash;

use egui::{
    Frame, Id, Key, Margin, Response, RichText, Role, Sense, Stroke, StrokeKind, TextEdit, Ui, Widget,
    WidgetInfo, pos2, vec2,
};

use super::{Button, Icon, caption, mark_focus, one_line};
use crate::window::theme::{CONTROL, CONTROL_HEIGHT, CONTROL_RADIUS, colors, icon_font, regular};

#[must_use]
pub(crate) struct Field<'a> {
    edit: TextEdit<'a>,
    name: String,
    id: Id,
    width: f32,
    is_filled: bool,
}

impl<'a> Field<'a> {
    /// `name` is what a screen reader says. No two fields on screen may share one.
    pub(crate) fn line(text: &'a mut String, name: String) -> Self {
        Self::new(!text.trim().is_empty(), TextEdit::singleline(text), name)
    }

    pub(crate) fn lines(text: &'a mut String, name: String, rows: usize) -> Self {
        Self::new(!text.trim().is_empty(), TextEdit::multiline(text).desired_rows(rows), name)
    }

    fn new(is_filled: bool, edit: TextEdit<'a>, name: String) -> Self {
        Self { edit, id: Self::id_of(&name), name, width: f32::INFINITY, is_filled }
    }

    /// Tells it apart from the others, where its name comes from outside and may not.
    pub(crate) fn id_salt(self, salt: impl Hash + Debug) -> Self {
        Self { id: Self::id_of(salt), ..self }
    }

    fn id_of(name: impl Hash + Debug) -> Id {
        Id::unique(("field", name))
    }

    /// Gives the keyboard to the field with this name or salt, if nothing has it.
    pub(crate) fn focus_if_free(ui: &Ui, name: &str) {
        if ui.memory(|memory| memory.focused().is_none()) && !ui.input(|input| input.pointer.any_down()) {
            ui.memory_mut(|memory| memory.request_focus(Self::id_of(name)));
        }
    }

    pub(crate) fn hint(self, hint: impl Into<String>) -> Self {
        Self { edit: self.edit.hint_text(hint.into()), ..self }
    }

    pub(crate) fn icon(self, icon: Icon) -> Self {
        let icon = RichText::new(icon.unicode()).font(icon_font(14.0)).weak();
        Self { edit: self.edit.prefix(icon), ..self }
    }

    pub(crate) fn masked(self) -> Self {
        Self { edit: self.edit.password(true), ..self }
    }

    /// Fills the line, with `button` at its end. Returns whether it was submitted, which a blank one cannot be.
    pub(crate) fn with_button(self, ui: &mut Ui, button: Button) -> bool {
        let is_filled = self.is_filled;
        let line = |ui: &mut Ui| {
            let field = self.width(ui.available_width() - button.width(ui) - ui.spacing().item_spacing.x);
            let entered = Self::entered(&ui.add(field));
            ui.add_enabled(is_filled, button).clicked() || (entered && is_filled)
        };
        ui.horizontal(line).inner
    }

    pub(crate) fn width(self, width: f32) -> Self {
        Self { width, ..self }
    }

    /// Shows the field, gives it the keyboard if nothing has it, and says whether Enter was pressed.
    pub(crate) fn prompt(self, ui: &mut Ui) -> bool {
        let response = ui.add(self);
        let entered = Self::entered(&response);
        if ui.memory(|memory| memory.focused().is_none()) && !ui.input(|input| input.pointer.any_down()) {
            response.request_focus();
        }
        entered
    }

    pub(crate) fn entered(response: &Response) -> bool {
        response.lost_focus() && response.ctx.input(|input| input.key_pressed(Key::Enter))
    }
}

impl Widget for Field<'_> {
    fn ui(self, ui: &mut Ui) -> Response {
        let colors = colors(ui);
        let focused = ui.memory(|memory| memory.has_focus(self.id));
        let frame = Frame::new()
            .fill(colors.canvas)
            .stroke(if focused { Stroke::new(1.0, colors.accent) } else { colors.line() })
            .corner_radius(CONTROL_RADIUS)
            .inner_margin(Margin::symmetric(8, 4));
        let response = ui.add(self.edit.id(self.id).frame(frame).desired_width(self.width));
        if response.gained_focus() {
            response.scroll_to_me(None);
        }
        response.accessible_name(self.name)
    }
}

/// Shows a field's name, and hands it on to the field.
pub(crate) fn label_above(ui: &mut Ui, name: String) -> String {
    ui.add_space(6.0);
    caption(ui, &name);
    name
}

/// Returns whether it was flipped.
pub(crate) fn switch(ui: &mut Ui, name: &str, on: bool) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(40.0, CONTROL_HEIGHT), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Switch, ui.is_enabled(), on, name));
    let colors = colors(ui);
    let track = rect.shrink2(vec2(3.0, 4.0));
    let position = ui.animate_bool_responsive(response.id, on);
    let knob = pos2(egui::lerp(track.left() + 10.0..=track.right() - 10.0, position), track.center().y);
    ui.painter().rect_filled(track, 10, colors.border.lerp_to_gamma(colors.accent, position));
    ui.painter().circle_filled(knob, 7.0, if on { colors.canvas } else { colors.muted });
    mark_focus(ui, &response);
    response.clicked()
}

/// A choice among a few, side by side. Returns the one that was clicked.
pub(crate) fn segmented<T: Copy + PartialEq>(ui: &mut Ui, current: T, choices: &[(T, String)]) -> Option<T> {
    const PADDING: f32 = 10.0;
    let colors = colors(ui);
    let labels = choices.iter().map(|(_, label)| one_line(ui, label, regular(CONTROL), f32::INFINITY));
    let labels: Vec<_> = labels.map(|label| ((label.size().x + 2.0 * PADDING).ceil(), label)).collect();
    let width = labels.iter().map(|(width, _)| width).sum::<f32>() + 4.0;
    let (id, whole) = ui.allocate_space(vec2(width, CONTROL_HEIGHT));
    ui.painter().rect_filled(whole, CONTROL_RADIUS + 1, colors.card);

    let mut rest = whole.shrink(2.0);
    let mut clicked = None;
    for (index, ((choice, name), (width, label))) in choices.iter().zip(labels).enumerate() {
        let rect;
        (rect, rest) = rest.split_left_right_at_x(rest.left() + width);
        let chosen = *choice == current;
        let response = ui.interact(rect, id.with(index), Sense::click());
        response.widget_info(|| WidgetInfo::selected(Role::RadioButton, ui.is_enabled(), chosen, name));
        if chosen {
            ui.painter().rect(rect, CONTROL_RADIUS, colors.canvas, colors.line(), StrokeKind::Inside);
        }
        let color = if chosen || response.hovered() { colors.text } else { colors.muted };
        ui.painter().galley(rect.center() - label.size() / 2.0, label, color);
        mark_focus(ui, &response);
        if response.clicked() {
            clicked = Some(*choice);
        }
    }
    clicked
}
