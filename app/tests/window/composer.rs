//! Writing a message, and the keyboard.

use egui::{ImeEvent, Key, Modifiers};
use levpro_runtime::{Ask, Command, Event, Input, ServerChoice, ServerOverview, ServerState};

use crate::samples;
use crate::support::Screen;

fn asks(screen: &Screen) -> Vec<&Ask> {
    screen
        .commands
        .iter()
        .filter_map(|command| if let Command::Ask(ask) = command { Some(&**ask) } else { None })
        .collect()
}

#[test]
fn enter_sends_and_shift_enter_breaks_the_line() {
    let mut screen = Screen::new();
    screen.press(Key::Enter);
    screen.type_text("one");
    screen.press_with(Modifiers::SHIFT, Key::Enter);
    screen.enter("two");
    let sent: Vec<_> = asks(&screen).iter().map(|ask| &ask.input).collect();
    assert_eq!(sent, [&Input::Message { text: "one\ntwo".into(), attachments: Vec::new() }]);
    assert_eq!(screen.draft(), "");
}

#[test]
fn an_enter_that_commits_composed_text_does_neither() {
    let mut screen = Screen::new();
    screen.harness.event(egui::Event::Ime(ImeEvent::Preedit { text: "e".into(), active_range_chars: None }));
    screen.draw();
    let enter = egui::Event::Key {
        key: Key::Enter,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: Modifiers::NONE,
    };
    screen.harness.input_mut().events.extend([egui::Event::Ime(ImeEvent::Commit("é".into())), enter]);
    screen.draw();
    assert_eq!((screen.draft().as_str(), asks(&screen).len()), ("é", 0));
}

#[test]
fn the_field_grows_from_two_lines_to_ten() {
    let mut screen = Screen::new();
    let mut heights = Vec::new();
    for more in ["1", "\n2", "\n3", &"\nx".repeat(7), "\n11"] {
        screen.harness.event(egui::Event::Paste(more.to_owned()));
        screen.draw();
        let region = screen.harness.ctx.read_response(egui::Id::unique("composer")).unwrap().interact_rect;
        heights.push((region.height() / 22.0).round());
    }
    assert_eq!(heights, [2.0, 2.0, 3.0, 10.0, 10.0]);
}

#[test]
fn drafts_and_zoom_survive_a_change_of_chat_and_a_restart() {
    let mut screen = Screen::new();
    screen.type_text("for a new chat");
    samples::open_chat(&mut screen, "Old", vec![samples::turn("Hi", Vec::new())]);
    screen.type_text("for the old one");
    screen.click("New chat");
    assert_eq!(screen.draft(), "for a new chat");
    screen.click("Old");
    assert_eq!(screen.draft(), "for the old one");
    screen.press_with(Modifiers::COMMAND, Key::Plus);

    let mut restarted = Screen::blank([1000.0, 800.0], screen.harness.state().saved());
    restarted.receive([Event::Settings(samples::settings("en"))]);
    assert_eq!(restarted.draft(), "for a new chat");
    assert_eq!(restarted.harness.ctx.zoom_factor(), 1.1);
}

#[test]
fn a_pinned_server_goes_with_the_message() {
    let mut screen = Screen::new();
    screen.receive([Event::Servers(vec![ServerOverview {
        id: "context7".into(),
        name: "Context7".into(),
        description: String::new(),
        state: ServerState::Ready,
        always_on: false,
        requires_approval: false,
        sends_data_out: true,
        ..ServerOverview::default()
    }])]);
    screen.click("Pin a server to this chat");
    screen.click("Context7");
    screen.click("Message");
    screen.enter("Hello");
    assert_eq!(asks(&screen)[0].options.as_ref().unwrap().servers["context7"], ServerChoice::Pinned);
}

#[test]
fn tab_reaches_every_control() {
    let mut screen = Screen::new();
    let reply = levpro_runtime::Entry::Text("[A link](https://a.test)\n```\ncode\n```".into());
    samples::open_chat(&mut screen, "Old", vec![samples::turn("Hi", vec![reply])]);
    screen.type_text("Something to send");
    let mut unreached = vec![
        "New chat",
        "Search chats",
        "shop",
        "Actions for shop",
        "Files",
        "Old",
        "Actions for Old",
        "Language",
        "Theme",
        "Open logs",
        "Data folder",
        "Settings",
        "Edit message",
        "A link",
        "Copy code",
        "Copy reply",
        "Attach files",
        "Send",
    ];
    for _ in 0..40 {
        screen.press(Key::Tab);
        unreached.retain(|name| !screen.control(name).is_some_and(|control| control.is_focused()));
    }
    assert_eq!(unreached, [""; 0]);
}

#[test]
fn a_choice_by_keyboard_closes_its_menu() {
    let mut screen = Screen::new();
    for name in ["Assistant", "Planner Reads and plans, changes nothing"] {
        screen.control(name).unwrap().focus();
        screen.draw();
        screen.press(Key::Enter);
    }
    assert!(screen.control("Planner").is_some() && !screen.shows("changes nothing"));
}

#[test]
fn the_palette_changes_the_language() {
    let mut screen = Screen::new();
    screen.press_with(Modifiers::COMMAND, Key::K);
    screen.type_text("language");
    screen.press(Key::ArrowDown);
    screen.press(Key::Enter);
    assert!(screen.shows("Новый чат"));
    assert_eq!(screen.commands, [Command::SetPreferences(samples::settings("ru").preferences)]);
}
