use std::sync::mpsc;
use std::time::Duration;

use pdf_extract::content::Content;
use pdf_extract::{Dictionary, Document, Object, ObjectId, PlainTextOutput};

use super::TextError;

const TIME_LIMIT: Duration = Duration::from_secs(60);
const MAX_NESTING: usize = 32;
const STACK_BYTES: usize = 64 << 20;

pub(super) fn text(bytes: &[u8]) -> Result<String, TextError> {
    // The parser panics on fonts that it does not know and recurses deeply, so it gets a thread.
    let (sender, receiver) = mpsc::channel();
    let bytes = bytes.to_vec();
    let parser = std::thread::Builder::new().name("pdf".into()).stack_size(STACK_BYTES);
    parser.spawn(move || sender.send(extract(&bytes))).map_err(unreadable)?;
    receiver.recv_timeout(TIME_LIMIT).map_err(|_| unreadable("it could not be parsed"))?
}

fn extract(bytes: &[u8]) -> Result<String, TextError> {
    let mut document = Document::load_mem(bytes).map_err(unreadable)?;
    if document.is_encrypted() {
        // Many files are encrypted only to carry permissions, with an empty password.
        document.decrypt("").map_err(|_| TextError::Encrypted)?;
    }
    let read =
        |(number, id)| (number, is_finite(&document, id).then(|| page_text(&document, number)).flatten());
    let pages: Vec<(u32, Option<String>)> = document.get_pages().into_iter().map(read).collect();
    if pages.iter().all(|(_, text)| text.is_none()) {
        return Err(unreadable("no page could be read"));
    }
    if pages.iter().filter_map(|(_, text)| text.as_deref()).all(str::is_empty) {
        return Err(TextError::Scan);
    }
    let pages = pages.into_iter().map(|(number, text)| match text {
        None => format!("[Page {number} could not be read.]"),
        Some(text) if text.is_empty() => format!("[Page {number} has no text; it may be a scan.]"),
        Some(text) => text,
    });
    Ok(pages.collect::<Vec<_>>().join("\n\n") + "\n")
}

fn page_text(document: &Document, number: u32) -> Option<String> {
    let read = std::panic::AssertUnwindSafe(|| {
        let mut text = String::new();
        pdf_extract::output_doc_page(document, &mut PlainTextOutput::new(&mut text), number).ok()?;
        Some(text.trim().to_owned())
    });
    std::panic::catch_unwind(read).ok()?
}

/// A page that is its own parent, or a drawing that contains itself, would overflow the parser's
/// stack, and that ends the process.
fn is_finite(document: &Document, page: ObjectId) -> bool {
    let lineage =
        std::iter::successors(document.get_dictionary(page).ok(), |node| child(document, node, b"Parent"));
    let lineage: Vec<&Dictionary> = lineage.take(MAX_NESTING).collect();
    let resources = lineage.iter().find_map(|node| child(document, node, b"Resources"));
    let content = document.get_page_content(page).unwrap_or_default();
    lineage.len() < MAX_NESTING
        && resources.is_none_or(|resources| nests_within(document, &content, resources, MAX_NESTING))
}

fn nests_within(document: &Document, content: &[u8], resources: &Dictionary, levels: usize) -> bool {
    let Some(drawings) = child(document, resources, b"XObject") else { return true };
    let operations = Content::decode(content).map(|content| content.operations).unwrap_or_default();
    let names = operations
        .iter()
        .filter(|step| step.operator == "Do")
        .filter_map(|step| step.operands.first()?.as_name().ok());
    names.filter_map(|name| drawings.get_deref(name, document).and_then(Object::as_stream).ok()).all(
        |drawing| {
            let content = drawing.decompressed_content().unwrap_or_else(|_| drawing.content.clone());
            let resources = child(document, &drawing.dict, b"Resources").unwrap_or(resources);
            levels > 0 && nests_within(document, &content, resources, levels - 1)
        },
    )
}

fn child<'a>(document: &'a Document, parent: &'a Dictionary, key: &[u8]) -> Option<&'a Dictionary> {
    parent.get_deref(key, document).and_then(Object::as_dict).ok()
}

fn unreadable(reason: impl ToString) -> TextError {
    TextError::Unreadable { format: "PDF", reason: reason.to_string() }
}

#[cfg(test)]
mod tests {
    use pdf_extract::{Stream, dictionary};

    use super::*;

    /// One page, which can draw its own content as `/Self`.
    fn pdf(content: &str) -> Vec<u8> {
        let mut document = Document::with_version("1.5");
        let pages = document.new_object_id();
        let content = document.add_object(Stream::new(dictionary! {}, content.into()));
        let font = dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica" };
        let page = document.add_object(dictionary! {
            "Type" => "Page", "Parent" => pages, "Contents" => content,
            "MediaBox" => [0, 0, 595, 842].map(Object::from).to_vec(),
            "Resources" => dictionary! { "Font" => dictionary! { "F" => font }, "XObject" => dictionary! { "Self" => content } },
        });
        document
            .set_object(pages, dictionary! { "Type" => "Pages", "Kids" => vec![page.into()], "Count" => 1 });
        let catalog = document.add_object(dictionary! { "Type" => "Catalog", "Pages" => pages });
        document.trailer.set("Root", catalog);
        let mut bytes = Vec::new();
        document.save_to(&mut bytes).unwrap();
        bytes
    }

    #[test]
    fn a_pdf_gives_its_text_whatever_its_name() {
        let bytes = pdf("BT /F 12 Tf 50 700 Td (Total due: 42) Tj ET");
        assert_eq!(crate::text_of("invoice", &bytes).unwrap(), "Total due: 42\n");
    }

    #[test]
    fn a_pdf_with_no_text_is_called_a_scan() {
        assert_eq!(text(&pdf("0 0 9 9 re f")), Err(TextError::Scan));
    }

    #[test]
    fn a_broken_pdf_is_an_error_and_no_crash() {
        for bytes in [pdf("/Self Do"), pdf("BT /Absent 12 Tf (x) Tj ET"), b"%PDF-1.5 cut short".to_vec()] {
            assert!(matches!(text(&bytes), Err(TextError::Unreadable { .. })));
        }
    }
}
