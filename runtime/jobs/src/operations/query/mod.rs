//! Questions on tables, and on many documents as if they were one. The model writes SQL, and the host states the result.

mod added;
mod conditions;
mod follow_up;
mod groups;
mod keywords;
mod period;
mod plan;
mod reconcile;
mod sources;
mod span;
mod sql;
mod statement;
mod tables;
mod values;

use levpro_documents::table::{self, ColumnType, Table};
use levpro_prompts::lead::{FieldType, Intent, Plan, QueryKind, Revision};

pub(super) use self::plan::for_conditions;
pub(super) use self::sql::{for_rows, pick_rows};
pub(super) use self::tables::open;
use super::extract::{self, Extracted};
use crate::context::{Context, Stop};
use crate::markdown::code;
use crate::{Job, Operation, subject};

pub(super) const WHOLE_TABLE: &str = "SELECT * FROM t";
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
    let first_try = match &mut plan {
        Some(plan) => added::keep_needed(cx, plan).await?,
        None => None,
    };
    let documents = cx.job.documents.clone();
    let mut data = load(cx, plan.as_ref()).await?;
    let wants_a_file = matches!(cx.scene.verdict.intent, Intent::Convert | Intent::Create);
    let is_question = data.file_column.is_none() && !wants_a_file && cx.job.requests.len() == 1;
    let lists_documents = data.file_column.is_some()
        && matches!(cx.scene.verdict.intent, Intent::Extract | Intent::Reconcile)
        && cx.previous.is_none_or(|job| job.operation != Operation::Query);
    let kind = match data.tables.len() {
        // With a column called "total", a model would add the rows up.
        _ if lists_documents && !cx.scene.verdict.may_be_calculation => QueryKind::Rows,
        1 if is_question => QueryKind::AnyOrProgram,
        _ => QueryKind::Any,
    };
    let mut written = sql::write(cx, &data.tables, data.file_column.as_deref(), kind, first_try).await?;
    // A further field is read at most once. Words that a query seeks in vain cost no reading.
    for may_widen in [true, false] {
        let Some(plan) = plan.as_mut().filter(|plan| lacks_a_column(plan, written.as_ref())) else { break };
        let in_vain = written.as_ref().filter(|query| query.is_empty()).map_or("", |query| &query.answer.sql);
        match keywords::add_sought(cx, in_vain).await {
            true => {}
            false if may_widen => *plan = plan::widened(cx, plan).await?,
            false => break,
        }
        cx.start_over(documents.clone());
        data = load(cx, Some(plan)).await?;
        written = sql::write(cx, &data.tables, data.file_column.as_deref(), kind, None).await?;
    }
    // Without its condition, the result before would be given for the new one.
    if let Some(query) = written.as_ref().filter(|query| query.has_lost_a_guess)
        && (cx.previous.is_some_and(|job| {
            job.query.as_ref() == Some(&query.answer.sql) && !table::lists_rows(&query.answer.sql)
        }) || follow_up::is_on_rows(cx).await?)
    {
        return Err(Stop::Declined(t!(cx.language, "no-such-rows")));
    }
    if let Some(query) = &written
        && let Some(sql) = follow_up::with_the_rest(cx, &query.answer.sql).await?
        && let Ok(whole) = sql::Written::run(&data.tables, &sql, query.chart)
    {
        written = Some(whole);
    }
    if let Some(query) = &written {
        let sql = with_added_columns(cx, &query.answer);
        if keywords::drop_unused(cx, &mut data.tables[0], &sql) || sql != query.answer.sql {
            written = sql::Written::run(&data.tables, &sql, query.chart).ok();
        }
    }
    let is_lookup = cx.scene.verdict.intent == Intent::Lookup && cx.job.requests.len() == 1;
    // A fact may be there under words that only a search finds, or in a part of a document that no column holds.
    // But from passages, a model would make up a total.
    let is_for_search = match &written {
        Some(query) if is_question => is_lookup && query.is_empty(),
        Some(query) => is_lookup && query.is_empty() && query.seeks_a_fact() && !cx.job.is_matched,
        None => is_question && !cx.job.is_matched && (is_lookup || data.tables.len() == 1),
    };
    match written {
        _ if is_for_search => Err(Stop::Passed),
        Some(query) => statement::tell(cx, &data, query).await,
        None => Err(Stop::Declined(t!(cx.language, "no-query"))),
    }
}

/// Then a model fails, guesses at the rows, seeks the condition's words in another column, or ranks by a name.
fn lacks_a_column(plan: &Plan, written: Option<&sql::Written>) -> bool {
    let has_only_texts = plan.fields.iter().all(|field| field.kind == FieldType::Text);
    let Some(query) = written else { return has_only_texts };
    let sql = query.answer.sql.to_lowercase();
    query.has_lost_a_guess
        || (query.is_empty() && (query.seeks_words() || sql.contains(" = '")) && !sql.contains("= 'no'"))
        || (has_only_texts && table::adds_or_ranks(&sql))
}

/// A model that is to add a column may write its earlier query again.
fn with_added_columns(cx: &Context, answer: &table::Answer) -> String {
    let known = cx.previous.and_then(|job| job.plan.as_ref());
    let (Some(Revision::Column), Some(known), Some(plan)) = (cx.revision, known, &cx.job.plan) else {
        return answer.sql.clone();
    };
    let names = plan.fields.iter().map(|field| &field.name);
    let lacking = names.filter(|name| known.field(name).is_none() && !answer.columns.contains(name));
    lacking.fold(answer.sql.clone(), |sql, name| table::with_column(&sql, name).unwrap_or(sql))
}

/// What the job's documents say, with a column for whether its table has each, if it has a table.
pub(super) async fn table_of_documents(cx: &mut Context<'_>, mut plan: Plan) -> Result<Table, Stop> {
    if let Some(path) = cx.job.tables.last().cloned() {
        (plan, cx.job.is_matched) = (plan::for_matching(cx, plan, &path).await?, true);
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

/// The rows that an earlier job has listed, with all their columns but those that the host added.
pub(super) async fn result_of(cx: &mut Context<'_>, job: &Job) -> Result<Table, Stop> {
    let documents = subject::still_there(cx, job, &job.documents);
    let own = std::mem::replace(&mut cx.job, Job { documents, ..job.clone() });
    let data = load(cx, job.plan.as_ref()).await;
    cx.job = own;
    let (data, sql) = (data?, job.query.as_deref().unwrap_or(WHOLE_TABLE));
    let answer = table::with_every_column(sql).and_then(|sql| table::query(&data.tables, &sql).ok());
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
        if cx.scene.verdict.intent == Intent::Calculate {
            drop_repeated_columns(&mut table);
        }
        keywords::mark(cx, &mut table, &file_column).await;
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
