//! Keeps a few agent processes alive between turns, and makes turns wait for theirs.

use std::sync::{Arc, Mutex};

use chrono::{DateTime, TimeDelta, Utc};
use tokio::sync::watch;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use super::{AgentProcess, KnownAgent};
use crate::store::SessionKey;
use crate::sync::Locked;
use crate::{AgentPreferences, ChatId, Clock};

pub(crate) struct Pool {
    clock: Arc<dyn Clock>,
    state: Mutex<State>,
    released: watch::Sender<()>,
    closing: TaskTracker,
}

#[derive(Default)]
struct State {
    /// Each with whether it is Cursor.
    busy: Vec<(SessionKey, bool)>,
    /// The longest idle first.
    idle: Vec<Idle>,
}

struct Idle {
    key: SessionKey,
    process: AgentProcess,
    _timer: AbortOnDropHandle<()>,
}

/// The right to run one process for a session. When it is dropped, a sound process goes back to the pool.
pub(crate) struct Lease {
    pool: Arc<Pool>,
    key: SessionKey,
    idle_time: TimeDelta,
    pub(crate) process: Option<AgentProcess>,
}

impl Pool {
    pub(crate) fn new(clock: Arc<dyn Clock>) -> Arc<Self> {
        Arc::new(Self {
            clock,
            state: Mutex::default(),
            released: watch::Sender::default(),
            closing: TaskTracker::new(),
        })
    }

    /// Calls `on_waiting` if the session is in use or there is no room for another process.
    pub(crate) async fn lease(
        self: &Arc<Self>,
        key: &SessionKey,
        agent: &KnownAgent,
        limits: &AgentPreferences,
        on_waiting: impl Fn(),
    ) -> Lease {
        let mut released = self.released.subscribe();
        loop {
            if let Some((lease, surplus)) = self.try_lease(key, agent, limits) {
                futures::future::join_all(surplus.into_iter().map(|idle| idle.process.close())).await;
                return lease;
            }
            on_waiting();
            // The sender lives as long as `self`.
            let _ = released.changed().await;
        }
    }

    /// Ends the idle processes of a chat's sessions.
    pub(crate) fn forget_chat(&self, chat: &ChatId) {
        self.dismiss(|idle| idle.key.chat == *chat);
    }

    pub(crate) fn forget_agent(&self, name: &str) {
        self.dismiss(|idle| idle.process.agent.name == name);
    }

    /// The turns must have ended.
    pub(crate) async fn stop_all(&self) {
        self.dismiss(|_| true);
        self.closing.close();
        self.closing.wait().await;
    }

    /// With the idle processes that must make room.
    fn try_lease(
        self: &Arc<Self>,
        key: &SessionKey,
        agent: &KnownAgent,
        limits: &AgentPreferences,
    ) -> Option<(Lease, Vec<Idle>)> {
        let State { busy, idle } = &mut *self.state.locked();
        let most = limits.max_processes.max(1) as usize;
        let clashes =
            |(other, is_cursor): &(SessionKey, bool)| other == key || (*is_cursor && agent.is_cursor());
        if busy.len() >= most || busy.iter().any(clashes) {
            return None;
        }
        busy.push((key.clone(), agent.is_cursor()));
        let mut process = idle.extract_if(.., |idle| idle.key == *key).next().map(|idle| idle.process);
        process
            .take_if(|process| !process.is_reusable() || process.agent.fingerprint() != agent.fingerprint());
        let surplus = idle.drain(..(busy.len() + idle.len()).saturating_sub(most)).collect();
        let idle_time = TimeDelta::minutes(limits.idle_minutes.into());
        Some((Lease { pool: self.clone(), key: key.clone(), idle_time, process }, surplus))
    }

    fn keep(self: &Arc<Self>, key: SessionKey, process: AgentProcess, until: DateTime<Utc>) -> Idle {
        let (pool, expiring, expiry) = (Arc::downgrade(self), key.clone(), self.clock.sleep_until(until));
        let timer = tokio::spawn(async move {
            expiry.await;
            pool.upgrade().inspect(|pool| pool.dismiss(|idle| idle.key == expiring));
        });
        Idle { key, process, _timer: AbortOnDropHandle::new(timer) }
    }

    fn dismiss(&self, is_unwanted: impl Fn(&Idle) -> bool) {
        for idle in self.state.locked().idle.extract_if(.., |idle| is_unwanted(idle)) {
            self.closing.spawn(idle.process.close());
        }
    }
}

impl Lease {
    /// Ends the process, so that another can take its place.
    pub(crate) async fn vacate(&mut self) {
        if let Some(process) = self.process.take() {
            process.close().await;
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut state = self.pool.state.locked();
        state.busy.retain(|(key, _)| *key != self.key);
        if let Some(process) = self.process.take_if(AgentProcess::is_reusable) {
            state.idle.push(self.pool.keep(
                self.key.clone(),
                process,
                self.pool.clock.now() + self.idle_time,
            ));
        }
        self.pool.released.send_replace(());
    }
}
