//! Commands that end within their call, on each back end of the jail.

use std::io::Write;
use std::net::TcpListener;

use levpro_tests::stdio_client::StdioClient;
use serde_json::json;

use crate::support::{Stage, assert_has, back_ends, run};

fn in_every_jail(files: &[(&str, &str)], check: impl Fn(&Stage, &mut StdioClient, &str)) {
    for back_end in back_ends(None) {
        eprintln!("checking {back_end}");
        let stage = Stage::new(files);
        let mut command = stage.code_command();
        check(
            &stage,
            &mut StdioClient::start(command.env("LEVPRO_JAIL", back_end).env("HOST_TOKEN", "hush")),
            back_end,
        );
    }
}

/// On a busy machine a command may become a job.
fn run_to_its_end(client: &mut StdioClient, command: &str) -> String {
    let mut output = run(client, command).ok();
    while !output.ends_with("Exit status 0.") {
        output += &client.call("job", json!({"action": "read"})).ok();
    }
    output
}

#[test]
fn cargo_npm_and_pytest_run_the_projects_tests() {
    let files = [
        (
            "Cargo.toml",
            "[package]\nname = 'demo'\nedition = '2021'\n[lib]\npath = 'lib.rs'\n[dependencies]\nhex = '0.4'\n[workspace]",
        ),
        ("lib.rs", "#[test] fn encodes() { assert_eq!(hex::encode('a'.to_string()), \"61\"); }"),
        ("package.json", r#"{"scripts": {"test": "node --test memory.test.js"}}"#),
        (
            "memory.test.js",
            "require('node:test')('sees its memory', () => require('node:assert').ok(process.memoryUsage().rss))",
        ),
        ("test_sum.py", "def test_adds(tmp_path):\n    assert 1 + 1 == 2"),
    ];
    in_every_jail(&files, |_, client, _| {
        // The crate comes from the user's own downloads, with no network.
        assert_has(&run_to_its_end(client, "cargo test --lib"), "1 passed");
        assert_has(&run_to_its_end(client, "npm test"), "pass 1");
        assert_has(&run_to_its_end(client, "pytest"), "1 passed");
    });
}

#[test]
fn a_command_changes_the_project_and_sees_nothing_else_of_the_users() {
    let files = [("sub/a", "text"), (".git/config", "kept"), ("../data/key", "hush"), ("../secret", "hush")];
    in_every_jail(&files, |stage, client, back_end| {
        let copied =
            client.call("run_command", json!({"command": "cp a b; echo out; echo err >&2", "cwd": "sub"}));
        assert_eq!(
            (copied.ok().as_str(), stage.read("sub/b").as_str()),
            ("out\nerr\nExit status 0.", "text")
        );
        let seen = run(
            client,
            "cat ../secret ../data/key; echo > ../secret; grep -ah hush /proc/*/environ; env; exit 3",
        );
        seen.refused("Exit status 3.");
        assert!(seen.text.contains("PATH=") && !seen.text.contains("hush"), "{}", seen.text);
        assert_eq!(stage.read("../secret"), "hush");
        if back_end == "bwrap" {
            run(client, "echo > .git/config").refused("Ask the user to commit");
        }
        run(client, "true\nabsent").refused("line 2: absent: command not found");
        client.call("run_command", json!({"command": "ls", "cwd": ".."})).refused("outside the workspace");
    });
}

#[test]
fn toolchains_in_the_home_folder_are_shown_but_not_the_secrets_beside_them() {
    let secrets = [".cargo/credentials.toml", ".local/share/keyring", ".npmrc", ".ssh/id"];
    let stage =
        Stage::new(&[("../home/.local/bin/tool", "#!/bin/sh\necho ran"), ("../home/.cargo/bin/other", "")]);
    secrets.iter().for_each(|path| stage.write(&format!("../home/{path}"), "hush"));
    stage.set_mode("../home/.local/bin/tool", 0o755);
    let home = stage.base.join("home").display().to_string();
    for back_end in back_ends(None) {
        let mut command = stage.code_command();
        command.env("HOME", &home).env_remove("CARGO_HOME").env("LEVPRO_JAIL", back_end);
        command.env("PATH", format!("{home}:{home}/.local/bin:{home}/.cargo/bin:/usr/bin"));
        let reads = secrets.map(|path| format!("cat {home}/{path} 2>/dev/null")).join("; ");
        assert_eq!(
            run(&mut StdioClient::start(&mut command), &format!("{reads}; tool")).ok(),
            "ran\nExit status 0."
        );
    }
}

#[test]
fn only_a_command_that_asks_has_the_network_even_in_a_named_shell() {
    in_every_jail(&[], |_, client, _| {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let command = format!("cat < /dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port());
        std::thread::spawn(move || {
            listener.incoming().flatten().for_each(|mut stream| stream.write_all(b"hello").unwrap())
        });
        let mut connect = |network| {
            client.call("run_command", json!({"command": command, "network": network, "shell": "a"}))
        };
        assert_eq!(connect(true).ok(), "hello\nExit status 0.");
        connect(false).refused("Exit status 1.");
    });
}

#[test]
fn a_named_shell_keeps_its_state_and_shares_it_with_no_other() {
    in_every_jail(&[("with space/a", "")], |_, client, _| {
        let mut in_shell =
            |shell, command| client.call("run_command", json!({"command": command, "shell": shell}));
        in_shell("a", "cd 'with space'; export A=$'я\\n1'; B=(x y); f() { echo \"f$1\"; }; alias g='echo g'; unset PAGER").ok();
        in_shell("a", "set -eu; C=3; false; C=4").refused("Exit status 1.");
        let show = "ls; printenv A; echo ${B[1]} $C ${PAGER-none}; f 1; g";
        assert_eq!(in_shell("a", show).ok(), "a\nя\n1\ny 3 none\nf1\ng\nExit status 0.");
        for other in ["b", ""] {
            assert_eq!(in_shell(other, "ls; echo $A$C").ok(), "with space\nExit status 0.");
        }
    });
}

#[test]
fn a_runaway_command_ends_with_a_clear_result_and_leaves_no_process() {
    in_every_jail(&[], |stage, client, _| {
        let flood = run(client, "yes");
        flood.refused("Stopped for too much output");
        assert!(flood.text.len() < 13_000 && flood.text.contains("bytes left out"));
        client
            .call("run_command", json!({"command": "sleep 600", "timeout_s": 1}))
            .refused("stopped after 1 s");
        assert_has(
            &run(client, "sleep 600 & setsid sleep 600 & echo started").ok(),
            "Background processes end",
        );
        stage.assert_no_process_is_left();
    });
}

#[test]
fn output_is_reported_as_it_comes_and_cancelling_stops_the_command() {
    in_every_jail(&[], |stage, client, _| {
        let arguments = json!({"command": "echo first; sleep 600"});
        let id = client.send(
            "tools/call",
            json!({"name": "run_command", "arguments": arguments, "_meta": {"progressToken": "p"}}),
        );
        assert_eq!(
            client.receive(|message| message["params"]["progressToken"] == "p")["params"]["message"],
            "first"
        );
        client.notify("notifications/cancelled", json!({ "requestId": id }));
        stage.assert_no_process_is_left();
        assert_eq!(client.call("job", json!({"action": "list"})).ok(), "There are no jobs.");
    });
}
