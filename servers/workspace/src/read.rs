//! Reading files and their metadata.

use std::io::{Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use cap_fs_ext::{FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, File, Metadata, OpenOptions};

use crate::error::shown;
use crate::platform::files::mode_of;
use crate::text::is_pdf;
use crate::{EntryKind, Error, Workspace, decode_text};

/// The largest file that is read whole.
pub const MAX_FILE_MIB: u64 = 64;
/// How much is read from one end of a larger file.
const END_BYTES: u64 = 1 << 20;

/// One end of a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    Head,
    Tail,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Info {
    pub kind: EntryKind,
    pub size: u64,
    pub created: Option<SystemTime>,
    pub modified: Option<SystemTime>,
    pub accessed: Option<SystemTime>,
    /// Unix permission bits, or their nearest equivalent.
    pub mode: u32,
}

/// An open folder, for reading many of its files at little cost.
#[derive(Debug)]
pub struct Folder<'a> {
    workspace: &'a Workspace,
    dir: Dir,
    /// Absolute.
    path: PathBuf,
}

impl Folder<'_> {
    /// The size of a file that a listing named, and when it changed.
    pub fn stamp(&self, name: &str) -> Option<(u64, SystemTime)> {
        let metadata = self.dir.symlink_metadata(name).ok()?;
        Some((metadata.len(), metadata.modified().ok()?.into_std()))
    }

    /// An ordinary file that a listing named. `None` if it is gone, unreadable or now something else.
    pub fn open(&self, name: &str) -> Option<std::fs::File> {
        let is_one_name = Path::new(name).file_name().is_some_and(|last| last == name);
        if !is_one_name || self.workspace.guard.is_hidden(&self.path.join(name)) {
            return None;
        }
        let file = self.dir.open_with(name, &for_reading()).ok()?.into_std();
        file.metadata().is_ok_and(|metadata| metadata.is_file()).then_some(file)
    }
}

impl Workspace {
    /// Opens a path that [`Self::resolve`] or a walk gave. One with a link or `..` in it is refused.
    pub fn folder(&self, resolved: &Path) -> Result<Folder<'_>, Error> {
        if !resolved.components().all(|name| matches!(name, Component::Normal(_))) {
            return Err(Error::Outside(shown(resolved)));
        }
        Ok(Folder { workspace: self, dir: self.open_folder(resolved)?, path: self.root.join(resolved) })
    }

    /// The text of a plain file, as an edit sees it.
    pub fn read_plain_text(&self, path: &str) -> Result<String, Error> {
        let bytes = self.read_bytes(path, MAX_FILE_MIB)?;
        let text = if is_pdf(path, &bytes) { None } else { decode_text(&bytes) };
        text.ok_or_else(|| Error::NotText(path.to_owned()))
    }

    /// About a mebibyte of text from one end of a file that is too large to read whole.
    pub fn read_end(&self, path: &str, end: End) -> Result<String, Error> {
        let resolved = self.resolve(path)?;
        let (mut file, metadata) = self.open_ordinary(&resolved)?;
        let start = match end {
            End::Head => 0,
            // Even, so as not to split a UTF-16 unit.
            End::Tail => metadata.len().saturating_sub(END_BYTES).next_multiple_of(2),
        };
        let mut bytes = Vec::new();
        let read =
            file.seek(SeekFrom::Start(start)).and_then(|_| file.take(END_BYTES).read_to_end(&mut bytes));
        read.map_err(|error| Error::io(&resolved, error))?;
        decode_text(&bytes).ok_or_else(|| Error::Binary(shown(&resolved)))
    }

    pub fn read_bytes(&self, path: &str, limit_mib: u64) -> Result<Vec<u8>, Error> {
        self.read_resolved(&self.resolve(path)?, limit_mib)
    }

    /// Describes what `path` leads to.
    pub fn info(&self, path: &str) -> Result<Info, Error> {
        let metadata = self.metadata(&self.resolve(path)?)?;
        let time = |time: std::io::Result<cap_std::time::SystemTime>| time.ok().map(|time| time.into_std());
        Ok(Info {
            kind: metadata.file_type().into(),
            size: metadata.len(),
            created: time(metadata.created()),
            modified: time(metadata.modified()),
            accessed: time(metadata.accessed()),
            mode: mode_of(&metadata),
        })
    }

    pub(crate) fn metadata(&self, resolved: &Path) -> Result<Metadata, Error> {
        let metadata = if resolved.as_os_str().is_empty() {
            self.dir.dir_metadata()
        } else {
            let (parent, name) = self.open_parent(resolved)?;
            parent.symlink_metadata(name)
        };
        metadata.map_err(|error| Error::io(resolved, error))
    }

    /// The content of a resolved path, or `None` if nothing is there.
    pub(crate) fn content(&self, resolved: &Path) -> Result<Option<Vec<u8>>, Error> {
        match self.read_resolved(resolved, MAX_FILE_MIB) {
            Err(Error::NotFound(_)) => Ok(None),
            read => read.map(Some),
        }
    }

    pub(crate) fn open_ordinary(&self, resolved: &Path) -> Result<(File, Metadata), Error> {
        let (parent, name) = self.open_parent(resolved)?;
        open_file(&parent, name, resolved)
    }

    fn read_resolved(&self, resolved: &Path, limit_mib: u64) -> Result<Vec<u8>, Error> {
        let (file, metadata) = self.open_ordinary(resolved)?;
        let limit = limit_mib << 20;
        let too_large = || Error::TooLarge { path: shown(resolved), limit_mib };
        if metadata.len() > limit {
            return Err(too_large());
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
        file.take(limit + 1).read_to_end(&mut bytes).map_err(|error| Error::io(resolved, error))?;
        if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
    }
}

fn open_file(parent: &Dir, name: &Path, resolved: &Path) -> Result<(File, Metadata), Error> {
    let failed = |error| Error::io(resolved, error);
    let ordinary = |metadata: Metadata| match metadata.file_type().into() {
        EntryKind::File => Ok(metadata),
        EntryKind::Folder => Err(Error::IsFolder(shown(resolved))),
        EntryKind::Link => Err(Error::Changed(shown(resolved))),
        EntryKind::Special => Err(Error::Special(shown(resolved))),
    };
    // Looked at before, as merely opening a device can act on it, and after, in case of a swap.
    ordinary(parent.symlink_metadata(name).map_err(failed)?)?;
    let file = parent.open_with(name, &for_reading()).map_err(failed)?;
    let metadata = ordinary(file.metadata().map_err(failed)?)?;
    Ok((file, metadata))
}

pub(crate) fn for_reading() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.read(true).follow(FollowSymlinks::No).nonblock(true);
    options
}
