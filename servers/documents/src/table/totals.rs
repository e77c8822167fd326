//! Finds the rows that total other rows, which a sum would count twice.

use super::number::{DecimalMark, Number};
use crate::Cell;

const WORDS: [&str; 18] = [
    "total",
    "totals",
    "subtotal",
    "sum",
    "итого",
    "итог",
    "всего",
    "gesamt",
    "summe",
    "zwischensumme",
    "gesamtergebnis",
    "totale",
    "totaal",
    "somme",
    "suma",
    "razem",
    "合计",
    "合計",
];
const QUALIFIERS: [&str; 4] = ["grand", "sub", "overall", "общий"];

#[derive(PartialEq, PartialOrd)]
enum Label {
    Other,
    /// As in "Total for May", but also "Total Energies".
    HasWord,
    IsWord,
}

/// Sums of the rows so far, by column.
struct Sums {
    values: Vec<f64>,
    rows: usize,
}

impl Sums {
    fn new(width: usize) -> Self {
        Self { values: vec![0.0; width], rows: 0 }
    }

    fn add(&mut self, numbers: &[Option<f64>]) {
        self.rows += 1;
        for (sum, number) in self.values.iter_mut().zip(numbers) {
            *sum += number.unwrap_or(0.0);
        }
    }

    fn are_in(&self, numbers: &[Option<f64>]) -> bool {
        // Each row may have been rounded to the cent.
        let slack = |sum: f64| (0.005 * self.rows as f64).min(sum.abs() * 1e-3);
        let mut pairs = self.values.iter().zip(numbers);
        pairs.any(|(sum, number)| {
            *sum != 0.0 && number.is_some_and(|number| (number - sum).abs() <= slack(*sum))
        })
    }
}

/// Whether each row is a total. `marks` holds each column's decimal mark.
pub(super) fn find(rows: &[Vec<Cell>], marks: &[DecimalMark]) -> Vec<bool> {
    let (mut whole, mut section) = (Sums::new(marks.len()), Sums::new(marks.len()));
    let (mut totals, mut rows_with_words) = (Vec::with_capacity(rows.len()), 0);
    for row in rows {
        let numbers: Vec<_> =
            row.iter().zip(marks).map(|(cell, mark)| Number::of(cell)?.value(*mark)).collect();
        let words: Vec<&str> = row
            .iter()
            .zip(&numbers)
            .filter_map(|(cell, number)| {
                cell.text().filter(|text| number.is_none() && !text.starts_with('='))
            })
            .collect();
        let adds_up =
            |least: usize| [&whole, &section].iter().any(|sums| sums.rows >= least && sums.are_in(&numbers));
        let has = |wanted: Label| words.iter().any(|text| label(text) >= wanted);
        let is_total = (has(Label::IsWord) && words.len() == 1)
            || (has(Label::HasWord) && adds_up(1))
            || (words.is_empty() && rows_with_words == whole.rows && adds_up(2));
        if is_total {
            section = Sums::new(marks.len());
        } else {
            whole.add(&numbers);
            section.add(&numbers);
            rows_with_words += usize::from(!words.is_empty());
        }
        totals.push(is_total);
    }
    totals
}

/// Whether a row that is kept may yet be a total, which the user should hear of.
pub(super) fn is_doubtful(row: &[Cell]) -> bool {
    row.iter().filter_map(Cell::text).any(|text| label(text) != Label::Other)
}

fn label(text: &str) -> Label {
    if text.len() > 80 {
        return Label::Other;
    }
    let text = text.to_lowercase();
    let words: Vec<&str> = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty() && !QUALIFIERS.contains(word))
        .collect();
    match words.as_slice() {
        [word] if WORDS.contains(word) => Label::IsWord,
        words if words.iter().any(|word| WORDS.contains(word)) => Label::HasWord,
        _ => Label::Other,
    }
}
