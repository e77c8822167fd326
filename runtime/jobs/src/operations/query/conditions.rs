//! Keeps a query to the conditions that were asked for. A small model adds others, out of its examples or the table.

use levpro_documents::table::{ColumnType, Conditions, Table, find, literals};
use levpro_prompts::lead::Choice;
use levpro_search::words::is_cyrillic;

use super::period;
use crate::context::{Context, Stop, share_of_yes};
use crate::words::Words;
use crate::{Reuse, SURE, VERY_SURE, subject};

/// What the host's own columns hold, and what "any" is compared with.
const PLAIN_VALUES: [&str; 4] = ["yes", "no", "0", ""];

#[derive(PartialEq)]
enum Basis {
    Asked,
    MadeUp,
    /// The request may have it in other words, or in another language.
    Unknown,
}

/// The query without the conditions that were made up. `None` if it has none such.
pub(super) async fn asked_for(
    cx: &mut Context<'_>,
    tables: &[Table],
    sql: &str,
    finds_rows: bool,
) -> Result<Option<String>, Stop> {
    let request = cx.job.requests.join(". ");
    let least = if finds_rows { SURE } else { VERY_SURE };
    let mut conditions = Conditions::of(sql);
    let all = std::mem::take(&mut conditions.parts);
    let bases = Vec::from_iter(all.iter().map(|part| basis(cx, tables, part, finds_rows)));
    // A model that has made one up is not to be asked about the others.
    let may_ask = !bases.contains(&Basis::MadeUp);
    for (part, basis) in all.iter().zip(bases) {
        if basis == Basis::Asked
            || (may_ask
                && share_of_yes(cx.host, Choice::is_asked_for(&request, part), Reuse::Discard).await? > least)
        {
            conditions.parts.push(part);
        }
    }
    Ok((conditions.parts.len() < all.len()).then(|| conditions.query()))
}

/// A model confirms nearly any condition of its own, so the host judges all that it can.
fn basis(cx: &Context, tables: &[Table], condition: &str, finds_rows: bool) -> Basis {
    let request = cx.job.requests.join(". ");
    let earlier = cx.previous.and_then(|job| job.query.as_deref()).unwrap_or_default();
    let said = Words::of(&format!("{request} {earlier}"));
    let mut values = literals(condition);
    // "The contractors' bills" are all that lie in Contractors, and no column says so.
    let kinds = cx.job.plan.iter().flat_map(|plan| &plan.kinds).cloned();
    let own = Words::of(&Vec::from_iter(kinds.chain([subject::common_folder(&cx.job.documents)])).join(" "));
    if !finds_rows && values.iter().any(|value| own.has_all(&Words::of(value))) {
        return Basis::MadeUp;
    }
    values.retain(|value| {
        !PLAIN_VALUES.contains(value)
            && !said.has_all(&Words::of(value))
            && !find::figures(&request).iter().any(|figure| value.parse() == Ok(figure.value.trunc()))
    });
    let mut columns = tables.iter().flat_map(|table| &table.columns);
    let is_on_dates = columns.any(|it| it.kind == ColumnType::Date && condition.contains(&it.name));
    // A name or a code has no other words, though it may be spelt in another script.
    let is_a_name = |value: &str| {
        let is_capitalised = |word: &&str| word.trim_start_matches(['«', '"']).starts_with(char::is_uppercase);
        value.split_whitespace().filter(is_capitalised).count() > 1
            && value.contains(is_cyrillic) == request.contains(is_cyrillic)
    };
    let is_a_code = |value: &str| value.contains(char::is_numeric) && !condition.contains(['<', '>']);
    match values[..] {
        [] => Basis::Asked,
        _ if is_on_dates && !period::months(cx).is_empty() => Basis::Asked,
        _ if is_on_dates || condition.to_lowercase().contains("between") => Basis::Unknown,
        [only] if !is_a_name(only) && !is_a_code(only) => Basis::Unknown,
        _ => Basis::MadeUp,
    }
}
