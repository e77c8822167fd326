//! The sandbox's Python environment. Code can change it, so it is only ever run inside the jail.

use std::path::PathBuf;

use levpro_workspace::VENV;
use levpro_workspace::jail::Policy;
use levpro_workspace::python::Python;
use rmcp::model::ContentBlock;
use serde::{Deserialize, Serialize};

use super::folders::Folders;
use super::report;
use crate::server::{ToolError, ToolResult};

const STAMP_VERSION: u32 = 1;
const STAMP_FILE: &str = "levpro.json";
/// Raised when `levpro_plots.py` changes, so that existing venvs get the new one.
const PLOTS_REVISION: u32 = 2;

/// What a venv was built for. When any of it changes, the venv is mended.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Stamp {
    version: u32,
    levpro: String,
    plots: u32,
    python: PathBuf,
    python_version: String,
    location: PathBuf,
}

pub(super) struct Venv<'a> {
    pub(super) folders: &'a Folders<'a>,
    pub(super) base: &'a Python,
    path: PathBuf,
}

/// What the model should be told of a repair.
#[must_use]
pub(super) struct Prepared(String);

impl<'a> Venv<'a> {
    pub(super) fn new(folders: &'a Folders<'a>, base: &'a Python) -> Self {
        Self { folders, base, path: folders.sandbox.root().join(VENV) }
    }

    pub(super) fn version(&self) -> String {
        self.base.version.map(|number| number.to_string()).join(".")
    }

    pub(super) fn program(&self, name: &str) -> PathBuf {
        self.programs().join(name).with_extension(std::env::consts::EXE_EXTENSION)
    }

    fn programs(&self) -> PathBuf {
        self.path.join(levpro_workspace::platform::VENV_PROGRAMS)
    }

    /// With the venv active, no network and no view of the workspace.
    pub(super) fn policy(&self) -> Policy {
        let mut policy = self.folders.policy();
        policy.readable.clone_from(&self.base.folders);
        policy.path.push(self.programs());
        policy.set_env("VIRTUAL_ENV", &self.path);
        // Matplotlib would otherwise index the fonts again in every run.
        policy.set_env("MPLCONFIGDIR", self.path.join("matplotlib"));
        policy.set_env("MPLBACKEND", "module://levpro_plots");
        for name in ["PYTHONUTF8", "PYTHONUNBUFFERED", "NO_COLOR"] {
            policy.set_env(name, "1");
        }
        policy
    }

    /// Creates the venv, or mends it after Python changed or the folder moved.
    pub(super) async fn prepare(&self) -> Result<Prepared, ToolError> {
        let wanted = Stamp {
            version: STAMP_VERSION,
            levpro: env!("CARGO_PKG_VERSION").to_owned(),
            plots: PLOTS_REVISION,
            python: self.base.executable.clone(),
            python_version: self.version(),
            location: self.path.clone(),
        };
        let stored = self.folders.sandbox.read_bytes(&format!("{VENV}/{STAMP_FILE}"), 1).unwrap_or_default();
        let stored: serde_json::Value = serde_json::from_slice(&stored).unwrap_or_default();
        if stored["version"].as_u64() > Some(STAMP_VERSION.into()) {
            let venv = self.path.display();
            return Err(ToolError::Failed(format!(
                "{venv} was made by a newer LevPro. Update LevPro, or delete that folder."
            )));
        }
        let is_whole = self.program("python").exists() && self.path.join("pyvenv.cfg").exists();
        if is_whole && Stamp::deserialize(&stored).is_ok_and(|stamp| stamp == wanted) {
            return Ok(Prepared(String::new()));
        }

        let stamp = serde_json::to_string(&wanted).map_err(std::io::Error::from)?;
        let args = ["-I", "-c", include_str!("scripts/prepare_venv.py"), STAMP_FILE, &stamp];
        let policy = self.policy();
        let outcome =
            policy.run(&self.base.executable, &args, include_bytes!("scripts/levpro_plots.py")).await?;
        if !outcome.succeeded() {
            let (venv, why) = (self.path.display(), report::describe(&outcome, &policy));
            return Err(ToolError::Failed(format!(
                "The Python environment could not be made. Install Python's venv module, or delete {venv}.\n{why}"
            )));
        }
        Ok(Prepared(outcome.stdout.trim().to_owned()))
    }
}

impl Prepared {
    pub(super) fn annotate(self, reply: ToolResult) -> ToolResult {
        let Self(note) = self;
        match reply {
            _ if note.is_empty() => reply,
            Ok(mut result) => {
                result.content.push(ContentBlock::text(note));
                Ok(result)
            }
            Err(error) => Err(ToolError::Failed(format!("{error}\n{note}"))),
        }
    }
}
