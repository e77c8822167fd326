//! Text documents and slides: a paragraph or a table's row a line, with tabs between cells.

use anydoc::model::{Block, CellSlot, Document, Inline, LinkTarget, List, MarkerKind, Table};
use anydoc::{ConvertError, Format};

use super::{markup, math};
use crate::archive::{self, Archive};
use crate::{ReadError, sheet};

/// Of all parts together. The parser takes about ten times as much memory.
const MAX_XML_MIB: u64 = 48;

pub(super) fn text(bytes: &[u8], format: Format) -> Result<String, ReadError> {
    let (bytes, margins) = if bytes.starts_with(archive::SIGNATURE) {
        let mut archive = Archive::open(bytes, MAX_XML_MIB)?;
        (markup::spelled_out(&mut archive)?, markup::margins(&mut archive)?)
    } else if format == Format::Rtf {
        (markup::spelled_out_rtf(bytes), Vec::new())
    } else {
        (bytes.to_vec(), Vec::new())
    };
    let document = anydoc::to_document(&bytes, format).map_err(|error| match error {
        ConvertError::Encrypted => ReadError::Encrypted,
        error => ReadError::damaged(&format!("{format:?}").to_uppercase(), error),
    })?;
    let mut parts = vec![blocks(&document.blocks), notes(&document)];
    parts.extend(margins);
    parts.retain(|part| !part.trim().is_empty());
    Ok(parts.join("\n\n") + "\n")
}

fn notes(document: &Document) -> String {
    let notes = document.notes.iter().map(|note| format!("[^{}]: {}", note.id, blocks(&note.blocks).trim()));
    notes.collect::<Vec<_>>().join("\n")
}

fn blocks(all: &[Block]) -> String {
    let lines = all.iter().map(|block| match block {
        // The empty line lets a search's passage start here.
        Block::Heading { content, .. } => format!("\n{}", inlines(content)),
        Block::Paragraph(content) => inlines(content),
        Block::List(items) => list(items),
        Block::Table(grid) => table(grid),
        Block::BlockQuote(quoted) => blocks(quoted),
        Block::CodeBlock { text, .. } => text.clone(),
        Block::Math(latex) => math::plain(latex),
        Block::Rule => String::new(),
    });
    lines.collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned()
}

fn list(list: &List) -> String {
    let items = list.items.iter().zip(0..).map(|(item, place)| {
        let marker = match (&item.marker_label, list.marker) {
            (_, MarkerKind::Bullet) => "-".to_owned(),
            (Some(label), _) => label.clone(),
            (None, marker) => marker.label(list.start.saturating_add(place)),
        };
        format!("{} {}", marker.trim(), blocks(&item.blocks).replace('\n', "\n  "))
    });
    items.collect::<Vec<_>>().join("\n")
}

/// A merged cell leaves the places that it covers empty, so that each value stays under its heading.
fn table(table: &Table) -> String {
    let cell = |slot: &CellSlot| match slot {
        CellSlot::Origin(cell) => blocks(&cell.blocks),
        CellSlot::Covered { .. } => String::new(),
    };
    let row = |slots: &Vec<CellSlot>| match &slots[..] {
        [only] => cell(only),
        slots => sheet::line(slots.iter().map(cell)),
    };
    table.grid.iter().map(row).collect::<Vec<_>>().join("\n")
}

fn inlines(all: &[Inline]) -> String {
    let is_struck = |inline: &Inline| matches!(inline, Inline::Text { style, .. } if style.strike);
    let runs = all.chunk_by(|one, next| is_struck(one) == is_struck(next)).map(|run| {
        let text: String = run.iter().map(inline).collect();
        if is_struck(&run[0]) && !text.trim().is_empty() { format!("~~{text}~~") } else { text }
    });
    runs.collect()
}

fn inline(inline: &Inline) -> String {
    match inline {
        Inline::Text { text, .. } => text.clone(),
        Inline::Link { content, target } => match (inlines(content), target) {
            (text, LinkTarget::External(address)) if !is_same_address(&text, address) => {
                format!("{text} ({address})")
            }
            (text, _) => text,
        },
        Inline::Image { alt, .. } if alt.trim().is_empty() => "[picture]".to_owned(),
        Inline::Image { alt, .. } => format!("[picture: {}]", alt.trim()),
        Inline::Anchor(_) => String::new(),
        Inline::NoteRef(id) => format!("[^{id}]"),
        Inline::LineBreak => "\n".to_owned(),
        Inline::Math(latex) => math::plain(latex),
        Inline::Checkbox(is_ticked) => if *is_ticked { "☒ " } else { "☐ " }.to_owned(),
    }
}

