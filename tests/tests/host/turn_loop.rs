//! The loop between the model and its tools, and the ways in which it ends.

use levpro_runtime::{
    Ask, CallStatus, Command, Decision, EndReason, Event, Input, Notice, Stage as Waiting, TurnEvent,
};
use levpro_tests::Reply;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::support::{Stage, eventually, notices, results};

const LIST: &str = "mcp_filesystem_list_directory";

#[test]
fn the_same_call_with_the_same_result_twice_ends_tool_use() {
    let stage = Stage::new();
    let list = || Reply::call(LIST, json!({ "path": "." }));
    let write = Reply::call("mcp_filesystem_write_file", json!({ "path": "new", "content": "" }));
    stage
        .model
        .reply(list())
        .reply(write)
        .reply(list())
        .reply(list())
        .reply(Reply::text("One file.").and_call(LIST, json!({})));
    let (_, turn) = stage.app().ask(None, "Look");
    assert_eq!(
        (turn.calls().count(), notices(&turn), turn.reply()),
        (4, vec![Notice::ToolUseEnded], "One file.".into())
    );
    assert_eq!(stage.model.last_request()["tool_choice"], "none");
}

#[test]
fn the_calls_of_one_turn_are_capped() {
    let stage = Stage::new();
    let burst = (0..40)
        .fold(Reply::default(), |reply, number| reply.and_call(LIST, json!({ "path": number.to_string() })));
    stage.model.reply(burst).reply(Reply::text("Nothing found."));
    let (_, turn) = stage.app().ask(None, "Look everywhere");
    let counted = vec![Notice::CallsSkipped { count: 15 }, Notice::ToolUseEnded];
    assert_eq!((turn.calls().count(), notices(&turn)), (25, counted));
    assert!(stage.messages().iter().any(|message| message.contains("15 call(s) were not run")));
}

#[test]
fn reading_a_file_again_after_a_change_is_not_being_stuck() {
    let stage = Stage::new();
    let folder = stage.folder("a", &[("a.txt", "same")]);
    let read = || Reply::call("mcp_filesystem_read_text_file", json!({ "path": "a.txt", "head": 0 }));
    let write = |path| Reply::call("mcp_filesystem_write_file", json!({ "path": path, "content": "x" }));
    stage.model.reply(read()).reply(write("b")).reply(read()).reply(write("c")).reply(Reply::text("Done."));
    let (_, turn) = stage.app().ask(Some(&folder), "Go");
    assert_eq!((results(&turn)[2].1, turn.calls().count(), notices(&turn)), ("same", 4, vec![]));
}

#[test]
fn a_change_that_was_asked_for_or_tried_and_did_not_happen_is_said_not_to_have() {
    let stage = Stage::new();
    let mut app = stage.app();
    stage.model.route("none, modify").reply(Reply::text("I moved it."));
    assert_eq!(notices(&app.ask(None, "Move it").1), [Notice::NothingChanged]);
    stage.script_call("mcp_filesystem_move_file", json!({ "source": "gone", "destination": "b" }));
    assert_eq!(notices(&app.ask(None, "Move the other").1), [Notice::NothingChanged]);
    stage.model.route("modify");
    stage.script_call("mcp_filesystem_create_directory", json!({ "path": "b" }));
    assert_eq!(notices(&app.ask(None, "Make it").1), []);
}

#[test]
fn a_reply_that_goes_round_and_round_is_stopped_with_a_notice_and_status_0() {
    let stage = Stage::new();
    let endless =
        Reply::text(&"I will now check the file. ".repeat(500)).held_until(&CancellationToken::new());
    stage.model.reply(endless);
    let ran = stage.ask(&["Check it"]);
    assert!(ran.status == 0 && ran.answer().len() < 3000, "{ran:#?}");
    assert!(ran.event("notice")["message"].as_str().unwrap().contains("repeating"));
}

#[test]
fn a_fumbled_call_is_answered_with_how_to_retry_but_not_for_ever() {
    let stage = Stage::new();
    let mut app = stage.app();
    let broken = || Reply::default().and_raw_call(LIST, "{\"path\": ");
    stage.model.reply(broken()).reply(Reply::call("list_dir", json!({})));
    stage.script_call("list_directory", json!({ "path": "." }));
    let (_, turn) = app.ask(None, "Look");
    assert!(stage.messages()[2].contains("not valid JSON"));
    assert!(
        matches!(results(&turn)[..], [(CallStatus::Refused, advice), (CallStatus::Succeeded, _)] if advice.contains(LIST))
    );

    stage.model.reply(broken()).reply(broken()).reply(broken()).reply(Reply::text("I give up."));
    assert_eq!(notices(&app.ask(None, "Look again").1), [Notice::ToolUseEnded]);
}

