//! `levpro acp`, driven by a client that is not ours.

use std::fs::{self, File};
use std::process::Command;

use levpro_tests::{Reply, levpro_path, python, test_cache};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::support::{Ran, Stage, read};

fn drive(stage: &Stage, steps: &Value) -> Ran {
    let script = stage.home.join("steps.json");
    fs::write(&script, steps.to_string()).unwrap();
    let mut editor = Command::new(test_cache("peers/sdks").join("bin/python"));
    editor.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/clients/editor.py")).arg(levpro_path());
    editor.args(["acp", "--endpoint", stage.model.url()]).env("HOME", &stage.home).env_remove("LEVPRO_HOME");
    let ran = Ran::of(editor.stdin(File::open(script).unwrap()));
    assert_eq!(ran.status, 0, "{ran:#?}");
    ran
}

fn say(text: &str) -> Value {
    json!([{ "type": "text", "text": text }])
}

fn all(ran: &Ran, kind: &str, field: &str) -> Vec<Value> {
    ran.events()
        .iter()
        .filter(|event| event["type"] == kind)
        .map(|event| event.pointer(field).cloned().unwrap_or_default())
        .collect()
}

#[test]
fn an_edit_shows_as_a_diff_is_loaded_again_and_can_be_undone() {
    let stage = Stage::new();
    let project = stage.folder("мой проект", &[("a b.txt", "red\n")]);
    let file = project.join("a b.txt");
    stage.script_overwrite("a b.txt", "blue\n");
    let link = json!({ "type": "resource_link", "name": "a b.txt", "uri": format!("file://{}", file.display()).replace(' ', "%20") });
    let ran = drive(&stage, &json!([{ "cwd": project }, { "prompt": [say("Paint ")[0], link] }]));

    let diff = json!({ "type": "diff", "path": file, "oldText": "red\n", "newText": "blue\n" });
    assert_eq!(all(&ran, "tool_call", "/kind"), ["read", "edit"]);
    assert_eq!(all(&ran, "tool_call", "/locations/0/path"), [json!(file), json!(file)]);
    assert_eq!(all(&ran, "tool_call_update", "/content/0")[1], diff);
    assert_eq!(all(&ran, "end", "/stopReason"), ["end_turn"]);

    let chat = ran.event("session")["sessionId"].as_str().unwrap().to_owned();
    let loaded =
        drive(&stage, &json!([{ "load": chat, "cwd": project }, { "load": "gone", "cwd": project }]));
    assert_eq!(all(&loaded, "user_message_chunk", "/content/text"), ["Paint a b.txt"]);
    assert_eq!(all(&loaded, "agent_message_chunk", "/content/text"), ["Done."]);
    assert_eq!(all(&loaded, "tool_call", "/content/0").last(), Some(&diff));
    assert!(loaded.event("refusal")["message"].as_str().unwrap().contains("no chat"));
    assert_eq!((stage.levpro(&["undo", "--chat", &chat]).status, read(file)), (0, "red\n".to_owned()));
}

#[test]
fn the_editor_s_server_is_asked_about_and_never_stored() {
    let stage = Stage::new();
    let (project, journal) = (stage.folder("a", &[]), stage.folder("peer", &[]));
    let arguments = json!([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/connections/peer.py"), journal]);
    let server = json!({ "name": "Helper", "command": python(), "args": arguments, "env": [{ "name": "TOKEN", "value": "hush-hush" }] });
    (0..2).for_each(|_| stage.script_call("mcp_helper_echo", json!({ "text": "ping" })));
    stage.model.reply(Reply::text("Hello."));
    let ran = drive(
        &stage,
        &json!([
            { "cwd": project, "servers": [server] },
            { "prompt": say("Echo"), "choose": "reject_once" },
            { "prompt": say("Echo now"), "choose": "allow_once" },
            { "cwd": project },
            { "prompt": say("Hi") },
        ]),
    );
    assert_eq!(all(&ran, "tool_call_update", "/status"), ["failed", "in_progress", "completed"]);
    assert!(!stage.declared_tools().contains(&"mcp_helper_echo".to_owned()));
    assert!(!stage.levpro(&["servers", "list"]).out.contains("helper"));
    assert_eq!(Ran::of(Command::new("grep").args(["-r", "hush-hush"]).arg(&stage.data)).out, "");
}

#[test]
fn the_planner_only_reads_a_prompt_can_be_cancelled_and_a_failure_is_an_error() {
    let stage = Stage::new();
    let project = stage.folder("a", &[]);
    stage.script_call("mcp_filesystem_write_file", json!({ "path": "new.txt", "content": "x" }));
    stage
        .model
        .reply(Reply::text("Once upon").held_until(&CancellationToken::new()))
        .reply(Reply::failure(401, "bad key"));
    let ran = drive(
        &stage,
        &json!([
            { "cwd": project }, { "mode": "planner" }, { "prompt": say("Write") },
            { "prompt": say("Tell a story"), "cancel": true }, { "prompt": say("Again") }, { "cwd": stage.home },
        ]),
    );
    assert!(!project.join("new.txt").exists());
    assert_eq!(all(&ran, "end", "/stopReason"), ["end_turn", "cancelled"]);
    let refusals = all(&ran, "refusal", "/message");
    assert!(
        refusals[0].as_str().unwrap().contains("bad key") && refusals[1].as_str().unwrap().contains("home"),
        "{refusals:?}"
    );
}