fn is_same_address(text: &str, address: &str) -> bool {
    text.trim().trim_end_matches('/') == address.trim_start_matches("mailto:").trim_end_matches('/')
}

#[cfg(test)]
pub(crate) mod tests {
    use std::io::{Cursor, Write};

    use crate::ReadError;
    use crate::read::text;

    const NAMESPACES: &str = r#"xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"
        xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math""#;

    fn docx(body: &str, more: &[(&str, &str)]) -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let document = format!("<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>");
        for (name, xml) in more.iter().chain([&("word/document.xml", &*document)]) {
            zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(xml.as_bytes()).unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    fn run(properties: &str, words: &str) -> String {
        format!(r#"<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{words}</w:t></w:r>"#)
    }

    #[test]
    fn what_changes_a_value_is_never_lost() {
        let raised = r#"<w:vertAlign w:val="superscript"/>"#;
        let fraction = "<m:oMath><m:f><m:num><m:r><m:t>3</m:t></m:r></m:num>\
            <m:den><m:r><m:t>a+1</m:t></m:r></m:den></m:f></m:oMath>";
        let tick = r#"<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox><w:default w:val="0"/><w:checked/>
            </w:checkBox></w:ffData></w:fldChar></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>"#;
        let cases = [
            ([run("", "10"), run(raised, "-"), run(raised, "6")].concat(), "10^-6"),
            ([run("", "21"), run(raised, "st")].concat(), "21st"),
            ([run("<w:strike/>", "40"), run("", "35")].concat(), "~~40~~35"),
            (fraction.to_owned(), "3/(a+1)"),
            (run("", "5") + r#"<w:r><w:sym w:font="Symbol" w:char="F06D"/><w:noBreakHyphen/></w:r>"#, "5μ-"),
            (tick.to_owned() + &run("", " R&amp;D"), "☒ R&D"),
            (run("", "kept") + "<w:del><w:r><w:delText>gone</w:delText></w:r></w:del>", "kept"),
        ];
        for (runs, expected) in cases {
            assert_eq!(
                text("a.docx", &docx(&format!("<w:p>{runs}</w:p>"), &[])).unwrap().trim_end(),
                expected
            );
        }
    }

    #[test]
    fn a_value_stays_under_its_heading_beside_a_merged_cell() {
        let cell = |span, words| {
            format!(
                r#"<w:tc><w:tcPr><w:gridSpan w:val="{span}"/></w:tcPr><w:p>{}</w:p></w:tc>"#,
                run("", words)
            )
        };
        let (top, bottom) = ([cell(1, "a"), cell(1, "b"), cell(1, "c")], [cell(2, "Sum"), cell(1, "9")]);
        let table = format!("<w:tbl><w:tr>{}</w:tr><w:tr>{}</w:tr></w:tbl>", top.concat(), bottom.concat());
        assert_eq!(text("a.docx", &docx(&table, &[])).unwrap(), "a\tb\tc\nSum\t\t9\n");
    }

    #[test]
    fn comments_stand_in_place_and_headers_follow_once() {
        let paragraph = |words| format!("<w:p>{}</w:p>", run("", words));
        let comments =
            format!(r#"<w:comment w:id="4" w:author="Legal">{}</w:comment>"#, paragraph("A &lt; B"));
        let header = paragraph("Acme");
        let parts =
            [("word/comments.xml", &*comments), ("word/header1.xml", &header), ("word/header2.xml", &header)];
        let body = format!(r#"<w:p>{}<w:r><w:commentReference w:id="4"/></w:r></w:p>"#, run("", "Hi"));
        assert_eq!(text("a.docx", &docx(&body, &parts)).unwrap(), "Hi [Comment by Legal: A < B]\n\nAcme\n");
    }

    #[test]
    fn the_limit_holds_for_all_parts_together() {
        let filler = " ".repeat(25 << 20);
        let bytes = docx("", &[("word/header1.xml", &filler), ("word/header2.xml", &filler)]);
        assert_eq!(text("a.docx", &bytes), Err(ReadError::TooLarge { limit_mib: super::MAX_XML_MIB }));
    }

    #[test]
    fn rtf_keeps_its_code_page_and_its_powers() {
        let rtf = br"{\rtf1\ansi\ansicpg1251 5 \'ec{\super 2}\par}";
        assert_eq!(text("a.rtf", rtf).unwrap(), "5 м^2\n");
    }
}
