//! What a front end can ask for. Each command ends in one [`super::Response`], or in an error.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{
    AgentSetting, Answer, CallId, ChatId, ChatOptions, Decision, ExportFormat, ImportChoice, ImportSource,
    ModelChoice, Preferences, Secret, ServerForm, TurnId,
};

/// A command whose result comes back as [`super::Event::Answered`], with this id.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub id: RequestId,
    pub command: Command,
}

/// No two requests of a process share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RequestId(u64);

impl From<Command> for Request {
    fn from(command: Command) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self { id: RequestId(NEXT.fetch_add(1, Ordering::Relaxed)), command }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// Sends the settings, the library, the servers and the models again. Another process may have
    /// changed them, or a project's folder may have moved.
    Refresh,

    ListProjects,
    /// Whether the user has yet to confirm the folder, because it holds their home.
    NeedsConfirmation(PathBuf),
    /// Records a project, and starts nothing.
    AddProject {
        path: PathBuf,
        confirmed: bool,
    },
    /// A folder that holds the user's home is opened only once `confirmed`.
    OpenFolder {
        path: PathBuf,
        confirmed: bool,
    },
    /// Deletes the project's chats and its `.sandbox`, and nothing else in the folder.
    RemoveProject(PathBuf),
    /// Points a project whose folder has moved, with its chats, at the new place.
    RelocateProject {
        from: PathBuf,
        to: PathBuf,
    },
    /// `folder` is relative to the project; empty for its top level.
    ListFolder {
        project: PathBuf,
        folder: String,
    },
    /// Files whose path contains `query`, for `@` mentions.
    FindFiles {
        project: PathBuf,
        query: String,
    },
    /// Fails if the file cannot be read as an attachment.
    CheckAttachment(PathBuf),
    /// `path` is relative to the project, and `line` counts in the file's text, from 1.
    PreviewFile {
        project: PathBuf,
        path: String,
        line: usize,
    },
    ReadInstructions(PathBuf),
    WriteInstructions {
        project: PathBuf,
        text: String,
    },

    ListChats,
    /// The summary and the options of the chat with this id.
    FindChat(String),
    /// The chat as it is stored.
    ReadChat(String),
    /// Sends [`super::Event::ChatOpened`], which the events of a running turn then follow.
    OpenChat(ChatId),
    /// Opens the chat on the branch that passes through `turn`.
    OpenBranch {
        chat: ChatId,
        turn: TurnId,
    },
    RenameChat {
        chat: ChatId,
        title: String,
    },
    PinChat {
        chat: ChatId,
        is_pinned: bool,
    },
    DeleteChat(ChatId),
    SearchChats(String),
    /// With a `turn`, a document holds that reply alone.
    ExportChat {
        chat: ChatId,
        turn: Option<TurnId>,
        format: ExportFormat,
        target: PathBuf,
    },

    /// Answered once the message is stored. If it fails, the front end should give it back to the user.
    Ask(Box<Ask>),
    /// Which servers a task needs, outside any chat.
    Route {
        task: String,
        model: Option<ModelChoice>,
    },
    /// Has a local model, or else the chosen one, read what new chats start with. It yields to a message.
    ReadAhead(Option<ModelChoice>),
    /// Loads the model and reads what the chat's next prompt will start with, while the user types.
    Warm {
        chat: ChatId,
        project: Option<PathBuf>,
        options: ChatOptions,
    },
    /// Stops the chat's running and waiting turns.
    Stop(ChatId),
    Decide {
        call: CallId,
        decision: Decision,
    },
    /// An answer that breaks the form's rules fails, and the question stays open.
    Answer {
        call: CallId,
        answer: Answer,
    },
    /// Ends a job of the project's `code` server, gently and then by force.
    StopJob {
        project: PathBuf,
        job: u32,
    },
    Undo {
        chat: ChatId,
        turn: TurnId,
    },
    Redo {
        chat: ChatId,
        turn: TurnId,
    },

    ReadSettings,
    SetPreferences(Preferences),
    /// Lets a server or an agent run without asking.
    Grant(String),
    RevokeGrant(String),
    RevokeCommand(super::ProjectCommand),

    ListServers,
    /// A message for each added server whose manifest cannot be read.
    ListBrokenServers,
    /// The id of the added server with this name.
    FindServer(String),
    /// For a server whose catalog entry declares a key.
    SetServerKey {
        server: String,
        key: Option<Secret>,
    },
    /// Switching on also confirms a server that was found in mcp.json.
    EnableServer {
        id: String,
        enabled: bool,
    },
    /// Tries again to install the packages that are missing.
    InstallPackages,
    ReadServerLog(String),
    /// Adds a server, or changes the one with this id. Answers with its id.
    SaveServer {
        id: Option<String>,
        form: Box<ServerForm>,
    },
    RemoveServer(String),
    /// Gives one chat these servers, by name, until the host closes.
    LendServers {
        chat: ChatId,
        servers: Vec<(String, levpro_catalog::ServerEntry)>,
    },
    /// Reads other hosts' files, and starts nothing.
    FindImports(ImportSource),
    /// Adds a server of the latest preview. Answers with its id.
    ImportServer(ImportChoice),
    /// Starts the server and lists what it offers.
    TestServer(String),
    /// A test in which the user is sent to the browser if the server asks for it.
    SignIn(String),
    /// Deletes the server's tokens, and ends a sign-in that is waiting.
    SignOut(String),
    EnableTool {
        server: String,
        tool: String,
        enabled: bool,
    },
    ListResources(String),
    ReadResource {
        server: String,
        uri: String,
    },
    GetPrompt {
        server: String,
        name: String,
        arguments: BTreeMap<String, String>,
    },

