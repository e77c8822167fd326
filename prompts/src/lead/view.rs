//! The form in which a model says again, in a few set phrases, which rows a request picks and what it wants of them.
//!
//! Asked to revise a query, a small model writes it all anew, and loses or invents a part. Asked only to reword the
//! request, it is mostly right, and the host makes the query of that.

use std::sync::LazyLock;

use regex::Regex;

use super::steps::one_of;
use super::{Form, Primer};
use crate::router::shorten;

const COLUMNS: &str = "Columns: ";
const SHOW: &str = "\nShow: ";
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const RULES: &str = r#"root ::= " " rows "\nShow: " show "\n\n"?
filter ::= test (": keep" | ": remove")
words ::= word (" or " word){0,3}
word ::= "\"" [^"\n;: ] [^"\n;:]{0,39} "\""
amounts ::= ("over " | "under " | "at least " | "at most " | "exactly ") figure | "between " figure " and " figure
figure ::= "-"? [0-9]{1,12} ("." [0-9]{1,2})?
period ::= ("in " | "since " | "after " | "before " | "until ") time | "between " time " and " time
time ::= year | ([0-9]{1,2} " ")? month (" " year)? | ("this " | "last ") ("year" | "quarter" | "month")
year ::= ("19" | "20") [0-9]{2}
new ::= [^\n;,"0-9 ] [^\n;," ]{1,24}
measure ::= ("sum of " | "average of ") (number | new) | "count"
grouped ::= (measure | number) " per " (column | key | new)
end ::= " with " ("highest " | "lowest ")
show ::= "same" | "list" | measure | (("bar" | "line" | "pie") " chart of ")? grouped | ("row" | [1-9] [0-9]? " rows") end (column | new) | key end measure | "sort by " column (" ascending" | " descending") | "add a column" | ("remove" | "replace") " column " column | ("move" | "rename") " the files" | "something else"
"#;

static RANGE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let relations = "over|under|at least|at most|exactly|in|since|after|before|until";
    Regex::new(&format!("^(.+) (?:between (.+) and (.+)|({relations}) (.+))$")).ok()
});

/// The names of a table's columns, by their type.
#[derive(Default)]
pub struct ViewColumns {
    pub texts: Vec<String>,
    pub dates: Vec<String>,
    pub numbers: Vec<String>,
    /// Its rows were looked up in another table.
    pub is_matched: bool,
    /// What the request is known to pick rows by.
    pub picks_by: Option<PicksBy>,
}

#[derive(Clone, Copy)]
pub enum PicksBy {
    Words,
    Dates,
    /// Whether the other table has them.
    Match,
}

