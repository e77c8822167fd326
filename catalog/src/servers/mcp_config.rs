//! mcp.json. The host owns it, but people edit it, and nothing that they typed may be lost.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::manifest::{Manifest, TypedEntry, candidate_ids};
use super::{BuiltIn, ServerEntry, ServerState};
use crate::folder::read_if_present;
use crate::{DataFolder, Error, FolderLock, Result, json};

/// The servers of one turn, by id.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct McpConfig {
    pub servers: BTreeMap<String, ServerEntry>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Written {
    pub changed: bool,
    /// The ids given to servers that someone typed in. They stay off until they are confirmed.
    pub adopted: Vec<String>,
    /// Where a file that did not parse was moved to.
    pub set_aside: Option<PathBuf>,
    /// Where a file with comments was moved to, since the new one has none.
    pub commented: Option<PathBuf>,
}

#[derive(Default, Serialize, Deserialize)]
struct OnDisk {
    #[serde(default, rename = "mcpServers", alias = "servers")]
    servers: BTreeMap<String, TypedEntry>,
    #[serde(flatten)]
    other: Map<String, Value>,
    #[serde(skip)]
    has_comments: bool,
}

impl McpConfig {
    /// What mcp.json lists now.
    pub fn read(folder: &DataFolder) -> Result<Self> {
        let entries = OnDisk::read(folder)?.unwrap_or_default().servers.into_iter();
        Ok(Self { servers: entries.map(|(id, entry)| (id, entry.known)).collect() })
    }

    /// The folder that the built-in servers were given.
    pub fn workspace(&self) -> Option<&Path> {
        self.servers.iter().find_map(|(id, entry)| BuiltIn::find(id)?.workspace_in(entry))
    }

    /// Makes mcp.json list exactly these servers, unless it does already. Takes the folder's lock.
    pub fn write(&self, folder: &DataFolder) -> Result<Written> {
        let _lock = folder.lock()?;
        let mut written = Written::default();
        let mut other_keys = Map::new();
        let wanted: BTreeMap<_, _> =
            self.servers.iter().map(|(id, entry)| (id.clone(), entry.as_written())).collect();
        match OnDisk::read(folder) {
            Ok(Some(current)) if current.entries().eq(&wanted) => return Ok(written),
            Ok(Some(current)) => {
                let has_comments = current.has_comments;
                for (name, entry) in current.servers {
                    if wanted.get(&name) != Some(&entry.known) && !is_known(folder, &name, &entry.known) {
                        written.adopted.extend(adopt(folder, &name, entry)?);
                    }
                }
                other_keys = current.other;
                written.commented = has_comments.then(|| set_comments_aside(folder)).transpose()?;
            }
            Ok(None) => {}
            Err(Error::Malformed { .. }) => written.set_aside = Some(folder.set_aside(&folder.mcp_json())?),
            Err(error) => return Err(error),
        }
        other_keys.insert("version".to_owned(), json::FORMAT.into());
        other_keys.insert("mcpServers".to_owned(), json!(wanted));
        written.changed = folder.write_if_changed(folder.mcp_json(), json::pretty(&other_keys))?;
        Ok(written)
    }

    pub(super) fn strike_out(folder: &DataFolder, id: &str, _held: &FolderLock) -> Result<()> {
        if let Ok(Some(mut current)) = OnDisk::read(folder)
            && current.servers.remove(id).is_some()
        {
            current.has_comments.then(|| set_comments_aside(folder)).transpose()?;
            folder.write_if_changed(folder.mcp_json(), json::pretty(&current))?;
        }
        Ok(())
    }
}

impl OnDisk {
    fn read(folder: &DataFolder) -> Result<Option<Self>> {
        let path = folder.mcp_json();
        let bytes = read_if_present(&path)?.filter(|bytes| !bytes.trim_ascii().is_empty());
        let Some(bytes) = bytes else { return Ok(None) };
        let file = Self { has_comments: json::has_comments(&bytes), ..json::parse_stored(&path, &bytes)? };
        if let Some((name, _)) =
            file.entries().find(|(_, entry)| entry.command.is_none() && entry.url.is_none())
        {
            return Err(Error::Malformed { path, reason: format!("{name:?} has no command and no url") });
        }
        Ok(Some(file))
    }

    fn entries(&self) -> impl Iterator<Item = (&String, &ServerEntry)> {
        self.servers.iter().map(|(name, entry)| (name, &entry.known))
    }
}

fn set_comments_aside(folder: &DataFolder) -> Result<PathBuf> {
    folder.set_aside_as(&folder.mcp_json(), "commented")
}

/// Whether `entry` is that of a built-in server, of this release or of another that shares the folder.
fn is_known(folder: &DataFolder, name: &str, entry: &ServerEntry) -> bool {
    match BuiltIn::find(name) {
        Some(built_in) => built_in.could_have_made(entry),
        None => {
            candidate_ids(name).next().is_some_and(|id| id == name)
                && matches!(Manifest::read(folder, name), Ok(Some(Manifest { entry: None, .. })))
        }
    }
}

/// Records `entry` as an added server and returns its id, unless it is recorded already.
fn adopt(folder: &DataFolder, name: &str, entry: TypedEntry) -> Result<Option<String>> {
    for id in candidate_ids(name) {
        let free = match Manifest::read(folder, &id) {
            Ok(None) => true,
            Ok(Some(Manifest { entry: Some(known), .. })) if known.known.starts_like(&entry.known) => break,
            // Typing a server in again corrects it, but never alters one that the user has confirmed.
            Ok(Some(Manifest { server, .. })) => {
                server.state == ServerState::Unconfirmed && server.name == name
            }
            Err(Error::Malformed { .. } | Error::NewerFormat { .. }) => false,
            Err(error) => return Err(error),
        };
        if free {
            Manifest::unconfirmed(&id, name, entry).write(folder)?;
            return Ok(Some(id));
        }
    }
    Ok(None)
}
