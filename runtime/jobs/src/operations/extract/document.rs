//! Reads one document's row. A value stands in its source, or its cell is empty.

use chrono::NaiveDate;
use levpro_documents::Cell;
use levpro_documents::table::find::{self, Day, Figure};
use levpro_prompts::lead::{Example, Field, FieldType, Form, NO_VALUE, Plan, Record, RecordForm};
use levpro_search::excerpt;
use levpro_search::words::{Query, tokens_in};

use super::members::{Strictness, is_of_kind};
use crate::context::{Context, Stop, share_of_yes};
use crate::{Reuse, SURE, text};

/// About three pages. Of a longer document, the start and the passages on the fields are read.
pub(super) const MAX_TOKENS: usize = 1600;
/// A longer example slows the reading of every other document.
const MAX_EXAMPLE_TOKENS: usize = 500;
const MAX_VALUE_TOKENS: u32 = 100;
/// Writing a value takes as long as reading this many tokens.
const FIELD_COST: usize = 45;
/// Of a value that the document truly lacks, a model is all but certain.
const MIN_SHARE_OF_A_VALUE: f32 = 0.04;
/// Where a document's number is wanted, a model is certain of that too.
const MIN_SHARE_OF_THE_SUM: f32 = 0.2;
const MIN_DIGITS_OF_A_NUMBER: usize = 4;
const TAX_PERCENT: std::ops::RangeInclusive<u8> = 5..=27;
const TERM_DAYS: std::ops::RangeInclusive<i64> = 7..=92;

#[derive(Default)]
pub(super) struct Row {
    pub(super) cells: Vec<Cell>,
    pub(super) currency: Option<String>,
}

pub(super) enum Reading {
    Row(Row),
    OtherKind,
    /// The model's reply was of no use.
    Failed,
}

/// In tokens. What has been read before costs nothing.
pub(super) fn cost(cx: &Context, plan: &Plan, whole: &str) -> usize {
    let shown = shown_part(whole, plan);
    let record = RecordForm::new(&shown, plan);
    let last: Form = match plan.fields.last() {
        Some(field) if cx.host.records_at_once().is_none() => {
            record.field(field, &first_choices(field, &shown))
        }
        _ => record.whole(),
    };
    if whole.is_empty() || cx.host.has_kept(&last) {
        0
    } else {
        tokens_in(&shown) + FIELD_COST * plan.fields.len()
    }
}

/// A form with labels is read rightly, and shows the model what to look for in a note or a mail that has none.
/// `None` unless the document gave every value.
pub(super) async fn example(cx: &mut Context<'_>, plan: &Plan, whole: &str) -> Result<Option<Example>, Stop> {
    if cx.host.records_at_once().is_some() || tokens_in(whole) > MAX_EXAMPLE_TOKENS {
        return Ok(None);
    }
    let source = shown_part(whole, plan);
    let mut record = RecordForm::new(&source, plan);
    let row = read_by_fields(cx, plan, &source, &mut record).await?;
    Ok((!row.cells.iter().any(Cell::is_empty)).then(|| record.into_example()))
}

pub(super) async fn read_all(
    cx: &mut Context<'_>,
    plan: &Plan,
    example: Option<&Example>,
    texts: &[(&str, Strictness)],
) -> Result<Vec<Reading>, Stop> {
    let shown =
        Vec::from_iter(texts.iter().map(|(whole, strictness)| (shown_part(whole, plan), *strictness)));
    let mut readings = Vec::new();
    if cx.host.records_at_once().is_none() {
        for (source, strictness) in &shown {
            readings.push(if is_of_kind(cx, plan, example, source, *strictness).await? {
                let mut record = RecordForm::new(source, plan).after(example);
                Reading::Row(read_by_fields(cx, plan, source, &mut record).await?)
            } else {
                Reading::OtherKind
            });
        }
        return Ok(readings);
    }
    let forms = Vec::from_iter(shown.iter().map(|(source, _)| RecordForm::new(source, plan).whole()));
    for (reply, (source, strictness)) in cx.host.fill_records(&forms).await?.iter().zip(&shown) {
        readings.push(match reply.as_deref().and_then(|reply| Record::read(reply, plan)) {
            None => Reading::Failed,
            Some(record) if record.is_of_kind || *strictness == Strictness::Any => {
                Reading::Row(checked(&plan.fields, record.values, source))
            }
            Some(_) => Reading::OtherKind,
        });
    }
    Ok(readings)
}

