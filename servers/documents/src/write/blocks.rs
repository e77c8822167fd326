//! Markdown as a flat list of blocks, which every writer can lay out.

use std::io::Cursor;
use std::mem;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::markdown::with_whole_cells;
use crate::{Cell, Sheet};

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Style {
    pub(super) is_bold: bool,
    pub(super) is_italic: bool,
    pub(super) is_struck: bool,
    pub(super) is_code: bool,
    pub(super) link: Option<String>,
}

/// A line feed in `text` breaks the line.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Span {
    pub(super) text: String,
    pub(super) style: Style,
}

#[derive(Debug, PartialEq)]
pub(super) enum Block {
    /// From level 1.
    Heading(usize, Vec<Span>),
    /// `indent` counts the lists and quotations around it.
    Paragraph {
        indent: usize,
        marker: Option<Marker>,
        spans: Vec<Span>,
    },
    /// The first row is the header.
    Table(Vec<Vec<Vec<Span>>>),
    Picture(Picture),
}

#[derive(Debug, PartialEq)]
pub(super) struct Picture {
    pub(super) png: Vec<u8>,
    /// In pixels.
    pub(super) size: (u32, u32),
}

impl Picture {
    pub(super) fn new(bytes: &[u8]) -> Result<Self, image::ImageError> {
        let (image, mut png) = (image::load_from_memory(bytes)?, Vec::new());
        image.write_to(Cursor::new(&mut png), image::ImageFormat::Png)?;
        Ok(Self { png, size: (image.width(), image.height()) })
    }

    /// In points: as on a screen, or smaller so that it fits a page.
    pub(super) fn printed_size(&self) -> (f32, f32) {
        let (width, height) = (self.size.0 as f32, self.size.1 as f32);
        let scale = (460.0 / width).min(600.0 / height).min(0.75);
        (width * scale, height * scale)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Marker {
    /// Different for each list of the document, from 0.
    pub(super) list: usize,
    /// None for a bullet.
    pub(super) number: Option<u64>,
}

pub(super) fn plain(spans: &[Span]) -> String {
    spans.iter().map(|span| span.text.as_str()).collect()
}

pub(super) fn of_sheet(sheet: &Sheet) -> Block {
    let spans = |cell: &Cell| vec![Span { text: printable(&cell.to_string()), style: Style::default() }];
    Block::Table(sheet.rows.iter().map(|row| row.iter().map(spans).collect()).collect())
}

/// Each column's share of a table's width, by its longest text within bounds.
pub(super) fn column_shares(rows: &[Vec<Vec<Span>>]) -> Vec<f32> {
    let longest =
        |at: usize| rows.iter().filter_map(|row| row.get(at)).map(|cell| plain(cell).chars().count()).max();
    let columns = 0..rows.iter().map(Vec::len).max().unwrap_or(0);
    let lengths: Vec<f32> = columns.map(|at| longest(at).unwrap_or(0).min(36) as f32 + 4.0).collect();
    lengths.iter().map(|length| length / lengths.iter().sum::<f32>()).collect()
}

pub(super) fn of_markdown(markdown: &str) -> Vec<Block> {
    let mut builder = Builder::default();
    for event in Parser::new_ext(
        &with_whole_cells(markdown),
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS,
    ) {
        match event {
            Event::Start(tag) => builder.start(tag),
            Event::End(tag) => builder.end(tag),
            Event::Code(text) => builder.add(&text, Style { is_code: true, ..builder.style.clone() }),
            // The lines of an address or a signature are meant to stay lines.
            Event::SoftBreak | Event::HardBreak => builder.add("\n", builder.style.clone()),
            Event::InlineHtml(tag) if tag.starts_with("<br") => builder.add("\n", builder.style.clone()),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                builder.add(&text, builder.style.clone())
            }
            Event::TaskListMarker(is_done) => {
                builder.add(if is_done { "[x] " } else { "[ ] " }, Style::default())
            }
            _ => {}
        }
    }
    builder.end_paragraph();
    builder.blocks
}

/// Keeps the lists of `more` apart from those before it.
pub(super) fn append(blocks: &mut Vec<Block>, mut more: Vec<Block>) {
    for block in &mut more {
        if let Block::Paragraph { marker: Some(marker), .. } = block {
            marker.list += blocks.len();
        }
    }
    blocks.extend(more);
}

/// XML has no place for most control characters.
pub(super) fn printable(text: &str) -> String {
    text.replace(
        |c: char| (c.is_control() && !matches!(c, '\n' | '\t')) || matches!(c, '\u{fffe}' | '\u{ffff}'),
        "",
    )
}

#[derive(Default)]
struct Builder {
    blocks: Vec<Block>,
    spans: Vec<Span>,
    style: Style,
    /// The next marker of each open list.
    lists: Vec<Marker>,
    list_count: usize,
    marker: Option<Marker>,
    quotes: usize,
    rows: Vec<Vec<Vec<Span>>>,
}

impl Builder {
    fn add(&mut self, text: &str, style: Style) {
        self.spans.push(Span { text: printable(text), style });
    }

    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::Strong => self.style.is_bold = true,
            Tag::Emphasis => self.style.is_italic = true,
            Tag::Strikethrough => self.style.is_struck = true,
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.style.link = Some(printable(&dest_url))
            }
            Tag::TableHead | Tag::TableRow => self.rows.push(Vec::new()),
            block => {
                self.end_paragraph();
                self.start_block(&block);
            }
        }
    }

    fn start_block(&mut self, tag: &Tag) {
        match tag {
            Tag::CodeBlock(_) => self.style.is_code = true,
            Tag::BlockQuote(_) => self.quotes += 1,
            Tag::List(first) => {
                self.lists.push(Marker { list: self.list_count, number: *first });
                self.list_count += 1;
            }
            Tag::Item => {
                self.marker = self.lists.last().copied();
                if let Some(next) = self.lists.last_mut() {
                    next.number = next.number.map(|number| number + 1);
                }
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Strong => self.style.is_bold = false,
            TagEnd::Emphasis => self.style.is_italic = false,
            TagEnd::Strikethrough => self.style.is_struck = false,
            TagEnd::Link | TagEnd::Image => self.style.link = None,
            TagEnd::Heading(level) => {
                self.blocks.push(Block::Heading(level as usize, mem::take(&mut self.spans)))
            }
            TagEnd::TableCell => {
                if let Some(row) = self.rows.last_mut() {
                    row.push(mem::take(&mut self.spans));
                }
            }
            TagEnd::Table => self.blocks.push(Block::Table(mem::take(&mut self.rows))),
            TagEnd::List(_) => _ = self.lists.pop(),
            TagEnd::BlockQuote(_) => self.quotes -= 1,
            _ => {
                self.end_paragraph();
                self.style.is_code = false;
            }
        }
    }

    fn end_paragraph(&mut self) {
        let Some(last) = self.spans.last_mut() else { return };
        last.text.truncate(last.text.trim_end_matches('\n').len());
        let (indent, spans) = (self.lists.len() + self.quotes, mem::take(&mut self.spans));
        self.blocks.push(Block::Paragraph { indent, marker: self.marker.take(), spans });
    }
}
