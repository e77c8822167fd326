//! One turn: the user's message, and what followed from it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use chrono::{DateTime, FixedOffset};
use levpro_workspace::jail::Protection;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{CallId, CallProgress, Notice, Problem, Question, TurnChanges, TurnId};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Turn {
    pub id: TurnId,
    pub message: UserMessage,
    /// The servers that were switched on for it, without those that always are.
    pub servers: BTreeSet<String>,
    pub entries: Vec<Entry>,
    /// Missing while the turn runs, and for good if the host died during it.
    pub outcome: Option<Outcome>,
    /// This turn and its edited or regenerated alternatives, oldest first.
    #[serde(skip)]
    pub branches: Vec<TurnId>,
    #[serde(skip)]
    pub changes: TurnChanges,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UserMessage {
    pub text: String,
    #[serde(default)]
    pub attachments: Vec<Attachment>,
    /// In the sender's time zone, so that the date in the prompt never changes afterwards.
    pub sent_at: DateTime<FixedOffset>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    pub name: String,
    pub content: AttachmentContent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AttachmentContent {
    Text(Arc<str>),
    Image(Image),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    pub mime_type: String,
    pub base64: Arc<str>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    Reasoning(String),
    Text(String),
    Call(Box<Call>),
    /// What the host told the model to keep it on course. Not for display.
    Hint(String),
    Notice(Notice),
    Error(Problem),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub id: CallId,
    /// Calls that the model made in one reply share a step.
    pub step: u32,
    pub server: String,
    pub tool: String,
    pub arguments: Value,
    /// Missing until the call ends.
    pub result: Option<CallResult>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallResult {
    pub status: CallStatus,
    /// Exactly what the model was told.
    pub text: String,
    #[serde(default)]
    pub images: Vec<Image>,
    /// Files that the call made, which the user may want to keep.
    #[serde(default)]
    pub files: Vec<PathBuf>,
    pub duration_ms: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallStatus {
    Succeeded,
    Failed,
    /// The gate would not let it run.
    Refused,
    /// The user would not let it run.
    Denied,
    Cancelled,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ApprovalRequest {
    pub call: CallId,
    pub server: String,
    pub tool: String,
    pub arguments: Value,
    pub reason: ApprovalReason,
    /// What confines the call, where it runs in our jail.
    pub protection: Option<Protection>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ApprovalReason {
    /// The server has no grant. Only this question can be answered with "always".
    Server,
    /// The call would change this file, which programs obey by themselves.
    ObeyedFile(String),
    /// A command wants the network.
    Network,
    /// The call would start this language server. Allowing it holds for the project.
    LanguageServer(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Once,
    Always,
    Denied,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub reason: EndReason,
    /// Of the turn's first request, like `reused_tokens`.
    pub prompt_tokens: u32,
    pub reused_tokens: u32,
    pub output_tokens: u32,
    /// From the start of the turn, routing and model load included.
    pub first_token_ms: Option<u64>,
    pub tokens_per_second: Option<f32>,
    /// Tokens in the context when the turn ended.
    pub context_used: u32,
    /// Unknown for an endpoint.
    pub context_size: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EndReason {
    /// The model finished its answer.
    #[default]
    Stop,
    /// The answer reached the token limit or the end of the context.
    Length,
    Cancelled,
    Error,
}

/// What a turn is waiting for.
#[derive(Clone, Debug, PartialEq)]
pub enum Stage {
    /// Another chat's reply is being generated.
    Queued,
    LoadingModel,
    Routing,
    StartingServers,
    Reading {
        read: u32,
        total: u32,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum TurnEvent {
    Stage(Stage),
    Routed {
        servers: BTreeSet<String>,
        cached: bool,
        ms: u64,
    },
    /// The model called a tool of a server that was off.
    SwitchedOn(String),
    Reasoning(String),
    Text(String),
    CallStarted(Call),
    /// Answered by [`super::Command::Decide`]. Stopping the turn withdraws the question.
    ApprovalNeeded(ApprovalRequest),
    Decided {
        call: CallId,
        decision: Decision,
    },
    /// Not stored.
    CallProgress {
        call: CallId,
        progress: CallProgress,
    },
    /// Answered by [`super::Command::Answer`].
    QuestionAsked(Question),
    /// The call's question was answered or withdrawn. The end of the call closes it too.
    QuestionClosed(CallId),
    CallFinished {
        call: CallId,
        result: CallResult,
    },
    Hint(String),
    Notice(Notice),
    Error(Problem),
    Changed(TurnChanges),
    /// Always the last event of a turn.
    Done(Outcome),
}

impl Turn {
    pub fn new(message: UserMessage) -> Self {
        let id = TurnId::random();
        Self {
            branches: vec![id.clone()],
            id,
            message,
            servers: BTreeSet::new(),
            entries: Vec::new(),
            outcome: None,
            changes: TurnChanges::default(),
        }
    }

    /// The store and the window both build a turn this way, so a live turn equals a reopened one.
    pub fn apply(&mut self, event: &TurnEvent) {
        match (event, self.entries.last_mut()) {
            (TurnEvent::Text(more), Some(Entry::Text(text)))
            | (TurnEvent::Reasoning(more), Some(Entry::Reasoning(text))) => text.push_str(more),
            (TurnEvent::Text(text), _) => self.entries.push(Entry::Text(text.clone())),
            (TurnEvent::Reasoning(text), _) => self.entries.push(Entry::Reasoning(text.clone())),
            (TurnEvent::Hint(hint), _) => self.entries.push(Entry::Hint(hint.clone())),
            (TurnEvent::Notice(notice), _) => self.entries.push(Entry::Notice(notice.clone())),
            (TurnEvent::Error(problem), _) => self.entries.push(Entry::Error(problem.clone())),
            (TurnEvent::CallStarted(call), _) => self.entries.push(Entry::Call(Box::new(call.clone()))),
            (TurnEvent::CallFinished { call, result }, _) => self.finish_call(call, result),
            (TurnEvent::Routed { servers, .. }, _) => self.servers.extend(servers.iter().cloned()),
            (TurnEvent::SwitchedOn(server), _) => self.servers.extend([server.clone()]),
            (TurnEvent::Changed(changes), _) => self.changes = changes.clone(),
            (TurnEvent::Done(outcome), _) => self.outcome = Some(outcome.clone()),
            (
                TurnEvent::Stage(_)
                | TurnEvent::ApprovalNeeded(_)
                | TurnEvent::Decided { .. }
                | TurnEvent::CallProgress { .. }
                | TurnEvent::QuestionAsked(_)
                | TurnEvent::QuestionClosed(_),
                _,
            ) => {}
        }
    }

    pub fn calls(&self) -> impl DoubleEndedIterator<Item = &Call> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Call(call) => Some(&**call),
            _ => None,
        })
    }

    /// All that the model said to the user.
    pub fn reply(&self) -> String {
        let texts = self.entries.iter().filter_map(|entry| match entry {
            Entry::Text(text) => Some(text.trim()),
            _ => None,
        });
        texts.collect::<Vec<_>>().join("\n\n")
    }

    fn finish_call(&mut self, id: &CallId, result: &CallResult) {
        for entry in &mut self.entries {
            if let Entry::Call(call) = entry
                && call.id == *id
            {
                call.result = Some(result.clone());
            }
        }
    }
}

impl CallResult {
    /// The result of a call that never reached its server, or never came back.
    pub(crate) fn of(status: CallStatus, text: impl Into<String>) -> Self {
        Self { status, text: text.into(), images: Vec::new(), files: Vec::new(), duration_ms: 0 }
    }
}
