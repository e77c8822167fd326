//! Keeps a view to the figures and dates that the request has. A small model adds others, out of its examples.

use levpro_documents::table::find;
use levpro_prompts::lead::{Filter, Intent, Test, Time, View, is_request_word};

use crate::context::{Context, Stop};
use crate::markdown::literal;
use crate::words::Words;
use crate::{Operation, subject};

/// Returns whether it took out one that was made up.
pub(super) fn keep_founded(cx: &Context, message: &str, filters: &mut Vec<Filter>) -> bool {
    let before = filters.len();
    filters.retain_mut(|filter| match &mut filter.test {
        Test::Number { range, .. } => {
            range.try_map(|figure| has_figure(message, figure).then_some(())).is_some()
        }
        Test::Date { range, .. } => {
            range.try_map(|time| founded(message, time)).map(|founded| *range = founded).is_some()
        }
        _ => true,
    });
    let has_lost = filters.len() < before;
    if cx.previous.is_none() && dates_the_subject(cx, message) {
        filters.retain(|filter| !matches!(filter.test, Test::Date { .. }));
    }
    has_lost
}

/// "Any" is over 0, and 25k is 25,000.
fn has_figure(message: &str, figure: f64) -> bool {
    let is_it =
        |own: &find::Figure| [1.0, 1e3, 1e4, 1e6].iter().any(|unit| own.value.abs() * unit == figure.abs());
    figure == 0.0 || find::figures(message).iter().any(is_it)
}

/// A month loses a year that the message lacks. It may stand there as a quarter or a season.
fn founded(message: &str, time: Time) -> Option<Time> {
    let has_year = |year: &i32| message.contains(&year.to_string());
    match time {
        Time::Year(year) => has_year(&year).then_some(time),
        Time::Month { year, month, day } => {
            let named = find::months(message);
            let is_another = day.is_none() && !named.is_empty() && named.iter().all(|(_, own)| *own != month);
            (!is_another).then_some(Time::Month { year: year.filter(has_year), month, day })
        }
        Time::Current { .. } => Some(time),
    }
}

/// Whether the message's words for a time are those of its files' names, as in "last quarter's bills" for all that
/// lie in `Last quarter`.
fn dates_the_subject(cx: &Context, message: &str) -> bool {
    let folder = subject::common_folder(&cx.job.documents);
    let paths = format!("{folder} {}", cx.job.tables.join(" "));
    let (months, in_paths) = (find::months(message), find::months(&paths));
    let years =
        message.split(|letter: char| !letter.is_ascii_digit()).filter(|run| run.len() == "2031".len());
    let years = Vec::from_iter(years);
    if months.is_empty() && years.is_empty() {
        let name = Words::of(subject::folder_name(&folder)).without_numbers();
        return name.terms().count() > 1 && Words::of(message).has_all(&name);
    }
    months.iter().all(|(_, month)| in_paths.iter().any(|(_, own)| own == month))
        && years.iter().all(|year| paths.contains(year))
}

/// Without its one condition, the result before would be given for the new one.
pub(super) fn ensure_any_left(cx: &Context, view: &View, has_lost: bool) -> Result<(), Stop> {
    if has_lost && view.filters.is_empty() && cx.previous.is_some_and(|job| job.operation == cx.job.operation)
    {
        return Err(Stop::Declined(t!(cx.language, "no-such-rows")));
    }
    Ok(())
}

/// For words that the user picks rows by, and that no row has. A search may find them in other words.
fn not_in_any(cx: &Context, words: &[String]) -> Stop {
    let is_question = cx.scene.verdict.intent == Intent::Lookup;
    if is_question && cx.previous.is_none() && cx.job.operation == Operation::Query {
        return Stop::Passed;
    }
    Stop::Declined(t!(cx.language, "in-no-row", words = literal(&words.join(", "))))
}

/// What is known of a word that a view picks rows by.
pub(super) enum Finding {
    InSome(String),
    /// It says what they all are.
    InAll,
    InNone,
}

/// Keeps of each filter the words that some rows have. Returns whether it took out one that was made up.
pub(super) fn keep_found(
    cx: &mut Context,
    filters: &mut Vec<Filter>,
    find: impl Fn(&str) -> Finding,
) -> Result<bool, Stop> {
    let (said, mut has_lost) = (Words::of(&cx.scene.message), false);
    for filter in filters.iter_mut() {
        let Test::Words(words) = &mut filter.test else { continue };
        let mut lacking = Vec::new();
        for word in std::mem::take(words) {
            match find(&word) {
                Finding::InSome(spelling) => words.push(spelling),
                Finding::InAll => {}
                Finding::InNone if said.has_all(&Words::of(&word)) => lacking.push(word),
                Finding::InNone => has_lost = true,
            }
        }
        if !lacking.is_empty() && words.is_empty() {
            return Err(not_in_any(cx, &lacking));
        }
        if !lacking.is_empty() {
            cx.note(t!(cx.language, "also-in-no-row", words = literal(&lacking.join(", "))));
        }
    }
    filters.retain(|filter| filter.test != Test::Words(Vec::new()));
    Ok(has_lost)
}

/// The phrase, and then each of its words that says anything.
pub(super) fn readings(phrase: &str) -> impl Iterator<Item = &str> {
    let words = phrase.split_whitespace().filter(|word| !is_request_word(word));
    [phrase].into_iter().chain(words)
}
