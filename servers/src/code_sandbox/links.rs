//! Lets code in the sandbox open workspace files by relative path.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use levpro_workspace::platform::link;
use levpro_workspace::{EntryKind, Workspace};

/// Links to the workspace's top-level entries, which last for one run so that they never clutter a search.
pub(super) struct Links<'a> {
    sandbox: &'a Workspace,
    /// From the sandbox to the workspace; relative where possible, to survive a move of both.
    target: PathBuf,
    /// Held shared by every run in this sandbox, from any process. The last one out tidies up.
    in_use: Option<File>,
}

impl<'a> Links<'a> {
    pub(super) fn create(sandbox: &'a Workspace, workspace: &Workspace) -> Self {
        let is_inside = sandbox.root().parent() == Some(workspace.root());
        let target = if is_inside { Path::new("..") } else { workspace.root() }.to_owned();
        let in_use = File::open(sandbox.root()).ok().filter(|folder| folder.try_lock_shared().is_ok());
        // Git would take the sandbox for the work tree.
        for entry in workspace.list(".").into_iter().flatten().filter(|entry| entry.name != ".git") {
            // A file that earlier code wrote under the same name stays, and is the one that code sees.
            let _ = link(&target.join(&entry.name), &sandbox.root().join(&entry.name), entry.kind);
        }
        Self { sandbox, target, in_use }
    }
}

impl Drop for Links<'_> {
    fn drop(&mut self) {
        if self.in_use.as_ref().is_some_and(|folder| folder.try_lock().is_err()) {
            return;
        }
        for entry in
            self.sandbox.list(".").into_iter().flatten().filter(|entry| entry.kind == EntryKind::Link)
        {
            let path = self.sandbox.root().join(&entry.name);
            if fs::read_link(&path).is_ok_and(|target| target == self.target.join(&entry.name)) {
                // Windows removes a link to a folder as a folder. One left behind goes after the next run.
                let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir(&path));
            }
        }
    }
}
