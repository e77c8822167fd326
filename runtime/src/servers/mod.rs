//! The owner of MCP servers: the catalog, the running ones, and mcp.json. It knows nothing of chats or turns.

mod check;
mod code;
mod connect;
mod edit;
mod import;
mod lent;
mod mcp_json;
mod sharing;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use levpro_catalog::import::Found;
use levpro_catalog::{Catalog, Origin, Server};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use self::edit::form_of;
pub(crate) use self::mcp_json::Selection;
pub(crate) use self::sharing::Sharing;
use crate::environment::{Environment, Options};
use crate::events::Topic;
use crate::mcp::{ConnectionError, ServerPool, Tokens, ToolLists};
use crate::process_log::ServerLog;
use crate::router::Router;
use crate::settings::Settings;
use crate::sync::Locked;
use crate::{Error, ErrorKind, Event, Secret, ServerOverview, ServerState};

const LOG_LINES: usize = 200;
/// Each may be a download by `npx`.
const TESTS_AT_ONCE: usize = 4;

pub(crate) struct Servers {
    env: Environment,
    pool: ServerPool,
    installs_packages: bool,
    /// What this process last wrote to mcp.json.
    selection: Mutex<Selection>,
    /// The servers of the latest import preview, by key.
    importable: Mutex<HashMap<String, Found>>,
    signing_in: Mutex<HashMap<String, CancellationToken>>,
    installing: Mutex<BTreeSet<String>>,
    lent: Mutex<Vec<lent::Lent>>,
    testing: Semaphore,
    /// The projects in which the user has said no.
    language_servers_denied: Mutex<BTreeSet<PathBuf>>,
}

impl Servers {
    pub(crate) fn new(env: Environment, options: &Options) -> Self {
        let variables = options.server_environment.clone();
        Self {
            pool: ServerPool::new(env.data.clone(), variables, env.clock.clone(), env.events.clone()),
            installs_packages: options.install_packages,
            selection: Mutex::new(Selection::recorded(&env.data)),
            importable: Mutex::default(),
            signing_in: Mutex::default(),
            installing: Mutex::default(),
            lent: Mutex::default(),
            testing: Semaphore::new(TESTS_AT_ONCE),
            language_servers_denied: Mutex::default(),
            env,
        }
    }

    /// Until the host closes, restarts the core when that is due, and tells of servers that start or end.
    pub(crate) fn supervise(self: &Arc<Self>) {
        let (restarting, watching) = (self.clone(), self.clone());
        self.env.spawn(async move {
            restarting.pool.restart_when_permitted().await;
            Ok(())
        });
        self.env.spawn(async move {
            loop {
                watching.pool.next_change().await;
                watching.env.events.changed(Topic::Servers);
            }
        });
    }

    pub(crate) async fn stop_all(&self) {
        self.pool.stop_all().await;
    }

    pub(crate) fn overviews(&self) -> Result<Vec<ServerOverview>, Error> {
        let (settings, catalog) = (self.env.settings.read()?, self.catalog());
        Ok(catalog.servers().iter().map(|server| self.overview(server, &settings)).collect())
    }

    /// A message for each added server that is left out because its manifest cannot be read.
    pub(crate) fn unreadable(&self) -> Result<Vec<String>, Error> {
        Ok(self.catalog().problems().to_vec())
    }

    /// Tries the missing package of every server that is not switched off, and fails with the first problem.
    pub(crate) async fn install_packages(&self) -> Result<(), Error> {
        let (mut outcome, disabled) = (Ok(()), self.env.settings.read()?.preferences.disabled_servers);
        for server in self
            .catalog()
            .servers()
            .iter()
            .filter(|server| server.state == levpro_catalog::ServerState::NotInstalled)
        {
            if !disabled.contains(&server.id) && self.installing.locked().insert(server.id.clone()) {
                self.env.events.changed(Topic::Servers);
                let installed = levpro_catalog::install_package(
                    &self.env.data,
                    &server.id,
                    |progress| self.env.events.emit(Event::InstallProgress(progress)),
                    &self.env.closing,
                )
                .await;
                let installed = installed.map_err(ConnectionError::from);
                self.pool.health.note(&server.id, installed.as_ref().err());
                self.installing.locked().remove(&server.id);
                self.env.events.changed(Topic::Servers);
                outcome = outcome.and(installed.map_err(Error::from));
            }
        }
        outcome
    }

    pub(crate) fn start_install(self: &Arc<Self>) {
        let servers = self.clone();
        self.env.spawn(async move { servers.install_packages().await });
    }

    pub(crate) fn set_key(&self, id: &str, key: Option<Secret>) -> Result<(), Error> {
        let no_key = || ErrorKind::BadRequest.because(format!("The server {id} takes no key."));
        let name = self.find(id)?.key.ok_or_else(no_key)?;
        self.env.settings.change(|settings| settings.set_key(name, key))?;
        self.ensure_files()
    }

    pub(crate) fn set_search_service(&self, name: &str) -> Result<(), Error> {
        if !name.is_empty() {
            crate::web::Service::named(name)?;
        }
        self.env.settings.change(|settings| name.clone_into(&mut settings.preferences.search_service))
    }

