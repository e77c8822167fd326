//! Where a chat works: its workspace root and its sandbox.

use std::fs;
use std::path::{Path, PathBuf};

use levpro_catalog::DataFolder;
use levpro_workspace::Workspace;

use crate::gate::INSTRUCTION_FILES;
use crate::{CallId, ChatSummary, Error, ErrorKind};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct WorkspaceRoot {
    pub(crate) path: PathBuf,
    /// In a chat with no project, the root is the chat's sandbox.
    pub(crate) is_project: bool,
}

impl WorkspaceRoot {
    pub(crate) fn of_project(path: &Path) -> Self {
        Self { path: path.to_owned(), is_project: true }
    }

    pub(crate) fn of_chat(data: &DataFolder, chat: &ChatSummary) -> Self {
        let sandbox = || Self::at(data, data.sandboxes().join(chat.owner().as_str()));
        chat.project.as_deref().map_or_else(sandbox, Self::of_project)
    }

    /// An empty folder, for when there has to be a root and no chat has given one.
    pub(crate) fn nowhere(data: &DataFolder) -> Self {
        Self::at(data, data.sandboxes().join("none"))
    }

    pub(crate) fn at(data: &DataFolder, path: PathBuf) -> Self {
        Self { is_project: !path.starts_with(data.sandboxes()), path }
    }

    pub(crate) fn sandbox(&self) -> PathBuf {
        if self.is_project { self.path.join(".sandbox") } else { self.path.clone() }
    }

    /// The path in the workspace of a result that was too long to show.
    pub(crate) fn kept_result(&self, call: &CallId) -> String {
        self.in_sandbox(&format!("results/{call}.txt"))
    }

    /// The path in the workspace of a path in the sandbox.
    pub(crate) fn in_sandbox(&self, path: &str) -> String {
        format!("{}{path}", if self.is_project { ".sandbox/" } else { "" })
    }

    /// The handle through which the host, like the servers, touches the folder.
    pub(crate) fn open(&self, data: &DataFolder) -> Result<Workspace, Error> {
        if self.is_project {
            canonical_folder(&self.path)?;
        } else {
            fs::create_dir_all(&self.path).map_err(|error| {
                let root = self.path.display();
                ErrorKind::Storage
                    .because(format!("{root} cannot be made: {error}. Check the disk and permissions."))
            })?;
        }
        Workspace::open(&self.path, Some(data.root()))
            .map_err(|error| ErrorKind::MissingFolder.caused_by(error))
    }
}

/// The name of the file that holds the project's instructions, if there is one.
pub(crate) fn instructions_file(workspace: &Workspace) -> Option<&'static str> {
    INSTRUCTION_FILES
        .into_iter()
        .find(|name| !matches!(workspace.info(name), Err(levpro_workspace::Error::NotFound(_))))
}

/// The path that identifies the project in this folder.
pub(crate) fn canonical_folder(path: &Path) -> Result<PathBuf, Error> {
    let unusable =
        |what: &str| ErrorKind::MissingFolder.because(format!("The folder {} {what}", path.display()));
    let expanded = match (path.strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    };
    match levpro_workspace::canonical(&expanded) {
        Ok(folder) if !folder.is_dir() => Err(unusable("is a file. Open the folder that holds it.")),
        Ok(folder) if folder.to_str().is_none() => {
            Err(unusable("has a name that is not valid Unicode. Rename it."))
        }
        Ok(folder) => Ok(folder),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Err(unusable(
            "does not exist. Check the path; if the folder has moved, open it in its new place.",
        )),
        Err(error) => Err(unusable(&format!("cannot be opened: {error}. Check its permissions."))),
    }
}
