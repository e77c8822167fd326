//! Puts `peer.py` and other servers on the stage.

use std::fs;
use std::path::{Path, PathBuf};

use levpro_runtime::{
    Ask, ChatId, Command, Error, Event, Question, ServerForm, ServerOverview, Turn, TurnEvent,
};
use levpro_tests::python;
use serde_json::{Map, Value};

use crate::support::{App, Stage};

pub(crate) const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/connections/peer.py");

pub(crate) struct Peer {
    pub(crate) folder: PathBuf,
    pub(crate) words: Vec<String>,
}

impl Stage {
    pub(crate) fn peer(&self, name: &str, quirks: &[&str]) -> Peer {
        let folder = self.folder(name, &[]);
        let python = python();
        let words = [&python, SCRIPT, folder.to_str().unwrap()].into_iter().chain(quirks.iter().copied());
        Peer { words: words.map(str::to_owned).collect(), folder }
    }
}

impl Peer {
    pub(crate) fn with_tools<'a>(self, tools: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let tools: Map<_, _> =
            tools.into_iter().map(|(name, about)| (name.to_owned(), about.into())).collect();
        fs::write(self.folder.join("tools.json"), Value::from(tools).to_string()).unwrap();
        self
    }

    pub(crate) fn form(&self) -> ServerForm {
        form(self.folder.file_name().unwrap().to_str().unwrap(), &levpro_catalog::join_words(&self.words))
    }

    pub(crate) fn entry(&self) -> Value {
        serde_json::json!({ "command": self.words[0], "args": self.words[1..] })
    }

    pub(crate) fn touch(&self, name: &str) {
        fs::write(self.folder.join(name), "").unwrap();
    }

    /// What follows `start` in the journal's lines that begin with it.
    pub(crate) fn noted(&self, start: &str) -> Vec<String> {
        let journal = fs::read_to_string(self.folder.join("journal")).unwrap_or_default();
        journal.lines().filter_map(|line| Some(line.strip_prefix(start)?.trim().to_owned())).collect()
    }

    /// Its own processes and those that it started.
    pub(crate) fn living(&self) -> usize {
        let is_alive = |pid: &&String| {
            fs::read(Path::new("/proc").join(pid).join("cmdline")).is_ok_and(|line| !line.is_empty())
        };
        self.noted("start").iter().filter(is_alive).count()
    }
}

pub(crate) fn form(name: &str, target: &str) -> ServerForm {
    ServerForm { name: name.to_owned(), target: target.to_owned(), ..ServerForm::default() }
}

impl App {
    /// Returns the id of a server that passed its test.
    #[track_caller]
    pub(crate) fn add(&mut self, form: ServerForm) -> String {
        let (id, error) = self.save(None, form);
        assert_eq!(error, None);
        id
    }

    pub(crate) fn save(&mut self, id: Option<&str>, form: ServerForm) -> (String, Option<Error>) {
        let id: String =
            self.execute(Command::SaveServer { id: id.map(str::to_owned), form: Box::new(form) }).unwrap();
        let error = self.execute::<()>(Command::TestServer(id.clone())).err();
        (id, error)
    }

    pub(crate) fn server(&mut self, id: &str) -> ServerOverview {
        self.run(Command::Refresh);
        let latest = self
            .seen
            .iter()
            .rev()
            .find_map(|event| if let Event::Servers(all) = event { Some(all) } else { None });
        latest.unwrap().iter().find(|server| server.id == id).unwrap().clone()
    }

    /// Starts a turn that may use these servers without asking.
    pub(crate) fn start_with(&mut self, servers: &[&str]) -> ChatId {
        let chat = ChatId::random();
        self.start_in(&chat, servers, "Do it.");
        chat
    }

    pub(crate) fn start_in(&mut self, chat: &ChatId, servers: &[&str], text: &str) {
        let mut ask = Ask::message(chat.clone(), None, text);
        ask.overrides.allowed_servers = servers.iter().map(|id| (*id).to_owned()).collect();
        ask.overrides.servers = Some(ask.overrides.allowed_servers.clone());
        self.submit(ask);
    }

    /// A whole turn, in which the model makes one call.
    pub(crate) fn call(&mut self, stage: &Stage, server: &str, tool: &str, arguments: Value) -> Turn {
        stage.script_call(&format!("mcp_{server}_{tool}"), arguments);
        self.start_with(&[server]);
        self.finish()
    }

    pub(crate) fn question(&mut self) -> Question {
        self.wait_in_turn(|event| match event {
            TurnEvent::QuestionAsked(question) => Some(question.clone()),
            TurnEvent::CallFinished { result, .. } => panic!("the call ended without asking: {result:?}"),
            _ => None,
        })
    }
}

/// The text of the turn's last result.
pub(crate) fn said(turn: &Turn) -> &str {
    &turn.calls().next_back().unwrap_or_else(|| panic!("no call in {turn:#?}")).result.as_ref().unwrap().text
}
