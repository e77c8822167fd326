//! Finds a request's words in the cells of a table.

use std::collections::BTreeSet;

use levpro_documents::Cell;
use levpro_documents::table::{Column, ColumnType, Table, quoted, string};
use levpro_prompts::lead::{Filter, is_request_word};
use levpro_search::words::is_cyrillic;

use super::filters::{self, HeldBy};
use crate::context::{Context, Stop};
use crate::words::{Words, is_ideograph};
use crate::{Operation, subject, text};

/// With more spellings, a query is easier to read by the word itself.
const MAX_LISTED_VALUES: usize = 3;
const YES: [&str; 8] = ["yes", "y", "true", "да", "ja", "sí", "oui", "是"];

/// Those that a query can name without their table. A document is not judged by its file's name.
pub(super) fn columns<'a>(cx: &Context, tables: &'a [Table]) -> impl Iterator<Item = &'a Column> + use<'a> {
    let all = move || tables.iter().flat_map(|table| &table.columns);
    let file = cx.job.plan.as_ref().map(|_| t!(cx.language, "column-file"));
    all().filter(move |column| {
        let namesakes = all().filter(|other| other.name.to_lowercase() == column.name.to_lowercase());
        namesakes.count() == 1 && Some(&column.name) != file.as_ref()
    })
}

pub(super) fn column<'a>(cx: &Context, tables: &'a [Table], name: &str) -> Option<&'a Column> {
    columns(cx, tables).find(|column| column.name.to_lowercase() == name.to_lowercase())
}

/// Each different text of a column.
struct Values<'a> {
    column: &'a Column,
    texts: Vec<(&'a str, Words)>,
}

impl<'a> Values<'a> {
    fn of(cx: &Context, tables: &'a [Table]) -> Vec<Self> {
        let values = |column: &'a Column| {
            let texts = BTreeSet::from_iter(column.cells.iter().filter_map(Cell::text));
            Self { column, texts: texts.into_iter().map(|text| (text, Words::of(text))).collect() }
        };
        columns(cx, tables).filter(|column| column.kind == ColumnType::Text).map(values).collect()
    }

    /// Those that have the word.
    fn with(&self, word: &str) -> Vec<&'a str> {
        let (lower, terms) = (word.to_lowercase(), Words::of(word));
        // The stemmer takes some Russian names for verbs, and cuts them shorter than their other forms.
        let has_the_stem =
            |text: &str| terms.terms().count() == 1 && terms.terms().all(|stem| text::has_word(text, stem));
        let has_it = |text: &str| text == lower || (word.contains(is_cyrillic) && has_the_stem(text));
        let held =
            self.texts.iter().filter(|(text, own)| own.has_all(&terms) || has_it(&text.to_lowercase()));
        held.map(|(text, _)| *text).collect()
    }

    fn count_rows(&self, texts: &[&str]) -> usize {
        let texts = BTreeSet::from_iter(texts);
        self.column.cells.iter().filter_map(Cell::text).filter(|text| texts.contains(text)).count()
    }

    fn picks_some(&self, word: &str) -> bool {
        self.answers(word) || (1..self.column.cells.len()).contains(&self.count_rows(&self.with(word)))
    }

    fn has_exactly(&self, word: &str) -> bool {
        self.texts.iter().any(|(text, _)| text.to_lowercase() == word.to_lowercase())
    }

    /// As a column "vegetarian" of yes and no does.
    fn answers(&self, word: &str) -> bool {
        Words::of(&self.column.name).has_all(&Words::of(word)) && !self.yeses().is_empty()
    }

    /// As they are spelt.
    fn yeses(&self) -> Vec<&'a str> {
        self.texts.iter().map(|(text, _)| *text).filter(|text| YES.contains(&&*text.to_lowercase())).collect()
    }
}

/// The column of figures that is called so, if some rows have none of it: letters to those "with a debt" skip them.
fn had_by_some<'a>(cx: &Context, tables: &'a [Table], word: &str) -> Option<&'a Column> {
    let is_lacking = |cell: &Cell| cell.number().is_none_or(|number| number == 0.0);
    columns(cx, tables).find(|column| {
        cx.job.operation == Operation::Mailing
            && column.kind == ColumnType::Number
            && Words::of(&column.name).has_all(&Words::of(word))
            && column.cells.iter().any(is_lacking)
    })
}

/// The message's words that only some rows have.
pub(super) fn in_message(cx: &Context, tables: &[Table]) -> Vec<String> {
    let (values, free) = (Values::of(cx, tables), subject::free_text(cx.scene));
    let spaced = cx.scene.message.split(|letter: char| !letter.is_alphabetic() || is_ideograph(letter));
    let texts = values.iter().flat_map(|values| &values.texts).map(|(text, _)| *text);
    let unspaced = texts.filter(|text| text.contains(is_ideograph));
    let is_telling = |word: &&str| {
        let may_be_a_value =
            |own: &&Values| !is_request_word(word) || own.has_exactly(word) || own.answers(word);
        word.chars().count() > 1
            && free.contains(&word.to_lowercase())
            && (values.iter().filter(may_be_a_value).any(|own| own.picks_some(word))
                || had_by_some(cx, tables, word).is_some())
    };
    spaced.chain(unspaced).filter(is_telling).map(str::to_owned).collect()
}

/// Returns whether it took out a word that was made up.
pub(super) fn settle(cx: &mut Context, tables: &[Table], filters: &mut Vec<Filter>) -> Result<bool, Stop> {
    let values = Values::of(cx, tables);
    let names = tables.iter().flat_map(|table| &table.columns).map(|column| &column.name);
    let names = Words::of(&Vec::from_iter(names.chain(cx.job.files()).cloned()).join(" "));
    filters::keep_found(cx, filters, |cx, phrase| {
        let is_in_some = |word: &&str| {
            values.iter().any(|own| own.picks_some(word)) || had_by_some(cx, tables, word).is_some()
        };
        let is_in_all =
            names.shares_any(&Words::of(phrase)) || values.iter().any(|own| !own.with(phrase).is_empty());
        match filters::readings(phrase).find(is_in_some) {
            Some(word) => HeldBy::Some(word.to_owned()),
            None if is_in_all => HeldBy::All,
            None => HeldBy::None,
        }
    })
}

/// On the column that has the word most often. A firm may have it in its name too.
pub(super) fn condition(cx: &Context, tables: &[Table], word: &str) -> Option<String> {
    if let Some(column) = had_by_some(cx, tables, word) {
        return Some(format!("{} <> 0", quoted(&column.name)));
    }
    let values = Values::of(cx, tables);
    let answering = values.iter().find(|own| own.answers(word)).map(|own| (own, own.yeses()));
    let held = values.iter().rev().map(|own| (own, own.with(word)));
    let (own, texts) = answering.or_else(|| held.max_by_key(|(own, texts)| own.count_rows(texts)))?;
    let (name, lower) = (quoted(&own.column.name), word.to_lowercase());
    let alike = own.texts.iter().map(|(text, _)| *text).filter(|text| text.to_lowercase().contains(&lower));
    Some(match texts[..] {
        [] => format!("{name} = {}", string(word)),
        [only] => format!("{name} = {}", string(only)),
        _ if texts.len() > MAX_LISTED_VALUES
            && alike.eq(texts.iter().copied())
            && !word.contains(['%', '_']) =>
        {
            format!("{name} LIKE {}", string(&format!("%{word}%")))
        }
        _ => format!("{name} IN ({})", Vec::from_iter(texts.into_iter().map(string)).join(", ")),
    })
}
