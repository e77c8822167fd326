//! Past each stated limit comes a refusal, and the chat goes on. `scripts/bench-limits` measures below them.

use std::fs::File;

use levpro_runtime::{Ask, AttachmentSource, ChatId, Command, Input};
use levpro_tests::Reply;

use crate::support::Stage;

#[test]
fn too_long_a_message_and_too_many_attachments_are_given_back() {
    let stage = Stage::new();
    let mut app = stage.app();
    let picture = |name: &str, megabytes: u64| {
        let path = stage.home.join(name);
        std::fs::write(&path, b"\x89PNG").unwrap();
        File::options().write(true).open(&path).unwrap().set_len(megabytes << 20).unwrap();
        AttachmentSource::File(path)
    };
    for (text, attachments, words) in [
        ("x".repeat((4 << 20) + 1), vec![], "longer than 4 MB"),
        ("Look".to_owned(), vec![picture("huge.png", 51)], "huge.png is larger than 50 MB"),
        ("Look".to_owned(), vec![picture("large.png", 40); 4], "more than 200 MB"),
    ] {
        let ask =
            Ask { input: Input::Message { text, attachments }, ..Ask::message(ChatId::random(), None, "") };
        let refusal = app.execute::<()>(Command::Ask(Box::new(ask))).unwrap_err();
        assert!(refusal.message.contains(words), "{refusal}");
    }
    stage.model.reply(Reply::text("Read."));
    assert_eq!(app.ask(None, &"x".repeat(4 << 20)).1.reply(), "Read.");
    assert_eq!(stage.levpro(&["chats", "list"]).out.lines().count(), 1);
}
