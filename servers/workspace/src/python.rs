//! Finds the Python that sandboxes are built on.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;

const OLDEST: [u32; 3] = [3, 9, 0];
const REMEDY: &str = "Install Python 3.9 or later (apt install python3-venv, brew install python, or from \
                      python.org) and make sure that it is on PATH.";

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Python {
    /// The real interpreter, behind any shim, link or active venv.
    pub executable: PathBuf,
    pub version: [u32; 3],
    /// A script that runs pip under any interpreter, if this Python came with one.
    pub pip: Option<PathBuf>,
    /// What a jail must show for this Python to run.
    pub folders: Vec<PathBuf>,
    /// The names of the standard library's modules, from Python 3.10 on.
    pub built_in: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PythonError {
    #[error("Python was not found, so no code can run. {REMEDY}")]
    Missing,
    #[error("{0} is too old to run code. {REMEDY}")]
    TooOld(String),
}

impl fmt::Display for Python {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.version;
        write!(f, "Python {major}.{minor}.{patch} at {}", self.executable.display())
    }
}

/// The first Python on `PATH` that starts and is new enough. Blocks while it asks them.
pub fn find() -> Result<Python, PythonError> {
    let programs =
        ["python3", "python", "py"].into_iter().filter_map(|name| which::which_all_global(name).ok());
    // This runs outside the jail, and an active venv may be a workspace's, which tools can change.
    // So a venv comes last, and only the interpreter that it links to is run.
    let (venvs, others): (Vec<_>, Vec<_>) =
        programs.flatten().filter(|path| path.is_absolute()).partition(|path| is_in_venv(path));
    let bases = venvs.iter().filter_map(|path| path.canonicalize().ok()).filter(|path| !is_in_venv(path));
    let mut error = PythonError::Missing;
    for python in others.into_iter().chain(bases).filter_map(|program| describe(&program)) {
        if python.version >= OLDEST {
            return Ok(python);
        }
        error = PythonError::TooOld(python.to_string());
    }
    Err(error)
}

fn is_in_venv(program: &Path) -> bool {
    program.ancestors().skip(1).take(2).any(|folder| folder.join("pyvenv.cfg").exists())
}

fn describe(program: &Path) -> Option<Python> {
    let mut command = Command::new(program);
    // Version managers obey files in the current folder, which may be a workspace.
    command.current_dir(program.ancestors().last()?).stdin(Stdio::null());
    let output = command.args(["-I", "-c", include_str!("describe_python.py")]).output().ok()?;
    serde_json::from_slice(&output.stdout).ok()
}
