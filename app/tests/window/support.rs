//! A window with no screen, alone or joined to the real runtime and a scripted model.

use std::fs;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use egui::{Key, Modifiers};
use egui_kittest::kittest::{By, NodeT, Queryable};
use egui_kittest::{Harness, Node};
use levpro::window::{Answer, Output, Request, Saved, Window, install_theme};
use levpro_runtime::{Command, DataFolder, Error, Event, ModelChoice, Options, Response, Runtime};
use levpro_tests::{Reply, ScriptedModel};
use tempfile::TempDir;

use crate::samples;

/// Only a broken test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
/// Simulated time.
const SECONDS_PER_FRAME: f32 = 0.05;

pub(crate) struct Screen {
    pub harness: Harness<'static, Window>,
    /// What the window sent, and nobody has taken yet.
    pub commands: Vec<Command>,
    pub requests: Vec<Request>,
    pub clipboard: String,
    unanswered: Vec<levpro_runtime::Request>,
}

impl Screen {
    pub(crate) fn blank(size: [f32; 2], saved: Saved) -> Self {
        let harness = Harness::builder()
            .with_size(size)
            .with_step_dt(SECONDS_PER_FRAME)
            .with_context_setup(install_theme)
            .build_ui_state(|ui, window: &mut Window| window.show(ui), Window::new(saved));
        Self {
            harness,
            commands: Vec::new(),
            requests: Vec::new(),
            clipboard: String::new(),
            unanswered: Vec::new(),
        }
    }

    /// In English, with a model chosen and no chats.
    pub(crate) fn new() -> Self {
        let mut screen = Self::blank([1000.0, 800.0], Saved::default());
        screen.receive([Event::Settings(samples::settings("en"))]);
        assert_eq!(std::mem::take(&mut screen.commands), [Command::ReadAhead(None)]);
        screen
    }

    pub(crate) fn receive(&mut self, events: impl IntoIterator<Item = Event>) {
        events.into_iter().for_each(|event| self.harness.state_mut().handle(event));
        self.draw();
    }

    /// Answers the latest request that `is_meant`.
    #[track_caller]
    pub(crate) fn answer(&mut self, is_meant: impl Fn(&Command) -> bool, result: Result<Response, Error>) {
        let position = self.unanswered.iter().rposition(|request| is_meant(&request.command));
        let request = self.unanswered.remove(position.expect("such a request")).id;
        self.receive([Event::Answered { request, result }]);
    }

    #[track_caller]
    pub(crate) fn respond(&mut self, response: impl Into<Response>) {
        self.answer(|_| true, Ok(response.into()));
    }

    /// Runs the few frames in which layouts and focus come to rest. Like a desktop with no portal, it has no file picker.
    pub(crate) fn draw(&mut self) {
        for _ in 0..4 {
            self.harness.step();
            for command in &self.harness.output().platform_output.commands {
                if let egui::OutputCommand::CopyText(text) = command {
                    self.clipboard.clone_from(text);
                }
            }
            for output in self.harness.state_mut().take_outputs() {
                match output {
                    Output::Runtime(request) => {
                        self.commands.push(request.command.clone());
                        self.unanswered.push(*request);
                    }
                    Output::Desktop(Request::Pick(purpose)) => {
                        self.harness.state_mut().answer(Answer::NoPicker(purpose))
                    }
                    Output::Desktop(request) => self.requests.push(request),
                }
            }
        }
    }

    /// Draws until the window asks for no more frames.
    pub(crate) fn come_to_rest(&mut self) {
        let started = Instant::now();
        self.draw();
        while self.harness.ctx.has_requested_repaint() {
            assert!(started.elapsed() < PATIENCE, "it never rests: {:?}", self.harness.ctx.repaint_causes());
            self.draw();
        }
    }

    /// For a dialog that does not listen at first, over a turn whose spinner never rests.
    #[track_caller]
    pub(crate) fn draw_until_enabled(&mut self, name: &str) {
        let is_enabled = (0..20).any(|_| {
            self.draw();
            self.control(name).is_some()
        });
        assert!(is_enabled, "no {name:?} among {:#?}", self.texts());
    }

    pub(crate) fn texts(&self) -> Vec<String> {
        let nodes = self.harness.root().children_recursive().map(|node| node.accesskit_node());
        let nodes = nodes.filter(|node| node.role() != egui::Role::TextRun);
        nodes.filter_map(|node| node.label().or_else(|| node.value())).collect()
    }

    pub(crate) fn shows(&self, text: &str) -> bool {
        self.texts().iter().any(|shown| shown.contains(text))
    }

    /// The last one with this name, which is the one in a dialog or in the latest turn.
    pub(crate) fn control<'a>(&'a self, name: &'a str) -> Option<Node<'a>> {
        let by =
            By::new().label(name).predicate(|node| node.role() != egui::Role::Label && !node.is_disabled());
        self.harness.query_all(by).next_back()
    }

    #[track_caller]
    pub(crate) fn click(&mut self, name: &str) {
        let Some(control) = self.control(name) else { panic!("no {name:?} among {:#?}", self.texts()) };
        control.click();
        self.draw();
    }

    /// On anything with this name, be it plain text.
    #[track_caller]
    pub(crate) fn right_click(&mut self, name: &str) {
        let node = self.harness.query_all(By::new().label(name)).next_back();
        node.unwrap_or_else(|| panic!("no {name:?} among {:#?}", self.texts())).click_secondary();
        self.draw();
    }

