//! Settles what is to be read from each of the job's documents.

use levpro_documents::table::ColumnType;
use levpro_prompts::hints;
use levpro_prompts::lead::{Field, FieldType, Form, Intent, Plan, Relation, Revision, is_request_word};
use levpro_search::words::is_cyrillic;

use super::{keywords, open, period};
use crate::context::{Context, Stop};
use crate::words::Words;
use crate::{Reuse, subject, text};

const MAX_KINDS_TOKENS: u32 = 30;
const MAX_PLAN_TOKENS: u32 = 250;
const SAMPLE_CHARS: usize = 350;
const MAX_COMPARED: usize = 8;

/// What the message calls its documents. A table that they go into, or are checked against, is none of them.
pub(super) async fn kinds(cx: &mut Context<'_>) -> Result<Plan, Stop> {
    let reply =
        cx.host.fill(&Form::kinds(&cx.job.requests.join(". ")), MAX_KINDS_TOKENS, Reuse::Keep).await?;
    let (mut plan, tables) =
        (Plan::of_kinds(&reply.unwrap_or_default()), Words::of(&cx.job.tables.join(" ")));
    // The later kinds are other words for the first.
    if plan.kinds.first().is_some_and(|kind| tables.has_all(&Words::of(kind))) {
        let said = Words::of(&cx.job.requests.join(" "));
        plan.kinds.retain(|kind| said.shares_any(&Words::of(kind)));
    }
    plan.kinds.retain(|kind| !tables.has_all(&Words::of(kind)) && !subject::is_table(kind));
    Ok(plan)
}

/// A follow-up only adds to the fields that the job before has read.
pub(super) async fn fields(cx: &mut Context<'_>, known: Plan) -> Result<Plan, Stop> {
    if cx.scene.verdict.intent == Intent::Reconcile
        && let Some(path) = cx.job.tables.last().cloned()
    {
        return for_matching(cx, known, &path).await;
    }
    // A column that is to go takes no new field.
    if cx.revision == Some(Revision::Column)
        && !known.fields.is_empty()
        && (cx.scene.verdict.intent == Intent::Delete)
    {
        return Ok(known);
    }
    let mut requests = cx.job.requests.clone();
    // "And the smallest?" needs the message before it. A new table does not, and it would only distract.
    let is_a_new_table = cx.relation == Relation::Next && cx.scene.verdict.intent == Intent::Extract;
    let leans_on_previous = !known.fields.is_empty() && cx.relation == Relation::Next && !is_a_new_table;
    if let Some(previous) = cx.previous
        && leans_on_previous
    {
        requests.splice(..0, previous.requests.clone());
    }
    let (request, sample) = (hints::corrected_request(&requests), sample(cx, &known).await);
    // Shown the fields of the job before, a model takes them for all that a new table needs.
    let start =
        if is_a_new_table { Plan { kinds: known.kinds.clone(), fields: Vec::new() } } else { known.clone() };
    let has_keywords = !cx.job.has_printed_rows && cx.revision != Some(Revision::Order);
    if has_keywords && !known.fields.is_empty() {
        keywords::settle(cx, &known).await?;
    }
    let form = match cx.revision {
        // Left the choice, a model mostly adds nothing.
        Some(Revision::Column) if !names_a_field(cx, &known) => {
            Form::missing_columns(&request, &sample, &start)
        }
        _ => Form::columns(&request, &sample, &start),
    };
    let mut plan = known.clone().with_fields_of(&cx.fill(&form, MAX_PLAN_TOKENS, Reuse::Keep).await?);
    if start.fields.is_empty() && !cx.job.has_printed_rows {
        add_overlooked(cx, &mut plan, &sample);
    }
    if has_keywords && known.fields.is_empty() {
        keywords::settle(cx, &plan).await?;
    }
    if !known.fields.is_empty() {
        // A model gives a known field a second name, or makes a field of the request's condition.
        let keywords = Words::of(&cx.job.keywords.join(" "));
        let (said, printed) = (subject::free_words(cx.scene), Words::of(&sample));
        let wants_columns = matches!(cx.revision, None | Some(Revision::Column));
        let is_new = |field: &Field| {
            let name = Words::of(&field.name);
            let has_its_type = known.fields.iter().any(|own| own.kind == field.kind);
            known.like(field).is_none()
                && (wants_columns || !has_its_type || (said.shares_any(&name) && printed.shares_any(&name)))
                && !field.meaning.contains(char::is_numeric)
                && !keywords.shares_any(&name)
        };
        plan.fields.retain(|field| known.field(&field.name).is_some() || is_new(field));
    }
    if known.fields.is_empty() && cx.scene.verdict.intent == Intent::Calculate {
        keep_one_sum(cx, &mut plan);
    }
    if !cx.job.has_printed_rows {
        period::plan_for(cx, &mut plan).await?;
    }
    // Without it, "which?" is answered with the names of files.
    if !cx.job.has_printed_rows && plan.fields.iter().all(|field| field.kind != FieldType::Text) {
        plan.fields.insert(0, party(cx, &known).await?);
    }
    Ok(plan)
}

fn names_a_field(cx: &Context, plan: &Plan) -> bool {
    let said = subject::free_words(cx.scene);
    plan.fields.iter().any(|field| said.has_all(&Words::of(&field.name)))
}

/// Adds what it takes to tell the documents that the message wants from the rest. Returns whether the host found any
/// such condition.
pub(in crate::operations) async fn for_conditions(
    cx: &mut Context<'_>,
    plan: &mut Plan,
) -> Result<bool, Stop> {
    keywords::settle(cx, plan).await?;
    Ok(period::plan_for(cx, plan).await? || !cx.job.keywords.is_empty())
}

