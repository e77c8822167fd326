//! A message's label and its view are two opinions on what it wants, and each is the better in some things.

use levpro_prompts::lead::{Effect, Filter, Intent, Measure, Relation, Shown, Test, View};

use crate::Operation;
use crate::context::Context;

/// Files are moved only if the message's label says so too.
pub(in crate::operations::query) fn is_on_files(cx: &Context, view: &View) -> bool {
    let changes_nothing = view.filters.is_empty() && matches!(view.shown, Shown::Same | Shown::List);
    cx.corrected().is_some()
        && Operation::of(cx.scene.verdict.intent) == Some(Operation::Arrange)
        && (view.shown == Shown::Files || changes_nothing)
}

pub(in crate::operations::query) fn weigh_with_label(cx: &mut Context, view: &mut View, follows_up: bool) {
    let verdict = cx.scene.verdict;
    let asks_for_a_list = matches!(verdict.intent, Intent::Extract | Intent::Where | Intent::Collect);
    let is_one_total = matches!(view.shown, Shown::Measure { per: None, measure: Measure::Total(_), .. });
    // With a column called "total", a model would add the rows up.
    if verdict.intent == Intent::Extract && is_one_total && !verdict.may_be_calculation {
        view.shown = Shown::List;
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
    let changes_the_table =
        matches!(view.shown, Shown::AddColumn | Shown::RemoveColumn(_) | Shown::Sorted { .. });
    if follows_up && changes_the_table && cx.relation == Relation::Next && !cx.scene.is_question() {
        cx.relate(Relation::Correction);
    }
}
