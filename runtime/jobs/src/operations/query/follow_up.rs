//! Settles what a follow-up is asked of: the sources of the job before, and any that it adds.

use levpro_documents::table::{Conditions, lists_rows};
use levpro_prompts::lead::{Choice, Intent, Plan, Relation, Revision, Role};

use super::plan;
use super::sources::{documents, named};
use crate::context::{Context, Stop, weigh};
use crate::subject::{self, Set, is_document, is_table, still_there};
use crate::words::Words;
use crate::{Job, Reuse};

/// A column too many costs some reading, and one too few the whole correction.
const MIN_SHARE_OF_COLUMN: f32 = 0.2;

/// A question on one document, such as a letter that was just translated, is answered from its text.
pub(super) fn goes_on_with(cx: &Context, previous: &Job) -> bool {
    let has_rows = previous.documents.len() > 1 || previous.plan.is_some() || !previous.tables.is_empty();
    let names_other_documents = named(cx, is_document).iter().any(|path| !previous.documents.contains(path));
    has_rows && previous.operation != crate::Operation::Compare && !names_other_documents
}

pub(super) async fn settle(cx: &mut Context<'_>, previous: &Job) -> Result<Option<Plan>, Stop> {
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

    // A word that these documents have picks some of them, whatever other files are called by it.
    let held =
        Words::of(&String::from_iter(cx.job.documents.iter().filter_map(|path| cx.host.opening(path))));
    let is_elsewhere = |set: &Set| {
        (set.is_named(cx) || (!set.is_folder() && !held.has(&set.name)))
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
        cx.revision = Some(revision(cx, previous).await?);
    }
    plan::fields(cx, previous.plan.clone().unwrap_or_default()).await.map(Some)
}

async fn revision(cx: &mut Context<'_>, previous: &Job) -> Result<Revision, Stop> {
    if let Some(revision) = cx.revision {
        return Ok(revision);
    }
    let choice = Choice::revision_of_table(&previous.requests.join(". "), &cx.scene.message);
    let shares = weigh(cx.host, choice, Reuse::Discard).await?;
    let column = shares.iter().find(|(it, share)| *it == Revision::Column && *share > MIN_SHARE_OF_COLUMN);
    Ok(column.unwrap_or(&shares[0]).0)
}

/// Whether the message asks for some of the rows of the result before.
pub(super) async fn is_on_rows(cx: &mut Context<'_>) -> Result<bool, Stop> {
    Ok(match cx.corrected().filter(|job| job.query.is_some()) {
        Some(previous) => revision(cx, previous).await? == Revision::Rows,
        None => cx.revision == Some(Revision::Rows),
    })
}

/// A correction changes one thing, but a model writes the whole query anew, and forgets its total or its conditions.
/// Asked for the dearest first, it gives only the dearest.
pub(super) async fn with_the_rest(cx: &mut Context<'_>, sql: &str) -> Result<Option<String>, Stop> {
    let Some((previous, earlier)) = cx.corrected().and_then(|job| Some((job, job.query.as_deref()?))) else {
        return Ok(None);
    };
    let (mut old, mut new) = (Conditions::of(earlier), Conditions::of(sql));
    let asks_for_a_list =
        matches!(cx.scene.verdict.intent, Intent::Extract | Intent::Where | Intent::Collect);
    let has_a_total = !lists_rows(earlier) && !asks_for_a_list;
    if lists_rows(sql)
        && !earlier.contains(" LIMIT ")
        && sql.ends_with(" LIMIT 1")
        && cx.revision == Some(Revision::Order)
    {
        return Ok(sql.strip_suffix(" LIMIT 1").map(str::to_owned));
    }
    if new.parts.is_empty() && !old.parts.is_empty() {
        new.parts = old.parts;
        let keeps_rows = matches!(revision(cx, previous).await?, Revision::Order | Revision::Column);
        Ok(keeps_rows.then(|| new.query()))
    } else if has_a_total && new.parts != old.parts {
        old.parts = new.parts;
        Ok((revision(cx, previous).await? == Revision::Rows).then(|| old.query()))
    } else {
        Ok(None)
    }
}
