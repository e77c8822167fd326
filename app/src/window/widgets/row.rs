//! A line of a list or a menu, as wide as its container.

use egui::{Color32, Response, Role, Sense, Ui, Widget, WidgetInfo, pos2, vec2};

use super::{Icon, mark_focus, one_line, paint_icon, paint_spinner};
use crate::window::theme::{CAPTION, CONTROL, CONTROL_RADIUS, colors, regular};

#[derive(Default)]
#[must_use]
pub(crate) struct Row {
    label: String,
    icon: Option<Icon>,
    icon_color: Option<Color32>,
    busy: bool,
    detail: String,
    note: String,
    end_icon: Option<Icon>,
    ticked: Option<bool>,
    selected: bool,
    indent: f32,
    reserved: f32,
}

impl Row {
    pub(crate) const HEIGHT: f32 = 30.0;

    pub(crate) fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    pub(crate) fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }

    pub(crate) fn icon_color(self, color: Color32) -> Self {
        Self { icon_color: Some(color), ..self }
    }

    /// Shows a spinner where the icon goes.
    pub(crate) fn busy(self, busy: bool) -> Self {
        Self { busy, ..self }
    }

    /// Muted, right after the label.
    pub(crate) fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    /// Muted, at the far end.
    pub(crate) fn note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    pub(crate) fn checked(self, checked: bool) -> Self {
        Self { end_icon: checked.then_some(Icon::Check), ..self }
    }

    /// Makes it a check box.
    pub(crate) fn ticked(self, ticked: bool) -> Self {
        Self { ticked: Some(ticked), ..self.icon(if ticked { Icon::SquareCheck } else { Icon::Square }) }
    }

    pub(crate) fn unfolded(self, unfolded: bool) -> Self {
        Self { end_icon: Some(if unfolded { Icon::ChevronDown } else { Icon::ChevronRight }), ..self }
    }

    pub(crate) fn selected(self, selected: bool) -> Self {
        Self { selected, ..self }
    }

    pub(crate) fn indent(self, indent: f32) -> Self {
        Self { indent, ..self }
    }

    /// Keeps this much of the far end free, for buttons that are laid over the row.
    pub(crate) fn reserve(self, reserved: f32) -> Self {
        Self { reserved, ..self }
    }

    pub(crate) fn clicked(self, ui: &mut Ui) -> bool {
        ui.add(self).clicked()
    }
}

impl Widget for Row {
    fn ui(self, ui: &mut Ui) -> Response {
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), Self::HEIGHT), Sense::click());
        response.widget_info(|| {
            let name = format!("{} {}", self.label, self.detail);
            let chosen = self.selected || matches!(self.end_icon, Some(Icon::Check | Icon::ChevronDown));
            let role = if self.ticked.is_some() { Role::CheckBox } else { Role::Button };
            WidgetInfo::selected(role, ui.is_enabled(), self.ticked.unwrap_or(chosen), name.trim_end())
        });
        let colors = colors(ui);
        if self.selected || response.contains_pointer() {
            let fill = if self.selected { colors.hover } else { colors.hover.gamma_multiply(0.6) };
            ui.painter().rect_filled(rect, CONTROL_RADIUS, fill);
        }

        let middle = rect.center().y;
        let (mut left, mut right) = (rect.left() + 8.0 + self.indent, rect.right() - 8.0 - self.reserved);
        if self.busy {
            paint_spinner(ui, pos2(left + 8.0, middle));
            left += 24.0;
        } else if let Some(icon) = self.icon {
            let usual = if self.ticked == Some(true) { colors.accent } else { colors.muted };
            paint_icon(ui, pos2(left + 8.0, middle), icon, self.icon_color.unwrap_or(usual));
            left += 24.0;
        }
        if let Some(icon) = self.end_icon {
            paint_icon(ui, pos2(right - 7.0, middle), icon, colors.muted);
            right -= 22.0;
        }
        if !self.note.is_empty() {
            let note = one_line(ui, &self.note, regular(CAPTION), (right - left) / 2.0);
            right -= note.size().x + 8.0;
            ui.painter().galley(pos2(right + 8.0, middle - note.size().y / 2.0), note, colors.muted);
        }
        let mut elided = right - left <= 16.0;
        for (text, color) in [(&self.label, colors.text), (&self.detail, colors.muted)] {
            if !text.is_empty() && right - left > 16.0 {
                let line = one_line(ui, text, regular(CONTROL), right - left);
                let size = line.size();
                elided |= line.elided;
                ui.painter().galley(pos2(left, middle - size.y / 2.0), line, color);
                left += size.x + 8.0;
            }
        }
        mark_focus(ui, &response);
        if elided { response.on_hover_text(format!("{} {}", self.label, self.detail)) } else { response }
    }
}
