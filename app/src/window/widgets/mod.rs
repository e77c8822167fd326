//! The parts that every view is built from. None of them knows about chats or the runtime.

mod button;
mod code;
mod containers;
mod controls;
mod diff;
mod highlight;
mod indicators;
mod marks;
mod picture;
mod row;
mod text;

pub(crate) use button::{Button, copy_button};
pub(crate) use code::Code;
pub(crate) use containers::{
    banner, card, centered_column, code_frame, context_menu, list_item, menu, menu_list, outdented, region,
    sideways, trailing,
};
pub(crate) use controls::{Field, label_above, segmented, switch};
pub(crate) use diff::diff;
pub(crate) use indicators::{badge, paint_spinner, progress_bar, ring, spinner, waiting};
pub(crate) use lucide_icons::Icon;
pub(crate) use marks::marking;
pub(crate) use picture::{Picture, logo};
pub(crate) use row::Row;
pub(crate) use text::{
    caption, heading, icon, link, muted, one_line, paint_icon, selectable, selectable_text, strong,
};

use egui::{Response, Stroke, StrokeKind, Ui};

use super::theme::{CONTROL_RADIUS, colors};

/// Shows which control the keyboard is on, and brings it into view.
pub(crate) fn mark_focus(ui: &Ui, response: &Response) {
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
    if response.has_focus() {
        let stroke = Stroke::new(1.5, colors(ui).accent);
        ui.painter().rect_stroke(response.rect, CONTROL_RADIUS, stroke, StrokeKind::Inside);
    }
}
