//! The `delegate` server and the `/delegate` command.

use std::fs;

use levpro_runtime::{CallStatus, ChatId, Command, Decision, Event, TurnEvent};
use levpro_tests::Reply;
use serde_json::{Value, json};

use crate::scripted::{chosen, editing};
use crate::support::{App, Ran, Stage, eventually, read};

const RUN: &str = "mcp_delegate_run";

impl Stage {
    /// Has the model delegate in the folder `project`.
    pub(crate) fn delegate(&self, more: &[&str], arguments: Value) -> Ran {
        self.script_call(RUN, arguments);
        self.folder("project", &[]);
        self.ask(
            &[
                &["--workspace", "project", "--servers", "delegate", "--allow", "delegate"],
                more,
                &["A private request"],
            ]
            .concat(),
        )
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn report(&self) -> Value {
        serde_json::from_str(&self.result()).unwrap_or_else(|_| panic!("{self:#?}"))
    }

    fn result(&self) -> String {
        self.event("tool_result")["text"].as_str().unwrap().to_owned()
    }
}

#[test]
fn it_is_routed_only_once_an_agent_is_set_up_and_needs_approval() {
    let stage = Stage::new();
    stage.model.reply(Reply::text("Hi."));
    stage.ask(&["Hello"]);
    assert!(!stage.model.routing_requests()[0].to_string().contains("delegate"));

    let agent = stage.agent("bot", &[]);
    stage.model.route("delegate");
    stage.script_call(RUN, json!({ "task": "Work" }));
    let ran = stage.ask(&["Hand it over"]);
    assert_eq!(
        (ran.status, &ran.event("route")["servers"], &ran.event("tool_call")["arguments"]["agent"]),
        (3, &json!(["delegate"]), &json!("bot"))
    );
    assert_eq!((agent.heard(), stage.enabled_servers()), (vec![], vec!["filesystem".to_owned()]));
}

#[test]
fn the_report_returns_to_the_model_and_the_run_is_a_child_chat() {
    let stage = Stage::new();
    let (agent, project) = (stage.agent("bot", &[]), stage.folder("project/lib", &[("a.txt", "old")]));
    let done = json!(["update", "tool_call_update", { "toolCallId": "a.txt", "status": "completed", "rawOutput": "saved" }]);
    let outside =
        json!(["ask", "fs/write_text_file", { "path": project.join("../above.txt"), "content": "" }]);
    let task =
        json!([editing("a.txt"), ["write", "a.txt", "new"], done, outside, ["say", "Edited."]]).to_string();
    let arguments = json!({ "task": task, "workspaceRoot": "lib", "contextFiles": ["a.txt"], "acceptance": "It says new", "report": "detailed", "model": "" });
    let ran = stage.delegate(&["--allow", "bot"], arguments);

    let (report, child) = (ran.report(), ran.event("delegated")["chat"].clone());
    let step =
        json!({ "tool": "Edit", "status": "succeeded", "arguments": { "path": "a.txt" }, "result": "saved" });
    let expected = json!({
        "success": true, "status": "done", "reply": "Edited.", "changedFiles": ["lib/a.txt"], "scanCut": false, "steps": [step],
        "agent": "bot", "session": { "label": "default", "id": report["session"]["id"].as_str().unwrap() }, "reloaded": false,
        "model": "default[]", "requestedModel": null, "modelSource": "default", "job": child,
    });
    assert_eq!((ran.status, &report, ran.answer()), (0, &expected, "Done.".into()));
    assert_eq!(stage.messages().pop(), Some(report.to_string()));
    let prompt = agent.asked("session/prompt")[0]["prompt"].clone();
    assert!(
        prompt[0]["text"].as_str().unwrap().ends_with("- It says new") && prompt[1]["name"] == "a.txt",
        "{prompt}"
    );
    assert!(!Value::from(agent.heard()).to_string().contains("private"));
    assert_eq!(agent.asked("session/new")[0]["cwd"], json!(project));

    assert!(stage.levpro(&["chats", "export", child.as_str().unwrap()]).out.ends_with("Edited.\n"));
    stage.levpro(&["undo", "--chat", &ran.chat()]);
    assert_eq!(read(project.join("a.txt")), "old");
    stage.levpro(&["chats", "delete", &ran.chat()]);
    assert_eq!(stage.levpro(&["chats", "export", child.as_str().unwrap()]).status, 1);
}

#[test]
fn sessions_are_kept_by_chat_and_label_across_restarts() {
    let stage = Stage::new();
    let agent = stage.agent("bot", &[]);
    let first = stage.delegate(&[], json!({ "task": "Work" }));
    let again = |mut arguments: Value| {
        arguments["task"] = "More".into();
        let report = stage.delegate(&["--chat", &first.chat()], arguments).report();
        (
            report["session"]["id"].clone(),
            report["reloaded"] == true,
            report["notes"][0].as_str().unwrap_or_default().to_owned(),
        )
    };
    let original = first.report()["session"]["id"].clone();
    let (other, _, why) = again(json!({ "continueSession": true, "sessionLabel": "other" }));
    assert!(other != original && why.contains("none to continue"), "{why}");
    assert_eq!(again(json!({ "continueSession": true })), (original.clone(), true, String::new()));
    assert_ne!(
        stage.delegate(&[], json!({ "task": "Work", "continueSession": true })).report()["session"]["id"],
        original
    );

    let (fresh, ..) = again(json!({ "continueSession": true, "resetSession": true }));
    assert!(fresh != original && agent.0.join(original.as_str().unwrap()).exists());
    fs::remove_file(agent.0.join(fresh.as_str().unwrap())).unwrap();
    let (replaced, reloaded, why) = again(json!({ "continueSession": true }));
    assert!(replaced != fresh && !reloaded && why.contains("No such session"), "{why}");
    assert_ne!(again(json!({})).0, replaced);
}

#[test]
fn the_model_is_the_locked_one_else_the_calls_else_the_saved_one() {
    let stage = Stage::new();
    stage.agent("bot", &[]);
    let used = |model: Value| {
        let report = stage.delegate(&[], json!({ "task": "Work", "model": model })).report();
        json!([report["model"], report["requestedModel"], report["modelSource"]])
    };
    stage.levpro(&["agents", "model", "bot", "small"]);
    assert_eq!(used(Value::Null), json!(["small", "small", "saved"]));
    assert_eq!(used("auto".into()), json!(["default[]", "auto", "call"]));
    stage.levpro(&["agents", "model", "bot", "big", "--lock"]);
    assert_eq!(used("small".into()), json!(["big", "big", "locked"]));
}

#[test]
fn bad_arguments_and_too_great_a_depth_are_refused_before_any_process() {
    let stage = Stage::new();
    let agent = stage.agent("bot", &[]);
    for (name, value, words) in [
        ("task", json!(" "), "task is missing"),
        ("agent", json!("nobody"), "no agent \"nobody\""),
        ("mode", json!("wild"), "mode is wrong"),
        ("timeoutSeconds", json!(7201), "from 1 to 7200"),
        ("workspaceRoot", json!(".."), "workspaceRoot must be"),
        ("contextFiles", json!(["../.levpro-ai/app-settings.json"]), "contextFiles must be"),
    ] {
        let mut arguments = json!({ "task": "Work" });
        arguments[name] = value;
        let result = stage.delegate(&[], arguments).result();
        assert!(result.contains(words), "{result}");
    }
    for words in [&["ask", "/delegate Work"][..], &["ask", "--agent", "bot", "Work"]] {
        assert!(
            Ran::of(stage.command(words).env("LEVPRO_CHILD_DEPTH", "1"))
                .err
                .contains("itself started by an agent")
        );
    }
    stage.levpro(&["agents", "limits", "--max-child-depth", "0"]);
    assert!(stage.delegate(&[], json!({ "task": "Work" })).result().contains("Delegation is switched off"));
    assert_eq!(agent.heard(), [] as [Value; 0]);
}

#[test]
fn the_report_owns_up_to_a_cut_scan_and_to_changes_in_a_read_only_mode() {
    let stage = Stage::new();
    let agent = stage.agent("bot", &[]);
    stage.folder("project", &[("a", ""), ("b", ""), ("c", "")]);
    stage.levpro(&["agents", "limits", "--max-scanned-files", "2"]);
    let task = json!([editing("a"), ["write", "a", "anyway"]]).to_string();
    let report = stage.delegate(&["--allow", "bot"], json!({ "task": task, "mode": "ask" })).report();
    assert_eq!(
        [&report["success"], &report["scanCut"], &report["changedFiles"]],
        [&json!(false), &json!(true), &json!(["a"])]
    );
    assert_eq!(
        (chosen(&agent.answers()), &agent.asked("session/set_config_option")[0]["value"]),
        (vec!["d"], &json!("ask"))
    );
}

/// The result of one call in `chat`, approved if it asks.
fn call(stage: &Stage, app: &mut App, chat: &ChatId, tool: &str, arguments: Value) -> Value {
    stage.model.route("delegate");
    stage.script_call(tool, arguments);
    app.submit(levpro_runtime::Ask::message(chat.clone(), None, "Go"));
    if tool != "mcp_delegate_read_job" {
        app.decide(Decision::Once);
    }
    wait_for_report(app, chat)
}

fn wait_for_report(app: &mut App, parent: &ChatId) -> Value {
    let text = app.wait(|event| match event {
        Event::Turn { chat, event: TurnEvent::CallFinished { result, .. }, .. } if chat == parent => {
            Some(result.text.clone())
        }
        _ => None,
    });
    app.wait(|event| {
        matches!(event, Event::Turn { chat, event: TurnEvent::Done(_), .. } if chat == parent).then_some(())
    });
    serde_json::from_str(&text).unwrap_or(text.into())
}

#[test]
fn a_background_job_can_be_read_and_killed_by_its_own_chat() {
    let stage = Stage::new();
    let (agent, mut app, chat) = (stage.agent("bot", &[]), stage.app(), ChatId::random());
    let task = json!([["say", "Halfway"], ["await_cancel"]]).to_string();
    let started = call(&stage, &mut app, &chat, RUN, json!({ "task": task, "background": true }));
    let job = json!({ "id": started["job"] });
    assert_eq!(started["status"], "running");
    eventually(|| call(&stage, &mut app, &chat, "mcp_delegate_read_job", job.clone())["reply"] == "Halfway");
    let foreign = call(&stage, &mut app, &ChatId::random(), "mcp_delegate_kill_job", job.clone());
    assert!(foreign.as_str().unwrap().contains("no job"));

    assert_eq!(call(&stage, &mut app, &chat, "mcp_delegate_kill_job", job)["status"], "stopped");
    let listed = call(&stage, &mut app, &chat, "mcp_delegate_read_job", json!({}));
    assert_eq!(
        (&listed["jobs"][0]["id"], &listed["jobs"][0]["status"]),
        (&started["job"], &json!("stopped"))
    );
    assert_eq!(agent.asked("session/cancel").len(), 1);
}

#[test]
fn a_task_ends_with_its_time_or_with_the_turn_that_waits_for_it() {
    let stage = Stage::new();
    let (agent, mut app) = (stage.agent("bot", &[]), stage.app());
    let task = json!([["write", "made", ""], ["say", "Working"], ["await_cancel"]]).to_string();
    stage.model.route("delegate");
    stage.script_call(RUN, json!({ "task": task }));
    let chat = app.start(None, "Go");
    app.decide(Decision::Once);
    app.wait_for_text();
    app.clock.advance(1800);
    let report = wait_for_report(&mut app, &chat);
    assert!(
        report["error"].as_str().unwrap().contains("stopped after 1800 s")
            && report["changedFiles"] == json!(["made"]),
        "{report}"
    );

    let chat = app.start(None, &format!("/delegate {task}"));
    app.wait_for_text();
    app.send(Command::Stop(chat));
    let (_child, parent) = (app.finish(), app.finish());
    assert_eq!(
        (crate::support::results(&parent)[0].0, &*parent.changes.files[0].path),
        (CallStatus::Cancelled, "made")
    );
    assert_eq!(agent.asked("session/cancel").len(), 2);
}

#[test]
fn another_chat_is_answered_while_a_task_is_delegated() {
    let stage = Stage::new();
    let (_agent, mut app) = (stage.agent("bot", &[]), stage.app());
    stage.model.route("delegate");
    stage.script_call(RUN, json!({ "task": json!([["say", "Working"], ["await_cancel"]]).to_string() }));
    app.start(None, "Go");
    app.decide(Decision::Once);
    app.wait_for_text();

    stage.model.clear_replies();
    stage.model.reply(Reply::text("Good morning."));
    assert_eq!(app.ask(None, "Hello").1.reply(), "Good morning.");
}

#[test]
fn the_command_sends_a_task_directly_and_the_model_reviews_it() {
    let stage = Stage::new();
    stage.agent("bot", &[]);
    stage.model.reply(Reply::text("It is done."));
    let ran = stage.ask(&[r#"/delegate -m big [["say", "Finished."]]"#]);
    assert_eq!((ran.status, &ran.report()["model"], ran.answer()), (0, &json!("big"), "It is done.".into()));
    assert!(
        stage.messages().concat().contains(r#""reply":"Finished.""#)
            && stage.model.routing_requests().is_empty()
    );

    assert_eq!(stage.levpro(&["ask", r#"/delegate [["say", "With no model."]]"#]).out, "With no model.\n");
    let failed = stage.levpro(&["ask", r#"/delegate [["die"]]"#]);
    assert!(failed.status == 1 && failed.err.contains("error: bot ended"), "{failed:?}");
}

#[test]
fn a_script_waits_for_its_background_tasks() {
    let stage = Stage::new();
    stage.agent("bot", &[]);
    let ran = stage
        .delegate(&[], json!({ "task": json!([["write", "made", "late"]]).to_string(), "background": true }));
    assert_eq!((ran.status, read(stage.home.join("project/made"))), (0, "late".into()));
}
