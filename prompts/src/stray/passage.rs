//! Stretches of text in which a call is only quoted: code, data and reasoning.

use std::mem;

use super::outline::Outline;
use super::wrapping::BLOCK_TICKS;

const END_THOUGHT: &str = "</think>";

pub(super) enum Passage {
    /// `run` counts the backticks just seen.
    Code {
        ticks: usize,
        run: usize,
    },
    Data(Outline),
    /// `awaited` is what is still missing of the closing tag.
    Thought {
        awaited: &'static str,
    },
}

impl Passage {
    pub(super) fn code(ticks: usize) -> Self {
        Self::Code { ticks, run: 0 }
    }

    pub(super) fn data_opened_by(bracket: char) -> Self {
        let mut outline = Outline::default();
        outline.step(bracket);
        Self::Data(outline)
    }

    pub(super) fn thought() -> Self {
        Self::Thought { awaited: END_THOUGHT }
    }

    /// Whether `ch` is still part of it. A lone backtick or bracket must not hide the rest of the reply, so
    /// those end with their line and their paragraph.
    pub(super) fn takes(&mut self, ch: char) -> bool {
        match self {
            Self::Code { run, .. } if ch == '`' => {
                *run += 1;
                true
            }
            Self::Code { ticks, run } => mem::take(run) < *ticks && (*ticks >= BLOCK_TICKS || ch != '\n'),
            Self::Data(outline) => {
                let is_blank_line = outline.previous == '\n' && ch == '\n';
                let is_open = outline.depth > 0;
                outline.step(ch);
                is_open && !is_blank_line
            }
            Self::Thought { awaited } => {
                let is_open = !awaited.is_empty();
                *awaited = awaited.strip_prefix(ch).or(END_THOUGHT.strip_prefix(ch)).unwrap_or(END_THOUGHT);
                is_open
            }
        }
    }
}
