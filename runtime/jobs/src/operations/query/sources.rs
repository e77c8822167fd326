//! Settles what a question is asked of: tables, many documents, or both.

use levpro_prompts::lead::{Intent, Plan, Role, Saving};
use levpro_search::listing::{Kind, split_path, title};

use super::span::{are_long, described_document, document_to_go_through, set_of_question};
use super::{follow_up, plan, sides};
use crate::context::{Context, Stop};
use crate::operations::is_asked_about;
use crate::subject::{self, Candidate, Set, is_document, is_table, may_be_document, names_forms};
use crate::words::Words;
use crate::{Operation, Scene, target};

/// A file that fits a message less well than this is not what the message is about.
pub(super) const MIN_FIT: f32 = 0.15;
/// One that fits this well is on its subject.
const GOOD_FIT: f32 = 0.5;
/// A table's few words fit worse than a text's many.
const TABLE_HANDICAP: f32 = 0.7;
/// More rows than this do not all fit in a passage.
const MAX_ROWS_SHOWN: usize = 2;

/// Puts the documents and the tables into the job. Returns what is to be read from the documents, if there are any.
pub(super) async fn settle(cx: &mut Context<'_>) -> Result<Option<Plan>, Stop> {
    if asks_for_code(cx.scene) {
        return Err(Stop::Passed);
    }
    let plan = match cx.previous {
        _ if cx.scene.verdict.intent == Intent::Where && cx.corrected().is_none() && !is_on_result(cx) => {
            let set = set_of_question(cx).await?.ok_or(Stop::Passed)?;
            Some(documents(cx, Some(&set)).await?)
        }
        Some(previous) if is_asked_about(cx, previous) && !wants_a_table(cx.scene) => {
            return Err(Stop::Instead(Operation::Summarise));
        }
        Some(previous) if follow_up::goes_on_with(cx, previous) => follow_up::settle(cx, previous).await?,
        // A question that names both a table and a folder of forms is on how they agree.
        _ if cx.scene.verdict.intent == Intent::Lookup
            && named(cx, is_table).len() == 1
            && names_forms(cx) =>
        {
            sides::settle(cx).await?
        }
        _ if cx.scene.verdict.intent == Intent::Reconcile => sides::settle(cx).await?,
        _ => first_message(cx).await?,
    };
    cx.job.is_matched |= plan.is_some() && !cx.job.tables.is_empty();
    Ok(plan)
}

/// As "show me those" is.
fn is_on_result(cx: &Context) -> bool {
    cx.previous.is_some_and(|job| {
        job.operation == Operation::Query && job.plan.is_some() && !subject::has_own_topic(cx, job)
    })
}

fn asks_for_code(scene: &Scene) -> bool {
    let message = scene.message.to_lowercase();
    message
        .split(|letter: char| !letter.is_alphabetic())
        .any(|word| ["python", "pandas", "matplotlib"].contains(&word))
}

pub(super) fn named(cx: &Context, is_of_kind: fn(&str) -> bool) -> Vec<String> {
    cx.scene.named.iter().filter(|path| is_of_kind(path)).cloned().collect()
}

