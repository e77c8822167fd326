//! Undo and redo of one call's change, whichever server made it and in whichever turn.
//!
//! A reversal is itself journalled as a change of the present turn, so that turn can still be shown
//! and undone as a whole.

use std::collections::HashSet;
use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::store::TurnFolder;
use super::{Journal, JournalError, TurnChanges, not_restored, summary};
use crate::Workspace;
use crate::step::Step;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reversal {
    Undo,
    Redo,
}

impl fmt::Display for Reversal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Undo { "undo" } else { "redo" })
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Mark {
    /// Microseconds since 1970. Marks are made under the journal's lock, so this also names one.
    at: u64,
    steps: Range<usize>,
    role: Role,
}

/// A reversal names the mark that it took back.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Role {
    Edit,
    Undo(u64),
    Redo(u64),
}

impl Mark {
    pub(super) fn now(steps: Range<usize>, role: Role) -> Self {
        let at = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64;
        Self { at, steps, role }
    }

    fn takes_back(&self) -> Option<u64> {
        match self.role {
            Role::Edit => None,
            Role::Undo(mark) | Role::Redo(mark) => Some(mark),
        }
    }

    fn reversed_by(&self) -> Reversal {
        if matches!(self.role, Role::Undo(_)) { Reversal::Redo } else { Reversal::Undo }
    }
}

impl Journal {
    /// Reverses the latest edit, or undo, that touched something under the resolved path `within`.
    pub fn reverse_edit(
        &self,
        reversal: Reversal,
        within: &Path,
        turn: &str,
        workspace: &Workspace,
    ) -> Result<TurnChanges, JournalError> {
        let present = TurnFolder::new(&self.folder, turn)?;
        let _lock = self.lock()?;
        self.catch_up_locked(workspace, &[])?;
        // A turn that cannot be read has nothing to offer, and must not block the others.
        let turns: Vec<_> = TurnFolder::all(&self.folder)
            .filter_map(|folder| Some((folder.load().ok()??, folder)))
            .filter(|(record, _)| record.root == workspace.root && !record.undone)
            .collect();
        let edits = turns.iter().flat_map(|(record, folder)| {
            record
                .edits
                .iter()
                .filter_map(move |mark| Some((mark, record.steps.get(mark.steps.clone())?, folder)))
        });
        let taken_back: HashSet<u64> = edits.clone().filter_map(|(mark, ..)| mark.takes_back()).collect();
        let (mark, steps, folder) = edits
            .filter(|(mark, ..)| mark.reversed_by() == reversal && !taken_back.contains(&mark.at))
            .filter(|(_, steps, _)| steps.iter().flat_map(Step::paths).any(|path| path.starts_with(within)))
            .max_by_key(|(mark, ..)| mark.at)
            .ok_or(JournalError::NoEdit(reversal))?;

        let steps = Vec::from_iter(steps.iter().rev().cloned().map(Step::inverse));
        let changes =
            TurnChanges { files: summary::summarise(&steps, folder.contents()), ..TurnChanges::default() };
        let steps = steps.iter().map(|step| folder.with_contents(step)).collect::<Result<_, _>>()?;
        let role = if reversal == Reversal::Undo { Role::Undo(mark.at) } else { Role::Redo(mark.at) };
        self.record_locked(&present, workspace, steps, role).map_err(not_restored)?;
        Ok(changes)
    }
}
