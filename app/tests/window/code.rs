//! What the `code` server shows: places, live output, jobs and language servers.

use levpro_runtime::{
    CallProgress, CodeActivity, Command, ErrorKind, Event, Job, LanguageServer, LanguageServerState, Preview,
    TurnEvent,
};
use serde_json::json;

use crate::samples::{self, RunningCall};
use crate::support::Screen;

#[test]
fn a_running_command_shows_its_last_lines() {
    let mut screen = Screen::new();
    let call = RunningCall::start(&mut screen, "code", "run_command", json!({ "command": "make" }));
    let output = (1..=20).map(|step| format!("step {step}.\n")).collect();
    let progress = CallProgress { done: 1.0, total: None, message: Some(output) };
    screen.receive([call.event(TurnEvent::CallProgress { call: call.id.clone(), progress })]);
    assert!(screen.shows("step 19.\nstep 20.") && !screen.shows("step 1."));
}

#[test]
fn the_open_project_shows_its_jobs_and_language_servers() {
    let mut screen = Screen::new();
    samples::open_chat(&mut screen, "Serve", vec![samples::turn("Serve it", Vec::new())]);
    let activity = |project: &str, command: &str| {
        let jobs = vec![Job { id: 3, command: command.into(), output: "Listening.".into() }];
        let python = LanguageServer {
            language: "python".into(),
            state: LanguageServerState::Indexing,
            detail: "ty server".into(),
        };
        Event::CodeActivity {
            project: project.into(),
            activity: CodeActivity { jobs, language_servers: vec![python] },
        }
    };
    screen.receive([activity(samples::PROJECT, "npm start"), activity("/projects/other", "make")]);
    assert!(!screen.shows("make"));

    screen.click("Running npm start");
    assert!(screen.shows("Listening."));
    screen.click("Stop npm start");
    assert_eq!(screen.commands, [Command::StopJob { project: samples::PROJECT.into(), job: 3 }]);
    screen.click("Language servers. Python: Indexing…");
    assert!(screen.shows("ty server"));
    screen.come_to_rest();
}

#[test]
fn a_click_on_a_place_shows_the_file_at_that_line() {
    let mut screen = Screen::new();
    let call = RunningCall::start(&mut screen, "code", "grep", json!({ "pattern": "total" }));
    screen.receive([call.finished("src/цены.py:900: total = 1")]);
    screen.click("Search text total");
    screen.click("src/цены.py:900");
    assert_eq!(
        screen.commands,
        [Command::PreviewFile {
            project: samples::PROJECT.into(), path: "src/цены.py".into(), line: 900
        }]
    );

    let text: String = (1..=5000).map(|line| format!("line {line}.\n")).collect();
    screen.respond(Preview::Text(text));
    assert!(screen.shows("line 900.") && screen.shows("Lines 500–1299 of 5000"));
    screen.click("Mention in the message");
    assert_eq!(screen.draft(), "@src/цены.py ");
}

#[test]
fn a_preview_shows_only_the_failure_of_its_own_request() {
    let mut screen = Screen::new();
    let call = RunningCall::start(&mut screen, "code", "grep", json!({ "pattern": "total" }));
    screen.click("Stop");
    screen.receive([call.finished("a.py:1: total = 1")]);
    screen.click("Search text total");
    screen.click("a.py:1");

    screen
        .answer(|command| matches!(command, Command::Stop(_)), Err(ErrorKind::Storage.because("Disk full.")));
    screen.respond(Preview::Text("the file's text".to_owned()));
    assert!(screen.shows("Disk full.") && screen.shows("the file's text"), "{:#?}", screen.texts());
}
