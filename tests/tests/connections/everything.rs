//! The protocol's own reference server, over each of its transports.

use std::net::TcpStream;
use std::process::{Command as Process, Stdio};

use levpro_catalog::join_words;
use levpro_runtime::{Answer, AttachmentSource, Command, Event, Material, ResourceOverview, TurnEvent};
use levpro_tests::{Reply, has_own_network, test_cache};
use serde_json::json;

use crate::support::{App, Stage, eventually};
use crate::with_peers::{form, said};

/// Free, as the network is the test's own.
const PORT: u16 = 3001;

fn script() -> String {
    test_cache("peers/connections/node_modules/@modelcontextprotocol/server-everything/dist/index.js")
        .display()
        .to_string()
}

fn material(app: &mut App, command: Command) -> Material {
    app.execute(command).unwrap()
}

fn exercise(target: &str) {
    let stage = Stage::new();
    let mut app = stage.app();
    let id = app.add(form("all", target));
    assert!(said(&app.call(&stage, &id, "get-sum", json!({ "a": 19, "b": 23 }))).contains("42"));
    assert!(
        said(&app.call(&stage, &id, "get-structured-content", json!({ "location": "Chicago" })))
            .contains("humidity")
    );
    let pictured = app.call(&stage, &id, "get-tiny-image", json!({}));
    assert_eq!(pictured.calls().next().unwrap().result.as_ref().unwrap().images[0].mime_type, "image/png");

    app.call(&stage, &id, "trigger-long-running-operation", json!({ "duration": 0.3, "steps": 3 }));
    let progress = app.seen.iter().filter_map(|event| match event {
        Event::Turn { event: TurnEvent::CallProgress { progress, .. }, .. } => Some(progress.done),
        _ => None,
    });
    assert_eq!(progress.collect::<Vec<_>>(), [1.0, 2.0, 3.0]);

    stage.script_call("mcp_all_trigger-elicitation-request", json!({}));
    app.start_with(&[&id]);
    let call = app.question().call;
    app.send(Command::Answer { call, answer: Answer::Accept([("name".into(), "Ada Byron".into())].into()) });
    assert!(said(&app.finish()).contains("Name: Ada Byron"));

    let resources: Vec<ResourceOverview> = app.execute(Command::ListResources(id.clone())).unwrap();
    assert!(resources.iter().any(|resource| resource.is_template));
    let uri = resources[0].uri.clone();
    let read = material(&mut app, Command::ReadResource { server: id.clone(), uri: uri.clone() });
    assert!(
        matches!(&read.attachments[..], [AttachmentSource::Bytes { name, bytes }] if *name == uri && bytes.starts_with(b"# "))
    );
    let arguments = [("city".into(), "Oslo".into())].into();
    assert!(
        material(&mut app, Command::GetPrompt { server: id, name: "args-prompt".into(), arguments })
            .text
            .contains("Oslo")
    );

    stage.model.reply(Reply::text("Cold."));
    let ran = stage.ask(&["--resource", &format!("all:{uri}"), "/all:args-prompt", "Tromsø"]);
    let message = stage.messages().pop().unwrap();
    assert!(ran.status == 0 && message.contains("weather in Tromsø") && message.contains(&uri), "{message}");
}

/// The server listens on every interface.
fn exercise_over_http(test: &str, mode: &str, path: &str) {
    if !has_own_network(test) {
        return;
    }
    let mut server = Process::new("node");
    let mut server =
        server.args([&script(), mode]).env("PORT", PORT.to_string()).stdout(Stdio::null()).spawn().unwrap();
    eventually(|| TcpStream::connect(("127.0.0.1", PORT)).is_ok());
    exercise(&format!("http://127.0.0.1:{PORT}/{path}"));
    server.kill().and_then(|()| server.wait()).unwrap();
}

#[test]
fn over_stdio() {
    exercise(&join_words(&["node".to_owned(), script()]));
}

#[test]
fn over_streamable_http() {
    exercise_over_http("everything::over_streamable_http", "streamableHttp", "mcp");
}

#[test]
fn over_sse() {
    exercise_over_http("everything::over_sse", "sse", "sse");
}
