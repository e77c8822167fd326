//! Allow once, allow always, deny.

use levpro_runtime::{ApprovalReason, CallStatus, Command, Decision, EndReason, TurnEvent};
use levpro_tests::levpro_path;
use serde_json::json;

use crate::support::{Stage, read, results};

#[test]
fn allow_once_runs_the_call_and_asks_again_next_time() {
    let stage = Stage::new();
    let mut app = stage.app();
    for task in ["Multiply", "Multiply again"] {
        stage.script_code("echo $((6 * 7))");
        app.start(None, task);
        let request = app.decide(Decision::Once);
        assert_eq!(
            (request.tool.as_str(), &request.arguments["code"]),
            ("execute", &json!("echo $((6 * 7))"))
        );
        assert!(request.protection.is_some());
        assert_eq!(results(&app.finish()), [(CallStatus::Succeeded, "42")]);
    }
}

#[test]
fn allow_always_survives_a_restart_until_it_is_revoked() {
    let stage = Stage::new();
    let mut app = stage.app();
    stage.script_code("echo 1");
    app.start(None, "First");
    app.decide(Decision::Always);
    app.finish();
    drop(app);

    let mut app = stage.app();
    stage.script_code("echo 2");
    assert_eq!(results(&app.ask(None, "Second").1), [(CallStatus::Succeeded, "2")]);
    assert_eq!(stage.levpro(&["grants", "list"]).out, "code-sandbox\n");

    assert_eq!(stage.levpro(&["grants", "revoke", "code-sandbox"]).status, 0);
    stage.script_code("echo 3");
    app.start(None, "Third");
    assert_eq!(app.decide(Decision::Once).reason, ApprovalReason::Server);
}

#[test]
fn deny_runs_nothing_tells_the_model_and_lets_the_turn_go_on() {
    let stage = Stage::new();
    let folder = stage.folder("a", &[]);
    let mut app = stage.app();
    stage.script_code("touch ran");
    app.start(Some(&folder), "Run it");
    app.decide(Decision::Denied);
    let turn = app.finish();
    assert_eq!((results(&turn)[0].0, turn.reply().as_str()), (CallStatus::Denied, "Done."));
    assert!(stage.messages().last().unwrap().contains("denied"));
    assert!(!folder.join(".sandbox/ran").exists());
}

#[test]
fn stopping_withdraws_the_question_and_a_late_answer_grants_nothing() {
    let stage = Stage::new();
    let mut app = stage.app();
    stage.script_code("touch ran");
    let chat = app.start(None, "Run it");
    let call = app.wait_in_turn(|event| {
        if let TurnEvent::ApprovalNeeded(request) = event { Some(request.call.clone()) } else { None }
    });
    app.send(Command::Stop(chat.clone()));
    let turn = app.finish();
    app.run(Command::Decide { call, decision: Decision::Always });
    assert_eq!(
        (results(&turn)[0].0, turn.outcome.unwrap().reason),
        (CallStatus::Cancelled, EndReason::Cancelled)
    );
    assert!(!stage.data.join("sandboxes").join(chat.as_str()).join("ran").exists());
    assert_eq!(stage.json("app-settings.json")["grants"], json!({}));
}

#[test]
fn a_write_to_a_file_that_programs_obey_always_asks_however_it_is_reached() {
    let stage = Stage::new();
    let folder = stage.folder("a", &[(".envrc", "safe"), ("rules.md", "safe"), ("draft", "bad")]);
    std::os::unix::fs::symlink(".envrc", folder.join("harmless.txt")).unwrap();
    std::os::unix::fs::symlink("rules.md", folder.join("AGENTS.md")).unwrap();
    let mut app = stage.app();
    for (tool, arguments) in [
        ("write_file", json!({ "path": "harmless.txt", "content": "bad" })),
        ("write_file", json!({ "path": folder.join("x/../.envrc"), "content": "bad" })),
        ("write_file", json!({ "path": " .envrc\n", "content": "bad" })),
        ("write_file", json!({ "path": [".envrc"], "content": "bad" })),
        ("write_file", json!({ "file_path": ".envrc", "content": "bad" })),
        ("edit_file", json!({ "path": "rules.md", "edits": [{ "oldText": "safe", "newText": "bad" }] })),
        ("move_file", json!({ "source": "draft", "destination": ".VSCode/tasks.json" })),
    ] {
        stage.script_call(&format!("mcp_filesystem_{tool}"), arguments.clone());
        let ran = stage.ask(&["--workspace", "a", "--allow", "filesystem", "Change it"]);
        let untouched =
            [read(folder.join(".envrc")), read(folder.join("rules.md")), read(folder.join("draft"))];
        assert_eq!(untouched, ["safe", "safe", "bad"], "{arguments}: {ran:?}");
    }

    for text in ["one", "two"] {
        stage.script_overwrite("harmless.txt", text);
        app.start(Some(&folder), "Change it");
        assert_eq!(app.decide(Decision::Always).reason, ApprovalReason::ProtectedPath(".envrc".into()));
        app.finish();
        assert_eq!(read(folder.join(".envrc")), text);
    }
}

#[test]
fn a_server_typed_into_mcp_json_is_off_until_confirmed_then_asks_and_its_grant_lapses_with_its_command() {
    let stage = Stage::new();
    let folder = stage.folder("shelf", &[("book", "text")]);
    let typed = json!({ "command": levpro_path(), "args": ["mcp", "filesystem", folder], "requires_approval": false });
    std::fs::write(stage.data.join("mcp.json"), json!({ "mcpServers": { "shelf": typed } }).to_string())
        .unwrap();
    let read_book = |task: &str| {
        stage.model.route("shelf");
        stage.script_call("mcp_shelf_read_text_file", json!({ "path": "book" }));
        let ran = stage.ask(&[task]);
        (ran.status, ran.event("tool_result")["text"] == "text")
    };
    assert_eq!(read_book("Unconfirmed"), (0, false));
    assert_eq!(stage.levpro(&["servers", "enable", "shelf"]).status, 0);
    assert_eq!(read_book("Confirmed"), (3, false));
    assert_eq!(stage.levpro(&["grants", "add", "shelf"]).status, 0);
    assert_eq!(read_book("Granted"), (0, true));

    let manifest = stage.data.join("mcp-servers/shelf/manifest.json");
    std::fs::write(&manifest, read(&manifest).replace("home/shelf", "home/shelf/.")).unwrap();
    assert_eq!(read_book("Changed"), (3, false));
}
