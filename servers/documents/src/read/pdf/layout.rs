//! Puts the pieces of text on a page in reading order: tables by rows, and columns of prose one after the other.

use std::collections::BTreeMap;
use std::ops::Range;

/// Gaps, as shares of the font's size.
const WORD_GAP: f32 = 0.15;
const CELL_GAP: f32 = 0.8;
const PARAGRAPH_GAP: f32 = 1.8;
const GUTTERS_TRIED: usize = 8;
const MAX_SPLITS: usize = 6;

#[derive(Clone)]
pub(super) struct Piece {
    pub(super) text: String,
    pub(super) x: f32,
    /// The baseline, upwards from the page's foot.
    pub(super) y: f32,
    pub(super) width: f32,
    pub(super) size: f32,
    /// It does not run with the rest of the page, as a stamp in the margin.
    pub(super) is_turned: bool,
}

impl Piece {
    fn end(&self) -> f32 {
        self.x + self.width
    }
}

/// Cells from left to right, at least one.
type Row = Vec<Piece>;

pub(super) fn text(pieces: Vec<Piece>) -> String {
    let (turned, level): (Vec<_>, Vec<_>) = pieces.into_iter().partition(|piece| piece.is_turned);
    let mut lines = Vec::new();
    arrange(&rows(level), MAX_SPLITS, &mut lines);
    lines.extend(turned.into_iter().map(|piece| piece.text));
    lines.dedup_by(|next, kept| next.is_empty() && kept.is_empty());
    lines.join("\n").trim().to_owned()
}

fn rows(mut pieces: Vec<Piece>) -> Vec<Row> {
    pieces.sort_by(|one, other| other.y.total_cmp(&one.y));
    let mut rows: Vec<Row> = Vec::new();
    for piece in pieces {
        match rows.last_mut() {
            Some(row) if row[0].y - piece.y < 0.5 * row[0].size.min(piece.size) => row.push(piece),
            _ => rows.push(vec![piece]),
        }
    }
    rows.into_iter().map(cells).collect()
}

fn cells(mut pieces: Vec<Piece>) -> Row {
    pieces.sort_by(|one, other| one.x.total_cmp(&other.x));
    pieces.dedup_by(|next, kept| next.text == kept.text && next.x - kept.x < WORD_GAP * kept.size);
    let mut groups: Vec<Vec<Piece>> = Vec::new();
    let mut end = f32::MIN;
    for piece in pieces {
        let (gap, reach) = ((piece.x - end) / piece.size, piece.end());
        match groups.last_mut() {
            Some(group) if gap < CELL_GAP => {
                // Text that lies over other text is no part of its word.
                if !(-CELL_GAP..WORD_GAP).contains(&gap) {
                    group.push(Piece { text: " ".to_owned(), ..piece.clone() });
                }
                group.push(piece);
            }
            _ => groups.push(vec![piece]),
        }
        end = end.max(reach);
    }
    groups.iter().map(|group| joined(group)).collect()
}

fn joined(pieces: &[Piece]) -> Piece {
    let mut texts: Vec<&str> = pieces.iter().map(|piece| &*piece.text).collect();
    if is_right_to_left(&texts.concat()) {
        texts.reverse();
        // Numbers and Latin words still run from the left.
        for run in texts.split_mut(|text| text.contains(is_right_to_left_letter)) {
            let has_letters = |text: &&str| text.contains(char::is_alphanumeric);
            if let (Some(first), Some(last)) =
                (run.iter().position(has_letters), run.iter().rposition(has_letters))
            {
                run[first..=last].reverse();
            }
        }
    }
    let end = pieces.iter().map(Piece::end).fold(f32::MIN, f32::max);
    let text = texts.concat().split_whitespace().collect::<Vec<_>>().join(" ");
    Piece { text, width: end - pieces[0].x, ..pieces[0].clone() }
}

fn is_right_to_left_letter(letter: char) -> bool {
    ('\u{590}'..='\u{8ff}').contains(&letter) && letter.is_alphabetic()
}

fn is_right_to_left(text: &str) -> bool {
    text.matches(is_right_to_left_letter).count() * 2 > text.matches(char::is_alphabetic).count()
}

