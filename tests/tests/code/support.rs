use std::ffi::OsString;
use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use levpro_tests::stdio_client::{StdioClient, ToolResult, code_server};
use levpro_tests::test_cache;
use serde_json::{Value, json};

pub(crate) use crate::stage::{Stage, back_ends};

impl Stage {
    /// With no language server, whatever this machine has installed.
    pub(crate) fn code_command(&self) -> Command {
        self.code_command_with(json!({}))
    }

    /// `table` is laid over one in which every language's server is missing.
    pub(crate) fn code_command_with(&self, table: Value) -> Command {
        let missing =
            ["python", "rust", "typescript", "go", "c"].map(|name| (name, json!({"commands": [["absent"]]})));
        let mut whole: Value = missing.into_iter().collect();
        whole.as_object_mut().unwrap().extend(table.as_object().unwrap().clone());
        let mut command = code_server(&self.root, &self.data);
        command.env("LEVPRO_LANGUAGE_SERVERS", whole.to_string()).env("PATH", path_with_peers());
        command.env("TMPDIR", &self.base);
        command
    }

    pub(crate) fn code(&self) -> StdioClient {
        StdioClient::start(&mut self.code_command())
    }

    /// Waits until no process but the server itself works in the project.
    #[track_caller]
    pub(crate) fn assert_no_process_is_left(&self) {
        let in_project = |process: &fs::DirEntry| {
            fs::read_link(process.path().join("cwd")).is_ok_and(|folder| folder == self.root)
        };
        eventually(|| !fs::read_dir("/proc").unwrap().flatten().any(|process| in_project(&process)));
    }
}

/// Puts the real language servers and pytest first.
pub(crate) fn path_with_peers() -> OsString {
    let peers = ["peers/code/python/bin", "peers/code/node_modules/.bin"].map(test_cache);
    let usual = std::env::var_os("PATH").unwrap();
    std::env::join_paths(peers.into_iter().chain(std::env::split_paths(&usual))).unwrap()
}

pub(crate) fn run(client: &mut StdioClient, command: &str) -> ToolResult {
    client.call("run_command", json!({ "command": command }))
}

pub(crate) fn resource(client: &mut StdioClient, uri: &str) -> Value {
    let read = client.request("resources/read", json!({ "uri": uri }));
    serde_json::from_str(read["contents"][0]["text"].as_str().unwrap()).unwrap()
}

/// The `path:line` of each line of a result that names a place.
pub(crate) fn places(text: &str) -> Vec<&str> {
    let is_place = |start: &&str| start.rsplit_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok());
    text.lines().filter_map(|line| line.split_once(": ")).map(|(start, _)| start).filter(is_place).collect()
}

/// For what sends no message, such as the end of a process. Only a failing test waits long.
#[track_caller]
pub(crate) fn eventually(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(30), "the condition never came true");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
pub(crate) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}
