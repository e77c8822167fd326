//! People's documents: their text, SQL on their tables, charts, and writing DOCX, XLSX and PDF.

mod archive;
pub mod chart;
mod error;
pub mod fonts;
pub mod markdown;
mod parser;
mod read;
mod reader;
mod recognition;
mod sheet;
pub mod table;
pub mod tesseract;
pub mod write;

pub use error::{Error, ReadError};
pub use parser::serve_parser;
pub use read::scan::is_picture;
pub use read::{has_document_name, has_unread_pages, is_document, page_at};
pub use reader::Reader;
pub use recognition::Reading;
pub use sheet::{Cell, Sheet};
