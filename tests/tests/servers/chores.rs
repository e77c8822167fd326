//! Whole chores in one call of the filesystem server.

use std::fs;

use levpro_tests::stdio_client::{StdioClient, ToolResult};
use levpro_workspace::{Edit, Journal, Move, Workspace};
use serde_json::{Value, json};

use crate::support::{Stage, snapshot};

/// Makes a call, and checks that a refusal changed nothing, and that one undo takes back all else.
#[track_caller]
fn call(stage: &Stage, tool: &str, arguments: Value) -> ToolResult {
    let journals = tempfile::tempdir().unwrap();
    let mut client =
        StdioClient::start(stage.filesystem_command().env("LEVPRO_JOURNAL_DIR", journals.path()));
    let before = snapshot(&stage.root);
    let result = client.call_in_turn("t", tool, arguments);
    let after = snapshot(&stage.root);
    if after != before {
        assert!(!result.is_error, "a refused call changed files: {}", result.text);
        let (journal, workspace) =
            (Journal::open(journals.path()), Workspace::open(&stage.root, None).unwrap());
        journal.undo("t", &workspace).unwrap();
        assert_eq!(snapshot(&stage.root), before);
        journal.redo("t", &workspace).unwrap();
        assert_eq!(snapshot(&stage.root), after);
    }
    result
}

#[track_caller]
fn rename(stage: &Stage, source: &str, destination: &str) -> ToolResult {
    call(stage, "move_file", json!({"source": source, "destination": destination}))
}

#[track_caller]
fn copy(stage: &Stage, source: &str, destination: &str) -> ToolResult {
    call(stage, "move_file", json!({"source": source, "destination": destination, "copy": true}))
}

/// Each file holds its own first path.
fn stage_of(paths: &[&str]) -> Stage {
    Stage::new(&paths.iter().map(|path| (*path, *path)).collect::<Vec<_>>())
}

fn files(stage: &Stage) -> Vec<String> {
    let paths = snapshot(&stage.root).into_keys().filter(|path| stage.root.join(path).is_file());
    paths.map(|path| path.display().to_string()).collect()
}

#[test]
fn a_pattern_matches_visible_unignored_files_in_any_case() {
    let stage = stage_of(&[
        "a.jpg",
        "B.PNG",
        "Отчёт1.txt",
        "x [1].txt",
        "x 1.txt",
        "dir.jpg/inner",
        ".h.jpg",
        ".sandbox/s.jpg",
        "build/i.jpg",
        "sub/c.jpg",
        "sub/deep/d.png",
        "sub/skip.jpg",
        "Trip [2024]/e.gif",
    ]);
    stage.write(".gitignore", "build/\n");
    stage.write("sub/.gitignore", "skip.*\n");
    stage.link("link.jpg", "a.jpg");
    let workspace = Workspace::open(&stage.root, None).unwrap();
    let absolute = format!("{}/sub/*.jpg", stage.root.display());
    let cases: [(&str, &[&str]); 13] = [
        ("*.jpg", &["a.jpg"]),
        ("./*.png", &["B.PNG"]),
        ("**/*.{jpg,png}", &["B.PNG", "a.jpg", "sub/c.jpg", "sub/deep/d.png"]),
        ("SUB/*", &["sub/c.jpg"]),
        ("sub/**", &["sub/c.jpg", "sub/deep/d.png"]),
        (&absolute, &["sub/c.jpg"]),
        ("отч?т[0-9].*", &["Отчёт1.txt"]),
        ("[!a-w].txt", &[]),
        ("x [1].txt", &["x [1].txt"]),
        ("Trip [2024]/*", &["Trip [2024]/e.gif"]),
        ("build/*", &[]),
        (".sandbox/*", &[]),
        ("absent.txt", &[]),
    ];
    for (pattern, expected) in cases {
        assert_eq!(workspace.matching(pattern).unwrap(), expected, "{pattern}");
    }
    rename(&stage, "../*", "here").refused("outside the workspace");
    rename(&stage, "*.{jpg", "here").refused("not a valid pattern");
    rename(&stage, "*.gif", "here").refused("only **/ looks in subfolders");
}

