//! The places under a root that tools may not see or change.
//!
//! File tools run without approval, so they must not reach anything that grants rights: the
//! host's settings, git's hooks, the code of a venv, or the settings in a command's home.
//! All paths here are absolute and resolved.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::{COMMAND_HOME, SANDBOX, VENV, WORKING_COPIES};

#[derive(Debug)]
pub(crate) struct Guard {
    root: PathBuf,
    hidden: Vec<PathBuf>,
    locked: Vec<PathBuf>,
}

impl Guard {
    pub(crate) fn new(root: &Path) -> Self {
        // Where `.git` is a link, the repository lies under another name.
        let repository = root.join(".git").canonicalize().ok().filter(|real| !root.starts_with(real));
        Self { root: root.to_owned(), hidden: Vec::new(), locked: repository.into_iter().collect() }
    }

    pub(crate) fn hide(&mut self, path: PathBuf) {
        if is_within(&path, &self.root) && !self.hidden.contains(&path) {
            self.hidden.push(path);
        }
    }

    pub(crate) fn lock(&mut self, path: PathBuf) {
        self.locked.push(path);
    }

    pub(crate) fn is_hidden(&self, path: &Path) -> bool {
        self.hidden.iter().any(|hidden| is_within(path, hidden))
    }

    /// Whether a listing of `folder` has something to leave out.
    pub(crate) fn hides_child_of(&self, folder: &Path) -> bool {
        self.hidden.iter().any(|hidden| is_within(hidden, folder))
    }

    pub(crate) fn is_locked(&self, path: &Path) -> bool {
        let names: Vec<String> = path.iter().map(fold).collect();
        names.iter().any(|name| name == ".git" || name == "git~1")
            || names.windows(2).any(|pair| {
                pair[0] == SANDBOX && [VENV, COMMAND_HOME, WORKING_COPIES].contains(&pair[1].as_str())
            })
            || self.locked.iter().any(|locked| is_within(path, locked))
    }

    pub(crate) fn is_in_sandbox(&self, path: &Path) -> bool {
        is_within(path, &self.root.join(SANDBOX))
    }

    /// Whether a move from or to `path` would carry a guarded place away, or put another there.
    pub(crate) fn is_pinned(&self, path: &Path) -> bool {
        path.file_name().is_some_and(|name| fold(name) == SANDBOX)
            || self.hidden.iter().chain(&self.locked).any(|guarded| is_within(guarded, path))
    }
}

/// Whether `path` is `folder` or lies under it, on any file system.
pub(crate) fn is_within(path: &Path, folder: &Path) -> bool {
    let mut names = path.iter();
    folder.iter().all(|wanted| names.next().is_some_and(|name| name == wanted || fold(name) == fold(wanted)))
}

/// One spelling for all the names that some file system takes to be the same: in any letter case,
/// with an NTFS stream or trailing dots and spaces, or with the marks that HFS+ ignores.
fn fold(name: &OsStr) -> String {
    let ignored = |c: &char| matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    let name: String =
        name.to_string_lossy().chars().take_while(|&c| c != ':').filter(|c| !ignored(c)).collect();
    name.trim_end_matches(['.', ' ']).to_uppercase().to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_git_is_locked() {
        let guard = Guard::new(Path::new("/absent"));
        for name in [".git", ".GIT", ".git.", ".git ", "GIT~1", ".git::$INDEX_ALLOCATION", ".g\u{200c}it"] {
            assert!(guard.is_locked(&Path::new("/absent/sub").join(name).join("config")), "{name}");
        }
        for name in [".github", ".gitignore", "git", ".venv"] {
            assert!(!guard.is_locked(&Path::new("/absent").join(name)), "{name}");
        }
    }
}
