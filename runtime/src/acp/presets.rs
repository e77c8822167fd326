//! The agents that the host knows how to start: the presets, and those that the user added.

use std::collections::BTreeMap;

use levpro_catalog::ServerEntry;
use serde::{Deserialize, Serialize};

use crate::digest::digest;

struct Preset {
    name: &'static str,
    title: &'static str,
    /// The names under which it is installed, the most telling first.
    programs: &'static [&'static str],
    start: Start,
    login: &'static str,
}

enum Start {
    With(&'static str),
    /// The program has no ACP of its own, and this npm package speaks for it.
    Through(&'static str),
}

const CURSOR: &str = "cursor";
const GEMINI: &str = "gemini";

#[rustfmt::skip]
const PRESETS: [Preset; 6] = [
    Preset { name: CURSOR, title: "Cursor", programs: &["cursor-agent", "agent"], start: Start::With("acp"), login: "agent login" },
    Preset { name: GEMINI, title: "Gemini CLI", programs: &["gemini"], start: Start::With("--acp"), login: "gemini" },
    Preset { name: "claude", title: "Claude Code", programs: &["claude"], start: Start::Through("@agentclientprotocol/claude-agent-acp"), login: "claude /login" },
    Preset { name: "codex", title: "Codex", programs: &["codex"], start: Start::Through("@agentclientprotocol/codex-acp"), login: "codex login" },
    Preset { name: "opencode", title: "opencode", programs: &["opencode"], start: Start::With("acp"), login: "opencode auth login" },
    Preset { name: "goose", title: "Goose", programs: &["goose"], start: Start::With("acp"), login: "goose configure" },
];

/// As app-settings.json holds it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct AddedAgent {
    pub(crate) command: String,
    pub(crate) args: Vec<String>,
    pub(crate) env: BTreeMap<String, String>,
}

#[derive(Clone)]
pub(crate) struct KnownAgent {
    pub(crate) name: String,
    pub(crate) title: String,
    pub(crate) is_added: bool,
    /// The first that is installed is taken.
    pub(crate) ways: Vec<Way>,
    login: Option<&'static str>,
}

#[derive(Clone)]
pub(crate) struct Way {
    /// The command that must be found.
    pub(crate) program: ServerEntry,
    /// What is run in its place, if anything.
    pub(crate) adapter: Option<ServerEntry>,
}

impl KnownAgent {
    /// An added agent replaces the command of a preset with its name.
    pub(crate) fn all(added: &BTreeMap<String, AddedAgent>) -> Vec<Self> {
        let mut agents = Vec::from(PRESETS.map(Self::of_preset));
        for (name, AddedAgent { command, args, env }) in added {
            let program = ServerEntry { args: args.clone(), env: env.clone(), ..running(command, []) };
            let ways = vec![Way { program, adapter: None }];
            match agents.iter_mut().find(|agent| agent.name == *name) {
                Some(preset) => (preset.ways, preset.is_added) = (ways, true),
                None => agents.push(Self {
                    name: name.clone(),
                    title: name.clone(),
                    is_added: true,
                    ways,
                    login: None,
                }),
            }
        }
        agents
    }

    fn of_preset(Preset { name, title, programs, start, login }: Preset) -> Self {
        let way = |program: &&str| match start {
            Start::With(argument) => Way { program: running(program, [argument]), adapter: None },
            Start::Through(package) => {
                Way { program: running(program, []), adapter: Some(running("npx", ["-y", package])) }
            }
        };
        let ways = programs.iter().map(way).collect();
        Self { name: name.to_owned(), title: title.to_owned(), is_added: false, ways, login: Some(login) }
    }

    pub(crate) fn command_line(&self) -> String {
        self.ways.last().map(|way| way.adapter.as_ref().unwrap_or(&way.program).target()).unwrap_or_default()
    }

    /// Changes with the command, so that a grant lapses.
    pub(crate) fn fingerprint(&self) -> String {
        if self.is_added { digest(["agent", &self.command_line()]) } else { "preset".to_owned() }
    }

    /// Cursor has a command that tells its login, and one choice of model for all its processes.
    pub(super) fn is_cursor(&self) -> bool {
        self.name == CURSOR
    }

    /// Gemini CLI misreads our answer that a file does not exist, and then cannot create it.
    pub(super) fn may_read_through_us(&self) -> bool {
        let is_gemini =
            |word: &str| word.contains("gemini-cli") || word.rsplit(['/', '\\']).next() == Some(GEMINI);
        self.name != GEMINI && !self.command_line().split(' ').any(is_gemini)
    }

    pub(super) fn how_to_log_in(&self) -> String {
        self.login.map_or_else(
            || "Log in with its own command in a terminal".to_owned(),
            |command| format!("Run `{command}` in a terminal"),
        )
    }
}

fn running<const N: usize>(program: &str, arguments: [&str; N]) -> ServerEntry {
    let args = arguments.map(str::to_owned).into();
    ServerEntry { command: Some(program.to_owned()), args, ..ServerEntry::default() }
}
