//! Cuts a text into passages, and picks the parts of it that fit a budget of tokens.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::words::{Query, stems, tokens_in};

/// In characters. A paragraph's end closes a passage of the first length, and any sentence's one of the second.
const SHORT_PASSAGE: usize = 250;
const LONG_PASSAGE: usize = 1000;
/// In bytes. A line of minified data has no sentences.
const MAX_SENTENCE: usize = 800;
const GAP: &str = "\n[…]\n";

/// Byte ranges of a text.
pub type Spans = Vec<Range<usize>>;

/// Sentences and lines, each with the white space after it.
fn sentences(text: &str, within: Range<usize>) -> Spans {
    let (mut spans, mut start) = (Vec::new(), within.start);
    let (mut has_ended, mut previous) = (false, ' ');
    for (offset, letter) in text[within.clone()].char_indices() {
        let at = within.start + offset;
        let is_next = has_ended && !letter.is_whitespace();
        if is_next || at - start >= MAX_SENTENCE {
            // Indentation belongs to the line that it starts.
            let line_start = text[start..at].rfind('\n').map(|newline| start + newline + 1);
            let end = line_start.unwrap_or(at);
            spans.push(start..end);
            (start, has_ended) = (end, false);
        }
        has_ended |= letter == '\n' || (letter == ' ' && matches!(previous, '.' | '!' | '?'));
        previous = letter;
    }
    if start < within.end {
        spans.push(start..within.end);
    }
    spans
}

pub fn passages(text: &str) -> Spans {
    let (mut spans, mut start, mut length) = (Vec::new(), 0, 0);
    for sentence in sentences(text, 0..text.len()) {
        let words = &text[sentence.clone()];
        length += words.chars().count();
        let gap = &words[words.trim_end().len()..];
        let ends_paragraph = gap.matches('\n').count() > 1
            || (gap.contains('\n') && words.trim_end().ends_with('.') && length >= 2 * SHORT_PASSAGE);
        if length >= LONG_PASSAGE || (length >= SHORT_PASSAGE && ends_paragraph) || sentence.end == text.len()
        {
            spans.push(start..sentence.end);
            (start, length) = (sentence.end, 0);
        }
    }
    spans
}

/// The passage's best sentence, and as many of its neighbours as fit.
pub fn focus(text: &str, passage: Range<usize>, query: &Query, budget: usize) -> Range<usize> {
    let sentences = sentences(text, passage.clone());
    let coverage = |span: &Range<usize>| query.coverage(&text[span.clone()]);
    let by_coverage =
        |&one: &usize, &other: &usize| coverage(&sentences[one]).total_cmp(&coverage(&sentences[other]));
    let Some(best) = (0..sentences.len()).rev().max_by(by_coverage) else { return passage };
    let (mut first, mut last) = (best, best);
    let span_of = |(first, last): (usize, usize)| sentences[first].start..sentences[last].end;
    loop {
        let before = first.checked_sub(1).map(|first| (first, last));
        let after = Some((first, last + 1)).filter(|(_, last)| *last < sentences.len());
        // Of equals the last is taken, which keeps the best sentence near the middle.
        let options = if best - first < last - best { [after, before] } else { [before, after] };
        let fitting =
            options.into_iter().flatten().filter(|wider| tokens_in(&text[span_of(*wider)]) <= budget);
        match fitting.max_by(|one, other| coverage(&span_of(*one)).total_cmp(&coverage(&span_of(*other)))) {
            Some(wider) => (first, last) = wider,
            None => return span_of((first, last)),
        }
    }
}

/// The passages that hold most of the query, and the text's two ends, which show what it is and how it goes on.
pub fn relevant(text: &str, query: &Query, budget: usize) -> Spans {
    let mut ranked: Vec<_> =
        passages(text).into_iter().map(|span| (query.coverage(&text[span.clone()]), span)).collect();
    ranked.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    let best = ranked.first().map_or(0.0, |(coverage, _)| *coverage);
    let close = ranked.into_iter().take(3).filter(|(coverage, _)| *coverage > best * 0.7);
    let mut wanted: Spans = close.map(|(_, span)| focus(text, span, query, budget / 2)).collect();
    let all = sentences(text, 0..text.len());
    wanted.extend(all.iter().take(2).chain(all.iter().rev().take(2)).cloned());
    if best == 0.0 {
        wanted.extend(all);
    }
    fit(text, wanted, budget)
}

/// A table's header and first rows, and rows that show how the request's values are spelled in it.
pub fn rows(text: &str, query: &Query, budget: usize) -> Spans {
    let mut start = 0;
    let mut lines = text.split_inclusive('\n').map(|line| {
        start += line.len();
        start - line.len()..start
    });
    let mut wanted: Spans = lines.by_ref().take(3).collect();
    let mut query = query.without(&text[..wanted.last().map_or(0, |line| line.end)]);
    for line in lines {
        if query.coverage(&text[line.clone()]) > 0.0 {
            query = query.without(&text[line.clone()]);
            wanted.push(line);
        }
    }
    fit(text, wanted, budget)
}

