//! The kinds of task that a server is for. The router learns them, and a led model follows their steps.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskKind {
    /// One or two plain English words. The first should begin no other label.
    pub label: String,
    /// If none of a server's kinds has any, its description stands in.
    #[serde(default)]
    pub examples: Vec<String>,
    /// Stems of words, in lower case, that switch the server on when the model's label leaves doubt.
    /// One that begins with a dot is the extension of a file that the task names.
    #[serde(default, skip_serializing)]
    pub cues: Vec<String>,
    /// The label is another server's, and counts for this one only with one of these cues. Each new label
    /// draws tasks from the others, so a server whose work overlaps theirs brings none.
    #[serde(default, skip_serializing)]
    pub needs_cue: bool,
    /// Divides the label's probability, where small models give it to tasks that only sound alike.
    #[serde(default, skip_serializing)]
    pub discount: Option<u8>,
    /// Such a task is not done until a file has changed.
    #[serde(default, skip_serializing)]
    pub is_change: bool,
    /// For each call that a led model makes in turn, the tools to choose from. With none, it makes one call of any.
    #[serde(default, skip_serializing)]
    pub steps: Vec<Vec<String>>,
    /// The argument that takes the user's message word for word, so that the model has nothing to fill in.
    #[serde(default, skip_serializing)]
    pub message_argument: Option<String>,
}
