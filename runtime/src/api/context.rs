//! What the host adds to a chat for the model, and what it takes away.

use serde::{Deserialize, Serialize};

use super::TurnId;

/// What the model was shown of the folder with a message.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FolderContext {
    /// Exactly what the model read.
    pub text: String,
    /// The named files first, then the passages from the best down.
    pub sources: Vec<Source>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// Relative to the workspace.
    pub path: String,
    /// Where the part that was shown begins, counted from 1.
    pub line: usize,
    pub is_whole: bool,
}

/// How a chat was made to fit the model's context. The latest one holds for the rest of the chat.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Compaction {
    /// How many of the chat's results and folder contexts are left out, counted from its start.
    pub dropped: usize,
    /// How many of its first turns `summary` stands in for.
    pub turns: usize,
    pub summary: String,
}

/// The model was told that an earlier turn's changes were undone, or made again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reversal {
    pub turn: TurnId,
    pub is_undone: bool,
}

impl FolderContext {
    /// Each file once.
    pub fn paths(&self) -> Vec<&str> {
        let mut paths = Vec::new();
        for source in &self.sources {
            if !paths.contains(&source.path.as_str()) {
                paths.push(source.path.as_str());
            }
        }
        paths
    }
}
