//! The whole way with nothing scripted: another host's file, a real server, the real model, the user's approval.

use levpro_runtime::{Ask, CallStatus, ChatId, Command, Decision, ModelChoice};
use levpro_tests::test_cache;
use serde_json::json;

use crate::support::{Stage, results};

#[test]
fn an_imported_server_is_routed_to_and_called_once_approved() {
    let stage = Stage::new().sharing_model_states();
    let model = test_cache("home/models/SmolLM3-3B-Q4_0.gguf").display().to_string();
    let script =
        test_cache("peers/connections/node_modules/@modelcontextprotocol/server-memory/dist/index.js");
    let graph = json!({ "type": "entity", "name": "Marta", "entityType": "person", "observations": ["Plays the oboe"] });
    let entry = json!({ "command": "node", "args": [script], "env": { "MEMORY_FILE_PATH": "${userHome}/.cursor/graph.jsonl" } });
    let config = json!({ "mcpServers": { "memory": entry } });
    stage.folder(".cursor", &[("mcp.json", &config.to_string()), ("graph.jsonl", &graph.to_string())]);
    assert!(stage.levpro(&["servers", "import", ".cursor/mcp.json", "--yes"]).err.contains("memory works."));

    let mut app = stage.app();
    app.run(Command::UseModel { choice: ModelChoice::Local(model), api_key: None });
    let mut ask = Ask::message(ChatId::random(), None, "Show the whole knowledge graph");
    (ask.overrides.temperature, ask.overrides.max_tokens) = (Some(0.0), Some(48));
    app.submit(ask);
    assert_eq!(app.decide(Decision::Once).server, "memory");
    let turn = app.finish();
    assert!(turn.servers.contains("memory"));
    assert!(
        matches!(results(&turn)[..], [(CallStatus::Succeeded, found)] if found.contains("oboe")),
        "{turn:#?}"
    );
}
