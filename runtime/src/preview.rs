//! Reads a file for the window to show.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use levpro_documents::write::Content;
use levpro_documents::{Cell, Sheet};
use levpro_search::listing::Kind;

use crate::attachments::image_type;
use crate::parser::Parser;
use crate::{Error, Preview, SheetPreview};

const MOST_ROWS: usize = 2000;
const MOST_COLUMNS: usize = 100;

pub(crate) async fn of(parser: &Parser, path: &str, bytes: Vec<u8>, line: usize) -> Result<Preview, Error> {
    if image_type(&bytes).is_some() {
        return Ok(Preview::Picture(BASE64_STANDARD.encode(bytes).into()));
    }
    let read = move |reader: &levpro_documents::Reader, path: &str, bytes: &[u8]| {
        let text = || reader.text(path, bytes, None).map(|decoded| decoded.text);
        // A table that cannot be split into cells can still be read.
        let content = (Kind::of(path) == Kind::Table).then(|| Content::of_bytes(reader, path, bytes));
        let Some(Ok((Content::Sheets(sheets), _))) = content else { return text().map(Preview::Text) };
        let wanted = if line > 1 { text()?.lines().nth(line - 1).map(letters) } else { None };
        Ok(Preview::Sheets(sheets.iter().map(|sheet| excerpt(sheet, wanted.as_deref())).collect()))
    };
    parser.read(path, bytes, read).await
}

/// `wanted` is the [`letters`] of a row.
fn excerpt(sheet: &Sheet, wanted: Option<&str>) -> SheetPreview {
    let is_wanted =
        |row: &Vec<Cell>| Some(&*letters(&String::from_iter(row.iter().map(Cell::to_string)))) == wanted;
    let marked =
        wanted.filter(|wanted| !wanted.is_empty()).and_then(|_| sheet.rows.iter().position(is_wanted));
    let skipped = marked.unwrap_or(0).saturating_sub(MOST_ROWS / 2);
    let numbered = (1..).zip(&sheet.rows);
    let shown = numbered.clone().take(1).chain(numbered.skip(1 + skipped).take(MOST_ROWS - 1));
    SheetPreview {
        name: sheet.name.clone(),
        rows: shown
            .map(|(number, row)| (number, row.iter().take(MOST_COLUMNS).map(Cell::to_string).collect()))
            .collect(),
        total_rows: sheet.rows.len(),
        marked: marked.map(|index| index + 1),
    }
}

/// What a row and its line of text have in common, whatever the separators and quotes.
fn letters(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).collect()
}
