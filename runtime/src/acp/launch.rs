//! How an agent's program is run.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use levpro_catalog::ServerEntry;
use levpro_workspace::process::spawn_bound;
use serde_json::Value;
use tokio::io::AsyncReadExt;
use tokio::process::Command;

use super::KnownAgent;
use crate::process_log::ServerLog;

const PATIENCE: Duration = Duration::from_secs(30);
/// `npx` may first have to download the agent.
const PATIENCE_WITH_NPX: Duration = Duration::from_secs(180);

pub(crate) struct Launch {
    pub(crate) agent: KnownAgent,
    /// With its program's path and its whole environment.
    pub(crate) entry: ServerEntry,
    pub(crate) secrets: Vec<String>,
    /// Where it is to work.
    pub(crate) folder: PathBuf,
    pub(crate) log: ServerLog,
    /// The longest that it may say nothing.
    pub(crate) silence: Duration,
}

impl Launch {
    pub(super) fn command(&self) -> Command {
        let mut command = self.command_with(&self.entry.args);
        // In a project, `npx` would run whatever its node_modules holds under the agent's name.
        if !self.is_npx() {
            command.current_dir(&self.folder);
        }
        command
    }

    /// For each request that sets a session up.
    pub(super) fn patience(&self) -> Duration {
        (if self.is_npx() { PATIENCE_WITH_NPX } else { PATIENCE }).min(self.silence)
    }

    /// `None` if it does not say. Only Cursor has a command for that.
    pub(super) async fn is_logged_out(&self) -> Option<bool> {
        // A key in the environment is a login that the status need not count.
        if !self.agent.is_cursor() || self.entry.env.contains_key("CURSOR_API_KEY") {
            return None;
        }
        let mut command = self.command_with(self.entry.args.strip_suffix(&["acp".to_owned()])?);
        command
            .args(["status", "--format", "json"])
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let (mut process, mut output) = (spawn_bound(command).ok()?, Vec::new());
        process.stdout.take()?.take(1 << 16).read_to_end(&mut output).await.ok()?;
        let status: Value = serde_json::from_slice(&output).ok()?;
        let flag = ["isAuthenticated", "authenticated", "loggedIn"]
            .into_iter()
            .find_map(|key| status[key].as_bool());
        Some(flag.map_or(status["status"] == "unauthenticated", |is_logged_in| !is_logged_in))
    }

    fn is_npx(&self) -> bool {
        self.entry.command.as_deref().and_then(|path| Path::new(path).file_stem()) == Some("npx".as_ref())
    }

    fn command_with(&self, arguments: &[String]) -> Command {
        let ServerEntry { command: program, cwd, env, .. } = &self.entry;
        let mut command = Command::new(program.as_deref().unwrap_or_default());
        cwd.iter().fold(&mut command, Command::current_dir).args(arguments).env_clear().envs(env);
        command
    }
}
