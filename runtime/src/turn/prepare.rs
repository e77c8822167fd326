//! The steps before the model is asked: route, write mcp.json, restart if needed, build the prompt.

use std::collections::BTreeSet;
use std::sync::Arc;

use levpro_catalog::{Catalog, Server};
use levpro_workspace::Workspace;

use super::prompt::{Offer, PromptBuilder, is_usable};
use super::record::Recorder;
use super::report::Language;
use super::tools::{Activity, Proposals};
use super::{TurnRequest, TurnRunner, compaction};
use crate::events::Topic;
use crate::mcp::TurnGuard;
use crate::model::{Lease, LocalModel, Model, SamplingParams};
use crate::router::Route;
use crate::servers::Selection;
use crate::settings::Settings;
use crate::web::{WEB, addresses_in};
use crate::workspace_root::WorkspaceRoot;
use crate::{Compaction, Error, Mode, Notice, ServerChoice, Stage, Turn, TurnChanges, TurnEvent};

/// A led model copies its answer from what it is shown, where chance only does harm.
const LED_TEMPERATURE: f32 = 0.2;
/// A router that reads more than a message has found no cached prefix, and the chat will find none either.
const COLD_ROUTER_TOKENS: u32 = 400;
/// About what a first reply then has to read: its tools, or a led model's examples, and some of the folder.
const COLD_CHAT_TOKENS: u32 = 1600;

/// All that the loop between the model and its tools works with.
pub(super) struct TurnContext<'a> {
    pub(super) runner: &'a Arc<TurnRunner>,
    pub(super) request: &'a TurnRequest,
    pub(super) recorder: &'a Recorder,
    /// The text of the user's message.
    pub(super) message: String,
    pub(super) settings: Settings,
    pub(super) catalog: Catalog,
    pub(super) workspace: Arc<Workspace>,
    /// What the router said, before the user's choices.
    pub(super) route: Route,
    pub(super) selection: Selection,
    pub(super) model: Model,
    pub(super) prompt: PromptBuilder,
    /// The chat's turns before this one.
    pub(super) earlier: Arc<Vec<Turn>>,
    pub(super) compaction: Compaction,
    pub(super) activity: Activity,
    /// The message asks for a change to files.
    pub(super) wants_change: bool,
    /// The reply is a text that the user will send or keep, and not the model's own word.
    pub(super) is_drafting: bool,
    pub(super) proposals: Proposals,
    /// The latest form was cut at the limit that the user set.
    pub(super) hit_token_limit: bool,
    /// Given once the model replies. If it cannot, that is the one thing to say.
    pub(super) routing_failure: Option<Notice>,
}

pub(super) async fn prepare<'a>(
    runner: &'a Arc<TurnRunner>,
    request: &'a TurnRequest,
    recorder: &'a Recorder,
) -> Result<(TurnContext<'a>, TurnGuard<'a>), Error> {
    let notify = |notice| recorder.emit(TurnEvent::Notice(notice));
    let (settings, catalog) = (runner.env.settings.read()?, runner.servers.catalog_for(&request.chat.id));
    let root = WorkspaceRoot::of_chat(&runner.env.data, &request.chat);
    let workspace = Arc::new(root.open(&runner.env.data)?);
    runner.servers.release_if_replaced(&root.path);
    let earlier = runner.store.ancestors(&recorder.id)?;
    let turn = recorder.turn();

    let is_queued = runner.is_model_taken();
    recorder.emit(TurnEvent::Stage(if is_queued { Stage::Queued } else { Stage::LoadingModel }));
    let model = runner.models.get(&settings, request.overrides.model.as_ref()).await?;
    let (config, mode) = (runner.servers.write_core_config(&settings, &root, &notify)?, request.options.mode);
    let mut cx = TurnContext {
        prompt: PromptBuilder::new(config.system_prompt(mode), mode, &settings, &model),
        compaction: compaction::latest(&Vec::from_iter(earlier.iter().chain([&turn]))),
        message: turn.message.text,
        route: Route::default(),
        activity: Activity::default(),
        wants_change: false,
        is_drafting: false,
        proposals: Proposals::Apply,
        hit_token_limit: false,
        routing_failure: None,
        selection: Selection { root, servers: BTreeSet::new() },
        runner,
        request,
        recorder,
        settings,
        catalog,
        workspace,
        model,
        earlier,
    };

    recorder.emit(TurnEvent::Stage(Stage::Routing));
    cx.route = cx.ask_router().await;
    cx.wants_change = cx.route.wants_change && mode != Mode::Planner;
    cx.selection.servers = cx.choose_servers();
    let Route { cached, ms, .. } = cx.route;
    recorder.emit(TurnEvent::Routed { servers: cx.selection.servers.clone(), cached, ms });

    recorder.emit(TurnEvent::Stage(Stage::StartingServers));
    let guard = runner.servers.begin_turn(&cx.selection, &notify)?;
    cx.declare_tools().await?;
    runner.env.events.changed(Topic::Servers);
    Ok((cx, guard))
}