pub(super) async fn read_one(cx: &mut Context<'_>, field: &Field, whole: &str) -> Result<Option<Cell>, Stop> {
    let plan = Plan { kinds: Vec::new(), fields: vec![field.clone()] };
    let source = shown_part(whole, &plan);
    let copied = value(cx, &RecordForm::new(&source, &plan).field(field, &[])).await?;
    Ok(copied.and_then(|copied| cell_for(field, &copied, &source, &mut None)))
}

pub(super) fn checked(fields: &[Field], mut values: Vec<Option<String>>, source: &str) -> Row {
    values.resize(fields.len(), None);
    let mut row = Row::default();
    for (field, copied) in fields.iter().zip(values) {
        let cell = match copied.as_deref() {
            None | Some(NO_VALUE) => None,
            Some(copied) => cell_for(field, copied, source, &mut row.currency),
        };
        row.cells.push(cell.unwrap_or(Cell::Empty));
    }
    row
}

/// What the other documents tell of a field.
pub(super) enum Clue {
    /// This is no value of it, but the name of their reader.
    Addressee(String),
    /// Nor is this, which is the name of one of the reader's own people.
    Colleague(String),
    Example(String),
    /// The same, where a whole phrase was read around the value.
    Shorter(String),
}

pub(super) async fn read_again(
    cx: &mut Context<'_>,
    plan: &Plan,
    example: Option<&Example>,
    field: &Field,
    whole: &str,
    clue: &Clue,
    currency: &mut Option<String>,
) -> Result<Option<Cell>, Stop> {
    let source = shown_part(whole, plan);
    let record = RecordForm::new(&source, plan);
    let form = match clue {
        Clue::Addressee(name) => record.field_beside_addressee(field, name),
        // Told who that is, a model finds nobody else. So it is shown the text without them.
        Clue::Colleague(name) => {
            RecordForm::new(&source.replace(name, ""), plan).after(example).field_that_is_there(field)
        }
        Clue::Example(value) | Clue::Shorter(value) => {
            record.field_like(field, value, &printed_values(field, &source))
        }
    };
    Ok(value(cx, &form).await?.and_then(|copied| cell_for(field, &copied, &source, currency)))
}

async fn read_by_fields(
    cx: &mut Context<'_>,
    plan: &Plan,
    source: &str,
    record: &mut RecordForm<'_>,
) -> Result<Row, Stop> {
    let mut row = Row::default();
    for field in &plan.fields {
        let mut copied = value(cx, &record.field(field, &first_choices(field, source))).await?;
        if copied.is_none()
            && !matches!(field.kind, FieldType::Choice(_))
            && share_of_yes(cx.host, record.has(field), Reuse::Keep).await? >= MIN_SHARE_OF_A_VALUE
        {
            copied = value(cx, &record.field_that_is_there(field)).await?;
        }
        let mut cell =
            copied.as_deref().and_then(|copied| cell_for(field, copied, source, &mut row.currency));
        // A grammar derails a model that wants to spell a value its own way, so it comes only after that has failed.
        let printed = printed_values(field, source);
        if copied.is_some() && cell.is_none() && !printed.is_empty() {
            copied = value(cx, &record.field(field, &printed)).await?;
            cell = copied.as_deref().and_then(|copied| cell_for(field, copied, source, &mut row.currency));
        }
        // A document with one date was issued on it.
        if let ([only], None) = (&printed[..], &cell)
            && field.meaning == Field::date(String::new()).meaning
        {
            (copied, cell) = (Some(only.clone()), cell_for(field, only, source, &mut row.currency));
        }
        if let Some((net, gross)) = cell.as_ref().and_then(|cell| with_tax(field, cell, source))
            && share_of_yes(cx.host, record.includes_tax(gross.text, net.text), Reuse::Keep).await? > SURE
        {
            (copied, cell) = (Some(gross.text.to_owned()), Some(Cell::Number(gross.value)));
        }
        if let Some((read, sum)) = cell.as_ref().and_then(|cell| with_sum(cell, source))
            && share_of_yes(cx.host, record.is_rather(field, sum.text, read.text), Reuse::Keep).await?
                > MIN_SHARE_OF_THE_SUM
        {
            (copied, cell) = (Some(sum.text.to_owned()), Some(Cell::Number(sum.value)));
        }
        if let Some((read, earlier)) = cell.as_ref().and_then(|cell| with_earlier_day(cell, source))
            && share_of_yes(cx.host, record.is_rather(field, earlier.text, read.text), Reuse::Keep).await?
                > SURE
        {
            (copied, cell) = (Some(earlier.text.to_owned()), earlier.value.map(Cell::Text));
        }
        record.answer(field, cell.as_ref().and(copied.as_deref()));
        row.cells.push(cell.unwrap_or(Cell::Empty));
    }
    Ok(row)
}

