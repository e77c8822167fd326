//! Takes a thought out of the start of a reply's text, where a server that does not know its model leaves it.

use std::mem;

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";
/// A fast reply is not held back further, or a loop in it would go unnoticed.
const MOST_HELD_BYTES: usize = 2000;

#[derive(Debug, PartialEq)]
pub(super) enum Split {
    Text(String),
    Thought(String),
    /// All the text so far was a thought, whose opening tag stood in the prompt.
    TextWasThought,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Start,
    Thought,
    /// Text, unless a closing tag comes.
    Unsure,
    AfterThought,
    Text,
}

pub(super) struct Thoughts {
    state: State,
    pending: String,
    /// What has been passed on while it was not certain what it is.
    guessed: String,
    may_hold: bool,
    /// Expected at first, and in the end as this reply has shown it.
    pub(super) starts_in_thought: bool,
}

impl Thoughts {
    pub(super) fn new(starts_in_thought: bool) -> Self {
        Self {
            state: State::Start,
            pending: String::new(),
            guessed: String::new(),
            may_hold: true,
            starts_in_thought,
        }
    }

    /// For a server that sends its thoughts apart.
    pub(super) fn expect_none(&mut self) {
        if self.state == State::Start {
            (self.state, self.starts_in_thought) = (State::AfterThought, false);
        }
    }

    pub(super) fn is_holding(&self) -> bool {
        self.may_hold && self.state == State::Unsure
    }

    pub(super) fn stop_holding(&mut self) -> Vec<Split> {
        self.may_hold = false;
        self.push("")
    }

    pub(super) fn push(&mut self, text: &str) -> Vec<Split> {
        self.pending += text;
        let mut splits = Vec::new();
        while let Some(next) = self.step(&mut splits) {
            self.state = next;
        }
        splits.retain(|split| !matches!(split, Split::Text(text) | Split::Thought(text) if text.is_empty()));
        splits
    }

    pub(super) fn finish(&mut self, was_cut: bool) -> Option<Split> {
        let rest = mem::take(&mut self.pending);
        match self.state {
            State::Thought if self.starts_in_thought && !was_cut => {
                self.starts_in_thought = false;
                Some(Split::Text(mem::take(&mut self.guessed) + &rest))
            }
            _ if rest.is_empty() => None,
            State::Thought => Some(Split::Thought(rest)),
            _ => Some(Split::Text(rest)),
        }
    }

    /// Returns the next state, or `None` when more text is needed.
    fn step(&mut self, splits: &mut Vec<Split>) -> Option<State> {
        match self.state {
            State::Start => {
                let start = self.pending.trim_start();
                if let Some(rest) = start.strip_prefix(OPEN) {
                    (self.pending, self.starts_in_thought) = (rest.to_owned(), false);
                    return Some(State::Thought);
                }
                (!OPEN.starts_with(start)).then_some(if self.starts_in_thought {
                    State::Thought
                } else {
                    State::Unsure
                })
            }
            State::Thought => {
                let closed = self.take_until_close();
                let next = closed.is_some().then_some(State::AfterThought);
                splits.push(Split::Thought(closed.unwrap_or_else(|| self.guess())));
                next
            }
            State::Unsure => self.look_for_close(splits),
            State::AfterThought => {
                self.pending = self.pending.trim_start().to_owned();
                (!self.pending.is_empty()).then_some(State::Text)
            }
            State::Text => {
                splits.push(Split::Text(mem::take(&mut self.pending)));
                None
            }
        }
    }

    fn look_for_close(&mut self, splits: &mut Vec<Split>) -> Option<State> {
        let Some(at) = self.pending.find(CLOSE) else {
            self.may_hold &= self.pending.len() < MOST_HELD_BYTES;
            if !self.may_hold {
                splits.push(Split::Text(self.guess()));
            }
            return None;
        };
        let before = self.guessed.clone() + &self.pending[..at];
        // An answer may speak of the tag itself.
        if before.contains(OPEN) || before.matches('`').count() % 2 == 1 || before.ends_with(['"', '\'']) {
            return Some(State::Text);
        }
        if !self.guessed.is_empty() {
            splits.push(Split::TextWasThought);
        }
        splits.extend(self.take_until_close().map(Split::Thought));
        self.starts_in_thought = true;
        Some(State::AfterThought)
    }

    fn take_until_close(&mut self) -> Option<String> {
        let (before, after) = self.pending.split_once(CLOSE)?;
        let before = before.to_owned();
        self.pending = after.to_owned();
        Some(before)
    }

    /// Takes all that cannot be the start of the closing tag.
    fn guess(&mut self) -> String {
        let tag = self.pending.rfind('<').filter(|&at| CLOSE.starts_with(&self.pending[at..]));
        let text: String = self.pending.drain(..tag.unwrap_or(self.pending.len())).collect();
        self.guessed += &text;
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The thought, the text and the habit that a reply ends with, which must not depend on its chunks or their timing.
    #[track_caller]
    fn split(reply: &str, starts_in_thought: bool) -> (String, String, bool) {
        let mut outcomes = Vec::new();
        for (size, holds) in [(1, true), (1, false), (5, false), (99, true)] {
            let mut thoughts = Thoughts { may_hold: holds, ..Thoughts::new(starts_in_thought) };
            let chunks = reply.as_bytes().chunks(size).map(|chunk| str::from_utf8(chunk).unwrap());
            let mut splits: Vec<_> = chunks.flat_map(|chunk| thoughts.push(chunk)).collect();
            splits.extend(thoughts.finish(false));
            let (mut thought, mut text) = (String::new(), String::new());
            for split in splits {
                match split {
                    Split::Text(more) => text += &more,
                    Split::Thought(more) => thought += &more,
                    Split::TextWasThought => thought += &mem::take(&mut text),
                }
            }
            outcomes.push((thought, text, thoughts.starts_in_thought));
        }
        outcomes.dedup();
        assert_eq!(outcomes.len(), 1, "{outcomes:?}");
        outcomes.remove(0)
    }

    #[test]
    fn a_thought_is_found_by_both_tags_or_by_the_last() {
        for expected in [false, true] {
            assert_eq!(
                split("\n<think>1 < 2</think>\n\nYes.", expected),
                ("1 < 2".into(), "Yes.".into(), false)
            );
            assert_eq!(split("1 < 2</think>\n\nYes.", expected), ("1 < 2".into(), "Yes.".into(), true));
        }
    }

    #[test]
    fn an_answer_keeps_its_tags_and_is_never_lost() {
        for reply in ["It ends with `</think>`.", "Use <think> and </think>.", "a <", "<thin"] {
            assert_eq!(split(reply, false), (String::new(), reply.into(), false));
        }
        assert_eq!(split("Yes.", true), ("Yes.".into(), "Yes.".into(), false));
    }
}
