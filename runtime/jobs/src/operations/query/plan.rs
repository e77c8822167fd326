//! Settles what is to be read from each of the job's documents.

use levpro_documents::table::{ColumnType, Select, find, names_column};
use levpro_prompts::hints;
use levpro_prompts::lead::{Field, FieldType, Form, Intent, Plan, Relation, is_request_word};
use levpro_search::words::is_cyrillic;

use super::open;
use crate::context::{Context, Stop};
use crate::operations::extract;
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
    let sample = sample(cx, &known).await;
    // Shown the fields of the job before, a model takes them for all that a new table needs.
    if !known.fields.is_empty() && !is_for_a_new_table(cx) {
        return widened(cx, &known, false).await;
    }
    let bare = Plan { kinds: known.kinds.clone(), fields: Vec::new() };
    let reply = cx.fill(&Form::columns(&cx.request(), &sample, &bare), MAX_PLAN_TOKENS, Reuse::Keep).await?;
    let mut plan = with_new_fields(&known, &reply);
    if cx.job.has_printed_rows {
        return Ok(plan);
    }
    add_overlooked(cx, &mut plan, &sample);
    if known.fields.is_empty() && cx.scene.verdict.intent == Intent::Calculate {
        keep_one_sum(cx, &mut plan);
    }
    // Whoever names no column for a sheet of bills wants their dates and their sums.
    let said = subject::free_words(cx.scene);
    let names_none = cx.previous.is_none()
        && !cx.scene.message.contains([',', ':', '，', '：'])
        && !plan.fields.iter().any(|field| said.shares_any(&Words::of(&field.name)));
    let is_a_bill = subject::has_a_sum(&sample) && !find::days(&sample).is_empty();
    if names_none && cx.scene.verdict.intent == Intent::Extract && !cx.scene.is_question() && is_a_bill {
        plan = with_date_and_amount(cx, &plan);
    }
    // Without it, "which?" is answered with the names of files, or with their numbers.
    let is_a_name = |field: &Field| {
        field.kind == FieldType::Text
            && (cx.scene.verdict.intent == Intent::Extract || !field.meaning.contains("number"))
    };
    if !plan.fields.iter().any(is_a_name) {
        let party = party(cx, &known).await?;
        plan.fields.retain(|field| !field.name.eq_ignore_ascii_case(&party.name));
        plan.fields.insert(0, party);
    }
    Ok(plan)
}

/// Nearly any form has both, so a request may go by them though they have not been read.
pub(super) fn with_date_and_amount(cx: &Context, plan: &Plan) -> Plan {
    let mut offered = plan.clone();
    if !plan.fields.iter().any(is_date) {
        offered.add(Field::date(t!(cx.language, "column-date")));
    }
    if plan.fields.iter().all(|field| field.kind != FieldType::Number) {
        offered.add(Field::amount(t!(cx.language, "column-amount")));
    }
    offered
}

pub(super) fn is_date(field: &Field) -> bool {
    matches!(field.kind, FieldType::Date | FieldType::Month | FieldType::Year)
}

pub(super) fn is_for_a_new_table(cx: &Context) -> bool {
    cx.relation == Relation::Next && cx.scene.verdict.intent == Intent::Extract
}

/// With what else the message needs. Left the choice, a model mostly adds nothing.
pub(super) async fn widened(cx: &mut Context<'_>, known: &Plan, lacks_one: bool) -> Result<Plan, Stop> {
    // "And the smallest?" needs the message before it.
    let before = cx.previous.filter(|_| cx.relation == Relation::Next).map_or(&[][..], |job| &job.requests);
    let request = hints::corrected_request(&[before, &cx.job.requests].concat());
    let (said, sample) = (subject::free_words(cx.scene), sample(cx, known).await);
    // "Add the date" may be about one that was read, and is not shown.
    let shown = cx.previous.and_then(|job| Select::parse(job.query.as_deref()?)).unwrap_or_default().columns;
    let is_hidden = |name: &str| !shown.iter().any(|own| own == "*" || names_column(own, name));
    let names_a_field =
        known.fields.iter().any(|it| said.has_all(&Words::of(&it.name)) && is_hidden(&it.name));
    let form = if lacks_one && !names_a_field {
        Form::missing_columns(&request, &sample, known)
    } else {
        Form::columns(&request, &sample, known)
    };
    Ok(with_new_fields(known, &cx.fill(&form, MAX_PLAN_TOKENS, Reuse::Keep).await?))
}