#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub filters: Vec<Filter>,
    pub shown: Shown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    pub effect: Effect,
    pub test: Test,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Only,
    Without,
    /// The rows come back, if an earlier condition has left them out.
    Restore,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    Any,
    /// The row has one of them.
    Words(Vec<String>),
    Number {
        column: String,
        range: Range<f64>,
    },
    Date {
        column: String,
        range: Range<Time>,
    },
    /// Whether the other table of a match has the row.
    IsFound(bool),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Range<T> {
    At(T),
    Over(T),
    Under(T),
    AtLeast(T),
    AtMost(T),
    Between(T, T),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Time {
    Year(i32),
    Month {
        year: Option<i32>,
        month: u32,
        day: Option<u32>,
    },
    /// This year, quarter or month, or the one before it.
    Current {
        months: u32,
        is_last: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shown {
    /// The request does not say.
    Same,
    List,
    Measure {
        measure: Measure,
        per: Option<String>,
        chart: Option<&'static str>,
    },
    TopRows {
        count: u32,
        column: String,
        is_highest: bool,
    },
    TopGroup {
        per: String,
        measure: Measure,
        is_highest: bool,
    },
    Sorted {
        column: String,
        is_descending: bool,
    },
    AddColumn,
    RemoveColumn(String),
    /// Another is to be added in its place.
    ReplaceColumn(String),
    /// It is the rows' files that are to be moved or renamed.
    Files,
    /// It takes a query of the model's own.
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Measure {
    Total(String),
    Average(String),
    Count,
}

impl Form {
    /// `mentions` are the request's words that only some rows have, which a model would otherwise overlook.
    /// [`View::read`] reads the reply.
    pub fn view(request: &str, columns: &ViewColumns, mentions: &[String]) -> Self {
        let (task, lines) = Primer::VIEW.0.split_once("\n\n").unwrap_or_default();
        let (mut examples, mut heading) = (Vec::new(), String::new());
        for line in lines.lines() {
            match Vec::from_iter(line.split(" | "))[..] {
                [request, mentions, rows, shown] => {
                    let case =
                        std::mem::take(&mut heading) + &case(request, mentions.trim_start_matches('-'));
                    examples.push((case, format!("{rows}{SHOW}{shown}")));
                }
                _ if line.starts_with(COLUMNS) => heading = format!("{line}\n\n"),
                _ => {}
            }
        }
        let status = if columns.is_matched { ", status (paid or unpaid)" } else { "" };
        let own = case(request, &mentions.join(", "));
        let own = format!("{COLUMNS}{}{status}\n\n{own}", columns.all().join(", "));
        Self {
            grammar: Some(columns.grammar()),
            stop: Some("\n\n"),
            ..Self::list(Primer::VIEW, task, examples.into_iter(), &own)
        }
    }
}

fn case(request: &str, mentions: &str) -> String {
    let mentions = if mentions.is_empty() { String::new() } else { format!("Some rows have: {mentions}\n") };
    format!("\"{}\"\n{mentions}Rows:", shorten(request))
}

impl ViewColumns {
    fn all(&self) -> Vec<String> {
        [&self.texts[..], &self.dates, &self.numbers].concat()
    }

    fn grammar(&self) -> String {
        let names = |names: &[String]| one_of(names).unwrap_or_else(|| "new".to_owned());
        let mut tests = vec![r#"(column " ")? words"#.to_owned()];
        tests.extend(one_of(&self.numbers).map(|column| format!(r#"{column} " " amounts"#)));
        tests.extend(one_of(&self.dates).map(|column| format!(r#"{column} " " period"#)));
        tests.extend(self.is_matched.then(|| r#""paid" | "unpaid""#.to_owned()));
        let keys = [self.texts.clone(), vec!["month".to_owned(), "year".to_owned()]].concat();
        let rows = match self.picks_by {
            Some(PicksBy::Words) => r#"words (": keep" | ": remove" | ": restore") ("; " filter){0,2}"#,
            Some(PicksBy::Dates) => r#"date " " period (": keep" | ": remove") ("; " filter){0,2}"#,
            Some(PicksBy::Match) => r#"("paid" | "unpaid") ": keep""#,
            None => r#""no condition" | ("everything" | words) ": restore" | filter ("; " filter){0,2}"#,
        };
        let own = [
            ("rows", rows.to_owned()),
            ("test", tests.join(" | ")),
            ("column", names(&self.all())),
            ("date", names(&self.dates)),
            ("number", names(&self.numbers)),
            ("key", names(&keys)),
            ("month", names(&MONTHS.map(str::to_owned))),
        ];
        own.iter().fold(RULES.to_owned(), |rules, (name, rule)| format!("{rules}{name} ::= {rule}\n"))
    }
}

impl View {
    /// What an endpoint has put in other words takes a query.
    pub fn read(reply: &str) -> Self {
        let read = || {
            let (rows, shown) = reply.trim().split_once(SHOW)?;
            let filters = rows.split("; ").filter(|filter| *filter != "no condition").map(Filter::read);
            Some(Self { filters: filters.collect::<Option<_>>()?, shown: Shown::read(shown)? })
        };
        read().unwrap_or(Self { filters: Vec::new(), shown: Shown::Other })
    }
}

impl Filter {
    fn read(text: &str) -> Option<Self> {
        // With the effect first, a model decides on it too early, and mostly to keep.
        let (test, effect) = match text.rsplit_once(": ")? {
            (test, "keep") => (test, Effect::Only),
            (test, "remove") => (test, Effect::Without),
            (test, "restore") => (test, Effect::Restore),
            _ => return None,
        };
        let test = match test {
            "everything" => Test::Any,
            "paid" | "unpaid" => Test::IsFound(test == "paid"),
            _ if test.ends_with('"') => {
                Test::Words(test.split('"').skip(1).step_by(2).map(str::to_owned).collect())
            }
            _ => Test::of_range(test)?,
        };
        Some(Self { effect, test })
    }
}

impl Test {
    fn of_range(text: &str) -> Option<Self> {
        let found = RANGE.as_ref()?.captures(text)?;
        let part = |at| found.get(at).map_or("", |part| part.as_str());
        let range = match part(4) {
            "over" | "after" => Range::Over(part(5)),
            "under" | "before" => Range::Under(part(5)),
            "at least" | "since" => Range::AtLeast(part(5)),
            "at most" | "until" => Range::AtMost(part(5)),
            "exactly" | "in" => Range::At(part(5)),
            _ => Range::Between(part(2), part(3)),
        };
        let column = part(1).to_owned();
        let is_of_time = ["after", "before", "since", "until", "in"].contains(&part(4));
        match range.try_map(|figure| figure.parse().ok()) {
            Some(range) if !is_of_time => Some(Self::Number { column, range }),
            _ => Some(Self::Date { column, range: range.try_map(Time::read)? }),
        }
    }
}

impl<T: Copy> Range<T> {
    /// `None` if either end is.
    pub fn try_map<U>(self, map: impl Fn(T) -> Option<U>) -> Option<Range<U>> {
        Some(match self {
            Self::At(value) => Range::At(map(value)?),
            Self::Over(value) => Range::Over(map(value)?),
            Self::Under(value) => Range::Under(map(value)?),
            Self::AtLeast(value) => Range::AtLeast(map(value)?),
            Self::AtMost(value) => Range::AtMost(map(value)?),
            Self::Between(low, high) => Range::Between(map(low)?, map(high)?),
        })
    }
}

impl Time {
    fn read(text: &str) -> Option<Self> {
        let words = Vec::from_iter(text.split(' '));
        if let [which @ ("this" | "last"), unit] = words[..] {
            let (_, months) =
                [("year", 12), ("quarter", 3), ("month", 1)].into_iter().find(|it| it.0 == unit)?;
            return Some(Self::Current { months, is_last: which == "last" });
        }
        let year = words.last()?.parse().ok();
        match MONTHS.iter().zip(1..).find(|(name, _)| words.contains(name)) {
            Some((_, month)) => Some(Self::Month { year, month, day: words[0].parse().ok() }),
            None => year.map(Self::Year),
        }
    }
}

impl Shown {
    fn read(text: &str) -> Option<Self> {
        if let Some(column) = text.strip_prefix("remove column ") {
            return Some(Self::RemoveColumn(column.to_owned()));
        }
        if let Some(column) = text.strip_prefix("replace column ") {
            return Some(Self::ReplaceColumn(column.to_owned()));
        }
        if let Some((column, order)) = text.strip_prefix("sort by ").and_then(|rest| rest.rsplit_once(' ')) {
            return Some(Self::Sorted { column: column.to_owned(), is_descending: order == "descending" });
        }
        let end = |name, is_highest| Some((text.split_once(name)?, is_highest));
        if let Some(((what, by), is_highest)) = end(" with highest ", true).or(end(" with lowest ", false)) {
            let count = if what == "row" {
                Some(1)
            } else {
                what.strip_suffix(" rows").and_then(|it| it.parse().ok())
            };
            return Some(match count {
                Some(count) => Self::TopRows { count, column: by.to_owned(), is_highest },
                None => Self::TopGroup { per: what.to_owned(), measure: Measure::read(by), is_highest },
            });
        }
        let (kind, rest) = text.split_once(" chart of ").unwrap_or(("", text));
        let chart = ["bar", "line", "pie"].into_iter().find(|own| *own == kind);
        let (measure, per) =
            rest.rsplit_once(" per ").map_or((rest, None), |(it, per)| (it, Some(per.to_owned())));
        Some(match text {
            "same" => Self::Same,
            "list" => Self::List,
            "move the files" | "rename the files" => Self::Files,
            "add a column" => Self::AddColumn,
            _ if per.is_none() && text != "count" && !text.contains(" of ") => Self::Other,
            _ => Self::Measure { measure: Measure::read(measure), per, chart },
        })
    }
}

impl Measure {
    fn read(text: &str) -> Self {
        match text.split_once(" of ") {
            Some(("sum", column)) => Self::Total(column.to_owned()),
            Some(("average", column)) => Self::Average(column.to_owned()),
            _ if text == "count" => Self::Count,
            _ => Self::Total(text.to_owned()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_worked_example_can_be_read() {
        let examples = Primer::VIEW.0.lines().map(|line| Vec::from_iter(line.split(" | ")));
        let examples = Vec::from_iter(examples.filter(|parts| parts.len() > 1));
        assert!(examples.len() > 50);
        for parts in examples {
            let view = View::read(&format!("{}{SHOW}{}", parts[2], parts[3]));
            assert_eq!(view.shown == Shown::Other, parts[3] == "something else", "{parts:?}");
        }
    }

    #[test]
    fn a_column_may_be_called_by_a_word_of_the_phrases() {
        let view = View::read("paid in between 3 May and June 2031: remove\nShow: sum of total per in");
        let (from, to) = (
            Time::Month { year: None, month: 5, day: Some(3) },
            Time::Month { year: Some(2031), month: 6, day: None },
        );
        let test = Test::Date { column: "paid in".into(), range: Range::Between(from, to) };
        assert_eq!(view.filters, [Filter { effect: Effect::Without, test }]);
        let measure = Measure::Total("total".into());
        assert_eq!(view.shown, Shown::Measure { measure, per: Some("in".into()), chart: None });
    }
}
