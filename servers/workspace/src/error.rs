use std::io;
use std::path::{Path, PathBuf};

use crate::step::{MAX_CHANGE_MIB, MAX_FILES};
use crate::{EditError, JournalError};

/// Why something in a workspace could not be read or changed. Paths appear as the caller wrote
/// them or relative to the root, so no message tells where a link leads.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Cannot open the folder {}: {source}. Choose an existing folder that you can read.", path.display())]
    BadRoot { path: PathBuf, source: io::Error },
    #[error("{0} belongs to LevPro's own data folder, which is closed to tools. Choose another path.")]
    Private(String),
    #[error("The folder {} was moved or replaced just now, so nothing more was changed. Send the message again.", .0.display())]
    RootMoved(PathBuf),
    #[error(
        "{0} was not moved: .sandbox is deleted with its project. Copy it there, or choose another folder."
    )]
    IntoSandbox(String),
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
    #[error("Nothing was changed: {first} and {second} would both become {to}. Rename one of them first.")]
    Collision { first: String, second: String, to: String },
    #[error(
        "{count} files match, and only one can become {to}. Narrow the pattern, or give a folder that ends in /."
    )]
    ManyToOne { count: usize, to: String },
    #[error(
        "{from} is a folder, and {to} is a name for a file. Give the path of a file in {from} as the source."
    )]
    FolderAsFile { from: String, to: String },
    #[error(
        "It is unclear what the * in {0} stands for. Use one * in each name, as from *.txt to *.md, or give a folder."
    )]
    BadRename(String),
    #[error("{0} is not a valid pattern. Use one like logs/*.log or **/*.{{jpg,png}}.")]
    BadPattern(String),
    #[error("No file matches {0}. Patterns skip hidden and ignored files, and only **/ looks in subfolders.")]
    NoMatch(String),
    #[error("oldText is in no text file that matches {pattern}. Search for the text and copy it exactly.{}", unsearched(*skipped))]
    NoOccurrence { pattern: String, skipped: usize },
    #[error(
        "Nothing was changed: one change can take {files} files and {mib} MiB at most. Do it in smaller parts.",
        files = MAX_FILES,
        mib = MAX_CHANGE_MIB
    )]
    TooMuch,
    #[error("Nothing was changed, because {0} is no longer as it was when the code ran. Run the code again.")]
    Outdated(String),
    #[error(
        "{path} is larger than {limit_mib} MiB, which undo cannot hold. Code can move such a file, or write it under .sandbox/."
    )]
    BeyondUndo { path: String, limit_mib: u64 },
    #[error("Too many programs are running in this folder's sandbox. Try again when one has ended.")]
    Busy,
    #[error("{0} is marked read-only. Write to another file, or ask the user to make it writable.")]
    ReadOnly(String),
    #[error(
        "{0} is a binary format, which text would ruin. Write to a .txt, .md or .csv file, or use write_document."
    )]
    NotText(String),
    #[error(
        "{path} is larger than {limit_mib} MiB, the limit for this operation. Process it with code instead."
    )]
    TooLarge { path: String, limit_mib: u64 },
    #[error("{0} was changed by something else just now. Read it again, then retry.")]
    Changed(String),
    #[error("{} is a link or a file, so it cannot be the sandbox. Remove or rename it.", .0.display())]
    BadSandbox(PathBuf),
    #[error("{0} is a binary file, not text.")]
    Binary(String),
    #[error("Several names look like {0}, and none is exactly it. Rename one of them.")]
    LookAlikes(String),
    #[error("Nothing was changed in {path}. {source}")]
    Edit { path: String, source: EditError },
    #[error("The change was refused because it could not be saved for undo. {0}")]
    Unrecorded(#[source] Box<JournalError>),
    #[error("Cannot use {path}: {source}.")]
    Io { path: String, source: io::Error },
}

fn unsearched(count: usize) -> String {
    if count == 0 {
        return String::new();
    }
    format!(" Skipped: {count} documents or binary files, which cannot be edited.")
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
    crate::names::spelled(path.as_os_str()).replace(std::path::MAIN_SEPARATOR, "/")
}
