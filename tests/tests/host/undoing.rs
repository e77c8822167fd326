//! Undo from within a chat, and what the model is told of it.

use std::path::PathBuf;

use levpro_tests::Reply;
use serde_json::json;

use crate::support::Stage;

/// The chat, and the file that its first turn wrote.
fn after_a_write(stage: &Stage) -> (String, PathBuf) {
    let file = stage.folder("a", &[]).join("new.txt");
    stage.script_call("mcp_filesystem_write_file", json!({ "path": "new.txt", "content": "x" }));
    let chat = stage.ask(&["--workspace", "a", "Write it"]).chat();
    assert!(file.exists());
    (chat, file)
}

#[test]
fn undo_that_undoes_with_no_model_and_says_when_nothing_is_left() {
    let stage = Stage::new();
    let (chat, file) = after_a_write(&stage);
    assert!(stage.ask(&["--chat", &chat, "Undo that."]).answer().contains("new.txt") && !file.exists());
    assert!(stage.ask(&["--chat", &chat, "Отмени"]).answer().contains("нечего"));
    assert_eq!(stage.model.requests().len(), 2);
}

#[test]
fn a_model_can_undo_by_a_call() {
    let stage = Stage::new();
    let (chat, file) = after_a_write(&stage);
    stage.script_call("undo_changes", json!({}));
    let ran = stage.ask(&["--chat", &chat, "Oh no, take it back"]);
    assert!(!file.exists() && !ran.out.contains("No file was changed"), "{ran:#?}");
}

#[test]
fn the_model_is_told_once_of_each_undo_and_redo() {
    let stage = Stage::new();
    let (chat, _) = after_a_write(&stage);
    let next_message = || {
        stage.model.reply(Reply::text("Fine."));
        stage.ask(&["--chat", &chat, "And now?"]);
        stage.messages().pop().unwrap()
    };
    stage.levpro(&["undo", "--chat", &chat]);
    assert!(next_message().contains("\"Write it\" were undone"));
    assert!(!next_message().contains("Write it"));
    stage.levpro(&["redo", "--chat", &chat]);
    assert!(next_message().contains("made again"));
}
