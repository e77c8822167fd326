//! The reversible steps that every change, undo and redo is made of.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use cap_fs_ext::DirExt;
use cap_std::fs::Dir;
use cap_tempfile::TempFile;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::shown;
use crate::platform::files::{
    keep_attributes, keep_owner, link_in, mode_of, rename_new, set_mode, set_mode_at,
};
use crate::read::for_reading;
use crate::{Error, Workspace};

/// The most files that one change takes.
pub(crate) const MAX_FILES: usize = 5000;
/// The most content that one change takes, since it is held in memory.
pub(crate) const MAX_CHANGE_MIB: u64 = 128;
/// A folder must have these while files are made or deleted in it.
pub(crate) const OWNERS_RIGHTS: u32 = 0o700;

/// Paths are resolved. `Content` is a file's bytes, or in the journal their hash.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub(crate) enum Step<Content = Vec<u8>> {
    /// `None` stands for no file.
    Write {
        path: PathBuf,
        before: Option<Content>,
        after: Option<Content>,
        /// For a file that is copied or deleted: the permissions that it gets whenever it is made.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        mode: Option<u32>,
    },
    Move {
        from: PathBuf,
        to: PathBuf,
        /// How many files go with it.
        #[serde(default = "one")]
        files: usize,
    },
    MakeFolder {
        path: PathBuf,
    },
    RemoveFolder {
        path: PathBuf,
    },
    MakeLink {
        path: PathBuf,
        target: PathBuf,
    },
    RemoveLink {
        path: PathBuf,
        target: PathBuf,
    },
    /// The permissions of a file or a folder.
    Mode {
        path: PathBuf,
        before: u32,
        after: u32,
    },
}

fn one() -> usize {
    1
}

impl<Content> Step<Content> {
    pub(crate) fn inverse(self) -> Self {
        match self {
            Self::Write { path, before, after, mode } => {
                Self::Write { path, before: after, after: before, mode }
            }
            Self::Move { from, to, files } => Self::Move { from: to, to: from, files },
            Self::MakeFolder { path } => Self::RemoveFolder { path },
            Self::RemoveFolder { path } => Self::MakeFolder { path },
            Self::MakeLink { path, target } => Self::RemoveLink { path, target },
            Self::RemoveLink { path, target } => Self::MakeLink { path, target },
            Self::Mode { path, before, after } => Self::Mode { path, before: after, after: before },
        }
    }

    pub(crate) fn paths(&self) -> Vec<&Path> {
        match self {
            Self::Move { from, to, .. } => vec![from, to],
            Self::Write { path, .. }
            | Self::MakeFolder { path }
            | Self::RemoveFolder { path }
            | Self::MakeLink { path, .. }
            | Self::RemoveLink { path, .. }
            | Self::Mode { path, .. } => vec![path],
        }
    }

    pub(crate) fn try_map<T, E>(
        &self,
        mut convert: impl FnMut(&Content) -> Result<T, E>,
    ) -> Result<Step<T>, E> {
        Ok(match self {
            Self::Write { path, before, after, mode } => Step::Write {
                path: path.clone(),
                before: before.as_ref().map(&mut convert).transpose()?,
                after: after.as_ref().map(&mut convert).transpose()?,
                mode: *mode,
            },
            Self::Move { from, to, files } => {
                Step::Move { from: from.clone(), to: to.clone(), files: *files }
            }
            Self::MakeFolder { path } => Step::MakeFolder { path: path.clone() },
            Self::RemoveFolder { path } => Step::RemoveFolder { path: path.clone() },
            Self::MakeLink { path, target } => Step::MakeLink { path: path.clone(), target: target.clone() },
            Self::RemoveLink { path, target } => {
                Step::RemoveLink { path: path.clone(), target: target.clone() }
            }
            Self::Mode { path, before, after } => {
                Step::Mode { path: path.clone(), before: *before, after: *after }
            }
        })
    }
}

/// Takes all the steps, or on a failure takes back those already taken. False if none had anything to do.
pub(crate) fn take_all<C, E>(
    steps: Vec<Step<C>>,
    take: impl Fn(&Step<C>) -> Result<bool, E>,
) -> Result<bool, E> {
    let mut taken = Vec::new();
    for step in steps {
        match take(&step) {
            Ok(true) => taken.push(step),
            Ok(false) => {}
            Err(error) => {
                for step in taken.into_iter().rev() {
                    // The first error is the one to report, and the rest must still be tried.
                    let _ = take(&step.inverse());
                }
                return Err(error);
            }
        }
    }
    Ok(!taken.is_empty())
}

impl Workspace {
    pub(crate) fn take_steps(&self, steps: Vec<Step>) -> Result<(), Error> {
        take_all(steps, |step| self.take_step(step)).map(drop)
    }

