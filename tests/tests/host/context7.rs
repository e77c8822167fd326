//! The real Context7 package, against a mock of its service on loopback.

use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode};
use axum::routing::get;
use axum::{Json, Router};
use levpro_runtime::{CallStatus, Command, Secret};
use levpro_tests::serve_on_loopback;
use serde_json::json;

use crate::support::{Stage, read, results};

#[test]
fn a_new_key_reaches_the_service_at_once_as_a_bearer_token_and_is_shown_nowhere() {
    let keys = Arc::new(Mutex::new(Vec::new()));
    let seen = keys.clone();
    let search = async move |headers: HeaderMap| {
        let key = headers.get("authorization").map(|value| value.to_str().unwrap().to_owned());
        seen.lock().unwrap().push(key.clone());
        let found =
            json!({ "results": [{ "id": "/acme/widgets", "title": "Widgets", "description": "A library" }] });
        key.map(|_| Json(found)).ok_or(StatusCode::UNAUTHORIZED)
    };
    let (origin, _service) = serve_on_loopback(Router::new().route("/api/v2/libs/search", get(search)));
    let url = format!("{origin}/api");
    let no_proxy = ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"].map(|name| (name, ""));
    let stage = Stage::with_context7();
    let mut app = stage.app_with(&[&no_proxy[..], &[("CONTEXT7_API_URL", &url)]].concat());

    let mut answers = Vec::new();
    // The clock stands still, so all but the first change fall inside the 15 s between restarts.
    for key in ["", " ctx7sk-first-key\n", "ctx7sk-second-key"] {
        app.run(Command::SetServerKey { server: "context7".into(), key: Secret::new(key) });
        stage.model.route("context7");
        stage.script_call(
            "mcp_context7_resolve-library-id",
            json!({ "libraryName": "widgets", "query": "sizes" }),
        );
        let (_, turn) = app.ask(None, "How are widgets sized?");
        answers.extend(results(&turn).into_iter().map(|(status, text)| (status, text.to_owned())));
    }
    let bearer = |key: &str| Some(format!("Bearer {key}"));
    assert_eq!(*keys.lock().unwrap(), [None, bearer("ctx7sk-first-key"), bearer("ctx7sk-second-key")]);
    assert!(answers[0].0 == CallStatus::Failed && answers[0].1.contains("gear"), "{answers:?}");
    assert!(answers[2].0 == CallStatus::Succeeded && answers[2].1.contains("/acme/widgets"), "{answers:?}");
    assert_eq!(stage.declared_tools().iter().filter(|tool| tool.contains("context7")).count(), 2);

    let entry = || stage.json("mcp.json")["mcpServers"]["context7"].clone();
    assert_eq!(entry()["env"]["CONTEXT7_API_KEY"], "ctx7sk-second-key");
    let logs: String =
        stage.data.join("logs").read_dir().unwrap().map(|log| read(log.unwrap().path())).collect();
    let shown = [
        logs,
        format!("{:?}", app.seen),
        entry()["args"].to_string(),
        stage.levpro(&["servers", "list", "--json"]).out,
    ];
    assert!(shown.iter().all(|text| !text.contains("first-key") && !text.contains("second-key")));

    app.run(Command::SetServerKey { server: "context7".into(), key: None });
    assert!(entry()["env"]["CONTEXT7_API_KEY"].is_null() && !entry().is_null());
}
