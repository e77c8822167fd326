//! Excel workbooks, in which numbers and dates are what they look like, and text stays text.

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use crate::{Cell, Sheet};

pub(super) fn write(sheets: &[Sheet], has_formulas: bool) -> Result<Vec<u8>, XlsxError> {
    let mut book = Workbook::new();
    let (bold, date) = (Format::new().set_bold(), Format::new().set_num_format("yyyy-mm-dd"));
    let mut names = Vec::new();
    for Sheet { name, rows } in sheets {
        let sheet = book.add_worksheet();
        // Excel is strict about names, and a sheet has a default one.
        if !names.contains(&name.to_lowercase()) && sheet.set_name(name).is_ok() {
            names.push(name.to_lowercase());
        }
        // With no stored result, a formula is calculated when the file is opened.
        sheet.set_formula_result_default("");
        for (row, cells) in (0..).zip(rows) {
            for (column, cell) in (0..=u16::MAX).zip(cells) {
                match cell {
                    Cell::Empty => continue,
                    Cell::Text(text) if has_formulas && text.starts_with('=') => {
                        sheet.write_formula(row, column, text.as_str())
                    }
                    Cell::Text(text) if row == 0 => sheet.write_string_with_format(row, column, text, &bold),
                    Cell::Text(text) => write_text(sheet, row, column, text, &date),
                    Cell::Number(number) => sheet.write_number(row, column, *number),
                }?;
            }
        }
        sheet.set_freeze_panes(1, 0)?.autofit();
    }
    book.save_to_buffer()
}

fn write_text<'a>(
    sheet: &'a mut Worksheet,
    row: u32,
    column: u16,
    text: &str,
    date: &Format,
) -> Result<&'a mut Worksheet, XlsxError> {
    let is_day = text.len() == "2031-02-03".len() && text.parse::<chrono::NaiveDate>().is_ok();
    match is_day.then(|| ExcelDateTime::parse_from_str(text)) {
        Some(Ok(day)) => sheet.write_datetime_with_format(row, column, day, date),
        _ => sheet.write_string(row, column, text),
    }
}
