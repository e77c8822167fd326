//! Copying and exporting replies.

use std::fs;

use levpro::window::Request;

use crate::support::App;

const REPLY: &str = "It costs **$9** in all.\n\n| Item | Note |\n|---|---|\n| Tea | `a|b` |";

fn answered() -> App {
    let mut app = App::start();
    app.model.reply(levpro_tests::Reply::text(REPLY));
    app.enter("What does it cost?");
    app.wait_for_reply("in all.");
    app
}

#[test]
fn a_reply_is_copied_formatted_and_its_table_as_cells() {
    let mut app = answered();
    app.click("Copy or export");
    app.click("Copy as formatted text");
    let [Request::CopyFormatted { html, plain }] = &app.requests[..] else { panic!("{:?}", app.requests) };
    assert!(html.contains("<b>$9</b>") && plain.starts_with("It costs $9 in all."), "{html}");

    app.click("Copy or export");
    app.click("Copy the table as cells");
    assert_eq!(app.clipboard.trim_end(), "Item\tNote\nTea\ta|b");
}

#[test]
fn a_reply_and_a_chat_are_exported_as_documents() {
    let mut app = answered();
    let (reply, chat) = (app.path("reply.docx"), app.path("chat.pdf"));
    app.click("Copy or export");
    app.click("Export to Word");
    app.enter_instead(&reply.to_string_lossy());
    app.wait_until(|_| reply.exists());
    app.wait_until(|app| app.control("Path").is_none());
    app.click("Actions for What does it cost?");
    app.click("Export to PDF");
    app.enter_instead(&chat.to_string_lossy());
    app.wait_until(|_| chat.exists());

    let reader = levpro_documents::Reader::new(env!("CARGO_BIN_EXE_levpro").into());
    for (file, has_question) in [(reply, false), (chat, true)] {
        let text = reader.text(&file.to_string_lossy(), &fs::read(&file).unwrap(), None).unwrap().text;
        assert!(text.contains("$9") && text.contains("Tea"), "{text}");
        assert_eq!(text.contains("What does it cost?"), has_question, "{text}");
    }
}
