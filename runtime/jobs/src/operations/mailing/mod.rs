//! Writes a letter for each row of a table, from the user's template or from one that the model writes once.

mod list;
mod template;
mod wording;

use std::collections::hash_map::{Entry, HashMap};

use levpro_documents::Cell;
use levpro_documents::table::{ColumnType, Select, Table};
use levpro_documents::write::is_writable;
use levpro_prompts::lead::{Choice, Intent, Revision, Saving};
use levpro_search::listing::{extension, split_path};

pub(crate) use self::list::has_template_and_list;
use super::query;
use crate::changes::{self, Change, Content, FreePaths, safe_name};
use crate::context::{Context, Stop, weigh};
use crate::job::Output;
use crate::markdown::{self, literal};
use crate::words::Words;
use crate::{Job, Reuse, subject, target};

const MAX_LETTERS: usize = 2000;
const MIN_SHARE_OF_A_REMOVAL: f32 = 0.2;

pub(super) async fn run(cx: &mut Context<'_>) -> Result<(), Stop> {
    let table = list::settle(cx).await?;
    let template = template::settle(cx, &table).await?;
    let earlier = cx.corrected().filter(|job| !job.outputs.is_empty() && job.tables == cx.job.tables);
    let revision = match earlier {
        Some(job) => Some(revision(cx, job).await?),
        None => None,
    };
    let earlier_query = earlier.and_then(|job| job.query.clone());
    let select = match earlier_query.as_deref().and_then(Select::parse) {
        Some(select) if revision != Some(Revision::Rows) => select,
        // The result before has picked its rows.
        None if cx.job.rows_of.is_some() => Select::whole_table(),
        _ => {
            let view = query::view::of_tables(cx, std::slice::from_ref(&table), false).await?;
            query::view::rows(cx, &view, &table, earlier_query.as_deref())?
        }
    };
    let (rows, sql) = (query::pick_rows(cx, &table, &select)?, select.to_string());
    if rows.is_empty() || rows.len() > MAX_LETTERS {
        let reason = t!(cx.language, "too-many-letters", rows = rows.len(), limit = MAX_LETTERS);
        return Err(Stop::Declined(reason));
    }
    // A correction that leaves the rows and the files as they were is about what the letters say.
    let (folder, format) = (folder(cx, &table, revision).await?, format(cx).await?);
    let has_same_text = earlier.is_some_and(|job| job.documents == cx.job.documents);
    let has_other_files = revision == Some(Revision::Files)
        && earlier
            .and_then(|job| job.outputs.first())
            .is_some_and(|Output { path, .. }| split_path(path).0 != folder || extension(path) != format);
    let is_the_users = cx.job.documents.len() == 1 && earlier.is_none();
    let blanks = template::columns_for(cx, &template, &table).await?;
    let names =
        blanks.iter().map(|(_, column)| *column).chain(&table.columns).find(|it| it.kind == ColumnType::Text);
    cx.job.template = Some(template.clone());
    if let Some(job) = earlier.filter(|_| has_same_text) {
        cx.job.own_templates.clone_from(&job.own_templates);
    }
    let changed = if has_same_text && !has_other_files && earlier_query.as_ref() == Some(&sql) {
        wording::correct(cx, &table, &rows).await?
    } else {
        rows.clone()
    };
    cx.job.query = Some(sql);

    let templates = Vec::from_iter(changed.iter().map(|&row| wording::of_row(cx, &table, row).to_owned()));
    let mut columns_of = HashMap::from([(template.as_str(), blanks)]);
    for own in &templates {
        if let Entry::Vacant(entry) = columns_of.entry(own) {
            entry.insert(template::columns_for(cx, own, &table).await?);
        }
    }
    let (mut free, mut letters, mut incomplete) = (FreePaths::default(), Vec::new(), Vec::new());
    let mut first_letter = None;
    for &row in &rows {
        let name =
            names.map(|column| safe_name(&column.cells[row].to_string())).filter(|name| !name.is_empty());
        let path =
            free.take(cx, &format!("{folder}{}.{format}", name.unwrap_or_else(|| (row + 1).to_string())));
        if !changed.contains(&row) {
            continue;
        }
        let template = wording::of_row(cx, &table, row);
        let columns = &columns_of[template];
        if columns.iter().any(|(_, column)| column.cells[row].is_empty()) {
            incomplete.push(path.clone());
        }
        first_letter.get_or_insert_with(|| template::filled(template, columns, row, false));
        let text = template::filled(template, columns, row, is_writable(&path));
        letters.push(Change::Write { path, content: Content::Text(text) });
    }
    changes::apply(cx, letters).await?;
    // The user has not seen a text that the model wrote or changed.
    report(cx, first_letter.filter(|_| !is_the_users), &incomplete);
    if changed == rows {
        return remove_stale(cx).await;
    }
    let others = earlier
        .iter()
        .flat_map(|job| &job.outputs)
        .filter(|old| cx.job.outputs.iter().all(|new| new.path != old.path));
    cx.job.outputs.extend(Vec::from_iter(others.cloned()));
    Ok(())
}

