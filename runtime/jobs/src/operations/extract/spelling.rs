//! Gives one value one spelling, whichever document it was read from.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use levpro_documents::Cell;

pub(super) fn unify(cells: &mut [Cell], column: &str) {
    drop_shared_tails(cells, column);
    drop_signers(cells);
    spell_alike(cells);
}

/// "Roof fund" beside "roof" in a column of funds is the same value, with the words that follow it in its document.
/// Those are the column's name, or follow several values.
fn drop_shared_tails(cells: &mut [Cell], column: &str) {
    let texts = BTreeSet::from_iter(cells.iter().filter_map(Cell::text).map(str::to_owned));
    let mut by_tail = BTreeMap::<&str, Vec<&str>>::new();
    for text in &texts {
        let cuts = text.match_indices(' ').map(|(at, _)| text.split_at(at));
        for (head, tail) in cuts.filter(|(head, _)| texts.contains(*head)) {
            by_tail.entry(tail).or_default().push(head);
        }
    }
    by_tail.retain(|tail, heads| heads.len() > 1 || tail.trim().eq_ignore_ascii_case(column));
    for cell in cells {
        if let Cell::Text(text) = cell
            && let Some(tail) = by_tail.keys().find(|tail| text.ends_with(**tail))
        {
            text.truncate(text.len() - tail.len());
        }
    }
}

/// "Accounts, Holt Ltd" beside "Holt Ltd" is the same firm, as a letter of its own is signed.
fn drop_signers(cells: &mut [Cell]) {
    let texts = BTreeSet::from_iter(cells.iter().filter_map(Cell::text).map(str::to_owned));
    for cell in cells {
        if let Some((signer, firm)) = cell.text().and_then(|text| text.split_once(", "))
            && firm.contains(' ')
            && !signer.contains(char::is_numeric)
            && texts.contains(firm)
        {
            *cell = Cell::from_text(firm);
        }
    }
}

/// One firm is "ACME LTD." on one bill and "Acme Ltd" on the next, and would get two rows in a total and two folders.
fn spell_alike(cells: &mut [Cell]) {
    let mut first_spellings = HashMap::new();
    for cell in cells {
        if let Cell::Text(text) = cell {
            let letters =
                String::from_iter(text.chars().filter(|letter| letter.is_alphanumeric())).to_lowercase();
            if !letters.contains(char::is_numeric) {
                *text = first_spellings.entry(letters).or_insert_with(|| text.clone()).clone();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_around_a_value_go_only_if_they_are_its_columns_name_follow_several_or_sign_for_it() {
        let cleaned = |values: &[&str]| {
            let mut cells = Vec::from_iter(values.iter().map(|value| Cell::from_text(value)));
            unify(&mut cells, "fund");
            Vec::from_iter(cells.iter().map(Cell::to_string)).join(", ")
        };
        assert_eq!(cleaned(&["roof", "roof fund", "oil", "oil filter"]), "roof, roof, oil, oil filter");
        assert_eq!(cleaned(&["oil", "oil as sent", "rope", "rope as sent"]), "oil, oil, rope, rope");
        assert_eq!(cleaned(&["Holt Ltd", "Accounts, Holt Ltd"]), "Holt Ltd, Holt Ltd");
    }
}
