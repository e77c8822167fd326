//! Who is let in, and what is refused.

use std::net::TcpStream;

use levpro_runtime::{Command, Event, ModelChoice, Serving};
use serde_json::json;

use crate::served::{Served, asking};
use crate::support::eventually;

#[test]
fn only_a_program_with_the_key_is_answered() {
    let Served { client, .. } = &Served::start();
    let models = |headers: &[(&str, &str)]| client.send("GET /v1/models?beta=true", headers, "");
    let own_origin = format!("http://{}", client.address());
    for headers in [
        &[][..],
        &[("Authorization", ""), ("x-api-key", &client.key)],
        &[("Host", "localhost:1")],
        &[("Origin", &own_origin)],
    ] {
        assert_eq!(models(headers).json()["data"][0]["id"], "scripted");
    }
    for key in ["", "Bearer ", "Bearer wrong", &client.key, &format!("Bearer {}x", client.key)] {
        models(&[("Authorization", key)]).assert_refused(401, "key");
    }
    for host in ["example.test", "127.0.0.1.example.test:80", "localhost:80@example.test", ""] {
        models(&[("Host", host)]).assert_refused(403, "Host");
    }
    for origin in ["http://example.test", "null", "http://localhost:1"] {
        models(&[("Origin", origin)]).assert_refused(403, "Origin");
    }
    let refused = client.send("POST /v1/messages", &[("Authorization", "")], "{}").json();
    assert_eq!(
        (&refused["type"], &refused["error"]["type"]),
        (&json!("error"), &json!("authentication_error"))
    );
}

#[test]
fn a_bad_request_is_told_its_fault_and_reaches_no_model() {
    let Served { client, worker, .. } = &Served::start();
    let picture = json!([{ "type": "image_url", "image_url": { "url": "http://example.test/a.png" } }]);
    let circle = json!({ "type": "json_schema", "json_schema": { "schema": { "$ref": "#" } } });
    for (route, body, words) in [
        ("chat/completions", json!([]), "expected"),
        ("chat/completions", json!({}), "messages"),
        ("chat/completions", json!({ "messages": [] }), "no messages"),
        ("chat/completions", json!({ "messages": [7] }), "role"),
        ("chat/completions", json!({ "messages": [{ "role": "user", "content": picture }] }), "only text"),
        ("chat/completions", asking("Hi", json!({ "temperature": 9 })), "temperature"),
        ("chat/completions", asking("Hi", json!({ "max_tokens": 0 })), "at least 1"),
        ("chat/completions", asking("Hi", json!({ "n": 2 })), "n must"),
        ("chat/completions", asking("Hi", json!({ "tool_choice": "required" })), "no tools"),
        ("chat/completions", asking("Hi", json!({ "response_format": circle })), "stands for itself"),
        ("messages", asking(&"word ".repeat(60_000), json!({ "stream": true })), "prompt is too long"),
        ("responses", json!({ "input": "Hi", "previous_response_id": "resp_1" }), "previous_response_id"),
        ("embeddings", json!({ "input": [[1, 2]] }), "token ids"),
    ] {
        client.post(route, &body).assert_refused(400, words);
    }
    client.send("POST /v1/responses", &[], "{").assert_refused(400, "JSON");
    client.send("POST /v1/responses", &[], &" ".repeat((8 << 20) + 1)).assert_refused(413, "8 MB");
    client.send("GET /v1/responses", &[], "").assert_refused(405, "POST");
    client.send("POST /api/pull", &[], "{}").assert_refused(404, "no such route");
    client.post("embeddings", &json!({ "input": "Hi" })).assert_refused(404, "levpro models pull");
    assert_eq!(worker.requests(), []);
}

#[test]
fn the_queue_is_bounded_and_a_client_that_leaves_frees_its_place() {
    let Served { client, .. } = &Served::start();
    let count = || client.post("messages/count_tokens", &asking("Hi", json!({}))).status;
    let mut waiting = Vec::new();
    while count() == 200 {
        waiting.push(client.open("POST /v1/responses", &[("Content-Length", "9")], "{"));
        assert!(waiting.len() < 100);
    }
    assert_eq!(count(), 429);
    drop(waiting);
    eventually(|| count() == 200);
}

#[test]
fn the_switch_and_the_key_hold_for_the_next_run() {
    let Served { client, mut app, worker, stage } = Served::start();
    let choice = ModelChoice::Local(worker.model_file().display().to_string());
    app.run(Command::UseModel { choice, api_key: None });
    app.run(Command::SwitchServing { is_on: true, port: Some(0) });
    drop(app);

    let mut app = stage.app_spawning(worker.executable(), &[]);
    let serving: Serving =
        app.wait(|event| if let Event::Serving(serving) = event { serving.clone() } else { None });
    assert_eq!(serving.key(), client.key);
    let client = crate::served::Client { url: serving.url, ..client };
    assert!(TcpStream::connect(client.address()).is_ok());
    app.run(Command::SwitchServing { is_on: false, port: None });
    assert!(TcpStream::connect(client.address()).is_err());
    assert_eq!(stage.json("app-settings.json")["serve"]["on"], false);
}
