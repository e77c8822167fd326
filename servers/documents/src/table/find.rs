//! The numbers and dates in a document's running text.

use std::sync::LazyLock;

use regex::{Match, Regex};

use super::column::Convention;
use super::date::{DAY, Date, DateOrder, month_named};
use super::number::{CURRENCY, DecimalMark, Number};

/// Other spellings of a currency, and its code.
const CURRENCY_NAMES: [(&str, &str); 16] = [
    ("pounds", "GBP"),
    ("dollars", "USD"),
    ("€", "EUR"),
    ("Euro", "EUR"),
    ("euro", "EUR"),
    ("$", "USD"),
    ("US$", "USD"),
    ("£", "GBP"),
    ("₽", "RUB"),
    ("руб", "RUB"),
    ("р.", "RUB"),
    ("¥", "CNY"),
    ("￥", "CNY"),
    ("元", "CNY"),
    ("₹", "INR"),
    ("Rs", "INR"),
];

static FIGURE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let currency = format!(r"{CURRENCY}|[Ee]uro|pounds|dollars|руб|р\.|元|Rs");
    // Thousands may stand apart, as in 1 200,50.
    let digits =
        r"[0-9]{1,3}(?:[ \u{a0}\u{202f}][0-9]{3})+(?:[.,][0-9]{1,2})?(?-u:\b)|[0-9]+(?:[.,'’][0-9]+)*";
    Regex::new(&format!(
        r"(?:(?<before>{currency})\s?)?(?<digits>{digits})(?:[ \u{{a0}}]?(?<after>{currency}))?"
    ))
    .ok()
});
static ANY_DAY: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(DAY).ok());
static WORD: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"[\p{Latin}\p{Cyrillic}]+|[0-9一二三四五六七八九十]{1,2}月").ok());
/// The number of a day, where `§` stands for a month.
static BESIDE_A_DAY: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let day = r"(?-u:\b)[0-9]{1,2}(?:st|nd|rd|th)?(?-u:\b)";
    Regex::new(&format!(r"{day}\.? (?:of |de )?§|§ ?{day}")).ok()
});

#[derive(Debug, PartialEq)]
pub struct Figure<'a> {
    /// As it stands, without its currency.
    pub text: &'a str,
    pub value: f64,
    /// A code such as EUR, if one stands beside it.
    pub currency: Option<&'a str>,
}

/// A spelling such as 1.200 is read by the decimal mark that the text's other numbers prove.
pub fn figures(text: &str) -> Vec<Figure<'_>> {
    let mut found = Vec::new();
    for parts in FIGURE.iter().flat_map(|figure| figure.captures_iter(text)) {
        let (Some(whole), Some(digits)) = (parts.get(0), parts.name("digits")) else { continue };
        let currency = parts.name("before").or(parts.name("after")).map(|name| code_of(name.as_str()));
        // A dash after a word, a digit or a space before one only parts two things.
        let sign = text[..whole.start()].strip_suffix(['-', '−']);
        let is_negative =
            sign.is_some_and(|before| !before.ends_with(|c: char| c.is_alphanumeric() || c == '-'));
        found.push((digits.as_str(), is_negative, currency));
        // "2 150.00" may as well be a quantity and a price.
        if let Some((first, rest)) = digits.as_str().split_once(' ') {
            found.extend([(first, false, None), (rest, false, currency)]);
        }
    }
    let proofs = found.iter().filter_map(|(digits, ..)| Number::parse(digits)?.mark());
    // No sum in euros or roubles has three decimals.
    let groups_by_points = found
        .iter()
        .any(|(digits, _, currency)| matches!(currency, Some("EUR" | "RUB")) && may_group_by_a_point(digits));
    let usual = if groups_by_points { DecimalMark::Comma } else { DecimalMark::Point };
    let mark = Convention::Assumed(usual).given(proofs).get();
    let figure = |(text, is_negative, currency)| {
        let value = Number::parse(text)?.value(mark)?;
        Some(Figure { text, value: if is_negative { -value } else { value }, currency })
    };
    found.into_iter().filter_map(figure).collect()
}

/// As 1.200 may.
pub fn may_group_by_a_point(digits: &str) -> bool {
    digits.split_once('.').is_some_and(|(first, rest)| first.len() <= 3 && first != "0" && rest.len() == 3)
}

fn code_of(currency: &str) -> &str {
    CURRENCY_NAMES.iter().find(|(name, _)| *name == currency).map_or(currency, |(_, code)| code)
}

#[derive(Debug, PartialEq)]
pub struct Day<'a> {
    pub text: &'a str,
    /// In ISO 8601, unless nothing in the document says whether the day or the month comes first.
    pub value: Option<String>,
}

