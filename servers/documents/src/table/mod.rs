//! A CSV file or a sheet as one clean table, however it was saved, and SQL on one or several.

mod column;
mod date;
mod delimited;
mod describe;
pub mod find;
mod header;
mod links;
mod note;
mod number;
mod query;
mod report;
mod select;
mod sql;
#[cfg(test)]
mod tests;
mod totals;

use std::collections::HashSet;
use std::mem;
use std::path::Path;

use levpro_workspace::{MAX_FILE_MIB, Workspace};
use unicode_normalization::UnicodeNormalization;

use self::column::Convention;
pub use self::column::{Column, ColumnType};
use self::date::Date;
pub use self::date::DateOrder;
pub use self::describe::{describe, outline};
use self::header::{Header, filled};
pub use self::links::{Link, links};
pub use self::note::Note;
pub use self::number::DecimalMark;
use self::number::Number;
pub use self::query::{Answer, query};
pub use self::select::{Select, literals, names_column};
pub use self::sql::{identifier, quoted, string};
use crate::{Cell, Error, Reader, Sheet, is_document, sheet};

/// SQLite allows 2,000.
const MAX_COLUMNS: usize = 1000;
const MAX_CELLS: usize = 20_000_000;

/// What the caller knows better than a guess.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    pub sheet: Option<String>,
    pub encoding: Option<String>,
    pub decimal: Option<DecimalMark>,
    pub dates: Option<DateOrder>,
}

#[derive(Clone, Debug)]
pub struct Table {
    /// That of its file or its sheet, as SQL can write it bare.
    pub name: String,
    pub columns: Vec<Column>,
    /// What was left out or guessed, which goes with every result.
    notes: Vec<Note>,
}

impl Table {
    /// A file's tables: one, or each sheet that has data. The sheet that `options` names comes first, or else the longest.
    pub fn open(
        reader: &Reader,
        workspace: &Workspace,
        path: &str,
        options: &Options,
    ) -> Result<Vec<Self>, Error> {
        Self::read(reader, path, &workspace.read_bytes(path, MAX_FILE_MIB)?, options)
    }

    pub fn read(reader: &Reader, path: &str, bytes: &[u8], options: &Options) -> Result<Vec<Self>, Error> {
        let refused = |reason: String| Error::Refused(format!("{path}: {reason}"));
        let name = sql::table_name(&Path::new(path).file_stem().unwrap_or_default().to_string_lossy());
        if !is_document(path, bytes) {
            let decoded = reader.text(path, bytes, options.encoding.as_deref())?;
            let mut table = Self::from_text(&decoded.text, options).map_err(refused)?;
            table.notes.extend(decoded.guess.map(|name| {
                let advice = "If letters look wrong, set encoding to another.".to_owned();
                Note::with_advice(format!("The encoding was guessed as {name}."), advice)
            }));
            return Ok(vec![Self { name, ..table }]);
        }
        let mut sheets = reader.sheets(path, bytes)?;
        sheets.retain(|sheet| sheet.rows.iter().any(|row| filled(row) > 0));
        let first = match &options.sheet {
            Some(name) => sheets.iter().position(|sheet| sheet.name.to_lowercase() == name.to_lowercase()),
            // A cover or a summary often comes first.
            None => (0..sheets.len()).rev().max_by_key(|&at| sheets[at].rows.len()),
        };
        let Some(first) = first else {
            let names = Vec::from_iter(sheets.iter().map(|sheet| quoted(&sheet.name))).join(", ");
            return Err(refused(format!(
                "There is no such sheet with data. Those with data are: [{names}]."
            )));
        };
        let first = sheets.remove(first);
        if sheets.is_empty() {
            return Ok(vec![Self { name, ..Self::from_rows(first.rows, None, options).map_err(refused)? }]);
        }
        let mut tables = vec![Self::of_sheet(first, options).map_err(refused)?];
        for sheet in sheets {
            let name = quoted(&sheet.name);
            match Self::of_sheet(sheet, options) {
                Ok(table) => tables.push(table),
                Err(reason) => {
                    tables[0].notes.push(format!("The sheet {name} was left out. {reason}").into())
                }
            }
        }
        Ok(tables)
    }

    fn of_sheet(sheet: Sheet, options: &Options) -> Result<Self, String> {
        let mut table = Self::from_rows(sheet.rows, None, options)?;
        table.name = sql::table_name(&sheet.name);
        table.notes.push(Note::with_advice(
            format!("The sheet {} is one of several in its workbook.", quoted(&sheet.name)),
            "Each is a table, and query_table without sql shows them all.".to_owned(),
        ));
        Ok(table)
    }

    /// A table of values that were gathered one by one, so that no row is taken for a header or a total.
    pub fn of_columns(name: &str, columns: Vec<(String, ColumnType, Vec<Cell>)>) -> Self {
        let mut taken = HashSet::new();
        let column = |(name, kind, cells)| Column::of_type(unique(name, &mut taken), kind, cells);
        Self {
            name: sql::table_name(name),
            columns: columns.into_iter().map(column).collect(),
            notes: Vec::new(),
        }
    }

