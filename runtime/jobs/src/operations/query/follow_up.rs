//! Settles what a follow-up is asked of: the sources of the job before, and any that it adds.

use levpro_prompts::lead::{Intent, Plan, Relation, Role};

use super::sources::{documents, named};
use super::{lookup, plan};
use crate::Job;
use crate::context::{Context, Stop};
use crate::subject::{self, Set, is_document, is_table, still_there};
use crate::words::Words;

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
        let statement = lookup::settle(cx, &cx.job.documents.clone()).await;
        cx.job.outputs.clear();
        new_tables.push(statement?.ok_or_else(|| cx.no_such_file())?);
    }
    if new_tables.is_empty() && previous.is_matched && cx.relation == Relation::Correction {
        new_tables.extend(previous.tables.last().and_then(|own| subject::table_meant_instead(cx, own)));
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
    match previous.plan.clone() {
        // What else it takes, its view will show.
        Some(known) if !is_reconciling && !previous.has_printed_rows => Ok(Some(known)),
        known => plan::fields(cx, known.unwrap_or_default()).await.map(Some),
    }
}
