//! Work between turns, which yields to a message and goes on afterwards: reading prefixes ahead, and indexing.

use std::path::PathBuf;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::TurnRunner;
use super::prefixes::Prefixes;
use crate::model::Model;
use crate::sync::Locked;
use crate::workspace_root::WorkspaceRoot;
use crate::{ChatId, ChatOptions, Error, Event, ModelChoice};

#[derive(Default)]
pub(crate) struct Warming {
    stop: CancellationToken,
    /// The prefixes of new chats were asked for, and have not all been read.
    owes_prefixes: bool,
    /// The project that is indexed between turns.
    indexed: Option<WorkspaceRoot>,
}

impl TurnRunner {
    /// Ends early for a message. The rest is then read when no turn runs.
    pub(crate) fn read_ahead(
        self: &Arc<Self>,
        model: Option<ModelChoice>,
    ) -> impl Future<Output = Result<(), Error>> + use<> {
        self.warming.locked().owes_prefixes = true;
        let runner = self.clone();
        self.while_idle(async move { runner.catch_up(model.as_ref()).await })
    }

    pub(crate) fn warm(self: &Arc<Self>, chat: ChatId, project: Option<PathBuf>, options: ChatOptions) {
        if options.agent.is_none() {
            let runner = self.clone();
            self.in_background(async move {
                runner.prepare_for(chat, project, options).await?;
                runner.catch_up(None).await
            });
        }
    }

    pub(super) fn resume_warming(self: &Arc<Self>) {
        let runner = self.clone();
        self.in_background(async move { runner.catch_up(None).await });
    }

    /// What was read so far stays in the model's cache.
    pub(crate) fn stop_warming(&self) {
        let warming = self.warming.locked();
        warming.stop.cancel();
        if warming.indexed.is_some() {
            self.env.events.emit(Event::IndexProgress(None));
        }
    }

    fn in_background(&self, work: impl Future<Output = Result<(), Error>> + Send + 'static) {
        let work = self.while_idle(work);
        self.env.tasks.spawn(async move {
            // The turn that follows meets the same problem, and reports it.
            if let Err(error) = work.await {
                tracing::debug!("warming failed: {error}");
            }
        });
    }

    /// Takes the place of earlier such work at once, and does nothing while a turn runs.
    fn while_idle<F>(&self, work: F) -> impl Future<Output = Result<(), Error>> + use<F>
    where
        F: Future<Output = Result<(), Error>>,
    {
        let stop = self.env.closing.child_token();
        std::mem::replace(&mut self.warming.locked().stop, stop.clone()).cancel();
        if self.chats.live.count() > 0 {
            stop.cancel();
        }
        async move { stop.run_until_cancelled(work).await.unwrap_or(Ok(())) }
    }

    async fn prepare_for(
        &self,
        chat: ChatId,
        project: Option<PathBuf>,
        options: ChatOptions,
    ) -> Result<(), Error> {
        self.warming.locked().indexed = None;
        let Some(mut prefixes) = Prefixes::new(self, None).await? else { return Ok(()) };
        // A chat that may never be sent gets no sandbox folder of its own yet.
        let root = project
            .as_deref()
            .map_or_else(|| WorkspaceRoot::nowhere(&self.env.data), WorkspaceRoot::of_project);
        let is_indexed =
            root.is_project && Model::Local(prefixes.model.clone()).may_see_folder(&prefixes.settings);
        self.warming.locked().indexed = is_indexed.then(|| root.clone());
        prefixes.add_chat(Some(chat), &root, &options).await?;
        prefixes.read().await
    }

    async fn catch_up(&self, model: Option<&ModelChoice>) -> Result<(), Error> {
        let (owes_prefixes, indexed) = {
            let warming = self.warming.locked();
            (warming.owes_prefixes, warming.indexed.clone())
        };
        if owes_prefixes {
            let outcome = self.read_new_chats(model).await;
            self.warming.locked().owes_prefixes = false;
            outcome?;
        }
        if let Some(root) = indexed {
            self.index(&root).await;
        }
        Ok(())
    }

    async fn read_new_chats(&self, model: Option<&ModelChoice>) -> Result<(), Error> {
        let Some(mut prefixes) = Prefixes::new(self, model).await? else { return Ok(()) };
        prefixes.add_new_chats().await?;
        prefixes.read().await
    }

    async fn index(&self, root: &WorkspaceRoot) {
        let report = |progress| self.env.events.emit(Event::IndexProgress(progress));
        // A project that was removed must not get its index back.
        if self.store.projects().is_ok_and(|projects| projects.contains(&root.path)) {
            self.projects.folder_reader(root).index_all(|progress| report(Some(progress))).await;
            report(None);
        }
    }
}
