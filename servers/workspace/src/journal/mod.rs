//! What each turn changed, kept outside the workspace so that it can be shown, undone and redone.

mod contents;
mod edits;
mod store;
mod summary;
mod watch;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

pub(crate) use self::contents::Contents;
pub use self::edits::Reversal;
use self::edits::Role;
use self::store::{Record, TurnFolder};
pub use self::summary::{ChangeKind, FileChange, TurnChanges};
pub use self::watch::{Difference, Watch};
use crate::platform::files::create_private;
use crate::step::{Step, take_all};
use crate::tree::Comparison;
use crate::{Error, Workspace, shown};

#[derive(Debug, thiserror::Error)]
pub enum JournalError {
    #[error("{0:?} is not a turn id. Use up to 128 letters, digits, dots, dashes and underscores.")]
    BadTurn(String),
    #[error("That turn changed no files, or is too old to still be in the undo journal.")]
    NoChanges,
    #[error("That turn's changes are already undone.")]
    AlreadyUndone,
    #[error("That turn's changes are in place, so there is nothing to redo.")]
    NotUndone,
    #[error("A command of that turn is still running. Stop it, or wait for its end.")]
    Running,
    #[error("Nothing was restored: {} is no longer the folder which that turn changed. Put that one back first.", .0.display())]
    Replaced(PathBuf),
    #[error("There is no edit to {0}. What a command changed is undone with its whole turn.")]
    NoEdit(Reversal),
    #[error("That turn changed files in {}. Open that folder instead.", .0.display())]
    OtherWorkspace(PathBuf),
    #[error("Nothing was restored, because later changes to these would be lost: {}. Revert those changes first.", .0.join(", "))]
    ChangedSince(Vec<String>),
    #[error("This turn has changed more than undo can hold. Continue in a new message.")]
    Full,
    #[error("{} was written by a newer LevPro. Update LevPro to use it.", .0.display())]
    Newer(PathBuf),
    #[error("Cannot use the undo journal at {}: {source}. Check its permissions and the free disk space.", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("Nothing was restored. {0}")]
    Workspace(#[source] Error),
}

impl JournalError {
    fn at(path: &Path) -> impl Fn(io::Error) -> Self + Copy {
        move |source| Self::Io { path: path.to_owned(), source }
    }
}

/// One folder of turns, which any number of processes may use at once.
#[derive(Debug, Clone)]
pub struct Journal {
    folder: PathBuf,
}

impl Journal {
    /// Touches nothing: the folder is made on first use.
    pub fn open(folder: impl AsRef<Path>) -> Self {
        Self { folder: folder.as_ref().to_owned() }
    }

    /// The net effect of a turn. It has no files if the turn changed none or was pruned.
    pub fn changes(&self, turn: &str) -> Result<TurnChanges, JournalError> {
        let folder = TurnFolder::new(&self.folder, turn)?;
        if !folder.exists() {
            return Ok(TurnChanges::default());
        }
        let _lock = self.lock()?;
        let Some(record) = folder.load()? else { return Ok(TurnChanges::default()) };
        Ok(changes_in(&folder, record))
    }

    /// Takes back all of a turn's changes, or none if a file was changed since.
    pub fn undo(&self, turn: &str, workspace: &Workspace) -> Result<TurnChanges, JournalError> {
        self.replay(turn, workspace, true)
    }

    /// Makes an undone turn's changes again, on the same terms.
    pub fn redo(&self, turn: &str, workspace: &Workspace) -> Result<TurnChanges, JournalError> {
        self.replay(turn, workspace, false)
    }

    /// Deletes a turn's copies of files, for when its chat is deleted.
    pub fn forget(&self, turn: &str) -> Result<(), JournalError> {
        let folder = TurnFolder::new(&self.folder, turn)?;
        if !folder.exists() {
            return Ok(());
        }
        let _lock = self.lock()?;
        folder.remove()
    }

    /// Forgets every turn, and the copies of every folder. No command may be running.
    pub fn clear(&self) -> Result<(), JournalError> {
        let _lock = self.lock()?;
        let failed = JournalError::at(&self.folder);
        let mut folders =
            std::fs::read_dir(&self.folder).map_err(failed)?.flatten().filter(|entry| entry.path().is_dir());
        folders.try_for_each(|entry| std::fs::remove_dir_all(entry.path())).map_err(failed)
    }

    /// Writes the steps down and only then takes them.
    pub(crate) fn record(&self, turn: &str, workspace: &Workspace, steps: Vec<Step>) -> Result<(), Error> {
        let folder = TurnFolder::new(&self.folder, turn).map_err(unrecorded)?;
        let _lock = self.lock().map_err(unrecorded)?;
        self.record_locked(&folder, workspace, steps, Role::Edit)
    }

