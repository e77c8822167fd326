//! What a project's ignore files leave out, read through the workspace's handle.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::{Entry, EntryKind, Workspace, shown};

/// Each with the name that shows in a listing that it may be there. A later file overrides an earlier one.
const IGNORE_FILES: [(&str, &str); 4] = [
    (".git", ".git/info/exclude"),
    (".gitignore", ".gitignore"),
    (".ignore", ".ignore"),
    (".rgignore", ".rgignore"),
];

/// The rules of each folder that has some. A walk loads them as it goes.
#[derive(Debug, Default)]
pub struct Ignores(HashMap<PathBuf, Gitignore>);

/// The rules that hold in one folder, nearest first, each with the way from its own folder to that one.
#[derive(Debug)]
pub struct IgnoreRules<'a>(Vec<(&'a Gitignore, &'a Path)>);

impl Ignores {
    /// Like git, passes over files that cannot be read and lines that make no sense.
    pub fn load(&mut self, workspace: &Workspace, folder: &Path, entries: &[Entry]) {
        let present = IGNORE_FILES.iter().filter(|(sign, _)| entries.iter().any(|entry| entry.name == *sign));
        let texts: Vec<String> = present
            .filter_map(|(_, file)| workspace.read_plain_text(&shown(&folder.join(file))).ok())
            .collect();
        if texts.is_empty() {
            return;
        }
        let mut rules = GitignoreBuilder::new(".");
        for line in texts.iter().flat_map(|text| text.lines()) {
            let _ = rules.add_line(None, line);
        }
        self.0.extend(rules.build().ok().map(|rules| (folder.to_owned(), rules)));
    }

    pub fn rules_in<'a>(&'a self, folder: &'a Path) -> IgnoreRules<'a> {
        let rules_of = |above| Some((self.0.get::<Path>(above)?, folder.strip_prefix(above).ok()?));
        IgnoreRules(folder.ancestors().filter_map(rules_of).collect())
    }
}

impl IgnoreRules<'_> {
    pub fn verdict(&self, entry: &Entry) -> Match<()> {
        let is_folder = entry.kind == EntryKind::Folder;
        let mut verdicts =
            self.0.iter().map(|(rules, way)| rules.matched(way.join(&entry.name), is_folder).map(drop));
        verdicts.find(|verdict| !verdict.is_none()).unwrap_or(Match::None)
    }
}

/// Whether this name holds generated or fetched files, which nobody means when they speak of their own.
pub fn is_clutter(name: &str) -> bool {
    [".git", ".sandbox", ".venv", "venv", "node_modules", "target", "__pycache__", ".idea", ".DS_Store"]
        .contains(&name)
}
