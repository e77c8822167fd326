//! Splits a streamed reply into text, reasoning and calls.
//!
//! The parser advances one character at a time and looks ahead no further than a marker is long, so it runs in
//! linear time and the cuts in the stream cannot change its result. A dialect supplies the markers.

use std::mem;
use std::sync::Arc;

use serde_json::Value;

use crate::ToolSpec;
use crate::dialect::Dialect;
use crate::markers::Markers;

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Text(String),
    Reasoning(String),
    /// `arguments` is an object. Neither it nor the name has been checked against the tools.
    Call {
        name: String,
        arguments: Value,
    },
    /// A call that could not be read. `problem` is worded for the model, which may try again.
    Malformed {
        raw: String,
        problem: String,
    },
}

/// What the characters now arriving are.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    /// No text has come since the start, the last thought or the last call.
    Start,
    Text,
    Thought,
    Call,
    /// Part of the format, not to be shown.
    Header,
}

/// In any of the first modes, this marker leads to the last.
pub(crate) struct Switch(pub(crate) &'static [Mode], pub(crate) &'static str, pub(crate) Mode);

pub(crate) struct ParsedCall {
    pub(crate) name: String,
    pub(crate) arguments: Value,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum CallError {
    #[error("the call is not valid JSON: {0}")]
    Json(#[from] serde_json::Error),
    #[error("the call lacks {0}")]
    Expected(&'static str),
    #[error("the call's arguments are nested too deeply")]
    TooDeep,
    /// In a dialect with no call marker, what began like a call was the answer.
    #[error("this is no call")]
    NotACall,
}

/// What a dialect remembers while it looks for the end of a call.
#[derive(Default)]
pub(crate) struct Scan {
    /// Inside a string, where a closing marker is only text.
    pub(crate) quoted: bool,
    escaped: bool,
    depth: usize,
    saw_object: bool,
}

impl Scan {
    pub(crate) fn step_json(&mut self, ch: char) {
        match ch {
            _ if self.escaped => self.escaped = false,
            '"' => self.quoted = !self.quoted,
            _ if self.quoted => self.escaped = ch == '\\',
            '{' | '[' => {
                self.depth += 1;
                self.saw_object |= ch == '{';
            }
            '}' | ']' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
    }

    /// Whether the last character of `raw` closes an outermost JSON object, or a list of objects.
    pub(crate) fn json_closes(&mut self, raw: &str) -> bool {
        self.step_json(raw.chars().next_back().unwrap_or_default());
        self.saw_object && self.depth == 0
    }

    /// Whether `raw` has just ended with `marker`, outside a JSON string.
    pub(crate) fn json_ends_with(&mut self, raw: &str, marker: &str) -> bool {
        self.step_json(raw.chars().next_back().unwrap_or_default());
        !self.quoted && raw.ends_with(marker)
    }
}

/// Trims streamed prose: blanks wait until something visible follows them.
#[derive(Default)]
struct Prose {
    last: Option<char>,
    blanks: String,
}

/// Reads one reply. Its text and its reasoning each come out trimmed.
pub struct ReplyParser {
    dialect: &'static dyn Dialect,
    markers: Arc<Markers>,
    tools: Vec<ToolSpec>,
    mode: Mode,
    /// Input that may yet turn out to be a marker.
    undecided: String,
    text: Prose,
    thought: Prose,
    call: String,
    scan: Scan,
    pieces: Vec<Piece>,
}

impl ReplyParser {
    pub(crate) fn new(
        dialect: &'static dyn Dialect,
        markers: Arc<Markers>,
        prompt: &str,
        tools: &[ToolSpec],
    ) -> Self {
        let prompt_opens =
            |Switch(_, marker, to): &Switch| *to == Mode::Thought && prompt.trim_end().ends_with(marker);
        Self {
            dialect,
            tools: markers.defuse_tools(tools),
            markers,
            mode: if dialect.switches().iter().any(prompt_opens) {
                Mode::Thought
            } else {
                dialect.first_mode()
            },
            undecided: String::new(),
            text: Prose::default(),
            thought: Prose::default(),
            call: String::new(),
            scan: Scan::default(),
            pieces: Vec::new(),
        }
    }

    /// Takes the next part of the reply, without any stop text, and returns what is now certain.
    pub fn push(&mut self, chunk: &str) -> Vec<Piece> {
        self.undecided.push_str(chunk);
        self.advance(false);
        mem::take(&mut self.pieces)
    }

    /// Ends the reply. A call that lacks only its closing marker still counts.
    pub fn finish(mut self) -> Vec<Piece> {
        self.advance(true);
        if self.mode == Mode::Call {
            self.close_call();
        }
        self.pieces
    }

    fn advance(&mut self, at_end: bool) {
        let input = mem::take(&mut self.undecided);
        let mut rest = input.as_str();
        while let Some(ch) = rest.chars().next() {
            let mode = self.mode;
            let mut switches = self.dialect.switches().iter().filter(|Switch(from, ..)| from.contains(&mode));
            let is_cut =
                |Switch(_, marker, _): &Switch| marker.len() > rest.len() && marker.starts_with(rest);
            if !at_end && switches.clone().any(is_cut) {
                break;
            }
            if let Some(&Switch(_, marker, to)) =
                switches.find(|Switch(_, marker, _)| rest.starts_with(marker))
            {
                self.mode = to;
                // A call keeps its opening marker, which may be part of its JSON.
                if to != Mode::Call {
                    rest = &rest[marker.len()..];
                }
            } else {
                self.accept(ch);
                rest = &rest[ch.len_utf8()..];
            }
        }
        self.undecided = rest.into();
    }

    fn accept(&mut self, ch: char) {
        match self.mode {
            Mode::Header => {}
            Mode::Call => {
                self.call.push(ch);
                if self.dialect.ends_call(&self.call, &mut self.scan) {
                    self.close_call();
                }
            }
            Mode::Start if !ch.is_whitespace() => {
                self.mode = Mode::Text;
                self.show(ch);
            }
            Mode::Start | Mode::Text | Mode::Thought => self.show(ch),
        }
    }

    fn show(&mut self, ch: char) {
        let thinking = self.mode == Mode::Thought;
        let prose = if thinking { &mut self.thought } else { &mut self.text };
        if ch.is_whitespace() {
            prose.blanks.extend(prose.last.and(Some(ch)));
            return;
        }
        if prose.last.replace(ch).is_some_and(|previous| self.markers.is_break(previous, ch)) {
            return;
        }
        let mut shown = mem::take(&mut prose.blanks);
        shown.push(ch);
        match (self.pieces.last_mut(), thinking) {
            (Some(Piece::Reasoning(text)), true) | (Some(Piece::Text(text)), false) => text.push_str(&shown),
            (_, true) => self.pieces.push(Piece::Reasoning(shown)),
            (_, false) => self.pieces.push(Piece::Text(shown)),
        }
    }

    fn close_call(&mut self) {
        let raw = mem::take(&mut self.call);
        self.scan = Scan::default();
        self.mode = self.dialect.first_mode();
        match self.dialect.read_calls(&raw, &self.tools) {
            Ok(calls) => self.pieces.extend(calls.iter().map(|call| Piece::Call {
                name: self.markers.restore(&call.name),
                arguments: self.markers.restore_value(&call.arguments),
            })),
            Err(CallError::NotACall) => raw.chars().for_each(|ch| self.accept(ch)),
            Err(problem) => self.pieces.push(Piece::Malformed { raw, problem: problem.to_string() }),
        }
    }
}
