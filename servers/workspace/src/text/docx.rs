use std::collections::HashSet;
use std::error::Error;
use std::io::{Cursor, Read};

use quick_xml::Reader;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::Event;
use zip::ZipArchive;

use super::{TextError, decode_text};

/// A small archive can unpack to any size.
const MAX_XML_BYTES: u64 = 128 << 20;
const MAX_MARGINS: usize = 9;

/// The body, a paragraph or table row a line with tabs between cells, then any notes, headers and footers.
pub(super) fn text(bytes: &[u8]) -> Result<String, TextError> {
    extract(bytes).map_err(|reason| TextError::Unreadable { format: "DOCX", reason: reason.to_string() })
}

fn extract(bytes: &[u8]) -> Result<String, Box<dyn Error>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes))?;
    // Word on the web names the body document2.xml.
    let body = match part(&mut archive, "word/document.xml")? {
        Some(body) => body,
        None => part(&mut archive, "word/document2.xml")?.ok_or("it holds no document")?,
    };
    let mut text = xml_text(&body)?;
    let margins = ["header", "footer"]
        .into_iter()
        .flat_map(|kind| (1..=MAX_MARGINS).map(move |number| format!("{kind}{number}")));
    let mut seen = HashSet::new();
    for name in ["footnotes", "endnotes"].map(String::from).into_iter().chain(margins) {
        let more = xml_text(&part(&mut archive, &format!("word/{name}.xml"))?.unwrap_or_default())?;
        // Each section of a document repeats its header.
        if !more.trim().is_empty() && seen.insert(more.clone()) {
            text.extend(["\n", more.trim(), "\n"]);
        }
    }
    Ok(text)
}

fn part(archive: &mut ZipArchive<Cursor<&[u8]>>, name: &str) -> Result<Option<String>, Box<dyn Error>> {
    let Some(index) = archive.index_for_name(name) else { return Ok(None) };
    let mut xml = Vec::new();
    archive.by_index(index)?.take(MAX_XML_BYTES + 1).read_to_end(&mut xml)?;
    if xml.len() as u64 > MAX_XML_BYTES {
        return Err("it unpacks to an enormous size".into());
    }
    Ok(Some(decode_text(&xml).map_err(|_| "its content is not XML")?))
}

fn xml_text(xml: &str) -> Result<String, quick_xml::Error> {
    let mut reader = Reader::from_str(xml);
    let mut text = String::new();
    let (mut in_text, mut cell_depth) = (false, 0_u32);
    loop {
        match reader.read_event()? {
            Event::Start(tag) => match tag.local_name().into_inner() {
                "t" => in_text = true,
                "tc" => cell_depth += 1,
                // Tab stops, text that was moved away, and the second copy of a text box.
                "pPr" | "moveFrom" | "Fallback" => _ = reader.read_to_end(tag.name())?,
                name => text.extend(symbol(name, cell_depth > 0)),
            },
            Event::Empty(tag) if tag.local_name().into_inner() == "p" && cell_depth == 0 => text.push('\n'),
            Event::Empty(tag) => text.extend(symbol(tag.local_name().into_inner(), cell_depth > 0)),
            Event::End(tag) => match tag.local_name().into_inner() {
                "t" => in_text = false,
                "p" => text.push(if cell_depth > 0 { ' ' } else { '\n' }),
                "tc" => {
                    cell_depth = cell_depth.saturating_sub(1);
                    replace_last(&mut text, ' ', '\t');
                }
                "tr" => replace_last(&mut text, '\t', '\n'),
                _ => {}
            },
            Event::Text(content) if in_text => text.push_str(&content),
            Event::CData(content) if in_text => text.push_str(&content),
            Event::GeneralRef(reference) if in_text => match reference.resolve_char_ref()? {
                Some(character) => text.push(character),
                None => text.extend(resolve_predefined_entity(&reference)),
            },
            Event::Eof => return Ok(text),
            _ => {}
        }
    }
}

fn symbol(element: &str, in_cell: bool) -> Option<char> {
    match element {
        "tab" | "br" | "cr" if in_cell => Some(' '),
        "tab" => Some('\t'),
        "br" | "cr" => Some('\n'),
        "noBreakHyphen" => Some('-'),
        _ => None,
    }
}

fn replace_last(text: &mut String, separator: char, with: char) {
    if text.ends_with(separator) {
        text.pop();
    }
    text.push(with);
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::text_of;

    fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, words) in parts {
            zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
            write!(zip, "<w:p><w:t>{words}</w:t></w:p>").unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    #[test]
    fn only_an_archive_with_a_document_is_text() {
        let (document, other) = (archive(&[("word/document.xml", "Hi")]), archive(&[("a.txt", "Hi")]));
        assert_eq!(text_of("a.docx", &document).unwrap(), "Hi\n");
        assert_eq!(text_of("a.zip", &other), Err(TextError::Binary));
        assert!(matches!(text_of("a.docx", &other), Err(TextError::Unreadable { .. })));
    }

    #[test]
    fn headers_and_footers_follow_the_body_once() {
        let parts = [
            ("word/footer1.xml", "Phone"),
            ("word/header1.xml", "Acme"),
            ("word/header2.xml", "Acme"),
            ("word/document.xml", "Hi"),
        ];
        assert_eq!(text(&archive(&parts)).unwrap(), "Hi\n\nAcme\n\nPhone\n");
    }

    #[test]
    fn paragraphs_tables_and_tracked_changes_read_as_word_shows_them() {
        let xml = "<w:body><w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>R&amp;D</w:t><w:tab/>\
            <w:t>caf&#233;</w:t></w:r><w:del><w:r><w:delText>gone</w:delText></w:r></w:del></w:p>\
            <w:tbl><w:tr><w:tc><w:p><w:r><w:t>a</w:t></w:r></w:p></w:tc><w:tc><w:p/></w:tc>\
            <w:tc><w:p><w:r><w:t>c</w:t></w:r></w:p></w:tc></w:tr></w:tbl></w:body>";
        assert_eq!(xml_text(xml).unwrap(), "R&D\tcafé\na\t\tc\n");
    }
}
