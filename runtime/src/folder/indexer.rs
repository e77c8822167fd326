//! Brings a folder's index up to date. It is a process of its own, because parsers can abort, loop and swell.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use levpro_catalog::DataFolder;
use levpro_workspace::process::spawn_bound;
use levpro_workspace::{End, TextError, Workspace};
use rusqlite::ErrorCode;

use super::index::Index;
use super::listing::{File, Kind, Listing};
use crate::digest::digest;
use crate::{Error, ErrorKind};

/// Changes with the schema, the stems or the passages, which leaves older indexes unused.
const VERSION: &str = "1";
/// Of a larger plain file, only the first mebibyte is read.
const MAX_PLAIN_BYTES: i64 = 4 << 20;

/// Where a project's index lies.
pub(crate) struct IndexFolder(PathBuf);

impl IndexFolder {
    pub(crate) fn of(data: &DataFolder, project: &Path) -> Self {
        Self(data.cache().join("index").join(digest([&*project.to_string_lossy()])))
    }

    /// A damaged index is started anew.
    pub(super) fn open(&self) -> Result<Index, Error> {
        let open = || -> Result<rusqlite::Result<Index>, Error> {
            fs::create_dir_all(&self.0).map_err(failure)?;
            Ok(Index::open(&self.0.join(format!("v{VERSION}.db"))))
        };
        open()?.or_else(|error| {
            self.recover_from(&error);
            open()?.map_err(failure)
        })
    }

    pub(super) fn recover_from(&self, error: &rusqlite::Error) {
        if matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)) {
            self.remove();
        }
    }

    /// It holds the text of the project's files, so it goes with the project.
    pub(crate) fn remove(&self) {
        if let Err(error) = fs::remove_dir_all(&self.0)
            && error.kind() != io::ErrorKind::NotFound
        {
            tracing::warn!("{} was not deleted: {error}", self.0.display());
        }
    }
}

/// Runs `levpro index`. Dropping the future ends it, and what it has read is kept.
pub(super) async fn run(
    executable: &Path,
    data: &DataFolder,
    root: &Path,
    first: &[String],
) -> io::Result<()> {
    let mut command = tokio::process::Command::new(executable);
    command.args(["index", "--"]).arg(data.root()).arg(root).args(first);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let status = spawn_bound(command)?.wait().await?;
    if status.success() { Ok(()) } else { Err(io::Error::other(status.to_string())) }
}

/// The work of `levpro index`. The files in `first` are read before the others.
pub fn update_index(data: &Path, root: &Path, first: &[String]) -> Result<(), Error> {
    let data = DataFolder::open(data)?;
    let workspace = Workspace::open(root, Some(data.root())).map_err(failure)?;
    let folder = IndexFolder::of(&data, root);
    let index = folder.open()?;
    let lock = fs::File::create(folder.0.join("lock")).map_err(failure)?;
    lock.lock().map_err(failure)?;
    update(&index, &workspace, first).inspect_err(|error| folder.recover_from(error)).map_err(failure)
}

pub(super) fn update(index: &Index, workspace: &Workspace, first: &[String]) -> rusqlite::Result<()> {
    let listing = Listing::of(workspace);
    let mut backlog = index.backlog(&listing)?;
    for path in &backlog.gone {
        index.remove(path)?;
    }
    // Small files first, so that a run which is cut short has covered most.
    backlog.unread.sort_by_key(|file| (!first.contains(&file.path), file.size));
    for file in backlog.unread {
        if Kind::of(&file.path) == Kind::Document {
            index.note_attempt(file)?;
        }
        let content = read(workspace, file);
        index.put(file, content.as_deref().map_err(String::as_str), 0)?;
    }
    Ok(())
}

fn read(workspace: &Workspace, file: &File) -> Result<String, String> {
    let text = match Kind::of(&file.path) {
        Kind::Binary => return Err(TextError::Binary.to_string()),
        Kind::Document => workspace.read_text(&file.path),
        _ if file.size > MAX_PLAIN_BYTES => workspace.read_end(&file.path, End::Head),
        _ => workspace.read_plain_text(&file.path),
    };
    text.map_err(|error| error.to_string())
}

impl File {
    pub(super) fn is_read_in_part(&self) -> bool {
        Kind::of(&self.path) != Kind::Document && self.size > MAX_PLAIN_BYTES
    }
}

pub(super) fn failure(cause: impl std::fmt::Display) -> Error {
    ErrorKind::Storage.because(format!("The folder's index failed: {cause}. Check the disk's free space."))
}
