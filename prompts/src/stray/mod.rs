//! Finds the calls that a model wrote into its text: as bare JSON, in a fence, or in tags that are not its own.
//!
//! The filter advances one character at a time and never goes back, so it runs in linear time and the cuts in
//! the stream cannot change its result.

mod object;
mod outline;
mod passage;
mod wrapping;

use std::collections::HashSet;
use std::mem;

use serde_json::Value;

use crate::dialect::Head;
use crate::reply::{CallError, ParsedCall, Scan, append};
use crate::{Piece, ToolSpec, json};
use object::{Object, Verdict};
use passage::Passage;
use wrapping::{Token, Wrapping};

/// How the full names of servers' tools begin.
const PREFIX: &str = "mcp_";
/// No tool's name, and no key of a call, is longer.
const LONGEST_WORD: usize = 80;

#[derive(Default)]
enum State {
    #[default]
    Prose,
    /// In the fences, tags and brackets that may stand around a call.
    Around,
    Json(Object),
    /// After a dialect's head, in the name that starts at this offset of the held text.
    Name(&'static Head, usize),
    /// In a call that is written in a dialect's own notation.
    Notation(&'static Head, Scan),
    Passage(Passage),
    /// Where a broken call ends cannot be told, so no more text is shown.
    Broken,
}

/// Filters the pieces of one reply. Text that is no call passes unchanged, and waits only while it may be one.
#[derive(Default)]
pub struct StrayCalls {
    tools: Vec<ToolSpec>,
    state: State,
    wrapping: Wrapping,
    held: String,
    /// Where in `held` the token or the call now being read starts.
    start: usize,
    /// The last character shown that was not blank.
    last_shown: Option<char>,
    /// Calls of undeclared tools, which count only if the reply holds nothing else, and their text.
    doubtful: Vec<ParsedCall>,
    doubtful_text: String,
    /// A model may write a call out and make it properly too, and must not have it run twice.
    found: HashSet<(String, Value)>,
    proper: HashSet<(String, Value)>,
    pieces: Vec<Piece>,
}

impl StrayCalls {
    pub fn new(tools: &[ToolSpec]) -> Self {
        Self { tools: tools.to_vec(), ..Self::default() }
    }

    /// Takes the next piece, and returns what is now certain.
    pub fn push(&mut self, piece: Piece) -> Vec<Piece> {
        match piece {
            Piece::Text(text) => {
                for ch in text.chars() {
                    let state = mem::take(&mut self.state);
                    self.state = self.step(state, ch);
                }
            }
            Piece::Reasoning(_) => self.pieces.push(piece),
            Piece::Malformed { .. } => {
                self.make_way();
                self.pieces.push(piece);
            }
            Piece::Call { name, arguments } => {
                self.make_way();
                let call = (self.full_name(&name), arguments.clone());
                if !self.found.contains(&call) {
                    self.proper.insert(call);
                    self.pieces.push(Piece::Call { name, arguments });
                }
            }
        }
        mem::take(&mut self.pieces)
    }

    pub fn finish(mut self) -> Vec<Piece> {
        self.end_text();
        self.pieces
    }

    fn step(&mut self, state: State, ch: char) -> State {
        match state {
            State::Prose => self.in_prose(ch),
            State::Around => self.around(ch),
            State::Json(object) => self.in_json(object, ch),
            State::Name(head, name_start) => self.in_name(head, name_start, ch),
            State::Notation(head, scan) => self.in_notation(head, scan, ch),
            State::Passage(mut passage) => {
                if !passage.takes(ch) {
                    return self.in_prose(ch);
                }
                self.show(ch.encode_utf8(&mut [0; 4]));
                State::Passage(passage)
            }
            State::Broken => State::Broken,
        }
    }

    fn in_prose(&mut self, ch: char) -> State {
        // What is assigned or passed to a function is part of a program.
        let is_operand = matches!(self.last_shown, Some('=' | '('));
        let next = match ch {
            '{' | '[' if is_operand => State::Passage(Passage::data_opened_by(ch)),
            '{' | '[' | '<' | '`' => return self.around(ch),
            _ => State::Prose,
        };
        self.show(ch.encode_utf8(&mut [0; 4]));
        next
    }

    fn around(&mut self, ch: char) -> State {
        if self.wrapping.open_before(&self.held[self.start..], ch) {
            self.start = self.held.len();
        }
        if self.is_between_tokens() {
            if self.wrapping.close_with(ch) {
                self.held.push(ch);
                return self.swallow();
            }
            if ch.is_whitespace() {
                self.held.push(ch);
                self.start = self.held.len();
                return State::Around;
            }
            if ch == '{' {
                return self.in_json(Object::new(&self.wrapping, self.last_shown.is_none()), ch);
            }
            if ch == '`' && self.wrapping.is_fenced() {
                return self.give_up_before(ch);
            }
        }
        self.in_token(ch)
    }

    fn in_token(&mut self, ch: char) -> State {
        let word = &self.held[self.start..];
        let token = Token::of(&format!("{word}{ch}"));
        let is_word = self.wrapping.vouches() && word.len() < LONGEST_WORD && word.chars().all(is_name_char);
        let names_tool = is_word && declared(&self.tools, word).next().is_some();
        self.held.push(ch);
        match token {
            Token::Unfinished => State::Around,
            Token::Open => self.open_tag(),
            Token::Close if self.wrapping.follows_call => {
                self.wrapping.is_tagged = false;
                self.swallow()
            }
            Token::Head(head) => State::Name(head, self.held.len()),
            Token::Thought if self.last_shown.is_none() => {
                self.give_up();
                State::Passage(Passage::thought())
            }
            _ if is_word && is_name_char(ch) => State::Around,
            _ if names_tool => self.settle(Err(CallError::Expected("the form that you were shown"))),
            _ => {
                self.held.pop();
                self.give_up_before(ch)
            }
        }
    }

    fn open_tag(&mut self) -> State {
        self.wrapping.is_tagged = true;
        self.wrapping.follows_call = false;
        self.start = self.held.len();
        State::Around
    }

    fn in_json(&mut self, mut object: Object, ch: char) -> State {
        let verdict = object.step(ch, &self.tools);
        if verdict == Verdict::Text && self.wrapping.is_fenced() {
            return self.give_up_before(ch);
        }
        self.held.push(ch);
        match verdict {
            Verdict::Undecided => State::Json(object),
            Verdict::Call => self.settle(json::read_named_calls(&self.held[self.start..])),
            Verdict::CallIfAlone => match json::read_named_calls(&self.held[self.start..]) {
                Ok(calls) => {
                    self.doubtful.extend(calls);
                    self.swallow()
                }
                broken => self.settle(broken),
            },
            Verdict::Text => {
                self.give_up();
                State::Passage(object.into_data())
            }
        }
    }

    fn in_name(&mut self, head: &'static Head, name_start: usize, ch: char) -> State {
        let name = &self.held[name_start..];
        if is_name_char(ch) && name.len() < LONGEST_WORD {
            self.held.push(ch);
            return State::Name(head, name_start);
        }
        // Mistral's head also stands before JSON.
        if name.is_empty() {
            self.open_tag();
            return self.around(ch);
        }
        let is_example = self.wrapping.is_fenced() && declared(&self.tools, name).next().is_none();
        if is_example || !head.after_name.contains(ch) {
            return self.give_up_before(ch);
        }
        self.in_notation(head, Scan::default(), ch)
    }

    fn in_notation(&mut self, head: &'static Head, mut scan: Scan, ch: char) -> State {
        self.held.push(ch);
        let raw = &self.held[self.start..];
        if !head.dialect.ends_call(raw, &mut scan) {
            return State::Notation(head, scan);
        }
        let calls = head.dialect.read_calls(raw, &self.tools);
        self.wrapping.is_tagged = false;
        self.settle(calls)
    }

    /// For a proper call, which may stand in a fence or in tags itself.
    fn make_way(&mut self) {
        if matches!(self.state, State::Around) && self.is_between_tokens() {
            self.swallow();
        } else {
            self.end_text();
        }
    }

    fn end_text(&mut self) {
        let raw = &self.held[self.start..];
        let cut_off = Err(CallError::Expected("its end"));
        let is_lone_tag = self.wrapping.vouches() && raw.is_empty() && self.last_shown.is_none();
        let outcome = match &self.state {
            State::Broken => return,
            State::Around if self.held.is_empty() => Some(Ok(Vec::new())),
            State::Around if is_lone_tag => Some(cut_off),
            State::Name(_, name_start) if self.held[*name_start..].starts_with(PREFIX) => Some(cut_off),
            State::Json(object) if object.is_attempt() => Some(cut_off),
            State::Notation(head, _) => Some(head.dialect.read_calls(raw, &self.tools)),
            _ => None,
        };
        self.state = match outcome {
            Some(calls) => self.settle(calls),
            None => self.give_up(),
        };
    }

    /// The held text was a call, or an attempt at one.
    fn settle(&mut self, calls: Result<Vec<ParsedCall>, CallError>) -> State {
        let raw = mem::take(&mut self.held);
        self.start = 0;
        self.doubtful_text.clear();
        for call in mem::take(&mut self.doubtful) {
            self.emit(call);
        }
        match calls {
            Ok(calls) => {
                for call in calls {
                    self.emit(call);
                }
                self.wrapping.is_list_of_calls = self.wrapping.is_listed;
                self.swallow()
            }
            Err(problem) => {
                self.pieces.push(Piece::Malformed { raw, problem: problem.to_string() });
                State::Broken
            }
        }
    }

    fn emit(&mut self, ParsedCall { name, arguments }: ParsedCall) {
        let call = (self.full_name(&name), arguments);
        if !self.proper.contains(&call) {
            self.found.insert(call.clone());
            self.pieces.push(Piece::Call { name: call.0, arguments: call.1 });
        }
    }

    /// The held text belongs to the latest call.
    fn swallow(&mut self) -> State {
        if !self.doubtful.is_empty() {
            self.doubtful_text.push_str(&self.held);
        }
        self.held.clear();
        self.start = 0;
        self.wrapping.follows_call = true;
        State::Around
    }

    /// The held text was no call.
    fn give_up(&mut self) -> State {
        let text = mem::take(&mut self.doubtful_text) + &mem::take(&mut self.held);
        self.show(&text);
        self.doubtful.clear();
        self.start = 0;
        match mem::take(&mut self.wrapping).ticks {
            0 => State::Prose,
            ticks => State::Passage(Passage::code(ticks)),
        }
    }

    fn give_up_before(&mut self, ch: char) -> State {
        let state = self.give_up();
        self.step(state, ch)
    }

    fn show(&mut self, text: &str) {
        self.last_shown = text.trim_end().chars().next_back().or(self.last_shown);
        append(&mut self.pieces, text, false);
    }

    fn is_between_tokens(&self) -> bool {
        self.start == self.held.len()
    }

    /// A bare name that fits several tools is left for the host to refuse.
    fn full_name(&self, name: &str) -> String {
        match Vec::from_iter(declared(&self.tools, name))[..] {
            [only] => only.into(),
            _ => name.into(),
        }
    }
}

/// The full names of the tools that `name` may mean.
fn declared<'a>(tools: &'a [ToolSpec], name: &'a str) -> impl Iterator<Item = &'a str> {
    tools.iter().map(|tool| tool.name.as_str()).filter(move |full| {
        let parts = full.strip_prefix(PREFIX).and_then(|rest| rest.split_once('_'));
        *full == name || parts.is_some_and(|(_, bare)| bare == name)
    })
}

fn is_name_char(ch: char) -> bool {
    ch.is_ascii_alphanumeric() || matches!(ch, '_' | '-' | '.')
}
