//! Stored chats: branches, search, export, and undoing what a turn changed.

use levpro_runtime::{Ask, Chat, Command, Input};
use levpro_tests::Reply;
use serde_json::{Value, json};

use crate::support::{Stage, read};

fn replies(chat: &Chat) -> Vec<String> {
    chat.turns.iter().map(levpro_runtime::Turn::reply).collect()
}

#[test]
fn editing_and_regenerating_make_branches_that_survive_a_restart() {
    let stage = Stage::new();
    let mut app = stage.app();
    for reply in ["a", "b", "c", "b edited", "b again"] {
        stage.model.reply(Reply::text(reply));
    }
    let (chat, _) = app.ask(None, "A");
    let original = app.ask_in(&chat, "B");
    app.ask_in(&chat, "C");
    let branch = |input| Ask { input, ..Ask::message(chat.clone(), None, "") };
    app.submit(branch(Input::Edit { turn: original.id.clone(), text: "B edited".into() }));
    let edited = app.finish();
    app.submit(branch(Input::Regenerate(edited.id.clone())));
    let again = app.finish();
    assert_eq!(stage.messages()[2..], ["a", "B edited"]);
    drop(app);

    let mut app = stage.app();
    let shown = app.open(Command::OpenChat(chat.clone()));
    assert_eq!(replies(&shown), ["a", "b again"]);
    assert_eq!(shown.turns[1].branches, [original.id.clone(), edited.id, again.id]);
    assert_eq!(replies(&app.open(Command::OpenBranch { chat, turn: original.id })), ["a", "b", "c"]);
}

#[test]
fn search_ignores_case_and_takes_operators_as_text() {
    let stage = Stage::new();
    stage.model.reply(Reply::text("Ёлка стоит в Гостиной.")).reply(Reply::text("Porto, or Lisbon."));
    let (tree, trip) = (stage.ask(&["Где ель?"]).chat(), stage.ask(&["Where shall I go?"]).chat());
    let found = |text| {
        stage
            .levpro(&["chats", "search", text])
            .out
            .lines()
            .map(|line| line[..12].to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(found("ГОСТИН елка"), [tree.as_str()]);
    assert_eq!(found("\"porto\" OR (lisbon*"), [trip.as_str()]);
    assert!(found("porto елка").is_empty() && found("*").is_empty());
    stage.levpro(&["chats", "delete", &trip]);
    assert!(found("porto").is_empty());
}

#[test]
fn an_export_holds_the_messages_and_the_calls() {
    let stage = Stage::new();
    stage.folder("a", &[("x.md", "```\ncode\n```")]);
    stage.script_call("mcp_filesystem_read_text_file", json!({ "path": "x.md" }));
    let chat = stage.ask(&["--workspace", "a", "Read x.md"]).chat();
    let expected = "# Read x.md\n\n## User\n\nRead x.md\n\n## Assistant\n\n*Sources: x.md*\n\n\
                    **Tool: filesystem read_text_file**\n\n\
                    ```json\n{\n  \"path\": \"x.md\"\n}\n```\n\n````text\n```\ncode\n```\n````\n\nDone.\n";
    assert_eq!(stage.levpro(&["chats", "export", &chat]).out, expected);
    let exported: Value =
        serde_json::from_str(&stage.levpro(&["chats", "export", "--json", &chat]).out).unwrap();
    assert_eq!(
        (&exported["version"], &exported["chat"]["turns"][0]["entries"][1]["text"]),
        (&json!(1), &json!("Done."))
    );
    assert_eq!(exported["chat"]["turns"][0]["host_entries"][0]["context"]["sources"][0]["path"], "x.md");
}

#[test]
fn undo_and_redo_walk_through_the_turns_that_changed_files() {
    let stage = Stage::new();
    let file = stage.folder("a", &[("x", "zero")]).join("x");
    let write = |text| stage.script_overwrite("x", text);
    write("one");
    let chat = stage.ask(&["--workspace", "a", "Write one"]).chat();
    write("two");
    stage.ask(&["--chat", &chat, "Write two"]);
    stage.model.reply(Reply::text("Welcome."));
    stage.ask(&["--chat", &chat, "Thanks"]);

    let after = |command| (stage.levpro(&[command, "--chat", &chat]).status, read(&file));
    let walked = ["undo", "undo", "undo", "redo", "redo", "redo"].map(after);
    assert_eq!(
        walked,
        [(0, "one"), (0, "zero"), (1, "zero"), (0, "one"), (0, "two"), (1, "two")]
            .map(|(status, text)| (status, text.to_owned()))
    );

    std::fs::write(&file, "mine").unwrap();
    assert_eq!(after("undo"), (1, "mine".to_owned()));
}

#[test]
fn a_turn_ends_with_its_diff_and_a_moved_project_keeps_its_chats() {
    let stage = Stage::new();
    let folder = stage.folder("a", &[("x", "old\n")]);
    let mut app = stage.app();
    stage.script_overwrite("x", "new\n");
    let (chat, turn) = app.ask(Some(&folder), "Change it");
    assert!(turn.changes.files[0].diff.contains("-old\n+new\n"));

    let moved = stage.home.join("b");
    std::fs::rename(&folder, &moved).unwrap();
    assert!(stage.levpro(&["projects", "list"]).out.contains("(missing)"));
    app.run(Command::RelocateProject { from: folder, to: moved.clone() });
    assert_eq!(app.open(Command::OpenChat(chat)).summary.project, Some(moved));
}
