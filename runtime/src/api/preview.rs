//! A project's file, as much of it as is worth showing at once.

use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub enum Preview {
    /// The whole text of a plain file, or of a document.
    Text(String),
    Sheets(Vec<SheetPreview>),
    /// In base64.
    Picture(Arc<str>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SheetPreview {
    pub name: String,
    /// Each with its number, from 1. Of a long sheet, the first and those around the marked one.
    pub rows: Vec<(usize, Vec<String>)>,
    pub total_rows: usize,
    /// The number of the row that holds the line which was asked for.
    pub marked: Option<usize>,
}