#[test]
fn files_go_into_a_folder_and_those_there_stay() {
    let stage = stage_of(&["a.log", "b.txt", "c.txt", "logs/d.log", "old/e.log", "old/2020/f.log"]);
    let planned = Workspace::open(&stage.root, None).unwrap().plan_moves("**/*.log", "old").unwrap();
    let expected = [("a.log", "old/a.log"), ("logs/d.log", "old/d.log")];
    assert_eq!(planned, expected.map(|(from, to)| Move { from: from.into(), to: to.into() }));
    assert_eq!(
        rename(&stage, "**/*.log", "old").ok(),
        "Successfully moved 2 files: a.log to old/a.log, logs/d.log to old/d.log"
    );
    assert_eq!(rename(&stage, "b.txt", "logs").ok(), "Successfully moved b.txt to logs/b.txt");
    assert!(rename(&stage, "logs/b.txt", "logs/").ok().starts_with("Nothing was moved"));
    rename(&stage, "c.txt", "new/deep/").ok();
    rename(&stage, "logs", "new").ok();
    rename(&stage, "old/2020/*", "old").ok();
    rename(&stage, "old/[ad].log", "2024.03").ok();
    assert_eq!(
        files(&stage),
        ["2024.03/a.log", "2024.03/d.log", "new/deep/c.txt", "new/logs/b.txt", "old/e.log", "old/f.log"]
    );
}

#[test]
fn a_pattern_renames_one_file_or_by_its_star() {
    let stage = stage_of(&["a.txt", "B.TXT", "sub/c.txt", "scan 7.pdf"]);
    rename(&stage, "*.txt", "all.txt").refused("2 files match");
    rename(&stage, "scan*", "Invoice.pdf").ok();
    rename(&stage, "*.*", "*.md").refused("unclear what the *");
    rename(&stage, "a.txt", "*.md").refused("unclear what the *");
    rename(&stage, "**/*.txt", "*.md").ok();
    rename(&stage, "sub/*.md", "out/old-*.md").ok();
    rename(&stage, "*.pdf", "out/*").ok();
    assert_eq!(files(&stage), ["B.md", "a.md", "out/Invoice.pdf", "out/old-c.md"]);
}

#[test]
fn a_collision_or_a_slip_moves_nothing() {
    let stage = stage_of(&["Inbox/a.pdf", "Inbox/z.pdf", "other/a.pdf", "done/z.pdf", ".git/config"]);
    rename(&stage, "Inbox/*", "done").refused("done/z.pdf already exists");
    copy(&stage, "Inbox/z.pdf", "done").refused("done/z.pdf already exists");
    rename(&stage, "*/a.pdf", "new").refused("Inbox/a.pdf and other/a.pdf would both become new/a.pdf");
    rename(&stage, "Inbox", "Invoice 1.pdf").refused("Inbox is a folder");
    rename(&stage, "Inbox/*", ".git/").refused("protected");
    rename(&stage, "Inbox/*", "done/z.pdf/").refused("not a folder");
    copy(&stage, "Inbox", "Inbox/again").refused("into itself");
    assert_eq!(rename(&stage, "Inbox", "Inbox v1.2").ok(), "Successfully moved Inbox to Inbox v1.2");
}

