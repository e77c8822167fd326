//! The owner of projects: opened folders, and what the window shows of them.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use levpro_search::IndexFolder;
use levpro_search::listing::keep_own;
use levpro_workspace::{Editor, EntryKind, Ignores, SANDBOX, Workspace};

use crate::chats::Chats;
use crate::environment::Environment;
use crate::events::Topic;
use crate::folder::Reader;
use crate::gate::INSTRUCTION_FILES;
use crate::notes::Notebook;
use crate::servers::{Selection, Servers};
use crate::store::Store;
use crate::workspace_root::{WorkspaceRoot, canonical_folder, instructions_file};
use crate::{Error, ErrorKind, Event, FolderEntry, FolderOpening, Notice, Preview, Project, preview};

const MAX_FOUND: usize = 20;
const MAX_SEARCHED: usize = 50_000;
const MAX_VIEWED_MIB: u64 = 64;

pub(crate) struct Projects {
    env: Environment,
    store: Arc<Store>,
    servers: Arc<Servers>,
    chats: Arc<Chats>,
}

impl Projects {
    pub(crate) fn new(env: Environment, store: Arc<Store>, servers: Arc<Servers>, chats: Arc<Chats>) -> Self {
        Self { env, store, servers, chats }
    }

    pub(crate) fn list(&self) -> Result<Vec<Project>, Error> {
        Ok(self.store.projects()?.into_iter().map(|path| Project { exists: path.is_dir(), path }).collect())
    }

    /// Whether the user has yet to agree to expose their home folder, which lies in this one.
    pub(crate) fn needs_confirmation(&self, path: &Path) -> Result<bool, Error> {
        let path = canonical_folder(path)?;
        let home = self.env.home.as_ref().and_then(|home| levpro_workspace::canonical(home).ok());
        Ok(home.is_some_and(|home| home.starts_with(&path)) && !self.store.projects()?.contains(&path))
    }

    /// Returns the project's canonical path.
    pub(crate) fn add(&self, path: &Path, confirmed: bool) -> Result<PathBuf, Error> {
        if !confirmed && self.needs_confirmation(path)? {
            return Err(ErrorKind::BadRequest.because(format!(
                "{} holds your home folder, so the model could read and change all your files. Choose a \
                 narrower folder, or open this one once in the window or on a terminal, and confirm.",
                path.display()
            )));
        }
        let path = canonical_folder(path)?;
        if path.starts_with(self.env.data.root()) {
            let message = format!("{} is part of LevPro's own data folder. Choose another.", path.display());
            return Err(ErrorKind::BadRequest.because(message));
        }
        self.workspace(&path)?;
        self.store.touch_project(&path, self.env.clock.now())?;
        Ok(path)
    }

    /// Deletes the project's chats and its sandbox, and nothing else in the folder.
    pub(crate) async fn remove(&self, path: &Path) -> Result<(), Error> {
        // A folder that is gone has no canonical path any more.
        let path = canonical_folder(path).or_else(|error| std::path::absolute(path).map_err(|_| error))?;
        if !self.store.projects()?.contains(&path) {
            let message =
                format!("{} is not a project. `levpro projects list` shows them all.", path.display());
            return Err(ErrorKind::BadRequest.because(message));
        }
        let chats: Vec<_> =
            self.store.chats()?.into_iter().filter(|chat| chat.project.as_ref() == Some(&path)).collect();
        for chat in &chats {
            self.chats.live.stop(&chat.id).await;
        }
        self.servers.leave(&path)?;
        // A link that now stands in the folder's place leads to someone else's sandbox.
        if canonical_folder(&path).is_ok_and(|now| now == path)
            && !self
                .workspace(&path)?
                .remove_sandbox()
                .map_err(|error| ErrorKind::Storage.caused_by(error))?
        {
            self.env.events.emit(Event::Notice(Notice::SandboxKept { path: path.join(SANDBOX) }));
        }
        for chat in &chats {
            self.chats.forget_traces(chat)?;
        }
        self.chats.forget_folder(&path)?;
        self.remove_index(&path);
        self.servers.forget_code_consent(&path)?;
        self.store.delete_project(&path)?;
        self.env.events.changed(Topic::Library);
        Ok(())
    }

