//! Loads what a query runs on: the job's tables, or what its documents say, matched with a table if it has one.

use levpro_documents::table::Table;
use levpro_prompts::lead::Plan;
use levpro_search::listing::split_path;

use super::{open, reconcile, tables, view};
use crate::context::{Context, Stop};
use crate::markdown::{self, code};
use crate::operations::extract::{self, Extracted};
use crate::text;

/// Who a document is from stands within its first page.
const MATCHED_TOKENS: usize = 300;

pub(super) struct Data {
    pub(super) tables: Vec<Table>,
    /// Set if the first table was read from documents.
    pub(super) file_column: Option<String>,
    pub(super) currencies: Option<Vec<Option<String>>>,
}

pub(super) async fn load(cx: &mut Context<'_>, plan: Option<&Plan>) -> Result<Data, Stop> {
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
                sources.push(reconcile::terms(text::start_of(&whole, MATCHED_TOKENS)));
            }
        }
        if let ([first, .., other], Some(path)) = (&mut data.tables[..], cx.job.tables.last()) {
            let name = t!(cx.language, "column-found", name = split_path(path).1);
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
                cx.note(format!("{}\n{}", t!(cx.language, "same-amount"), markdown::list(doubts)));
            }
            data.tables.truncate(1);
        }
    } else if plan.is_none() {
        data.tables = tables::needed(cx).await?;
    }
    Ok(data)
}
