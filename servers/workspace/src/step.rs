//! The reversible steps that every change, undo and redo is made of.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;
use cap_tempfile::TempFile;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::shown;
use crate::platform::files::{keep_owner, rename_new, set_mode};
use crate::{Error, Workspace};

/// The most files that one change takes.
pub(crate) const MAX_FILES: usize = 5000;
/// The most content that undo holds for one turn.
pub(crate) const MAX_TURN_MIB: u64 = 128;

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
    },
    MakeFolder {
        path: PathBuf,
    },
    RemoveFolder {
        path: PathBuf,
    },
}

impl<Content> Step<Content> {
    pub(crate) fn inverse(self) -> Self {
        match self {
            Self::Write { path, before, after, mode } => {
                Self::Write { path, before: after, after: before, mode }
            }
            Self::Move { from, to } => Self::Move { from: to, to: from },
            Self::MakeFolder { path } => Self::RemoveFolder { path },
            Self::RemoveFolder { path } => Self::MakeFolder { path },
        }
    }

    pub(crate) fn touches(&self, folder_or_file: &Path) -> bool {
        match self {
            Self::Write { path, .. } | Self::MakeFolder { path } | Self::RemoveFolder { path } => {
                path.starts_with(folder_or_file)
            }
            Self::Move { from, to } => from.starts_with(folder_or_file) || to.starts_with(folder_or_file),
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
            Self::Move { from, to } => Step::Move { from: from.clone(), to: to.clone() },
            Self::MakeFolder { path } => Step::MakeFolder { path: path.clone() },
            Self::RemoveFolder { path } => Step::RemoveFolder { path: path.clone() },
        })
    }
}

impl Workspace {
    /// Takes all the steps, or on a failure takes back those already taken.
    pub(crate) fn take_steps(&self, steps: Vec<Step>) -> Result<(), Error> {
        let mut taken = Vec::new();
        for step in steps {
            match self.take_step(&step) {
                Ok(true) => taken.push(step),
                Ok(false) => {}
                Err(error) => {
                    for step in taken.into_iter().rev() {
                        // The first error is the one to report, and the rest must still be tried.
                        let _ = self.take_step(&step.inverse());
                    }
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    /// False if there was nothing to do, as when a crash came between the journal and the change.
    fn take_step(&self, step: &Step) -> Result<bool, Error> {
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
            Step::Move { from, to } => {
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
        }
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

/// Replaces a file atomically, keeping its mode and, where permitted, its owner. `mode` is for a new file.
pub(crate) fn replace(parent: &Dir, name: &Path, content: &[u8], mode: Option<u32>) -> io::Result<()> {
    let mut new = TempFile::new(parent)?;
    if let Some(old) = parent.symlink_metadata(name).ok().filter(|old| old.is_file()) {
        keep_owner(new.as_file(), &old);
        new.as_file().set_permissions(old.permissions())?;
    } else if let Some(mode) = mode {
        set_mode(new.as_file(), mode)?;
    }
    new.write_all(content)?;
    new.as_file().sync_data()?;
    new.replace(name)
}
