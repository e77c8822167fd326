//! What a server says unasked: progress, changes, log lines and questions for the user.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use rmcp::model::{
    ClientConfig, ClientJsonRpcMessage, ElicitRequestParams, ElicitResult, ElicitationAction,
    ElicitationCapability, FormElicitationCapability, Implementation, ProgressNotificationParam,
    ProtocolVersion, ServerJsonRpcMessage, ServerNotification, UrlElicitationCapability,
};
use rmcp::service::RequestContext;
use rmcp::transport::Transport;
use rmcp::{ClientHandler, ErrorData, RoleClient};
use tokio::sync::{Notify, broadcast, mpsc, oneshot};

use crate::process_log::ServerLog;
use crate::process_log::without_secrets;
use crate::sync::Locked;

/// A listener that falls further behind misses the oldest.
const KEPT_SIGNALS: usize = 256;

#[derive(Clone)]
pub(super) enum Signal {
    Progress(ProgressNotificationParam),
    ResourceUpdated(String),
}

pub(super) type Elicitation = (ElicitRequestParams, oneshot::Sender<ElicitResult>);

pub(super) struct Notifications {
    pub(super) signals: broadcast::Sender<Signal>,
    /// Leads to the call that is running, if a user attends it.
    pub(super) questions: Mutex<Option<mpsc::Sender<Elicitation>>>,
    pub(super) lists_changed: AtomicBool,
    pub(super) has_ended: AtomicBool,
    pub(super) log: ServerLog,
    pub(super) secrets: Vec<String>,
    on_end: Arc<Notify>,
}

impl Notifications {
    pub(super) fn new(log: ServerLog, secrets: Vec<String>, on_end: Arc<Notify>) -> Arc<Self> {
        Arc::new(Self {
            signals: broadcast::Sender::new(KEPT_SIGNALS),
            questions: Mutex::default(),
            lists_changed: AtomicBool::default(),
            has_ended: AtomicBool::default(),
            log,
            secrets,
            on_end,
        })
    }

    pub(super) fn end(&self) {
        self.has_ended.store(true, Ordering::Relaxed);
        self.on_end.notify_one();
    }

    fn take(&self, notification: &ServerNotification) {
        use ServerNotification::*;
        match notification {
            ProgressNotification(progress) => {
                drop(self.signals.send(Signal::Progress(progress.params.clone())))
            }
            ResourceUpdatedNotification(update) => {
                drop(self.signals.send(Signal::ResourceUpdated(update.params.uri.clone())))
            }
            ToolListChangedNotification(_) | PromptListChangedNotification(_) => {
                self.lists_changed.store(true, Ordering::Relaxed)
            }
            LoggingMessageNotification(entry) => {
                let data = &serde_json::json!(entry.params)["data"];
                let line = data.as_str().map_or_else(|| data.to_string(), str::to_owned);
                self.log.write(&without_secrets(&line, &self.secrets));
            }
            _ => {}
        }
    }
}

/// Reads notifications off the wire. rmcp gives each to a task of its own, which loses their order:
/// progress would go backwards, and a changed tool list could be heard of only after the call's result.
pub(super) struct Tapped<T>(pub(super) T, pub(super) Arc<Notifications>);

impl<T: Transport<RoleClient>> Transport<RoleClient> for Tapped<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        item: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        self.0.send(item)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        let message = self.0.receive().await;
        match &message {
            Some(ServerJsonRpcMessage::Notification(message)) => self.1.take(&message.notification),
            Some(_) => {}
            None => self.1.end(),
        }
        message
    }

    async fn close(&mut self) -> Result<(), T::Error> {
        self.0.close().await
    }
}

pub(super) struct Client(pub(super) Arc<Notifications>);

impl ClientHandler for Client {
    fn get_info(&self) -> ClientConfig {
        let mut config = ClientConfig::default();
        config.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
        config.client_info = Implementation::new("levpro", env!("CARGO_PKG_VERSION"));
        let forms = ElicitationCapability::new().with_form(FormElicitationCapability::new());
        config.capabilities.elicitation = Some(forms.with_url(UrlElicitationCapability::new()));
        config
    }

    async fn create_elicitation(
        &self,
        request: ElicitRequestParams,
        context: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        let questions = self.0.questions.locked().clone();
        let asking = async {
            let (answer, answered) = oneshot::channel();
            questions?.send((request, answer)).await.ok()?;
            answered.await.ok()
        };
        let answer = context.ct.run_until_cancelled(asking).await.flatten();
        Ok(answer.unwrap_or(ElicitResult::new(ElicitationAction::Cancel)))
    }
}
