//! The owner of chats: it opens, finds, exports and deletes them, and undoes their file changes.

mod live;

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, Weak};

use levpro_catalog::FolderLock;
use levpro_workspace::{Editor, Journal, JournalError, Workspace};

use self::live::LiveTurns;
use crate::agents::Agents;
use crate::environment::Environment;
use crate::events::Topic;
use crate::model::Models;
use crate::servers::Servers;
use crate::store::Store;
use crate::sync::Locked;
use crate::workspace_root::WorkspaceRoot;
use crate::{
    ChangedFile, Chat, ChatId, ChatOptions, ChatSummary, Error, ErrorKind, Event, ExportFormat, SearchHit,
    Turn, TurnChanges, TurnId,
};

const LOCK_PREFIX: &str = "chat-";

type Replay = fn(&Journal, &str, &Workspace) -> Result<levpro_workspace::TurnChanges, JournalError>;

pub(crate) struct Chats {
    env: Environment,
    store: Arc<Store>,
    servers: Arc<Servers>,
    models: Arc<Models>,
    agents: Arc<Agents>,
    claims: Mutex<HashMap<ChatId, Weak<FolderLock>>>,
    pub(crate) live: LiveTurns,
}

impl Chats {
    pub(crate) fn new(
        env: Environment,
        store: Arc<Store>,
        servers: Arc<Servers>,
        models: Arc<Models>,
        agents: Arc<Agents>,
    ) -> Self {
        Self { env, store, servers, models, agents, claims: Mutex::default(), live: LiveTurns::default() }
    }

    pub(crate) fn list(&self) -> Result<Vec<ChatSummary>, Error> {
        self.store.chats()
    }

    pub(crate) fn search(&self, text: &str) -> Result<Vec<SearchHit>, Error> {
        self.store.search(text)
    }

    pub(crate) fn get(&self, id: &str) -> Result<Chat, Error> {
        let (summary, options) = self.find(id)?;
        self.catch_up(&summary);
        let mut turns = self.store.branch(&summary.id)?;
        for turn in &mut turns {
            turn.changes = self.changes_of(turn);
        }
        Ok(Chat { summary, options, turns })
    }

    pub(crate) fn find(&self, id: &str) -> Result<(ChatSummary, ChatOptions), Error> {
        let unknown = || {
            ErrorKind::BadRequest
                .because(format!("There is no chat {id:?}. `levpro chats list` shows them all."))
        };
        self.store.find_chat(id)?.ok_or_else(unknown)
    }

    /// A chat takes its child chats with it, and if it has no project, its sandbox.
    pub(crate) async fn delete(&self, id: &ChatId) -> Result<(), Error> {
        let (chat, _) = self.find(id.as_str())?;
        self.live.stop(id).await;
        for child in self.store.children(id)? {
            self.live.stop(&child.id).await;
            self.forget_traces(&child)?;
        }
        if chat.project.is_none() && chat.parent.is_none() {
            let root = WorkspaceRoot::of_chat(&self.env.data, &chat).path;
            self.servers.leave(&root)?;
            remove_folder(&root)?;
            self.forget_folder(&root)?;
        }
        self.forget_traces(&chat)?;
        self.store.delete_chat(id)?;
        self.env.events.changed(Topic::Library);
        Ok(())
    }

    pub(crate) fn undo(&self, chat: &ChatId, turn: &TurnId) -> Result<TurnChanges, Error> {
        self.replay(chat, turn, Journal::undo)
    }

    pub(crate) fn redo(&self, chat: &ChatId, turn: &TurnId) -> Result<TurnChanges, Error> {
        self.replay(chat, turn, Journal::redo)
    }

    pub(crate) fn changes_of(&self, turn: &Turn) -> TurnChanges {
        if turn.calls().next().is_none() && turn.agent_run().is_none() {
            return TurnChanges::default();
        }
        let changes = self.journal().changes(turn.id.as_str());
        changes.inspect_err(|error| tracing::warn!("{error}")).map(TurnChanges::from).unwrap_or_default()
    }

    pub(crate) fn is_undone(&self, turn: &Turn) -> bool {
        self.changes_of(turn).undone
    }

    pub(crate) fn open(&self, id: &ChatId) -> Result<(), Error> {
        self.live.while_paused(|refresh| {
            let mut chat = self.get(id.as_str())?;
            for turn in &mut chat.turns {
                _ = refresh(turn);
            }
            self.env.events.emit(Event::ChatOpened(Box::new(chat)));
            Ok(())
        })
    }

    pub(crate) fn open_branch(&self, chat: &ChatId, turn: &TurnId) -> Result<(), Error> {
        if self.store.show_branch(chat, turn)? { self.open(chat) } else { Err(unknown_turn(chat)) }
    }

    pub(crate) fn rename(&self, chat: &ChatId, title: &str) -> Result<(), Error> {
        if title.trim().is_empty() {
            return Err(ErrorKind::BadRequest.because("A chat needs a title. Type one."));
        }
        self.store.rename_chat(chat, title.trim())?;
        self.env.events.changed(Topic::Library);
        Ok(())
    }

    pub(crate) fn pin(&self, chat: &ChatId, is_pinned: bool) -> Result<(), Error> {
        self.store.pin_chat(chat, is_pinned)?;
        self.env.events.changed(Topic::Library);
        Ok(())
    }

