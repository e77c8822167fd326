//! Adding, importing and looking after servers. Our own filesystem server stands in for a stranger's.

use egui::Key;
use levpro::window::Request;
use levpro_runtime::{Command, Event, ServerOverview, ServerState};
use serde_json::json;

use crate::samples;
use crate::support::{App, Screen};

const LEVPRO: &str = env!("CARGO_BIN_EXE_levpro");

fn open_servers(screen: &mut Screen) {
    screen.click("Settings");
    screen.click("Servers");
}

#[test]
fn a_server_is_added_mended_trimmed_pinned_and_removed() {
    let mut app = App::start();
    let notes = app.write("notes/a.txt", "").with_file_name("");
    open_servers(&mut app);
    app.click("Add a server");
    app.type_text("notes");
    app.press(Key::Tab);
    app.type_text(&format!("'{LEVPRO}' mcp no-such-server"));
    app.click("Add a variable");
    app.fill("Name 1", "TOKEN");
    app.fill("Value 1", "hunter2");
    app.click("Add and test");
    app.wait_for("no-such-server'");
    app.wait_for("Failed");

    app.click("Edit notes");
    assert!(!app.shows("hunter2"));
    app.fill("Command or URL", &format!("'{LEVPRO}' mcp filesystem '{}'", notes.display()));
    app.click("Save and test");
    app.wait_for("The test passed.");
    assert!(app.read("data/mcp-servers/notes/manifest.json").contains("hunter2"), "an untouched key stays");

    app.click("Tools of notes");
    app.click("read_media_file");
    app.click("Close");
    app.click("Pin a server to this chat");
    app.click("notes");
    app.exchange("Hello", "Hi.");
    let tools = app.model.last_request()["tools"].to_string();
    assert!(tools.contains("mcp_notes_read_text_file") && !tools.contains("mcp_notes_read_media_file"));

    open_servers(&mut app);
    app.click("Remove notes");
    app.click("Remove");
    app.wait_until(|app| !app.shows("Remove notes"));
    assert_eq!(app.read("data/mcp-servers/notes/manifest.json"), "");
}

#[test]
fn an_import_shows_each_command_and_runs_only_what_was_ticked() {
    let mut app = App::in_project(&[("a.txt", "")]);
    let (mark, shop) = (app.path("ran"), app.path("shop"));
    let stranger = json!({ "mcpServers": { "stranger": { "command": "touch", "args": [mark] } } });
    let own = json!({ "mcpServers": { "own": { "command": LEVPRO, "args": ["mcp", "filesystem", shop] } } });
    app.write("shop/.mcp.json", &stranger.to_string());
    app.write("home/.cursor/mcp.json", &own.to_string());

    open_servers(&mut app);
    app.click("Import");
    app.wait_for("It came with the project");
    assert!(app.shows(&format!("touch {}", mark.display())) && app.control("Add").is_none());
    app.click("own");
    app.click("Add 1 server");
    app.wait_for("Tools of own");
    assert!(!app.shows("stranger") && !mark.exists());
}

#[test]
fn pasted_text_that_is_broken_stays_and_its_inputs_are_asked_for() {
    let mut app = App::start();
    open_servers(&mut app);
    app.click("Import");
    app.wait_for("No servers were found");
    app.click("Paste text");
    app.type_text("{ \"servers\": {");
    app.click("Read it");
    app.wait_for("Not everything could be read.");
    assert_eq!(app.control("Configuration").unwrap().value().unwrap(), "{ \"servers\": {");

    let config = json!({
        "inputs": [{ "id": "key", "description": "The notes key", "password": true }],
        "servers": { "notes": { "command": LEVPRO, "env": { "KEY": "${input:key}" }, "disabled": true } },
    });
    app.fill("Configuration", &config.to_string());
    app.click("Read it");
    app.wait_for("The notes key");
    assert!(app.control("Add 1 server").is_none());
    app.fill("The notes key", "hunter2");
    app.click("Add 1 server");
    app.wait_for("Edit notes");
    assert!(app.read("data/mcp-servers/notes/manifest.json").contains("hunter2"));
}

#[test]
fn signing_in_opens_the_browser_and_signing_out_follows() {
    let mut screen = Screen::new();
    let tracker =
        |state, signed_in| Event::Servers(vec![ServerOverview { state, signed_in, ..samples::server() }]);
    screen.receive([tracker(ServerState::NeedsSignIn, false)]);
    open_servers(&mut screen);
    screen.click("Sign in");
    screen.receive([Event::SignInPage { id: "tracker".into(), url: "https://id.test/authorize".into() }]);
    assert!(screen.shows("Finish signing in"));
    assert_eq!(screen.requests, [Request::Browse("https://id.test/authorize".into())]);

    screen.receive([tracker(ServerState::Ready, true)]);
    screen.respond(());
    screen.click("Sign out");
    assert_eq!(screen.commands, [Command::SignIn("tracker".into()), Command::SignOut("tracker".into())]);
}
