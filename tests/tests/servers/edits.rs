//! An edit changes its match and no other byte.

use std::cell::RefCell;
use std::fs;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::json;

use crate::support::{Stage, seeded, snapshot};

#[derive(Debug, Clone, Copy)]
enum Encoding {
    Utf8,
    Utf8Bom,
    Utf16Le,
    Utf16Be,
    Windows1251,
}

impl Encoding {
    const ALL: &[Self] = &[Self::Utf8, Self::Utf8Bom, Self::Utf16Le, Self::Utf16Be, Self::Windows1251];

    /// Written out here, so that the test does not lean on the library that the server uses.
    fn file(self, text: &str) -> Vec<u8> {
        let marked = format!("\u{feff}{text}");
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8Bom => marked.into(),
            Self::Utf16Le => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Self::Windows1251 => text
                .chars()
                .map(|c| if c.is_ascii() { c as u8 } else { (c as u32 - 'А' as u32 + 0xC0) as u8 })
                .collect(),
        }
    }
}

fn ending() -> impl Strategy<Value = &'static str> {
    select(&["\n", "\r\n", "\r"][..])
}

#[test]
fn an_edit_changes_no_byte_outside_its_match() {
    let stage = Stage::new(&[]);
    let client = RefCell::new(stage.filesystem());
    let lines = || prop::collection::vec(("[a-zа-я \t]{1,12}", ending()), 0..6);
    let join = |lines: &[(String, &str)]| -> String {
        lines.iter().flat_map(|(line, end)| [line.as_str(), end]).collect()
    };
    proptest!(seeded(400), |(
        encoding in select(Encoding::ALL), before in lines(), inside in lines(), after in lines(),
        (first, second) in (ending(), ending()), (lead, tail) in ("[a-zа-я ]{0,5}", "[a-zа-я ]{0,5}"),
        word in "[A-ZА-Я]{0,8}", context in any::<Index>(),
    )| {
        // The match starts inside a line, and may quote further lines that it leaves alone.
        let context = join(&inside[..context.index(inside.len() + 1)]);
        let file = |word: &str| encoding.file(&format!("{}{lead}<{word}>{first}{context}#{tail}{second}{}{tail}", join(&before), join(&after)));
        let quoted = |word: &str| format!("<{word}>\n{}#", context.replace("\r\n", "\n").replace('\r', "\n"));
        stage.write("file", file("Старое"));
        let edits = json!([{"oldText": quoted("Старое"), "newText": quoted(&word)}]);
        client.borrow_mut().call("edit_file", json!({"path": "file", "edits": edits})).ok();
        prop_assert_eq!(fs::read(stage.root.join("file")).unwrap(), file(&word));
    });
}

#[test]
fn added_lines_follow_the_files_line_endings_and_its_mode_stays() {
    let stage = Stage::new(&[]);
    let mut client = stage.filesystem();
    for encoding in Encoding::ALL {
        stage.write("run.bat", encoding.file("первая строка\r\nвторая строка\r\n"));
        stage.set_mode("run.bat", 0o750);
        let arguments = json!({"path": "run.bat", "oldText": "вторая", "newText": "новая\nтретья"});
        assert!(client.call("edit_file", arguments).ok().contains("+третья строка"));
        let expected = encoding.file("первая строка\r\nновая\r\nтретья строка\r\n");
        assert_eq!(
            snapshot(&stage.root).into_values().collect::<Vec<_>>(),
            [format!("100750 {}", expected.escape_ascii())]
        );
    }
}

