//! Keeps text from being read as a format's markers.
//!
//! A marker is defused by an invisible character after its first. One that already has such characters gains
//! another, so restoring is the exact inverse and a file that holds markers survives being read and rewritten.

use serde_json::Value;

use crate::ToolSpec;

const BREAK: char = '\u{200B}';

/// Some vocabularies add these as tokens of their own, yet they are ordinary text to the model.
const HTML_TAGS: &str = "a b blockquote body caption code div em footer h1 h2 h3 h4 h5 h6 html i iframe img \
                         li span strong sub sup table tbody td tfoot th thead tr u ul";

pub(crate) struct Markers {
    /// Sorted, and none starts with another, so that one binary search finds a match.
    sorted: Vec<String>,
    first_chars: Vec<char>,
    longest: usize,
}

impl Markers {
    pub(crate) fn new<'a>(tokens: impl IntoIterator<Item = &'a str>) -> Self {
        let mut sorted: Vec<String> =
            tokens.into_iter().map(str::trim).filter(|token| is_marker(token)).map(String::from).collect();
        sorted.sort();
        sorted.dedup_by(|longer, shorter| longer.starts_with(shorter.as_str()));
        let mut first_chars: Vec<char> = sorted.iter().filter_map(|marker| marker.chars().next()).collect();
        first_chars.dedup();
        let longest = sorted.iter().map(String::len).max().unwrap_or(0);
        Self { sorted, first_chars, longest }
    }

    pub(crate) fn defuse(&self, text: &str) -> String {
        let mut defused = String::with_capacity(text.len());
        for (at, ch) in text.char_indices() {
            defused.push(ch);
            if self.first_chars.contains(&ch) && self.starts_with_marker(&text[at..]) {
                defused.push(BREAK);
            }
        }
        defused
    }

    pub(crate) fn restore(&self, text: &str) -> String {
        let mut restored = String::with_capacity(text.len());
        let mut chars = text.char_indices().peekable();
        while let Some((at, ch)) = chars.next() {
            restored.push(ch);
            if self.first_chars.contains(&ch) && self.starts_with_marker(&text[at..]) {
                chars.next_if(|&(_, next)| next == BREAK);
            }
        }
        restored
    }

    pub(crate) fn defuse_value(&self, value: &Value) -> Value {
        map_strings(value, &|text| self.defuse(text))
    }

    pub(crate) fn restore_value(&self, value: &Value) -> Value {
        map_strings(value, &|text| self.restore(text))
    }

    pub(crate) fn defuse_tools(&self, tools: &[ToolSpec]) -> Vec<ToolSpec> {
        let defuse = |tool: &ToolSpec| ToolSpec {
            name: self.defuse(&tool.name),
            description: self.defuse(&tool.description),
            parameters: self.defuse_value(&tool.parameters),
        };
        tools.iter().map(defuse).collect()
    }

    /// Whether `ch` looks like our own work, copied by the model. This serves streamed prose, which should
    /// not wait for the rest of a marker.
    pub(crate) fn is_break(&self, previous: char, ch: char) -> bool {
        ch == BREAK && self.first_chars.contains(&previous)
    }

    fn starts_with_marker(&self, text: &str) -> bool {
        // A dialect may write `>` straight after a name, which would complete a marker.
        let window: String = text.chars().filter(|&ch| ch != BREAK).chain(['>']).take(self.longest).collect();
        let after = self.sorted.partition_point(|marker| *marker <= window);
        self.sorted[..after].last().is_some_and(|marker| window.starts_with(marker))
    }
}

/// Vocabularies also count runs of blanks and single symbols as special.
fn is_marker(token: &str) -> bool {
    let tag = token.strip_prefix('<').and_then(|tag| tag.strip_suffix('>'));
    let is_html = tag.is_some_and(|tag| HTML_TAGS.split(' ').any(|name| name == tag.trim_start_matches('/')));
    let mut chars = token.chars();
    let first = chars.next();
    !is_html && !token.contains(BREAK) && chars.any(|ch| Some(ch) != first)
}

fn map_strings(value: &Value, map: &impl Fn(&str) -> String) -> Value {
    match value {
        Value::String(text) => map(text).into(),
        Value::Array(items) => items.iter().map(|item| map_strings(item, map)).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, item)| (map(key), map_strings(item, map))).collect()
        }
        _ => value.clone(),
    }
}
