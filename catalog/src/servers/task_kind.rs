//! The kinds of task that a server is for. The router learns them, and a small model is led through them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TaskKind {
    /// One or two plain English words. The first should begin no other kind's label.
    pub label: String,
    /// With none, the server's description stands in.
    #[serde(default)]
    pub examples: Vec<String>,
    /// The calls that such a task takes, in order. With none, it takes one call of any of the server's tools.
    #[serde(default, skip_serializing)]
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Step {
    /// The tools' server, if it is not the one whose kind of task this is.
    pub server: String,
    /// The model calls one of these.
    pub tools: Vec<String>,
    /// Offered too once the call has failed.
    pub remedies: Vec<String>,
    /// By name, the arguments that the model chooses from a list rather than invents.
    pub choices: BTreeMap<String, Choices>,
    /// Passed over when a list is empty. Otherwise an empty list rules the kind of task out.
    pub optional: bool,
}

impl Step {
    /// Fills in the server where the step names none.
    pub fn of_server(self, own: &str) -> Self {
        if self.server.is_empty() { Self { server: own.to_owned(), ..self } } else { self }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Choices {
    /// The files that the request names.
    NamedFiles,
    /// The same, or else the files that hold its words.
    LikelyFiles,
    /// The files and folders that it names.
    NamedPaths,
    /// The folders that it names, or else the root.
    Folders,
    /// The lines of the previous step's result, and the request's words that stand in it.
    Quotes,
    Fixed(serde_json::Value),
}
