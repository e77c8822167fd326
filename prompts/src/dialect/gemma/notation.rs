//! Gemma's values: JSON with no blanks, bare keys in alphabetical order, and strings that have no escapes.

use serde_json::{Map, Value};

use crate::grammar::{Notation, literal};
use crate::reply::CallError;

pub(super) const QUOTE: &str = "<|\"|>";
const DEEPEST_VALUE: usize = 64;

pub(super) const NOTATION: Notation = Notation {
    comma: r#"",""#,
    text_rules: |grammar| {
        grammar.define_until("quoted", QUOTE);
        grammar.define("string", &format!("{} quoted", literal(QUOTE)));
        grammar.define("key", r#"[^\x00-\x20":,{}\[\]<] [^\x00-\x1F:,{}\[\]<]* ":""#);
    },
    key: |name| format!("{name}:"),
    constant: write,
    order: |properties| properties.sort_by_cached_key(|property| property.name.to_lowercase()),
};

pub(super) fn quoted(text: &str) -> String {
    format!("{QUOTE}{text}{QUOTE}")
}

pub(super) fn braces(fields: impl IntoIterator<Item = String>) -> String {
    format!("{{{}}}", Vec::from_iter(fields).join(","))
}

/// The fields of an object, or none for any other value.
pub(super) fn sorted(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let mut fields: Vec<_> = object.as_object().into_iter().flatten().collect();
    fields.sort_by_cached_key(|(key, _)| key.to_lowercase());
    fields.into_iter()
}

pub(super) fn write(value: &Value) -> String {
    write_value(value, str::to_owned)
}

pub(super) fn write_with_quoted_keys(value: &Value) -> String {
    write_value(value, quoted)
}

fn write_value(value: &Value, key: fn(&str) -> String) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(|item| write_value(item, key)).collect::<Vec<_>>().join(","))
        }
        Value::Object(_) => {
            braces(sorted(value).map(|(name, item)| format!("{}:{}", key(name), write_value(item, key))))
        }
        _ => value.to_string(),
    }
}

pub(super) fn read(text: &str) -> Result<Value, CallError> {
    let mut reader = Reader { rest: text };
    let value = reader.value(0)?;
    if reader.rest.trim().is_empty() {
        Ok(value)
    } else {
        Err(CallError::Expected("its end after the arguments"))
    }
}

/// Also takes blanks, a trailing comma and JSON's strings, which a model without a grammar slips into.
struct Reader<'a> {
    rest: &'a str,
}

impl Reader<'_> {
    fn value(&mut self, depth: usize) -> Result<Value, CallError> {
        if depth > DEEPEST_VALUE {
            Err(CallError::TooDeep)
        } else if self.eat("{") {
            let fields = self.list("}", |reader| Ok((reader.key()?, reader.value(depth + 1)?)))?;
            Ok(Map::from_iter(fields).into())
        } else if self.eat("[") {
            Ok(self.list("]", |reader| reader.value(depth + 1))?.into())
        } else if let Some(text) = self.string()? {
            Ok(text.into())
        } else {
            let (word, rest) = self.rest.split_at(self.rest.find([',', '}', ']']).unwrap_or(self.rest.len()));
            self.rest = rest;
            serde_json::from_str(word)
                .map_err(|_| CallError::Expected("a value, or the quotes around a string"))
        }
    }

    fn list<T>(
        &mut self,
        close: &str,
        item: impl Fn(&mut Self) -> Result<T, CallError>,
    ) -> Result<Vec<T>, CallError> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && !self.rest.starts_with(close) {
                return Err(CallError::Expected("a comma or a closing bracket"));
            }
        }
        Ok(items)
    }

    fn key(&mut self) -> Result<String, CallError> {
        let missing = CallError::Expected("a colon and a value after a key");
        if let Some(key) = self.string()? {
            return if self.eat(":") { Ok(key) } else { Err(missing) };
        }
        // A key may hold colons itself, as in `xml:lang`.
        let mut colons = self.rest.match_indices(':').map(|(at, _)| at);
        let colon = colons.find(|at| starts_value(self.rest[at + 1..].trim_start())).ok_or(missing)?;
        let key = &self.rest[..colon];
        if key.contains(':') && key.contains(',') {
            return Err(CallError::Expected("the quotes around a string"));
        }
        self.rest = &self.rest[colon + 1..];
        Ok(key.trim_end().into())
    }

    fn string(&mut self) -> Result<Option<String>, CallError> {
        if self.eat(QUOTE) {
            let (text, rest) =
                self.rest.split_once(QUOTE).ok_or(CallError::Expected("the end of a string"))?;
            self.rest = rest;
            Ok(Some(text.into()))
        } else if self.rest.starts_with('"') {
            let mut strings = serde_json::Deserializer::from_str(self.rest).into_iter();
            let text = strings.next().transpose()?;
            self.rest = &self.rest[strings.byte_offset()..];
            Ok(text)
        } else {
            Ok(None)
        }
    }

    /// Skips blanks, and then `token` if it comes next.
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }
}

fn starts_value(text: &str) -> bool {
    text.starts_with(|ch: char| ch.is_ascii_digit() || "-\"{[".contains(ch))
        || [QUOTE, "true", "false", "null"].iter().any(|start| text.starts_with(start))
}
