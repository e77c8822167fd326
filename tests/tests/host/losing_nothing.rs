//! The host's own rules against losing the user's work.

use std::fs;

use levpro_runtime::{
    ApprovalReason, Ask, CallStatus, ChatId, Command, Decision, EndReason, Input, Preferences,
};
use levpro_tests::Reply;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::support::{App, Stage, read, results};

const READ: &str = "mcp_filesystem_read_text_file";
const WRITE: &str = "mcp_filesystem_write_file";

/// One that shows the model nothing of the folder unasked.
fn app(stage: &Stage) -> App {
    let mut app = stage.app();
    app.run(Command::SetPreferences(Preferences { folder_context: Some(false), ..Preferences::default() }));
    app
}

#[test]
fn a_file_is_overwritten_only_by_a_chat_that_has_seen_all_of_it() {
    let (stage, text) = (Stage::new(), "one\r\ntwo\r\nthree\r\n");
    let mut app = app(&stage);
    let page =
        |more: Value| (READ, json!({ "path": "./a.txt", "head": more["head"], "skip_chars": more["skip"] }));
    for (calls, refusal) in [
        (vec![], Some("have not read it")),
        (vec![(READ, json!({ "path": "b.txt" }))], Some("have not read it")),
        (vec![page(json!({ "head": 2 }))], Some("only part")),
        (vec![page(json!({ "skip": 5 }))], Some("only part")),
        (vec![page(json!({}))], None),
        (vec![page(json!({ "head": 1 })), page(json!({ "skip": 5 }))], None),
        (vec![("mcp_filesystem_read_multiple_files", json!({ "paths": ["a.txt", "b.txt"] }))], None),
    ] {
        let folder = stage.folder("a", &[("a.txt", text), ("b.txt", text)]);
        for (tool, arguments) in &calls {
            stage.model.reply(Reply::call(tool, arguments.clone()));
        }
        stage.script_call(WRITE, json!({ "path": "a.txt", "content": "new" }));
        let (_, turn) = app.ask(Some(&folder), "Go on");
        let said = results(&turn).last().unwrap().1;
        assert!(said.contains(refusal.unwrap_or("Successfully")), "{calls:?}: {said}");
        assert_eq!(read(folder.join("a.txt")), if refusal.is_some() { text } else { "new" });
    }
}

#[test]
fn what_the_user_saves_after_the_read_is_not_lost() {
    let stage = Stage::new();
    let mut app = app(&stage);
    for saved in ["one\ntwo\nthree\n", "one\n", "two\n"] {
        let folder = stage.folder("a", &[("a.txt", "one\ntwo\n")]);
        stage.script_call(READ, json!({ "path": "a.txt" }));
        let (chat, _) = app.ask(Some(&folder), "Look");
        fs::write(folder.join("a.txt"), saved).unwrap();

        let write = |content| Reply::call(WRITE, json!({ "path": "a.txt", "content": content }));
        stage.model.reply(write("first")).reply(Reply::call(READ, json!({ "path": "a.txt" })));
        stage.model.reply(write("second")).reply(write("third")).reply(Reply::text("Done."));
        let turn = app.ask_in(&chat, "Change it");
        let [(CallStatus::Failed, refusal), (_, seen), ..] = results(&turn)[..] else { panic!("{turn:?}") };
        assert!(refusal.contains("has changed") && seen == saved.trim(), "{turn:?}");
        assert_eq!(read(folder.join("a.txt")), "third");
    }
}

#[test]
fn a_turn_fails_when_its_folder_is_replaced_and_undo_says_so() {
    let (stage, release) = (Stage::new(), CancellationToken::new());
    let (folder, mut app) = (stage.folder("a", &[]), app(&stage));
    stage.model.reply(Reply::call(WRITE, json!({ "path": "first", "content": "x" })));
    stage.model.reply(
        Reply::text("Next.")
            .and_call(WRITE, json!({ "path": "second", "content": "x" }))
            .held_until(&release),
    );
    let chat = app.start(Some(&folder), "Write");
    app.wait_for_text();
    fs::rename(&folder, stage.home.join("old")).unwrap();
    fs::create_dir(&folder).unwrap();
    release.cancel();

    let turn = app.finish();
    assert_eq!(turn.outcome.unwrap().reason, EndReason::Error);
    assert!(!stage.home.join("old/second").exists() && !folder.join("second").exists());
    let undone = stage.levpro(&["undo", "--chat", chat.as_str()]);
    assert!(undone.status == 1 && undone.err.contains("no longer the folder"), "{undone:?}");
}

#[test]
fn another_process_can_neither_ask_nor_undo_in_a_chat_that_is_being_answered() {
    let (stage, release) = (Stage::new(), CancellationToken::new());
    let (folder, mut app) = (stage.folder("a", &[]), app(&stage));
    stage.model.reply(Reply::call(WRITE, json!({ "path": "new", "content": "x" })));
    stage.model.reply(Reply::text("Almost.").held_until(&release));
    let chat = app.start(Some(&folder), "Write");
    app.wait_for_text();
    let undo = ["undo", "--chat", chat.as_str()];
    for ran in [stage.ask(&["--chat", chat.as_str(), "Me too"]), stage.levpro(&undo)] {
        assert!(ran.status == 1 && ran.err.contains("Another LevPro"), "{ran:?}");
    }
    release.cancel();
    app.finish();
    assert_eq!((stage.levpro(&undo).status, folder.join("new").exists()), (0, false));
}

