//! Makes a query of what a request picks and wants shown. The model only rewords the request, so each condition is one
//! that the user has spoken of, and what a correction does not speak of stays as it was.

mod cells;
mod conditions;
mod filters;
mod keywords;
mod label;
mod period;
mod purpose;
mod shape;

use levpro_documents::table::{ColumnType, Select, Table};
use levpro_prompts::lead::{
    Effect, FieldType, Filter, Form, Intent, Measure, PicksBy, Plan, Shown, Test, View, ViewColumns,
};

pub(in crate::operations) use self::conditions::only_repeats;
pub(super) use self::conditions::seeks_only_missing;
pub(super) use self::keywords::{drop_unused, mark};
pub(super) use self::label::{is_on_files, weigh_with_label};
use super::{lookup, plan};
use crate::context::{Context, Stop};
use crate::operations::extract::column_type;
use crate::{Operation, Reuse};

const MAX_TOKENS: u32 = 80;

/// Asked before the documents are read, so that the plan gains the fields that the view needs, and no other.
///
/// `picks_some` is set if the message is known to mean only some of them.
pub(in crate::operations) async fn of_documents(
    cx: &mut Context<'_>,
    plan: &mut Plan,
    message: &str,
    picks_some: bool,
) -> Result<View, Stop> {
    let (offered, mut statement) = (plan::with_date_and_amount(cx, plan), None);
    if cx.scene.verdict.may_be_match && !cx.job.is_matched {
        statement = lookup::holding(cx, &cx.job.documents.clone()).await?;
    }
    let mut columns =
        ViewColumns { is_matched: cx.job.is_matched || statement.is_some(), ..ViewColumns::default() };
    for field in &offered.fields {
        add_column(&mut columns, &field.name, column_type(&field.kind));
    }
    let mentions = keywords::in_message(cx, plan, message).await;
    let mut view = ask(cx, message, &columns, &mentions.words).await?;
    let mut lost = filters::keep_founded(cx, message, &mut view.filters);
    // The words for a new column stand in some of the documents, as its label.
    // And a model that overlooks a month picks by some word near it.
    let overlooks_a_month = picks_some
        && filters::names_a_month(cx, message)
        && !view.filters.iter().any(|filter| matches!(filter.test, Test::Date { .. }));
    if overlooks_a_month || matches!(view.shown, Shown::AddColumn | Shown::ReplaceColumn(_)) {
        view.filters.retain(|filter| !mentions.has_only_words(cx, filter));
    }
    let may_pick = picks_some || filters::has_a_month_beside(message, &plan.kinds);
    if may_pick
        && view.filters.is_empty()
        && !matches!(view.shown, Shown::AddColumn | Shown::ReplaceColumn(_))
    {
        // A model overlooks a condition. The host sees that the message has a month, or a value of these documents.
        columns.picks_by = if filters::names_a_month(cx, message) {
            Some(PicksBy::Dates)
        } else {
            (picks_some && mentions.has_a_value(cx)).then_some(PicksBy::Words)
        };
        if columns.picks_by.is_some() {
            view = ask(cx, message, &columns, &mentions.words).await?;
            // Made to give one condition, a model goes on to another.
            let is_a_date = |filter: &&Filter| matches!(filter.test, Test::Date { .. });
            view.filters.truncate(view.filters.iter().take_while(is_a_date).count().max(1));
        }
    }
    let is_newly_matched = cx.job.is_matched && cx.previous.is_none_or(|job| !job.is_matched);
    if is_newly_matched && view.filters.is_empty() && view.shown == Shown::List && cx.scene.is_question() {
        // A question on a match asks for one of its sides.
        columns.picks_by = Some(PicksBy::Match);
        view.filters = ask(cx, message, &columns, &mentions.words).await?.filters;
    }
    if cx.job.operation == Operation::Query
        && cx.previous.is_some()
        && filters::speaks_of_all(message, &plan.kinds)
    {
        view.filters.insert(0, Filter { effect: Effect::Restore, test: Test::Any });
    }
    lost |= filters::keep_founded(cx, message, &mut view.filters);
    lost |= keywords::settle(cx, plan, &mentions, &mut view.filters, picks_some).await?;
    filters::ensure_any_left(cx, &view, lost)?;

    let asks_for_a_match = view.filters.iter().any(|filter| matches!(filter.test, Test::IsFound(_)));
    if let Some(path) = statement
        && (asks_for_a_match || cx.scene.verdict.intent == Intent::Lookup)
    {
        *plan = plan::for_matching(cx, plan.clone(), &path).await?;
        (cx.job.tables, cx.job.is_matched) = (vec![path], true);
    }
    for filter in &view.filters {
        if let Test::Number { column, .. } | Test::Date { column, .. } = &filter.test {
            offered.field(column).into_iter().for_each(|field| plan.add(field.clone()));
        }
    }
    if cx.job.operation == Operation::Query {
        read_for_shown(cx, plan, &offered, &mut view.shown).await?;
    }
    Ok(view)
}

