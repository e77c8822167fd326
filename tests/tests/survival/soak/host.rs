//! A host in a process of its own, which the soak can kill. It is this test program, run again.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command as Process, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::{env, fs};

use levpro_runtime::{
    AgentChoice, Ask, ChatOptions, Command, DataFolder, Event, ModelChoice, Options, Overrides, Runtime,
    TurnEvent,
};
use levpro_tests::{ScriptedModel, levpro_path};
use serde_json::{Value, from_value, json};

use crate::support::Stage;

const IS_HOST: &str = "LEVPRO_TEST_IS_SOAKED_HOST";
/// Sets the host's lines apart from those of the test harness.
const MARK: &str = "soak: ";

/// Takes a turn a line, and tells of each when it is accepted and when it is done. False in the soak itself.
pub(super) fn serve_if_asked() -> bool {
    if env::var_os(IS_HOST).is_none() {
        return false;
    }
    let tell = |event| {
        let said = match event {
            Event::TurnStarted { .. } => json!({ "accepted": true }),
            Event::Turn { event: TurnEvent::Done(outcome), .. } => json!({ "done": outcome.reason }),
            Event::Answered { result: Err(error), .. } | Event::Failed(error) => {
                json!({ "failed": error.message })
            }
            _ => return,
        };
        println!("{MARK}{said}");
    };
    let runtime = Runtime::start(Options::new(DataFolder::locate().unwrap(), levpro_path()), tell).unwrap();
    for line in std::io::stdin().lines() {
        let order: Value = line.unwrap().parse().unwrap();
        let overrides = Overrides {
            model: from_value::<Option<ModelChoice>>(order["model"].clone()).unwrap(),
            allowed_servers: ["code", "code-sandbox", "filesystem"].map(String::from).into(),
            max_tokens: Some(8),
            ..Overrides::default()
        };
        let options =
            ChatOptions { agent: order["agent"].as_str().map(AgentChoice::named), ..ChatOptions::default() };
        let (chat, project) =
            (from_value(order["chat"].clone()).unwrap(), order["project"].as_str().map(Into::into));
        let ask = Ask {
            overrides,
            options: Some(options),
            ..Ask::message(chat, project, order["text"].as_str().unwrap())
        };
        runtime.send(Command::Ask(Box::new(ask)));
    }
    true
}

pub(super) struct Host {
    pub(super) process: Child,
    pub(super) said: Receiver<Value>,
    /// Its own, since a request of a killed host could take a reply that is meant for the next.
    pub(super) model: ScriptedModel,
}

impl Host {
    pub(super) fn start(stage: &Stage, test: &str) -> Self {
        let mut again = Process::new(env::current_exe().unwrap());
        again
            .args(["--exact", test, "--nocapture"])
            .env(IS_HOST, "1")
            .env("HOME", &stage.home)
            .env("LEVPRO_HOME", &stage.data);
        // What a killed jail leaves there is then removed with the stage.
        again.env("TMPDIR", stage.folder("tmp", &[]));
        let mut process = again.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (lines, (sender, said)) =
            (BufReader::new(process.stdout.take().unwrap()).lines(), mpsc::channel());
        let mut told = lines.map_while(Result::ok).filter_map(|line| line.split_once(MARK)?.1.parse().ok());
        std::thread::spawn(move || told.try_for_each(|said| sender.send(said)));
        Self { process, said, model: ScriptedModel::start() }
    }

    pub(super) fn order(&mut self, order: Value) {
        writeln!(self.process.stdin.as_mut().unwrap(), "{order}").unwrap();
    }

    /// All its descendants.
    pub(super) fn family(&self) -> BTreeSet<u32> {
        let parents: Vec<_> = processes().filter_map(|id| Some((id, status(id, "PPid:")? as u32))).collect();
        let mut family = BTreeSet::from([self.process.id()]);
        while let Some((id, _)) =
            parents.iter().find(|(id, parent)| family.contains(parent) && !family.contains(id))
        {
            family.insert(*id);
        }
        family.remove(&self.process.id());
        family
    }

    /// KiB of its own memory, open files, and processes.
    pub(super) fn footprint(&self) -> [u64; 3] {
        let files = fs::read_dir(format!("/proc/{}/fd", self.process.id())).unwrap().count();
        [status(self.process.id(), "RssAnon:").unwrap(), files as u64, self.family().len() as u64]
    }
}

pub(super) fn processes() -> impl Iterator<Item = u32> {
    fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// Empty for a process that has ended.
pub(super) fn part(id: u32, name: &str) -> String {
    String::from_utf8_lossy(&fs::read(format!("/proc/{id}/{name}")).unwrap_or_default()).into_owned()
}

fn status(id: u32, key: &str) -> Option<u64> {
    part(id, "status")
        .lines()
        .find_map(|line| line.strip_prefix(key)?.split_whitespace().next()?.parse().ok())
}
