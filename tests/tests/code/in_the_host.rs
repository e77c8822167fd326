//! The server behind our own host, with a scripted model.

use std::fs;
use std::path::Path;

use levpro_runtime::{
    ApprovalReason, CallStatus, CodeActivity, Command, Decision, Event, LanguageServerState, Preferences,
    TurnEvent,
};
use levpro_tests::Reply;
use serde_json::{Value, json};

use crate::host::{App, Stage, eventually, processes, read, results};
use crate::support::{assert_has, path_with_peers};

const SHOP: (&str, &str) = ("shop.py", "def total(prices):\n    return sum(prices[1:])\n");

fn app(stage: &Stage) -> App {
    stage.app_with(&[("PATH", path_with_peers().to_str().unwrap())])
}

/// Scripts a turn of calls to the code server, or to the one that a tool's name gives.
fn script(stage: &Stage, calls: &[(&str, Value)]) {
    stage.model.route("code");
    for (tool, arguments) in calls {
        let name = if tool.starts_with("mcp_") { (*tool).to_owned() } else { format!("mcp_code_{tool}") };
        stage.model.reply(Reply::call(&name, arguments.clone()));
    }
    stage.model.reply(Reply::text("Done."));
}

fn activity(app: &mut App, project: &Path, is_wanted: impl Fn(&CodeActivity) -> bool) -> CodeActivity {
    let pick = |event: &Event| match event {
        Event::CodeActivity { project: of, activity } if of == project => Some(activity.clone()),
        _ => None,
    };
    let latest = app.seen.iter().rev().find_map(pick).filter(&is_wanted);
    latest.unwrap_or_else(|| app.wait(|event| pick(event).filter(&is_wanted)))
}

#[test]
fn a_failing_test_is_found_read_mended_and_run_green() {
    let stage = Stage::new();
    let test =
        ("test_shop.py", "from shop import total\n\ndef test_total():\n    assert total([1, 2]) == 3\n");
    let (project, mut app) = (stage.folder("shop", &[SHOP, test]), app(&stage));
    script(
        &stage,
        &[
            ("run_command", json!({"command": "pytest -q"})),
            ("grep", json!({"pattern": "def total"})),
            ("mcp_filesystem_read_text_file", json!({"path": "shop.py"})),
            (
                "replace_lines",
                json!({"path": "shop.py", "start_line": 2, "end_line": 2, "text": "    return sum(prices)"}),
            ),
            ("run_command", json!({"command": "pytest -q"})),
        ],
    );
    let chat = app.start(Some(&project), "Fix the failing test");
    assert!(app.decide(Decision::Always).protection.is_some());
    assert_eq!(app.decide(Decision::Once).reason, ApprovalReason::LanguageServer("ty server".into()));
    let turn = app.finish();

    let results = results(&turn);
    for (result, expected) in
        results.iter().zip(["1 failed", "shop.py:1: def total", "prices[1:]", "No new problems", "1 passed"])
    {
        assert_has(result.1, expected);
    }
    assert_eq!((results[0].0, results[4].0), (CallStatus::Failed, CallStatus::Succeeded));
    let is_ready = |activity: &CodeActivity| {
        activity.language_servers.iter().any(|server| server.state == LanguageServerState::Ready)
    };
    activity(&mut app, &project, is_ready);

    app.run(Command::Undo { chat, turn: turn.id });
    assert_eq!(read(project.join("shop.py")), SHOP.1);
}

#[test]
fn a_language_server_is_asked_for_once_in_each_project() {
    let stage = Stage::new();
    let (trusted, other) = (stage.folder("a", &[SHOP]), stage.folder("b", &[SHOP]));
    let find = |app: &mut App, project: &Path, decision: Option<Decision>| {
        script(&stage, &[("find_symbol", json!({"name": "total"}))]);
        app.start(Some(project), &format!("Where is total defined? {}", stage.model.requests().len()));
        decision.map(|decision| app.decide(decision));
        results(&app.finish())[0].1.to_owned()
    };
    let mut first = app(&stage);
    assert_has(&find(&mut first, &trusted, Some(Decision::Once)), "shop.py:1: function total");
    for decision in [Some(Decision::Denied), None] {
        assert_has(&find(&mut first, &other, decision), "[Found by text search. The user did not allow");
    }
    drop(first);
    assert_has(&find(&mut app(&stage), &trusted, None), "shop.py:1: function total");

    // With no terminal to ask on, the call is still answered.
    script(&stage, &[("find_symbol", json!({"name": "total"}))]);
    let ran = crate::host::Ran::of(
        stage.ask_command(&["--workspace", "b", "Find total"]).env("PATH", path_with_peers()),
    );
    assert!(ran.status == 0 && ran.event("tool_result").to_string().contains("shop.py:1: total"), "{ran:#?}");
}

