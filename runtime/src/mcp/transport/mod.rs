//! Reaches a server, over whichever transport and in whichever generation of the protocol it speaks.

mod http;
mod login_shell;
mod sse;
mod stdio;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use levpro_catalog::{DataFolder, Environment, ServerEntry, is_built_in};
use levpro_workspace::process::BoundChild;
use rmcp::RoleClient;
use rmcp::model::ProtocolVersion;
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::Transport;
use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, OnceCell};
use tokio_util::task::TaskTracker;

pub(super) use self::http::has_own_key;
pub(crate) use self::stdio::Inherit;

use super::ConnectionError;
use super::notifications::{Client, Notifications, Tapped};
use crate::Clock;
use crate::digest::digest;
use crate::process_log::ServerLog;

const MAX_MESSAGE_BYTES: usize = 64 << 20;

pub(crate) struct Connector {
    pub(super) data: DataFolder,
    pub(super) clock: Arc<dyn Clock>,
    /// Wakes the host when a server begins to start, has started, or has ended.
    pub(super) changed: Arc<Notify>,
    /// The servers that are being given their moment to end.
    pub(super) closing: TaskTracker,
    /// Laid over this process's environment.
    overlay: Environment,
    login_environment: OnceCell<Environment>,
    http: OnceCell<reqwest::Client>,
}

pub(super) struct Link {
    pub(super) service: RunningService<RoleClient, Client>,
    process: Option<BoundChild>,
}

/// A way to begin.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Handshake {
    /// Up to 2025-11-25.
    Initialize,
    /// From 2026-07-28 on.
    Discover,
    /// `initialize`, over the transport of 2024-11-05.
    Sse,
}

/// An entry as it is started, with what all tries to reach it share.
struct Target<'a> {
    id: &'a str,
    entry: ServerEntry,
    secrets: Vec<String>,
    log: &'a ServerLog,
    /// Where the handshake that worked is remembered.
    memo: PathBuf,
}

impl Connector {
    pub(crate) fn new(data: DataFolder, overlay: Environment, clock: Arc<dyn Clock>) -> Self {
        Self {
            data,
            clock,
            overlay,
            changed: Arc::default(),
            closing: TaskTracker::new(),
            login_environment: OnceCell::new(),
            http: OnceCell::new(),
        }
    }

    pub(super) async fn connect(
        &self,
        id: &str,
        entry: &ServerEntry,
        log: &ServerLog,
    ) -> Result<Link, ConnectionError> {
        let memo = self.data.cache().join("greetings").join(digest([id, &entry.target()]));
        let (entry, secrets) = if is_built_in(id) {
            (entry.clone(), entry.secrets())
        } else {
            self.complete(entry, Inherit::AllButKeys).await?
        };
        let target = Target { id, entry, secrets, log, memo };
        let link = match &target.entry.url {
            Some(url) if target.entry.command.is_none() => self.connect_http(&target, url).await,
            _ => self.connect_stdio(&target).await,
        };
        link.map_err(|fault| fault.without_secrets(&target.secrets))
    }

    /// `usual`, led by the handshake that worked last time.
    fn handshakes(&self, target: &Target, usual: &[Handshake]) -> Vec<Handshake> {
        let known = std::fs::read(&target.memo).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let mut handshakes = usual.to_vec();
        handshakes.sort_by_key(|handshake| Some(*handshake) != known);
        handshakes
    }

    async fn greet(
        &self,
        target: &Target<'_>,
        handshake: Handshake,
        transport: impl Transport<RoleClient> + 'static,
    ) -> Result<Link, Box<ClientInitializeError>> {
        let lifecycle = match handshake {
            Handshake::Initialize | Handshake::Sse => ClientLifecycleMode::Initialize,
            Handshake::Discover => ClientLifecycleMode::Auto {
                preferred_versions: vec![ProtocolVersion::LATEST],
                legacy_version: None,
            },
        };
        let notifications =
            Notifications::new(target.log.clone(), target.secrets.clone(), self.changed.clone());
        let service = Box::pin(
            Client(notifications.clone()).serve_with_lifecycle(Tapped(transport, notifications), lifecycle),
        )
        .await?;

        let fell_back = service.peer_info().is_some_and(|server| server.protocol_version.has_initialize());
        let worked =
            if handshake == Handshake::Discover && fell_back { Handshake::Initialize } else { handshake };
        if !is_built_in(target.id) {
            // Without it the next start is only slower.
            let _ = self.data.write_if_changed(&target.memo, serde_json::json!(worked).to_string());
        }
        Ok(Link { service, process: None })
    }
}

impl Link {
    /// Ends the session or closes the server's input. What is left of it after `grace` is killed.
    pub(super) async fn close(self, grace: Duration) {
        let Self { service, mut process } = self;
        let orderly = async {
            let _ = service.cancel().await;
            if let Some(process) = &mut process {
                let _ = process.wait().await;
            }
        };
        let _ = tokio::time::timeout(grace, orderly).await;
    }
}
