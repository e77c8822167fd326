//! A message's label and its view are two opinions on what it wants, and each is the better in some things.

use levpro_prompts::lead::{Effect, Field, FieldType, Filter, Intent, Measure, Relation, Shown, Test, View};

use crate::context::Context;
use crate::words::Words;
use crate::{Operation, subject};

/// Files are moved only if the message's label says so too.
pub(in crate::operations::query) fn is_on_files(cx: &Context, view: &View) -> bool {
    let changes_nothing = view.filters.is_empty() && matches!(view.shown, Shown::Same | Shown::List);
    let is_labelled_so = Operation::of(cx.scene.verdict.intent) == Some(Operation::Arrange);
    if cx.previous.is_none() {
        return view.shown == Shown::Files && cx.scene.verdict.may_be_move && !is_labelled_so;
    }
    cx.corrected().is_some() && is_labelled_so && (view.shown == Shown::Files || changes_nothing)
}

pub(in crate::operations::query) fn weigh_with_label(cx: &mut Context, view: &mut View, follows_up: bool) {
    let verdict = cx.scene.verdict;
    let asks_for_a_list = matches!(verdict.intent, Intent::Extract | Intent::Where | Intent::Collect);
    let is_one_total = matches!(view.shown, Shown::Measure { per: None, measure: Measure::Total(_), .. });
    // With a column called "total", a model would add the rows up.
    if verdict.intent == Intent::Extract && is_one_total && !verdict.may_be_calculation {
        view.shown = Shown::List;
    }
    if let Some(field) = counted_quantity(cx, view)
        && let Shown::Measure { measure, .. } = &mut view.shown
    {
        *measure = Measure::Total(field);
    }
    // "And the roof ones?" is the same question on other rows.
    if cx.corrected().is_some() && view.shown == Shown::List && !view.filters.is_empty() && !asks_for_a_list {
        view.shown = Shown::Same;
    }
    if (asks_for_a_list || verdict.intent == Intent::Reconcile)
        && view.shown == Shown::Same
        && cx.corrected().is_none()
    {
        view.shown = Shown::List;
    }
    // Whoever has rows checked against a table wants to know which it lacks.
    let is_newly_matched =
        cx.job.is_matched && cx.previous.is_none_or(|job| !job.is_matched || job.tables != cx.job.tables);
    if is_newly_matched && view.shown == Shown::Other && follows_up {
        view.shown = Shown::Same;
    }
    if is_newly_matched && view.filters.is_empty() && matches!(view.shown, Shown::List | Shown::Same) {
        view.filters.push(Filter { effect: Effect::Only, test: Test::IsFound(false) });
    }
    let changes_the_table = matches!(
        view.shown,
        Shown::AddColumn | Shown::RemoveColumn(_) | Shown::ReplaceColumn(_) | Shown::Sorted { .. }
    );
    if follows_up && changes_the_table && cx.relation == Relation::Next && !cx.scene.is_question() {
        cx.relate(Relation::Correction);
    }
}

/// "How many trays?" counts the documents only if they are trays. If they say how many trays, it adds those up.
fn counted_quantity(cx: &Context, view: &View) -> Option<String> {
    let (Shown::Measure { measure: Measure::Count, .. }, Some(plan)) = (&view.shown, &cx.job.plan) else {
        return None;
    };
    let (said, kinds) = (subject::topic_words(cx.scene), Words::of(&plan.kinds.join(" ")));
    let is_counted = |field: &&Field| {
        let things = field.meaning.split_once("number of ").map(|(_, things)| things.split(' ').next());
        let things = Words::of(things.flatten().unwrap_or_default());
        field.kind == FieldType::Number && said.has_all(&things) && !kinds.shares_any(&things)
    };
    let is_a_limit = view.filters.iter().any(|filter| matches!(filter.test, Test::Number { .. }));
    plan.fields.iter().find(is_counted).filter(|_| !is_a_limit).map(|field| field.name.clone())
}
