//! A document's text in sentences and parts, and what stands in it.

pub(crate) use levpro_documents::has_unread_pages;
use levpro_search::words::tokens_in;
use unicode_segmentation::UnicodeSegmentation;

use crate::words::is_ideograph;

const MAIL_HEADERS: usize = 6;

/// A line this long that ends with no full stop was wrapped by a PDF or a mail program.
const MIN_WRAPPED_CHARS: usize = 60;
const MAX_ABBREVIATION_CHARS: usize = 3;
const MIN_SIMILARITY: f64 = 0.85;

/// Lines, with those that were wrapped joined again. An empty one parts two paragraphs.
pub(crate) fn lines(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let mut goes_on = false;
    for line in text.lines().map(str::trim) {
        match lines.last_mut() {
            Some(last)
                if goes_on && !line.is_empty() && without_numbering(line) == line && !line.contains('\t') =>
            {
                *last += &format!(" {line}");
            }
            _ => lines.push(line.to_owned()),
        }
        goes_on = line.chars().count() >= MIN_WRAPPED_CHARS
            && !line.contains('\t')
            && !line.ends_with(['.', '!', '?', ':', '。']);
    }
    lines
}

pub(crate) fn sentences(text: &str) -> Vec<String> {
    let mut sentences: Vec<String> = Vec::new();
    for line in lines(text).iter().filter(|line| !is_page_mark(line)) {
        let mut sentence = String::new();
        for piece in without_numbering(line).split_sentence_bounds() {
            sentence += piece;
            if !ends_with_abbreviation(piece) {
                sentences.push(squeezed(&std::mem::take(&mut sentence)));
            }
        }
        sentences.push(squeezed(&sentence));
    }
    sentences.retain(|sentence| sentence.contains(char::is_alphanumeric));
    sentences
}

/// As in "Mr." or "J.".
fn ends_with_abbreviation(piece: &str) -> bool {
    let last = piece.split_whitespace().next_back().and_then(|word| word.strip_suffix('.'));
    last.is_some_and(|word| {
        word.chars().count() <= MAX_ABBREVIATION_CHARS
            && word.starts_with(char::is_uppercase)
            && !word.chars().skip(1).any(char::is_uppercase)
    })
}

/// The reader's own, as in "[Page 2]".
pub(crate) fn is_page_mark(line: &str) -> bool {
    line.starts_with("[Page ") && line.ends_with(']')
}

/// Without a heading's or a list's mark, or a clause's number such as "4.2" or "(b)".
fn without_numbering(line: &str) -> &str {
    let line = line.trim_start_matches(['#', '§']).trim_start();
    let Some((mark, rest)) = line.split_once(char::is_whitespace) else { return line };
    let label = mark.trim_matches(['(', ')', '.']);
    let is_clause = label.split('.').all(|number| number.len() <= 2 && number.parse::<u8>().is_ok())
        && (label != mark || (label.contains('.') && rest.trim_start().starts_with(char::is_uppercase)));
    let is_item = ["-", "*", "•", "–"].contains(&mark) || (mark.ends_with(')') && label.chars().count() == 1);
    if is_clause || is_item { rest.trim_start() } else { line }
}

/// In this very form, and not within a longer word.
pub(crate) fn has_word(text: &str, word: &str) -> bool {
    let goes_on = |letter: char| letter.is_alphanumeric() && !is_ideograph(letter);
    text.match_indices(word)
        .any(|(at, _)| !text[..at].ends_with(goes_on) && !text[at + word.len()..].starts_with(goes_on))
}

