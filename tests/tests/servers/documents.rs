//! The documents server, the other servers on documents, and `levpro index` and `levpro search`.

use std::fs;
use std::process::Command;

use levpro_tests::levpro_path;
use levpro_tests::stdio_client::{StdioClient, code_server, documents_server};
use levpro_workspace::{Journal, Workspace};
use serde_json::{Value, json};

use crate::support::{Stage, snapshot};

const COSTS: &str = "Costs\n\nitem;cost\nPaint;1 200,50\nNails;7\nTotal;1 207,50\n";

fn documents(stage: &Stage) -> StdioClient {
    StdioClient::start(
        documents_server(&stage.root, &stage.data).env("LEVPRO_JOURNAL_DIR", stage.data.join("journals")),
    )
}

#[test]
fn a_table_gives_the_same_total_as_a_spreadsheet_and_says_what_it_used() {
    let stage = Stage::new(&[("costs.csv", COSTS)]);
    let mut server = documents(&stage);
    server.call("write_document", json!({"path": "costs.xlsx", "from": "costs.csv"})).ok();
    for path in ["costs.csv", "costs.xlsx"] {
        let text = server.call("query_table", json!({"path": path, "sql": "SELECT sum(cost) FROM t"})).ok();
        assert!(
            text.ends_with("\n1207.5")
                && text.contains("Rows used: 2 of 2")
                && text.contains("Totals, left out"),
            "{text}"
        );
    }
    server.call("query_table", json!({"path": "costs.xlsx", "sheet": "May"})).refused("Sheet1");
    server.call("query_table", json!({"path": "cost.csv"})).refused("costs.csv");
}

#[test]
fn showing_changes_nothing_and_all_that_is_saved_can_be_undone() {
    let stage = Stage::new(&[("costs.csv", COSTS)]);
    let (mut server, before) = (documents(&stage), snapshot(&stage.root));
    let mut chart = json!({"path": "costs.csv", "sql": "SELECT * FROM t"});
    assert_eq!(server.call("chart", chart.clone()).content[1]["mimeType"], "image/png");
    assert_eq!(snapshot(&stage.root), before);

    chart["destination"] = "../chart.png".into();
    server.call("save_chart", chart.clone()).refused("outside");
    chart["destination"] = "out/chart.png".into();
    server.call_in_turn("one", "save_chart", chart).ok();
    server.call_in_turn("one", "write_document", json!({"path": "a.docx", "content": "Dear Bo"})).ok();
    server
        .call_in_turn("one", "edit_document", json!({"path": "a.docx", "oldText": "Bo", "newText": "Al"}))
        .ok();
    assert_eq!(stage.filesystem().call("read_text_file", json!({"path": "a.docx"})).ok().trim(), "Dear Al");
    Journal::open(stage.data.join("journals"))
        .undo("one", &Workspace::open(&stage.root, None).unwrap())
        .unwrap();
    assert_eq!(snapshot(&stage.root), before);
}

#[test]
fn search_and_grep_look_into_documents_and_name_those_that_they_cannot_read() {
    let stage = Stage::new(&[("broken.pdf", "%PDF-1.4\nnothing"), ("notes.md", "The shed is green.")]);
    let mut server = documents(&stage);
    let content = format!("{}The boiler was serviced in May.", "A line of no interest.\n\n".repeat(60));
    server.call("write_document", json!({"path": "log.pdf", "content": content})).ok();
    let found = server.call("search", json!({"query": "boiler service"})).ok();
    assert!(found.starts_with("log.pdf, page 2:") && found.contains("Not searched: broken.pdf"), "{found}");

    let found = StdioClient::start(&mut code_server(&stage.root, &stage.data))
        .call("grep", json!({"pattern": "boiler"}))
        .ok();
    assert!(found.starts_with("log.pdf:") && found.contains("not searched: broken.pdf"), "{found}");
}

#[test]
fn a_guessed_encoding_is_named_and_another_can_be_given() {
    let stage = Stage::new(&[]);
    stage.write("a.txt", b"Le caf\xe9 est ferm\xe9.");
    let mut server = stage.filesystem();
    let read = server.call("read_text_file", json!({"path": "a.txt"}));
    assert_eq!(read.content[0]["text"], "Le café est fermé.");
    assert!(read.text.contains("guessed as windows-1252"));
    assert_eq!(
        server.call("read_text_file", json!({"path": "a.txt", "encoding": "cp1251"})).ok(),
        "Le cafй est fermй."
    );
}

#[test]
fn the_command_line_finds_a_change_with_the_next_search() {
    let stage = Stage::new(&[("a.md", "The shed is green."), ("b.md", "Ключи у соседа.")]);
    let levpro = |arguments: &[&str]| {
        let output = Command::new(levpro_path())
            .args(arguments)
            .env("LEVPRO_HOME", &stage.data)
            .current_dir(&stage.root)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        output.stdout
    };
    let hits = |query| {
        serde_json::from_slice::<Value>(&levpro(&["search", "--json", query])).unwrap()["hits"].take()
    };
    levpro(&["index", "."]);
    assert_eq!(hits("где ключ")[0]["path"], "b.md");
    stage.write("a.md", "The shed is painted blue.");
    fs::remove_file(stage.root.join("b.md")).unwrap();
    assert_eq!(hits("blue")[0]["text"], "The shed is painted blue.");
    assert_eq!(hits("ключ"), json!([]));
}

#[test]
fn the_embedder_finds_an_english_text_for_a_russian_question() {
    let stage = Stage::new(&[
        ("a.md", "The rent rises by five percent in March."),
        ("b.md", "Feed the cat twice a day."),
        ("c.md", "The train leaves at noon."),
    ]);
    let model = levpro_catalog::models::EMBEDDER.file;
    fs::create_dir_all(stage.data.join("models")).unwrap();
    std::os::unix::fs::symlink(
        levpro_tests::test_cache(&format!("home/models/{model}")),
        stage.data.join("models").join(model),
    )
    .unwrap();
    assert!(
        Command::new(levpro_path())
            .arg("index")
            .arg(&stage.root)
            .env("LEVPRO_HOME", &stage.data)
            .output()
            .unwrap()
            .status
            .success()
    );
    let mut server = documents(&stage);
    for (query, path) in [("Как часто кормить кошку?", "b.md"), ("Когда подорожает аренда?", "a.md")]
    {
        let found = server.call("search", json!({"query": query})).ok();
        assert!(found.starts_with(path), "{found}");
    }
}
