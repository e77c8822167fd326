//! Where the filesystem server differs from the reference, edits apart.

use std::fs;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Stage, make_fifo};

#[test]
fn tail_does_not_count_the_last_line_end() {
    let stage = Stage::new(&[("a.txt", "a\nb\n")]);
    assert_eq!(stage.filesystem().call("read_text_file", json!({"path": "a.txt", "tail": 1})).ok(), "b");
}

#[test]
fn moving_a_link_moves_the_link() {
    let stage = Stage::new(&[("a.txt", "a")]);
    stage.link("link", "a.txt");
    stage.filesystem().call("move_file", json!({"source": "link", "destination": "moved"})).ok();
    assert_eq!(fs::read_link(stage.root.join("moved")).unwrap(), Path::new("a.txt"));
    assert_eq!(stage.read("a.txt"), "a");
}

#[test]
fn a_pattern_with_no_slash_matches_at_any_depth_but_not_in_git() {
    let stage = Stage::new(&[("src/main.rs", ""), (".git/main.rs", ""), (".sandbox/.venv/main.rs", "")]);
    let mut client = stage.filesystem();
    let main = stage.root.join("src/main.rs").display().to_string();
    let mut search = |pattern| client.call("search_files", json!({"path": ".", "pattern": pattern}));
    assert_eq!(search("main.rs").ok(), main);
    assert_eq!(search("*.rs").ok(), main);
    assert_eq!(search("Main").ok(), format!("No matches found. Similar names:\n{main}"));
    search("[").refused("Use one like *.txt");
}

