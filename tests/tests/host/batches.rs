//! Patterns and programs, which change many files in one call.

use std::fs;
use std::path::{Path, PathBuf};

use levpro_runtime::{ApprovalReason, CallStatus, Decision};
use serde_json::json;

use crate::support::{Stage, read, results};

fn with_logs(stage: &Stage, count: usize) -> PathBuf {
    let folder = stage.folder("a", &[]);
    for number in 0..count {
        fs::write(folder.join(format!("{number}.log")), format!("old {number}")).unwrap();
    }
    folder
}

fn logs_in(folder: &Path) -> usize {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter(|entry| entry.path().extension().is_some_and(|extension| extension == "log")).count()
}

#[test]
fn a_pattern_asks_only_past_twenty_files_and_allow_covers_it() {
    for (count, options, is_moved) in
        [(20, &[][..], true), (21, &[], false), (21, &["--allow", "filesystem"], true)]
    {
        let stage = Stage::new();
        let folder = with_logs(&stage, count);
        stage.script_call("mcp_filesystem_move_file", json!({ "Source": ["*.log"], "destination": "old" }));
        let ran = stage.ask(&[&["--workspace", "a"], options, &["Move them"]].concat());
        assert_eq!(
            (ran.status, logs_in(&folder.join("old"))),
            if is_moved { (0, count) } else { (3, 0) },
            "{ran:#?}"
        );
        assert_eq!(ran.out.contains("No file was changed"), !is_moved);
    }
}

#[test]
fn the_question_lists_the_files_that_would_change_in_whatever_form_the_edits_come() {
    let stage = Stage::new();
    let folder = with_logs(&stage, 25);
    let mut app = stage.app();
    let edit = json!({ "oldText": "old", "newText": "new" });
    for edits in [json!([edit]), json!([edit.to_string()])] {
        stage.script_call("mcp_filesystem_edit_file", json!({ "path": "*.log", "edits": edits }));
        app.start(Some(&folder), "Replace it");
        let reason = app.decide(Decision::Denied).reason;
        assert!(matches!(&reason, ApprovalReason::ManyFiles(files) if files.len() == 25), "{reason:?}");
        app.finish();
    }
    assert_eq!(read(folder.join("7.log")), "old 7");
}

#[test]
fn a_pattern_cannot_reach_a_file_that_programs_obey_unasked() {
    let stage = Stage::new();
    let folder = stage.folder("a", &[("AGENTS.md", "Be kind."), ("b.md", "Be kind.")]);
    let edits = json!([{ "oldText": "kind", "newText": "rash" }]);
    stage.script_call("mcp_filesystem_edit_file", json!({ "path": "*.md", "edits": edits }));
    assert_eq!(stage.ask(&["--workspace", "a", "--allow", "filesystem", "Replace it"]).status, 3);
    stage.script_code("echo rash > AGENTS.md");
    assert_eq!(stage.ask(&["--workspace", "a", "--allow", "code-sandbox", "Run it"]).status, 3);
    assert_eq!(read(folder.join("AGENTS.md")), "Be kind.");
}

#[test]
fn a_programs_changes_are_applied_and_can_be_undone_but_not_those_of_one_that_failed() {
    let stage = Stage::new();
    let folder = with_logs(&stage, 3);
    let run = |code| {
        stage.script_code(code);
        stage.ask(&["--workspace", "a", "--allow", "code-sandbox", code])
    };
    run("rm 0.log; exit 1");
    assert_eq!(logs_in(&folder), 3);

    let ran = run("cat *.log > all.txt; rm 0.log; mkdir old; mv 1.log old; echo new > 2.log");
    assert_eq!(
        (read(folder.join("all.txt")), logs_in(&folder)),
        ("old 0old 1old 2".to_owned(), 1),
        "{ran:#?}"
    );
    assert_eq!(stage.levpro(&["undo", "--chat", &ran.chat()]).status, 0);
    assert_eq!((logs_in(&folder), read(folder.join("2.log"))), (3, "old 2".to_owned()));
    assert!(!folder.join("all.txt").exists() && !folder.join("old").exists());
}

#[test]
fn a_saved_grant_does_not_cover_a_program_that_changes_many_files() {
    let stage = Stage::new();
    let folder = with_logs(&stage, 21);
    stage.levpro(&["grants", "add", "code-sandbox"]);
    let mut app = stage.app();
    for (decision, status, left) in
        [(Decision::Denied, CallStatus::Denied, 21), (Decision::Once, CallStatus::Succeeded, 0)]
    {
        stage.script_code("rm *.log");
        app.start(Some(&folder), &format!("Delete them {left}"));
        let reason = app.decide(decision).reason;
        assert!(
            matches!(&reason, ApprovalReason::ManyFiles(lines) if lines[0] == "deleted 0.log"),
            "{reason:?}"
        );
        assert_eq!((results(&app.finish())[0].0, logs_in(&folder)), (status, left));
    }
}
