//! Keeps a query to the conditions that were asked for. A small model adds others, out of its examples or the table.

use levpro_documents::table::{Conditions, find, literals};
use levpro_prompts::lead::Choice;

use crate::context::{Context, Stop, share_of_yes};
use crate::words::Words;
use crate::{Reuse, SURE, VERY_SURE, subject};

/// What the host's own columns hold, and what "any" is compared with.
const PLAIN_VALUES: [&str; 4] = ["yes", "no", "0", ""];

/// The query without the conditions that were made up. `None` if it has none such.
pub(super) async fn asked_for(
    cx: &mut Context<'_>,
    sql: &str,
    finds_rows: bool,
) -> Result<Option<String>, Stop> {
    let request = cx.job.requests.join(". ");
    let earlier = cx.previous.and_then(|job| job.query.as_deref()).unwrap_or_default();
    let said = Words::of(&format!("{request} {earlier}"));
    let is_said = |literal: &&str| {
        PLAIN_VALUES.contains(literal)
            || said.has_all(&Words::of(literal))
            || find::figures(&request).iter().any(|figure| literal.parse() == Ok(figure.value.trunc()))
    };
    // "The contractors' bills" are all that lie in Contractors, and no column says so.
    let kinds = cx.job.plan.iter().flat_map(|plan| &plan.kinds).cloned();
    let own = Words::of(&Vec::from_iter(kinds.chain([subject::common_folder(&cx.job.documents)])).join(" "));
    let least = if finds_rows { SURE } else { VERY_SURE };
    let mut conditions = Conditions::of(sql);
    let all = std::mem::take(&mut conditions.parts);
    for part in &all {
        let values = literals(part);
        if !finds_rows && values.iter().any(|value| own.has_all(&Words::of(value))) {
            continue;
        }
        // The request may have it in other words, or in another language.
        if values.iter().all(is_said)
            || share_of_yes(cx.host, Choice::is_asked_for(&request, part), Reuse::Discard).await? > least
        {
            conditions.parts.push(part);
        }
    }
    Ok((conditions.parts.len() < all.len()).then(|| conditions.query()))
}
