//! Splits a streamed reply into text, reasoning and calls.
//!
//! The parser advances one character at a time and looks ahead no further than a marker is long, so it runs in
//! linear time and the cuts in the stream cannot change its result. A dialect supplies the markers.

use std::mem;
use std::sync::Arc;

use serde_json::Value;

use crate::dialect::Dialect;
use crate::markers::Markers;
use crate::{StrayCalls, ToolSpec};

/// In every dialect, the tool's name lies within so many bytes of a call's start.
const LONGEST_CALL_HEAD: usize = 120;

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

impl Prose {
    fn tidy(&mut self, text: &str, markers: &Markers) -> String {
        let mut shown = String::new();
        for ch in text.chars() {
            if ch.is_whitespace() {
                self.blanks.extend(self.last.and(Some(ch)));
            } else if !self.last.replace(ch).is_some_and(|previous| markers.is_break(previous, ch)) {
                shown += &mem::take(&mut self.blanks);
                shown.push(ch);
            }
        }
        shown
    }
}

/// Reads one reply, with any [`StrayCalls`] in its text. Its text and its reasoning each come out trimmed.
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
    /// As the model wrote them: untrimmed, and with markers still defused.
    pieces: Vec<Piece>,
    strays: StrayCalls,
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
        let tools = markers.defuse_tools(tools);
        Self {
            dialect,
            strays: StrayCalls::new(&tools),
            tools,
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
        let pieces = self.filtered();
        self.tidied(pieces)
    }

    /// The tool whose call is being written, once its name has come.
    pub fn tool_being_called(&self) -> Option<&str> {
        let head = &self.call[..self.call.floor_char_boundary(LONGEST_CALL_HEAD)];
        let place = |tool: &ToolSpec| {
            let start = head.find(&tool.name)?;
            let is_in_name = |next: char| next.is_alphanumeric() || matches!(next, '_' | '-');
            head[start + tool.name.len()..].starts_with(|next| !is_in_name(next)).then_some(start)
        };
        let named = self.tools.iter().filter_map(|tool| Some((place(tool)?, tool.name.as_str())));
        named.min().map(|(_, name)| name)
    }

    /// Ends the reply. A call that lacks only its closing marker still counts.
    pub fn finish(mut self) -> Vec<Piece> {
        self.advance(true);
        if self.mode == Mode::Call {
            self.close_call();
        }
        let mut pieces = self.filtered();
        pieces.extend(mem::take(&mut self.strays).finish());
        self.tidied(pieces)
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
            Mode::Start | Mode::Text | Mode::Thought => {
                if self.mode == Mode::Start && !ch.is_whitespace() {
                    self.mode = Mode::Text;
                }
                append(&mut self.pieces, ch.encode_utf8(&mut [0; 4]), self.mode == Mode::Thought);
            }
        }
    }

    fn close_call(&mut self) {
        let raw = mem::take(&mut self.call);
        self.scan = Scan::default();
        self.mode = self.dialect.first_mode();
        match self.dialect.read_calls(&raw, &self.tools) {
            Ok(calls) => self.pieces.extend(
                calls.into_iter().map(|ParsedCall { name, arguments }| Piece::Call { name, arguments }),
            ),
            Err(problem) => self.pieces.push(Piece::Malformed { raw, problem: problem.to_string() }),
        }
    }

    fn filtered(&mut self) -> Vec<Piece> {
        self.pieces.drain(..).flat_map(|piece| self.strays.push(piece)).collect()
    }

    fn tidied(&mut self, pieces: Vec<Piece>) -> Vec<Piece> {
        let mut tidied = Vec::new();
        for piece in pieces {
            match piece {
                Piece::Text(text) => append(&mut tidied, &self.text.tidy(&text, &self.markers), false),
                Piece::Reasoning(text) => append(&mut tidied, &self.thought.tidy(&text, &self.markers), true),
                Piece::Call { name, arguments } => tidied.push(Piece::Call {
                    name: self.markers.restore(&name),
                    arguments: self.markers.restore_value(&arguments),
                }),
                Piece::Malformed { .. } => tidied.push(piece),
            }
        }
        tidied
    }
}

/// Adds text or reasoning, to the last piece if that is of the same kind.
pub(crate) fn append(pieces: &mut Vec<Piece>, more: &str, is_reasoning: bool) {
    match pieces.last_mut() {
        _ if more.is_empty() => {}
        Some(Piece::Reasoning(text)) if is_reasoning => text.push_str(more),
        Some(Piece::Text(text)) if !is_reasoning => text.push_str(more),
        _ if is_reasoning => pieces.push(Piece::Reasoning(more.into())),
        _ => pieces.push(Piece::Text(more.into())),
    }
}