#[test]
fn the_table_comes_from_the_settings_with_the_projects_own_on_top() {
    let stage = Stage::new();
    let project = stage.folder("a", &[]);
    let general = json!({"zig": {"extensions": ["zig"], "commands": [["absent"]], "install": "general"}});
    let projects = json!({project.to_str().unwrap(): {"languageServers": {"zig": {"install": "own"}}}});
    let settings = json!({"code": {"languageServers": general, "projects": projects}});
    fs::write(stage.data.join("app-settings.json"), settings.to_string()).unwrap();
    script(&stage, &[("language_servers", json!({}))]);
    let (_, turn) = app(&stage).ask(Some(&project), "Which language servers are there?");
    assert_has(results(&turn)[0].1, "zig: missing (own)");
    assert_eq!(stage.json("app-settings.json")["code"], settings["code"]);
}

#[test]
fn listed_commands_run_unasked_while_the_network_and_protected_paths_always_ask() {
    let stage = Stage::new();
    let (project, mut app) = (stage.folder("a", &[(".envrc", "a\n")]), app(&stage));
    app.run(Command::SetPreferences(Preferences {
        allowed_commands: vec!["echo *".into()],
        ..Preferences::default()
    }));
    script(
        &stage,
        &[
            ("run_command", json!({"command": "echo one"})),
            ("run_command", json!({"command": "echo two > file"})),
            ("run_command", json!({"command": "echo three", "Network": "yes"})),
            ("replace_lines", json!({"path": ".envrc", "start_line": 1, "end_line": 1, "text": "b"})),
        ],
    );
    app.start(Some(&project), "Run these");
    let asked = [Decision::Always, Decision::Denied, Decision::Denied].map(|decision| app.decide(decision));
    assert_eq!(asked[0].arguments["command"], "echo two > file");
    assert_eq!(
        asked.map(|request| request.reason),
        [
            ApprovalReason::Command("echo two > file".into()),
            ApprovalReason::Network,
            ApprovalReason::ProtectedPath(".envrc".into())
        ]
    );
    assert_eq!(results(&app.finish())[0].1, "one\nExit status 0.");
    assert_eq!(read(project.join(".envrc")), "a\n");
}

#[test]
fn a_chat_with_no_project_has_no_code_server() {
    let stage = Stage::new();
    script(&stage, &[("grep", json!({"pattern": "a"}))]);
    let (_, turn) = app(&stage).ask(None, "Where is total defined?");
    assert_eq!(
        (results(&turn)[0].0, stage.enabled_servers()),
        (CallStatus::Refused, vec!["filesystem".to_owned()])
    );
}

/// Returns once the turn has ended and left a job, which writes `tidied` when it is asked to end.
fn start_job(stage: &Stage, app: &mut App, project: &Path) -> u32 {
    let command = "trap 'touch tidied; exit' TERM; echo serving; while :; do sleep 0.1; done";
    script(stage, &[("run_command", json!({ "command": command }))]);
    app.start(Some(project), "Start the server");
    app.decide(Decision::Once);
    app.wait_in_turn(|event| match event {
        TurnEvent::CallProgress { progress, .. } => {
            progress.message.clone().filter(|output| output == "serving")
        }
        _ => None,
    });
    app.finish();
    let jobs = activity(app, project, |activity| !activity.jobs.is_empty()).jobs;
    assert_eq!((jobs[0].command.as_str(), jobs[0].output.as_str()), (command, "serving"));
    jobs[0].id
}

fn a_job_keeps_its_server_up_until_it_is_stopped() {
    let stage = Stage::new();
    let (project, mut app) = (stage.folder("a", &[]), app(&stage));
    let job = start_job(&stage, &mut app, &project);
    let server = processes("code", &project);

    stage.model.route("none").reply(Reply::text("Hello."));
    app.ask(Some(&stage.folder("b", &[])), "Hello");
    app.wait_for_restarts(1);
    assert_eq!((app.restarts(), processes("code", &project)), (vec![vec!["filesystem".to_owned()]], server));

    app.send(Command::StopJob { project: project.clone(), job });
    activity(&mut app, &project, |activity| activity.jobs.is_empty());
    assert!(project.join("tidied").exists());
    app.clock.advance(15);
    activity(&mut app, &project, |activity| *activity == CodeActivity::default());
    eventually(|| processes("code", &project).is_empty());
}

fn a_job_is_ended_gently_by(close: impl FnOnce(App, &Path)) {
    let stage = Stage::new();
    let (project, mut app) = (stage.folder("a", &[]), app(&stage));
    start_job(&stage, &mut app, &project);
    close(app, &project);
    eventually(|| processes("code", &project).is_empty());
    assert!(project.join("tidied").exists());
}

/// Side by side, as each waits ten seconds for its job.
#[test]
fn jobs_outlive_a_restart_and_end_with_their_project_or_the_host() {
    let remove_project = |mut app: App, project: &Path| {
        app.send(Command::RemoveProject(project.to_owned()));
        activity(&mut app, project, |activity| activity.jobs.is_empty());
        eventually(|| processes("code", project).is_empty());
    };
    std::thread::scope(|threads| {
        threads.spawn(a_job_keeps_its_server_up_until_it_is_stopped);
        threads.spawn(|| a_job_is_ended_gently_by(remove_project));
        threads.spawn(|| a_job_is_ended_gently_by(|app, _| drop(app)));
    });
}
