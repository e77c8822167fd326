//! Tells formulas from prices and variables, before the parser takes every pair of dollar signs for one.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

use super::parse::OPTIONS;

/// Afterwards every formula, and nothing else, stands between dollar signs.
pub(super) fn marking_formulas(source: &str) -> Cow<'_, str> {
    if !source.contains(['$', '\\']) {
        return Cow::Borrowed(source);
    }
    let source = rewrite_prose(source, OPTIONS.difference(Options::ENABLE_MATH), escape_dollars);
    let with_dollars = |prose: &str| redelimit(&redelimit(prose, "\\(", "\\)", "$"), "\\[", "\\]", "$$");
    Cow::Owned(rewrite_prose(&source, OPTIONS, with_dollars))
}

/// Leaves what is shown as it stands.
fn rewrite_prose(source: &str, options: Options, rewrite: impl Fn(&str) -> String) -> String {
    let literal = |(event, range): (Event, Range<usize>)| match event {
        Event::Code(_) | Event::InlineMath(_) | Event::DisplayMath(_) | Event::InlineHtml(_) => Some(range),
        Event::Start(
            Tag::CodeBlock(_) | Tag::HtmlBlock | Tag::Link { link_type: LinkType::Autolink, .. },
        ) => Some(range),
        _ => None,
    };
    let (mut rewritten, mut done) = (String::new(), 0);
    for range in Parser::new_ext(source, options).into_offset_iter().filter_map(literal) {
        rewritten.extend([&rewrite(&source[done..range.start]), &source[range.clone()]]);
        done = range.end;
    }
    rewritten + &rewrite(&source[done..])
}

fn escape_dollars(mut rest: &str) -> String {
    let mut escaped = String::new();
    while let Some(at) = rest.find('$') {
        escaped += &rest[..at];
        let is_escaped = (escaped.len() - escaped.trim_end_matches('\\').len()) % 2 == 1;
        let formula =
            formula_at(&rest[at..]).filter(|_| !is_escaped && !escaped.ends_with(char::is_alphanumeric));
        escaped += formula.unwrap_or(if is_escaped { "$" } else { "\\$" });
        rest = &rest[at + formula.map_or(1, str::len)..];
    }
    escaped + rest
}

/// The formula that `text` starts with, with its dollar signs.
fn formula_at(text: &str) -> Option<&str> {
    let sign = if text.starts_with("$$") { "$$" } else { "$" };
    let (inner, after) = text[sign.len()..].split_once(sign)?;
    let has_notation = inner.contains(['\\', '^', '=']);
    let has_word = inner.split(|letter: char| !letter.is_alphabetic()).any(|word| word.chars().count() > 2);
    let is_formula = if sign == "$$" {
        has_notation || inner.contains(['_', '+']) || inner.trim().len() == inner.len()
    } else {
        let is_closed = !inner.ends_with(|last: char| last.is_whitespace() || "-–—/:;,(\"=~*".contains(last))
            || inner.ends_with("^*")
            || inner.ends_with("^-");
        is_closed
            && !inner.starts_with(|first: char| first.is_whitespace() || "/,.;:)".contains(first))
            && !after.starts_with(|next: char| next.is_alphanumeric() || "{_".contains(next))
            && !inner.contains("**")
            && !inner.contains('\n')
            && (has_notation || !has_word || inner.contains("_{") || inner.ends_with(')'))
    };
    (is_formula && !inner.is_empty()).then(|| &text[..text.len() - after.len()])
}

fn redelimit(mut rest: &str, open: &str, close: &str, dollars: &str) -> String {
    let mut rewritten = String::new();
    while let Some((before, after)) = rest.split_once(open)
        && let Some((formula, after)) = after.split_once(close)
    {
        // "\[1\]" is Markdown's way to write plain brackets.
        if dollars == "$" || formula.contains(['\\', '^', '_', '=', '+', '\n']) {
            let formula = formula.split_whitespace().collect::<Vec<_>>().join(" ");
            rewritten.extend([before, dollars, &formula, dollars]);
        } else {
            rewritten.extend([before, open, formula, close]);
        }
        rest = after;
    }
    rewritten + rest
}
