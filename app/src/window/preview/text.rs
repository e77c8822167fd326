//! A text or a document, around the passage that it was opened at.

use std::ops::Range;
use std::path::Path;

use egui::style::ScrollAnimation;
use egui::{Align, Margin, Rect, ScrollArea, Shape, TextFormat, Ui};
use levpro_search::listing::Kind;

use super::Place;
use crate::window::markdown::Document;
use crate::window::theme::{CONTROL_HEIGHT, colors, regular};
use crate::window::widgets::{Button, Code, Icon, caption, selectable_text, trailing};

/// These keep a generated file from stalling the window.
const MOST_LINES: usize = 800;
const MOST_BYTES: usize = 100_000;
const LONGEST_LINE: usize = 10_000;

pub(super) struct TextView {
    extension: String,
    is_prose: bool,
    lines: Vec<String>,
    /// Counted from 0, like the next.
    marked: Range<usize>,
    shown: Range<usize>,
    page: Option<Page>,
    was_revealed: bool,
}

enum Page {
    /// Its lines wrap.
    Prose,
    Markdown(Document, String),
    Code(Box<Code>),
}

impl TextView {
    pub(super) fn new(place: &Place, text: &str) -> Self {
        let clipped = |line: &str| match line.char_indices().nth(LONGEST_LINE) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line.to_owned(),
        };
        let lines = Vec::from_iter(text.lines().map(clipped));
        let marked = place.line.filter(|_| !lines.is_empty()).map_or(0..0, |line| {
            let start = line.clamp(1, lines.len()) - 1;
            let is_quoted = |line: &&String| !place.quoted.is_empty() && place.quoted.contains(line.trim());
            start..start + 1 + lines[start + 1..].iter().take(MOST_LINES / 2).take_while(is_quoted).count()
        });
        let extension =
            Path::new(&place.path).extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_prose = Kind::of(&place.path) == Kind::Document || matches!(&*extension, "txt" | "md");
        let first = marked.start - fitting(lines[..marked.start].iter().rev(), 2);
        let shown = first..first + fitting(lines[first..].iter(), 1);
        Self { extension, is_prose, lines, marked, shown, page: None, was_revealed: false }
    }

    pub(super) fn show(&mut self, ui: &mut Ui) {
        let is_partial = self.shown.len() < self.lines.len();
        let height = ui.available_height() - if is_partial { CONTROL_HEIGHT + 8.0 } else { 0.0 };
        let area = ScrollArea::vertical().id_salt(self.shown.start).auto_shrink(false).max_height(height);
        area.content_margin(Margin { right: 12, ..Margin::same(4) }).show(ui, |ui| {
            let marked = self.show_page(ui);
            if let Some(marked) = marked.filter(|_| !std::mem::replace(&mut self.was_revealed, true)) {
                let start = marked.with_max_y(marked.bottom().min(marked.top() + height / 2.0));
                ui.scroll_to_rect_animation(start, Some(Align::Center), ScrollAnimation::none());
            }
        });
        if is_partial {
            trailing(ui, |ui| self.show_paging(ui));
        }
    }

    /// Returns where the marked lines lie.
    fn show_page(&mut self, ui: &mut Ui) -> Option<Rect> {
        let lines = &self.lines[self.shown.clone()];
        let marked = self.marked.start.max(self.shown.start)..self.marked.end.min(self.shown.end);
        let page = self.page.get_or_insert_with(|| match &*self.extension {
            "md" if self.marked.is_empty() => Page::Markdown(Document::default(), lines.join("\n")),
            _ if self.is_prose => Page::Prose,
            extension => Page::Code(Box::new(Code::whole(extension, &lines.join("\n")))),
        });
        let band = match page {
            Page::Markdown(document, source) => {
                document.show(ui, source);
                Rect::NOTHING
            }
            Page::Code(code) => {
                code.show_numbered(ui, self.shown.start + 1, marked.start + 1..marked.end + 1)
            }
            Page::Prose => prose(ui, self.shown.clone().zip(lines), &marked),
        };
        (!marked.is_empty()).then_some(band)
    }

    fn show_paging(&mut self, ui: &mut Ui) {
        let Range { start, end } = self.shown.clone();
        if ui
            .add_enabled(end < self.lines.len(), Button::icon(Icon::ChevronRight, t!("later-lines")))
            .clicked()
        {
            (self.shown, self.page) = (end..end + fitting(self.lines[end..].iter(), 1), None);
        }
        if ui.add_enabled(start > 0, Button::icon(Icon::ChevronLeft, t!("earlier-lines"))).clicked() {
            (self.shown, self.page) = (start - fitting(self.lines[..start].iter().rev(), 1)..start, None);
        }
        caption(ui, t!("lines-shown", first = (start + 1), last = end, total = self.lines.len()));
    }
}

/// How many of these lines fit into a page, or into this part of one.
fn fitting<'a>(lines: impl Iterator<Item = &'a String>, parts: usize) -> usize {
    let mut bytes = 0;
    let has_room = |line: &&String| {
        bytes += line.len();
        bytes <= MOST_BYTES / parts
    };
    lines.take(MOST_LINES / parts).take_while(has_room).count()
}

fn prose<'a>(ui: &mut Ui, lines: impl Iterator<Item = (usize, &'a String)>, marked: &Range<usize>) -> Rect {
    let colors = colors(ui);
    let format = TextFormat { line_height: Some(21.0), ..TextFormat::simple(regular(14.0), colors.text) };
    let (behind, mut band) = (ui.painter().add(Shape::Noop), Rect::NOTHING);
    ui.spacing_mut().item_spacing.y = 3.0;
    for (number, line) in lines {
        if line.trim().is_empty() {
            ui.add_space(8.0);
        } else {
            let rect = selectable_text(ui, line, format.clone()).rect.with_max_x(ui.max_rect().right());
            band = if marked.contains(&number) { band.union(rect) } else { band };
        }
    }
    if band.is_positive() {
        ui.painter().set(behind, Shape::rect_filled(band.expand(3.0), 4, colors.tint(colors.accent)));
    }
    band
}
