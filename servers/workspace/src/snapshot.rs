//! Finds what another program changed in a folder, by comparing it before and after.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::step::Step;
use crate::{Entry, EntryKind, Error, Ignores, Journal, Workspace};

/// Larger files, and those past the total, are seen to change but cannot be put back.
const MAX_COPY_MIB: u64 = 2;
const MAX_COPIED_BYTES: u64 = 64 << 20;
/// The coarsest clock of any file system. A file this fresh can change again and keep its time.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// Paths are relative to the workspace. Those of folders end in `/`.
#[derive(Debug)]
pub struct Snapshot {
    start: String,
    max_files: usize,
    is_passed_over: fn(&str) -> bool,
    taken_at: SystemTime,
    /// `None` for a file that is known not to exist.
    files: BTreeMap<String, Option<Seen>>,
    /// Each with whether all its entries are known.
    folders: BTreeMap<String, bool>,
    /// Folders that were not entered. They stay unknown even if the ignore files change.
    ignored: BTreeSet<String>,
    copied_bytes: u64,
    is_cut: bool,
}

#[derive(Debug)]
struct Seen {
    stamp: Stamp,
    copy: Option<Vec<u8>>,
}

type Stamp = (u64, Option<SystemTime>);

#[derive(Debug, Default)]
pub struct Difference {
    /// The files that were made, changed or deleted.
    pub changed: Vec<String>,
    /// Those among them of which there is no copy.
    pub beyond_undo: Vec<String>,
    /// The folder has more files than were compared.
    pub is_cut: bool,
    steps: Vec<Step>,
}

impl Snapshot {
    /// Of the folder `start`, nearest files first.
    pub fn take(
        workspace: &Workspace,
        start: &str,
        max_files: usize,
        is_passed_over: fn(&str) -> bool,
    ) -> Result<Self, Error> {
        let start = workspace.resolve(start)?.iter().map(|name| format!("{}/", name.display())).collect();
        let mut snapshot = Self {
            start,
            max_files,
            is_passed_over,
            taken_at: SystemTime::now(),
            files: BTreeMap::new(),
            folders: BTreeMap::new(),
            ignored: BTreeSet::new(),
            copied_bytes: 0,
            is_cut: false,
        };
        let listing = snapshot.list(workspace, max_files)?;
        for path in &listing.files {
            snapshot.include(workspace, path);
        }
        Ok(Self { folders: listing.folders, ignored: listing.ignored, is_cut: listing.is_cut, ..snapshot })
    }

    /// Takes in a file that is about to change, in case the scan did not reach it.
    pub fn include(&mut self, workspace: &Workspace, path: &str) {
        if self.files.contains_key(path) {
            return;
        }
        let seen = stamp(workspace, path).map(|stamp @ (size, _)| {
            let has_room = self.copied_bytes + size <= MAX_COPIED_BYTES;
            let copy = has_room.then(|| workspace.read_bytes(path, MAX_COPY_MIB).ok()).flatten();
            self.copied_bytes += copy.as_ref().map_or(0, |_| size);
            Seen { stamp, copy }
        });
        self.files.insert(path.to_owned(), seen);
    }

    pub fn compare(mut self, workspace: &Workspace) -> Difference {
        // There is room for as many new files again. A folder that is gone has no files.
        let now = self.list(workspace, self.max_files.saturating_mul(2)).unwrap_or_default();
        let made_folders: Vec<_> = now.folders.keys().filter(|folder| self.is_new(folder)).cloned().collect();
        let made_files: Vec<_> = now.files.into_iter().filter(|file| self.is_new(file)).collect();
        self.files.extend(made_files.into_iter().map(|file| (file, None)));

        let mut difference = Difference { is_cut: self.is_cut || now.is_cut, ..Difference::default() };
        difference.steps.extend(made_folders.iter().map(|folder| Step::MakeFolder { path: native(folder) }));
        for (path, before) in self.files {
            difference.note(workspace, path, before, self.taken_at);
        }
        let gone = self
            .folders
            .keys()
            .rev()
            .filter(|folder| matches!(workspace.info(folder), Err(Error::NotFound(_))));
        difference.steps.extend(gone.map(|folder| Step::RemoveFolder { path: native(folder) }));
        difference
    }

    /// Whether the scan would have seen this file or folder, had it been there.
    fn is_new(&self, path: &str) -> bool {
        let mut above =
            path.trim_end_matches('/').rmatch_indices('/').map(|(end, _)| &path[..=end]).chain([""]);
        !self.files.contains_key(path)
            && !self.folders.contains_key(path)
            && !self.ignored.contains(path)
            && !above.clone().any(|folder| self.ignored.contains(folder))
            && above.find_map(|folder| self.folders.get(folder)) == Some(&true)
    }

    fn list(&self, workspace: &Workspace, max_files: usize) -> Result<Listing, Error> {
        let (mut listing, mut ignores) = (Listing::default(), Ignores::default());
        workspace.walk(if self.start.is_empty() { "." } else { &self.start }, |prefix, entries| {
            let folder = format!("{}{prefix}", self.start);
            ignores.load(workspace, Path::new(&folder), entries);
            let rules = ignores.rules_in(Path::new(&folder));
            entries.retain(|entry| !(self.is_passed_over)(&entry.name));
            // An ignored file, such as `.env`, is small and exists nowhere else, so it is kept.
            let is_ignored =
                |entry: &mut Entry| entry.kind == EntryKind::Folder && rules.verdict(entry).is_ignore();
            listing
                .ignored
                .extend(entries.extract_if(.., is_ignored).map(|entry| format!("{folder}{}/", entry.name)));
            for entry in entries {
                match entry.kind {
                    EntryKind::File if listing.files.len() >= max_files => {
                        listing.is_cut = true;
                        return ControlFlow::Break(());
                    }
                    EntryKind::File => _ = listing.files.insert(format!("{folder}{}", entry.name)),
                    EntryKind::Folder => {
                        listing.folders.insert(format!("{folder}{}/", entry.name), false);
                    }
                    EntryKind::Link | EntryKind::Special => {}
                }
            }
            listing.folders.insert(folder, true);
            ControlFlow::Continue(())
        })?;
        Ok(listing)
    }
}

