//! Finds the entries in a file or a pasted fragment, each with its line.

use jsonc_parser::ast::{Object, Value as Node};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseError;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde_json::Value;

use super::entry::TARGET_KEYS;
use crate::json;

const LIST_KEYS: [&str; 5] = ["mcpServers", "servers", "mcp.servers", "mcp_servers", "context_servers"];

#[derive(Default)]
pub(super) struct Document {
    pub(super) entries: Vec<RawEntry>,
    /// VS Code's descriptions of the values to ask for.
    pub(super) inputs: Vec<Value>,
    /// Each with its line.
    pub(super) problems: Vec<(usize, String)>,
}

pub(super) struct RawEntry {
    pub(super) name: Option<String>,
    pub(super) line: usize,
    pub(super) value: Value,
}

impl RawEntry {
    pub(super) fn left_out(&self, cause: &str) -> String {
        let subject =
            self.name.as_ref().map_or("This server".to_owned(), |name| format!("The server {name:?}"));
        format!("{subject} was left out: {cause}.")
    }
}

impl Document {
    pub(super) fn parse(text: &str) -> Self {
        let text = as_json(text);
        let mut reader = Reader { text: &text, offset: 0, document: Self::default() };
        match parse(&text) {
            Ok(Some(root)) => reader.root(&root),
            Ok(None) => {}
            Err(error) => reader.salvage(&error),
        }
        reader.document.without_namesakes()
    }

    /// Hosts disagree on which of two entries with one name counts.
    fn without_namesakes(mut self) -> Self {
        let all = std::mem::take(&mut self.entries);
        let twins = |entry: &RawEntry| {
            let namesakes = all.iter().filter(|other| other.name.is_some() && other.name == entry.name);
            let differing =
                namesakes.clone().find(|other| other.value != entry.value).map(|other| other.line);
            (differing, namesakes.take_while(|other| !std::ptr::eq(*other, entry)).count() > 0)
        };
        let verdicts: Vec<_> = all.iter().map(twins).collect();
        for (entry, verdict) in all.into_iter().zip(verdicts) {
            match verdict {
                (Some(line), _) => {
                    let cause = format!("line {line} gives the same name to another. Rename one of them");
                    self.problems.push((entry.line, entry.left_out(&cause)));
                }
                (None, true) => {}
                (None, false) => self.entries.push(entry),
            }
        }
        self
    }
}

/// Undoes what copying from a README or a chat does to JSON. Every line keeps its number.
fn as_json(text: &str) -> String {
    let mut text =
        text.replace("\r\n", "\n").replace('\r', "\n").trim_end_matches(['\0', '\u{1a}']).to_owned();
    if !text.contains('"') {
        text = text.replace(['“', '”'], "\"");
    }
    let is_fence = |line: &str| line.trim_start().starts_with("```");
    let (has_fence, mut fences) = (text.lines().any(is_fence), 0);
    let lines = text.lines().map(|line| {
        fences += usize::from(is_fence(line));
        let is_ellipsis = matches!(line.trim().trim_end_matches(','), "..." | "…");
        if is_ellipsis || is_fence(line) || (has_fence && fences % 2 == 0) { "" } else { line }
    });
    let text = json::without_comments(&lines.collect::<Vec<_>>().join("\n"));
    let text = text.trim_end().trim_end_matches(',');
    if text.trim_start().starts_with(['{', '[']) { text.to_owned() } else { format!("{{{text}}}") }
}

fn parse(text: &str) -> Result<Option<Node<'_>>, ParseError> {
    // With those escapes, `C:\Users` would silently lose its backslash.
    let options = ParseOptions { allow_extended_string_escapes: false, ..ParseOptions::default() };
    parse_to_ast(text, &CollectOptions::default(), &options).map(|parsed| parsed.value)
}

struct Reader<'a> {
    text: &'a str,
    /// Where in `text` the part that was parsed begins.
    offset: usize,
    document: Document,
}

