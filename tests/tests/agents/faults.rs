//! An agent that fails gives a clear message, keeps the transcript and leaves no process.

use levpro_runtime::{ChatId, Command, EndReason};
use serde_json::{Value, json};

use crate::support::Stage;

#[track_caller]
fn expect_failure(quirks: &[&str], steps: Value, words: &[&str]) -> String {
    let stage = Stage::new();
    let limit = if quirks == ["silent"] || steps.to_string().contains("hang") { "2" } else { "60" };
    stage.levpro(&["agents", "limits", "--silence-seconds", limit]);
    let agent = stage.agent("bot", quirks);
    let ran = stage.ask_agent(&["--agent", "bot"], steps);
    let message = ran.event("error")["message"].as_str().unwrap().to_owned();
    assert!(ran.status == 1 && words.iter().all(|word| message.contains(word)), "{ran:?}");
    agent.expect_no_process();
    let exported = stage.levpro(&["chats", "export", &ran.chat()]).out;
    assert!(exported.contains(words[0]), "{exported}");
    exported
}

#[test]
fn logged_out() {
    expect_failure(&["logged-out"], json!([]), &["bot is not logged in", "in a terminal"]);
}

#[test]
fn silent_from_the_start() {
    expect_failure(&["silent"], json!([]), &["bot gave no answer for 2 s"]);
}

#[test]
fn silent_in_the_middle_of_a_turn() {
    assert!(
        expect_failure(&[], json!([["spawn"], ["say", "Half"], ["hang"]]), &["gave no answer for 2 s"])
            .contains("\nHalf\n")
    );
}

#[test]
fn printing_junk() {
    expect_failure(&["babbles"], json!([]), &["bot does not speak ACP", "Welcome!"]);
}

#[test]
fn dying_while_its_child_holds_the_pipes() {
    let steps = json!([["spawn"], ["say", "Half"], ["die"]]);
    assert!(
        expect_failure(&[], steps, &["bot ended before it had answered", "9", "out of memory"])
            .contains("\nHalf\n")
    );
}

#[test]
fn missing_or_unknown() {
    let stage = Stage::new();
    let added = stage.levpro(&["agents", "add", "gone", "--", "/no/such/agent"]);
    assert!(added.status == 0 && added.err.contains("gone is not installed"), "{added:?}");
    let ran = stage.levpro(&["ask", "--agent", "gone", "Hello"]);
    assert!(
        ran.status == 1 && ran.err.contains("/no/such/agent") && ran.err.contains("Install it"),
        "{ran:?}"
    );

    assert_eq!(stage.levpro(&["agents", "remove", "gone"]).status, 0);
    assert!(stage.levpro(&["ask", "--agent", "gone", "Hello"]).err.contains("`levpro agents list`"));
    for name in ["planner", "code", "two words", "../up"] {
        assert_eq!(stage.levpro(&["agents", "add", name, "--", "true"]).status, 1, "{name}");
    }
}

#[test]
fn one_that_ignores_a_cancellation_is_killed_and_its_session_goes_on() {
    let stage = Stage::new();
    let (agent, mut app, chat) = (stage.agent("bot", &[]), stage.app(), ChatId::random());
    app.start_agent(&chat, None, "bot", json!([["spawn"], ["say", "Half"], ["hang"]]));
    app.wait_for_text();
    app.send(Command::Stop(chat.clone()));
    assert_eq!(app.finish().outcome.unwrap().reason, EndReason::Cancelled);
    agent.expect_no_process();
    let next = app.ask_in(&chat, "Go on");
    assert_eq!((next.agent_run().unwrap().reloaded, next.reply()), (true, "Done.".into()));
}

#[test]
fn a_killed_host_takes_its_agent_with_it() {
    let stage = Stage::new();
    let agent = stage.agent("bot", &[]);
    let mut host = stage.command(&["ask", "--agent", "bot", r#"[["spawn"], ["hang"]]"#]).spawn().unwrap();
    crate::support::eventually(|| agent.alive() == 2);
    host.kill().and_then(|()| host.wait()).unwrap();
    agent.expect_no_process();
}
