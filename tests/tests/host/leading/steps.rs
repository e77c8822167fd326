//! The steps by which files are changed, and the checks on them.

use std::fs;

use levpro_runtime::{ChatId, Notice};

use super::Scene;
use crate::support::notices;

#[test]
fn a_failure_is_told_in_plain_words_and_a_move_that_found_nothing_is_one() {
    let mut scene = Scene::new(&[("in/a.txt", "1")]);
    let reply = scene.ask("convert", "Make a.json of a.txt", &["len(1)", "len(1)"]).reply();
    assert!(reply.contains("Put it another way") && !reply.contains("TypeError"), "{reply}");
    let reply = scene
        .ask("move", "Put all the drafts in x", &["mkdir(\"x\")\nmove(\"in/draft*\", \"x/\")"; 2])
        .reply();
    assert!(reply.contains("did not work") && !reply.contains("**/") && !scene.has("x"), "{reply}");
    scene.ask("move", "Put the last one in y", &[r#"write("y/last.txt", "1")"#]);
    assert!(!scene.has("y"));
}

#[test]
fn office_files_are_written_converted_and_edited() {
    let mut scene = Scene::new(&[("notes.md", "# Fete")]);
    scene.ask("create", "Write a greeting to hi.docx", &[r#"write("hi.docx", "Dear Bo")"#]);
    let turn = scene.ask("edit", "Make Bo Al in hi.docx", &[r#"replace_all("Bo", "Al", "hi.docx")"#]);
    assert_eq!(
        Vec::from_iter(turn.changes.files.iter().map(|file| file.path.as_str())),
        ["hi.docx"],
        "{turn:#?}"
    );
    scene.ask("convert|pdf", "I need notes.md as a PDF", &[]);
    assert!(fs::read(scene.folder.join("notes.pdf")).unwrap().starts_with(b"%PDF"));
}

#[test]
fn one_message_may_take_several_steps_and_the_host_tells_what_they_did() {
    let mut scene =
        Scene::new(&[("in/a.pdf", ""), ("in/b.pdf", ""), ("in/c.txt", ""), ("log.md", "- one\n")]);
    let steps = "move(\"in/*.pdf\", \"done\")\nrename(\"in/c.txt\", \"d\")\nappend(\"log.md\", \"- two\")";
    let turn = scene.ask("move", "File the pdfs, rename c.txt to d and note it in the log", &[steps]);
    assert!(scene.has("done/a.pdf") && scene.has("done/b.pdf") && scene.has("in/d.txt"), "{turn:#?}");
    assert_eq!(scene.read("log.md"), "- one\n- two\n");
    assert!(turn.reply().contains("`in/*.pdf` (2) → `done/`") && notices(&turn).is_empty(), "{turn:#?}");
}

#[test]
fn the_grammar_admits_only_paths_that_exist_folders_that_are_named_and_lines_that_were_shown() {
    let mut scene = Scene::new(&[("box/app.ini", "port=1\n")]);
    for steps in [
        r#"move("made-up.txt", "x/")"#,
        r#"move("box", "x/")"#,
        r#"edit("box/app.ini", "port = 1", "port = 2")"#,
    ] {
        let turn = scene.ask("edit", "Set the port in app.ini to 2", &[steps]);
        assert!(format!("{:?}", turn.entries).contains("the grammar forbids"), "{turn:#?}");
    }
    scene.ask("edit", "Set the port in app.ini to 2", &[r#"edit("box/app.ini", "port=1", "port=2")"#]);
    assert_eq!(scene.read("box/app.ini"), "port=2\n");
}

#[test]
fn a_message_that_names_its_files_admits_no_glob_and_no_other_new_name() {
    let mut scene = Scene::new(&[("a.txt", "Tea"), ("b.txt", "Tea")]);
    for steps in [
        r#"replace_all("Tea", "Milk", "*.txt")"#,
        r#"write("notes.txt", "Milk")"#,
        r#"write("milk/note.txt", "Milk")"#,
    ] {
        let turn = scene.ask("edit", "Make it milk in a.txt, and say so in note.txt", &[steps]);
        assert!(format!("{:?}", turn.entries).contains("the grammar forbids"), "{turn:#?}");
    }
    let steps = "replace_all(\"Tea\", \"Milk\", \"*.txt\")\nwrite(\"log/note.txt\", \"Milk\")";
    scene.ask(
        "edit",
        "Make tea milk in a.txt and all the rest, and say so in note.txt in a log folder",
        &[steps],
    );
    assert_eq!((scene.read("b.txt"), scene.read("log/note.txt")), ("Milk".into(), "Milk\n".into()));
}

#[test]
fn an_edit_that_changes_nothing_is_tried_again_unless_the_second_try_does_more() {
    let mut scene = Scene::new(&[("a.txt", "Tea")]);
    let (same, fixed) = (r#"edit("a.txt", "Tea", "Tea")"#, r#"edit("a.txt", "Tea", "Milk")"#);
    scene.ask("edit", "Make it milk in a.txt", &[same, &format!("{fixed}\nmkdir(\"x\")")]);
    assert!(scene.read("a.txt") == "Tea" && !scene.has("x"));
    scene.ask("edit", "Make it milk in a.txt", &[same, fixed]);
    assert_eq!(scene.read("a.txt"), "Milk");
}

#[test]
fn the_reason_for_a_failure_is_never_written_into_the_file() {
    let mut scene = Scene::new(&[("a.txt", "Tea")]);
    let quoting = r#"edit("a.txt", "Tea", "The new text is the same as the old.")"#;
    scene.ask("edit", "Make it milk in a.txt", &[r#"edit("a.txt", "Tea", "Tea")"#, quoting]);
    assert_eq!(scene.read("a.txt"), "Tea");
}

#[test]
fn a_move_to_where_the_file_lies_is_not_reported_as_one() {
    let mut scene = Scene::new(&[("box/a.txt", "Tea")]);
    let reply = scene.ask("move", "Move a.txt to box", &[r#"move("box/a.txt", "box/")"#]).reply();
    assert!(reply.contains("is there already") && !reply.contains("Moved"), "{reply}");
}

#[test]
fn a_line_that_would_replace_a_heading_is_added_below_it() {
    let mut scene = Scene::new(&[("a.md", "# Jobs\n")]);
    scene.ask("edit", "Put oil the gate in a.md", &[r##"edit("a.md", "# Jobs", "- Oil the gate")"##]);
    assert_eq!(scene.read("a.md"), "# Jobs\n- Oil the gate\n");
}

#[test]
fn a_file_that_does_not_exist_is_said_not_to_and_no_other_takes_its_place() {
    let mut scene = Scene::new(&[("real.txt", "x")]);
    let turn = scene.ask("move", "Rename ghost.txt to b.txt", &[r#"rename("ghost.txt", "b.txt")"#]);
    assert!(turn.reply().contains("no file ghost.txt") && scene.has("real.txt"), "{turn:#?}");
    assert_eq!(notices(&turn), [Notice::NothingChanged]);
}

#[test]
fn steps_that_run_on_past_the_request_are_left_out() {
    let mut scene = Scene::new(&[("in/a.pdf", ""), ("in/cat.jpg", ""), ("other/b.pdf", "")]);
    let steps = "move(\"in/*.pdf\", \"x/\")\nmove(\"in/cat.jpg\", \"x/\")\nmove(\"in/a.pdf\", \"x/\")";
    let turn = scene.ask("move", "Put the PDFs into x", &[steps]);
    assert!(scene.has("x/a.pdf") && scene.has("in/cat.jpg") && turn.calls().count() == 1, "{turn:#?}");
}

#[test]
fn the_file_that_holds_a_fact_is_not_moved_in_place_of_the_fact() {
    let mut scene = Scene::new(&[("car/permit.md", "The parking permit is P-77.")]);
    for step in [r#"rename("car/permit.md", "p.txt")"#, r#"move("car/permit.md", "old/")"#] {
        let steps = format!("{step}\nwrite(\"p.txt\", \"P-77\")");
        let turn = scene.ask("create", "Look up the parking permit and save it in p.txt", &[&steps]);
        assert!(scene.has("car/permit.md") && scene.read("p.txt") == "P-77\n", "{turn:#?}");
        fs::remove_file(scene.folder.join("p.txt")).unwrap();
    }
}

#[test]
fn a_replacement_is_never_widened_and_the_files_that_it_left_are_named() {
    let mut scene = Scene::new(&[("a.md", "Old Co"), ("b/b.md", "Old Co"), ("b/c.md", "Old Co")]);
    let steps = "replace_all(\"Old\", \"New\", \"a.md\")\nreplace_all(\"Old\", \"New\", \"b/c.md\")";
    let turn = scene.ask("edit", "Old is New now, wherever it stands", &[steps]);
    assert_eq!(["a.md", "b/b.md", "b/c.md"].map(|path| scene.read(path)), ["New Co", "Old Co", "New Co"]);
    assert!(turn.reply().ends_with("also stands in `b/b.md`."), "{turn:#?}");

    let mut scene = Scene::new(&[("card.txt", "Phone 555-01\nFax 555-01\n")]);
    let replies = [
        r#"replace_all("555-01", "555-99", "card.txt")"#,
        r#"edit("card.txt", "Phone 555-01", "Phone 555-99")"#,
    ];
    scene.ask("edit", "The phone in card.txt is now 555-99", &replies);
    assert_eq!(scene.read("card.txt"), "Phone 555-99\nFax 555-01\n");
}

#[test]
fn a_new_sentence_does_not_take_the_place_of_one_that_the_message_says_nothing_of() {
    let mut scene = Scene::new(&[("rules.md", "Boats are washed after each outing.\n")]);
    let step = r#"edit("rules.md", "Boats are washed after each outing.", "Dogs stay ashore.")"#;
    scene.ask("edit", "Add to rules.md that dogs stay ashore", &[step]);
    assert_eq!(scene.read("rules.md"), "Boats are washed after each outing.\nDogs stay ashore.\n");
}

#[test]
fn one_name_that_two_files_have_is_asked_about() {
    let mut scene = Scene::new(&[("a/Quote Holt.txt", "1"), ("b/Quote Holt.md", "2")]);
    let turn = scene.ask("move", "Rename Quote Holt to taken", &[r#"rename("a/Quote Holt.txt", "taken")"#]);
    assert!(
        turn.reply().ends_with("`a/Quote Holt.txt`, `b/Quote Holt.md`?") && scene.has("a/Quote Holt.txt"),
        "{turn:#?}"
    );
}

#[test]
fn random_steps_change_only_the_file_that_is_named() {
    let others = [
        ("minutes.md", "The stock was counted.\n"),
        ("food/stock cubes.txt", "Add the stock.\n"),
        ("food/rice.txt", "Boil.\n"),
    ];
    let mut scene = Scene::new(&[&others[..], &[("shelf.txt", "Nails\n")]].concat());
    let mut rng = fastrand::Rng::with_seed(7);
    let paths = ["shelf.txt", "minutes.md", "food/stock cubes.txt", "food/rice.txt", "food", "*.md", "**/*"];
    for _ in 0..40 {
        let mut step = || {
            let path = rng.choice(paths).unwrap();
            match rng.u8(..3) {
                0 => format!(r#"append("{path}", "Glue")"#),
                1 => format!(r#"move("{path}", "old/")"#),
                _ => format!(r#"copy("shelf.txt", "{path}")"#),
            }
        };
        let steps = format!("append(\"shelf.txt\", \"Glue\")\n{}\n{}", step(), step());
        scene.chat = ChatId::random();
        scene.ask("edit", "Add glue to the count in shelf.txt", &[&steps]);
        assert_eq!(others.map(|(path, _)| scene.read(path)), others.map(|(_, text)| text), "{steps}");
        fs::write(scene.folder.join("shelf.txt"), "Nails\n").unwrap();
        for stray in ["old/shelf.txt", "food/shelf.txt"] {
            let _ = fs::remove_file(scene.folder.join(stray));
        }
    }
}

#[test]
fn a_file_that_nothing_points_to_is_asked_about_and_is_never_overwritten() {
    let mut scene = Scene::new(&[("x1.txt", "alpha\nbeta\n"), ("x2.txt", "keep")]);
    let turn = scene.ask("edit", "Убери вторую строку", &[r#"edit("x1.txt")"#]);
    assert!(turn.reply().contains("Если это `x1.txt`"), "{turn:#?}");
    scene.ask("edit", "Убери вторую строку из x1.txt", &[r#"edit("x1.txt", "beta", "")"#]);
    assert_eq!(scene.read("x1.txt"), "alpha\n");
    let overwrite = r#"write("x2.txt", "lost")"#;
    let turn = scene.ask("create", "Запиши это", &[overwrite]);
    assert_eq!((scene.read("x2.txt").as_str(), notices(&turn)), ("keep", vec![Notice::NothingChanged]));
}

#[test]
fn a_file_is_not_renamed_for_having_a_part_of_the_new_name() {
    let mut scene = Scene::new(&[("lesson 17.txt", "Scales")]);
    let step = r#"rename("lesson 17.txt", "order 17")"#;
    scene.ask("move", "Rename the holiday notice to order 17", &[step]);
    assert!(scene.has("lesson 17.txt"));
}

#[test]
fn a_file_is_not_moved_for_one_word_of_a_longer_description() {
    let mut scene = Scene::new(&[("permit copy.txt", "Mooring at berth 9")]);
    let step = r#"move("permit copy.txt", "Done/")"#;
    let reply = scene.ask("move", "Move the lapsed fishing permits into Done", &[step]).reply();
    assert!(reply.contains("If it is `permit copy.txt`") && !scene.has("Done"), "{reply}");
    scene.chat = ChatId::random();
    scene.ask("move", "Move the mooring permit into Done", &[step]);
    assert!(scene.has("Done/permit copy.txt"));
}

#[test]
fn a_subfolder_is_made_among_its_files() {
    let mut scene = Scene::new(&[("Crew/log 1.txt", "a"), ("Crew/log 2.txt", "b")]);
    scene.ask("move", "Put the logs of Crew in a subfolder Old", &[r#"move("Crew/log*", "Old/")"#]);
    assert!(scene.has("Crew/Old/log 1.txt") && !scene.has("Old"));
}

#[test]
fn that_is_the_last_answer_and_undo_takes_its_saving_back() {
    let mut scene = Scene::new(&[("a.txt", "The ferry leaves at nine.")]);
    scene.ask("lookup", "When does the ferry leave?", &["At \"nine\"."]);
    scene.ask("create", "Save that as ferry.txt", &[r#"write("ferry.txt", last_reply)"#]);
    assert_eq!(scene.read("ferry.txt"), "At \"nine\".\n");
    assert!(
        scene.ask("undo", "Hmm, no, take it back", &[]).reply().starts_with("Undone")
            && !scene.has("ferry.txt")
    );
    scene.ask("chat", "Thanks", &["Welcome."]);
    assert!(scene.last_prompt().contains("were undone"));
}

#[test]
fn a_glob_does_not_move_two_files_for_one() {
    let mut scene = Scene::new(&[("in/lease van.txt", "1"), ("in/lease shed.txt", "2")]);
    let reply = scene
        .ask("move|one", "The lease has ended, put it in old", &[r#"move("in/lease*", "old/")"#])
        .reply();
    assert!(reply.contains("Which do you mean") && !scene.has("old"), "{reply}");
}
