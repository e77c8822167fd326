//! Replies in Markdown: parsed when their text changes, not in every frame.

mod clipboard;
mod dollars;
mod latex;
mod parse;
mod render;
mod table;

use egui::text_selection::LabelSelectionState;
use egui::{Rect, Ui, Vec2, vec2};
use pulldown_cmark::Alignment;

pub(crate) use self::clipboard::{formatted, tables_as_cells};
use super::widgets::Code;

const BLOCK_GAP: f32 = 12.0;

enum Block {
    Paragraph(Vec<Span>),
    Heading { level: u8, spans: Vec<Span> },
    Formula(Vec<Span>),
    Code(Box<Code>),
    Quote(Vec<Block>),
    List { first_number: Option<u64>, items: Vec<Item> },
    Table(Table),
    Rule,
}

struct Item {
    /// For a task: whether it is done.
    checked: Option<bool>,
    blocks: Vec<Block>,
}

struct Table {
    alignments: Vec<Alignment>,
    /// The first is the header.
    rows: Vec<Vec<Vec<Span>>>,
}

#[derive(Clone, Debug, PartialEq)]
struct Span {
    text: String,
    style: Style,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Style {
    bold: bool,
    italic: bool,
    struck: bool,
    code: bool,
    script: Option<Script>,
    link: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Script {
    Raised,
    Lowered,
}

/// A text that only ever grows at its end.
#[derive(Default)]
pub(crate) struct Document {
    parsed_length: usize,
    blocks: Vec<Block>,
    /// The room that each block took when it was last shown, so that those out of sight can be skipped.
    sizes: Vec<Vec2>,
}

impl Document {
    pub(crate) fn show(&mut self, ui: &mut Ui, source: &str) {
        if source.len() != self.parsed_length {
            let earlier = std::mem::replace(&mut self.blocks, parse::parse(source));
            self.sizes.truncate(earlier.len().min(self.blocks.len()).saturating_sub(1));
            resume_highlighting(&mut self.blocks, earlier);
            self.parsed_length = source.len();
        }
        self.sizes.resize(self.blocks.len(), Vec2::ZERO);

        let selecting = ui.with_plugin(|selection: &mut LabelSelectionState| selection.has_selection());
        let (width, near_sight) = (ui.available_width(), ui.clip_rect().expand(200.0));
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = BLOCK_GAP;
            for (index, (block, size)) in self.blocks.iter_mut().zip(&mut self.sizes).enumerate() {
                let unseen =
                    size.x == width && !near_sight.intersects(Rect::from_min_size(ui.cursor().min, *size));
                if unseen && selecting != Some(true) {
                    ui.allocate_space(*size);
                } else {
                    let shown = ui.push_id(index, |ui| render::block(ui, block, index == 0));
                    *size = vec2(width, shown.response.rect.height());
                }
            }
        });
    }
}

fn resume_highlighting(blocks: &mut [Block], earlier: Vec<Block>) {
    for pair in blocks.iter_mut().zip(earlier) {
        match pair {
            (Block::Code(code), Block::Code(earlier)) => code.resume(*earlier),
            (Block::Quote(blocks), Block::Quote(earlier)) => resume_highlighting(blocks, earlier),
            (Block::List { items, .. }, Block::List { items: earlier, .. }) => {
                for (item, earlier) in items.iter_mut().zip(earlier) {
                    resume_highlighting(&mut item.blocks, earlier.blocks);
                }
            }
            _ => {}
        }
    }
}
