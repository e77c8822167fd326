//! Lays blocks out on A4 pages. Lengths are in points, from the top left.

use krilla::Document;
use krilla::geom::{PathBuilder, Point, Rect, Size, Transform};
use krilla::image::Image;
use krilla::page::PageSettings;
use krilla::paint::Fill;
use krilla::surface::Surface;
use krilla::text::{Font, TextDirection};
use rustybuzz::{Face, UnicodeBuffer};

use super::blocks::{self, Block, Span, Style};
use crate::fonts;

const PAGE: (f32, f32) = (595.0, 842.0);
const MARGIN: f32 = 62.0;
const TEXT_WIDTH: f32 = PAGE.0 - 2.0 * MARGIN;
const TEXT_SIZE: f32 = 10.5;
const HEADING_SIZES: [f32; 3] = [19.0, 15.0, 12.0];
const LEADING: f32 = 1.4;
const INDENT: f32 = 20.0;
const CELL_PADDING: f32 = 4.0;
const MAX_COLUMNS: usize = 16;
const FONTS: [&[u8]; 3] = [fonts::REGULAR, fonts::SEMIBOLD, fonts::MONO];

/// Text in one style, at an offset in its line.
struct Piece {
    text: String,
    style: Style,
    x: f32,
    width: f32,
}

type Line = Vec<Piece>;

enum Mark {
    Text { piece: Piece, left: f32, baseline: f32, size: f32 },
    Rule { left: f32, y: f32, width: f32 },
    Picture { image: Image, top: f32, size: Size },
}

struct Layout {
    faces: Vec<Face<'static>>,
    full_pages: Vec<Vec<Mark>>,
    page: Vec<Mark>,
    y: f32,
}

pub(super) fn write(blocks: &[Block]) -> Result<Vec<u8>, String> {
    let faces = FONTS
        .iter()
        .map(|font| Face::from_slice(font, 0))
        .collect::<Option<_>>()
        .ok_or("a font is damaged")?;
    let mut layout = Layout { faces, full_pages: Vec::new(), page: Vec::new(), y: MARGIN };
    for block in blocks {
        layout.add(block)?;
    }
    layout.turn_page();
    let fonts: Vec<Font> = FONTS
        .iter()
        .map(|font| Font::new((*font).into(), 0))
        .collect::<Option<_>>()
        .ok_or("a font is damaged")?;
    let mut document = Document::new();
    for marks in &layout.full_pages {
        let mut page = document.start_page_with(PageSettings::from_wh(PAGE.0, PAGE.1).unwrap_or_default());
        let mut surface = page.surface();
        surface.set_fill(Some(Fill::default()));
        for mark in marks {
            draw(&mut surface, mark, &fonts);
        }
    }
    document
        .finish()
        .map_err(|_| "a font or a picture cannot be put into a PDF. Write a DOCX file instead".to_owned())
}

fn font_of(style: &Style) -> usize {
    if style.is_code { 2 } else { usize::from(style.is_bold) }
}

fn draw(surface: &mut Surface, mark: &Mark, fonts: &[Font]) {
    match mark {
        Mark::Rule { left, y, width } => rule(surface, *left, *y, *width),
        Mark::Picture { image, top, size } => {
            surface.push_transform(&Transform::from_translate(MARGIN, *top));
            surface.draw_image(image.clone(), *size);
            surface.pop();
        }
        Mark::Text { piece, left, baseline, size } => {
            // The fonts have no italics of their own.
            let slant = if piece.style.is_italic { -0.18 } else { 0.0 };
            surface.push_transform(&Transform::from_row(1.0, 0.0, slant, 1.0, left + piece.x, *baseline));
            let font = fonts[font_of(&piece.style)].clone();
            surface.draw_text(Point::from_xy(0.0, 0.0), font, *size, &piece.text, false, TextDirection::Auto);
            surface.pop();
            if piece.style.is_struck {
                rule(surface, left + piece.x, baseline - size * 0.3, piece.width);
            }
        }
    }
}

fn rule(surface: &mut Surface, left: f32, y: f32, width: f32) {
    let Some(rect) = Rect::from_xywh(left, y, width, 0.4) else { return };
    let mut path = PathBuilder::new();
    path.push_rect(rect);
    if let Some(path) = path.finish() {
        surface.draw_path(&path);
    }
}

impl Layout {
    fn add(&mut self, block: &Block) -> Result<(), String> {
        match block {
            Block::Heading(level, spans) => {
                let size = HEADING_SIZES[(level - 1).min(HEADING_SIZES.len() - 1)];
                self.y += if self.page.is_empty() { 0.0 } else { size * 0.6 };
                // A heading keeps a few lines of its text with it.
                self.make_room((size + 3.0 * TEXT_SIZE) * LEADING);
                let lines = self.wrap(&bold(spans), size, TEXT_WIDTH)?;
                self.place(vec![(MARGIN, lines)], size);
                self.y += 4.0;
            }
            Block::Paragraph { indent, marker, spans } => {
                let indent = INDENT * (*indent).min(12) as f32;
                let mut columns = Vec::new();
                if let Some(marker) = marker {
                    let text = marker.number.map_or("•".into(), |number| format!("{number}."));
                    let lines =
                        self.wrap(&[Span { text, style: Style::default() }], TEXT_SIZE, TEXT_WIDTH)?;
                    columns.push((MARGIN + indent - INDENT, lines));
                }
                columns.push((MARGIN + indent, self.wrap(spans, TEXT_SIZE, TEXT_WIDTH - indent)?));
                self.place(columns, TEXT_SIZE);
                self.y += if marker.is_some() { 4.0 } else { 8.0 };
            }
            Block::Table(rows) => self.add_table(rows)?,
            Block::Picture(picture) => {
                let (width, height) = picture.printed_size();
                let image = Image::from_png(picture.png.clone().into(), true)?;
                self.make_room(height);
                self.page.extend(Size::from_wh(width, height).map(|size| Mark::Picture {
                    image,
                    top: self.y,
                    size,
                }));
                self.y += height + 8.0;
            }
        }
        Ok(())
    }

