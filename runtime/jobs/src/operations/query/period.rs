//! A condition on the month, as in "only April" or "since May". A model writes it on the wrong column, or for the year of its examples.

use levpro_documents::Cell;
use levpro_documents::table::{Column, ColumnType, Conditions, Table, find, literals, quoted};
use levpro_prompts::lead::{Choice, Field, FieldType, Meant, Period, Plan};

use super::conditions;
use crate::context::{Context, Stop, weigh};
use crate::{Reuse, SURE, VERY_SURE, subject};

/// Of the second question, once the first has found one.
const MIN_SHARE_OF_A_RANGE: f32 = 0.1;

/// The message's words for months, each with its number. One in the path of the job's files only says which those are.
pub(super) fn months(cx: &Context) -> Vec<(String, u32)> {
    let paths = format!("{} {}", subject::common_folder(&cx.job.documents), cx.job.tables.join(" "));
    let in_paths = find::months(&paths);
    let mut months = find::months(&cx.scene.message);
    // A follow-up has its files already.
    months.retain(|(_, month)| cx.previous.is_some() || in_paths.iter().all(|(_, own)| own != month));
    months.into_iter().map(|(word, month)| (word.to_owned(), month)).collect()
}

/// Returns whether the message picks documents by their month. They are then to be read for their date.
pub(super) async fn plan_for(cx: &mut Context<'_>, plan: &mut Plan) -> Result<bool, Stop> {
    let Some((word, _)) = months(cx).into_iter().next() else { return Ok(false) };
    let picks = meant(cx, &word).await? != Meant::Any;
    if picks && !plan.fields.iter().any(|field| matches!(field.kind, FieldType::Date | FieldType::Month)) {
        plan.add(Field::date(t!(cx.language, "column-date")));
    }
    Ok(picks)
}

/// A follow-up seldom has a month that picks no rows.
async fn meant(cx: &mut Context<'_>, word: &str) -> Result<Meant, Stop> {
    conditions::meant(cx, word, if cx.previous.is_some() { VERY_SURE } else { SURE }).await
}

/// The query with the host's own condition for the message's one month.
pub(super) async fn applied(
    cx: &mut Context<'_>,
    tables: &[Table],
    sql: &str,
) -> Result<Option<String>, Stop> {
    let columns = tables.iter().flat_map(|table| &table.columns);
    let dates = Vec::from_iter(columns.filter(|it| it.kind == ColumnType::Date));
    let ([(word, month)], Some(first)) = (&months(cx)[..], dates.first()) else { return Ok(None) };
    if has_a_day(&cx.scene.message, word) {
        return Ok(None);
    }
    let mut conditions = Conditions::of(sql);
    let column = dates.iter().find(|it| conditions.parts.iter().any(|part| part.contains(&it.name)));
    let column = column.unwrap_or(first);
    let mut numbers = cx.scene.message.split(|letter: char| !letter.is_ascii_digit());
    let year = numbers.find_map(|number| number.parse().ok().filter(|year| (1900..2100).contains(year)));
    let within = format!("'{}-{month:02}-%'", year.map_or("%".to_owned(), |year: u32| year.to_string()));
    let start = format!("{}-{month:02}", year.unwrap_or_else(|| last_year_with(column, *month)));
    let meant = meant(cx, word).await?;
    let comparison = match meant {
        Meant::Any => return Ok(None),
        Meant::Without => format!("NOT LIKE {within}"),
        Meant::Only | Meant::Range => match period(cx, word, meant).await? {
            Period::In => format!("LIKE {within}"),
            Period::Since => format!(">= '{start}-01'"),
            Period::Before => format!("< '{start}-01'"),
            Period::After => format!("> '{start}-32'"),
            Period::Until => format!("< '{start}-32'"),
        },
    };
    // "Only April" may follow "only 2031", and "not April" any other condition.
    let earlier = cx.previous.and_then(|job| job.query.as_deref()).unwrap_or_default();
    let is_kept = |part: &str| {
        earlier.contains(part) && (meant == Meant::Without || literals(part).iter().all(|it| it.len() == 4))
    };
    conditions.parts.retain(|part| !part.contains(&column.name) || is_kept(part));
    let own = format!("{} {comparison}", quoted(&column.name));
    conditions.parts.push(&own);
    Ok(Some(conditions.query()))
}

/// "Only those since April" sounds like April alone, until the model is asked apart.
async fn period(cx: &mut Context<'_>, word: &str, meant: Meant) -> Result<Period, Stop> {
    let shares = weigh(cx.host, Choice::period(&cx.scene.message, word), Reuse::Discard).await?;
    let least = if meant == Meant::Range { MIN_SHARE_OF_A_RANGE } else { VERY_SURE };
    let bound = shares.into_iter().find(|(period, share)| *period != Period::In && *share > least);
    Ok(bound.map_or(Period::In, |(period, _)| period))
}

/// As "since 15 April" has.
fn has_a_day(message: &str, month: &str) -> bool {
    let Some((before, after)) = message.split_once(month) else { return false };
    let is_a_day = |word: &str| {
        let digits = word.trim_end_matches(|letter: char| !letter.is_ascii_digit());
        matches!(digits.parse(), Ok(1..=31_u8))
    };
    [before.split_whitespace().next_back(), after.split_whitespace().next()]
        .into_iter()
        .flatten()
        .any(is_a_day)
}

/// "Since April" means the last April that the dates reach, or else their first.
fn last_year_with(column: &Column, month: u32) -> u32 {
    let year_and_month =
        |date: &str| Some((date.get(..4)?.parse::<u32>().ok()?, date.get(5..7)?.parse::<u32>().ok()?));
    let dates = || column.cells.iter().filter_map(Cell::text).filter_map(year_and_month);
    let (first, (last, last_month)) =
        (dates().min().unwrap_or_default().0, dates().max().unwrap_or_default());
    if month > last_month && last > first { last - 1 } else { last }
}
