//! The state that all commands share. Each submodule adds the commands of one subject.

mod adding;
mod agents;
mod approvals;
mod chats;
mod code;
mod dispatch;
mod files;
mod models;
mod projects;
mod reach;
mod servers;
mod sharing;
mod trials;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::env;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use levpro_catalog::DataFolder;
use levpro_catalog::import::Found;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub(crate) use files::Selection;
pub(crate) use sharing::Sharing;

use self::approvals::Waiting;
use crate::acp::{KnownAgent, Pool};
use crate::clock::SystemClock;
use crate::mcp::Core;
use crate::model::ModelSlot;
use crate::settings::{Settings, SettingsFile};
use crate::store::Store;
use crate::turn::LiveTurns;
use crate::{CallId, Clock, Event, EventSink, Problem, SettingsOverview};

#[derive(Clone)]
pub struct Options {
    pub data_folder: DataFolder,
    /// The `levpro` executable, which is also the inference worker and the bundled servers.
    pub executable: PathBuf,
    /// Whether a [`crate::Runtime`] installs the catalog's missing packages when it starts.
    pub install_packages: bool,
    pub clock: Arc<dyn Clock>,
    /// The user's home, which is searched for other apps' models and is opened only once confirmed.
    pub home: Option<PathBuf>,
    /// Laid over this process's environment for the servers and agents that it starts.
    pub server_environment: BTreeMap<String, String>,
}

impl Options {
    pub fn new(data_folder: DataFolder, executable: PathBuf) -> Self {
        Self {
            data_folder,
            executable,
            install_packages: false,
            clock: Arc::new(SystemClock),
            home: dirs::home_dir(),
            server_environment: BTreeMap::new(),
        }
    }
}

pub struct Host {
    pub(crate) data: DataFolder,
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) store: Store,
    pub(crate) settings: SettingsFile,
    pub(crate) core: Core,
    pub(crate) agent_pool: Arc<Pool>,
    pub(crate) live_turns: LiveTurns,
    /// Held by the running turn: the machine has one model, and mcp.json describes one turn.
    pub(crate) turn_queue: tokio::sync::Mutex<()>,
    pub(crate) warming: Mutex<CancellationToken>,
    pub(crate) tasks: TaskTracker,
    pub(crate) closing: CancellationToken,
    executable: PathBuf,
    home: Option<PathBuf>,
    /// How many agents stand between this host and the user.
    depth: u32,
    installs_packages: bool,
    events: EventSink,
    loaded_model: ModelSlot,
    /// What this process last wrote to mcp.json.
    selection: Mutex<Selection>,
    questions: Mutex<HashMap<CallId, Waiting>>,
    /// The servers of the latest import preview, by key.
    importable: Mutex<HashMap<String, Found>>,
    signing_in: Mutex<HashMap<String, CancellationToken>>,
    pulling: Mutex<CancellationToken>,
    installing: Mutex<BTreeSet<String>>,
    /// The projects in which the user has said no.
    language_servers_denied: Mutex<BTreeSet<PathBuf>>,
}

