//! Projects and chats.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{AgentChoice, Turn};

macro_rules! random_id {
    ($(#[$doc:meta])* $name:ident, $length:literal) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub(crate) String);

        impl $name {
            pub fn random() -> Self {
                let digits = uuid::Uuid::new_v4().simple().to_string();
                Self(digits[..$length].to_owned())
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(&self.0)
            }
        }
    };
}

random_id!(
    /// Also names the chat's sandbox folder, so it is only ever made here or read from the store.
    ChatId,
    12
);
random_id!(TurnId, 12);
random_id!(
    /// Nine characters, because Mistral's templates accept no other length.
    CallId,
    9
);

/// An opened folder.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Project {
    /// Canonical, and the project's identity.
    pub path: PathBuf,
    /// False when the folder was moved, renamed or unmounted.
    pub exists: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ChatSummary {
    pub id: ChatId,
    pub title: String,
    pub project: Option<PathBuf>,
    /// The chat that delegated this one's task.
    pub parent: Option<ChatId>,
    pub updated_at: DateTime<Utc>,
    #[serde(rename = "pinned", skip_serializing_if = "std::ops::Not::not")]
    pub is_pinned: bool,
}

impl ChatSummary {
    /// The chat whose sandbox and agent sessions this one uses.
    pub(crate) fn owner(&self) -> &ChatId {
        self.parent.as_ref().unwrap_or(&self.id)
    }
}

/// A chat with the turns of its current branch, oldest first.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Chat {
    #[serde(flatten)]
    pub summary: ChatSummary,
    pub options: ChatOptions,
    pub turns: Vec<Turn>,
}

/// What the user chose for one chat.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ChatOptions {
    /// The part that the local model plays.
    #[serde(rename = "agent")]
    pub mode: Mode,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(rename = "external")]
    pub agent: Option<AgentChoice>,
    /// Servers for which the user overrules the router.
    pub servers: BTreeMap<String, ServerChoice>,
}

impl ChatOptions {
    pub(crate) fn removes(&self, server: &str) -> bool {
        self.servers.get(server) == Some(&ServerChoice::Removed)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    Assistant,
    /// Is offered and allowed read-only tools alone.
    Planner,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ServerChoice {
    Pinned,
    Removed,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SearchHit {
    pub chat: ChatSummary,
    pub turn: TurnId,
    /// The words around the match.
    pub excerpt: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportFormat {
    Markdown,
    Json,
    Docx,
    Pdf,
}

/// One row of a project's file tree.
#[derive(Clone, Debug, PartialEq)]
pub struct FolderEntry {
    pub name: String,
    pub is_folder: bool,
}

/// The files that one turn changed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TurnChanges {
    pub files: Vec<ChangedFile>,
    pub undone: bool,
    /// What a command or an agent changed, and undo cannot put back.
    pub unrecorded: Vec<String>,
    /// The folder was too large to be watched whole.
    pub is_cut: bool,
}

impl TurnChanges {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.unrecorded.is_empty()
    }

    /// Whether there is something to undo.
    pub fn stand(&self) -> bool {
        !self.files.is_empty() && !self.undone
    }

    pub fn file_count(&self) -> usize {
        self.files.iter().map(|file| file.count).sum()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ChangedFile {
    /// Relative to the workspace.
    pub path: String,
    /// How many files it stands for. A moved folder counts all that are in it.
    pub count: usize,
    /// A unified diff; empty for a folder, or a binary or very large file.
    pub diff: String,
    pub lines_added: usize,
    pub lines_removed: usize,
}