#[test]
fn a_refused_edit_says_why_and_changes_nothing() {
    let stage = Stage::new(&[("a.py", "x = 1\nif x:\n    go()\nx = 1\n")]);
    stage.write("legacy.txt", Encoding::Windows1251.file("Привет, мир"));
    stage.write("damaged.txt", ["Привет, мир".as_bytes(), b"\xFF"].concat());
    let before = snapshot(&stage.root);
    let mut client = stage.filesystem();
    let cases = [
        ("a.py", "x = 1", "x = 2", "on lines 1, 4"),
        ("a.py", "", "x = 2", "oldText is empty"),
        ("a.py", "if x:\ngo()", "if x:\nstop()", "at line 2:\nif x:\n    go()"),
        ("legacy.txt", "мир", "世界", "windows-1251, which has no '世'"),
        ("damaged.txt", "мир", "друг", "not valid UTF-8"),
    ];
    for (path, old, new, why) in cases {
        client
            .call("edit_file", json!({"path": path, "edits": [{"oldText": old, "newText": new}]}))
            .refused(why);
    }
    let edits = json!([{"oldText": "go", "newText": "run"}, {"oldText": "absent", "newText": ""}]);
    client.call("edit_file", json!({"path": "a.py", "edits": edits})).refused("Edit 2");
    assert_eq!(snapshot(&stage.root), before);
}

#[test]
fn edits_sent_together_all_take_effect() {
    let lines = |word: &str| -> String { (0..20).map(|number| format!("{word} {number}.\n")).collect() };
    let stage = Stage::new(&[("a.txt", &lines("old"))]);
    let mut client = stage.filesystem();
    for number in 0..20 {
        let arguments = json!({"path": "a.txt", "oldText": format!("old {number}."), "newText": format!("new {number}.")});
        client.send("tools/call", json!({"name": "edit_file", "arguments": arguments}));
    }
    assert_eq!(client.call("read_text_file", json!({"path": "a.txt"})).ok(), lines("new"));
}

#[test]
fn overwriting_keeps_the_encoding_and_text_never_becomes_a_binary_format() {
    let stage = Stage::new(&[]);
    let mut client = stage.filesystem();
    let mut write = |path, content| client.call("write_file", json!({ "path": path, "content": content }));
    let cp1251 = b"\xcf\xf0\xe8\xe2\xe5\xf2, \xea\xe0\xea \xe2\xe0\xf8\xe8 \xe4\xe5\xeb\xe0 \xf1\xe5\xe3\xee\xe4\xed\xff?";
    let cases: [(&[u8], &[u8]); 3] = [
        (cp1251, b"\xc4\xe0"),
        (b"\xff\xfeh\0i\0", b"\xff\xfe\x14\x04\x30\x04"),
        (b"\xef\xbb\xbfhi", "\u{feff}Да".as_bytes()),
    ];
    for (old, new) in cases {
        stage.write("a.txt", old);
        write("a.txt", "Да").ok();
        assert_eq!(std::fs::read(stage.root.join("a.txt")).unwrap(), new);
    }
    stage.write("a.txt", cp1251);
    write("a.txt", "日本").refused("windows-1251");
    for path in ["new.pdf", "new.XLS", "new.doc"] {
        write(path, "Dear Sir").refused("write_document");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_edit_keeps_the_acl_and_other_extended_attributes() {
    // The owner and user 4242 may read and write, and the group and others nothing.
    let entries: [(u16, u16, u32); 5] = [(1, 6, !0), (2, 6, 4242), (4, 0, !0), (16, 6, !0), (32, 0, !0)];
    let entries = entries
        .map(|(tag, rights, id)| [&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat());
    let wanted = [
        ("system.posix_acl_access", [vec![2, 0, 0, 0], entries.concat()].concat()),
        ("user.tag", b"red".to_vec()),
    ];
    let stage = Stage::new(&[("a.txt", "one")]);
    let path = stage.root.join("a.txt");
    // A file system may lack either kind.
    let set =
        Vec::from_iter(wanted.into_iter().filter(|(name, value)| xattr::set(&path, name, value).is_ok()));
    assert!(!set.is_empty(), "TMPDIR is on a file system with no extended attributes");

    stage.filesystem().call("edit_file", json!({ "path": "a.txt", "oldText": "one", "newText": "two" })).ok();
    for (name, value) in set {
        assert_eq!(xattr::get(&path, name).unwrap(), Some(value), "{name}");
    }
}
