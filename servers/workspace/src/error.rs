use std::io;
use std::path::{Path, PathBuf};

use crate::{EditError, JournalError, TextError};

/// Why something in a workspace could not be read or changed. Paths appear as the caller wrote
/// them or relative to the root, so no message tells where a link leads.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Cannot open the folder {}: {source}. Choose an existing folder that you can read.", path.display())]
    BadRoot { path: PathBuf, source: io::Error },
    #[error("{0} belongs to LevPro's own data folder, which is closed to tools. Choose another path.")]
    Private(String),
    #[error("{0} is outside the workspace.")]
    Outside(String),
    #[error("{0} does not exist.")]
    NotFound(String),
    #[error("{0} leads through a loop of links. Choose another path.")]
    LinkLoop(String),
    #[error("That path has too many folders in it. Use a shorter one.")]
    TooDeep,
    #[error(
        "{0} is protected: .git and the sandbox's own folders cannot be changed or moved. Choose another path."
    )]
    Protected(String),
    #[error("{0} is a folder, not a file.")]
    IsFolder(String),
    #[error("{0} is not a folder.")]
    NotFolder(String),
    #[error("{0} is a pipe, socket or device. Only ordinary files can be used.")]
    Special(String),
    #[error("{0} already exists and is never overwritten by a move. Give a new path, with the file name.")]
    Exists(String),
    #[error("{0} cannot be moved into itself. Give a destination outside it.")]
    IntoItself(String),
    #[error("{0} is marked read-only. Write to another file, or ask the user to make it writable.")]
    ReadOnly(String),
    #[error("{0} is a binary format, which text would ruin. Write to a .txt, .md or .csv file instead.")]
    NotText(String),
    #[error(
        "{path} is larger than {limit_mib} MiB, the limit for this operation. Process it with code instead."
    )]
    TooLarge { path: String, limit_mib: u64 },
    #[error("{0} was changed by something else just now. Read it again, then retry.")]
    Changed(String),
    #[error("{} is a link or a file, so it cannot be the sandbox. Remove or rename it.", .0.display())]
    BadSandbox(PathBuf),
    #[error("{path}: {source}")]
    Text { path: String, source: TextError },
    #[error("Nothing was changed in {path}. {source}")]
    Edit { path: String, source: EditError },
    #[error("The change was refused because it could not be saved for undo. {0}")]
    Unrecorded(#[source] Box<JournalError>),
    #[error("Cannot use {path}: {source}.")]
    Io { path: String, source: io::Error },
}

impl Error {
    pub(crate) fn io(path: impl AsRef<Path>, source: io::Error) -> Self {
        let path = shown(path.as_ref());
        match source.kind() {
            io::ErrorKind::NotFound => Self::NotFound(path),
            _ => Self::Io { path, source },
        }
    }
}

/// A root-relative path as people write it on every system.
pub fn shown(path: &Path) -> String {
    if path.as_os_str().is_empty() {
        return ".".to_owned();
    }
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