    /// Switching on also confirms a server that was found in mcp.json.
    pub(crate) fn enable(self: &Arc<Self>, id: &str, enabled: bool) -> Result<(), Error> {
        let server = self.find(id)?;
        if server.always_on && !enabled {
            return Err(ErrorKind::BadRequest.because(format!("The server {id} is always on.")));
        }
        if enabled {
            self.catalog().confirm(id)?;
        }
        self.env.settings.change(|settings| settings.switch_server(&server, enabled))?;
        self.env.events.changed(Topic::Servers);
        // One that was off may never have been installed.
        if enabled && self.installs_packages {
            self.start_install();
        }
        self.ensure_files()
    }

    pub(crate) fn enable_tool(&self, id: &str, tool: &str, enabled: bool) -> Result<(), Error> {
        let server = self.find(id)?;
        let tools = ToolLists(&self.env.data).get(&server).unwrap_or_default();
        if !tools.iter().any(|known| known.name == tool)
            && !self.env.settings.read()?.has_switched_off(id, tool)
        {
            let message =
                format!("The server {id} has no tool {tool:?}. `levpro servers test {id}` shows them all.");
            return Err(ErrorKind::BadRequest.because(message));
        }
        self.env.settings.change(|settings| settings.switch_tool(id, tool, enabled))?;
        if !tools.is_empty() {
            self.describe(&server, &self.switched_on(&server, tools)?)?;
        }
        self.env.events.changed(Topic::Servers);
        Ok(())
    }

    /// Stops and forgets a server that the user added, with its tokens, its grant and their choices for it.
    pub(crate) fn remove(&self, id: &str) -> Result<(), Error> {
        self.catalog().remove(id)?;
        self.signing_in.locked().remove(id).inspect(|waiting| waiting.cancel());
        self.pool.stop(id);
        self.env.settings.change(|settings| settings.forget_server(id))?;
        self.env.events.changed(Topic::Servers);
        self.ensure_files()
    }

    pub(crate) fn log(&self, id: &str) -> Result<String, Error> {
        Ok(ServerLog::new(&self.env.data, &self.find(id)?.id).tail(LOG_LINES))
    }

    pub(crate) fn catalog(&self) -> Catalog {
        Catalog::read(&self.env.data).with(self.lent.locked().iter().map(|lent| lent.server.clone()))
    }

    pub(crate) fn find(&self, id: &str) -> Result<Server, Error> {
        Ok(self
            .catalog()
            .get(id)
            .cloned()
            .ok_or_else(|| levpro_catalog::Error::UnknownServer(id.to_owned()))?)
    }

    pub(crate) fn router<'a>(&'a self, catalog: &'a Catalog, settings: &Settings) -> Router<'a> {
        let candidates = catalog
            .servers()
            .iter()
            .filter(|server| server.always_on || settings.can_route_to(server))
            .collect();
        Router { data: &self.env.data, clock: &*self.env.clock, candidates }
    }

    fn overview(&self, server: &Server, settings: &Settings) -> ServerOverview {
        let (id, fault) = (&server.id, self.pool.health.last_fault(&server.id));
        let state = match (server.state, &fault) {
            _ if self.installing.locked().contains(id) => ServerState::Installing,
            _ if settings.has_disabled(server) && !server.always_on => ServerState::Disabled,
            (levpro_catalog::ServerState::NotInstalled, _) => ServerState::NotInstalled,
            (levpro_catalog::ServerState::Unconfirmed, _) => ServerState::Disabled,
            _ if settings.lacks_agent_for(server) => ServerState::NeedsAgent,
            _ if self.pool.is_running(id) => ServerState::Running,
            _ if self.pool.is_starting(id) => ServerState::Starting,
            (_, Some(ConnectionError { challenge: Some(_), .. })) => ServerState::NeedsSignIn,
            (_, Some(_)) => ServerState::Failed,
            (_, None) => ServerState::Ready,
        };
        let summary = ToolLists(&self.env.data).summary(server);
        let is_listed = summary.is_some();
        let mut summary = summary.unwrap_or_default();
        for tool in &mut summary.tools {
            tool.enabled = !settings.has_switched_off(id, &tool.name);
        }
        let costs = summary.tools.iter().filter(|tool| tool.enabled).map(|tool| tool.token_cost);
        ServerOverview {
            id: id.clone(),
            name: server.name.clone(),
            description: server.summary().to_owned(),
            state,
            always_on: server.always_on,
            requires_approval: server.requires_approval(),
            sends_data_out: server.sends_data_out,
            command: server.added_entry().map(|entry| entry.target()),
            token_cost: is_listed.then(|| costs.sum()),
            last_error: fault.map(|fault| fault.message),
            tools: summary.tools,
            prompts: summary.prompts,
            // Those of our own servers are for the host.
            has_resources: summary.has_resources && server.origin == Origin::Added,
            signed_in: Tokens::new(&self.env.data, id).exist(),
            form: form_of(server),
        }
    }
}
