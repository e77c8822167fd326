//! The core: the pool of running servers, and the rules for restarting it.
//!
//! A restart makes the running servers match mcp.json. It happens only after a real change, at most once
//! in [`RESTART_INTERVAL`], and never during a turn. Servers are pooled by their whole entry, so a turn
//! that may not restart starts what it lacks beside the others, and never gets another workspace's server.
//! A `code` server with a running job stays up until that ends.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use levpro_catalog::{DataFolder, ServerEntry};
use tokio::sync::Notify;

use super::code_activity::CodeServers;
use super::health::Health;
use super::{Connection, ConnectionError, Connector};
use crate::code::CODE;
use crate::events::Events;
use crate::sync::Locked;
use crate::{Clock, Event};

/// Longer than any server is given to clear up. One that answers no request must not keep the host open.
const STOP_TIMEOUT: Duration = Duration::from_secs(6);
const RESTART_INTERVAL: TimeDelta = TimeDelta::seconds(15);
const SETTLING_TIME: Duration = Duration::from_millis(100);

/// Entries by server id, as in mcp.json.
pub(crate) type Entries = BTreeMap<String, ServerEntry>;

pub(crate) struct ServerPool {
    pub(crate) connector: Connector,
    pub(crate) health: Health,
    pub(crate) code: Arc<CodeServers>,
    clock: Arc<dyn Clock>,
    events: Events,
    state: Mutex<State>,
    /// Wakes [`ServerPool::restart_when_permitted`].
    changed: Arc<Notify>,
}

#[derive(Default)]
struct State {
    wanted: Entries,
    running: HashMap<(String, ServerEntry), Arc<Connection>>,
    /// `wanted` changed since the last restart.
    outdated: bool,
    /// How many turns are running.
    turns: usize,
    last_restart: Option<DateTime<Utc>>,
    /// Held while a server starts, so that two callers do not start it twice.
    starting: HashMap<String, Arc<tokio::sync::Mutex<()>>>,
    /// The folders that the running servers opened.
    roots: HashMap<PathBuf, same_file::Handle>,
}

/// Holds restarts back until it is dropped.
pub(crate) struct TurnGuard<'a>(&'a ServerPool);

impl ServerPool {
    pub(crate) fn new(
        data: DataFolder,
        environment: BTreeMap<String, String>,
        clock: Arc<dyn Clock>,
        events: Events,
    ) -> Self {
        let (health, connector) =
            (Health::new(data.clone()), Connector::new(data, environment, clock.clone()));
        let changed = Arc::new(Notify::new());
        let code = CodeServers::new(events.clone(), changed.clone());
        Self { connector, health, code, clock, events, state: Mutex::default(), changed }
    }

    /// Takes the servers that were written to mcp.json.
    pub(crate) fn want(&self, servers: Entries) {
        self.state.locked().want(servers);
        self.changed.notify_one();
    }

