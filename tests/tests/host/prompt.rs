//! What the model is sent.

use std::fs;

use levpro_runtime::{Command, Preferences};
use levpro_tests::Reply;
use serde_json::json;

use crate::support::{Stage, read};

#[test]
fn the_prompt_is_the_system_text_then_the_tool_rules_then_the_users_instructions() {
    let stage = Stage::with_context7();
    let folder =
        stage.folder("a", &[("instructions.md", "Answer in verse."), ("AGENTS.md", "Answer in prose.")]);
    let mut app = stage.app();
    app.run(Command::SetPreferences(Preferences {
        instructions: "Call me Sam.".into(),
        ..Preferences::default()
    }));
    stage.model.route("code-sandbox, context7").reply(Reply::text("Hello."));
    app.ask(Some(&folder), "Hi");

    let prompts = stage.data.join("prompts");
    let files = [
        prompts.join("assistant.md"),
        prompts.join("mcp.md"),
        prompts.join("user.md"),
        folder.join("instructions.md"),
    ];
    assert_eq!(stage.messages()[0], files.each_ref().map(|file| read(file).trim().to_owned()).join("\n\n"));
    assert!(stage.messages()[0].ends_with("Call me Sam.\n\nAnswer in verse."));

    let listed: String = files.iter().map(|file| format!("    - {}\n", file.display())).collect();
    let config = read(stage.data.join("config.yaml"));
    assert!(config.contains(&format!("  assistant:\n    prompt_files:\n{listed}")), "{config}");
    assert!(
        config.contains(&format!("mcp:\n  external_path: {}\n", stage.data.join("mcp.json").display())),
        "{config}"
    );
}

#[test]
fn the_rules_name_only_tools_that_can_be_called() {
    let stage = Stage::new();
    stage.model.reply(Reply::text("Hello."));
    stage.ask(&["Hi"]);
    let system = stage.messages().remove(0);
    let named: Vec<_> = system.split(['|', '\n', ' ']).filter(|word| word.starts_with("mcp_")).collect();
    assert!(
        !named.is_empty() && named.iter().all(|name| stage.declared_tools().contains(&name.to_string())),
        "{system}"
    );
}

#[test]
fn agents_md_serves_when_there_is_no_instructions_md_however_it_was_saved() {
    let stage = Stage::new();
    let folder = stage.folder("a", &[]);
    let utf16: Vec<u8> =
        "\u{feff}Пиши кратко.\r\nБез шуток.".encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(folder.join("AGENTS.md"), utf16).unwrap();
    stage.model.reply(Reply::text("Да."));
    stage.ask(&["--workspace", "a", "Привет"]);
    assert!(stage.messages()[0].ends_with("\n\nПиши кратко.\nБез шуток."));
}

#[test]
fn instructions_that_link_out_of_the_workspace_are_not_read() {
    let stage = Stage::new();
    let (folder, private) = (stage.folder("a", &[]), stage.folder("private", &[("diary", "my secret")]));
    std::os::unix::fs::symlink(private.join("diary"), folder.join("instructions.md")).unwrap();
    stage.model.reply(Reply::text("Hello."));
    let ran = stage.ask(&["--workspace", "a", "Hi"]);
    assert!(!stage.model.last_request().to_string().contains("my secret"));
    assert!(ran.event("notice")["message"].as_str().unwrap().contains("instructions"));
}

#[test]
fn a_chats_prompt_only_grows_and_its_start_is_the_same_in_every_folder_and_on_every_day() {
    let stage = Stage::new();
    let (a, b) = (stage.folder("a", &[("x", "1")]), stage.folder("b", &[]));
    let mut app = stage.app();
    stage.script_call("mcp_filesystem_read_text_file", json!({ "path": "x" }));
    let (chat, _) = app.ask(Some(&a), "Read x");
    app.clock.advance(48 * 3600);
    stage.model.reply(Reply::text("Welcome.")).reply(Reply::text("Hello."));
    app.ask_in(&chat, "Thanks");
    assert!(stage.messages()[1].contains("2030-06-0") && stage.messages()[5].contains("2030-06-0"));
    app.ask(Some(&b), "Hi");

    let requests = stage.model.requests();
    let messages = |index: usize| requests[index]["messages"].as_array().unwrap();
    assert!(messages(1).starts_with(messages(0)) && messages(2).starts_with(messages(1)));
    assert_eq!((&messages(3)[0], &requests[3]["tools"]), (&messages(0)[0], &requests[0]["tools"]));
}

#[test]
fn the_model_is_offered_the_twelve_allowed_file_tools_and_cannot_call_the_thirteenth() {
    let stage = Stage::new();
    stage.script_call("mcp_filesystem_list_allowed_directories", json!({}));
    let ran = stage.ask(&["Where am I?"]);
    let allowed = stage.json("mcp.json")["mcpServers"]["filesystem"]["allowed_tools"].clone();
    let expected: Vec<_> = allowed
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| format!("mcp_filesystem_{}", tool.as_str().unwrap()))
        .collect();
    assert_eq!((stage.declared_tools(), expected.len()), (expected, 12));
    assert_eq!(ran.event("tool_result")["is_error"], true);
}

#[test]
fn the_planner_gets_no_tool_rules_and_cannot_write() {
    let stage = Stage::new();
    let folder = stage.folder("a", &[("old.txt", "old")]);
    let edits = json!([{ "oldText": "old", "newText": "new" }]);
    let attempts = Reply::call("mcp_filesystem_write_file", json!({ "path": "new.txt", "content": "x" }))
        .and_call("mcp_filesystem_edit_file", json!({ "path": "old.txt", "edits": edits }))
        .and_call("mcp_filesystem_create_directory", json!({ "path": "new" }))
        .and_call("mcp_filesystem_move_file", json!({ "source": "old.txt", "destination": "new.txt" }))
        .and_call("mcp_code-sandbox_execute", json!({ "code": "open('x', 'w')" }))
        .and_call("mcp_filesystem_read_text_file", json!({ "path": "old.txt" }));
    stage.model.reply(attempts).reply(Reply::text("1. Edit it."));
    let ran = stage.ask(&["--workspace", "a", "--agent", "planner", "--allow", "code-sandbox", "Plan it"]);

    let results = ran.events().into_iter().filter(|event| event["type"] == "tool_result");
    assert_eq!(
        results.map(|result| result["is_error"] == true).collect::<Vec<_>>(),
        [true, true, true, true, true, false]
    );
    assert_eq!((fs::read_dir(&folder).unwrap().count(), read(folder.join("old.txt"))), (1, "old".to_owned()));
    assert_eq!(stage.declared_tools().len(), 8);
    assert_eq!(stage.messages()[0], read(stage.data.join("prompts/planner.md")).trim());
}
