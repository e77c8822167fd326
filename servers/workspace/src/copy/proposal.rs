//! The changes that code made to a copy, which a host can show and then make in the workspace.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::native;
use crate::plan::Plan;
use crate::platform::files::mode_of;
use crate::stamp::Stamp;
use crate::step::hash;
use crate::{Editor, Error, Workspace, shown};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proposal {
    /// The workspace that was copied.
    pub(super) root: PathBuf,
    pub(super) sandbox: PathBuf,
    /// The folder in the sandbox where new contents wait.
    pub(super) contents: PathBuf,
    pub(super) changes: Vec<Change>,
}

/// A `stamp` is of the workspace's entry when it was copied, and a `content` is a SHA-256.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "change", rename_all = "snake_case")]
pub(super) enum Change {
    Create { path: String, content: String, is_executable: bool },
    Rewrite { path: String, content: String, stamp: Stamp },
    Delete { path: String, stamp: Stamp },
    Move { from: String, to: String, stamp: Stamp },
    MakeFolder { path: String },
    RemoveFolder { path: String },
}

impl Change {
    pub(super) fn created(&self) -> Option<&str> {
        if let Self::Create { path, .. } = self { Some(path) } else { None }
    }

    /// The path and the content, if it has a new one.
    pub(super) fn written(&self) -> Option<(&str, &str)> {
        match self {
            Self::Create { path, content, .. } | Self::Rewrite { path, content, .. } => Some((path, content)),
            _ => None,
        }
    }

    fn paths(&self) -> Vec<&str> {
        match self {
            Self::Move { from, to, .. } => vec![from, to],
            Self::Create { path, .. }
            | Self::Rewrite { path, .. }
            | Self::Delete { path, .. }
            | Self::MakeFolder { path }
            | Self::RemoveFolder { path } => vec![path],
        }
    }
}

impl Proposal {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// Every path that it would touch, folders and both ends of a move included, sorted.
    pub fn paths(&self) -> Vec<String> {
        let mut paths: Vec<String> = self.changes.iter().flat_map(Change::paths).map(str::to_owned).collect();
        paths.sort();
        paths.dedup();
        paths
    }

    /// One for each file, and for each folder that no other line has a path in.
    pub fn lines(&self) -> Vec<String> {
        let paths = self.changes.iter().flat_map(Change::paths);
        let mentioned: HashSet<&Path> = paths.flat_map(|path| Path::new(path).ancestors().skip(1)).collect();
        let line = |change: &Change| match change {
            Change::Create { path, .. } => Some(format!("created {path}")),
            Change::Rewrite { path, .. } => Some(format!("changed {path}")),
            Change::Delete { path, .. } => Some(format!("deleted {path}")),
            Change::Move { from, to, .. } => Some(format!("moved {from} to {to}")),
            Change::MakeFolder { path } | Change::RemoveFolder { path }
                if mentioned.contains(Path::new(path)) =>
            {
                None
            }
            Change::MakeFolder { path } => Some(format!("created folder {path}")),
            Change::RemoveFolder { path } => Some(format!("deleted folder {path}")),
        };
        self.changes.iter().filter_map(line).collect()
    }

    /// How many files it deletes.
    pub fn deletions(&self) -> usize {
        self.changes.iter().filter(|change| matches!(change, Change::Delete { .. })).count()
    }

    /// The files that are there now, and that it would rewrite, move or delete.
    pub fn altered(&self) -> impl Iterator<Item = &str> {
        self.changes.iter().filter_map(|change| match change {
            Change::Rewrite { path, .. } | Change::Delete { path, .. } | Change::Move { from: path, .. } => {
                Some(path.as_str())
            }
            Change::Create { .. } | Change::MakeFolder { .. } | Change::RemoveFolder { .. } => None,
        })
    }

    /// Makes all the changes or none, as one edit in the journal. `editor` is that of `workspace`.
    pub fn apply(&self, workspace: &Workspace, editor: Editor) -> Result<(), Error> {
        if self.root != workspace.root {
            return Err(Error::Outdated("the workspace".to_owned()));
        }
        for path in self.changes.iter().flat_map(Change::paths) {
            check_plain(Path::new(path))?;
            workspace.check_movable(&native(path))?;
        }
        let mut plan = Plan::new(workspace);
        for change in &self.changes {
            self.plan(change, workspace, editor, &mut plan)?;
        }
        editor.commit(plan)
    }

    fn plan(
        &self,
        change: &Change,
        workspace: &Workspace,
        editor: Editor,
        plan: &mut Plan,
    ) -> Result<(), Error> {
        match change {
            Change::Create { path, content, is_executable } => {
                let (resolved, after) =
                    (free(workspace, plan, path)?, self.content(workspace, path, content)?);
                plan.write(resolved, None, Some(after), if *is_executable { Some(0o755) } else { None })
            }
            Change::Rewrite { path, content, stamp } => {
                let resolved = unchanged(workspace, path, stamp)?;
                let (before, after) =
                    (editor.open_for_change(&resolved)?, self.content(workspace, path, content)?);
                plan.write(resolved, before, Some(after), None)
            }
            Change::Delete { path, stamp } => {
                let resolved = unchanged(workspace, path, stamp)?;
                let (before, mode) =
                    (editor.open_for_change(&resolved)?, mode_of(&workspace.metadata(&resolved)?));
                plan.write(resolved, before, None, Some(mode))
            }
            Change::Move { from, to, stamp } => {
                let (from, to) = (unchanged(workspace, from, stamp)?, free(workspace, plan, to)?);
                plan.rename(from, to)
            }
            Change::MakeFolder { path } => plan.make_folder(&native(path)),
            Change::RemoveFolder { path } => {
                plan.remove_folder(native(path));
                Ok(())
            }
        }
    }

    /// Later code can reach the contents, so each must still be what was proposed.
    fn content(&self, workspace: &Workspace, path: &str, wanted: &str) -> Result<Vec<u8>, Error> {
        let file = self.contents.join(wanted);
        let content = if let Ok(inside) = self.sandbox.strip_prefix(&workspace.root) {
            check_plain(&inside.join(&file))?;
            workspace.content(&inside.join(&file))
        } else {
            check_plain(&file)?;
            Workspace::open(&self.sandbox, None)?.content(&file)
        };
        let content = content.ok().flatten().filter(|content| hash(content) == wanted);
        content.ok_or_else(|| Error::Outdated(format!("the new content of {path}")))
    }
}

/// Steps take resolved paths, and a proposal comes from another process.
fn check_plain(path: &Path) -> Result<(), Error> {
    let is_plain = path.components().all(|name| matches!(name, Component::Normal(_)));
    if is_plain && path.file_name().is_some() { Ok(()) } else { Err(Error::Outside(shown(path))) }
}

fn unchanged(workspace: &Workspace, path: &str, stamp: &Stamp) -> Result<PathBuf, Error> {
    let resolved = native(path);
    let is_same = workspace.metadata(&resolved).is_ok_and(|now| Stamp::of(&now) == *stamp);
    if is_same { Ok(resolved) } else { Err(Error::Outdated(path.to_owned())) }
}

fn free(workspace: &Workspace, plan: &Plan, path: &str) -> Result<PathBuf, Error> {
    let resolved = native(path);
    let is_free = plan.is_freed(&resolved) || workspace.metadata(&resolved).is_err();
    if is_free { Ok(resolved) } else { Err(Error::Outdated(path.to_owned())) }
}
