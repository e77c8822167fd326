//! Each thing that can be missing or broken gives one message, with its remedy.

use std::fs;
use std::io::Read;

use levpro_tests::{Reply, test_cache};
use serde_json::json;

use crate::support::{Ran, Stage};

#[track_caller]
fn check(ran: &Ran, cause: &str, remedy: &str) {
    assert_eq!((ran.status, ran.err.lines().count()), (1, 1), "{ran:#?}");
    assert!(ran.err.contains(cause) && ran.err.contains(remedy), "{ran:#?}");
}

#[test]
fn no_model() {
    let stage = Stage::new();
    check(&stage.levpro(&["ask", "Hi"]), "No model", "levpro setup");
    check(
        &stage.levpro(&["ask", "--model", "gemma-4-e2b", "Hi"]),
        "not downloaded",
        "levpro models pull gemma-4-e2b",
    );
    assert_eq!(stage.levpro(&["ask", "--json", "Hi"]).event("error")["type"], "error");
    assert_eq!(stage.levpro(&["chats", "list"]).out, "");
    let doctor = stage.levpro(&["doctor"]);
    assert!(
        doctor.status == 1 && doctor.out.contains("levpro setup") && doctor.out.contains("protection"),
        "{doctor:#?}"
    );
}

#[test]
fn a_truncated_or_foreign_model_file() {
    let stage = Stage::new();
    let whole = fs::File::open(test_cache("home/models/SmolLM2-135M-Instruct-Q8_0.gguf")).unwrap();
    std::io::copy(&mut whole.take(20 << 20), &mut fs::File::create(stage.home.join("cut.gguf")).unwrap())
        .unwrap();
    fs::write(stage.home.join("page.gguf"), "<html>Not found</html>").unwrap();
    check(&stage.levpro(&["ask", "--model", "cut.gguf", "Hi"]), "truncated", "download it again");
    check(&stage.levpro(&["models", "use", "cut.gguf"]), "truncated", "download it again");
    check(&stage.levpro(&["route", "--model", "page.gguf", "Hi"]), "not a GGUF", "levpro setup");
}

#[test]
fn a_missing_folder_file_chat_or_server() {
    let stage = Stage::new();
    check(&stage.ask(&["--workspace", "gone", "Hi"]), "gone does not exist", "Check the path");
    check(&stage.ask(&["--attach", "gone.txt", "Hi"]), "gone.txt", "Check the path");
    check(&stage.ask(&["--chat", "../..", "Hi"]), "no chat", "levpro chats list");
    check(&stage.ask(&["--servers", "sandbox", "Hi"]), "no server", "levpro servers list");

    let folder = stage.folder("a", &[]);
    stage.model.reply(Reply::text("Hello."));
    let chat = stage.ask(&["--workspace", "a", "Hi"]).chat();
    fs::remove_dir(&folder).unwrap();
    check(&stage.ask(&["--chat", &chat, "Hi"]), "does not exist", "has moved");
    assert!(!folder.exists());
    assert_eq!(stage.levpro(&["projects", "remove", "a"]).status, 0);
}

#[test]
fn a_dead_or_refusing_endpoint() {
    let stage = Stage::new();
    // Bound but not listening, so the port refuses connections and nothing else can take it.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let dead = format!("http://{}/v1", socket.local_addr().unwrap());
    check(&stage.levpro(&["ask", "--endpoint", &dead, "Hi"]), "cannot be reached", "server runs");
    check(
        &stage.levpro(&["ask", "--endpoint", &dead, "--model", "m", "Hi"]),
        "cannot be reached",
        "server runs",
    );
    check(&stage.levpro(&["ask", "--endpoint", "localhost", "Hi"]), "must be an http", "such as");

    stage.model.route_with(Reply::failure(401, "bad key")).reply(Reply::failure(401, "bad key"));
    check(&stage.levpro(&["ask", "--endpoint", stage.model.url(), "Hi"]), "bad key", "LEVPRO_API_KEY");
}

#[test]
fn a_missing_node_or_python_costs_its_server_and_not_the_turn() {
    let stage = Stage::with_context7();
    let no_programs = stage.folder("empty", &[]);
    stage.model.route("context7").reply(Reply::text("From memory."));
    let ran = Ran::of(stage.ask_command(&["How do I use React?"]).env("PATH", &no_programs));
    let notice = ran.event("notice")["message"].to_string();
    assert!(notice.contains("Node") && notice.contains("Install it"), "{notice}");
    assert_eq!((ran.status, ran.answer()), (0, "From memory.".to_owned()));

    stage.model.route("code-sandbox");
    stage.script_call("mcp_code-sandbox_execute", json!({ "code": "2 + 2" }));
    let ran = Ran::of(stage.ask_command(&["--allow", "code-sandbox", "Add"]).env("PATH", &no_programs));
    let result = ran.event("tool_result")["text"].to_string();
    assert!(result.contains("Python was not found") && result.contains("Install Python"), "{result}");
}
