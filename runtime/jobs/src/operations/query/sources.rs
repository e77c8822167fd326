//! Settles what a question is asked of: tables, many documents, or both.

use levpro_prompts::lead::{Choice, Intent, Plan, Relation, Revision, Role, Saving};
use levpro_search::listing::{Kind, title};

use super::plan;
use super::span::{are_long, document_to_go_through, set_of_question};
use crate::context::{Context, Stop, weigh};
use crate::subject::{self, Candidate, Set, is_document, is_table, may_be_document, still_there};
use crate::words::Words;
use crate::{Job, Reuse, Scene, target};

/// A file that fits a message less well than this is not what the message is about.
pub(super) const MIN_FIT: f32 = 0.15;
/// One that fits this well is on its subject.
const GOOD_FIT: f32 = 0.5;
/// A table's few words fit worse than a text's many.
const TABLE_HANDICAP: f32 = 0.7;
/// A column too many costs some reading, and one too few the whole correction.
const MIN_SHARE_OF_COLUMN: f32 = 0.2;
const MAX_SAMPLED: usize = 10;
/// More rows than this do not all fit in a passage.
const MAX_ROWS_SHOWN: usize = 2;

/// Puts the documents and the tables into the job. Returns what is to be read from the documents, if there are any.
pub(super) async fn settle(cx: &mut Context<'_>) -> Result<Option<Plan>, Stop> {
    if asks_for_code(cx.scene) {
        return Err(Stop::Passed);
    }
    let plan = match cx.previous {
        _ if cx.scene.verdict.intent == Intent::Where && cx.corrected().is_none() => {
            let set = set_of_question(cx).await?.ok_or(Stop::Passed)?;
            Some(documents(cx, Some(&set)).await?)
        }
        Some(previous) if goes_on_with(cx, previous) => follow_up(cx, previous).await?,
        _ if cx.scene.verdict.intent == Intent::Reconcile => to_reconcile(cx).await?,
        _ => first_message(cx).await?,
    };
    cx.job.is_matched |= plan.is_some() && !cx.job.tables.is_empty();
    Ok(plan)
}

fn asks_for_code(scene: &Scene) -> bool {
    let message = scene.message.to_lowercase();
    message
        .split(|letter: char| !letter.is_alphabetic())
        .any(|word| ["python", "pandas", "matplotlib"].contains(&word))
}

fn named(cx: &Context, is_of_kind: fn(&str) -> bool) -> Vec<String> {
    cx.scene.named.iter().filter(|path| is_of_kind(path)).cloned().collect()
}

/// A question on one document, such as a letter that was just translated, is answered from its text.
fn goes_on_with(cx: &Context, previous: &Job) -> bool {
    let has_rows = previous.documents.len() > 1 || previous.plan.is_some() || !previous.tables.is_empty();
    let names_other_documents = named(cx, is_document).iter().any(|path| !previous.documents.contains(path));
    has_rows && previous.operation != crate::Operation::Compare && !names_other_documents
}

async fn follow_up(cx: &mut Context<'_>, previous: &Job) -> Result<Option<Plan>, Stop> {
    let is_reconciling = cx.scene.verdict.intent == Intent::Reconcile;
    cx.job.documents = still_there(cx, previous, &[&previous.documents[..], &previous.unread].concat());
    cx.job.tables = still_there(cx, previous, &previous.tables);
    (cx.job.is_matched, cx.job.has_printed_rows) = (previous.is_matched, previous.has_printed_rows);
    if previous.operation == crate::Operation::Mailing {
        cx.job.documents.clear();
    }

    let is_new = |path: &String| !previous.files().any(|own| own == path);
    let mut new_tables = Vec::from_iter(named(cx, is_table).into_iter().filter(is_new));
    if new_tables.is_empty() && is_reconciling && !previous.is_matched {
        cx.job.outputs.clone_from(&previous.outputs);
        let picked = subject::pick(cx, Role::Lookup, is_table).await;
        cx.job.outputs.clear();
        new_tables.push(picked?.ok_or_else(|| cx.no_such_file())?);
    }
    if !new_tables.is_empty() {
        // A new table takes the place of the one that the rows were matched with, or of the wrong one.
        if previous.is_matched || (cx.relation == Relation::Correction && !is_reconciling) {
            cx.job.tables.pop();
        }
        cx.job.tables.extend(new_tables);
        cx.job.is_matched |= is_reconciling;
    }
    if cx.job.documents.is_empty() {
        return if cx.job.tables.is_empty() { Err(cx.no_such_file()) } else { Ok(None) };
    }

    let is_elsewhere = |set: &Set| {
        (set.is_named(cx) || !set.is_folder())
            && !set.files.iter().any(|path| cx.job.documents.contains(path))
            && !cx.job.tables.iter().any(|path| path.starts_with(&set.name))
    };
    if let Some(other) = subject::sets(cx).into_iter().find(is_elsewhere) {
        let before = Set { name: subject::common_folder(&cx.job.documents), files: cx.job.documents.clone() };
        let mut both = before.candidate(cx);
        both.name = format!("{} + {}", before.name, other.name);
        match subject::among(cx, &[before.candidate(cx), other.candidate(cx), both], Role::Source).await? {
            Some(1) => {
                (cx.job.tables, cx.job.is_matched, cx.previous) = (Vec::new(), false, cx.corrected());
                return documents(cx, Some(&other)).await.map(Some);
            }
            Some(2) => cx.job.documents.extend(other.files),
            _ => {}
        }
    }
    cx.job.keywords.clone_from(&previous.keywords);
    let is_a_new_table = cx.relation == Relation::Next && cx.scene.verdict.intent == Intent::Extract;
    if previous.query.is_some() && !is_reconciling && !is_a_new_table {
        let choice = Choice::revision_of_table(&previous.requests.join(". "), &cx.scene.message);
        let shares = weigh(cx.host, choice, Reuse::Discard).await?;
        let column =
            shares.iter().find(|(it, share)| *it == Revision::Column && *share > MIN_SHARE_OF_COLUMN);
        cx.revision = Some(column.unwrap_or(&shares[0]).0);
    }
    plan::fields(cx, previous.plan.clone().unwrap_or_default()).await.map(Some)
}

