//! Running code, and the venv's upkeep.

use std::fs;

use levpro_tests::stdio_client::StdioClient;
use serde_json::{Value, json};

use crate::support::{Stage, python, shell, snapshot};

#[test]
fn code_gives_its_output_and_its_last_value() {
    let stage = Stage::new(&[("helper.py", "ANSWER = 42")]);
    let mut client = stage.sandbox();
    let cases = [
        ("17 * 23", "391"),
        ("print('а'); 'b'", "а\n'b'"),
        ("total = sum(range(5))", "total = 10"),
        ("```python\nprint(1)\n```", "1"),
        ("  x = 2\n  print(x)", "2"),
        ("import helper\nif __name__ == '__main__': print(helper.ANSWER)", "42"),
        ("import sys; print('careful', file=sys.stderr)", "stderr:\ncareful"),
        ("pass", "Exit status 0, with no output. Print a value to see it."),
    ];
    for (code, expected) in cases {
        assert_eq!(python(&mut client, code).ok(), expected);
    }
}

#[test]
fn a_failure_shows_the_line_and_says_what_to_do() {
    let stage = Stage::new(&[("sales.csv", "")]);
    let mut client = stage.sandbox();
    let cases = [
        (
            "x = 1\ny = x / 0",
            "(most recent call last):\n  File \"<code>\", line 2, in <module>\n    y = x / 0",
        ),
        ("raise SystemExit(3)", "Exit status 3."),
        ("from sklearn import svm", r#"install_library with {"name": "scikit-learn"}"#),
        ("open('/home/user/sales.csv')", "Closest existing paths: sales.csv"),
        ("input()", "Put the values in the code"),
    ];
    for (code, expected) in cases {
        python(&mut client, code).refused(expected);
    }
    client
        .call("execute", json!({"code": "1", "language": "cobol"}))
        .refused(r#"must be "python" or "shell""#);
}

#[test]
fn files_stay_in_the_sandbox_and_links_do_not() {
    let stage = Stage::new(&[("data/in.txt", "abc")]);
    let made = shell(&mut stage.sandbox(), "cat data/in.txt > out.txt; ln -s ../../secret.png leak.png");
    let uri = format!("file://{}/.sandbox/out.txt", stage.root.display());
    assert_eq!(made.content[1..], [json!({"type": "resource_link", "uri": uri, "name": "out.txt"})]);
    assert_eq!(made.ok(), "Files written (not undoable): .sandbox/out.txt");
    assert!(!stage.root.join(".sandbox/data").is_symlink());
    assert_eq!(shell(&mut stage.sandbox(), "cat out.txt .sandbox/out.txt").ok(), "abcabc");
}

#[test]
fn a_chat_with_no_project_works_in_its_sandbox_and_sees_no_other() {
    let mut stage = Stage::new(&[("../data/sandboxes/other/file", "secret")]);
    stage.root = stage.data.join("sandboxes/chat");
    let mut client = StdioClient::start(stage.sandbox_command().env("LEVPRO_SANDBOX_DIR", &stage.root));
    assert_eq!(shell(&mut client, "echo a > file").ok(), "Files written (not undoable): file");
    assert_eq!(stage.filesystem().call("read_text_file", json!({"path": "file"})).ok(), "a\n");
    shell(&mut client, "cat ../other/file").refused("Exit status 1");
}

#[test]
fn lint_finds_a_syntax_error_without_running_anything() {
    let stage = Stage::new(&[("bad.py", "x = 1\ndef f(:\n")]);
    let mut client = stage.sandbox();
    assert!(
        client.call("lint_errors", json!({"path": "bad.py"})).ok().starts_with("bad.py:2:7: SyntaxError")
    );
    assert!(
        client
            .call("lint_errors", json!({"code": "raise SystemExit(9)"}))
            .ok()
            .starts_with("No syntax errors")
    );
    client.call("lint_errors", json!({"path": "bda.py"})).refused("Closest existing paths: bad.py");
}

#[test]
fn status_creates_nothing_and_runs_no_venv() {
    let stage = Stage::new(&[]);
    assert!(stage.sandbox().call("env_status", json!({})).ok().contains("will be created"));
    assert_eq!(snapshot(&stage.root).len(), 0);

    // Even one that the user has activated.
    stage.write(".sandbox/.venv/pyvenv.cfg", "");
    stage.write(".sandbox/.venv/bin/python3", format!("#!/bin/sh\ntouch {}/ran", stage.root.display()));
    stage.set_mode(".sandbox/.venv/bin/python3", 0o755);
    stage.write(".sandbox/.venv/lib/python3.12/site-packages/demo-1.2.dist-info/METADATA", "");
    let path = format!("{}/.sandbox/.venv/bin:{}", stage.root.display(), std::env::var("PATH").unwrap());
    let status =
        StdioClient::start(stage.sandbox_command().env("PATH", path)).call("env_status", json!({})).ok();
    assert!(status.starts_with("Python 3") && status.contains("Packages: demo 1.2"), "{status}");
    assert!(!stage.root.join("ran").exists());
}

#[test]
fn a_missing_python_is_one_clear_message() {
    let stage = Stage::new(&[]);
    let mut client = StdioClient::start(stage.sandbox_command().env("PATH", &stage.root));
    python(&mut client, "1").refused("Python was not found, so no code can run. Install Python 3.9 or later");
    assert!(client.call("env_status", json!({})).ok().starts_with("Python was not found"));
}

/// A venv with a package `demo` and its command.
fn stage_with_package() -> Stage {
    const INSTALL: &str = "import os, pathlib, site, sys
packages = pathlib.Path(site.getsitepackages()[0])
(packages / 'demo.py').write_text('VALUE = 7')
(packages / 'demo-1.0.dist-info').mkdir()
(packages / 'demo-1.0.dist-info/REQUESTED').touch()
pathlib.Path('.venv/bin/demo').write_text(f'#!{sys.executable}\\nimport demo; print(demo.VALUE)')
os.chmod('.venv/bin/demo', 0o755)";
    let stage = Stage::new(&[]);
    python(&mut stage.sandbox(), INSTALL).ok();
    stage
}

fn restamp(stage: &Stage, key: &str, value: Value) {
    let mut stamp: Value = serde_json::from_str(&stage.read(".sandbox/.venv/levpro.json")).unwrap();
    stamp[key] = value;
    stage.write(".sandbox/.venv/levpro.json", stamp.to_string());
}

#[test]
fn a_moved_venv_or_interpreter_is_mended_with_its_packages() {
    let mut stage = stage_with_package();
    fs::rename(&stage.root, stage.base.join("moved")).unwrap();
    stage.root = stage.base.join("moved");
    assert_eq!(shell(&mut stage.sandbox(), "demo").ok(), "7");

    fs::remove_file(stage.root.join(".sandbox/.venv/bin/python")).unwrap();
    stage.link(".sandbox/.venv/bin/python", stage.base.join("uninstalled"));
    assert_eq!(shell(&mut stage.sandbox(), "demo").ok(), "7");
}

#[test]
fn after_a_python_upgrade_the_venv_is_rebuilt_and_the_lost_packages_named() {
    let stage = stage_with_package();
    restamp(&stage, "python_version", json!("3.8.1"));
    let mut client = stage.sandbox();
    let mended = python(&mut client, "1 + 1").ok();
    assert!(mended.starts_with("2\n") && mended.ends_with("Use install_library again for: demo"), "{mended}");
    assert_eq!(python(&mut client, "1 + 1").ok(), "2");

    restamp(&stage, "version", json!(2));
    python(&mut client, "1").refused("newer LevPro");
}

#[test]
fn only_a_well_known_package_is_suggested_for_a_missing_module() {
    let stage = Stage::new(&[("billing/invoice.py", ""), ("billing/yaml/load.py", "")]);
    let mut client = stage.sandbox();
    for (module, advice) in [
        ("invoice", "own billing/invoice.py"),
        ("yaml", "own billing/yaml"),
        ("fancy_tables", "not a well-known package"),
        ("docx", r#"install_library with {"name": "python-docx"}"#),
    ] {
        python(&mut client, &format!("import {module}")).refused(advice);
    }
}
