//! A condition on what documents mention, as in "only the ones for diesel". The host finds the word itself.

use std::collections::BTreeSet;

use levpro_documents::Cell;
use levpro_documents::table::{Column, ColumnType, Conditions, Table, find, literals, quoted};
use levpro_prompts::lead::{Choice, Intent, Meant, Plan, Revision, is_request_word};

use super::conditions::meant;
use crate::context::{Context, Stop, weigh};
use crate::words::{Words, is_ideograph};
use crate::{Reuse, SURE, VERY_SURE, subject, text};

const MAX_WORDS_OF_A_LABEL: usize = 2;
const MAX_WORDS_OF_A_VALUE: usize = 4;

/// Adds the message's word that picks out some of the documents, if it has one that names no field.
pub(super) async fn settle(cx: &mut Context<'_>, plan: &Plan) -> Result<(), Stop> {
    // Of "the Holt invoices", only the last word is their kind.
    let kinds = plan.kinds.iter().filter_map(|kind| kind.split_whitespace().last());
    let names =
        plan.fields.iter().map(|field| &field.name).chain(&cx.job.tables).map(String::as_str).chain(kinds);
    let openings = Vec::from_iter(cx.job.documents.iter().filter_map(|path| cx.host.opening(path)));
    let labelled =
        openings.iter().flat_map(|text| text.lines()).filter_map(|line| line.split_once([':', '：']));
    let is_short = |text: &&str| text.split_whitespace().count() <= MAX_WORDS_OF_A_LABEL;
    let (labels, values): (Vec<&str>, Vec<&str>) = labelled.unzip();
    let values = values.into_iter().map(str::trim);
    let values =
        BTreeSet::from_iter(values.filter(|it| it.split_whitespace().count() <= MAX_WORDS_OF_A_VALUE));
    let taken = Words::of(&format!(
        "{} {}",
        Vec::from_iter(names.chain(labels.into_iter().filter(is_short))).join(" "),
        subject::common_folder(&cx.job.documents)
    ));
    let spaced = cx.scene.message.split(|letter: char| !letter.is_alphabetic() || is_ideograph(letter));
    // Chinese has no spaces, so there the documents' values show where a word is.
    let unspaced =
        values.iter().filter(|value| value.contains(is_ideograph) && cx.scene.message.contains(**value));
    let mut words = Vec::from_iter(spaced.chain(unspaced.copied()).map(str::to_owned));
    words.retain(|word| {
        // Only some documents spell their month out.
        let is_month = !find::months(word).is_empty();
        !Words::of(word).is_empty()
            && !is_request_word(word)
            && !is_month
            && !taken.shares_any(&Words::of(word))
    });
    // A word of most headings says what they all are.
    let headings = Vec::from_iter(openings.iter().map(|text| Words::of(text::heading(text))));
    let shown = cx.previous.filter(|job| job.query.is_some()).map(|_| cx.scene.last_result());
    let values = Words::of(&Vec::from_iter(values.into_iter().chain(shown)).join(" "));
    words.retain(|word| {
        let (word, is_a_name) = (Words::of(word), word.starts_with(char::is_uppercase));
        let headed = headings.iter().filter(|heading| heading.shares_any(&word)).count();
        headed == 0 || ((is_a_name || cx.previous.is_some()) && headed * 2 < headings.len())
    });
    let found = mentions(cx, &words).await;
    let words = Vec::from_iter(
        words.into_iter().zip(found).filter(|(_, found)| is_in_some(found)).map(|(word, _)| word),
    );
    let choice = Choice::condition(&cx.request(), &words);
    // A model seldom says that there is no such word, and a wrong one would drop rows that are all wanted.
    let least = if cx.revision == Some(Revision::Rows) { SURE } else { VERY_SURE };
    let picked = match weigh(cx.host, choice, Reuse::Discard).await?[0] {
        (Some(chosen), share) if share > least => Some(&words[chosen]),
        _ => None,
    };
    let is_a_value = |word: &&String| values.has_all(&Words::of(word));
    // In a first message, a word that is no label's value may say what they all are. And a model overlooks a value.
    let chosen = match picked.or_else(|| words.iter().find(is_a_value)) {
        Some(word) if picked.is_some() && (cx.previous.is_some() || is_a_value(&word)) => Some(word),
        Some(word) => (meant(cx, word, SURE).await? != Meant::Any).then_some(word),
        None => None,
    };
    // "The town too" asks for a column. "Without diesel" only sounds like that, since diesel is a value.
    let wants_columns = cx.previous.is_some()
        && (cx.revision == Some(Revision::Column) || cx.scene.verdict.intent == Intent::Extract);
    let Some(word) =
        chosen.filter(|word| !wants_columns || cx.revision == Some(Revision::Rows) || is_a_value(word))
    else {
        return Ok(());
    };
    if !cx.job.keywords.contains(word) {
        cx.job.keywords.push(word.clone());
    }
    if cx.revision == Some(Revision::Column) {
        cx.revision = Some(Revision::Rows);
    }
    Ok(())
}

