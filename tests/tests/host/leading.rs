//! A led model, played by the scripted worker: what it may write, and what the host makes of that.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use levpro_engine::protocol::ModelInfo;
use levpro_runtime::{
    ApprovalReason, Ask, ChatId, ChatOptions, Command, Decision, EndReason, Mode, ModelChoice, Notice,
    Preferences, ServerForm, Turn,
};
use levpro_tests::{ScriptedWorker, levpro_path};

use crate::support::{App, Stage, notices, read};

pub(crate) struct Scene {
    pub(crate) app: App,
    chat: ChatId,
    options: ChatOptions,
    folder: PathBuf,
    worker: ScriptedWorker,
    /// The only ones that it may use.
    servers: Option<BTreeSet<String>>,
    stage: Stage,
}

impl Scene {
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let mut scene = Self::on(ModelInfo::default(), files);
        scene
            .app
            .run(Command::SetPreferences(Preferences { lead_model: Some(true), ..Preferences::default() }));
        scene
    }

    fn on(model: ModelInfo, files: &[(&str, &str)]) -> Self {
        let stage = Stage::new();
        let folder = stage.folder("a", files);
        let worker = ScriptedWorker::start(ModelInfo { context_size: 32_768, ..model });
        let mut app = stage.app_spawning(worker.executable(), &[]);
        let choice = ModelChoice::Local(worker.model_file().display().to_string());
        app.run(Command::UseModel { choice, api_key: None });
        Self {
            app,
            chat: ChatId::random(),
            options: ChatOptions::default(),
            folder,
            worker,
            servers: None,
            stage,
        }
    }

    /// The model gives the message this label, and then writes `outputs`.
    pub(crate) fn ask(&mut self, label: &str, message: &str, outputs: &[&str]) -> Turn {
        self.send(label, message, outputs);
        self.app.finish()
    }

    pub(crate) fn send(&mut self, label: &str, message: &str, outputs: &[&str]) {
        self.worker.prefer(label);
        for output in outputs {
            self.worker.write(output);
        }
        let mut ask = Ask::message(self.chat.clone(), Some(self.folder.clone()), message);
        ask.options = Some(self.options.clone());
        ask.overrides.allowed_servers.extend(["code-sandbox", "documents"].map(str::to_owned));
        ask.overrides.allowed_servers.extend(self.servers.iter().flatten().cloned());
        ask.overrides.servers.clone_from(&self.servers);
        self.app.submit(ask);
    }

    fn last_prompt(&self) -> String {
        self.worker.requests().pop().unwrap().prompt
    }

    fn read(&self, path: &str) -> String {
        read(self.folder.join(path))
    }

    pub(crate) fn has(&self, path: &str) -> bool {
        self.folder.join(path).exists()
    }
}

#[test]
fn a_question_is_answered_from_a_passage_and_is_offered_no_tool() {
    let mut scene = Scene::new(&[("shed.txt", "The padlock was changed to 4471.")]);
    let call = r#"4471. <tool_call>[{"name": "mcp_filesystem_write_file", "arguments": {"path": "x", "content": ""}}]</tool_call>"#;
    let turn = scene.ask("lookup", "What did we change the padlock to?", &[call]);
    assert!(scene.last_prompt().contains("changed to 4471") && !scene.last_prompt().contains("mcp_"));
    assert_eq!((turn.reply().as_str(), turn.calls().count(), scene.has("x")), ("4471.", 0, false));
}

#[test]
fn a_claim_to_have_changed_a_file_is_not_shown_but_a_letter_may_make_one() {
    let mut scene = Scene::new(&[("shed.txt", "The padlock was changed to 4471.")]);
    let said = "It is 4471. I've saved it in the spreadsheet.";
    let reply = scene.ask("lookup", "What is the padlock's code?", &[said]).reply();
    assert!(reply.starts_with("It is 4471.\n\nI changed no file") && !reply.contains("saved"), "{reply}");
    assert_eq!(scene.ask("draft", "Write to Bo that all is done", &[said]).reply(), said);
}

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
fn the_model_is_told_when_no_passage_fits_a_question() {
    let mut scene = Scene::new(&[("shed.txt", "The padlock was changed to 4471.")]);
    let mut is_told =
        |question| scene.ask("lookup", question, &["So."]).context().unwrap().text.contains("found nothing");
    assert!(is_told("Who insures the boat?") && !is_told("Is there a padlock?"));
}

