//! Symbols where there is no language server.

use serde_json::json;

use crate::support::{Stage, assert_has, places};

#[test]
fn a_definition_is_found_by_its_looks_and_the_result_says_so() {
    let stage = Stage::new(&[
        (
            "a.py",
            "class Cart:\n    def total(self):\n        x = 1\n\n        return x\n\nclass Bill:\n    def total(self): ...\nLIMIT = 3\n",
        ),
        (
            "b.rs",
            "pub(crate) async fn fetch(\n    url: &str,\n) {\n    fetch(url)\n}\nconst DEPTH: u8 = 1;\n",
        ),
        ("c.go", "func (s *Shop) Open() {\n}\n"),
        ("d.c", "static int *grow(int n)\n{\n    return grow(n);\n}\n"),
        ("e.java", "class E {\n    public List<String> names() {\n        return names();\n    }\n}\n"),
        ("f.ts", "export const $pick = () => 1;\n"),
        ("node_modules/g.js", "function fetch() {}\n"),
    ]);
    let mut client = stage.code();
    let mut find = |name| client.call("find_symbol", json!({ "name": name })).ok();
    assert_eq!(
        find("Cart.total()"),
        "a.py:2: total\n2|     def total(self):\n3|         x = 1\n4| \n5|         return x\n[Found by text search. \
         No language server for python is installed. The user can install one with: pipx install ty]"
    );
    assert_eq!(places(&find("total")), ["a.py:2", "a.py:8"]);
    let cases = [
        ("LIMIT", "a.py:9"),
        ("fetch", "b.rs:1"),
        ("DEPTH", "b.rs:6"),
        ("Open", "c.go:1"),
        ("grow", "d.c:1"),
        ("names", "e.java:2"),
        ("$pick", "f.ts:1"),
    ];
    for (name, place) in cases {
        let found = find(name);
        assert_eq!(places(&found), [place]);
        assert_has(&found, "[Found by text search.");
    }
    assert_has(&find("totl"), "totl is nowhere in the project");
    assert_has(
        &find("url"),
        "No definition of url was found in the project. These lines mention it:\nb.rs:2:",
    );

    assert_eq!(
        places(&client.call("outline", json!({"path": "a.py"})).ok()),
        ["a.py:1", "a.py:2", "a.py:7", "a.py:8"]
    );
    assert_eq!(places(&client.call("find_references", json!({"name": "grow"})).ok()), ["d.c:1", "d.c:3"]);
    client.call("rename_symbol", json!({"name": "fetch", "new_name": "get"})).refused("rustup component add");
    client.call("diagnostics", json!({"path": "a.py"})).refused("Nothing was checked.");
    assert_has(&client.call("language_servers", json!({})).ok(), "python: missing (pipx install ty)");
}
