//! Scanned and photographed pages, read by the real Tesseract.

use std::fs;
use std::path::PathBuf;

use levpro_tests::Reply;
use serde_json::json;

use crate::support::Stage;

pub(crate) fn folder_of(stage: &Stage, pictures: &[&str]) -> PathBuf {
    let folder = stage.folder("a", &[]);
    for name in pictures {
        fs::copy(format!("{}/tests/host/pictures/{name}", env!("CARGO_MANIFEST_DIR")), folder.join(name))
            .unwrap();
    }
    folder
}

#[test]
fn scans_and_photographs_are_found_by_their_words_and_marked_as_recognised() {
    let stage = Stage::new();
    fs::write(
        folder_of(&stage, &["scan.pdf", "receipt.jpg", "a.png"]).join("torn.jpg"),
        b"\xff\xd8\xff\xe0 torn",
    )
    .unwrap();
    assert!(!stage.levpro(&["index", "a"]).err.contains("Not searched"));
    let best =
        |query| stage.levpro(&["search", "--workspace", "a", "--json", query]).events()[0]["hits"][0].clone();
    for (query, path, fact) in [
        ("yearly fee", "scan.pdf", "418"),
        ("гарантия насос", "scan.pdf", "2028"),
        ("watering can", "receipt.jpg", "12.50"),
    ] {
        let hit = best(query);
        assert!(hit["path"] == path && hit["text"].as_str().unwrap().contains(fact), "{hit}");
    }

    stage.script_call("mcp_filesystem_read_text_file", json!({ "path": "scan.pdf" }));
    let text = stage.ask(&["--workspace", "a", "Read it"]).event("tool_result")["text"].to_string();
    assert_eq!(text.matches("was recognised from a scan").count(), 2, "{text}");
}

#[test]
fn with_nothing_to_read_a_scan_the_user_is_told_and_it_is_read_later() {
    let stage = Stage::new();
    folder_of(&stage, &["scan.pdf"]);
    stage.model.reply(Reply::text("No idea."));
    let blind =
        crate::support::Ran::of(stage.ask_command(&["--workspace", "a", "What is the fee?"]).env("PATH", ""));
    assert!(blind.event("notice")["message"].as_str().unwrap().contains("not recognised yet"));
    assert!(stage.levpro(&["search", "--workspace", "a", "yearly fee"]).out.contains("418"));
}
