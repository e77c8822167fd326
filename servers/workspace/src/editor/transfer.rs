//! Moving and copying.

use std::path::{Path, PathBuf};

use super::Editor;
use crate::moves::Route;
use crate::plan::Plan;
use crate::platform::files::mode_of;
use crate::{EntryKind, Error, Move, shown};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Copied {
    pub copies: Vec<Move>,
    /// The links, special files and protected folders inside a copied folder.
    pub left_out: Vec<String>,
}

impl Editor<'_> {
    /// Makes all the moves of [`crate::Workspace::plan_moves`] or none, with any missing folders.
    pub fn rename(&self, source: &str, destination: &str) -> Result<Vec<Move>, Error> {
        let routes = self.workspace.routes(source, destination)?;
        let moves = routes.iter().map(Route::shown).collect();
        let mut plan = Plan::new(self.workspace);
        for Route { from, to } in routes {
            plan.rename(from, to)?;
        }
        self.commit(plan)?;
        Ok(moves)
    }

    /// Like [`Self::rename`], but the sources stay. Of a link, what it leads to is copied.
    pub fn copy(&self, source: &str, destination: &str) -> Result<Copied, Error> {
        let routes = self.workspace.routes(source, destination)?;
        let mut copied = Copied { copies: routes.iter().map(Route::shown).collect(), left_out: Vec::new() };
        let mut plan = Plan::new(self.workspace);
        for Route { mut from, to } in routes {
            if self.workspace.metadata(&from)?.is_symlink() {
                from = self.workspace.resolve(source)?;
            }
            if self.workspace.metadata(&from)?.is_dir() {
                self.copy_folder(Route { from, to }, &mut plan, &mut copied.left_out)?;
            } else {
                self.copy_file(&from, to, &mut plan)?;
            }
        }
        self.commit(plan)?;
        Ok(copied)
    }

    fn copy_folder(&self, top: Route, plan: &mut Plan, left_out: &mut Vec<String>) -> Result<(), Error> {
        let mut folders = vec![top];
        while let Some(folder) = folders.pop() {
            plan.make_folder(&folder.to)?;
            for entry in self.workspace.list_resolved(&folder.from)? {
                let (from, to) = (folder.from.join(&entry.name), folder.to.join(&entry.name));
                let is_allowed = self.workspace.check_movable(&to).is_ok();
                match entry.kind {
                    EntryKind::File if is_allowed => self.copy_file(&from, to, plan)?,
                    EntryKind::Folder if is_allowed => folders.push(Route { from, to }),
                    _ => left_out.push(shown(&from)),
                }
            }
        }
        Ok(())
    }

    fn copy_file(&self, from: &Path, to: PathBuf, plan: &mut Plan) -> Result<(), Error> {
        let content = self.workspace.content(from)?.ok_or_else(|| Error::NotFound(shown(from)))?;
        plan.write(to, None, Some(content), Some(mode_of(&self.workspace.metadata(from)?)))
    }
}
