//! Which files a search looks at: those that ripgrep would, found through the workspace's handle.

use std::ops::ControlFlow;
use std::path::Path;

use ignore::Match;
use levpro_workspace::{Entry, EntryKind, Error, Ignores, Workspace, shown};

use crate::pattern::Patterns;
use crate::server::ToolError;

/// Where package managers put other people's code, in a project that forgot to ignore it.
const FOREIGN_FOLDERS: [&str; 2] = ["node_modules", "site-packages"];

pub(in crate::code) fn is_foreign(path: &str) -> bool {
    path.split('/').any(|name| FOREIGN_FOLDERS.contains(&name))
}

pub(in crate::code) struct Scope {
    /// A file or a folder. It is searched even if it is hidden or ignored.
    path: String,
    glob: Option<Glob>,
    own_code_only: bool,
}

struct Glob {
    patterns: Patterns,
    excludes: bool,
}

impl Scope {
    pub(in crate::code) fn all(path: impl Into<String>) -> Self {
        Self { path: path.into(), glob: None, own_code_only: false }
    }

    pub(in crate::code) fn own_code(path: impl Into<String>) -> Self {
        Self { own_code_only: true, ..Self::all(path) }
    }

    /// A glob that starts with `!` names the files to leave out.
    pub(in crate::code) fn with_glob(self, glob: Option<String>) -> Result<Self, ToolError> {
        let Some(glob) = glob else { return Ok(self) };
        let patterns = Patterns::new(&[glob.trim_start_matches('!').to_owned()])?;
        Ok(Self { glob: Some(Glob { patterns, excludes: glob.starts_with('!') }), ..self })
    }

    pub(super) fn is_one_file(&self, workspace: &Workspace) -> Result<bool, Error> {
        Ok(workspace.info(&self.path)?.kind != EntryKind::Folder)
    }

    /// Calls `visit` with each folder's resolved path and the names of its files. Returns the unreadable folders.
    pub(in crate::code) fn walk(
        &self,
        workspace: &Workspace,
        mut visit: impl FnMut(&Path, Vec<String>),
    ) -> Result<Vec<String>, Error> {
        let start = workspace.resolve(&self.path)?;
        if self.is_one_file(workspace)? {
            let name = shown(start.file_name().unwrap_or_default().as_ref());
            visit(start.parent().unwrap_or(&start), vec![name]);
            return Ok(Vec::new());
        }
        let mut ignores = Ignores::default();
        for above in start.ancestors().skip(1) {
            ignores.load(workspace, above, &workspace.list(&shown(above)).unwrap_or_default());
        }
        workspace.walk(&self.path, |prefix, entries| {
            let folder =
                if prefix.is_empty() { start.clone() } else { start.join(prefix.trim_end_matches('/')) };
            ignores.load(workspace, &folder, entries);
            let rules = ignores.rules_in(&folder);
            entries.retain(|entry| match rules.verdict(entry) {
                Match::Ignore(()) => false,
                verdict => self.includes(&folder, prefix, entry, verdict.is_whitelist()),
            });
            let files = entries.extract_if(.., |entry| entry.kind == EntryKind::File);
            visit(&folder, files.map(|entry| entry.name).collect());
            ControlFlow::Continue(())
        })
    }

    /// The paths of all its files.
    pub(in crate::code) fn files(&self, workspace: &Workspace) -> Result<Vec<String>, Error> {
        let mut files = Vec::new();
        self.walk(workspace, |folder, names| {
            files.extend(names.iter().map(|name| shown(&folder.join(name))))
        })?;
        Ok(files)
    }

    fn includes(&self, folder: &Path, prefix: &str, Entry { name, kind }: &Entry, is_excepted: bool) -> bool {
        let is_visible = is_excepted || !name.starts_with('.');
        let is_folder = *kind == EntryKind::Folder;
        if is_folder && self.own_code_only && FOREIGN_FOLDERS.contains(&name.as_str()) {
            return false;
        }
        let Some(Glob { patterns, excludes }) = &self.glob else { return is_visible };
        // Models write a glob from the project's root as often as from the path that they gave.
        let is_named =
            patterns.matches(prefix, name) || patterns.matches(&format!("{}/", shown(folder)), name);
        if *excludes { is_visible && !is_named } else { is_named || (is_visible && is_folder) }
    }
}
