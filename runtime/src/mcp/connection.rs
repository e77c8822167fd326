//! One running MCP server.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use levpro_catalog::{ServerEntry, is_built_in};
use rmcp::model::SubscriptionFilter;
use rmcp::service::ClientCacheConfig;
use rmcp::{Peer, RoleClient, ServiceError};
use tokio::time::timeout;
use tokio_util::task::task_tracker::TaskTrackerToken;

use super::notifications::Notifications;
use super::transport::{Connector, Link};
use super::{ConnectionError, Inventory};
use crate::Clock;
use crate::process_log::ServerLog;
use crate::sync::Locked;

/// Long enough for `npx` to download a server.
const START_TIMEOUT: TimeDelta = TimeDelta::seconds(60);
/// Not every server tells of changes.
const INVENTORY_LIFETIME: TimeDelta = TimeDelta::minutes(10);
const LISTEN_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) struct Connection {
    id: String,
    pub(super) peer: Peer<RoleClient>,
    pub(super) notifications: Arc<Notifications>,
    pub(super) clock: Arc<dyn Clock>,
    /// The entry's own, which lengthens our waits.
    pub(super) timeout: TimeDelta,
    pub(super) started_at: DateTime<Utc>,
    inventory: Mutex<(Arc<Inventory>, DateTime<Utc>)>,
    /// Why the host gave the server up.
    given_up: Mutex<Option<ConnectionError>>,
    /// Missing only while the connection is dropped.
    link: Option<Link>,
    /// The host waits for this when it closes, since a request under way may be the last to let go.
    closing: TaskTrackerToken,
}

fn timeout_of(entry: &ServerEntry) -> TimeDelta {
    TimeDelta::seconds(entry.timeout_seconds.unwrap_or(0).into())
}

impl Connection {
    pub(super) async fn start(
        connector: &Connector,
        id: &str,
        entry: &ServerEntry,
    ) -> Result<Self, ConnectionError> {
        let log = ServerLog::new(&connector.data, id);
        let patience = START_TIMEOUT.max(timeout_of(entry));
        let started = tokio::select! {
            started = Self::open(connector, id, entry, &log) => started,
            () = connector.clock.sleep_until(connector.clock.now() + patience) => {
                Err(ConnectionError::new(format!("It gave no answer in {} s.", patience.num_seconds())))
            }
        };
        match started {
            Ok(connection) => Ok(connection),
            Err(fault) => {
                log.drained().await;
                Err(explain(fault, id, "did not start", &log))
            }
        }
    }

    async fn open(
        connector: &Connector,
        id: &str,
        entry: &ServerEntry,
        log: &ServerLog,
    ) -> Result<Self, ConnectionError> {
        let link = connector.connect(id, entry, log).await?;
        let (peer, notifications) = (link.service.peer().clone(), link.service.service().0.clone());
        // The inventory is the cache, and a resource is read when the user wants it as it is now.
        peer.set_response_cache_config(ClientCacheConfig::disabled()).await;
        listen(&peer, SubscriptionFilter::builder().tools_list_changed().prompts_list_changed().build())
            .await;
        let inventory = Inventory::list(&peer).await;
        let inventory = inventory
            .map_err(|error| ConnectionError::from(error).without_secrets(&notifications.secrets))?;
        let started_at = connector.clock.now();
        Ok(Self {
            id: id.to_owned(),
            clock: connector.clock.clone(),
            inventory: Mutex::new((Arc::new(inventory), started_at)),
            given_up: Mutex::default(),
            link: Some(link),
            closing: connector.closing.token(),
            timeout: timeout_of(entry),
            started_at,
            peer,
            notifications,
        })
    }

    pub(crate) fn id(&self) -> &str {
        &self.id
    }

    pub(super) fn is_ours(&self) -> bool {
        is_built_in(&self.id)
    }

    pub(crate) fn is_alive(&self) -> bool {
        !self.notifications.has_ended.load(Ordering::Relaxed) && !self.peer.is_transport_closed()
    }

