//! The rows that each get a letter: those of a table, or of the result before.

use levpro_documents::table::{Select, Table};
use levpro_prompts::lead::{Intent, Relation, Role};
use levpro_search::listing::title;

use super::template::names_in;
use crate::context::{Context, Stop};
use crate::markdown::code;
use crate::operations::query;
use crate::words::Words;
use crate::{Job, Operation, subject};

/// Only so many tables are looked into for a template's blanks.
const MAX_TABLES: usize = 300;

pub(super) async fn settle(cx: &mut Context<'_>) -> Result<Table, Stop> {
    if let Some(job) = job_with_the_rows(cx) {
        let job = if cx.corrected().is_some() { job.clone() } else { query::widened(cx, job).await? };
        cx.job.rows_of = Some(Box::new(job.clone()));
        return query::result_of(cx, &job).await;
    }
    // The words that pick some rows may fit another table better.
    let earlier = cx.corrected().filter(|job| !job.outputs.is_empty() && !subject::is_any_named(cx, job));
    let earlier = earlier.and_then(|job| subject::still_there(cx, job, &job.tables).pop());
    let names_a_table = cx.scene.named.iter().any(|path| subject::is_table(path));
    let known = earlier.or_else(|| of_template(cx).filter(|_| !names_a_table));
    let path = match &known {
        Some(path) => path.clone(),
        None => match subject::pick(cx, Role::Rows, subject::is_table).await? {
            Some(path) => path,
            // With no list to go by, it is one letter.
            None if cx.scene.verdict.models_label == Intent::Draft => {
                return Err(Stop::Instead(Operation::Draft));
            }
            None => return Err(cx.no_such_file()),
        },
    };
    // A message that was only taken for a mailing would have letters written to whatever list there is.
    let is_meant = known.is_some()
        || cx.scene.named.contains(&path)
        || cx.previous.is_some_and(|job| !job.is_declined && job.tables.contains(&path))
        || cx.corrected().is_some_and(|job| job.tables.contains(&path))
        || Words::of(&cx.job.requests.join(" ")).shares_any(&Words::of(title(&path)));
    cx.job.tables.push(path.clone());
    if !is_meant {
        return Err(Stop::Declined(t!(cx.language, "which-list", path = code(&path))));
    }
    Ok(query::open(cx, &path).await?.swap_remove(0))
}

/// "Write to each of them" follows a query, and a correction of those letters keeps its rows.
fn job_with_the_rows<'a>(cx: &Context<'a>) -> Option<&'a Job> {
    let previous = cx.previous?;
    let job = match cx.relation {
        Relation::Correction => previous.rows_of.as_deref()?,
        _ => previous,
    };
    let names_another =
        cx.scene.named.iter().any(|path| subject::is_table(path) && !job.tables.contains(path));
    let lists_rows = job.query.as_deref().and_then(Select::parse).is_some_and(|it| it.lists_rows());
    (job.operation == Operation::Query && lists_rows && !names_another).then_some(job)
}

/// Whether the message has all of a template's name, and speaks of the table that fills it.
pub(crate) fn has_template_and_list(cx: &Context) -> bool {
    let said = subject::free_words(cx.scene);
    let is_named = |path: &String| cx.scene.named.contains(path) || said.has_all(&Words::of(title(path)));
    let is_spoken_of =
        |path: String| cx.scene.named.contains(&path) || said.shares_any(&Words::of(title(&path)));
    let templates = cx.scene.files.iter().filter(|path| subject::is_document(path) && is_named(path));
    templates.filter_map(|path| filling(cx, path)).any(is_spoken_of)
}

fn of_template(cx: &Context) -> Option<String> {
    let said = Words::of(&cx.job.requests.join(" "));
    let templates =
        subject::likely(cx, |path| subject::is_document(path) && said.shares_any(&Words::of(title(path))));
    let named = cx.scene.named.iter().filter(|path| subject::is_document(path));
    named.chain(&templates).find_map(|path| filling(cx, path))
}

/// The one table that has a column for each of a template's first blanks. A lone `[Name]` fits too many.
fn filling(cx: &Context, template: &str) -> Option<String> {
    let opening = cx.host.opening(template)?;
    let blanks = Some(names_in(&opening)).filter(|blanks| blanks.len() > 1)?;
    let blanks = Words::of(&blanks.join(" "));
    let tables = cx.scene.files.iter().filter(|path| subject::is_table(path)).take(MAX_TABLES);
    match Vec::from_iter(tables.filter(|path| subject::headings(cx, path).has_all(&blanks)))[..] {
        [only] => Some(only.clone()),
        _ => None,
    }
}
