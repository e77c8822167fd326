//! Progress and state at a glance.

use std::f32::consts::TAU;
use std::time::Duration;

use egui::{Color32, Pos2, Response, Role, Sense, Stroke, Ui, Vec2, WidgetInfo, vec2};

use super::{muted, one_line};
use crate::window::theme::{CAPTION, colors, regular};

/// `start` and `length` are in turns, clockwise from the top.
fn paint_arc(ui: &Ui, center: Pos2, start: f32, length: f32, color: Color32) {
    const RADIUS: f32 = 6.0;
    let point =
        |step: u8| center + RADIUS * Vec2::angled((start + length * f32::from(step) / 24.0 - 0.25) * TAU);
    ui.painter().circle_stroke(center, RADIUS - 1.0, Stroke::new(2.0, colors(ui).border));
    ui.painter().line((0..=24).map(point).collect(), Stroke::new(2.0, color));
}

/// Turns in steps, because every frame is paid for by the cores that run the model.
pub(crate) fn paint_spinner(ui: &Ui, center: Pos2) {
    paint_arc(ui, center, ui.time().fract() as f32, 0.3, colors(ui).accent);
    ui.request_repaint_after(Duration::from_millis(125));
}

pub(crate) fn spinner(ui: &mut Ui) {
    let (_, rect) = ui.allocate_space(Vec2::splat(16.0));
    paint_spinner(ui, rect.center());
}

pub(crate) fn waiting(ui: &mut Ui, text: String) {
    ui.horizontal(|ui| {
        spinner(ui);
        muted(ui, text);
    });
}

pub(crate) fn ring(ui: &mut Ui, fraction: f32, color: Color32) -> Response {
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(16.0), Sense::hover());
    paint_arc(ui, rect.center(), 0.0, fraction.clamp(0.02, 1.0), color);
    response
}

pub(crate) fn progress_bar(ui: &mut Ui, name: &str, fraction: f32) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 6.0), Sense::hover());
    let value = Some(f64::from(fraction));
    response.widget_info(|| WidgetInfo { value, ..WidgetInfo::labeled(Role::ProgressIndicator, true, name) });
    let (done, _) = rect.split_left_right_at_fraction(fraction.clamp(0.01, 1.0));
    ui.painter().rect_filled(rect, 3, colors(ui).border);
    ui.painter().rect_filled(done, 3, colors(ui).accent);
}

pub(crate) fn badge(ui: &mut Ui, text: &str, color: Color32) {
    let label = one_line(ui, text, regular(CAPTION), f32::INFINITY);
    let (rect, response) = ui.allocate_exact_size(vec2(label.size().x.ceil() + 16.0, 20.0), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, text));
    ui.painter().rect_filled(rect, 10, colors(ui).tint(color));
    ui.painter().galley(rect.center() - label.size() / 2.0, label, color);
}
