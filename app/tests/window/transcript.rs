//! Long chats, and what a reply may do.

use egui::{Key, OutputCommand};
use levpro::window::Request;
use levpro_runtime::{ChatId, Command, Entry, Event, Turn, TurnEvent, TurnId};

use crate::samples;
use crate::support::Screen;

fn long_chat(screen: &mut Screen, turns: usize) -> (ChatId, TurnId) {
    let turn = |index| {
        samples::turn(
            &format!("Question {index}."),
            vec![Entry::Text("An answer.\n\n".repeat(1 + index % 4))],
        )
    };
    let turns: Vec<Turn> = (0..turns).map(turn).collect();
    let last = turns.last().map(|turn| turn.id.clone()).expect("there are turns");
    (samples::open_chat(screen, "Long", turns), last)
}

/// The questions that are laid out, each with its place on screen.
fn questions(screen: &Screen) -> Vec<(String, f32)> {
    use egui_kittest::kittest::Queryable;
    let shown = screen.harness.query_all_by_label_contains("Question");
    shown.filter_map(|node| Some((node.value()?, node.rect().top()))).collect()
}

#[test]
fn a_long_chat_opens_at_its_end_and_lays_out_only_what_is_near() {
    let mut screen = Screen::new();
    long_chat(&mut screen, 2500);
    let shown = questions(&screen);
    assert!(shown.len() < 10);
    assert_eq!(shown.last().unwrap().0, "Question 2499.");
}

#[test]
fn the_stream_is_followed_only_from_the_bottom() {
    let mut screen = Screen::new();
    let (chat, turn) = long_chat(&mut screen, 50);
    let more = || {
        [Event::Turn {
            chat: chat.clone(),
            turn: turn.clone(),
            event: TurnEvent::Text("More.\n\n".repeat(3)),
        }]
    };

    let before = questions(&screen).pop().unwrap();
    screen.receive(more());
    assert!(questions(&screen).pop().unwrap().1 < before.1 - 60.0);

    screen.press(Key::PageUp);
    let reading = questions(&screen);
    screen.receive(more());
    assert_eq!(questions(&screen), reading);

    screen.click("Go to the latest message");
    assert!(screen.shows("Question 49.") && !screen.shows("Go to the latest message"));
}

#[test]
fn a_new_turn_is_followed_however_far_it_moves_the_end() {
    let mut screen = Screen::new();
    let (chat, last) = long_chat(&mut screen, 50);
    let turn =
        Box::new(samples::turn("Next.", vec![Entry::Text("A long answer.\n\n".repeat(200) + "The end.")]));
    screen.receive([Event::TurnStarted { chat, after: Some(last), turn }]);
    screen.draw();
    assert!(screen.shows("The end.") && !screen.shows("Go to the latest message"));
}

#[test]
fn a_turn_after_one_that_another_process_added_keeps_the_others_and_fetches_that_one() {
    let mut screen = Screen::new();
    let (chat, _) = long_chat(&mut screen, 1);
    screen.commands.clear();
    let turn = Box::new(samples::turn("Next.", Vec::new()));
    screen.receive([Event::TurnStarted { chat: chat.clone(), after: Some(TurnId::random()), turn }]);
    screen.draw();
    assert!(screen.shows("Question 0.") && screen.shows("Next."));
    assert!(screen.commands.contains(&Command::OpenChat(chat)));
}

#[test]
fn a_card_unfolds_below_its_row() {
    let mut screen = Screen::new();
    let code = serde_json::json!({ "code": format!("import os\n{}", "print(1)\n".repeat(12)) });
    let entries =
        vec![Entry::Text("Text.\n\n".repeat(40)), samples::call("code-sandbox", "execute", code, &[])];
    samples::open_chat(&mut screen, "Run", vec![samples::turn("Run it", entries)]);
    let row = |screen: &Screen| screen.control("Run Python code print(1)").unwrap().rect();
    let before = row(&screen);
    screen.click("Run Python code print(1)");
    assert!(screen.shows("import os"));
    assert_eq!(row(&screen), before);
}

#[test]
fn scrolling_up_through_unmeasured_turns_moves_by_exactly_the_wheel() {
    let mut screen = Screen::new();
    long_chat(&mut screen, 200);
    screen.harness.hover_at(egui::pos2(600.0, 300.0));
    for _ in 0..8 {
        let before = questions(&screen).swap_remove(1);
        screen.harness.event(egui::Event::MouseWheel {
            unit: egui::MouseWheelUnit::Point,
            delta: egui::vec2(0.0, 150.0),
            phase: egui::TouchPhase::Move,
            source: egui::MouseWheelSource::Wheel,
            modifiers: Default::default(),
        });
        screen.come_to_rest();
        let after = questions(&screen).into_iter().find(|(question, _)| *question == before.0).unwrap();
        assert!((after.1 - before.1 - 150.0).abs() < 2.0, "{before:?} moved to {after:?}");
    }
}

#[test]
fn code_and_whole_replies_are_copied_as_written() {
    let mut screen = Screen::new();
    let reply = "Run **this**:\n```sh\nls -l\n```";
    samples::open_chat(&mut screen, "Code", vec![samples::turn("How?", vec![Entry::Text(reply.into())])]);
    for (button, copied) in [("Copy code", "ls -l"), ("Copy reply", reply)] {
        screen.control(button).unwrap().click_accesskit();
        screen.harness.step();
        assert_eq!(
            screen.harness.output().platform_output.commands,
            [OutputCommand::CopyText(copied.into())]
        );
    }
}

#[test]
fn a_file_that_code_made_is_saved_or_shown_in_its_folder() {
    let mut screen = Screen::new();
    let run = samples::call("code-sandbox", "execute", serde_json::json!({}), &["/sandbox/plot.png"]);
    samples::open_chat(&mut screen, "Plot", vec![samples::turn("Plot it", vec![run])]);
    screen.click("Save plot.png");
    screen.enter_instead("/kept.png");
    screen.click("Show in folder");
    let copy = Request::Copy { from: "/sandbox/plot.png".into(), to: "/kept.png".into() };
    assert_eq!(screen.requests, [copy, Request::Open("/sandbox".into())]);
}
