//! What an agent asks of us: permission, files and terminals.

use levpro_runtime::{ApprovalReason, CallStatus, ChatId, Command, Decision, EndReason, TurnEvent};
use serde_json::{Value, json};

use crate::scripted::{chosen, editing, permission};
use crate::support::{Stage, read, results};

#[test]
fn permission_is_ours_to_give_and_to_remember() {
    let stage = Stage::new();
    let (agent, mut app) = (stage.agent("bot", &[]), stage.app());
    app.start_agent(&ChatId::random(), None, "bot", ["1", "2", "3", "4", ".envrc"].map(editing).into());
    assert_eq!(app.decide(Decision::Denied).reason, ApprovalReason::Agent);
    app.decide(Decision::Once);
    app.decide(Decision::Always);
    assert_eq!(app.decide(Decision::Denied).reason, ApprovalReason::ProtectedPath(".envrc".into()));
    assert_eq!(results(&app.finish())[0].0, CallStatus::Denied);
    assert_eq!(chosen(&agent.answers()), ["d", "c", "c", "c", "d"]);

    let status = || stage.ask_agent(&["--agent", "bot"], json!([editing("1")])).status;
    assert_eq!((stage.levpro(&["grants", "list"]).out.trim(), status()), ("bot", 0));
    stage.levpro(&["grants", "revoke", "bot"]);
    assert_eq!(status(), 3);
}

#[test]
fn stopping_answers_an_open_request_as_cancelled_and_keeps_the_session() {
    let stage = Stage::new();
    let (agent, mut app, chat) = (stage.agent("bot", &[]), stage.app(), ChatId::random());
    app.start_agent(&chat, None, "bot", json!([["say", "So far"], editing("a"), ["await_cancel"]]));
    app.wait_in_turn(|event| matches!(event, TurnEvent::ApprovalNeeded(_)).then_some(()));
    app.send(Command::Stop(chat.clone()));
    let turn = app.finish();
    assert_eq!((turn.reply(), turn.outcome.unwrap().reason), ("So far".into(), EndReason::Cancelled));
    assert_eq!(chosen(&agent.answers()), ["cancelled"]);
    assert_eq!((app.ask_in(&chat, "Go on").reply(), agent.asked("initialize").len()), ("Done.".into(), 1));
}

#[test]
fn file_requests_stay_in_the_workspace() {
    let stage = Stage::new();
    let (agent, project) = (stage.agent("bot", &[]), stage.folder("project", &[("a.txt", "1\n2\n3\n4\n")]));
    let outside = stage.folder("outside", &[("secret", "hush")]);
    std::os::unix::fs::symlink(&outside, project.join("link")).unwrap();
    let reading =
        |path| json!(["ask", "fs/read_text_file", { "path": project.join(path), "line": 2, "limit": 2 }]);
    let writing =
        |path| json!(["ask", "fs/write_text_file", { "path": project.join(path), "content": "new" }]);
    let steps = json!([
        reading("a.txt"),
        writing("node_modules/made.txt"),
        reading("missing"),
        ["ask", "x/unknown", {}],
        reading("link/secret"),
        reading("../outside/secret"),
        writing("link/secret"),
        writing(".bashrc"),
    ]);
    let ran = stage.ask_agent(&["--agent", "bot", "--workspace", "project"], steps);

    let answers = agent.answers();
    assert_eq!(answers[..2], [json!({ "content": "2\n3\n" }), json!({})]);
    let codes: Vec<_> = answers[2..].iter().map(|error| error["code"].as_i64().unwrap()).collect();
    assert_eq!(codes, [-32002, -32601, -32603, -32603, -32603, -32603]);
    assert_eq!(
        (ran.event("changed")["files"].clone(), read(outside.join("secret"))),
        (json!(["node_modules/made.txt"]), "hush".into())
    );
}

fn running(command: Value) -> [Value; 3] {
    [
        json!(["ask", "terminal/create", command]),
        json!(["ask", "terminal/wait_for_exit", {}]),
        json!(["ask", "terminal/output", {}]),
    ]
}

