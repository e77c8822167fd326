//! The state of a language server, as the `code` server tells it to the host.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LanguageServerState {
    Missing,
    /// Starts when a tool needs it.
    Stopped,
    Starting,
    Indexing,
    Ready,
    Failed,
}

impl fmt::Display for LanguageServerState {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}
