//! A program's output as a terminal would leave it on the screen.

/// Drops escape sequences, and all but the last state of a line that redraws itself.
pub(super) fn plain(output: &str) -> String {
    let mut text = String::with_capacity(output.len());
    let mut letters = output.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '\x1b' => match letters.next() {
                Some('[') => _ = letters.find(|letter| ('@'..='~').contains(letter)),
                Some(']') => _ = letters.find(|letter| matches!(letter, '\x07' | '\\' | '\n')),
                Some('(' | ')') => _ = letters.next(),
                _ => {}
            },
            '\r' if letters.peek().is_some_and(|next| !matches!(next, '\n' | '\r')) => {
                text.truncate(text.rfind('\n').map_or(0, |at| at + 1));
            }
            '\n' | '\t' => text.push(letter),
            _ if letter.is_control() => {}
            _ => text.push(letter),
        }
    }
    text.truncate(text.trim_end().len());
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn colours_and_progress_bars_leave_only_their_last_words() {
        let output = "\x1b[1;32mok\x1b[0m\r\n10%\r55%\r100%\n\x1b]0;title\x07done\0\r";
        assert_eq!(super::plain(output), "ok\n100%\ndone");
    }
}
