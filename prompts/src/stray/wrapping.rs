//! What may stand around a call: a fence, tags, and the brackets of a list.

use std::sync::LazyLock;

use super::is_name_char;
use crate::dialect::{HEADS, Head};

const TAG_NAMES: &str = "tool tools tool_call tool_calls toolcall tool_use function functions function_call \
                         function_calls functioncall invoke";
const OTHER_OPENINGS: [&str; 3] = ["<|tool_call>", "<|python_tag|>", "<|channel|>commentary"];
const OTHER_CLOSINGS: [&str; 3] = ["<tool_call|>", "<|call|>", "<|eom_id|>"];
/// With the name of its language.
const LONGEST_FENCE: usize = 32;
/// Fewer backticks mark code within a line.
pub(super) const BLOCK_TICKS: usize = 3;

static TOKENS: LazyLock<Vec<(String, Token)>> = LazyLock::new(|| {
    let mut tokens = vec![("<think>".to_owned(), Token::Thought)];
    for name in TAG_NAMES.split(' ') {
        tokens.push((format!("<{name}>"), Token::Open));
        tokens.push((format!("<{name} name=\""), Token::Open));
        tokens.push((format!("</{name}>"), Token::Close));
    }
    tokens.extend(OTHER_OPENINGS.map(|text| (text.to_owned(), Token::Open)));
    tokens.extend(OTHER_CLOSINGS.map(|text| (text.to_owned(), Token::Close)));
    tokens.extend(HEADS.iter().map(|head| (head.text.to_owned(), Token::Head(head))));
    tokens
});

#[derive(Clone, Copy)]
pub(super) enum Token {
    Unfinished,
    Open,
    Close,
    Head(&'static Head),
    /// Some endpoints leave a model's reasoning in its text.
    Thought,
    Other,
}

impl Token {
    pub(super) fn of(text: &str) -> Self {
        if text.starts_with('`') && text.len() <= LONGEST_FENCE {
            return Self::Unfinished;
        }
        match TOKENS.iter().find(|(known, _)| known.starts_with(text)) {
            Some((known, token)) if known == text => *token,
            Some(_) => Self::Unfinished,
            None => Self::Other,
        }
    }
}

/// What is open around the text now arriving.
#[derive(Default)]
pub(super) struct Wrapping {
    /// The backticks of the fence.
    pub(super) ticks: usize,
    pub(super) is_tagged: bool,
    pub(super) is_listed: bool,
    pub(super) is_list_of_calls: bool,
    /// Nothing has been opened since the latest call.
    pub(super) follows_call: bool,
}

impl Wrapping {
    pub(super) fn is_fenced(&self) -> bool {
        self.ticks > 0
    }

    /// Whether what it holds is meant as a call, whatever its name. Tags in a fence may be an example.
    pub(super) fn vouches(&self) -> bool {
        self.is_list_of_calls || self.is_tagged && !self.is_fenced()
    }

    /// Opens a fence or a list if `next` shows that `token` is the whole start of one.
    pub(super) fn open_before(&mut self, token: &str, next: char) -> bool {
        let language = token.trim_start_matches('`');
        let ticks = token.len() - language.len();
        let fence_goes_on = next == '`' && language.is_empty() || ticks >= BLOCK_TICKS && is_name_char(next);
        if ticks > 0 && !fence_goes_on {
            self.ticks = ticks;
        } else if token == "[" && (next == '{' || next.is_whitespace()) {
            self.is_listed = true;
        } else {
            return false;
        }
        self.follows_call = false;
        true
    }

    /// Takes `ch` if it only parts calls, or closes what stood around one.
    pub(super) fn close_with(&mut self, ch: char) -> bool {
        if !self.follows_call {
            return false;
        }
        match ch {
            ']' => (self.is_listed, self.is_list_of_calls) = (false, false),
            '`' if self.is_fenced() => self.ticks -= 1,
            _ => return ch.is_whitespace() || matches!(ch, ',' | ';' | '}'),
        }
        true
    }
}
