//! Real coding agents do a task through the local API, each in a network that has only loopback.

use std::process::{Command, Stdio};

use levpro_tests::{has_own_network, test_cache};
use serde_json::json;

use crate::served::Served;
use crate::support::{Ran, read};

/// The agent is scripted to copy a file with a command.
fn assert_copies(served: &Served, mut agent: Command) {
    let project = served.stage.folder("project", &[("in.txt", "48213\n")]);
    served.worker.write("The copy is made.");
    agent
        .arg("Copy in.txt to out.txt")
        .current_dir(&project)
        .env("PWD", &project)
        .env("HOME", &served.stage.home);
    for kind in ["CONFIG", "DATA", "CACHE", "STATE"] {
        agent.env_remove(format!("XDG_{kind}_HOME"));
    }
    let ran = Ran::of(agent.stdin(Stdio::null()));
    assert!(ran.status == 0 && ran.out.contains("The copy is made."), "{ran:#?}");
    assert_eq!(read(project.join("out.txt")), "48213\n");
    assert!(served.last_prompt().contains("48213"));
}

#[test]
fn opencode() {
    if !has_own_network("coding_agents::opencode") {
        return;
    }
    let served = Served::start();
    let options = json!({ "baseURL": served.client.url, "apiKey": served.client.key });
    let config = json!({
        "autoupdate": false, "share": "disabled", "lsp": false, "formatter": false, "model": "levpro/m",
        "provider": { "levpro": { "npm": "@ai-sdk/openai-compatible", "options": options, "models": { "m": {} } } },
    });
    let mut agent = Command::new(test_cache("peers/agents/node_modules/opencode-linux-x64/bin/opencode"));
    agent.args(["run", "--pure", "--title", "Copy"]).env("OPENCODE_CONFIG_CONTENT", config.to_string());
    agent.env("OPENCODE_DISABLE_MODELS_FETCH", "1").env("npm_config_offline", "true");
    served.script_call("bash", r#"{"command": "tee out.txt < in.txt"}"#);
    assert_copies(&served, agent);
}

#[test]
fn codex() {
    if !has_own_network("coding_agents::codex") {
        return;
    }
    let served = Served::start();
    let provider = format!(
        r#"model_providers.levpro={{ name = "LevPro", base_url = "{}", env_key = "KEY" }}"#,
        served.client.url
    );
    let mut agent = Command::new(test_cache("peers/codex/node_modules/.bin/codex"));
    agent.args(["exec", "--skip-git-repo-check", "--sandbox", "workspace-write", "--model", "scripted"]);
    agent
        .args(["-c", "model_provider=levpro", "-c", &provider])
        .env("KEY", &served.client.key)
        .env_remove("CODEX_HOME");
    served.script_call("exec_command", r#"{"cmd": "tee out.txt < in.txt"}"#);
    assert_copies(&served, agent);
}
