//! The text in a file, whatever its encoding or format.

mod docx;
mod encoding;
mod pdf;

pub(crate) use encoding::Charset;

const ZIP: &[u8] = b"PK\x03\x04";

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum TextError {
    #[error("This is a binary file, not text. Only text, PDF and DOCX files can be read as text.")]
    Binary,
    #[error("This PDF has no text layer; it is probably a scan. Run it through OCR first.")]
    Scan,
    #[error("This document is protected by a password. Save a copy without one.")]
    Encrypted,
    #[error("This {format} file is damaged or unusual ({reason}). Save it again, or export it as text.")]
    Unreadable { format: &'static str, reason: String },
}

/// Decodes plain text: UTF-8 or UTF-16 with or without a BOM, else the likeliest legacy encoding.
pub fn decode_text(bytes: &[u8]) -> Result<String, TextError> {
    Charset::detect(bytes).map(|charset| charset.decode(bytes)).ok_or(TextError::Binary)
}

/// The text of a plain file, a PDF or a DOCX. The content decides; the name only breaks ties.
pub fn text_of(file_name: &str, bytes: &[u8]) -> Result<String, TextError> {
    /// The container in which Word keeps an encrypted document.
    const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";
    let is_docx = has_extension(file_name, &["docx"]);
    if is_pdf(file_name, bytes) {
        pdf::text(bytes)
    } else if bytes.starts_with(ZIP) {
        docx::text(bytes).map_err(|error| if is_docx { error } else { TextError::Binary })
    } else if is_docx && bytes.starts_with(COMPOUND_FILE) {
        Err(TextError::Encrypted)
    } else {
        decode_text(bytes)
    }
}

/// Whether [`text_of`] would run a parser.
pub fn is_document(file_name: &str, bytes: &[u8]) -> bool {
    is_pdf(file_name, bytes) || bytes.starts_with(ZIP)
}

/// A PDF can be all ASCII, and its header may follow a little junk.
pub(crate) fn is_pdf(file_name: &str, bytes: &[u8]) -> bool {
    let search = if has_extension(file_name, &["pdf"]) { 1024 } else { 1 };
    bytes.windows(5).take(search).any(|window| window == b"%PDF-")
}

pub(crate) fn has_extension(file_name: &str, extensions: &[&str]) -> bool {
    let own = file_name.rsplit_once('.').map_or("", |(_, extension)| extension);
    extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension))
}