#[test]
fn an_answer_from_memory_is_said_not_to_be_from_the_files() {
    let mut scene = Scene::new(&[("shed.txt", "The padlock was changed to 4471.")]);
    let mut remark =
        |question, answer: &str| scene.ask("lookup", question, &[answer]).reply().replace(answer, "");
    assert!(remark("Who invented the padlock?", "The Romans.").contains("not find this in your files"));
    assert_eq!(remark("Who insures the boat?", "I did not find that in your files."), "");
    assert_eq!(remark("What opens the hut's padlock?", "4471."), "");
    assert!(remark("What was the padlock changed to?", "It is 9035.").contains("`9035` does not stand"));
}

#[test]
fn a_question_on_many_rows_of_a_table_goes_to_a_query_and_one_on_a_single_row_does_not() {
    let mut scene = Scene::new(&[("members.csv", "name,town\nAnn,Oslo\nBo,Oslo\nCy,Oslo\nDi,Riga\n")]);
    let turn =
        scene.ask("lookup", "Which members are in Oslo?", &[r#"SELECT "name" FROM t WHERE "town" = 'Oslo'"#]);
    assert!(
        turn.reply().contains("| Ann |\n| Bo |\n| Cy |\n\nFrom `members.csv` (rows used: 3 of 4)"),
        "{turn:#?}"
    );
    assert_eq!(scene.ask("lookup", "Which members are in Riga?", &["Di."]).calls().count(), 0);
}

#[test]
fn a_query_that_finds_no_row_is_tried_again_and_what_sql_cannot_do_goes_to_a_program() {
    let mut scene = Scene::new(&[("costs.csv", "item,cost\nWall paint,5\nNails,2\n")]);
    let query = |test| format!(r#"SELECT sum("cost") FROM t WHERE "item" {test}"#);
    let turn =
        scene.ask("calculate", "Paint in costs.csv?", &[&query("= 'paints'"), &query("LIKE '%paint%'")]);
    assert!(turn.reply().starts_with("**5**"), "{turn:#?}");
    let turn = scene.ask("calculate", "Variance in costs.csv?", &["PYTHON", "print(4.5)", "4.5"]);
    assert_eq!(Vec::from_iter(turn.calls().map(|call| call.tool.as_str())), ["execute"]);
}

#[test]
fn a_ranking_of_single_rows_is_tried_again_by_groups() {
    let mut scene = Scene::new(&[("eggs.csv", "hen,eggs\nAda,2\nAda,2\nBea,2\nBea,1\nBea,2\n")]);
    let by_row = r#"SELECT "hen" FROM t WHERE "eggs" = (SELECT max("eggs") FROM t)"#;
    let by_group = r#"SELECT "hen" FROM t GROUP BY 1 ORDER BY sum("eggs") DESC LIMIT 1"#;
    let turn = scene.ask("lookup", "Best layer in eggs.csv?", &[by_row, by_group]);
    assert!(
        turn.reply().starts_with("**Bea**") && scene.last_prompt().contains("Best layer in t?"),
        "{turn:#?}"
    );
}

#[test]
fn a_query_is_saved_once_and_a_long_list_of_numbers_is_tried_again() {
    let mut scene = Scene::new(&[("eggs.csv", &format!("hen,eggs\n{}", "Ada,2\n".repeat(20)))]);
    let (list, sum) = (r#"SELECT "eggs" FROM t"#, r#"SELECT sum("eggs") FROM t"#);
    assert!(scene.ask("calculate", "Eggs in eggs.csv?", &[list, sum]).reply().starts_with("**40**"));
    let turn = scene.ask("convert", "Put the total of eggs.csv in total.xlsx", &[sum]);
    assert_eq!(Vec::from_iter(turn.calls().map(|call| call.tool.as_str())), ["write_document"]);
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
fn a_large_model_that_computes_little_is_led_unasked() {
    let mut scene =
        Scene::on(ModelInfo { has_layer_embeddings: true, ..ModelInfo::default() }, &[("a.txt", "Tea")]);
    scene.ask("edit", "Make it milk in a.txt", &[r#"edit("a.txt", "Tea", "Milk")"#]);
    assert_eq!(scene.read("a.txt"), "Milk");
}

#[test]
fn another_servers_answer_is_saved_and_translated_like_any_result() {
    let mut scene = Scene::new(&[("a.txt", "Tea")]);
    let wiki = scene.stage.folder("wiki", &[("tides.txt", "High water is at six.")]);
    let words =
        [levpro_path().display().to_string(), "mcp".into(), "filesystem".into(), wiki.display().to_string()];
    let form = ServerForm {
        name: "wiki".into(),
        target: levpro_catalog::join_words(&words),
        ..ServerForm::default()
    };
    scene.app.execute::<String>(Command::SaveServer { id: None, form: Box::new(form) }).unwrap();
    scene.servers = Some(["wiki", "documents"].map(str::to_owned).into());

    let call = r#"{"name": "mcp_wiki_read_text_file", "arguments": {"path": "tides.txt"}}"#;
    let turn =
        scene.ask("create|tide.txt", "Read the tides text file and keep it as tide.txt", &[call, "At six."]);
    assert_eq!(scene.read("tide.txt"), "At six.\n", "{turn:#?}");
    let turn = scene.ask("translate|next", "Now in German", &["German", "Um sechs."]);
    assert_eq!((&*turn.reply(), turn.calls().count()), ("Um sechs.", 0));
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
fn the_host_says_where_a_named_file_lies_if_the_model_does_not() {
    let mut scene = Scene::new(&[("box/a.txt", "Tea")]);
    assert!(scene.ask("where", "Find a.txt", &["Found."]).reply().ends_with("`box/a.txt`."));
    assert_eq!(scene.ask("where", "Find a.txt", &["In box/a.txt."]).reply(), "In box/a.txt.");
    assert!(scene.ask("lookup", "Find a.txt", &["Find a.txt."]).reply().ends_with("`box/a.txt`."));
    assert_eq!(scene.ask("lookup", "Read a.txt", &["Tea."]).reply(), "Tea.");
}

#[test]
fn the_host_names_the_closest_match_if_the_model_names_none_that_fits() {
    let mut scene = Scene::new(&[("box/a.txt", "Oolong tea"), ("b.txt", "Coffee")]);
    let mut reply = |said| scene.ask("where", "Which one has oolong?", &[said]).reply();
    assert_eq!(reply("It is b.txt."), "It is b.txt.\n\nThe closest match is `box/a.txt`.");
    assert_eq!(reply("It is a.txt."), "It is a.txt.");
    assert_eq!(reply("I did not find it."), "I did not find it.");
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
fn a_program_changes_nothing_for_a_question_and_deletes_only_when_that_is_the_job() {
    let mut scene = Scene::new(&[("t.csv", "n\n1\n2\n")]);
    let deleting = "import os\nos.remove('t.csv')\nprint(3)";
    let turn = scene.ask("calculate", "Add up t.csv", &["PYTHON", deleting, "It is 3."]);
    assert!(scene.has("t.csv") && turn.reply() == "It is 3." && scene.last_prompt().contains("<result>\n3"));

    let turn = scene.ask("calculate", "Add up t.csv", &["PYTHON", "print(1428.0)", "It is 17."]);
    assert!(turn.reply().ends_with("printed: `1428.0`"), "{turn:#?}");

    let turn = scene.ask("convert", "Make t.json of t.csv", &[deleting, deleting]);
    assert!(turn.reply().contains("must not delete"), "{turn:#?}");
    scene.ask("convert", "Make t.json of t.csv", &[deleting, "open('t.json', 'w').write('[1, 2]')"]);
    assert!(scene.has("t.csv") && scene.has("t.json"));
    let turn = scene.ask("delete", "Delete t.csv", &["print('Deleted.')"]);
    assert!(turn.reply().contains("nothing to change") && scene.has("t.csv"), "{turn:#?}");
    scene.ask("delete", "Delete t.csv", &[deleting]);
    assert!(!scene.has("t.csv"));
}

#[test]
fn a_program_asks_before_it_changes_a_file_that_was_not_pointed_to_though_its_server_is_allowed() {
    let mut scene = Scene::new(&[("t.csv", "n\n1\n"), ("will.txt", "All to Ada.")]);
    for (label, message, program) in [
        ("delete", "Delete t.csv", "import os\nos.remove('t.csv')\nos.remove('will.txt')"),
        ("convert", "Make t.json of t.csv", "open('will.txt', 'w').write('[1]')"),
    ] {
        scene.send(label, message, &[program]);
        let reason = scene.app.decide(Decision::Denied).reason;
        assert!(
            matches!(&reason, ApprovalReason::UnnamedFiles(lines) if lines.concat().contains("will.txt"))
        );
        scene.app.finish();
        assert!(scene.has("t.csv") && scene.read("will.txt") == "All to Ada.");
    }
}

#[test]
fn a_fix_is_written_only_once_it_passes_the_test() {
    let test = "from calc import double\n\ndef test_double():\n    assert double(4) == 8\n";
    let (broken, wrong) = ("def double(n):\n    return n + 2\n", "def double(n):\n    return n + 3");
    let mut scene = Scene::new(&[("calc.py", broken), ("test_calc.py", test)]);
    let turn = scene.ask("debug", "The test fails", &[wrong, wrong]);
    assert_eq!((scene.read("calc.py").as_str(), notices(&turn)), (broken, vec![Notice::NothingChanged]));
    let turn = scene.ask("debug", "The test still fails", &[wrong, "def double(n):\n    return n * 2"]);
    assert!(
        scene.read("calc.py").contains("n * 2") && turn.reply().ends_with("The tests pass."),
        "{turn:#?}"
    );
}

#[test]
fn the_planner_only_talks_and_with_the_search_off_files_are_read_by_a_call() {
    let mut scene = Scene::new(&[("a.txt", "Tea at five.")]);
    let preferences =
        Preferences { lead_model: Some(true), folder_context: Some(false), ..Preferences::default() };
    scene.app.run(Command::SetPreferences(preferences));
    scene.options.mode = Mode::Planner;
    let turn = scene.ask("edit", "Change a.txt to six", &["1. Edit it."]);
    assert_eq!(Vec::from_iter(turn.calls().map(|call| call.tool.as_str())), ["read_multiple_files"]);
    assert!(turn.context().is_none() && scene.last_prompt().contains("Tea at five."));
    assert_eq!((notices(&turn), turn.outcome.unwrap().reason), (vec![], EndReason::Stop));
}

#[test]
fn a_server_that_joins_a_free_models_chat_only_adds_to_its_prompt() {
    let mut scene = Scene::new(&[]);
    scene.app.run(Command::SetPreferences(Preferences::default()));
    scene.ask("greet", "Hello", &["Hi."]);
    let first = scene.last_prompt();
    let call = r#"<tool_call>[{"name": "mcp_code-sandbox_env_status", "arguments": {}}]</tool_call>"#;
    let turn = scene.ask("calculate", "Which Python?", &[call, "That one."]);
    assert_eq!(turn.reply(), "That one.", "{turn:#?}");
    assert!(!first.contains("env_status") && scene.last_prompt().starts_with(&first));
}
