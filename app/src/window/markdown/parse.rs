//! Markdown text to blocks.

use std::iter::Peekable;
use std::ops::Range;

use levpro_documents::markdown::with_whole_cells;
use pulldown_cmark::{CodeBlockKind, Event, OffsetIter, Options, Parser, Tag, TagEnd};

use super::{Block, Item, Span, Style, Table, dollars, latex};
use crate::window::widgets::Code;

pub(super) const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_MATH);
/// Deeper quotes and lists are shown as their source, which bounds both recursion and indentation.
const DEEPEST: usize = 8;

pub(super) fn parse(source: &str) -> Vec<Block> {
    let source = with_whole_cells(source);
    let source = dollars::marking_formulas(&source);
    let events = Parser::new_ext(&source, OPTIONS).into_offset_iter().peekable();
    Reader { source: &source, events, task: None }.blocks(0)
}

struct Reader<'a> {
    source: &'a str,
    events: Peekable<OffsetIter<'a>>,
    /// The check box of the list item that is being read.
    task: Option<bool>,
}

impl Reader<'_> {
    /// Reads up to and including the end of the enclosing block.
    fn blocks(&mut self, depth: usize) -> Vec<Block> {
        let mut blocks = Vec::new();
        loop {
            self.paragraphs(&mut blocks);
            let Some((event, range)) = self.events.next() else { return blocks };
            match event {
                Event::Start(Tag::BlockQuote(_) | Tag::List(_)) if depth == DEEPEST => {
                    blocks.push(self.verbatim(range));
                }
                Event::Start(Tag::BlockQuote(_)) => blocks.push(Block::Quote(self.blocks(depth + 1))),
                Event::Start(Tag::List(first_number)) => blocks.push(self.list(first_number, depth)),
                Event::Start(Tag::Heading { level, .. }) => {
                    blocks.push(Block::Heading { level: level as u8, spans: self.line() });
                }
                Event::Start(Tag::CodeBlock(kind)) => blocks.push(self.code(&kind)),
                Event::Start(Tag::Table(alignments)) => {
                    blocks.push(Block::Table(Table { alignments, rows: self.rows() }));
                }
                Event::Start(_) => blocks.extend(self.blocks(depth)),
                Event::Rule => blocks.push(Block::Rule),
                _ => return blocks,
            }
        }
    }

    fn list(&mut self, first_number: Option<u64>, depth: usize) -> Block {
        let outer_task = self.task.take();
        let mut items = Vec::new();
        while let Some((Event::Start(Tag::Item), _)) = self.events.next() {
            let blocks = self.blocks(depth + 1);
            items.push(Item { checked: self.task.take(), blocks });
        }
        self.task = outer_task;
        Block::List { first_number, items }
    }

    fn rows(&mut self) -> Vec<Vec<Vec<Span>>> {
        let mut rows = Vec::new();
        while let Some((Event::Start(_), _)) = self.events.next() {
            let mut cells = Vec::new();
            while let Some((Event::Start(Tag::TableCell), _)) = self.events.next() {
                cells.push(self.line());
            }
            rows.push(cells);
        }
        rows
    }

    fn code(&mut self, kind: &CodeBlockKind) -> Block {
        let mut text = String::new();
        while let Some((Event::Text(more), _)) = self.events.next() {
            text.push_str(&more);
        }
        let language = match kind {
            CodeBlockKind::Fenced(info) => info.split([' ', ',', ':']).next().unwrap_or_default(),
            CodeBlockKind::Indented => "",
        };
        Block::Code(Box::new(Code::growing(language, text)))
    }

    fn verbatim(&mut self, range: Range<usize>) -> Block {
        let mut open = 1;
        while open > 0 {
            match self.events.next() {
                Some((Event::Start(_), _)) => open += 1,
                Some((Event::End(_), _)) | None => open -= 1,
                Some(_) => {}
            }
        }
        Block::Paragraph(vec![Span {
            text: self.source[range].trim_end().to_owned(),
            style: Style::default(),
        }])
    }

    /// The text of a heading or a cell, and its end.
    fn line(&mut self) -> Vec<Span> {
        let parts = self.blocks(DEEPEST).into_iter();
        parts
            .flat_map(
                |part| {
                    if let Block::Paragraph(spans) | Block::Formula(spans) = part { spans } else { vec![] }
                },
            )
            .collect()
    }

    /// Reads running text. A displayed formula splits it.
    fn paragraphs(&mut self, blocks: &mut Vec<Block>) {
        let mut spans = Vec::new();
        let mut styles = vec![Style::default()];
        while let Some((event, _)) = self.events.next_if(|(event, _)| is_inline(event)) {
            let style = styles.last().cloned().unwrap_or_default();
            match event {
                Event::Start(tag) => {
                    if let Tag::Image { dest_url, .. } = &tag
                        && matches!(self.events.peek(), Some((Event::End(_), _)))
                    {
                        push(&mut spans, dest_url, styled(style.clone(), &tag));
                    }
                    styles.push(styled(style, &tag));
                }
                Event::End(_) => drop(styles.pop()),
                Event::Code(text) => push(&mut spans, &text, Style { code: true, ..style }),
                Event::InlineMath(formula) => spans.extend(latex::spans(&formula, &style)),
                Event::DisplayMath(formula) => {
                    blocks.extend(paragraph(std::mem::take(&mut spans)));
                    blocks.push(Block::Formula(latex::spans(&formula, &style)));
                }
                Event::InlineHtml(tag) if matches!(&*tag, "<br>" | "<br/>" | "<br />") => {
                    push(&mut spans, "\n", style)
                }
                Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                    push(&mut spans, &text, style)
                }
                Event::TaskListMarker(checked) => self.task = Some(checked),
                // Models break lines where they mean it, as people do in chats.
                _ => push(&mut spans, "\n", style),
            }
        }
        blocks.extend(paragraph(spans));
    }
}

