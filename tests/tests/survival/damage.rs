//! Damaged files, and files as editors save them.

use std::fs;

use levpro_runtime::Command;
use levpro_tests::Reply;
use serde_json::json;

use crate::support::{Stage, read};

const PAGE: usize = 4096;

/// Twelve chats of two turns, each too long to share a page of the database. Returns its bytes.
fn fill(stage: &Stage) -> Vec<u8> {
    let mut app = stage.app();
    for number in 0..12 {
        stage.model.reply(Reply::text(&"x".repeat(3000))).reply(Reply::text(&format!("Reply{number}.")));
        let (chat, _) = app.ask(None, &format!("First{number}."));
        app.ask_in(&chat, &format!("Second{number}."));
    }
    drop(app);
    fs::read(stage.data.join("chats.db")).unwrap()
}

fn export_all(stage: &Stage) -> Vec<crate::support::Ran> {
    let ids = stage.levpro(&["chats", "list", "--json"]).events();
    ids.iter().map(|chat| stage.levpro(&["chats", "export", chat["id"].as_str().unwrap()])).collect()
}

#[test]
fn a_database_that_cannot_be_opened_is_set_aside_each_time_under_a_new_name() {
    let stage = Stage::new();
    for (number, junk) in [(1, "not a database"), (2, "nor is this one")] {
        fs::write(stage.data.join("chats.db"), junk.repeat(100)).unwrap();
        stage.model.reply(Reply::text("Hello."));
        let (ran, name) = (stage.ask(&["Hi"]), format!("chats.broken-{number}.db"));
        assert!(ran.status == 0 && ran.event("notice")["message"].to_string().contains(&name), "{ran:?}");
    }
    assert_eq!(read(stage.data.join("chats.broken-1.db")), "not a database".repeat(100));
}

#[test]
fn what_can_be_read_of_a_damaged_database_is_kept() {
    let stage = Stage::new();
    let mut damaged = fill(&stage);
    for page in
        damaged.chunks_mut(PAGE).filter(|page| String::from_utf8_lossy(page).contains(r#""text":"First5.""#))
    {
        page.fill(0xa5);
    }
    fs::write(stage.data.join("chats.db"), &damaged).unwrap();

    // While the file is open somewhere it stays where it is.
    let mut window = stage.app();
    window.run(Command::Refresh);
    let failed: Vec<_> = export_all(&stage).into_iter().filter(|ran| ran.status != 0).collect();
    assert!(
        !failed.is_empty() && failed[0].err.contains("is damaged. Close LevPro Desktop everywhere"),
        "{failed:?}"
    );
    drop(window);

    assert!(stage.levpro(&["chats", "list"]).err.contains("chats.broken-1.db"));
    assert!(fs::read(stage.data.join("chats.broken-1.db")).unwrap() == damaged);
    let exports = export_all(&stage);
    assert!(exports.iter().all(|ran| ran.status == 0), "{exports:?}");
    // A page holds three turns at most.
    let turns: usize = exports.iter().map(|ran| ran.out.matches("## User").count()).sum();
    assert!((21..24).contains(&turns), "{turns}");
    assert!(stage.levpro(&["chats", "search", "Reply11"]).out.contains("First11"));
}

#[test]
fn the_start_of_a_truncated_database_is_kept() {
    let stage = Stage::new();
    let whole = fill(&stage);
    fs::write(stage.data.join("chats.db"), &whole[..whole.len() - 3 * PAGE]).unwrap();
    let exports = export_all(&stage);
    assert!(exports.len() >= 8 && exports.iter().all(|ran| ran.status == 0), "{exports:?}");
}

#[test]
fn a_damaged_cache_and_damaged_records_cost_nothing() {
    let stage = Stage::new();
    let run = || {
        stage.script_code("echo 42");
        stage.ask(&["--allow", "code-sandbox", "Count"]).event("tool_result")["text"].to_string()
    };
    assert!(run().contains("42"));
    let cached =
        fs::read_dir(stage.data.join("cache")).unwrap().flatten().flat_map(|entry| {
            match fs::read_dir(entry.path()) {
                Ok(inside) => inside.flatten().map(|file| file.path()).collect(),
                Err(_) => vec![entry.path()],
            }
        });
    let records = ["mcp.json", "config.yaml", "mcp-catalog.json", "mcp-servers/code-sandbox/manifest.json"];
    let damaged: Vec<_> = cached.chain(records.map(|name| stage.data.join(name))).collect();
    assert!(damaged.len() > records.len());
    damaged.iter().for_each(|file| fs::write(file, b"{\"cut\": [\xff\0").unwrap());
    assert!(run().contains("42"));
    assert!(stage.data.join("mcp.broken-1.json").exists());
}

#[test]
fn settings_and_instructions_read_the_same_however_they_were_saved() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    let forms = |text: &str| -> [Vec<u8>; 4] {
        let windows = text.replace('\n', "\r\n");
        [
            text.into(),
            format!("\u{feff}{windows}").into(),
            utf16(&windows, u16::to_le_bytes),
            utf16(text, u16::to_be_bytes),
        ]
    };
    let settings = forms(&format!("{:#}\n", json!({ "instructions": "Отвечай кратко." })));
    let stage = Stage::new();
    let project = stage.folder("project", &[]);
    for (settings, instructions) in settings.into_iter().zip(forms("Первое правило.\nSecond rule.\n"))
    {
        fs::write(stage.data.join("app-settings.json"), settings).unwrap();
        fs::write(project.join("instructions.md"), instructions).unwrap();
        stage.model.reply(Reply::text("Да."));
        assert!(!stage.ask(&["--workspace", "project", "Hi"]).out.contains("notice"));
        assert!(
            stage.messages()[0].ends_with("\n\nОтвечай кратко.\n\nПервое правило.\nSecond rule."),
            "{:?}",
            stage.messages()
        );
    }
}

#[test]
fn one_wrong_setting_is_named_and_costs_no_key_or_grant() {
    let stage = Stage::new();
    let typed = json!({ "contextSize": "large", "context7ApiKey": "k", "grants": { "code": "built-in" } })
        .to_string();
    fs::write(stage.data.join("app-settings.json"), &typed).unwrap();
    let ran = stage.levpro(&["grants", "list"]);
    assert!(ran.out == "code\n" && ran.err.contains("the value of contextSize is not valid"), "{ran:?}");
    assert_eq!(stage.json("app-settings.json")["context7ApiKey"], "k");
    assert_eq!(read(stage.data.join("app-settings.broken-1.json")), typed);
}

#[test]
fn damage_inside_one_message_costs_that_turn_alone() {
    let stage = Stage::new();
    let (mut damaged, message) = (fill(&stage), br#"{"text":"First5.""#);
    let start = damaged.windows(message.len()).position(|bytes| bytes == message).unwrap();
    damaged[start] = b'?';
    fs::write(stage.data.join("chats.db"), damaged).unwrap();
    assert_eq!(export_all(&stage).iter().filter(|ran| ran.err.contains("is damaged. Close")).count(), 1);
    let all: String = export_all(&stage).into_iter().map(|ran| ran.out).collect();
    assert_eq!((all.matches("## User").count(), all.contains("Reply5.")), (23, true));
}