    /// What the server offers, listed again if it has changed.
    pub(crate) async fn inventory(&self) -> Result<Arc<Inventory>, ConnectionError> {
        let (known, listed_at) = self.inventory.locked().clone();
        let is_old = !self.is_ours() && self.clock.now() - listed_at > INVENTORY_LIFETIME;
        if !self.notifications.lists_changed.swap(false, Ordering::Relaxed) && !is_old {
            return Ok(known);
        }
        let listed = Arc::new(
            self.in_time(Inventory::list(&self.peer)).await.inspect_err(|_| self.invalidate_lists())?,
        );
        *self.inventory.locked() = (listed.clone(), self.clock.now());
        Ok(listed)
    }

    pub(crate) fn invalidate_lists(&self) {
        self.notifications.lists_changed.store(true, Ordering::Relaxed);
    }

    /// For requests that any server should answer at once.
    pub(super) async fn in_time<T>(
        &self,
        request: impl Future<Output = Result<T, ServiceError>>,
    ) -> Result<T, ConnectionError> {
        let outcome = tokio::select! {
            outcome = request => outcome,
            () = self.clock.sleep_until(self.clock.now() + START_TIMEOUT) => {
                Err(ServiceError::Timeout { timeout: START_TIMEOUT.to_std().unwrap_or_default() })
            }
        };
        match outcome {
            Ok(answer) => Ok(answer),
            Err(error) => Err(self.fail(error).await),
        }
    }

    /// Gives the server up if it hangs or is gone, so that its next use starts it anew.
    pub(super) async fn fail(&self, error: ServiceError) -> ConnectionError {
        let (fault, is_fatal) = match error {
            ServiceError::Timeout { timeout } => {
                (ConnectionError::new(format!("It gave no answer in {} s.", timeout.as_secs())), true)
            }
            ServiceError::TransportClosed | ServiceError::TransportSend(_) => {
                self.notifications.log.drained().await;
                (error.into(), true)
            }
            other => (other.into(), false),
        };
        let fault = explain(
            fault.without_secrets(&self.notifications.secrets),
            &self.id,
            "failed",
            &self.notifications.log,
        );
        if is_fatal {
            *self.given_up.locked() = Some(fault.clone());
            self.notifications.end();
        }
        fault
    }

    /// Why it is no longer alive.
    pub(super) fn last_fault(&self) -> ConnectionError {
        let by_itself = || {
            explain(ConnectionError::new("It ended by itself."), &self.id, "failed", &self.notifications.log)
        };
        self.given_up.locked().clone().unwrap_or_else(by_itself)
    }
}

impl Drop for Connection {
    /// Most of our own servers keep nothing in memory, and are killed. The rest get time to clear up.
    fn drop(&mut self) {
        let grace = match self.id.as_str() {
            // It gives its jobs two seconds, and then deletes their folders.
            "code" => Duration::from_secs(4),
            _ if self.is_ours() => return,
            _ => Duration::from_secs(1),
        };
        if let Some(link) = self.link.take()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            self.closing.task_tracker().spawn_on(link.close(grace), &runtime);
        }
    }
}

fn explain(fault: ConnectionError, id: &str, event: &str, log: &ServerLog) -> ConnectionError {
    if fault.challenge.is_some() {
        let remedy =
            format!("Choose Sign in among the servers' settings, or run `levpro servers login {id}`.");
        return fault.reworded(|_| format!("The server {id} wants you to sign in. {remedy}"));
    }
    let last_words = log.recent();
    fault.reworded(|cause| {
        if last_words.is_empty() {
            format!("The server {id} {event}. {cause}")
        } else {
            format!("The server {id} {event}. {cause} Its log ends:\n{last_words}")
        }
    })
}

/// From 2026-07-28 on, a server tells of changes only to those who ask. `Notifications` takes them.
pub(super) async fn listen(peer: &Peer<RoleClient>, wanted: SubscriptionFilter) {
    let Some(server) = peer.peer_info().filter(|server| !server.protocol_version.has_initialize()) else {
        return;
    };
    let wanted = wanted.supported_by(&server.capabilities);
    if wanted != SubscriptionFilter::new()
        && let Ok(Ok(mut subscription)) = timeout(LISTEN_TIMEOUT, peer.listen(wanted)).await
    {
        tokio::spawn(async move { while let Ok(Some(_)) = subscription.next().await {} });
    }
}
