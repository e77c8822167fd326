//! The catalog's servers: their states, their packages, and switching them and their tools on and off.

use levpro_catalog::{Catalog, Origin, Progress, Server};

use super::adding::form_of;
use crate::mcp::{Fault, ServerLog, Tokens, ToolLists};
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
        self.router(&catalog, &settings).route(&model, None, task, &|_, _| {}).await
    }

    /// A message for each added server that is left out because its manifest cannot be read.
    pub fn unreadable_servers(&self) -> Result<Vec<String>, Problem> {
        Ok(self.catalog()?.problems().to_vec())
    }

    /// Tries the missing package of every server that is not switched off, and fails with the first problem.
    pub async fn install_packages(&self, mut progress: impl FnMut(Progress) + Send) -> Result<(), Problem> {
        let (mut outcome, disabled) = (Ok(()), self.settings.read()?.preferences.disabled_servers);
        for server in self
            .catalog()?
            .servers()
            .iter()
            .filter(|server| server.state == levpro_catalog::ServerState::NotInstalled)
        {
            if !disabled.contains(&server.id) && self.installing.locked().insert(server.id.clone()) {
                self.announce_servers();
                let installed =
                    levpro_catalog::install_package(&self.data, &server.id, &mut progress, &self.closing)
                        .await;
                let installed = installed.map_err(Fault::from);
                self.core.health.note(&server.id, installed.as_ref().err());
                self.installing.locked().remove(&server.id);
                self.announce_servers();
                outcome = outcome.and(installed.map_err(Problem::from));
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

    pub fn enable_tool(&self, id: &str, tool: &str, enabled: bool) -> Result<(), Problem> {
        let server = self.find_server(id)?;
        let tools = ToolLists(&self.data).get(&server).unwrap_or_default();
        if !tools.iter().any(|known| known.name == tool) && !self.settings.read()?.has_switched_off(id, tool)
        {
            let message =
                format!("The server {id} has no tool {tool:?}. `levpro servers test {id}` shows them all.");
            return Err(ProblemKind::BadRequest.because(message));
        }
        self.change_settings(|settings| settings.switch_tool(id, tool, enabled))?;
        if !tools.is_empty() {
            self.describe(&server, &self.switched_on(&server, tools)?)?;
        }
        self.announce_servers();
        Ok(())
    }

    /// Stops and forgets a server that the user added, with its tokens, its grant and their choices for it.
    pub fn remove_server(&self, id: &str) -> Result<(), Problem> {
        self.catalog()?.remove(id)?;
        self.signing_in.locked().remove(id).inspect(|waiting| waiting.cancel());
        self.core.stop(id);
        self.change_settings(|settings| settings.forget_server(id))?;
        self.announce_servers();
        self.ensure_files()
    }

    pub(crate) fn announce_servers(&self) {
        self.answer(self.servers().map(Event::Servers));
    }

    pub fn server_log(&self, id: &str) -> Result<String, Problem> {
        Ok(ServerLog::new(&self.data, &self.find_server(id)?.id).tail(LOG_LINES))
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

    fn overview(&self, server: &Server, settings: &Settings) -> ServerOverview {
        let (id, fault) = (&server.id, self.core.health.last_fault(&server.id));
        let state = match (server.state, &fault) {
            _ if self.installing.locked().contains(id) => ServerState::Installing,
            _ if settings.preferences.disabled_servers.contains(id) && !server.always_on => {
                ServerState::Disabled
            }
            (levpro_catalog::ServerState::NotInstalled, _) => ServerState::NotInstalled,
            (levpro_catalog::ServerState::Unconfirmed, _) => ServerState::Disabled,
            _ if settings.lacks_agent_for(server) => ServerState::NeedsAgent,
            _ if self.core.is_running(id) => ServerState::Running,
            _ if self.core.is_starting(id) => ServerState::Starting,
            (_, Some(Fault { challenge: Some(_), .. })) => ServerState::NeedsSignIn,
            (_, Some(_)) => ServerState::Failed,
            (_, None) => ServerState::Ready,
        };
        let summary = ToolLists(&self.data).summary(server);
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
            signed_in: Tokens::new(&self.data, id).exist(),
            form: form_of(server),
        }
    }
}
