//! Every server that the host knows: the built-in ones, then those that the user added.

use serde::de::IgnoredAny;

use super::manifest::{Manifest, candidate_ids};
use super::{BuiltIn, Launch, McpConfig, Origin, Server, ServerEntry, ServerState, ToolText, built_in};
use crate::folder::{children, file_name, move_into_place, read_if_present, remove_tree};
use crate::{DataFolder, Error, Result, json};

#[derive(Clone, Debug)]
pub struct Catalog {
    folder: DataFolder,
    servers: Vec<Server>,
    problems: Vec<String>,
}

impl Catalog {
    /// Writes out the built-in catalog and its manifests where they differ, and reads the added
    /// servers. Uses no network and takes no lock: every process writes the same bytes.
    pub fn sync(folder: &DataFolder) -> Result<Self> {
        let path = folder.mcp_catalog();
        if let Some(bytes) = read_if_present(&path)?
            && let Err(newer @ Error::NewerFormat { .. }) = json::parse_stored::<IgnoredAny>(&path, &bytes)
        {
            return Err(newer);
        }
        folder.write_if_changed(path, built_in::SOURCE)?;
        for built_in in BuiltIn::all() {
            materialise(folder, built_in)?;
        }
        Ok(Self::read(folder))
    }

    /// Writes nothing.
    pub fn read(folder: &DataFolder) -> Self {
        let built_in =
            |built_in: &BuiltIn| Server { state: built_in.state(folder), ..built_in.server.clone() };
        let mut servers: Vec<Server> = BuiltIn::all().iter().map(built_in).collect();
        let mut problems = Vec::new();
        let folders = children(&folder.mcp_servers()).into_iter().filter(|path| path.is_dir());
        for id in folders.map(|path| file_name(&path)).filter(|id| BuiltIn::find(id).is_none()) {
            match Manifest::read(folder, &id) {
                Ok(manifest) => servers.extend(manifest.and_then(Manifest::into_added)),
                Err(problem) => problems.push(problem.to_string()),
            }
        }
        Self { folder: folder.clone(), servers, problems }
    }

    pub fn servers(&self) -> &[Server] {
        &self.servers
    }

    pub fn get(&self, id: &str) -> Option<&Server> {
        self.servers.iter().find(|server| server.id == id)
    }

    /// A message for each added server that was left out because its manifest cannot be read.
    pub fn problems(&self) -> &[String] {
        &self.problems
    }

    /// The mcp.json entry of a server that is ready.
    pub fn entry(&self, id: &str, launch: &Launch) -> Result<ServerEntry> {
        let server = self.get(id).ok_or_else(|| unknown(id))?;
        match (server.state, BuiltIn::find(id)) {
            (ServerState::NotInstalled, _) => Err(Error::ServerNotInstalled(id.to_owned())),
            (ServerState::Unconfirmed, _) => Err(Error::ServerUnconfirmed(id.to_owned())),
            (ServerState::Ready, Some(built_in)) => built_in.entry(&self.folder, launch),
            (ServerState::Ready, None) => server.added_entry.clone().ok_or_else(|| unknown(id)),
        }
    }

    /// Switches on a server that was taken over from mcp.json. Takes the folder's lock.
    pub fn confirm(&mut self, id: &str) -> Result<()> {
        let server = self.servers.iter_mut().find(|server| server.id == id).ok_or_else(|| unknown(id))?;
        if server.state != ServerState::Unconfirmed {
            return Ok(());
        }
        let _lock = self.folder.lock()?;
        let mut manifest = Manifest::read(&self.folder, id)?.ok_or_else(|| unknown(id))?;
        // The user saw this catalog's entry, and has not agreed to one that was typed in since.
        let entries = manifest.entry.as_ref().zip(server.added_entry.as_ref());
        if !entries.is_some_and(|(recorded, shown)| recorded.known.starts_like(shown)) {
            return Err(Error::ServerChanged(id.to_owned()));
        }
        manifest.server.state = ServerState::Ready;
        manifest.write(&self.folder)?;
        server.state = ServerState::Ready;
        Ok(())
    }

