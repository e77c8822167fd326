//! Working in a folder.

use egui::Key;
use levpro_tests::Reply;
use serde_json::json;

use crate::support::App;

#[test]
fn a_question_about_a_folder_is_answered_through_a_tool_card() {
    let mut app = App::in_project(&[("notes.txt", "The shop opens at 7:30.")]);
    app.model.reply(Reply::call("mcp_filesystem_read_text_file", json!({ "path": "notes.txt" })));
    app.exchange("When do we open?", "Early.");
    assert!(!app.shows("The shop opens at 7:30."));
    app.click("Read notes.txt");
    assert!(app.shows("The shop opens at 7:30."));

    app.model.reply(Reply::call("mcp_filesystem_read_text_file", json!({ "path": "nots.txt" })));
    app.exchange("And the other file?", "It is missing.");
    let failure = app.model.last_request()["messages"].as_array().unwrap().last().unwrap()["content"].clone();
    let shown = app.texts();
    assert!(
        shown.iter().any(|text| text.len() > 20 && failure.as_str().unwrap().contains(text)),
        "a failure opens itself"
    );
}

#[test]
fn a_fixed_line_is_shown_as_a_diff_undone_and_redone() {
    let mut app = App::in_project(&[("add.py", "return a - b\n")]);
    let edit = json!({ "path": "add.py", "edits": [{ "oldText": "a - b", "newText": "a + b" }] });
    app.model.reply(Reply::call("mcp_filesystem_edit_file", edit));
    app.exchange("Fix it", "Fixed.");
    app.click("add.py");
    assert!(app.shows("-return a - b\n+return a + b"));

    app.click("Undo");
    app.wait_for("Restored 1 file");
    assert_eq!(app.read("shop/add.py"), "return a - b\n");
    app.click("Redo");
    app.wait_for("Changed 1 file");
    assert_eq!(app.read("shop/add.py"), "return a + b\n");
}

#[test]
fn a_mistyped_folder_can_be_mended_in_its_dialog() {
    let mut app = App::start();
    let (wrong, right) = (app.path("shpo"), app.write("shop/a.txt", "").with_file_name(""));
    app.click("Open folder");
    app.enter(&wrong.to_string_lossy());
    app.wait_for("The folder cannot be opened");
    app.enter_instead(&right.to_string_lossy());
    app.wait_for("Edit project instructions");
    assert!(!app.shows("The folder cannot be opened"));
}

#[test]
fn files_are_mentioned_from_the_tree_and_by_typing() {
    let mut app = App::in_project(&[
        ("src/main.py", ""),
        ("my notes.txt", ""),
        ("node_modules/a.js", ""),
        (".gitignore", "out/"),
        ("out/main.bin", ""),
    ]);
    app.click("Files");
    app.wait_for("my notes.txt");
    assert!(!app.shows("node_modules") && !app.shows("main.py") && app.control("out").is_none());
    app.right_click("my notes.txt");
    app.click("Mention in the message");

    app.type_text("and @MAI");
    app.wait_for("src/main.py");
    assert!(!app.shows("main.bin"));
    app.press(Key::Enter);
    assert_eq!(app.draft(), "@\"my notes.txt\" and @src/main.py ");
}

#[test]
fn instructions_and_the_planner_reach_the_model() {
    let mut app = App::in_project(&[("a.txt", "")]);
    app.click("Edit project instructions");
    app.wait_for("Instructions for shop");
    app.type_text("Prices are in euros.");
    app.click("Save");
    app.wait_until(|app| !app.shows("Instructions for shop"));
    app.click("Assistant");
    app.click("Planner Reads and plans, changes nothing");
    app.click("Message");
    app.exchange("Plan the sale", "A plan.");

    assert_eq!(app.read("shop/instructions.md"), "Prices are in euros.");
    assert!(app.model_was_told("Prices are in euros."));
    let tools = app.model.last_request()["tools"].to_string();
    assert!(tools.contains("read_text_file") && !tools.contains("mcp_filesystem_write_file"));
}

#[test]
fn a_moved_folder_is_located_and_a_removed_project_keeps_its_files() {
    let mut app = App::in_project(&[("a.txt", "kept")]);
    app.exchange("Hello", "Hi.");
    let moved = app.path("store");
    std::fs::rename(app.path("shop"), &moved).unwrap();
    app.enter("Still there?");
    app.wait_for("This project's folder is missing");

    app.click("Locate the folder");
    app.enter(&moved.to_string_lossy());
    app.wait_for("Actions for store");
    app.wait_until(|app| app.control("Path").is_none());
    app.click("Hello");
    app.wait_for("Hi.");
    assert_eq!(app.draft(), "Still there?");

    app.click("Actions for store");
    app.click("Remove project");
    assert!(app.shows("Its chats (1) and its .sandbox folder are deleted"));
    app.click("Remove");
    app.wait_until(|app| !app.shows("Hello"));
    assert_eq!(app.read("store/a.txt"), "kept");
}

#[test]
fn instructions_that_cannot_be_written_stay_in_their_editor() {
    let mut app = App::in_project(&[("a.txt", "")]);
    app.click("Edit project instructions");
    app.wait_for("Instructions for shop");
    app.type_text("An hour's work.");
    app.write("shop/instructions.md/in the way", "");
    app.click("Save");
    app.wait_until(|app| app.control("Save").is_some());
    assert!(app.shows("instructions.md"));
    assert_eq!(app.control("Project instructions").unwrap().value().unwrap(), "An hour's work.");
}
