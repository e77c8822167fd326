//! A chat with an agent: what it shows, what the agent is given, and which session goes on.

use levpro_runtime::{Ask, ChatId, Command, Entry, Input, Notice, PlanStatus};
use levpro_tests::Reply;
use serde_json::{Value, json};

use crate::support::{Ran, Stage, notices, read};

#[test]
fn all_that_an_agent_reports_is_in_the_transcript_and_the_history() {
    let stage = Stage::new();
    let (_agent, project) = (stage.agent("bot", &[]), stage.folder("project", &[]));
    let plan = |status| json!(["update", "plan", { "entries": [{ "content": "Look", "priority": "low", "status": status }] }]);
    let diff =
        json!({ "type": "diff", "path": project.join("a.txt"), "oldText": "old\n", "newText": "new\n" });
    let steps = json!([
        ["update", "agent_thought_chunk", { "content": { "type": "text", "text": "Hm." } }],
        plan("pending"),
        ["update", "tool_call", { "toolCallId": "1", "title": "Edit a.txt" }],
        ["update", "tool_call_update", { "toolCallId": "1", "rawInput": { "path": "a.txt" } }],
        ["print", "a banner that is not ACP"],
        ["update", "a_kind_from_the_future", {}],
        ["update", "tool_call_update", { "toolCallId": "1", "status": "completed", "content": [diff] }],
        plan("completed"),
        ["update", "usage_update", { "used": 1200, "size": 8000, "cost": { "amount": 0.25, "currency": "USD" } }],
        ["say", "Го"], ["say", "тово."],
    ]);
    let (mut app, chat) = (stage.app(), ChatId::random());
    app.start_agent(&chat, Some(&project), "bot", steps);
    let turn = app.finish();

    let [
        Entry::Agent(run),
        Entry::Reasoning(thought),
        Entry::Plan(plan),
        Entry::Call(call),
        Entry::Text(text),
    ] = &turn.entries[..]
    else {
        panic!("{turn:#?}")
    };
    assert_eq!(
        (&*run.servers, &**thought, plan[0].status, &**text),
        (&["levpro".to_owned()][..], "Hm.", PlanStatus::Completed, "Готово.")
    );
    assert_eq!(
        (&*call.server, &*call.tool, &call.arguments),
        ("bot", "Edit a.txt", &json!({ "path": "a.txt" }))
    );
    assert_eq!(
        call.result.as_ref().unwrap().text,
        "```diff\n--- a.txt\n+++ a.txt\n@@ -1 +1 @@\n-old\n+new\n```"
    );
    assert_eq!(
        turn.outcome.as_ref().map(|outcome| (outcome.context_used, outcome.context_size)),
        Some((1200, Some(8000)))
    );
    assert_eq!(app.open(Command::OpenChat(chat)).turns, [turn]);

    let listed = stage.levpro(&["agents", "list", "--json"]).events().pop().unwrap();
    assert_eq!(
        (&listed["logged_in"], &listed["models"][1]["id"], &listed["modes"][2]["id"]),
        (&json!(true), &json!("big"), &json!("ask"))
    );
    assert_eq!(listed["usage"], json!({ "context_used": 1200, "context_size": 8000, "cost": [0.25, "USD"] }));
}

#[test]
fn what_an_agent_writes_unasked_is_found_and_can_be_undone() {
    let stage = Stage::new();
    let (agent, project) = (stage.agent("bot", &[]), stage.folder("project", &[("a.txt", "old")]));
    let steps = json!([["write", "a.txt", "new"], ["write", "b.txt", "made"]]);
    let ran = stage.ask_agent(&["--agent", "BOT", "--workspace", "project"], steps);
    assert_eq!(ran.event("changed")["files"], json!(["a.txt", "b.txt"]));
    assert_eq!([&agent.heard()[0]["cwd"], &agent.asked("session/new")[0]["cwd"]], [&json!(project); 2]);

    assert_eq!(stage.levpro(&["undo", "--chat", &ran.chat()]).status, 0);
    assert_eq!((read(project.join("a.txt")), project.join("b.txt").exists()), ("old".into(), false));
}

fn add_server(stage: &Stage, name: &str, entry: Value) {
    let file =
        stage.folder("imports", &[("servers.json", &json!({ "mcpServers": { name: entry } }).to_string())]);
    let imported = stage.levpro(&["servers", "import", "--yes", file.join("servers.json").to_str().unwrap()]);
    assert_eq!(imported.status, 0, "{imported:?}");
}