    pub(crate) fn open(&self, path: &Path, confirmed: bool) -> Result<FolderOpening, Error> {
        if !confirmed && self.needs_confirmation(path)? {
            return Ok(FolderOpening::NeedsConfirmation(canonical_folder(path)?));
        }
        let path = self.add(path, confirmed)?;
        // While a turn runs, mcp.json describes that turn.
        if self.chats.live.count() == 0 && self.servers.selection().root.path != path {
            self.servers
                .select(&Selection { root: WorkspaceRoot::of_project(&path), servers: BTreeSet::new() })?;
        }
        self.env.events.changed(Topic::Library);
        Ok(FolderOpening::Opened(path))
    }

    pub(crate) fn relocate(&self, from: &Path, to: &Path) -> Result<FolderOpening, Error> {
        let to = self.add(to, false)?;
        self.store.merge_projects(from, &to)?;
        self.servers.leave(from)?;
        self.remove_index(from);
        Notebook(&self.env.data).follow(from, &to)?;
        self.open(&to, false)
    }

    /// Folders first, each kind by name.
    pub(crate) fn list_folder(&self, project: &Path, folder: &str) -> Result<Vec<FolderEntry>, Error> {
        let (workspace, mut ignores) = (self.workspace(project)?, Ignores::default());
        let mut entries = Vec::new();
        // The rules of the folders above hold here too.
        for above in Path::new(folder).ancestors().collect::<Vec<_>>().into_iter().rev() {
            entries = workspace.list(&above.to_string_lossy()).map_err(unusable)?;
            keep_own(&workspace, &mut ignores, above, &mut entries);
        }
        let mut entries: Vec<_> = entries
            .into_iter()
            .map(|entry| FolderEntry { is_folder: entry.kind == EntryKind::Folder, name: entry.name })
            .collect();
        entries.sort_by_cached_key(|entry| (!entry.is_folder, entry.name.to_lowercase()));
        Ok(entries)
    }

    /// Shallow files first.
    pub(crate) fn find_files(&self, project: &Path, query: &str) -> Result<Vec<String>, Error> {
        let (workspace, query) = (self.workspace(project)?, query.to_lowercase());
        let (mut ignores, mut found, mut searched) = (Ignores::default(), Vec::new(), 0);
        let walk = workspace.walk(".", |prefix, entries| {
            keep_own(&workspace, &mut ignores, Path::new(prefix), entries);
            let files = entries.iter().filter(|entry| entry.kind != EntryKind::Folder);
            let paths = files.map(|entry| format!("{prefix}{}", entry.name));
            found.extend(paths.filter(|path| path.to_lowercase().contains(&query)));
            searched += entries.len();
            if found.len() < MAX_FOUND && searched < MAX_SEARCHED {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        walk.map_err(unusable)?;
        found.truncate(MAX_FOUND);
        Ok(found)
    }

    pub(crate) async fn preview(&self, project: &Path, path: &str, line: usize) -> Result<Preview, Error> {
        let bytes = self.workspace(project)?.read_bytes(path, MAX_VIEWED_MIB).map_err(unusable)?;
        preview::of(&self.env.parser(), path, bytes, line).await
    }

    pub(crate) fn read_instructions(&self, project: &Path) -> Result<String, Error> {
        let workspace = self.workspace(project)?;
        instructions_file(&workspace)
            .map_or(Ok(String::new()), |name| workspace.read_plain_text(name).map_err(unusable))
    }

    pub(crate) fn write_instructions(&self, project: &Path, text: &str) -> Result<(), Error> {
        let workspace = self.workspace(project)?;
        let name = instructions_file(&workspace).unwrap_or(INSTRUCTION_FILES[0]);
        Editor::new(&workspace, None).write(name, text).map_err(unusable)
    }

    pub(crate) fn folder_reader(&self, root: &WorkspaceRoot) -> Reader {
        Reader { executable: self.env.executable.clone(), data: self.env.data.clone(), root: root.clone() }
    }

    fn remove_index(&self, project: &Path) {
        if let Err(error) = IndexFolder::of(&self.env.data, project).remove() {
            tracing::warn!("the index of {} was not deleted: {error}", project.display());
        }
    }

    fn workspace(&self, project: &Path) -> Result<Workspace, Error> {
        WorkspaceRoot::of_project(project).open(&self.env.data)
    }
}

fn unusable(error: levpro_workspace::Error) -> Error {
    ErrorKind::BadRequest.caused_by(error)
}
