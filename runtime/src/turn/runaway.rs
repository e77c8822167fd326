//! Notices a reply that has fallen into a loop, or that will not end.

/// In bytes. A loop is this long at least, and has gone round this often.
const MIN_LOOP: usize = 1200;
const MIN_ROUNDS: usize = 5;
const MAX_PERIOD: usize = 1200;
/// The text is looked at again after this many more bytes.
const CHECK_EVERY: usize = 100;
/// A reply that a processor writes in a quarter of an hour.
pub(super) const MAX_LOCAL_TOKENS: usize = 8192;
pub(super) const MAX_ENDPOINT_TOKENS: usize = 65_536;

pub(super) struct Watch {
    tail: Vec<u8>,
    unchecked: usize,
    tokens_left: usize,
    /// One piece can be any size, so a loop counts only when it is still going on at the next look.
    was_looping: bool,
}

impl Watch {
    pub(super) fn new(max_tokens: usize) -> Self {
        Self { tail: Vec::new(), unchecked: 0, tokens_left: max_tokens, was_looping: false }
    }

    /// True if it is one too many.
    pub(super) fn count_token(&mut self) -> bool {
        self.tokens_left = self.tokens_left.saturating_sub(1);
        self.tokens_left == 0
    }

    /// True if the reply goes round and round.
    pub(super) fn read(&mut self, text: &str) -> bool {
        self.tail.extend(text.bytes());
        self.unchecked += text.len();
        if self.unchecked < CHECK_EVERY {
            return false;
        }
        self.unchecked = 0;
        self.tail.drain(..self.tail.len().saturating_sub(MAX_PERIOD * MIN_ROUNDS));
        let is_looping = (1..=MAX_PERIOD).any(|period| self.ends_in_loop(period));
        std::mem::replace(&mut self.was_looping, is_looping) && is_looping
    }

    fn ends_in_loop(&self, period: usize) -> bool {
        let Some(start) = self.tail.len().checked_sub(MIN_LOOP.max(period * MIN_ROUNDS)) else {
            return false;
        };
        self.tail[start..self.tail.len() - period] == self.tail[start + period..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stops(pieces: impl Iterator<Item = String>) -> bool {
        let mut watch = Watch::new(usize::MAX);
        pieces.take(5000).any(|piece| watch.read(&piece))
    }

    #[test]
    fn a_loop_of_any_length_is_stopped_and_a_long_regular_list_is_not() {
        assert!(stops(std::iter::repeat("да ".to_owned())));
        assert!(stops((0..).map(|number| format!("Point {} is this. ", number % 40))));
        assert!(!stops((0..).map(|number| format!("| {number} | open | open |\n"))));
    }
}
