//! A copy of the workspace in its sandbox, for code to change in the workspace's stead.
//!
//! All under the sandbox is code's to tamper with, so it is reached by handles that follow no link.

mod compare;
mod kept;
mod proposal;
mod refresh;
mod scan;
mod sources;
mod staging;

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use cap_fs_ext::{FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::OpenOptions;

pub use self::kept::is_kept_copy;
pub use self::proposal::Proposal;
use self::refresh::Placed;
use crate::platform::files::remove_tree;
use crate::{Error, WORKING_COPIES, Workspace};

/// How many programs can run on copies of one workspace at once.
const MAX_COPIES: usize = 8;

/// Held by one run at a time, whichever process it is in.
#[derive(Debug)]
pub struct WorkingCopy<'a> {
    workspace: &'a Workspace,
    sandbox: &'a Workspace,
    /// The sandbox's [`WORKING_COPIES`].
    home: Workspace,
    tree: Workspace,
    placed: BTreeMap<String, Placed>,
    _lock: File,
}

/// What code did to a copy.
#[derive(Debug)]
pub struct Findings {
    pub proposal: Proposal,
    /// The files that are now in the sandbox too, at the same paths.
    pub kept: Vec<String>,
    /// The links and special files that were made or removed, which no proposal holds.
    pub left_out: Vec<String>,
}

impl<'a> WorkingCopy<'a> {
    /// Takes a copy that no other run is using, and makes it the same as the workspace.
    pub fn open(workspace: &'a Workspace, sandbox: &'a Workspace) -> Result<Self, Error> {
        let home = own_folder(sandbox, WORKING_COPIES)?;
        for number in 0..MAX_COPIES {
            let Some(lock) = try_lock(&home, &format!("{number}.lock"))? else { continue };
            let sources = sources::list(workspace, sandbox)?;
            let (tree, placed) = refresh::refresh(&home, &number.to_string(), sources, workspace, sandbox)?;
            return Ok(Self { workspace, sandbox, home, tree, placed, _lock: lock });
        }
        Err(Error::Busy)
    }

    /// Where code is to run.
    pub fn path(&self) -> &Path {
        self.tree.root()
    }

    /// Compares the copy with what it was. New files are kept in the sandbox, as are rewritten pictures.
    pub fn finish(self, is_picture: fn(&str) -> bool) -> Result<Findings, Error> {
        // Code may have closed the copy's own folder.
        let name = self.tree.root.file_name().unwrap_or_default().to_string_lossy();
        own_folder(&self.home, &name)?;
        let comparison = compare::compare(&self)?;
        let pictures = comparison.rewritten.into_iter().filter(|path| is_picture(path));
        let created = comparison.changes.iter().filter_map(proposal::Change::created).map(str::to_owned);
        let kept = created.chain(pictures).filter(|path| kept::keep(&self, path).is_some()).collect();
        let contents = staging::stage(&self.home, &self.tree, &comparison.changes)?;
        let proposal = Proposal {
            root: self.workspace.root.clone(),
            sandbox: self.sandbox.root.clone(),
            contents,
            changes: comparison.changes,
        };
        Ok(Findings { proposal, kept, left_out: comparison.left_out })
    }
}

/// Opens a folder of ours, which is made anew if code has put something else there.
fn own_folder(parent: &Workspace, name: &str) -> Result<Workspace, Error> {
    let failed = |error| Error::io(parent.root.join(name), error);
    match parent.dir.symlink_metadata(name) {
        Ok(found) if found.is_dir() => scan::regain(&parent.dir, name, &found).map_err(failed)?,
        Ok(_) => remove(parent, name)?,
        Err(_) => {}
    }
    // Another process may be making it just now.
    match parent.dir.create_dir(name) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(failed(error)),
        _ => parent.subfolder(Path::new(name)),
    }
}

/// `None` if another run holds the lock.
fn try_lock(home: &Workspace, name: &str) -> Result<Option<File>, Error> {
    let failed = |error| Error::io(home.root.join(name), error);
    if home.dir.symlink_metadata(name).is_ok_and(|found| !found.is_file() || found.permissions().readonly()) {
        remove(home, name)?;
    }
    let mut options = OpenOptions::new();
    options.write(true).create(true).follow(FollowSymlinks::No).nonblock(true);
    let file = home.dir.open_with(name, &options).map_err(failed)?.into_std();
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(failed(error)),
    }
}

/// Removes whatever is at a path, if anything.
fn remove(root: &Workspace, path: &str) -> Result<(), Error> {
    let path = native(path);
    let (parent, name) = root.open_parent(&path)?;
    let removed = match parent.symlink_metadata(name) {
        Ok(found) if found.is_dir() => remove_tree(&parent, name),
        Ok(_) => cap_fs_ext::DirExt::remove_file_or_symlink(&parent, name),
        Err(_) => Ok(()),
    };
    removed.map_err(|error| Error::io(root.root.join(&path), error))
}

/// Creates a file in place of whatever is at a path.
fn create(root: &Workspace, path: &str) -> Result<cap_std::fs::File, Error> {
    remove(root, path)?;
    let path = native(path);
    let (parent, name) = root.open_parent(&path)?;
    let file = parent.open_with(name, OpenOptions::new().write(true).create_new(true));
    file.map_err(|error| Error::io(root.root.join(&path), error))
}

fn native(path: &str) -> PathBuf {
    path.split_terminator('/').collect()
}

/// Tools make these as they run, and nobody wants them proposed.
fn is_cache(name: &str) -> bool {
    ["__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".ipynb_checkpoints"]
        .contains(&name)
}
