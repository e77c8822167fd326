//! A condition on what documents mention, as in "only the ones for diesel". The host finds the word itself.

use std::collections::{BTreeSet, HashMap};

use levpro_documents::Cell;
use levpro_documents::table::{Column, ColumnType, Table, find, quoted};
use levpro_prompts::lead::{Field, FieldType, Filter, Plan, Test, is_request_word};

use super::filters::{self, HeldBy, MIN_LETTERS_OF_A_ROOT};
use super::purpose::{is_a_condition, is_surely_a_remark};
use crate::context::{Context, Stop};
use crate::markdown::literal;
use crate::words::{Words, is_ideograph};
use crate::{SURE, subject, text};

const MAX_WORDS_OF_A_LABEL: usize = 2;
const MAX_WORDS_OF_A_VALUE: usize = 4;
/// Of the second opinion on a word, where the message is known to pick some.
const MIN_SHARE_OF_EXPECTED: f32 = 0.2;

/// The message's words that may pick out some of the documents.
pub(super) struct Mentions {
    pub(super) words: Vec<String>,
    /// What stands after a label, or in the result before. Any other word may be in some documents by chance.
    values: Words,
    /// The words of those, as they are spelt.
    spellings: BTreeSet<String>,
    /// What says only what all the documents are.
    names: Words,
}

impl Mentions {
    /// Whether the filter picks by words of which none is a value or a name.
    pub(super) fn has_only_words(&self, cx: &Context, filter: &Filter) -> bool {
        let is_a_name =
            |word: &str| word.starts_with(char::is_uppercase) && !cx.scene.message.starts_with(word);
        let is_plain = |word: &String| {
            !find::months(word).is_empty() || !(self.values.shares_any(&Words::of(word)) || is_a_name(word))
        };
        matches!(&filter.test, Test::Words(words) if words.iter().all(is_plain))
    }

    /// The result before has the names of its fields too.
    pub(super) fn has_a_value(&self, cx: &Context) -> bool {
        let known = cx.previous.iter().flat_map(|job| &job.plan).flat_map(|plan| &plan.fields);
        let fields = Words::of(&Vec::from_iter(known.map(|field| field.name.as_str())).join(" "));
        self.words
            .iter()
            .map(|word| Words::of(word))
            .any(|word| self.values.has_all(&word) && !fields.has_all(&word))
    }
}

pub(super) async fn in_message(cx: &mut Context<'_>, plan: &Plan, message: &str) -> Mentions {
    // Of "the Holt invoices", only the last word is their kind.
    let kinds = plan.kinds.iter().filter_map(|kind| kind.split_whitespace().last());
    let (folder, choices) = (subject::common_folder(&cx.job.documents), choices(plan));
    // A model may give "Holt" itself for their kind. Before the folder's own word, it says which of them.
    let (said, noun) = (Vec::from_iter(message.split_whitespace()), Words::of(subject::folder_name(&folder)));
    let is_before_noun =
        |word: &str| said.windows(2).any(|pair| pair[0] == word && noun.has_all(&Words::of(pair[1])));
    let kinds = kinds.filter(|kind| !is_before_noun(kind));
    let paths = cx.job.tables.iter().chain([&folder]).map(String::as_str);
    let names = Words::of(&Vec::from_iter(paths.chain(kinds)).join(" "));

    let openings = Vec::from_iter(cx.job.documents.iter().filter_map(|path| cx.host.opening(path)));
    let lines = openings.iter().flat_map(|text| text.lines()).filter(|line| !line.starts_with("Subject: "));
    let labelled = lines.filter_map(|line| line.split_once([':', '：']));
    let (labels, values): (BTreeSet<&str>, BTreeSet<&str>) =
        labelled.map(|(label, value)| (label, value.trim())).unzip();
    let short = |texts: BTreeSet<&str>, limit| {
        Vec::from_iter(
            texts.into_iter().filter(|it| it.split_whitespace().count() <= limit).map(str::to_owned),
        )
    };
    let (labels, mut values) = (short(labels, MAX_WORDS_OF_A_LABEL), short(values, MAX_WORDS_OF_A_VALUE));
    // Chinese has no spaces, so there the documents' values show where a word is.
    let unspaced = values.iter().filter(|value| value.contains(is_ideograph) && message.contains(*value));
    let spaced = message.split(|letter: char| !letter.is_alphabetic() || is_ideograph(letter));
    let mut words = Vec::from_iter(spaced.map(str::to_owned).chain(unspaced.cloned()));
    values.extend(cx.previous.filter(|job| job.query.is_some()).map(|_| cells_of_result(cx)));
    let spellings = values.iter().flat_map(|value| value.split(|letter: char| !letter.is_alphabetic()));
    let spellings = BTreeSet::from_iter(spellings.map(str::to_lowercase));
    let (labels, values) = (Words::of(&labels.join(" ")), Words::of(&values.join(" ")));

    let headings = Vec::from_iter(openings.iter().map(|text| Words::of(text::heading(text))));
    let labels_most = |word: &Words| {
        let holders = openings.iter().filter(|text| Words::of(text).has_all(word)).count();
        labels.has_all(word) && !values.has_all(word) && holders * 2 > openings.len()
    };
    let may_pick = |word: &String| {
        let terms = Words::of(word);
        let heads_most = headings.iter().filter(|own| own.shares_any(&terms)).count() * 2 > headings.len();
        // Only some documents spell their month out.
        let is_plain = is_request_word(word) || !find::months(word).is_empty() || terms.is_empty();
        choices.has_all(&terms)
            || !(is_plain || heads_most || names.shares_any(&terms) || labels_most(&terms))
    };
    words.retain(may_pick);
    respell(cx, &mut words, &spellings).await;
    words.retain(may_pick);
    let found = mentions(cx, &words).await;
    let is_telling =
        |(word, found): &(String, Vec<bool>)| is_in_some(found) || choices.has_all(&Words::of(word));
    let words = words.into_iter().zip(found).filter(is_telling).map(|(word, _)| word).collect();
    Mentions { words, values, spellings, names }
}

