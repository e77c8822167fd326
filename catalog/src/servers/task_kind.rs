//! The kinds of task that a server is for. The router learns them, and a small model is led through them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TaskKind {
    /// One or two plain English words. The first should begin no other label. Kinds may share a label.
    pub label: String,
    /// If none of a server's kinds has any, its description stands in.
    #[serde(default)]
    pub examples: Vec<String>,
    /// Stems of words, in lower case, that point to this kind when the model's label leaves doubt.
    #[serde(default, skip_serializing)]
    pub cues: Vec<String>,
    /// Divides the label's probability, where small models give it to tasks that only sound alike.
    #[serde(default, skip_serializing)]
    pub discount: Option<u8>,
    /// The calls that such a task takes, in order. With none, it takes one call of any of the server's tools.
    #[serde(default, skip_serializing)]
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Step {
    /// The tools' server, if it is not the one whose kind of task this is.
    pub server: String,
    /// The model calls one of these. With none, any of the server's tools will do.
    pub tools: Vec<String>,
    /// Called next when the call fails with an error that names one of them.
    pub remedies: Vec<String>,
    /// By name, the arguments that the model chooses from a list rather than invents.
    pub choices: BTreeMap<String, Choices>,
    /// The same, laid over those once the call has failed.
    pub retry_choices: BTreeMap<String, Choices>,
    /// Its result is a change to report, and not the answer to a question.
    pub is_change: bool,
    /// Passed over when a list is empty. Otherwise an empty list rules the kind of task out.
    pub optional: bool,
    /// Too costly to be tried again when it fails.
    pub no_retry: bool,
    /// Taken again for each file that is left to choose.
    pub for_each_file: bool,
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
    /// The files that the request names, or else those that hold most of its words.
    NamedFiles,
    /// The same, or else those that hold any of its words.
    LikelyFiles,
    /// The files that it names, or else the folders.
    NamedPaths,
    /// The folders that it names, or else the root.
    Folders,
    /// The names in it that no file has yet, in the folders that it names.
    NewFiles,
    /// Where a named file could go: into a named folder, or under a new name.
    Destinations,
    /// Globs for the types, names or words that it mentions.
    Patterns,
    /// Its words that look like names in a program, or else all of them.
    Identifiers,
    /// The whole request, word for word.
    Request,
    /// The lines of the previous step's result, and the request's words that stand in it.
    Quotes,
    /// The end of the previous step's result.
    Ending,
    /// That end, a line break and more text.
    LongerEnding,
    StartsWith(String),
    /// The start by the extension of the first named file, for which `{file}` stands. "" is for all else.
    StartsByFile(BTreeMap<String, String>),
    Fixed(serde_json::Value),
}
