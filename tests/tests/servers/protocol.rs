//! What any host can count on.

use std::process::Stdio;

use levpro_tests::stdio_client::{StdioClient, ToolResult, filesystem_server};
use serde_json::json;

use crate::support::Stage;

#[test]
fn a_client_of_the_newer_generation_needs_no_handshake() {
    let stage = Stage::new(&[("a.txt", "alpha")]);
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "0"},
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let calls = [
        (stage.filesystem_command(), 13, "read_text_file", "alpha"),
        (stage.sandbox_command(), 6, "env_status", "Python 3"),
    ];
    for (mut command, tools, tool, expected) in calls {
        let mut client = StdioClient::spawn(&mut command);
        let versions = client.request("server/discover", json!({"_meta": meta}))["supportedVersions"].take();
        assert!(versions.as_array().unwrap().contains(&json!("2026-07-28")));
        assert_eq!(
            client.request("tools/list", json!({"_meta": meta}))["tools"].as_array().unwrap().len(),
            tools
        );
        let result = client
            .request("tools/call", json!({"name": tool, "arguments": {"path": "a.txt"}, "_meta": meta}));
        assert!(ToolResult::from(result).ok().starts_with(expected));
    }
}

#[test]
fn a_server_exits_when_its_input_closes() {
    let stage = Stage::new(&[]);
    for mut command in [stage.filesystem_command(), stage.sandbox_command()] {
        assert!(command.stdin(Stdio::null()).status().unwrap().success());
        assert!(StdioClient::start(&mut command).server.wait().unwrap().success());
    }
}

#[test]
fn a_missing_root_is_one_clear_error() {
    let stage = Stage::new(&[]);
    let output = filesystem_server(&stage.base.join("absent"), &stage.data).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), message.lines().count()), (Some(1), 1));
    assert!(message.contains("absent") && message.contains("Choose an existing folder"), "{message}");
}

#[test]
fn a_wrong_call_is_answered_with_the_right_one() {
    let stage = Stage::new(&[]);
    let mut client = stage.filesystem();
    client.call("read_file", json!({})).refused("read_text_file");
    let expected = r#""edits" is missing. Call edit_file with {"path":"...","edits":[{"oldText":"...","newText":"..."}]}"#;
    client.call("edit_file", json!({"path": "a.txt"})).refused(expected);
    client
        .call("read_text_file", json!({"path": "a", "head": -1}))
        .refused("\"head\" must be a positive number");
}
