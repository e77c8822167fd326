//! Numbers as people write them: grouped, with either decimal mark, a currency or a unit.

use std::sync::LazyLock;

use regex::Regex;

use crate::Cell;

pub(super) const CURRENCY: &str =
    r"[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|RUB|JPY|CNY|INR|CAD|AUD|PLN|SEK|NOK|DKK|CZK|UAH|KZT|BRL";
/// A longer run of digits is a card or an account, and would lose its end.
const MAX_DIGITS: usize = 15;

static NUMBER: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let digits = r"(?:[0-9][0-9.,'’\s]*[0-9]|[0-9]|[.,][0-9]+)(?:[eE][-+][0-9]+)?";
    let unit = r"[\p{L}\p{Sc}%°][\p{L}./²³]{0,6}";
    Regex::new(&format!(r"^([-−–+(]?)\s*({CURRENCY})?\s*([-−–(]?)({digits})\s*([-)]?)\s*({unit})?(\)?)$"))
        .ok()
});
static MONEY: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(&format!(r"^(?:{CURRENCY}|руб\.?|р\.|zł|kr\.?|Kč)$")).ok());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

/// A cell's value under each decimal mark. At least one is there.
pub(super) struct Number<'a> {
    with_point: Option<f64>,
    with_comma: Option<f64>,
    pub(super) unit: &'a str,
}

impl<'a> Number<'a> {
    pub(super) fn of(cell: &'a Cell) -> Option<Self> {
        match cell {
            Cell::Empty => None,
            Cell::Number(value) => {
                Some(Self { with_point: Some(*value), with_comma: Some(*value), unit: "" })
            }
            Cell::Text(text) => Self::parse(text),
        }
    }

    pub(super) fn parse(text: &'a str) -> Option<Self> {
        let (digits, sign, unit) = if text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
            (text, 1.0, "")
        } else {
            let parts = NUMBER.as_ref()?.captures(text)?;
            let part = |index| parts.get(index).map_or("", |part| part.as_str());
            let signs = [1, 3, 5, 7].map(part).concat();
            let sign = match signs.as_str() {
                "" | "+" => 1.0,
                "-" | "−" | "–" | "()" => -1.0,
                _ => return None,
            };
            // "$5k" is not five dollars.
            if !part(2).is_empty() && !part(6).is_empty() {
                return None;
            }
            (part(4), sign, if part(2).is_empty() { part(6) } else { part(2) })
        };
        let [with_point, with_comma] = ['.', ','].map(|mark| value(digits, mark).map(|value| sign * value));
        with_point.or(with_comma).map(|_| Self { with_point, with_comma, unit })
    }

    /// `likely` settles it only if both marks make sense.
    pub(super) fn value(&self, likely: DecimalMark) -> Option<f64> {
        match likely {
            DecimalMark::Point => self.with_point.or(self.with_comma),
            DecimalMark::Comma => self.with_comma.or(self.with_point),
        }
    }

    /// The mark that this spelling proves.
    pub(super) fn mark(&self) -> Option<DecimalMark> {
        match (self.with_point, self.with_comma) {
            (Some(_), None) => Some(DecimalMark::Point),
            (None, Some(_)) => Some(DecimalMark::Comma),
            _ => None,
        }
    }

    pub(super) fn is_ambiguous(&self) -> bool {
        self.mark().is_none() && self.with_point != self.with_comma
    }
}

fn value(digits: &str, decimal: char) -> Option<f64> {
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    if whole.contains(['e', 'E']) {
        return digits.parse().ok();
    }
    let groups: Vec<&str> = whole.split(|c: char| !c.is_ascii_digit()).collect();
    let is_well_grouped = match groups.as_slice() {
        // Groups of two are India's.
        [first, middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && middle.iter().all(|group| (2..=3).contains(&group.len()))
                && last.len() == 3
        }
        _ => true,
    };
    let whole = groups.concat();
    let value = format!("{whole}.{fraction}").parse().ok().filter(|value: &f64| value.is_finite());
    value.filter(|_| is_well_grouped && whole.len() <= MAX_DIGITS)
}

pub(super) fn is_currency(unit: &str) -> bool {
    MONEY.as_ref().is_some_and(|money| money.is_match(unit))
}

/// Digits that name something, as a postal code does, and would lose their zero.
pub(super) fn is_code(text: &str) -> bool {
    text.len() > 2 && text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// What people put where there is no value.
pub(super) fn is_placeholder(text: &str) -> bool {
    let bare = text.trim_matches(|c: char| c.is_whitespace() || "-–—−$€£₽".contains(c));
    bare.len() <= 6 && matches!(&*bare.to_lowercase(), "" | "n/a" | "na" | "nan" | "null" | "none" | "н/д")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spelling_that_has_one_meaning_gets_it_whatever_mark_is_likely() {
        let cases = [
            ("1,234.5", 1234.5),
            ("1.234,5", 1234.5),
            ("1\u{a0}234,5 руб.", 1234.5),
            ("1'234.50", 1234.5),
            ("12,34,567", 1_234_567.0),
            ("0,125", 0.125),
            ("($12.50)", -12.5),
            ("-€3", -3.0),
            ("$-3", -3.0),
            ("7,50-", -7.5),
            ("−4", -4.0),
            ("1,5E+03", 1500.0),
            ("2E+03", 2000.0),
            (".5", 0.5),
        ];
        for (text, expected) in cases {
            for mark in [DecimalMark::Point, DecimalMark::Comma] {
                assert_eq!(
                    Number::parse(text).and_then(|number| number.value(mark)),
                    Some(expected),
                    "{text}"
                );
            }
        }
    }

    #[test]
    fn other_digits_are_no_number() {
        for text in
            ["01.02.2031", "1-2", "A12", "+1 555 0100", "(5", "$5k", "10 High St", "4111111111111111", "."]
        {
            assert!(Number::parse(text).is_none(), "{text}");
        }
    }
}
