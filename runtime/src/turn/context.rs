//! What is known when a turn starts. Every part of the turn reads it, and none changes it.

use std::collections::BTreeSet;
use std::sync::Arc;

use levpro_catalog::{Catalog, Server};
use levpro_workspace::Workspace;

use super::record::Recorder;
use super::report::Language;
use super::{TurnRequest, TurnRunner};
use crate::settings::Settings;
use crate::web::WEB;
use crate::workspace_root::WorkspaceRoot;
use crate::{ChatOptions, Error, Mode, Notice, Turn, TurnChanges, TurnEvent};

pub(super) struct TurnContext<'a> {
    pub(super) runner: &'a Arc<TurnRunner>,
    pub(super) request: &'a TurnRequest,
    pub(super) recorder: &'a Recorder,
    /// The text of the user's message.
    pub(super) message: String,
    pub(super) settings: Settings,
    pub(super) catalog: Catalog,
    pub(super) root: WorkspaceRoot,
    pub(super) workspace: Arc<Workspace>,
    /// The chat's turns before this one.
    pub(super) earlier: Arc<Vec<Turn>>,
}

impl<'a> TurnContext<'a> {
    pub(super) fn open(request: &'a TurnRequest, recorder: &'a Recorder) -> Result<Self, Error> {
        let runner = &recorder.runner;
        let (settings, catalog) = (runner.env.settings.read()?, runner.servers.catalog_for(&request.chat.id));
        let root = WorkspaceRoot::of_chat(&runner.env.data, &request.chat);
        let workspace = Arc::new(root.open(&runner.env.data)?);
        runner.servers.release_if_replaced(&root.path);
        let (earlier, message) = (runner.store.ancestors(&recorder.id)?, recorder.turn().message.text);
        Ok(Self { runner, request, recorder, message, settings, catalog, root, workspace, earlier })
    }

    pub(super) fn notify(&self, notice: Notice) {
        self.recorder.emit(TurnEvent::Notice(notice));
    }

    /// Answers in the model's place.
    pub(super) fn say(&self, text: String) {
        self.recorder.emit(TurnEvent::Text(text));
    }

    pub(super) fn language(&self) -> Language {
        Language::of(&self.message)
    }

    /// The files that this turn has changed so far.
    pub(super) fn changes(&self) -> TurnChanges {
        self.runner.chats.changes_of(&self.recorder.turn())
    }

    pub(super) fn last_step(&self) -> u32 {
        self.recorder.turn().calls().next_back().map_or(0, |call| call.step)
    }

    /// Whether the user's choices let this turn use the server.
    pub(super) fn may_use(&self, id: &str) -> bool {
        let TurnRequest { options, overrides, .. } = self.request;
        let Some(server) = self.catalog.get(id) else { return false };
        is_usable(server, &self.settings, &self.root, options, overrides.servers.as_ref())
    }

    /// All that the user has written in this chat.
    pub(super) fn messages(&self) -> impl Iterator<Item = &str> {
        self.earlier.iter().map(|turn| turn.message.text.as_str()).chain([self.message.as_str()])
    }

    /// The chat's attachments that lie in its sandbox, oldest first.
    pub(super) fn attached_files(&self) -> Vec<String> {
        let turn = self.recorder.turn();
        let attachments = self.earlier.iter().chain([&turn]).flat_map(|turn| &turn.message.attachments);
        attachments.filter_map(|attachment| attachment.path.clone()).collect()
    }
}

/// Whether the user's choices let a chat use the server. `named` are the only ones that a turn was given.
pub(super) fn is_usable(
    server: &Server,
    settings: &Settings,
    root: &WorkspaceRoot,
    options: &ChatOptions,
    named: Option<&BTreeSet<String>>,
) -> bool {
    match named {
        _ if server.always_on => true,
        _ if server.id == WEB && options.mode == Mode::Planner => false,
        _ if server.needs_project && !root.is_project => false,
        Some(named) => named.contains(&server.id),
        None => settings.can_route_to(server) && !options.removes(&server.id),
    }
}
