//! Unsent messages on disk. Each open window has a file of its own, and the next to start takes over those of closed ones.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use levpro_catalog::{DataFolder, FolderLock};
use serde::{Deserialize, Serialize};

use super::saved::{Draft, DraftKey};

const VERSION: u32 = 1;

type Drafts = BTreeMap<DraftKey, Draft>;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    drafts: Vec<(DraftKey, Draft)>,
}

/// Dropping it waits for the last write.
pub(super) struct DraftFile {
    to_write: Option<Sender<Drafts>>,
    writer: Option<JoinHandle<()>>,
}

impl DraftFile {
    /// Adds what closed windows have left to `drafts`.
    pub(super) fn open(data: &DataFolder, drafts: &mut Drafts) -> Result<Self, levpro_catalog::Error> {
        let (data, folder) = (data.clone(), data.root().join("drafts"));
        let mut left: Vec<(PathBuf, FolderLock)> = Vec::new();
        // So that one which is free now is not being taken over by another window.
        let _alone = data.lock_named("drafts")?;
        for number in 1.. {
            let path = folder.join(format!("{number}.json"));
            let Some(lock) = data.try_lock(&format!("drafts-{number}"))? else { continue };
            let Ok(bytes) = fs::read(&path) else {
                left.push((path, lock));
                break;
            };
            // One that is damaged, or a later release's, is left as it is.
            if let Ok(Stored { version: VERSION, drafts: found }) = serde_json::from_slice(&bytes) {
                found.into_iter().for_each(|(key, draft)| drafts.entry(key).or_default().restore(draft));
                left.push((path, lock));
            }
        }
        let (to_write, queue) = mpsc::channel();
        let _ = to_write.send(drafts.clone());
        let writer = thread::spawn(move || {
            for drafts in queue {
                let mut drafts = Vec::from_iter(drafts);
                let written = left.iter().try_for_each(|(path, _)| {
                    let stored = Stored { version: VERSION, drafts: std::mem::take(&mut drafts) };
                    data.write_if_changed(path, serde_json::to_vec(&stored).unwrap_or_default()).map(drop)
                });
                match written {
                    // The first now holds all, and the others are free for other windows.
                    Ok(()) => left.truncate(1),
                    Err(error) => tracing::warn!("the drafts were not saved: {error}"),
                }
            }
        });
        Ok(Self { to_write: Some(to_write), writer: Some(writer) })
    }

    pub(super) fn save(&self, drafts: Drafts) {
        self.to_write.iter().for_each(|writer| _ = writer.send(drafts.clone()));
    }
}

impl Drop for DraftFile {
    fn drop(&mut self) {
        self.to_write = None;
        let _ = self.writer.take().map(JoinHandle::join);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_windows_keep_their_own_and_the_next_has_both() {
        let folder = tempfile::tempdir().unwrap();
        let data = DataFolder::open(folder.path()).unwrap();
        let start = || {
            let mut drafts = Drafts::new();
            (
                DraftFile::open(&data, &mut drafts).unwrap(),
                Vec::from_iter(drafts.into_values().map(|draft| draft.text)),
            )
        };
        let typed = |text: &str| {
            Drafts::from([(DraftKey::New(None), Draft { text: text.into(), ..Draft::default() })])
        };
        let (one, _) = start();
        one.save(typed("one"));
        let (two, found) = start();
        assert_eq!(found, [""; 0]);
        two.save(typed("two"));
        drop((one, two));
        for _ in 0..2 {
            assert_eq!(start().1, ["two\none"]);
        }
    }
}
