//! CSV and its kin, with whatever separator.

use std::collections::HashMap;

use crate::Cell;
use crate::table::number::Number;

/// The rarer in ordinary text, the earlier.
const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];
const SAMPLE_RECORDS: usize = 200;

/// The rows, with an empty one for blank lines, and the separator. The error is for the user.
pub(super) fn rows(text: &str) -> Result<(Vec<Vec<Cell>>, u8), String> {
    let declared =
        text.split_once('\n').and_then(|(first, rest)| match first.trim_end_matches('\r').as_bytes() {
            [b's', b'e', b'p', b'=', separator] => Some((*separator, rest)),
            _ => None,
        });
    let (separator, text) = declared.unwrap_or_else(|| (separator_of(text), text));
    let (mut rows, mut last_start) = (Vec::new(), 0);
    for record in reader(text, separator).records() {
        let record = record.map_err(|error| error.to_string())?;
        last_start = record.position().map_or(0, |position| position.byte() as usize);
        if follows_blank_line(text.as_bytes(), last_start) {
            rows.push(Vec::new());
        }
        rows.push(record.iter().map(cell).collect::<Vec<_>>());
    }
    // A quote that never closes takes in the rest of the file as one cell.
    let last = text.get(last_start..).unwrap_or_default().trim();
    if last.contains('\n') && last.matches('"').count() % 2 == 1 {
        let start: String = last.lines().next().unwrap_or_default().chars().take(60).collect();
        return Err(format!(
            "A quotation mark is never closed in the row that begins `{start}`. Close or remove it."
        ));
    }
    Ok((rows, separator))
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

/// The reader passes over blank lines, and leaves the LF of a CRLF to the next record.
fn follows_blank_line(text: &[u8], start: usize) -> bool {
    let (before, rest) = text.split_at(start.min(text.len()));
    let rest = if before.ends_with(b"\r") { rest.strip_prefix(b"\n").unwrap_or(rest) } else { rest };
    rest.starts_with(b"\n") || rest.starts_with(b"\r")
}

/// Exporters write `="007"` to keep a spreadsheet from dropping the zeros.
fn cell(field: &str) -> Cell {
    Cell::from_text(field.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(field))
}

/// The one that splits the most records into the same number of fields.
fn separator_of(text: &str) -> u8 {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty()).take(SAMPLE_RECORDS);
    let has_one_heading =
        lines.next().is_some_and(|first| !first.bytes().any(|byte| SEPARATORS.contains(&byte)));
    // Commas in a lone column of numbers separate nothing.
    if has_one_heading && lines.all(|line| Number::of(&Cell::from_text(line)).is_some()) {
        return b';';
    }
    let agreeing = |separator: &u8| {
        let mut counts: HashMap<usize, usize> = HashMap::new();
        for record in reader(text, *separator).records().take(SAMPLE_RECORDS).flatten() {
            *counts.entry(record.len()).or_default() += 1;
        }
        counts.into_iter().filter(|(fields, _)| *fields > 1).map(|(_, records)| records).max().unwrap_or(0)
    };
    SEPARATORS.into_iter().rev().max_by_key(agreeing).unwrap_or(b',')
}
