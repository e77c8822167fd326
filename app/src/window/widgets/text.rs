//! Text and icons in the window's few styles.

use std::ops::Range;
use std::sync::Arc;

use egui::text::{CharIndex, LayoutJob, TextWrapping};
use egui::text_selection::LabelSelectionState;
use egui::{
    Align2, Color32, CursorIcon, FontId, Galley, Label, Pos2, Rect, Response, RichText, Role, Sense, Stroke,
    TextFormat, Ui, Vec2, WidgetInfo, pos2,
};

use super::{Icon, mark_focus};
use crate::window::theme::{CAPTION, CONTROL, colors, icon_font, semibold};

const ICON_SIZE: f32 = 16.0;

pub(crate) fn heading(ui: &mut Ui, text: impl Into<String>, size: f32) -> Response {
    ui.add(Label::new(RichText::new(text).font(semibold(size))).wrap())
}

pub(crate) fn strong(ui: &mut Ui, text: impl Into<String>) -> Response {
    heading(ui, text, CONTROL)
}

pub(crate) fn muted(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.add(Label::new(RichText::new(text).weak()).wrap())
}

pub(crate) fn caption(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.add(Label::new(RichText::new(text).size(CAPTION).weak()).wrap())
}

pub(crate) fn icon(ui: &mut Ui, icon: Icon, color: Color32) -> Response {
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(ICON_SIZE), Sense::hover());
    paint_icon(ui, rect.center(), icon, color);
    response
}

pub(crate) fn paint_icon(ui: &Ui, center: Pos2, icon: Icon, color: Color32) {
    ui.painter().text(center, Align2::CENTER_CENTER, icon.unicode(), icon_font(ICON_SIZE - 1.0), color);
}

/// Ends in an ellipsis if it is wider than `width`. Its colour is given when it is painted.
pub(crate) fn one_line(ui: &Ui, text: &str, font: FontId, width: f32) -> Arc<Galley> {
    let mut job =
        LayoutJob::simple_singleline(text.replace(char::is_control, " "), font, Color32::PLACEHOLDER);
    job.wrap = TextWrapping::truncate_at_width(width.max(0.0));
    ui.painter().layout_job(job)
}

/// Unlike a label, it keeps its part of a selection while it is scrolled out of sight.
pub(crate) fn selectable(ui: &mut Ui, galley: Arc<Galley>) -> Response {
    let (rect, response) = ui.allocate_exact_size(galley.size(), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, galley.text()));
    let origin = rect.min - galley.rect.min.to_vec2();
    super::marks::paint(ui, origin, &galley);
    LabelSelectionState::label_text_selection(ui, &response, origin, galley, colors(ui).text, Stroke::NONE);
    response
}

pub(crate) fn selectable_text(ui: &mut Ui, text: &str, format: TextFormat) -> Response {
    let mut job = LayoutJob::single_section(text.to_owned(), format);
    job.wrap.max_width = ui.available_width();
    selectable(ui, ui.painter().layout_job(job))
}

/// A control over some characters of a [`selectable`] text. Returns whether it was clicked.
pub(crate) fn link(
    ui: &Ui,
    (text, galley): (&Response, &Galley),
    characters: Range<usize>,
    name: &str,
    tooltip: &str,
) -> bool {
    let mut clicked = false;
    for (part, rect) in rects_of(galley, characters.start, characters.end).enumerate() {
        let sense = if part == 0 { Sense::click() } else { Sense::CLICK };
        let link = ui.interact(
            rect.translate(text.rect.min.to_vec2()),
            text.id.with((characters.start, part)),
            sense,
        );
        link.widget_info(|| WidgetInfo::labeled(Role::Link, true, name));
        mark_focus(ui, &link);
        clicked |= link.on_hover_cursor(CursorIcon::PointingHand).on_hover_text(tooltip).clicked();
    }
    clicked
}

/// Where the characters `start..end` lie, row by row.
pub(super) fn rects_of(galley: &Galley, start: usize, end: usize) -> impl Iterator<Item = Rect> {
    let mut next_row = 0;
    galley.rows.iter().filter_map(move |row| {
        let first = next_row;
        next_row += row.char_count_including_newline().0;
        let x = |index: usize| row.pos.x + row.x_offset(CharIndex(index.saturating_sub(first)));
        (start < next_row && first < end)
            .then(|| Rect::from_min_max(pos2(x(start), row.min_y()), pos2(x(end), row.max_y())))
    })
}