/// Adds the words that a query has sought in vain in a column, if some documents have them elsewhere.
pub(super) async fn add_sought(cx: &mut Context<'_>, sql: &str) -> bool {
    let mut words = Vec::from_iter(literals(sql).into_iter().map(str::to_owned));
    words.retain(|word| word.contains(char::is_alphabetic) && !["yes", "no"].contains(&word.as_str()));
    let found = mentions(cx, &words).await;
    let sought = words
        .into_iter()
        .zip(found)
        .find(|(word, found)| is_in_some(found) && !cx.job.keywords.contains(word));
    sought.map(|(word, _)| cx.job.keywords.push(word)).is_some()
}

fn is_in_some(found: &[bool]) -> bool {
    found.contains(&true) && found.contains(&false)
}

/// Adds a column of yes and no for each keyword, unless a column of text has it for the same documents.
pub(super) async fn mark(cx: &mut Context<'_>, table: &mut Table, file_column: &str) {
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
            let name = t!(cx.language, "column-mentions", word = keyword.as_str());
            table.push(Column::of_type(name, ColumnType::Text, cells.collect()));
        }
    }
}

/// The query with the host's own condition for the message's keyword. A model forgets it, seeks it in the wrong column,
/// or takes one spelling for all.
pub(super) async fn applied(cx: &mut Context<'_>, table: &Table, sql: &str) -> Result<Option<String>, Stop> {
    let message = cx.scene.message.to_lowercase();
    let is_new = |word: &String| cx.previous.is_none_or(|job| !job.keywords.contains(word));
    let is_meant = |word: &&String| is_new(word) || message.contains(&word.to_lowercase());
    let Some(keyword) = cx.job.keywords.iter().rfind(is_meant).cloned() else { return Ok(None) };
    let (word, marks) = (Words::of(&keyword), t!(cx.language, "column-mentions", word = keyword.as_str()));
    let is_on_it = |part: &str| literals(part).iter().any(|value| Words::of(value).has_all(&word));
    let mut conditions = Conditions::of(sql);
    let models = Vec::from_iter(conditions.parts.extract_if(.., |part| is_on_it(part)));
    let is_without = match models[..] {
        _ if sql.contains(&marks) => return Ok(None),
        [] if !is_on_it(sql) => match meant(cx, &keyword, VERY_SURE).await? {
            Meant::Any | Meant::Range => return Ok(None),
            meant => meant == Meant::Without,
        },
        [only] if literals(only).len() == 1 => ["NOT ", "<>", "!="].iter().any(|not| only.contains(not)),
        _ => return Ok(None),
    };
    let has_it = |text: &&str| Words::of(text).has_all(&word);
    let held = table.columns.iter().map(|column| {
        (&column.name, Vec::from_iter(column.cells.iter().filter_map(Cell::text).filter(has_it)))
    });
    // A firm may have the word in its name too.
    let held = held.rev().max_by_key(|(_, texts)| texts.len()).filter(|(_, texts)| !texts.is_empty());
    let (column, texts) = match held {
        Some((name, texts)) if table.columns.iter().all(|column| column.name != marks) => {
            (name, BTreeSet::from_iter(texts))
        }
        _ => (&marks, BTreeSet::from(["yes"])),
    };
    let texts = Vec::from_iter(texts.iter().map(|text| format!("'{}'", text.replace('\'', "''")))).join(", ");
    let own = if is_without {
        format!("coalesce({}, '') NOT IN ({texts})", quoted(column))
    } else {
        format!("{} IN ({texts})", quoted(column))
    };
    conditions.parts.push(&own);
    Ok(Some(conditions.query()))
}

/// Removes the columns that the query has no use for, which would clutter the user's sheet. Returns whether it had any.
pub(super) fn drop_unused(cx: &mut Context, table: &mut Table, sql: &str) -> bool {
    let (language, before) = (cx.language, table.columns.len());
    let name = |keyword: &String| t!(language, "column-mentions", word = keyword.as_str());
    for keyword in cx.job.keywords.extract_if(.., |keyword| !sql.contains(&name(keyword))) {
        table.columns.retain(|column| column.name != name(&keyword));
    }
    table.columns.len() < before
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
