//! Questions on tables, and on many documents as if they were one. The model writes SQL, and the host states the result.

mod reconcile;
mod sources;
mod span;
mod sql;
mod statement;
mod tables;

use levpro_documents::table::{ColumnType, Table};
use levpro_prompts::lead::{Field, FieldType, Form, Intent, Plan, QueryKind, Relation};

pub(super) use self::sql::pick_rows;
pub(super) use self::tables::open;
use super::extract::{self, Extracted};
use crate::Reuse;
use crate::context::{Context, Stop};
use crate::markdown::code;
use crate::subject;
use crate::words::Words;

const MAX_PLAN_TOKENS: u32 = 250;
/// Who a document is from stands within its first page.
const MATCHED_TOKENS: usize = 300;

/// What the query runs on.
struct Data {
    tables: Vec<Table>,
    /// Set if the first table was read from documents.
    file_column: Option<String>,
    currencies: Option<Vec<Option<String>>>,
}

pub(super) async fn run(cx: &mut Context<'_>) -> Result<(), Stop> {
    let plan = sources::settle(cx).await?;
    answer(cx, plan).await
}

/// Passes unless the message is about a table.
pub(super) async fn on_tables(cx: &mut Context<'_>) -> Result<(), Stop> {
    sources::tables(cx)?;
    answer(cx, None).await
}

async fn answer(cx: &mut Context<'_>, plan: Option<Plan>) -> Result<(), Stop> {
    let mut data = load(cx, plan.as_ref()).await?;
    let wants_a_file = matches!(cx.scene.verdict.intent, Intent::Convert | Intent::Create);
    let is_question = data.file_column.is_none() && !wants_a_file && cx.job.requests.len() == 1;
    let kind = if is_question && data.tables.len() == 1 { QueryKind::AnyOrProgram } else { QueryKind::Any };
    let mut written = sql::write(cx, &data.tables, data.file_column.as_deref(), kind).await?;
    let seeks_words = |query: &sql::Written| query.answer.sql.contains("LIKE '%");
    // The plan had no column for the condition, so the model has sought its words in another.
    if let (Some(plan), Some(query)) = (&plan, &written)
        && query.is_empty()
        && seeks_words(query)
    {
        let form = Form::missing_columns(cx.request(), plan);
        let wider = Plan::read(&form, &cx.fill(&form, MAX_PLAN_TOKENS, Reuse::Keep).await?);
        data = load(cx, Some(&wider)).await?;
        written = sql::write(cx, &data.tables, data.file_column.as_deref(), kind).await?;
    }
    let is_lookup = cx.scene.verdict.intent == Intent::Lookup && cx.job.requests.len() == 1;
    match written {
        // A fact may be there under words that only a search finds, or in a part of a document that no column holds.
        Some(query)
            if query.is_empty()
                && is_lookup
                && (is_question || (!cx.job.is_matched && seeks_words(&query))) =>
        {
            Err(Stop::Passed)
        }
        Some(query) => statement::tell(cx, &data, query).await,
        None if is_question && !cx.job.is_matched => Err(Stop::Passed),
        None => Err(Stop::Declined(t!(cx.language, "no-query"))),
    }
}

/// What the job's documents say, with a column for whether its table has each, if it has a table.
pub(super) async fn table_of_documents(cx: &mut Context<'_>, mut plan: Plan) -> Result<Table, Stop> {
    if let Some(path) = cx.job.tables.last().cloned() {
        (plan, cx.job.is_matched) = (plan_for_matching(cx, Some(&plan), &path).await?, true);
    }
    Ok(load(cx, Some(&plan)).await?.tables.swap_remove(0))
}

/// Runs the job's query again, and saves its result.
pub(super) async fn save_again(cx: &mut Context<'_>) -> Result<(), Stop> {
    let job = cx.job.clone();
    cx.job.documents = subject::still_there(cx, &job, &job.documents);
    let data = load(cx, job.plan.as_ref()).await?;
    let query = sql::Written::run(&data.tables, &job.query.unwrap_or_default(), None);
    statement::tell(cx, &data, query.map_err(|_| Stop::Declined(t!(cx.language, "no-query")))?).await
}

