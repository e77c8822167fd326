//! The journal on disk: `turn-<id>/` holds `turn.json` and the contents that its steps name.

use std::cmp::Reverse;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use cap_std::fs::Dir;
use serde::{Deserialize, Serialize};

use super::edits::{Mark, Role};
use super::{Contents, JournalError};
use crate::Workspace;
use crate::platform::files::create_private;
use crate::step::{Step, replace};

pub(super) const VERSION: u64 = 3;
const RECORD: &str = "turn.json";
const PREFIX: &str = "turn-";
/// Past this, the tools change nothing more in a turn.
const MAX_TURN_BYTES: u64 = 2 << 30;
const MAX_TURNS: usize = 500;
/// A turn of at least this age goes once it and all later ones take more than this much.
const KEPT_BYTES: [(Duration, u64); 2] = [(RECENT, 4 << 30), (Duration::from_secs(7 * 24 * 3600), 128 << 20)];
/// No turn goes before this age, however many follow it.
const RECENT: Duration = Duration::from_secs(3600);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) version: u64,
    pub(super) root: PathBuf,
    /// Tells the folder from another that has taken its place.
    #[serde(default)]
    pub(super) root_id: Option<u64>,
    pub(super) undone: bool,
    pub(super) steps: Vec<Step<String>>,
    /// Which steps each call took.
    #[serde(default)]
    pub(super) edits: Vec<Mark>,
    #[serde(default)]
    pub(super) unrecorded: Vec<String>,
    #[serde(default)]
    pub(super) is_cut: bool,
}

impl Record {
    pub(super) fn new(workspace: &Workspace) -> Self {
        Self {
            version: VERSION,
            root: workspace.root.clone(),
            root_id: Some(workspace.id()),
            ..Self::default()
        }
    }
}

pub(super) struct TurnFolder(PathBuf);

impl TurnFolder {
    pub(super) fn new(journal: &Path, turn: &str) -> Result<Self, JournalError> {
        let plain = turn.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
        if !plain || !(1..=128).contains(&turn.len()) {
            return Err(JournalError::BadTurn(turn.chars().take(128).collect()));
        }
        Ok(Self(journal.join(format!("{PREFIX}{turn}"))))
    }

    pub(super) fn all(journal: &Path) -> impl Iterator<Item = Self> {
        let entries = fs::read_dir(journal).into_iter().flatten().flatten();
        entries
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX))
            .map(|entry| Self(entry.path()))
    }

    pub(super) fn exists(&self) -> bool {
        self.0.exists()
    }

    pub(super) fn remove(&self) -> Result<(), JournalError> {
        fs::remove_dir_all(&self.0).map_err(JournalError::at(&self.0))
    }

    pub(super) fn load(&self) -> Result<Option<Record>, JournalError> {
        let path = self.0.join(RECORD);
        let failed = JournalError::at(&path);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(failed)?,
        };
        let json: serde_json::Value = serde_json::from_slice(&bytes).map_err(|error| failed(error.into()))?;
        if json["version"].as_u64() > Some(VERSION) {
            return Err(JournalError::Newer(path));
        }
        let record: Record = serde_json::from_value(json).map_err(|error| failed(error.into()))?;
        Ok(Some(Record { version: VERSION, ..record }))
    }

    pub(super) fn save(&self, record: &Record) -> Result<(), JournalError> {
        let json = serde_json::to_vec(record).map_err(|error| JournalError::at(&self.0)(error.into()))?;
        self.write(RECORD, &json)
    }

    pub(super) fn contents(&self) -> Contents<'_> {
        Contents(&self.0)
    }

    pub(super) fn append(&self, mut record: Record, steps: &[Step], role: Role) -> Result<(), JournalError> {
        if size_of(&self.0) > MAX_TURN_BYTES {
            return Err(JournalError::Full);
        }
        record.edits.push(Mark::now(record.steps.len()..record.steps.len() + steps.len(), role));
        for step in steps {
            let stored = step.try_map(|content| self.contents().keep(content, true));
            record.steps.push(stored.map_err(JournalError::at(&self.0))?);
        }
        self.save(&record)
    }

    pub(super) fn with_contents(&self, step: &Step<String>) -> Result<Step, JournalError> {
        step.try_map(|name| self.contents().read(name)).map_err(JournalError::at(&self.0))
    }

    fn write(&self, name: &str, content: &[u8]) -> Result<(), JournalError> {
        create_private(&self.0)
            .and_then(|()| Dir::open_ambient_dir(&self.0, cap_std::ambient_authority()))
            .and_then(|dir| replace(&dir, Path::new(name), content, None))
            .map_err(JournalError::at(&self.0))
    }
}

/// Drops the oldest turns until the rest fit. What cannot be removed now is tried again next turn.
pub(super) fn make_room(journal: &Path) {
    keep_newest(journal, MAX_TURNS - 1, &KEPT_BYTES);
}

fn keep_newest(journal: &Path, max_turns: usize, kept_bytes: &[(Duration, u64)]) {
    let mut turns: Vec<_> = TurnFolder::all(journal)
        .filter_map(|TurnFolder(path)| Some((fs::metadata(path.join(RECORD)).ok()?.modified().ok()?, path)))
        .collect();
    turns.sort_by_key(|(modified, _)| Reverse(*modified));
    let mut total = 0;
    for (index, (modified, folder)) in turns.iter().enumerate() {
        total += size_of(folder);
        let age = modified.elapsed().unwrap_or_default();
        if (index >= max_turns && age >= RECENT)
            || kept_bytes.iter().any(|&(old, bytes)| age >= old && total > bytes)
        {
            let _ = fs::remove_dir_all(folder);
        }
    }
}

fn size_of(folder: &Path) -> u64 {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    files.filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum()
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn the_oldest_turns_go_first_and_other_folders_stay() {
        let journal = tempfile::tempdir().unwrap();
        let names = ["other", "turn-a", "turn-b", "turn-c", "turn-d"];
        for (age, name) in (0..).zip(names) {
            let record = journal.path().join(name).join(RECORD);
            fs::create_dir(record.parent().unwrap()).unwrap();
            let file = fs::File::create(record).unwrap();
            file.set_len(100).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(age)).unwrap();
        }
        let left = || names.into_iter().filter(|name| journal.path().join(name).exists()).collect::<Vec<_>>();

        keep_newest(journal.path(), 3, &[(RECENT, 1000)]);
        assert_eq!(left(), ["other", "turn-b", "turn-c", "turn-d"]);
        keep_newest(journal.path(), 3, &[(RECENT, 250)]);
        assert_eq!(left(), ["other", "turn-c", "turn-d"]);

        fs::write(journal.path().join("turn-c").join(RECORD), "recent").unwrap();
        keep_newest(journal.path(), 0, &[(RECENT, 0)]);
        assert_eq!(left(), ["other", "turn-c"]);
    }
}
