//! What is read ahead is what the first messages start with.

use std::collections::BTreeSet;

use levpro_engine::protocol::ModelInfo;
use levpro_runtime::{Ask, ChatId, Command, ModelChoice, Preferences, ServerChoice};
use levpro_tests::ScriptedWorker;

use crate::support::Stage;

/// How many different prefixes the tasks use. Each has a label, a pinned server, and a project or none.
fn prefixes_used(is_led: bool, tasks: &[(&str, Option<&str>, bool)]) -> usize {
    let stage = Stage::new();
    let folder = stage.folder("a", &[("shed.txt", "The padlock is 4471.")]);
    let worker = ScriptedWorker::start(ModelInfo { context_size: 32_768, ..ModelInfo::default() });
    let mut app = stage.app_spawning(worker.executable(), &[]);
    let choice = ModelChoice::Local(worker.model_file().display().to_string());
    app.run(Command::UseModel { choice, api_key: None });
    app.run(Command::SetPreferences(Preferences { lead_model: Some(is_led), ..Preferences::default() }));
    app.run(Command::ReadAhead(None));
    let read_ahead = worker.take_prefixes();

    for (number, &(label, server, has_project)) in tasks.iter().enumerate() {
        worker.prefer(label);
        worker.write("Done.");
        let message = format!("Task {number}, on shed.txt");
        let mut ask = Ask::message(ChatId::random(), has_project.then(|| folder.clone()), &message);
        let options = ask.options.get_or_insert_default();
        options.servers.extend(server.map(|id| (id.to_owned(), ServerChoice::Pinned)));
        app.submit(ask);
        app.finish();
    }
    let used = worker.take_prefixes();
    assert_eq!(&used - &read_ahead, BTreeSet::new());
    used.len()
}

#[test]
fn a_led_model_has_read_the_router_and_each_job() {
    assert_eq!(
        prefixes_used(true, &[("lookup", None, true), ("chat", None, false), ("move", None, true)]),
        6
    );
}

#[test]
fn a_free_model_has_read_the_tools_of_each_built_in_server() {
    let with = |server| ("", Some(server), true);
    let tasks = [("", None, false), ("", None, true), with("code-sandbox"), with("documents"), with("code")];
    assert_eq!(prefixes_used(false, &tasks), 1 + tasks.len());
}
