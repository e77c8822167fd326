//! `replace_lines`, and undo shared with the filesystem server.

use std::fs;

use levpro_tests::stdio_client::StdioClient;
use levpro_workspace::{Journal, Workspace};
use serde_json::{Value, json};

use crate::stage::snapshot;
use crate::support::{Stage, assert_has};

fn line(path: &str, number: usize, text: &str) -> Value {
    json!({"path": path, "start_line": number, "end_line": number, "text": text})
}

#[test]
fn lines_are_replaced_in_the_files_own_encoding() {
    let stage = Stage::new(&[]);
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    stage.write("a.txt", utf16("\u{feff}один\r\nдва\r\nтри"));
    let diff = stage.code().call("replace_lines", line("a.txt", 2, "😀\nещё")).ok();
    assert_has(&diff, "-два\r\n+😀\r\n+ещё\r\n");
    assert_eq!(fs::read(stage.root.join("a.txt")).unwrap(), utf16("\u{feff}один\r\n😀\r\nещё\r\nтри"));
}

#[test]
fn a_refused_edit_says_why_and_changes_nothing() {
    let stage = Stage::new(&[
        ("a.txt", "a\nb\nc\n"),
        ("b.pdf", "%PDF-1.4\n"),
        (".git/config", "x\n"),
        (".sandbox/.home/.gitconfig", "x\n"),
        ("../away", "x\n"),
    ]);
    let (mut client, before) = (stage.code(), snapshot(&stage.root));
    let cases = [
        (line("a.txt", 9, "x"), "It has 3 lines"),
        (line("a.txt", 0, "x"), "must be 1 or more"),
        (
            json!({"path": "a.txt", "start_line": 3, "end_line": 1, "text": "x"}),
            "end_line is before start_line",
        ),
        (json!({"path": "a.txt", "start_line": 1, "end_line": 1}), "\"text\" is missing"),
        (line("b.pdf", 1, "x"), "binary format"),
        (line(".git/config", 1, "y"), "is protected"),
        (line(".sandbox/.home/.gitconfig", 1, "y"), "is protected"),
        (line("../away", 1, "y"), "outside the workspace"),
    ];
    for (arguments, why) in cases {
        client.call("replace_lines", arguments).refused(why);
    }
    assert_eq!((snapshot(&stage.root), stage.read("../away").as_str()), (before, "x\n"));
}

#[test]
fn undo_and_redo_step_through_the_edits_of_both_servers_and_all_turns() {
    let stage = Stage::new(&[("a.txt", "1\n")]);
    let journal = stage.base.join("journal");
    let mut code = StdioClient::start(stage.code_command().env("LEVPRO_JOURNAL_DIR", &journal));
    let mut files = StdioClient::start(stage.filesystem_command().env("LEVPRO_JOURNAL_DIR", &journal));
    code.call_in_turn("first", "replace_lines", line("a.txt", 1, "2")).ok();
    files.call_in_turn("first", "write_file", json!({"path": "new/b.txt", "content": "b"})).ok();
    code.call_in_turn("second", "replace_lines", line("a.txt", 1, "3")).ok();

    let mut step = |tool, path, expected: (&str, bool)| {
        code.call_in_turn("third", tool, json!({ "path": path })).ok();
        assert_eq!((stage.read("a.txt").trim(), stage.root.join("new").exists()), expected);
    };
    step("undo_edit", "new/b.txt", ("3", false));
    step("undo_edit", "", ("2", false));
    step("undo_edit", "", ("1", false));
    step("redo_edit", "", ("2", false));
    step("redo_edit", "new", ("2", true));

    // The turn that undid is itself shown and undone by its net effect.
    let undone = Journal::open(&journal).undo("third", &Workspace::open(&stage.root, None).unwrap()).unwrap();
    let diffs: Vec<&str> = undone.files.iter().map(|file| file.diff.as_str()).collect();
    assert_eq!(diffs, ["--- a.txt\n+++ a.txt\n@@ -1 +1 @@\n-3\n+2\n"]);
    assert_eq!(stage.read("a.txt"), "3\n");
    code.call("redo_edit", json!({})).refused("There is no edit to redo");
}

#[test]
fn undo_works_with_no_journal_from_the_host_and_never_loses_later_work() {
    let stage = Stage::new(&[("a.txt", "1\n")]);
    let mut client = stage.code();
    client.call("undo_edit", json!({})).refused("There is no edit to undo");
    client.call("replace_lines", line("a.txt", 1, "2")).ok();
    stage.write("a.txt", "mine\n");
    client.call("undo_edit", json!({})).refused("later changes to these would be lost: a.txt");
    stage.write("a.txt", "2\n");
    assert_has(&client.call("undo_edit", json!({})).ok(), "Undone in a.txt.");
    assert_eq!(stage.read("a.txt"), "1\n");
}

#[test]
fn a_read_only_server_has_no_tool_that_changes_anything() {
    let stage = Stage::new(&[("a.txt", "1\n")]);
    let mut client = StdioClient::start(stage.code_command().arg("--read-only"));
    let tools = client.request("tools/list", json!({}))["tools"].take();
    let names: Vec<&str> =
        tools.as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap()).collect();
    assert_eq!(
        names,
        ["grep", "outline", "find_symbol", "find_references", "diagnostics", "language_servers"]
    );
    client.call("replace_lines", line("a.txt", 1, "2")).refused("There is no tool replace_lines");
    client.call("run_command", json!({"command": "touch b"})).refused("There is no tool run_command");
}
