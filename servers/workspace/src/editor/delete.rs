//! Deleting a file, a link, a folder with all in it, or all files that a pattern matches.

use std::path::PathBuf;

use super::Editor;
use crate::plan::Plan;
use crate::platform::files::mode_of;
use crate::step::{MAX_FILES, Step};
use crate::{EntryKind, Error, Workspace, shown};

impl Workspace {
    /// The files and links that [`Editor::delete`] would delete.
    pub fn plan_deletes(&self, source: &str) -> Result<Vec<String>, Error> {
        Ok(files_among(&self.doomed(source)?))
    }

    /// Each folder comes before what is in it.
    fn doomed(&self, source: &str) -> Result<Vec<(PathBuf, EntryKind)>, Error> {
        let mut waiting = if self.is_pattern(source) {
            self.find_some(source)?.files
        } else {
            vec![self.resolve_entry(source)?]
        };
        let mut doomed = Vec::new();
        waiting.reverse();
        while let Some(path) = waiting.pop() {
            self.check_movable(&path)?;
            if path.as_os_str().is_empty() {
                return Err(Error::Protected(shown(&path)));
            }
            let kind = self.metadata(&path)?.file_type().into();
            if kind == EntryKind::Folder {
                waiting.extend(self.list_resolved(&path)?.iter().rev().map(|entry| path.join(&entry.name)));
            }
            doomed.push((path, kind));
            if doomed.len() > MAX_FILES {
                return Err(Error::TooMuch);
            }
        }
        Ok(doomed)
    }
}

impl Editor<'_> {
    /// Returns whether it was an empty folder.
    pub fn delete_if_empty(&self, folder: &str) -> Result<bool, Error> {
        let [(path, EntryKind::Folder)] = &self.workspace.doomed(folder)?[..] else { return Ok(false) };
        let mut plan = Plan::new(self.workspace);
        plan.remove_folder(path.clone());
        self.commit(plan).map(|()| true)
    }

    /// Deletes all of it or nothing, and returns the files and links that went.
    pub fn delete(&self, source: &str) -> Result<Vec<String>, Error> {
        let (doomed, mut plan) = (self.workspace.doomed(source)?, Plan::new(self.workspace));
        for (path, kind) in doomed.iter().cloned().rev() {
            match kind {
                EntryKind::Folder => plan.remove_folder(path),
                EntryKind::Link => {
                    let (parent, name) = self.workspace.open_parent(&path)?;
                    let target = parent.read_link_contents(name).map_err(|error| Error::io(&path, error))?;
                    plan.steps.push(Step::RemoveLink { path, target });
                }
                EntryKind::File | EntryKind::Special => {
                    let (before, mode) =
                        (self.open_for_change(&path)?, mode_of(&self.workspace.metadata(&path)?));
                    plan.write(path, before, None, Some(mode))?;
                }
            }
        }
        self.commit(plan)?;
        Ok(files_among(&doomed))
    }
}

fn files_among(entries: &[(PathBuf, EntryKind)]) -> Vec<String> {
    entries.iter().filter(|(_, kind)| *kind != EntryKind::Folder).map(|(path, _)| shown(path)).collect()
}
