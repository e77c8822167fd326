//! Names that cannot be typed as the disk holds them.

use std::fs;

use serde_json::json;

use crate::support::Stage;

#[test]
fn a_name_that_looks_the_same_is_the_same_file() {
    let pairs = [
        ("cafe\u{301}/и\u{306}.txt", "café/й.txt"),
        ("at 9.41\u{202f}AM.txt", "at 9.41 AM.txt"),
        ("Bo’s.txt", "Bo's.txt"),
    ];
    for (stored, typed) in pairs {
        let stage = Stage::new(&[(stored, "old")]);
        let mut server = stage.filesystem();
        assert_eq!(server.call("read_text_file", json!({"path": typed})).ok(), "old");
        server.call("write_file", json!({"path": typed, "content": "new"})).ok();
        assert_eq!((stage.read(stored).as_str(), fs::read_dir(&stage.root).unwrap().count()), ("new", 1));
    }
}

#[test]
fn of_two_that_look_alike_neither_is_chosen() {
    let stage = Stage::new(&[("a\u{a0}b", "one"), ("a\u{202f}b", "two")]);
    stage.filesystem().call("write_file", json!({"path": "a b", "content": ""})).refused("Several names");
}

#[test]
fn a_look_alike_link_leads_no_further_than_any_other() {
    let stage = Stage::new(&[("../secret", "key")]);
    stage.link("a\u{a0}b", "../secret");
    stage.filesystem().call("read_text_file", json!({"path": "a b"})).refused("outside");
}

#[test]
fn patterns_ignore_letter_case_in_any_script() {
    let stage = Stage::new(&[("ОТЧЁТ.PDF", "")]);
    assert!(
        stage.filesystem().call("search_files", json!({"pattern": "отч*.pdf"})).ok().ends_with("ОТЧЁТ.PDF")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_is_listed_in_a_form_that_opens_it() {
    use std::os::unix::ffi::OsStrExt;
    let stage = Stage::new(&[]);
    let folder = stage.root.join(std::ffi::OsStr::from_bytes(b"\xe9t\xe9"));
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join(std::ffi::OsStr::from_bytes(b"caf\xe9.txt")), "menu").unwrap();
    let mut server = stage.filesystem();
    let path = server.call("search_files", json!({"pattern": "*.txt"})).ok();
    assert!(path.ends_with("%E9t%E9/caf%E9.txt"), "{path}");
    assert_eq!(server.call("read_text_file", json!({"path": path})).ok(), "menu");
}
