//! What a tool answered: text, the diffs of an edit, and places in files that a click shows.

use std::ops::Range;

use egui::Ui;
use egui::text::LayoutJob;
use levpro_runtime::{Call, CallResult, CallStatus};
use serde_json::Value;

use super::agent::report_in_words;
use super::arguments::outline;
use crate::window::action::{Action, Actions};
use crate::window::preview;
use crate::window::theme::{code_format, colors};
use crate::window::widgets::{Code, caption, code_frame, diff, link, selectable};

pub(super) struct Output {
    /// Each with its file.
    diffs: Vec<(String, String)>,
    text: String,
    places: Vec<Place>,
    plain: Code,
}

#[derive(Debug, PartialEq)]
struct Place {
    /// Of `path:line` in the text.
    bytes: Range<usize>,
    path: String,
    line: usize,
}

impl Output {
    pub(super) fn new(call: &Call, result: &CallResult) -> Self {
        let edits = matches!(
            (call.server.as_str(), call.tool.as_str()),
            ("filesystem", "edit_file")
                | ("code", "replace_lines" | "rename_symbol" | "undo_edit" | "redo_edit")
        );
        let edits = edits || (call.step == Call::OF_AN_AGENT && result.text.contains("```diff\n--- "));
        let (diffs, text) = if edits && result.status == CallStatus::Succeeded {
            split_diffs(&result.text)
        } else {
            (Vec::new(), report_in_words(call, &result.text).unwrap_or_else(|| readable(call, &result.text)))
        };
        let is_terminal = matches!(call.tool.as_str(), "run_command" | "job");
        let places = if call.server == "code" { places(&text, is_terminal) } else { Vec::new() };
        Self { diffs, plain: Code::whole("", &text), text, places }
    }

    /// The diff that an edit answers with says all that its arguments do.
    pub(super) fn replaces_arguments(&self) -> bool {
        !self.diffs.is_empty()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.diffs.is_empty() && self.text.is_empty()
    }

    pub(super) fn show(&mut self, ui: &mut Ui, actions: &mut Actions) {
        for (file, hunks) in &self.diffs {
            if self.diffs.len() > 1 {
                caption(ui, file);
            }
            diff(ui, hunks);
        }
        if !self.places.is_empty() {
            code_frame(ui, |ui| self.show_places(ui, actions));
        } else if !self.text.is_empty() {
            self.plain.show_wrapped(ui);
        }
    }

    fn show_places(&self, ui: &mut Ui, actions: &mut Actions) {
        let colors = colors(ui);
        let mut job = LayoutJob::default();
        job.wrap.max_width = ui.available_width();
        let (mut done, mut characters, mut links) = (0, 0, Vec::new());
        for Place { bytes, .. } in &self.places {
            let (before, name) = (&self.text[done..bytes.start], &self.text[bytes.clone()]);
            job.append(before, 0.0, code_format(colors.text));
            job.append(name, 0.0, code_format(colors.accent));
            let start = characters + before.chars().count();
            (done, characters) = (bytes.end, start + name.chars().count());
            links.push((start..characters, name));
        }
        job.append(&self.text[done..], 0.0, code_format(colors.text));

        let galley = ui.painter().layout_job(job);
        let whole = selectable(ui, galley.clone());
        for (place, (characters, name)) in self.places.iter().zip(links) {
            if link(ui, (&whole, &galley), characters, name, &t!("show-place")) {
                actions.push(Action::View(preview::Place {
                    path: place.path.clone(),
                    line: Some(place.line),
                    quoted: String::new(),
                }));
            }
        }
    }
}

/// JSON at the start of a result becomes an outline. A note after it stays.
fn readable(call: &Call, text: &str) -> String {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let shown = match values.next() {
        Some(Ok(Value::Array(entries))) if call.server == "filesystem" && call.tool == "directory_tree" => {
            tree(&entries, "").join("\n")
        }
        Some(Ok(value @ (Value::Array(_) | Value::Object(_)))) => outline(&value),
        _ => return text.trim_end().to_owned(),
    };
    match text[values.byte_offset()..].trim_end() {
        note if note.is_empty() || note.starts_with('\n') => shown + note,
        _ => text.trim_end().to_owned(),
    }
}

