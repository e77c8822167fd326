//! One request to a server: its progress, its questions, its time limit and its cancellation.

use std::pin::pin;
use std::time::Duration;

use chrono::TimeDelta;
use futures::future::BoxFuture;
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, CancelledNotificationParam, ClientRequest, InputRequest,
    InputResponses, JsonObject, ProgressToken, RequestId, RequestMetaObject, ServerResult,
};
use rmcp::service::PeerRequestOptions;
use rmcp::{ErrorData, Peer, RoleClient, ServiceError};
use serde_json::json;
use tokio::sync::{broadcast, mpsc};

use super::elicitation::elicit;
use super::notifications::Signal;
use super::{Connection, ConnectionError, ToolOutput};
use crate::process_log::without_secrets;
use crate::sync::Locked;
use crate::{Answer, CallProgress, QuestionKind};

/// Counted from the last sign of progress, and not while the user is asked something.
const PATIENCE: TimeDelta = TimeDelta::minutes(5);
/// Longer than the longest run that the sandbox allows.
const PATIENCE_WITH_OUR_OWN: TimeDelta = TimeDelta::minutes(15);
const MAX_ROUNDS: usize = 20;
const PAUSE_BETWEEN_POLLS: Duration = Duration::from_millis(250);

/// The user's side of a running call.
pub(crate) trait Attendant: Sync {
    fn progress(&self, progress: CallProgress);
    /// Dropping the future withdraws the question.
    fn ask(&self, message: String, kind: QuestionKind) -> BoxFuture<'_, Answer>;
}

/// What a request carries when it is sent again because the server wanted input.
#[derive(Default)]
pub(super) struct Round {
    pub(super) responses: Option<InputResponses>,
    pub(super) state: Option<String>,
}

/// A server that answers with an error still works.
pub(super) type Response = Result<ServerResult, ErrorData>;

impl Connection {
    /// Dropping the future cancels the call in the server too. Only our own servers are sent `meta`.
    pub(crate) async fn call(
        &self,
        tool: &str,
        arguments: JsonObject,
        meta: JsonObject,
        attendant: &dyn Attendant,
    ) -> Result<ToolOutput, ConnectionError> {
        let request = |round: Round| {
            let mut params = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments.clone());
            (params.input_responses, params.request_state) = (round.responses, round.state);
            ClientRequest::CallToolRequest(CallToolRequest::new(params))
        };
        let meta = if self.is_ours() { meta } else { JsonObject::new() };
        let mut output = match self.request(request, meta, Some(attendant)).await? {
            Ok(ServerResult::CallToolResult(result)) => ToolOutput::of(result, self.is_ours()),
            Ok(ServerResult::EmptyResult(_) | ServerResult::TaskAckResult(_)) => ToolOutput::default(),
            Ok(_) => {
                ToolOutput::error(format!("The server {} gave an answer that cannot be read.", self.id()))
            }
            Err(ErrorData { message, data: Some(data), .. }) => {
                ToolOutput::error(format!("{message}\n{data}"))
            }
            Err(error) => ToolOutput::error(error.message.into_owned()),
        };
        output.text = without_secrets(&output.text, &self.notifications.secrets);
        Ok(output)
    }

    /// From 2026-07-28 on, a server asks for input by answering with its questions.
    pub(super) async fn request(
        &self,
        request: impl Fn(Round) -> ClientRequest,
        meta: JsonObject,
        attendant: Option<&dyn Attendant>,
    ) -> Result<Response, ConnectionError> {
        let mut round = Round::default();
        for _ in 0..MAX_ROUNDS {
            let wanted = match self.exchange(request(round), meta.clone(), attendant).await? {
                Ok(ServerResult::InputRequiredResult(wanted)) => wanted,
                response => return Ok(response),
            };
            let mut responses = InputResponses::new();
            for (key, input) in wanted.input_requests.unwrap_or_default() {
                let InputRequest::Elicitation(question) = input else {
                    return Ok(Err(ErrorData::internal_error(
                        "It needs sampling or roots, which this host lacks.",
                        None,
                    )));
                };
                responses.insert(key, json!(elicit(question.params, attendant).await));
            }
            if responses.is_empty() {
                tokio::time::sleep(PAUSE_BETWEEN_POLLS).await;
            }
            round = Round {
                responses: Some(responses).filter(|all| !all.is_empty()),
                state: wanted.request_state,
            };
        }
        Ok(Err(ErrorData::internal_error(format!("It still wanted input after {MAX_ROUNDS} rounds."), None)))
    }

    async fn exchange(
        &self,
        request: ClientRequest,
        meta: JsonObject,
        attendant: Option<&dyn Attendant>,
    ) -> Result<Response, ConnectionError> {
        match self.send_and_attend(request, meta, attendant).await {
            Ok(result) => Ok(Ok(result)),
            Err(ServiceError::McpError(error)) => Ok(Err(error)),
            Err(error) => Err(self.fail(error).await),
        }
    }

    async fn send_and_attend(
        &self,
        request: ClientRequest,
        meta: JsonObject,
        attendant: Option<&dyn Attendant>,
    ) -> Result<ServerResult, ServiceError> {
        let mut signals = self.notifications.signals.subscribe();
        let (asker, mut questions) = mpsc::channel(1);
        if attendant.is_some() {
            *self.notifications.questions.locked() = Some(asker);
        }
        let mut request_meta = RequestMetaObject::default();
        for (key, value) in meta {
            request_meta.insert(key, value);
        }
        let options = PeerRequestOptions::no_options().with_meta(request_meta);
        let handle = self.peer.send_cancellable_request(request, options).await?;
        let token = handle.progress_token.clone();
        let mut unanswered = CancelOnDrop { peer: self.peer.clone(), request: Some(handle.id.clone()) };
        let mut pending = pin!(handle.await_response());

        let patience = if self.is_ours() { PATIENCE_WITH_OUR_OWN } else { PATIENCE.max(self.timeout) };
        let response = loop {
            tokio::select! {
                biased;
                progress = self.next_progress(&mut signals, &token) => {
                    attendant.inspect(|attendant| attendant.progress(progress));
                }
                response = &mut pending => break response,
                Some((question, mut asker)) = questions.recv() => tokio::select! {
                    answer = elicit(question, attendant) => drop(asker.send(answer)),
                    () = asker.closed() => {}
                    response = &mut pending => break response,
                },
                () = self.clock.sleep_until(self.clock.now() + patience) => {
                    return Err(ServiceError::Timeout { timeout: patience.to_std().unwrap_or_default() });
                }
            }
        };
        unanswered.request = None;
        response
    }

    async fn next_progress(
        &self,
        signals: &mut broadcast::Receiver<Signal>,
        token: &ProgressToken,
    ) -> CallProgress {
        loop {
            if let Ok(Signal::Progress(told)) = signals.recv().await
                && told.progress_token == *token
            {
                let message =
                    told.message.map(|message| without_secrets(&message, &self.notifications.secrets));
                return CallProgress { done: told.progress, total: told.total, message };
            }
        }
    }
}

struct CancelOnDrop {
    peer: Peer<RoleClient>,
    request: Option<RequestId>,
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        if let Some(request) = self.request.take()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            let peer = self.peer.clone();
            runtime.spawn(async move {
                peer.notify_cancelled(CancelledNotificationParam::new(Some(request), None)).await
            });
        }
    }
}
