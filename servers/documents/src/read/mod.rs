//! The parsers. Only the parser's process, and tests, call them.

mod mail;
mod markup;
mod math;
mod notebook;
mod office;
pub(crate) mod pdf;
pub(crate) mod scan;
mod spreadsheet;
mod symbols;

use anydoc::Format;
use levpro_workspace::{decode_text, is_pdf};

pub use self::pdf::{has_unread_pages, page_at};
use crate::{ReadError, Sheet, archive};

/// The container of old Office files, of Outlook's messages, and of any encrypted Office file.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";
const RTF: &[u8] = b"{\\rtf";
const MAX_TEXT_MIB: u64 = 64;

/// Whether the name is that of a format which needs a parser.
pub fn has_document_name(name: &str) -> bool {
    let extension = extension(name);
    matches!(&*extension, "eml" | "msg" | "ipynb")
        || Format::from_extension(&extension).is_some_and(|format| format != Format::Csv)
}

/// Whether the file needs a parser. The content decides, and the name only for formats that are text.
pub fn is_document(name: &str, bytes: &[u8]) -> bool {
    is_pdf(name, bytes)
        || [archive::SIGNATURE, COMPOUND_FILE, RTF].iter().any(|start| bytes.starts_with(start))
        || (matches!(&*extension(name), "eml" | "ipynb") && !bytes.is_empty())
}

/// In lower case.
pub(crate) fn extension(name: &str) -> String {
    name.rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_lowercase())
}

pub(crate) fn text(name: &str, bytes: &[u8]) -> Result<String, ReadError> {
    let text = match (format_of(name, bytes)?, &*extension(name)) {
        (Some(Format::Pdf), _) => pdf::text(bytes),
        (Some(Format::Excel | Format::Ods), _) => Ok(spreadsheet::text(&spreadsheet::sheets(bytes)?)),
        (Some(format), _) => office::text(bytes, format),
        (None, "eml") => mail::eml(bytes),
        (None, "msg") => mail::msg(bytes),
        (None, "ipynb") => notebook::text(bytes),
        (None, _) => Err(ReadError::Binary),
    }?;
    if text.len() as u64 > MAX_TEXT_MIB << 20 {
        return Err(ReadError::TooLarge { limit_mib: MAX_TEXT_MIB });
    }
    Ok(text)
}

pub(crate) fn sheets(name: &str, bytes: &[u8]) -> Result<Vec<Sheet>, ReadError> {
    match format_of(name, bytes)? {
        Some(Format::Excel | Format::Ods) => spreadsheet::sheets(bytes),
        _ => Err(ReadError::NotTable),
    }
}

pub(crate) fn page(bytes: &[u8]) -> Result<String, ReadError> {
    html_text(&decode_text(bytes).ok_or(ReadError::Binary)?)
}

/// The page without its menus, adverts and comments, and with its links made absolute. One with no article is read whole.
pub(crate) fn article(url: &str, bytes: &[u8]) -> Result<String, ReadError> {
    let html = String::from_utf8_lossy(bytes);
    match dom_smoothie::Readability::new(&*html, Some(url), None).and_then(|mut page| page.parse()) {
        Ok(article) if article.title.is_empty() => html_text(&article.content),
        Ok(article) => Ok(format!("# {}\n\n{}", article.title, html_text(&article.content)?)),
        Err(_) => html_text(&html),
    }
}

fn html_text(html: &str) -> Result<String, ReadError> {
    let unseen = vec!["script", "style", "noscript", "template", "svg", "img"];
    let converter = htmd::HtmlToMarkdown::builder().skip_tags(unseen).build();
    converter.convert(html).map_err(|error| ReadError::damaged("HTML", error))
}

fn format_of(name: &str, bytes: &[u8]) -> Result<Option<Format>, ReadError> {
    if is_pdf(name, bytes) {
        return Ok(Some(Format::Pdf));
    }
    let extension = extension(name);
    let named =
        Format::from_extension(&extension).filter(|format| !matches!(format, Format::Csv | Format::Pdf));
    match Format::from_bytes(bytes).filter(|format| *format != Format::Pdf) {
        None if bytes.starts_with(COMPOUND_FILE) && matches!(&*extension, "docx" | "xlsx" | "pptx") => {
            Err(ReadError::Encrypted)
        }
        found => Ok(found.or(named)),
    }
}