/// A letter needs someone to go to, and perhaps further fields that the message speaks of.
pub(super) async fn for_letters(
    cx: &mut Context<'_>,
    known: &Plan,
    may_lack_one: bool,
) -> Result<Plan, Stop> {
    let mut plan = if may_lack_one { widened(cx, known, true).await? } else { known.clone() };
    let said = subject::free_words(cx.scene);
    // No document has the letter that is to be written.
    let is_wanted =
        |field: &Field| said.shares_any(&Words::of(&field.name)) && !field.meaning.contains("letter");
    plan.fields.retain(|field| known.field(&field.name).is_some() || is_wanted(field));
    let is_a_kind =
        |field: &Field| ["type of", "kind of", "category"].iter().any(|it| field.meaning.contains(it));
    if plan.fields.iter().all(|field| field.kind != FieldType::Text || is_a_kind(field)) {
        let party = party(cx, known).await?;
        plan.fields.insert(0, party);
    }
    Ok(plan)
}

/// A model gives a known field a second name, or makes a field of the request's limit.
fn with_new_fields(known: &Plan, reply: &str) -> Plan {
    let mut plan = known.clone().with_fields_of(reply);
    let is_new = |field: &Field| known.like(field).is_none() && !field.meaning.contains(char::is_numeric);
    plan.fields
        .retain(|field| known.fields.is_empty() || known.field(&field.name).is_some() || is_new(field));
    plan
}

/// Adds the field that the user calls so, unless the plan has it under another name. Returns the plan's name for it.
pub(super) async fn add_named(
    cx: &mut Context<'_>,
    plan: &mut Plan,
    name: &str,
    kind: FieldType,
) -> Result<String, Stop> {
    let sample = sample(cx, plan).await;
    let reply =
        cx.fill(&Form::meaning(&cx.request(), &sample, name, &kind), MAX_PLAN_TOKENS, Reuse::Keep).await?;
    let field = Field { name: name.to_owned(), kind, meaning: reply.trim().to_owned() };
    if let Some(known) = plan.like(&field) {
        return Ok(known.name.clone());
    }
    plan.add(field);
    Ok(name.to_owned())
}

/// "Add them up" is about their totals. Shown the net sums and the tax beside those, a model may add any of them.
fn keep_one_sum(cx: &Context, plan: &mut Plan) {
    let said = subject::free_words(cx.scene);
    let is_total = |field: &Field| field.kind == FieldType::Number && field.meaning.starts_with("the total");
    let is_named = |field: &Field| said.shares_any(&Words::of(&field.name));
    let sums = Vec::from_iter(plan.fields.iter().filter(|field| field.kind == FieldType::Number));
    if sums.len() > 1 && !sums.iter().any(|field| is_total(field) || is_named(field)) {
        plan.add(Field::amount(t!(cx.language, "column-amount")));
    }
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
    let own =
        bare.clone().with_fields_of(&reply).fields.into_iter().find(|field| field.kind == FieldType::Text);
    let issuer = Field::party(own.map_or_else(|| t!(cx.language, "column-party"), |field| field.name));
    let addressee = Field::addressee(t!(cx.language, "column-addressee"));
    // Bills that the user has sent out are all from one firm, and are told apart by whom they went to.
    if extract::is_shared(cx, &bare, &issuer).await? == Some(true)
        && extract::is_shared(cx, &bare, &addressee).await? == Some(false)
    {
        return Ok(addressee);
    }
    Ok(issuer)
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
