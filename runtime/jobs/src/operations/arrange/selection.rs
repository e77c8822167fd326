//! Settles which of the subject's files meet the request's condition.

use levpro_documents::table::Table;
use levpro_prompts::lead::{Arrangement, Plan, Relation, Shown, View};
use levpro_search::listing::title;

use super::{files, pattern};
use crate::context::{Context, Stop};
use crate::operations::query;
use crate::words::Words;
use crate::{Operation, subject};

/// Puts the files into the job. Returns the view that picks among them, unless all are meant.
pub(super) async fn settle(cx: &mut Context<'_>, wanted: &mut Arrangement) -> Result<Option<View>, Stop> {
    let picks_some = wanted.is_selective;
    // In "copy the Holt bills", a model overlooks the condition. Only the files show whether there is one.
    wanted.is_selective |= cx.previous.is_none() && cx.scene.named.is_empty() && subject::names_forms(cx);
    let follows_up = files::settle(cx, wanted).await?;
    // "The same for the permits" takes the pattern from the job before, and nothing else.
    if !follows_up && cx.corrected().is_some_and(|job| !job.is_declined) {
        cx.relation = Relation::Next;
    }
    let previous = cx.previous.filter(|job| follows_up && !job.has_printed_rows);
    let known = previous.and_then(|job| job.plan.as_ref());
    let may_pick = wanted.is_selective
        || (known.is_some() && !wanted.is_of_result)
        || (!follows_up && wanted.needs_reading());
    if picks_some || (may_pick && previous.is_some_and(|job| job.is_matched)) {
        settle_lookup_table(cx, wanted);
    }
    let needs_reading = wanted.needs_reading();
    if let Some(known) = known {
        pattern::build_on(known, wanted);
    }

    let mut view = None;
    if may_pick {
        let request = without_destination(cx, wanted);
        view = Some(query::view::of_documents(cx, &mut wanted.plan, &request, picks_some).await?);
    }
    // "The unpaid ones" that were just listed are those, without any that a correction has taken out.
    let means_the_listed = previous.zip(view.as_ref()).is_some_and(|(job, view)| {
        job.operation == Operation::Query && query::view::only_repeats(cx, view, job)
    });
    if means_the_listed {
        (wanted.is_selective, wanted.is_of_result) = (false, true);
        (cx.job.tables, cx.job.is_matched) = (Vec::new(), false);
        files::settle(cx, wanted).await?;
        if !wanted.uses_fields() {
            wanted.plan.fields.clear();
        }
        return Ok(None);
    }
    let view = view.filter(|view| !view.filters.is_empty() || matches!(view.shown, Shown::TopRows { .. }));
    wanted.is_selective = view.is_some();
    match &view {
        // "The paid ones" are not among the unpaid that were just listed.
        Some(view) if follows_up && !picks_some && !view.filters.is_empty() => {
            files::settle(cx, wanted).await?;
        }
        Some(_) => {}
        // "That one" only sounds like a condition.
        None if picks_some && previous.is_some_and(|job| job.listed.len() == 1) && !wanted.uses_fields() => {
            files::settle(cx, &mut Arrangement { plan: Plan::default(), ..wanted.clone() }).await?;
            wanted.plan.fields.clear();
        }
        // A condition that was not understood would send every file to the one folder, or mark them all.
        None if picks_some && !wanted.uses_fields() && earlier_query(cx).is_none() => {
            return Err(Stop::Declined(t!(cx.language, "no-condition")));
        }
        None if !follows_up && wanted.plan.fields.is_empty() && !wanted.has_blanks() => {
            return Err(Stop::Passed);
        }
        None if !needs_reading => wanted.plan.fields.clear(),
        None => {}
    }
    let keeps_condition = picks_some && earlier_query(cx).is_some();
    Ok(view.or(keeps_condition.then_some(View { filters: Vec::new(), shown: Shown::Same })))
}

/// The positions of the documents that the view picks.
pub(super) fn rows(cx: &mut Context, view: &View, table: &Table) -> Result<Vec<usize>, Stop> {
    let select = query::view::rows(cx, view, table, earlier_query(cx))?;
    let rows = query::pick_rows(cx, table, &select)?;
    // "Them" is these from now on.
    cx.job.listed = rows.iter().map(|row| cx.job.documents[*row].clone()).collect();
    cx.job.query = Some(select.to_string());
    Ok(rows)
}

fn earlier_query<'a>(cx: &Context<'a>) -> Option<&'a str> {
    cx.corrected()?.query.as_deref()
}

/// A folder called Overdue, or 2031, is no condition on the files that go there.
fn without_destination(cx: &Context, wanted: &Arrangement) -> String {
    let request =
        if earlier_query(cx).is_some() { cx.scene.message.clone() } else { cx.job.requests.join(". ") };
    let mut folders = wanted.folder.iter().flat_map(|folder| folder.split('/'));
    match folders.next_back().and_then(|folder| request.rsplit_once(folder)) {
        Some((before, after)) => format!("{before}X{after}"),
        None => request,
    }
}

/// Whether a bill is paid stands in a table, and not in the bill, where a model would guess at it.
fn settle_lookup_table(cx: &mut Context, wanted: &mut Arrangement) {
    let words = subject::free_words(cx.scene);
    let is_spoken_of =
        |name: &Words| words.has_all(name) || (cx.scene.verdict.may_be_match && words.shares_any(name));
    let described =
        subject::likely(cx, |path| subject::is_table(path) && is_spoken_of(&Words::of(title(path))));
    let is_output =
        |path: &String| cx.previous.is_some_and(|job| job.outputs.iter().any(|it| it.path == *path));
    let is_kind = |path: &String| Words::of(&wanted.plan.kinds.join(" ")).shares_any(&Words::of(title(path)));
    let named = cx.scene.named.iter().filter(|path| subject::is_table(path));
    let matched = cx.previous.filter(|job| job.is_matched).and_then(|job| job.tables.last());
    let described = described.iter().filter(|path| !is_output(path) && !is_kind(path));
    let Some(path) = named.chain(matched).chain(described).next().cloned() else { return };
    (cx.job.tables, cx.job.is_matched) = (vec![path], true);
    pattern::keep_fields_of_patterns(wanted);
}
