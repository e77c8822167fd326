//! Chatting with an ACP agent, and delegating to it.

use egui::{Key, Modifiers};
use levpro_tests::{Reply, python};
use serde_json::json;

use crate::support::App;

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/tests/agents/agent.py");

/// On the settings page for agents, which must be open.
fn add_agent(app: &mut App) {
    let folder = app.write("agent/heard.jsonl", "").with_file_name("");
    let command = levpro_catalog::join_words(&[python(), SCRIPT.to_owned(), folder.display().to_string()]);
    app.scroll_to("Its command");
    app.fill("Name of another agent", "Bot");
    app.fill("Its command", &command);
    app.press(Key::Enter);
    app.wait_until(|app| app.shows("Modes: agent, plan, ask") && app.control("Test bot").is_some());
}

#[test]
fn an_agent_can_be_the_only_model_and_asks_through_our_dialog() {
    let mut app = App::first_run();
    app.wait_for("Use an agent");
    app.click("Use an agent");
    add_agent(&mut app);
    assert!(app.shows("Logged in"));
    app.scroll_to("Use bot in this chat");
    app.click("Use bot in this chat");
    app.press(Key::Escape);
    app.click("The model of bot");
    app.click("big");

    let call = json!({ "toolCallId": "1", "title": "Run make --all", "kind": "execute" });
    let options = json!([{ "optionId": "yes", "name": "Yes", "kind": "allow_once" }]);
    let plan = json!({ "entries": [{ "content": "Build it", "priority": "high", "status": "completed" }] });
    let asking = json!(["ask", "session/request_permission", { "toolCall": call, "options": options }]);
    app.fill(
        "Message",
        &json!([["update", "plan", plan], asking, ["say", "Buil"], ["say", "t."]]).to_string(),
    );
    app.press(Key::Enter);
    app.wait_for("Run make --all?");
    assert!(app.shows("The agent does this itself, with your rights"));
    app.draw_until_enabled("Allow once");
    app.click("Allow once");
    app.wait_for_reply("Built.");
    assert!(
        app.shows("bot · big · agent · servers: levpro") && app.shows("Done: Build it"),
        "{:#?}",
        app.texts()
    );
}

#[test]
fn a_delegated_task_opens_as_a_child_chat() {
    let mut app = App::in_project(&[("a.txt", "old")]);
    app.press_with(Modifiers::COMMAND, Key::Comma);
    app.click("Agents");
    add_agent(&mut app);
    app.press(Key::Escape);

    app.model.reply(Reply::text("It changed a.txt."));
    app.fill("Message", r#"/delegate [["write", "a.txt", "new"], ["say", "Rewr"], ["say", "itten."]]"#);
    app.press(Key::Enter);
    app.wait_for_reply("It changed a.txt.");
    app.click("Undo");
    app.wait_until(|app| app.read("shop/a.txt") == "old");

    assert!(!app.shows("Rewritten."));
    app.click("Open the agent's chat");
    app.wait_for("Rewritten.");
    assert!(app.shows("Delegated from"));
}