/// "Add them up" is about their totals. Shown the net sums and the tax beside those, a model may add any of them.
fn keep_one_sum(cx: &Context, plan: &mut Plan) {
    let said = subject::free_words(cx.scene);
    let is_total = |field: &Field| field.kind == FieldType::Number && field.meaning.starts_with("the total");
    let is_named = |field: &Field| said.shares_any(&Words::of(&field.name));
    if plan.fields.iter().any(is_total) {
        plan.fields.retain(|field| field.kind != FieldType::Number || is_total(field) || is_named(field));
    }
}

/// A model may overlook a column. One that the request lists, or names by the document's own label, is surely meant.
fn add_overlooked(cx: &Context, plan: &mut Plan, sample: &str) {
    // Columns that the model has named in another script would all seem to be overlooked.
    if cx.scene.message.contains(is_cyrillic)
        && !plan.fields.iter().any(|field| field.name.contains(is_cyrillic))
    {
        return;
    }
    let fields = plan.fields.iter().flat_map(|field| [&field.name, &field.meaning]);
    let covered = Words::of(&Vec::from_iter(fields.chain(&plan.kinds).cloned()).join(" "));
    let said = subject::free_words(cx.scene);
    let is_a_name = |value: &str| value.contains(char::is_alphabetic) && !value.contains(char::is_numeric);
    let labelled = sample.lines().filter_map(|line| line.split_once(": "));
    let labels = labelled.filter(|(_, value)| is_a_name(value)).map(|(label, _)| label.trim());
    let items = cx.scene.message.split([',', ':', '(', ')']).map(|item| item.trim().trim_end_matches('.'));
    let mut items = Vec::from_iter(items.filter(|item| item.chars().all(char::is_lowercase)));
    // Single words between commas are a list of columns only if the model has taken one of them for that.
    if !items.iter().any(|item| plan.field(item).is_some()) {
        items.clear();
    }
    for name in labels.chain(items).map(str::to_lowercase) {
        let words = Words::of(&name);
        if said.has_all(&words) && !covered.shares_any(&words) && !is_request_word(&name) {
            plan.add(Field { meaning: format!("the {name}"), name, kind: FieldType::Text });
        }
    }
}

/// With at least one more field.
pub(super) async fn widened(cx: &mut Context<'_>, plan: &Plan) -> Result<Plan, Stop> {
    let form = Form::missing_columns(&cx.request(), &sample(cx, plan).await, plan);
    Ok(plan.clone().with_fields_of(&cx.fill(&form, MAX_PLAN_TOKENS, Reuse::Keep).await?))
}

/// Documents are matched by what the table has: a name, a date and an amount.
pub(super) async fn for_matching(cx: &mut Context<'_>, mut plan: Plan, table: &str) -> Result<Plan, Stop> {
    let columns = open(cx, table).await?.swap_remove(0).columns;
    let lacks = |plan: &Plan, column: ColumnType, field: FieldType| {
        columns.iter().any(|own| own.kind == column) && plan.fields.iter().all(|own| own.kind != field)
    };
    if lacks(&plan, ColumnType::Text, FieldType::Text) {
        let party = party(cx, &plan).await?;
        plan.add(party);
    }
    if lacks(&plan, ColumnType::Date, FieldType::Date) {
        plan.add(Field::date(t!(cx.language, "column-date")));
    }
    if lacks(&plan, ColumnType::Number, FieldType::Number) {
        plan.add(Field::amount(t!(cx.language, "column-amount")));
    }
    Ok(plan)
}

/// Whose each document is. That may be a firm, a donor or an applicant, so the model gives the field its name.
async fn party(cx: &mut Context<'_>, plan: &Plan) -> Result<Field, Stop> {
    let bare = Plan { kinds: plan.kinds.clone(), fields: Vec::new() };
    let form = Form::party(&sample(cx, plan).await, &bare);
    let reply = cx.fill(&form, MAX_PLAN_TOKENS, Reuse::Keep).await?;
    let own = bare.with_fields_of(&reply).fields.into_iter().find(|field| field.kind == FieldType::Text);
    Ok(Field::party(own.map_or_else(|| t!(cx.language, "column-party"), |field| field.name)))
}

/// Without the lines that name the reader of them all, whom a model would make a field of in place of their sender.
async fn sample(cx: &mut Context<'_>, plan: &Plan) -> String {
    let path = subject::typical(cx, &cx.job.documents, &plan.kinds).cloned().unwrap_or_default();
    let whole = text::without_addresses(&cx.host.read(&path).await.unwrap_or_default());
    let others = cx.job.documents.iter().filter(|other| **other != path).take(MAX_COMPARED);
    let others = Vec::from_iter(others.filter_map(|path| cx.host.opening(path)).filter(|it| !it.is_empty()));
    let is_in_most =
        |value: &str| others.iter().filter(|text| text.contains(value)).count() * 2 > others.len().max(2);
    let names_reader = |line: &&str| {
        let value = line.split_once(':').and_then(|(_, value)| value.split(',').next());
        value.is_some_and(|value| value.contains(char::is_alphabetic) && is_in_most(value.trim()))
    };
    whole
        .split_inclusive('\n')
        .filter(|line| !names_reader(line))
        .flat_map(str::chars)
        .take(SAMPLE_CHARS)
        .collect()
}
