//! Reads a call's arguments as a small model writes them: any form whose meaning is plain.

use serde_json::{Map, Value, json};

use crate::server::ToolError;

/// A null or an empty list counts as absent, and `old_text` is the same name as `oldText`.
#[derive(Debug, Clone)]
pub(crate) struct Arguments(Map<String, Value>);

impl Arguments {
    pub(crate) fn new(values: Map<String, Value>) -> Self {
        Self(values)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Value> {
        let letters = |name: &str| name.replace('_', "").to_lowercase();
        let respelled =
            || self.0.iter().find(|(key, _)| letters(key) == letters(name)).map(|(_, value)| value);
        self.0.get(name).or_else(respelled).filter(|value| !value.is_null())
    }

    pub(crate) fn text(&self, name: &str) -> Result<String, ToolError> {
        self.optional_text(name)?.ok_or_else(|| missing(name))
    }

    pub(crate) fn optional_text(&self, name: &str) -> Result<Option<String>, ToolError> {
        self.read(name, "a string", as_text)
    }

    /// Blank counts as absent: models fill in arguments that they do not want.
    pub(crate) fn filled_text(&self, name: &str) -> Result<Option<String>, ToolError> {
        Ok(self.optional_text(name)?.filter(|text| !text.trim().is_empty()))
    }

    /// Zero counts as absent: models use it to fill arguments that they do not want.
    pub(crate) fn count(&self, name: &str) -> Result<Option<usize>, ToolError> {
        let count = self.read(name, "a positive number", |value| {
            let text = as_text(value)?;
            let number = if text.trim().is_empty() { 0.0 } else { text.trim().parse::<f64>().ok()? };
            (number >= 0.0).then_some(number.ceil() as usize)
        })?;
        Ok(count.filter(|&count| count > 0))
    }

    pub(crate) fn flag(&self, name: &str) -> Result<bool, ToolError> {
        let flag =
            self.read(name, "true or false", |value| match as_text(value)?.trim().to_lowercase().as_str() {
                "true" | "yes" | "1" => Some(true),
                "false" | "no" | "0" | "" => Some(false),
                _ => None,
            })?;
        Ok(flag.unwrap_or(false))
    }

    pub(crate) fn texts(&self, name: &str) -> Result<Vec<String>, ToolError> {
        let texts: Option<Vec<String>> =
            self.read(name, "a list of strings", |value| as_list(value).iter().map(as_text).collect())?;
        Ok(texts.into_iter().flatten().filter(|text| !text.is_empty()).collect())
    }

    pub(crate) fn list(&self, name: &str) -> Result<Vec<Value>, ToolError> {
        Ok(self.read(name, "a list", |value| Some(as_list(value)))?.unwrap_or_default())
    }

    pub(crate) fn objects(&self, name: &str) -> Result<Vec<Self>, ToolError> {
        let as_object = |item: Value| unquoted(&item).as_object().cloned().map(Self);
        let objects = self
            .read(name, "a list of objects", |value| as_list(value).into_iter().map(as_object).collect())?;
        Ok(objects.unwrap_or_default())
    }

    fn read<T>(
        &self,
        name: &str,
        expected: &str,
        convert: impl Fn(&Value) -> Option<T>,
    ) -> Result<Option<T>, ToolError> {
        let wrong = || ToolError::Usage(format!("\"{name}\" must be {expected}."));
        let given = self.get(name).filter(|value| !value.as_array().is_some_and(Vec::is_empty));
        given.map(|value| convert(value).ok_or_else(wrong)).transpose()
    }
}

pub(crate) fn missing(name: &str) -> ToolError {
    ToolError::Usage(format!("\"{name}\" is missing."))
}

fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Array(items) if items.len() == 1 => as_text(&items[0]),
        _ => None,
    }
}

/// A lone item stands for a list of one.
fn as_list(value: &Value) -> Vec<Value> {
    match unquoted(value) {
        Value::Array(items) => items,
        Value::String(text) if text.is_empty() => Vec::new(),
        item => vec![item],
    }
}

/// A list or object that was sent as a string of JSON.
fn unquoted(value: &Value) -> Value {
    let parsed = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    parsed.filter(|parsed| parsed.is_array() || parsed.is_object()).unwrap_or_else(|| value.clone())
}

/// The shape of a right call: the required properties of a schema, with blanks for values.
pub(crate) fn example(schema: &Value) -> Value {
    match schema["type"].as_str() {
        Some("object") => {
            let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            required.map(|name| (name, example(&schema["properties"][name]))).collect()
        }
        Some("array") => json!([example(&schema["items"])]),
        Some("integer") => json!(1),
        _ => json!("..."),
    }
}
