//! Buttons.

use std::sync::Arc;

use egui::{Color32, Galley, Response, Role, Sense, Stroke, StrokeKind, Ui, Widget, WidgetInfo, pos2, vec2};

use super::{Icon, mark_focus, one_line, paint_icon};
use crate::window::theme::{CONTROL, CONTROL_HEIGHT, CONTROL_RADIUS, colors, regular, semibold};

#[derive(Clone, Copy, PartialEq)]
enum Tone {
    Quiet,
    Outlined,
    Primary,
    Danger,
}

#[must_use]
pub(crate) struct Button {
    label: Option<String>,
    /// What a screen reader says, and the tooltip where it adds to the label.
    name: String,
    icon: Option<Icon>,
    icon_color: Option<Color32>,
    opens_menu: bool,
    tone: Tone,
    height: f32,
    max_width: f32,
    concealed: bool,
}

struct Measures {
    padding: f32,
    /// From the left edge to the label.
    before: f32,
    label: Option<Arc<Galley>>,
    width: f32,
}

impl Button {
    pub(crate) fn new(label: impl Into<String>) -> Self {
        let name = label.into();
        Self {
            label: Some(name.clone()),
            name,
            icon: None,
            icon_color: None,
            opens_menu: false,
            tone: Tone::Outlined,
            height: CONTROL_HEIGHT,
            max_width: f32::INFINITY,
            concealed: false,
        }
    }

    pub(crate) fn icon(icon: Icon, name: impl Into<String>) -> Self {
        Self { label: None, icon: Some(icon), ..Self::new(name).quiet() }
    }

    pub(crate) fn with_icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }

    pub(crate) fn icon_color(self, color: Color32) -> Self {
        Self { icon_color: Some(color), ..self }
    }

    pub(crate) fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    pub(crate) fn opens_menu(self) -> Self {
        Self { opens_menu: true, ..self }
    }

    pub(crate) fn quiet(self) -> Self {
        Self { tone: Tone::Quiet, ..self }
    }

    pub(crate) fn primary(self) -> Self {
        Self { tone: Tone::Primary, ..self }
    }

    pub(crate) fn danger(self) -> Self {
        Self { tone: Tone::Danger, ..self }
    }

    pub(crate) fn height(self, height: f32) -> Self {
        Self { height, ..self }
    }

    pub(crate) fn max_width(self, max_width: f32) -> Self {
        Self { max_width, ..self }
    }

    /// Leaves it unpainted until the keyboard reaches it.
    pub(crate) fn concealed(self, concealed: bool) -> Self {
        Self { concealed, ..self }
    }

    pub(crate) fn clicked(self, ui: &mut Ui) -> bool {
        ui.add(self).clicked()
    }

    pub(crate) fn width(&self, ui: &Ui) -> f32 {
        self.measure(ui).width
    }

    fn is_filled(&self) -> bool {
        matches!(self.tone, Tone::Primary | Tone::Danger)
    }

    fn measure(&self, ui: &Ui) -> Measures {
        let padding = if self.tone == Tone::Quiet { 8.0 } else { (self.height * 0.4).round() };
        let before = padding + if self.icon.is_some() { 22.0 } else { 0.0 };
        let after = padding + if self.opens_menu { 16.0 } else { 0.0 };
        let font = if self.is_filled() { semibold(CONTROL) } else { regular(CONTROL) };
        let label =
            self.label.as_ref().map(|label| one_line(ui, label, font, self.max_width - before - after));
        let width = label.as_ref().map_or(self.height, |label| (before + label.size().x + after).ceil());
        Measures { padding, before, label, width }
    }

    /// Fill, outline and text.
    fn paints(&self, ui: &Ui, hovered: bool) -> (Color32, Stroke, Color32) {
        let colors = colors(ui);
        let unfilled = if hovered { colors.hover } else { Color32::TRANSPARENT };
        let filled = |fill: Color32| if hovered { fill.lerp_to_gamma(colors.text, 0.15) } else { fill };
        match self.tone {
            Tone::Quiet => (unfilled, Stroke::NONE, if hovered { colors.text } else { colors.muted }),
            Tone::Outlined => (unfilled, colors.line(), colors.text),
            Tone::Primary => (filled(colors.accent), Stroke::NONE, colors.canvas),
            Tone::Danger => (filled(colors.danger), Stroke::NONE, colors.canvas),
        }
    }
}

impl Widget for Button {
    fn ui(self, ui: &mut Ui) -> Response {
        let Measures { padding, before, label, width } = self.measure(ui);
        let (rect, response) = ui.allocate_exact_size(vec2(width, self.height), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), &self.name));
        if self.concealed && !response.has_focus() {
            return response;
        }

        let (fill, outline, color) = self.paints(ui, response.hovered());
        ui.painter().rect(rect, CONTROL_RADIUS, fill, outline, StrokeKind::Inside);
        let middle = rect.center().y;
        if let Some(icon) = self.icon {
            let x = if label.is_some() { rect.left() + padding + 7.0 } else { rect.center().x };
            paint_icon(ui, pos2(x, middle), icon, self.icon_color.unwrap_or(color));
        }
        if self.opens_menu {
            paint_icon(ui, pos2(rect.right() - padding - 5.0, middle), Icon::ChevronDown, color);
        }
        if let Some(label) = label {
            ui.painter().galley(pos2(rect.left() + before, middle - label.size().y / 2.0), label, color);
        }
        mark_focus(ui, &response);
        if self.is_filled() && response.has_focus() {
            let gap = Stroke::new(1.5, color);
            ui.painter().rect_stroke(rect.shrink(1.5), CONTROL_RADIUS - 1, gap, StrokeKind::Inside);
        }
        if self.label.as_ref() == Some(&self.name) { response } else { response.on_hover_text(self.name) }
    }
}

/// Copies `text`, and shows a tick for a moment.
pub(crate) fn copy_button(ui: &mut Ui, name: String, concealed: bool, text: impl FnOnce() -> String) {
    const TICK_SECONDS: f32 = 1.5;
    let id = ui.next_auto_id().with("copied");
    let copied_at = ui.data(|data| data.get_temp::<f64>(id));
    let tick_left = copied_at.map_or(0.0, |at| TICK_SECONDS - (ui.time() - at) as f32);
    let button = if tick_left > 0.0 {
        ui.request_repaint_after_secs(tick_left);
        Button::icon(Icon::Check, name).icon_color(colors(ui).success)
    } else {
        Button::icon(Icon::Copy, name).concealed(concealed)
    };
    if button.clicked(ui) {
        let now = ui.time();
        ui.copy_text(text());
        ui.data_mut(|data| data.insert_temp(id, now));
    }
}
