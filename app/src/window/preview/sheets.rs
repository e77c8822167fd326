//! A table's sheets as a grid. Only the rows in sight are drawn.

use egui::{Rect, Role, ScrollArea, Sense, Ui, WidgetInfo, pos2, vec2};
use levpro_runtime::SheetPreview;

use crate::window::theme::{CAPTION, CONTROL, colors, regular, semibold};
use crate::window::widgets::{caption, one_line, segmented, sideways};

const ROW: f32 = 26.0;
const PADDING: f32 = 8.0;
const NUMBERS: f32 = 52.0;
const WIDEST: f32 = 260.0;

pub(super) struct SheetsView {
    sheets: Vec<SheetPreview>,
    current: usize,
    /// Of the current sheet's columns. Missing until it is first shown.
    widths: Option<Vec<f32>>,
}

impl SheetsView {
    pub(super) fn new(sheets: Vec<SheetPreview>) -> Self {
        let current = sheets.iter().position(|sheet| sheet.marked.is_some()).unwrap_or(0);
        Self { sheets, current, widths: None }
    }

    pub(super) fn show(&mut self, ui: &mut Ui) {
        if self.sheets.len() > 1 {
            let names = Vec::from_iter(self.sheets.iter().map(|sheet| sheet.name.clone()).enumerate());
            if let Some(chosen) = sideways(ui).show(ui, |ui| segmented(ui, self.current, &names)).inner {
                (self.current, self.widths) = (chosen, None);
            }
        }
        let Some(sheet) = self.sheets.get(self.current) else { return };
        if sheet.rows.len() < sheet.total_rows {
            caption(ui, t!("rows-shown", shown = sheet.rows.len(), total = sheet.total_rows));
        }
        let mut area = ScrollArea::both().id_salt(self.current).auto_shrink(false);
        if self.widths.is_none() {
            let marked = sheet.rows.iter().position(|(number, _)| Some(*number) == sheet.marked).unwrap_or(0);
            area = area.vertical_scroll_offset((marked as f32 * ROW - ui.available_height() / 2.0).max(0.0));
        }
        let widths = self.widths.get_or_insert_with(|| widths(ui, sheet));
        ui.spacing_mut().item_spacing.y = 0.0;
        area.show_rows(ui, ROW, sheet.rows.len(), |ui, visible| {
            for (number, cells) in &sheet.rows[visible] {
                show_row(ui, *number, cells, widths, sheet.marked == Some(*number));
            }
        });
    }
}

fn widths(ui: &Ui, sheet: &SheetPreview) -> Vec<f32> {
    let width = |column: usize| {
        let cells = sheet.rows.iter().filter_map(|(_, cells)| cells.get(column));
        let longest = cells.max_by_key(|cell| cell.chars().count()).map_or("", String::as_str);
        (one_line(ui, longest, semibold(CONTROL), WIDEST).size().x * 1.1).ceil() + 2.0 * PADDING
    };
    (0..sheet.rows.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0)).map(width).collect()
}

fn show_row(ui: &mut Ui, number: usize, cells: &[String], widths: &[f32], is_marked: bool) {
    let colors = colors(ui);
    let (row, response) =
        ui.allocate_exact_size(vec2(NUMBERS + widths.iter().sum::<f32>(), ROW), Sense::hover());
    response.widget_info(|| WidgetInfo::selected(Role::Row, true, is_marked, cells.join(", ")));
    if is_marked || number == 1 {
        ui.painter().rect_filled(row, 4, if is_marked { colors.tint(colors.accent) } else { colors.card });
    }
    ui.painter().hline(row.x_range(), row.bottom() - 0.5, colors.line());
    let gutter = pos2(row.left() + NUMBERS - PADDING, row.center().y);
    ui.painter().text(gutter, egui::Align2::RIGHT_CENTER, number, regular(CAPTION), colors.muted);
    let mut left = row.left() + NUMBERS;
    for (column, (cell, width)) in cells.iter().zip(widths).enumerate() {
        let place = Rect::from_min_size(pos2(left, row.top()), vec2(*width, ROW));
        left += width;
        if !ui.is_rect_visible(place) {
            continue;
        }
        let font = if number == 1 { semibold(CONTROL) } else { regular(CONTROL) };
        let text = one_line(ui, cell, font, width - 2.0 * PADDING);
        if text.elided {
            ui.interact(place, response.id.with(column), Sense::hover()).on_hover_text(cell);
        }
        let is_number = cell.replace([' ', ','], "").parse::<f64>().is_ok();
        let x = if is_number { place.right() - PADDING - text.size().x } else { place.left() + PADDING };
        ui.painter().galley(pos2(x, place.center().y - text.size().y / 2.0), text, colors.text);
    }
}
