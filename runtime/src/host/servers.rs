//! The catalog's servers: their states, their packages, and reaching one.

use std::sync::Arc;

use levpro_catalog::{Catalog, Launch, Progress, Server, ServerEntry};
use levpro_prompts::ToolSpec;

use crate::mcp::{Connection, ServerLog, ToolLists, as_declared};
use crate::model::estimate_tokens;
use crate::place::Place;
use crate::router::{Route, Router};
use crate::settings::Settings;
use crate::sync::Locked;
use crate::{Event, Host, ModelChoice, Problem, ProblemKind, ServerOverview, ServerState};

const LOG_LINES: usize = 200;

impl Host {
    pub fn servers(&self) -> Result<Vec<ServerOverview>, Problem> {
        let (settings, catalog) = (self.settings.read()?, self.catalog()?);
        Ok(catalog.servers().iter().map(|server| self.overview(server, &settings)).collect())
    }

    /// Which servers a task needs, outside any chat.
    pub async fn route(&self, task: &str, model: Option<&ModelChoice>) -> Result<Route, Problem> {
        let (settings, catalog) = (self.settings.read()?, self.catalog()?);
        let model = self.model(&settings, model).await?;
        self.router(&catalog, &settings).route(&model, None, task).await
    }

    /// Tries every missing package, and fails with the first problem.
    pub async fn install_packages(&self, mut progress: impl FnMut(Progress) + Send) -> Result<(), Problem> {
        let mut outcome = Ok(());
        for server in self
            .catalog()?
            .servers()
            .iter()
            .filter(|server| server.state == levpro_catalog::ServerState::NotInstalled)
        {
            if self.installing.locked().insert(server.id.clone()) {
                self.announce_servers();
                let installed =
                    levpro_catalog::install_package(&self.data, &server.id, &mut progress, &self.closing)
                        .await;
                let installed = installed.map_err(|error| ProblemKind::Server.because(error));
                self.core.note_outcome(&server.id, installed.as_ref().err());
                self.installing.locked().remove(&server.id);
                self.announce_servers();
                outcome = outcome.and(installed);
            }
        }
        outcome
    }

    /// Switching on also confirms a server that was found in mcp.json.
    pub fn enable_server(&self, id: &str, enabled: bool) -> Result<(), Problem> {
        if self.find_server(id)?.always_on && !enabled {
            return Err(ProblemKind::BadRequest.because(format!("The server {id} is always on.")));
        }
        if enabled {
            self.catalog()?.confirm(id)?;
        }
        self.change_settings(|settings| {
            let disabled = &mut settings.preferences.disabled_servers;
            disabled.retain(|other| other != id);
            disabled.extend((!enabled).then(|| id.to_owned()));
        })?;
        self.announce_servers();
        self.ensure_files()
    }

    /// Forgets a server that the user added, and its grant.
    pub fn remove_server(&self, id: &str) -> Result<(), Problem> {
        self.catalog()?.remove(id)?;
        self.change_settings(|settings| drop(settings.grants.remove(id)))?;
        self.announce_servers();
        self.ensure_files()
    }

    pub(crate) fn announce_servers(&self) {
        self.answer(self.servers().map(Event::Servers));
    }

    pub(super) fn server_log(&self, id: &str) -> String {
        ServerLog::new(&self.data, id).tail(LOG_LINES)
    }

    pub(crate) fn catalog(&self) -> Result<Catalog, Problem> {
        Ok(Catalog::sync(&self.data)?)
    }

    pub(crate) fn find_server(&self, id: &str) -> Result<Server, Problem> {
        Ok(self
            .catalog()?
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
        Router { data: &self.data, clock: &*self.clock, candidates }
    }

    pub(crate) fn entry(
        &self,
        catalog: &Catalog,
        settings: &Settings,
        id: &str,
        place: &Place,
    ) -> Result<ServerEntry, Problem> {
        let launch = Launch {
            executable: &self.executable,
            workspace: &place.root,
            sandbox: &place.sandbox(),
            context7_api_key: settings.context7_key(),
        };
        Ok(catalog.entry(id, &launch)?)
    }

    /// The server as it must run now: for this place, and with the key that is saved at this moment.
    pub(crate) async fn connect(
        &self,
        server: &Server,
        place: &Place,
    ) -> Result<(ServerEntry, Arc<Connection>), Problem> {
        let entry = self.entry(&self.catalog()?, &self.settings.read()?, &server.id, place)?;
        if place.is_project && server.uses_sandbox() {
            place.open(&self.data)?.ensure_sandbox().map_err(|error| ProblemKind::Server.because(error))?;
        }
        let connection = self.core.connect(&server.id, &entry).await?;
        ToolLists(&self.data).put(server, connection.tools());
        Ok((entry, connection))
    }

    /// A server that is not switched on is started only if its tools are not known, and only to list them.
    pub(crate) async fn list_tools(
        &self,
        server: &Server,
        place: &Place,
        is_on: bool,
    ) -> Result<(ServerEntry, Vec<ToolSpec>), Problem> {
        if is_on {
            let (entry, connection) = self.connect(server, place).await?;
            return Ok((entry, connection.tools().to_vec()));
        }
        let entry = self.entry(&self.catalog()?, &self.settings.read()?, &server.id, place)?;
        let lists = ToolLists(&self.data);
        if let Some(tools) = lists.get(server) {
            return Ok((entry, tools));
        }
        let tools = self.core.start_unpooled(&server.id, &entry).await?.tools().to_vec();
        lists.put(server, &tools);
        Ok((entry, tools))
    }

    fn overview(&self, server: &Server, settings: &Settings) -> ServerOverview {
        let state = match server.state {
            _ if self.installing.locked().contains(&server.id) => ServerState::Installing,
            levpro_catalog::ServerState::NotInstalled => ServerState::NotInstalled,
            _ if !server.always_on && !settings.can_route_to(server) => ServerState::Disabled,
            _ if self.core.is_running(&server.id) => ServerState::Running,
            _ => ServerState::Ready,
        };
        let cost = |tool: &ToolSpec| {
            let ToolSpec { name, description, parameters } = as_declared(server, tool);
            estimate_tokens(&format!("{name}{description}{parameters}"))
        };
        let command = |entry: &ServerEntry| {
            let words = entry.command.iter().chain(&entry.args).chain(&entry.url);
            words.map(String::as_str).collect::<Vec<_>>().join(" ")
        };
        ServerOverview {
            id: server.id.clone(),
            name: server.name.clone(),
            description: server.description.clone(),
            state,
            always_on: server.always_on,
            requires_approval: server.requires_approval(),
            sends_data_out: server.sends_data_out,
            command: server.added_entry().map(command),
            token_cost: ToolLists(&self.data).get(server).map(|tools| tools.iter().map(cost).sum()),
            last_error: self.core.last_error(&server.id),
        }
    }
}