    /// Adds a column, under a name that no other has.
    pub fn push(&mut self, column: Column) {
        let mut taken = self.columns.iter().map(|column| column.name.to_lowercase()).collect();
        self.columns.push(Column { name: unique(column.name, &mut taken), ..column });
    }

    /// The rows for which `keep` holds.
    pub fn filtered(&self, keep: impl Fn(usize) -> bool) -> Self {
        let mut table = self.clone();
        for column in &mut table.columns {
            let cells = mem::take(&mut column.cells).into_iter().enumerate();
            column.cells = cells.filter(|(row, _)| keep(*row)).map(|(_, cell)| cell).collect();
        }
        table
    }

    /// Reads delimited text. The error is for the user.
    pub fn from_text(text: &str, options: &Options) -> Result<Self, String> {
        let (rows, separator) = delimited::rows(text)?;
        Self::from_rows(rows, Some(separator), options)
    }

    pub fn row_count(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }

    fn from_rows(mut rows: Vec<Vec<Cell>>, separator: Option<u8>, options: &Options) -> Result<Self, String> {
        rows.iter_mut().flatten().for_each(normalise);
        let header = Header::find(&rows).ok_or("It is empty.")?;
        let mut notes = Vec::new();
        note_rows(&mut notes, "Above the header, left out", rows[..header.row].iter());
        let heading = rows.drain(..header.row + usize::from(!header.is_missing)).next_back();
        if header.is_missing {
            notes.push("There is no header, so the columns are numbered.".to_owned());
        }
        note_rows(&mut notes, "Below the table, left out", take_footer(&mut rows, header.names.len()).iter());
        rows.retain(|row| !is_blank(row) && (header.is_missing || Some(row) != heading.as_ref()));
        if rows.split_first().is_some_and(|(first, below)| header::is_units(first, below)) {
            note_rows(&mut notes, "Units, left out", [rows.remove(0)].iter());
        }
        if separator.is_some() && !header.is_missing {
            check_lengths(&rows, header.names.len())?;
        }
        let width = rows.iter().map(Vec::len).max().unwrap_or(0).max(header.names.len());
        if width > MAX_COLUMNS || width * rows.len() > MAX_CELLS {
            return Err(format!("It has more than {MAX_COLUMNS} columns or {MAX_CELLS} cells. Split it."));
        }

        // Semicolons are what spreadsheets write where the comma is the decimal mark.
        let (mark, order) = match separator {
            Some(b';') => (DecimalMark::Comma, DateOrder::DayFirst),
            _ => (DecimalMark::Point, DateOrder::MonthFirst),
        };
        let marks = conventions(&rows, width, options.decimal, mark, |cell| Number::of(cell)?.mark());
        let orders =
            conventions(&rows, width, options.dates, order, |cell| Date::parse(cell.text()?)?.order());
        let mut is_total =
            totals::find(&rows, &marks.iter().map(|mark| mark.get()).collect::<Vec<_>>()).into_iter();
        let (totals, mut rows): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|_| is_total.next() == Some(true));
        note_rows(&mut notes, "Totals, left out", totals.iter());
        let doubtful = rows.last().into_iter().filter(|row| totals::is_doubtful(row));
        note_rows(&mut notes, "Counted, though it may be a total", doubtful);

        let (mut columns, mut taken) = (Vec::new(), HashSet::new());
        for at in 0..width {
            let take = |row: &mut Vec<Cell>| {
                row.get_mut(at).map_or(Cell::Empty, |cell| mem::replace(cell, Cell::Empty))
            };
            let cells: Vec<Cell> = rows.iter_mut().map(take).collect();
            let name = header.names.get(at).filter(|name| !name.is_empty());
            if name.is_some() || filled(&cells) > 0 {
                let name = unique(name.cloned().unwrap_or_else(|| format!("column{}", at + 1)), &mut taken);
                columns.push(Column::new(name, cells, marks[at], orders[at]));
            }
        }
        Ok(Self { name: "t".to_owned(), columns, notes: notes.into_iter().map(Note::from).collect() })
    }
}

/// Numbers the tables that share a name. Only the first may be called `t`.
pub fn name_apart(tables: &mut [Table]) {
    let mut taken = HashSet::new();
    for table in tables {
        table.name = unique(mem::take(&mut table.name), &mut taken).replace(' ', "_");
        taken.extend(["t".to_owned(), table.name.clone()]);
    }
}

/// The rows of delimited text as they stand, for a copy in another format. The error is for the user.
pub(crate) fn delimited_rows(text: &str) -> Result<Vec<Vec<Cell>>, String> {
    delimited::rows(text).map(|(rows, _)| rows)
}

