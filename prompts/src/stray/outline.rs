//! Follows an object as it streams, and reports its keys and its name. Unlike a JSON parser it bears with
//! single quotes and bare keys, since a call that is written so must be noticed in order to be retried.

use std::mem;

use super::{LONGEST_WORD, is_name_char};
use crate::json::{ARGUMENT_KEYS, IDLE_KEYS, NAME_KEYS, WRAPPER_KEYS};

pub(super) enum Part {
    Name(String),
    /// The key of the arguments. Nothing inside them is reported.
    Arguments,
    /// The key that tells a tool's declaration from its call.
    Description,
    /// Something that a call does not have.
    Other,
}

#[derive(Default)]
pub(super) struct Outline {
    pub(super) depth: usize,
    quote: Option<char>,
    is_escaped: bool,
    pub(super) previous: char,
    word: String,
    key: String,
    in_value: bool,
    /// While in the arguments, the depth of their key.
    arguments_at: Option<usize>,
}

impl Outline {
    pub(super) fn step(&mut self, ch: char) -> Option<Part> {
        let previous = mem::replace(&mut self.previous, ch);
        if let Some(quote) = self.quote {
            if ch == quote && !self.is_escaped {
                self.quote = None;
                return self.end_word();
            }
            self.is_escaped = ch == '\\' && !self.is_escaped;
            return self.extend_word(ch);
        }
        if is_name_char(ch) {
            return self.extend_word(ch);
        }
        let part = self.end_word();
        match ch {
            '"' => self.quote = Some(ch),
            '\'' if !previous.is_alphanumeric() => self.quote = Some(ch),
            ':' => self.in_value = true,
            '{' | '[' => {
                self.depth += 1;
                self.in_value = false;
            }
            ',' | '}' | ']' => {
                if self.arguments_at == Some(self.depth) {
                    self.arguments_at = None;
                }
                self.depth = self.depth.saturating_sub(usize::from(ch != ','));
                self.in_value = false;
            }
            _ if ch.is_whitespace() || self.arguments_at.is_some() => {}
            _ => return Some(Part::Other),
        }
        part
    }

    /// The start of the name, if the text so far ends inside it.
    pub(super) fn unfinished_name(&self) -> Option<&str> {
        self.is_at_name().then_some(self.word.as_str())
    }

    fn is_at_name(&self) -> bool {
        self.in_value && NAME_KEYS.contains(&self.key.as_str())
    }

    fn extend_word(&mut self, ch: char) -> Option<Part> {
        if self.arguments_at.is_some() {
            return None;
        }
        if ch == '\n' || self.word.len() >= LONGEST_WORD {
            return Some(Part::Other);
        }
        self.word.push(ch);
        None
    }

    fn end_word(&mut self) -> Option<Part> {
        let word = mem::take(&mut self.word);
        if word.is_empty() {
            return None;
        }
        if self.in_value {
            return self.is_at_name().then_some(Part::Name(word));
        }
        self.key = word;
        match self.key.as_str() {
            "description" => Some(Part::Description),
            key if ARGUMENT_KEYS.contains(&key) => {
                self.arguments_at = Some(self.depth);
                Some(Part::Arguments)
            }
            key if NAME_KEYS.contains(&key) || WRAPPER_KEYS.contains(&key) || IDLE_KEYS.contains(&key) => {
                None
            }
            _ => Some(Part::Other),
        }
    }
}
