//! Folds a turn's steps into what happened to each file.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Contents;
use crate::diff::Diff;
use crate::error::shown;
use crate::step::{Step, hash};
use crate::{Workspace, decode_text};

/// A turn is summed up whenever its chat is opened, so only this many files, of this stored size, get a diff.
const MAX_DIFFS: usize = 500;
const MAX_DIFFED_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TurnChanges {
    pub files: Vec<FileChange>,
    pub undone: bool,
    /// What a command or an agent changed, and undo cannot put back.
    pub unrecorded: Vec<String>,
    /// The folder was too large to be watched whole.
    pub is_cut: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileChange {
    /// Relative to the root, as the turn left it.
    pub path: String,
    pub kind: ChangeKind,
    /// How many files it stands for: those of a moved folder, and none if such a folder counts it already.
    pub count: usize,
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

#[derive(Clone, Copy, PartialEq)]
enum Item<'a> {
    Content(&'a str),
    Link(&'a Path),
}

/// One file, link or folder, followed through the steps.
#[derive(Default)]
struct Trace<'a> {
    origin: PathBuf,
    path: PathBuf,
    /// What it held at first and at last, if it was written, made or deleted.
    items: Option<(Option<Item<'a>>, Option<Item<'a>>)>,
    modes: Option<(u32, u32)>,
    is_made_folder: bool,
    is_removed_folder: bool,
    moved_files: usize,
}

#[derive(Default)]
struct Traces<'a> {
    all: Vec<Trace<'a>>,
    /// Where in `all` the present holder of each path is.
    by_path: BTreeMap<PathBuf, usize>,
}

impl<'a> Traces<'a> {
    fn of(steps: &'a [Step<String>]) -> Vec<Trace<'a>> {
        let mut traces = Self::default();
        for step in steps {
            match step {
                Step::Write { path, before, after, .. } => {
                    let item = |name: &'a Option<String>| name.as_deref().map(Item::Content);
                    traces.change(path, item(before), item(after));
                }
                Step::MakeLink { path, target } => traces.change(path, None, Some(Item::Link(target))),
                Step::RemoveLink { path, target } => traces.change(path, Some(Item::Link(target)), None),
                Step::Mode { path, before, after } => {
                    traces.at(path).modes.get_or_insert((*before, *after)).1 = *after
                }
                Step::MakeFolder { path } => {
                    let trace = traces.at(path);
                    trace.is_made_folder = !std::mem::take(&mut trace.is_removed_folder);
                }
                Step::RemoveFolder { path } => {
                    let trace = traces.at(path);
                    trace.is_removed_folder = !std::mem::take(&mut trace.is_made_folder);
                    trace.modes = None;
                }
                Step::Move { from, to, files } => {
                    traces.at(from).moved_files = *files;
                    traces.carry(from, to);
                }
            }
        }
        traces.all
    }

    fn at(&mut self, path: &Path) -> &mut Trace<'a> {
        if !self.by_path.contains_key(path) {
            let from_above = |above: &Path| {
                let folder = &self.all[*self.by_path.get(above)?];
                Some(folder.origin.join(path.strip_prefix(above).ok()?))
            };
            let origin = path.ancestors().find_map(from_above).unwrap_or_else(|| path.to_owned());
            self.by_path.insert(path.to_owned(), self.all.len());
            self.all.push(Trace { origin, path: path.to_owned(), ..Trace::default() });
        }
        &mut self.all[self.by_path[path]]
    }

    fn change(&mut self, path: &Path, before: Option<Item<'a>>, after: Option<Item<'a>>) {
        self.at(path).items.get_or_insert((before, after)).1 = after;
    }

    fn carry(&mut self, from: &Path, to: &Path) {
        let inside = self.by_path.range(from.to_owned()..).take_while(|(path, _)| path.starts_with(from));
        for (path, index) in Vec::from_iter(inside.map(|(path, &index)| (path.clone(), index))) {
            self.by_path.remove(&path);
            self.all[index].path = to.iter().chain(path.iter().skip(from.iter().count())).collect();
            self.by_path.insert(self.all[index].path.clone(), index);
        }
    }
}

impl Trace<'_> {
    /// `None` if it ends as it began.
    fn kind(&self, has_moved_with_folder: bool) -> Option<ChangeKind> {
        let has_new_mode = self.modes.is_some_and(|(before, after)| before != after);
        Some(match self.items {
            Some((None, Some(_))) => ChangeKind::Created,
            Some((Some(_), None)) => ChangeKind::Deleted,
            _ if self.is_made_folder => ChangeKind::FolderCreated,
            _ if self.is_removed_folder => ChangeKind::FolderRemoved,
            Some((None, None)) => return None,
            _ if self.origin != self.path && !has_moved_with_folder => {
                ChangeKind::Moved { from: shown(&self.origin) }
            }
            Some((before, after)) if before != after => ChangeKind::Modified,
            _ if has_new_mode => ChangeKind::Modified,
            _ => return None,
        })
    }

    fn diff(&self, contents: Contents) -> Option<Diff> {
        let side = |item, path: &Path| match item {
            None => Some(("/dev/null".to_owned(), String::new())),
            Some(Item::Content(name)) if contents.stored_size(name) <= MAX_DIFFED_BYTES => {
                Some((shown(path), decode_text(&contents.read(name).ok()?).unwrap_or_default()))
            }
            Some(_) => None,
        };
        let (before, after) = self.items?;
        let ((old_name, old), (new_name, new)) = (side(before, &self.origin)?, side(after, &self.path)?);
        Some(Diff::new(&old_name, &old, &new_name, &new))
    }
}

