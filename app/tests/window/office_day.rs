//! Pinning, queueing, long pastes, failures that pass, and the room on the disk.

use egui::Key;
use levpro_runtime::{Command, ErrorKind, Event, Stage, TurnEvent};
use levpro_tests::Reply;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::samples::{self, RunningCall};
use crate::support::{App, Screen};

#[test]
fn a_chat_is_pinned_and_unpinned_from_a_right_click() {
    let mut app = App::start();
    app.exchange("Please plan the summer sale. Keep it short.", "A plan.");
    app.click("Actions for Plan the summer sale");
    app.click("Pin");
    app.wait_for("Pinned");
    app.control("Plan the summer sale").unwrap().click_secondary();
    app.draw();
    app.click("Unpin");
    app.wait_until(|app| !app.shows("Pinned"));
}

#[test]
fn a_message_typed_during_a_reply_is_answered_after_it() {
    let (mut app, release) = (App::start(), CancellationToken::new());
    app.model.reply(Reply::text("First answer.").held_until(&release)).reply(Reply::text("Second answer."));
    app.enter("One");
    app.wait_until(|app| !app.model.requests().is_empty());
    app.enter("Two");
    app.wait_for("Waiting for an earlier reply");
    release.cancel();
    app.wait_for_reply("Second answer.");
    assert!(app.shows("First answer.") && app.model_was_told("First answer."));
}

#[test]
fn a_long_paste_becomes_an_attachment_that_the_sandbox_holds() {
    let mut app = App::start();
    app.harness.event(egui::Event::Paste("word ".repeat(5000)));
    app.draw();
    assert_eq!(app.draft(), "");
    app.model.reply(Reply::call("mcp_filesystem_list_directory", json!({ "path": "." })));
    app.exchange("What is this?", "Words.");
    assert!(app.model_was_told("word word word") && app.model_was_told("[FILE] pasted"));
}

#[test]
fn a_failed_call_that_was_tried_again_stays_folded() {
    let mut app = App::in_project(&[("notes.txt", "Seven.")]);
    for path in ["nots.txt", "notes.txt"] {
        app.model.reply(Reply::call("mcp_filesystem_read_text_file", json!({ "path": path })));
    }
    app.exchange("When do we open?", "Early.");
    let folded = app.texts().concat().len();
    app.click("Read nots.txt");
    assert!(app.texts().concat().len() > folded);
}

#[test]
fn a_call_that_is_being_written_is_named() {
    let mut screen = Screen::new();
    let call = RunningCall::start(&mut screen, "code", "grep", json!({ "pattern": "total" }));
    let writing = Stage::WritingCall { server: "filesystem".into(), tool: "write_file".into() };
    screen.receive([call.finished(""), call.event(TurnEvent::Stage(writing))]);
    assert!(screen.shows("Writing a call: Write"), "{:#?}", screen.texts());
}

#[test]
fn an_error_is_in_russian_and_goes_once_it_no_longer_holds() {
    let mut screen = Screen::blank([1000.0, 800.0], Default::default());
    let failure = ErrorKind::BadRequest.because("A reply is being written. Wait for its end, or stop it.");
    screen.receive([Event::Settings(samples::settings("ru")), Event::Failed(failure)]);
    assert!(screen.shows("Дождитесь") && !screen.shows("A reply"), "{:#?}", screen.texts());
    screen.enter("Привет");
    screen.answer(|command| matches!(command, Command::Ask(_)), Ok(().into()));
    assert!(!screen.shows("Дождитесь"));
}

#[test]
fn clearing_asks_first_and_takes_only_its_own_files() {
    let mut app = App::in_project(&[("a.txt", "mine")]);
    app.exchange("Hello", "Hi.");
    let state = app.write("data/cache/states/old", &"x".repeat(3_000_000));
    let model = app.write("data/models/.partial/half", "weights");
    app.click("Settings");
    app.click("Storage");
    app.wait_for("3 MB");
    app.click("Clear: Cache");
    assert!(state.exists());
    app.click("Clear");
    app.wait_until(|app| !state.exists() && !app.shows("3 MB"));
    app.press(Key::Escape);
    assert!(model.exists() && app.shows("Hi."));
}