    fn add_table(&mut self, rows: &[Vec<Vec<Span>>]) -> Result<(), String> {
        let shares = blocks::column_shares(rows);
        if shares.len() > MAX_COLUMNS {
            return Err(format!(
                "a page holds no more than {MAX_COLUMNS} columns. Write an XLSX file instead"
            ));
        }
        let size = if shares.len() > 6 { 7.5 } else { 9.5 };
        for (at, row) in rows.iter().enumerate() {
            let (mut columns, mut left) = (Vec::new(), MARGIN);
            for (cell, share) in row.iter().zip(&shares) {
                let spans = if at == 0 { &bold(cell) } else { cell };
                columns.push((left, self.wrap(spans, size, share * TEXT_WIDTH - CELL_PADDING)?));
                left += share * TEXT_WIDTH;
            }
            let height =
                columns.iter().map(|(_, lines)| lines.len()).max().unwrap_or(0) as f32 * size * LEADING;
            self.make_room(height.min(PAGE.1 / 3.0) + CELL_PADDING);
            self.y += CELL_PADDING / 2.0;
            self.place(columns, size);
            self.y += CELL_PADDING / 2.0;
            self.page.push(Mark::Rule { left: MARGIN, y: self.y, width: TEXT_WIDTH });
        }
        self.y += 12.0;
        Ok(())
    }

    /// Sets columns of lines side by side, each at its left edge, and goes on over pages.
    fn place(&mut self, columns: Vec<(f32, Vec<Line>)>, size: f32) {
        let count = columns.iter().map(|(_, lines)| lines.len()).max().unwrap_or(0);
        let mut columns: Vec<_> =
            columns.into_iter().map(|(left, lines)| (left, lines.into_iter())).collect();
        for _ in 0..count {
            self.make_room(size * LEADING);
            for (left, lines) in &mut columns {
                let pieces = lines.next().unwrap_or_default().into_iter();
                self.page.extend(pieces.map(|piece| Mark::Text {
                    piece,
                    left: *left,
                    baseline: self.y + size,
                    size,
                }));
            }
            self.y += size * LEADING;
        }
    }

    fn make_room(&mut self, height: f32) {
        if self.y + height > PAGE.1 - MARGIN {
            self.turn_page();
        }
    }

    fn turn_page(&mut self) {
        self.full_pages.push(std::mem::take(&mut self.page));
        self.y = MARGIN;
    }

    fn wrap(&self, spans: &[Span], size: f32, room: f32) -> Result<Vec<Line>, String> {
        let (mut lines, mut line, mut x) = (Vec::new(), Line::new(), 0.0);
        for Span { text, style } in spans {
            // Paper has no links.
            let address = style.link.as_ref().filter(|address| !address.ends_with(text.as_str()));
            let text = address
                .map_or_else(|| text.clone(), |address| format!("{text} ({address})"))
                .replace('\t', "    ");
            for word in text.split_inclusive([' ', '\n']) {
                let shown = word.trim_end_matches('\n');
                let is_too_long = self.width(shown.trim_end(), style, size)? > room;
                for part in shown.split_inclusive(|_| is_too_long) {
                    if x > 0.0 && x + self.width(part.trim_end(), style, size)? > room {
                        lines.push(std::mem::take(&mut line));
                        x = 0.0;
                    }
                    let width = self.width(part, style, size)?;
                    match line.last_mut().filter(|last| last.style == *style) {
                        Some(last) => {
                            last.text += part;
                            last.width += width;
                        }
                        None => line.push(Piece { text: part.to_owned(), style: style.clone(), x, width }),
                    }
                    x += width;
                }
                if word.ends_with('\n') {
                    lines.push(std::mem::take(&mut line));
                    x = 0.0;
                }
            }
        }
        lines.push(line);
        Ok(lines)
    }

    fn width(&self, text: &str, style: &Style, size: f32) -> Result<f32, String> {
        let face = &self.faces[font_of(style)];
        let mut buffer = UnicodeBuffer::new();
        buffer.push_str(text);
        let glyphs = rustybuzz::shape(face, &[], buffer);
        if let Some(missing) = glyphs.glyph_infos().iter().find(|glyph| glyph.glyph_id == 0) {
            let character = text.get(missing.cluster as usize..).unwrap_or(text);
            return Err(format!(
                "its font has no {character:.1}. Leave that out, or write a DOCX file instead"
            ));
        }
        Ok(glyphs.glyph_positions().iter().map(|glyph| glyph.x_advance as f32).sum::<f32>() * size
            / face.units_per_em() as f32)
    }
}

fn bold(spans: &[Span]) -> Vec<Span> {
    spans
        .iter()
        .map(|span| Span { text: span.text.clone(), style: Style { is_bold: true, ..span.style.clone() } })
        .collect()
}
