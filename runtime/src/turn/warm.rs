//! Does a turn's slow first steps while the user is still typing.

use std::path::PathBuf;
use std::sync::Arc;

use levpro_catalog::Server;
use levpro_prompts::Message;

use super::prompt::PromptBuilder;
use super::tools::Registry;
use super::{TurnRunner, compaction, lead};
use crate::model::Model;
use crate::sync::Locked;
use crate::workspace_root::WorkspaceRoot;
use crate::{ChatId, ChatOptions, ModelChoice, Problem};

impl TurnRunner {
    pub(crate) fn warm(self: &Arc<Self>, chat: ChatId, project: Option<PathBuf>, options: ChatOptions) {
        if self.chats.live.count() > 0 || options.external.is_some() {
            return;
        }
        let stop = self.env.closing.child_token();
        std::mem::replace(&mut *self.warming.locked(), stop.clone()).cancel();
        let runner = self.clone();
        self.env.tasks.spawn(async move {
            // The turn that follows meets the same problem, and reports it.
            if let Some(Err(problem)) =
                stop.run_until_cancelled(runner.read_ahead(chat, project, options)).await
            {
                tracing::debug!("warming failed: {problem}");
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
    ) -> Result<(), Problem> {
        let (settings, catalog) = (self.env.settings.read()?, self.servers.catalog()?);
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
        let system = self.servers.core_config(&settings, &root, &|_| {}).system_prompt(options.agent);
        let mut prompt = PromptBuilder::new(system, options.agent, &settings, &model);
        let is_usable = |server: &&Server| {
            let fits_place = root.is_project || !server.needs_project;
            server.always_on || (settings.can_route_to(server) && !options.removes(&server.id) && fits_place)
        };
        let ids = Registry::servers_of(&catalog, earlier.iter());
        for server in ids.iter().filter_map(|id| catalog.get(id)).filter(is_usable) {
            let (entry, tools) = self.servers.list_tools(server, &root, false).await?;
            prompt.tools.declare(server, &entry, tools);
        }
        prompt.tools.declare_host_tools(&Vec::from_iter(catalog.servers().iter().filter(is_usable)));
        prompt.tools.fit_to(&Vec::from_iter(&earlier), prompt.is_led);
        let mut request = prompt.request(&earlier, None, &compaction::latest(&Vec::from_iter(&earlier)));
        request.conversation.messages.push(Message::User(String::new()));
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
