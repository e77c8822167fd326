//! Takes a [`Tree`]. Only files that have changed since an earlier one are read.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::SystemTime;

use cap_std::fs::Dir;

use super::{Node, Scope, Tree, native};
use crate::journal::Contents;
use crate::platform::files::mode_of;
use crate::read::MAX_FILE_MIB;
use crate::stamp::{Stamp, seconds};
use crate::{Entry, EntryKind, Ignores, Workspace, is_clutter, shown};

/// Of one folder's copies, before compression.
const MAX_COPIED_BYTES: u64 = 1 << 30;
/// The coarsest clock of any file system. A file this fresh can change again and keep its times.
const CLOCK_STEP_SECONDS: u64 = 2;
/// By this file, a tool marks a folder as its cache.
const CACHE_TAG: &str = "CACHEDIR.TAG";

pub(crate) struct Scan<'a> {
    pub(crate) workspace: &'a Workspace,
    pub(crate) scope: &'a Scope,
    pub(crate) contents: Contents<'a>,
    pub(crate) earlier: &'a Tree,
    /// The scan will be compared with `earlier`. So it enters the same folders whatever the ignore files say
    /// now, and has room for as much again.
    pub(crate) is_follow_up: bool,
}

impl Scan<'_> {
    pub(crate) fn run(&self) -> Tree {
        self.with_copies(self.list())
    }

    pub(crate) fn with_copies(&self, mut tree: Tree) -> Tree {
        self.copy(&mut tree.nodes);
        tree
    }

    fn allowance(&self) -> u64 {
        if self.is_follow_up { 2 } else { 1 }
    }

    /// Whether `earlier` settles that this path is looked at, or that it is not.
    fn was_seen(&self, path: &str) -> Option<bool> {
        if self.is_follow_up { self.earlier.nodes.get(path).map(|node| *node != Node::Unseen) } else { None }
    }

    /// Only a follow-up looks at `earlier` for this.
    pub(crate) fn list(&self) -> Tree {
        let mut tree = Tree { taken_at: seconds(SystemTime::now()), ..Tree::default() };
        tree.nodes.reserve(self.earlier.nodes.len());
        let start: String = self.scope.folder.iter().map(|name| format!("{}/", name.display())).collect();
        let (mut ignores, mut room) = (Ignores::default(), self.scope.max_files as u64 * self.allowance());
        // A folder that is gone has no files.
        let _ = self.workspace.walk(&shown(&self.scope.folder), |prefix, entries| {
            let prefix = format!("{start}{prefix}");
            let path = prefix.trim_end_matches('/');
            let is_cache = !path.is_empty() && entries.iter().any(|entry| entry.name == CACHE_TAG);
            let is_entered = self.was_seen(path).unwrap_or(room > 0 && !is_cache);
            tree.is_cut |= !is_entered && room == 0;

            let opened = is_entered.then(|| self.open(path)).flatten();
            let Some((folder, mode)) = opened else {
                tree.nodes.insert(path.to_owned(), Node::Unseen);
                entries.clear();
                return ControlFlow::Continue(());
            };
            tree.nodes.insert(path.to_owned(), Node::Folder { mode });
            for entry in entries.iter().filter(|entry| entry.kind != EntryKind::Special) {
                let path = format!("{prefix}{}", entry.name);
                let is_seen = self.was_seen(&path).unwrap_or(room > 0);
                let node = is_seen.then(|| describe(&folder, entry)).flatten();
                tree.is_cut |= !is_seen && room == 0;
                room = room.saturating_sub(node.is_some().into());
                tree.nodes.insert(path, node.unwrap_or(Node::Unseen));
            }
            ignores.load(self.workspace, Path::new(&prefix), entries);
            let rules = ignores.rules_in(Path::new(&prefix));
            // Only folders are left out. An ignored file, such as `.env`, is small and exists nowhere else.
            entries.retain(|entry| {
                let is_own = || !is_clutter(&entry.name) && !rules.verdict(entry).is_ignore();
                entry.kind == EntryKind::Folder
                    && self.was_seen(&format!("{prefix}{}", entry.name)).unwrap_or_else(is_own)
            });
            ControlFlow::Continue(())
        });
        tree
    }

    fn open(&self, path: &str) -> Option<(Dir, u32)> {
        let folder = self.workspace.open_folder(&native(path)).ok()?;
        let mode = mode_of(&folder.dir_metadata().ok()?);
        Some((folder, mode))
    }

    /// The smallest files first, so that the most fit. One that cannot be read or stored has no copy.
    fn copy(&self, nodes: &mut HashMap<String, Node>) {
        let (mut wanted, mut copied_bytes) = (Vec::new(), 0);
        for (path, node) in nodes {
            let Node::File { stamp, content, .. } = node else { continue };
            match self.earlier.nodes.get(path) {
                Some(Node::File { stamp: known, content: kept @ Some(_), .. })
                    if known == stamp && stamp.touched() + CLOCK_STEP_SECONDS < self.earlier.taken_at =>
                {
                    content.clone_from(kept);
                    copied_bytes += stamp.size;
                }
                // What had no copy before a command gains nothing from one after it.
                Some(Node::File { content: None, .. }) if self.is_follow_up => {}
                _ if stamp.size <= MAX_FILE_MIB << 20 => wanted.push((stamp.size, path, content)),
                _ => {}
            }
        }
        wanted.sort_unstable_by_key(|(size, path, _)| (*size, *path));
        for (size, path, content) in wanted {
            copied_bytes += size;
            if copied_bytes > MAX_COPIED_BYTES * self.allowance() {
                break;
            }
            let bytes = self.workspace.content(&native(path)).ok().flatten();
            *content = bytes.and_then(|bytes| self.contents.keep(&bytes, false).ok());
        }
    }
}

/// `None` for a folder, until it is entered. Also for a name that is not Unicode, or that tools may not write.
fn describe(folder: &Dir, entry: &Entry) -> Option<Node> {
    if entry.kind == EntryKind::Folder || entry.name == ".git" {
        return None;
    }
    let metadata = folder.symlink_metadata(&entry.name).ok()?;
    let stamp = Stamp::of(&metadata);
    if metadata.is_symlink() {
        let target =
            folder.read_link_contents(&entry.name).ok().filter(|target| target.to_str().is_some())?;
        return Some(Node::Link { stamp, target });
    }
    Some(Node::File { stamp, mode: mode_of(&metadata), content: None })
}
