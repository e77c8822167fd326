//! Lists a copy as code left it.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use cap_fs_ext::DirExt;
use cap_std::fs::{Dir, Metadata};

use super::is_cache;
use crate::platform::files::{mode_of, remove_tree, set_mode_at};
use crate::stamp::Stamp;
use crate::walk::MAX_DEPTH;
use crate::{EntryKind, Error, Workspace};

/// How many more entries a copy may have than were put in it.
const MAX_NEW_ENTRIES: usize = 50_000;

pub(super) struct Found {
    pub(super) kind: EntryKind,
    pub(super) stamp: Stamp,
    pub(super) is_executable: bool,
    pub(super) link_target: Option<PathBuf>,
}

/// All of it or an error, since whatever a scan missed would pass for deleted. Caches are cleared away.
pub(super) fn scan(tree: &Workspace, placed: usize) -> Result<BTreeMap<String, Found>, Error> {
    let mut scan = Scan { found: BTreeMap::new(), limit: placed + MAX_NEW_ENTRIES };
    scan.folder(&tree.dir, "", 0)?;
    Ok(scan.found)
}

/// Gives back the rights to read a file, or to use a folder, that code may have taken from the owner.
pub(super) fn regain(parent: &Dir, name: &str, metadata: &Metadata) -> io::Result<()> {
    let needed = match metadata.file_type().into() {
        EntryKind::Folder => 0o700,
        EntryKind::File => 0o400,
        EntryKind::Link | EntryKind::Special => 0,
    };
    let mode = mode_of(metadata);
    if mode & needed == needed { Ok(()) } else { set_mode_at(parent, Path::new(name), mode | needed) }
}

struct Scan {
    found: BTreeMap<String, Found>,
    limit: usize,
}

impl Scan {
    fn folder(&mut self, dir: &Dir, prefix: &str, depth: usize) -> Result<(), Error> {
        if depth > MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        for entry in dir.entries().map_err(|error| Error::io(prefix, error))? {
            let name = entry.map_err(|error| Error::io(prefix, error))?.file_name();
            let path = format!("{prefix}{}", name.to_string_lossy());
            let failed = |error| Error::io(&path, error);
            let name = name.to_str().ok_or_else(|| failed(io::Error::other("its name is not valid text")))?;
            let metadata = dir.symlink_metadata(name).map_err(failed)?;
            if is_cache(name) {
                if metadata.is_dir() {
                    remove_tree(dir, Path::new(name)).map_err(failed)?;
                }
                continue;
            }
            regain(dir, name, &metadata).map_err(failed)?;
            let kind: EntryKind = metadata.file_type().into();
            let mut link_target = None;
            match kind {
                EntryKind::Link => link_target = dir.read_link_contents(name).ok(),
                EntryKind::Folder => self.folder(
                    &dir.open_dir_nofollow(name).map_err(failed)?,
                    &format!("{path}/"),
                    depth + 1,
                )?,
                EntryKind::File | EntryKind::Special => {}
            }
            let is_executable = mode_of(&metadata) & 0o100 != 0;
            self.found.insert(path, Found { kind, stamp: Stamp::of(&metadata), is_executable, link_target });
            if self.found.len() > self.limit {
                return Err(Error::TooMuch);
            }
        }
        Ok(())
    }
}
