//! The code-sandbox server: runs what a model wrote, in the jail, with a venv of its own.

mod execute;
mod folders;
mod links;
mod lint;
mod packages;
mod pip_settings;
mod propose;
mod report;
mod requirement;
mod venv;

use std::path::{Path, PathBuf};

use levpro_workspace::jail;
use levpro_workspace::python::{self, Python};
use levpro_workspace::{SANDBOX, Workspace};
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;

use self::folders::Folders;
use self::venv::Venv;
use crate::environment;
use crate::server::{self, Call, ServeError, ToolError, ToolResult, Tools, text};

/// The sandbox is `LEVPRO_SANDBOX_DIR`, else `.sandbox` in the workspace, else a temporary folder.
pub fn serve(workspace: Option<&Path>) -> Result<(), ServeError> {
    let open = |root| Workspace::open(root, environment::data_folder().as_deref());
    let temporary;
    let sandbox = match (environment::sandbox_folder(), workspace) {
        (Some(folder), _) => folder,
        (None, Some(workspace)) => open(workspace)?.root().join(SANDBOX),
        (None, None) => {
            temporary = tempfile::tempdir()?;
            temporary.path().to_owned()
        }
    };
    // A chat's own sandbox is its workspace too, and need not exist yet.
    let mut workspace = workspace.filter(|&root| root != sandbox).map(open).transpose()?;
    // The jail closes the journal, and a copy of the workspace must not open it again.
    if let (Some(workspace), Some(journal)) = (&mut workspace, environment::journal_folder()) {
        workspace.hide(&journal);
    }
    server::serve(CodeSandbox {
        workspace,
        sandbox,
        python: Mutex::default(),
        one_at_a_time: Mutex::default(),
    })
}

struct CodeSandbox {
    workspace: Option<Workspace>,
    sandbox: PathBuf,
    python: Mutex<Option<Python>>,
    one_at_a_time: Mutex<()>,
}

impl Tools for CodeSandbox {
    const NAME: &str = "levpro-code-sandbox";
    const LIST: &str = include_str!("tools.json");

    async fn call(&self, call: Call) -> ToolResult {
        let proposes = call.meta(propose::REQUEST).and_then(|said| said.as_bool()) == Some(true);
        let Call { tool, arguments, read_only, .. } = call;
        if read_only {
            return self.status().await;
        }
        let _alone = self.one_at_a_time.lock().await;
        let python = self.python().await?;
        let folders = Folders::open(self.workspace.as_ref(), &self.sandbox)?;
        let venv = Venv::new(&folders, &python);
        let prepared = venv.prepare().await?;
        let reply = match tool.as_str() {
            "execute" => execute::execute(&venv, &arguments, proposes).await,
            "create_env" => text(format!("The environment is ready, with Python {}.", venv.version())),
            "install_library" => packages::install(&venv, &arguments).await,
            "remove_library" => packages::remove(&venv, &arguments).await,
            "lint_errors" => lint::lint(&venv, &arguments).await,
            _ => Err(ToolError::Failed(format!("There is no tool {tool}."))),
        };
        prepared.annotate(reply)
    }
}

impl CodeSandbox {
    /// Looked for again after a failure or a removal, so that installing one needs no restart.
    async fn python(&self) -> Result<Python, ToolError> {
        let mut known = self.python.lock().await;
        match known.as_ref().filter(|python| python.executable.exists()) {
            Some(python) => Ok(python.clone()),
            None => Ok(known.insert(spawn_blocking(python::find).await??).clone()),
        }
    }

    /// Needs no approval, so it creates nothing and runs nothing from the venv.
    async fn status(&self) -> ToolResult {
        let python = self.python().await.map_or_else(|error| error.to_string(), |python| python.to_string());
        let packages = match Folders::existing_sandbox(&self.sandbox).as_ref().and_then(packages::installed) {
            None => "The environment will be created when it is first needed.".to_owned(),
            Some(packages) if packages.is_empty() => {
                "Packages: none. Add one with install_library.".to_owned()
            }
            Some(packages) => format!("Packages: {}", packages::listed(&packages)),
        };
        text(format!("{python}\n{packages}\n{}", spawn_blocking(jail::protection).await?))
    }
}
