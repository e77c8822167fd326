//! Blocks to widgets.

use std::sync::Arc;

use egui::text::LayoutJob;
use egui::{Align, Align2, FontId, Frame, Galley, Margin, OpenUrl, Rect, Stroke, TextFormat, Ui, vec2};

use super::{Block, Item, Script, Span, Style, table};
use crate::window::theme::{Colors, HEADING, PROSE, PROSE_LINE, SMALL_HEADING, colors, regular, semibold};
use crate::window::widgets::{Icon, link, paint_icon, selectable};

#[derive(Clone, Copy)]
pub(super) struct Face {
    pub size: f32,
    pub bold: bool,
}

const BODY: Face = Face { size: PROSE, bold: false };

pub(super) fn block(ui: &mut Ui, block: &mut Block, is_first: bool) {
    match block {
        Block::Paragraph(spans) => text(ui, spans, layout(ui, spans, BODY, ui.available_width())),
        Block::Heading { level, spans } => {
            let size = [HEADING, SMALL_HEADING].get(usize::from(*level) - 1).copied().unwrap_or(PROSE);
            ui.add_space(if is_first { 0.0 } else { 4.0 });
            text(ui, spans, layout(ui, spans, Face { size, bold: true }, ui.available_width()));
        }
        Block::Formula(spans) => {
            let formula = layout(ui, spans, Face { size: SMALL_HEADING, bold: false }, ui.available_width());
            ui.vertical_centered(|ui| text(ui, spans, formula));
        }
        Block::Code(code) => code.show_titled(ui),
        Block::Quote(quoted) => {
            let rect = indented(ui, 16, quoted);
            ui.painter().rect_filled(rect.with_max_x(rect.left() + 3.0), 2, colors(ui).border);
        }
        Block::List { first_number, items } => list(ui, *first_number, items),
        Block::Table(cells) => table::show(ui, cells),
        Block::Rule => drop(ui.separator()),
    }
}

fn indented(ui: &mut Ui, left: i8, blocks: &mut [Block]) -> Rect {
    let contents = |ui: &mut Ui| {
        ui.set_min_height(PROSE_LINE);
        for (index, inner) in blocks.iter_mut().enumerate() {
            block(ui, inner, index == 0);
        }
    };
    Frame::new().inner_margin(Margin { left, ..Margin::ZERO }).show(ui, contents).response.rect
}

fn list(ui: &mut Ui, first_number: Option<u64>, items: &mut [Item]) {
    let colors = colors(ui);
    let digits = first_number.map_or(1, |first| (first + items.len() as u64 - 1).to_string().len());
    let indent = 15 + 9 * digits as i8;
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 4.0;
        for (index, item) in (0..).zip(items) {
            let marker = indented(ui, indent, &mut item.blocks).min + vec2(9.0, PROSE_LINE / 2.0);
            match (item.checked, first_number) {
                (Some(true), _) => paint_icon(ui, marker, Icon::SquareCheck, colors.success),
                (Some(false), _) => paint_icon(ui, marker, Icon::Square, colors.muted),
                (None, Some(first)) => {
                    let (end, number) =
                        (marker + vec2(f32::from(indent) - 15.0, 0.0), format!("{}.", first + index));
                    ui.painter().text(end, Align2::RIGHT_CENTER, number, regular(PROSE), colors.muted);
                }
                (None, None) => drop(ui.painter().circle_filled(marker, 2.5, colors.muted)),
            }
        }
    });
}

pub(super) fn layout(ui: &Ui, spans: &[Span], face: Face, width: f32) -> Arc<Galley> {
    let mut job = LayoutJob::default();
    job.wrap.max_width = width;
    for (index, span) in spans.iter().enumerate() {
        // The background of code reaches past its letters, and would swallow the space beside it.
        let at_edge = index > 0 && spans[index - 1].style.code != span.style.code;
        job.append(&span.text, if at_edge { 3.0 } else { 0.0 }, format(&span.style, face, colors(ui)));
    }
    ui.painter().layout_job(job)
}

fn format(style: &Style, face: Face, colors: &Colors) -> TextFormat {
    let (size, line_height, valign) = match style.script {
        None => (face.size, face.size + PROSE_LINE - PROSE, Align::Center),
        Some(Script::Raised) => (face.size * 0.72, face.size, Align::Min),
        Some(Script::Lowered) => (face.size * 0.72, face.size * 0.8, Align::Max),
    };
    let font = if face.bold || style.bold { semibold(size) } else { regular(size) };
    let color = if style.link.is_some() { colors.accent } else { colors.text };
    let mut format = TextFormat {
        line_height: Some(line_height),
        valign,
        italics: style.italic,
        strikethrough: if style.struck { Stroke::new(1.0, color) } else { Stroke::NONE },
        ..TextFormat::simple(font, color)
    };
    if style.code {
        format.font_id = FontId::monospace(size - 2.0);
        format.background = colors.hover;
        format.background_margin = Margin::symmetric(3, 0);
        format.background_corner_radius = 4.into();
    }
    format
}

/// Shows laid out spans, with a control over each link.
pub(super) fn text(ui: &mut Ui, spans: &[Span], galley: Arc<Galley>) {
    let whole = selectable(ui, galley.clone());
    let mut start = 0;
    for span in spans {
        let end = start + span.text.chars().count();
        if let Some(url) = &span.style.link
            && link(ui, (&whole, &galley), start..end, &span.text, url)
        {
            ui.open_url(OpenUrl::new_tab(url));
        }
        start = end;
    }
}