/// A message that asks to remove something is mostly about a letter, even where a model thinks that it is to be reworded.
async fn revision(cx: &mut Context<'_>, earlier: &Job) -> Result<Revision, Stop> {
    let choice = Choice::revision(&earlier.requests.join(". "), &cx.scene.message);
    let shares = weigh(cx.host, choice, Reuse::Discard).await?;
    let may_be_rows =
        shares.iter().any(|(own, share)| *own == Revision::Rows && *share > MIN_SHARE_OF_A_REMOVAL);
    Ok(if may_be_rows && cx.scene.verdict.intent == Intent::Delete { Revision::Rows } else { shares[0].0 })
}

fn report(cx: &mut Context, first_letter: Option<String>, incomplete: &[String]) {
    let written = Vec::from_iter(cx.job.outputs.iter().map(|output| output.path.clone()));
    cx.report(t!(cx.language, "wrote-many", count = written.len(), paths = markdown::paths(&written)));
    if let Some(letter) = first_letter {
        let quoted = Vec::from_iter(letter.lines().map(|line| format!("> {}", literal(line)))).join("\n");
        cx.report(format!("{}\n{quoted}", t!(cx.language, "first-letter")));
    }
    let sources = [&cx.job.tables[..], &cx.job.documents].concat();
    if !sources.is_empty() {
        cx.note(t!(cx.language, "read-whole", paths = markdown::paths(&sources)));
    }
    if !incomplete.is_empty() {
        cx.note(t!(cx.language, "blanks-left", paths = markdown::paths(incomplete)));
    }
}

async fn format(cx: &mut Context<'_>) -> Result<String, Stop> {
    let earlier = cx.corrected().and_then(|job| job.outputs.first()).map(|output| extension(&output.path));
    Ok(match target::saving(cx).await? {
        Saving::As(format @ ("docx" | "pdf")) => format.to_owned(),
        _ => earlier.unwrap_or(template::format(cx)).to_owned(),
    })
}

/// With its final slash: the one that the message names, or that of the letters that are being corrected.
async fn folder(cx: &mut Context<'_>, table: &Table, revision: Option<Revision>) -> Result<String, Stop> {
    let earlier = cx.corrected().and_then(|job| job.outputs.first()).map(|output| split_path(&output.path).0);
    if let Some(earlier) = earlier.filter(|_| revision.is_some_and(|it| it != Revision::Files)) {
        return Ok(earlier.to_owned());
    }
    let named = target::new_folder(cx).await?;
    // A model takes the words for the list, or for its rows, for a folder's name.
    let is_a_value = |name: &str| {
        let words = Words::of(name);
        let mut values = table.columns.iter().flat_map(|column| &column.cells).filter_map(Cell::text);
        Words::of(&table.name).has_all(&words) || values.any(|value| words.has_all(&Words::of(value)))
    };
    Ok(match (named.filter(|name| !is_a_value(name)), earlier) {
        (Some(name), _) => {
            let existing =
                subject::folders(cx.scene).into_iter().find(|folder| subject::folder_name(folder) == name);
            existing.map_or_else(|| format!("{name}/"), str::to_owned)
        }
        (None, Some(earlier)) => earlier.to_owned(),
        (None, None) => format!("{}/", t!(cx.language, "name-letters")),
    })
}

/// A letter that the correction has left out might still be sent. One that the user has touched is theirs.
async fn remove_stale(cx: &mut Context<'_>) -> Result<(), Stop> {
    let written = Vec::from_iter(cx.job.outputs.iter().map(|output| &output.path));
    let earlier = cx.corrected().into_iter().flat_map(|job| &job.outputs).map(|output| &output.path);
    let stale = earlier.filter(|path| !written.contains(path) && cx.host.exists(path)).cloned();
    let (own, touched): (Vec<_>, Vec<_>) = stale.partition(|path| changes::is_own(cx, path));
    if !touched.is_empty() {
        cx.note(t!(cx.language, "earlier-stay", paths = markdown::paths(&touched)));
    }
    if !own.is_empty() {
        let removed = changes::apply(cx, own.into_iter().map(Change::Remove).collect()).await?;
        let paths = Vec::from_iter(removed.iter().map(Change::path));
        cx.note(t!(cx.language, "earlier-removed", paths = markdown::paths(&paths)));
    }
    Ok(())
}
