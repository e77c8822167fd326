//! Things that do not fit the model's context.

use levpro_runtime::{Ask, AttachmentSource, ChatId, Command, Input, Notice, Preferences};
use levpro_tests::Reply;
use serde_json::json;

use crate::support::{App, Stage, notices, results};

fn small_context(stage: &Stage) -> App {
    let mut app = stage.app();
    app.run(Command::SetPreferences(Preferences { context_size: Some(2000), ..Preferences::default() }));
    app
}

fn numbered_lines(count: usize) -> String {
    (1..=count).map(|number| format!("строка {number}.\n")).collect()
}

fn overflow() -> Reply {
    Reply::failure(400, "The request exceeds the available context size")
}

#[test]
fn a_long_result_is_cut_to_the_tokens_left_and_says_so() {
    let stage = Stage::new();
    let folder = stage.folder("a", &[("long.txt", &numbered_lines(1000))]);
    stage.script_call("mcp_filesystem_read_text_file", json!({ "path": "long.txt" }));
    let (_, turn) = small_context(&stage).ask(Some(&folder), "Read it");
    let text = results(&turn)[0].1;
    assert!((1500..3200).contains(&text.len()) && text.contains(".\n[Cut to fit"), "{text}");
    assert_eq!(stage.messages().last().unwrap(), text);
}

#[test]
fn on_overflow_older_turns_go_whole_and_stay_gone() {
    let stage = Stage::new();
    let mut app = stage.app();
    let chat = ChatId::random();
    for number in 1..=4 {
        stage.script_call("mcp_filesystem_create_directory", json!({ "path": format!("folder-{number}") }));
        app.ask_in(&chat, &format!("Task {number}"));
    }
    stage.model.reply(overflow()).reply(Reply::text("Five.")).reply(Reply::text("Six."));
    assert_eq!(notices(&app.ask_in(&chat, "Task 5")), [Notice::Compacted { turns: 2 }]);
    assert_eq!(notices(&app.ask_in(&chat, "Task 6")), []);

    let request = stage.model.last_request();
    let roles: Vec<_> = request["messages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|message| &message["role"].as_str().unwrap()[..1])
        .collect();
    assert_eq!(roles.concat(), "suatauatauau");
    assert!(!request.to_string().contains("folder-2") && stage.messages()[1].contains("- Task 2"));
}

#[test]
fn old_results_go_before_any_turn_does_ahead_of_the_overflow_and_stay_gone() {
    let stage = Stage::new();
    let folder = stage.folder("a", &[]);
    let mut app = stage.app();
    let preferences =
        Preferences { context_size: Some(8000), folder_context: Some(false), ..Preferences::default() };
    app.run(Command::SetPreferences(preferences));
    stage.model.reply(Reply::text("Noted."));
    let (chat, _) = app.ask(Some(&folder), "My name is Ines");
    for number in 1..=6 {
        std::fs::write(folder.join(number.to_string()), format!("file{number} ").repeat(900)).unwrap();
        stage
            .model
            .reply(Reply::call("mcp_filesystem_read_text_file", json!({ "path": number.to_string() })));
    }
    stage.model.reply(Reply::text("All read.")).reply(Reply::text("Welcome."));
    let turn = app.ask_in(&chat, "Read them all");
    assert!(notices(&turn).contains(&Notice::ResultsDropped));
    assert!(!notices(&turn).iter().any(|notice| matches!(notice, Notice::Compacted { .. })));
    let before = stage.messages();

    assert_eq!(notices(&app.ask_in(&chat, "Thanks")), []);
    assert!(stage.messages().starts_with(&before));
    let sent = stage.messages().concat();
    assert!(
        ["Ines", "Read them all", "file6"].iter().all(|kept| sent.contains(kept)) && !sent.contains("file1")
    );
    assert!(stage.model.requests().iter().all(|request| request.to_string().len() < 8000 * 3));
}

#[test]
fn long_turns_are_summarised_once_and_the_summary_is_remembered() {
    let stage = Stage::new();
    let mut app = stage.app();
    let chat = ChatId::random();
    for number in 1..=4 {
        stage.model.reply(Reply::text(&numbered_lines(80)));
        app.ask_in(&chat, &format!("Task {number}"));
    }
    stage.model.reply(overflow()).reply(Reply::text("Lines were listed.")).reply(Reply::text("Five."));
    assert_eq!(notices(&app.ask_in(&chat, "Task 5")), [Notice::Compacted { turns: 2 }]);
    stage.model.reply(Reply::text("Six."));
    assert_eq!(stage.ask(&["--chat", chat.as_str(), "Task 6"]).answer(), "Six.");
    let opening = &stage.messages()[1];
    assert!(opening.contains("Lines were listed.") && opening.ends_with("Task 3"), "{opening}");
}

#[test]
fn a_message_that_cannot_fit_fails_alone() {
    let stage = Stage::new();
    let mut app = stage.app();
    stage.model.reply(Reply::text("Hello.")).reply(overflow()).reply(overflow()).reply(Reply::text("Bye."));
    let (chat, _) = app.ask(None, "Hi");
    assert!(format!("{:?}", app.ask_in(&chat, "A huge message").entries).contains("ContextFull"));
    app.ask_in(&chat, "Bye");
    assert_eq!(stage.messages()[2..], ["Hello.", "Bye"]);
}

#[test]
fn a_long_attachment_is_read_in_parts_with_nothing_left_out() {
    let stage = Stage::new();
    let mut app = small_context(&stage);
    for part in 1..=5 {
        stage.model.reply(Reply::text(&format!("Reply {part}.")));
    }
    let file = AttachmentSource::Bytes { name: "long.txt".into(), bytes: numbered_lines(400).into_bytes() };
    let input = Input::Message { text: "Sum it up".into(), attachments: vec![file] };
    app.submit(Ask { input, ..Ask::message(ChatId::random(), None, "") });
    let turn = app.finish();

    assert_eq!(notices(&turn), [Notice::AttachmentInParts { name: "long.txt".into(), parts: 3 }]);
    let sent: String = stage.model.requests().iter().map(ToString::to_string).collect();
    assert!(numbered_lines(400).lines().all(|line| sent.matches(line).count() == 1));
    assert!(stage.messages()[2].contains("Reply 1.\nReply 2.\nReply 3.") && turn.reply() == "Reply 4.");
}

#[test]
fn an_image_goes_to_an_endpoint_as_an_image() {
    let stage = Stage::new();
    std::fs::write(stage.home.join("dot.png"), b"\x89PNG\r\n").unwrap();
    stage.model.reply(Reply::text("A dot."));
    stage.ask(&["--attach", "dot.png", "What is this?"]);
    assert_eq!(
        stage.model.last_request()["messages"][1]["content"][1]["image_url"]["url"],
        "data:image/png;base64,iVBORw0K"
    );
}