#[test]
fn an_agent_gets_the_shared_servers_and_a_changed_list_starts_a_new_session() {
    let stage = Stage::new();
    let agent = stage.agent("bot", &[]);
    add_server(
        &stage,
        "notes",
        json!({ "command": "true", "args": ["-x"], "env": { "NOTES_TOKEN": "hush-hush" } }),
    );
    add_server(&stage, "remote", json!({ "url": format!("{}/mcp", stage.model.url()) }));
    let mut first = stage.command(&["ask", "--json", "--agent", "bot", "Hello"]);
    let first = Ran::of(first.env("MY_API_KEY", "the agent's own"));
    assert_eq!(first.event("agent")["servers"], json!(["notes", "levpro"]));
    assert!(first.event("notice")["message"].as_str().unwrap().contains("not given the server remote"));
    assert_eq!(
        agent.heard()[0]["env"],
        json!({ "LEVPRO_CHILD_DEPTH": "1", "MY_API_KEY": "the agent's own" })
    );
    let given = agent.asked("session/new")[0]["mcpServers"].clone();
    assert_eq!(
        (&given[0]["args"], &given[0]["env"][0]),
        (&json!(["-x"]), &json!({ "name": "NOTES_TOKEN", "value": "hush-hush" }))
    );
    assert!(
        !given.to_string().contains("MY_API_KEY") && given[1]["args"].to_string().contains("--read-only"),
        "{given}"
    );

    let go_on = || stage.ask_agent(&["--chat", &first.chat()], json!([["say", "Again."]]));
    let same = go_on();
    assert_eq!(
        (&same.event("agent")["session"], &same.event("agent")["reloaded"]),
        (&first.event("agent")["session"], &json!(true))
    );
    assert_eq!(same.answer(), "Again.");

    for server in ["notes", "remote", "levpro"] {
        assert_eq!(stage.levpro(&["agents", "unshare", server]).status, 0);
    }
    let changed = go_on();
    assert_eq!(changed.event("agent")["servers"], json!([]));
    assert!(changed.event("notice")["message"].as_str().unwrap().contains("list of servers has changed"));
    assert!(agent.asked("session/prompt")[2].to_string().contains("I: Hello"));
}

#[test]
fn the_users_server_wins_the_name_and_a_remote_one_needs_the_transport() {
    let stage = Stage::new();
    let agent = stage.agent("bot", &["http", "ignores-servers"]);
    let url = format!("{}/mcp", stage.model.url());
    add_server(&stage, "LevPro", json!({ "url": url, "headers": { "X-Key": "k" } }));
    let ran = stage.ask_agent(&["--agent", "bot"], json!([]));
    let expected = json!([{ "type": "http", "name": "levpro", "url": url, "headers": [{ "name": "X-Key", "value": "k" }] }]);
    assert_eq!(agent.asked("session/new")[0]["mcpServers"], expected);
    assert!(!ran.out.contains("notice"), "{ran:?}");
}

#[test]
fn an_agent_is_not_shown_the_local_chat_and_a_branch_gets_its_own_session() {
    let stage = Stage::new();
    let (agent, mut app) = (stage.agent("bot", &[]), stage.app());
    stage.model.reply(Reply::text("Noted."));
    let (chat, _) = app.ask(None, "A private matter");
    app.start_agent(&chat, None, "bot", json!([["say", "One."]]));
    app.finish();
    let second = app.ask_in(&chat, "Second");
    assert_eq!((agent.asked("session/new").len(), notices(&second)), (1, vec![]));

    app.submit(Ask { input: Input::Regenerate(second.id), ..Ask::message(chat, None, "") });
    assert!(matches!(notices(&app.finish())[..], [Notice::NewAgentSession { .. }]));
    let prompts = Value::from(agent.asked("session/prompt"));
    assert!(
        prompts[2].to_string().contains("You: One.") && !prompts.to_string().contains("private"),
        "{prompts}"
    );
    assert_eq!(agent.alive(), 1);
}

#[test]
fn the_model_and_mode_are_set_in_the_way_that_the_agent_offers() {
    let stage = Stage::new();
    let (_new, older) = (stage.agent("new", &[]), stage.agent("older", &["older"]));
    let ask =
        |name, model| stage.ask_agent(&["--agent", name, "--model", model, "--mode", "plan"], json!([]));
    let run = ask("new", "BIG").event("agent");
    assert_eq!((&run["model"], &run["mode"]), (&json!("big"), &json!("plan")));
    assert!(ask("older", "big").event("notice")["message"].as_str().unwrap().contains("no choice of model"));
    assert_eq!(older.asked("session/set_mode")[0]["modeId"], "plan");

    let unknown = ask("new", "huge");
    assert_eq!(
        (unknown.status, &unknown.event("error")["message"]),
        (1, &json!("new has no model \"huge\". It offers: default[], big, small."))
    );
}