/// A total that was read, and a figure of the same document that is a whole rate of tax more.
fn with_tax<'a>(field: &Field, cell: &Cell, source: &'a str) -> Option<(Figure<'a>, Figure<'a>)> {
    let (net, meaning) = (cell.number()?, field.meaning.to_lowercase());
    if !meaning.contains("total")
        || ["net", "sub", "before", "without", "excl"].iter().any(|word| meaning.contains(word))
    {
        return None;
    }
    let is_gross = |it: &Figure| {
        TAX_PERCENT.into_iter().any(|rate| (net * f64::from(100 + rate) / 100.0 - it.value).abs() < 0.011)
    };
    let figures = || find::figures(source).into_iter();
    Some((figures().find(|it| it.value == net && net >= 1.0)?, figures().find(is_gross)?))
}

/// A run of digits that was read, which may be the document's number, and the largest sum of money in it.
fn with_sum<'a>(cell: &Cell, source: &'a str) -> Option<(Figure<'a>, Figure<'a>)> {
    let (sums, others): (Vec<_>, Vec<_>) =
        find::figures(source).into_iter().partition(|it| it.currency.is_some());
    let is_read = |figure: &Figure| cell.number() == Some(figure.value);
    let is_a_run = |it: &Figure| {
        it.text.len() >= MIN_DIGITS_OF_A_NUMBER && it.text.bytes().all(|it| it.is_ascii_digit())
    };
    if sums.iter().any(is_read) {
        return None;
    }
    let read = others.into_iter().find(|figure| is_read(figure) && is_a_run(figure))?;
    Some((read, sums.into_iter().max_by(|one, other| one.value.total_cmp(&other.value))?))
}

/// A date that was read, and one of the same document that is a usual term of payment before it.
fn with_earlier_day<'a>(cell: &Cell, source: &'a str) -> Option<(Day<'a>, Day<'a>)> {
    let read: NaiveDate = cell.text()?.parse().ok()?;
    let days_before = |day: &Day| Some((read - day.value.as_deref()?.parse::<NaiveDate>().ok()?).num_days());
    let days = || find::days(source).into_iter();
    let earlier = days().find(|day| days_before(day).is_some_and(|days| TERM_DAYS.contains(&days)))?;
    Some((days().find(|day| days_before(day) == Some(0))?, earlier))
}

async fn value(cx: &mut Context<'_>, form: &Form) -> Result<Option<String>, Stop> {
    Ok(cx.host.fill(form, MAX_VALUE_TOKENS, Reuse::Keep).await?.as_deref().and_then(Record::value))
}