impl Host {
    /// Must be called inside a Tokio runtime. `on_event` must not block, nor call the host.
    pub fn open(
        options: Options,
        on_event: impl Fn(Event) + Send + Sync + 'static,
    ) -> Result<Arc<Self>, Problem> {
        let Options { data_folder: data, executable, clock, home, server_environment, install_packages } =
            options;
        let depth =
            server_environment.get(agents::DEPTH_VARIABLE).cloned().or(env::var(agents::DEPTH_VARIABLE).ok());
        let events: EventSink = Arc::new(on_event);
        let (store, salvaged) = Store::open(&data)?;
        if let Some(notice) = salvaged {
            events(Event::Notice(notice));
        }
        let host = Arc::new(Self {
            store,
            settings: SettingsFile { data: data.clone(), events: events.clone() },
            core: Core::new(data.clone(), server_environment, clock.clone(), events.clone()),
            agent_pool: Pool::new(clock.clone()),
            depth: depth.and_then(|depth| depth.trim().parse().ok()).unwrap_or(0),
            live_turns: LiveTurns::default(),
            turn_queue: tokio::sync::Mutex::default(),
            warming: Mutex::default(),
            tasks: TaskTracker::new(),
            closing: CancellationToken::new(),
            loaded_model: ModelSlot::new(data.clone(), executable.clone(), events.clone()),
            selection: Mutex::new(Selection::recorded(&data)),
            questions: Mutex::default(),
            importable: Mutex::default(),
            signing_in: Mutex::default(),
            pulling: Mutex::default(),
            installing: Mutex::default(),
            language_servers_denied: Mutex::default(),
            data,
            clock,
            executable,
            home,
            installs_packages: install_packages,
            events,
        });
        host.ensure_files()?;
        host.spawn(async |host| {
            host.core.restart_when_permitted().await;
            Ok(())
        });
        host.spawn(async |host| {
            loop {
                host.core.next_change().await;
                host.announce_servers();
            }
        });
        Ok(host)
    }

    /// Ends and saves the running turns, and stops every child process.
    pub async fn close(&self) {
        self.closing.cancel();
        self.tasks.close();
        self.tasks.wait().await;
        tokio::join!(self.core.stop_all(), self.agent_pool.stop_all());
        self.loaded_model.unload().await;
    }

    pub fn data_folder(&self) -> &DataFolder {
        &self.data
    }

    pub fn settings_overview(&self) -> Result<SettingsOverview, Problem> {
        let (settings, catalog) = (self.settings.read()?, self.catalog()?);
        let servers = catalog.servers().iter().filter(|server| settings.has_granted(server));
        let agents = KnownAgent::all(&settings.added_agents)
            .into_iter()
            .filter(|agent| settings.has_granted_agent(agent));
        Ok(SettingsOverview {
            model: self.model_choice(&settings, None).ok(),
            has_context7_key: settings.context7_key().is_some(),
            grants: servers.map(|server| server.id.clone()).chain(agents.map(|agent| agent.name)).collect(),
            data_folder: self.data.root().to_owned(),
            logs_folder: self.data.logs(),
            preferences: settings.preferences,
        })
    }

    /// Sends every state that a front end shows.
    pub(crate) fn announce(&self) {
        self.answer(self.settings_overview().map(Event::Settings));
        self.announce_library();
        self.announce_servers();
        self.announce_models();
        self.core.code.announce();
    }

    pub(crate) fn emit(&self, event: Event) {
        (self.events)(event);
    }

    /// Tells the front end of a failure. True if there was none.
    pub(crate) fn report(&self, outcome: Result<(), Problem>) -> bool {
        outcome.map_err(|problem| self.emit(Event::Failed(problem))).is_ok()
    }

    fn answer(&self, outcome: Result<Event, Problem>) {
        self.emit(outcome.unwrap_or_else(Event::Failed));
    }

    fn change_settings(&self, change: impl FnOnce(&mut Settings)) -> Result<(), Problem> {
        self.settings.update(change)?;
        self.emit(Event::Settings(self.settings_overview()?));
        Ok(())
    }

    fn answer_later<F>(self: &Arc<Self>, work: impl FnOnce(Arc<Self>) -> F)
    where
        F: Future<Output = Event> + Send + 'static,
    {
        let answer = work(self.clone());
        self.spawn(async |host| {
            host.emit(answer.await);
            Ok(())
        });
    }

    /// Runs beside later commands, until it ends or the host closes.
    fn spawn<F>(self: &Arc<Self>, work: impl FnOnce(Arc<Self>) -> F)
    where
        F: Future<Output = Result<(), Problem>> + Send + 'static,
    {
        let (host, work) = (self.clone(), work(self.clone()));
        self.tasks.spawn(async move {
            host.closing.run_until_cancelled(work).await.map(|outcome| host.report(outcome))
        });
    }
}
