//! A reply as other programs take it from the clipboard.

use super::{Block, Script, Span, Table, parse};

/// In HTML and in plain text. The HTML is made from what the window shows, so it loads and runs nothing.
pub(crate) fn formatted(source: &str) -> (String, String) {
    let blocks = parse::parse(source);
    (format!("<meta charset=\"utf-8\">{}", html(&blocks)), plain(&blocks))
}

pub(crate) fn tables_as_cells(source: &str) -> Vec<String> {
    let cells_of = |block: &Block| if let Block::Table(table) = block { Some(cells(table)) } else { None };
    parse::parse(source).iter().filter_map(cells_of).collect()
}

/// With tabs between them, which spreadsheets split at.
pub(super) fn cells(table: &Table) -> String {
    let cell = |spans: &Vec<Span>| match as_text(words(spans)) {
        text if text.contains(['\t', '\n']) || text.starts_with('"') => {
            format!("\"{}\"", text.replace('"', "\"\""))
        }
        text => text,
    };
    Vec::from_iter(table.rows.iter().map(|row| Vec::from_iter(row.iter().map(cell)).join("\t"))).join("\n")
}

/// Keeps a spreadsheet from taking it for a formula.
fn as_text(cell: String) -> String {
    if is_like_a_formula(&cell) { format!("'{cell}") } else { cell }
}

fn is_like_a_formula(cell: &str) -> bool {
    let is_amount = || {
        cell[1..]
            .chars()
            .all(|sign| sign.is_ascii_digit() || sign.is_whitespace() || ".,%$€£₽".contains(sign))
    };
    cell.starts_with(['=', '@']) || (cell.starts_with(['+', '-']) && !is_amount())
}

fn words(spans: &[Span]) -> String {
    spans.iter().map(|span| span.text.as_str()).collect()
}

fn plain(blocks: &[Block]) -> String {
    let block = |block: &Block| match block {
        Block::Paragraph(spans) | Block::Heading { spans, .. } | Block::Formula(spans) => words(spans),
        Block::Code(code) => code.text().to_owned(),
        Block::Quote(blocks) => plain(blocks),
        Block::List { first_number, items } => {
            let marker = |index| first_number.map_or("•".to_owned(), |first| format!("{}.", first + index));
            let items = (0..).zip(items).map(|(index, item)| {
                format!(
                    "{} {}",
                    marker(index),
                    plain(&item.blocks).replace("\n\n", "\n").replace('\n', "\n  ")
                )
            });
            Vec::from_iter(items).join("\n")
        }
        Block::Table(table) => cells(table),
        Block::Rule => "———".to_owned(),
    };
    Vec::from_iter(blocks.iter().map(block)).join("\n\n")
}

fn html(blocks: &[Block]) -> String {
    let block = |block: &Block| match block {
        Block::Paragraph(spans) | Block::Formula(spans) => tagged("p", &inline(spans)),
        Block::Heading { level, spans } => tagged(&format!("h{level}"), &inline(spans)),
        Block::Code(code) => tagged("pre", &escaped(code.text())),
        Block::Quote(blocks) => tagged("blockquote", &html(blocks)),
        Block::List { first_number, items } => {
            let items = String::from_iter(items.iter().map(|item| tagged("li", &html(&item.blocks))));
            first_number
                .map_or_else(|| tagged("ul", &items), |first| format!("<ol start=\"{first}\">{items}</ol>"))
        }
        Block::Table(table) => {
            let row = |(index, cells): (usize, &Vec<Vec<Span>>)| {
                let cell = |spans: &Vec<Span>| {
                    let guard = if is_like_a_formula(&words(spans)) { "'" } else { "" };
                    tagged(if index == 0 { "th" } else { "td" }, &format!("{guard}{}", inline(spans)))
                };
                tagged("tr", &String::from_iter(cells.iter().map(cell)))
            };
            let rows = String::from_iter(table.rows.iter().enumerate().map(row));
            format!("<table border=\"1\" cellspacing=\"0\" cellpadding=\"4\">{rows}</table>")
        }
        Block::Rule => "<hr>".to_owned(),
    };
    blocks.iter().map(block).collect()
}

fn inline(spans: &[Span]) -> String {
    let span = |Span { text, style }: &Span| {
        let tags = [
            (style.bold, "b"),
            (style.italic, "i"),
            (style.struck, "s"),
            (style.code, "code"),
            (style.script == Some(Script::Raised), "sup"),
            (style.script == Some(Script::Lowered), "sub"),
        ];
        let text = escaped(text).replace('\n', "<br>");
        let text = tags.iter().filter(|(is_on, _)| *is_on).fold(text, |text, (_, tag)| tagged(tag, &text));
        style.link.as_ref().map_or(text.clone(), |url| format!("<a href=\"{}\">{text}</a>", escaped(url)))
    };
    spans.iter().map(span).collect()
}

fn tagged(tag: &str, inner: &str) -> String {
    format!("<{tag}>{inner}</{tag}>")
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_s_own_markup_stays_text() {
        let (html, plain) = formatted("**a** <img src=x> ![b](file:///c)\n\n2. d");
        assert!(
            html.ends_with("<p><b>a</b> &lt;img src=x&gt; b</p><ol start=\"2\"><li><p>d</p></li></ol>"),
            "{html}"
        );
        assert_eq!(plain, "a <img src=x> b\n\n2. d");
    }

    #[test]
    fn no_cell_becomes_a_formula_or_two_cells() {
        let table = "|a|b|\n|-|-|\n|=1+1|-1 200,5|\n|x<br>\"y\"|-A1|";
        assert_eq!(tables_as_cells(table), ["a\tb\n'=1+1\t-1 200,5\n\"x\n\"\"y\"\"\"\t'-A1"]);
    }
}
