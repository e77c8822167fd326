//! A condition on the month, as in "only April". A model writes it on the wrong column, or for the year of its examples.

use levpro_documents::table::{ColumnType, Conditions, Table, find, literals, quoted};
use levpro_prompts::lead::{Field, FieldType, Meant, Plan};

use super::conditions;
use crate::context::{Context, Stop};
use crate::{SURE, VERY_SURE, subject};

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

/// The query with the host's own condition for the one month that the message wants, or wants left out.
pub(super) async fn applied(
    cx: &mut Context<'_>,
    tables: &[Table],
    sql: &str,
) -> Result<Option<String>, Stop> {
    let columns = tables.iter().flat_map(|table| &table.columns);
    let dates = Vec::from_iter(columns.filter(|it| it.kind == ColumnType::Date).map(|it| &it.name));
    let ([(word, month)], Some(first)) = (&months(cx)[..], dates.first()) else { return Ok(None) };
    let mut conditions = Conditions::of(sql);
    let column = dates.iter().find(|name| conditions.parts.iter().any(|part| part.contains(name.as_str())));
    let column = column.unwrap_or(first).as_str();
    let earlier = cx.previous.and_then(|job| job.query.as_deref()).unwrap_or_default();
    let mut numbers = cx.scene.message.split(|letter: char| !letter.is_ascii_digit());
    let year = numbers.find(|number| matches!(number.parse(), Ok(1900..=2099)));
    let meant = meant(cx, word).await?;
    let operator = match meant {
        Meant::Only => "LIKE",
        Meant::Without => "NOT LIKE",
        Meant::Range | Meant::Any => return Ok(None),
    };
    // "Only April" may follow "only 2031", and "not April" any other condition.
    let is_kept = |part: &str| {
        earlier.contains(part) && (meant == Meant::Without || literals(part).iter().all(|it| it.len() == 4))
    };
    conditions.parts.retain(|part| !part.contains(column) || is_kept(part));
    let own = format!("{} {operator} '{}-{month:02}-%'", quoted(column), year.unwrap_or("%"));
    conditions.parts.push(&own);
    Ok(Some(conditions.query()))
}
