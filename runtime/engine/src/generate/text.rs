//! Turns tokens' bytes into text, holding back half a character and whatever may become a stop text.

use std::mem;

pub(super) struct TextStream<'a> {
    stops: &'a [String],
    /// The start of a character whose other bytes are in the next token.
    bytes: Vec<u8>,
    held: String,
    stopped_at: Option<usize>,
}

impl<'a> TextStream<'a> {
    pub(super) fn new(stops: &'a [String]) -> Self {
        Self { stops, bytes: Vec::new(), held: String::new(), stopped_at: None }
    }

    /// Returns the text that is now certain.
    pub(super) fn push(&mut self, piece: &[u8]) -> String {
        self.bytes.extend(piece);
        let last_invalid = self.bytes.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
        let unfinished = str::from_utf8(last_invalid).is_err_and(|error| error.error_len().is_none());
        let whole = self.bytes.len() - if unfinished { last_invalid.len() } else { 0 };
        self.held += &String::from_utf8_lossy(self.bytes.drain(..whole).as_slice());

        let stops = self.stops.iter().enumerate().filter(|(_, stop)| !stop.is_empty());
        if let Some((start, index)) =
            stops.filter_map(|(index, stop)| Some((self.held.find(stop)?, index))).min()
        {
            self.stopped_at = Some(index);
            self.held.truncate(start);
            return mem::take(&mut self.held);
        }
        let may_stop = |&start: &usize| self.stops.iter().any(|stop| stop.starts_with(&self.held[start..]));
        let certain = self.held.char_indices().map(|(start, _)| start).find(may_stop);
        self.held.drain(..certain.unwrap_or(self.held.len())).collect()
    }

    /// The index of the stop text that came.
    pub(super) fn stopped_at(&self) -> Option<usize> {
        self.stopped_at
    }

    /// Returns what was held back. Half a character is dropped.
    pub(super) fn finish(&mut self) -> String {
        mem::take(&mut self.held)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The result must not depend on where the tokens end.
    #[track_caller]
    fn check(bytes: &[u8], stops: &[&str], expected: &str, stopped_at: Option<usize>) {
        let stops: Vec<_> = stops.iter().map(|&stop| stop.to_owned()).collect();
        for size in 1..=bytes.len() {
            let mut stream = TextStream::new(&stops);
            let mut text = String::new();
            for piece in bytes.chunks(size) {
                if stream.stopped_at().is_none() {
                    text += &stream.push(piece);
                }
            }
            text += &stream.finish();
            assert_eq!((text.as_str(), stream.stopped_at()), (expected, stopped_at), "in pieces of {size}");
        }
    }

    #[test]
    fn characters_survive_being_split() {
        check("Привет, 世界 🦀".as_bytes(), &[], "Привет, 世界 🦀", None);
    }

    #[test]
    fn invalid_bytes_are_replaced_and_half_a_character_is_dropped() {
        check(b"a\xffb\xd0c\xf0\x9f", &[], "a\u{fffd}b\u{fffd}c", None);
    }

    #[test]
    fn a_stop_text_is_never_emitted() {
        check("да <<конец> нет".as_bytes(), &["", "нет", "<конец>"], "да <", Some(2));
    }

    #[test]
    fn the_start_of_a_stop_text_is_only_delayed() {
        check(b"a </b> </en", &["</end>"], "a </b> </en", None);
    }
}
