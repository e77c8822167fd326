//! A led model, played by the scripted worker: what it may write, and what the host makes of that.

mod answers;
mod programs;
mod steps;

use std::collections::BTreeSet;
use std::path::PathBuf;

use levpro_engine::protocol::ModelInfo;
use levpro_runtime::{
    Ask, ChatId, ChatOptions, Command, EndReason, Mode, ModelChoice, Preferences, ServerForm, Turn,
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
