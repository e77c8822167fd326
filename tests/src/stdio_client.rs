//! A bare, blocking MCP client. It shares no code with the servers, and adds little to a timing.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::{levpro_path, test_cache};

/// Our filesystem server, which sees none of the developer's own settings.
pub fn filesystem_server(root: &Path, data_folder: &Path) -> Command {
    bundled_server("filesystem", root, data_folder)
}

/// Our documents server, likewise.
pub fn documents_server(root: &Path, data_folder: &Path) -> Command {
    bundled_server("documents", root, data_folder)
}

/// Our code server, likewise.
pub fn code_server(root: &Path, data_folder: &Path) -> Command {
    bundled_server("code", root, data_folder)
}

fn bundled_server(name: &str, root: &Path, data_folder: &Path) -> Command {
    let mut command = Command::new(levpro_path());
    command.args(["mcp", name]).arg(root).env("LEVPRO_HOME", data_folder);
    command
        .env_remove("LEVPRO_JOURNAL_DIR")
        .env_remove("LEVPRO_SANDBOX_DIR")
        .env_remove("LEVPRO_LANGUAGE_SERVERS");
    command
}

/// `@modelcontextprotocol/server-filesystem`.
pub fn reference_server(root: &Path) -> Command {
    let package = test_cache("peers/filesystem/node_modules/@modelcontextprotocol/server-filesystem");
    let mut command = Command::new("node");
    command.arg(package.join("dist/index.js")).arg(root).stderr(Stdio::null());
    command
}

pub struct StdioClient {
    pub server: Child,
    output: BufReader<ChildStdout>,
    last_id: u64,
    unclaimed: Vec<Value>,
}

#[derive(Debug)]
pub struct ToolResult {
    pub is_error: bool,
    /// The text blocks, joined by line ends.
    pub text: String,
    pub content: Vec<Value>,
}

impl StdioClient {
    /// Starts a server and says nothing to it yet.
    pub fn spawn(command: &mut Command) -> Self {
        let mut server =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("the server starts");
        let output = BufReader::with_capacity(1 << 16, server.stdout.take().expect("output is piped"));
        Self { server, output, last_id: 0, unclaimed: Vec::new() }
    }

    /// Starts a server and shakes hands.
    pub fn start(command: &mut Command) -> Self {
        let mut client = Self::spawn(command);
        let info = json!({"name": "test", "version": "0"});
        client.request(
            "initialize",
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": info}),
        );
        client.notify("notifications/initialized", json!({}));
        client
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// Sends a request without waiting, and returns its id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.write(json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    /// The next message, unparsed.
    pub fn receive_line(&mut self) -> String {
        let mut line = String::new();
        assert_ne!(self.output.read_line(&mut line).expect("output is UTF-8"), 0, "the server has exited");
        line
    }

    /// The first message that is wanted. Others are kept for later.
    pub fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unclaimed.iter().position(&is_wanted) {
                return self.unclaimed.remove(index);
            }
            let message = serde_json::from_str(&self.receive_line()).expect("output is JSON");
            self.unclaimed.push(message);
        }
    }

    /// Waits for the result of a request that was sent.
    pub fn result(&mut self, id: u64) -> Value {
        let mut message = self.receive(|message| message["id"] == id);
        assert!(message["error"].is_null(), "the request failed: {message}");
        message["result"].take()
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.result(id)
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> ToolResult {
        self.request("tools/call", json!({"name": tool, "arguments": arguments})).into()
    }

    pub fn call_in_turn(&mut self, turn: &str, tool: &str, arguments: Value) -> ToolResult {
        self.request(
            "tools/call",
            json!({"name": tool, "arguments": arguments, "_meta": {"levpro/turn": turn}}),
        )
        .into()
    }

    fn write(&mut self, message: Value) {
        let input = self.server.stdin.as_mut().expect("input is open");
        input.write_all(format!("{message}\n").as_bytes()).expect("the server is reading");
    }
}

impl Drop for StdioClient {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

impl From<Value> for ToolResult {
    fn from(result: Value) -> Self {
        let content = result["content"].as_array().expect("a result has content").clone();
        let texts: Vec<&str> = content.iter().filter_map(|block| block["text"].as_str()).collect();
        Self { is_error: result["isError"] == true, text: texts.join("\n"), content }
    }
}

impl ToolResult {
    /// The text of a call that must have worked.
    #[track_caller]
    pub fn ok(self) -> String {
        assert!(!self.is_error, "the call failed: {}", self.text);
        self.text
    }

    /// Asserts that the call failed, in words that include `expected`.
    #[track_caller]
    pub fn refused(&self, expected: &str) {
        assert!(self.is_error, "the call worked: {}", self.text);
        assert!(self.text.contains(expected), "expected {expected:?} in: {}", self.text);
    }
}