    /// False if there was nothing to do, as when a crash came between the journal and the change.
    pub(crate) fn take_step(&self, step: &Step) -> Result<bool, Error> {
        match step {
            Step::Write { path, before, after, mode } => {
                self.check_writable(path)?;
                let current = self.content(path)?;
                if current == *after {
                    return Ok(false);
                } else if current != *before {
                    return Err(Error::Changed(shown(path)));
                }
                let (parent, name) = self.open_parent(path)?;
                let done = after
                    .as_ref()
                    .map_or_else(|| parent.remove_file(name), |after| replace(&parent, name, after, *mode));
                done.map(|()| true).map_err(|error| Error::io(path, error))
            }
            Step::Move { from, to, .. } => {
                self.check_movable(from)?;
                self.check_movable(to)?;
                if matches!(self.metadata(from), Err(Error::NotFound(_))) && self.metadata(to).is_ok() {
                    return Ok(false);
                }
                let (source, destination) = (self.open_parent(from)?, self.open_parent(to)?);
                rename_new(&source, &destination).map(|()| true).map_err(|error| match error.kind() {
                    io::ErrorKind::AlreadyExists => Error::Exists(shown(to)),
                    _ => Error::io(from, error),
                })
            }
            Step::MakeFolder { path } => {
                self.check_writable(path)?;
                let (parent, name) = self.open_parent(path)?;
                match parent.create_dir(name) {
                    Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                        self.open_folder(path).map(|_| false)
                    }
                    made => made.map(|()| true).map_err(|error| Error::io(path, error)),
                }
            }
            // A folder that has gained other files stays.
            Step::RemoveFolder { path } => {
                Ok(self.open_parent(path).is_ok_and(|(parent, name)| parent.remove_dir(name).is_ok()))
            }
            Step::MakeLink { path, target } => self.set_link(path, target, true),
            Step::RemoveLink { path, target } => self.set_link(path, target, false),
            Step::Mode { path, after, .. } => {
                self.check_writable(path)?;
                if !self.metadata(path).is_ok_and(|found| !found.is_symlink() && mode_of(&found) != *after) {
                    return Ok(false);
                }
                let (parent, name) = self.open_parent(path)?;
                set_mode_at(&parent, name, *after).map(|()| true).map_err(|error| Error::io(path, error))
            }
        }
    }

    fn set_link(&self, path: &Path, target: &Path, is_wanted: bool) -> Result<bool, Error> {
        self.check_writable(path)?;
        let (parent, name) = self.open_parent(path)?;
        let is_there = match parent.read_link_contents(name) {
            Ok(found) if found == target => true,
            Err(error) if error.kind() == io::ErrorKind::NotFound => false,
            _ => return Err(Error::Changed(shown(path))),
        };
        let done = match (is_there, is_wanted) {
            (false, true) => link_in(&parent, &self.root.join(path), target),
            (true, false) => parent.remove_file_or_symlink(name),
            _ => return Ok(false),
        };
        done.map(|()| true).map_err(|error| Error::io(path, error))
    }

    pub(crate) fn check_writable(&self, resolved: &Path) -> Result<(), Error> {
        let absolute = self.root.join(resolved);
        if self.guard.is_hidden(&absolute) {
            Err(Error::Private(shown(resolved)))
        } else if self.guard.is_locked(&absolute) {
            Err(Error::Protected(shown(resolved)))
        } else {
            Ok(())
        }
    }

    pub(crate) fn check_movable(&self, resolved: &Path) -> Result<(), Error> {
        self.check_writable(resolved)?;
        if self.guard.is_pinned(&self.root.join(resolved)) {
            Err(Error::Protected(shown(resolved)))
        } else {
            Ok(())
        }
    }
}

/// The name under which a content is stored.
pub(crate) fn hash(content: &[u8]) -> String {
    hex::encode(Sha256::digest(content))
}

/// Replaces a file atomically, keeping its mode, its extended attributes and, where permitted, its owner. `mode` is for a new file.
pub(crate) fn replace(parent: &Dir, name: &Path, content: &[u8], mode: Option<u32>) -> io::Result<()> {
    let mut new = TempFile::new(parent)?;
    if let Some(old) = parent.symlink_metadata(name).ok().filter(|old| old.is_file()) {
        keep_owner(new.as_file(), &old);
        new.as_file().set_permissions(old.permissions())?;
        keep_attributes(new.as_file(), &parent.open_with(name, &for_reading())?)?;
    } else if let Some(mode) = mode {
        set_mode(new.as_file(), mode)?;
    }
    new.write_all(content)?;
    new.as_file().sync_data()?;
    new.replace(name)
}
