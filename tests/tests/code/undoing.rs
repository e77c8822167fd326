//! What commands and their jobs change is journalled.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use levpro_tests::snapshot;
use levpro_tests::stdio_client::{StdioClient, code_server};
use levpro_workspace::{ChangeKind, Journal, JournalError, Workspace};
use serde_json::json;

use crate::host::eventually;
use crate::stage::Stage;

struct Project {
    stage: Stage,
    client: StdioClient,
    journal: Journal,
    workspace: Workspace,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let stage = Stage::new(files);
        let (journals, workspace) =
            (stage.data.join("journals"), Workspace::open(&stage.root, None).unwrap());
        workspace.ensure_sandbox().unwrap();
        let client =
            StdioClient::start(code_server(&stage.root, &stage.data).env("LEVPRO_JOURNAL_DIR", &journals));
        Self { stage, client, journal: Journal::open(journals), workspace }
    }

    fn run(&mut self, turn: &str, command: &str) -> String {
        self.client.call_in_turn(turn, "run_command", json!({ "command": command })).ok()
    }

    fn changed(&self, turn: &str) -> Vec<String> {
        self.journal.changes(turn).unwrap().files.into_iter().map(|file| file.path).collect()
    }

    /// Each copy of a file, with its inode.
    fn copies(&self) -> Vec<(PathBuf, u64)> {
        let trees = self.stage.data.join("journals/trees");
        let copies =
            snapshot(&trees).into_keys().filter(|path| path.extension().is_some_and(|it| it == "gz"));
        copies.map(|path| (path.clone(), trees.join(path).metadata().unwrap().ino())).collect()
    }
}

#[test]
fn the_card_tells_what_a_command_did_and_what_cannot_be_undone() {
    let files = [
        (".gitignore", "data\n.env"),
        (".env", "key"),
        ("data/a", "1"),
        ("old", "1"),
        ("run.sh", ""),
        ("out/b", ""),
    ];
    let mut project = Project::new(&files);
    for name in ["film", "moved-film"] {
        fs::File::create(project.stage.root.join(name)).unwrap().set_len(65 << 20).unwrap();
    }
    let cache = "mkdir .cache; touch .cache/CACHEDIR.TAG";
    project.run("t", &format!("rm -r data .env film; mv old new; mv moved-film out; chmod +x run.sh; echo out >.gitignore; rm out/b; {cache}"));

    let changes = project.journal.changes("t").unwrap();
    let moved = |from: &str| ChangeKind::Moved { from: from.into() };
    let mut found = Vec::from_iter(changes.files.iter().map(|file| (file.path.as_str(), file.kind.clone())));
    found.sort_by_key(|(path, _)| *path);
    let expected = [
        (".env", ChangeKind::Deleted),
        (".gitignore", ChangeKind::Modified),
        ("new", moved("old")),
        ("out/b", ChangeKind::Deleted),
        ("out/moved-film", moved("moved-film")),
        ("run.sh", ChangeKind::Modified),
    ];
    assert_eq!((found, &changes.unrecorded[..]), (expected.into(), &["data", "film"].map(String::from)[..]));
    project.journal.undo("t", &project.workspace).unwrap();
    assert_eq!(project.stage.read(".env"), "key");
    assert!(project.stage.root.join("moved-film").exists());
}

#[test]
fn a_second_command_copies_nothing_and_is_not_blamed_for_the_users_edits() {
    let mut project = Project::new(&[("a", "1"), ("b", "2")]);
    project.run("first", "true");
    let copies = project.copies();
    project.run("second", "true");
    assert_eq!((copies.len(), &project.copies()), (2, &copies));

    project.stage.write("a", "3");
    project.run("third", "echo 4 >b");
    // Copies that are out of date go when the next command starts.
    project.run("fourth", "true");
    assert_eq!((project.changed("third"), project.copies().len()), (vec!["b".to_owned()], 2));
    project.journal.undo("third", &project.workspace).unwrap();
    assert_eq!(["a", "b"].map(|name| project.stage.read(name)), ["3", "2"]);
}

#[test]
fn a_job_keeps_its_own_changes_and_its_turn_is_not_undone_while_it_runs() {
    let mut project = Project::new(&[("a.txt", "1\n")]);
    assert!(project.run("job", "echo 1 >early; read -r _; echo 2 >late").contains("as job 1"));
    let edit = json!({ "path": "a.txt", "start_line": 1, "end_line": 1, "text": "2" });
    project.client.call_in_turn("edit", "replace_lines", edit).ok();
    assert!(matches!(project.journal.undo("job", &project.workspace), Err(JournalError::Running)));

    project.client.call_in_turn("edit", "job", json!({ "action": "write", "text": "go" })).ok();
    eventually(|| project.changed("job") == ["early", "late"]);
    assert_eq!(project.changed("edit"), ["a.txt"]);
}
