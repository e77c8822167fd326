//! Has a local model read the prompts that turns start with, so that no message waits for them.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use levpro_catalog::{Catalog, is_built_in};
use levpro_prompts::{Prompt, common_length};

use super::context::is_usable;
use super::jobs::RunJob;
use super::model::is_led;
use super::prompt::PromptBuilder;
use super::tools::{Offer, Registry};
use super::wait::Wait;
use super::{TurnRunner, compaction, lead};
use crate::model::{LocalModel, Model, shows_picture};
use crate::settings::Settings;
use crate::sync::Locked;
use crate::tokens::estimate_tokens;
use crate::workspace_root::WorkspaceRoot;
use crate::{ChatId, ChatOptions, Error, Event, ModelChoice, Turn, UserMessage};

pub(super) struct Prefixes<'a> {
    runner: &'a TurnRunner,
    pub(super) settings: Settings,
    catalog: Catalog,
    pub(super) model: Arc<LocalModel>,
    /// The most urgent first. A chat's own prompt is saved under its name.
    prompts: Vec<(Prompt, Option<ChatId>)>,
}

impl<'a> Prefixes<'a> {
    /// Starts with the router's. `None` for an endpoint.
    pub(super) async fn new(
        runner: &'a TurnRunner,
        named: Option<&ModelChoice>,
    ) -> Result<Option<Self>, Error> {
        let (settings, catalog) = (runner.env.settings.read()?, runner.servers.catalog());
        let choice @ ModelChoice::Local(_) = runner.models.choice(&settings, named)? else { return Ok(None) };
        let Model::Local(model) = runner.models.get(&settings, Some(&choice)).await? else { return Ok(None) };
        let prompts = vec![(runner.servers.router(&catalog, &settings).prefix(&model)?, None)];
        Ok(Some(Self { runner, settings, catalog, model, prompts }))
    }

    /// What the next message of a chat will need.
    pub(super) async fn add_chat(
        &mut self,
        chat: Option<ChatId>,
        root: &WorkspaceRoot,
        options: &ChatOptions,
    ) -> Result<(), Error> {
        let earlier =
            chat.as_ref().map(|chat| self.runner.store.branch(chat)).transpose()?.unwrap_or_default();
        let (instructions, prompt) = self.prompt_after(&earlier, BTreeSet::new(), root, options).await?;
        self.add(prompt, if earlier.is_empty() { None } else { chat });
        if is_led(&Model::Local(self.model.clone()), &self.settings) {
            for prompt in lead::prefixes(&self.model, &instructions)? {
                self.add(prompt, None);
            }
        }
        Ok(())
    }

    /// What a new chat may need: in a project or not, and with any one of the built-in servers.
    pub(super) async fn add_new_chats(&mut self) -> Result<(), Error> {
        let (nowhere, options) = (WorkspaceRoot::nowhere(&self.runner.env.data), ChatOptions::default());
        nowhere.open(&self.runner.env.data)?;
        let project = WorkspaceRoot::of_project(&nowhere.path);
        self.add_chat(None, &project, &options).await?;
        self.add_chat(None, &nowhere, &options).await?;
        let optional =
            self.catalog.servers().iter().filter(|server| !server.always_on && is_built_in(&server.id));
        for id in Vec::from_iter(optional.map(|server| server.id.clone())) {
            let (_, prompt) = self.prompt_after(&[], BTreeSet::from([id]), &project, &options).await?;
            self.add(prompt, None);
        }
        Ok(())
    }

    fn add(&mut self, prompt: Prompt, chat: Option<ChatId>) {
        if self.prompts.iter().all(|(known, _)| known.text != prompt.text) {
            self.prompts.push((prompt, chat));
        }
    }

    /// The prompt of an empty message that is routed to `servers`, after the user's instructions in it.
    async fn prompt_after(
        &self,
        earlier: &[Turn],
        servers: BTreeSet<String>,
        root: &WorkspaceRoot,
        options: &ChatOptions,
    ) -> Result<(String, Prompt), Error> {
        let Self { runner, settings, catalog, .. } = self;
        root.open(&runner.env.data)?;
        let system = runner.servers.core_config(settings, root, &|_| {}).system_prompt(options.mode);
        let (model, instructions) = (Model::Local(self.model.clone()), system.instructions.clone());
        let mut registry = Registry::new(options.mode, &model, settings, &RunJob);
        let sent_at = runner.env.clock.now().fixed_offset();
        let next = Turn {
            servers,
            ..Turn::new(UserMessage { text: String::new(), attachments: Vec::new(), sent_at })
        };
        let turns = Vec::from_iter(earlier.iter().chain([&next]));
        // A led model's prompt names no tool, so no server need be asked for its list.
        if !is_led(&model, settings) {
            let usable =
                catalog.servers().iter().filter(|server| is_usable(server, settings, root, options, None));
            let offer = Offer { catalog, usable: &Vec::from_iter(usable), root, is_on: &|_| false };
            registry.declare_all(&runner.servers, offer, &turns).await?;
        }
        let prompt = self.model.render(&PromptBuilder::new(system, settings, &model).request(
            &registry,
            earlier,
            Some(&next),
            &compaction::latest(&turns),
        ))?;
        Ok((instructions, prompt))
    }

    /// What the cache has already costs only its restoring.
    pub(super) async fn read(&self) -> Result<(), Error> {
        let (events, wait) = (&self.runner.env.events, Mutex::new(Wait::default()));
        let _ends_the_line = Finally(|| events.emit(Event::ReadingAhead(None)));
        let report = |read, total| {
            if let Some(left) = wait.locked().observe(read, total, Instant::now()) {
                events.emit(Event::ReadingAhead(Some(left)));
            }
        };
        // Read without its pictures, a chat would lose the state that has them.
        for (position, (prompt, chat)) in
            self.prompts.iter().enumerate().filter(|(_, (prompt, _))| !shows_picture(prompt))
        {
            wait.locked().expect(estimate_tokens(self.new_bytes_from(position)) as u32);
            let model = self.runner.models.lease_local(&self.model).await?;
            model.read_ahead(prompt.clone(), chat.as_ref(), &report).await?;
        }
        Ok(())
    }

    /// Of the prompts from `position` on, without what each shares with one before it.
    fn new_bytes_from(&self, position: usize) -> usize {
        let texts = Vec::from_iter(self.prompts.iter().map(|(prompt, _)| prompt.text.as_str()));
        let new_bytes = |index: usize| {
            let shared = texts[..index].iter().map(|other| common_length(texts[index], other));
            texts[index].len() - shared.max().unwrap_or(0)
        };
        (position..texts.len()).map(new_bytes).sum()
    }
}

/// Runs when it is dropped, so also when the work is cancelled.
struct Finally<F: Fn()>(F);

impl<F: Fn()> Drop for Finally<F> {
    fn drop(&mut self) {
        self.0();
    }
}
