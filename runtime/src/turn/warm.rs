//! Work between turns: a turn's slow first steps while the user types, and the folder's index.

use std::path::PathBuf;
use std::sync::Arc;

use levpro_prompts::Message;
use tokio_util::sync::CancellationToken;

use super::prompt::{Offer, PromptBuilder, is_usable};
use super::{TurnRunner, compaction, lead};
use crate::model::Model;
use crate::sync::Locked;
use crate::workspace_root::WorkspaceRoot;
use crate::{ChatId, ChatOptions, Error, Event, ModelChoice};

impl TurnRunner {
    pub(crate) fn warm(self: &Arc<Self>, chat: ChatId, project: Option<PathBuf>, options: ChatOptions) {
        if self.chats.live.count() > 0 || options.agent.is_some() {
            return;
        }
        let (stop, runner) = (self.restart_warming(), self.clone());
        *self.indexed.locked() = None;
        self.env.tasks.spawn(async move {
            // The turn that follows meets the same problem, and reports it.
            if let Some(Err(error)) =
                stop.run_until_cancelled(runner.read_ahead(chat, project, options)).await
            {
                tracing::debug!("warming failed: {error}");
            }
        });
    }

    /// Goes on with the indexing that a turn put off.
    pub(super) fn resume_indexing(self: &Arc<Self>) {
        let Some(root) = self.indexed.locked().clone() else { return };
        if self.chats.live.count() == 0 {
            let (stop, runner) = (self.restart_warming(), self.clone());
            self.env.tasks.spawn(async move { stop.run_until_cancelled(runner.index(&root)).await });
        }
    }

    fn restart_warming(&self) -> CancellationToken {
        let stop = self.env.closing.child_token();
        std::mem::replace(&mut *self.warming.locked(), stop.clone()).cancel();
        stop
    }

    async fn index(&self, root: &WorkspaceRoot) {
        let report = |progress| self.env.events.emit(Event::IndexProgress(progress));
        // A project that was removed must not get its index back.
        if self.store.projects().is_ok_and(|projects| projects.contains(&root.path)) {
            self.projects.folder_reader(root).index_all(|progress| report(Some(progress))).await;
            report(None);
        }
    }

    /// What was read so far stays in the model's cache.
    pub(crate) fn stop_warming(&self) {
        self.warming.locked().cancel();
        if self.indexed.locked().is_some() {
            self.env.events.emit(Event::IndexProgress(None));
        }
    }

    async fn read_ahead(
        &self,
        chat: ChatId,
        project: Option<PathBuf>,
        options: ChatOptions,
    ) -> Result<(), Error> {
        let (settings, catalog) = (self.env.settings.read()?, self.servers.catalog());
        let choice @ ModelChoice::Local(_) = self.models.choice(&settings, None)? else { return Ok(()) };
        let model = self.models.get(&settings, Some(&choice)).await?;
        let Model::Local(local) = &model else { return Ok(()) };
        // A chat that may never be sent gets no sandbox folder of its own yet.
        let root = project
            .as_deref()
            .map_or_else(|| WorkspaceRoot::nowhere(&self.env.data), WorkspaceRoot::of_project);
        let is_indexed = root.is_project && model.may_see_folder(&settings);
        *self.indexed.locked() = is_indexed.then(|| root.clone());
        let local = self.models.lease_local(local).await?;
        self.servers.router(&catalog, &settings).warm(&local).await?;

        root.open(&self.env.data)?;
        let earlier = self.store.branch(&chat)?;
        let system = self.servers.core_config(&settings, &root, &|_| {}).system_prompt(options.mode);
        let mut prompt = PromptBuilder::new(system, options.mode, &settings, &model);
        let usable =
            catalog.servers().iter().filter(|server| is_usable(server, &settings, &root, &options, None));
        let (usable, turns) = (Vec::from_iter(usable), Vec::from_iter(&earlier));
        let offer = Offer { catalog: &catalog, usable: &usable, root: &root, is_on: &|_| false };
        prompt.declare_tools(&self.servers, offer, &turns).await?;
        let mut request = prompt.request(&earlier, None, &compaction::latest(&turns));
        request.conversation.messages.push(Message::user(String::new()));
        request.chat = (!earlier.is_empty()).then_some(chat);
        local.warm(&request).await?;
        if prompt.is_led {
            lead::warm(&local, &prompt.system.instructions).await?;
        }
        drop(local);
        if is_indexed {
            self.index(&root).await;
        }
        Ok(())
    }
}