#[test]
fn arguments_are_accepted_where_their_meaning_is_plain() {
    let stage = Stage::new(&[("a.txt", "1\n2\n3\n")]);
    let mut client = stage.filesystem();
    assert_eq!(
        client.call("read_text_file", json!({"path": "a.txt", "head": "2", "tail": null})).ok(),
        "1\n2"
    );
    assert_eq!(client.call("read_text_file", json!({"path": ["a.txt"], "head": 0, "tail": 1.0})).ok(), "3");
    assert_eq!(client.call("list_directory", json!({})).ok(), "[FILE] a.txt");
    client.call("edit_file", json!({"path": "a.txt", "edits": r#"[{"oldText": "1", "newText": "a"}]"#})).ok();
    client.call("edit_file", json!({"path": "a.txt", "edits": {"old_text": 2, "new_text": "b"}})).ok();
    client
        .call("edit_file", json!({"path": "a.txt", "oldText": "3", "newText": "c", "dry_run": "True"}))
        .ok();
    assert_eq!(client.call("read_multiple_files", json!({"paths": "a.txt"})).ok(), "a.txt:\na\nb\n3\n\n");
    client.call("write_file", json!({"path": "new/b.json", "content": {"a": 1}})).ok();
    assert_eq!(stage.read("new/b.json"), "{\n  \"a\": 1\n}\n");
}

#[test]
fn following_the_notes_reads_all_of_a_long_file() {
    let lines: String = (0..9000).map(|number| format!("строка {number}\n")).collect();
    for content in [lines, "я".repeat(70_000)] {
        let stage = Stage::new(&[("long.txt", &content)]);
        let mut client = stage.filesystem();
        let (mut read, mut skip) = (String::new(), "0".to_owned());
        loop {
            let page = client.call("read_text_file", json!({"path": "long.txt", "skip_chars": skip})).ok();
            assert!(page.len() < 66_000);
            let (text, note) = page.split_once("\n[").unwrap_or((&page, ""));
            read += text;
            let Some((_, next)) = note.split_once("skip_chars=") else { break };
            skip = next.trim_end_matches(".]").to_owned();
        }
        assert!(read == content);
    }
}

#[test]
fn both_ends_of_a_huge_file_can_be_read() {
    let stage = Stage::new(&[]);
    let (mut file, filler) =
        (fs::File::create(stage.root.join("huge.log")).unwrap(), "filler\n".repeat(160_000));
    file.write_all(format!("first\n{filler}").as_bytes()).unwrap();
    file.seek(SeekFrom::Start(100 << 20)).unwrap();
    file.write_all(format!("{filler}last\n").as_bytes()).unwrap();
    let mut client = stage.filesystem();
    assert_eq!(client.call("read_text_file", json!({"path": "huge.log", "head": 1})).ok(), "first");
    assert_eq!(client.call("read_text_file", json!({"path": "huge.log", "tail": 1})).ok(), "last");
    assert!(client.call("read_text_file", json!({"path": "huge.log"})).ok().contains("This file is huge"));
}

#[test]
fn long_listings_say_what_they_left_out() {
    let stage = Stage::new(&[("z.txt", "")]);
    (0..600).for_each(|number| stage.write(&format!("many/{number}.txt"), ""));
    let mut client = stage.filesystem();
    for tool in ["list_directory", "list_directory_with_sizes", "search_files", "directory_tree"] {
        let capped = client.call(tool, json!({"path": "many", "pattern": "*"})).ok();
        assert_eq!((capped.matches(".txt").count(), capped.contains("left out")), (500, true), "{tool}");
        let whole = client.call(tool, json!({"path": "many", "pattern": "*", "limit": 600})).ok();
        assert_eq!((whole.matches(".txt").count(), whole.contains("left out")), (600, false), "{tool}");
    }
    let tree = client.call("directory_tree", json!({"path": "."}));
    let top: Value = serde_json::from_str(tree.content[0]["text"].as_str().unwrap()).unwrap();
    assert_eq!(top[1]["name"], "z.txt");
}

#[test]
fn a_fifo_is_refused_at_once() {
    let stage = Stage::new(&[]);
    make_fifo(&stage.root.join("pipe"));
    let mut client = stage.filesystem();
    let arguments = json!({"path": "pipe", "content": "", "oldText": "a", "newText": "b"});
    for tool in ["read_text_file", "read_media_file", "write_file", "edit_file"] {
        client.call(tool, arguments.clone()).refused("pipe, socket or device");
    }
    client.call("list_directory", arguments).refused("not a folder");
}

#[test]
fn a_wrong_path_is_answered_with_a_right_one() {
    let stage = Stage::new(&[("docs/notes.txt", ""), ("budget.csv", "")]);
    let mut client = stage.filesystem();
    for path in [
        "notes.txt",
        "docs/Notes.md",
        "doc/ntoes.txt",
        "/home/user/notes.txt",
        r"C:\Users\me\notes.txt",
        r"docs\notes.txt",
    ] {
        client
            .call("read_text_file", json!({"path": path}))
            .refused("Closest existing paths: docs/notes.txt");
    }
    client.call("list_directory", json!({"path": "/"})).refused("The workspace holds: budget.csv, docs/");
    client.call("create_directory", json!({"path": "a/".repeat(3000)})).refused("Use a shorter one");
    client.call("read_text_file", json!({"path": "docs"})).refused("Use list_directory");
    client
        .call("write_file", json!({"path": "/home/user/a.txt", "content": ""}))
        .refused(r#"such as "a.txt""#);
    client.call("write_file", json!({"path": "old/", "content": ""})).refused("Add a file name");
}

#[test]
fn text_never_replaces_a_document_or_a_read_only_file() {
    let stage = Stage::new(&[("a.pdf", "%PDF-1.4\n"), ("a.bin", "\0\u{1}\u{2}"), ("locked.txt", "")]);
    stage.set_mode("locked.txt", 0o444);
    let mut client = stage.filesystem();
    for (path, why) in
        [("a.pdf", "binary"), ("a.bin", "binary"), ("new.docx", "binary"), ("locked.txt", "read-only")]
    {
        client.call("write_file", json!({"path": path, "content": "text"})).refused(why);
    }
    client.call("read_text_file", json!({"path": "a.bin"})).refused("binary file");
    client.call("read_text_file", json!({"path": "a.pdf"})).refused("damaged");
}