pub(in crate::operations) async fn of_tables(
    cx: &mut Context<'_>,
    tables: &[Table],
    picks_some: bool,
) -> Result<View, Stop> {
    let mut columns = ViewColumns { is_matched: cx.job.is_matched, ..ViewColumns::default() };
    let found = conditions::found_column(cx);
    for column in cells::columns(cx, tables).filter(|column| Some(&column.name) != found.as_ref()) {
        add_column(&mut columns, &column.name, column.kind);
    }
    let message = &cx.scene.message;
    let mentions = cells::in_message(cx, tables);
    let mut view = ask(cx, message, &columns, &mentions).await?;
    if picks_some && view.filters.is_empty() && !mentions.is_empty() {
        columns.picks_by = Some(PicksBy::Words);
        view = ask(cx, message, &columns, &mentions).await?;
    }
    let lost = filters::keep_founded(cx, message, &mut view.filters);
    let lost = cells::settle(cx, tables, &mut view.filters)? || lost;
    filters::ensure_any_left(cx, &view, lost)?;
    Ok(view)
}

/// Whether the message has a word that only some of the rows have.
pub(in crate::operations) fn has_a_value(cx: &Context, table: &Table) -> bool {
    !cells::in_message(cx, std::slice::from_ref(table)).is_empty()
}

/// The `earlier` query, changed by the view. `None` if that takes a query of the model's own.
pub(super) fn query(cx: &mut Context, view: &View, tables: &[Table], earlier: Select) -> Option<Select> {
    let conditions = conditions::merged(cx, &view.filters, tables, &earlier)?;
    shape::shown(cx, &view.shown, tables, Select { conditions, ..earlier })
}

/// The same for whole rows, whatever the model says of totals.
pub(in crate::operations) fn rows(
    cx: &mut Context,
    view: &View,
    table: &Table,
    earlier: Option<&str>,
) -> Result<Select, Stop> {
    let shown = if matches!(view.shown, Shown::TopRows { .. }) { view.shown.clone() } else { Shown::List };
    let earlier = earlier.and_then(Select::parse).unwrap_or_else(Select::whole_table);
    query(cx, &View { filters: view.filters.clone(), shown }, std::slice::from_ref(table), earlier)
        .ok_or_else(|| Stop::Declined(t!(cx.language, "no-query")))
}

async fn ask(
    cx: &mut Context<'_>,
    message: &str,
    columns: &ViewColumns,
    mentions: &[String],
) -> Result<View, Stop> {
    let reply = cx.host.fill(&Form::view(message, columns, mentions), MAX_TOKENS, Reuse::Discard).await?;
    Ok(View::read(&reply.unwrap_or_default()))
}

fn add_column(columns: &mut ViewColumns, name: &str, kind: ColumnType) {
    let names = match kind {
        ColumnType::Text => &mut columns.texts,
        ColumnType::Date => &mut columns.dates,
        ColumnType::Number => &mut columns.numbers,
    };
    names.push(name.to_owned());
}

/// Adds the fields that are to be shown to the plan, and gives them the plan's names.
async fn read_for_shown(
    cx: &mut Context<'_>,
    plan: &mut Plan,
    offered: &Plan,
    shown: &mut Shown,
) -> Result<(), Stop> {
    let (measure, other) = match shown {
        Shown::Measure { measure, per, .. } => (Some(measure), per.as_mut()),
        Shown::TopGroup { measure, per, .. } => (Some(measure), Some(per)),
        Shown::TopRows { column, .. } if offered.field(column).is_none() => {
            *column = plan::add_named(cx, plan, column, FieldType::Number).await?;
            return Ok(());
        }
        Shown::TopRows { column, .. } | Shown::Sorted { column, .. } => (None, Some(column)),
        Shown::List | Shown::Same | Shown::AddColumn
            if plan::is_for_a_new_table(cx) && !plan.fields.is_empty() =>
        {
            *plan = plan::fields(cx, plan.clone()).await?;
            return Ok(());
        }
        // A first message has had its columns planned.
        Shown::AddColumn | Shown::ReplaceColumn(_) | Shown::Other
            if cx.previous.is_some_and(|job| job.plan.as_ref() == Some(plan)) =>
        {
            *plan = plan::widened(cx, plan, *shown != Shown::Other).await?;
            return Ok(());
        }
        // No query can rank or add what has no figures.
        Shown::Other if plan.fields.iter().all(|field| field.kind == FieldType::Text) => {
            *plan = plan::widened(cx, plan, true).await?;
            return Ok(());
        }
        _ => return Ok(()),
    };
    let measured = match measure {
        Some(Measure::Total(name) | Measure::Average(name)) => Some((name, FieldType::Number)),
        _ => None,
    };
    for (name, kind) in measured.into_iter().chain(other.map(|name| (name, FieldType::Text))) {
        let date = offered.fields.iter().find(|field| plan::is_date(field));
        match (offered.field(name), date) {
            (Some(field), _) => plan.add(field.clone()),
            (None, Some(date)) if shape::is_period(name) => plan.add(date.clone()),
            _ => *name = plan::add_named(cx, plan, name, kind).await?,
        }
    }
    Ok(())
}
