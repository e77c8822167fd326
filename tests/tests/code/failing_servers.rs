//! Language servers that hang, crash, never finish or may not start.

use levpro_tests::stdio_client::{StdioClient, ToolResult};
use serde_json::{Value, json};

use crate::support::{Stage, assert_has, eventually, places, resource};

const ANSWERED: &str = "a.py:1: function total";

fn moody(mood: &str, mut settings: Value) -> (Stage, StdioClient) {
    let stage = Stage::new(&[
        ("a.py", "def total(): ...\ntotal()\n"),
        ("mood", mood),
        ("../bin/moody", include_str!("moody_server.py")),
        ("../bin/stub", "#!/bin/sh\necho 'error: not in this toolchain' >&2; exit 1"),
    ]);
    let commands = ["stub", "moody"].map(|name| {
        stage.set_mode(&format!("../bin/{name}"), 0o755);
        [stage.base.join("bin").join(name)]
    });
    settings["commands"] = json!(commands);
    let client = StdioClient::start(&mut stage.code_command_with(json!({ "python": settings })));
    (stage, client)
}

fn outline(client: &mut StdioClient) -> String {
    client.call("outline", json!({"path": "a.py"})).ok()
}

fn state(client: &mut StdioClient) -> Value {
    let states = resource(client, "levpro://language-servers");
    states.as_array().unwrap().iter().find(|state| state["language"] == "python").unwrap()["state"].clone()
}

#[test]
fn a_server_that_hangs_crashes_or_babbles_is_named_killed_and_started_again() {
    for (mood, why) in [
        ("hanging", "gave no answer in 3 s"),
        ("crashing", "exited (Error: out of patience)"),
        ("babbling", "exited"),
    ] {
        let (stage, mut client) = moody(mood, json!({"timeoutSeconds": 3}));
        let fallback = outline(&mut client);
        assert!(fallback.starts_with("a.py:1: def total(): ...\n[Found by text search."), "{fallback}");
        assert_has(&fallback, &format!("moody` {why}"));
        stage.assert_no_process_is_left();
        eventually(|| state(&mut client) == "failed");

        stage.write("mood", "fine");
        assert_eq!((outline(&mut client).as_str(), state(&mut client)), (ANSWERED, json!("ready")));
    }
}

#[test]
fn one_that_keeps_crashing_is_left_off_until_a_restart() {
    let (stage, mut client) = moody("crashing", json!({}));
    (0..3).for_each(|_| assert_has(&outline(&mut client), "out of patience"));
    stage.write("mood", "fine");
    assert_has(&outline(&mut client), "It keeps failing");
    client.call("language_servers", json!({"restart": true})).ok();
    assert_eq!(outline(&mut client), ANSWERED);
}

#[test]
fn still_indexing_is_not_no_references() {
    let (_stage, mut client) = moody("indexing", json!({"timeoutSeconds": 2}));
    let found = client.call("find_references", json!({"name": "total"})).ok();
    assert_eq!((places(&found), state(&mut client)), (vec!["a.py:1", "a.py:2"], json!("indexing")));
    assert_has(&found, "is still indexing");
    client.call("rename_symbol", json!({"name": "total", "new_name": "sum"})).refused("is still indexing");
}

#[test]
fn an_idle_server_is_stopped() {
    let (stage, mut client) = moody("fine", json!({"idleSeconds": 1}));
    assert_eq!(outline(&mut client), ANSWERED);
    eventually(|| state(&mut client) == "stopped");
    stage.assert_no_process_is_left();
    assert_eq!(outline(&mut client), ANSWERED);
}

#[test]
fn none_starts_and_nothing_is_edited_before_the_host_has_asked() {
    let (stage, mut client) = moody("fine", json!({}));
    let mut edit = |consent| {
        let arguments = json!({"path": "a.py", "start_line": 2, "end_line": 2, "text": ""});
        client.request("tools/call", json!({"name": "replace_lines", "arguments": arguments, "_meta": {"levpro/language-servers": consent}}))
    };
    assert_has(edit("ask")["_meta"]["levpro/would-start"].as_str().unwrap(), "bin/stub");
    assert_eq!(stage.read("a.py").lines().count(), 2);
    assert_has(&ToolResult::from(edit("deny")).ok(), "The user did not allow language servers");
    assert_eq!((stage.read("a.py").lines().count(), state(&mut client)), (1, json!("stopped")));
}

#[test]
fn a_program_of_the_projects_is_never_taken_for_a_language_server() {
    let stage = Stage::new(&[("a.py", ""), ("bin/planted", "#!/bin/sh\n")]);
    stage.set_mode("bin/planted", 0o755);
    let commands = json!([["planted"], ["bin/planted"], [stage.root.join("bin/planted")]]);
    let mut command = stage.code_command_with(json!({"python": {"commands": commands}}));
    command.current_dir(&stage.root).env("PATH", format!("bin:{}/bin:/usr/bin", stage.root.display()));
    assert_has(&outline(&mut StdioClient::start(&mut command)), "No language server for python is installed");
}

#[test]
fn a_mistake_in_the_table_is_one_clear_error() {
    let output = Stage::new(&[]).code_command_with(json!({"zig": {"commands": [["zls"]]}})).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_has(&String::from_utf8(output.stderr).unwrap(), "in \"zig\", missing field `extensions`");
}
