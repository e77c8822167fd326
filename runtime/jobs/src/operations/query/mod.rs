//! Questions on tables, and on many documents as if they were one. Each is a query, whose result the host states.

mod data;
mod follow_up;
mod groups;
mod joins;
mod lookup;
mod plan;
mod reconcile;
mod sides;
mod sources;
mod span;
mod sql;
mod statement;
mod strays;
mod tables;
mod values;
pub(super) mod view;

use levpro_documents::table::{self, Select, Table};
use levpro_prompts::lead::{Intent, Plan, QueryKind, Shown};

use self::data::{Data, load};
use self::sql::Written;
pub(super) use self::sql::pick_rows;
pub(super) use self::tables::open;
use crate::context::{Context, Stop};
use crate::{Job, Operation, subject};

pub(super) async fn run(cx: &mut Context<'_>) -> Result<(), Stop> {
    let plan = sources::settle(cx).await?;
    answer(cx, plan).await
}

/// Passes unless the message is about a table.
pub(super) async fn on_tables(cx: &mut Context<'_>) -> Result<(), Stop> {
    sources::tables(cx)?;
    answer(cx, None).await
}

async fn answer(cx: &mut Context<'_>, mut plan: Option<Plan>) -> Result<(), Stop> {
    let mut view = match &mut plan {
        Some(plan) if !cx.job.has_printed_rows => {
            let (message, is_follow_up) = (&cx.scene.message, cx.previous.is_some());
            Some(view::of_documents(cx, plan, message, is_follow_up).await?)
        }
        _ => None,
    };
    if view.as_ref().is_some_and(|view| view::is_on_files(cx, view)) {
        cx.start_as_next_step();
        return Err(Stop::Instead(Operation::Arrange));
    }
    let mut data = load(cx, plan.as_ref()).await?;
    let earlier = earlier_query(cx);
    // A first question on a table may take any query.
    if view.is_none() && (plan.is_some() || cx.job.is_matched || earlier.is_some()) {
        view = Some(view::of_tables(cx, &data.tables, false).await?);
    }
    if let Some(mut view) = view {
        view::weigh_with_label(cx, &mut view, earlier.is_some());
        let chart = if let Shown::Measure { chart, .. } = view.shown { chart } else { None };
        if let Some(select) =
            view::query(cx, &view, &data.tables, earlier.unwrap_or_else(Select::whole_table))
        {
            view::drop_unused(cx, &mut data.tables[0], &select.to_string());
            if let Ok(written) = Written::run(&data.tables, &select.to_string(), chart) {
                return statement::tell(cx, &data, written).await;
            }
        }
    }
    by_models_query(cx, &data).await
}

/// That of the job before, if this one is on the same rows.
fn earlier_query(cx: &Context) -> Option<Select> {
    let job = cx.previous?;
    let has_same_rows = match &cx.job.plan {
        Some(_) => job.plan.is_some() && job.documents.iter().any(|path| cx.job.documents.contains(path)),
        None => {
            job.operation == Operation::Query
                && job.tables.first().is_some_and(|it| cx.job.tables.contains(it))
        }
    };
    Select::parse(job.query.as_deref().filter(|_| has_same_rows)?)
}

async fn by_models_query(cx: &mut Context<'_>, data: &Data) -> Result<(), Stop> {
    let intent = cx.scene.verdict.intent;
    let wants_a_file = matches!(intent, Intent::Convert | Intent::Create);
    let is_question = data.file_column.is_none() && !wants_a_file && cx.job.requests.len() == 1;
    let kind = if is_question && data.tables.len() == 1 { QueryKind::AnyOrProgram } else { QueryKind::Any };
    let written = sql::write(cx, &data.tables, data.file_column.as_deref(), kind).await?;
    // A fact may be there under words that only a search finds. But from passages, a model would make up a total.
    let is_for_search = is_question
        && match &written {
            Some(query) => intent == Intent::Lookup && query.is_empty() && !query.adds_up(),
            None => !cx.job.is_matched && (intent == Intent::Lookup || is_for_a_program(cx, data)),
        };
    match written {
        _ if is_for_search => Err(Stop::Passed),
        Some(query) => statement::tell(cx, data, query).await,
        None => Err(Stop::Declined(t!(cx.language, "no-query"))),
    }
}

/// A program cannot open a workbook.
fn is_for_a_program(cx: &Context, data: &Data) -> bool {
    let is_plain = cx.job.tables.iter().all(|path| !levpro_documents::has_document_name(path));
    data.tables.len() == 1 && (is_plain || cx.scene.verdict.intent != Intent::Calculate)
}

/// What the job's documents say, with a column for whether its table has each, if it has a table.
pub(super) async fn table_of_documents(cx: &mut Context<'_>, mut plan: Plan) -> Result<Table, Stop> {
    if let Some(path) = cx.job.tables.last().cloned() {
        plan = plan::for_matching(cx, plan, &path).await?;
    }
    Ok(load(cx, Some(&plan)).await?.tables.swap_remove(0))
}

/// Runs the job's query again, and saves its result.
pub(super) async fn save_again(cx: &mut Context<'_>) -> Result<(), Stop> {
    let job = cx.job.clone();
    cx.job.documents = subject::still_there(cx, &job, &job.documents);
    let data = load(cx, job.plan.as_ref()).await?;
    let query = Written::run(&data.tables, &job.query.unwrap_or_default(), None);
    statement::tell(cx, &data, query.map_err(|_| Stop::Declined(t!(cx.language, "no-query")))?).await
}

/// An earlier job on documents, with whose each is and the further fields that the message speaks of.
pub(super) async fn widened(cx: &mut Context<'_>, job: &Job) -> Result<Job, Stop> {
    let Some(known) = job.plan.as_ref().filter(|_| !job.has_printed_rows) else { return Ok(job.clone()) };
    let (documents, has_own_topic) =
        (subject::still_there(cx, job, &job.documents), subject::has_own_topic(cx, job));
    let own = std::mem::replace(&mut cx.job.documents, documents);
    let plan = plan::for_letters(cx, known, has_own_topic).await;
    cx.job.documents = own;
    Ok(Job { plan: Some(plan?), ..job.clone() })
}

/// The rows that an earlier job has listed, with all their columns but those that the host added.
pub(super) async fn result_of(cx: &mut Context<'_>, job: &Job) -> Result<Table, Stop> {
    let documents = subject::still_there(cx, job, &job.documents);
    let own = std::mem::replace(&mut cx.job, Job { documents, ..job.clone() });
    let data = load(cx, job.plan.as_ref()).await;
    cx.job = own;
    let (data, select) = (data?, job.query.as_deref().and_then(Select::parse));
    let whole_rows = select.map(|select| Select { columns: vec!["*".to_owned()], ..select }.to_string());
    let answer = whole_rows.and_then(|sql| table::query(&data.tables, &sql).ok());
    let answer = answer.ok_or_else(|| Stop::Declined(t!(cx.language, "no-query")))?;
    let known = Vec::from_iter(data.tables.iter().flat_map(|table| &table.columns));
    let is_read = |name: &str| job.plan.as_ref().is_none_or(|plan| plan.field(name).is_some());
    let column = |(at, name): (usize, &String)| {
        let kind = known.iter().find(|own| own.name == *name && is_read(name))?.kind;
        Some((name.clone(), kind, answer.rows.iter().map(|row| row[at].clone()).collect()))
    };
    Ok(Table::of_columns("t", answer.columns.iter().enumerate().filter_map(column).collect()))
}