    /// Writes down steps that another program has taken. Their contents are in `copies`.
    fn record_found(
        &self,
        turn: &str,
        workspace: &Workspace,
        found: Comparison,
        copies: Contents,
        is_cut: bool,
    ) -> Result<(), JournalError> {
        if found.steps.is_empty() && found.unrecorded.is_empty() {
            return Ok(());
        }
        let folder = TurnFolder::new(&self.folder, turn)?;
        let mut record = self.record_to_extend(&folder, workspace)?;
        record.unrecorded.extend(found.unrecorded);
        for step in found.steps {
            if step.try_map(|name| folder.contents().take_from(copies, name)).is_ok() {
                record.steps.push(step);
            } else {
                record.unrecorded.extend(step.paths().into_iter().map(shown));
            }
        }
        record.unrecorded.sort();
        record.unrecorded.dedup();
        record.is_cut |= is_cut;
        folder.save(&record)
    }

    fn record_to_extend(&self, folder: &TurnFolder, workspace: &Workspace) -> Result<Record, JournalError> {
        match folder.load()? {
            Some(record) if record.root != workspace.root => Err(JournalError::OtherWorkspace(record.root)),
            // As in an editor, a change after an undo ends the chance to redo.
            Some(record) if !record.undone => Ok(record),
            _ => {
                store::make_room(&self.folder);
                Ok(Record::new(workspace))
            }
        }
    }

    fn record_locked(
        &self,
        folder: &TurnFolder,
        workspace: &Workspace,
        steps: Vec<Step>,
        role: Role,
    ) -> Result<(), Error> {
        let change = |_: &[String]| {
            let earlier = self.record_to_extend(folder, workspace).map_err(unrecorded)?;
            folder.append(earlier.clone(), &steps, role).map_err(unrecorded)?;
            let paths = paths_of(&steps);
            workspace.take_steps(steps).map(|()| ((), paths)).inspect_err(|_| {
                // Should this fail too, undo passes over a step that was never taken.
                let _ = folder.save(&earlier);
            })
        };
        self.beside_watches(workspace, change).map_err(unrecorded)?
    }

    fn replay(&self, turn: &str, workspace: &Workspace, undo: bool) -> Result<TurnChanges, JournalError> {
        let folder = TurnFolder::new(&self.folder, turn)?;
        let _lock = self.lock()?;
        self.beside_watches(workspace, |watched| {
            if watched.iter().any(|watched| watched == turn) {
                return Err(JournalError::Running);
            }
            let record = replay_record(&folder, workspace, undo)?;
            let paths = paths_of(&record.steps);
            Ok((changes_in(&folder, record), paths))
        })?
    }

    fn lock(&self) -> Result<File, JournalError> {
        let failed = JournalError::at(&self.folder);
        // The journal holds copies of files that other users may not read.
        create_private(&self.folder).map_err(failed)?;
        let file = File::create(self.folder.join("journal.lock")).map_err(failed)?;
        file.lock().map_err(failed)?;
        Ok(file)
    }
}

/// Returns the record as it then is.
fn replay_record(folder: &TurnFolder, workspace: &Workspace, undo: bool) -> Result<Record, JournalError> {
    let record = folder.load()?.filter(|record| !record.steps.is_empty()).ok_or(JournalError::NoChanges)?;
    if record.root != workspace.root {
        return Err(JournalError::OtherWorkspace(record.root));
    } else if record.undone == undo {
        return Err(if undo { JournalError::AlreadyUndone } else { JournalError::NotUndone });
    }

    let steps = if undo {
        record.steps.iter().rev().cloned().map(Step::inverse).collect()
    } else {
        record.steps.clone()
    };
    let changed = summary::changed_since(&steps, workspace);
    if !changed.is_empty() {
        return Err(JournalError::ChangedSince(changed));
    }
    // One content at a time, since a command can change more than memory holds.
    let has_acted =
        take_all(steps, |step| workspace.take_step(&folder.with_contents(step)?).map_err(not_restored))?;
    if !has_acted && record.root_id.is_some_and(|id| id != workspace.id()) {
        return Err(JournalError::Replaced(record.root));
    }
    let record = Record { undone: undo, ..record };
    folder.save(&record)?;
    Ok(record)
}

fn changes_in(folder: &TurnFolder, Record { steps, undone, unrecorded, is_cut, .. }: Record) -> TurnChanges {
    TurnChanges { files: summary::summarise(&steps, folder.contents()), undone, unrecorded, is_cut }
}

fn paths_of<C>(steps: &[Step<C>]) -> Vec<PathBuf> {
    steps.iter().flat_map(Step::paths).map(Path::to_owned).collect()
}

fn unrecorded(error: JournalError) -> Error {
    Error::Unrecorded(Box::new(error))
}

fn not_restored(error: Error) -> JournalError {
    match error {
        Error::Changed(path) | Error::Exists(path) | Error::NotFound(path) => {
            JournalError::ChangedSince(vec![path])
        }
        error => JournalError::Workspace(error),
    }
}