fn is_inline(event: &Event) -> bool {
    let end = match event {
        Event::Start(tag) => tag.to_end(),
        Event::End(end) => *end,
        other => return *other != Event::Rule,
    };
    matches!(end, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image)
}

fn styled(style: Style, tag: &Tag) -> Style {
    match tag {
        Tag::Strong => Style { bold: true, ..style },
        Tag::Emphasis => Style { italic: true, ..style },
        Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
            Style { link: may_open(dest_url).then(|| dest_url.to_string()), ..style }
        }
        _ => Style { struck: true, ..style },
    }
}

/// Any other scheme would let a reply start a program or show a local file.
fn may_open(url: &str) -> bool {
    let scheme = url.split_once(':').map(|(scheme, _)| scheme.to_ascii_lowercase());
    matches!(scheme.as_deref(), Some("http" | "https" | "mailto"))
}

pub(super) fn push(spans: &mut Vec<Span>, text: &str, style: Style) {
    match spans.last_mut() {
        Some(last) if last.style == style => last.text.push_str(text),
        _ => spans.push(Span { text: text.to_owned(), style }),
    }
}

fn paragraph(mut spans: Vec<Span>) -> Option<Block> {
    let first = spans.first_mut()?;
    first.text = first.text.trim_start().to_owned();
    let last = spans.last_mut()?;
    last.text.truncate(last.text.trim_end().len());
    spans.retain(|span| !span.text.is_empty());
    (!spans.is_empty()).then(|| Block::Paragraph(link_addresses(spans)))
}

/// Makes links of bare web addresses.
fn link_addresses(spans: Vec<Span>) -> Vec<Span> {
    let mut linked = Vec::new();
    for span in spans {
        if span.style.code || span.style.link.is_some() || !span.text.contains("://") {
            linked.push(span);
            continue;
        }
        for word in span.text.split_inclusive([' ', '\n', '(']) {
            let address = word.trim_end_matches([' ', '\n', '(', ')', '.', ',', ';', ':', '!', '?']);
            let link = (address.contains("://") && may_open(address)).then(|| address.to_owned());
            push(&mut linked, address, Style { link, ..span.style.clone() });
            push(&mut linked, &word[address.len()..], span.style.clone());
        }
    }
    linked
}

#[cfg(test)]
pub(super) mod tests {
    use super::super::Script;
    use super::*;

    pub(in super::super) fn spell(spans: &[Span]) -> String {
        let spell = |Span { text, style }: &Span| match style {
            Style { link: Some(url), .. } => format!("<{text}|{url}>"),
            Style { script: Some(Script::Raised), .. } => format!("↑{text}↑"),
            Style { script: Some(Script::Lowered), .. } => format!("↓{text}↓"),
            Style { bold: true, .. } => format!("B({text})"),
            Style { code: true, .. } => format!("C({text})"),
            _ => text.clone(),
        };
        spans.iter().map(spell).collect()
    }

    fn outline(blocks: &[Block]) -> String {
        let item = |item: &Item| format!("{}{}", item.checked.map_or("", |_| "task "), outline(&item.blocks));
        let row = |cells: &Vec<Vec<Span>>| cells.iter().map(|cell| spell(cell)).collect::<Vec<_>>().join(",");
        let block = |block: &Block| match block {
            Block::Paragraph(spans) => spell(spans),
            Block::Heading { level, spans } => format!("h{level}[{}]", spell(spans)),
            Block::Formula(spans) => format!("formula[{}]", spell(spans)),
            Block::Code(code) => format!("code[{}]", code.text()),
            Block::Quote(blocks) => format!("quote[{}]", outline(blocks)),
            Block::List { items, .. } => {
                format!("list[{}]", items.iter().map(item).collect::<Vec<_>>().join("; "))
            }
            Block::Table(table) => {
                format!("table[{}]", table.rows.iter().map(row).collect::<Vec<_>>().join("; "))
            }
            Block::Rule => "rule".to_owned(),
        };
        blocks.iter().map(block).collect::<Vec<_>>().join(" / ")
    }

