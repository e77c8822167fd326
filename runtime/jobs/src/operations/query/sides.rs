//! Settles the two sides of a match.

use levpro_prompts::lead::{Plan, Role};
use levpro_search::listing::title;

use super::lookup;
use super::sources::{documents, first_message, named};
use crate::Operation;
use crate::context::{Context, Stop};
use crate::subject::{self, Candidate, is_table, names_forms};
use crate::words::Words;

/// The rows that are asked for, and the table in which they are to be looked up.
pub(super) async fn settle(cx: &mut Context<'_>) -> Result<Option<Plan>, Stop> {
    let mut tables = named(cx, is_table);
    if tables.is_empty() {
        let documents = subject::sets(cx).into_iter().next().map(|set| set.files).unwrap_or_default();
        tables.extend(lookup::settle(cx, &documents).await?);
    }
    let Some(first) = tables.first().cloned() else { return first_message(cx).await };
    let mut sets = Vec::new();
    if tables.len() == 1 {
        sets = subject::sets(cx);
        let (words, is_settled) = (subject::free_words(cx.scene), sets.iter().any(|set| set.is_of_forms(cx)));
        let is_named = names_forms(cx);
        let is_rival = |path: &str| !is_named && (!is_settled || words.has_all(&Words::of(title(path))));
        let rivals = subject::likely(cx, |path| is_table(path) && *path != first && is_rival(path));
        tables.extend(rivals.into_iter().take(2));
    }
    let files = tables.iter().map(|path| Candidate::file(cx, path));
    let candidates = Vec::from_iter(sets.iter().map(|set| set.candidate(cx)).chain(files));
    let has_a_choice = sets.len() > 1 || tables.len() > 1;
    let chosen = if has_a_choice { subject::among(cx, &candidates, Role::Rows).await? } else { None };
    match chosen.and_then(|chosen| tables.get(chosen.checked_sub(sets.len())?)) {
        Some(rows) if tables.len() > 1 => {
            let other = tables.iter().find(|other| *other != rows).unwrap_or(&first);
            if are_versions(cx, rows, other) {
                return Err(Stop::Instead(Operation::Compare));
            }
            (cx.job.tables, cx.job.is_matched) = (vec![rows.clone(), other.clone()], true);
            Ok(None)
        }
        _ => {
            cx.job.tables = vec![first];
            let set = chosen.and_then(|chosen| sets.get(chosen)).or(sets.first());
            match documents(cx, set).await {
                // With nothing to match it with, it is a question on that table alone.
                Err(Stop::Passed) => Ok(None),
                plan => plan.map(Some),
            }
        }
    }
}

/// Two price lists are called and headed alike. Matched by amount, an item whose price has changed would be missing.
fn are_versions(cx: &Context, one: &str, other: &str) -> bool {
    let (headings, other_headings) = (subject::headings(cx, one), subject::headings(cx, other));
    let has_figures = cx.host.opening(one).is_some_and(|rows| rows.contains(char::is_numeric));
    has_figures
        && headings.has_all(&other_headings)
        && other_headings.has_all(&headings)
        && Words::of(title(one)).without_numbers().shares_any(&Words::of(title(other)))
}
