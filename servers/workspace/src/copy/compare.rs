//! Finds what code made, changed, deleted and moved in a copy.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use super::proposal::Change;
use super::scan::{Found, scan};
use super::sources::{Form, MAX_COPIED_BYTES, Source};
use super::{WorkingCopy, native};
use crate::read::MAX_FILE_MIB;
use crate::step::{MAX_CHANGE_MIB, MAX_FILES, hash};
use crate::{EntryKind, Error, Workspace};

#[derive(Default)]
pub(super) struct Comparison {
    /// In an order in which they can be made.
    pub(super) changes: Vec<Change>,
    /// The workspace's files that were written again, though perhaps with the same content.
    pub(super) rewritten: Vec<String>,
    pub(super) left_out: Vec<String>,
}

/// What an entry is known by, wherever it is moved.
#[derive(PartialEq)]
enum Content {
    Hash(String),
    Link(PathBuf),
}

/// The entries that are not what was placed at their paths.
type Arrivals<'a> = BTreeMap<&'a str, Content>;

pub(super) fn compare(copy: &WorkingCopy) -> Result<Comparison, Error> {
    let found = scan(&copy.tree, copy.placed.len())?;
    let mut comparison = Comparison::default();
    let mut arrivals = comparison.arrivals(copy, &found)?;
    comparison.departures(copy, &found, &mut arrivals)?;
    comparison.folders(copy, &found);
    comparison.writes(copy, &found, arrivals)?;
    if comparison.changes.len() > MAX_FILES {
        return Err(Error::TooMuch);
    }
    Ok(comparison)
}

