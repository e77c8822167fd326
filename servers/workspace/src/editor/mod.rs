//! The changes that tools can make. Each is planned as steps, journalled, and then carried out.

mod delete;
mod replace;
mod transfer;

use std::path::{Path, PathBuf};

pub use self::replace::Replaced;
pub use self::transfer::Copied;
use crate::diff::Diff;
use crate::error::shown;
use crate::plan::Plan;
use crate::read::MAX_FILE_MIB;
use crate::text::{Charset, has_extension, is_pdf};
use crate::{Edit, EditError, Error, Journal, Workspace, edit};

/// Formats that are never text, so that a new file of this name would not open.
const BINARY_FORMATS: &[&str] =
    &["doc", "docx", "odp", "ods", "odt", "pdf", "ppt", "pptx", "xls", "xlsb", "xlsm", "xlsx"];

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

    /// Creates a text file, with any missing folders, or replaces one in its own encoding.
    pub fn write(&self, path: &str, text: &str) -> Result<(), Error> {
        if path.ends_with('/') {
            return Err(Error::IsFolder(path.to_owned()));
        }
        let resolved = self.workspace.resolve(path)?;
        let before = self.open_for_change(&resolved)?;
        let name = shown(&resolved);
        let after = match &before {
            Some(bytes) if !bytes.is_empty() => {
                let charset = plain_charset(path, bytes).ok_or_else(|| Error::NotText(name.clone()))?;
                let lacking = |character| EditError::Unencodable { encoding: charset.name(), character };
                let text = if charset.has_bom() { text.trim_start_matches('\u{feff}') } else { text };
                charset
                    .encode(text)
                    .map_err(|character| Error::Edit { path: name, source: lacking(character) })?
            }
            _ if has_extension(path, BINARY_FORMATS) && !text.starts_with("%PDF-") => {
                return Err(Error::NotText(name));
            }
            _ => text.into(),
        };
        let mut plan = Plan::new(self.workspace);
        put(&mut plan, resolved, before, after)?;
        self.commit(plan)
    }

    /// Creates or replaces a file of any kind, with any missing folders.
    pub fn write_bytes(&self, path: &str, bytes: Vec<u8>) -> Result<(), Error> {
        let resolved = self.workspace.resolve(path)?;
        let (before, mut plan) = (self.open_for_change(&resolved)?, Plan::new(self.workspace));
        put(&mut plan, resolved, before, bytes)?;
        self.commit(plan)
    }

    /// Adds lines to the end of a text file, in its own encoding and line endings, or creates it.
    pub fn append(&self, path: &str, text: &str) -> Result<(), Error> {
        let resolved = self.workspace.resolve(path)?;
        if self.open_for_change(&resolved)?.is_none_or(|content| content.is_empty()) {
            return self.write(path, text);
        }
        let mut plan = Plan::new(self.workspace);
        self.revise(&resolved, "", &mut plan, |old| Ok(edit::appended(old, text)))?;
        self.commit(plan)
    }

    /// Makes all the edits or none, in the file's own encoding, and returns a unified diff.
    pub fn edit(&self, path: &str, edits: &[Edit], dry_run: bool) -> Result<String, Error> {
        let (resolved, mut plan) = (self.workspace.resolve(path)?, Plan::new(self.workspace));
        let (old, new) = self.revise(&resolved, quoted(edits), &mut plan, |old| edit::apply(old, edits))?;
        if !dry_run {
            self.commit(plan)?;
        }
        Ok(diff(&resolved, &old, &new))
    }

    /// Changes all the files or none, each in its own encoding, and returns a unified diff.
    pub fn rewrite(&self, rewrites: &[Rewrite]) -> Result<String, Error> {
        let (mut plan, mut diffs) = (Plan::new(self.workspace), String::new());
        for Rewrite { path, old, new } in rewrites {
            let resolved = self.workspace.resolve(path)?;
            let unless_stale = |now: &str| if now == old { Ok(new.clone()) } else { Err(EditError::Stale) };
            self.revise(&resolved, "", &mut plan, unless_stale)?;
            diffs += &diff(&resolved, old, new);
        }
        self.commit(plan)?;
        Ok(diffs)
    }

    /// Creates a folder and those above it. One that exists is fine.
    pub fn create_folder(&self, path: &str) -> Result<(), Error> {
        let resolved = self.workspace.resolve(path)?;
        self.workspace.check_writable(&resolved)?;
        let mut plan = Plan::new(self.workspace);
        plan.make_folder(&resolved)?;
        self.commit(plan)
    }

    /// The content of a file that may be changed, or `None` if one may be made.
    pub(crate) fn open_for_change(&self, resolved: &Path) -> Result<Option<Vec<u8>>, Error> {
        self.workspace.check_writable(resolved)?;
        let content = self.workspace.content(resolved)?;
        // A rename would replace it regardless.
        if content.is_some() && self.workspace.metadata(resolved)?.permissions().readonly() {
            return Err(Error::ReadOnly(shown(resolved)));
        }
        Ok(content)
    }

    /// Plans a change to a file's text, and returns the old and the new. `known` is text that the file holds.
    fn revise(
        &self,
        resolved: &Path,
        known: &str,
        plan: &mut Plan,
        change: impl FnOnce(&str) -> Result<String, EditError>,
    ) -> Result<(String, String), Error> {
        let name = shown(resolved);
        let before = self.open_for_change(resolved)?.ok_or_else(|| Error::NotFound(name.clone()))?;
        let refused = |source| Error::Edit { path: name.clone(), source };

        let charset = plain_charset(&name, &before).ok_or_else(|| Error::NotText(name.clone()))?;
        let charset = charset.confirmed_by(&before, known);
        let old = charset.decode(&before);
        // If the unchanged text encodes to the same bytes, so does all that an edit leaves alone.
        if charset.encode(&old).as_ref() != Ok(&before) {
            return Err(refused(EditError::Damaged(charset.name())));
        }
        let new = change(&old).map_err(refused)?;
        let lacking = |character| refused(EditError::Unencodable { encoding: charset.name(), character });
        let after = charset.encode(&new).map_err(lacking)?;
        put(plan, resolved.to_owned(), Some(before), after)?;
        Ok((old, new))
    }

    pub(crate) fn commit(&self, plan: Plan) -> Result<(), Error> {
        self.workspace.ensure_in_place()?;
        let steps = plan.steps;
        match self.journal {
            Some((journal, turn)) if !steps.is_empty() => journal.record(turn, self.workspace, steps),
            _ => self.workspace.take_steps(steps),
        }
    }
}

fn put(plan: &mut Plan, path: PathBuf, before: Option<Vec<u8>>, after: Vec<u8>) -> Result<(), Error> {
    if after.len() as u64 > MAX_FILE_MIB << 20 {
        return Err(Error::TooLarge { path: shown(&path), limit_mib: MAX_FILE_MIB });
    }
    if before.as_ref() == Some(&after) {
        return Ok(());
    }
    plan.write(path, before, Some(after), None)
}

fn diff(resolved: &Path, old: &str, new: &str) -> String {
    let name = shown(resolved);
    Diff::new(&name, old, &name, new).unified
}

/// A line of old text that can tell one legacy encoding from another.
fn quoted(edits: &[Edit]) -> &str {
    edits.iter().flat_map(|edit| edit.old.lines()).find(|line| !line.is_ascii()).unwrap_or_default().trim()
}

fn plain_charset(file_name: &str, bytes: &[u8]) -> Option<Charset> {
    if is_pdf(file_name, bytes) { None } else { Charset::detect(bytes) }
}
