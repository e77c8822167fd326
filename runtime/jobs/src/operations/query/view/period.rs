//! A condition on dates, as in "only April" or "since May", whose year the dates themselves may have to tell.

use chrono::{Datelike, Days, Local, Months, NaiveDate};
use levpro_documents::Cell;
use levpro_documents::table::{Column, quoted};
use levpro_prompts::lead::{Range, Time};

/// `None` for a day that no month has.
pub(super) fn condition(column: &Column, range: Range<Time>) -> Option<String> {
    let name = quoted(&column.name);
    let days = |time| days(time, column);
    Some(match range {
        Range::At(Time::Month { year: None, month, day: None }) => {
            format!("strftime('%m', {name}) = '{month:02}'")
        }
        Range::At(time) => format!("date({name}) BETWEEN '{}' AND '{}'", days(time)?.0, days(time)?.1),
        Range::Over(time) => format!("date({name}) > '{}'", days(time)?.1),
        Range::Under(time) => format!("date({name}) < '{}'", days(time)?.0),
        Range::AtLeast(time) => format!("date({name}) >= '{}'", days(time)?.0),
        Range::AtMost(time) => format!("date({name}) <= '{}'", days(time)?.1),
        Range::Between(from, to) => {
            let (from, to) = in_one_span(from, to, column);
            format!("date({name}) BETWEEN '{}' AND '{}'", days(from)?.0, days(to)?.1)
        }
    })
}

/// The cells that are no date to a query, such as "spring 2031".
pub(super) fn unclear(column: &Column) -> impl Iterator<Item = &str> {
    column.cells.iter().filter_map(Cell::text).filter(|text| date_of(text).is_none())
}

fn date_of(text: &str) -> Option<NaiveDate> {
    text.get(.."2031-05-06".len())?.parse().ok()
}

/// The first and the last.
fn days(time: Time, column: &Column) -> Option<(NaiveDate, NaiveDate)> {
    let (first, months) = match time {
        Time::Year(year) => (NaiveDate::from_ymd_opt(year, 1, 1)?, 12),
        Time::Month { year, month, day } => {
            let year = year.unwrap_or_else(|| last_year_with(column, month));
            let first = NaiveDate::from_ymd_opt(year, month, day.unwrap_or(1))?;
            if day.is_some() {
                return Some((first, first));
            }
            (first, 1)
        }
        Time::Current { months, is_last } => {
            let today = Local::now().date_naive();
            let first = today.with_day(1)?.with_month0(today.month0() / months * months)?;
            (first - Months::new(if is_last { months } else { 0 }), months)
        }
    };
    Some((first, first + Months::new(months) - Days::new(1)))
}

/// "November to February" runs into the next year, and has one year said for both ends.
fn in_one_span(mut from: Time, mut to: Time, column: &Column) -> (Time, Time) {
    if let (Time::Month { year: start, month: first, .. }, Time::Month { year: end, month: last, .. }) =
        (&mut from, &mut to)
    {
        let turn = i32::from(last < first);
        let year = start.or(end.map(|end| end - turn)).unwrap_or_else(|| last_year_with(column, *first));
        (*start, *end) = (Some(year), end.or(Some(year + turn)));
    }
    (from, to)
}

/// "Since April" means the last April that the dates reach, or else the one after them.
fn last_year_with(column: &Column, month: u32) -> i32 {
    let dates = || column.cells.iter().filter_map(Cell::text).filter_map(date_of);
    let (first, last) = (dates().min().unwrap_or_default(), dates().max().unwrap_or_default());
    let is_reached_before = (last.year() - 1, month) >= (first.year(), first.month());
    if month > last.month() && is_reached_before { last.year() - 1 } else { last.year() }
}
