//! What users of other hosts report: servers that are not found, are noisy, hang, crash or leave children.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use levpro_runtime::{CallStatus, Command, EndReason, Event, Notice, ServerState, TurnEvent};
use levpro_tests::Reply;
use serde_json::json;

use crate::support::{App, Ran, Stage, eventually, notices, results};
use crate::with_peers::{form, said};

fn program(path: &Path, script: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

fn from_a_launcher(stage: &Stage, arguments: &[&str]) -> Ran {
    let mut command = stage.command(arguments);
    Ran::of(
        command.env_clear().env("HOME", &stage.home).env("PATH", "/usr/bin:/bin").env("SHELL", "/bin/bash"),
    )
}

fn progress(app: &mut App) -> f64 {
    app.wait_in_turn(|event| {
        if let TurnEvent::CallProgress { progress, .. } = event { Some(progress.done) } else { None }
    })
}

#[test]
fn npx_under_nvm_is_found_from_a_desktop_launcher() {
    let stage = Stage::new();
    let (peer, nvm) = (stage.peer("peer", &[]), stage.home.join(".nvm/versions/node/v22/bin"));
    program(&nvm.join("npx"), "exec node-of-nvm");
    program(&nvm.join("node-of-nvm"), &format!("exec {}", levpro_catalog::join_words(&peer.words)));
    // As Debian's and nvm's do it: only an interactive shell gets that far.
    let bashrc =
        format!("case $- in *i*) ;; *) return;; esac\necho Hello\nexport PATH='{}':$PATH", nvm.display());
    stage.folder("", &[(".bash_profile", ". ~/.bashrc"), (".bashrc", &bashrc)]);

    let added = from_a_launcher(&stage, &["servers", "add", "peer", "--", "npx"]);
    assert!(added.out.contains("peer works: 7 tool(s)"), "{added:#?}");
}

#[test]
fn a_login_shell_that_hangs_is_given_up() {
    let stage = Stage::new();
    stage.folder("", &[(".bash_profile", "sleep 600")]);
    let peer = stage.peer("peer", &[]);
    let words = ["servers", "add", "peer", "--"].into_iter().chain(peer.words.iter().map(String::as_str));
    let added = from_a_launcher(&stage, &words.collect::<Vec<_>>());
    assert!(added.out.contains("peer works"), "{added:#?}");
}

#[test]
fn a_banner_is_skipped_and_a_flood_of_errors_goes_to_the_log() {
    let stage = Stage::new();
    let (peer, mut app) = (stage.peer("peer", &["noisy"]), stage.app());
    peer.touch("broken");
    let (_, error) = app.save(None, peer.form());
    let message = error.unwrap().message;
    assert!(
        message.contains("did not start") && message.ends_with("last words") && message.len() < 4000,
        "{message}"
    );

    fs::remove_file(peer.folder.join("broken")).unwrap();
    app.run(Command::TestServer("peer".into()));
    assert_eq!(said(&app.call(&stage, "peer", "echo", json!({}))), "peer ran echo");
    assert!(stage.levpro(&["servers", "log", "peer"]).out.ends_with("xxx\nlast words\n"));
}

#[test]
fn servers_that_hang_exit_or_are_missing_leave_the_others_working() {
    let stage = Stage::new();
    let (silent, broken, mut app) =
        (stage.peer("silent", &["silent"]), stage.peer("broken", &[]), stage.app());
    broken.touch("broken");
    app.add(stage.peer("good", &[]).form());
    app.save(None, broken.form());
    app.save(None, form("missing", "no-such-program"));
    app.run(Command::SaveServer { id: None, form: Box::new(silent.form()) });
    let test = app.send(Command::TestServer("silent".into()));
    eventually(|| silent.living() == 1);
    assert_eq!(app.server("silent").state, ServerState::Starting);
    app.clock.advance(60);
    assert!(app.answer_to(test).is_err());
    eventually(|| silent.living() == 0);

    stage.script_call("mcp_good_echo", json!({}));
    app.start_with(&["broken", "good", "missing", "silent"]);
    let turn = app.finish();
    assert_eq!(said(&turn), "good ran echo");
    let causes = [
        ("broken", "ended before it answered"),
        ("missing", "cannot be run"),
        ("silent", "no answer in 60 s"),
    ];
    assert_eq!(notices(&turn).len(), causes.len());
    for ((id, cause), notice) in causes.into_iter().zip(notices(&turn)) {
        assert!(
            matches!(&notice, Notice::ServerUnavailable { server, cause: told } if server == id && told.contains(cause)),
            "{notice}"
        );
        let server = app.server(id);
        assert!(server.state == ServerState::Failed && server.last_error.unwrap().contains(cause));
    }
    assert!(stage.levpro(&["servers", "list"]).err.contains("no-such-program"));
}

#[test]
fn a_server_that_keeps_failing_is_restarted_after_longer_and_longer_pauses() {
    let stage = Stage::new();
    let (peer, mut app) = (stage.peer("peer", &[]), stage.app());
    app.add(peer.form());
    let crashed = app.call(&stage, "peer", "crash", json!({}));
    assert!(
        results(&crashed)[0].0 == CallStatus::Failed && said(&crashed).ends_with("out of memory"),
        "{crashed:?}"
    );
    let has_failed = |event: &Event| matches!(event, Event::Servers(all) if all.iter().any(|server| server.state == ServerState::Failed));
    app.wait(|event| has_failed(event).then_some(()));

    peer.touch("broken");
    let mut starts_after = |seconds| {
        let before = peer.noted("start").len();
        app.clock.advance(seconds);
        stage.model.reply(Reply::text("Done."));
        app.start_with(&["peer"]);
        app.finish();
        peer.noted("start").len() - before
    };
    assert_eq!([0, 4, 1, 19, 1, 59].map(&mut starts_after), [1, 0, 1, 0, 1, 0]);
    fs::remove_file(peer.folder.join("broken")).unwrap();
    assert_eq!(starts_after(1), 1);
    let server = app.server("peer");
    assert_eq!((server.state, server.last_error), (ServerState::Running, None));
}

#[test]
fn no_grandchild_remains_after_removal_a_quit_or_a_kill() {
    let stage = Stage::new();
    let peer = stage.peer("peer", &["parent"]);
    let running = || {
        let mut app = stage.app();
        app.add(peer.form());
        app.call(&stage, "peer", "echo", json!({}));
        eventually(|| peer.living() == 2);
        app
    };
    let mut app = running();
    app.run(Command::RemoveServer("peer".into()));
    eventually(|| peer.living() == 0);
    drop((app, running()));
    eventually(|| peer.living() == 0);
    assert_eq!(peer.noted("end").len(), 4, "each was let end by itself");

    stage.script_call("mcp_peer_slow", json!({}));
    let mut host = stage.ask_command(&["--servers", "peer", "--allow", "peer", "Go"]).spawn().unwrap();
    eventually(|| peer.noted("call slow").len() == 1);
    assert_eq!(peer.living(), 2);
    host.kill().and_then(|()| host.wait()).unwrap();
    eventually(|| peer.living() == 0);
}

#[test]
fn a_long_call_that_reports_progress_succeeds() {
    let stage = Stage::new();
    let (peer, mut app) = (stage.peer("peer", &[]), stage.app());
    app.add(peer.form());
    stage.script_call("mcp_peer_slow", json!({}));
    app.start_with(&["peer"]);
    for (step, seconds) in [80, 299, 299].into_iter().enumerate() {
        assert_eq!(progress(&mut app), step as f64);
        app.clock.advance(seconds);
        peer.touch(&format!("step-{step}"));
    }
    assert_eq!(results(&app.finish()), [(CallStatus::Succeeded, "peer ran slow")]);
}

#[test]
fn stop_cancels_a_call_and_one_that_falls_silent_is_given_up() {
    let stage = Stage::new();
    let (peer, mut app) = (stage.peer("peer", &[]), stage.app());
    app.add(peer.form());
    stage.model.reply(Reply::call("mcp_peer_slow", json!({})));
    let chat = app.start_with(&["peer"]);
    progress(&mut app);
    app.send(Command::Stop(chat));
    assert_eq!(app.finish().outcome.unwrap().reason, EndReason::Cancelled);
    eventually(|| peer.noted("cancelled").len() == 1);

    stage.model.reply(Reply::call("mcp_peer_slow", json!({"quietly": true})));
    stage.script_call("mcp_peer_echo", json!({}));
    app.clock.advance(1);
    app.start_with(&["peer"]);
    eventually(|| app.clock.has_alarm_in(300));
    app.clock.advance(300);
    let turn = app.finish();
    assert!(results(&turn)[0].1.contains("no answer in 300 s"), "{turn:?}");
    assert_eq!((said(&turn), peer.noted("start").len()), ("peer ran echo", 3));
}
