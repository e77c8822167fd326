//! Tells the editor what happens in one chat.

use std::path::PathBuf;
use std::sync::Arc;

use agent_client_protocol::v1::schema::{
    ContentChunk, PromptResponse, SessionNotification, SessionUpdate, StopReason, ToolCallStatus,
    ToolCallUpdate, ToolCallUpdateFields,
};
use levpro_runtime::{
    Answer, CallId, CallResult, ChangedFile, ChatId, ChatOptions, Command, Decision, EndReason, Entry, Error,
    Host, Question, RequestId, Turn, TurnEvent,
};

use super::{Editor, Pending, Sessions, answer, calls, permission, refusal};

pub(super) struct Session {
    pub(super) chat: ChatId,
    pub(super) project: PathBuf,
    pub(super) options: ChatOptions,
    host: Arc<Host>,
    editor: Editor,
    prompt: Option<Prompt>,
    /// The files that the turn has changed, as the editor was last told.
    told: Vec<ChangedFile>,
    untold: Vec<ChangedFile>,
}

/// A prompt that waits for the end of its turn.
struct Prompt {
    request: RequestId,
    pending: Pending,
    is_cancelled: bool,
    error: Option<Error>,
}

impl Session {
    pub(super) fn new(sessions: &Sessions, chat: ChatId, project: PathBuf, options: ChatOptions) -> Self {
        let (host, editor) = (sessions.host.clone(), sessions.editor.clone());
        Self { chat, project, options, host, editor, prompt: None, told: Vec::new(), untold: Vec::new() }
    }

    pub(super) fn is_busy(&self) -> bool {
        self.prompt.is_some()
    }

    pub(super) fn await_turn(&mut self, request: RequestId, pending: Pending) {
        self.prompt = Some(Prompt { request, pending, is_cancelled: false, error: None });
    }

    pub(super) async fn cancel(&mut self) {
        if let Some(prompt) = &mut self.prompt {
            prompt.is_cancelled = true;
        }
        self.host.submit(Command::Stop(self.chat.clone()).into()).await;
    }

    /// For a message that never became a turn.
    pub(super) fn fail_if_asked(&mut self, request: RequestId, error: &Error) {
        if let Some(prompt) = self.prompt.as_mut().filter(|prompt| prompt.request == request) {
            prompt.error = Some(error.clone());
            self.end(EndReason::Error);
        }
    }

    pub(super) fn take(&mut self, event: TurnEvent) {
        match event {
            TurnEvent::Text(text) => {
                self.send(SessionUpdate::AgentMessageChunk(ContentChunk::new(text.into())))
            }
            TurnEvent::Reasoning(text) => {
                self.send(SessionUpdate::AgentThoughtChunk(ContentChunk::new(text.into())))
            }
            TurnEvent::Notice(notice) => self.remark(&notice),
            TurnEvent::CallStarted(call) => {
                self.send(SessionUpdate::ToolCall(calls::started(&call, &self.project)))
            }
            TurnEvent::Decided { call, decision } if decision != Decision::Denied => {
                self.update(&call, ToolCallUpdateFields::new().status(ToolCallStatus::InProgress));
            }
            TurnEvent::Changed(changes) => {
                self.untold = changes.files.into_iter().filter(|file| !self.told.contains(file)).collect();
            }
            TurnEvent::CallFinished { call, result } => self.finish_call(&call, &result),
            TurnEvent::Error(error) => match &mut self.prompt {
                Some(prompt) => prompt.error = Some(error),
                None => self.remark(&error),
            },
            TurnEvent::Done(outcome) => self.end(outcome.reason),
            other => self.take_question(other),
        }
    }

    /// Of a delegated task, the editor hears only this.
    pub(super) fn take_question(&mut self, event: TurnEvent) {
        let host = self.host.clone();
        match event {
            TurnEvent::ApprovalNeeded(request) => {
                let decision = permission::ask(&self.editor, &self.chat, &request, &self.project);
                tokio::spawn(async move {
                    host.submit(Command::Decide { call: request.call, decision: decision.await }.into())
                        .await;
                });
            }
            TurnEvent::QuestionAsked(Question { call, server, .. }) => {
                self.remark(&format!(
                    "{server} has a question, which only LevPro's window can show. It was declined."
                ));
                tokio::spawn(async move {
                    host.submit(Command::Answer { call, answer: Answer::Decline }.into()).await
                });
            }
            _ => {}
        }
    }

    pub(super) fn replay(&mut self, turn: Turn) {
        self.send(SessionUpdate::UserMessageChunk(ContentChunk::new(turn.message.text.into())));
        for entry in turn.entries {
            match entry {
                Entry::Text(text) => self.take(TurnEvent::Text(text)),
                Entry::Reasoning(text) => self.take(TurnEvent::Reasoning(text)),
                Entry::Notice(notice) => self.remark(&notice),
                Entry::Error(error) => self.remark(&error),
                Entry::Call(call) => {
                    self.take(TurnEvent::CallStarted((*call).clone()));
                    call.result.inspect(|result| self.finish_call(&call.id, result));
                }
                _ => {}
            }
        }
        if !turn.changes.undone {
            self.take(TurnEvent::Changed(turn.changes));
        }
        self.end(EndReason::Stop);
    }

    fn finish_call(&mut self, call: &CallId, result: &CallResult) {
        self.update(call, calls::finished(result, &self.untold, &self.project));
        self.told.append(&mut self.untold);
    }

    fn end(&mut self, reason: EndReason) {
        if !self.untold.is_empty() {
            self.send(SessionUpdate::ToolCall(calls::changes(&self.untold, &self.project)));
        }
        (self.told, self.untold) = Default::default();
        let Some(Prompt { pending, is_cancelled, error, .. }) = self.prompt.take() else { return };
        let reason = match (reason, error) {
            _ if is_cancelled => Ok(StopReason::Cancelled),
            (_, Some(error)) => Err(refusal(&error)),
            (EndReason::Cancelled, _) => Ok(StopReason::Cancelled),
            (EndReason::Length, _) => Ok(StopReason::MaxTokens),
            (EndReason::Stop | EndReason::Error, _) => Ok(StopReason::EndTurn),
        };
        answer(pending, reason.map(PromptResponse::new));
    }

    fn remark(&self, words: &dyn std::fmt::Display) {
        self.send(SessionUpdate::AgentMessageChunk(ContentChunk::new(format!("\n\n> {words}\n\n").into())));
    }

    fn update(&self, call: &CallId, fields: ToolCallUpdateFields) {
        self.send(SessionUpdate::ToolCallUpdate(ToolCallUpdate::new(call.to_string(), fields)));
    }

    fn send(&self, update: SessionUpdate) {
        // If the editor has gone, its input ends too.
        let _ = self.editor.send_notification(SessionNotification::new(self.chat.to_string(), update));
    }
}
