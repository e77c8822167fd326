//! Seeded turns across chats and workspaces, during which the host, the engine or a server is killed.
//!
//! `scripts/soak` runs the long form. The seed fixes what is done, though not which instruction a kill hits.

mod host;
mod undoing;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use fastrand::Rng;
use levpro_runtime::{ChatId, ModelChoice};
use levpro_tests::{Reply, python, setting, test_cache};
use serde_json::{Value, json};

use self::host::{Host, part, processes};
use crate::support::{Stage, eventually, read};

const TEST: &str = "soak::nothing_is_lost_or_left_behind_with_a_real_model";
const AGENT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/agents/agent.py");
const PATIENCE: Duration = Duration::from_secs(120);
const REPLY: &str = "One two three four five six seven eight.";
const FILE: &str = "notes.txt";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Work {
    Talk,
    /// A reply that never ends, so that the kill cuts it.
    Stall,
    Write,
    Shell,
    Grep,
    Agent,
    /// On real weights, since a scripted model has no engine.
    Engine,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Victim {
    Host,
    Engine,
    /// Or an agent.
    Server,
}

struct Chat {
    id: ChatId,
    project: Option<PathBuf>,
    /// Each with how its turn ended, if the host lived to say so.
    accepted: Vec<(String, Work, Option<Value>)>,
}

struct Soak {
    stage: Stage,
    random: Rng,
    host: Host,
    projects: Vec<PathBuf>,
    chats: Vec<Chat>,
    /// How long each kind of work last took, so that kills fall all over it.
    durations: BTreeMap<Work, Duration>,
    kills: BTreeMap<Victim, u64>,
}

#[test]
fn nothing_is_lost_or_left_behind_with_a_real_model() {
    if host::serve_if_asked() {
        return;
    }
    let (turns, mut soak) = (setting("LEVPRO_SOAK_TURNS", 50), Soak::new());
    // The last host lives long, so that a leak in it would show.
    let calm = turns - turns * setting("LEVPRO_SOAK_CALM_PERCENT", 30).clamp(10, 90) / 100;
    let mut footprints = Vec::new();
    for number in 0..turns {
        let (work, victim) = soak.draw(number < calm);
        soak.turn(number, work, victim);
        footprints.extend((number >= calm).then(|| soak.host.footprint()));
    }
    let kills: u64 = soak.kills.values().sum();
    let (_, warm) = footprints.split_at(footprints.len() / 3);
    let peak =
        |part: &[[u64; 3]]| [0, 1, 2].map(|at| part.iter().map(|footprint| footprint[at]).max().unwrap());
    let (early, late) = (peak(&warm[..warm.len() / 2]), peak(&warm[warm.len() / 2..]));
    println!(
        "{turns} turns, {kills} kills {:?}; [KiB, files, processes] {early:?}, then {late:?}",
        soak.kills
    );

    soak.kill_host();
    let cut = soak.chats.iter().map(|chat| soak.check(chat)).sum::<usize>();
    println!("{} chats whole, with {cut} cut replies kept and marked", soak.chats.len());
    assert!(kills >= calm / 4, "the soak was too gentle");
    // A short run has not yet seen every server start, and its few kills may all come too early to cut a reply.
    if turns >= 500 {
        assert!(cut > 0);
        assert!(late[0] <= early[0] * 11 / 10 && late[1] <= early[1] + 8 && late[2] <= early[2] + 4);
    }
}

impl Soak {
    fn new() -> Self {
        let stage = Stage::new();
        let projects = ["a", "b", "c"].map(|name| stage.folder(name, &[(FILE, &content(0))])).into();
        let heard = stage.folder("agent", &[]);
        assert_eq!(
            stage.levpro(&["agents", "add", "bot", "--", &python(), AGENT, heard.to_str().unwrap()]).status,
            0
        );
        let (random, host) = (Rng::with_seed(setting("LEVPRO_SEED", 1)), Host::start(&stage, TEST));
        Self {
            stage,
            random,
            host,
            projects,
            chats: Vec::new(),
            durations: BTreeMap::new(),
            kills: BTreeMap::new(),
        }
    }

    fn draw(&mut self, may_kill_host: bool) -> (Work, Option<Victim>) {
        let work = match self.random.u8(..20) {
            0..2 if may_kill_host => return (Work::Stall, Some(Victim::Host)),
            0..5 => Work::Talk,
            5..12 => Work::Write,
            12..15 => Work::Shell,
            15..17 => Work::Grep,
            17..19 => Work::Agent,
            _ => Work::Engine,
        };
        let victim = match self.random.u8(..10) {
            0..5 if work == Work::Engine => Some(Victim::Engine),
            0..2 if may_kill_host => Some(Victim::Host),
            2..4 => Some(Victim::Server),
            _ => None,
        };
        (work, victim)
    }

    fn turn(&mut self, number: u64, work: Work, victim: Option<Victim>) {
        let chat = self.choose_chat(work);
        let file = self.chats[chat].project.as_ref().map(|project| project.join(FILE));
        let before = file.as_ref().map(read);
        let text = self.begin(number, work, chat);

        let usual = if work == Work::Stall {
            Duration::from_secs(1)
        } else {
            *self.durations.get(&work).unwrap_or(&Duration::from_millis(300))
        };
        let (began, mut kill) =
            (Instant::now(), victim.map(|victim| (victim, usual.mul_f32(self.random.f32()))));
        let (mut is_accepted, mut ending, mut has_died) = (false, None, false);
        while ending.is_none() {
            match self
                .host
                .said
                .recv_timeout(kill.map_or(PATIENCE, |(_, at)| at.saturating_sub(began.elapsed())))
            {
                Ok(said) if said["accepted"] == true => is_accepted = true,
                Ok(said) => {
                    ending = Some(said.get("done").unwrap_or_else(|| panic!("turn {number}: {said}")).clone())
                }
                Err(RecvTimeoutError::Timeout) => has_died |= self.kill(kill.take().expect("a turn hangs").0),
                Err(RecvTimeoutError::Disconnected) if has_died => break,
                Err(RecvTimeoutError::Disconnected) => panic!("the host died by itself in turn {number}"),
            }
        }
        if has_died {
            self.host = Host::start(&self.stage, TEST);
        } else if victim.is_none() {
            assert!(
                ending == Some("stop".into()) || (work == Work::Engine && ending == Some("length".into())),
                "turn {number}, {work:?}: {ending:?}"
            );
            self.durations.insert(work, began.elapsed());
        }
        if let (Some(now), Some(before)) = (file.map(read), before) {
            let is_new = now == content(number);
            assert!(is_new || now == before, "turn {number} tore the file");
            assert!(is_new || work != Work::Write || victim.is_some(), "turn {number} did not write");
        }
        self.chats[chat].accepted.extend(is_accepted.then_some((text, work, ending)));
    }

    /// One of the latest few, or a new one. The real model gets a new one, as it reads slowly.
    fn choose_chat(&mut self, work: Work) -> usize {
        if work == Work::Engine || self.chats.is_empty() || self.random.u8(..10) == 0 {
            let drawn = self.projects.get(self.random.usize(..4)).cloned();
            let project = if work == Work::Engine { None } else { drawn };
            self.chats.push(Chat { id: ChatId::random(), project, accepted: Vec::new() });
            return self.chats.len() - 1;
        }
        self.random.usize(self.chats.len().saturating_sub(6)..self.chats.len())
    }

    /// Returns the message.
    fn begin(&mut self, number: u64, work: Work, chat: usize) -> String {
        let (model, mut text) = (&self.host.model, format!("Hello, this is message {number}."));
        let mut choice =
            ModelChoice::Endpoint { url: model.url().to_owned(), model: Some("scripted".to_owned()) };
        model.clear_replies();
        match work {
            Work::Talk => {}
            Work::Stall => _ = model.reply(Reply::text(REPLY).held_until(&Default::default())),
            Work::Write => {
                _ = model.reply(Reply::call("mcp_filesystem_read_text_file", json!({ "path": FILE }))).reply(
                    Reply::call(
                        "mcp_filesystem_write_file",
                        json!({ "path": FILE, "content": content(number) }),
                    ),
                )
            }
            Work::Shell => {
                _ = model.route("code-sandbox").reply(Reply::call(
                    "mcp_code-sandbox_execute",
                    json!({ "code": "sleep 0.05", "language": "shell" }),
                ))
            }
            Work::Grep => {
                _ = model.route("code").reply(Reply::call("mcp_code_grep", json!({ "pattern": "absent" })))
            }
            Work::Agent => text += &format!("\n{}", json!([["say", REPLY]])),
            Work::Engine => {
                choice = ModelChoice::Local(
                    test_cache("home/models/SmolLM2-135M-Instruct-Q8_0.gguf").display().to_string(),
                )
            }
        }
        model.reply(Reply::text(REPLY));
        let Chat { id, project, .. } = &self.chats[chat];
        self.host.order(json!({ "chat": id, "project": project, "text": text, "model": choice, "agent": (work == Work::Agent).then_some("bot") }));
        text
    }

    /// Returns whether the host is dead. Only a kill that found its victim counts.
    fn kill(&mut self, victim: Victim) -> bool {
        let signs: &[&str] = match victim {
            Victim::Host => &[],
            Victim::Engine => &["\0worker\0"],
            Victim::Server => &["\0mcp\0", "agent.py\0"],
        };
        let found: Vec<_> = self
            .host
            .family()
            .into_iter()
            .filter(|id| signs.iter().any(|sign| part(*id, "cmdline").contains(sign)))
            .collect();
        match self.random.choice(found) {
            Some(id) => {
                let kill =
                    std::process::Command::new("/bin/sh").args(["-c", &format!("kill -KILL {id}")]).output();
                *self.kills.entry(victim).or_default() += u64::from(kill.unwrap().status.success());
                eventually(|| part(id, "cmdline").is_empty());
            }
            None if victim == Victim::Host => {
                self.kill_host();
                *self.kills.entry(victim).or_default() += 1;
            }
            None => {}
        }
        victim == Victim::Host
    }

    /// Its family is known by descent and, for those that were born since, by the home folder.
    fn kill_host(&mut self) {
        let (family, home) = (self.host.family(), self.stage.home.to_str().unwrap());
        self.host.process.kill().and_then(|()| self.host.process.wait()).unwrap();
        let is_left = |id: &u32| {
            let line = part(*id, "cmdline");
            !line.is_empty()
                && (family.contains(id) || line.contains(home) || part(*id, "environ").contains(home))
        };
        eventually(|| !processes().any(|id| is_left(&id)));
        for project in &self.projects {
            let names: BTreeSet<_> = fs::read_dir(project)
                .unwrap()
                .map(|entry| entry.unwrap().file_name())
                .filter(|name| name != ".sandbox")
                .collect();
            assert_eq!(names, [FILE.into()].into());
        }
    }

    /// Returns how many of its replies were cut by a kill, and kept.
    fn check(&self, chat: &Chat) -> usize {
        let exported = self.stage.levpro(&["chats", "export", chat.id.as_str(), "--json"]);
        let stored: Value = exported.out.parse().unwrap_or_default();
        // A message may have been stored just before the kill, without the host having said so.
        let mut turns = stored["chat"]["turns"].as_array().into_iter().flatten();
        let is_cut = |(text, work, ending): &&(String, Work, Option<Value>)| {
            let turn = turns
                .find(|turn| turn["message"]["text"] == **text)
                .unwrap_or_else(|| panic!("{text:?} is lost: {exported:?}"));
            let reply: String = turn["entries"]
                .as_array()
                .unwrap()
                .iter()
                .filter_map(|entry| entry["text"].as_str())
                .collect();
            let reason = &turn["outcome"]["reason"];
            assert!(ending.as_ref().is_none_or(|ending| ending == reason), "{turn}");
            assert!(
                *work == Work::Engine || (REPLY.starts_with(&reply) && (reason != "stop" || reply == REPLY)),
                "{turn}"
            );
            assert!(*work != Work::Stall || reason.is_null(), "{turn}");
            reason.is_null() && !reply.is_empty()
        };
        chat.accepted.iter().filter(is_cut).count()
    }
}

/// Long enough that writing it takes several steps.
fn content(number: u64) -> String {
    format!("Written in turn {number}.\n").repeat(500)
}
