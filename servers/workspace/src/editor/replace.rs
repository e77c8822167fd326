//! Replacing every occurrence of a text, in one file or in all that a pattern matches.

use super::{Editor, plain_charset, quoted};
use crate::plan::Plan;
use crate::{Edit, EditError, Error, Workspace, edit, shown};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Replaced {
    /// The files that change.
    pub files: Vec<String>,
    /// How often the old text of each edit was found.
    pub counts: Vec<usize>,
    /// The files that the pattern matched, and that are not plain text or are too large.
    pub skipped: Vec<String>,
}

impl Workspace {
    /// The files that `edit_file` would change. For a path that is no pattern, just that path.
    pub fn plan_edits(&self, path: &str, edits: &[Edit]) -> Result<Vec<String>, Error> {
        if !self.is_pattern(path) {
            return Ok(vec![shown(&self.resolve(path)?)]);
        }
        Ok(Editor::new(self, None).replace_all(path, edits, true)?.files)
    }
}

impl Editor<'_> {
    /// Changes all the files or none, each in its own encoding.
    pub fn replace_all(&self, path: &str, edits: &[Edit], dry_run: bool) -> Result<Replaced, Error> {
        let mut plan = Plan::new(self.workspace);
        let replaced = if self.workspace.is_pattern(path) {
            self.replace_in_matches(path, edits, &mut plan)?
        } else {
            self.replace_in_file(path, edits, &mut plan)?
        };
        if !dry_run {
            self.commit(plan)?;
        }
        Ok(replaced)
    }

    fn replace_in_file(&self, path: &str, edits: &[Edit], plan: &mut Plan) -> Result<Replaced, Error> {
        let (file, mut replaced) = (self.workspace.resolve(path)?, Replaced::default());
        let (old, new) = self.revise(&file, quoted(edits), plan, |old| {
            let (new, counts) = edit::apply_throughout(old, edits)?;
            replaced.counts = counts;
            Ok(new)
        })?;
        if old != new {
            replaced.files.push(shown(&file));
        }
        Ok(replaced)
    }

    fn replace_in_matches(&self, pattern: &str, edits: &[Edit], plan: &mut Plan) -> Result<Replaced, Error> {
        if edits.iter().any(|edit| edit.old.is_empty()) {
            return Err(Error::Edit { path: pattern.to_owned(), source: EditError::Empty });
        }
        let mut replaced = Replaced { counts: vec![0; edits.len()], ..Replaced::default() };
        for file in self.workspace.find_some(pattern)?.files {
            let name = shown(&file);
            // Looked at first, so that a read-only or damaged file stops the change only if it is part of it.
            let bytes = self.workspace.content(&file).ok().flatten();
            let Some((charset, bytes)) = bytes.and_then(|bytes| Some((plain_charset(&name, &bytes)?, bytes)))
            else {
                replaced.skipped.push(name);
                continue;
            };
            let old = charset.confirmed_by(&bytes, quoted(edits)).decode(&bytes);
            let (new, counts) = edit::apply_where_found(&old, edits);
            for (total, count) in replaced.counts.iter_mut().zip(counts) {
                *total += count;
            }
            if new != old {
                self.revise(&file, quoted(edits), plan, |now| {
                    if now == old { Ok(new) } else { Err(EditError::Stale) }
                })?;
                replaced.files.push(name);
            }
        }
        if replaced.counts.iter().all(|&count| count == 0) {
            return Err(Error::NoOccurrence { pattern: pattern.to_owned(), skipped: replaced.skipped.len() });
        }
        Ok(replaced)
    }
}
