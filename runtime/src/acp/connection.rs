//! An agent's process, and JSON-RPC over its standard streams.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::{
    Agent, Client, Error, ErrorCode, JsonRpcNotification, JsonRpcRequest, Lines, Responder, UntypedMessage,
    V1, is_connection_terminated, is_incoming_transport_closed, on_receive_notification, on_receive_request,
};
use futures::future::{BoxFuture, ready};
use futures::{Stream, StreamExt};
use levpro_workspace::process::{BoundChild, spawn_bound};
use serde_json::Value;
use tokio::process::{ChildStdout, Command};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::sync::oneshot;
use tokio::time::timeout;
use tokio_util::codec::{AnyDelimiterCodec, FramedRead, FramedWrite, LinesCodec};
use tokio_util::task::AbortOnDropHandle;

use crate::process_log::{ServerLog, without_secrets};

const MAX_MESSAGE_BYTES: usize = 64 << 20;
/// Banners and warnings are passed over. This many lines on end are no agent at all.
const MAX_JUNK_LINES: usize = 1000;
/// For what a process wrote before it ended, since its children may keep the pipe open.
const LAST_MESSAGES: Duration = Duration::from_millis(200);
const TIME_TO_EXIT: Duration = Duration::from_secs(1);

pub(super) enum Incoming {
    Notification(UntypedMessage),
    Request(UntypedMessage, PendingAnswer),
}

pub(super) struct PendingAnswer(Box<Responder<Value, V1>>);

impl PendingAnswer {
    pub(super) fn send(self, answer: Result<Value, Error>) {
        // An agent that has gone needs no answer.
        let _ = self.0.respond_with_result(answer);
    }
}

#[derive(Debug)]
pub(super) enum RequestError {
    Ended,
    Silent(Duration),
    LoggedOut,
    /// With the agent's own words.
    Refused(String),
}

impl From<Error> for RequestError {
    fn from(error: Error) -> Self {
        if is_incoming_transport_closed(&error) || is_connection_terminated(&error) {
            return Self::Ended;
        } else if error.code == ErrorCode::AUTH_REQUIRED {
            return Self::LoggedOut;
        }
        let data = error.data.unwrap_or_default();
        let detail = [&data, &data["message"], &data["details"]].into_iter().find_map(Value::as_str);
        Self::Refused(detail.map_or(error.message.clone(), |detail| format!("{}: {detail}", error.message)))
    }
}

/// Dropping it kills the agent and all that the agent started.
pub(super) struct Connection {
    peer: ConnectionTo<Agent>,
    inbox: UnboundedReceiver<Incoming>,
    process: BoundChild,
    pub(super) log: ServerLog,
    driver: AbortOnDropHandle<()>,
}

impl Connection {
    pub(super) async fn spawn(
        mut command: Command,
        log: ServerLog,
        secrets: Vec<String>,
    ) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = spawn_bound(command)?;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (process.stdin.take(), process.stdout.take(), process.stderr.take())
        else {
            return Err(io::Error::other("its standard streams could not be opened"));
        };
        tokio::spawn(log.clone().drain(stderr, secrets.clone()));
        let outgoing = futures::SinkExt::<String>::sink_map_err(
            FramedWrite::new(stdin, LinesCodec::new()),
            io::Error::other,
        );
        let transport = Lines::new(outgoing, messages(stdout, log.clone(), secrets));

        // The crate's handlers hold up all other messages, so they only pass theirs on.
        let (notifications, inbox) = unbounded_channel();
        let (requests, (connected, peer)) = (notifications.clone(), oneshot::channel());
        let connection = Client
            .v1()
            .on_receive_notification(
                async move |message: UntypedMessage, _| {
                    let _ = notifications.send(Incoming::Notification(message));
                    Ok(())
                },
                on_receive_notification!(),
            )
            .on_receive_request(
                async move |message: UntypedMessage, responder, _| {
                    let _ = requests.send(Incoming::Request(message, PendingAnswer(Box::new(responder))));
                    Ok(())
                },
                on_receive_request!(),
            )
            .connect_with(transport, async |peer: ConnectionTo<Agent>| {
                let _ = connected.send(peer.clone());
                peer.incoming_closed().await;
                Ok(())
            });
        let driver = AbortOnDropHandle::new(tokio::spawn(async {
            connection.await.unwrap_or_else(|error| tracing::debug!("an agent's connection ended: {error}"))
        }));
        Ok(Self { peer: peer.await.map_err(io::Error::other)?, inbox, process, log, driver })
    }

    /// The caller must go on taking messages with [`Self::next`] while it waits.
    pub(super) fn request<R: JsonRpcRequest>(
        &self,
        request: R,
    ) -> BoxFuture<'static, Result<R::Response, RequestError>> {
        let sent = self.peer.send_request(request);
        Box::pin(async { Ok(sent.block_task().await?) })
    }

    pub(super) fn notify(&self, notification: impl JsonRpcNotification) {
        // If the agent has gone, `next` says so.
        let _ = self.peer.send_notification(notification);
    }

    /// `None` once the agent has ended.
    pub(super) async fn next(&mut self) -> Option<Incoming> {
        tokio::select! {
            biased;
            message = self.inbox.recv() => message,
            _ = self.process.wait() => timeout(LAST_MESSAGES, self.inbox.recv()).await.ok().flatten(),
        }
    }

    /// A message that has come already.
    pub(super) fn waiting(&mut self) -> Option<Incoming> {
        self.inbox.try_recv().ok()
    }

    pub(super) fn is_alive(&mut self) -> bool {
        !self.driver.is_finished() && matches!(self.process.try_wait(), Ok(None))
    }

    /// Closes the agent's input, which lets it save its session, and then kills what is left of it.
    /// Returns the status if it ended by itself.
    pub(super) async fn close(&mut self) -> Option<std::process::ExitStatus> {
        self.driver.abort();
        let status = timeout(TIME_TO_EXIT, self.process.wait()).await.ok().and_then(Result::ok);
        let _ = self.process.kill().await;
        self.log.drained().await;
        status
    }
}

/// The lines that are JSON-RPC. All else goes to the log.
fn messages(
    stdout: ChildStdout,
    log: ServerLog,
    secrets: Vec<String>,
) -> impl Stream<Item = io::Result<String>> {
    #[derive(serde::Deserialize)]
    struct Envelope {
        #[serde(rename = "jsonrpc")]
        _version: serde::de::IgnoredAny,
    }
    let lines = AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), MAX_MESSAGE_BYTES);
    let sort = move |junk: &mut usize, line: Result<_, _>| {
        let Ok(line) =
            line.map(|line: tokio_util::bytes::Bytes| String::from_utf8_lossy(&line).trim().to_owned())
        else {
            log.write(&format!("[It sent a message of more than {} MB.]", MAX_MESSAGE_BYTES >> 20));
            return None;
        };
        if line.starts_with('{') && serde_json::from_str::<Envelope>(&line).is_ok() {
            *junk = 0;
            return Some(Some(Ok(line)));
        }
        log.write(&format!(
            "[not ACP] {}",
            levpro_prompts::hints::clip(&without_secrets(&line, &secrets), 1000)
        ));
        *junk += 1;
        (*junk < MAX_JUNK_LINES).then_some(None)
    };
    FramedRead::new(stdout, lines).scan(0, move |junk, line| ready(sort(junk, line))).filter_map(ready)
}
