//! Skills, notes and pasted pictures.

use egui::Key;

use crate::support::App;

#[test]
fn a_skill_is_written_named_and_switched_off() {
    let mut app = App::start();
    app.click("Settings");
    app.click("Skills");
    app.click("Write a skill");
    app.fill("Name of the skill", "Short Toast");
    app.click("Save");
    app.wait_for("Fill in all three");
    app.fill("When to use it", "Toasts for a party");
    app.fill("What to do", "Keep it to ten words.");
    app.click("Save");
    app.wait_for("/short-toast");
    app.click("Close");

    app.type_text("/sho");
    app.press(Key::Enter);
    assert_eq!(app.draft(), "/short-toast ");
    app.exchange("for Friday", "Cheers.");
    assert!(app.shows("The skill short-toast is used.") && app.model_was_told("ten words"));

    app.click("Settings");
    app.click("Skills");
    app.click("short-toast");
    app.wait_until(|app| app.read("data/app-settings.json").contains("disabledSkills"));
}

#[test]
fn a_new_note_shows_and_can_be_edited() {
    let mut app = App::start();
    app.enter("Remember that the key is under the pot");
    app.wait_for_reply("Noted for all chats: the key is under the pot");
    app.click("Settings");
    app.click("Notes");
    app.wait_until(|app| app.control("Notes for all chats").is_some());
    app.fill("Notes for all chats", "- the key is with the baker");
    app.click("Save: Notes for all chats");
    app.wait_until(|app| app.control("Save: Notes for all chats").is_none());
    app.click("Close");
    app.exchange("Who has the key?", "The baker.");
    assert!(app.shows("From your notes: the key is with the baker") && app.model_was_told("with the baker"));
}

#[test]
fn a_pasted_picture_is_attached() {
    let mut app = App::start();
    app.harness.event(egui::Event::PasteImage(egui::ColorImage::example().into()));
    app.draw();
    app.exchange("What is this?", "A gradient.");
    assert!(app.model_was_told("data:image/png;base64,"));
}
