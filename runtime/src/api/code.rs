//! What the `code` server is doing in a project.

pub use levpro_workspace::LanguageServerState;
use serde::Deserialize;

/// Empty once the server has stopped.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CodeActivity {
    pub jobs: Vec<Job>,
    pub language_servers: Vec<LanguageServer>,
}

/// A command that outlasted its call and is still running.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Job {
    pub id: u32,
    pub command: String,
    /// The last few lines.
    pub output: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct LanguageServer {
    /// As in the settings: "python", "rust".
    pub language: String,
    pub state: LanguageServerState,
    /// The command, or what to install, or why it failed.
    pub detail: String,
}

/// A command that runs without asking in one project.
#[derive(Clone, Debug, PartialEq)]
pub struct ProjectCommand {
    pub project: std::path::PathBuf,
    pub command: String,
}