#[test]
fn an_empty_reply_is_asked_for_once_more_and_then_reported() {
    let stage = Stage::new();
    stage.model.reply(Reply::text(" ")).reply(Reply::default());
    let (_, turn) = stage.app().ask(None, "Hi");
    assert_eq!((notices(&turn), turn.reply().is_empty()), (vec![Notice::NoAnswer], false));
}

#[test]
fn a_stopped_reply_is_kept_and_can_be_continued() {
    let stage = Stage::new();
    let mut app = stage.app();
    stage
        .model
        .reply(Reply::text("Once").held_until(&CancellationToken::new()))
        .reply(Reply::text("upon a time").cut());
    let chat = app.start(None, "Tell a story");
    app.wait_for_text();
    assert_eq!(app.open(Command::OpenChat(chat.clone())).turns[0].reply(), "Once");
    app.send(Command::Stop(chat.clone()));
    assert_eq!(app.finish().outcome.unwrap().reason, EndReason::Cancelled);

    app.submit(Ask { input: Input::Continue, ..Ask::message(chat.clone(), None, "") });
    let continued = app.finish();
    assert_eq!(stage.messages()[2], "Once");
    assert_eq!(continued.outcome.as_ref().unwrap().reason, EndReason::Length);
    assert_eq!(app.open(Command::OpenChat(chat)).turns, [continued]);
}

#[test]
fn stop_ends_running_code() {
    let stage = Stage::new();
    let folder = stage.folder("a", &[]);
    stage.levpro(&["grants", "add", "code-sandbox"]);
    let mut app = stage.app();
    stage.script_code("touch .sandbox/started; sleep 600");
    let chat = app.start(Some(&folder), "Wait");
    eventually(|| folder.join(".sandbox/started").exists());
    app.send(Command::Stop(chat.clone()));
    assert_eq!(results(&app.finish())[0].0, CallStatus::Cancelled);

    // The sandbox runs one call at a time, so this one proves that the first is gone.
    stage.model.clear_replies();
    stage.script_code("echo free");
    assert_eq!(results(&app.ask_in(&chat, "Again"))[0].1, "free");
}

#[test]
fn an_open_approval_holds_up_its_own_chat_and_no_other() {
    let stage = Stage::new();
    let mut app = stage.app();
    stage.script_code("echo one");
    let asking = app.start(None, "Run it");
    let call = app.wait_in_turn(|event| match event {
        TurnEvent::ApprovalNeeded(request) => Some(request.call.clone()),
        _ => None,
    });
    app.submit(Ask::message(asking.clone(), None, "And then?"));
    app.wait_in_turn(|event| (*event == TurnEvent::Stage(Waiting::Queued)).then_some(()));

    stage.model.clear_replies();
    stage.model.reply(Reply::text("Other.")).reply(Reply::text("First.")).reply(Reply::text("Second."));
    assert_eq!(app.ask(None, "Hello").1.reply(), "Other.");
    app.send(Command::Decide { call, decision: Decision::Denied });
    assert_eq!([app.finish().reply(), app.finish().reply()], ["First.", "Second."]);
}

#[test]
fn an_undo_waits_for_the_turn_before_it_and_takes_back_that_one() {
    let (stage, release) = (Stage::new(), CancellationToken::new());
    let (folder, mut app) = (stage.folder("a", &[]), stage.app());
    let write = Reply::call("mcp_filesystem_write_file", json!({ "path": "new", "content": "" }));
    stage.model.reply(write.held_until(&release)).reply(Reply::text("Written."));
    let chat = app.start(Some(&folder), "Write it");
    app.submit(Ask::message(chat, Some(folder.clone()), "Undo"));
    app.wait_in_turn(|event| (*event == TurnEvent::Stage(Waiting::Queued)).then_some(()));
    release.cancel();
    assert_eq!([app.finish().reply(), app.finish().reply()], ["Written.", "Undone: `new`."]);
    assert!(!folder.join("new").exists());
}

#[test]
fn a_message_in_another_chat_is_stored_at_once_and_waits_its_turn() {
    let stage = Stage::new();
    let mut app = stage.app();
    let release = CancellationToken::new();
    stage.model.reply(Reply::text("First.").held_until(&release)).reply(Reply::text("Second."));
    app.start(None, "One");
    app.wait_for_text();
    let waiting = app.start(None, "Two");
    app.wait(|event| matches!(event, Event::Turn { chat, event: TurnEvent::Stage(Waiting::Queued), .. } if *chat == waiting).then_some(()));
    assert_eq!((stage.levpro(&["chats", "list"]).out.lines().count(), stage.model.requests().len()), (2, 1));
    release.cancel();
    let mut replies = [app.finish().reply(), app.finish().reply()];
    replies.sort();
    assert_eq!(replies, ["First.", "Second."]);
}
