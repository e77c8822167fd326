//! Listing folders.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::Path;

use cap_std::fs::{Dir, FileType};
use serde::Serialize;

use crate::error::shown;
use crate::platform::files::read_folder;
use crate::{Error, Workspace};

/// Deeper than any real tree, and shallow enough for callers to recurse.
pub(crate) const MAX_DEPTH: usize = 256;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Entry {
    pub name: String,
    pub kind: EntryKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    File,
    Folder,
    Link,
    /// A pipe, socket or device.
    Special,
}

impl From<FileType> for EntryKind {
    fn from(kind: FileType) -> Self {
        match (kind.is_symlink(), kind.is_dir(), kind.is_file()) {
            (true, ..) => Self::Link,
            (_, true, _) => Self::Folder,
            (.., true) => Self::File,
            _ => Self::Special,
        }
    }
}

impl Workspace {
    /// The entries of a folder, sorted by name.
    pub fn list(&self, folder: &str) -> Result<Vec<Entry>, Error> {
        self.list_resolved(&self.resolve(folder)?)
    }

    pub(crate) fn list_resolved(&self, resolved: &Path) -> Result<Vec<Entry>, Error> {
        self.entries(&self.open_folder(resolved)?, ".", resolved)
    }

    /// Lists `start` and the folders under it, nearest first. `visit` gets each folder's path from
    /// `start` ("" at first, then "a/", "a/b/") with its entries, and prunes by removing some.
    ///
    /// Links are not followed, and `.git` and a sandbox's own folders are not entered. Returns the folders that
    /// could not be read.
    pub fn walk(
        &self,
        start: &str,
        mut visit: impl FnMut(&str, &mut Vec<Entry>) -> ControlFlow<()>,
    ) -> Result<Vec<String>, Error> {
        let start = self.resolve(start)?;
        let (mut queue, mut unreadable) = (VecDeque::new(), Vec::new());
        let mut report =
            |prefix: String, mut entries: Vec<Entry>, queue: &mut VecDeque<(String, Vec<Entry>)>| {
                visit(&prefix, &mut entries)?;
                entries.retain(|entry| entry.kind == EntryKind::Folder);
                if !entries.is_empty() && prefix.matches('/').count() < MAX_DEPTH {
                    entries.shrink_to_fit();
                    queue.push_back((prefix, entries));
                }
                ControlFlow::Continue(())
            };

        let top = self.entries(&self.open_folder(&start)?, ".", &start)?;
        if report(String::new(), top, &mut queue).is_break() {
            return Ok(unreadable);
        }
        let starts_locked = self.guard.is_locked(&self.root.join(&start));
        while let Some((prefix, folders)) = queue.pop_front() {
            let parent_path = start.join(&prefix);
            let parent = self.open_folder(&parent_path);
            for Entry { name, .. } in folders {
                let path = parent_path.join(&name);
                if name.starts_with('.') && !starts_locked && self.guard.is_locked(&self.root.join(&path)) {
                    continue;
                }
                // A name that is not UTF-8 has to be resolved.
                let listed = parent.as_ref().ok().and_then(|parent| self.entries(parent, &name, &path).ok());
                let Some(entries) = listed.or_else(|| self.list_spelled(&path)) else {
                    unreadable.push(shown(&path));
                    continue;
                };
                if report(format!("{prefix}{name}/"), entries, &mut queue).is_break() {
                    return Ok(unreadable);
                }
            }
        }
        Ok(unreadable)
    }

    fn list_spelled(&self, path: &Path) -> Option<Vec<Entry>> {
        let resolved = self.resolve(&shown(path)).ok().filter(|resolved| shown(resolved) == shown(path))?;
        self.list_resolved(&resolved).ok()
    }

    /// Lists the folder `name` in `parent`, whose path is `resolved`.
    fn entries(&self, parent: &Dir, name: &str, resolved: &Path) -> Result<Vec<Entry>, Error> {
        let mut entries =
            read_folder(parent, name).map_err(|source| Error::Io { path: shown(resolved), source })?;
        let folder = self.root.join(resolved);
        if self.guard.hides_child_of(&folder) {
            entries.retain(|entry| !self.guard.is_hidden(&folder.join(&entry.name)));
        }
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }
}
