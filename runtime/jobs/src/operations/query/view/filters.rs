//! Keeps a view to the words, figures and dates that the request has. A small model adds others, out of its examples.

use levpro_documents::table::find;
use levpro_prompts::lead::{Filter, Intent, Test, Time, View, is_request_word};

use crate::context::{Context, Stop};
use crate::markdown::literal;
use crate::words::{Words, is_ideograph};
use crate::{Operation, subject, text};

pub(super) const MIN_LETTERS_OF_A_ROOT: usize = 4;
const UNITS: [(&str, f64); 8] = [
    ("k", 1e3),
    ("thousand", 1e3),
    ("к", 1e3),
    ("тыс", 1e3),
    ("тысяч", 1e3),
    ("mil", 1e3),
    ("million", 1e6),
    ("млн", 1e6),
];
/// The starts of words for a stretch of time. Without one, a model that names such a stretch has made it up.
const CURRENT: &str =
    "this last current previous past эт прошл текущ нынеш dies letzt vorig vorjahr est pasad 今 去 本 上 这";
const ALL: &str = "all every все всех всем alle allen aller todos todas";
const ARTICLES: &str = "the my our мои моим наши нашим meine unsere los las mis";
const YEARS: &str = "year год jahr vorjahr año anno année 年";
const MONTHS: &str = "month месяц monat mes mois 月";
const QUARTERS: &str = "quarter q1 q2 q3 q4 half квартал полугод quartal halbjahr trimestr semestr 季度";
const SEASONS: &str = "spring summer autumn fall winter весн весен лет осен зим früh sommer herbst primavera verano otoño invierno";

/// Returns whether it took out one that was made up.
pub(super) fn keep_founded(cx: &Context, message: &str, filters: &mut Vec<Filter>) -> bool {
    let before = filters.len();
    let request = cx.job.requests.join(" ").to_lowercase();
    filters.retain_mut(|filter| match &mut filter.test {
        Test::Words(phrases) => {
            phrases.retain(|phrase| phrase.split_whitespace().any(|word| is_said(&request, word)));
            !phrases.is_empty()
        }
        Test::Number { range, .. } => {
            range.try_map(|figure| as_said(message, figure)).map(|founded| *range = founded).is_some()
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

/// In any form, or by its root. `request` is in lower case.
fn is_said(request: &str, word: &str) -> bool {
    let lower = word.to_lowercase();
    let root = String::from_iter(lower.chars().take(MIN_LETTERS_OF_A_ROOT));
    let may_be_a_part = root.chars().count() == MIN_LETTERS_OF_A_ROOT || root.contains(is_ideograph);
    text::has_word(request, &lower)
        || Words::of(request).has_all(&Words::of(word))
        || (may_be_a_part && request.contains(&root))
}

/// The message's figure that the model has copied, in whatever unit. "Any" is over 0.
fn as_said(message: &str, figure: f64) -> Option<f64> {
    let whole = |own: find::Figure| {
        let mut ends = message.split(own.text).skip(1).map(|after| after.trim_start().to_lowercase());
        let unit = ends.find_map(|after| {
            let word = after.split(|letter: char| !letter.is_alphabetic()).next()?.to_owned();
            UNITS.into_iter().find(|(name, _)| *name == word).map(|(_, unit)| unit)
        });
        let whole = own.value.abs() * unit.unwrap_or(1.0);
        [own.value.abs(), whole].contains(&figure.abs()).then_some(whole.copysign(figure))
    };
    find::figures(message).into_iter().find_map(whole).or((figure == 0.0).then_some(0.0))
}

/// A month loses a year that the message lacks.
fn founded(message: &str, time: Time) -> Option<Time> {
    let (lower, has_year) = (message.to_lowercase(), |year: &i32| message.contains(&year.to_string()));
    let has_any = |words: &str| {
        let begins_a_word =
            |at: usize| !lower[..at].ends_with(|it: char| it.is_alphabetic() && !is_ideograph(it));
        words.split(' ').any(|word| lower.match_indices(word).any(|(at, _)| begins_a_word(at)))
    };
    let is_spoken = match time {
        Time::Year(year) => has_year(&year),
        Time::Month { day: Some(day), .. } => message.contains(&day.to_string()),
        Time::Month { month, .. } => {
            let named = find::months(message);
            named.iter().any(|(_, own)| *own == month)
                || has_short_month(message, month)
                || (named.is_empty() && (has_any(QUARTERS) || has_any(SEASONS)))
        }
        Time::Current { months: 1, .. } => has_any(CURRENT) && has_any(MONTHS),
        Time::Current { months: 3, .. } => has_any(CURRENT) && has_any(QUARTERS),
        Time::Current { .. } => has_any(CURRENT) && has_any(YEARS),
    };
    is_spoken.then(|| match time {
        Time::Month { year, month, day } => Time::Month { year: year.filter(has_year), month, day },
        other => other,
    })
}

/// One in the name of the job's table only says which that is, and "may" in lower case is mostly a verb.
pub(super) fn names_a_month(cx: &Context, message: &str) -> bool {
    let tables = cx.job.tables.join(" ");
    let in_paths = find::months(&tables);
    find::months(message)
        .iter()
        .any(|(word, month)| *word != "may" && in_paths.iter().all(|(_, own)| own != month))
}

/// As in "the March bills" or "bills for March". One further off may be about anything.
pub(super) fn has_a_month_beside(message: &str, kinds: &[String]) -> bool {
    let words = Vec::from_iter(message.split_whitespace());
    words.windows(3).map(|near| near.join(" ")).any(|near| {
        !find::months(&near).is_empty()
            && subject::is_headed_as(kinds, "", &near)
            && !near.contains(['.', ','])
    })
}

/// "All my bills" are all of them again, where "all those bills" are the ones just shown.
pub(super) fn speaks_of_all(message: &str, kinds: &[String]) -> bool {
    let lower = message.to_lowercase();
    let is_among = |list: &str, word: &str| list.split(' ').any(|own| own == word);
    Vec::from_iter(lower.split_whitespace().chain([""])).windows(3).any(|near| {
        let is_kind = |word: &str| subject::is_headed_as(kinds, "", word);
        is_among(ALL, near[0]) && (is_kind(near[1]) || (is_among(ARTICLES, near[1]) && is_kind(near[2])))
    })
}

/// As "Feb", or with a day beside it.
fn has_short_month(message: &str, month: u32) -> bool {
    let is_it = |word: &str| {
        let days = find::days(&format!("1 {word} 2031")).pop().and_then(|day| day.value);
        days == Some(format!("2031-{month:02}-01"))
    };
    message.split(|letter: char| !letter.is_alphabetic()).any(is_it)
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

/// Which rows have a word that a view picks by.
pub(super) enum HeldBy {
    /// With the word as it was found.
    Some(String),
    /// It says what they all are.
    All,
    None,
}

/// Keeps of each filter the words that some rows have. Returns whether it took out one that was made up.
pub(super) fn keep_found(
    cx: &mut Context,
    filters: &mut Vec<Filter>,
    find: impl Fn(&Context, &str) -> HeldBy,
) -> Result<bool, Stop> {
    let (said, mut has_lost) = (Words::of(&cx.scene.message), false);
    for filter in filters.iter_mut() {
        let Test::Words(words) = &mut filter.test else { continue };
        let mut lacking = Vec::new();
        for word in std::mem::take(words) {
            match find(cx, &word) {
                HeldBy::Some(spelling) => words.push(spelling),
                HeldBy::All => {}
                HeldBy::None if said.has_all(&Words::of(&word)) => lacking.push(word),
                HeldBy::None => has_lost = true,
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