pub(super) fn summarise(steps: &[Step<String>], contents: Contents) -> Vec<FileChange> {
    let traces = Traces::of(steps);
    let moved: HashSet<&Path> = traces
        .iter()
        .filter(|trace| trace.moved_files > 0 && trace.origin != trace.path)
        .map(|trace| &*trace.path)
        .collect();
    let parents: HashSet<&Path> =
        traces.iter().flat_map(|trace| [trace.path.parent(), trace.origin.parent()]).flatten().collect();

    let mut files = Vec::new();
    for trace in &traces {
        let is_in_moved_folder = trace.path.ancestors().skip(1).any(|above| moved.contains(above));
        let Some(kind) = trace.kind(is_in_moved_folder && trace.moved_files == 0) else { continue };
        // A folder that came or went with what is in it goes without saying.
        if matches!(kind, ChangeKind::FolderCreated | ChangeKind::FolderRemoved)
            && parents.contains(&*trace.path)
        {
            continue;
        }
        let diff =
            if files.len() < MAX_DIFFS { trace.diff(contents).unwrap_or_default() } else { Diff::default() };
        let count =
            if is_in_moved_folder && kind == ChangeKind::Modified { 0 } else { trace.moved_files.max(1) };
        let path = shown(if kind == ChangeKind::Deleted { &trace.origin } else { &trace.path });
        files.push(FileChange {
            path,
            kind,
            count,
            diff: diff.unified,
            added: diff.added,
            removed: diff.removed,
        });
    }
    files
}

/// The files that are not as the steps expect to find them, so that all can be named at once.
/// Each step checks again as it is taken, which also covers moves, links and new files.
pub(super) fn changed_since(steps: &[Step<String>], workspace: &Workspace) -> Vec<String> {
    let changed = |trace: &Trace| {
        let Some((before @ Some(Item::Content(_)), after)) = trace.items else { return false };
        let now = workspace.content(&trace.origin).map(|content| content.as_deref().map(hash));
        !now.is_ok_and(|now| [before, after].contains(&now.as_deref().map(Item::Content)))
    };
    Traces::of(steps).into_iter().filter(changed).map(|trace| shown(&trace.origin)).collect()
}