pub(crate) fn squeezed(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// Runs of whole units, each of about `budget` tokens at most.
pub(crate) fn parts(units: &[String], budget: usize) -> Vec<&[String]> {
    let (mut parts, mut start, mut tokens) = (Vec::new(), 0, 0);
    for (at, unit) in units.iter().enumerate() {
        let cost = tokens_in(unit) + 1;
        if tokens + cost > budget && at > start {
            parts.push(&units[start..at]);
            (start, tokens) = (at, 0);
        }
        tokens += cost;
    }
    parts.extend((start < units.len()).then(|| &units[start..]));
    parts
}

/// A start of the text that takes about `budget` tokens at most.
pub(crate) fn start_of(text: &str, budget: usize) -> &str {
    let mut tokens = 0;
    for (at, word) in text.split_word_bound_indices() {
        tokens += tokens_in(word) * usize::from(word != " ");
        if tokens > budget {
            return text[..at].trim_end();
        }
    }
    text
}

/// The source's own words for what a model has copied from it, give or take case, punctuation and a slip.
pub(crate) fn quotation(source: &str, copied: &str) -> Option<String> {
    let (source, copied) = (squeezed(source), squeezed(copied));
    let (words, wanted) = (words_of(&source), words_of(&copied));
    let folded =
        |words: &[(usize, &str)]| String::from_iter(words.iter().map(|(_, word)| word.to_lowercase()));
    let target = folded(&wanted);
    if target.is_empty() {
        return None;
    }
    let lengths = [wanted.len(), wanted.len() + 1, wanted.len().saturating_sub(1).max(1)];
    let windows = lengths.into_iter().flat_map(|length| words.windows(length));
    let scored = windows.map(|window| (strsim::normalized_levenshtein(&folded(window), &target), window));
    let (similarity, best) = scored.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
    // A number that is nearly the same is another number.
    let digits = |text: &str| String::from_iter(text.chars().filter(|letter| letter.is_numeric()));
    if similarity < MIN_SIMILARITY || digits(&folded(best)) != digits(&target) {
        return None;
    }
    if similarity == 1.0 && source.contains(&copied) {
        return Some(copied);
    }
    let ((start, _), (last, word)) = (best.first()?, best.last()?);
    let (span, after) = (&source[*start..last + word.len()], &source[last + word.len()..]);
    let closing = after.chars().next().filter(|mark| {
        [('(', ')'), ('«', '»'), ('“', '”')].iter().any(|(open, close)| close == mark && span.contains(*open))
    });
    Some(span.chars().chain(closing).collect())
}

/// Runs of letters and digits, with where each begins. An ideograph is a word by itself.
fn words_of(text: &str) -> Vec<(usize, &str)> {
    let mut words: Vec<(usize, &str)> = Vec::new();
    for (at, letter) in text.char_indices().filter(|(_, letter)| letter.is_alphanumeric()) {
        let end = at + letter.len_utf8();
        match words.last_mut() {
            Some((start, word))
                if *start + word.len() == at
                    && !crate::words::is_ideograph(letter)
                    && !word.contains(crate::words::is_ideograph) =>
            {
                *word = &text[*start..end];
            }
            _ => words.push((at, &text[at..end])),
        }
    }
    words
}

/// Without a mail's bare addresses, which a model would give for names.
pub(crate) fn without_addresses(text: &str) -> String {
    let is_bare_address = |line: &str| {
        let value = line.strip_prefix("From: ").or(line.strip_prefix("To: "));
        value.is_some_and(|value| value.contains('@') && !value.trim().contains(' '))
    };
    text.split_inclusive('\n').filter(|line| !is_bare_address(line)).collect()
}

/// Its first line, or a mail's subject.
pub(crate) fn heading(text: &str) -> &str {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty() && !is_page_mark(line));
    let subject = lines.clone().take(MAIL_HEADERS).find_map(|line| line.strip_prefix("Subject: "));
    subject.or_else(|| lines.next()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_survive_wrapping_numbering_and_titles() {
        let text = "[Page 1]\n4.2 The tenant shall give notice to Mr. Holt, in writing and at least thirty\ndays ahead. Rent is 9.50 a day.\n\n(b) No pets.\n12 boats are kept.";
        let expected = [
            "The tenant shall give notice to Mr. Holt, in writing and at least thirty days ahead.",
            "Rent is 9.50 a day.",
            "No pets.",
            "12 boats are kept.",
        ];
        assert_eq!(sentences(text), expected);
    }

    #[test]
    fn a_quotation_is_in_the_sources_own_spelling_or_is_none() {
        let source = "HOLT & VANE (Oban)\nUnit 2,\nQuay Road. No. 4471";
        let quoted = |copied| quotation(source, copied);
        assert_eq!(quoted("Holt & Vane (Oban)").unwrap(), "HOLT & VANE (Oban)");
        assert_eq!(quoted("Unit 2, Quay Rod").unwrap(), "Unit 2, Quay Road");
        for absent in ["No. 4472", "447", "Acme", "", "…"] {
            assert_eq!(quoted(absent), None, "{absent}");
        }
    }
}
