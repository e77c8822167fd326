//! The server writes the journal; the host reads it, undoes and redoes.

use std::fs;

use levpro_tests::stdio_client::StdioClient;
use levpro_workspace::{ChangeKind, Journal, JournalError, Workspace};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::support::{Stage, seeded, snapshot};

struct Chat {
    stage: Stage,
    client: StdioClient,
    journal: Journal,
    workspace: Workspace,
}

impl Chat {
    fn new() -> Self {
        let stage = Stage::new(&[("a", "one\r\ntwo\r\n"), ("b/a", "\u{feff}one"), ("b/b/c", "one\n")]);
        stage.set_mode("a", 0o751);
        stage.link("c", "b/a");
        let journals = stage.data.join("journals");
        let client = StdioClient::start(stage.filesystem_command().env("LEVPRO_JOURNAL_DIR", &journals));
        Self {
            client,
            journal: Journal::open(journals),
            workspace: Workspace::open(&stage.root, None).unwrap(),
            stage,
        }
    }

    fn write(&mut self, turn: &str, path: &str, content: &str) {
        self.client.call_in_turn(turn, "write_file", json!({"path": path, "content": content})).ok();
    }

    fn rename(&mut self, turn: &str, source: &str, destination: &str) {
        self.client
            .call_in_turn(turn, "move_file", json!({"source": source, "destination": destination}))
            .ok();
    }

    /// Asserts that undo refuses, leaves the tree alone, and names `files`.
    #[track_caller]
    fn assert_undo_refused(&self, turn: &str, files: &[&str]) {
        let before = snapshot(&self.stage.root);
        match self.journal.undo(turn, &self.workspace) {
            Err(JournalError::ChangedSince(named)) => assert_eq!(named, files),
            other => panic!("{other:?}"),
        }
        assert_eq!(snapshot(&self.stage.root), before);
    }
}

fn change() -> impl Strategy<Value = (&'static str, Value)> {
    let tools = select(&["write_file", "edit_file", "move_file", "move_file", "create_directory"][..]);
    let path = || "[a-d](/[a-d]){0,2}";
    (tools, path(), path(), "(one|two|\n){0,3}").prop_map(|(tool, path, other, text)| {
        (tool, json!({"path": path, "source": path, "destination": other, "content": text, "oldText": "one", "newText": text}))
    })
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn undo_and_redo_restore_the_tree_exactly(turns in prop::collection::vec(prop::collection::vec(change(), 1..25), 1..4)) {
        let mut chat = Chat::new();
        let mut history = Vec::new();
        for (turn, calls) in turns.into_iter().enumerate() {
            let (turn, before) = (turn.to_string(), snapshot(&chat.stage.root));
            for (tool, arguments) in calls {
                chat.client.call_in_turn(&turn, tool, arguments);
            }
            history.push((turn, before, snapshot(&chat.stage.root)));
        }
        drop(chat.client);
        history.retain(|(_, before, after)| before != after);
        for (turn, before, _) in history.iter().rev() {
            prop_assert!(!chat.journal.undo(turn, &chat.workspace).unwrap().files.is_empty());
            prop_assert_eq!(&snapshot(&chat.stage.root), before);
        }
        for (turn, _, after) in &history {
            chat.journal.redo(turn, &chat.workspace).unwrap();
            prop_assert_eq!(&snapshot(&chat.stage.root), after);
        }
    }
}

