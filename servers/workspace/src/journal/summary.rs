//! Folds a turn's steps into what happened to each file.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::diff::Diff;
use crate::error::shown;
use crate::step::Step;
use crate::{Workspace, decode_text};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TurnChanges {
    pub files: Vec<FileChange>,
    pub undone: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileChange {
    /// Relative to the root, as the turn left it.
    pub path: String,
    pub kind: ChangeKind,
    /// A unified diff; empty when no text changed.
    pub diff: String,
    pub added: usize,
    pub removed: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Created,
    Modified,
    Moved { from: String },
    Deleted,
    FolderCreated,
    FolderRemoved,
}

/// One file or folder, followed through the steps.
struct Trace<'a> {
    origin: PathBuf,
    path: PathBuf,
    fate: Fate<'a>,
}

enum Fate<'a> {
    Written { before: Option<&'a [u8]>, after: Option<&'a [u8]> },
    Moved,
    FolderMade,
}

fn trace(steps: &[Step]) -> Vec<Trace<'_>> {
    let mut traces: Vec<Trace> = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let (path, fate) = match step {
            Step::Write { path, before, after, .. } => {
                (path, Fate::Written { before: before.as_deref(), after: after.as_deref() })
            }
            Step::Move { from, .. } => (from, Fate::Moved),
            Step::MakeFolder { path } => (path, Fate::FolderMade),
            Step::RemoveFolder { path } => {
                traces.retain(|known| known.path != *path);
                continue;
            }
        };
        match (traces.iter_mut().find(|known| known.path == *path).map(|known| &mut known.fate), fate) {
            (None, fate) => {
                traces.push(Trace { origin: origin(path, &steps[..index]), path: path.clone(), fate })
            }
            (Some(Fate::Written { after: last, .. }), Fate::Written { after, .. }) => *last = after,
            (Some(known @ Fate::Moved), fate) => *known = fate,
            _ => {}
        }
        if let Step::Move { from, to } = step {
            for known in traces.iter_mut() {
                carry(&mut known.path, from, to);
            }
        }
    }
    traces
}

/// Where `path` was before the `earlier` steps.
fn origin(path: &Path, earlier: &[Step]) -> PathBuf {
    let mut path = path.to_owned();
    for step in earlier.iter().rev() {
        if let Step::Move { from, to } = step {
            carry(&mut path, to, from);
        }
    }
    path
}

fn carry(path: &mut PathBuf, from: &Path, to: &Path) {
    if let Ok(rest) = path.strip_prefix(from) {
        *path = to.iter().chain(rest).collect();
    }
}

pub(super) fn summarise(steps: &[Step], undone: bool) -> TurnChanges {
    let traces = trace(steps);
    let is_parent = |folder: &Path| traces.iter().any(|other| other.path.parent() == Some(folder));
    let change = |trace: &Trace| {
        let (from, path) = (shown(&trace.origin), shown(&trace.path));
        let text = |bytes: Option<&[u8]>| decode_text(bytes.unwrap_or_default()).unwrap_or_default();
        let diff = match trace.fate {
            Fate::Written { before, after } => Diff::new(
                if before.is_some() { &from } else { "/dev/null" },
                &text(before),
                if after.is_some() { &path } else { "/dev/null" },
                &text(after),
            ),
            Fate::Moved | Fate::FolderMade => Diff::default(),
        };
        let kind = match trace.fate {
            // A folder made on the way to something else goes without saying.
            Fate::FolderMade if is_parent(&trace.path) => return None,
            Fate::FolderMade => ChangeKind::FolderCreated,
            Fate::Written { before: None, after: None } => return None,
            Fate::Written { before: None, .. } => ChangeKind::Created,
            Fate::Written { after: None, .. } => ChangeKind::Deleted,
            _ if from != path => ChangeKind::Moved { from },
            Fate::Written { before, after } if before != after => ChangeKind::Modified,
            Fate::Written { .. } | Fate::Moved => return None,
        };
        let path = if kind == ChangeKind::Deleted { shown(&trace.origin) } else { path };
        Some(FileChange { path, kind, diff: diff.unified, added: diff.added, removed: diff.removed })
    };
    let files = traces.iter().filter_map(change).chain(removed_folders(steps, &traces)).collect();
    TurnChanges { files, undone }
}

/// A folder that went with the files in it, or that the turn itself made, goes without saying.
fn removed_folders(steps: &[Step], traces: &[Trace]) -> Vec<FileChange> {
    let mut removed = Vec::new();
    for step in steps {
        let Step::RemoveFolder { path } = step else { continue };
        let was_made =
            steps.iter().any(|other| matches!(other, Step::MakeFolder { path: made } if made == path));
        if !was_made && !traces.iter().any(|trace| trace.origin.starts_with(path)) {
            let kind = ChangeKind::FolderRemoved;
            removed.push(FileChange { path: shown(path), kind, diff: String::new(), added: 0, removed: 0 });
        }
    }
    removed
}

/// The files that are not as the steps expect to find them, so that all can be named at once.
/// Each step checks again as it is taken, which also covers moves and new files.
pub(super) fn changed_since(steps: &[Step], workspace: &Workspace) -> Vec<String> {
    let changed = |trace: &Trace| {
        let Fate::Written { before: before @ Some(_), after } = trace.fate else { return false };
        !workspace.content(&trace.origin).is_ok_and(|now| [before, after].contains(&now.as_deref()))
    };
    trace(steps).into_iter().filter(changed).map(|trace| shown(&trace.origin)).collect()
}
