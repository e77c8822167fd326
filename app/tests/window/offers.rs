//! What servers offer and ask: prompts, resources, questions and progress.

use egui::Key;
use levpro::window::Request;
use levpro_runtime::{
    Answer, AttachmentSource, CallProgress, Command, ErrorKind, Event, Input, Material, QuestionKind,
    ResourceOverview, TurnEvent,
};
use serde_json::json;

use crate::samples::{self, RunningCall};
use crate::support::Screen;

fn with_tracker() -> Screen {
    let mut screen = Screen::new();
    screen.receive([Event::Servers(vec![samples::server()])]);
    screen
}

fn take_answer(screen: &mut Screen) -> Option<Answer> {
    screen.commands.drain(..).find_map(|command| match command {
        Command::Answer { answer, .. } => Some(answer),
        _ => None,
    })
}

#[test]
fn a_slash_command_asks_for_its_argument_and_becomes_the_draft() {
    let mut screen = with_tracker();
    screen.enter("/tri");
    screen.press(Key::Enter);
    assert!(screen.shows("This is needed."));
    screen.enter("42");
    let arguments = [("ticket".to_owned(), "42".to_owned())].into();
    let request = Command::GetPrompt { server: "tracker".into(), name: "triage".into(), arguments };
    assert_eq!(screen.commands.pop(), Some(request.clone()));

    screen.answer(|command| *command == request, Err(ErrorKind::Server.because("It is asleep.")));
    assert!(screen.shows("It is asleep."));
    screen.click("Insert");
    screen.respond(Material { text: "Triage ticket 42.".into(), attachments: Vec::new() });
    assert_eq!(screen.draft(), "Triage ticket 42.");

    screen.enter_instead("/tracker:triage 42");
    assert_eq!(screen.commands.pop(), Some(request));
}

#[test]
fn a_message_that_only_looks_like_a_command_is_sent() {
    let mut screen = with_tracker();
    screen.enter("/etc/hosts is what?");
    assert!(matches!(screen.commands.last(), Some(Command::Ask(_))));
}

#[test]
fn a_resource_is_attached_once_its_template_is_filled_in() {
    let mut screen = with_tracker();
    screen.click("Attach");
    screen.click("Attach from Tracker");
    let template = ResourceOverview {
        uri: "ticket://{id}".into(),
        name: "Ticket".into(),
        description: String::new(),
        is_template: true,
    };
    screen.respond(vec![template]);
    screen.click("Ticket");
    screen.press(Key::Enter);
    screen.enter_instead("ticket://7");
    let read = Command::ReadResource { server: "tracker".into(), uri: "ticket://7".into() };
    assert_eq!(screen.commands, [Command::ListResources("tracker".into()), read]);

    let attachments = vec![AttachmentSource::Bytes { name: "7.txt".into(), bytes: b"Broken".into() }];
    screen.respond(Material { text: String::new(), attachments: attachments.clone() });
    assert!(screen.shows("Remove 7.txt"));
    screen.enter("Why?");
    let Some(Command::Ask(ask)) = screen.commands.pop() else { panic!("nothing was asked") };
    assert_eq!(ask.input, Input::Message { text: "Why?".into(), attachments });
}

#[test]
fn a_form_is_sent_only_when_it_keeps_its_rules() {
    let mut screen = with_tracker();
    let call = RunningCall::start(&mut screen, "tracker", "assign", json!({}));
    screen.receive([call.question(samples::form())]);
    screen.enter("typed for the composer");
    screen.draw_until_enabled("Decline");

    screen.fill("Hours", "90");
    screen.click("Send the answer");
    assert!(screen.shows("The most allowed is 40.") && screen.shows("This is needed."));
    assert_eq!(take_answer(&mut screen), None);

    screen.fill("Hours", "8");
    screen.click("Urgent");
    screen.click("Notify");
    screen.click("Send the answer");
    let texts = [("hours", "8"), ("level", "urgent"), ("notify", "true")];
    let accepted = Answer::Accept(texts.map(|(name, text)| (name.to_owned(), text.to_owned())).into());
    assert_eq!(take_answer(&mut screen), Some(accepted));
    assert!(!screen.shows("Send the answer"));
}

#[test]
fn a_link_is_opened_only_when_accepted() {
    let mut screen = with_tracker();
    let call = RunningCall::start(&mut screen, "tracker", "pay", json!({}));
    let ask = |screen: &mut Screen| {
        screen.receive([call.question(QuestionKind::Link("https://pay.test/7".into()))]);
        screen.draw_until_enabled("Decline");
        assert!(screen.shows("https://pay.test/7") && screen.requests.is_empty());
    };
    ask(&mut screen);
    screen.press(Key::Escape);
    assert_eq!(take_answer(&mut screen), Some(Answer::Cancel));
    ask(&mut screen);
    screen.click("Decline");
    assert_eq!(take_answer(&mut screen), Some(Answer::Decline));
    ask(&mut screen);
    screen.click("Open in the browser");
    assert_eq!(screen.requests, [Request::Browse("https://pay.test/7".into())]);
}

#[test]
fn a_call_shows_its_latest_progress() {
    let mut screen = with_tracker();
    let call = RunningCall::start(&mut screen, "tracker", "sync", json!({}));
    screen.receive([1.0, 2.0].map(|done| {
        let progress = CallProgress { done, total: Some(4.0), message: Some(format!("Page {done}")) };
        call.event(TurnEvent::CallProgress { call: call.id.clone(), progress })
    }));
    assert!(screen.shows("Page 2") && !screen.shows("Page 1") && screen.shows("Progress"));
}
