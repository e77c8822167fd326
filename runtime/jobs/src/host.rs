//! What a job needs of the program around it.

use std::time::Duration;

use async_trait::async_trait;
use levpro_documents::Cell;
use levpro_documents::table::Table;
use levpro_prompts::lead::{Form, Verdict};

use crate::{Change, Job};

/// It ends the turn, as when the model's process dies. The host gets it back as it gave it.
pub type HostError = Box<dyn std::error::Error + Send + Sync>;

/// What is known of one part of a message before a job begins. Paths are relative to the folder.
#[derive(Clone)]
pub struct Scene {
    pub message: String,
    pub verdict: Verdict,
    /// The user's standing instructions.
    pub instructions: String,
    /// The notes and the skill that go with the message.
    pub briefing: Vec<String>,
    /// Sorted.
    pub files: Vec<String>,
    /// Those that the message spells out or attaches, in its order.
    pub named: Vec<String>,
    /// How well each file's name and best passage fit the message, the best first. About 1 is a full match.
    pub matches: Vec<(String, f32)>,
    /// How many rows of the best matching table tie for the most of the message's words.
    pub matching_rows: usize,
    pub previous: Option<Previous>,
    /// What the turn before changed, and then what it was shown.
    pub recent_files: Vec<String>,
    pub last_reply: String,
    pub may_change: bool,
}

impl Scene {
    pub(crate) fn is_question(&self) -> bool {
        self.message.contains(['?', '？'])
    }

    /// The last reply, without the host's account that follows a result.
    pub(crate) fn last_result(&self) -> &str {
        self.last_reply.split("\n\n").next().unwrap_or_default()
    }
}

/// The latest job, which a message may follow up.
#[derive(Clone)]
pub enum Previous {
    /// Of this same message.
    Part(Job),
    LastTurn(Job),
    EarlierTurn(Job),
}

impl Previous {
    pub fn job(&self) -> &Job {
        let (Self::Part(job) | Self::LastTurn(job) | Self::EarlierTurn(job)) = self;
        job
    }
}

/// Whether a reply is kept for whenever the same form comes again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reuse {
    Keep,
    Discard,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
    pub left: Option<Duration>,
}

/// An inner `Err` is a cause in words for the user, and the job may go on without that file.
#[async_trait]
pub trait Host: Send + Sync {
    /// The log-probability of each option as the model's reply.
    async fn rank(&mut self, form: &Form, options: &[String], reuse: Reuse) -> Result<Vec<f32>, HostError>;

    /// The model's likeliest reply. `None` if it did not end within `max_tokens`.
    async fn fill(&mut self, form: &Form, max_tokens: u32, reuse: Reuse)
    -> Result<Option<String>, HostError>;

    /// The same, but the user reads it as it is written.
    async fn write(&mut self, form: &Form, max_tokens: u32) -> Result<Option<String>, HostError>;

    /// How many documents the model takes at once, each as one JSON record. `None` if it fills field by field.
    fn records_at_once(&self) -> Option<usize>;

    /// The replies are kept.
    async fn fill_records(&mut self, records: &[Form]) -> Result<Vec<Option<String>>, HostError>;

    /// Whether [`Self::fill`] or [`Self::rank`] would answer without the model.
    fn has_kept(&self, form: &Form) -> bool;

    /// A file's whole text.
    async fn read(&mut self, path: &str) -> Result<String, String>;

    async fn read_tables(&mut self, path: &str) -> Result<Vec<Table>, String>;

    /// The first lines of a file, if they can be had without opening it.
    fn opening(&self, path: &str) -> Option<String>;

    /// Of a file, a folder or a link.
    fn exists(&self, path: &str) -> bool;

    /// It differs whenever the file's bytes do.
    fn digest(&self, path: &str) -> Option<String>;

    /// Asks for approval once, where that is needed, and gives an outcome for each change. They are of one kind.
    async fn apply(&mut self, changes: &[Change]) -> Result<Vec<Result<(), String>>, HostError>;

    /// Whether the folder was empty, and is gone.
    fn remove_if_empty(&mut self, folder: &str) -> bool;

    /// Shows a chart of the rows, the first of which is the header.
    async fn draw(&mut self, kind: &str, rows: &[Vec<Cell>]) -> Result<Result<(), String>, HostError>;

    /// Whether the user agrees to wait this long for these files.
    async fn confirm(&mut self, files: &[String], wait: Duration) -> Result<bool, HostError>;

    fn show_progress(&mut self, progress: Progress);

    /// Markdown for the user.
    fn say(&mut self, text: String);
}
