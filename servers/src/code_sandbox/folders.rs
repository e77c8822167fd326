//! The folder that code writes to, and the one that it may read.

use std::path::Path;

use levpro_workspace::jail::Policy;
use levpro_workspace::{Error, SANDBOX, Workspace};

use crate::environment;

pub(super) struct Folders<'a> {
    /// Code can leave links here, so the server reads it only through this handle.
    pub(super) sandbox: Workspace,
    /// `None` where the sandbox is all there is.
    pub(super) workspace: Option<&'a Workspace>,
}

impl<'a> Folders<'a> {
    /// Done for each call, as the sandbox may have been removed or replaced since the last.
    pub(super) fn open(workspace: Option<&'a Workspace>, sandbox: &Path) -> Result<Self, Error> {
        if sandbox.ends_with(SANDBOX)
            && let Some(parent) = sandbox.parent()
            && let Ok(project) = Workspace::open(parent, None)
        {
            project.ensure_sandbox()?;
        } else if sandbox.is_symlink() {
            return Err(Error::BadSandbox(sandbox.to_owned()));
        } else {
            std::fs::create_dir_all(sandbox)
                .map_err(|source| Error::BadRoot { path: sandbox.to_owned(), source })?;
        }
        let sandbox = Workspace::open(sandbox, environment::data_folder().as_deref())?;
        Ok(Self { workspace: workspace.filter(|workspace| workspace.root() != sandbox.root()), sandbox })
    }

    pub(super) fn existing_sandbox(sandbox: &Path) -> Option<Workspace> {
        let opened = Workspace::open(sandbox, None).ok();
        if sandbox.is_symlink() { None } else { opened }
    }

    /// Writes to the sandbox, with no view of the workspace.
    pub(super) fn policy(&self) -> Policy {
        let sandbox = self.sandbox.root();

        Policy {
            writable: vec![sandbox.to_owned()],
            hidden: environment::private_folders(),
            ..Policy::new(sandbox)
        }
    }

    /// The path by which file tools reach a file of the sandbox.
    pub(super) fn path_for_tools(&self, name: &str) -> String {
        let inside =
            self.workspace.and_then(|workspace| self.sandbox.root().strip_prefix(workspace.root()).ok());
        inside.map_or_else(|| name.to_owned(), |sandbox| format!("{}/{name}", sandbox.display()))
    }
}
