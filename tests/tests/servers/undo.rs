//! The server writes the journal; the host reads it, undoes and redoes.

use std::fs;
use std::path::PathBuf;

use levpro_tests::stdio_client::{StdioClient, code_server};
use levpro_workspace::{ChangeKind, Editor, Journal, JournalError, Workspace};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::proposals::{proposal_in, request};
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

#[derive(Clone, Debug)]
enum Change {
    Tool(&'static str, Value),
    Command(String),
    /// Shell code in the sandbox, whose proposal is applied.
    Program(String),
}

const PATH: &str = "[a-d](/[a-d]){0,2}";

fn tool_call() -> impl Strategy<Value = Change> {
    let tools = select(&["write_file", "edit_file", "move_file", "move_file", "create_directory"][..]);
    let path_or_pattern = r"[a-d](/[a-d]){0,2}|([a-d]/|\*\*/)?\*";
    (tools, path_or_pattern, PATH, "(one|two|\n){0,3}", 0..5).prop_map(|(tool, path, other, text, manner)| {
        let arguments = json!({
            "path": path, "source": path, "destination": if manner == 0 { "" } else { &other }, "delete": manner == 0,
            "copy": manner == 1, "content": text, "oldText": "one", "newText": text,
        });
        Change::Tool(tool, arguments)
    })
}

fn script() -> impl Strategy<Value = String> {
    let commands = [
        "echo $RANDOM >$1",
        "echo more >>$1",
        "rm -rf $1",
        "mv $1 $2",
        "cp -r $1 $2",
        "mkdir -p $1",
        "ln -s $1 $2",
        "chmod 700 $1",
        "chmod 775 $1",
        "mv $1 t; mv $2 $1; mv t $2",
        "mv $1 t; mkdir $1; mv t $1/a",
        "rm -rf $1; echo >$1",
    ];
    let command = (select(commands.to_vec()), PATH, PATH)
        .prop_map(|(command, one, other)| format!("set {one} {other}; {command}\n"));
    prop::collection::vec(command, 1..6).prop_map(|lines| lines.concat() + "true")
}

fn change() -> impl Strategy<Value = Change> {
    prop_oneof![12 => tool_call(), 3 => script().prop_map(Change::Command), 1 => script().prop_map(Change::Program)]
}

impl Chat {
    /// Many of them fail, and must then change nothing or be undone like the rest.
    fn make(&mut self, turn: &str, change: Change) {
        match change {
            Change::Tool(tool, arguments) => drop(self.client.call_in_turn(turn, tool, arguments)),
            Change::Command(command) => {
                let mut server = code_server(&self.stage.root, &self.stage.data);
                StdioClient::start(server.env("LEVPRO_JOURNAL_DIR", self.stage.data.join("journals")))
                    .call_in_turn(turn, "run_command", json!({ "command": command }))
                    .ok();
            }
            Change::Program(code) => {
                let result = self.stage.sandbox().request("tools/call", request("shell", &code));
                let editor = Editor::new(&self.workspace, Some((&self.journal, turn)));
                let _ = proposal_in(&result).map(|proposal| proposal.apply(&self.workspace, editor));
            }
        }
    }