    /// Adds a server under a free id, which it returns. Takes the folder's lock.
    pub fn add(&self, name: &str, purpose: &str, entry: ServerEntry) -> Result<String> {
        let _lock = self.folder.lock()?;
        let is_free = |id: &String| !self.folder.mcp_servers().join(id).exists();
        let id = candidate_ids(name).find(is_free).ok_or_else(|| unknown(name))?;
        Manifest::added(&id, name, purpose, entry.into()).write(&self.folder)?;
        Ok(id)
    }

    /// A server like an added one, under a free id, of which nothing is stored.
    pub fn passing_server(&self, name: &str, entry: ServerEntry) -> Option<Server> {
        let id = candidate_ids(name).find(|id| self.get(id).is_none())?;
        Manifest::added(&id, name, "", entry.into()).into_added()
    }

    pub fn with(mut self, servers: impl IntoIterator<Item = Server>) -> Self {
        self.servers.extend(servers);
        self
    }

    /// Changes an added server, which keeps its id. Takes the folder's lock.
    pub fn replace(&self, id: &str, name: &str, purpose: &str, entry: ServerEntry) -> Result<()> {
        self.added(id)?;
        let lock = self.folder.lock()?;
        // The old entry, left in mcp.json, would be taken for one that someone typed in.
        McpConfig::strike_out(&self.folder, id, &lock)?;
        Manifest::added(id, name, purpose, entry.into()).write(&self.folder)
    }

    /// Lets an added server be routed to by what its tools say. Takes the folder's lock if they changed.
    pub fn describe(&self, id: &str, tools: &[ToolText]) -> Result<()> {
        let known = self.added(id)?;
        let mut described = known.clone();
        described.describe_by(tools);
        if described == *known {
            return Ok(());
        }
        let _lock = self.folder.lock()?;
        let mut manifest = Manifest::read(&self.folder, id)?.ok_or_else(|| unknown(id))?;
        manifest.server.describe_by(tools);
        manifest.write(&self.folder)
    }

    /// The added server that `name` would be given the id of, were that free.
    pub fn namesake(&self, name: &str) -> Option<&Server> {
        let id = candidate_ids(name).next()?;
        self.servers.iter().find(|server| {
            server.origin == Origin::Added && (server.name == name || (server.id == id && name.is_ascii()))
        })
    }

    /// Forgets an added server, confirmed or not. Takes the folder's lock.
    pub fn remove(&mut self, id: &str) -> Result<()> {
        self.added(id)?;
        let lock = self.folder.lock()?;
        // Left in mcp.json with no manifest, it would be taken over again.
        McpConfig::strike_out(&self.folder, id, &lock)?;
        remove_tree(&self.folder.mcp_servers().join(id))?;
        self.servers.retain(|server| server.id != id);
        Ok(())
    }

    fn added(&self, id: &str) -> Result<&Server> {
        let server = self.get(id).ok_or_else(|| unknown(id))?;
        (server.origin == Origin::Added).then_some(server).ok_or_else(|| Error::ServerBuiltIn(id.to_owned()))
    }
}

fn unknown(id: &str) -> Error {
    Error::UnknownServer(id.to_owned())
}

/// Makes the manifest of a built-in server say what is true: it exists once the server is installed.
fn materialise(folder: &DataFolder, built_in: &BuiltIn) -> Result<()> {
    let id = &built_in.server.id;
    match Manifest::read(folder, id) {
        Ok(Some(Manifest { entry: Some(_), .. })) => make_way(folder, id)?,
        Err(newer @ Error::NewerFormat { .. }) => return Err(newer),
        _ => {}
    }
    if built_in.state(folder) == ServerState::NotInstalled {
        // Usually there is none; a stale one is harmless, since the state comes from the package.
        let _ = std::fs::remove_file(Manifest::path(folder, id));
        return Ok(());
    }
    Manifest::of_built_in(folder, built_in).write(folder)
}

/// Renames a server that the user added before an update of the app brought one with the same id.
fn make_way(folder: &DataFolder, id: &str) -> Result<()> {
    let servers = folder.mcp_servers();
    let free = candidate_ids(id).map(|id| servers.join(id)).find(|path| !path.exists());
    free.map_or(Ok(()), |free| move_into_place(&servers.join(id), &free))
}