#[test]
fn files_folders_and_patterns_are_copied_with_their_bytes_and_modes() {
    let stage = stage_of(&["a.txt", "b.txt", "tool/.hidden", "tool/.git/config"]);
    stage.write("tool/bin/run", b"\0\xff\r\n");
    stage.set_mode("tool/bin/run", 0o750);
    fs::create_dir(stage.root.join("tool/empty")).unwrap();
    assert_eq!(copy(&stage, "a.txt", "a.bak").ok(), "Successfully copied a.txt to a.bak");
    copy(&stage, "*.txt", "backup").ok();
    assert_eq!(["a.txt", "a.bak", "backup/b.txt"].map(|path| stage.read(path)), ["a.txt", "a.txt", "b.txt"]);

    assert!(copy(&stage, "tool", "tool 2").ok().ends_with("left out: tool/.git"));
    let mut original = snapshot(&stage.root.join("tool"));
    original.retain(|path, _| !path.starts_with(".git"));
    assert_eq!(snapshot(&stage.root.join("tool 2")), original);

    fs::File::create(stage.root.join("tool/huge")).unwrap().set_len(65 << 20).unwrap();
    let arguments = json!({"source": "tool", "destination": "tool 3", "copy": true});
    stage.filesystem().call("move_file", arguments).refused("larger than 64 MiB");
    assert!(!stage.root.join("tool 3").exists());
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_pattern_edits_every_text_file_that_holds_the_text() {
    let stage =
        Stage::new(&[("a.txt", "Acme\r\nand Acme\nx"), ("b.txt", "none"), ("c.pdf", "%PDF-1.4 Acme")]);
    stage.write("sub/d.txt", utf16("Acme ё\r\n"));
    stage.set_mode("b.txt", 0o444);
    let edit = |old: &str, dry_run| {
        call(
            &stage,
            "edit_file",
            json!({"path": "**/*", "oldText": old, "newText": "New\nCo", "dryRun": dry_run}),
        )
    };
    let workspace = Workspace::open(&stage.root, None).unwrap();
    let edits = [Edit { old: "Acme".into(), new: "x".into() }];
    assert_eq!(workspace.plan_edits("**/*", &edits).unwrap(), ["a.txt", "sub/d.txt"]);
    assert_eq!(workspace.plan_edits("./b.txt", &edits).unwrap(), ["b.txt"]);

    edit("absent", false).refused("oldText is in no text file");
    edit("", false).refused("oldText is empty");
    edit("n", false).refused("b.txt is marked read-only");
    assert!(edit("Acme", true).ok().starts_with("This was a dry run"));
    assert_eq!(
        edit("Acme", false).ok(),
        "Replaced 3 occurrences in 2 files: a.txt, sub/d.txt\nSkipped, as only plain text can be edited: c.pdf"
    );
    assert_eq!(stage.read("a.txt"), "New\r\nCo\r\nand New\nCo\nx");
    assert_eq!(fs::read(stage.root.join("sub/d.txt")).unwrap(), utf16("New\r\nCo ё\r\n"));
    assert_eq!(stage.read("c.pdf"), "%PDF-1.4 Acme");
}

#[test]
fn the_result_of_many_edits_is_short() {
    let stage = Stage::new(&[]);
    (10..40).for_each(|number| stage.write(&format!("{number}.md"), "2023"));
    let edits = json!([{"oldText": "2023", "newText": "2024"}, {"oldText": "1999", "newText": ""}]);
    assert_eq!(
        call(&stage, "edit_file", json!({"path": "*.md", "edits": edits})).ok(),
        "Replaced 30 occurrences in 30 files: 10.md, 11.md, 12.md, 13.md, 14.md, and 25 more\n\
         The oldText of edit 2 was in no file."
    );
}

#[test]
fn replace_all_takes_every_occurrence_in_one_file() {
    let stage = Stage::new(&[("a.txt", "cat cat\ntimeout = 30\n")]);
    let edit = |old: &str, all| {
        call(
            &stage,
            "edit_file",
            json!({"path": "a.txt", "oldText": old, "newText": "cats", "replaceAll": all}),
        )
    };
    edit("cat", false).refused("more than once");
    edit("timeout = 60", true).refused("closest text");
    assert_eq!(edit("cat", true).ok(), "Replaced 2 occurrences in 1 file: a.txt");
    assert_eq!(stage.read("a.txt"), "cats cats\ntimeout = 30\n");
}

#[test]
fn appending_keeps_lines_apart_and_the_file_as_it_was() {
    let stage = Stage::new(&[("a.pdf", "%PDF-1.4\n")]);
    let append = |path: &str, content: &str| {
        call(&stage, "write_file", json!({"path": path, "content": content, "append": true}))
    };
    for (old, added, expected) in [
        ("a\n", "b", "a\nb\n"),
        ("a", "b", "a\nb"),
        ("a", "\nb", "a\nb"),
        ("a\r\n", "b\nc\n", "a\r\nb\r\nc\r\n"),
        ("", "b", "b"),
        ("a", "", "a"),
    ] {
        stage.write("list.txt", old);
        append("list.txt", added).ok();
        assert_eq!(stage.read("list.txt"), expected);
    }
    stage.write("wide.txt", utf16("да\r\n"));
    append("wide.txt", "нет").ok();
    assert_eq!(fs::read(stage.root.join("wide.txt")).unwrap(), utf16("да\r\nнет\r\n"));
    append("new/list.txt", "first").ok();
    assert_eq!(stage.read("new/list.txt"), "first");
    append("a.pdf", "text").refused("binary");
}

#[test]
fn a_blank_optional_argument_is_not_given() {
    let stage = Stage::new(&[("a.txt", "1\n2\n")]);
    let (mut files, mut sandbox) = (stage.filesystem(), stage.sandbox());
    let mut code = StdioClient::start(&mut levpro_tests::stdio_client::code_server(&stage.root, &stage.data));
    for blank in [json!(0), json!(null), json!(""), json!([])] {
        let read = json!({"path": "a.txt", "head": blank, "tail": blank, "skip_chars": blank});
        assert_eq!(files.call("read_text_file", read).ok(), "1\n2\n");
        assert!(files.call("list_directory", json!({"limit": blank})).ok().contains("a.txt"));
        assert_eq!(sandbox.call("execute", json!({"code": "1", "timeout_s": blank})).ok(), "1");
    }
    for blank in [json!(null), json!(""), json!([])] {
        let search = json!({"path": blank, "pattern": "aa.txt", "excludePatterns": blank});
        assert!(files.call("search_files", search).ok().contains("Similar names"));
        let edit = json!({"path": "a.txt", "edits": blank, "oldText": "1", "newText": "1", "dryRun": blank});
        files.call("edit_file", edit).ok();
        let grep = json!({"pattern": "2", "path": blank, "glob": blank, "context": blank, "limit": blank});
        assert!(code.call("grep", grep).ok().contains("a.txt"));
        sandbox.call("execute", json!({"code": "1", "language": blank})).ok();
    }
}
