//! Works out what goes where in a move or a copy, and finds every collision first.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::glob::Glob;
use crate::matching::Matches;
use crate::text::has_extension;
use crate::{Error, Workspace, shown};

/// A folder with such a name is a model's slip: it meant a file in that folder.
const DOCUMENTS: &[&str] = &[
    "csv", "doc", "docx", "gif", "htm", "html", "jpeg", "jpg", "json", "log", "md", "mp3", "mp4", "odp",
    "ods", "odt", "pdf", "png", "ppt", "pptx", "rtf", "tsv", "txt", "xls", "xlsx", "xml", "yaml", "yml",
    "zip",
];

/// A file, link or whole folder, and the path that it will have.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Move {
    pub from: String,
    pub to: String,
}

/// A [`Move`] in resolved paths.
pub(crate) struct Route {
    pub(crate) from: PathBuf,
    pub(crate) to: PathBuf,
}

impl Route {
    pub(crate) fn shown(&self) -> Move {
        Move { from: shown(&self.from), to: shown(&self.to) }
    }
}

impl Workspace {
    /// What `move_file` would move or copy. Empty if all is in its place already.
    pub fn plan_moves(&self, source: &str, destination: &str) -> Result<Vec<Move>, Error> {
        Ok(self.routes(source, destination)?.iter().map(Route::shown).collect())
    }

    pub(crate) fn routes(&self, source: &str, destination: &str) -> Result<Vec<Route>, Error> {
        let routes = if self.is_pattern(source) {
            self.routes_of_pattern(source, destination)?
        } else {
            self.route_of_path(source, destination)?.into_iter().collect()
        };
        let mut sources = HashMap::new();
        for route in &routes {
            self.check_route(route)?;
            if let Some(first) = sources.insert(&route.to, &route.from) {
                let (first, second, to) = (shown(first), shown(&route.from), shown(&route.to));
                return Err(Error::Collision { first, second, to });
            }
        }
        Ok(routes)
    }

    fn route_of_path(&self, source: &str, destination: &str) -> Result<Option<Route>, Error> {
        let from = self.resolve_entry(source)?;
        let to = self.resolve_entry(destination)?;
        let is_folder = self.metadata(&from)?.is_dir();
        if self.names_folder(destination) {
            let to = inside(&self.resolve(destination)?, &from);
            return Ok(if to == from { None } else { Some(Route { from, to }) });
        }
        if destination.contains('*') && !source.contains('*') {
            return Err(Error::BadRename(destination.to_owned()));
        }
        if is_folder && has_extension(&name_of(&to), DOCUMENTS) && from.extension() != to.extension() {
            return Err(Error::FolderAsFile { from: shown(&from), to: shown(&to) });
        }
        Ok(Some(Route { from, to }))
    }

    fn routes_of_pattern(&self, source: &str, destination: &str) -> Result<Vec<Route>, Error> {
        let Matches { base, files } = self.find_some(source)?;
        if destination.contains('*') && self.folder_at(destination).is_none() {
            return self.renames(files, source, destination);
        }
        if looks_like_file(destination) && !self.names_folder(destination) {
            let to = self.resolve_entry(destination)?;
            return match <[PathBuf; 1]>::try_from(files) {
                Ok([from]) => Ok(vec![Route { from, to }]),
                Err(files) => Err(Error::ManyToOne { count: files.len(), to: shown(&to) }),
            };
        }
        let folder = self.resolve(destination)?;
        // `**/*.jpg` into `photos` must not flatten what is sorted there; `photos/2020/*` into it must move.
        let starts_inside = base.starts_with(&folder);
        let is_there = |file: &Path| {
            if starts_inside {
                file.parent() == Some(&folder)
            } else {
                file.starts_with(&folder) && file != folder
            }
        };
        let outside = files.into_iter().filter(|file| !is_there(file));
        Ok(outside.map(|from| Route { to: inside(&folder, &from), from }).collect())
    }

    /// As from `*.txt` to `*.md`. Files stay in their folders unless the destination names another.
    fn renames(&self, files: Vec<PathBuf>, source: &str, destination: &str) -> Result<Vec<Route>, Error> {
        let unclear = || Error::BadRename(destination.to_owned());
        let ((old_folder, old_name), (new_folder, new_name)) = (split(source), split(destination));
        let folder = if ["", "**/", old_folder].contains(&new_folder) {
            None
        } else if new_folder.contains('*') {
            return Err(unclear());
        } else {
            Some(self.resolve(new_folder)?)
        };
        let keeps_name = ["*", "*.*", old_name].contains(&new_name);
        if !keeps_name && (new_name.matches('*').count() != 1 || new_name.contains(['?', '{'])) {
            return Err(unclear());
        }
        let glob = Glob::new(old_name)?;
        let mut routes = Vec::new();
        for from in files {
            let mut name = name_of(&from);
            if !keeps_name {
                name = new_name.replace('*', &glob.star(&name).ok_or_else(unclear)?);
            }
            // The part that a `*` took can be empty or all dots.
            if ["", ".", ".."].contains(&name.as_str()) {
                return Err(unclear());
            }
            let to = folder.as_ref().map_or_else(|| from.with_file_name(&name), |folder| folder.join(&name));
            if to != from {
                routes.push(Route { from, to });
            }
        }
        Ok(routes)
    }

    fn names_folder(&self, destination: &str) -> bool {
        destination.ends_with('/') || self.folder_at(destination).is_some()
    }

    fn check_route(&self, Route { from, to }: &Route) -> Result<(), Error> {
        match self.metadata(to) {
            Ok(_) => return Err(Error::Exists(shown(to))),
            Err(error @ Error::NotFolder(_)) => return Err(error),
            Err(_) => {}
        }
        if to.starts_with(from) {
            return Err(Error::IntoItself(shown(from)));
        }
        self.check_movable(from)?;
        self.check_movable(to)
    }
}

fn inside(folder: &Path, entry: &Path) -> PathBuf {
    folder.iter().chain(entry.file_name()).collect()
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The folder with its slash, and the name.
fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

/// `2024.03` and `Mr. Smith` do not.
fn looks_like_file(path: &str) -> bool {
    let extension = Path::new(path).extension().unwrap_or_default().to_string_lossy();
    extension.len() <= 8
        && extension.chars().all(|c| c.is_ascii_alphanumeric())
        && extension.chars().any(|c| c.is_ascii_alphabetic())
}
