//! Chats, their branches and their attachments.

use egui::{Key, Modifiers};
use levpro_tests::Reply;
use tokio_util::sync::CancellationToken;

use crate::support::App;

#[test]
fn an_old_chat_is_found_branched_and_exported() {
    let mut app = App::start();
    app.exchange("Что приготовить?", "Сварите Борщ.");
    app.click("New chat");
    app.exchange("Something else", "Unrelated.");

    app.press_with(Modifiers::COMMAND, Key::F);
    app.type_text("БОРЩ");
    app.wait_for("Сварите Борщ.");
    app.press(Key::Enter);
    app.wait_until(|app| !app.shows("Unrelated.") && app.shows("Edit message"));

    app.model.reply(Reply::text("Испеките пирог."));
    app.click("Edit message");
    app.enter_instead("А на десерт?");
    app.wait_for_reply("Испеките пирог.");
    assert!(app.shows("2 / 2") && !app.model_was_told("Борщ"));
    app.click("Previous branch");
    app.wait_for("1 / 2");

    let target = app.path("chat.md");
    app.press_with(Modifiers::COMMAND, Key::K);
    app.enter("export mark");
    app.enter_instead(&target.to_string_lossy());
    app.wait_for("Saved as");
    assert!(app.read("chat.md").contains("Сварите Борщ.") && !app.read("chat.md").contains("пирог"));
}

#[test]
fn a_chat_is_renamed_and_deleted_only_when_confirmed() {
    let mut app = App::start();
    app.exchange("Hello", "Hi.");
    app.click("Actions for Hello");
    app.click("Rename chat");
    app.enter_instead("Greetings");
    app.wait_for("Actions for Greetings");

    for choice in ["Cancel", "Delete"] {
        app.wait_for("Hi.");
        app.click("Actions for Greetings");
        app.click("Delete chat");
        assert!(app.shows("its sandbox with every file"));
        app.click(choice);
    }
    app.wait_for("What shall we work on?");
    assert!(!app.shows("Greetings"));
}

#[test]
fn a_reply_goes_on_while_another_chat_waits_its_turn() {
    let mut app = App::start();
    let release = CancellationToken::new();
    app.model.reply(Reply::text("Slow answer.").held_until(&release)).reply(Reply::text("Quick answer."));
    app.enter("One");
    app.wait_for("Slow");

    app.click("New chat");
    app.enter("Two");
    app.wait_for("Waiting for an earlier reply");
    release.cancel();
    app.wait_for_reply("Quick answer.");
    app.click("One");
    app.wait_for_reply("Slow answer.");
}

#[test]
fn a_stopped_or_cut_reply_is_continued() {
    let mut app = App::start();
    app.model.reply(Reply::text("Once upon ").held_until(&CancellationToken::new()));
    app.enter("A story");
    app.wait_for("Once upon");
    app.press(Key::Escape);
    app.wait_for_reply("Stopped");

    app.model.reply(Reply::text("a time").cut()).reply(Reply::text("The end."));
    app.click("Continue");
    app.wait_for_reply("Cut at the length limit");
    app.click("Continue");
    app.wait_for_reply("The end.");
    assert!(app.shows("Once upon") && app.control("Continue").is_none());
}

/// One page with one line of text.
fn pdf(text: &str) -> String {
    let content = format!("BT /F1 12 Tf 72 720 Td ({text}) Tj ET");
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>",
        &format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ];
    let (mut body, mut index) = ("%PDF-1.4\n".to_owned(), "xref\n0 6\n0000000000 65535 f \n".to_owned());
    for (number, object) in (1..).zip(objects) {
        index += &format!("{:010} 00000 n \n", body.len());
        body += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{body}{index}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", body.len())
}

#[test]
fn a_file_that_cannot_be_read_is_refused_by_name_as_it_is_attached() {
    let mut app = App::start();
    app.attach(&app.write("notes.txt", "Call the plumber."));
    app.attach(&app.write("lease.pdf", "%PDF-1.4 cut short"));
    assert!(app.shows("The attachment cannot be read") && app.shows("lease.pdf"));
    assert!(app.control("Remove notes.txt").is_some());
    assert!(app.control("Remove lease.pdf").is_none());
}

#[test]
fn a_pdf_is_questioned_and_a_message_that_cannot_be_sent_comes_back() {
    let mut app = App::start();
    let lease = app.write("lease.pdf", &pdf("The rent is 900 euros."));
    app.attach(&lease);
    std::fs::remove_file(lease).unwrap();
    app.enter("What is the rent?");
    app.wait_for("The attachment cannot be read");
    assert_eq!(app.draft(), "What is the rent?");

    app.write("lease.pdf", &pdf("The rent is 940 euros."));
    app.model.reply(Reply::text("It is 940."));
    app.click("Send");
    app.wait_for_reply("It is 940.");
    assert!(app.model_was_told("The rent is 940 euros."));
}
