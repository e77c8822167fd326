//! Values that a model's query seeks, though nobody has spoken of them. It takes them from its examples or the table.

use chrono::{Local, NaiveDate};
use levpro_documents::table::{Select, literals};

use crate::context::Context;
use crate::words::Words;

/// A code that the chat's requests lack, or a name or a day though they have none at all.
pub(super) fn find<'a>(cx: &Context, sql: &'a str) -> Option<&'a str> {
    let request = cx.previous.iter().flat_map(|job| &job.requests).chain(&cx.job.requests).cloned();
    let request = Vec::from_iter(request).join(" ");
    let has_a_name = request.chars().skip(1).any(char::is_uppercase) || !cx.scene.briefing.is_empty();
    let is_a_code = |value: &str| {
        value.len() > 2 && value.starts_with(char::is_uppercase) && value.contains(char::is_numeric)
    };
    let is_stray = |value: &&str| {
        // A model copies the sample of a column of dates, and seeks that one day.
        if value.parse::<NaiveDate>().is_ok() && sql.contains(&format!(" = '{value}'")) {
            return !request.contains(char::is_numeric) && !is_near_today(value);
        }
        ((is_name(value) && !has_a_name) || (is_a_code(value) && cx.scene.briefing.is_empty()))
            && !Words::of(&request).shares_any(&Words::of(value))
    };
    literals(sql).into_iter().find(is_stray)
}

/// The query without the conditions that seek one. `None` if it has none such.
pub(super) fn without(cx: &Context, sql: &str) -> Option<Select> {
    let mut select = Select::parse(sql)?;
    let strays = select.conditions.extract_if(.., |condition| find(cx, condition).is_some()).count();
    (strays > 0).then_some(select)
}

fn is_name(value: &str) -> bool {
    let is_capitalised = |word: &&str| word.trim_start_matches(['«', '"']).starts_with(char::is_uppercase);
    value.split_whitespace().filter(is_capitalised).count() > 1
}

/// As "yesterday" or "on Friday" is.
fn is_near_today(day: &str) -> bool {
    day.parse().is_ok_and(|day: NaiveDate| (day - Local::now().date_naive()).num_days().abs() <= 7)
}
