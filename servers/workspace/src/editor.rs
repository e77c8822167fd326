//! The changes that tools can make. Each is planned as steps, journalled, and then carried out.

use std::path::{Path, PathBuf};

use crate::diff::Diff;
use crate::error::shown;
use crate::read::MAX_FILE_MIB;
use crate::step::Step;
use crate::text::{Charset, has_extension, is_pdf};
use crate::{Edit, EditError, Error, Journal, Workspace, edit};

/// Formats that are never text, so that a new file of this name would not open.
const BINARY_FORMATS: &[&str] = &["docx", "xlsx", "pptx", "odt", "ods", "odp"];

/// A file's whole text, as it was read and as it should become.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rewrite {
    pub path: String,
    pub old: String,
    pub new: String,
}

/// Changes a workspace, for one turn.
#[derive(Debug, Clone, Copy)]
pub struct Editor<'a> {
    workspace: &'a Workspace,
    journal: Option<(&'a Journal, &'a str)>,
}

impl<'a> Editor<'a> {
    /// With a journal and a turn id, every change can be undone.
    pub fn new(workspace: &'a Workspace, journal: Option<(&'a Journal, &'a str)>) -> Self {
        Self { workspace, journal }
    }

    /// Creates or replaces a text file, with any missing folders.
    pub fn write(&self, path: &str, text: &str) -> Result<(), Error> {
        if path.ends_with('/') {
            return Err(Error::IsFolder(path.to_owned()));
        }
        let (resolved, before) = self.open_for_change(path)?;
        let is_binary = match &before {
            Some(bytes) if !bytes.is_empty() => plain_charset(path, bytes).is_none(),
            _ => has_extension(path, BINARY_FORMATS),
        };
        if is_binary {
            return Err(Error::NotText(shown(&resolved)));
        }
        self.commit(self.put(resolved, before, text.into())?)
    }

    /// Makes all the edits or none, in the file's own encoding, and returns a unified diff.
    pub fn edit(&self, path: &str, edits: &[Edit], dry_run: bool) -> Result<String, Error> {
        let quoted = edits.iter().flat_map(|edit| edit.old.lines()).find(|line| !line.is_ascii());
        let (steps, diff) =
            self.revise(path, quoted.unwrap_or_default().trim(), |old| edit::apply(old, edits))?;
        if !dry_run {
            self.commit(steps)?;
        }
        Ok(diff)
    }

    /// Changes all the files or none, each in its own encoding, and returns a unified diff.
    pub fn rewrite(&self, rewrites: &[Rewrite]) -> Result<String, Error> {
        let (mut steps, mut diffs) = (Vec::new(), String::new());
        for Rewrite { path, old, new } in rewrites {
            let unless_stale = |now: &str| if now == old { Ok(new.clone()) } else { Err(EditError::Stale) };
            let (more, diff) = self.revise(path, "", unless_stale)?;
            steps.extend(more);
            diffs += &diff;
        }
        self.commit(steps)?;
        Ok(diffs)
    }

    /// Creates a folder and those above it. One that exists is fine.
    pub fn create_folder(&self, path: &str) -> Result<(), Error> {
        let resolved = self.workspace.resolve(path)?;
        self.workspace.check_writable(&resolved)?;
        self.commit(self.missing_folders(&resolved)?)
    }

    /// Moves a file, folder or link to a path where nothing is, making any missing folders.
    pub fn rename(&self, source: &str, destination: &str) -> Result<(), Error> {
        let from = self.workspace.resolve_entry(source)?;
        let to = self.workspace.resolve_entry(destination)?;
        let is_folder = self.workspace.metadata(&from)?.is_dir();
        if self.workspace.metadata(&to).is_ok() {
            return Err(Error::Exists(shown(&to)));
        } else if to.starts_with(&from) {
            return Err(Error::IntoItself(shown(&from)));
        } else if destination.ends_with('/') && !is_folder {
            return Err(Error::IsFolder(destination.to_owned()));
        }
        self.workspace.check_movable(&from)?;
        self.workspace.check_movable(&to)?;
        let mut steps = self.missing_folders(to.parent().unwrap_or(&to))?;
        steps.push(Step::Move { from, to });
        self.commit(steps)
    }

    fn open_for_change(&self, path: &str) -> Result<(PathBuf, Option<Vec<u8>>), Error> {
        let resolved = self.workspace.resolve(path)?;
        self.workspace.check_writable(&resolved)?;
        let content = self.workspace.content(&resolved)?;
        // A rename would replace it regardless.
        if content.is_some() && self.workspace.metadata(&resolved)?.permissions().readonly() {
            return Err(Error::ReadOnly(shown(&resolved)));
        }
        Ok((resolved, content))
    }

    /// The steps and the diff of a change to a file's text. `known` is text that the file holds.
    fn revise(
        &self,
        path: &str,
        known: &str,
        change: impl FnOnce(&str) -> Result<String, EditError>,
    ) -> Result<(Vec<Step>, String), Error> {
        let (resolved, before) = self.open_for_change(path)?;
        let name = shown(&resolved);
        let before = before.ok_or_else(|| Error::NotFound(name.clone()))?;
        let refused = |source| Error::Edit { path: name.clone(), source };

        let charset = plain_charset(path, &before).ok_or_else(|| Error::NotText(name.clone()))?;
        let charset = charset.confirmed_by(&before, known);
        let old = charset.decode(&before);
        // If the unchanged text encodes to the same bytes, so does all that an edit leaves alone.
        if charset.encode(&old).as_ref() != Ok(&before) {
            return Err(refused(EditError::Damaged(charset.name())));
        }
        let new = change(&old).map_err(refused)?;
        let lacking = |character| refused(EditError::Unencodable { encoding: charset.name(), character });
        let after = charset.encode(&new).map_err(lacking)?;
        Ok((self.put(resolved, Some(before), after)?, Diff::new(&name, &old, &name, &new).unified))
    }

    fn put(&self, path: PathBuf, before: Option<Vec<u8>>, after: Vec<u8>) -> Result<Vec<Step>, Error> {
        if after.len() as u64 > MAX_FILE_MIB << 20 {
            return Err(Error::TooLarge { path: shown(&path), limit_mib: MAX_FILE_MIB });
        }
        if before.as_ref() == Some(&after) {
            return Ok(Vec::new());
        }
        let mut steps = self.missing_folders(path.parent().unwrap_or(&path))?;
        steps.push(Step::Write { path, before, after: Some(after) });
        Ok(steps)
    }

    fn missing_folders(&self, folder: &Path) -> Result<Vec<Step>, Error> {
        let mut steps = Vec::new();
        for path in folder.ancestors() {
            match self.workspace.open_folder(path) {
                Ok(_) => break,
                Err(Error::NotFound(_)) => steps.push(Step::MakeFolder { path: path.to_owned() }),
                Err(error) => return Err(error),
            }
        }
        steps.reverse();
        Ok(steps)
    }

    fn commit(&self, steps: Vec<Step>) -> Result<(), Error> {
        match self.journal {
            Some((journal, turn)) if !steps.is_empty() => journal.record(turn, self.workspace, steps),
            _ => self.workspace.take_steps(steps),
        }
    }
}

fn plain_charset(file_name: &str, bytes: &[u8]) -> Option<Charset> {
    Charset::detect(bytes).filter(|_| !is_pdf(file_name, bytes))
}
