use serde::{Deserialize, Serialize};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Workspace(#[from] levpro_workspace::Error),
    #[error("{path}: {source}")]
    Read { path: String, source: ReadError },
    /// A request that cannot be met, with its cause and remedy.
    #[error("{0}")]
    Refused(String),
}

/// Why a file has no text to give.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum ReadError {
    #[error("This is a binary file, not text or an office document. Export it as text, PDF or DOCX.")]
    Binary,
    #[error(
        "This PDF has no text layer; it is probably a scan. Install Tesseract, or run it through OCR first."
    )]
    Scan,
    #[error("This document is protected by a password. Save a copy without one.")]
    Encrypted,
    #[error("This {format} file is damaged or unusual ({reason}). Save it again, or export it as text.")]
    Damaged { format: String, reason: String },
    #[error(
        "This document unpacks to more than {limit_mib} MiB. Split it, or export the part that you need."
    )]
    TooLarge { limit_mib: u64 },
    #[error("This is not a table. Use a CSV, TSV, XLSX, XLS or ODS file.")]
    NotTable,
    #[error(
        "This document is damaged, or takes too much time or memory to read. Save it again, split it, or export it as text."
    )]
    Crashed,
    #[error("The document parser did not start: {0}. Try again, or reinstall the program.")]
    NoParser(String),
    #[error("{0} is not a known encoding. Use one like utf-8, windows-1252 or windows-1251.")]
    UnknownEncoding(String),
}

impl ReadError {
    pub(crate) fn damaged(format: &str, reason: impl ToString) -> Self {
        Self::Damaged { format: format.to_owned(), reason: reason.to_string() }
    }

    pub(crate) fn in_file(self, path: &str) -> Error {
        Error::Read { path: path.to_owned(), source: self }
    }
}