    #[track_caller]
    pub(crate) fn scroll_to(&mut self, name: &str) {
        self.control(name).unwrap_or_else(|| panic!("no {name:?} among {:#?}", self.texts())).scroll_to_me();
        self.come_to_rest();
    }

    /// Types wherever the keyboard is.
    pub(crate) fn type_text(&mut self, text: &str) {
        self.harness.event(egui::Event::Text(text.to_owned()));
        self.draw();
    }

    pub(crate) fn press(&mut self, key: Key) {
        self.press_with(Modifiers::NONE, key);
    }

    pub(crate) fn press_with(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.draw();
    }

    pub(crate) fn enter(&mut self, text: &str) {
        self.type_text(text);
        self.press(Key::Enter);
    }

    /// Replaces the text of the field that has the keyboard, and presses Enter.
    pub(crate) fn enter_instead(&mut self, text: &str) {
        self.press_with(Modifiers::COMMAND, Key::A);
        self.enter(text);
    }

    /// Replaces the text of the field with this name.
    #[track_caller]
    pub(crate) fn fill(&mut self, name: &str, text: &str) {
        self.click(name);
        self.press_with(Modifiers::COMMAND, Key::A);
        self.type_text(text);
    }

    pub(crate) fn draft(&self) -> String {
        self.control("Message").and_then(|field| field.value()).unwrap_or_default()
    }
}

pub(crate) struct App {
    screen: Screen,
    pub model: ScriptedModel,
    runtime: Runtime,
    events: Receiver<Event>,
    /// Requests that the runtime has, and has not answered yet.
    pending: Vec<levpro_runtime::RequestId>,
    folder: TempDir,
}

impl App {
    /// On an empty data folder.
    pub(crate) fn first_run() -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let data = DataFolder::open(folder.path().join("data")).expect("a data folder");
        let (sender, events) = mpsc::channel();
        let home = Some(folder.path().join("home"));
        let options = Options { home, ..Options::new(data, env!("CARGO_BIN_EXE_levpro").into()) };
        let runtime = Runtime::start(options, move |event| drop(sender.send(event))).expect("a runtime");
        runtime.send(Command::SetPreferences(samples::settings("en").preferences));
        let screen = Screen::blank([1000.0, 1000.0], Saved::default());
        let mut app =
            Self { screen, model: ScriptedModel::start(), runtime, events, pending: Vec::new(), folder };
        app.wait_for("Download and start");
        app
    }

    pub(crate) fn start() -> Self {
        let mut app = Self::first_run();
        let choice = ModelChoice::Endpoint { url: app.model.url().to_owned(), model: None };
        app.runtime.send(Command::UseModel { choice, api_key: None });
        app.wait_for("What shall we work on?");
        app
    }

    /// With the folder "shop" open, which holds these files.
    pub(crate) fn in_project(files: &[(&str, &str)]) -> Self {
        let mut app = Self::start();
        for (name, text) in files {
            app.write(&format!("shop/{name}"), text);
        }
        let project = app.path("shop");
        app.click("Open folder");
        app.enter(&project.to_string_lossy());
        app.wait_for("Edit project instructions");
        app
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().expect("the folder exists").join(name)
    }

    pub(crate) fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap_or(Path::new("."))).expect("a folder can be made");
        fs::write(&path, text).expect("a file can be written");
        path
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// Passes commands and events along until `done`.
    #[track_caller]
    pub(crate) fn wait_until(&mut self, done: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        loop {
            for request in self.screen.unanswered.drain(..) {
                self.pending.push(request.id);
                self.runtime.send(request);
            }
            if done(self) {
                return;
            }
            assert!(started.elapsed() < PATIENCE, "gave up waiting at {:#?}", self.texts());
            let first = self.events.recv_timeout(Duration::from_millis(20)).ok();
            self.screen.receive(first.into_iter().chain(self.events.try_iter()).inspect(|event| {
                if let Event::Answered { request, .. } = event {
                    self.pending.retain(|id| id != request);
                }
            }));
        }
    }

    /// Waits until the runtime has checked the file, too.
    pub(crate) fn attach(&mut self, path: &Path) {
        self.click("Attach files");
        self.enter(&path.to_string_lossy());
        self.wait_until(|app| app.pending.is_empty());
    }

    #[track_caller]
    pub(crate) fn wait_for(&mut self, text: &str) {
        self.wait_until(|app| app.shows(text));
    }

    /// Waits for the turn to end with this text on screen.
    #[track_caller]
    pub(crate) fn wait_for_reply(&mut self, text: &str) {
        self.wait_until(|app| app.shows(text) && app.control("Stop").is_none());
    }

    #[track_caller]
    pub(crate) fn exchange(&mut self, question: &str, answer: &str) {
        self.model.reply(Reply::text(answer));
        self.enter(question);
        self.wait_for_reply(answer);
    }

    pub(crate) fn model_was_told(&self, text: &str) -> bool {
        self.model.last_request()["messages"].to_string().contains(text)
    }
}

impl Deref for App {
    type Target = Screen;

    fn deref(&self) -> &Screen {
        &self.screen
    }
}

impl DerefMut for App {
    fn deref_mut(&mut self) -> &mut Screen {
        &mut self.screen
    }
}
