//! A call as a person reads it: a plain summary, and its arguments as keys and values.

use std::path::Path;

use egui::{Align, Layout, RichText, Ui, vec2};
use serde_json::Value;

use crate::window::theme::{CODE_LINE, code_format, colors};
use crate::window::widgets::{Code, caption, diff, selectable_text};
use crate::window::wording::capitalised;

/// What the call does, and to what.
pub(crate) fn describe_call(server: &str, tool: &str, arguments: &Value) -> (String, String) {
    let text = |key: &str| match &arguments[key] {
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", "),
        value => value.as_str().and_then(|text| text.trim().lines().next()).unwrap_or_default().to_owned(),
    };
    match (server, tool) {
        ("filesystem", "read_text_file" | "read_media_file") => (t!("tool-read"), text("path")),
        ("filesystem", "read_multiple_files") => (t!("tool-read"), text("paths")),
        ("filesystem", "write_file") => (t!("tool-write"), text("path")),
        ("filesystem", "edit_file") => (t!("tool-edit"), text("path")),
        ("filesystem", "move_file") if arguments["delete"] == true && text("destination").is_empty() => {
            (t!("delete"), text("source"))
        }
        ("filesystem", "move_file") => {
            (t!("tool-move"), format!("{} → {}", text("source"), text("destination")))
        }
        ("filesystem", "search_files") => (t!("tool-search"), text("pattern")),
        ("filesystem", "create_directory") => (t!("tool-create-folder"), text("path")),
        ("filesystem", "get_file_info") => (t!("tool-inspect"), text("path")),
        ("filesystem", "list_directory" | "list_directory_with_sizes" | "directory_tree") => {
            (t!("tool-list"), Some(text("path")).filter(|path| path != ".").unwrap_or_default())
        }
        ("code-sandbox", "execute") if code_language(arguments) == "python" => {
            (t!("tool-python"), gist(arguments))
        }
        ("code-sandbox", "execute") => (t!("tool-shell"), gist(arguments)),
        ("code-sandbox", "install_library") => (t!("tool-install"), text("name")),
        ("code-sandbox", "remove_library") => (t!("tool-uninstall"), text("name")),
        ("code-sandbox", "lint_errors") => (t!("tool-lint"), text("path")),
        ("code-sandbox", "create_env") => (t!("tool-create-env"), String::new()),
        ("code-sandbox", "env_status") => (t!("tool-env-status"), String::new()),
        ("documents", "search") => (t!("tool-search-documents"), text("query")),
        ("documents", "query_table") => (t!("tool-query-table"), text("path")),
        ("documents", "chart") => (t!("tool-chart"), text("path")),
        ("documents", "save_chart") => (t!("tool-save-chart"), text("destination")),
        ("documents", "write_document") => (t!("tool-write"), text("path")),
        ("documents", "edit_document") => (t!("tool-edit"), text("path")),
        ("code", "grep") => (t!("tool-grep"), text("pattern")),
        ("code", "outline") => (t!("tool-outline"), text("path")),
        ("code", "find_symbol") => (t!("tool-definition"), text("name")),
        ("code", "find_references") => (t!("tool-references"), text("name")),
        ("code", "diagnostics") => (t!("tool-lint"), text("path")),
        ("code", "language_servers") => (t!("tool-language-servers"), String::new()),
        ("code", "replace_lines") => (t!("tool-edit"), text("path")),
        ("code", "rename_symbol") => (t!("tool-rename"), format!("{} → {}", text("name"), text("new_name"))),
        ("code", "undo_edit") => (t!("tool-undo"), text("path")),
        ("code", "redo_edit") => (t!("tool-redo"), text("path")),
        ("code", "run_command") => (t!("tool-command"), text("command")),
        ("code", "job") => (t!("tool-job"), text("action")),
        ("context7", "resolve-library-id") => (t!("tool-find-library"), text("libraryName")),
        ("context7", "query-docs") => (t!("tool-docs"), text("query")),
        ("web", "fetch") => (t!("tool-fetch"), text("url")),
        ("web", "search") => (t!("tool-web-search"), text("query")),
        ("delegate", "run") => (t!("tool-delegate", agent = text("agent")), text("task")),
        ("delegate", "read_job") => (t!("tool-read-job"), String::new()),
        ("delegate", "kill_job") => (t!("tool-kill-job"), String::new()),
        // An agent titles its calls itself, often with a command, which must stay as it is.
        _ if tool.contains([' ', '/', '.']) => (tool.to_owned(), server.to_owned()),
        _ => (capitalised(&tool.replace(['_', '-'], " ")), server.to_owned()),
    }
}

/// The first line of code that says something about it.
fn gist(arguments: &Value) -> String {
    let is_preamble = |line: &&str| {
        line.is_empty() || ["import ", "from ", "#!", "```"].iter().any(|start| line.starts_with(start))
    };
    let mut lines = arguments["code"].as_str().unwrap_or_default().lines().map(str::trim);
    lines.find(|line| !is_preamble(line)).unwrap_or_default().to_owned()
}

fn code_language(arguments: &Value) -> String {
    arguments["language"].as_str().unwrap_or("python").to_lowercase()
}

