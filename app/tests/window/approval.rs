//! The approval dialog, and the gear.

use egui::Key;
use levpro_runtime::{Command, Decision};
use levpro_tests::Reply;
use serde_json::json;

use crate::samples;
use crate::support::{App, Screen};

/// Has the model run `code`, and say `answer` afterwards.
fn ask_to_run(app: &mut App, code: &str, answer: &str) {
    let call = Reply::call("mcp_code-sandbox_execute", json!({ "code": code }));
    app.model.route("code-sandbox").reply(call).reply(Reply::text(answer));
    app.enter(&format!("Calculate, and say {}", answer.to_uppercase()));
}

fn decide(app: &mut App, choice: &str) {
    app.wait_until(|app| app.control(choice).is_some());
    app.click(choice);
}

#[test]
fn deny_runs_nothing_once_asks_again_and_always_lasts_until_revoked() {
    let mut app = App::in_project(&[("README.md", "")]);
    let mark = |name| format!("open('{name}', 'w').write('ran')");

    ask_to_run(&mut app, &mark("denied"), "first");
    decide(&mut app, "Deny");
    app.wait_for_reply("first");
    assert_eq!(app.read("shop/.sandbox/denied"), "");

    ask_to_run(&mut app, &mark("once"), "second");
    decide(&mut app, "Allow once");
    app.wait_for_reply("second");
    assert_eq!(app.read("shop/.sandbox/once"), "ran");

    ask_to_run(&mut app, &mark("always"), "third");
    decide(&mut app, "Allow always");
    app.wait_for_reply("third");
    ask_to_run(&mut app, &mark("unasked"), "fourth");
    app.wait_for_reply("fourth");
    assert_eq!(app.read("shop/.sandbox/unasked"), "ran");
    assert!(app.read("data/app-settings.json").contains("code-sandbox"));

    app.click("Settings");
    app.click("Grants");
    app.click("Revoke");
    app.wait_for("No server has been allowed always.");
    assert!(!app.read("data/app-settings.json").contains("code-sandbox"));
}

#[test]
fn the_context7_key_is_saved_masked_and_cleared() {
    let mut app = App::start();
    app.click("Settings");
    app.click("Context7 API key");
    app.type_text(" ctx7sk-secret ");
    assert!(app.control("Context7 API key").unwrap().value().is_none_or(|shown| !shown.contains("secret")));

    app.click("Save");
    app.wait_for("A key is saved.");
    assert!(app.read("data/app-settings.json").contains("\"ctx7sk-secret\""));

    app.click("Clear the key");
    app.wait_until(|app| !app.shows("A key is saved."));
    assert!(!app.read("data/app-settings.json").contains("secret"));
}

#[test]
fn a_plot_of_a_csv_is_shown_inline() {
    const PLOT: &str = r#"
import struct, zlib
bars = bytes(int(line) for line in open("sales.csv"))
chunk = lambda data: struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))
chunks = [b"IHDR" + struct.pack(">IIBBBBB", len(bars), 1, 8, 0, 0, 0, 0), b"IDAT" + zlib.compress(b"\0" + bars), b"IEND"]
open("plot.png", "wb").write(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks)))"#;
    let mut app = App::in_project(&[("sales.csv", "90\n120\n160\n")]);
    ask_to_run(&mut app, PLOT, "plotted");
    decide(&mut app, "Allow once");
    app.wait_for_reply("plotted");
    app.wait_for("Image made by a tool");
}

fn decisions(screen: &Screen) -> Vec<Decision> {
    let decision = |command: &Command| {
        if let Command::Decide { decision, .. } = command { Some(*decision) } else { None }
    };
    screen.commands.iter().filter_map(decision).collect()
}

#[test]
fn typing_cannot_approve_and_escape_denies() {
    let mut screen = Screen::new();
    screen.type_text("half a thought");
    screen.receive([samples::approval("print(1)")]);
    assert!(screen.control("Allow once").is_none(), "it does not listen at first");
    screen.press(Key::Escape);

    screen.come_to_rest();
    screen.enter(" more");
    screen.press(Key::Space);
    assert_eq!(decisions(&screen), []);

    screen.press(Key::Escape);
    assert_eq!(decisions(&screen), [Decision::Denied]);
    screen.type_text(", finished");
    assert_eq!(screen.draft(), "half a thought, finished");
}

#[test]
fn a_call_that_asks_twice_is_deaf_twice() {
    let mut screen = Screen::new();
    let question = samples::approval("print(1)");
    screen.receive([question.clone()]);
    screen.come_to_rest();
    screen.click("Allow once");
    screen.receive([question]);
    assert!(screen.shows("Allow once") && screen.control("Allow once").is_none());
}

#[test]
fn tab_reaches_deny_first() {
    let mut screen = Screen::new();
    screen.receive([samples::approval("print(1)")]);
    screen.come_to_rest();
    screen.press(Key::Tab);
    screen.press(Key::Enter);
    assert_eq!(decisions(&screen), [Decision::Denied]);
}

#[test]
fn the_dialog_writes_out_invisible_characters() {
    let mut screen = Screen::new();
    screen.receive([samples::approval("a = 1 # \u{202e}b\rimport os")]);
    assert!(screen.shows(r"a = 1 # \u{202e}b\rimport os"));
}

#[test]
fn regenerating_a_reply_that_changed_files_offers_to_undo_them() {
    let mut app = App::in_project(&[("README.md", "")]);
    let write = Reply::call("mcp_filesystem_write_file", json!({ "path": "new.txt", "content": "x" }));
    app.model.reply(write).reply(Reply::text("Written.")).reply(Reply::text("On second thoughts, no."));
    app.enter("Write it");
    app.wait_for_reply("Written.");
    app.click("Regenerate the reply");
    assert!(app.shows("changed 1 file") && app.read("shop/new.txt") == "x");
    app.click("Undo them");
    app.wait_for_reply("On second thoughts");
    assert!(!app.path("shop/new.txt").exists());
}
