//! Lines, and positions as the protocol counts them: in UTF-16 units.

use gen_lsp_types::Position;

pub(in crate::code) struct Text<'a> {
    whole: &'a str,
    /// The offset of each line, and of the end.
    starts: Vec<usize>,
}

impl<'a> Text<'a> {
    /// A line ends at `\n`, `\r\n` or a lone `\r`.
    pub(in crate::code) fn new(whole: &'a str) -> Self {
        let ends = whole.match_indices(['\n', '\r']).filter(|(at, _)| !whole[*at..].starts_with("\r\n"));
        let mut starts: Vec<usize> =
            [0].into_iter().chain(ends.map(|(at, _)| at + 1)).chain([whole.len()]).collect();
        starts.dedup();
        Self { whole, starts }
    }

    pub(in crate::code) fn line_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// Where a line starts, counted from 0. For one past the last, the end of the text.
    pub(in crate::code) fn start_of(&self, line: usize) -> usize {
        self.starts.get(line).copied().unwrap_or(self.whole.len())
    }

    /// Without its ending.
    pub(in crate::code) fn line(&self, line: usize) -> &'a str {
        self.whole[self.start_of(line)..self.start_of(line.saturating_add(1))].trim_end_matches(['\r', '\n'])
    }

    pub(in crate::code) fn ending_of(&self, line: usize) -> &'a str {
        &self.whole[self.start_of(line) + self.line(line).len()..self.start_of(line + 1)]
    }

    /// A column past the end of its line stands for that end.
    pub(in crate::code) fn offset(&self, position: Position) -> usize {
        let (line, mut units) = (position.line as usize, 0);
        let before = self.line(line).chars().take_while(|letter| {
            units += letter.len_utf16();
            units <= position.character as usize
        });
        self.start_of(line) + before.map(char::len_utf8).sum::<usize>()
    }

    /// Where `word` stands in a line as a whole word.
    pub(in crate::code) fn find_word(
        &self,
        line: usize,
        word: &'a str,
    ) -> impl Iterator<Item = Position> + use<'a> {
        let text = self.line(line);
        let is_whole = move |at: &usize| {
            !text[..*at].ends_with(is_in_word) && !text[at + word.len()..].starts_with(is_in_word)
        };
        let position = move |at: usize| Position {
            line: line as u32,
            character: text[..at].encode_utf16().count() as u32,
        };
        text.match_indices(word).map(|(at, _)| at).filter(is_whole).map(position)
    }
}

pub(in crate::code) fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf16_units_after_any_line_ending() {
        let whole = "a\rb\r\nя😀 subtotal total\n";
        let text = Text::new(whole);
        let found: Vec<Position> = text.find_word(2, "total").collect();
        assert_eq!(found, [Position { line: 2, character: 13 }]);
        assert_eq!(&whole[text.offset(found[0])..], "total\n");
        assert_eq!((text.line_count(), text.ending_of(0), text.ending_of(1)), (3, "\r", "\r\n"));
        assert_eq!(text.offset(Position { line: 9, character: 9 }), whole.len());
    }
}