    /// Restarts first if the rules permit it now, and never waits for them.
    pub(crate) fn begin_turn(&self, servers: Entries) -> TurnGuard<'_> {
        let mut state = self.state.locked();
        state.want(servers);
        self.restart_if_permitted(&mut state);
        state.turns += 1;
        TurnGuard(self)
    }

    /// The running server with exactly this entry, started if there is none.
    pub(crate) async fn connect(
        &self,
        id: &str,
        entry: &ServerEntry,
    ) -> Result<Arc<Connection>, ConnectionError> {
        self.find_or_start(id, entry, true).await
    }

    /// The same, but one that had to be started stops when it is dropped. For uses outside a turn.
    pub(crate) async fn borrow(
        &self,
        id: &str,
        entry: &ServerEntry,
    ) -> Result<Arc<Connection>, ConnectionError> {
        self.find_or_start(id, entry, false).await
    }

    async fn find_or_start(
        &self,
        id: &str,
        entry: &ServerEntry,
        is_pooled: bool,
    ) -> Result<Arc<Connection>, ConnectionError> {
        let key = (id.to_owned(), entry.clone());
        let starting = self.state.locked().starting.entry(id.to_owned()).or_default().clone();
        let _starting = starting.lock().await;
        self.reap_exited();
        if let Some(running) = self.state.locked().running.get(&key) {
            return Ok(running.clone());
        }
        // New settings wait for its jobs: a second server for the project would know nothing of them.
        if let Some(busy) = self
            .busy(id, entry)
            .filter(|busy| self.state.locked().running.values().any(|running| Arc::ptr_eq(running, busy)))
        {
            return Ok(busy);
        }
        self.health.may_start(id, entry, self.clock.now())?;
        tracing::info!("starting the server {id}");
        self.connector.changed.notify_one();
        let started = Box::pin(Connection::start(&self.connector, id, entry)).await.map(Arc::new);
        self.connector.changed.notify_one();
        let started = started
            .inspect_err(|fault| self.health.failed(id, entry, fault.clone(), None, self.clock.now()))?;
        self.health.note(id, None);
        if is_pooled {
            if let Some(project) = code_project(id, entry) {
                self.state.locked().running.retain(|(id, entry), _| code_project(id, entry) != Some(project));
                self.code.follow(project, &started).await;
            }
            self.state.locked().running.insert(key, started.clone());
            // It may have ceased to be wanted while it started.
            self.changed.notify_one();
        }
        Ok(started)
    }

    /// Returns when a server has begun to start, has started, or has ended.
    pub(crate) async fn next_change(&self) {
        self.connector.changed.notified().await;
        // Lets a burst of changes, and the last words of a server, arrive.
        tokio::time::sleep(SETTLING_TIME).await;
        self.reap_exited();
    }

    pub(crate) fn reap_exited(&self) {
        let dead: Vec<_> = self.state.locked().running.extract_if(|_, running| !running.is_alive()).collect();
        let now = self.clock.now();
        for ((id, entry), connection) in dead {
            self.health.failed(&id, &entry, connection.last_fault(), Some(now - connection.started_at), now);
        }
    }

    /// Runs for as long as the host does.
    pub(crate) async fn restart_when_permitted(&self) {
        loop {
            let (missing, due) = {
                let mut state = self.state.locked();
                (self.restart_if_permitted(&mut state), self.restart_due(&state, self.clock.now()))
            };
            let starts = missing.iter().map(|(id, entry)| self.connect(id, entry));
            for fault in futures::future::join_all(starts).await.into_iter().filter_map(Result::err) {
                tracing::warn!("{}", fault.message);
            }
            match due {
                Some(due) => tokio::select! {
                    () = self.clock.sleep_until(due) => {}
                    () = self.changed.notified() => {}
                },
                None => self.changed.notified().await,
            }
        }
    }

    /// Stops the servers of a workspace that is going away. Their folder handles would be stale.
    pub(crate) fn release(&self, workspace: &Path) {
        let mut state = self.state.locked();
        state.running.retain(|(_, entry), _| !works_in(entry, workspace));
        state.wanted.retain(|_, entry| !works_in(entry, workspace));
        state.roots.remove(workspace);
    }

    /// Stops the servers that still hold an earlier folder of this name, since deleted or moved.
    pub(crate) fn release_if_replaced(&self, workspace: &Path) {
        let Ok(folder) = same_file::Handle::from_path(workspace) else { return };
        let State { roots, running, .. } = &mut *self.state.locked();
        if roots.get(workspace).is_some_and(|known| *known != folder) {
            running.retain(|(_, entry), _| !works_in(entry, workspace));
        }
        roots.retain(|root, _| running.keys().any(|(_, entry)| works_in(entry, root)));
        roots.insert(workspace.to_owned(), folder);
    }

    /// For a server that was removed, or whose sign-in changed. A call that is running goes on to its end.
    pub(crate) fn stop(&self, id: &str) {
        self.state.locked().running.retain(|(running, _), _| running != id);
        self.health.reset_backoff(id);
    }

    pub(crate) async fn stop_all(&self) {
        self.reap_exited();
        self.state.locked().running.clear();
        self.connector.closing.close();
        let _ = tokio::time::timeout(STOP_TIMEOUT, self.connector.closing.wait()).await;
    }

    pub(crate) fn is_starting(&self, id: &str) -> bool {
        self.state.locked().starting.get(id).is_some_and(|starting| starting.try_lock().is_err())
    }

    pub(crate) fn is_running(&self, id: &str) -> bool {
        self.state.locked().running.values().any(|running| running.id() == id && running.is_alive())
    }

    /// Stops what is no longer wanted, and returns what has yet to be started.
    fn restart_if_permitted(&self, state: &mut State) -> Entries {
        let now = self.clock.now();
        if self.restart_due(state, now).is_none_or(|due| due > now) {
            return Entries::new();
        }
        let State { wanted, running, .. } = state;
        let retired = running.extract_if(|(id, entry), _| self.is_unwanted(wanted, id, entry));
        let mut stopped: Vec<String> = retired.map(|((id, _), _)| id).collect();
        stopped.sort();
        let missing = state.missing();
        let started: Vec<String> = missing.keys().cloned().collect();
        (state.outdated, state.last_restart) = (false, Some(now));
        tracing::info!("core restarted: stopped {stopped:?}, starting {started:?}");
        self.events.emit(Event::CoreRestarted { stopped, started });
        missing
    }

    /// When the next restart may happen, if one is needed and no turn stands in its way.
    fn restart_due(&self, state: &State, now: DateTime<Utc>) -> Option<DateTime<Utc>> {
        let has_unwanted = state.running.keys().any(|(id, entry)| self.is_unwanted(&state.wanted, id, entry));
        let is_needed = has_unwanted || (state.outdated && !state.missing().is_empty());
        // A clock that was set back must not hold restarts up for hours.
        let last_restart = state.last_restart.filter(|&last| last <= now);
        (is_needed && state.turns == 0).then(|| last_restart.map_or(now, |last| last + RESTART_INTERVAL))
    }

    fn is_unwanted(&self, wanted: &Entries, id: &str, entry: &ServerEntry) -> bool {
        wanted.get(id) != Some(entry) && self.busy(id, entry).is_none()
    }

    /// The server that runs a job in the same project as this one would.
    fn busy(&self, id: &str, entry: &ServerEntry) -> Option<Arc<Connection>> {
        self.code.busy(code_project(id, entry)?)
    }
}

fn code_project<'a>(id: &str, entry: &'a ServerEntry) -> Option<&'a Path> {
    if id == CODE { entry.workspace.as_deref() } else { None }
}

fn works_in(entry: &ServerEntry, workspace: &Path) -> bool {
    entry.workspace.as_deref() == Some(workspace)
}

impl State {
    fn want(&mut self, servers: Entries) {
        // With nothing running there is nothing to restart: the next turn starts what it needs.
        self.outdated = (self.outdated || self.wanted != servers) && !self.running.is_empty();
        self.wanted = servers;
    }

    fn missing(&self) -> Entries {
        self.wanted.clone().into_iter().filter(|key| !self.running.contains_key(key)).collect()
    }
}

impl Drop for TurnGuard<'_> {
    fn drop(&mut self) {
        self.0.state.locked().turns -= 1;
        self.0.changed.notify_one();
    }
}
