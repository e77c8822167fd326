//! What every tool call passes. Deciding is pure: callers gather the facts.

use std::path::Path;

use levpro_catalog::ServerEntry;
use levpro_workspace::Workspace;
use serde_json::{Map, Value};

use crate::{ApprovalReason, Mode};

/// What a call would do, as its tool declares it.
#[derive(Default)]
pub(crate) struct Effects {
    pub(crate) only_reads: bool,
    /// The paths in the workspace that it would write, as far as they are known beforehand.
    pub(crate) writes: Vec<String>,
    /// A line for each file that a pattern or a program would change.
    pub(crate) batch: Vec<String>,
    /// Some of those are files that the user has not pointed to.
    pub(crate) is_beyond_subject: bool,
    /// The command that it runs, if that would do the same another time.
    pub(crate) command: Option<String>,
    /// It runs a command with the network on.
    pub(crate) wants_network: bool,
    /// It installs this package, which is not well known and which the user has not named.
    pub(crate) unknown_package: Option<String>,
    /// Its arguments leave this machine.
    pub(crate) sends_data_out: bool,
    /// It requests this address, which neither the user nor the web gave.
    pub(crate) unknown_address: Option<String>,
    /// It connects to this address, which is on this machine or its own network.
    pub(crate) private_address: Option<String>,
    /// It changes nothing, and sends only what the user or the web gave.
    pub(crate) is_vouched_for: bool,
    /// How long it takes, if that is long.
    pub(crate) minutes: Option<u64>,
    pub(crate) is_jailed: bool,
    /// The undo journal records all that it changes.
    pub(crate) is_journaled: bool,
    /// The user has already agreed to it: it is a command that they listed, or the rest of a call that ran.
    pub(crate) is_agreed: bool,
}

/// A pattern or a program may change this many files unasked.
const MAX_UNASKED_FILES: usize = 20;

