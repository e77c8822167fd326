//! Dates as people write them.

use std::sync::LazyLock;

use chrono::{NaiveDate, NaiveTime};
use pure_rust_locales::{Locale, locale_match};
use regex::Regex;

/// The languages whose months are known.
const LOCALES: [Locale; 8] = [
    Locale::en_US,
    Locale::ru_RU,
    Locale::de_DE,
    Locale::es_ES,
    Locale::fr_FR,
    Locale::it_IT,
    Locale::nl_NL,
    Locale::pt_PT,
];
/// Two-digit years from this one on are of the last century, as in POSIX.
const PIVOT_YEAR: u32 = 69;

/// Three parts, of which the first or the second may be a month's name.
pub(super) const DAY: &str = concat!(
    r"([0-9]{1,4}|\p{L}{3,10})(?:st|nd|rd|th|er)?(?:\sde\s|[-./\s年»”]+)",
    r"([0-9]{1,4}|\p{L}{3,10})(?:st|nd|rd|th)?(?:\sdel?\s|[-./,\s月]+)([0-9]{1,4})日?",
);

static DATE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let time = r"(?:,?[T\s]+([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:\.[0-9]+)?)?\s*([AaPp][Mm])?(?:Z|\s?[-+][0-9:]{4,5})?)?";
    Regex::new(&format!(r"^(?:\p{{L}}+,\s)?{DAY}(?:\s?г\.?)?{time}$")).ok()
});

/// Each month's names in lower case, as they stand alone and in a date.
static MONTHS: LazyLock<Vec<(u32, String)>> = LazyLock::new(|| {
    let names =
        |locale| [Some(locale_match!(locale => LC_TIME::MON)), locale_match!(locale => LC_TIME::ALT_MON)];
    let lists = LOCALES.into_iter().flat_map(names).flatten();
    lists.flat_map(|names| (1..).zip(names.iter().map(|name| name.to_lowercase()))).collect()
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// A cell's date in each order. At least one is there.
pub(super) struct Date {
    day_first: Option<NaiveDate>,
    month_first: Option<NaiveDate>,
    time: Option<NaiveTime>,
    /// It has no month's name and does not begin with the year, so it follows the column's order.
    has_order: bool,
}

impl Date {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let parts = DATE.as_ref()?.captures(text)?;
        let part = |index| parts.get(index).map_or("", |part| part.as_str());
        let number = |index| part(index).parse::<u32>().ok();
        let date = |year, month: Option<u32>, day| {
            NaiveDate::from_ymd_opt(year_of(part(year))?, month?, number(day)?)
        };
        let both = |date| (date, date, false);
        let (day_first, month_first, has_order) = match (number(1), number(2)) {
            (Some(_), month) if part(1).len() == 4 => both(date(1, month.or_else(|| month_of(part(2))), 3)),
            (None, _) => both(date(3, month_of(part(1)), 2)),
            (_, None) => both(date(3, month_of(part(2)), 1)),
            // "1.2.30" is a version, and "3-1-12" a score.
            _ if text.len() < 8 && !text.contains('/') => return None,
            // Hardly anyone puts the month first between points.
            (first, second) if text.matches('.').count() >= 2 && !text.contains('/') => {
                let day_first = date(3, second, 1);
                (day_first, date(3, first, 2).filter(|_| day_first.is_none()), true)
            }
            (first, second) => (date(3, second, 1), date(3, first, 2), true),
        };
        let time = number(4).and_then(|hour| {
            let hour = match &*part(7).to_lowercase() {
                "am" => hour % 12,
                "pm" => hour % 12 + 12,
                _ => hour,
            };
            NaiveTime::from_hms_opt(hour, number(5)?, number(6).unwrap_or(0))
        });
        day_first.or(month_first).map(|_| Self { day_first, month_first, time, has_order })
    }

    /// In ISO 8601. `likely` settles it only if both orders make sense.
    pub(super) fn value(&self, likely: DateOrder) -> Option<String> {
        let date = match likely {
            DateOrder::DayFirst => self.day_first.or(self.month_first),
            DateOrder::MonthFirst => self.month_first.or(self.day_first),
        }?;
        Some(
            self.time
                .filter(|time| *time != NaiveTime::MIN)
                .map_or(date.to_string(), |time| format!("{date} {time}")),
        )
    }

    /// The order that this spelling proves.
    pub(super) fn order(&self) -> Option<DateOrder> {
        match (self.has_order, self.day_first, self.month_first) {
            (true, Some(_), None) => Some(DateOrder::DayFirst),
            (true, None, Some(_)) => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }

    pub(super) fn is_ambiguous(&self) -> bool {
        self.order().is_none() && self.day_first != self.month_first
    }
}

fn year_of(digits: &str) -> Option<i32> {
    let year: u32 = digits.parse().ok()?;
    match digits.len() {
        4 => Some(year as i32),
        2 => Some(year as i32 + if year < PIVOT_YEAR { 2000 } else { 1900 }),
        _ => None,
    }
}

/// The month that a word of running text names in full. Russian adds endings to it, and makes adjectives of it.
pub(super) fn month_named(word: &str) -> Option<u32> {
    let word = word.to_lowercase();
    let is_form_of = |name: &str| {
        let ending = word.strip_prefix(name.trim_end_matches(['ь', 'й']));
        let is_ending = |ending: &str| {
            ["е", "ю", "у"].contains(&ending)
                || ending.trim_start_matches(['ь', 'й', 'о', 'в']).starts_with("ск")
        };
        word == name || (!name.is_ascii() && ending.is_some_and(is_ending))
    };
    MONTHS.iter().find(|(_, name)| is_form_of(name)).map(|(number, _)| *number)
}

fn month_of(word: &str) -> Option<u32> {
    let word = word.to_lowercase();
    let mut fitting = MONTHS.iter().filter(|(_, name)| name.starts_with(&word)).map(|(number, _)| *number);
    let month = fitting.next()?;
    fitting.all(|other| other == month).then_some(month)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_spellings_are_the_same_day_in_either_order() {
        let spellings = [
            "2031-02-03",
            "2031/2/3",
            "03.02.2031",
            "3 Feb 2031",
            "03-Feb-31",
            "February 3rd, 2031",
            "3 февраля 2031 г.",
            "3. Februar 2031",
            "3 de febrero de 2031",
            "3 février 2031",
            "2031年2月3日",
            "2031-02-03T00:00:00Z",
        ];
        for text in spellings {
            assert_eq!(
                Date::parse(text).and_then(|date| date.value(DateOrder::MonthFirst)).unwrap(),
                "2031-02-03",
                "{text}"
            );
        }
        assert_eq!(
            Date::parse("2/13/31 1:05 PM").unwrap().value(DateOrder::DayFirst).unwrap(),
            "2031-02-13 13:05:00"
        );
    }

    #[test]
    fn versions_and_impossible_days_are_no_dates() {
        for text in ["1.2.30", "31/02/2031", "1 234 567", "Room 3, 2031"] {
            assert!(Date::parse(text).is_none(), "{text}");
        }
    }
}
