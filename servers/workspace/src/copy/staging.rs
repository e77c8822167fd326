//! Sets a proposal's contents aside, so that it outlasts the next run while the user decides.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::proposal::Change;
use super::{native, own_folder, remove};
use crate::{Error, WORKING_COPIES, Workspace};

/// Holds a folder for each recent proposal, with contents named by their SHA-256.
const PROPOSED: &str = "proposed";
const MAX_PROPOSALS: usize = 8;

/// Returns the folder of the contents, relative to the sandbox.
pub(super) fn stage(home: &Workspace, tree: &Workspace, changes: &[Change]) -> Result<PathBuf, Error> {
    let written: Vec<(&str, &str)> = changes.iter().filter_map(Change::written).collect();
    if written.is_empty() {
        return Ok(PathBuf::new());
    }
    let proposed = own_folder(home, PROPOSED)?;
    for old in proposed.list(".")?.iter().rev().skip(MAX_PROPOSALS - 1) {
        // Another process may be at it too, and the next run tries again.
        let _ = remove(&proposed, &old.name);
    }
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
    let name = format!("{now:020}-{}", std::process::id());
    let folder = own_folder(&proposed, &name)?;
    for (path, content) in written {
        let path = native(path);
        let (parent, file) = tree.open_parent(&path)?;
        parent.rename(file, &folder.dir, content).map_err(|error| Error::io(&path, error))?;
    }
    Ok(Path::new(WORKING_COPIES).join(PROPOSED).join(name))
}
