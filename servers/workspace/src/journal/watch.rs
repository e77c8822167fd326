//! Records what a command or an agent changes, by comparing the folder with how it was.
//!
//! Each workspace has a folder in `trees/`, with copies of its files, the latest tree, and two files for each
//! watch. All is on disk before the program starts, so another process can finish a watch that was killed.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, SystemTime};

use cap_std::fs::Metadata;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::store::{TurnFolder, VERSION};
use super::{Contents, Journal, JournalError};
use crate::Workspace;
use crate::platform::files::create_private;
use crate::stamp::{Stamp, seconds};
use crate::step::{Step, hash};
use crate::tree::{Scan, Scope, Tree, compare};

const TREES: &str = "trees";
const CONTENTS: &str = "contents";
/// A watch that has ended leaves its state under this name, for the next one to start from.
const LATEST: &str = "latest.json";
/// Is locked, and touched every [`HEARTBEAT`], for as long as its watch's process lives.
const ALIVE: &str = "alive";
const HEARTBEAT: Duration = Duration::from_secs(1);
/// What changed this long after a killed watch's last sign of life is the user's work.
const LAST_BREATH_SECONDS: u64 = 3;
const KEPT_UNUSED_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

/// While it lives, changes to the folder count as those of its turn. Where several overlap, the latest gets them.
#[derive(Debug)]
pub struct Watch {
    journal: Journal,
    path: PathBuf,
    /// As it was saved, with its file's stamp. While that holds, the file need not be read.
    saved: (State, Option<Stamp>),
    _alive: File,
    _heartbeat: mpsc::Sender<()>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Difference {
    /// The files that were made, changed or deleted.
    pub changed: BTreeSet<String>,
    /// What changed, and cannot be put back.
    pub unrecorded: BTreeSet<String>,
    /// The folder has more files than were compared.
    pub is_cut: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct State {
    version: u64,
    root_id: u64,
    turn: String,
    scope: Scope,
    difference: Difference,
    tree: Tree,
}

impl Watch {
    pub fn end(self, workspace: &Workspace) -> Result<Difference, JournalError> {
        let (_lock, trees) = (self.journal.lock()?, TreeFolder::of(&self.journal, &workspace.root));
        let (state, stamp) = self.saved;
        let mut in_memory = (stamp.is_some() && stamp == stamp_of(&self.path)).then_some(state);
        let state_at = |path: &Path| in_memory.take_if(|_| path == self.path).or_else(|| load(path));
        let states = self.journal.catch_up_from(state_at, workspace, &[])?;
        let own = states.into_iter().find(|(path, _)| *path == self.path);
        trees.retire(&self.path)?;
        Ok(own.map(|(_, state)| state.difference).unwrap_or_default())
    }
}

impl Journal {
    /// Copies what has changed in the folder since it was last watched.
    pub fn watch(&self, turn: &str, workspace: &Workspace, scope: Scope) -> Result<Watch, JournalError> {
        TurnFolder::new(&self.folder, turn)?;
        let (_lock, trees) = (self.lock()?, TreeFolder::of(self, &workspace.root));
        let failed = JournalError::at(&trees.0);
        let running = self.catch_up_locked(workspace, &[])?.pop().map(|(_, state)| state);
        if !trees.0.exists() {
            self.drop_unused_trees();
        }
        create_private(&trees.0).map_err(failed)?;
        let contents = Contents(&trees.contents());
        let scan =
            Scan { workspace, scope: &scope, contents, earlier: &Tree::default(), is_follow_up: false };
        // Side by side, since each takes about as long as the other.
        let (listed, earlier) = thread::scope(|threads| {
            let loading = threads.spawn(|| running.map_or_else(|| trees.take_up(), |state| state.tree));
            (scan.list(), loading.join().unwrap_or_default())
        });
        let tree = Scan { earlier: &earlier, ..scan }.with_copies(listed);

        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let path = trees.0.join(format!("{:020}.json", now.as_micros()));
        let difference = Difference { is_cut: tree.is_cut, ..Difference::default() };
        let (root_id, turn) = (workspace.id(), turn.to_owned());
        let state = State { version: VERSION, root_id, turn, scope, difference, tree };
        save(&path, &state)?;
        let saved = (state, stamp_of(&path));

        let alive = File::create(path.with_extension(ALIVE)).map_err(failed)?;
        alive.lock().map_err(failed)?;
        let ((heartbeat, ended), touched) = (mpsc::channel(), path.with_extension(ALIVE));
        thread::spawn(move || {
            while ended.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
                let _ = File::options()
                    .write(true)
                    .open(&touched)
                    .and_then(|file| file.set_modified(SystemTime::now()));
            }
        });
        Ok(Watch { journal: self.clone(), path, saved, _alive: alive, _heartbeat: heartbeat })
    }

    /// Records what has changed so far under the watches of this folder, and ends those that were killed.
    pub fn catch_up(&self, workspace: &Workspace) -> Result<(), JournalError> {
        if !TreeFolder::of(self, &workspace.root).watches().is_empty() {
            let _lock = self.lock()?;
            self.catch_up_locked(workspace, &[])?;
        }
        Ok(())
    }

    /// Deletes the copies of a workspace's files.
    pub fn forget_folder(&self, root: &Path) -> Result<(), JournalError> {
        let trees = TreeFolder::of(self, root);
        if !trees.0.exists() {
            return Ok(());
        }
        let _lock = self.lock()?;
        fs::remove_dir_all(&trees.0).map_err(JournalError::at(&trees.0))
    }

    /// Makes a change of our own, which no watch must take for its program's. `change` is told which turns are
    /// watched, and also returns the paths that it touched.
    pub(super) fn beside_watches<T, E>(
        &self,
        workspace: &Workspace,
        change: impl FnOnce(&[String]) -> Result<(T, Vec<PathBuf>), E>,
    ) -> Result<Result<T, E>, JournalError> {
        let turns =
            Vec::from_iter(self.catch_up_locked(workspace, &[])?.into_iter().map(|(_, state)| state.turn));
        Ok(change(&turns).map(|(outcome, paths)| {
            // The change is made. Should this fail, it is only recorded twice.
            let _ = self.catch_up_locked(workspace, &paths);
            outcome
        }))
    }

    /// Returns the watches that go on, the latest first. Changes under `ours` are passed over.
    pub(super) fn catch_up_locked(
        &self,
        workspace: &Workspace,
        ours: &[PathBuf],
    ) -> Result<Vec<(PathBuf, State)>, JournalError> {
        self.catch_up_from(load, workspace, ours)
    }

    fn catch_up_from(
        &self,
        mut state_at: impl FnMut(&Path) -> Option<State>,
        workspace: &Workspace,
        ours: &[PathBuf],
    ) -> Result<Vec<(PathBuf, State)>, JournalError> {
        let (trees, mut running) = (TreeFolder::of(self, &workspace.root), Vec::new());
        let contents = Contents(&trees.contents());
        let (ours, mut recorded) =
            (HashSet::<_>::from_iter(ours.iter().map(PathBuf::as_path)), HashSet::new());
        for path in trees.watches() {
            let died_at = time_of_death(&path.with_extension(ALIVE));
            // The changes to a folder that has taken the place of the watched one are not the program's.
            let Some(mut state) = state_at(&path).filter(|state| state.root_id == workspace.id()) else {
                trees.retire(&path)?;
                continue;
            };
            let tree =
                Scan { workspace, scope: &state.scope, contents, earlier: &state.tree, is_follow_up: true }
                    .run();
            if !tree.has_same_nodes(&state.tree) {
                let until = died_at.map_or(u64::MAX, |time| time + LAST_BREATH_SECONDS);
                let is_accounted_for = |path: &Path| {
                    recorded.contains(path) || path.ancestors().any(|above| ours.contains(above))
                };
                let found = compare(&state.tree, &tree, until, is_accounted_for);
                recorded.extend(found.steps.iter().flat_map(Step::paths).map(Path::to_owned));
                state.difference.is_cut |= tree.is_cut;
                state.difference.changed.extend(found.changed.iter().cloned());
                state.difference.unrecorded.extend(found.unrecorded.iter().cloned());
                self.record_found(&state.turn, workspace, found, contents, state.difference.is_cut)?;
                state.tree = tree;
                save(&path, &state)?;
            }
            if died_at.is_some() {
                trees.retire(&path)?;
            } else {
                running.push((path, state));
            }
        }
        Ok(running)
    }

    fn drop_unused_trees(&self) {
        for entry in fs::read_dir(self.folder.join(TREES)).into_iter().flatten().flatten() {
            let used = entry.metadata().and_then(|folder| folder.modified()).ok();
            if used.and_then(|time| time.elapsed().ok()).is_some_and(|age| age > KEPT_UNUSED_FOR) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
    }
}

struct TreeFolder(PathBuf);

impl TreeFolder {
    fn of(journal: &Journal, root: &Path) -> Self {
        Self(journal.folder.join(TREES).join(&hash(root.as_os_str().as_encoded_bytes())[..32]))
    }

    fn contents(&self) -> PathBuf {
        self.0.join(CONTENTS)
    }

    /// The tree of the watch that ended last. Copies that it does not name are deleted, so no watch may be running.
    fn take_up(&self) -> Tree {
        let tree = load(&self.0.join(LATEST)).unwrap_or_default().tree;
        Contents(&self.contents()).keep_only(&tree.contents());
        tree
    }

    /// The file of each watch's state, the latest first.
    fn watches(&self) -> Vec<PathBuf> {
        let paths = fs::read_dir(&self.0).into_iter().flatten().flatten().map(|entry| entry.path());
        let is_watch =
            |path: &PathBuf| path.extension().is_some_and(|it| it == "json") && !path.ends_with(LATEST);
        let mut watches: Vec<_> = paths.filter(is_watch).collect();
        watches.sort_by(|left, right| right.cmp(left));
        watches
    }

    fn retire(&self, watch: &Path) -> Result<(), JournalError> {
        let _ = fs::remove_file(watch.with_extension(ALIVE));
        match fs::rename(watch, self.0.join(LATEST)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(JournalError::at(watch)(error)),
            _ => Ok(()),
        }
    }
}

/// In seconds from 1970. `None` while its process holds the lock.
fn time_of_death(alive: &Path) -> Option<u64> {
    // With no such file, the process died before its program began.
    let Ok(file) = File::open(alive) else { return Some(0) };
    file.try_lock().ok()?;
    Some(file.metadata().and_then(|file| file.modified()).map_or(0, seconds))
}

fn stamp_of(path: &Path) -> Option<Stamp> {
    Some(Stamp::of(&Metadata::from_file(&File::open(path).ok()?).ok()?))
}

/// A state that cannot be read costs a new copy of the folder.
fn load(path: &Path) -> Option<State> {
    serde_json::from_slice(&fs::read(path).ok()?).ok().filter(|state: &State| state.version == VERSION)
}

fn save(path: &Path, state: &State) -> Result<(), JournalError> {
    let write = || {
        let file = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        let mut buffer = BufWriter::new(file.as_file());
        serde_json::to_writer(&mut buffer, state)?;
        buffer.flush()?;
        drop(buffer);
        file.persist(path)?;
        Ok(())
    };
    write().map_err(JournalError::at(path))
}
