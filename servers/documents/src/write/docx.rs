//! Word documents, with real headings, lists and tables. Lengths are in twentieths of a point.

use std::collections::HashSet;
use std::io::Cursor;

use docx_rs::{
    AbstractNumbering, BreakType, Docx, Hyperlink, HyperlinkType, IndentLevel, Level, LevelJc, LevelText,
    LineSpacing, NumberFormat, Numbering, NumberingId, PageMargin, Paragraph, Pic, Run, RunFonts,
    SpecialIndentType, Start, Style, StyleType, Table, TableCell, TableCellMargins, TableRow, WidthType,
};

use super::blocks::{self, Block, Marker, Span};

const MARGIN: i32 = 1304;
const TEXT_WIDTH: f32 = 9298.0;
const INDENT: i32 = 400;
/// In half points.
const HEADING_SIZES: [usize; 6] = [36, 30, 26, 24, 22, 22];
/// Of a drawing's size.
const UNITS_PER_POINT: f32 = 12_700.0;
/// The library keeps the lower ids.
const FIRST_LIST_ID: usize = 2;

pub(super) fn write(blocks: &[Block]) -> Result<Vec<u8>, String> {
    let margin = PageMargin::new().top(MARGIN).bottom(MARGIN).left(MARGIN).right(MARGIN);
    let mut document = Docx::new().page_margin(margin).default_size(22).default_fonts(font("Calibri"));
    for (level, size) in (1..).zip(HEADING_SIZES) {
        let style =
            Style::new(format!("Heading{level}"), StyleType::Paragraph).name(format!("heading {level}"));
        document = document.add_style(style.size(size).bold().outline_lvl(level - 1));
    }
    let mut lists = HashSet::new();
    for block in blocks {
        document = match block {
            Block::Heading(level, spans) => {
                let heading = paragraph(spans, false).style(&format!("Heading{level}")).keep_next(true);
                document.add_paragraph(heading.line_spacing(LineSpacing::new().before(240).after(120)))
            }
            Block::Paragraph { indent, marker: Some(marker), spans } => {
                let id = FIRST_LIST_ID + marker.list;
                if lists.insert(id) {
                    document = document
                        .add_abstract_numbering(list(id, *marker, *indent))
                        .add_numbering(Numbering::new(id, id));
                }
                let item = paragraph(spans, false).numbering(NumberingId::new(id), IndentLevel::new(0));
                document.add_paragraph(item.line_spacing(LineSpacing::new().after(80)))
            }
            Block::Paragraph { indent, marker: None, spans } => {
                let text = paragraph(spans, false).indent(Some(INDENT * *indent as i32), None, None, None);
                document.add_paragraph(text.line_spacing(LineSpacing::new().after(160)))
            }
            // Word joins two tables that no paragraph parts.
            Block::Table(rows) => document.add_table(table(rows)).add_paragraph(Paragraph::new()),
            Block::Picture(picture) => {
                let ((width, height), units) =
                    (picture.printed_size(), |points| (points * UNITS_PER_POINT) as u32);
                let drawing = Pic::new_with_dimensions(picture.png.clone(), picture.size.0, picture.size.1);
                let run = Run::new().add_image(drawing.size(units(width), units(height)));
                document
                    .add_paragraph(Paragraph::new().add_run(run).line_spacing(LineSpacing::new().after(160)))
            }
        };
    }
    let mut bytes = Cursor::new(Vec::new());
    document.build().pack(&mut bytes).map_err(|error| error.to_string())?;
    Ok(bytes.into_inner())
}

fn font(name: &str) -> RunFonts {
    RunFonts::new().ascii(name).hi_ansi(name).cs(name)
}

fn list(id: usize, first: Marker, indent: usize) -> AbstractNumbering {
    let (format, text) = if first.number.is_some() { ("decimal", "%1.") } else { ("bullet", "•") };
    let start = Start::new(first.number.unwrap_or(1) as usize);
    let level = Level::new(0, start, NumberFormat::new(format), LevelText::new(text), LevelJc::new("left"));
    AbstractNumbering::new(id).add_level(level.indent(
        Some(INDENT * indent as i32),
        Some(SpecialIndentType::Hanging(INDENT)),
        None,
        None,
    ))
}

fn table(rows: &[Vec<Vec<Span>>]) -> Table {
    let widths: Vec<usize> =
        blocks::column_shares(rows).iter().map(|share| (share * TEXT_WIDTH) as usize).collect();
    let row = |(at, cells): (usize, &Vec<Vec<Span>>)| {
        let cell = |(column, width): (usize, &usize)| {
            let spans = cells.get(column).map_or(&[][..], Vec::as_slice);
            TableCell::new().width(*width, WidthType::Dxa).add_paragraph(paragraph(spans, at == 0))
        };
        TableRow::new(widths.iter().enumerate().map(cell).collect())
    };
    let table = Table::new(rows.iter().enumerate().map(row).collect());
    table
        .set_grid(widths)
        .width(TEXT_WIDTH as usize, WidthType::Dxa)
        .margins(TableCellMargins::new().margin(40, 100, 40, 100))
}

fn paragraph(spans: &[Span], is_bold: bool) -> Paragraph {
    spans.iter().fold(Paragraph::new(), |paragraph, span| {
        let run = if is_bold { run(span).bold() } else { run(span) };
        match &span.style.link {
            Some(address)
                if ["http://", "https://", "mailto:"].iter().any(|start| address.starts_with(start)) =>
            {
                let link = Hyperlink::new(address, HyperlinkType::External);
                paragraph.add_hyperlink(link.add_run(run.color("0563C1").underline("single")))
            }
            _ => paragraph.add_run(run),
        }
    })
}

fn run(Span { text, style }: &Span) -> Run {
    let mut run = Run::new();
    for (at, line) in text.split('\n').enumerate() {
        run = if at > 0 { run.add_break(BreakType::TextWrapping) } else { run }.add_text(line);
    }
    if style.is_bold {
        run = run.bold();
    }
    if style.is_italic {
        run = run.italic();
    }
    if style.is_struck {
        run = run.strike();
    }
    if style.is_code { run.fonts(font("Courier New")) } else { run }
}
