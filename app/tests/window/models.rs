//! Getting and choosing a model.

use egui::{Key, Modifiers};
use levpro_runtime::{Command, ErrorKind, Event, Outlook, Progress, SettingsOverview};
use levpro_tests::{Reply, ScriptedModel};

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
    app.click("General");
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
    screen.commands.retain(|command| *command != Command::ListOutlooks);
    assert_eq!(screen.commands, [pull.clone(), Command::CancelPull, pull.clone(), pull]);
}

#[test]
fn a_model_is_found_on_the_hub_and_its_files_tell_what_to_expect() {
    use levpro_catalog::models::{Fit, HubModel, RepoFile};

    let mut screen = Screen::new();
    screen.press_with(Modifiers::COMMAND | Modifiers::SHIFT, Key::M);
    screen.click("Model or repository");
    screen.enter("tiny");
    let found = HubModel { repo: "acme/tiny".into(), downloads: 70, ..HubModel::default() };
    screen.respond(vec![(found, Outlook { is_tool_trained: Some(false), ..Outlook::default() })]);
    screen.click("Files of acme/tiny");
    let file = RepoFile {
        file: "tiny-Q8_0.gguf".into(),
        quantisation: Some("Q8_0".into()),
        bytes: 9_000_000_000,
        fit: Fit::Tight,
    };
    screen.respond(vec![(file, Outlook { tokens_per_second: Some(2.0), ..Outlook::default() })]);
    assert!(["Tight fit", "Slow here", "not trained for tools"].iter().all(|text| screen.shows(text)));
    screen.click("Download Q8_0");
    let pull = Command::PullModel(Some("acme/tiny:tiny-Q8_0.gguf".into()));
    let (search, list) = (Command::SearchHub("tiny".into()), Command::ListQuantisations("acme/tiny".into()));
    assert_eq!(screen.commands, [search, list, pull]);
}

#[test]
fn an_endpoint_stays_in_the_list_by_its_models_when_another_is_added() {
    let (mut app, other) = (App::start(), ScriptedModel::start());
    other.serve("/v1/models", serde_json::json!({ "data": [{ "id": "big" }, { "id": "small" }] }));
    let first = app.model.url().to_owned();
    app.press_with(Modifiers::COMMAND | Modifiers::SHIFT, Key::M);
    app.click("Endpoint");
    app.enter_instead(other.url());
    app.wait_until(|app| app.control("Connect").is_none());
    if app.control("Endpoint").is_none() {
        app.press_with(Modifiers::COMMAND | Modifiers::SHIFT, Key::M);
    }
    app.wait_until(|app| app.control("Use small").is_some());
    assert!(app.shows(&first));

    app.click("Use small");
    app.wait_until(|app| app.control("Use small").is_none());
    app.press(Key::Escape);
    other.reply(Reply::text("From the other."));
    app.enter("Hello");
    app.wait_for_reply("From the other.");
    assert_eq!(other.last_request()["model"], "small");
}

#[test]
fn a_runtime_that_cannot_start_says_why() {
    let mut screen = Screen::blank([640.0, 480.0], Default::default());
    screen.receive([Event::Failed(ErrorKind::Storage.because("chats.db is from a newer version."))]);
    assert!(screen.shows("chats.db is from a newer version."));
}
