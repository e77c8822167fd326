//! Keeps code's new files in the sandbox, where links to them hold whether or not they are applied.

use std::io::Write;
use std::path::Path;

use super::{WorkingCopy, create, native, own_folder};
use crate::{WORKING_COPIES, Workspace};

/// Holds an empty file for each name at the sandbox's top that [`keep`] has used.
const MARKS: &str = "kept";

/// Whether a path of the sandbox holds what code once proposed, which may be stale by now.
pub fn is_kept_copy(sandbox: &Workspace, path: &str) -> bool {
    let top = path.trim_start_matches("./").split('/').next().unwrap_or(path);
    sandbox.metadata(&Path::new(WORKING_COPIES).join(MARKS).join(top)).is_ok_and(|mark| mark.is_file())
}

/// `None` if something else is in the way, which is no reason to propose less.
pub(super) fn keep(copy: &WorkingCopy, path: &str) -> Option<()> {
    let top = path.split('/').next()?;
    // The sandbox's own files and folders have such names.
    if top.starts_with('.') {
        return None;
    }
    let is_extra = copy.placed.get(top).is_some_and(|placed| placed.source.is_extra);
    if !is_extra {
        create(&own_folder(&copy.home, MARKS).ok()?, top).ok()?;
    }
    for (slash, _) in path.match_indices('/') {
        let folder = native(&path[..slash]);
        let (parent, name) = copy.sandbox.open_parent(&folder).ok()?;
        // If it could not be made, the next step finds that out.
        let _ = parent.create_dir(name);
    }
    if copy.sandbox.metadata(&native(path)).is_ok_and(|found| found.is_dir()) {
        return None;
    }
    let content = copy.tree.content(&native(path)).ok()??;
    create(copy.sandbox, path).ok()?.write_all(&content).ok()
}
