//! What a turn keeps of its job, so that a later message can revise it or work on its result.

use std::collections::{BTreeMap, BTreeSet};

use levpro_prompts::lead::{Intent, Plan};
use serde::{Deserialize, Serialize};

use crate::Move;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    /// SQL on tables, or on what was read from each of many documents.
    #[default]
    Query,
    /// Moves or renames files.
    Arrange,
    Collect,
    Summarise,
    Compare,
    Translate,
    Draft,
    Mailing,
    Convert,
    /// Of another server. The host makes it, and keeps what it told the user as the job's text.
    Call,
}

impl Operation {
    /// The one to try. It passes if the subject turns out not to suit it.
    pub(crate) fn of(intent: Intent) -> Option<Self> {
        Some(match intent {
            Intent::Lookup
            | Intent::Calculate
            | Intent::Extract
            | Intent::Reconcile
            | Intent::More
            | Intent::Where => Self::Query,
            Intent::Classify | Intent::Move | Intent::Sort => Self::Arrange,
            Intent::Convert | Intent::Create => Self::Convert,
            Intent::Collect => Self::Collect,
            Intent::Summary => Self::Summarise,
            Intent::Compare => Self::Compare,
            Intent::Translate => Self::Translate,
            Intent::Draft => Self::Draft,
            Intent::Mailing => Self::Mailing,
            Intent::Chat | Intent::Edit | Intent::Delete | Intent::Debug | Intent::Undo => {
                return None;
            }
        })
    }
}

/// It is stored with the chat. A table is kept as the way to it, since what was read from each file is cached.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Job {
    pub operation: Operation,
    /// The message, and those that have corrected it.
    pub requests: Vec<String>,
    /// It came to no result, and the user was told why.
    pub is_declined: bool,
    /// The documents of its subject, where they lay when it ended.
    pub documents: Vec<String>,
    /// Those that could not be read. A follow-up tries them again, or at least says so again.
    pub unread: Vec<String>,
    pub tables: Vec<String>,
    /// The model chose the subject among several, so a correction may be about that.
    pub is_guessed: bool,
    /// What was read from each document.
    pub plan: Option<Plan>,
    /// The words that have picked out some of the documents.
    pub keywords: Vec<String>,
    /// The plan is for each row that is printed in one document, and not for each document.
    pub has_printed_rows: bool,
    /// The first table, or the documents, were matched against the last table.
    pub is_matched: bool,
    pub query: Option<String>,
    /// The documents whose rows the result lists.
    pub listed: Vec<String>,
    /// The result, if it is a text.
    pub text: Option<String>,
    /// What a file of that text is called, without its extension.
    pub stem: Option<String>,
    /// Of its letters.
    pub template: Option<String>,
    /// For the rows whose letters were corrected by themselves, by their cells.
    pub own_templates: BTreeMap<String, String>,
    /// The query whose rows got its letters.
    pub rows_of: Option<Box<Job>>,
    pub outputs: Vec<Output>,
    pub moves: Vec<Move>,
    /// Those that its moves made, each with its final slash.
    pub folders: BTreeSet<String>,
}

/// A file that the job wrote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Output {
    pub path: String,
    /// A correction may write it again only while it has this.
    pub digest: String,
}

impl Job {
    /// Every file that it read or wrote.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        self.outputs.iter().map(|output| &output.path).chain(&self.documents).chain(&self.tables)
    }
}