/// The result before, without the names of its columns and its files, which say nothing of their rows.
fn cells_of_result(cx: &Context) -> String {
    let result = cx.scene.last_result();
    let rows =
        result.strip_prefix('|').and_then(|table| table.split_once('\n')).map_or(result, |(_, rows)| rows);
    let paths = cx.job.documents.iter().map(|path| literal(path)).filter(|path| rows.contains(path));
    paths.fold(rows.to_owned(), |rows, path| rows.replace(&path, ""))
}

/// A word that no document has may be an adjective of a value, as "electrical" is of "electricity".
async fn respell(cx: &mut Context<'_>, words: &mut [String], spellings: &BTreeSet<String>) {
    for (found, word) in mentions(cx, words).await.into_iter().zip(words) {
        let letters = Vec::from_iter(word.to_lowercase().chars());
        let root = String::from_iter(letters.iter().take(MIN_LETTERS_OF_A_ROOT.max(letters.len() / 2)));
        if !word.contains(' ')
            && letters.len() > MIN_LETTERS_OF_A_ROOT + 2
            && !found.contains(&true)
            && let Some(value) = spellings.iter().find(|value| value.starts_with(&root))
        {
            word.clone_from(value);
        }
    }
}

/// The words of the fields that a model judges, and does not copy.
fn choices(plan: &Plan) -> Words {
    let words = plan.fields.iter().filter_map(|field| match &field.kind {
        FieldType::Choice(labels) if labels.iter().any(|label| label == "yes") => Some(field.name.clone()),
        FieldType::Choice(labels) => Some(labels.join(" ")),
        _ => None,
    });
    Words::of(&Vec::from_iter(words).join(" "))
}

