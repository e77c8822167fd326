//! What a front end is told.

use std::path::PathBuf;

use levpro_catalog::Progress;

use super::{
    Chat, ChatId, ChatSummary, CodeActivity, Error, ModelState, ModelsOverview, Notice, Project, RequestId,
    Response, ServerOverview, SettingsOverview, Turn, TurnChanges, TurnEvent, TurnId,
};

/// The first five carry whole states. Each is sent at start, and again whenever it changes.
#[derive(Clone, Debug)]
pub enum Event {
    Settings(SettingsOverview),
    /// Projects by last use, and chats by last change.
    Library {
        projects: Vec<Project>,
        chats: Vec<ChatSummary>,
    },
    Servers(Vec<ServerOverview>),
    Models(ModelsOverview),
    ModelState(ModelState),
    /// The local API has started or stopped.
    Serving(Option<super::Serving>),

    /// Each request gets one, after the states that it has changed.
    Answered {
        request: RequestId,
        result: Result<Response, Error>,
    },

    /// A running turn is included as far as its events have been sent.
    ChatOpened(Box<Chat>),
    /// The message is stored. The turn follows `after`, and replaces whatever followed that before.
    TurnStarted {
        chat: ChatId,
        after: Option<TurnId>,
        turn: Box<Turn>,
    },
    Turn {
        chat: ChatId,
        turn: TurnId,
        event: TurnEvent,
    },
    /// After an undo or a redo.
    Changes {
        chat: ChatId,
        turn: TurnId,
        changes: TurnChanges,
    },
    /// The whole state, on every change. Empty when the code server stops.
    CodeActivity {
        project: PathBuf,
        activity: CodeActivity,
    },

    /// The running servers were made to match mcp.json.
    CoreRestarted {
        stopped: Vec<String>,
        started: Vec<String>,
    },
    /// The front end opens this `http` or `https` address in the browser.
    SignInPage {
        id: String,
        url: String,
    },
    PullProgress(Progress),
    InstallProgress(Progress),
    /// How long the prefixes that are being read between turns will take. `None` when that ends or yields.
    ReadingAhead(Option<std::time::Duration>),
    /// Of the indexing that runs between turns. `None` when it ends or yields.
    IndexProgress(Option<IndexProgress>),

    Notice(Notice),
    /// Of work that no request waits for.
    Failed(Error),
}

/// A line of `levpro index --json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct IndexProgress {
    pub stage: IndexStage,
    pub done: usize,
    pub total: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IndexStage {
    /// Counts files.
    Words,
    /// Counts passages.
    Vectors,
}
