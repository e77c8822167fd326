use std::sync::mpsc;
use std::time::Duration;

use pdf_extract::{Document, PlainTextOutput};

use super::TextError;

const TIME_LIMIT: Duration = Duration::from_secs(60);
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
    let pages: Vec<(u32, Option<String>)> =
        document.get_pages().into_keys().map(|number| (number, page_text(&document, number))).collect();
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

fn unreadable(reason: impl ToString) -> TextError {
    TextError::Unreadable { format: "PDF", reason: reason.to_string() }
}
