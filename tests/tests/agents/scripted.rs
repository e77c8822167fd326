//! Puts `agent.py` on the stage.

use std::fs;
use std::path::{Path, PathBuf};

use levpro_runtime::{AgentChoice, Ask, ChatId, ChatOptions};
use levpro_tests::python;
use serde_json::{Value, json};

use crate::support::{App, Ran, Stage, eventually, read};

pub(crate) const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/agents/agent.py");

pub(crate) struct Scripted(pub(crate) PathBuf);

impl Stage {
    /// Adds it, and forgets what it heard while it was checked.
    pub(crate) fn agent(&self, name: &str, quirks: &[&str]) -> Scripted {
        let (agent, python) = (Scripted(self.folder(&format!("agent {name}"), &[])), python());
        let words = ["agents", "add", name, "--", &python, SCRIPT, agent.0.to_str().unwrap()];
        let added = self.levpro(&[&words, quirks].concat());
        assert_eq!(added.status, 0, "{added:?}");
        agent.expect_no_process();
        fs::write(agent.0.join("heard.jsonl"), "").unwrap();
        agent
    }

    /// With no model at all.
    pub(crate) fn ask_agent(&self, arguments: &[&str], steps: Value) -> Ran {
        self.levpro(&[&["ask", "--json"], arguments, &[&steps.to_string()]].concat())
    }
}

impl App {
    pub(crate) fn start_agent(&self, chat: &ChatId, project: Option<&Path>, name: &str, steps: Value) {
        let options = ChatOptions { agent: Some(AgentChoice::named(name)), ..ChatOptions::default() };
        self.submit(Ask {
            options: Some(options),
            ..Ask::message(chat.clone(), project.map(Path::to_owned), steps.to_string())
        });
    }
}

impl Scripted {
    pub(crate) fn heard(&self) -> Vec<Value> {
        // The last line may be half written.
        read(self.0.join("heard.jsonl")).lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    /// The parameters of each request of this kind.
    pub(crate) fn asked(&self, method: &str) -> Vec<Value> {
        self.heard()
            .into_iter()
            .filter(|message| message["method"] == method)
            .map(|message| message["params"].clone())
            .collect()
    }

    /// What we answered to each of its requests: the result, or else the error.
    pub(crate) fn answers(&self) -> Vec<Value> {
        let answers = self.heard().into_iter().filter(|message| message["id"] == "asked");
        answers.map(|message| message.get("result").unwrap_or(&message["error"]).clone()).collect()
    }

    /// Its processes and those that they started.
    pub(crate) fn alive(&self) -> usize {
        let ids: std::collections::BTreeSet<_> =
            self.heard().iter().map(|message| message["pid"].to_string()).collect();
        ids.iter()
            .filter(|id| fs::read(format!("/proc/{id}/cmdline")).is_ok_and(|line| !line.is_empty()))
            .count()
    }

    #[track_caller]
    pub(crate) fn expect_no_process(&self) {
        eventually(|| self.alive() == 0);
    }
}

/// A step that asks for permission. The ids say nothing of the kinds.
pub(crate) fn permission(call: Value) -> Value {
    let option = |id, kind| json!({ "optionId": id, "name": id, "kind": kind });
    let options = [
        option("a", "allow_always"),
        option("b", "reject_always"),
        option("c", "allow_once"),
        option("d", "reject_once"),
    ];
    json!(["ask", "session/request_permission", { "toolCall": call, "options": options }])
}

pub(crate) fn editing(path: &str) -> Value {
    permission(
        json!({ "toolCallId": path, "title": "Edit", "kind": "edit", "locations": [{ "path": path }] }),
    )
}

pub(crate) fn chosen(answers: &[Value]) -> Vec<&str> {
    answers.iter().map(|answer| answer["outcome"]["optionId"].as_str().unwrap_or("cancelled")).collect()
}
