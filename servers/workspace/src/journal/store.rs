//! The journal on disk: `turn-<id>/` holds `turn.json` and file contents named by their SHA-256.

use std::cmp::Reverse;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;
use serde::{Deserialize, Serialize};

use super::JournalError;
use super::edits::{Mark, Role};
use crate::platform::files::create_private;
use crate::step::{MAX_TURN_MIB, Step, hash, replace};

const VERSION: u64 = 2;
const RECORD: &str = "turn.json";
const PREFIX: &str = "turn-";
/// The limit for one turn, and again for all earlier turns together.
const MAX_BYTES: u64 = MAX_TURN_MIB << 20;
const MAX_TURNS: usize = 500;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Record {
    version: u64,
    pub(super) root: PathBuf,
    pub(super) undone: bool,
    pub(super) steps: Vec<Step<String>>,
    /// Which steps each call took.
    #[serde(default)]
    pub(super) edits: Vec<Mark>,
}

impl Record {
    pub(super) fn new(root: &Path) -> Self {
        Self { version: VERSION, root: root.to_owned(), undone: false, steps: Vec::new(), edits: Vec::new() }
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
        serde_json::from_value(json).map_err(|error| failed(error.into()))
    }

    pub(super) fn save(&self, record: &Record) -> Result<(), JournalError> {
        let json = serde_json::to_vec(record).map_err(|error| JournalError::at(&self.0)(error.into()))?;
        self.write(RECORD, &json)
    }

    pub(super) fn append(&self, mut record: Record, steps: &[Step], role: Role) -> Result<(), JournalError> {
        record.version = VERSION;
        record.edits.push(Mark::now(record.steps.len()..record.steps.len() + steps.len(), role));
        let mut size = size_of(&self.0);
        let mut store = |content: &Vec<u8>| {
            let name = hash(content);
            if !self.0.join(&name).exists() {
                size += content.len() as u64;
                if size > MAX_BYTES {
                    return Err(JournalError::Full);
                }
                self.write(&name, content)?;
            }
            Ok(name)
        };
        for step in steps {
            record.steps.push(step.try_map(&mut store)?);
        }
        self.save(&record)
    }

    /// Recorded steps with their contents, each checked against its hash.
    pub(super) fn contents(&self, steps: &[Step<String>]) -> Result<Vec<Step>, JournalError> {
        let read = |name: &String| match fs::read(self.0.join(name))? {
            content if hash(&content) == *name => Ok(content),
            _ => Err(io::Error::new(io::ErrorKind::InvalidData, "a saved file is damaged")),
        };
        let steps: io::Result<_> = steps.iter().map(|step| step.try_map(read)).collect();
        steps.map_err(JournalError::at(&self.0))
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
    keep_newest(journal, MAX_TURNS - 1, MAX_BYTES);
}

fn keep_newest(journal: &Path, max_turns: usize, max_bytes: u64) {
    let mut turns: Vec<_> = TurnFolder::all(journal)
        .filter_map(|TurnFolder(path)| Some((fs::metadata(path.join(RECORD)).ok()?.modified().ok()?, path)))
        .collect();
    turns.sort_by_key(|(modified, _)| Reverse(*modified));
    let mut total = 0;
    for (index, (_, folder)) in turns.iter().enumerate() {
        total += size_of(folder);
        if index >= max_turns || total > max_bytes {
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
    use std::time::{Duration, SystemTime};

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

        keep_newest(journal.path(), 3, 1000);
        assert_eq!(left(), ["other", "turn-b", "turn-c", "turn-d"]);
        keep_newest(journal.path(), 3, 250);
        assert_eq!(left(), ["other", "turn-c", "turn-d"]);
    }
}
