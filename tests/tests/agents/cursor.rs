//! Cursor's preset, played by the scripted agent: its login, its questions and plans, and its quirks.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use levpro_runtime::{
    Answer, ChatId, Command, Decision, Entry, Notice, PlanStatus, Stage as Waiting, TurnEvent,
};
use levpro_tests::python;
use serde_json::json;

use crate::scripted::{SCRIPT, Scripted};
use crate::support::{App, Ran, Stage, notices};

/// With the search path that finds it.
fn install(stage: &Stage, quirk: &str) -> (Scripted, String) {
    let folder = stage.folder("bin", &[("heard.jsonl", "")]);
    let words = levpro_catalog::join_words(&[python(), SCRIPT.to_owned(), folder.display().to_string()]);
    fs::write(folder.join("agent"), format!("#!/bin/sh\nexec {words} cursor {quirk} \"$@\"\n")).unwrap();
    fs::set_permissions(folder.join("agent"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = folder.display().to_string();
    (Scripted(folder), path)
}

fn app(stage: &Stage, path: &str) -> App {
    stage.app_with(&[("PATH", path), ("TERM", "xterm"), ("SHELL", "/bin/false")])
}

#[test]
fn it_is_detected_and_its_login_is_checked_before_it_starts() {
    let stage = Stage::new();
    let (cursor, path) = install(&stage, "");
    let levpro = |words: &[&str]| {
        Ran::of(
            stage.command(words).env("PATH", &path).env("SHELL", "/bin/false").env_remove("CURSOR_API_KEY"),
        )
    };
    let state = || levpro(&["agents", "list"]).out.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(state().starts_with("cursor installed agent acp gemini not installed"), "{}", state());

    fs::write(cursor.0.join("logged-out"), "").unwrap();
    let refused = levpro(&["ask", "--agent", "cursor", "Hello"]);
    assert!(
        refused.status == 1 && refused.err.contains("Cursor is not logged in. Run `agent login`"),
        "{refused:?}"
    );
    assert!(state().starts_with("cursor logged out") && cursor.asked("authenticate").is_empty());

    fs::remove_file(cursor.0.join("logged-out")).unwrap();
    assert_eq!(levpro(&["ask", "--agent", "cursor", "--model", "auto", "Hello"]).out, "Done.\n");
    assert_eq!(cursor.asked("authenticate"), [json!({ "methodId": "cursor_login" })]);
    assert_eq!(cursor.asked("session/set_config_option")[0]["value"], "default[]");
    assert!(state().starts_with("* cursor logged in"));
}

#[test]
fn its_questions_and_plans_wait_for_the_user() {
    let stage = Stage::new();
    let (cursor, path) = install(&stage, "");
    let (mut app, chat) = (app(&stage, &path), ChatId::random());
    let options = json!([{ "id": "pg", "label": "Postgres" }, { "id": "lite", "label": "SQLite" }]);
    let questions = json!([{ "id": "db", "prompt": "Which?", "options": options }, { "id": "also", "prompt": "And?", "options": options, "allowMultiple": true }]);
    let question = json!(["ask", "cursor/ask_question", { "questions": questions }]);
    let todo = |id, status| json!({ "id": id, "content": id, "status": status });
    let plan = json!(["ask", "cursor/create_plan", { "plan": "# Migrate", "todos": [todo("a", "pending"), todo("b", "pending")] }]);
    let progress =
        json!(["notify", "cursor/update_todos", { "merge": true, "todos": [todo("b", "completed")] }]);
    app.start_agent(&chat, None, "cursor", json!([question, question, plan, plan, progress, question]));

    let asked = |app: &mut App| {
        app.wait_in_turn(|event| {
            if let TurnEvent::QuestionAsked(question) = event { Some(question.call.clone()) } else { None }
        })
    };
    let texts = [("db".into(), "SQLite".into()), ("also".into(), "pg\nlite".into())];
    for answer in [Answer::Accept(texts.into()), Answer::Decline] {
        let call = asked(&mut app);
        app.send(Command::Answer { call, answer });
    }
    app.decide(Decision::Denied);
    app.decide(Decision::Once);
    asked(&mut app);
    app.send(Command::Stop(chat));
    let turn = app.finish();

    let outcomes: Vec<_> = cursor.answers().iter().map(|answer| answer["outcome"].clone()).collect();
    let answers = json!([{ "questionId": "db", "selectedOptionIds": ["lite"] }, { "questionId": "also", "selectedOptionIds": ["pg", "lite"] }]);
    assert_eq!(outcomes[0], json!({ "outcome": "answered", "answers": answers }));
    assert_eq!(
        outcomes[1..],
        ["skipped", "rejected", "accepted", "cancelled"].map(|outcome| json!({ "outcome": outcome }))
    );
    let plan =
        turn.entries.iter().find_map(|entry| if let Entry::Plan(items) = entry { Some(items) } else { None });
    assert_eq!(
        Vec::from_iter(plan.unwrap().iter().map(|item| item.status)),
        [PlanStatus::Pending, PlanStatus::Completed]
    );
    assert!(turn.reply().contains("# Migrate"));
}

#[test]
fn its_tasks_run_one_at_a_time_and_ignored_servers_are_noticed() {
    let stage = Stage::new();
    let (cursor, path) = install(&stage, "ignores-servers");
    let mut app = app(&stage, &path);
    app.start_agent(&ChatId::random(), None, "cursor", json!([["say", "First"], ["await", "go"]]));
    app.wait_for_text();
    app.start_agent(&ChatId::random(), None, "cursor", json!([["say", "Second"]]));
    app.wait_in_turn(|event| (*event == TurnEvent::Stage(Waiting::Queued)).then_some(()));
    assert_eq!(cursor.alive(), 1);

    fs::write(cursor.0.join("go"), "").unwrap();
    let first = app.finish();
    assert_eq!(
        (first.reply(), notices(&first)),
        ("First".into(), vec![Notice::ServersIgnored { agent: "Cursor".into() }])
    );
    assert_eq!(app.finish().reply(), "Second");
}