async fn load(cx: &mut Context<'_>, plan: Option<&Plan>) -> Result<Data, Stop> {
    let mut data = Data { tables: Vec::new(), file_column: None, currencies: None };
    if let Some(plan) = plan {
        let Extracted { mut table, file_column, currencies } = extract::run(cx, plan).await?;
        if cx.scene.verdict.intent == Intent::Calculate {
            drop_repeated_columns(&mut table);
        }
        data = Data { tables: vec![table], file_column: Some(file_column), currencies };
    }
    if cx.job.is_matched {
        for path in cx.job.tables.clone() {
            data.tables.push(open(cx, &path).await?.swap_remove(0));
        }
        let mut sources = Vec::new();
        if plan.is_some() && !cx.job.has_printed_rows {
            for path in &cx.job.documents {
                let whole = cx.host.read(path).await.unwrap_or_default();
                sources.push(reconcile::terms(crate::text::start_of(&whole, MATCHED_TOKENS)));
            }
        }
        if let ([first, .., other], Some(path)) = (&mut data.tables[..], cx.job.tables.last()) {
            let name = t!(cx.language, "column-found", name = levpro_search::listing::split_path(path).1);
            let (is_named, path) = (cx.scene.named.contains(path), code(path));
            let doubts = reconcile::mark(first, other, name, data.file_column.as_deref(), &sources);
            // The other table was a guess, so the first may well have the answer in a column of its own.
            if doubts.is_none() && plan.is_none() && !is_named {
                cx.job.is_matched = false;
                cx.job.tables.truncate(1);
                data.tables.truncate(1);
                return Ok(data);
            }
            let doubts = doubts
                .ok_or_else(|| Stop::Declined(t!(cx.language, "nothing-in-common", path = path.as_str())))?;
            cx.note(t!(cx.language, "matched", path = path, rows = other.row_count()));
            if !doubts.is_empty() {
                cx.note(format!("{}\n{}", t!(cx.language, "same-amount"), crate::markdown::list(doubts)));
            }
            data.tables.truncate(1);
        }
    } else if plan.is_none() {
        data.tables = tables::needed(cx).await?;
    }
    Ok(data)
}

/// A plan for a total may have a field for the total too, which repeats the amounts and misleads the query.
fn drop_repeated_columns(table: &mut Table) {
    table.columns.dedup_by(|next, first| {
        next.kind == ColumnType::Number && next.cells.len() > 2 && next.cells == first.cells
    });
}

/// What is to be read from each document. A follow-up only adds to what the job before has read.
async fn plan(cx: &mut Context<'_>, known: Option<&Plan>) -> Result<Plan, Stop> {
    if cx.scene.verdict.intent == Intent::Reconcile
        && let Some(path) = cx.job.tables.last().cloned()
    {
        return plan_for_matching(cx, known, &path).await;
    }
    let mut requests = cx.job.requests.clone();
    // "And the smallest?" needs the message before it. A new table does not, and it would only distract.
    let leans_on_previous =
        known.is_some() && cx.relation == Relation::Next && cx.scene.verdict.intent != Intent::Extract;
    if let Some(previous) = cx.previous
        && leans_on_previous
    {
        requests.splice(..0, previous.requests.clone());
    }
    let form = Form::columns(levpro_prompts::hints::corrected_request(&requests), known);
    let mut plan = Plan::read(&form, &cx.fill(&form, MAX_PLAN_TOKENS, Reuse::Keep).await?);
    if let Some(known) = known {
        // A model gives a known field a second name, or makes a field of the request's limit.
        let is_new = |field: &Field| known.like(field).is_none() && !field.meaning.contains(char::is_numeric);
        plan.fields.retain(|field| known.field(&field.name).is_some() || is_new(field));
    }
    // Without it, "which?" is answered with the names of files.
    if !cx.job.has_printed_rows && plan.fields.iter().all(|field| field.kind != FieldType::Text) {
        plan.fields.insert(0, Field::party(t!(cx.language, "column-party")));
    }
    Ok(plan)
}

/// What documents are matched by is known from the table, so the model only says what they are called.
async fn plan_for_matching(cx: &mut Context<'_>, known: Option<&Plan>, table: &str) -> Result<Plan, Stop> {
    let mut plan = known.cloned().unwrap_or_default();
    if known.is_none() {
        let form = Form::kinds(cx.request());
        plan = Plan::read(&form, &cx.fill(&form, MAX_PLAN_TOKENS, Reuse::Keep).await?);
        plan.kinds.retain(|kind| !Words::of(table).shares_any(&Words::of(kind)));
    }
    let columns = open(cx, table).await?.swap_remove(0).columns;
    let fields = [
        (ColumnType::Text, Field::party(t!(cx.language, "column-party"))),
        (ColumnType::Date, Field::date(t!(cx.language, "column-date"))),
        (ColumnType::Number, Field::amount(t!(cx.language, "column-amount"))),
    ];
    for (kind, field) in fields {
        if columns.iter().any(|column| column.kind == kind)
            && plan.fields.iter().all(|own| own.kind != field.kind)
        {
            plan.add(field);
        }
    }
    Ok(plan)
}
