//! The same calls on the same tree, to our server and to the reference.

use std::collections::BTreeSet;

use levpro_tests::stdio_client::{StdioClient, ToolResult, reference_server};
use serde_json::{Value, json};

use crate::support::{Stage, snapshot};

fn stage() -> Stage {
    let stage = Stage::new(&[
        ("notes.txt", "one\ntwo\nthree"),
        ("crlf.txt", "one\r\ntwo\r\n"),
        ("empty.txt", ""),
        ("README.md", "# Title\n\n```sh\nrun\n```\n"),
        (".hidden", "dot"),
        ("src/main.rs", "fn main() {\n    println!(\"hi\");\n}\n"),
        ("src/deep/lib.rs", "// Привет\n"),
        ("src/with space.rs", "x"),
        ("media/big.bin", &"x".repeat(3000)),
        ("media/dot.png", "\u{1}PNG"),
        ("media/Tone.wav", "RIFF, and more"),
        ("../secret.txt", "secret"),
    ]);
    stage.link("inner", "src/main.rs");
    stage
}

fn calls() -> Vec<(&'static str, Value)> {
    let edit = |old: &str, new: &str| json!({"oldText": old, "newText": new});
    let mut calls = vec![
        ("list_allowed_directories", json!({})),
        ("read_text_file", json!({"path": "notes.txt", "head": 2})),
        ("read_text_file", json!({"path": "notes.txt", "head": 9})),
        ("read_text_file", json!({"path": "notes.txt", "tail": 2})),
        ("read_text_file", json!({"path": "notes.txt", "head": 1, "tail": 1})),
        ("read_multiple_files", json!({"paths": ["notes.txt", "src/main.rs"]})),
        ("read_multiple_files", json!({"paths": []})),
        ("read_media_file", json!({"path": "media/dot.png"})),
        ("read_media_file", json!({"path": "media/Tone.wav"})),
        ("list_directory_with_sizes", json!({"path": "media", "sortBy": "size"})),
        ("search_files", json!({"path": ".", "pattern": "**/*.rs", "excludePatterns": ["**/deep"]})),
        ("search_files", json!({"path": "src", "pattern": "deep/*"})),
        ("directory_tree", json!({"path": ".", "excludePatterns": ["deep", "media/*.png"]})),
    ];
    for path in [
        "notes.txt",
        "crlf.txt",
        "empty.txt",
        "inner",
        "ROOT/src/deep/lib.rs",
        "src/../.hidden",
        "src",
        "absent",
        "../secret.txt",
    ] {
        calls.extend(["read_text_file", "get_file_info"].map(|tool| (tool, json!({"path": path}))));
    }
    for path in [".", "src", "ROOT/media", "notes.txt", "absent", ".."] {
        calls.extend(
            ["list_directory", "list_directory_with_sizes", "directory_tree"]
                .map(|tool| (tool, json!({"path": path}))),
        );
    }
    for pattern in ["**/*", "**/*.{md,txt}", "src/*.rs", "**/ma?n.[a-z]s", "**/*.none"] {
        calls.push(("search_files", json!({"path": "ROOT", "pattern": pattern})));
    }
    calls.extend([
        ("write_file", json!({"path": "new.txt", "content": "a\r\nб\n"})),
        ("write_file", json!({"path": "empty.txt", "content": "filled"})),
        ("write_file", json!({"path": "src", "content": "x"})),
        ("write_file", json!({"path": "../secret.txt", "content": "x"})),
        ("edit_file", json!({"path": "inner", "edits": [edit("hi", "$& bye"), edit("main", "start")]})),
        ("edit_file", json!({"path": "README.md", "edits": [edit("run", "walk")], "dryRun": true})),
        ("edit_file", json!({"path": "notes.txt", "edits": [edit("two\n", "")]})),
        ("edit_file", json!({"path": "notes.txt", "edits": [edit("one", "1"), edit("absent", "")]})),
        ("create_directory", json!({"path": "a/b/c"})),
        ("create_directory", json!({"path": "src"})),
        ("create_directory", json!({"path": "notes.txt"})),
        ("move_file", json!({"source": "new.txt", "destination": "a/b/moved.txt"})),
        ("move_file", json!({"source": "media", "destination": "a/media"})),
        ("move_file", json!({"source": "notes.txt", "destination": "crlf.txt"})),
        ("move_file", json!({"source": "a", "destination": "a/b/a"})),
        ("move_file", json!({"source": "absent", "destination": "x"})),
        ("move_file", json!({"source": "notes.txt", "destination": "../out.txt"})),
        ("directory_tree", json!({"path": "."})),
    ]);
    calls
}