impl TurnContext<'_> {
    pub(super) fn notify(&self, notice: Notice) {
        self.recorder.emit(TurnEvent::Notice(notice));
    }

    /// The model, for one request.
    pub(super) async fn lease(&self) -> Result<Lease<Model>, Error> {
        self.tell_if_queued();
        self.runner.models.lease(&self.model).await
    }

    pub(super) async fn lease_local(&self, model: &LocalModel) -> Result<Lease<Arc<LocalModel>>, Error> {
        self.tell_if_queued();
        self.runner.models.lease_local(model).await
    }

    fn tell_if_queued(&self) {
        if self.runner.is_model_taken() {
            self.recorder.emit(TurnEvent::Stage(Stage::Queued));
        }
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

    pub(super) fn sampling(&self) -> SamplingParams {
        let (saved, overrides) = (&self.settings.preferences, &self.request.overrides);
        SamplingParams {
            max_tokens: overrides.max_tokens,
            temperature: overrides
                .temperature
                .or(saved.temperature)
                .or(self.prompt.is_led.then_some(LED_TEMPERATURE)),
            top_p: saved.top_p,
            top_k: saved.top_k,
        }
    }

    /// Whether the user's choices let this turn use the server.
    pub(super) fn may_use(&self, id: &str) -> bool {
        let TurnRequest { options, overrides, .. } = self.request;
        let Some(server) = self.catalog.get(id) else { return false };
        is_usable(server, &self.settings, &self.selection.root, options, overrides.servers.as_ref())
    }

    /// The route, with the user's choices and what a follow-up inherits.
    fn choose_servers(&self) -> BTreeSet<String> {
        let mut servers =
            self.request.overrides.servers.clone().unwrap_or_else(|| self.route.servers.clone());
        if self.route.is_follow_up()
            && let Some(previous) = self.earlier.last()
        {
            servers.extend(previous.servers.iter().cloned());
        }
        let choices = self.request.options.servers.iter();
        servers
            .extend(choices.filter(|(_, choice)| **choice == ServerChoice::Pinned).map(|(id, _)| id.clone()));
        // A model that chooses its own calls is offered all that its editor has lent.
        if !self.prompt.is_led {
            servers.extend(
                self.runner.servers.lent_to(&self.request.chat.id).into_iter().map(|server| server.id),
            );
        }
        servers.extend(addresses_in(&self.message).next().map(|_| WEB.to_owned()));
        servers.retain(|id| self.may_use(id) && self.catalog.get(id).is_some_and(|server| !server.always_on));
        servers
    }

    async fn ask_router(&mut self) -> Route {
        // A led model needs the kind of task even when the servers are given.
        let named = self.request.overrides.servers.as_ref();
        if self.only_looks() || named.is_some_and(|named| named.is_empty() || !self.prompt.is_led) {
            return Route::default();
        }
        let router = self.runner.servers.router(&self.catalog, &self.settings);
        let (recorder, project) = (self.recorder, self.request.chat.project.as_deref());
        let show_progress = |read, total| {
            if read == 0 && total > COLD_ROUTER_TOKENS {
                recorder.expect_reading(total + COLD_CHAT_TOKENS);
            }
            recorder.count_reading(read, total);
        };
        let routing =
            async { router.route(&*self.lease().await?, project, &self.message, &show_progress).await };
        routing.await.unwrap_or_else(|error| {
            self.routing_failure = Some(Notice::RoutingFailed { cause: error.message });
            // mcp.json may be another chat's, so only this chat's own servers are kept.
            let servers = self.earlier.last().map(|previous| previous.servers.clone()).unwrap_or_default();
            Route { servers, ..Route::default() }
        })
    }

    pub(super) fn fit_tools(&mut self) {
        let turn = self.recorder.turn();
        let turns: Vec<_> = self.earlier.iter().chain([&turn]).collect();
        self.prompt.tools.fit_to(&turns, self.prompt.is_led);
    }

    /// Starts this turn's servers.
    pub(super) async fn declare_tools(&mut self) -> Result<(), Error> {
        let (turn, recorder) = (self.recorder.turn(), self.recorder);
        let turns: Vec<_> = self.earlier.iter().chain([&turn]).collect();
        let usable: Vec<_> =
            self.catalog.servers().iter().filter(|server| self.may_use(&server.id)).collect();
        let is_on = |server: &Server| server.always_on || self.selection.servers.contains(&server.id);
        let offer =
            Offer { catalog: &self.catalog, usable: &usable, root: &self.selection.root, is_on: &is_on };
        for notice in self.prompt.declare_tools(&self.runner.servers, offer, &turns).await? {
            recorder.emit(TurnEvent::Notice(notice));
        }
        Ok(())
    }
}
