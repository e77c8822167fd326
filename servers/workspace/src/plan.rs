//! Gathers the steps of a change to many files, within what undo can hold.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use crate::platform::files::mode_of;
use crate::step::{MAX_CHANGE_MIB, MAX_FILES, OWNERS_RIGHTS, Step};
use crate::{EntryKind, Error, Workspace, shown};

pub(crate) struct Plan<'a> {
    workspace: &'a Workspace,
    pub(crate) steps: Vec<Step>,
    /// The folders that earlier steps make.
    made: HashSet<PathBuf>,
    /// The paths that earlier steps leave free.
    freed: HashSet<PathBuf>,
    files: usize,
    bytes: u64,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(workspace: &'a Workspace) -> Self {
        Self { workspace, steps: Vec::new(), made: HashSet::new(), freed: HashSet::new(), files: 0, bytes: 0 }
    }

    /// Makes the folder and those above it, where they are missing.
    pub(crate) fn make_folder(&mut self, folder: &Path) -> Result<(), Error> {
        let mut path = PathBuf::new();
        for name in folder {
            path.push(name);
            if self.made.contains(&path) {
                continue;
            }
            if !self.is_freed(&path) {
                match self.workspace.open_folder(&path) {
                    Ok(_) => continue,
                    Err(Error::NotFound(_)) => {}
                    Err(error) => return Err(error),
                }
            }
            self.made.insert(path.clone());
            self.steps.push(Step::MakeFolder { path: path.clone() });
        }
        Ok(())
    }

    pub(crate) fn remove_folder(&mut self, path: PathBuf) {
        // So that undo gives the folder its mode back.
        if let Ok(mode) = self.workspace.metadata(&path).map(|folder| mode_of(&folder)) {
            self.steps.push(Step::Mode { path: path.clone(), before: mode, after: mode | OWNERS_RIGHTS });
        }
        self.freed.insert(path.clone());
        self.steps.push(Step::RemoveFolder { path });
    }

    pub(crate) fn rename(&mut self, from: PathBuf, to: PathBuf) -> Result<(), Error> {
        let is_in_sandbox = |path: &Path| self.workspace.guard.is_in_sandbox(&self.workspace.root.join(path));
        if is_in_sandbox(&to) && !is_in_sandbox(&from) {
            return Err(Error::IntoSandbox(shown(&from)));
        }
        self.count(0)?;
        self.make_folder(to.parent().unwrap_or(&to))?;
        self.freed.insert(from.clone());
        let mut files = 0;
        if self.workspace.metadata(&from).is_ok_and(|found| found.is_dir()) {
            self.workspace.walk(&shown(&from), |_, entries| {
                files += entries.iter().filter(|entry| entry.kind != EntryKind::Folder).count();
                ControlFlow::Continue(())
            })?;
        }
        self.steps.push(Step::Move { from, to, files: files.max(1) });
        Ok(())
    }

    /// As [`Step::Write`].
    pub(crate) fn write(
        &mut self,
        path: PathBuf,
        before: Option<Vec<u8>>,
        after: Option<Vec<u8>>,
        mode: Option<u32>,
    ) -> Result<(), Error> {
        self.count(before.iter().chain(&after).map(|content| content.len() as u64).sum())?;
        self.make_folder(path.parent().unwrap_or(&path))?;
        if after.is_none() {
            self.freed.insert(path.clone());
        }
        self.steps.push(Step::Write { path, before, after, mode });
        Ok(())
    }

    /// Whether earlier steps take away what is at this path now.
    pub(crate) fn is_freed(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.freed.contains(above))
    }

    /// The steps are held in memory, so this cannot wait for the journal's own check.
    fn count(&mut self, bytes: u64) -> Result<(), Error> {
        self.files += 1;
        self.bytes += bytes;
        if self.files > MAX_FILES || self.bytes > MAX_CHANGE_MIB << 20 {
            return Err(Error::TooMuch);
        }
        Ok(())
    }
}
