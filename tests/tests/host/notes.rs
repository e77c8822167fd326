//! "Remember that…".

use levpro_tests::Reply;

use crate::support::{Stage, read};

#[test]
fn a_note_comes_back_in_its_project_with_what_it_bears_on() {
    let stage = Stage::new();
    stage.folder("a", &[]);
    stage.folder("b", &[]);
    let noted = stage.ask(&["--workspace", "a", "Remember that the cellar code is 5521."]);
    assert_eq!(noted.event("notice")["message"], "Noted for this project: the cellar code is 5521.");
    stage.ask(&["--workspace", "a", "Remember for all chats that I want prices in pounds"]);
    assert!(stage.model.requests().is_empty());

    let told = |project, message| {
        stage.model.reply(Reply::text("Done."));
        stage.ask(&["--workspace", project, message]);
        ["5521", "pounds"].map(|word| stage.messages().concat().contains(word))
    };
    assert_eq!(told("a", "How do I open the cellar?"), [true, true]);
    assert_eq!(told("a", "Suggest a lunch"), [false, true]);
    assert_eq!(told("b", "How do I open the cellar?"), [false, true]);

    let file = stage.data.join("notes/all-chats.md");
    assert_eq!(read(&file), "- I want prices in pounds\n");
    std::fs::write(file, "\u{feff}# Mine\r\n* Lunch costs five pounds\r\n").unwrap();
    assert_eq!([told("b", "Suggest a lunch"), told("b", "Hello")], [[false, true], [false, false]]);
}
