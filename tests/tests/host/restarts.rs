//! The core restarts only after a real change, at most once in 15 s, and never during a reply.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use levpro_runtime::{Command, Event, TurnEvent};
use levpro_tests::Reply;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::support::{App, Stage, eventually, processes, read, results};

fn read_name(stage: &Stage, app: &mut App, folder: &Path) -> String {
    stage.script_call("mcp_filesystem_read_text_file", json!({ "path": "name.txt" }));
    results(&app.ask(Some(folder), "Whose folder is this?").1)[0].1.to_owned()
}

#[test]
fn nothing_is_written_or_restarted_when_nothing_changed() {
    let stage = Stage::new();
    let folder = stage.folder("a", &[("name.txt", "Ada")]);
    let mut app = stage.app();
    let state = || {
        let files = ["mcp.json", "config.yaml", "prompts/mcp.md"]
            .map(|name| stage.data.join(name).metadata().unwrap());
        (files.map(|file| (file.ino(), file.modified().unwrap())), processes("filesystem", &folder))
    };
    read_name(&stage, &mut app, &folder);
    let before = state();
    app.clock.advance(100);
    read_name(&stage, &mut app, &folder);
    assert_eq!((state(), before.1.len(), app.restarts().len()), (before, 1, 0));
}

#[test]
fn a_restart_stops_only_the_servers_that_changed() {
    let stage = Stage::new();
    let folder = stage.folder("a", &[("name.txt", "Ada")]);
    let mut app = stage.app();
    stage.model.route("code-sandbox").reply(Reply::text("4"));
    app.ask(Some(&folder), "2 + 2");
    let filesystem = processes("filesystem", &folder);
    assert_eq!((filesystem.len(), processes("code-sandbox", &folder).len()), (1, 1));

    read_name(&stage, &mut app, &folder);
    assert_eq!(app.restarts(), [["code-sandbox"]]);
    eventually(|| processes("code-sandbox", &folder).is_empty());
    assert_eq!(processes("filesystem", &folder), filesystem);
}

#[test]
fn a_switch_of_workspace_inside_the_15_seconds_neither_waits_nor_uses_the_old_server() {
    let stage = Stage::new();
    let (a, b) = (stage.folder("a", &[("name.txt", "Ada")]), stage.folder("b", &[("name.txt", "Bob")]));
    let mut app = stage.app();
    assert_eq!(read_name(&stage, &mut app, &a), "Ada");
    assert_eq!(read_name(&stage, &mut app, &b), "Bob");
    assert_eq!(app.restarts().len(), 1);

    app.clock.advance(5);
    assert_eq!(read_name(&stage, &mut app, &a), "Ada");
    assert_eq!(stage.json("mcp.json")["mcpServers"]["filesystem"]["args"][2], a.to_str().unwrap());
    eventually(|| app.clock.has_alarm_in(10));
    assert_eq!((app.restarts().len(), processes("filesystem", &b).len()), (1, 1));

    let kept = processes("filesystem", &a);
    app.clock.advance(10);
    app.wait_for_restarts(2);
    eventually(|| processes("filesystem", &b).is_empty());
    assert_eq!(processes("filesystem", &a), kept);
}

#[test]
fn a_restart_that_falls_due_during_a_reply_waits_for_its_end() {
    let stage = Stage::new();
    let (a, b) = (stage.folder("a", &[("name.txt", "Ada")]), stage.folder("b", &[("name.txt", "Bob")]));
    let mut app = stage.app();
    read_name(&stage, &mut app, &a);
    read_name(&stage, &mut app, &b);

    let release = CancellationToken::new();
    let looking = Reply::text("Looking.").and_call("mcp_filesystem_list_directory", json!({ "path": "." }));
    stage.model.reply(looking.held_until(&release)).reply(Reply::text("Finished."));
    app.start(Some(&a), "Look around");
    app.wait_for_text();
    app.clock.advance(60);
    app.run(Command::SetServerKey { server: "context7".into(), key: None });
    release.cancel();
    app.wait_for_restarts(2);

    let is_last_word = |event: &Event| matches!(event, Event::Turn { event: TurnEvent::Text(text), .. } if text == "Finished.");
    assert!(app.seen.iter().any(is_last_word), "the restart came before the reply's end");
}

#[test]
fn a_server_that_died_is_started_again() {
    let stage = Stage::new();
    let folder = stage.folder("a", &[("name.txt", "Ada")]);
    let mut app = stage.app();
    read_name(&stage, &mut app, &folder);
    std::process::Command::new("sh")
        .args(["-c", "kill -9 $0"])
        .args(processes("filesystem", &folder))
        .status()
        .unwrap();
    eventually(|| processes("filesystem", &folder).is_empty());
    assert_eq!(read_name(&stage, &mut app, &folder), "Ada");
}

#[test]
fn a_folder_that_was_deleted_and_made_again_is_seen_afresh() {
    let stage = Stage::new();
    let folder = stage.folder("a", &[("name.txt", "Ada")]);
    let mut app = stage.app();
    read_name(&stage, &mut app, &folder);
    std::fs::rename(&folder, stage.home.join("old")).unwrap();
    stage.folder("a", &[("name.txt", "Bob")]);
    assert_eq!(read_name(&stage, &mut app, &folder), "Bob");
    assert_eq!(read(stage.home.join("old/name.txt")), "Ada");
}
