//! Makes DOCX, XLSX and PDF files from Markdown or rows.

mod blocks;
mod docx;
mod pdf;
mod replace;
mod xlsx;

use levpro_workspace::{MAX_FILE_MIB, Workspace};

use self::blocks::Block;
pub use self::replace::replace_text;
use crate::read::extension;
use crate::{Cell, Error, Reader, Sheet, table};

/// Of text that is laid out on pages: about a thousand of them.
const MAX_PAGED_BYTES: usize = 2 << 20;

pub enum Content {
    Markdown(String),
    /// The first row of each is its header.
    Sheets(Vec<Sheet>),
}

pub enum Passage {
    Markdown(String),
    /// PNG or JPEG.
    Picture(Vec<u8>),
}

#[derive(Clone, Copy)]
pub enum Paged {
    Docx,
    Pdf,
}

impl Content {
    /// What a file holds, for a copy in another format, and a note if its encoding was guessed.
    pub fn of_file(
        reader: &Reader,
        workspace: &Workspace,
        path: &str,
    ) -> Result<(Self, Option<String>), Error> {
        Self::of_bytes(reader, path, &workspace.read_bytes(path, MAX_FILE_MIB)?)
    }

    pub fn of_bytes(reader: &Reader, path: &str, bytes: &[u8]) -> Result<(Self, Option<String>), Error> {
        if matches!(&*extension(path), "xlsx" | "xlsm" | "xls" | "ods") {
            return Ok((Self::Sheets(reader.sheets(path, bytes)?), None));
        }
        let decoded = reader.attachment(path, bytes)?;
        let note = decoded.note();
        let content = match &*extension(path) {
            "csv" | "tsv" => Self::Sheets(vec![delimited(&decoded.text).map_err(Error::Refused)?]),
            _ => Self::Markdown(decoded.text),
        };
        Ok((content, note))
    }

    fn into_blocks(self) -> Result<Vec<Block>, String> {
        let size = match &self {
            Self::Markdown(text) => text.len(),
            Self::Sheets(sheets) => sheets
                .iter()
                .flat_map(|sheet| &sheet.rows)
                .flatten()
                .map(|cell| 20 + cell.text().map_or(0, str::len))
                .sum(),
        };
        if size > MAX_PAGED_BYTES {
            return Err("it would have more than a thousand pages. Split it".into());
        }
        Ok(match self {
            Self::Markdown(text) => blocks::of_markdown(&text),
            Self::Sheets(sheets) => {
                sheets.iter().filter(|sheet| !sheet.rows.is_empty()).map(blocks::of_sheet).collect()
            }
        })
    }

    fn into_sheets(self) -> Result<Vec<Sheet>, String> {
        let mut sheets = match self {
            Self::Sheets(sheets) => sheets,
            Self::Markdown(text) => match blocks::of_markdown(&text) {
                blocks if blocks.iter().any(|block| matches!(block, Block::Table(_))) => sheets_of(&blocks),
                _ => vec![delimited(&text)?],
            },
        };
        for sheet in &mut sheets {
            table::type_plain_values(&mut sheet.rows);
        }
        Ok(sheets)
    }
}

/// Whether [`document`] can make a file of this name.
pub fn is_writable(path: &str) -> bool {
    matches!(&*extension(path), "docx" | "xlsx" | "pdf")
}

/// A file in the format that `path` names. Without `has_formulas`, a cell that starts with `=` is text.
pub fn document(path: &str, content: Content, has_formulas: bool) -> Result<Vec<u8>, Error> {
    let written = match &*extension(path) {
        "docx" => content.into_blocks().and_then(|blocks| docx::write(&blocks)),
        "pdf" => content.into_blocks().and_then(|blocks| pdf::write(&blocks)),
        "xlsx" => content
            .into_sheets()
            .and_then(|sheets| xlsx::write(&sheets, has_formulas).map_err(|error| error.to_string())),
        _ => Err("its name must end in .docx, .xlsx or .pdf. Use write_file for plain text".into()),
    };
    written.map_err(|reason| {
        Error::Refused(format!("{path} was not written: {}.", reason.trim_end_matches('.')))
    })
}

/// The error is a reason, for the user.
pub fn illustrated(format: Paged, passages: Vec<Passage>) -> Result<Vec<u8>, String> {
    let mut blocks = Vec::new();
    for passage in passages {
        match passage {
            Passage::Markdown(text) => blocks::append(&mut blocks, Content::Markdown(text).into_blocks()?),
            // The window shows no such picture either.
            Passage::Picture(bytes) => blocks.extend(blocks::Picture::new(&bytes).map(Block::Picture)),
        }
    }
    match format {
        Paged::Docx => docx::write(&blocks),
        Paged::Pdf => pdf::write(&blocks),
    }
}

