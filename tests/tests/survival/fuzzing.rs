//! Mutated files of the kinds that users bring.

use levpro_catalog::import::Findings;
use levpro_catalog::{ServerEntry, parse_saved_json};
use levpro_tests::fuzz;
use serde_json::Value;

const CONFIGS: [&str; 4] = [
    r#"{"mcpServers": {"a": {"command": "npx", "args": ["-y", "x@1", 8], "env": {"A_KEY": "${env:K:-d}"}, "cwd": "~/x"},
        "б": {"url": "http://localhost:1/mcp", "headers": {"Authorization": "Bearer ${input:t}"}, "disabled": true}}}"#,
    "// mine\r\n{\"inputs\": [{\"id\": \"t\", \"password\": true}], /* c */ \"servers\": {\"v\": {\"type\": \"stdio\", \
     \"command\": \"uvx 'a b' c\", \"envFile\": \"${workspaceFolder}/.env\",},},}",
    "```json\n\"one\": {\"command\": \"node\", \"args\": [\"C:\\\\x\\\\s.js\"]},\n```",
    r#"{"command": "docker", "args": ["run", "-e", "T"], "disabledTools": ["x"]}"#,
];

#[test]
fn fuzz_an_import_yields_usable_entries_or_says_why_not() {
    fuzz(1500, &CONFIGS, |bytes| {
        let Findings { servers, problems } = Findings::in_text(bytes, Some("/home/user".as_ref()));
        assert!(!servers.is_empty() || !problems.is_empty());
        for entry in servers.iter().map(|found| &found.entry) {
            assert_eq!(entry.check(), Ok(()));
            entry.details();
            let _ = ServerEntry::from_command_line(&entry.target(), None);
        }
    });
}

#[test]
fn fuzz_plain_json_reads_as_serde_reads_it() {
    fuzz(1500, &CONFIGS, |bytes| {
        let ours = parse_saved_json::<Value>(bytes).ok();
        if let Ok(value @ Value::Object(_)) = serde_json::from_slice(bytes) {
            assert_eq!(ours, Some(value));
        }
    });
}

/// At a cost that grew faster than the text, each of these would outlast the limit on a test.
#[test]
fn a_megabyte_of_openings_that_never_close_is_refused() {
    for opening in ["/*x", r#"{"command": "#] {
        let found =
            Findings::in_text(format!("{{{}", opening.repeat(1_000_000 / opening.len())).as_bytes(), None);
        assert!(
            found.servers.is_empty() && found.problems[0].contains("not valid JSON"),
            "{:?}",
            found.problems
        );
    }
}
