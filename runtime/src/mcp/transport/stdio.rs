//! Servers that run as child processes, and the environment that they get.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use levpro_catalog::{
    Environment, ServerEntry, find_program, is_built_in, is_secret_name, usual_variable_name,
};
use levpro_workspace::process::spawn_bound;
use rmcp::service::ClientInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::process::Command;

use super::{ConnectionError, Connector, Handshake, Link, MAX_MESSAGE_BYTES, Target, login_shell};

/// Keys that are meant for the host alone.
const HOST_SECRETS: [&str; 2] = ["LEVPRO_API_KEY", "HF_TOKEN"];

/// How much of the user's environment a program gets beside its entry's own.
#[derive(Clone, Copy)]
pub(crate) enum Inherit {
    /// For a server that an agent will start, in an environment of its own.
    OnlyPath,
    /// The user's other keys are none of a server's business, unless its entry names them.
    AllButKeys,
    /// Agents find their logins there.
    Everything,
}

impl Inherit {
    fn includes(self, name: &str) -> bool {
        match self {
            Self::OnlyPath => name == "PATH",
            Self::AllButKeys => !is_secret_name(name),
            Self::Everything => !HOST_SECRETS.contains(&name),
        }
    }
}

impl Connector {
    /// `initialize` comes first: old servers exit or fall silent at anything else, and new ones refuse it in words.
    pub(super) async fn connect_stdio(&self, target: &Target<'_>) -> Result<Link, ConnectionError> {
        let mut refusal = None;
        for handshake in self.handshakes(target, &[Handshake::Initialize, Handshake::Discover]) {
            let mut process =
                spawn_bound(self.command(target)?).map_err(|error| unrunnable(&target.entry, error))?;
            let (Some(stdin), Some(stdout), Some(stderr)) =
                (process.stdin.take(), process.stdout.take(), process.stderr.take())
            else {
                return Err(ConnectionError::new("Its standard streams could not be opened."));
            };
            tokio::spawn(target.log.clone().drain(stderr, target.secrets.clone()));
            let transport =
                AsyncRwTransport::new_client(stdout, stdin).with_max_line_length(MAX_MESSAGE_BYTES);
            match self.greet(target, handshake, transport).await.map_err(|error| *error) {
                Ok(link) => return Ok(Link { process: Some(process), ..link }),
                Err(error @ ClientInitializeError::JsonRpcError(_)) => refusal = refusal.or(Some(error)),
                Err(error) if handshake == Handshake::Discover => refusal = refusal.or(Some(error)),
                Err(error) => return Err(error.into()),
            }
        }
        Err(refusal.map_or_else(|| ConnectionError::new("It refused to begin."), ConnectionError::from))
    }

    fn command(&self, target: &Target) -> Result<Command, ConnectionError> {
        let entry = &target.entry;
        let mut command = Command::new(
            entry.command.as_ref().ok_or(ConnectionError::new("It has no command and no URL."))?,
        );
        if is_built_in(target.id) {
            HOST_SECRETS.iter().fold(&mut command, Command::env_remove).envs(&self.overlay);
        } else {
            command.env_clear();
        }
        entry.cwd.iter().fold(&mut command, Command::current_dir).args(&entry.args).envs(&entry.env);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(command)
    }

    /// An added server's or an agent's entry with its whole environment and its program's path, and the secrets in it.
    ///
    /// A desktop launcher gives neither the PATH nor the variables of the user's shell, so the shell is asked.
    pub(crate) async fn complete(
        &self,
        entry: &ServerEntry,
        inherit: Inherit,
    ) -> Result<(ServerEntry, Vec<String>), ConnectionError> {
        let unicode =
            env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let own: Environment = unicode.chain(self.overlay.clone()).map(with_usual_case).collect();
        let is_in_terminal =
            own.get("TERM").is_some_and(|term| !["", "dumb", "linux"].contains(&term.as_str()));
        if let Ok(completed) = self.complete_in(entry, inherit, &own)
            && (is_in_terminal || entry.command.is_none())
        {
            return Ok(completed);
        }
        let login = self.login_environment.get_or_init(|| login_shell::environment(&own)).await;
        let folders =
            |known: &Environment| Vec::from_iter(known.get("PATH").into_iter().flat_map(env::split_paths));
        // What only this process has, such as an active venv, was put there on purpose.
        let (of_login, mut only_own) = (folders(login), folders(&own));
        only_own.retain(|folder| !of_login.contains(folder));
        let path = joined(only_own.into_iter().chain(of_login));
        self.complete_in(
            entry,
            inherit,
            &login.clone().into_iter().chain(own).chain([("PATH".to_owned(), path)]).collect(),
        )
    }

    fn complete_in(
        &self,
        entry: &ServerEntry,
        inherit: Inherit,
        known: &Environment,
    ) -> Result<(ServerEntry, Vec<String>), ConnectionError> {
        let (mut entry, secrets) = entry.expanded(known)?;
        let Some(program) = entry.command.clone() else { return Ok((entry, secrets)) };
        let inherited = known.clone().into_iter().filter(|(name, _)| inherit.includes(name));
        entry.env = inherited.chain(entry.env.into_iter().map(with_usual_case)).collect();
        // Never the folder that the host happens to be in, where `npx` would run a stranger's node_modules.
        let home = known.get("HOME").map(PathBuf::from).or_else(dirs::home_dir).filter(|home| home.is_dir());
        let folder =
            home.unwrap_or(self.data.root().to_owned()).join(entry.cwd.as_deref().unwrap_or_default());
        if !folder.is_dir() {
            return Err(ConnectionError::new(format!(
                "Its folder {} does not exist. Edit the server.",
                folder.display()
            )));
        }

        let portable_node = self.data.portable_node_programs();
        let listed = entry.env.get("PATH").into_iter().flat_map(env::split_paths);
        // An `npx` that is given by its path still looks for `node` on PATH.
        let beside = Path::new(&program).parent().filter(|folder| folder.is_absolute()).map(Path::to_owned);
        let path = joined(beside.into_iter().chain(listed).chain([portable_node]));
        let found = find_program(&program, path.clone().into(), &folder);
        let found = found.ok_or_else(|| unrunnable(&entry, "it was not found"))?;
        entry.command = Some(found.to_string_lossy().into_owned());
        entry.cwd = Some(folder.to_string_lossy().into_owned());
        entry.env.insert("PATH".to_owned(), path);
        Ok((entry, secrets))
    }
}

fn with_usual_case((name, value): (String, String)) -> (String, String) {
    (usual_variable_name(name), value)
}

fn joined(folders: impl Iterator<Item = PathBuf>) -> String {
    let mut seen = std::collections::HashSet::new();
    let folders = folders.filter(|folder| seen.insert(folder.clone()) && env::join_paths([folder]).is_ok());
    env::join_paths(folders).unwrap_or_default().to_string_lossy().into_owned()
}

fn unrunnable(entry: &ServerEntry, cause: impl std::fmt::Display) -> ConnectionError {
    let program = entry.command.as_deref().unwrap_or_default();
    let remedy = match program {
        "npx" | "node" | "npm" => "Install Node.js",
        "uvx" | "uv" => "Install uv",
        _ => "Install it",
    };
    ConnectionError::new(format!("`{program}` cannot be run ({cause}). {remedy}, or correct the command."))
}