#[test]
fn regenerating_can_first_undo_the_turns_that_it_replaces() {
    let stage = Stage::new();
    let (folder, mut app) = (stage.folder("a", &[]), app(&stage));
    stage.script_call(WRITE, json!({ "path": "one", "content": "x" }));
    let (chat, first) = app.ask(Some(&folder), "Write");
    stage.script_call("mcp_filesystem_move_file", json!({ "source": "one", "destination": "two" }));
    app.ask_in(&chat, "Move");

    stage.model.reply(Reply::text("No."));
    let mut ask = Ask { input: Input::Regenerate(first.id), ..Ask::message(chat, None, "") };
    ask.overrides.undoes_first = true;
    app.submit(ask);
    assert_eq!((app.finish().reply().as_str(), fs::read_dir(folder).unwrap().count()), ("No.", 0));
}

#[test]
fn removing_a_project_leaves_a_sandbox_folder_that_the_user_had() {
    let stage = Stage::new();
    let folder = stage.folder("a", &[(".sandbox/thesis.txt", "mine")]);
    stage.script_code("true");
    assert_eq!(stage.ask(&["--workspace", "a", "--allow", "code-sandbox", "Run"]).status, 0);
    let removed = stage.levpro(&["projects", "remove", "a"]);
    assert!(removed.status == 0 && removed.err.contains("left in place"), "{removed:?}");
    assert_eq!(read(folder.join(".sandbox/thesis.txt")), "mine");
}

#[test]
fn a_deleted_chat_takes_its_long_results_along() {
    let stage = Stage::new();
    let (folder, mut app) = (stage.folder("a", &[]), stage.app());
    app.run(Command::SetPreferences(Preferences { context_size: Some(4096), ..Preferences::default() }));
    app.run(Command::Grant("code-sandbox".into()));
    let chats = ["One", "Two"].map(|message| {
        stage.script_code("seq 3000");
        app.ask(Some(&folder), message).0
    });
    let kept = || fs::read_dir(folder.join(".sandbox/results")).unwrap().count();
    assert_eq!(kept(), 2);
    app.run(Command::DeleteChat(chats[0].clone()));
    assert_eq!(kept(), 1);
}

#[test]
fn a_grant_does_not_cover_a_package_that_nobody_vouches_for() {
    let stage = Stage::new();
    let (folder, mut app) = (stage.folder("a", &[("lib/invoice.py", "")]), app(&stage));
    app.run(Command::Grant("code-sandbox".into()));
    // The name is no requirement, so the server installs nothing when the gate lets it through.
    let script = |package| {
        stage
            .model
            .route("code-sandbox")
            .reply(Reply::call("mcp_code-sandbox_install_library", json!({ "name": format!("{package} !") })))
            .reply(Reply::text("Done."))
    };
    for (package, message) in [("fancy-tables", "Make a table"), ("invoice", "Total the invoice")] {
        script(package);
        app.start(Some(&folder), message);
        assert_eq!(app.decide(Decision::Denied).reason, ApprovalReason::UnknownPackage(package.into()));
        app.finish();
    }
    for (package, message, is_allowed) in
        [("Pandas", "Sum it", false), ("fancy-tables", "Use Fancy_Tables.", false), ("other", "Go", true)]
    {
        script(package);
        let mut ask = Ask::message(ChatId::random(), Some(folder.clone()), message);
        ask.overrides.allowed_servers.extend(is_allowed.then(|| "code-sandbox".to_owned()));
        app.submit(ask);
        assert!(results(&app.finish())[0].1.contains("must be one package"));
    }
}

#[test]
fn a_command_can_be_allowed_in_one_project() {
    let stage = Stage::new();
    let (folders, mut app) = (["a", "b"].map(|name| stage.folder(name, &[])), app(&stage));
    let mut run = |folder: usize, command: &str, decision: Option<Decision>| {
        stage.model.clear_replies();
        stage.model.route("code");
        stage.script_call("mcp_code_run_command", json!({ "command": command }));
        app.clock.advance(3600);
        app.start(Some(&folders[folder]), "Run it");
        decision.map(|decision| app.decide(decision));
        results(&app.finish())[0].0
    };
    assert_eq!(run(0, "echo * && true", Some(Decision::InProject)), CallStatus::Succeeded);
    assert_eq!(run(0, "echo * && true", None), CallStatus::Succeeded);
    assert_eq!(run(0, "echo a && true", Some(Decision::Denied)), CallStatus::Denied);
    assert_eq!(run(1, "echo * && true", Some(Decision::Denied)), CallStatus::Denied);
    assert!(stage.levpro(&["grants", "commands"]).out.contains("echo * && true"));
    assert_eq!(stage.levpro(&["grants", "revoke-command", "a", "echo * && true"]).status, 0);
    assert_eq!(run(0, "echo * && true", Some(Decision::Denied)), CallStatus::Denied);
}

#[test]
fn output_onto_a_full_disk_fails_and_an_open_pipe_can_be_left_unread() {
    let stage = Stage::new();
    stage.model.reply(Reply::text("One.")).reply(Reply::text("Two."));
    let mut asking =
        stage.ask_command(&["--no-stdin", "Hello"]).stdin(std::process::Stdio::piped()).spawn().unwrap();
    let _open = asking.stdin.take();
    let chat = crate::support::Ran::from(asking.wait_with_output().unwrap()).chat();
    for mut command in [stage.command(&["chats", "export", &chat]), stage.ask_command(&["Hello"])] {
        let output = command.stdout(fs::File::create("/dev/full").unwrap()).output().unwrap();
        assert!(
            output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("No space"),
            "{output:?}"
        );
    }
}