/// The rows that are asked for, and the table in which they are to be looked up.
async fn to_reconcile(cx: &mut Context<'_>) -> Result<Option<Plan>, Stop> {
    let mut tables = named(cx, is_table);
    if tables.is_empty() {
        tables.extend(subject::pick(cx, Role::Lookup, is_table).await?);
    }
    if tables.is_empty() {
        tables.extend(table_with_their_names(cx).await?);
    }
    let Some(first) = tables.first().cloned() else { return first_message(cx).await };
    let mut sets = Vec::new();
    if tables.len() == 1 {
        sets = subject::sets(cx);
        let (words, is_settled) =
            (subject::free_words(cx.scene), sets.iter().any(|set| set.is_described(cx)));
        let is_rival = |path: &str| !is_settled || words.has_all(&Words::of(title(path)));
        let rivals = subject::likely(cx, |path| is_table(path) && *path != first && is_rival(path));
        tables.extend(rivals.into_iter().take(2));
    }
    let files = tables.iter().map(|path| Candidate::file(cx, path));
    let candidates = Vec::from_iter(sets.iter().map(|set| set.candidate(cx)).chain(files));
    let chosen = subject::among(cx, &candidates, Role::Rows).await?;
    match chosen.and_then(|chosen| tables.get(chosen.checked_sub(sets.len())?)) {
        Some(rows) if tables.len() > 1 => {
            let other = tables.iter().find(|other| *other != rows).unwrap_or(&first);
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

/// "Which bills are unpaid?" names no statement. It is among the tables that have the bills' own words.
async fn table_with_their_names(cx: &mut Context<'_>) -> Result<Option<String>, Stop> {
    let Some(set) = subject::sets(cx).into_iter().next() else { return Ok(None) };
    let openings =
        Vec::from_iter(set.files.iter().take(MAX_SAMPLED).filter_map(|path| cx.host.opening(path)));
    let words = Words::of(&openings.join(" ")).without_numbers();
    let shared = |path: &String| Words::of(&cx.host.opening(path).unwrap_or_default()).among(&words).len();
    let tables = cx.scene.files.iter().filter(|path| is_table(path));
    let mut ranked =
        Vec::from_iter(tables.map(|path| (shared(path), path)).filter(|(shared, _)| *shared > 1));
    ranked.sort_by_key(|(shared, _)| std::cmp::Reverse(*shared));
    let mut candidates = Vec::from_iter(ranked.iter().take(3).map(|(_, path)| Candidate::file(cx, path)));
    let chosen = subject::among(cx, &candidates, Role::Lookup).await?;
    Ok(chosen.map(|chosen| candidates.swap_remove(chosen).name))
}

async fn first_message(cx: &mut Context<'_>) -> Result<Option<Plan>, Stop> {
    let verdict = cx.scene.verdict;
    let (tables, named_documents) = (named(cx, is_table), named(cx, may_be_document));
    let lists = matches!(verdict.intent, Intent::Extract | Intent::Reconcile)
        || (verdict.intent.changes_files() && names_a_new_sheet(cx.scene));
    if named_documents.len() > 1 && (lists || verdict.intent == Intent::Calculate) {
        (cx.job.documents, cx.job.tables) = (named_documents, tables);
        return plan::fields(cx, Plan::default()).await.map(Some);
    }
    if let ([only], true) = (&named_documents[..], lists && tables.is_empty()) {
        return one_document(cx, only.clone()).await.map(Some);
    }
    if verdict.intent == Intent::Lookup
        && let Some(path) = document_to_go_through(cx).await?
    {
        (cx.job.documents, cx.job.is_guessed) = (vec![path], cx.scene.named.is_empty());
        return Err(Stop::Instead(crate::Operation::Collect));
    }
    if cx.scene.named.len() > tables.len() {
        return Err(Stop::Passed);
    }

    if verdict.intent == Intent::Lookup
        && let Some(set) = set_of_question(cx).await?
    {
        return documents(cx, Some(&set)).await.map(Some);
    }
    let takes_all = lists || verdict.intent == Intent::Calculate;
    let may_be_on_a_set = lists || (tables.is_empty() && (takes_all || verdict.may_span_files));
    let mut sets = if may_be_on_a_set { subject::sets(cx) } else { Vec::new() };
    if may_be_on_a_set && !sets.iter().any(|set| set.is_named(cx)) {
        let has_a_table =
            !tables.is_empty() || best(cx.scene, is_table).is_some_and(|(_, fit)| fit >= GOOD_FIT);
        let mut folders = subject::folders_of_forms(cx);
        folders.retain(|folder| sets.iter().all(|set| set.name != folder.name));
        folders.retain(|folder| (takes_all && !has_a_table) || folder.has_a_best_match(cx));
        sets.extend(folders);
    }
    if !sets.is_empty() || (lists && tables.is_empty()) {
        let mut files = tables.clone();
        if files.is_empty() {
            // A list of a folder that is named is no list of a table that merely has some of its words.
            let is_settled = sets.iter().any(|set| set.is_named(cx) && (lists || set.is_described(cx)));
            let words = subject::free_words(cx.scene);
            let is_rival =
                |path: &str| is_table(path) && (!is_settled || words.has_all(&Words::of(title(path))));
            files.extend(subject::likely(cx, is_rival).into_iter().take(2));
            let is_in_a_set = |path: &String| {
                is_settled || sets.iter().any(|set| set.is_folder() && set.files.contains(path))
            };
            // A sum or a maximum from one document of a set would be wrong. From all, it is only slower.
            let document = best(cx.scene, is_document)
                .filter(|(path, fit)| *fit >= GOOD_FIT && !(takes_all && is_in_a_set(path)));
            files.extend(document.map(|(path, _)| path.clone()));
        }
        let candidates = sets
            .iter()
            .map(|set| set.candidate(cx))
            .chain(files.iter().map(|path| Candidate::file(cx, path)));
        let candidates = Vec::from_iter(candidates);
        let is_only_one = lists && candidates.len() == 1 && sets.len() == 1;
        let chosen =
            if is_only_one { Some(0) } else { subject::among(cx, &candidates, Role::Source).await? };
        match chosen.map(|chosen| (sets.get(chosen), &candidates[chosen].name)) {
            Some((Some(set), _)) => return documents(cx, Some(set)).await.map(Some),
            _ if !tables.is_empty() => {}
            Some((_, path)) if is_table(path) => {
                cx.job.tables.push(path.clone());
                return Ok(None);
            }
            Some((_, path)) if lists => return one_document(cx, path.clone()).await.map(Some),
            Some(_) => return Err(Stop::PassedAs(Intent::Lookup)),
            None if lists => return documents(cx, sets.iter().find(|set| set.is_named(cx))).await.map(Some),
            None => {}
        }
    }

    if !tables.is_empty() || fitting_table(cx.scene).is_some() {
        return self::tables(cx).map(|()| None);
    }
    // A sum with no figures in the message and no text on it can only be over files that are called otherwise.
    let has_no_other_source = verdict.intent == Intent::Calculate
        && !cx.scene.message.contains(char::is_numeric)
        && best(cx.scene, is_document).is_none_or(|(_, fit)| fit < GOOD_FIT);
    if lists || has_no_other_source { documents(cx, None).await.map(Some) } else { Err(Stop::Passed) }
}

/// A spreadsheet of one document has the rows that are printed in it. Any other list of it is one of passages.
async fn one_document(cx: &mut Context<'_>, path: String) -> Result<Plan, Stop> {
    cx.job.documents = vec![path];
    let is_sheet = |readings: &Vec<String>| readings.iter().any(|name| is_table(name));
    let wants_rows = match target::unknown_names(cx.scene).last() {
        Some(readings) => is_sheet(readings),
        None => matches!(target::saving(cx).await?, Saving::As("xlsx" | "csv")),
    };
    if !wants_rows {
        return Err(Stop::Instead(crate::Operation::Collect));
    }
    cx.job.has_printed_rows = true;
    plan::fields(cx, Plan::default()).await
}

/// Takes the tables that are named, or the one that fits. Passes if the message is not for SQL.
pub(super) fn tables(cx: &mut Context) -> Result<(), Stop> {
    cx.job.tables = match &cx.scene.named[..] {
        [] => Vec::from_iter(fitting_table(cx.scene).cloned()),
        _ => named(cx, is_table),
    };
    match cx.job.tables.first() {
        Some(first) if suits_sql(cx.scene, first) && !asks_for_code(cx.scene) => Ok(()),
        _ => Err(Stop::Passed),
    }
}

fn names_a_new_sheet(scene: &Scene) -> bool {
    target::unknown_names(scene).iter().flatten().any(|name| is_table(name))
}

/// Plans what to read, and takes as the subject the folder that was chosen, or else all documents of the plan's kind.
async fn documents(cx: &mut Context<'_>, chosen: Option<&Set>) -> Result<Plan, Stop> {
    if chosen.is_none() && !cx.scene.files.iter().any(|path| is_document(path)) {
        return Err(Stop::Passed);
    }
    let mut plan = plan::kinds(cx).await?;
    if let Some(folder) = chosen.filter(|set| set.is_named(cx)) {
        folder.check_kinds(cx, &mut plan.kinds);
    }
    let paths = subject::members(cx, chosen, &plan.kinds).await?;
    let is_headed =
        |path: &String| subject::is_headed_as(&plan.kinds, path, &cx.host.opening(path).unwrap_or_default());
    let is_guess = !chosen.is_some_and(|set| set.is_named(cx)) && !paths.iter().any(is_headed);
    // Long texts that nothing points to would take minutes to read, and are no forms.
    if is_guess
        && !cx.scene.verdict.intent.changes_files()
        && !wants_a_table(cx.scene)
        && are_long(cx, &paths).await
    {
        return Err(Stop::PassedAs(Intent::Lookup));
    }
    cx.job.documents = paths;
    match cx.scene.verdict.intent {
        _ if !cx.job.documents.is_empty() => plan::fields(cx, plan).await,
        Intent::Extract if joins_tables(cx) => Err(Stop::PassedAs(Intent::Convert)),
        Intent::Extract => Err(Stop::Declined(t!(cx.language, "no-files"))),
        _ => Err(Stop::Passed),
    }
}

fn wants_a_table(scene: &Scene) -> bool {
    scene.verdict.intent == Intent::Extract && !scene.message.contains(['?', '？'])
}

/// A new table out of several that the message describes takes a program.
fn joins_tables(cx: &Context) -> bool {
    let words = subject::free_words(cx.scene);
    let described =
        cx.scene.files.iter().filter(|path| is_table(path) && words.shares_any(&Words::of(title(path))));
    names_a_new_sheet(cx.scene) && described.count() > 1
}

fn best(scene: &Scene, suits: impl Fn(&str) -> bool) -> Option<(&String, f32)> {
    scene.matches.iter().find(|(path, _)| suits(path)).map(|(path, fit)| (path, *fit))
}

/// The table that the message is about without naming it.
fn fitting_table(scene: &Scene) -> Option<&String> {
    let (path, fit) = best(scene, is_table)?;
    let other_fit = best(scene, |path| Kind::of(path) != Kind::Table).map_or(0.0, |(_, fit)| fit);
    (fit >= MIN_FIT && fit >= other_fit * TABLE_HANDICAP).then_some(path)
}

/// From a few rows, a model would make up a count or a total. A fact in one row it finds sooner in a passage.
fn suits_sql(scene: &Scene, table: &String) -> bool {
    let is_named = scene.named.contains(table);
    let spans_rows = scene.matching_rows > MAX_ROWS_SHOWN
        && scene.matches.first().is_some_and(|(best, fit)| best == table && *fit >= GOOD_FIT);
    match scene.verdict.intent {
        Intent::Lookup => is_named || scene.verdict.may_be_calculation || spans_rows,
        // A question on all the rows sounds like a request for a summary.
        Intent::Summary => scene.verdict.may_be_calculation || (!is_named && scene.message.contains('?')),
        Intent::More => false,
        _ => true,
    }
}
