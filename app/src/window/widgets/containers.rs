//! Frames and layouts.

use egui::scroll_area::ScrollBarVisibility;
use egui::{
    Align, Color32, Frame, Key, Layout, Margin, Popup, Rect, Response, ScrollArea, SetOpenCommand, Stroke,
    Ui, UiBuilder, vec2,
};

use super::{Icon, Row, caption, icon};
use crate::window::theme::{CARD_RADIUS, CONTROL_HEIGHT, CONTROL_RADIUS, colors};

/// A part of the window at a fixed place. Nothing is painted outside it.
pub(crate) fn region(ui: &mut Ui, name: &str, rect: Rect) -> Ui {
    let builder = UiBuilder::new().id_salt(name).max_rect(rect).layout(Layout::top_down(Align::Min));
    let mut region = ui.new_child(builder);
    region.shrink_clip_rect(rect);
    region
}

/// At most `width` wide, with a gutter on both sides.
pub(crate) fn centered_column<R>(ui: &mut Ui, width: f32, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let available = ui.available_rect_before_wrap();
    let gutter = ((available.width() - width) / 2.0).max(24.0).round();
    let column = UiBuilder::new().max_rect(available.shrink2(vec2(gutter, 0.0)));
    ui.scope_builder(column, contents).inner
}

/// An outlined box, as wide as its container.
pub(crate) fn card<R>(ui: &mut Ui, margin: i8, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let frame = Frame::new().stroke(colors(ui).line()).corner_radius(CARD_RADIUS).inner_margin(margin);
    let filling = |ui: &mut Ui| {
        ui.take_available_width();
        contents(ui)
    };
    frame.show(ui, filling).inner
}

/// A tinted box that starts with an icon.
pub(crate) fn banner<R>(ui: &mut Ui, symbol: Icon, color: Color32, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let frame = Frame::new()
        .fill(colors(ui).tint(color))
        .stroke(Stroke::new(1.0, color.gamma_multiply(0.3)))
        .corner_radius(CARD_RADIUS)
        .inner_margin(Margin::same(12));
    let body = |ui: &mut Ui| {
        ui.take_available_width();
        ui.spacing_mut().item_spacing.y = 4.0;
        contents(ui)
    };
    let row = |ui: &mut Ui| {
        icon(ui, symbol, color);
        ui.vertical(body).inner
    };
    frame.show(ui, |ui| ui.with_layout(Layout::left_to_right(Align::Min), row).inner).inner
}

/// One line of controls, laid from the far end backwards.
pub(crate) fn trailing<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let size = vec2(ui.available_width(), CONTROL_HEIGHT);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), contents).inner
}

/// One line of controls that starts left of the text around it, so that a quiet button's icon lines up.
pub(crate) fn outdented(ui: &mut Ui, by: f32, contents: impl FnOnce(&mut Ui)) {
    let (_, line) = ui.allocate_space(vec2(ui.available_width(), CONTROL_HEIGHT));
    let place = UiBuilder::new().max_rect(line.with_min_x(line.left() - by));
    contents(&mut ui.new_child(place.layout(Layout::left_to_right(Align::Center))));
}

/// For contents that may be too wide.
pub(crate) fn sideways(ui: &Ui) -> ScrollArea {
    // egui keeps a scroll bar in sight, even that of an area below the window's edge.
    let is_below = ui.cursor().top() + CONTROL_HEIGHT > ui.clip_rect().bottom();
    let bar =
        if is_below { ScrollBarVisibility::AlwaysHidden } else { ScrollBarVisibility::VisibleWhenNeeded };
    ScrollArea::horizontal().id_salt(ui.next_auto_id()).scroll_bar_visibility(bar)
}

/// A title over a caption, with controls at the far end.
pub(crate) fn list_item(ui: &mut Ui, title: &str, detail: &str, controls: impl FnOnce(&mut Ui)) {
    let height = if detail.is_empty() { CONTROL_HEIGHT } else { 36.0 };
    ui.allocate_ui_with_layout(
        vec2(ui.available_width(), height),
        Layout::right_to_left(Align::Center),
        |ui| {
            controls(ui);
            ui.add_space(8.0);
            ui.vertical(|ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                if detail.is_empty() {
                    ui.add_space(5.0);
                }
                ui.add(egui::Label::new(title).truncate());
                if !detail.is_empty() {
                    caption(ui, detail);
                }
            });
        },
    );
}

/// The menu that a click on `button` opens.
pub(crate) fn menu(button: &Response, width: f32, contents: impl FnOnce(&mut Ui)) {
    show_menu(Popup::menu(button).gap(4.0), button, width, contents);
}

/// The menu that a right click anywhere in `area` opens, whatever control lies there.
pub(crate) fn context_menu(ui: &Ui, area: &Response, contents: impl FnOnce(&mut Ui)) {
    let opens = ui.rect_contains_pointer(area.rect) && ui.input(|input| input.pointer.secondary_clicked());
    let popup = Popup::menu(area)
        .id(area.id.with("context menu"))
        .open_memory(opens.then_some(SetOpenCommand::Bool(true)));
    show_menu(popup.at_pointer_fixed(), area, 270.0, contents);
}

fn show_menu(popup: Popup, button: &Response, width: f32, contents: impl FnOnce(&mut Ui)) {
    popup.width(width).layout(Layout::top_down(Align::Min)).show(|ui| {
        ui.set_width(width);
        ui.spacing_mut().item_spacing.y = 0.0;
        contents(ui);
        // egui closes a menu on a click, but not on a choice by keyboard.
        if !button.has_focus()
            && ui.input(|input| input.key_pressed(Key::Enter) || input.key_pressed(Key::Space))
        {
            ui.close();
        }
    });
}

/// The part of a menu that has a row for each of any number of things.
pub(crate) fn menu_list(ui: &mut Ui, rows: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().max_height(8.5 * Row::HEIGHT).show(ui, rows);
}

/// What wrapped code lies in.
pub(crate) fn code_frame(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let frame = Frame::new().fill(colors(ui).card).corner_radius(CONTROL_RADIUS);
    frame.inner_margin(Margin::symmetric(12, 8)).show(ui, |ui| {
        ui.take_available_width();
        contents(ui);
    });
}
