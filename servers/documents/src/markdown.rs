//! Mends the Markdown that models write, before it is parsed.

use std::borrow::Cow;

use pulldown_cmark::{Event, Parser, Tag};

/// A parser drops the cells that a row has too many, so the pipes that make them are escaped: first those
/// in code and formulas, and then the last ones.
pub fn with_whole_cells(source: &str) -> Cow<'_, str> {
    if !source.contains('|') {
        return Cow::Borrowed(source);
    }
    let blocks = Parser::new(source).into_offset_iter();
    let mut code = blocks.filter(|(event, _)| matches!(event, Event::Start(Tag::CodeBlock(_)))).peekable();
    let (mut mended, mut start, mut columns) = (String::new(), 0, None);
    let mut lines = source.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        start += line.len();
        while code.next_if(|(_, range)| range.end <= start - line.len()).is_some() {}
        let is_code = code.peek().is_some_and(|(_, range)| range.start < start);
        let is_row = !is_code && line.contains('|');
        columns = columns.or_else(|| lines.peek().and_then(|next| columns_of_rule(next))).filter(|_| is_row);
        mended += &columns.map_or(Cow::Borrowed(line), |columns| fitted(line, columns));
    }
    Cow::Owned(mended)
}

/// Of the line under a table's header.
fn columns_of_rule(line: &str) -> Option<usize> {
    let is_rule =
        line.contains('-') && line.contains('|') && line.chars().all(|mark| "|-:> \t\r\n".contains(mark));
    is_rule.then(|| separators(line).len() + 1)
}

/// Where the pipes between cells are.
fn separators(line: &str) -> Vec<usize> {
    let first = line.len() - line.trim_start_matches(['>', ' ', '\t']).len();
    let last = line.trim_end().len().saturating_sub(1);
    let pipes = line.match_indices('|').map(|(at, _)| at);
    pipes.filter(|&at| at != first && at != last && !line[..at].ends_with('\\')).collect()
}

fn fitted(line: &str, columns: usize) -> Cow<'_, str> {
    let mut kept = separators(line);
    let mut escaped = Vec::new();
    for (open, close) in [("`", "`"), ("\\(", "\\)"), ("$", "$")] {
        let mut from = 0;
        while kept.len() >= columns
            && let Some(start) = line[from..].find(open).map(|at| from + at + open.len())
            && let Some(end) = line[start..].find(close).map(|at| start + at)
        {
            // Between two prices lies a blank, as between two cells.
            let is_span = open != "$" || line[start..end].trim().len() == end - start;
            let inside = kept.partition_point(|&at| at < start)..kept.partition_point(|&at| at < end);
            if is_span && kept.len() - inside.len() + 1 >= columns {
                escaped.extend(kept.drain(inside));
            }
            from = if is_span { end + close.len() } else { start };
        }
    }
    escaped.extend(kept.into_iter().skip(columns - 1));
    if escaped.is_empty() {
        return Cow::Borrowed(line);
    }
    escaped.sort_unstable();
    let pieces = [0].iter().chain(&escaped).zip(escaped.iter().copied().chain([line.len()]));
    Cow::Owned(Vec::from_iter(pieces.map(|(&start, end)| &line[start..end])).join("\\"))
}

#[cfg(test)]
mod tests {
    use super::with_whole_cells;

    #[test]
    fn only_the_pipes_that_would_cost_a_cell_are_escaped() {
        for (row, mended) in [
            ("| `a | b` | or |", r"| `a \| b` | or |"),
            ("| $|x|$ | $5 |", r"| $\|x\|$ | $5 |"),
            (r"| $5 | \(P(a|b)\) |", r"| $5 | \(P(a\|b)\) |"),
            ("| я | b | c |", r"| я | b \| c |"),
            ("| ` | ` |", "| ` | ` |"),
            (r"a \| b | c", r"a \| b | c"),
        ] {
            assert_eq!(
                with_whole_cells(&format!("{row}\n|-|-|\n{row}")),
                format!("{mended}\n|-|-|\n{mended}")
            );
        }
        for other in ["```\n|a|\n|-|\n|b|c|\n```", "|a|\n|-|\n\nb | c | d"] {
            assert_eq!(with_whole_cells(other), other);
        }
    }
}
