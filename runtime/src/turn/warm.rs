//! Does a turn's slow first steps while the user is still typing.

use std::path::PathBuf;
use std::sync::Arc;

use levpro_prompts::Message;

use super::prompt::{Offer, PromptBuilder, is_usable};
use super::{TurnRunner, compaction, lead};
use crate::model::Model;
use crate::sync::Locked;
use crate::workspace_root::WorkspaceRoot;
use crate::{ChatId, ChatOptions, Error, ModelChoice};

impl TurnRunner {
    pub(crate) fn warm(self: &Arc<Self>, chat: ChatId, project: Option<PathBuf>, options: ChatOptions) {
        if self.chats.live.count() > 0 || options.agent.is_some() {
            return;
        }
        let stop = self.env.closing.child_token();
        std::mem::replace(&mut *self.warming.locked(), stop.clone()).cancel();
        let runner = self.clone();
        self.env.tasks.spawn(async move {
            // The turn that follows meets the same problem, and reports it.
            if let Some(Err(error)) =
                stop.run_until_cancelled(runner.read_ahead(chat, project, options)).await
            {
                tracing::debug!("warming failed: {error}");
            }
        });
    }

    /// What was read so far stays in the model's cache.
    pub(crate) fn stop_warming(&self) {
        self.warming.locked().cancel();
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
        let local = self.models.lease_local(local).await?;
        self.servers.router(&catalog, &settings).warm(&local).await?;

        // A chat that may never be sent gets no sandbox folder of its own yet.
        let root = project
            .as_deref()
            .map_or_else(|| WorkspaceRoot::nowhere(&self.env.data), WorkspaceRoot::of_project);
        root.open(&self.env.data)?;
        let earlier = self.store.branch(&chat, None)?;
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
        if root.is_project && model.may_see_folder(&settings) {
            self.projects.folder_reader(&root).index(&[]).await;
        }
        Ok(())
    }
}
