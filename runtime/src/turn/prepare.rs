//! The steps before the model is asked: route, write mcp.json, restart if needed, build the prompt.

use std::collections::BTreeSet;

use levpro_catalog::Catalog;
use levpro_workspace::Workspace;

use super::Order;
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
    pub(super) toolbox: Toolbox,
    pub(super) system_prompt: String,
    /// The chat's turns before this one.
    pub(super) earlier: Vec<Turn>,
}

pub(super) async fn prepare<'a>(
    host: &'a Host,
    order: &'a Order,
    recorder: &'a Recorder,
) -> Result<(Session<'a>, TurnGuard<'a>), Problem> {
    let notify = |notice| recorder.emit(TurnEvent::Notice(notice));
    let (settings, catalog) = (host.settings.read()?, host.catalog()?);
    let place = Place::of_chat(&host.data, &order.chat.id, order.chat.project.as_deref());
    let workspace = place.open(&host.data)?;
    let mut earlier = host.store.branch(&order.chat.id, Some(&recorder.id))?;
    earlier.pop();

    recorder.emit(TurnEvent::Stage(Stage::LoadingModel));
    let model = host.model(&settings, order.overrides.model.as_ref()).await?;
    let mut session = Session {
        toolbox: Toolbox::new(order.options.agent),
        system_prompt: host.write_core_config(&settings, &place, &notify)?.system_prompt(order.options.agent),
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
    let Route { servers, cached, ms } = session.route().await;
    recorder.emit(TurnEvent::Routed { servers: servers.clone(), cached, ms });
    session.selection.servers = servers;

    recorder.emit(TurnEvent::Stage(Stage::StartingServers));
    let guard = host.core.begin_turn(host.write_mcp_json(&session.selection, &notify)?);
    session.declare_tools().await?;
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
            (Some(_), Some(named)) => named.contains(id),
            (Some(server), None) => self.settings.can_route_to(server) && !self.order.options.removes(id),
        }
    }

    async fn route(&self) -> Route {
        if let Some(named) = &self.order.overrides.servers {
            let is_optional = |id: &&String| self.catalog.get(id).is_some_and(|server| !server.always_on);
            return Route {
                servers: named.iter().filter(is_optional).cloned().collect(),
                ..Route::default()
            };
        }
        let task = self.recorder.turn().message.text;
        let router = self.host.router(&self.catalog, &self.settings);
        let mut route = router
            .route(&self.model, self.order.chat.project.as_deref(), &task)
            .await
            .unwrap_or_else(|problem| {
                self.notify(Notice::RoutingFailed { cause: problem.message });
                Route { servers: self.host.selection().servers, ..Route::default() }
            });
        let choices = self.order.options.servers.iter();
        route
            .servers
            .extend(choices.filter(|(_, choice)| **choice == ServerChoice::Pinned).map(|(id, _)| id.clone()));
        route.servers.retain(|id| self.may_use(id));
        route
    }

    /// Starts this turn's servers. Those of earlier turns stay declared though they are off, and keep
    /// their order, because any change to the tools makes the model reread the chat.
    async fn declare_tools(&mut self) -> Result<(), Problem> {
        let turn = self.recorder.turn();
        let mut ids = Toolbox::servers_of(&self.catalog, self.earlier.iter().chain([&turn]));
        ids.retain(|id| self.may_use(id));
        let listings =
            futures::future::join_all(ids.iter().filter_map(|id| self.catalog.get(id)).map(async |server| {
                let is_on = server.always_on || self.selection.servers.contains(&server.id);
                (server, self.host.list_tools(server, &self.selection.place, is_on).await)
            }))
            .await;
        let mut toolbox = Toolbox::new(self.order.options.agent);
        for (server, listing) in listings {
            match listing {
                Ok((entry, tools)) => toolbox.declare(server, &entry, tools),
                Err(problem) if server.always_on => return Err(problem),
                Err(problem) => self
                    .notify(Notice::ServerUnavailable { server: server.id.clone(), cause: problem.message }),
            }
        }
        self.toolbox = toolbox;
        Ok(())
    }
}
