//! Getting and choosing a model.

use egui::{Key, Modifiers};
use levpro_runtime::{Command, ErrorKind, Event, Progress, SettingsOverview};
use levpro_tests::Reply;

use crate::samples;
use crate::support::{App, Screen};

#[test]
fn the_first_run_leads_to_a_first_answer() {
    let mut app = App::first_run();
    let url = app.model.url().to_owned();
    app.click("Endpoint");
    app.enter("ftp://mistyped");
    app.wait_for("The endpoint failed");
    app.press_with(Modifiers::COMMAND, Key::A);
    app.type_text(&url);
    app.click("API key");
    app.enter("sk-test");
    app.wait_until(|app| app.control("Connect").is_none());
    app.exchange("Hello", "Hi there.");
    assert_eq!(app.model.authorization().as_deref(), Some("Bearer sk-test"));
}

#[test]
fn a_failed_reply_says_why_and_is_tried_again_with_one_click() {
    let mut app = App::start();
    app.model.reply(Reply::failure(400, "no such model")).reply(Reply::text("Better."));
    app.enter("Hello");
    app.wait_for_reply("no such model");
    app.click("Try again");
    app.wait_for_reply("Better.");
}

#[test]
fn generation_settings_and_own_instructions_reach_the_model() {
    let mut app = App::start();
    app.click("Settings");
    app.click("Generation");
    app.click("Temperature");
    app.type_text("25");
    assert!(app.shows("Enter a number from 0 to 2"));
    app.enter_instead("0,5");
    app.click("Agents");
    app.click("Your instructions for all chats");
    app.type_text("Call me Lev.");
    app.click("Save");
    app.click("Close");

    app.exchange("Hello", "Hi, Lev.");
    assert_eq!(app.model.last_request()["temperature"], 0.5);
    assert!(app.model_was_told("Call me Lev."));
}

#[test]
fn the_recommended_model_takes_one_click_and_its_download_can_be_resumed() {
    let mut screen = Screen::new();
    screen.receive([
        Event::Settings(SettingsOverview { model: None, ..samples::settings("en") }),
        samples::models(),
    ]);
    screen.click("Download and start");
    let fallback = Progress::FallingBack { refused: "Gemma".into(), instead: "SmolLM2".into() };
    let halfway = Progress::Downloading { file: "a.gguf".into(), done: 500_000_000, total: 1_000_000_000 };
    screen.receive([fallback, halfway].map(Event::PullProgress));
    assert!(screen.shows("500 MB of 1.0 GB") && screen.shows("The hub refused Gemma"));

    screen.click("Cancel");
    let is_pull = |command: &Command| matches!(command, Command::PullModel(_));
    screen.answer(is_pull, Err(ErrorKind::Download.because("It was cancelled.")));
    assert!(!screen.shows("It was cancelled."));
    screen.click("Resume");
    screen.answer(is_pull, Err(ErrorKind::Download.because("The disk is full.")));
    assert!(screen.shows("The disk is full."));
    screen.click("Try again");
    let pull = Command::PullModel(None);
    assert_eq!(screen.commands, [pull.clone(), Command::CancelPull, pull.clone(), pull]);
}

#[test]
fn a_file_of_any_repository_can_be_pulled() {
    use levpro_catalog::models::{Fit, RepoFile};

    let mut screen = Screen::new();
    screen.press_with(Modifiers::COMMAND | Modifiers::SHIFT, Key::M);
    screen.click("Repository");
    screen.enter("acme/tiny");
    let file = RepoFile {
        file: "tiny-Q8_0.gguf".into(),
        quantisation: Some("Q8_0".into()),
        bytes: 9_000_000_000,
        fit: Fit::Tight,
    };
    screen.respond(vec![file]);
    assert!(screen.shows("Tight fit"));
    screen.click("Download Q8_0");
    let pull = Command::PullModel(Some("acme/tiny:tiny-Q8_0.gguf".into()));
    assert_eq!(screen.commands, [Command::ListQuantisations("acme/tiny".into()), pull]);
}

#[test]
fn a_runtime_that_cannot_start_says_why() {
    let mut screen = Screen::blank([640.0, 480.0], Default::default());
    screen.receive([Event::Failed(ErrorKind::Storage.because("chats.db is from a newer version."))]);
    assert!(screen.shows("chats.db is from a newer version."));
}