fn delimited(text: &str) -> Result<Sheet, String> {
    Ok(Sheet { name: String::new(), rows: table::delimited_rows(text)? })
}

/// A sheet for each table, named by the heading before it. Other text goes below the table that it is near.
fn sheets_of(blocks: &[Block]) -> Vec<Sheet> {
    let cell = |spans: &Vec<blocks::Span>| Cell::from_text(&blocks::plain(spans));
    let (mut sheets, mut name, mut remarks) = (Vec::<Sheet>::new(), String::new(), Vec::new());
    for block in blocks {
        match block {
            Block::Heading(_, spans) => name = format!("{:.31}", blocks::plain(spans)),
            Block::Paragraph { spans, .. } => remarks.extend([Vec::new(), vec![cell(spans)]]),
            Block::Table(rows) => {
                let rows = rows.iter().map(|row| row.iter().map(cell).collect()).collect();
                sheets.push(Sheet { name: std::mem::take(&mut name), rows });
            }
            Block::Picture(_) => {}
        }
        if let Some(sheet) = sheets.last_mut() {
            sheet.rows.append(&mut remarks);
        }
    }
    sheets
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read;

    const LETTER: &str = "# Счёт 7\n\nDear **Ms** Lee & Co,\nsee <below>.\n\n3. Paint\n4. Nails\n\n| Item | Cost |\n|---|---|\n| Glue | 12.5 |\n";

    fn written(name: &str, markdown: &str) -> Result<Vec<u8>, Error> {
        document(name, Content::Markdown(markdown.into()), false)
    }

    #[test]
    fn what_is_written_reads_back() {
        for name in ["a.docx", "a.pdf"] {
            let text = read::text(name, &written(name, LETTER).unwrap()).unwrap().replace('\t', " ");
            for expected in ["Счёт 7", "Lee & Co", "below", "4. Nails", "Glue 12.5"] {
                assert!(text.contains(expected), "{name} lacks {expected}: {text}");
            }
        }
    }

    #[test]
    fn a_long_pdf_loses_no_line_and_a_letter_that_the_font_lacks_is_refused() {
        let lines: String = (1..=150).map(|number| format!("Line {number} ends.\n\n")).collect();
        let text = read::text("a.pdf", &written("a.pdf", &lines).unwrap()).unwrap();
        assert_eq!(text.matches("ends.").count(), 150);
        assert!(written("a.pdf", "Tokyo is 東京").unwrap_err().to_string().contains("no 東"));
    }

    #[test]
    fn only_plain_numbers_and_dates_stop_being_text_in_a_sheet() {
        let bytes =
            written("a.xlsx", "cost;zip;phone;day;note\n1 200,5;00731;+15550100;13.02.2031;=1+1\n").unwrap();
        let text = Cell::from_text;
        let expected =
            [Cell::Number(1200.5), text("00731"), text("+15550100"), text("2031-02-13"), text("=1+1")];
        assert_eq!(read::sheets("a.xlsx", &bytes).unwrap()[0].rows[1], expected);
        let formulas = |bytes: &[u8]| {
            crate::archive::Archive::open(bytes, 1)
                .unwrap()
                .xml("xl/worksheets/sheet1.xml")
                .unwrap()
                .matches("<f>")
                .count()
        };
        assert_eq!(formulas(&bytes), 0);
        assert_eq!(formulas(&document("a.xlsx", Content::Markdown("sum\n=1+1\n".into()), true).unwrap()), 1);
    }

    #[test]
    fn a_phrase_is_replaced_across_runs_and_takes_the_format_of_its_start() {
        let (bytes, count) =
            replace_text("a.docx", &written("a.docx", LETTER).unwrap(), "Ms Lee & Co", "Dr Ng & Son")
                .unwrap();
        let text = read::text("a.docx", &bytes).unwrap();
        assert!(count == 1 && text.contains("Dear Dr Ng & Son,"), "{text}");
        let xml = crate::archive::Archive::open(&bytes, 1).unwrap().xml("word/document.xml").unwrap();
        assert!(xml.split("</w:r>").any(|run| run.contains("Dr Ng") && run.contains("<w:b ")), "{xml}");
        assert!(replace_text("a.docx", &bytes, "Ms Lee", "x").is_err());
    }
}