fn arrange(rows: &[Row], splits: usize, lines: &mut Vec<String>) {
    let found = if splits > 0 { columns(rows) } else { None };
    let Some((gutter, run)) = found else {
        return write_rows(rows, lines);
    };
    let mut sides = sides(&rows[run.clone()], gutter);
    if is_right_to_left(&sides[0].iter().flatten().map(|cell| &*cell.text).collect::<String>()) {
        sides.reverse();
    }
    for part in [&rows[..run.start], &sides[0], &sides[1], &rows[run.end..]] {
        arrange(part, splits - 1, lines);
        lines.push(String::new());
    }
}

/// A gutter with prose on both sides, and the longest run of rows that leave it clear.
fn columns(rows: &[Row]) -> Option<(f32, Range<usize>)> {
    let mut starts: BTreeMap<i32, usize> = BTreeMap::new();
    for cell in rows.iter().flatten() {
        *starts.entry(cell.x.round() as i32).or_default() += 1;
    }
    let mut starts: Vec<_> = starts.into_iter().filter(|(_, count)| *count > 1).collect();
    starts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let mut found = Vec::new();
    for gutter in starts.into_iter().take(GUTTERS_TRIED).map(|(start, _)| start as f32 - 2.0) {
        let mut start = 0;
        for run in rows.split(|row| row.iter().any(|cell| cell.x < gutter && cell.end() > gutter)) {
            if sides(run, gutter).iter().all(|side| is_prose(side)) {
                found.push((gutter, start..start + run.len()));
            }
            start += run.len() + 1;
        }
    }
    found.into_iter().rev().max_by_key(|(_, run)| run.len())
}

fn sides(rows: &[Row], gutter: f32) -> [Vec<Row>; 2] {
    [true, false].map(|is_left| {
        let side =
            |row: &Row| row.iter().filter(|cell| (cell.x < gutter) == is_left).cloned().collect::<Row>();
        rows.iter().map(side).filter(|row| !row.is_empty()).collect()
    })
}

/// Sentences that run on from line to line, or many long lines. A table's column has neither.
fn is_prose(rows: &[Row]) -> bool {
    let texts: Vec<&str> = rows.iter().flatten().map(|cell| &*cell.text).collect();
    let total = |count: fn(&str) -> usize| texts.iter().map(|text| count(text)).sum::<usize>();
    let sentences = total(|text| usize::from(text.ends_with(['.', '!', '?']) || text.contains(". ")));
    let words = total(|text| text.split(' ').count());
    let continued = total(|text| usize::from(text.starts_with(char::is_lowercase)));
    let letters = total(|text| text.matches(char::is_alphabetic).count());
    let runs_on =
        rows.len() > 1 && sentences > 0 && words * 2 >= texts.len() * 5 && continued * 4 >= texts.len();
    runs_on || (texts.len() >= 10 && letters >= texts.len() * 28)
}

fn write_rows(rows: &[Row], lines: &mut Vec<String>) {
    let mut above: Option<&Piece> = None;
    for table in rows.chunk_by(|one, next| one.len() > 1 && next.len() > 1) {
        let fullest = table.iter().rev().max_by_key(|row| row.len()).unwrap_or(&table[0]);
        for row in table {
            let is_apart = |above: &Piece| above.y - row[0].y > PARAGRAPH_GAP * above.size.min(row[0].size);
            if above.is_some_and(is_apart) && std::ptr::eq(row, &table[0]) {
                lines.push(String::new());
            }
            above = Some(&row[0]);
            let mut texts =
                in_columns(row, fullest).unwrap_or_else(|| row.iter().map(|cell| &*cell.text).collect());
            if is_right_to_left(&texts.concat()) {
                texts.reverse();
            }
            lines.push(texts.join("\t").trim_end().to_owned());
        }
    }
}

/// The row with its empty cells, so that each value stays under its heading. `None` if it does not fit the table.
fn in_columns<'a>(row: &'a Row, fullest: &Row) -> Option<Vec<&'a str>> {
    let mut texts = Vec::new();
    for cell in row {
        let overlap = |other: &Piece| cell.end().min(other.end()) - cell.x.max(other.x);
        let nearest = (0..fullest.len())
            .max_by(|&one, &other| overlap(&fullest[one]).total_cmp(&overlap(&fullest[other])));
        texts.resize(nearest.filter(|column| *column >= texts.len())?, "");
        texts.push(&*cell.text);
    }
    Some(texts)
}
