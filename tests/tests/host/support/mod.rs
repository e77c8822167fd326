//! A scratch home with a scripted model, and two ways to use it.

mod app;
mod shell;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use levpro_tests::{Reply, ScriptedModel, test_cache};
use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) use app::{App, notices, results};
pub(crate) use shell::Ran;

/// Only a test that would otherwise hang waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// Always set to a mock, so that a stray call of the real package goes nowhere else.
const CONTEXT7_URL: &str = "CONTEXT7_API_URL";

pub(crate) struct Stage {
    pub(crate) model: ScriptedModel,
    pub(crate) home: PathBuf,
    pub(crate) data: PathBuf,
    _scratch: TempDir,
}

impl Stage {
    pub(crate) fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap().join("дом and home");
        let data = home.join(".levpro-ai");
        fs::create_dir_all(&data).unwrap();
        Self { model: ScriptedModel::start(), home, data, _scratch: scratch }
    }

    /// With the real package, as `levpro setup` installed it.
    pub(crate) fn with_context7() -> Self {
        let stage = Self::new();
        let folder = stage.data.join("mcp-servers/context7");
        fs::create_dir_all(&folder).unwrap();
        std::os::unix::fs::symlink(test_cache("home/mcp-servers/context7/npm"), folder.join("npm")).unwrap();
        stage
    }

    /// A real model then reads its prompts' examples once for all tests, which saves minutes.
    pub(crate) fn sharing_model_states(self) -> Self {
        let states = test_cache("home").join("cache/states");
        fs::create_dir_all(&states).unwrap();
        fs::create_dir_all(self.data.join("cache")).unwrap();
        std::os::unix::fs::symlink(states, self.data.join("cache/states")).unwrap();
        self
    }

    pub(crate) fn folder(&self, name: &str, files: &[(&str, &str)]) -> PathBuf {
        let folder = self.home.join(name);
        fs::create_dir_all(&folder).unwrap();
        for (path, text) in files {
            fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
            fs::write(folder.join(path), text).unwrap();
        }
        folder
    }

    pub(crate) fn json(&self, name: &str) -> Value {
        serde_json::from_str(&read(self.data.join(name))).unwrap()
    }

    pub(crate) fn enabled_servers(&self) -> Vec<String> {
        self.json("mcp.json")["mcpServers"].as_object().unwrap().keys().cloned().collect()
    }

    /// Scripts a turn in which the model makes one call and then answers.
    pub(crate) fn script_call(&self, tool: &str, arguments: Value) {
        self.model.reply(Reply::call(tool, arguments)).reply(Reply::text("Done."));
    }

    /// As a model must, it first reads the file that it replaces.
    pub(crate) fn script_overwrite(&self, path: &str, content: &str) {
        self.model.reply(Reply::call("mcp_filesystem_read_text_file", json!({ "path": path })));
        self.script_call("mcp_filesystem_write_file", json!({ "path": path, "content": content }));
    }

    pub(crate) fn script_code(&self, code: &str) {
        self.model.route("code-sandbox");
        self.script_call("mcp_code-sandbox_execute", json!({ "code": code, "language": "shell" }));
    }

    /// Those of servers, without the host's own.
    pub(crate) fn declared_tools(&self) -> Vec<String> {
        let tools = self.model.last_request()["tools"].as_array().unwrap().clone();
        let names = tools.iter().map(|tool| tool["function"]["name"].as_str().unwrap().to_owned());
        names.filter(|name| name.starts_with("mcp_")).collect()
    }

    /// The contents of the latest request's messages, the system prompt first.
    pub(crate) fn messages(&self) -> Vec<String> {
        let messages = self.model.last_request()["messages"].as_array().unwrap().clone();
        messages.iter().map(|message| message["content"].as_str().unwrap().to_owned()).collect()
    }
}

pub(crate) fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

/// The ids of the running processes of one bundled server for one workspace.
pub(crate) fn processes(server: &str, workspace: &Path) -> Vec<String> {
    let wanted = |line: &str| {
        line.contains(&format!("\0mcp\0{server}\0"))
            && line.ends_with(&format!("\0{}\0", workspace.display()))
    };
    let all = fs::read_dir("/proc").unwrap().flatten();
    let matching = all
        .filter(|process| fs::read_to_string(process.path().join("cmdline")).is_ok_and(|line| wanted(&line)));
    matching.map(|process| process.file_name().into_string().unwrap()).collect()
}

/// For what happens outside the host and so sends no event, such as the end of a process.
#[track_caller]
pub(crate) fn eventually(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < PATIENCE, "the condition never came true");
        std::thread::sleep(Duration::from_millis(5));
    }
}
