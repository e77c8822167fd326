//! Reads a date such as 05/06/2031 by the documents around it, where its own does not show which comes first.

use levpro_documents::Cell;
use levpro_documents::table::{ColumnType, find};
use levpro_prompts::lead::Plan;

use super::column_type;
use super::document::Row;
use crate::context::Context;
use crate::markdown;

/// So many documents show how a folder's dates are written.
const MAX_WITNESSES: usize = 200;

/// Only documents in the same currency count, since a bill from abroad has its own order.
pub(super) fn settle(cx: &mut Context, plan: &Plan, rows: &mut [Row]) {
    let openings =
        Vec::from_iter(cx.job.documents.iter().map(|path| cx.host.opening(path).unwrap_or_default()));
    let currency = |text| find::figures(text).into_iter().find_map(|figure| figure.currency);
    let witnesses =
        Vec::from_iter(openings.iter().take(MAX_WITNESSES).map(|text| (currency(text), find::days(text))));
    let mut settled = Vec::new();
    for ((row, opening), path) in rows.iter_mut().zip(&openings).zip(&cx.job.documents) {
        let dates = row
            .cells
            .iter_mut()
            .zip(&plan.fields)
            .filter(|(_, it)| column_type(&it.kind) == ColumnType::Date);
        for (cell, _) in dates {
            let Some(unclear) =
                cell.text().filter(|text| find::days(text).iter().any(|day| day.value.is_none()))
            else {
                continue;
            };
            let own = currency(opening);
            let others = witnesses.iter().filter(|(other, _)| *other == own).flat_map(|(_, days)| days);
            let among_others = Vec::from_iter(others.map(|day| day.text).chain([unclear])).join(";\n");
            if let Some(date) = find::days(&among_others).pop().and_then(|day| day.value) {
                *cell = Cell::Text(date);
                settled.push(path.clone());
            }
        }
    }
    settled.dedup();
    if !settled.is_empty() {
        cx.note(t!(cx.language, "dates-as-others", paths = markdown::paths(&settled)));
    }
}
