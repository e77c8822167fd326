//! The steps before the model is asked: route, write mcp.json, restart if needed, build the prompt.

use std::collections::BTreeSet;

use levpro_catalog::{Catalog, Server};
use levpro_workspace::Workspace;

use super::Order;
use super::briefing::Briefing;
use super::guide::Guide;
use super::record::Recorder;
use super::toolbox::Toolbox;
use crate::host::Selection;
use crate::mcp::TurnGuard;
use crate::model::{Model, Tuning};
use crate::place::Place;
use crate::router::Route;
use crate::settings::Settings;
use crate::{Host, Notice, Problem, ServerChoice, Stage, Turn, TurnEvent};

/// All that the loop between the model and its tools works with.
pub(super) struct Session<'a> {
    pub(super) host: &'a Host,
    pub(super) order: &'a Order,
    pub(super) recorder: &'a Recorder,
    pub(super) settings: Settings,
    pub(super) catalog: Catalog,
    pub(super) workspace: Workspace,
    pub(super) selection: Selection,
    pub(super) model: Model,
    pub(super) briefing: Briefing,
    /// For a model that is too small to choose tools by itself.
    pub(super) guide: Option<Guide>,
    /// The chat's turns before this one.
    pub(super) earlier: Vec<Turn>,
    /// Given once the model replies. If it cannot, that is the one thing to say.
    pub(super) routing_failure: Option<Notice>,
}

pub(super) async fn prepare<'a>(
    host: &'a Host,
    order: &'a Order,
    recorder: &'a Recorder,
) -> Result<(Session<'a>, TurnGuard<'a>), Problem> {
    let notify = |notice| recorder.emit(TurnEvent::Notice(notice));
    let (settings, catalog) = (host.settings.read()?, host.catalog()?);
    let place = Place::of_chat(&host.data, &order.chat);
    let workspace = place.open(&host.data)?;
    host.core.release_if_replaced(&place.root);
    let mut earlier = host.store.branch(&order.chat.id, Some(&recorder.id))?;
    earlier.pop();

    recorder.emit(TurnEvent::Stage(Stage::LoadingModel));
    let model = host.model(&settings, order.overrides.model.as_ref()).await?;
    let (config, agent) = (host.write_core_config(&settings, &place, &notify)?, order.options.agent);
    let mut session = Session {
        briefing: Briefing::new(config.system_prompt(agent), agent, &settings, &model),
        guide: None,
        routing_failure: None,
        selection: Selection { place, servers: BTreeSet::new() },
        host,
        order,
        recorder,
        settings,
        catalog,
        workspace,
        model,
        earlier,
    };

    recorder.emit(TurnEvent::Stage(Stage::Routing));
    let mut route = session.route().await;
    if session.model.needs_guidance() && !route.shares.is_empty() {
        session.plan(&mut route);
    }
    recorder.emit(TurnEvent::Routed { servers: route.servers.clone(), cached: route.cached, ms: route.ms });
    session.selection.servers.clone_from(&route.servers);

    recorder.emit(TurnEvent::Stage(Stage::StartingServers));
    let guard = host.core.begin_turn(host.write_mcp_json(&session.selection, &notify)?);
    session.declare_tools().await?;
    // Until a chat needs a tool it is told of none, or a small model would talk about them.
    if session.is_only_talk() {
        let system = config.system_prompt_without_tool_rules(agent);
        session.briefing = Briefing::new(system, agent, &session.settings, &session.model);
    }
    host.announce_servers();
    Ok((session, guard))
}