/// How many rows of a table tie for the most of the query.
pub fn best_rows(text: &str, query: &Query) -> usize {
    let rows = text.lines().skip(1).filter(|row| !row.trim().is_empty());
    let fits: Vec<f32> = rows.map(|row| query.coverage(row)).collect();
    let best = fits.iter().copied().fold(0.0, f32::max);
    fits.iter().filter(|fit| **fit >= best).count()
}

/// An extractive summary: the opening, then the sentences that say most that was not said elsewhere.
pub fn gist(text: &str, budget: usize) -> Spans {
    let all = sentences(text, 0..text.len());
    let terms: Vec<HashSet<String>> = all.iter().map(|span| stems(&text[span.clone()]).collect()).collect();
    let mut counts: HashMap<&str, f32> = HashMap::new();
    for term in terms.iter().flatten() {
        *counts.entry(term).or_default() += 1.0;
    }
    let novelty = |index: usize| {
        // Amounts, dates and terms are what people want from a contract or a report.
        let worth = |term: &String| if term.contains(char::is_numeric) { 2.0 } else { 1.0 };
        let total: f32 = terms[index].iter().map(|term| worth(term) / counts[term.as_str()]).sum();
        total / (terms[index].len() as f32 + 5.0)
    };
    let mut ranked: Vec<_> = (0..all.len()).map(|index| (novelty(index), all[index].clone())).collect();
    ranked.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    let opening = all.iter().take_while(|span| tokens_in(&text[..span.end]) <= budget / 4).cloned();
    fit(text, opening.chain(ranked.into_iter().map(|(_, span)| span)).collect(), budget)
}

/// Takes what fits in the order given, and returns it in the text's order with neighbours joined.
fn fit(text: &str, wanted: Spans, mut budget: usize) -> Spans {
    let mut taken: Spans = Vec::new();
    for span in wanted {
        let cost = tokens_in(&text[span.clone()]) + 1;
        if cost <= budget && taken.iter().all(|other| span.end <= other.start || other.end <= span.start) {
            budget -= cost;
            taken.push(span);
        }
    }
    taken.sort_by_key(|span| span.start);
    taken.dedup_by(|next, kept| {
        let touches = kept.end == next.start;
        if touches {
            kept.end = next.end;
        }
        touches
    });
    taken
}

/// What an edit may quote from a text: the sentences and lines of it that stand in `shown`, and the numbers and
/// addresses in them.
pub fn quotes(text: &str, shown: &str) -> Vec<String> {
    let sentences = sentences(text, 0..text.len()).into_iter().map(|span| text[span].trim());
    let all = sentences.chain(text.lines().map(str::trim));
    let seen: HashSet<&str> = all.filter(|quote| !quote.is_empty() && shown.contains(quote)).collect();
    let words = seen.iter().flat_map(|quote| quote.split_whitespace());
    let values = words.map(|word| word.trim_matches(|letter: char| !letter.is_alphanumeric()));
    let values = values.filter(|word| word.contains(|letter: char| letter.is_numeric() || letter == '@'));
    let unique =
        values.collect::<HashSet<_>>().into_iter().filter(|value| text.matches(value).nth(1).is_none());
    seen.iter().copied().chain(unique).map(str::to_owned).collect()
}

/// The spans as one text that marks what lies between them.
pub fn join(text: &str, spans: &[Range<usize>]) -> String {
    let parts: Vec<&str> = spans.iter().map(|span| text[span.clone()].trim_end()).collect();
    parts.join(GAP).replace("\r\n", "\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::words::Term;

    fn query(text: &str) -> Query {
        Query {
            terms: stems(text)
                .map(|stem| Term { stem, weight: 1.0, is_earlier: false, is_in_folder: true })
                .collect(),
        }
    }

    #[test]
    fn passages_cover_any_text_exactly_once_and_stay_short() {
        for text in ["", "\n\n", "Да. Нет!\r\n\r\n  так", &"я".repeat(9000), &"One more line\n".repeat(900)]
        {
            let spans = passages(text);
            assert_eq!(spans.iter().map(|span| &text[span.clone()]).collect::<String>(), text);
            assert!(
                spans.iter().all(|span| text[span.clone()].chars().count() < LONG_PASSAGE + MAX_SENTENCE)
            );
        }
    }

    #[test]
    fn a_fact_deep_in_a_text_is_found_within_the_budget() {
        let filler = "The parties will act in good faith. ".repeat(300);
        let text = format!("Lease\n\n{filler}The deposit is 1,450 euros. {filler}");
        for spans in [relevant(&text, &query("How big is the deposit?"), 80), gist(&text, 80)] {
            let shown = join(&text, &spans);
            assert!(
                shown.starts_with("Lease") && shown.contains("1,450") && tokens_in(&shown) < 100,
                "{shown}"
            );
        }
    }

    #[test]
    fn a_table_shows_its_header_and_one_row_with_each_wanted_value() {
        let text = format!("shop,sum\n{}Bakery,7\nBakery,8\n", "Kiosk,1\n".repeat(50));
        let shown = join(&text, &rows(&text, &query("sum for the bakery"), 100));
        assert_eq!(shown, "shop,sum\nKiosk,1\nKiosk,1\n[…]\nBakery,7");
        assert_eq!(["bakery 8", "bakery", "sum"].map(|words| best_rows(&text, &query(words))), [1, 2, 52]);
    }
}