#[test]
fn changes_give_the_net_effect_on_each_file() {
    let mut chat = Chat::new();
    chat.write("t", "a", "draft");
    chat.write("t", "a", "one\r\n2\r\n3\r\n");
    chat.write("t", "new/draft", "x\n");
    chat.rename("t", "new/draft", "new/final");
    chat.rename("t", "b/b", "moved");
    chat.write("other", "unrelated", "");

    let changes = chat.journal.changes("t").unwrap();
    let found: Vec<_> = changes
        .files
        .iter()
        .map(|file| (file.path.as_str(), file.kind.clone(), file.added, file.removed))
        .collect();
    let moved = ChangeKind::Moved { from: "b/b".into() };
    assert_eq!(
        found,
        [("a", ChangeKind::Modified, 2, 1), ("new/final", ChangeKind::Created, 1, 0), ("moved", moved, 0, 0)]
    );
    assert_eq!(changes.files[1].diff, "--- /dev/null\n+++ new/final\n@@ -0,0 +1 @@\n+x\n");
    assert!(!changes.undone);

    assert!(matches!(chat.journal.redo("t", &chat.workspace), Err(JournalError::NotUndone)));
    chat.journal.undo("t", &chat.workspace).unwrap();
    assert!(chat.journal.changes("t").unwrap().undone);
    assert!(matches!(chat.journal.undo("t", &chat.workspace), Err(JournalError::AlreadyUndone)));
    chat.journal.forget("t").unwrap();
    assert_eq!(chat.journal.changes("t").unwrap().files, []);
}

#[test]
fn undo_refuses_to_lose_later_work() {
    let mut chat = Chat::new();
    ["a", "b/a", "new"].into_iter().for_each(|path| chat.write("edits", path, "by the model"));
    ["a", "new"].into_iter().for_each(|path| chat.stage.write(path, "by the user"));
    chat.assert_undo_refused("edits", &["new", "a"]);

    chat.rename("move", "a", "moved");
    chat.write("move", "later", "by the model");
    chat.stage.write("a", "by the user, again");
    chat.assert_undo_refused("move", &["a"]);

    chat.write("between", "b/a", "first");
    chat.stage.write("b/a", "by the user, in mid-turn");
    chat.write("between", "b/a", "second");
    chat.assert_undo_refused("between", &["b/a"]);
}

#[test]
fn a_folder_that_has_gained_files_survives_undo() {
    let mut chat = Chat::new();
    chat.write("t", "new/by-model", "");
    chat.stage.write("new/by-user", "kept");
    chat.journal.undo("t", &chat.workspace).unwrap();
    assert_eq!(snapshot(&chat.stage.root.join("new")).len(), 1);
    assert_eq!(chat.stage.read("new/by-user"), "kept");
}

#[test]
fn a_write_that_cannot_be_journalled_is_refused() {
    let mut chat = Chat::new();
    let before = snapshot(&chat.stage.root);
    let mut write = |turn| chat.client.call_in_turn(turn, "write_file", json!({"path": "a", "content": "x"}));
    write("../../root").refused("not a turn id");

    chat.stage.write("../data/journals/turn-newer/turn.json", r#"{"version": 3}"#);
    write("newer").refused("newer LevPro");
    assert_eq!(chat.stage.read("../data/journals/turn-newer/turn.json"), r#"{"version": 3}"#);

    fs::remove_dir_all(chat.stage.data.join("journals")).unwrap();
    chat.stage.write("../data/journals", "a file in the way");
    write("t").refused("could not be saved for undo");
    assert_eq!(snapshot(&chat.stage.root), before);
}

#[test]
fn a_turn_is_undone_only_in_its_own_workspace() {
    let (mut chat, other) = (Chat::new(), Chat::new());
    chat.write("t", "new", "");
    assert!(matches!(chat.journal.undo("t", &other.workspace), Err(JournalError::OtherWorkspace(_))));
}

#[test]
fn a_turn_in_the_first_format_is_still_undone() {
    let mut chat = Chat::new();
    let before = snapshot(&chat.stage.root);
    chat.write("t", "a", "new");
    let path = "../data/journals/turn-t/turn.json";
    let record = chat.stage.read(path);
    assert!(record.contains(r#""version":2"#) && !record.contains("mode"), "{record}");
    chat.stage.write(path, record.replace(r#""version":2"#, r#""version":1"#));
    chat.journal.undo("t", &chat.workspace).unwrap();
    assert_eq!(snapshot(&chat.stage.root), before);
}
