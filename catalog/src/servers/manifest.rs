//! `mcp-servers/<id>/manifest.json`: one for each installed or added server.
//!
//! That of a built-in server only mirrors the catalog. That of an added server is its one record.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{BuiltIn, Origin, Server, ServerEntry, ServerState};
use crate::folder::read_if_present;
use crate::{DataFolder, Result, json};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Manifest {
    version: u64,
    #[serde(flatten)]
    pub(super) server: Server,
    /// The entry point of an npm package.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    local_path: Option<String>,
    /// Only an added server has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) entry: Option<TypedEntry>,
}

/// An entry as someone typed it, with the keys that only other hosts know.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct TypedEntry {
    #[serde(flatten)]
    pub(super) known: ServerEntry,
    #[serde(flatten)]
    other: Map<String, Value>,
}

impl From<ServerEntry> for TypedEntry {
    fn from(known: ServerEntry) -> Self {
        Self { known, other: Map::new() }
    }
}

impl Manifest {
    pub(super) fn of_built_in(folder: &DataFolder, built_in: &BuiltIn) -> Self {
        let server = built_in.server.clone();
        let local_path = built_in.package.as_ref().map(|package| package.entry_point(folder, &server.id));
        let local_path = local_path.map(|path| path.to_string_lossy().into_owned());
        Self { version: json::FORMAT, server, local_path, entry: None }
    }

    pub(super) fn unconfirmed(id: &str, name: &str, entry: TypedEntry) -> Self {
        let mut manifest = Self::added(id, name, "", entry);
        manifest.server.state = ServerState::Unconfirmed;
        manifest
    }

    pub(super) fn added(id: &str, name: &str, purpose: &str, entry: TypedEntry) -> Self {
        let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut server = Server {
            id: id.to_owned(),
            name: one_line(name),
            purpose: one_line(purpose),
            origin: Origin::Added,
            sends_data_out: entry.known.url.is_some(),
            ..Server::default()
        };
        server.describe_by(&[]);
        Self { version: json::FORMAT, server, local_path: None, entry: Some(entry) }
    }

    pub(super) fn path(folder: &DataFolder, id: &str) -> PathBuf {
        folder.mcp_servers().join(id).join("manifest.json")
    }

    pub(super) fn read(folder: &DataFolder, id: &str) -> Result<Option<Self>> {
        let path = Self::path(folder, id);
        let Some(bytes) = read_if_present(&path)? else { return Ok(None) };
        let mut manifest: Self = json::parse_stored(&path, &bytes)?;
        // The folder's name decides, so that a copied manifest cannot pose as another server.
        manifest.server.id = id.to_owned();
        Ok(Some(manifest))
    }

    pub(super) fn write(&self, folder: &DataFolder) -> Result<()> {
        folder.write_if_changed(Self::path(folder, &self.server.id), json::pretty(self)).map(drop)
    }

    /// The added server that this describes. Whatever its entry claims, every call needs approval.
    pub(super) fn into_added(self) -> Option<Server> {
        let entry = ServerEntry { readonly_tools: Vec::new(), requires_approval: true, ..self.entry?.known };
        let mut server =
            Server { origin: Origin::Added, always_on: false, added_entry: Some(entry), ..self.server };
        server.add_cues();
        Some(server)
    }
}

/// The ids to try for a server called `name`, each safe in a path and in a tool's name.
pub(super) fn candidate_ids(name: &str) -> impl Iterator<Item = String> + use<> {
    const LONGEST: usize = 32;
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let mut stem = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    stem.truncate(LONGEST);
    if stem.is_empty() {
        stem.push_str("server");
    }
    let ids = (1..).map(move |number| if number == 1 { stem.clone() } else { format!("{stem}-{number}") });
    // "none" is how the router and `--servers` say that no server is needed.
    ids.filter(|id| BuiltIn::find(id).is_none() && id != "none")
}