fn shown_part(whole: &str, plan: &Plan) -> String {
    let wants_addresses = plan.fields.iter().any(|field| field.meaning.to_lowercase().contains("mail"));
    let whole = &if wants_addresses { whole.to_owned() } else { text::without_addresses(whole) };
    if tokens_in(whole) <= MAX_TOKENS {
        return whole.clone();
    }
    let start = text::start_of(whole, MAX_TOKENS / 2);
    let rest = &whole[start.len()..];
    let wanted =
        String::from_iter(plan.fields.iter().map(|field| format!("{} {} ", field.name, field.meaning)));
    let spans = excerpt::relevant(rest, &Query::among(&wanted, rest.lines()), MAX_TOKENS / 3);
    format!("{start}\n{}", excerpt::join(rest, &spans))
}

/// What the model is held to from the start. Asked for a month, it would give no date.
fn first_choices(field: &Field, text: &str) -> Vec<String> {
    match &field.kind {
        FieldType::Choice(labels) => labels.clone(),
        FieldType::Year | FieldType::Month => printed_values(field, text),
        FieldType::Text | FieldType::Number | FieldType::Date => Vec::new(),
    }
}

fn printed_values(field: &Field, text: &str) -> Vec<String> {
    match &field.kind {
        FieldType::Text | FieldType::Choice(_) => Vec::new(),
        FieldType::Number => find::figures(text).iter().map(|figure| figure.text.to_owned()).collect(),
        FieldType::Date | FieldType::Year | FieldType::Month => {
            find::days(text).iter().map(|day| day.text.to_owned()).collect()
        }
    }
}

/// `None` if the source lacks what was copied.
pub(super) fn cell_for(
    field: &Field,
    copied: &str,
    source: &str,
    currency: &mut Option<String>,
) -> Option<Cell> {
    match &field.kind {
        FieldType::Choice(labels) => {
            labels.iter().find(|label| *label == copied).map(|label| Cell::from_text(label))
        }
        FieldType::Text => {
            text::quotation(source, copied).map(|value| Cell::Text(up_to_label(source, value)))
        }
        FieldType::Number => {
            let mut figures = find::figures(source);
            // A model adds the currency, or respells the number.
            let first = find::figures(copied).into_iter().next()?;
            // Only its context tells whether 1.422 is over a thousand, and the model has read that.
            let is_grouped =
                |it: &Figure| find::may_group_by_a_point(it.text) && it.text.replace('.', "") == first.text;
            figures.iter_mut().filter(|it| is_grouped(it)).for_each(|it| it.value = first.value);
            let stands_so = figures.iter().any(|figure| figure.text == first.text);
            figures.retain(|figure| {
                if stands_so { figure.text == first.text } else { figure.value.abs() == first.value.abs() }
            });
            if let Some(code) = figures.iter().find_map(|figure| figure.currency) {
                *currency = Some(code.to_owned());
            }
            // A sum stands last, and before it may stand a discount or a payment of the same size.
            figures.iter().map(|figure| figure.value).reduce(f64::max).map(Cell::Number)
        }
        FieldType::Date | FieldType::Year | FieldType::Month => {
            let days = find::days(source);
            let respelt = find::days(copied).into_iter().next().and_then(|day| day.value);
            let is_meant =
                |day: &&Day| copied.contains(day.text) || (respelt.is_some() && day.value == respelt);
            match days.iter().find(is_meant) {
                Some(day) => Some(Cell::Text(day.value.clone().unwrap_or_else(|| day.text.to_owned()))),
                None if days.is_empty() => text::quotation(source, copied).map(Cell::Text),
                None => None,
            }
        }
    }
}

/// A value of several lines does not run on into one that has a label of its own, such as "Tel: …".
fn up_to_label(source: &str, mut value: String) -> String {
    for line in source.lines().map(text::squeezed) {
        let label = line.split_once(':').map(|(label, _)| format!(" {label}:"));
        if let Some(start) = label.and_then(|label| value.find(&label)) {
            value.truncate(start);
        }
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_ends_before_a_line_with_its_own_label() {
        let source = "Address: 2 Quay Road\nOban\n(Tax no.: 4)\nTel: 555";
        assert_eq!(up_to_label(source, "2 Quay Road Oban (Tax no.: 4) Tel: 555".into()), "2 Quay Road Oban");
    }
}
