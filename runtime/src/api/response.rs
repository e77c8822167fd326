//! The result of a command.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use levpro_catalog::models::{HubModel, InstalledModel, RepoFile};

use super::{
    AgentOverview, Chat, ChatOptions, ChatSummary, Error, ErrorKind, FolderEntry, ImportPreview, Material,
    ModelsOverview, Outlook, Preview, Project, ResourceOverview, SearchHit, ServerOverview, Serving,
    SettingsOverview, Stock, TurnChanges,
};

/// Each type has one variant, so a result goes in with `into` and comes out with `try_into`.
macro_rules! responses {
    ($($variant:ident($content:ty),)*) => {
        #[derive(Clone, Debug)]
        pub enum Response {
            Done,
            $($variant($content),)*
        }
        $(
            impl From<$content> for Response {
                fn from(content: $content) -> Self {
                    Self::$variant(content)
                }
            }

            impl TryFrom<Response> for $content {
                type Error = Error;

                fn try_from(response: Response) -> Result<Self, Error> {
                    match response {
                        Response::$variant(content) => Ok(content),
                        _ => Err(ErrorKind::BadRequest.because(concat!("That command gives no ", stringify!($variant), "."))),
                    }
                }
            }
        )*
    };
}

responses! {
    Flag(bool),
    Text(String),
    Texts(Vec<String>),
    Id(Option<String>),
    Folder(FolderOpening),
    Entries(Vec<FolderEntry>),
    Projects(Vec<Project>),
    Chats(Vec<ChatSummary>),
    ChatHead(Box<(ChatSummary, ChatOptions)>),
    Chat(Box<Chat>),
    Hits(Vec<SearchHit>),
    Changes(TurnChanges),
    Route(RoutedServers),
    Settings(Box<SettingsOverview>),
    Servers(Vec<ServerOverview>),
    Imports(ImportPreview),
    Resources(Vec<ResourceOverview>),
    Material(Material),
    Agents(Vec<AgentOverview>),
    Models(ModelsOverview),
    Model(InstalledModel),
    Quantisations(Vec<(RepoFile, Outlook)>),
    HubModels(Vec<(HubModel, Outlook)>),
    Outlooks(HashMap<String, Outlook>),
    Preview(Preview),
    Sizes(Vec<(Stock, u64)>),
    Serving(Serving),
    Skills(super::SkillList),
}

impl From<()> for Response {
    fn from((): ()) -> Self {
        Self::Done
    }
}

/// For a caller that only needs to know that the command succeeded.
impl TryFrom<Response> for () {
    type Error = Error;

    fn try_from(_: Response) -> Result<Self, Error> {
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum FolderOpening {
    Opened(PathBuf),
    /// The folder holds the user's home, which the model could then read and change.
    NeedsConfirmation(PathBuf),
}

#[derive(Clone, Debug, PartialEq)]
pub struct RoutedServers {
    pub servers: BTreeSet<String>,
    pub cached: bool,
    pub ms: u64,
}
