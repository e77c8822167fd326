//! Which files a pattern in a tool's path stands for.

use std::ops::ControlFlow;
use std::path::PathBuf;

use crate::glob::{Glob, has_wildcards};
use crate::step::MAX_FILES;
use crate::{EntryKind, Error, Ignores, Workspace, shown};

pub(crate) struct Matches {
    /// The folder that the pattern starts from.
    pub(crate) base: PathBuf,
    /// Resolved and sorted.
    pub(crate) files: Vec<PathBuf>,
}

impl Workspace {
    /// Whether tools take `path` for a pattern. A path that exists never is one.
    pub fn is_pattern(&self, path: &str) -> bool {
        has_wildcards(path) && self.entry_at(path).is_none()
    }

    /// The visible, unignored files that a pattern matches. A path that exists matches only itself.
    pub fn matching(&self, pattern: &str) -> Result<Vec<String>, Error> {
        if self.is_pattern(pattern) {
            return Ok(self.find(pattern)?.files.iter().map(|path| shown(path)).collect());
        }
        self.resolve_entry(pattern)?;
        Ok(self.entry_at(pattern).iter().map(|path| shown(path)).collect())
    }

    /// For a tool, to which no match is a failure.
    pub(crate) fn find_some(&self, pattern: &str) -> Result<Matches, Error> {
        let matches = self.find(pattern)?;
        if matches.files.is_empty() {
            return Err(Error::NoMatch(pattern.to_owned()));
        }
        Ok(matches)
    }

    pub(crate) fn folder_at(&self, path: &str) -> Option<PathBuf> {
        self.resolve(path).ok().filter(|resolved| self.open_folder(resolved).is_ok())
    }

    fn entry_at(&self, path: &str) -> Option<PathBuf> {
        self.resolve_entry(path).ok().filter(|resolved| self.metadata(resolved).is_ok())
    }

    fn find(&self, pattern: &str) -> Result<Matches, Error> {
        let (base, rest) = self.split_pattern(pattern)?;
        let glob = Glob::new(rest)?;
        let max_depth = if rest.contains("**") { usize::MAX } else { rest.matches('/').count() };
        let (mut ignores, mut files) = (Ignores::default(), Vec::new());
        // From the root, as the base itself may be hidden or ignored.
        self.walk(".", |prefix, entries| {
            let folder: PathBuf = prefix.split_terminator('/').collect();
            ignores.load(self, &folder, entries);
            let rules = ignores.rules_in(&folder);
            entries.retain(|entry| !entry.name.starts_with('.') && !rules.verdict(entry).is_ignore());
            let Ok(below) = folder.strip_prefix(&base) else {
                entries.retain(|entry| base.starts_with(folder.join(&entry.name)));
                return ControlFlow::Continue(());
            };
            for entry in entries.iter().filter(|entry| entry.kind == EntryKind::File) {
                if glob.matches(&shown(&below.join(&entry.name))) {
                    files.push(folder.join(&entry.name));
                }
            }
            if below.iter().count() >= max_depth {
                entries.clear();
            }
            if files.len() > MAX_FILES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        if files.len() > MAX_FILES {
            return Err(Error::TooMuch);
        }
        files.sort();
        Ok(Matches { base, files })
    }

    /// The longest start that is a real folder, whose name may hold brackets, and the rest.
    fn split_pattern<'a>(&self, pattern: &'a str) -> Result<(PathBuf, &'a str), Error> {
        for (slash, _) in pattern.rmatch_indices('/') {
            let (start, rest) = pattern.split_at(slash + 1);
            if let Some(folder) = self.folder_at(start) {
                return Ok((folder, rest));
            }
            if !has_wildcards(start) {
                self.resolve(start)?;
            }
        }
        Ok((PathBuf::new(), pattern))
    }
}