impl Session<'_> {
    pub(super) fn notify(&self, notice: Notice) {
        self.recorder.emit(TurnEvent::Notice(notice));
    }

    pub(super) fn tuning(&self) -> Tuning {
        let (saved, overrides) = (&self.settings.preferences, &self.order.overrides);
        Tuning {
            max_tokens: overrides.max_tokens,
            temperature: overrides.temperature.or(saved.temperature),
            top_p: saved.top_p,
            top_k: saved.top_k,
        }
    }

    /// Whether the user's choices let this turn use the server.
    pub(super) fn may_use(&self, id: &str) -> bool {
        match (self.catalog.get(id), &self.order.overrides.servers) {
            (None, _) => false,
            (Some(server), _) if server.always_on => true,
            (Some(server), _) if server.needs_project && !self.selection.place.is_project => false,
            (Some(_), Some(named)) => named.contains(id),
            (Some(server), None) => self.settings.can_route_to(server) && !self.order.options.removes(id),
        }
    }

    async fn route(&mut self) -> Route {
        let named = self.order.overrides.servers.as_ref();
        // A guided model needs the kind of task even when the servers are given.
        let mut route = if named.is_none() || self.model.needs_guidance() {
            self.ask_router().await
        } else {
            Route::default()
        };
        if let Some(named) = named {
            route.servers.clone_from(named);
        }
        if let Some(previous) = self.earlier.last().filter(|_| route.is_follow_up()) {
            route.servers.extend(previous.servers.iter().cloned());
        }
        let choices = self.order.options.servers.iter();
        route
            .servers
            .extend(choices.filter(|(_, choice)| **choice == ServerChoice::Pinned).map(|(id, _)| id.clone()));
        route
            .servers
            .retain(|id| self.may_use(id) && self.catalog.get(id).is_some_and(|server| !server.always_on));
        route
    }

    async fn ask_router(&mut self) -> Route {
        let (task, project) = (self.recorder.turn().message.text, self.order.chat.project.as_deref());
        let router = self.host.router(&self.catalog, &self.settings);
        let recorder = self.recorder;
        let show_progress = |read, total| recorder.emit(TurnEvent::Stage(Stage::Reading { read, total }));
        router.route(&self.model, project, &task, &show_progress).await.unwrap_or_else(|problem| {
            self.routing_failure = Some(Notice::RoutingFailed { cause: problem.message });
            Route { servers: self.host.selection().servers, ..Route::default() }
        })
    }

    fn usable_servers(&self) -> Vec<&Server> {
        self.catalog.servers().iter().filter(|server| self.may_use(&server.id)).collect()
    }

    /// The plan weighs more than the router saw, so it may need a server that routing missed.
    fn plan(&mut self, route: &mut Route) {
        let servers = self.usable_servers();
        let guide = Guide::plan(route, &servers, &self.workspace, &self.recorder.turn(), &self.earlier);
        let needed = servers.iter().filter(|server| !server.always_on && guide.needs(&server.id));
        route.servers.extend(needed.map(|server| server.id.clone()));
        self.guide = Some(guide);
    }

    fn is_only_talk(&self) -> bool {
        let turn = self.recorder.turn();
        self.guide.as_ref().is_some_and(Guide::is_done)
            && self.earlier.iter().chain([&turn]).all(|turn| turn.calls().next().is_none())
    }

    /// Starts this turn's servers. Those of earlier turns stay declared though they are off, and keep
    /// their order, because any change to the tools makes the model reread the chat.
    pub(super) async fn declare_tools(&mut self) -> Result<(), Problem> {
        let turn = self.recorder.turn();
        let mut ids = Toolbox::servers_of(&self.catalog, self.earlier.iter().chain([&turn]));
        ids.retain(|id| self.may_use(id));
        let listings =
            futures::future::join_all(ids.iter().filter_map(|id| self.catalog.get(id)).map(async |server| {
                let is_on = server.always_on || self.selection.servers.contains(&server.id);
                (server, self.host.list_tools(server, &self.selection.place, is_on).await)
            }))
            .await;
        let mut briefing = self.briefing.without_tools(self.order.options.agent);
        briefing.offer(&self.usable_servers());
        for (server, listing) in listings {
            match listing {
                Ok((entry, tools)) => briefing.declare(server, &entry, tools),
                Err(problem) if server.always_on => return Err(problem),
                Err(problem) => self
                    .notify(Notice::ServerUnavailable { server: server.id.clone(), cause: problem.message }),
            }
        }
        self.briefing = briefing;
        self.fit_tools();
        Ok(())
    }
}
