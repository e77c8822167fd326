//! What scripts rely on: events, streams and exit statuses.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};

use levpro_tests::Reply;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::support::{Ran, Stage, eventually, processes};

fn piped(mut command: Command, input: &str) -> Ran {
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap().into()
}

/// Starts a turn whose reply never ends, and returns once its first word is out.
fn streaming(stage: &Stage) -> (Child, impl Read + use<>) {
    stage.folder("a", &[]);
    stage.model.reply(Reply::text("Once").held_until(&CancellationToken::new()));
    let mut child = stage.ask_command(&["--workspace", "a", "Tell a story"]).spawn().unwrap();
    let mut out = BufReader::new(child.stdout.take().unwrap());
    (&mut out).lines().find(|line| line.as_ref().unwrap().contains("Once")).unwrap().unwrap();
    (child, out)
}

#[test]
fn json_events_have_their_promised_order_and_fields() {
    let stage = Stage::new();
    let call = Reply::call("mcp_code-sandbox_execute", json!({ "code": "6 * 7" })).after_thinking("Hm.");
    stage.model.route("code-sandbox").reply(call).reply(Reply::text("Sorry."));
    let ran = stage.ask(&["Multiply"]);

    let fields = |event: &Value| {
        let names: Vec<_> = event.as_object().unwrap().keys().skip(1).cloned().collect();
        format!("{}: {}", event["type"].as_str().unwrap(), names.join(" "))
    };
    let expected = [
        "chat: id",
        "route: servers cached ms",
        "reasoning: delta",
        "tool_call: id server tool arguments",
        "approval: id decision",
        "tool_result: id is_error text files",
        "text: delta",
        "done: reason prompt_tokens reused_tokens output_tokens first_token_ms tokens_per_second",
    ];
    assert_eq!(ran.events().iter().map(fields).collect::<Vec<_>>(), expected);
    assert_eq!((ran.status, &ran.event("approval")["decision"]), (3, &json!("denied")));
    assert_eq!(ran.event("tool_call")["id"], ran.event("tool_result")["id"]);
    assert!(ran.err.contains("--allow code-sandbox"));
}

#[test]
fn the_answer_alone_goes_to_standard_output_and_allow_lasts_for_one_run() {
    let stage = Stage::new();
    stage.script_code("echo 42");
    let ran = stage.levpro(&["ask", "--endpoint", stage.model.url(), "--allow", "code-sandbox", "Multiply"]);
    assert_eq!((ran.status, ran.out.as_str()), (0, "Done.\n"));
    assert!(ran.err.contains("code-sandbox execute"));
    assert_eq!(stage.levpro(&["grants", "list"]).out, "");
}

#[test]
fn piped_input_and_files_are_attached_and_options_reach_the_endpoint() {
    let stage = Stage::new();
    stage.folder("a", &[("x.csv", "a,b")]);
    stage.model.reply(Reply::text("Fine."));
    let mut command = stage.ask_command(&[
        "--attach",
        "a/x.csv",
        "--model",
        "m",
        "--max-tokens",
        "9",
        "--temperature",
        "0.7",
        "Compare",
    ]);
    command.env("LEVPRO_API_KEY", "sk-123456");
    piped(command, "from a pipe");
    let (request, message) = (stage.model.last_request(), &stage.messages()[1]);
    assert!(message.contains("a,b") && message.contains("from a pipe") && message.ends_with("Compare"));
    assert_eq!(
        [&request["model"], &request["max_tokens"], &request["temperature"]],
        [&json!("m"), &json!(9), &json!(0.7)]
    );
    assert_eq!(stage.model.authorization().as_deref(), Some("Bearer sk-123456"));
}

#[test]
fn a_saved_key_is_sent_to_its_own_endpoint_only() {
    let (stage, other) = (Stage::new(), levpro_tests::ScriptedModel::start());
    Ran::of(
        stage.command(&["models", "use", "--endpoint", stage.model.url()]).env("LEVPRO_API_KEY", "sk-123456"),
    );
    stage.levpro(&["route", "One"]);
    stage.levpro(&["route", "--endpoint", other.url(), "Two"]);
    assert_eq!(stage.model.authorization().as_deref(), Some("Bearer sk-123456"));
    assert_eq!((other.routing_requests().len(), other.authorization()), (1, None));
}

#[test]
fn route_reads_a_task_a_line() {
    let stage = Stage::new();
    stage.model.route("none").route("I would pick code-sandbox.");
    let ran =
        piped(stage.command(&["route", "--endpoint", stage.model.url(), "-"]), "\u{feff}Hi\r\n\r\n2 + 2\r\n");
    assert_eq!(ran.out, "none\ncode-sandbox\n");
}

#[test]
fn bad_usage_exits_with_2() {
    let stage = Stage::new();
    for arguments in
        [&["ask"][..], &["ask", "--temperature", "hot", "Hi"], &["ask", "--agent", "boss", "Hi"], &["chats"]]
    {
        assert_eq!(stage.levpro(arguments).status, 2, "{arguments:?}");
    }
}

#[test]
fn an_interrupt_exits_with_130_and_keeps_the_reply() {
    let stage = Stage::new();
    let (mut child, mut out) = streaming(&stage);
    Command::new("sh").args(["-c", "kill -INT $0", &child.id().to_string()]).status().unwrap();
    let mut rest = String::new();
    out.read_to_string(&mut rest).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(rest.contains(r#""reason":"cancelled""#), "{rest}");
    assert_eq!(stage.levpro(&["chats", "search", "Once"]).out.lines().count(), 1);
}

#[test]
fn killing_the_host_leaves_no_server_and_keeps_the_message() {
    let stage = Stage::new();
    let (mut child, _out) = streaming(&stage);
    assert_eq!(processes("filesystem", &stage.home.join("a")).len(), 1);
    child.kill().unwrap();
    child.wait().unwrap();
    eventually(|| processes("filesystem", &stage.home.join("a")).is_empty());
    assert!(stage.levpro(&["chats", "list"]).out.contains("Tell a story"));
}