impl Reader<'_> {
    fn root(&mut self, root: &Node) {
        let Node::Object(object) = root else { return self.list(root) };
        if let Some(inputs) = object.get_array("inputs") {
            self.document.inputs.extend(inputs.elements.iter().cloned().map(Value::from));
        }
        let mut lists =
            object.properties.iter().filter(|member| LIST_KEYS.contains(&member.name.as_str())).peekable();
        let nested =
            object.get("mcp").filter(|member| member.value.as_object().is_some_and(|mcp| !is_server(mcp)));
        if lists.peek().is_some() {
            lists.for_each(|list| self.list(&list.value));
        } else if let Some(nested) = nested {
            self.root(&nested.value);
        } else if is_server(object) {
            self.entry(None, root.start(), root);
        } else if object.properties.iter().any(|member| member.value.as_object().is_some_and(is_server))
            // An editor's settings have dotted keys, and commands that are no servers.
            && object.properties.iter().all(|member| member.value.as_object().is_some())
        {
            self.list(root);
        }
    }

    fn list(&mut self, list: &Node) {
        match list {
            Node::Object(object) => {
                for member in
                    object.properties.iter().filter(|member| !is_remark(member.name.as_str(), &member.value))
                {
                    self.entry(Some(member.name.as_str()), member.range.start, &member.value);
                }
            }
            Node::Array(array) => {
                array.elements.iter().for_each(|entry| self.entry(None, entry.start(), entry))
            }
            Node::NullKeyword(_) => {}
            other => {
                let problem = "The servers must stand in braces, each under its name.".to_owned();
                self.document.problems.push((self.line(other.start()), problem));
            }
        }
    }

    fn entry(&mut self, name: Option<&str>, start: usize, node: &Node) {
        let value = Value::from(node.clone());
        let name = name.or(value["name"].as_str()).map(str::to_owned);
        let entry = RawEntry { name, line: self.line(start), value };
        match repeated_key(node) {
            Some((key, at)) => {
                let cause = format!("it gives {key:?} twice. Keep one");
                self.document.problems.push((self.line(at), entry.left_out(&cause)));
            }
            None => self.document.entries.push(entry),
        }
    }

    /// Reports the syntax error, and reads each entry that parses on its own.
    fn salvage(&mut self, error: &ParseError) {
        let text = self.text;
        // The parser lets a text that is never closed run on, and stumbles lines later.
        let is_unclosed =
            |line: &str| line.replace("\\\\", "").replace("\\\"", "").matches('"').count() % 2 == 1;
        let line = text
            .lines()
            .take(error.line_display())
            .position(is_unclosed)
            .map_or(error.line_display(), |index| index + 1);
        let has_backslash = text.lines().nth(line - 1).is_some_and(|line| line.contains('\\'));
        let advice = if has_backslash { "Write each backslash twice" } else { "Correct it" };
        let problem = format!("This is not valid JSON ({}). {advice}, and import again.", error.kind());
        self.document.problems.push((line, problem));

        let first_list = LIST_KEYS.iter().filter_map(|key| text.find(&format!("\"{key}\""))).min();
        let mut read_until = first_list.unwrap_or(0);
        let mut budget = text.len() * MAX_SALVAGE_PASSES;
        for (start, _) in text.match_indices('{').take(MAX_SALVAGED_OBJECTS) {
            if start < read_until {
                continue;
            }
            let part = json::bracketed(&text[start..]);
            let Some(left) = budget.checked_sub(part.unwrap_or(&text[start..]).len()) else { break };
            budget = left;
            let Some(part) = part else { continue };
            if let Ok(Some(node)) = parse(part)
                && node.as_object().is_some_and(|object| is_server(object) && !holds_a_server(object))
            {
                (self.offset, read_until) = (start, start + part.len());
                self.entry(key_before(&text[..start]), 0, &node);
            }
        }
    }

    fn line(&self, position: usize) -> usize {
        self.text[..self.offset + position].matches('\n').count() + 1
    }
}

const MAX_SALVAGED_OBJECTS: usize = 2000;
/// Each object is scanned to its end, so a file of unclosed ones would otherwise take minutes.
const MAX_SALVAGE_PASSES: usize = 16;

fn is_server(object: &Object) -> bool {
    TARGET_KEYS.iter().filter_map(|key| object.get(key)).any(|member| member.value.as_object().is_none())
}

/// As an entry does when its closing brace is missing.
fn holds_a_server(object: &Object) -> bool {
    object.properties.iter().any(|member| member.value.as_object().is_some_and(is_server))
}

/// `"_comment": "…"` and its kin, written where JSON has no comments.
fn is_remark(key: &str, value: &Node) -> bool {
    key.starts_with(['_', '/', '$']) && value.as_object().is_none()
}

fn repeated_key(node: &Node) -> Option<(String, usize)> {
    let members = &node.as_object()?.properties;
    members.iter().enumerate().find_map(|(index, member)| {
        let key = member.name.as_str();
        let is_repeated = members[..index].iter().any(|earlier| earlier.name.as_str() == key);
        let is_repeated = is_repeated && !is_remark(key, &member.value);
        is_repeated.then(|| (key.to_owned(), member.range.start)).or_else(|| repeated_key(&member.value))
    })
}

/// The `name` of a text that ends in `"name":`.
fn key_before(text: &str) -> Option<&str> {
    let quoted = text.trim_end().strip_suffix(':')?.trim_end().strip_suffix('"')?;
    Some(quoted.rsplit_once('"')?.1)
}