/// Every argument in full, with invisible characters written out.
pub(crate) struct Arguments(Vec<(String, Shown)>);

enum Shown {
    Line(String),
    Block(Box<Code>),
    Edits(String),
}

impl Arguments {
    pub(crate) fn new(arguments: &Value) -> Self {
        let Value::Object(fields) = arguments else {
            return Self(vec![(String::new(), Shown::Line(escape_invisible(&outline(arguments))))]);
        };
        let extension = Path::new(arguments["path"].as_str().unwrap_or_default()).extension();
        let shown = |key: &str, value: &Value| {
            if let Some(edits) = as_diff(value) {
                return Shown::Edits(escape_invisible(&edits));
            }
            let text = escape_invisible(&outline(value));
            let language = match key {
                "diff" if value.is_string() => return Shown::Edits(text),
                "code" => code_language(arguments),
                "command" => "sh".to_owned(),
                "content" | "text" if extension.is_some() => {
                    extension.unwrap_or_default().to_string_lossy().into_owned()
                }
                _ if text.contains('\n') => String::new(),
                _ => return Shown::Line(text),
            };
            Shown::Block(Box::new(Code::whole(&language, &text)))
        };
        Self(fields.iter().map(|(key, value)| (escape_invisible(key), shown(key, value))).collect())
    }

    pub(crate) fn show(&mut self, ui: &mut Ui) {
        for (key, shown) in &mut self.0 {
            match shown {
                Shown::Line(value) => drop(ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
                    ui.allocate_ui_with_layout(vec2(96.0, CODE_LINE), Layout::top_down(Align::Min), |ui| {
                        ui.take_available_width();
                        ui.label(RichText::new(&*key).small().weak().line_height(Some(CODE_LINE)));
                    });
                    selectable_text(ui, value, code_format(colors(ui).text));
                })),
                Shown::Block(code) => {
                    caption(ui, &*key);
                    code.show_wrapped(ui);
                }
                Shown::Edits(edits) => {
                    caption(ui, &*key);
                    diff(ui, edits);
                }
            }
        }
    }
}

/// A list of replacements as removed and added lines, if that is all it holds.
fn as_diff(value: &Value) -> Option<String> {
    let edits = value.as_array().filter(|edits| !edits.is_empty())?.iter().map(|edit| {
        let lines = |key: &str, sign: char| {
            Some(edit[key].as_str()?.split('\n').map(move |line| format!("{sign}{line}\n")))
        };
        edit.as_object().filter(|fields| fields.len() == 2)?;
        Some(lines("oldText", '-')?.chain(lines("newText", '+')?).collect::<String>())
    });
    Some(edits.collect::<Option<Vec<_>>>()?.join(" \n"))
}

/// JSON as indented lines, with no quotes or braces.
pub(super) fn outline(value: &Value) -> String {
    let indented = |value: &Value| outline(value).replace('\n', "\n  ");
    let lines: Vec<_> = match value {
        Value::String(text) => return text.clone(),
        Value::Array(items) if !items.is_empty() => {
            items.iter().map(|item| format!("- {}", indented(item))).collect()
        }
        Value::Object(fields) if !fields.is_empty() => {
            let field = |(key, value): (&String, &Value)| match value {
                Value::Array(_) | Value::Object(_) => format!("{key}:\n  {}", indented(value)),
                _ => format!("{key}: {}", indented(value)),
            };
            fields.iter().map(field).collect()
        }
        other => return other.to_string(),
    };
    lines.join("\n")
}

/// Writes out the characters that could hide or reorder what the user is asked to approve.
pub(crate) fn escape_invisible(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        // After a letter, the standard library escapes all that does not print but leaves accents.
        let unprintable =
            !character.is_ascii_graphic() && format!("a{character}").escape_debug().nth(1) == Some('\\');
        let prints_as_nothing = matches!(
            character,
            '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}' | '\u{2800}'
                | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{ffa0}' | '\u{e0100}'..='\u{e01ef}'
        );
        if (unprintable || prints_as_nothing) && !matches!(character, '\n' | '\t') {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_cannot_be_seen_is_escaped() {
        let visible = "print(\"Приве\u{301}т, 世界\\n\")\n\t'é'";
        assert_eq!(escape_invisible(visible), visible);
        assert_eq!(
            escape_invisible("a\u{202e}b\u{200b}\r\u{1b}\u{a0}\u{e0041}\u{3164}"),
            r"a\u{202e}b\u{200b}\r\u{1b}\u{a0}\u{e0041}\u{3164}"
        );
    }

    #[test]
    fn nested_values_read_as_an_outline() {
        let tree = json!([{"name": "src", "children": [{"name": "a.rs", "size": 2}]}, null]);
        assert_eq!(outline(&tree), "- name: src\n  children:\n    - name: a.rs\n      size: 2\n- null");
    }

    #[test]
    fn edits_become_a_diff_only_when_that_hides_nothing() {
        assert_eq!(as_diff(&json!([{"oldText": "a\nb", "newText": "c"}])).unwrap(), "-a\n-b\n+c\n");
        assert_eq!(as_diff(&json!([{"oldText": "a", "newText": "c", "all": true}])), None);
    }
}
