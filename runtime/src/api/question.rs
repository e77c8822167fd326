//! What a server asks of the user in the middle of a call, and how far the call has come.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::CallId;

#[derive(Clone, Debug, PartialEq)]
pub struct CallProgress {
    pub done: f64,
    pub total: Option<f64>,
    pub message: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub call: CallId,
    pub server: String,
    /// The server's own words.
    pub message: String,
    pub kind: QuestionKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum QuestionKind {
    Form(Vec<Field>),
    /// An `http` or `https` address. The front end shows it whole, and opens it if the user accepts.
    Link(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// Each field's text by its name. One that is left out takes its default.
    Accept(BTreeMap<String, String>),
    Decline,
    /// The user closed the question without choosing.
    Cancel,
}

/// Every kind of field is edited as text, which [`Field::read`] checks.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub title: String,
    pub description: String,
    pub required: bool,
    pub kind: FieldKind,
    pub default: String,
    /// Of a number's value, a text's length, or the count of chosen options.
    pub minimum: Option<f64>,
    pub maximum: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FieldKind {
    /// With its format, if any: `email`, `uri`, `date` or `date-time`.
    Text(Option<String>),
    Number,
    Integer,
    /// "true" or "false".
    Toggle,
    /// Each option's value and label.
    OneOf(Vec<(String, String)>),
    /// The chosen values, one a line.
    AnyOf(Vec<(String, String)>),
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FieldError {
    #[error("A value is needed.")]
    Missing,
    /// It is not of the field's kind or format.
    #[error("It must be {0}.")]
    Malformed(&'static str),
    #[error("The least allowed is {0}.")]
    TooSmall(f64),
    #[error("The most allowed is {0}.")]
    TooLarge(f64),
}

impl Field {
    /// The value that the server gets; none for an optional field that was left empty.
    pub fn read(&self, text: &str) -> Result<Option<Value>, FieldError> {
        let text = text.trim();
        if text.is_empty() {
            return if self.required { Err(FieldError::Missing) } else { Ok(None) };
        }
        let value = self.kind.parse(text).map_err(FieldError::Malformed)?;
        let size = match &value {
            Value::String(text) => Some(text.chars().count() as f64),
            Value::Array(chosen) => Some(chosen.len() as f64),
            other => other.as_f64(),
        };
        match (size, self.minimum, self.maximum) {
            (Some(size), Some(least), _) if size < least => Err(FieldError::TooSmall(least)),
            (Some(size), _, Some(most)) if size > most => Err(FieldError::TooLarge(most)),
            _ => Ok(Some(value)),
        }
    }

    /// The content of an accepted form, or what is wrong with the first bad field.
    pub(crate) fn read_all(
        fields: &[Self],
        texts: &BTreeMap<String, String>,
    ) -> Result<Map<String, Value>, String> {
        let mut content = Map::new();
        for field in fields {
            let value = field.read(texts.get(&field.name).unwrap_or(&field.default));
            let value = value.map_err(|error| format!("{}: {error}", field.title))?;
            content.extend(value.map(|value| (field.name.clone(), value)));
        }
        Ok(content)
    }
}

impl FieldKind {
    /// Fails with what was expected.
    fn parse(&self, text: &str) -> Result<Value, &'static str> {
        let choose = |options: &[(String, String)], text: &str| {
            let chosen = options.iter().find(|(value, _)| value == text);
            let chosen = chosen.or_else(|| options.iter().find(|(_, label)| label == text));
            chosen.map(|(value, _)| Value::from(value.as_str())).ok_or("among the options")
        };
        let whole = || text.parse::<i64>().ok().map(Value::from);
        match self {
            Self::Text(format) => check_format(format.as_deref(), text).map(|()| text.into()),
            Self::Integer => whole().ok_or("a whole number"),
            Self::Number => {
                let fraction = || serde_json::Number::from_f64(text.parse().ok()?).map(Value::from);
                whole().or_else(fraction).ok_or("a number, such as 2.5")
            }
            Self::Toggle => match text.to_lowercase().as_str() {
                "true" | "yes" | "y" => Ok(true.into()),
                "false" | "no" | "n" => Ok(false.into()),
                _ => Err("yes or no"),
            },
            Self::OneOf(options) => choose(options, text),
            Self::AnyOf(options) => text.lines().map(|line| choose(options, line.trim())).collect(),
        }
    }
}

fn check_format(format: Option<&str>, text: &str) -> Result<(), &'static str> {
    match format {
        Some("email") if !text.trim_matches('@').contains('@') => Err("an email address"),
        Some("uri") if reqwest::Url::parse(text).is_err() => Err("an address, such as https://example.org"),
        Some("date") if text.len() != 10 || text.parse::<chrono::NaiveDate>().is_err() => {
            Err("a date, such as 2027-01-31")
        }
        Some("date-time") if chrono::DateTime::parse_from_rfc3339(text).is_err() => {
            Err("a date and time, such as 2027-01-31T09:30:00Z")
        }
        _ => Ok(()),
    }
}
