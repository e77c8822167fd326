//! A sandbox lasts as long as its owner.

use std::fs;

use levpro_runtime::Command;

use crate::support::{Stage, eventually, processes, read, results};

fn granted() -> Stage {
    let stage = Stage::new();
    assert_eq!(stage.levpro(&["grants", "add", "code-sandbox"]).status, 0);
    stage
}

#[test]
fn a_projects_sandbox_survives_restarts_and_its_chats_and_goes_with_the_project() {
    let stage = granted();
    let folder = stage.folder("a", &[("mine.txt", "mine")]);
    let mut app = stage.app();
    stage.script_code("echo kept > .sandbox/made.txt");
    let (chat, _) = app.ask(Some(&folder), "Make a file");
    app.run(Command::DeleteChat(chat));
    drop(app);

    let mut app = stage.app();
    stage.script_code("cat made.txt");
    assert_eq!(results(&app.ask(Some(&folder), "Read it").1)[0].1, "kept");

    app.run(Command::RemoveProject(folder.clone()));
    let left: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(left, ["mine.txt"]);
    assert_eq!(stage.levpro(&["chats", "list"]).out + &stage.levpro(&["projects", "list"]).out, "");
    eventually(|| processes("code-sandbox", &folder).is_empty());
}

#[test]
fn a_chat_with_no_project_works_in_its_own_sandbox_which_goes_with_it() {
    let stage = granted();
    stage.script_code("echo kept > made.txt; mkdir locked; touch locked/x; chmod 0 locked");
    let chat = stage.ask(&["Make a file"]).chat();
    let sandbox = stage.data.join("sandboxes").join(&chat);
    assert_eq!(stage.json("mcp.json")["mcpServers"]["filesystem"]["args"][2], sandbox.to_str().unwrap());

    stage.script_call("mcp_filesystem_read_text_file", serde_json::json!({ "path": "made.txt" }));
    assert_eq!(stage.ask(&["--chat", &chat, "Read it"]).event("tool_result")["text"], "kept\n");
    stage.script_code("cat made.txt");
    assert_eq!(stage.ask(&["Read it in another chat"]).event("tool_result")["is_error"], true);

    assert_eq!(stage.levpro(&["chats", "delete", &chat]).status, 0);
    assert!(!sandbox.exists());
}

#[test]
fn a_sandbox_that_is_a_link_is_neither_used_nor_followed() {
    let stage = granted();
    let (folder, other) = (stage.folder("a", &[]), stage.folder("other", &[("precious", "x")]));
    std::os::unix::fs::symlink(&other, folder.join(".sandbox")).unwrap();
    stage.script_code("rm precious");
    let ran = stage.ask(&["--workspace", "a", "Clean up"]);
    assert!(ran.event("notice")["message"].as_str().unwrap().contains(".sandbox"), "{ran:?}");
    assert_eq!(ran.event("tool_result")["is_error"], true);
    assert_eq!(stage.levpro(&["projects", "remove", "a"]).status, 0);
    assert_eq!(read(other.join("precious")), "x");
}

#[test]
fn the_home_folder_is_opened_only_once_confirmed() {
    let stage = Stage::new();
    let ran = stage.ask(&["--workspace", ".", "Hi"]);
    assert!(ran.status == 1 && ran.err.contains("home folder"), "{ran:?}");

    let mut app = stage.app();
    let opening = app.execute(Command::OpenFolder { path: stage.home.clone(), confirmed: false });
    assert!(matches!(opening, Ok(levpro_runtime::FolderOpening::NeedsConfirmation(_))));
    app.run(Command::OpenFolder { path: stage.home.clone(), confirmed: true });
    stage.script_call(
        "mcp_filesystem_read_text_file",
        serde_json::json!({ "path": ".levpro-ai/app-settings.json" }),
    );
    assert_eq!(stage.ask(&["--workspace", ".", "Hi"]).event("tool_result")["is_error"], true);
}