    fn tree(&self) -> Vec<(PathBuf, String)> {
        snapshot(&self.stage.root).into_iter().filter(|(path, _)| !path.starts_with(".sandbox")).collect()
    }
}

proptest! {
    #![proptest_config(seeded(levpro_tests::setting("LEVPRO_UNDO_CASES", 16) as u32))]

    #[test]
    fn undo_and_redo_restore_the_tree_exactly(turns in prop::collection::vec(prop::collection::vec(change(), 1..25), 1..4)) {
        let mut chat = Chat::new();
        let mut history = Vec::new();
        for (turn, changes) in turns.into_iter().enumerate() {
            let (turn, before) = (turn.to_string(), chat.tree());
            for change in changes {
                chat.make(&turn, change);
            }
            history.push((turn, before, chat.tree()));
        }
        history.retain(|(_, before, after)| before != after);
        for (turn, before, _) in history.iter().rev() {
            prop_assert!(!chat.journal.undo(turn, &chat.workspace).unwrap().files.is_empty());
            prop_assert_eq!(&chat.tree(), before);
        }
        for (turn, _, after) in &history {
            chat.journal.redo(turn, &chat.workspace).unwrap();
            prop_assert_eq!(&chat.tree(), after);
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

    chat.stage.write("../data/journals/turn-newer/turn.json", r#"{"version": 4}"#);
    write("newer").refused("newer LevPro");
    assert_eq!(chat.stage.read("../data/journals/turn-newer/turn.json"), r#"{"version": 4}"#);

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
fn turns_in_the_earlier_formats_are_still_undone() {
    // The SHA-256 of "old".
    const OLD: &str = "cba06b5736faf67e54b07b561eae94395e774c517a7d910a54369e1263ccfbd4";
    for version in [1, 2] {
        let chat = Chat::new();
        let steps = json!([
            { "step": "write", "path": "gone", "before": OLD, "after": null },
            { "step": "move", "from": "first", "to": "a" },
        ]);
        let record =
            json!({ "version": version, "root": chat.workspace.root(), "undone": false, "steps": steps });
        chat.stage.write("../data/journals/turn-t/turn.json", record.to_string());
        chat.stage.write(&format!("../data/journals/turn-t/{OLD}"), "old");
        assert_eq!(chat.journal.undo("t", &chat.workspace).unwrap().files[0].removed, 1);
        assert_eq!(["gone", "first"].map(|name| chat.stage.read(name)), ["old", "one\r\ntwo\r\n"]);
    }
}

#[test]
fn a_moved_folder_counts_its_files_once() {
    let mut chat = Chat::new();
    chat.write("t", "b/a", "changed");
    chat.rename("t", "b", "moved");
    assert_eq!(chat.journal.changes("t").unwrap().files.iter().map(|file| file.count).sum::<usize>(), 2);
}

#[test]
fn deleting_takes_a_folder_or_a_pattern_and_never_the_root_or_a_repository() {
    let mut chat = Chat::new();
    chat.stage.write("repository/.git/HEAD", "");
    let before = chat.tree();
    let mut delete =
        |source| chat.client.call_in_turn("t", "move_file", json!({ "source": source, "delete": true }));
    for source in [".", "repository"] {
        delete(source).refused("protected");
    }
    assert_eq!(delete("b/**/c").ok(), "Successfully deleted 1 file: b/b/c");
    assert_eq!(
        ["c", "b"].map(|source| delete(source).ok()),
        ["Successfully deleted 1 file: c", "Successfully deleted 1 file: b/a"]
    );
    chat.journal.undo("t", &chat.workspace).unwrap();
    assert_eq!(chat.tree(), before);
}

#[test]
fn nothing_is_moved_into_the_sandbox() {
    let mut chat = Chat::new();
    chat.workspace.ensure_sandbox().unwrap();
    for destination in [".sandbox/", ".SANDBOX/deep/b"] {
        chat.client
            .call("move_file", json!({ "source": "b", "destination": destination }))
            .refused("deleted with its project");
    }
    chat.client.call("move_file", json!({ "source": "b", "destination": ".sandbox/", "copy": true })).ok();
}

#[test]
fn edits_of_a_large_file_are_stored_small_and_evict_no_recent_turn() {
    let (mut chat, text) = (Chat::new(), "2024-01-01,Oslo,12.50\n".repeat(1 << 20));
    chat.write("recent", "a", "new");
    for turn in ["1", "2", "3", "4"] {
        chat.stage.write("large.csv", format!("{text}{turn}"));
        chat.client
            .call_in_turn(turn, "write_file", json!({ "path": "large.csv", "content": "x", "append": true }))
            .ok();
    }
    let stored = fs::read_dir(chat.stage.data.join("journals/turn-4")).unwrap();
    assert!(
        stored.map(|entry| entry.unwrap().metadata().unwrap().len()).sum::<u64>() < text.len() as u64 / 10
    );
    chat.journal.undo("recent", &chat.workspace).unwrap();
}
