//! Builds the owners, hands them commands, and puts together the states that draw on several of them.

mod dispatch;

use std::sync::{Arc, Mutex, Weak};

use levpro_catalog::{DataFolder, Server};

use crate::acp::KnownAgent;
use crate::agents::Agents;
use crate::approvals::Approvals;
use crate::chats::Chats;
use crate::environment::{Environment, Options};
use crate::events::{Events, Subscription, Topic};
use crate::model::Models;
use crate::projects::Projects;
use crate::serve::LocalApi;
use crate::servers::Servers;
use crate::storage::Storage;
use crate::store::Store;
use crate::turn::TurnRunner;
use crate::{Error, Event, ModelChoice, RoutedServers, ServerKey, SettingsOverview};

pub struct Host {
    servers: Arc<Servers>,
    models: Arc<Models>,
    local_api: LocalApi,
    agents: Arc<Agents>,
    approvals: Arc<Approvals>,
    chats: Arc<Chats>,
    projects: Arc<Projects>,
    storage: Storage,
    turns: Arc<TurnRunner>,
    env: Environment,
}

impl Host {
    /// Must be called inside a Tokio runtime. `first` hears also of what happens on opening.
    pub fn open(options: Options, first: &Subscription) -> Result<Arc<Self>, Error> {
        let (store, salvaged) = Store::open(&options.data_folder)?;
        if let Some(notice) = salvaged {
            first.send(Event::Notice(notice));
        }
        let host = Arc::new_cyclic(|host: &Weak<Self>| {
            let host = host.clone();
            let events = Events::new(move |topic| {
                if let Some(host) = host.upgrade() {
                    host.announce(topic);
                }
            });
            Self::assemble(Environment::new(&options, events), &options, Arc::new(store))
        });
        host.subscribe(first);
        host.servers.ensure_files()?;
        host.servers.supervise();
        Ok(host)
    }

    /// Each owner is given only those that were built before it.
    fn assemble(env: Environment, options: &Options, store: Arc<Store>) -> Self {
        let servers = Arc::new(Servers::new(env.clone(), options));
        let models = Arc::new(Models::new(env.clone()));
        let local_api = LocalApi::new(env.clone(), models.clone());
        let agents = Arc::new(Agents::new(env.clone(), options, servers.clone()));
        let approvals = Arc::new(Approvals::new(env.clone(), servers.clone(), agents.clone()));
        let chats =
            Arc::new(Chats::new(env.clone(), store.clone(), servers.clone(), models.clone(), agents.clone()));
        let projects = Arc::new(Projects::new(env.clone(), store.clone(), servers.clone(), chats.clone()));
        let storage = Storage {
            env: env.clone(),
            store: store.clone(),
            servers: servers.clone(),
            models: models.clone(),
            chats: chats.clone(),
        };
        let turns = Arc::new(TurnRunner {
            env: env.clone(),
            store,
            servers: servers.clone(),
            models: models.clone(),
            agents: agents.clone(),
            approvals: approvals.clone(),
            chats: chats.clone(),
            projects: projects.clone(),
            warming: Mutex::default(),
            attaching: Mutex::default(),
        });
        Self { servers, models, local_api, agents, approvals, chats, projects, storage, turns, env }
    }

    pub fn subscribe(&self, subscription: &Subscription) {
        self.env.events.subscribe(subscription);
    }

    /// Ends and saves the running turns, and stops every child process.
    pub async fn close(&self) {
        self.env.closing.cancel();
        self.env.tasks.close();
        self.env.tasks.wait().await;
        tokio::join!(self.servers.stop_all(), self.agents.stop_all());
        self.models.unload().await;
    }

    pub fn data_folder(&self) -> &DataFolder {
        &self.env.data
    }

    pub(crate) fn install_packages_unasked(&self) {
        self.servers.start_install();
    }

    pub(crate) async fn resume_serving(&self) {
        self.env.events.report(self.local_api.resume().await);
    }

    async fn route(&self, task: &str, model: Option<&ModelChoice>) -> Result<RoutedServers, Error> {
        let (settings, catalog) = (self.env.settings.read()?, self.servers.catalog());
        let model = self.models.get(&settings, model).await?;
        let model = self.models.lease(&model).await?;
        let route = self.servers.router(&catalog, &settings).route(&model, None, task, &|_, _| {}).await?;
        Ok(RoutedServers { servers: route.servers, cached: route.cached, ms: route.ms })
    }

    fn settings_overview(&self) -> Result<SettingsOverview, Error> {
        let (settings, catalog) = (self.env.settings.read()?, self.servers.catalog());
        let servers = catalog.servers().iter().filter(|server| settings.has_granted(server));
        let agents = KnownAgent::all(&settings.added_agents)
            .into_iter()
            .filter(|agent| settings.has_granted_agent(agent));
        let keyed = catalog.servers().iter().filter(|server| server.key.is_some());
        let key = |server: &Server| ServerKey {
            server: server.id.clone(),
            name: server.name.clone(),
            is_set: settings.key_of(server).is_some(),
        };
        Ok(SettingsOverview {
            model: self.models.choice(&settings, None).ok(),
            keys: keyed.map(key).collect(),
            grants: servers.map(|server| server.id.clone()).chain(agents.map(|agent| agent.name)).collect(),
            project_commands: settings.code.allowed_commands(),
            added: settings.added_models(),
            serve_port: settings.serve.port,
            data_folder: self.env.data.root().to_owned(),
            logs_folder: self.env.data.logs(),
            preferences: settings.preferences,
        })
    }

    /// Sends every state that a front end shows.
    pub(crate) fn announce_all(&self) {
        for topic in [Topic::Settings, Topic::Library, Topic::Servers, Topic::Models] {
            self.announce(topic);
        }
        self.servers.announce_code_activity();
    }

    fn emit(&self, event: Event) {
        self.env.events.emit(event);
    }

    fn announce(&self, topic: Topic) {
        let state = match topic {
            Topic::Settings => self.settings_overview().map(Event::Settings),
            Topic::Library => self.library(),
            Topic::Servers => self.servers.overviews().map(Event::Servers),
            Topic::Models => Ok(Event::Models(self.models.overview())),
        };
        self.emit(state.unwrap_or_else(Event::Failed));
    }

    fn library(&self) -> Result<Event, Error> {
        Ok(Event::Library { projects: self.projects.list()?, chats: self.chats.list()? })
    }
}
