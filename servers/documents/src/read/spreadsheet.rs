//! XLSX, XLS and ODS.

use std::io::Cursor;

use calamine::{Data, Dimensions, ExcelDateTime, Reader, Sheets};
use chrono::Timelike;

use crate::archive::{self, Archive};
use crate::{Cell, ReadError, Sheet, sheet};

/// Sheets are read as a stream, so they may be larger than a text document.
const MAX_XML_MIB: u64 = 256;

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

pub(super) fn sheets(bytes: &[u8]) -> Result<Vec<Sheet>, ReadError> {
    if bytes.starts_with(archive::SIGNATURE) {
        Archive::open(bytes, MAX_XML_MIB)?;
    }
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes))
        .map_err(|_| ReadError::damaged("spreadsheet", "it does not open, or has a password"))?;
    book.sheet_names().into_iter().map(|name| read_sheet(&mut book, name)).collect()
}

pub(super) fn text(sheets: &[Sheet]) -> String {
    let section = |sheet: &Sheet| {
        let mut lines: Vec<String> = sheet.rows.iter().map(sheet::line).collect();
        lines.dedup_by(|next, kept| next.is_empty() && kept.is_empty());
        format!("## {}\n{}\n", sheet.name, lines.join("\n"))
    };
    sheets.iter().map(section).collect::<Vec<_>>().join("\n")
}

fn read_sheet(book: &mut Workbook, name: String) -> Result<Sheet, ReadError> {
    let values = book.worksheet_range(&name).map_err(|error| ReadError::damaged("spreadsheet", error))?;
    let mut rows: Vec<Vec<Cell>> = values.rows().map(|row| row.iter().map(cell).collect()).collect();
    let (top, left) = values.start().unwrap_or_default();
    let place = |(row, column): (u32, u32)| {
        Some((row.checked_sub(top)? as usize, column.checked_sub(left)? as usize))
    };

    // Programs write formulas without their results, and such a cell must not pass for an empty one.
    let formulas = book.worksheet_formula(&name).unwrap_or_default();
    let (first_row, first_column) = formulas.start().unwrap_or_default();
    for (row, column, formula) in formulas.used_cells() {
        let position = (first_row + row as u32, first_column + column as u32);
        if values.get_value(position).is_none_or(|value| *value == Data::Empty)
            && let Some((row, column)) = place(position)
        {
            rows.resize(rows.len().max(row + 1), Vec::new());
            let cells = &mut rows[row];
            cells.resize(cells.len().max(column + 1), Cell::Empty);
            cells[column] = Cell::Text(format!("={formula}"));
        }
    }

    // A label that is merged downwards belongs to each of its rows. A number would then count twice.
    for Dimensions { start, end } in merged_cells(book, &name) {
        let Some((row, column)) = place(start) else { continue };
        let label =
            rows.get(row).and_then(|row| row.get(column)).filter(|cell| cell.text().is_some()).cloned();
        let Some(label) = label else { continue };
        for covered in rows.iter_mut().skip(row + 1).take(end.0.saturating_sub(start.0) as usize) {
            if let Some(cell) = covered.get_mut(column) {
                cell.clone_from(&label);
            }
        }
    }
    Ok(Sheet { name, rows })
}

fn merged_cells(book: &mut Workbook, sheet: &str) -> Vec<Dimensions> {
    match book {
        Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(sheet).unwrap_or_default(),
        Sheets::Xls(book) => book.merge_cells_by_sheet_name(sheet).unwrap_or_default(),
        Sheets::Xlsb(_) | Sheets::Ods(_) => Vec::new(),
    }
}

fn cell(data: &Data) -> Cell {
    match data {
        Data::Empty => Cell::Empty,
        Data::Int(number) => Cell::Number(*number as f64),
        Data::Float(number) => Cell::Number(*number),
        Data::String(text) | Data::DurationIso(text) => Cell::from_text(text),
        Data::DateTimeIso(text) => Cell::Text(text.trim_end_matches("T00:00:00").replace('T', " ")),
        Data::DateTime(time) => time_text(time).map_or(Cell::Number(time.as_f64()), Cell::Text),
        Data::Bool(value) => Cell::Text(value.to_string().to_uppercase()),
        Data::Error(error) => Cell::Text(error.to_string()),
    }
}

fn time_text(time: &ExcelDateTime) -> Option<String> {
    if time.is_duration() || (0.0..1.0).contains(&time.as_f64()) {
        let seconds = (time.as_f64().abs() * 86_400.0).round() as u64;
        let sign = if time.as_f64() < 0.0 { "-" } else { "" };
        return Some(format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60));
    }
    let time = time.as_datetime()?;
    let format = if time.num_seconds_from_midnight() == 0 { "%Y-%m-%d" } else { "%Y-%m-%d %H:%M:%S" };
    Some(time.format(format).to_string())
}

#[cfg(test)]
mod tests {
    use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

    use super::*;

    #[test]
    fn every_sheet_is_read_with_dates_as_dates_and_merged_labels_in_each_row() {
        let mut book = Workbook::new();
        let sheet = book.add_worksheet().set_name("May").unwrap();
        sheet.merge_range(1, 1, 2, 1, "Paint", &Format::new()).unwrap();
        let day = ExcelDateTime::from_ymd(2031, 5, 4).unwrap();
        sheet.write_with_format(1, 2, &day, &Format::new().set_num_format("dd/mm/yy")).unwrap();
        sheet.write(2, 2, 0.1 + 0.2).unwrap();
        book.add_worksheet().set_name("Июнь").unwrap().write(0, 0, 7).unwrap();
        let read = text(&sheets(&book.save_to_buffer().unwrap()).unwrap());
        assert_eq!(read, "## May\nPaint\t2031-05-04\nPaint\t0.3\n\n## Июнь\n7\n");
    }
}
