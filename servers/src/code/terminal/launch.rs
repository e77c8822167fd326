//! From the arguments of `run_command` to a process in the jail.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use levpro_workspace::jail::{Jailed, toolchain};
use levpro_workspace::{EntryKind, Error, Workspace, platform};
use tempfile::TempDir;

use crate::arguments::{Arguments, missing};
use crate::environment;
use crate::server::ToolError;
use crate::wording::without_fence;

const DEFAULT_SECONDS: usize = 60 * 60;
const MAX_SECONDS: usize = 24 * 60 * 60;
/// On one line, so that bash numbers the command's lines from 1 in its errors.
const SCRIPT: &str = r#"eval "$1"; eval "$__command""#;

/// A folder for each named shell, in which its commands leave their state. We never read it.
#[derive(Default)]
pub(super) struct Shells(HashMap<String, TempDir>);

impl Shells {
    fn folder(&mut self, name: &str) -> std::io::Result<PathBuf> {
        if !self.0.contains_key(name) {
            self.0.insert(name.to_owned(), platform::private_scratch_folder("levpro-shell-")?);
        }
        Ok(self.0[name].path().to_owned())
    }
}

pub(super) struct Launch {
    pub(super) command: String,
    pub(super) time_limit: Duration,
    pub(super) network: bool,
    folder: Option<PathBuf>,
    shell: Option<String>,
}

impl Launch {
    pub(super) fn read(workspace: &Workspace, arguments: &Arguments) -> Result<Self, ToolError> {
        let command = arguments.filled_text("command")?.ok_or_else(|| missing("command"))?;
        let folder = match arguments.filled_text("cwd")? {
            Some(cwd) if workspace.info(&cwd)?.kind != EntryKind::Folder => {
                return Err(Error::NotFolder(cwd).into());
            }
            Some(cwd) => Some(workspace.root().join(workspace.resolve(&cwd)?)),
            None => None,
        };
        let seconds = arguments.count("timeout_s")?.unwrap_or(DEFAULT_SECONDS).min(MAX_SECONDS);
        Ok(Self {
            command: without_fence(&command).to_owned(),
            time_limit: Duration::from_secs(seconds as u64),
            network: arguments.flag("network")?,
            shell: arguments.filled_text("shell")?,
            folder,
        })
    }

    pub(super) fn spawn(&self, workspace: &Workspace, shells: &mut Shells) -> Result<Jailed, ToolError> {
        let mut policy = toolchain::command_policy(workspace, environment::private_folders(), self.network);
        let shell = platform::shell();
        if !shell.ends_with("bash") {
            if self.shell.is_some() {
                return Err(ToolError::Failed(
                    "Named shells need bash, which this system lacks. Leave out \"shell\".".into(),
                ));
            }
            policy.directory = self.folder.clone().unwrap_or(policy.directory);
            return Ok(policy.spawn(&shell, &[platform::SHELL_RUN, &self.command])?);
        }
        let state = self.shell.as_ref().map(|name| shells.folder(name)).transpose()?;
        policy.writable.extend(state.clone());
        let paths = [self.folder.clone(), state.map(|folder| folder.join("state"))];
        let words = ["-c", SCRIPT, "bash", include_str!("prelude.bash"), &self.command].map(OsString::from);
        let words: Vec<OsString> =
            words.into_iter().chain(paths.map(|path| path.unwrap_or_default().into())).collect();
        Ok(policy.spawn(&shell, &words)?)
    }

    /// Advice for the failures that the jail itself causes.
    pub(super) fn advice(&self, workspace: &Workspace, output: &str) -> Option<&'static str> {
        const OFFLINE: [&str; 9] = [
            "from versions: none",
            "name resolution",
            "Could not resolve",
            "Network is unreachable",
            "EAI_AGAIN",
            "ENOTFOUND",
            "getaddrinfo",
            "offline mode",
            "--offline",
        ];
        let mentions = |signs: &[&str]| signs.iter().any(|sign| output.contains(sign));
        if !self.network && mentions(&OFFLINE) {
            Some("The command had no network. If it needs it, run it again with network set to true.")
        } else if mentions(&[".git/"]) && mentions(&["Read-only file system"]) {
            Some("Commands can read .git but not change it. Ask the user to commit.")
        } else if mentions(&["command not found", "No module named"])
            && !self.command.contains(".venv")
            && workspace.info(".venv/bin").is_ok()
        {
            Some("The project has a Python environment. Run its programs as .venv/bin/NAME.")
        } else {
            None
        }
    }
}