impl Comparison {
    fn arrivals<'a>(
        &mut self,
        copy: &WorkingCopy,
        found: &'a BTreeMap<String, Found>,
    ) -> Result<Arrivals<'a>, Error> {
        let (mut arrivals, mut bytes) = (Arrivals::new(), 0);
        for (path, now) in found {
            let is_untouched = copy.placed.get(path).is_some_and(|placed| placed.stamp == now.stamp);
            if is_untouched || now.kind == EntryKind::Folder {
                continue;
            }
            let content = if let Some(target) = &now.link_target {
                Content::Link(target.clone())
            } else if now.kind == EntryKind::File {
                check_size(path, now.stamp.size)?;
                bytes += now.stamp.size;
                // More than moves and writes together can account for.
                if bytes > MAX_COPIED_BYTES + (MAX_CHANGE_MIB << 20) {
                    return Err(Error::TooMuch);
                }
                Content::Hash(hash_of(&copy.tree, path)?)
            } else {
                self.left_out.push(path.clone());
                continue;
            };
            let source = original(copy, path);
            if source.is_none_or(|source| content_of(copy, path, source).as_ref() != Some(&content)) {
                arrivals.insert(path.as_str(), content);
            } else if now.kind == EntryKind::File {
                self.rewritten.push(path.clone());
            }
        }
        if arrivals.len() > MAX_FILES {
            return Err(Error::TooMuch);
        }
        Ok(arrivals)
    }

    /// An entry that is gone was moved if its content has arrived elsewhere, and else deleted.
    fn departures(
        &mut self,
        copy: &WorkingCopy,
        found: &BTreeMap<String, Found>,
        arrivals: &mut Arrivals,
    ) -> Result<(), Error> {
        let is_gone = |path: &&str| found.get(*path).is_none_or(|now| now.kind == EntryKind::Folder);
        let mut gone: Vec<&str> = copy.placed.keys().map(String::as_str).filter(is_gone).collect();
        // Among equal files, one that kept its name is the one that moved. The list is taken from its end.
        let names: HashSet<&str> = arrivals.keys().map(|path| name_of(path)).collect();
        gone.sort_by_key(|path| names.contains(name_of(path)));
        let (mut deletions, mut moves) = (Vec::new(), Vec::new());
        while let Some(from) = gone.pop() {
            let Some(source) = original(copy, from) else { continue };
            let content = if arrivals.is_empty() { None } else { content_of(copy, from, source) };
            let equal = arrivals.iter().filter(|(_, arrived)| Some(*arrived) == content.as_ref());
            let to = equal.map(|(to, _)| *to).max_by_key(|to| name_of(to) == name_of(from));
            if let Some(to) = to {
                arrivals.remove(to);
                moves.push(Change::Move { from: from.to_owned(), to: to.to_owned(), stamp: source.stamp });
                // What was at the destination has gone in its turn.
                gone.push(to);
            } else if source.is_file {
                check_size(from, source.stamp.size)?;
                deletions.push(Change::Delete { path: from.to_owned(), stamp: source.stamp });
            } else {
                self.left_out.push(from.to_owned());
            }
        }
        // Reversed, so that each move finds its destination free.
        self.changes.extend(deletions.into_iter().rev().chain(moves.into_iter().rev()));
        Ok(())
    }

    fn folders(&mut self, copy: &WorkingCopy, found: &BTreeMap<String, Found>) {
        for (path, placed) in copy.placed.iter().rev() {
            let is_gone = found.get(path).is_none_or(|now| now.kind != EntryKind::Folder);
            if placed.source.form == Form::Folder && !placed.source.is_extra && is_gone {
                self.changes.push(Change::RemoveFolder { path: path.clone() });
            }
        }
        for (path, now) in found {
            let is_new = copy.placed.get(path).is_none_or(|placed| placed.source.form != Form::Folder);
            if now.kind == EntryKind::Folder && is_new {
                self.changes.push(Change::MakeFolder { path: path.clone() });
            }
        }
    }

    fn writes(
        &mut self,
        copy: &WorkingCopy,
        found: &BTreeMap<String, Found>,
        arrivals: Arrivals,
    ) -> Result<(), Error> {
        let mut bytes = 0;
        for (path, content) in arrivals {
            let (path, now) = (path.to_owned(), &found[path]);
            let content = match content {
                Content::Hash(hash) => hash,
                Content::Link(target) if target == copy.sandbox.root => continue,
                Content::Link(_) => {
                    self.left_out.push(path);
                    continue;
                }
            };
            bytes += now.stamp.size;
            match original(copy, &path) {
                None => self.changes.push(Change::Create { path, content, is_executable: now.is_executable }),
                Some(source) if source.is_file => {
                    check_size(&path, source.stamp.size)?;
                    self.rewritten.push(path.clone());
                    self.changes.push(Change::Rewrite { path, content, stamp: source.stamp });
                }
                Some(_) => self.left_out.push(path),
            }
        }
        if bytes > MAX_CHANGE_MIB << 20 { Err(Error::TooMuch) } else { Ok(()) }
    }
}

/// The workspace's entry that was copied or linked to this path.
fn original<'a>(copy: &'a WorkingCopy, path: &str) -> Option<&'a Source> {
    let source = &copy.placed.get(path)?.source;
    if source.is_extra || source.form == Form::Folder { None } else { Some(source) }
}

/// Read from the workspace. If it has changed there since, the proposal is refused later.
fn content_of(copy: &WorkingCopy, path: &str, source: &Source) -> Option<Content> {
    match &source.form {
        Form::Link(target) => Some(Content::Link(target.clone())),
        Form::File | Form::Folder => hash_of(copy.workspace, path).ok().map(Content::Hash),
    }
}

fn hash_of(root: &Workspace, path: &str) -> Result<String, Error> {
    Ok(hash(&root.content(&native(path))?.ok_or_else(|| Error::NotFound(path.to_owned()))?))
}

fn check_size(path: &str, size: u64) -> Result<(), Error> {
    if size > MAX_FILE_MIB << 20 {
        return Err(Error::BeyondUndo { path: path.to_owned(), limit_mib: MAX_FILE_MIB });
    }
    Ok(())
}

fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