    #[track_caller]
    fn check(source: &str, expected: &str) {
        assert_eq!(outline(&parse(source)), expected);
    }

    #[test]
    fn blocks_nest() {
        check("## Итог\n> **a** `b`\n\n---", "h2[Итог] / quote[B(a) C(b)] / rule");
        check("- [x] a\n  1. b\n- c\n  ```\n  d\n  ```", "list[task a / list[b]; c / code[d]]");
        check("|a|b|\n|-|-|\n|1<br>2||\n\nend", "table[a,b; 1\n2,] / end");
        check("<div>\nx\n</div>\n\nVec<T>", "<div>\nx\n</div> / Vec<T>");
    }

    #[test]
    fn only_web_and_mail_links_open() {
        check("[a](https://a.test) [b](file:///b) ![c](c.png)", "<a|https://a.test> b c");
        check("![](http://a.test/p.png)", "<http://a.test/p.png|http://a.test/p.png>");
        check("See (https://a.test/x). ftp://b", "See (<https://a.test/x|https://a.test/x>). ftp://b");
    }

    #[test]
    fn formulas_are_found_but_prices_and_code_are_left() {
        check("So \\( x^2 \\) is\n\\[\na\n=\nb\n\\]\nok", "So x↑2↑ is / formula[a = b] / ok");
        check("$5 or $10, $5-$10, \\[1\\]", "$5 or $10, $5-$10, [1]");
        check("`\\(a\\)`\n```\n\\[a=b\\]\n```", "C(\\(a\\)) / code[\\[a=b\\]]");
    }

    #[test]
    fn dollars_and_pipes_stay_as_they_were_typed() {
        for text in [
            "$HOME/bin:$PATH",
            "5$/kg or 7$/box",
            "${A}_${B} and $A$B",
            "US$5, A$7; $$ or $$$",
            "от 5$ до 7$",
            "$1,200–$1,500",
        ] {
            check(text, text);
        }
        check("$5, $7 and **$9** or $x_1$, $$y$$", "$5, $7 and B($9) or x↓1↓, / formula[y]");
        check("|a|b|\n|-|-|\n|`x | y`|z|\n|$|v|$|$5|", "table[a,b; C(x | y),z; |v|,$5]");
    }

    #[test]
    fn fuzz_any_text_parses_and_can_be_drawn() {
        let samples = [
            "# Title\n\n> 1. **a** _b_ ~~c~~ `d` [e](https://example.org) <https://example.org/я>\n>    - [x] f\n\n---\n<b>g</b>",
            "| a | b |\n|:-:|--:|\n| `1` | $x_i^2$ |\n\n```rust\nfn main() { \"я\" }\n```\n    indented\n![alt](a.png)[^1]",
            "$$\\frac{\\sqrt[3]{a}}{\\text{b}_{1}} \\begin{matrix}1&2\\\\\\end{matrix}$$ \\(x\\) \\[\\left(y\\right)\\] $5 http://a.b/c).",
        ];
        let ctx = egui::Context::default();
        crate::window::install_theme(&ctx);
        levpro_tests::fuzz(150, &samples, |bytes| {
            let text = String::from_utf8_lossy(bytes);
            let mut document = super::super::Document::default();
            // As it streams, and then whole.
            for text in [&text[..text.floor_char_boundary(text.len() / 2)], &text] {
                ctx.run_ui(Default::default(), |ui| document.show(ui, text)).drop_without_applying_deltas();
            }
            assert!(document.sizes.iter().all(|size| size.is_finite()));
        });
    }

    #[test]
    fn every_prefix_of_a_reply_parses_and_deep_nesting_is_bounded() {
        let reply =
            "# Я\n- **a $\\frac{1}{2}$**\n\n|a|\n|-|\n|\\(é\\)|\n\n```py\nx\n```\n[l](http://a) $$b_{i}$$";
        for (end, _) in reply.char_indices().skip(1) {
            assert!(!parse(&reply[..end]).is_empty());
        }
        let deep = outline(&parse(&format!("{}x", "> ".repeat(5000))));
        assert_eq!(deep.matches("quote[").count(), DEEPEST);
    }
}
