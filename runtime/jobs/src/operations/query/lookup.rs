//! Finds the table in which documents are to be looked up, such as the statement that has paid some bills.

use std::collections::HashSet;

use levpro_documents::table::find;
use levpro_prompts::lead::Role;
use levpro_search::listing::title;

use super::reconcile;
use crate::context::{Context, Stop};
use crate::subject::{self, Candidate, is_table};
use crate::text;
use crate::words::{Words, is_outdone};

const MAX_SAMPLED: usize = 20;
const MAX_TABLES: usize = 100;
const MAX_CANDIDATES: usize = 3;
/// A year's statement is shorter.
const MAX_TOKENS_OF_A_TABLE: usize = 50_000;
/// A shorter term is in any table by chance.
const MIN_LETTERS: usize = 4;

/// What tells one document from the others.
struct Marks {
    terms: HashSet<String>,
    amounts: HashSet<i64>,
}

/// For a message that asks for a match, and spells out no table. What the tables hold outweighs the model's pick by
/// their names, unless the message has more of that one's name.
pub(super) async fn settle(cx: &mut Context<'_>, documents: &[String]) -> Result<Option<String>, Stop> {
    let Some(holder) = holding(cx, documents).await? else {
        return subject::pick(cx, Role::Lookup, is_table).await;
    };
    let said = subject::free_words(cx.scene);
    let held = |path: &str| said.among(&Words::of(title(path)));
    let is_rival = |path: &str| is_table(path) && is_outdone(&held(&holder), &held(path));
    if subject::likely(cx, is_rival).is_empty() {
        return Ok(Some(holder));
    }
    let picked = subject::pick(cx, Role::Lookup, is_table).await?;
    Ok(picked.filter(|path| is_rival(path)).or(Some(holder)))
}

/// A table that has both a word and an amount of some of the documents, or else words of many.
pub(super) async fn holding(cx: &mut Context<'_>, documents: &[String]) -> Result<Option<String>, Stop> {
    let marks = marks(cx, documents);
    if marks.is_empty() {
        return Ok(None);
    }
    // A sheet that was made of them has them all.
    let is_their_sheet = |path: &String| {
        cx.host.opening(path).is_some_and(|rows| documents.iter().any(|document| rows.contains(document)))
    };
    let mut tables = subject::likely(cx, is_table);
    tables.extend(Vec::from_iter(
        cx.scene.files.iter().filter(|it| is_table(it) && !tables.contains(it)).cloned(),
    ));
    tables.truncate(MAX_TABLES);
    tables.retain(|path| !is_their_sheet(path));

    let mut ranked = Vec::new();
    for path in tables {
        let whole = cx.host.read(&path).await.unwrap_or_default();
        let own = Marks::of_table(text::start_of(&whole, MAX_TOKENS_OF_A_TABLE));
        let named = Vec::from_iter(marks.iter().filter(|it| !it.terms.is_disjoint(&own.terms)));
        let paid = named.iter().filter(|it| !it.amounts.is_disjoint(&own.amounts)).count();
        if paid > 0 || named.len() > (marks.len() / 3).max(1) {
            ranked.push((paid, named.len(), path));
        }
    }
    ranked.sort_by(|one, other| other.cmp(one));
    if ranked.first().is_some_and(|(paid, ..)| *paid > 0) {
        ranked.retain(|(paid, ..)| *paid > 0);
    }
    if let [(2.., _, only)] = &ranked[..] {
        return Ok(Some(only.clone()));
    }
    let mut candidates =
        Vec::from_iter(ranked.iter().take(MAX_CANDIDATES).map(|(.., path)| Candidate::file(cx, path)));
    let chosen = subject::among(cx, &candidates, Role::Lookup).await?;
    Ok(chosen.map(|chosen| candidates.swap_remove(chosen).name))
}

/// Without the terms that most of them have.
fn marks(cx: &Context, documents: &[String]) -> Vec<Marks> {
    let openings = documents.iter().take(MAX_SAMPLED).filter_map(|path| cx.host.opening(path));
    let mut marks = Vec::from_iter(openings.map(|text| Marks::of(&text)));
    let holders = |term: &String| marks.iter().filter(|it| it.terms.contains(term)).count();
    let common = marks.iter().flat_map(|it| &it.terms).filter(|term| holders(term) * 2 > marks.len().max(2));
    let common = HashSet::<String>::from_iter(common.cloned());
    for own in &mut marks {
        own.terms.retain(|term| !common.contains(term));
    }
    marks
}

impl Marks {
    fn of(text: &str) -> Self {
        let is_telling = |term: &String| term.len() >= MIN_LETTERS && !term.contains(char::is_numeric);
        // Days and years are figures too.
        let figures = find::figures(text).into_iter().map(|figure| figure.value.abs());
        let amounts =
            figures.filter(|it| it.fract() != 0.0 || (*it > 31.0 && !(1900.0..2100.0).contains(it)));
        Self {
            terms: reconcile::terms(text).into_iter().filter(is_telling).collect(),
            amounts: amounts.map(|amount| (amount * 100.0).round() as i64).collect(),
        }
    }

    /// A comma may part two cells, or the digits of one.
    fn of_table(text: &str) -> Self {
        Self::of(&format!("{text}\n{}", text.replace(',', " | ")))
    }
}
