use serde_json::{Value, json};

use crate::stage::make_fifo;
use crate::support::{Stage, assert_has, places};

fn grep(stage: &Stage, arguments: Value) -> String {
    stage.code().call("grep", arguments).ok()
}

#[test]
fn ignore_files_and_hidden_names_hold_unless_the_path_names_them() {
    let files =
        ["a.rs", "out/b.rs", "src/c.log", "src/keep.log", "src/gen/d.rs", ".github/e.yml", "private.txt"];
    let stage = Stage::new(&files.map(|path| (path, "needle\n")));
    stage.write(".gitignore", "\u{feff}/out\r\n*.log\r\nsrc/gen/\r\n");
    stage.write("src/.ignore", "!keep.log");
    stage.write(".git/info/exclude", "private.txt");
    let cases: [(Value, &[&str]); 7] = [
        (json!({}), &["a.rs:1", "src/keep.log:1"]),
        (json!({"path": "src"}), &["src/keep.log:1"]),
        (json!({"path": "out"}), &["out/b.rs:1"]),
        (json!({"path": stage.root.join(".github/e.yml")}), &[".github/e.yml:1"]),
        (json!({"glob": "*.rs", "path": ""}), &["a.rs:1"]),
        (json!({"glob": "!*.rs"}), &["src/keep.log:1"]),
        (json!({"glob": "src/*.log", "path": "src"}), &["src/keep.log:1"]),
    ];
    for (mut arguments, expected) in cases {
        arguments["pattern"] = json!("needle");
        assert_eq!(places(&grep(&stage, arguments.clone())), expected, "{arguments}");
    }
}

#[test]
fn context_case_and_a_bad_regex_work_as_asked() {
    let stage = Stage::new(&[("a.py", "one\r\ntotal(Two\r\nthree\r\nfour\r\n")]);
    assert_eq!(
        grep(&stage, json!({"pattern": "two$", "ignore_case": true, "context": 1})),
        "a.py-1- one\na.py:2: total(Two\na.py-3- three"
    );
    assert!(grep(&stage, json!({"pattern": "two"})).starts_with("No matches."));
    assert_eq!(
        grep(&stage, json!({"pattern": "total("})),
        "a.py:2: total(Two\n[The pattern is not a valid regex, so it was taken as plain text.]"
    );
    stage.code().call("grep", json!({"pattern": "one\ntwo"})).refused("on one line");
    stage
        .code()
        .call("grep", json!({"pattern": "x", "path": "b.py"}))
        .refused("Closest existing paths: a.py");
}

#[test]
fn many_matches_and_long_lines_are_cut_the_same_way_every_time() {
    let stage = Stage::new(&[]);
    (0..150).for_each(|number| stage.write(&format!("{}/{number:03}.txt", number / 50), "hit\nhit\n"));
    let found = grep(&stage, json!({"pattern": "hit"}));
    let expected: Vec<String> =
        (0..100).map(|line| format!("0/{:03}.txt:{}", line / 2, line % 2 + 1)).collect();
    assert_eq!(places(&found), expected);
    assert_has(&found, "[200 more matches were left out.");
    assert_eq!(places(&grep(&stage, json!({"pattern": "hit", "limit": 1000}))).len(), 300);

    stage.write("bundle.js", format!("{0}needle{0}", "я".repeat(50_000)));
    let found = grep(&stage, json!({"pattern": "needle"}));
    assert!(found.contains("яneedleя") && found.len() < 500, "{found}");
}

#[test]
fn text_is_found_in_any_encoding_and_not_in_binary_files() {
    let stage = Stage::new(&[]);
    let text = "# note: Привет, это проверка кодировки\n";
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let windows_1251 =
        |letter: char| if letter.is_ascii() { letter as u8 } else { (letter as u32 - 0x350) as u8 };
    stage.write("a.txt", text.chars().map(windows_1251).collect::<Vec<_>>());
    stage.write("b.txt", utf16(&format!("\u{feff}{text}")));
    stage.write("c.txt", utf16(text));
    stage.write("d.bin", format!("ELF\0\0\0{text}"));
    let expected = ["a", "b", "c"].map(|name| format!("{name}.txt:1: {}", text.trim())).join("\n");
    assert_eq!(grep(&stage, json!({"pattern": "note"})), expected);
    assert_eq!(grep(&stage, json!({"pattern": "привет", "ignore_case": true})), expected);
}

#[test]
fn old_line_ends_count_and_a_file_with_a_stray_zero_is_searched_by_name() {
    let stage = Stage::new(&[
        ("mac.txt", "one\rtwo\r"),
        ("crash.log", "The service started at nine.\0\nIt stopped at two.\n"),
    ]);
    assert_eq!(grep(&stage, json!({"pattern": "two"})), "mac.txt:2: two");
    assert_eq!(
        grep(&stage, json!({"pattern": "two", "path": "crash.log"})),
        "crash.log:2: It stopped at two."
    );
}

#[test]
fn nothing_outside_the_root_or_in_the_data_folder_is_searched() {
    let mut stage = Stage::new(&[
        ("a.txt", "secret"),
        ("data/key", "secret"),
        ("../away/file", "secret"),
        ("../rules", "a.txt"),
    ]);
    stage.data = stage.root.join("data");
    stage.link("folder", "../away");
    stage.link("file", "../away/file");
    stage.link(".gitignore", "../rules");
    make_fifo(&stage.root.join(".ignore"));
    make_fifo(&stage.root.join("pipe"));
    assert_eq!(grep(&stage, json!({"pattern": "secret"})), "a.txt:1: secret");
    for (path, why) in
        [("folder", "outside"), ("file", "outside"), ("..", "outside"), ("data", "closed to tools")]
    {
        stage.code().call("grep", json!({"pattern": "secret", "path": path})).refused(why);
    }
}