/// Keeps of the filters' words those that tell the documents apart, and makes them the job's keywords. Returns whether
/// it took out one that was made up.
pub(super) async fn settle(
    cx: &mut Context<'_>,
    plan: &Plan,
    Mentions { values, spellings, names, .. }: &Mentions,
    filters: &mut Vec<Filter>,
    picks_some: bool,
) -> Result<bool, Stop> {
    for filter in filters.iter_mut() {
        if let Test::Words(words) = &mut filter.test {
            respell(cx, words, spellings).await;
            keep_values(words, values);
        }
    }
    let phrases = filters.iter().flat_map(words_of);
    let words = Vec::from_iter(phrases.flat_map(|phrase| filters::readings(phrase)).map(str::to_owned));
    let mut found =
        HashMap::<String, Vec<bool>>::from_iter(words.iter().cloned().zip(mentions(cx, &words).await));
    let (choices, least) = (choices(plan), if picks_some { MIN_SHARE_OF_EXPECTED } else { SURE });
    for word in &words {
        let terms = Words::of(word);
        let is_a_name = word.starts_with(char::is_uppercase) && !cx.scene.message.starts_with(word);
        // "By vehicle" means them all, though only some have that label.
        let names_a_field = |field: &Field| match field.kind {
            FieldType::Choice(_) => false,
            FieldType::Number if field.meaning.contains("number of") => {
                Words::of(&format!("{} {}", field.name, field.meaning)).has_all(&terms)
            }
            _ => Words::of(&field.name).has_all(&terms),
        };
        let is_a_label = plan.fields.iter().any(names_a_field) && !values.has_all(&terms);
        let is_by_chance = is_in_some(&found[word])
            && match (names.has_all(&terms) || is_a_label, values.has_all(&terms)) {
                (true, _) => true,
                // A colleague's name may be a value too, as of who took the order.
                (_, true) => word.starts_with(char::is_uppercase) && is_surely_a_remark(cx, word).await?,
                _ => !is_a_condition(cx, word, is_a_name, least).await?,
            };
        if is_by_chance {
            found.entry(word.clone()).or_default().fill(true);
        }
    }
    let has_lost = filters::keep_found(cx, filters, |_, phrase| {
        let is_telling = |word: &&str| choices.has_all(&Words::of(word)) || is_in_some(&found[*word]);
        let is_in_all = |word: &str| {
            names.has_all(&Words::of(word)) || plan.field(word).is_some() || found[word].contains(&true)
        };
        match filters::readings(phrase).find(is_telling) {
            Some(word) => HeldBy::Some(word.to_owned()),
            None if is_in_all(phrase) || filters::readings(phrase).skip(1).any(is_in_all) => HeldBy::All,
            None => HeldBy::None,
        }
    })?;
    for word in filters.iter().flat_map(words_of) {
        if !choices.has_all(&Words::of(word)) && !cx.job.keywords.contains(word) {
            cx.job.keywords.push(word.clone());
        }
    }
    Ok(has_lost)
}

/// Of "rated poor", only some of those that are poor have the first word. Beside a value, any other is such a word.
fn keep_values(phrases: &mut Vec<String>, values: &Words) {
    let of_phrase = |phrase: &String| {
        Vec::from_iter(phrase.split([' ', ',']).filter(|word| values.has_all(&Words::of(word)))).join(" ")
    };
    let own = Vec::from_iter(phrases.iter().map(of_phrase).filter(|own| !own.is_empty()));
    if !own.is_empty() {
        // A name may stand only in the running text, or be one that no document has.
        phrases.retain(|phrase| of_phrase(phrase).is_empty() && phrase.starts_with(char::is_uppercase));
        phrases.extend(own);
    }
}

fn words_of(filter: &Filter) -> &[String] {
    match &filter.test {
        Test::Words(words) => words,
        _ => &[],
    }
}

fn is_in_some(found: &[bool]) -> bool {
    found.contains(&true) && found.contains(&false)
}

fn column_for(cx: &Context, keyword: &str) -> String {
    t!(cx.language, "column-mentions", word = keyword)
}

/// Adds a column of yes and no for each keyword, unless a column of text has it for the same documents.
pub(in crate::operations::query) async fn mark(cx: &mut Context<'_>, table: &mut Table, file_column: &str) {
    let keywords = cx.job.keywords.clone();
    for (keyword, found) in keywords.iter().zip(mentions(cx, &keywords).await) {
        let word = Words::of(keyword);
        let holds = |column: &Column| {
            let cells =
                column.cells.iter().map(|cell| Words::of(cell.text().unwrap_or_default()).has_all(&word));
            column.name != file_column && cells.eq(found.iter().copied())
        };
        if found.len() == table.row_count() && !table.columns.iter().any(holds) {
            let cells = found.iter().map(|found| Cell::from_text(if *found { "yes" } else { "no" }));
            table.push(Column::of_type(column_for(cx, keyword), ColumnType::Text, cells.collect()));
        }
    }
}

/// Removes the columns that the query has no use for, which would clutter the user's sheet.
pub(in crate::operations::query) fn drop_unused(cx: &mut Context, table: &mut Table, sql: &str) {
    for keyword in std::mem::take(&mut cx.job.keywords) {
        let name = column_for(cx, &keyword);
        if sql.contains(&quoted(&name)) {
            cx.job.keywords.push(keyword);
        } else {
            table.columns.retain(|column| column.name != name);
        }
    }
}

/// For each word, whether each of the job's documents has it.
async fn mentions(cx: &mut Context<'_>, words: &[String]) -> Vec<Vec<bool>> {
    let mut found = vec![Vec::new(); words.len()];
    if words.is_empty() {
        return found;
    }
    for path in &cx.job.documents {
        let own = Words::of(&text::without_addresses(&cx.host.read(path).await.unwrap_or_default()));
        for (found, word) in found.iter_mut().zip(words) {
            found.push(own.has_all(&Words::of(word)));
        }
    }
    found
}
