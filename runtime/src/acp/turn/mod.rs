//! One prompt, from sending it to the agent's last word.

mod cursor;
mod requests;
mod terminal;
mod transcript;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use agent_client_protocol::v1::schema::{
    CancelNotification, ContentBlock, ImageContent, PromptRequest, ResourceLink, SessionNotification,
    SessionUpdate, StopReason,
};
use async_trait::async_trait;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use levpro_workspace::{Editor, Workspace};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use self::requests::RequestHandler;
use super::AgentProcess;
use super::connection::{Incoming, RequestError};
use crate::{AgentUsage, Answer, ApprovalReason, Call, EndReason, Error, Field, Image, Notice, TurnEvent};

/// How long an agent has to wind up after a cancellation, before it is killed.
const TIME_TO_CANCEL: Duration = Duration::from_secs(3);
/// A tool call, such as a build, may keep an agent silent this many times longer.
const PATIENCE_WITH_A_CALL: u32 = 12;

/// The user's side of the turn.
#[async_trait]
pub(crate) trait Audience: Sync {
    fn emit(&self, event: TurnEvent);
    /// Whether the user has allowed this agent always, or for this run.
    fn has_granted(&self) -> bool;
    async fn approves(&self, call: &Call, reason: ApprovalReason, runs_in_jail: bool) -> bool;
    async fn ask(&self, call: &Call, message: String, fields: Vec<Field>) -> Answer;
}

#[derive(Default)]
pub(crate) struct Request {
    pub(crate) text: String,
    /// Each with its name.
    pub(crate) images: Vec<(String, Image)>,
    /// Absolute paths of files that the agent should look at.
    pub(crate) files: Vec<PathBuf>,
}

/// What the agent may do through us.
pub(crate) struct Terms<'a> {
    pub(crate) workspace: &'a Workspace,
    /// Its files and commands are confined to this folder of the workspace.
    pub(crate) folder: PathBuf,
    pub(crate) data_folder: PathBuf,
    pub(crate) is_read_only: bool,
    pub(crate) silence: Duration,
    pub(crate) editor: Editor<'a>,
    /// The files that were written through us. Some may lie in folders that are not watched.
    pub(crate) written: &'a Mutex<BTreeSet<String>>,
}

impl AgentProcess {
    /// `stop` cancels the prompt in good order, which dropping the future does not.
    pub(crate) async fn prompt(
        &mut self,
        request: Request,
        terms: Terms<'_>,
        audience: &dyn Audience,
        stop: &CancellationToken,
    ) -> Result<EndReason, Error> {
        while let Some(stale) = self.connection.waiting() {
            self.take_aside(stale);
        }
        let content = self.content(request, audience);
        let handler = RequestHandler::new(&self.agent.name, terms, audience, stop);
        self.is_unfit = true;
        let outcome = self.relay(content, &handler, stop).await;
        handler.transcript.announce_calls();
        let reason = match outcome {
            Ok(reason) => reason,
            Err(_) if stop.is_cancelled() => return Ok(EndReason::Cancelled),
            Err(failure) => return Err(self.fail(failure).await),
        };
        self.is_unfit = false;
        Ok(match reason {
            _ if stop.is_cancelled() => EndReason::Cancelled,
            StopReason::Cancelled => EndReason::Cancelled,
            StopReason::MaxTokens | StopReason::MaxTurnRequests => EndReason::Length,
            StopReason::Refusal => {
                let message = format!("{} declined the request. Put it in other words.", self.agent.title);
                return Err(crate::ErrorKind::Agent.because(message));
            }
            _ => EndReason::Stop,
        })
    }

    fn content(
        &self,
        Request { text, images, files }: Request,
        audience: &dyn Audience,
    ) -> Vec<ContentBlock> {
        let mut content = vec![ContentBlock::from(text)];
        for (name, Image { mime_type, base64 }) in images {
            if self.abilities.prompt_capabilities.image {
                content.push(ContentBlock::Image(ImageContent::new(&*base64, mime_type)))
            } else {
                audience.emit(TurnEvent::Notice(Notice::ImageUnseen { name }))
            }
        }
        content.extend(files.iter().filter_map(|file| {
            let uri = reqwest::Url::from_file_path(file).ok()?;
            Some(ContentBlock::ResourceLink(ResourceLink::new(file.file_name()?.to_string_lossy(), uri)))
        }));
        content
    }

    async fn relay(
        &mut self,
        content: Vec<ContentBlock>,
        handler: &RequestHandler<'_>,
        stop: &CancellationToken,
    ) -> Result<StopReason, RequestError> {
        let mut answer = self.connection.request(PromptRequest::new(self.session.clone(), content));
        let mut serving = FuturesUnordered::new();
        let mut killed_at = None;
        let outcome = loop {
            let patience = handler.terms.silence
                * if handler.transcript.has_open_call() { PATIENCE_WITH_A_CALL } else { 1 };
            let deadline = killed_at.unwrap_or_else(|| Instant::now() + patience);
            tokio::select! {
                biased;
                () = stop.cancelled(), if killed_at.is_none() => {
                    self.connection.notify(CancelNotification::new(self.session.clone()));
                    handler.terminals.kill_all();
                    killed_at = Some(Instant::now() + TIME_TO_CANCEL);
                }
                // An agent that waits for us is not silent.
                () = sleep_until(deadline), if serving.is_empty() || killed_at.is_some() => break Err(RequestError::Silent(patience)),
                Some(()) = serving.next() => {}
                answer = &mut answer => break answer,
                message = self.connection.next() => match message {
                    Some(Incoming::Request(request, reply)) => serving.push(async move { reply.send(handler.serve(request).await) }),
                    Some(Incoming::Notification(message)) => self.hear(message.method(), &message.params, handler),
                    None => break Err(RequestError::Ended),
                },
            }
        };
        while let Some(message) = self.connection.waiting() {
            match message {
                Incoming::Notification(message) => self.hear(message.method(), &message.params, handler),
                request => self.take_aside(request),
            }
        }
        outcome.map(|answer| answer.stop_reason)
    }

    /// Kinds of update that we do not know are passed over.
    fn hear(&mut self, method: &str, params: &serde_json::Value, handler: &RequestHandler) {
        if method == cursor::UPDATE_TODOS {
            return handler.show_todos(params);
        }
        let update = match serde::Deserialize::deserialize(params) {
            Ok(SessionNotification { session_id, update, .. }) if *session_id.0 == self.session => update,
            _ => return,
        };
        self.offer.follow(&update);
        match update {
            SessionUpdate::UsageUpdate(usage) => {
                let tokens = |count: u64| count.try_into().unwrap_or(u32::MAX);
                let cost = usage.cost.map(|cost| (cost.amount, cost.currency));
                self.usage = Some(AgentUsage {
                    context_used: tokens(usage.used),
                    context_size: tokens(usage.size),
                    cost,
                });
            }
            update => handler.transcript.follow(update, &handler.terminals),
        }
    }
}