/// Turns into numbers and ISO dates the text that can mean nothing else, so that a spreadsheet can add and sort it.
pub(crate) fn type_plain_values(rows: &mut [Vec<Cell>]) {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let marks = conventions(rows, width, None, DecimalMark::Point, |cell| Number::of(cell)?.mark());
    let orders =
        conventions(rows, width, None, DateOrder::DayFirst, |cell| Date::parse(cell.text()?)?.order());
    for (at, (mark, order)) in marks.into_iter().zip(orders).enumerate() {
        let has_codes = rows.iter().filter_map(|row| row.get(at)?.text()).any(number::is_code);
        for cell in rows.iter_mut().filter_map(|row| row.get_mut(at)) {
            // A plus begins a phone number.
            let Some(text) = cell.text().filter(|text| !has_codes && !text.starts_with('+')) else {
                continue;
            };
            let number = Number::of(cell)
                .filter(|number| number.unit.is_empty() && (mark.is_known() || !number.is_ambiguous()));
            let date = Date::parse(text)
                .filter(|date| !text.contains(':') && (order.is_known() || !date.is_ambiguous()));
            let number = number.and_then(|number| number.value(mark.get())).map(Cell::Number);
            if let Some(value) = number.or_else(|| date?.value(order.get()).map(Cell::Text)) {
                *cell = value;
            }
        }
    }
}

/// Each column's convention: what the caller says, else what the column proves, else the file, else `usual`.
fn conventions<T: Copy + PartialEq>(
    rows: &[Vec<Cell>],
    width: usize,
    stated: Option<T>,
    usual: T,
    proof: impl Fn(&Cell) -> Option<T>,
) -> Vec<Convention<T>> {
    if let Some(stated) = stated {
        return vec![Convention::Known(stated); width];
    }
    let proofs: Vec<Vec<T>> =
        (0..width).map(|at| rows.iter().filter_map(|row| proof(row.get(at)?)).collect()).collect();
    let of_file = Convention::Assumed(usual).given(proofs.iter().flatten().copied());
    proofs.into_iter().map(|own| of_file.given(own.into_iter())).collect()
}

/// One spelling for an accented letter, and plain digits for the wide ones of East Asian keyboards.
fn normalise(cell: &mut Cell) {
    if let Cell::Text(text) = cell
        && !text.is_ascii()
    {
        let is_wide_figure =
            text.contains(|c| ('０'..='９').contains(&c)) && !text.contains(char::is_alphabetic);
        *text = if is_wide_figure { text.nfkc().collect() } else { text.nfc().collect() };
    }
}

/// Empty, or only a line drawn with signs.
fn is_blank(row: &[Cell]) -> bool {
    let is_rule = |text: &str| text.len() > 2 && text.bytes().all(|byte| b"-=_`:+".contains(&byte));
    row.iter().all(|cell| cell.is_empty() || cell.text().is_some_and(is_rule))
}

/// Lone remarks at the end, after a blank row.
fn take_footer(rows: &mut Vec<Vec<Cell>>, width: usize) -> Vec<Vec<Cell>> {
    let is_remark = |row: &[Cell]| filled(row) <= 1 && row.iter().all(|cell| Number::of(cell).is_none());
    let end = rows.iter().rposition(|row| !is_remark(row)).map_or(rows.len(), |last| last + 1);
    let blank = (end..rows.len()).find(|&at| width > 1 && filled(&rows[at]) == 0);
    rows.split_off(blank.unwrap_or(rows.len()))
}

/// A separator that is not quoted shifts the cells after it into the wrong columns.
fn check_lengths(rows: &[Vec<Cell>], width: usize) -> Result<(), String> {
    match rows.iter().find(|row| row.iter().skip(width).any(|cell| !cell.is_empty())) {
        Some(row) => Err(format!(
            "The header has {width} cells, but this row has {}: {}. Put quotation marks around a value that holds the separator.",
            row.len(),
            brief(row)
        )),
        None => Ok(()),
    }
}

fn note_rows<'a>(notes: &mut Vec<String>, what: &str, rows: impl Iterator<Item = &'a Vec<Cell>>) {
    let rows: Vec<_> = rows.filter(|row| filled(row) > 0).collect();
    match rows.as_slice() {
        [] => {}
        [row] => notes.push(format!("{what}: {}", brief(row))),
        [row, more @ ..] => notes.push(format!("{what}: {}, and {} more", brief(row), more.len())),
    }
}

fn brief(row: &[Cell]) -> String {
    format!("{:.100}", sheet::line(row.iter().filter(|cell| !cell.is_empty())).replace('\t', " | "))
}

fn unique(name: String, taken: &mut HashSet<String>) -> String {
    let mut candidate = name.clone();
    for number in 2.. {
        if taken.insert(candidate.to_lowercase()) {
            break;
        }
        candidate = format!("{name} {number}");
    }
    candidate
}
