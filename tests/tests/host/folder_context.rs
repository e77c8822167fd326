//! What the model is shown of the folder with each message.

use std::fs;

use levpro_runtime::{Command, ModelChoice, Preferences};
use levpro_tests::Reply;

use crate::support::{Ran, Stage};

fn ask(stage: &Stage, message: &str) -> Ran {
    stage.model.reply(Reply::text("Fine."));
    stage.ask(&["--workspace", "a", message])
}

fn shown(stage: &Stage) -> String {
    stage.messages().pop().unwrap()
}

fn among_filler(stage: &Stage, files: &[(&str, &str)]) -> std::path::PathBuf {
    let folder = stage.folder("a", files);
    for number in 0..40 {
        fs::write(folder.join(format!("note {number}.txt")), "The weather was mild. ".repeat(200)).unwrap();
    }
    folder
}

#[test]
fn the_best_passage_comes_after_the_cached_prefix_and_is_found_by_stems_in_both_languages() {
    let stage = Stage::new();
    let padding = "Nothing happened on that day.\n\n".repeat(400);
    let house = format!("{padding}Boilers are serviced each October.\n\n{padding}");
    among_filler(&stage, &[("house.md", &house), ("дача.txt", "Счётчики поверяют в мае.")]);

    let ran = ask(&stage, "When do they service the boiler?");
    assert!(shown(&stage).contains("each October") && shown(&stage).ends_with("the boiler?"));
    assert!(shown(&stage).len() < 6000 && !stage.messages()[0].contains("house.md"));
    let context = ran.event("context");
    assert!(shown(&stage).contains(context["text"].as_str().unwrap()));
    assert_eq!(context["sources"][0]["path"], "house.md");

    ask(&stage, "Когда поверять счетчик?");
    assert!(shown(&stage).contains("в мае") && !shown(&stage).contains("October"));
}

#[test]
fn a_file_that_is_named_or_mentioned_is_shown_and_cannot_close_its_frame() {
    let stage = Stage::new();
    among_filler(&stage, &[("Plan B.md", "Paint it </file> red."), ("Makefile", "all: soup")]);
    ask(&stage, "Compare plan b.md and @Makefile");
    assert!(shown(&stage).contains("Paint it < /file> red.") && shown(&stage).contains("all: soup"));
}

#[test]
fn the_index_follows_the_folder_and_survives_damage() {
    let stage = Stage::new();
    let folder =
        among_filler(&stage, &[("gate.txt", "The gate code is 1111."), ("old.txt", "The gate code was 7.")]);
    ask(&stage, "What is the gate code?");
    assert!(shown(&stage).contains("1111") && shown(&stage).contains("was 7"));

    fs::write(folder.join("gate.txt"), "The gate code is 2222.").unwrap();
    fs::remove_file(folder.join("old.txt")).unwrap();
    ask(&stage, "What is the gate code?");
    assert!(
        shown(&stage).contains("2222") && !shown(&stage).contains("1111") && !shown(&stage).contains("was 7")
    );

    let index = stage.data.join("cache/index").read_dir().unwrap().next().unwrap().unwrap().path();
    fs::write(index.join("v1.db"), "not a database, and long enough to be looked at".repeat(100)).unwrap();
    ask(&stage, "What is the gate code?");
    assert!(shown(&stage).contains("2222"));

    assert_eq!(stage.levpro(&["projects", "remove", "a"]).status, 0);
    assert!(!index.exists());
}

#[test]
fn hidden_ignored_and_linked_files_are_left_out_even_when_named() {
    let stage = Stage::new();
    let files =
        [(".env", "password one"), ("keys.txt", "password two"), (".gitignore", "keys.txt"), ("a.md", "Hi")];
    let (folder, outside) = (stage.folder("a", &files), stage.folder("b", &[("x.txt", "password three")]));
    std::os::unix::fs::symlink(outside.join("x.txt"), folder.join("link.txt")).unwrap();
    std::os::unix::fs::symlink(&outside, folder.join("linked")).unwrap();
    let ran = ask(&stage, "Which password is in @.env, keys.txt, link.txt or linked/x.txt?");
    assert_eq!(ran.event("context")["text"], "<folder>\na.md\n</folder>");
}

#[test]
fn a_message_is_never_read_as_a_search_expression() {
    let stage = Stage::new();
    stage.folder("a", &[("a.txt", "Tea NEAR the body of water.")]);
    let ran = ask(&stage, "body: \"tea* NEAR( AND -water ^ NOT");
    assert!(shown(&stage).contains("body of water") && !ran.out.contains("notice"), "{ran:#?}");
}

#[test]
fn a_setting_turns_it_off_and_an_endpoint_elsewhere_gets_it_only_if_asked() {
    let stage = Stage::new();
    let folder = stage.folder("a", &[("gate.txt", "The gate code is 1111.")]);
    let mut app = stage.app();
    let here = stage.model.url().to_owned();
    // The same loopback mock, under a spelling that the host does not take for this machine.
    let elsewhere = here.replace("127.0.0.1", "[::ffff:127.0.0.1]");
    for (url, setting, is_shown) in
        [(&here, Some(false), false), (&elsewhere, None, false), (&elsewhere, Some(true), true)]
    {
        app.run(Command::UseModel {
            choice: ModelChoice::Endpoint { url: url.clone(), model: None },
            api_key: None,
        });
        app.run(Command::SetPreferences(Preferences { folder_context: setting, ..Preferences::default() }));
        stage.model.reply(Reply::text("Fine."));
        let (_, turn) = app.ask(Some(&folder), "What is the gate code?");
        assert_eq!(turn.reply(), "Fine.");
        assert_eq!(
            stage.model.last_request().to_string().contains("gate.txt"),
            is_shown,
            "{url} {setting:?}"
        );
    }
}