/// A result, less the differences of form that the manual lists.
fn comparable(tool: &str, result: ToolResult, root: &str) -> Value {
    let text = result.text.replace(root, "ROOT");
    let lines = text.lines();
    match tool {
        _ if result.is_error => json!("error"),
        "read_media_file" => json!(result.content),
        "directory_tree" => serde_json::from_str(&text).unwrap(),
        // Dates are in another format.
        "get_file_info" => lines.map(|line| line.split_once("ed: ").map_or(line, |(name, _)| name)).collect(),
        // The header of a diff is shorter.
        "edit_file" => lines
            .skip_while(|line| !line.starts_with("@@"))
            .take_while(|line| !line.starts_with('`'))
            .collect(),
        _ => json!(text),
    }
}

#[test]
fn results_and_effects_agree_with_the_reference() {
    let stages = [stage(), stage()];
    let mut clients = [stages[0].filesystem(), StdioClient::start(&mut reference_server(&stages[1].root))];
    for (tool, arguments) in calls() {
        let [ours, theirs] = [0, 1].map(|side| {
            let root = stages[side].root.to_str().unwrap();
            let arguments = serde_json::from_str(&arguments.to_string().replace("ROOT", root)).unwrap();
            comparable(tool, clients[side].call(tool, arguments), root)
        });
        assert_eq!(ours, theirs, "{tool} {arguments}");
        assert_eq!(snapshot(&stages[0].base), snapshot(&stages[1].base), "after {tool} {arguments}");
    }
}

/// Whatever the reference's schema asks for, ours asks for in the same form.
fn assert_compatible(ours: &Value, theirs: &Value, place: &str) {
    let kind = |schema: &Value| schema["type"].to_string().replace("integer", "number");
    let required = |schema: &Value| -> BTreeSet<String> {
        schema["required"].as_array().into_iter().flatten().map(Value::to_string).collect()
    };
    assert_eq!(
        (kind(ours), required(ours), &ours["enum"]),
        (kind(theirs), required(theirs), &theirs["enum"]),
        "{place}"
    );
    for (name, property) in theirs["properties"].as_object().into_iter().flatten() {
        assert_compatible(&ours["properties"][name], property, &format!("{place}.{name}"));
    }
    if theirs["items"].is_object() {
        assert_compatible(&ours["items"], &theirs["items"], &format!("{place}[]"));
    }
}

#[test]
fn schemas_are_compatible_with_the_reference() {
    let stage = stage();
    let [ours, theirs] = [stage.filesystem_command(), reference_server(&stage.root)].map(|mut command| {
        let mut tools = StdioClient::start(&mut command).request("tools/list", json!({}))["tools"]
            .as_array()
            .unwrap()
            .clone();
        // A deprecated alias.
        tools.retain(|tool| tool["name"] != "read_file");
        tools.sort_by_key(|tool| tool["name"].to_string());
        tools
    });
    assert_eq!(ours.len(), theirs.len());
    for (ours, theirs) in ours.iter().zip(&theirs) {
        assert_eq!(ours["name"], theirs["name"]);
        assert_eq!(ours["annotations"]["readOnlyHint"], theirs["annotations"]["readOnlyHint"]);
        assert_compatible(&ours["inputSchema"], &theirs["inputSchema"], &ours["name"].to_string());
    }
}