#[derive(Clone)]
pub(crate) struct Facts<'a> {
    pub(crate) entry: &'a ServerEntry,
    pub(crate) tool: &'a str,
    pub(crate) effects: &'a Effects,
    pub(crate) mode: Mode,
    /// The user switched this tool off.
    pub(crate) switched_off: bool,
    /// The user allowed this server always.
    pub(crate) granted: bool,
    /// The user allowed this server for this run.
    pub(crate) allowed: bool,
    /// The chat holds text from the web.
    pub(crate) has_read_web: bool,
    /// Those of the written files that programs obey by themselves.
    pub(crate) protected_path: Option<String>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Verdict {
    Run,
    Ask(ApprovalReason),
    Refuse(Refusal),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Refusal {
    NotAllowed,
    NotReadOnly,
}

pub(crate) fn decide(facts: Facts) -> Verdict {
    let Facts { entry, tool, effects, mode, switched_off, granted, allowed, has_read_web, protected_path } =
        facts;
    if switched_off || !is_allowed(entry, tool) {
        Verdict::Refuse(Refusal::NotAllowed)
    } else if !allowed && let Some(minutes) = effects.minutes {
        Verdict::Ask(ApprovalReason::LongJob(minutes))
    } else if effects.only_reads {
        if has_read_web && effects.sends_data_out {
            Verdict::Ask(ApprovalReason::AfterWeb)
        } else {
            Verdict::Run
        }
    } else if mode == Mode::Planner {
        Verdict::Refuse(Refusal::NotReadOnly)
    } else if let Some(address) = &effects.private_address {
        Verdict::Ask(ApprovalReason::PrivateAddress(address.clone()))
    } else if let Some(address) = &effects.unknown_address {
        Verdict::Ask(ApprovalReason::UnknownAddress(address.clone()))
    } else if let Some(file) = protected_path {
        Verdict::Ask(ApprovalReason::ProtectedPath(file))
    } else if effects.wants_network {
        Verdict::Ask(ApprovalReason::Network)
    } else if !allowed && let Some(package) = &effects.unknown_package {
        Verdict::Ask(ApprovalReason::UnknownPackage(package.clone()))
    } else if effects.is_beyond_subject {
        Verdict::Ask(ApprovalReason::UnnamedFiles(effects.batch.clone()))
    } else if effects.batch.len() > MAX_UNASKED_FILES && !allowed {
        Verdict::Ask(ApprovalReason::ManyFiles(effects.batch.clone()))
    } else if has_read_web && !effects.is_vouched_for {
        Verdict::Ask(ApprovalReason::AfterWeb)
    } else if !entry.requires_approval || granted || allowed || effects.is_agreed {
        Verdict::Run
    } else if let Some(command) = &effects.command {
        Verdict::Ask(ApprovalReason::Command(command.clone()))
    } else {
        Verdict::Ask(ApprovalReason::Server)
    }
}

/// Of something that an agent asks leave to do, or asks us to do.
pub(crate) struct AgentFacts {
    pub(crate) only_reads: bool,
    /// The agent is in a read-only mode.
    pub(crate) must_only_read: bool,
    pub(crate) granted: bool,
    pub(crate) protected_path: Option<String>,
}

/// Reading is no pass here: an agent asks to read only what lies beyond its own rules.
pub(crate) fn decide_for_agent(
    AgentFacts { only_reads, must_only_read, granted, protected_path }: AgentFacts,
) -> Verdict {
    if must_only_read && !only_reads {
        Verdict::Refuse(Refusal::NotReadOnly)
    } else if !only_reads && let Some(file) = protected_path {
        Verdict::Ask(ApprovalReason::ProtectedPath(file))
    } else if granted {
        Verdict::Run
    } else {
        Verdict::Ask(ApprovalReason::Agent)
    }
}

/// A tool that would be refused is not offered either.
pub(crate) fn may_offer(entry: &ServerEntry, tool: &str, mode: Mode) -> bool {
    is_allowed(entry, tool) && (mode != Mode::Planner || is_read_only(entry, tool))
}

fn is_allowed(entry: &ServerEntry, tool: &str) -> bool {
    entry.allowed_tools.as_ref().is_none_or(|allowed| allowed.iter().any(|name| name == tool))
}

/// Only our catalog can say so. A server's own hint grants nothing.
pub(crate) fn is_read_only(entry: &ServerEntry, tool: &str) -> bool {
    entry.readonly_tools.iter().any(|name| name == tool)
}

/// The files that a project's instructions are read from, by precedence.
pub(crate) const INSTRUCTION_FILES: [&str; 2] = ["instructions.md", "AGENTS.md"];

#[rustfmt::skip]
const OBEYED_NAMES: &[&str] = &[
    ".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases",
    ".zshrc", ".zshenv", ".zprofile", ".zlogin", ".zlogout", ".cshrc", ".tcshrc", ".kshrc", ".login",
    ".xprofile", ".xinitrc", "config.fish", "profile.ps1", "Microsoft.PowerShell_profile.ps1",
    ".ssh", ".gitconfig", ".envrc", ".husky", ".githooks", ".pre-commit-config.yaml", ".hg", ".npmrc", ".yarnrc", ".yarnrc.yml",
    ".vscode", ".zed", ".devcontainer", ".devcontainer.json", ".gitlab-ci.yml", ".mcp.json",
    ".cursor", ".cursorrules", ".claude", ".claude.json", "CLAUDE.md", "CLAUDE.local.md", ".agents", "AGENTS.override.md", ".codex",
    ".gemini", "GEMINI.md", ".opencode", "opencode.json", "opencode.jsonc",
    // Python runs the `.pth` files in these at every start.
    "site-packages", "dist-packages",
];
/// Folders in which only some names are obeyed. A move to the folder's own path could bring those along.
const OBEYED_WITHIN: [(&str, &[&str]); 3] = [
    (".config", &["fish", "autostart", "systemd", "environment.d", "git", "opencode"]),
    (".github", &["workflows", "actions", "copilot-instructions.md"]),
    (".cargo", &["config", "config.toml"]),
];

/// The file that `path` is or leads to, if programs obey it.
pub(crate) fn protected_path(workspace: &Workspace, path: &str) -> Option<String> {
    let target = workspace.resolve(path).ok();
    let holds_instructions = |target: &Path| {
        INSTRUCTION_FILES.iter().any(|name| workspace.resolve(name).is_ok_and(|file| file == target))
    };
    let leads_to_one = target
        .as_ref()
        .is_some_and(|target| is_obeyed(&workspace.root().join(target)) || holds_instructions(target));
    (leads_to_one || is_obeyed(Path::new(path)))
        .then(|| target.map_or(path.to_owned(), |target| target.display().to_string()))
}

/// Whether programs run or obey what stands at this path without being asked to.
fn is_obeyed(path: &Path) -> bool {
    // macOS and Windows ignore letter case, and Windows also trailing dots and spaces.
    let names: Vec<String> =
        path.iter().map(|name| name.to_string_lossy().trim_end_matches(['.', ' ']).to_lowercase()).collect();
    let among = |list: &[&str], name: &str| list.iter().any(|listed| listed.eq_ignore_ascii_case(name));
    names.iter().any(|name| among(OBEYED_NAMES, name) || among(&INSTRUCTION_FILES, name))
        || OBEYED_WITHIN.iter().any(|(folder, obeyed)| {
            names.last().is_some_and(|name| name == folder)
                || names.windows(2).any(|pair| pair[0] == *folder && among(obeyed, &pair[1]))
        })
}

/// The paths in a call, in every spelling that the bundled servers and agents use: `Path`, `["a.txt"]`.
pub(crate) fn paths_among(arguments: &Map<String, Value>) -> impl Iterator<Item = &str> {
    arguments
        .iter()
        .filter(|(key, _)| is_path_key(key))
        .filter_map(|(_, value)| std::iter::successors(Some(value), |value| value.get(0)).last()?.as_str())
}

pub(crate) fn is_path_key(key: &str) -> bool {
    ["path", "filepath", "source", "destination"].contains(&key.replace('_', "").to_lowercase().as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(tool: &str, mode: Mode, approval: bool, granted: bool, protected: Option<&str>) -> Verdict {
        let entry = ServerEntry {
            allowed_tools: Some(vec!["read".into(), "write".into()]),
            readonly_tools: vec!["read".into(), "hidden".into()],
            requires_approval: approval,
            ..ServerEntry::default()
        };
        decide(Facts {
            has_read_web: false,
            entry: &entry,
            tool,
            effects: &Effects { only_reads: is_read_only(&entry, tool), ..Effects::default() },
            mode,
            switched_off: false,
            granted,
            allowed: false,
            protected_path: protected.map(str::to_owned),
        })
    }

    #[test]
    fn refusal_comes_before_every_way_to_run() {
        assert_eq!(
            verdict("hidden", Mode::Assistant, false, true, None),
            Verdict::Refuse(Refusal::NotAllowed)
        );
        assert_eq!(verdict("write", Mode::Planner, false, true, None), Verdict::Refuse(Refusal::NotReadOnly));
    }

    #[test]
    fn a_call_runs_if_trusted_read_only_or_granted_and_asks_otherwise() {
        assert_eq!(verdict("write", Mode::Assistant, false, false, None), Verdict::Run);
        assert_eq!(verdict("read", Mode::Planner, true, false, None), Verdict::Run);
        assert_eq!(verdict("write", Mode::Assistant, true, true, None), Verdict::Run);
        assert_eq!(
            verdict("write", Mode::Assistant, true, false, None),
            Verdict::Ask(ApprovalReason::Server)
        );
    }

    #[test]
    fn an_protected_path_asks_whatever_was_granted() {
        let asks = Verdict::Ask(ApprovalReason::ProtectedPath(".envrc".into()));
        assert_eq!(verdict("write", Mode::Assistant, false, true, Some(".envrc")), asks);
    }

    #[test]
    fn protected_paths_are_known_at_any_depth_and_in_any_case() {
        let obeyed = "\
            .bashrc a/.VSCode/tasks.json agents.MD .envrc. .config/fish/conf.d/x.fish .claude/settings.json .agents/skills/a \
            .codex/config.toml .gemini/x .opencode/x opencode.json sub/CLAUDE.md GEMINI.md .cursorrules .github \
            .github/workflows/ci.yml .githooks/pre-push .pre-commit-config.yaml .devcontainer/x .cargo/config.toml .npmrc \
            .hg/hgrc .config/git/config env/lib/python3.11/site-packages/a.pth";
        for path in obeyed.split_whitespace() {
            assert!(is_obeyed(Path::new(path)), "{path}");
        }
        for path in [
            "notes.md",
            "my.bashrc",
            "fish/recipes.md",
            "docs/instructions.md.bak",
            ".config/app.toml",
            "model.pth",
            ".github/FUNDING.yml",
            "workflows/a",
        ] {
            assert!(!is_obeyed(Path::new(path)), "{path}");
        }
    }
}
