//! Finds a value by what other documents have: its label, as "Supplier" in "Supplier: Holt", or the same value.

use std::collections::{BTreeSet, HashSet};

use levpro_documents::Cell;
use levpro_prompts::lead::{Field, FieldType};

use super::document::cell_for;
use crate::text;

const SEPARATORS: [&str; 7] = [":", "：", "\t", " | ", " / ", " — ", "... "];
const MAX_WORDS_OF_A_LABEL: usize = 4;

pub(super) struct Labels<'a> {
    field: &'a Field,
    known: HashSet<String>,
    values: BTreeSet<String>,
}

impl<'a> Labels<'a> {
    /// Its own name is one.
    pub(super) fn of(field: &'a Field) -> Self {
        Self {
            field,
            known: HashSet::from([field.name.to_lowercase().replace('_', " ")]),
            values: BTreeSet::new(),
        }
    }

    /// `cell` was read from `source`, and is in no doubt.
    pub(super) fn learn(&mut self, source: &str, cell: &Cell) {
        let holds_it = |value| cell_for(self.field, value, source, &mut None).as_ref() == Some(cell);
        let labels = labelled(source).filter(|(_, value)| holds_it(value)).map(|(label, _)| label);
        self.known.extend(Vec::from_iter(labels));
        self.values.extend(cell.text().filter(|_| self.field.kind == FieldType::Text).map(str::to_owned));
    }

    /// `None` unless just one line has such a label, or else just one of the values stands in it.
    pub(super) fn find(&self, source: &str, currency: &mut Option<String>) -> Option<Cell> {
        let lines = Vec::from_iter(labelled(source).filter(|(label, _)| self.known.contains(label)));
        let values = Vec::from_iter(self.values.iter().filter(|value| text::has_word(source, value)));
        match (&lines[..], &values[..]) {
            ([(_, value)], _) => cell_for(self.field, value, source, currency),
            (_, [value]) => Some(Cell::from_text(value)),
            _ => None,
        }
    }
}

pub(super) fn count(source: &str) -> usize {
    labelled(source).count()
}

/// Each label in lower case, with its value.
fn labelled(source: &str) -> impl Iterator<Item = (String, &str)> {
    source.lines().filter_map(|line| {
        let (label, value) = SEPARATORS.iter().find_map(|separator| line.split_once(separator))?;
        let is_a_label = (1..=MAX_WORDS_OF_A_LABEL).contains(&label.split_whitespace().count());
        is_a_label.then(|| (label.trim_matches([' ', '.']).to_lowercase(), value.trim()))
    })
}
