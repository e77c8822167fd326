//! Questions on tables, and on many documents as if they were one. Each is a query, whose result the host states.

mod follow_up;
mod groups;
mod plan;
mod reconcile;
mod sources;
mod span;
mod sql;
mod statement;
mod strays;
mod tables;
mod values;
pub(super) mod view;

use levpro_documents::table::{self, Select, Table};
use levpro_prompts::lead::{Effect, Filter, Intent, Measure, Plan, QueryKind, Relation, Shown, Test, View};

use self::sql::Written;
pub(super) use self::sql::pick_rows;
pub(super) use self::tables::open;
use super::extract::{self, Extracted};
use crate::context::{Context, Stop};
use crate::markdown::code;
use crate::{Job, Operation, subject};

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

async fn answer(cx: &mut Context<'_>, mut plan: Option<Plan>) -> Result<(), Stop> {
    let mut view = match &mut plan {
        Some(plan) if !cx.job.has_printed_rows => {
            let (message, is_follow_up) = (&cx.scene.message, cx.previous.is_some());
            Some(view::of_documents(cx, plan, message, is_follow_up).await?)
        }
        _ => None,
    };
    if view.as_ref().is_some_and(|view| is_on_files(cx, view)) {
        cx.start_as_next_step();
        return Err(Stop::Instead(Operation::Arrange));
    }
    let mut data = load(cx, plan.as_ref()).await?;
    let earlier = earlier_query(cx);
    // A first question on a table may take any query.
    if view.is_none() && (plan.is_some() || cx.job.is_matched || earlier.is_some()) {
        view = Some(view::of_tables(cx, &data.tables).await?);
    }
    if let Some(mut view) = view {
        weigh_with_label(cx, &mut view, earlier.is_some());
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

/// Files are moved only if the message's label says so too.
fn is_on_files(cx: &Context, view: &View) -> bool {
    let changes_nothing = view.filters.is_empty() && matches!(view.shown, Shown::Same | Shown::List);
    cx.corrected().is_some()
        && Operation::of(cx.scene.verdict.intent) == Some(Operation::Arrange)
        && (view.shown == Shown::Files || changes_nothing)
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

/// The message's label and its view are two opinions on what it wants, and each is the better in some things.
fn weigh_with_label(cx: &mut Context, view: &mut View, follows_up: bool) {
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

async fn load(cx: &mut Context<'_>, plan: Option<&Plan>) -> Result<Data, Stop> {
    let mut data = Data { tables: Vec::new(), file_column: None, currencies: None };
    if let Some(plan) = plan {
        let Extracted { mut table, file_column, currencies } = extract::run(cx, plan).await?;
        view::mark(cx, &mut table, &file_column).await;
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
