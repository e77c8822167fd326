//! The files that the host keeps.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use levpro_tests::{Reply, levpro_path};
use serde_json::json;

use crate::support::{Ran, Stage, read};

#[test]
fn the_first_command_makes_a_private_folder_with_the_cores_files() {
    let stage = Stage::new();
    fs::remove_dir(&stage.data).unwrap();
    assert_eq!(stage.levpro(&["grants", "add", "code-sandbox"]).status, 0);
    let mode = |name| stage.data.join(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(""), 0o700);
    for name in
        ["mcp.json", "config.yaml", "app-settings.json", "mcp-catalog.json", "prompts/mcp.md", "chats.db"]
    {
        assert_eq!(mode(name), 0o600, "{name}");
    }
    let entry = &stage.json("mcp.json")["mcpServers"]["filesystem"];
    assert_eq!((&entry["command"], &entry["requires_approval"]), (&json!(levpro_path()), &json!(false)));
}

#[test]
fn mcp_json_keeps_describing_the_latest_turn_while_other_commands_run() {
    let stage = Stage::new();
    stage.folder("a", &[]);
    stage.model.route("code-sandbox").reply(Reply::text("4"));
    stage.ask(&["--workspace", "a", "2 + 2"]);
    let after_turn = read(stage.data.join("mcp.json"));
    stage.levpro(&["chats", "list"]);
    assert_eq!((read(stage.data.join("mcp.json")), stage.enabled_servers().len()), (after_turn, 2));
}

#[test]
fn unknown_settings_survive_a_save() {
    let stage = Stage::new();
    fs::write(
        stage.data.join("app-settings.json"),
        "\u{feff}{\r\n\"later\": [1], \"theme\": \"dark\", \"context7ApiKey\": \"k\"}",
    )
    .unwrap();
    stage.levpro(&["grants", "add", "code-sandbox"]);
    let saved = stage.json("app-settings.json");
    assert_eq!(
        [&saved["later"], &saved["theme"], &saved["context7ApiKey"]],
        [&json!([1]), &json!("dark"), &json!("k")]
    );
    assert!(saved["grants"]["code-sandbox"].is_string());
}

#[test]
fn damaged_settings_are_set_aside_and_newer_data_is_left_alone() {
    let stage = Stage::new();
    let settings = stage.data.join("app-settings.json");
    fs::write(&settings, "{\"context7ApiKey\": \"k").unwrap();
    let ran = stage.levpro(&["grants", "list"]);
    assert!(ran.status == 0 && ran.err.contains("app-settings.broken-1.json"), "{ran:?}");
    assert_eq!(read(stage.data.join("app-settings.broken-1.json")), "{\"context7ApiKey\": \"k");

    fs::write(&settings, "{\"version\": 2}").unwrap();
    let ran = stage.levpro(&["grants", "add", "code-sandbox"]);
    assert!(ran.status == 1 && ran.err.contains("newer"), "{ran:?}");
    assert_eq!(read(&settings), "{\"version\": 2}");

    // Bytes 60 to 63 of an SQLite file hold its user_version.
    fs::remove_file(&settings).unwrap();
    let mut database = fs::read(stage.data.join("chats.db")).unwrap();
    database[63] = 99;
    fs::write(stage.data.join("chats.db"), database).unwrap();
    assert!(stage.levpro(&["chats", "list"]).err.contains("newer"));
}

#[test]
fn commands_that_run_at_once_in_a_new_data_folder_lose_nothing() {
    let stage = Stage::with_context7();
    let mut commands: Vec<_> = (0..4).map(|number| stage.ask_command(&[&format!("Task {number}")])).collect();
    commands.extend(["code-sandbox", "context7"].map(|server| stage.command(&["grants", "add", server])));
    for _ in 0..4 {
        stage.model.reply(Reply::text("Fine."));
    }
    for child in commands.iter_mut().map(|command| command.spawn().unwrap()).collect::<Vec<_>>() {
        let ran = Ran::from(child.wait_with_output().unwrap());
        assert_eq!(ran.status, 0, "{ran:?}");
    }
    assert_eq!(stage.levpro(&["chats", "list"]).out.lines().count(), 4);
    assert_eq!(stage.levpro(&["grants", "list"]).out, "code-sandbox\ncontext7\n");
}
