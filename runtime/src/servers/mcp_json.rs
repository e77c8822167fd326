//! The files that the host writes for its core: mcp.json, config.yaml and the prompts.

use std::collections::BTreeSet;
use std::path::Path;

use levpro_catalog::{Catalog, DataFolder, McpConfig};

use super::Servers;
use crate::core_config::{CoreConfig, PromptFile};
use crate::mcp::{Entries, TurnGuard};
use crate::settings::Settings;
use crate::sync::Locked;
use crate::workspace_root::{WorkspaceRoot, instructions_file};
use crate::{Error, Event, Notice};

/// What mcp.json is made from.
#[derive(Clone)]
pub(crate) struct Selection {
    pub(crate) root: WorkspaceRoot,
    /// Beside those that are always on.
    pub(crate) servers: BTreeSet<String>,
}

impl Selection {
    /// That of the latest turn, so that starting a command does not rewrite mcp.json.
    pub(super) fn recorded(data: &DataFolder) -> Self {
        let config = McpConfig::read(data).unwrap_or_default();
        let root = config
            .workspace()
            .map_or_else(|| WorkspaceRoot::nowhere(data), |root| WorkspaceRoot::at(data, root.to_owned()));
        Self { root, servers: config.servers.into_keys().collect() }
    }
}

impl Servers {
    pub(crate) fn selection(&self) -> Selection {
        self.selection.locked().clone()
    }

    /// Brings the files and the core in line with the settings, for the same folder and servers.
    pub(crate) fn ensure_files(&self) -> Result<(), Error> {
        let mut selection = self.selection();
        if !selection.root.path.is_dir() {
            selection.root = WorkspaceRoot::nowhere(&self.env.data);
            selection.root.open(&self.env.data)?;
        }
        let (settings, catalog) = (self.env.settings.read()?, Catalog::sync(&self.env.data)?);
        selection.servers.retain(|id| catalog.get(id).is_some_and(|server| settings.can_route_to(server)));
        self.select(&selection)
    }

    pub(crate) fn select(&self, selection: &Selection) -> Result<(), Error> {
        let notify = |notice| self.env.events.emit(Event::Notice(notice));
        self.write_core_config(&self.env.settings.read()?, &selection.root, &|_| {})?;
        self.pool.want(self.write_mcp_json(selection, &notify)?);
        Ok(())
    }

    /// Writes mcp.json for a turn. The core does not restart for as long as the guard lives.
    pub(crate) fn begin_turn(
        &self,
        selection: &Selection,
        notify: &dyn Fn(Notice),
    ) -> Result<TurnGuard<'_>, Error> {
        Ok(self.pool.begin_turn(self.write_mcp_json(selection, notify)?))
    }

    /// For a turn that has taken on another server.
    pub(crate) fn extend_turn(&self, selection: &Selection, notify: &dyn Fn(Notice)) -> Result<(), Error> {
        self.pool.want(self.write_mcp_json(selection, notify)?);
        Ok(())
    }

    /// Makes sure that no server runs for a root that is going away, and that mcp.json does not name it.
    pub(crate) fn leave(&self, root: &Path) -> Result<(), Error> {
        self.pool.release(root);
        if self.selection().root.path == root {
            let root = WorkspaceRoot::nowhere(&self.env.data);
            root.open(&self.env.data)?;
            self.select(&Selection { root, servers: BTreeSet::new() })?;
        }
        Ok(())
    }

    /// Stops the servers that still hold an earlier folder of this name.
    pub(crate) fn release_if_replaced(&self, root: &Path) {
        self.pool.release_if_replaced(root);
    }

    /// Returns what was written. An optional server that cannot run is left out: starting it says why.
    fn write_mcp_json(&self, selection: &Selection, notify: &dyn Fn(Notice)) -> Result<Entries, Error> {
        let (settings, catalog) = (self.env.settings.read()?, Catalog::sync(&self.env.data)?);
        let mut config = McpConfig::default();
        for server in catalog
            .servers()
            .iter()
            .filter(|server| server.always_on || (selection.servers.contains(&server.id) && !server.in_host))
        {
            match self.entry(&catalog, &settings, &server.id, &selection.root) {
                Ok(entry) => drop(config.servers.insert(server.id.clone(), entry)),
                Err(error) if server.always_on => return Err(error),
                Err(error) => tracing::warn!("{} is left out of mcp.json: {error}", server.id),
            }
        }
        let written = config.write(&self.env.data)?;
        *self.selection.locked() = selection.clone();
        for server in written.adopted {
            notify(Notice::ServerAdopted { server });
        }
        if let Some(path) = written.set_aside {
            notify(Notice::FileSetAside { path });
        }
        if let Some(path) = written.commented {
            notify(Notice::CommentsSetAside { path });
        }
        config.servers.extend(self.lent_entries(&selection.servers));
        Ok(config.servers)
    }

    pub(crate) fn write_core_config(
        &self,
        settings: &Settings,
        root: &WorkspaceRoot,
        notify: &dyn Fn(Notice),
    ) -> Result<CoreConfig, Error> {
        let config = self.core_config(settings, root, notify);
        config.write(&self.env.data)?;
        Ok(config)
    }

    pub(crate) fn core_config(
        &self,
        settings: &Settings,
        root: &WorkspaceRoot,
        notify: &dyn Fn(Notice),
    ) -> CoreConfig {
        // A chat with no project has no instructions: code may write anywhere in its root.
        let workspace = root.is_project.then(|| root.open(&self.env.data).ok()).flatten();
        let instructions = workspace.and_then(|workspace| {
            let name = instructions_file(&workspace)?;
            let text = workspace
                .read_plain_text(name)
                .map_err(|error| notify(Notice::InstructionsUnreadable { cause: error.to_string() }));
            Some(PromptFile { path: root.path.join(name), text: text.ok()? })
        });
        CoreConfig::new(&self.env.data, &settings.preferences.instructions, instructions)
    }
}
