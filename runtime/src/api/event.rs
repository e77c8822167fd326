//! What a front end is told.

use std::path::PathBuf;

use levpro_catalog::Progress;

use super::{
    AgentOverview, Chat, ChatId, ChatSummary, CodeActivity, FolderEntry, ImportPreview, Material, ModelState,
    Notice, Problem, Project, ResourceOverview, SearchHit, ServerOverview, SettingsOverview, Turn,
    TurnChanges, TurnEvent, TurnId,
};
use crate::{ModelsOverview, Quantisation};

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

    FolderOpened(PathBuf),
    /// The folder holds the user's home, which the model could then read and change.
    FolderNeedsConfirmation(PathBuf),
    FolderListed {
        project: PathBuf,
        folder: String,
        entries: Vec<FolderEntry>,
    },
    FilesFound {
        query: String,
        paths: Vec<String>,
    },
    Instructions {
        project: PathBuf,
        text: String,
    },

    FileRead {
        path: String,
        text: String,
    },
    /// The whole state, on every change. Empty when the code server stops.
    CodeActivity {
        project: PathBuf,
        activity: CodeActivity,
    },

    /// A running turn is included as far as its events have been sent.
    ChatOpened(Box<Chat>),
    SearchResults {
        query: String,
        hits: Vec<SearchHit>,
    },
    Exported(PathBuf),

    /// The message is stored. The turn follows `after`, and replaces whatever followed that before.
    TurnStarted {
        chat: ChatId,
        after: Option<TurnId>,
        turn: Box<Turn>,
    },
    /// The message was not stored, so the front end should give it back to the user.
    TurnRejected {
        chat: ChatId,
        problem: Problem,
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

    /// The running servers were made to match mcp.json.
    CoreRestarted {
        stopped: Vec<String>,
        started: Vec<String>,
    },
    ServerLog {
        id: String,
        text: String,
    },
    /// With the server's id, or with what is wrong in the form.
    ServerSaved(Result<String, Problem>),
    ImportsFound(ImportPreview),
    /// Ends a test or a sign-in. With no problem, [`Event::Servers`] has told what the server offers.
    ServerTested {
        id: String,
        problem: Option<Problem>,
    },
    /// The front end opens this `http` or `https` address in the browser.
    SignInPage {
        id: String,
        url: String,
    },
    Resources {
        server: String,
        resources: Result<Vec<ResourceOverview>, Problem>,
    },
    /// A prompt or a resource that was asked for.
    Material(Result<Material, Problem>),
    /// When asked for, and when one is added, removed or checked.
    Agents(Vec<AgentOverview>),
    AgentChecked {
        name: String,
        problem: Option<Problem>,
    },
    Quantisations {
        repo: String,
        files: Vec<Quantisation>,
    },
    PullProgress(Progress),
    /// With no problem, the pull succeeded or was cancelled.
    PullEnded(Option<Problem>),

    Notice(Notice),
    Failed(Problem),
}
