//! `levpro serve` and `levpro ask` as processes, on real weights.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command};

use levpro_tests::test_cache;
use serde_json::{Value, json};

use crate::served::{Client, asking};
use crate::support::{Ran, Stage, eventually};

const TINY: &str = "SmolLM2-135M-Instruct-Q8_0";

/// It is killed when it is dropped.
struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn model(name: &str) -> String {
    test_cache(&format!("home/models/{name}.gguf")).display().to_string()
}

fn serve(stage: &Stage, name: &str) -> (Server, Client) {
    let mut command = stage.command(&["serve", "--port", "0", "--model", &model(name)]);
    let mut server = Server(command.env("LEVPRO_SERVE_KEY", "secret").spawn().unwrap());
    let url = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (server, Client { url, key: "secret".into() })
}

/// How many of the stage's processes run this subcommand.
fn running(stage: &Stage, subcommand: &str) -> usize {
    let home = format!("HOME={}\0", stage.home.display());
    let holds = |process: &fs::DirEntry, part, text: &str| {
        fs::read(process.path().join(part)).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(text))
    };
    let all = fs::read_dir("/proc").unwrap().flatten();
    all.filter(|process| {
        holds(process, "environ", &home) && holds(process, "cmdline", &format!("\0{subcommand}\0"))
    })
    .count()
}

/// No grammar lets it end before the context does.
fn endless() -> String {
    let items = json!({ "type": "array", "minItems": 200, "items": { "const": "one two three" } });
    let schema = json!({ "type": "array", "minItems": 200, "items": items });
    asking("Count.", json!({ "stream": true, "response_format": { "type": "json_schema", "json_schema": { "schema": schema } } })).to_string()
}

fn ask(stage: &Stage, arguments: &[&str]) -> Ran {
    // A planner only ever answers, whatever so small a model makes of the message.
    let ran = stage.levpro(
        &[
            &[
                "ask",
                "--json",
                "--agent",
                "planner",
                "--servers",
                "none",
                "--max-tokens",
                "4",
                "--model",
                &model(TINY),
            ],
            arguments,
        ]
        .concat(),
    );
    assert_eq!(ran.status, 0, "{ran:#?}");
    ran
}

#[test]
fn the_official_sdks_pass_on_every_route() {
    let stage = Stage::new();
    let embedder = fs::read_dir(test_cache("home/models"))
        .unwrap()
        .flatten()
        .find(|file| file.file_name().to_string_lossy().contains("embedding"))
        .unwrap();
    fs::create_dir_all(stage.data.join("models")).unwrap();
    std::os::unix::fs::symlink(embedder.path(), stage.data.join("models").join(embedder.file_name()))
        .unwrap();
    let (_server, client) = serve(&stage, "SmolLM3-3B-Q4_0");
    let mut python = Command::new(test_cache("peers/sdks").join("bin/python"));
    python.args([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/clients/sdks.py"), &client.url, &client.key]);
    let ran = Ran::of(python.env("NO_PROXY", "127.0.0.1"));
    assert_eq!(ran.status, 0, "{}", ran.err);
}

#[test]
fn the_user_goes_before_a_guest_on_one_worker_which_ends_with_its_last_user() {
    let stage = Stage::new();
    let (server, client) = serve(&stage, TINY);
    let mut guest =
        BufReader::new(client.open("POST /v1/chat/completions", &[], &endless())).lines().map(Result::unwrap);
    guest.find(|line| line.contains("two")).unwrap();

    let first = ask(&stage, &["Good morning"]);
    let second = ask(&stage, &["--chat", &first.chat(), "And good night"]).event("done");
    assert!(second["reused_tokens"].as_u64() >= first.event("done")["prompt_tokens"].as_u64(), "{second}");
    assert_eq!(running(&stage, "worker"), 1);
    // The guest is paused and not stopped. Once it leaves, the next one is served.
    assert!(guest.by_ref().filter(|line| line.contains("two")).nth(40).is_some());
    drop(guest);
    assert_eq!(client.post("chat/completions", &asking("Hi", json!({ "max_tokens": 1 }))).status, 200);

    drop(server);
    eventually(|| running(&stage, "worker") + running(&stage, "broker") == 0);
    ask(&stage, &["Hello"]);
    assert_eq!(running(&stage, "worker"), 0);
}

#[test]
fn a_reply_outlives_the_process_that_loaded_the_model() {
    let stage = Stage::new();
    let ((first, early), (_second, late)) = (serve(&stage, TINY), serve(&stage, TINY));
    assert_eq!(early.post("messages/count_tokens", &asking("Hi", json!({}))).status, 200);
    let mut words = BufReader::new(late.open("POST /v1/chat/completions", &[], &endless()))
        .lines()
        .map(Result::unwrap)
        .filter(|line| line.contains("two"));
    words.next().unwrap();
    drop(first);
    assert!(words.nth(40).is_some());
    assert_eq!(running(&stage, "worker"), 1);
}

#[test]
fn a_guest_s_prefix_is_reused_after_a_restart() {
    let stage = Stage::new();
    let usage = |question: &str| -> Value {
        let (server, client) = serve(&stage, TINY);
        let request =
            asking(question, json!({ "system": "Answer in one word. ".repeat(40), "max_tokens": 2 }));
        let usage = client.post("messages", &request).json()["usage"].clone();
        drop(server);
        eventually(|| running(&stage, "worker") == 0);
        usage
    };
    let (cold, warm) = (usage("What is red?"), usage("What is blue?"));
    assert!(
        cold["cache_read_input_tokens"] == 0 && warm["input_tokens"].as_u64() < Some(20),
        "{cold} {warm}"
    );
}
