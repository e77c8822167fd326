//! Equations, from LaTeX to the way people type them: (a+1)/2, √(49), r^2.

/// What has no simpler form stays LaTeX.
pub(super) fn plain(latex: &str) -> String {
    let (mut text, mut rest) = (String::new(), latex);
    while let Some(letter) = rest.chars().next() {
        if let Some((above, after)) = rest.strip_prefix("\\frac").and_then(group)
            && let Some((below, after)) = group(after)
        {
            // One and a half must not become eleven halves.
            if text.ends_with(|last: char| last.is_alphanumeric()) {
                text.push(' ');
            }
            text += &format!("{}/{}", operand(above), operand(below));
            if after.starts_with(|next: char| next.is_alphanumeric() || next == '\\') {
                text.push(' ');
            }
            rest = after;
        } else if let Some((inside, after)) =
            ["\\mathrm", "\\text"].iter().find_map(|font| rest.strip_prefix(font)).and_then(group)
        {
            text += &plain(inside);
            rest = after;
        } else if let Some((inside, after)) = rest.strip_prefix("\\sqrt").and_then(group) {
            text += &format!("√({})", plain(inside));
            rest = after;
        } else if let Some((inside, after)) = rest.strip_prefix(['^', '_']).and_then(group) {
            text += &format!("{letter}{}", operand(inside));
            if after.starts_with(char::is_alphanumeric) {
                text.push(' ');
            }
            rest = after;
        } else if let Some((base, after)) = group(rest).filter(|(_, after)| after.starts_with(['^', '_'])) {
            text += &operand(base);
            rest = after;
        } else if let Some(after) = ["\\left", "\\right"].iter().find_map(|size| rest.strip_prefix(size))
            && !after.starts_with(char::is_alphabetic)
        {
            rest = after;
        } else {
            text.push(letter);
            rest = &rest[letter.len_utf8()..];
        }
    }
    text
}

/// The content of the braces at the start, and what follows them.
fn group(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('{')?;
    let mut depth = 1;
    let end = text.find(|letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        depth == 0
    })?;
    Some((&text[..end], &text[end + 1..]))
}

fn operand(latex: &str) -> String {
    let text = plain(latex.trim());
    let bare = text.trim_start_matches(['-', '−']);
    let is_simple = bare.chars().count() == 1 || bare.chars().all(|digit| digit.is_numeric() || digit == '.');
    let is_bracketed = text.starts_with('(') && text.find(')') == Some(text.len() - 1);
    if is_simple || is_bracketed { text } else { format!("({text})") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_are_kept_wherever_they_decide_the_value() {
        let cases = [
            (r"1\frac{1}{2}", "1 1/2"),
            (r"\frac{x-c}{2v}", "(x-c)/(2v)"),
            (r"{10}^{-6}\sqrt{a_{n+1}}", "10^-6√(a_(n+1))"),
            (r"\mathrm{5}\text{ m}{\mathrm{10}}^{\mathrm{-6}}", "5 m10^-6"),
            (r"\sum_{i}\frac{", r"\sum_i\frac{"),
        ];
        for (latex, expected) in cases {
            assert_eq!(plain(latex), expected);
        }
    }
}