pub fn days(text: &str) -> Vec<Day<'_>> {
    let (mut found, mut start) = (Vec::new(), 0);
    while let Some(candidate) = ANY_DAY.as_ref().and_then(|day| day.find_at(text, start)) {
        let is_whole = !text[..candidate.start()].ends_with(|c: char| c.is_ascii_digit())
            && !text[candidate.end()..].starts_with(|c: char| c.is_ascii_digit() || c == ':')
            && !candidate.as_str().contains(['\n', '\t'])
            && is_parted_like_a_date(candidate.as_str());
        match Date::parse(candidate.as_str()) {
            Some(date) if is_whole => {
                found.push((candidate.as_str(), date));
                start = candidate.end();
            }
            // The date may begin within this match, as in "dated 3 May 2031".
            _ => start = text.ceil_char_boundary(candidate.start() + 1),
        }
    }
    let order =
        Convention::Assumed(DateOrder::DayFirst).given(found.iter().filter_map(|(_, date)| date.order()));
    let day = |(text, date): (_, Date)| Day {
        text,
        value: if date.is_ambiguous() && !order.is_known() { None } else { date.value(order.get()) },
    };
    found.into_iter().map(day).collect()
}

/// The months that a text names with no day beside them, each as it stands and with its number.
pub fn months(text: &str) -> Vec<(&str, u32)> {
    let month = |word: Match<'_>| {
        let number = month_named(word.as_str()).or_else(|| chinese_month(word.as_str()))?;
        let marked = format!("{}§{}", &text[..word.start()], &text[word.end()..]);
        (!BESIDE_A_DAY.as_ref()?.is_match(&marked)).then(|| (&text[word.range()], number))
    };
    WORD.iter().flat_map(|word| word.find_iter(text)).filter_map(month).collect()
}

fn chinese_month(name: &str) -> Option<u32> {
    let numeral = name.strip_suffix('月')?;
    let spelt =
        "一 二 三 四 五 六 七 八 九 十 十一 十二".split(' ').zip(1..).find(|(own, _)| *own == numeral);
    spelt.map(|(_, number)| number).or(numeral.parse().ok()).filter(|number| (1..=12).contains(number))
}

/// Three numbers that merely stand in a row are no date.
fn is_parted_like_a_date(text: &str) -> bool {
    let mut marks = text.split(|c: char| c.is_ascii_digit()).map(str::trim).filter(|mark| !mark.is_empty());
    text.contains(char::is_alphabetic) || marks.next().is_some_and(|first| marks.next() == Some(first))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_has_its_currency_and_follows_the_documents_decimal_mark() {
        let read = |text| Vec::from_iter(figures(text).into_iter().map(|it| (it.value, it.currency)));
        assert_eq!(read("Netto 1.200 €, MwSt EUR 7,50"), [(1200.0, Some("EUR")), (7.5, Some("EUR"))]);
        assert_eq!(read("Precio: 1.422 euros"), [(1422.0, Some("EUR"))]);
        assert_eq!(read("1.459 € a litre, 58.36 € in all")[0], (1.459, Some("EUR")));
        assert_eq!(read("Итого 12 400,50 руб.")[0], (12400.5, Some("RUB")));
        assert_eq!(read("合计1,280.00元"), [(1280.0, Some("CNY"))]);
        assert_eq!(read("No. A-17, credit -$5.10"), [(17.0, None), (-5.1, Some("USD"))]);
    }

    #[test]
    fn a_date_is_found_among_words_and_stays_open_if_nothing_proves_its_order() {
        let read = |text| Vec::from_iter(days(text).into_iter().map(|day| day.value.unwrap_or_default()));
        assert_eq!(
            read("Invoice dated 3 May 2031, due 04/13/2031 or 05/06/2031"),
            ["2031-05-03", "2031-04-13", "2031-05-06"]
        );
        assert_eq!(read("Счёт № 7 от 9 марта 2031 г."), ["2031-03-09"]);
        assert_eq!(read("日期2031年2月3日"), ["2031-02-03"]);
        assert_eq!(read("On 05/06/2031 we sold 10 11 12 at till 01  04-05"), [""]);
    }

    #[test]
    fn a_month_is_found_in_any_of_its_forms_but_not_in_a_date() {
        let numbers = |text| Vec::from_iter(months(text).into_iter().map(|(_, number)| number));
        assert_eq!(numbers("April 2031, im März, в мае, июньские, 只要十一月的"), [4, 3, 5, 6, 11]);
        assert_eq!(numbers("on 9 May or June 3rd, for Marchetti, мать и Мартынов"), [0; 0]);
    }
}
