//! JSON as models know it: written the way Python writes it, and read with some tolerance.

use std::io;

use serde::Serialize;
use serde_json::ser::{Formatter, PrettyFormatter};
use serde_json::{Deserializer, Map, Serializer, Value, json};

use crate::reply::{CallError, ParsedCall, Scan};

pub(crate) const NAME_KEYS: [&str; 4] = ["name", "tool", "tool_name", "function"];
pub(crate) const ARGUMENT_KEYS: [&str; 5] = ["arguments", "parameters", "args", "params", "input"];
/// These hold the call, or a list of calls, as on OpenAI's wire.
pub(crate) const WRAPPER_KEYS: [&str; 4] = ["function", "function_call", "tool_call", "tool_calls"];
/// A call may have these too, and they tell us nothing.
pub(crate) const IDLE_KEYS: [&str; 3] = ["id", "type", "index"];

/// One line, with a space after each comma and colon.
pub(crate) fn spaced(value: &impl Serialize) -> String {
    write(value, Spaced)
}

pub(crate) fn indented(value: &impl Serialize, width: usize) -> String {
    write(value, PrettyFormatter::with_indent(" ".repeat(width).as_bytes()))
}

/// `{"name": …, "<arguments_key>": …}`.
pub(crate) fn named_call(name: &str, arguments_key: &str, arguments: &Value) -> String {
    spaced(&json!({ "name": name, arguments_key: arguments }))
}

/// Reads objects like those of [`named_call`]: one, several in a row, or a list.
pub(crate) fn read_named_calls(text: &str) -> Result<Vec<ParsedCall>, CallError> {
    let text = escape_controls(text);
    let mut calls = Vec::new();
    if text.trim().is_empty() {
        return Err(CallError::Expected("a JSON object"));
    }
    for value in Deserializer::from_str(&text).into_iter() {
        collect_calls(&value?, &mut calls)?;
    }
    Ok(calls)
}

fn collect_calls(value: &Value, calls: &mut Vec<ParsedCall>) -> Result<(), CallError> {
    if let Value::Array(items) = value {
        return items.iter().try_for_each(|item| collect_calls(item, calls));
    }
    let mut wrapped = WRAPPER_KEYS.iter().map(|key| &value[*key]);
    if let Some(inner) = wrapped.find(|inner| inner.is_object() || inner.is_array()) {
        return collect_calls(inner, calls);
    }
    let name = NAME_KEYS.iter().find_map(|key| value[*key].as_str());
    let name = name.ok_or(CallError::Expected("the tool's \"name\""))?;
    let mut keys = value.as_object().into_iter().flat_map(Map::keys).map(String::as_str);
    let arguments = match ARGUMENT_KEYS.iter().find_map(|key| value.get(*key)) {
        Some(arguments) => as_arguments(arguments.clone())?,
        None if keys.all(|key| NAME_KEYS.contains(&key) || IDLE_KEYS.contains(&key)) => Map::new().into(),
        None => return Err(CallError::Expected("an \"arguments\" object around its arguments")),
    };
    calls.push(ParsedCall { name: name.into(), arguments });
    Ok(())
}

pub(crate) fn read_arguments(text: &str) -> Result<Value, CallError> {
    as_arguments(read(text)?)
}

pub(crate) fn read(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(&escape_controls(text))
}

fn as_arguments(value: Value) -> Result<Value, CallError> {
    match value {
        Value::Object(_) => Ok(value),
        Value::Null => Ok(Map::new().into()),
        // Models trained on OpenAI's wire format put the object in a string.
        Value::String(text) => read_arguments(&text),
        _ => Err(CallError::Expected("the arguments as a JSON object")),
    }
}

/// Without a grammar, models often leave the line breaks of code unescaped.
fn escape_controls(text: &str) -> String {
    let mut scan = Scan::default();
    let mut escaped = String::with_capacity(text.len());
    for ch in text.chars() {
        scan.step_json(ch);
        if scan.quoted && ch < ' ' {
            escaped += &format!("\\u{:04x}", u32::from(ch));
        } else {
            escaped.push(ch);
        }
    }
    escaped
}

fn write(value: &impl Serialize, formatter: impl Formatter) -> String {
    let mut bytes = Vec::new();
    match value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter)) {
        Ok(()) => String::from_utf8_lossy(&bytes).into_owned(),
        // Only a template can build a value that JSON cannot hold, such as a map keyed by lists.
        Err(_) => "null".into(),
    }
}

struct Spaced;

impl Formatter for Spaced {
    fn begin_array_value<W: ?Sized + io::Write>(&mut self, writer: &mut W, first: bool) -> io::Result<()> {
        if first { Ok(()) } else { writer.write_all(b", ") }
    }

    fn begin_object_key<W: ?Sized + io::Write>(&mut self, writer: &mut W, first: bool) -> io::Result<()> {
        self.begin_array_value(writer, first)
    }

    fn begin_object_value<W: ?Sized + io::Write>(&mut self, writer: &mut W) -> io::Result<()> {
        writer.write_all(b": ")
    }
}