/// A name a line, indented by its depth.
fn tree(entries: &[Value], indent: &str) -> Vec<String> {
    let lines = |entry: &Value| {
        let slash = if entry["type"] == "directory" { "/" } else { "" };
        let children = entry["children"].as_array().map(|children| tree(children, &format!("{indent}  ")));
        [format!("{indent}{}{slash}", outline(&entry["name"]))]
            .into_iter()
            .chain(children.into_iter().flatten())
    };
    entries.iter().flat_map(lines).collect()
}

/// The diffs in fenced blocks, file by file, and the text around them.
fn split_diffs(text: &str) -> (Vec<(String, String)>, String) {
    let (mut diffs, mut rest, mut in_fence) = (Vec::<(String, String)>::new(), Vec::new(), false);
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        if line.starts_with("```") {
            in_fence = !in_fence;
        } else if in_fence
            && line.starts_with("--- ")
            && lines.clone().nth(1).is_some_and(|third| third.starts_with("@@ "))
            && let Some(new) = lines.next_if(|next| next.starts_with("+++ "))
        {
            diffs.push((new["+++ ".len()..].to_owned(), String::new()));
        } else if in_fence && let Some((_, hunks)) = diffs.last_mut() {
            hunks.extend([line, "\n"]);
        } else {
            rest.push(line);
        }
    }
    (diffs, rest.join("\n").trim().to_owned())
}

/// The first `path:line` of each line. The server starts a line with it, and a program puts it anywhere.
fn places(text: &str, is_terminal: bool) -> Vec<Place> {
    let mut start_of_next = 0;
    let first_place = |line: &str| {
        let offset = start_of_next;
        start_of_next += line.len();
        line.match_indices(':').find_map(|(colon, _)| {
            let digits = line[colon + 1..].split(|next: char| !next.is_ascii_digit()).next()?;
            let (before, end) = (&line[..colon], colon + 1 + digits.len());
            let path =
                if is_terminal { before.rsplit([' ', '\t', '(', '"']).next()? } else { before.trim_start() };
            let is_path = if is_terminal { has_extension(path) } else { line[end..].starts_with(':') };
            let is_inside = !path.is_empty() && !path.contains(':') && !path.starts_with(['/', '~']);
            let bytes = offset + colon - path.len()..offset + end;
            let place = Place { bytes, path: path.to_owned(), line: digits.parse().ok()? };
            (is_path && is_inside).then_some(place)
        })
    };
    text.split_inclusive('\n').filter_map(first_place).collect()
}

fn has_extension(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| extension.starts_with(char::is_alphabetic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, is_terminal: bool, expected: &[&str]) {
        let found = places(text, is_terminal);
        assert!(
            found.iter().all(|place| text[place.bytes.clone()] == format!("{}:{}", place.path, place.line))
        );
        assert_eq!(found.iter().map(|place| &text[place.bytes.clone()]).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn places_are_found_but_times_and_addresses_are_left() {
        check(
            "мои файлы/a.py:12: x = b[1:2:]\na.py-13- y\nMakefile:3: all",
            false,
            &["мои файлы/a.py:12", "Makefile:3"],
        );
        check("  --> src/main.rs:3:5\nat f (lib/a.js:7:1)", true, &["src/main.rs:3", "lib/a.js:7"]);
        check("12:30:01 on 127.0.0.1:8000, http://a.test:80, /usr/lib/x.py:4: warning", true, &[]);
    }

    #[test]
    fn an_edit_splits_into_its_files_and_what_follows() {
        let text = "```diff\n--- a\n+++ a\n@@ -1 +1 @@\n--- x\n+++ y\n--- b\n+++ b\n@@ -1 +1 @@\n+z\n```\nb:1: error";
        let (diffs, rest) = split_diffs(text);
        let expected = [("a", "@@ -1 +1 @@\n--- x\n+++ y\n"), ("b", "@@ -1 +1 @@\n+z\n")];
        assert_eq!(diffs, expected.map(|(file, hunks)| (file.to_owned(), hunks.to_owned())));
        assert_eq!(rest, "b:1: error");
    }
}
