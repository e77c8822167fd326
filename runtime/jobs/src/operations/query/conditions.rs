//! Keeps a query to the conditions that were asked for. A small model adds others, out of its examples or the table.

use levpro_documents::table::{ColumnType, Conditions, Table, find, literals, quoted};
use levpro_prompts::lead::{Choice, Meant};
use levpro_search::listing::split_path;
use levpro_search::words::is_cyrillic;

use super::period;
use crate::context::{Context, Stop, share_of_yes, weigh};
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

/// Of a match, a model takes the missing rows even where the found ones are asked for.
pub(super) async fn with_right_half(cx: &mut Context<'_>, sql: String) -> Result<String, Stop> {
    let Some(path) = cx.job.tables.last().filter(|_| cx.job.is_matched) else { return Ok(sql) };
    let column = quoted(&t!(cx.language, "column-found", name = split_path(path).1));
    let condition = |is_found| format!("{column} = '{}'", if is_found { "yes" } else { "no" });
    let half_of = |sql: &str| [true, false].into_iter().find(|half| sql.contains(&condition(*half)));
    let Some(own) = half_of(&sql) else { return Ok(sql) };
    let wanted = match weigh(cx.host, Choice::half(&cx.scene.message), Reuse::Discard).await?[0] {
        (Some(half), share) if share > VERY_SURE => Some(half),
        _ => cx.previous.and_then(|job| half_of(job.query.as_deref()?)),
    };
    Ok(sql.replace(&condition(own), &condition(wanted.unwrap_or(own))))
}

/// Which rows the message wants, as to one of its words. That it picks none takes more than this share.
pub(super) async fn meant(cx: &mut Context<'_>, word: &str, least_for_any: f32) -> Result<Meant, Stop> {
    let shares = weigh(cx.host, Choice::meant(&cx.scene.message, word), Reuse::Keep).await?;
    let best = shares.into_iter().find(|(meant, share)| *meant != Meant::Any || *share > least_for_any);
    Ok(best.map_or(Meant::Any, |(meant, _)| meant))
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
    let is_said = |value: &str| {
        PLAIN_VALUES.contains(&value)
            || said.has_all(&Words::of(value))
            || (is_name(value) && said.shares_any(&Words::of(value)))
            || find::figures(&request).iter().any(|figure| value.parse() == Ok(figure.value.trunc()))
    };
    values.retain(|value| !is_said(value));
    let mut columns = tables.iter().flat_map(|table| &table.columns);
    let is_on_dates = columns.any(|it| it.kind == ColumnType::Date && condition.contains(&it.name));
    let is_read_name = |value: &str| cx.job.plan.is_some() && value.starts_with(char::is_uppercase);
    // A name or a code has no other words, though it may be spelt in another script.
    let is_a_name = |value: &str| {
        (is_name(value) || is_read_name(value))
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

/// A code that the query seeks though the chat's requests lack it, or a name though they have none at all.
pub(super) fn stray_name<'a>(cx: &Context, sql: &'a str) -> Option<&'a str> {
    let request = cx.previous.iter().flat_map(|job| &job.requests).chain(&cx.job.requests).cloned();
    let request = Vec::from_iter(request).join(" ");
    let has_a_name = request.chars().skip(1).any(char::is_uppercase) || !cx.scene.briefing.is_empty();
    let is_a_code = |value: &str| {
        value.len() > 2 && value.starts_with(char::is_uppercase) && value.contains(char::is_numeric)
    };
    let is_stray = |value: &&str| {
        ((is_name(value) && !has_a_name) || (is_a_code(value) && cx.scene.briefing.is_empty()))
            && !Words::of(&request).shares_any(&Words::of(value))
    };
    literals(sql).into_iter().find(is_stray)
}

fn is_name(value: &str) -> bool {
    let is_capitalised = |word: &&str| word.trim_start_matches(['«', '"']).starts_with(char::is_uppercase);
    value.split_whitespace().filter(is_capitalised).count() > 1
}
