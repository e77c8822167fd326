//! Measures and clears what takes room on the disk.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use levpro_catalog::models;

use crate::chats::{Chats, remove_folder};
use crate::environment::Environment;
use crate::events::Topic;
use crate::model::Models;
use crate::servers::Servers;
use crate::store::Store;
use crate::workspace_root::WorkspaceRoot;
use crate::{Error, ErrorKind, Stock};

pub(crate) struct Storage {
    pub(crate) env: Environment,
    pub(crate) store: Arc<Store>,
    pub(crate) servers: Arc<Servers>,
    pub(crate) models: Arc<Models>,
    pub(crate) chats: Arc<Chats>,
}

impl Storage {
    pub(crate) fn measure(&self) -> Result<Vec<(Stock, u64)>, Error> {
        let size = |stock| {
            let mut folders = vec![self.folder(stock)];
            if stock == Stock::Sandboxes {
                folders.extend(
                    self.store.projects()?.iter().map(|project| WorkspaceRoot::of_project(project).sandbox()),
                );
            }
            Ok((stock, folders.iter().map(|folder| size_of(folder)).sum()))
        };
        Stock::ALL.into_iter().map(size).collect()
    }

    /// The first step of clearing: no worker may go on using what is about to go.
    pub(crate) async fn release(&self, stock: Stock) -> Result<(), Error> {
        if self.chats.is_any_running() {
            return Err(
                ErrorKind::BadRequest.because("A reply is being written. Wait for its end, or stop it.")
            );
        }
        match stock {
            Stock::Models => {
                for model in models::installed(&self.env.data) {
                    self.models.remove(&model.id).await?;
                }
            }
            Stock::Cache => self.models.unload().await,
            // Their commands and jobs end with them.
            Stock::Journals | Stock::Sandboxes => self.servers.stop_all().await,
            Stock::Index => {}
        }
        Ok(())
    }

    pub(crate) fn clear(&self, stock: Stock) -> Result<(), Error> {
        if stock == Stock::Journals {
            return self.chats.journal().clear().map_err(|error| ErrorKind::Storage.caused_by(error));
        }
        // The folder itself may be a link to another disk.
        for entry in fs::read_dir(self.folder(stock)).into_iter().flatten().flatten() {
            if fs::remove_file(entry.path()).is_err() {
                remove_folder(&entry.path())?;
            }
        }
        if stock == Stock::Sandboxes {
            for project in self.store.projects()? {
                if let Ok(workspace) = WorkspaceRoot::of_project(&project).open(&self.env.data) {
                    workspace.remove_sandbox().map_err(|error| ErrorKind::Storage.caused_by(error))?;
                }
            }
            self.servers.ensure_files()?;
        }
        self.env.events.changed(Topic::Models);
        Ok(())
    }

    fn folder(&self, stock: Stock) -> PathBuf {
        let data = &self.env.data;
        match stock {
            Stock::Models => data.models(),
            Stock::Cache => data.model_states(),
            Stock::Index => data.indexes(),
            Stock::Journals => data.journals(),
            Stock::Sandboxes => data.sandboxes(),
        }
    }
}

/// Links inside it are not followed.
fn size_of(folder: &Path) -> u64 {
    let (mut waiting, mut bytes) = (vec![folder.to_owned()], 0);
    while let Some(folder) = waiting.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            match entry.metadata() {
                Ok(metadata) if metadata.is_dir() => waiting.push(entry.path()),
                metadata => bytes += metadata.map_or(0, |metadata| metadata.len()),
            }
        }
    }
    bytes
}