    /// Looks for the agents' programs, and starts none.
    ListAgents,
    /// The name under which an agent is kept, whatever its letter case.
    FindAgent(String),
    ChangeAgents(AgentSetting),
    /// `command` is a command line, which may begin with `NAME=value` words.
    AddAgent {
        name: String,
        command: Secret,
    },
    RemoveAgent(String),
    /// Starts the agent, to learn whether it is logged in and what it offers.
    CheckAgent(String),

    ListModels,
    /// The name of the model that the next turn would use, if its file is whole.
    CheckModel,
    /// An id or `REPO[:FILE]`; with none, the recommended model. It cancels a pull that is running.
    PullModel(Option<String>),
    /// What was downloaded so far is kept for the next try.
    CancelPull,
    ListQuantisations(String),
    SearchHub(String),
    /// For each listed model by its id, and for each file by its path.
    ListOutlooks,
    /// Asks the endpoint at this address, which was added, for its models.
    RefreshEndpoint(String),
    /// Takes a file or an endpoint, with its key, off the list. No file is deleted.
    ForgetModel(String),
    UseModel {
        choice: ModelChoice,
        api_key: Option<Secret>,
    },
    UnloadModel,
    RemoveModel(String),

    /// The user's, and those of this project.
    ListSkills(Option<PathBuf>),
    /// `path` is that of a listed skill.
    SwitchSkill {
        project: Option<PathBuf>,
        path: PathBuf,
        is_on: bool,
    },
    /// Copies a skill's folder into the data folder.
    AddSkill(PathBuf),
    WriteSkill(super::SkillForm),
    /// Those of this project, or for all chats, as Markdown.
    ReadNotes(Option<PathBuf>),
    WriteNotes {
        project: Option<PathBuf>,
        text: String,
    },
    /// The print on a page, by an installed model that sees. Empty if there is none.
    Transcribe(super::Image),
    /// A SearXNG's address, or `exa`. Empty for none.
    SetSearchService(String),

    MeasureStorage,
    /// Answers with the new sizes.
    ClearStorage(super::Stock),

    /// Lends a local model to other programs until the host closes. Port 0 takes a free one.
    Serve {
        port: Option<u16>,
        model: Option<String>,
    },
    /// The same for the chosen model, now and whenever a [`crate::Runtime`] starts.
    SwitchServing {
        is_on: bool,
        port: Option<u16>,
    },
}

/// Starts a turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Ask {
    /// A fresh id starts a new chat, in `project`.
    pub chat: ChatId,
    pub project: Option<PathBuf>,
    pub input: Input,
    /// Saved with the chat. Missing: as they were.
    pub options: Option<ChatOptions>,
    pub overrides: Overrides,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Message {
        text: String,
        attachments: Vec<AttachmentSource>,
    },
    /// Branches off beside `turn`, with its attachments and this text.
    Edit {
        turn: TurnId,
        text: String,
    },
    /// Branches off beside `turn`, with the same message.
    Regenerate(TurnId),
    /// Goes on with the chat's last reply, which was cut.
    Continue,
}

#[derive(Clone, Debug, PartialEq)]
pub enum AttachmentSource {
    File(PathBuf),
    Bytes { name: String, bytes: Vec<u8> },
}

/// Choices for one turn, which are not saved.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    pub model: Option<ModelChoice>,
    /// Skips routing.
    pub servers: Option<BTreeSet<String>>,
    /// Servers and agents that run as if they were granted.
    pub allowed_servers: BTreeSet<String>,
    pub max_tokens: Option<u32>,
    pub temperature: Option<f32>,
    /// The file changes of the turns that the message replaces are undone before it is sent.
    pub undoes_first: bool,
    /// The turn's changes so far are sent before the end of each call, and not only at the turn's.
    pub tells_each_change: bool,
}

impl Input {
    /// The first of the turns whose place it takes.
    pub fn replaced_turn(&self) -> Option<&TurnId> {
        match self {
            Self::Edit { turn, .. } | Self::Regenerate(turn) => Some(turn),
            Self::Message { .. } | Self::Continue => None,
        }
    }
}

impl Ask {
    pub fn message(chat: ChatId, project: Option<PathBuf>, text: impl Into<String>) -> Self {
        let input = Input::Message { text: text.into(), attachments: Vec::new() };
        Self { chat, project, input, options: None, overrides: Overrides::default() }
    }

    pub(crate) fn has_attachments(&self) -> bool {
        matches!(&self.input, Input::Message { attachments, .. } if !attachments.is_empty())
    }
}
