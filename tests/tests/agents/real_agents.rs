//! Two real agents, each in a network that has only loopback.

use std::io::{BufRead, BufReader};

use levpro_tests::{Reply, ScriptedModel, has_own_network, test_cache};
use serde_json::{Value, json};

use crate::support::{Ran, Stage, read};

fn package(path: &str) -> String {
    test_cache(&format!("peers/agents/node_modules/{path}")).display().to_string()
}

/// Presses Ctrl-C at the first text, and returns the last event and the exit status.
fn interrupt(stage: &Stage, arguments: &[&str]) -> (Value, Option<i32>) {
    let mut host = stage.command(&[&["ask", "--json"], arguments].concat()).spawn().unwrap();
    let mut events = BufReader::new(host.stdout.take().unwrap())
        .lines()
        .map(|line| line.unwrap().parse::<Value>().unwrap());
    events.find(|event| event["type"] == "text").unwrap();
    assert!(
        std::process::Command::new("/bin/sh")
            .args(["-c", &format!("kill -INT {}", host.id())])
            .status()
            .unwrap()
            .success()
    );
    (events.last().unwrap()["reason"].clone(), host.wait().unwrap().code())
}

#[test]
fn the_example_agent_of_the_sdk() {
    if !has_own_network("real_agents::the_example_agent_of_the_sdk") {
        return;
    }
    let stage = Stage::new();
    stage.levpro(&[
        "agents",
        "add",
        "example",
        "--",
        "node",
        &package("@agentclientprotocol/sdk/dist/examples/agent.js"),
    ]);
    let ask =
        |allowed| stage.levpro(&["ask", "--json", "--agent", "example", "--allow", allowed, "Improve it"]);
    // It pauses for seconds, so the three run side by side.
    let (allowed, denied, stopped) = std::thread::scope(|threads| {
        let (allowed, denied) = (threads.spawn(|| ask("example")), threads.spawn(|| ask("none")));
        let stopped = interrupt(&stage, &["--agent", "example", "Improve it"]);
        (allowed.join().unwrap(), denied.join().unwrap(), stopped)
    });
    assert!(allowed.status == 0 && allowed.answer().contains("successfully updated"), "{allowed:#?}");
    assert!(allowed.event("tool_result")["text"].as_str().unwrap().contains("My Project"));
    assert!(denied.status == 3 && denied.answer().contains("skip the configuration"), "{denied:#?}");
    assert_eq!(stopped, (json!("cancelled"), Some(130)));
}

/// Returns the model that opencode works with, and the one that writes its titles.
fn add_opencode(stage: &Stage) -> [ScriptedModel; 2] {
    let models = [ScriptedModel::start(), ScriptedModel::start()];
    (0..10).for_each(|_| _ = models[1].reply(Reply::text("A title")));
    let provider = |model: &ScriptedModel| json!({ "npm": "@ai-sdk/openai-compatible", "options": { "baseURL": model.url(), "apiKey": "x" }, "models": { "m": {}, "m2": {} } });
    let config = json!({
        "autoupdate": false, "share": "disabled", "lsp": false, "formatter": false, "enabled_providers": ["local", "titles"],
        "model": "local/m", "small_model": "titles/m", "permission": { "edit": "ask", "bash": "ask", "webfetch": "deny" },
        "provider": { "local": provider(&models[0]), "titles": provider(&models[1]) },
    });
    let switches = [
        "AUTOUPDATE",
        "MODELS_FETCH",
        "LSP_DOWNLOAD",
        "DEFAULT_PLUGINS",
        "CLAUDE_CODE",
        "EXTERNAL_SKILLS",
        "PROJECT_CONFIG",
    ];
    let mut variables = Vec::from(switches.map(|name| format!("OPENCODE_DISABLE_{name}=1")));
    variables.extend([
        "OPENCODE_PURE=1".into(),
        "npm_config_offline=true".into(),
        format!("OPENCODE_CONFIG_CONTENT={config}"),
    ]);
    variables.extend(
        ["CONFIG", "DATA", "CACHE", "STATE"]
            .map(|kind| format!("XDG_{kind}_HOME={}", stage.home.join(kind).display())),
    );
    let mut add = stage.command(&["agents", "add", "opencode"]);
    add.args(variables.iter().map(|variable| format!("--env={variable}"))).args([
        "--",
        &package("opencode-linux-x64/bin/opencode"),
        "acp",
    ]);
    let added = Ran::of(&mut add);
    assert!(added.out.contains("local/m2") && added.out.contains("plan"), "{added:#?}");
    models
}

#[cfg(target_arch = "x86_64")]
#[test]
fn opencode_in_a_chat() {
    if !has_own_network("real_agents::opencode_in_a_chat") {
        return;
    }
    let stage = Stage::new();
    let ([model, _titles], project) = (add_opencode(&stage), stage.folder("project", &[]));
    let ask = |allowed| {
        model.clear_replies();
        model
            .reply(Reply::call("write", json!({ "filePath": project.join("made.txt"), "content": "hello" })))
            .reply(Reply::text("Written."));
        stage.levpro(&[
            "ask",
            "--json",
            "--agent",
            "opencode",
            "--workspace",
            "project",
            "--allow",
            allowed,
            "Write it",
        ])
    };
    let denied = ask("none");
    assert!(denied.status == 3 && !project.join("made.txt").exists(), "{denied:#?}");
    let allowed = ask("opencode");
    assert_eq!(
        (allowed.status, allowed.answer(), read(project.join("made.txt"))),
        (0, "Written.".into(), "hello".into()),
        "{allowed:#?}"
    );

    model.reply(Reply::text("A long story").held_until(&Default::default()));
    assert_eq!(interrupt(&stage, &["--chat", &allowed.chat(), "Tell it"]), (json!("cancelled"), Some(130)));
}

#[cfg(target_arch = "x86_64")]
#[test]
fn opencode_as_a_delegate() {
    if !has_own_network("real_agents::opencode_as_a_delegate") {
        return;
    }
    let stage = Stage::new();
    let ([model, _titles], project) =
        (add_opencode(&stage), stage.folder("project", &[("a.py", "needle = 1\n")]));
    let edit = json!({ "filePath": project.join("a.py"), "oldString": "1", "newString": "2" });
    model
        .reply(Reply::call("levpro_grep", json!({ "pattern": "needle" })))
        .reply(Reply::call("edit", edit))
        .reply(Reply::text("Raised."));
    let first =
        stage.delegate(&["--allow", "opencode"], json!({ "task": "Raise the needle", "report": "detailed" }));
    let report = first.report();
    assert_eq!(
        [&report["success"], &report["changedFiles"], &report["notes"]],
        [&json!(true), &json!(["a.py"]), &Value::Null],
        "{report:#}"
    );
    assert!(report["steps"][0]["result"].as_str().unwrap().contains("needle = 1"), "{report:#}");
    assert_eq!(read(project.join("a.py")), "needle = 2\n");

    model.reply(Reply::text("By one."));
    let arguments =
        json!({ "task": "By how much?", "continueSession": true, "model": "local/m2", "mode": "ask" });
    let next = stage.delegate(&["--chat", &first.chat()], arguments).report();
    assert_eq!(
        [&next["reloaded"], &next["session"], &next["reply"]],
        [&json!(true), &report["session"], &json!("By one.")],
        "{next:#}"
    );
    let request = model.last_request();
    assert!(request["model"] == "m2" && request["messages"].to_string().contains("Raise the needle"));
}