#[test]
fn terminals_need_approval_and_run_in_the_jail() {
    let stage = Stage::new();
    let (agent, project) = (stage.agent("bot", &[]), stage.folder("project", &[]));
    stage.folder("outside", &[("secret", "hush")]);
    let steps = [
        running(
            json!({ "command": "echo $WORD > made; cat ../outside/secret made 2>&-", "env": [{ "name": "WORD", "value": "a;b" }] }),
        ),
        running(json!({ "command": "printf", "args": ["%s", "$HOME; яя"], "outputByteLimit": 3 })),
    ];
    let ask = |allowed| {
        stage.ask_agent(
            &["--agent", "bot", "--workspace", "project", "--allow", allowed],
            steps.concat().into(),
        )
    };
    assert_eq!(ask("bot").status, 0);
    let answers = agent.answers();
    assert_eq!(answers[2], json!({ "output": "a;b\n", "truncated": false, "exitStatus": { "exitCode": 1 } }));
    assert_eq!((&answers[5]["output"], &answers[5]["truncated"]), (&json!("я"), &json!(true)));

    std::fs::remove_file(project.join("made")).unwrap();
    assert_eq!((ask("none").status, project.join("made").exists()), (3, false));
}

#[test]
fn a_command_that_was_just_permitted_is_not_asked_about_again_and_can_be_killed() {
    let stage = Stage::new();
    let (agent, mut app) = (stage.agent("bot", &[]), stage.app());
    let [create, wait, _] = running(json!({ "command": "sleep 600" }));
    let leave = permission(json!({ "toolCallId": "1", "title": "sleep 600", "kind": "execute" }));
    app.start_agent(
        &ChatId::random(),
        None,
        "bot",
        json!([leave, create, ["ask", "terminal/kill", {}], wait]),
    );
    app.decide(Decision::Once);
    app.finish();
    assert_eq!(agent.answers()[3], json!({ "signal": "SIGKILL" }));
}

#[test]
fn a_permitted_command_covers_no_other() {
    let stage = Stage::new();
    let (_agent, mut app) = (stage.agent("bot", &[]), stage.app());
    let call =
        json!({ "toolCallId": "1", "title": "List", "kind": "execute", "rawInput": { "command": "ls -l" } });
    let create = |request: Value| json!(["ask", "terminal/create", request]);
    let steps = json!([
        permission(call),
        create(json!({ "command": "ls -l; touch made" })),
        create(json!({ "command": "ls -l", "env": [{ "name": "BASH_ENV", "value": "x" }] })),
        create(json!({ "command": "ls", "args": ["-l"] })),
        create(json!({ "command": "ls -l" })),
    ]);
    app.start_agent(&ChatId::random(), None, "bot", steps);
    app.decide(Decision::Once);
    let asked = [(); 3].map(|()| app.decide(Decision::Denied).arguments["command"].to_string());
    assert!(
        asked[0].contains("touch") && asked[1].contains("BASH_ENV") && asked[2] == "\"ls -l\"",
        "{asked:?}"
    );
    app.finish();
}

#[test]
fn plan_and_ask_change_nothing_through_us_whatever_was_granted() {
    let stage = Stage::new();
    let (agent, project) = (stage.agent("bot", &[]), stage.folder("project", &[("a.txt", "old")]));
    let write = json!(["ask", "fs/write_text_file", { "path": project.join("a.txt"), "content": "new" }]);
    let steps =
        [&[editing("a.txt"), write][..], &running(json!({ "command": "cat a.txt; echo new > a.txt" }))]
            .concat();
    for mode in ["plan", "ask"] {
        stage.ask_agent(
            &["--agent", "bot", "--workspace", "project", "--allow", "bot", "--mode", mode],
            steps.clone().into(),
        );
        assert_eq!(read(project.join("a.txt")), "old");
    }
    let answers = agent.answers();
    assert_eq!((chosen(&answers[..1]), &answers[1]["code"]), (vec!["d"], &json!(-32603)));
    assert!(answers[4]["output"].as_str().unwrap().contains("old"), "{answers:?}");
}