#[derive(Default)]
struct Listing {
    files: BTreeSet<String>,
    folders: BTreeMap<String, bool>,
    ignored: BTreeSet<String>,
    is_cut: bool,
}

impl Difference {
    /// Lets the changes be undone as those of `turn`.
    pub fn record(&mut self, journal: &Journal, turn: &str, workspace: &Workspace) -> Result<(), Error> {
        let steps = std::mem::take(&mut self.steps);
        if steps.is_empty() { Ok(()) } else { journal.record_taken(turn, workspace, &steps) }
    }

    fn note(&mut self, workspace: &Workspace, path: String, before: Option<Seen>, taken_at: SystemTime) {
        let now = stamp(workspace, &path);
        let has_same_stamp = before.as_ref().map(|seen| seen.stamp) == now;
        let was_fresh =
            now.and_then(|(_, modified)| modified).is_some_and(|time| time > taken_at - CLOCK_STEP);
        if has_same_stamp && !was_fresh {
            return;
        }
        // The outer `None` is a file of which there is no copy, and the inner one is no file.
        let before = before.map_or(Some(None), |seen| seen.copy.map(Some));
        let after = now.map_or(Some(None), |_| workspace.read_bytes(&path, MAX_COPY_MIB).ok().map(Some));
        match before.zip(after) {
            Some((before, after)) if before == after => return,
            Some((before, after)) => {
                self.steps.push(Step::Write { path: native(&path), before, after, mode: None })
            }
            None if has_same_stamp => return,
            None => self.beyond_undo.push(path.clone()),
        }
        self.changed.push(path);
    }
}

fn stamp(workspace: &Workspace, path: &str) -> Option<Stamp> {
    let file = workspace.metadata(&native(path)).ok().filter(|found| found.is_file())?;
    Some((file.len(), file.modified().ok().map(|time| time.into_std())))
}

fn native(path: &str) -> PathBuf {
    path.split_terminator('/').collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn folder_with(files: &[(&str, &str)]) -> (tempfile::TempDir, Workspace) {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in files {
            write(&folder, path, text);
        }
        let workspace = Workspace::open(folder.path(), None).unwrap();
        (folder, workspace)
    }

    fn write(folder: &tempfile::TempDir, path: &str, text: &str) {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    #[test]
    fn made_changed_and_deleted_files_are_found_and_put_back() {
        let (folder, workspace) = folder_with(&[("same", "1"), ("edited", "1"), ("old/deep/gone", "1")]);
        let snapshot = Snapshot::take(&workspace, ".", 10, |name| name == "cache").unwrap();
        for (path, text) in [("same", "1"), ("edited", "2"), ("new/deep/made", "3"), ("cache/x", "4")] {
            write(&folder, path, text);
        }
        fs::remove_dir_all(folder.path().join("old")).unwrap();

        let mut difference = snapshot.compare(&workspace);
        assert_eq!(difference.changed, ["edited", "new/deep/made", "old/deep/gone"]);
        let journal_folder = tempfile::tempdir().unwrap();
        let journal = Journal::open(journal_folder.path());
        difference.record(&journal, "turn", &workspace).unwrap();
        journal.undo("turn", &workspace).unwrap();
        assert_eq!(
            ["edited", "old/deep/gone"].map(|path| workspace.read_plain_text(path).unwrap()),
            ["1", "1"]
        );
        assert!(!folder.path().join("new").exists());
    }

    #[test]
    fn an_ignored_folder_is_left_out_and_is_not_new_once_it_is_no_longer_ignored() {
        let (folder, workspace) =
            folder_with(&[(".gitignore", "out\n.env"), ("out/a/b", "1"), (".env", "1")]);
        let snapshot = Snapshot::take(&workspace, ".", 10, |_| false).unwrap();
        for path in [".gitignore", "out/a/b", ".env"] {
            write(&folder, path, "22");
        }
        let difference = snapshot.compare(&workspace);
        assert_eq!(
            (difference.changed, difference.steps.len()),
            (vec![".env".into(), ".gitignore".into()], 2)
        );
    }

    #[test]
    fn a_cut_scan_says_so_and_takes_no_unseen_file_for_a_new_one() {
        let (folder, workspace) = folder_with(&[("a", ""), ("b/1", ""), ("b/2", ""), ("b/c/3", "")]);
        let snapshot = Snapshot::take(&workspace, ".", 2, |_| false).unwrap();
        write(&folder, "made", "");
        let difference = snapshot.compare(&workspace);
        assert_eq!((difference.changed, difference.is_cut), (vec!["made".to_owned()], true));
    }

    #[test]
    fn a_large_file_is_listed_though_it_cannot_be_put_back() {
        let (folder, workspace) = folder_with(&[("sub/large", &"x".repeat(3 << 20)), ("outside", "")]);
        let snapshot = Snapshot::take(&workspace, "sub", 10, |_| false).unwrap();
        write(&folder, "sub/large", "small");
        write(&folder, "outside", "changed");
        let difference = snapshot.compare(&workspace);
        assert_eq!(difference.changed, ["sub/large"]);
        assert_eq!(difference.beyond_undo, ["sub/large"]);
    }
}