    pub(crate) fn export(
        &self,
        chat: &ChatId,
        turn: Option<&TurnId>,
        format: ExportFormat,
        target: &Path,
    ) -> Result<(), Error> {
        let (chat, place) = (self.get(chat.as_str())?, target.display());
        let only = turn.map(|id| {
            chat.turns.iter().find(|turn| turn.id == *id).ok_or_else(|| unknown_turn(&chat.summary.id))
        });
        let bytes = chat
            .export(format, only.transpose()?)
            .map_err(|reason| ErrorKind::BadRequest.because(format!("{place} was not written: {reason}.")))?;
        levpro_catalog::replace_file(target, &bytes).map_err(|error| {
            ErrorKind::BadRequest
                .because(format!("{place} cannot be written: {error}. Choose another place."))
                .with_source(error)
        })
    }

    /// In this process or in another.
    pub(crate) fn is_any_running(&self) -> bool {
        self.env.data.is_any_locked(LOCK_PREFIX)
    }

    /// The undo journal, the sandbox and the model's saved state hold copies of what the chat touched and said.
    pub(crate) fn forget_traces(&self, chat: &ChatSummary) -> Result<(), Error> {
        let turns = self.store.all_turns(&chat.id)?;
        for turn in &turns {
            self.journal().forget(turn.id.as_str()).map_err(|error| ErrorKind::Storage.caused_by(error))?;
        }
        let root = WorkspaceRoot::of_chat(&self.env.data, chat);
        if let Some(workspace) = self.existing_workspace(chat) {
            for call in turns.iter().flat_map(Turn::calls) {
                // Most results were short enough to have no such file.
                let _ = Editor::new(&workspace, None).delete(&root.kept_result(&call.id));
            }
        }
        self.models.forget_chat(&chat.id);
        self.agents.forget_chat(&chat.id);
        self.env.data.forget_lock(&lock_name(&chat.id));
        Ok(())
    }

    /// The journal keeps copies of the files of a folder in which commands ran.
    pub(crate) fn forget_folder(&self, root: &Path) -> Result<(), Error> {
        self.journal().forget_folder(root).map_err(|error| ErrorKind::Storage.caused_by(error))
    }

    /// Brings the journal up to date with commands that still run in the chat's folder, or were killed with their host.
    pub(crate) fn catch_up(&self, chat: &ChatSummary) {
        if let Some(Err(error)) =
            self.existing_workspace(chat).map(|workspace| self.journal().catch_up(&workspace))
        {
            tracing::warn!("a command's changes were not recorded: {error}");
        }
    }

    fn existing_workspace(&self, chat: &ChatSummary) -> Option<Workspace> {
        Workspace::open(WorkspaceRoot::of_chat(&self.env.data, chat).path, Some(self.env.data.root())).ok()
    }

    /// Keeps other processes from adding to the chat, or undoing in it, for as long as it is held.
    pub(crate) fn claim(&self, chat: &ChatId) -> Result<Arc<FolderLock>, Error> {
        let mut claims = self.claims.locked();
        claims.retain(|_, claim| claim.strong_count() > 0);
        if let Some(claim) = claims.get(chat).and_then(Weak::upgrade) {
            return Ok(claim);
        }
        let busy = "Another LevPro is answering in this chat. Wait for its end, or stop it there.";
        let claim = Arc::new(
            self.env.data.try_lock(&lock_name(chat))?.ok_or_else(|| ErrorKind::BadRequest.because(busy))?,
        );
        claims.insert(chat.clone(), Arc::downgrade(&claim));
        Ok(claim)
    }

    fn replay(&self, chat: &ChatId, turn: &TurnId, replay: Replay) -> Result<TurnChanges, Error> {
        if self.live.contains(turn) {
            return Err(ErrorKind::Undo.because("That turn is still running. Stop it, or wait for its end."));
        }
        let (summary, _) = self.find(chat.as_str())?;
        let _claim = self.claim(chat)?;
        let workspace = WorkspaceRoot::of_chat(&self.env.data, &summary).open(&self.env.data)?;
        let changes = replay(&self.journal(), turn.as_str(), &workspace);
        changes.map(TurnChanges::from).map_err(|error| ErrorKind::Undo.caused_by(error))
    }

    pub(crate) fn journal(&self) -> Journal {
        Journal::open(self.env.data.journals())
    }
}

impl From<levpro_workspace::TurnChanges> for TurnChanges {
    fn from(changes: levpro_workspace::TurnChanges) -> Self {
        let files = changes.files.into_iter().map(|file| ChangedFile {
            path: file.path,
            count: file.count,
            diff: file.diff,
            lines_added: file.added,
            lines_removed: file.removed,
        });
        Self {
            files: files.collect(),
            undone: changes.undone,
            unrecorded: changes.unrecorded,
            is_cut: changes.is_cut,
        }
    }
}

pub(crate) fn unknown_turn(chat: &ChatId) -> Error {
    ErrorKind::BadRequest
        .because(format!("That message is no longer in the chat {chat}. Open the chat again."))
}

fn lock_name(chat: &ChatId) -> String {
    format!("{LOCK_PREFIX}{chat}")
}

pub(crate) fn remove_folder(path: &Path) -> Result<(), Error> {
    match levpro_workspace::platform::remove_sandbox_folder(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(ErrorKind::Storage
            .because(format!("{} cannot be deleted: {error}. Check its permissions.", path.display()))),
        _ => Ok(()),
    }
}
