//! The servers that come with the app. They are data: see `built-in.json`.

use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Server, ServerEntry, ServerState};
use crate::packages::Package;
use crate::{DataFolder, Error, Result, find_node};

pub(super) const SOURCE: &str = include_str!("../../built-in.json");

/// The values that differ from one start of a server to the next.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    /// The absolute path of `levpro`.
    pub executable: &'a Path,
    pub workspace: &'a Path,
    pub sandbox: &'a Path,
    /// What the user has saved for [`Server::key`].
    pub key: Option<&'a str>,
}

#[derive(Deserialize)]
pub(crate) struct BuiltIn {
    #[serde(flatten)]
    pub(super) server: Server,
    pub(crate) package: Option<Package>,
    /// A whole value in braces, such as `{workspace}`, is a placeholder; see `fill`.
    entry: ServerEntry,
}

impl BuiltIn {
    pub(super) fn all() -> &'static [Self] {
        #[derive(Deserialize)]
        struct Source {
            servers: Vec<BuiltIn>,
        }
        static PARSED: LazyLock<Source> =
            LazyLock::new(|| serde_json::from_str(SOURCE).expect("built-in.json is part of the program"));
        &PARSED.servers
    }

    pub(crate) fn find(id: &str) -> Option<&'static Self> {
        Self::all().iter().find(|built_in| built_in.server.id == id)
    }

    pub(super) fn state(&self, folder: &DataFolder) -> ServerState {
        match &self.package {
            Some(package) if !package.is_installed(folder, &self.server.id) => ServerState::NotInstalled,
            _ => ServerState::Ready,
        }
    }

    pub(super) fn uses_sandbox(&self) -> bool {
        self.entry.args.iter().chain(self.entry.env.values()).any(|value| value == "{sandbox}")
    }

    pub(super) fn entry(&self, folder: &DataFolder, launch: &Launch) -> Result<ServerEntry> {
        let fill = |value: &str| self.fill(value, folder, launch);
        let mut entry = ServerEntry { args: Vec::new(), env: Default::default(), ..self.entry.clone() };
        if let Some(command) = &self.entry.command {
            entry.command = fill(command)?;
        }
        for argument in &self.entry.args {
            entry.args.extend(fill(argument)?);
            if argument == "{workspace}" {
                entry.workspace = Some(launch.workspace.to_owned());
            }
        }
        for (name, value) in &self.entry.env {
            entry.env.extend(fill(value)?.map(|value| (name.clone(), value)));
        }
        Ok(entry)
    }

    /// The workspace that `entry` was made for, if the host made it.
    pub(super) fn workspace_in<'a>(&self, entry: &'a ServerEntry) -> Option<&'a Path> {
        if !self.could_have_made(entry) {
            return None;
        }
        let position = self.entry.args.iter().position(|argument| argument == "{workspace}")?;
        entry.args.get(position).map(Path::new)
    }

    pub(super) fn requires_approval(&self) -> bool {
        self.entry.requires_approval
    }

    /// The value of a placeholder, or `None` to leave out what it stands in.
    fn fill(&self, value: &str, folder: &DataFolder, launch: &Launch) -> Result<Option<String>> {
        let path = match (value, &self.package) {
            ("{levpro}", _) => launch.executable.to_owned(),
            ("{workspace}", _) => launch.workspace.to_owned(),
            ("{sandbox}", _) => launch.sandbox.to_owned(),
            ("{home}", _) => folder.root().to_owned(),
            ("{journals}", _) => folder.journals(),
            ("{node}", _) => find_node(folder)?.path,
            ("{localPath}", Some(package)) => package.entry_point(folder, &self.server.id),
            ("{key}", _) => {
                return Ok(launch.key.map(str::trim).filter(|key| !key.is_empty()).map(Into::into));
            }
            _ => return Ok(Some(value.to_owned())),
        };
        path.into_os_string().into_string().map(Some).map_err(|path| Error::PathNotUnicode(path.into()))
    }

    /// Whether the host could have written `entry` for this server. People paste configurations
    /// that name another program "filesystem" or "context7", and those must not be lost.
    pub(super) fn could_have_made(&self, entry: &ServerEntry) -> bool {
        // Only the start is compared, because another release may pass other arguments.
        match &self.package {
            None if self.server.in_host => false,
            Some(package) => entry.args.first().is_some_and(|script| {
                Path::new(script)
                    .ends_with(Path::new(&self.server.id).join("npm").join(package.relative_entry_point()))
            }),
            None => {
                entry.url == self.entry.url && entry.args.iter().take(2).eq(self.entry.args.iter().take(2))
            }
        }
    }
}