pub(super) async fn first_message(cx: &mut Context<'_>) -> Result<Option<Plan>, Stop> {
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
        return Err(Stop::Instead(Operation::Collect));
    }
    // A document becomes a spreadsheet by the rows that are printed in it.
    if verdict.intent == Intent::Convert
        && let Some((path, _)) = cx.scene.matches.first().filter(|(path, _)| is_document(path))
        && (cx.scene.named == [path.clone()]
            || subject::free_words(cx.scene).has_all(&Words::of(title(path))))
        && target::saving(cx).await? == Saving::As("xlsx")
    {
        return one_document(cx, path.clone()).await.map(Some);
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
    // A question that describes one document is not on a folder that nothing points to.
    let has_a_document = !lists && described_document(cx).is_some();
    let may_be_on_a_set = lists || (tables.is_empty() && (takes_all || verdict.may_span_files));
    let mut sets = if may_be_on_a_set { subject::sets(cx) } else { Vec::new() };
    if may_be_on_a_set && !sets.iter().any(|set| set.is_named(cx) || (set.is_folder() && set.is_of_forms(cx)))
    {
        let has_a_table =
            !tables.is_empty() || best(cx.scene, is_table).is_some_and(|(_, fit)| fit >= GOOD_FIT);
        let mut folders = subject::folders_of_forms(cx);
        folders.retain(|folder| sets.iter().all(|set| set.name != folder.name));
        folders
            .retain(|folder| (takes_all && !has_a_table && !has_a_document) || folder.has_a_best_match(cx));
        sets.extend(folders);
    }
    drop_by_chance(cx, &mut sets);
    if !sets.is_empty() || (lists && tables.is_empty()) {
        let mut files = tables.clone();
        if files.is_empty() {
            // A list of a folder that is named is no list of a table that merely has some of its words.
            let is_settled = sets.iter().any(|set| set.is_named(cx) && (lists || set.is_of_forms(cx)));
            let words = subject::free_words(cx.scene);
            // In "the referrals with their owner", what comes second is a column.
            let place = |name: &str| words.position_of(&Words::of(name));
            let first_set = sets.iter().filter_map(|set| place(subject::folder_name(&set.name))).min();
            let comes_first = |at: usize| first_set.is_none_or(|first| at <= first);
            let is_rival =
                |path: &str| is_table(path) && (!is_settled || place(title(path)).is_some_and(comes_first));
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
        && !has_a_document
        && !cx.scene.message.contains(char::is_numeric)
        && best(cx.scene, is_document).is_none_or(|(_, fit)| fit < GOOD_FIT);
    if lists || has_no_other_source { documents(cx, None).await.map(Some) } else { Err(Stop::Passed) }
}

/// A folder of odds and ends may have one word of any message. A model would take it, though another has several.
fn drop_by_chance(cx: &Context, sets: &mut Vec<Set>) {
    let words = subject::free_words(cx.scene);
    let held = |name: &str| words.among(&Words::of(name).without_numbers()).len();
    let is_spelled = |path: &&String| {
        cx.scene.named.contains(path) || (words.has_all(&Words::of(title(path))) && held(title(path)) > 1)
    };
    let tables = cx.scene.files.iter().filter(|path| is_table(path)).filter(is_spelled).count();
    if tables > 1 || sets.iter().any(|set| held(&set.name) > 1 && set.is_of_forms(cx)) {
        sets.retain(|set| held(&set.name) > 1 || (tables < 2 && set.is_named(cx) && set.is_of_forms(cx)));
    }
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
        return Err(Stop::Instead(Operation::Collect));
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
pub(super) async fn documents(cx: &mut Context<'_>, chosen: Option<&Set>) -> Result<Plan, Stop> {
    if chosen.is_none() && !cx.scene.files.iter().any(|path| is_document(path)) {
        // Its material may also be pasted, or stand in the chat.
        let has_nothing =
            cx.scene.files.is_empty() && cx.scene.named.is_empty() && cx.scene.last_reply.is_empty();
        if has_nothing && wants_a_table(cx.scene) && !cx.scene.message.contains(['\n', ':']) {
            return Err(Stop::Declined(t!(cx.language, "no-folder")));
        }
        return Err(Stop::Passed);
    }
    let mut plan = plan::kinds(cx).await?;
    if let Some(folder) = chosen {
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
    if let ([only], Intent::Extract) = (&paths[..], cx.scene.verdict.intent)
        && chosen.is_none()
    {
        return one_document(cx, only.clone()).await;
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
    scene.verdict.intent == Intent::Extract && !scene.is_question()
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
        Intent::Lookup => {
            is_named || scene.verdict.may_be_calculation || spans_rows || spans_tables(scene, table)
        }
        // A question on all the rows sounds like a request for a summary.
        Intent::Summary => scene.verdict.may_be_calculation || (!is_named && scene.message.contains('?')),
        Intent::More => false,
        _ => true,
    }
}

/// Whether the message speaks of several of the tables beside this one. No passage joins them.
fn spans_tables(scene: &Scene, table: &str) -> bool {
    let words = subject::topic_words(scene);
    let beside =
        scene.files.iter().filter(|path| is_table(path) && split_path(path).0 == split_path(table).0);
    beside.filter(|path| words.has_all(&Words::of(title(path)))).count() > 1
}
