//! Tables. Cells wrap to fit the column, and a table that still does not fit scrolls sideways.

use egui::{Rect, Ui, UiBuilder, Vec2, pos2, vec2};
use pulldown_cmark::Alignment;

use super::render::{Face, layout, text};
use super::{Table, clipboard};
use crate::window::theme::{CONTROL_HEIGHT, colors};
use crate::window::widgets::{copy_button, sideways};

const PADDING: Vec2 = vec2(12.0, 6.0);
const NARROWEST: f32 = 120.0;

fn face(row: usize) -> Face {
    Face { size: 14.0, bold: row == 0 }
}

pub(super) fn show(ui: &mut Ui, table: &Table) {
    let mut widths = vec![0.0_f32; table.alignments.len()];
    for (row, cells) in table.rows.iter().enumerate() {
        for (width, cell) in widths.iter_mut().zip(cells) {
            *width =
                width.max(layout(ui, cell, face(row), f32::INFINITY).size().x.ceil() + 1.0 + 2.0 * PADDING.x);
        }
    }
    fit(&mut widths, ui.available_width());

    let shown = sideways(ui).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (row, cells) in table.rows.iter().enumerate() {
            let wrapped = cells.iter().zip(&widths);
            let galleys: Vec<_> =
                wrapped.map(|(cell, width)| layout(ui, cell, face(row), width - 2.0 * PADDING.x)).collect();
            let height = galleys.iter().map(|galley| galley.size().y).fold(0.0, f32::max) + 2.0 * PADDING.y;
            let (_, rect) = ui.allocate_space(vec2(widths.iter().sum(), height));
            if row == 0 {
                ui.painter().rect_filled(rect, 6, colors(ui).card);
            } else {
                ui.painter().hline(rect.x_range(), rect.bottom() - 0.5, colors(ui).line());
            }

            let mut left = rect.left();
            for (column, galley) in galleys.into_iter().enumerate() {
                let spare = widths[column] - 2.0 * PADDING.x - galley.size().x;
                let offset = match table.alignments[column] {
                    Alignment::None | Alignment::Left => 0.0,
                    Alignment::Center => spare / 2.0,
                    Alignment::Right => spare,
                };
                let place = Rect::from_min_size(pos2(left + offset, rect.top()) + PADDING, galley.size());
                text(&mut ui.new_child(UiBuilder::new().max_rect(place)), &cells[column], galley);
                left += widths[column];
            }
        }
    });
    let (area, size) = (shown.inner_rect, Vec2::splat(CONTROL_HEIGHT));
    let left = (area.left() + widths.iter().sum::<f32>() + 2.0).min(ui.max_rect().right() - size.x);
    let place = Rect::from_min_size(pos2(left, area.top() + 3.0), size);
    let concealed = !ui.rect_contains_pointer(area.union(place));
    copy_button(&mut ui.new_child(UiBuilder::new().max_rect(place)), t!("copy-cells"), concealed, || {
        clipboard::cells(table)
    });
}

/// Narrows the widest columns first, until all fit in `room`.
fn fit(widths: &mut [f32], mut room: f32) {
    let mut by_width: Vec<_> = widths.iter_mut().collect();
    by_width.sort_by(|a, b| a.total_cmp(b));
    let count = by_width.len();
    for (index, width) in by_width.into_iter().enumerate() {
        *width = width.min((room / (count - index) as f32).floor().max(NARROWEST));
        room -= *width;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn narrow_columns_keep_their_width_and_wide_ones_share_the_rest() {
        let mut widths = [900.0, 60.0, 400.0];
        super::fit(&mut widths, 660.0);
        assert_eq!(widths, [300.0, 60.0, 300.0]);
    }
}
