//! Commands that outlast their call. That takes ten seconds, so they are all started together.

use levpro_tests::stdio_client::{StdioClient, ToolResult};
use serde_json::{Value, json};

use crate::support::{Stage, assert_has, back_ends, resource};

const JOBS: &str = "levpro://jobs";
/// A child of the command's shell, which takes a moment to tidy up.
const TIDY: &str =
    "bash -c 'trap \"sleep 0.2; echo tidied; touch $0; exit\" INT TERM; while :; do sleep 0.1; done'";

fn commands() -> [String; 6] {
    [
        "read -r name; echo \"hello $name\"; cat".into(),
        "echo early; read -r; echo late; read -r".into(),
        format!("{TIDY} interrupted"),
        "trap '' TERM; sleep 600".into(),
        format!("{TIDY} closed"),
        "trap '' TERM; sleep 601".into(),
    ]
}

#[test]
fn jobs_take_input_and_signals_and_end_with_the_server() {
    std::thread::scope(|threads| {
        for back_end in back_ends(None) {
            threads.spawn(move || manage_jobs(back_end));
        }
    });
}

fn manage_jobs(back_end: &str) {
    let stage = Stage::new(&[]);
    let mut client = StdioClient::start(stage.code_command().env("LEVPRO_JAIL", back_end));
    client.request("resources/subscribe", json!({ "uri": JOBS }));
    let calls = commands().map(|command| {
        client.send("tools/call", json!({"name": "run_command", "arguments": {"command": command}}))
    });
    let results = calls.map(|call| ToolResult::from(client.result(call)).ok());
    assert!(
        results[1].starts_with("early\nStill running") && results[0].contains("write if it waits for input"),
        "{results:?}"
    );
    let [asking, talking, tidy, stubborn, ..] =
        results.map(|text| text.split("as job ").nth(1).unwrap()[..1].to_owned());

    client.receive(|message| {
        message["method"] == "notifications/resources/updated" && message["params"]["uri"] == JOBS
    });
    let running = resource(&mut client, JOBS);
    assert!(
        running
            .as_array()
            .unwrap()
            .iter()
            .any(|job| job["command"] == commands()[1] && job["output"] == "early"),
        "{running}"
    );

    let mut job = |id: &str, action: &str, text: Value| {
        client.call("job", json!({"id": id, "action": action, "text": text}))
    };
    assert!(job(&asking, "write", json!("Аня")).ok().starts_with("hello Аня\nStill running"));
    assert_eq!(job(&asking, "write", Value::Null).ok(), "Exit status 0.");
    job(&asking, "write", json!("more")).refused("takes no more input");
    assert!(job(&talking, "write", json!("")).ok().starts_with("late\nStill running"));
    job(&talking, "interrupt", Value::Null).refused("Exit status 130.");
    job(&tidy, "interrupt", Value::Null).refused("tidied");
    assert_eq!(job(&stubborn, "kill", Value::Null).ok(), "The job was stopped.");
    job("99", "read", Value::Null).refused("Give the id of a job");
    assert_has(&job("", "list", Value::Null).ok(), &format!("Job {stubborn} (stopped): trap"));
    assert_eq!(resource(&mut client, JOBS).as_array().unwrap().len(), 2);

    assert!(client.server.wait().unwrap().success());
    assert!(stage.root.join("closed").exists(), "a job was not asked to end before it was killed");
    stage.assert_no_process_is_left();
}

#[test]
fn a_client_of_the_newer_generation_can_subscribe_too() {
    const STATES: &str = "levpro://language-servers";
    let stage = Stage::new(&[("a.py", "")]);
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "0"},
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let mut client = StdioClient::spawn(stage.code_command().env_remove("LEVPRO_LANGUAGE_SERVERS"));
    assert_eq!(client.request("resources/list", json!({ "_meta": meta }))["resources"][0]["uri"], JOBS);
    client.send(
        "subscriptions/listen",
        json!({"notifications": {"resourceSubscriptions": [STATES]}, "_meta": meta}),
    );
    client.receive(|message| message["method"] == "notifications/subscriptions/acknowledged");
    client.request("tools/call", json!({"name": "outline", "arguments": {"path": "a.py"}, "_meta": meta}));
    client.receive(|message| {
        message["method"] == "notifications/resources/updated" && message["params"]["uri"] == STATES
    });
}
