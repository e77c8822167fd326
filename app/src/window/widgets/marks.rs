//! Marks the words that a search has found, in whatever selectable text is shown.

use std::ops::Range;

use egui::{Galley, Id, Pos2, Rect, Ui};

use super::text::rects_of;
use crate::window::theme::colors;

#[derive(Clone, Default)]
struct Marks {
    /// As [`fold`] leaves them.
    terms: Vec<Vec<char>>,
    first: Option<Rect>,
}

fn id() -> Id {
    Id::unique("marks")
}

/// Shows `contents` with each word marked that starts as one of the query's does. Returns where the first lies.
pub(crate) fn marking(ui: &mut Ui, query: &str, contents: impl FnOnce(&mut Ui)) -> Option<Rect> {
    let words = query.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let marks = Marks { terms: words.map(fold).collect(), first: None };
    ui.data_mut(|data| data.insert_temp(id(), marks));
    contents(ui);
    ui.data_mut(|data| data.remove_temp::<Marks>(id()))?.first
}

pub(super) fn paint(ui: &Ui, origin: Pos2, galley: &Galley) {
    let Some(mut marks) = ui.data(|data| data.get_temp::<Marks>(id())) else { return };
    for Range { start, end } in matches(&fold(galley.text()), &marks.terms) {
        for rect in rects_of(galley, start, end).map(|rect| rect.translate(origin.to_vec2())) {
            ui.painter().rect_filled(rect, 3, colors(ui).warning.gamma_multiply(0.35));
            marks.first.get_or_insert(rect);
        }
    }
    ui.data_mut(|data| data.insert_temp(id(), marks));
}

/// One letter for each, so that places stay the same.
fn fold(text: &str) -> Vec<char> {
    text.chars()
        .filter_map(|letter| letter.to_lowercase().next())
        .map(|letter| if letter == 'ё' { 'е' } else { letter })
        .collect()
}

fn matches(text: &[char], terms: &[Vec<char>]) -> impl Iterator<Item = Range<usize>> {
    let starts = (0..text.len()).filter(|&at| at == 0 || !text[at - 1].is_alphanumeric());
    starts.filter_map(|at| {
        Some(at..at + terms.iter().filter(|term| text[at..].starts_with(term)).map(Vec::len).max()?)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_starts_of_words_match() {
        assert_eq!(Vec::from_iter(matches(&fold("Ёлка, щёлк «ЕЛЬ»"), &[fold("ел")])), [0..2, 12..14]);
    }
}
