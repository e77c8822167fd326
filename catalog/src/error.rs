//! Every way this crate fails. Each message names the cause and the remedy.

use std::io;
use std::path::{Path, PathBuf};

use crate::Size;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Cancelled.")]
    Cancelled,
    #[error("The home folder is unknown. Set LEVPRO_HOME to the folder that should hold the app's data.")]
    NoHome,
    #[error("Cannot {action} {}: {cause}. Check its permissions and the free disk space.", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("{} was written by a newer LevPro (format {version}). Update the app, or move that file away.", path.display())]
    NewerFormat { path: PathBuf, version: u64 },
    #[error("{} cannot be read: {reason}. Correct or delete that file.", path.display())]
    Malformed { path: PathBuf, reason: String },
    #[error("The path {} is not valid Unicode, so it cannot be given to a server. Rename it.", .0.display())]
    PathNotUnicode(PathBuf),

    #[error("There is no server named {0:?}. `levpro servers list` shows them all.")]
    UnknownServer(String),
    #[error("The server {0} is not installed. Run `levpro setup --no-model`, or open the window.")]
    ServerNotInstalled(String),
    #[error("The server {0} was found in mcp.json and stays off until you confirm it.")]
    ServerUnconfirmed(String),
    #[error("The server {0} has just been changed. Look at it again before you confirm it.")]
    ServerChanged(String),
    #[error("The server {0} is built in and cannot be changed or removed. Switch it off instead.")]
    ServerBuiltIn(String),
    #[error(
        "It needs the variable {0}, which is not set. Set it in your shell's profile, or edit the server."
    )]
    VariableUnset(String),
    #[error("Its env file {} cannot be read: {reason}. Correct that file.", path.display())]
    EnvFile { path: PathBuf, reason: String },
    #[error(
        "Node {needed} or later was not found. Install it, or run `levpro setup --no-model` to get a portable one."
    )]
    NodeMissing { needed: String },
    #[error(
        "Node {needed} or later with npm was not found, and a portable one could not be set up. \
         Install Node and npm, or name a mirror in LEVPRO_NODE_MIRROR. The cause: {reason}"
    )]
    NodeUnavailable { needed: String, reason: String },
    #[error(
        "npm could not install {package}. Check the network and npm's settings, then try again. It said: {output}"
    )]
    Npm { package: String, output: String },

    #[error("Cannot set up network access: {0}. Check the proxy settings and the system's certificates.")]
    HttpClient(String),
    #[error("{variable} is not {expected}. Correct or unset it.")]
    BadVariable { variable: &'static str, expected: &'static str },
    #[error(
        "The connection to {host} failed: {reason}. Check the network and try again; a download resumes where it stopped."
    )]
    Network { host: String, reason: String },
    #[error(
        "{host} refused {what} (HTTP {status}). Check the name; a gated or private model needs HF_TOKEN."
    )]
    Refused { host: String, what: String, status: u16 },
    #[error(
        "{host} is busy and asks to wait {seconds} s. Try again later; a download resumes where it stopped."
    )]
    Busy { host: String, seconds: u64 },
    #[error("{host} gave an answer that makes no sense: {reason}. If it is a mirror, check its address.")]
    BadAnswer { host: String, reason: String },
    #[error("{0} arrived damaged (its size or sha256 is wrong) and was discarded. Try again.")]
    Damaged(String),
    #[error("{} has {} free, and {} is needed. Free some space and try again.", path.display(), Size(*free), Size(*needed))]
    NoSpace { path: PathBuf, needed: u64, free: u64 },

    #[error("{0:?} is neither a listed model nor OWNER/REPO[:FILE]. `levpro models list` shows the models.")]
    BadSpec(String),
    #[error("There is no model or file named {0:?}. `levpro models list` shows the models.")]
    UnknownModel(String),
    #[error("The model {0} is not downloaded. Run `levpro models pull {0}`.")]
    ModelNotInstalled(String),
    #[error(
        "{0} has no GGUF file, and only SmolLM2 can be converted here. Pull a GGUF edition of that model."
    )]
    NoGguf(String),
    #[error(
        "{0} has no projector, so its model cannot see. Pull smolvlm-500m, which describes pictures for it."
    )]
    NoProjector(String),
    #[error("{repo} has no file {file:?}. Choose one of: {}.", choices.join(", "))]
    NoSuchFile { repo: String, file: String, choices: Vec<String> },
    #[error(
        "The hub's {file} is not the file that this app expects. To take it anyway, run `levpro models pull {repo}:{file}`."
    )]
    NotThePinnedFile { repo: String, file: String },
    #[error(
        "{model} could not be converted to GGUF: {reason}. The download is kept for another try; `levpro models remove {model}` discards it."
    )]
    Conversion { model: String, reason: String },
}

/// Names what was being done to which path when an I/O call failed.
pub(crate) trait IoContext<T> {
    fn or_cannot(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn or_cannot(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io { action, path: path.to_owned(), cause })
    }
}
