//! One turn: the user's message, and what followed from it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, FixedOffset};
use levpro_jobs::Job;
use levpro_workspace::jail::Protection;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    AgentRun, CallId, CallProgress, ChatId, Compaction, Echo, Error, FolderContext, Notice, PlanItem,
    Question, Reversal, TurnChanges, TurnId,
};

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
    /// Where its file lies in the sandbox of a chat that has no project.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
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
    Error(Error),
    /// What follows is an agent's.
    Agent(Box<AgentRun>),
    Plan(Vec<PlanItem>),
    Context(FolderContext),
    /// Not for display, like the next three.
    Compaction(Compaction),
    Reversal(Reversal),
    Echo(Box<Echo>),
    Job(Box<Job>),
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
    /// The chat in which an agent does the task that this call delegated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub child: Option<ChatId>,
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
    /// The server has no grant.
    Server,
    /// The server has no grant, and the call runs this command, which can be allowed for the project.
    Command(String),
    /// The agent has no grant. Unless the request names a protection, it acts with the user's rights.
    Agent,
    /// The call would change this file, which programs obey by themselves.
    ProtectedPath(String),
    /// The call would install this package, which is not well known and which the user has not named.
    UnknownPackage(String),
    /// A command wants the network.
    Network,
    /// The call would start this language server. Allowing it holds for the project.
    LanguageServer(String),
    /// A pattern or a program would change many files. Each line tells of one.
    ManyFiles(Vec<String>),
    /// A program would change files that the message does not point to. Each line tells of one of its changes.
    UnnamedFiles(Vec<String>),
    /// The model made up this address, and could have put anything into it.
    UnknownAddress(String),
    /// This address is on this machine or its own network.
    PrivateAddress(String),
    /// The chat holds text from the web, which may have told the model to do this.
    AfterWeb,
    /// The job would take about this many minutes more.
    LongJob(u64),
}

impl ApprovalReason {
    /// Whether the question can be answered with "always".
    pub fn can_be_granted(&self) -> bool {
        matches!(self, Self::Server | Self::Command(_) | Self::Agent)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Once,
    Always,
    /// This command, in this project, from now on.
    InProject,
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
    /// Some endpoints do not tell it.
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
    /// An earlier reply is being generated, in this chat or another.
    Queued,
    LoadingModel,
    Routing,
    SearchingFolder,
    StartingServers,
    StartingAgent,
    /// An agent has the task, and has said nothing yet.
    AgentWorking,
    /// The model is reading a long prompt, or several. `left` is for all of them.
    Reading {
        left: Option<Duration>,
    },
    /// A job is going through its files, or through the parts of one.
    Working {
        done: usize,
        total: usize,
        left: Option<Duration>,
    },
    /// The model has begun a reply, of which there may be nothing to show yet.
    Writing,
    /// The model is writing a call's arguments.
    WritingCall {
        server: String,
        tool: String,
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
    /// The latest text turns out to have been reasoning.
    TextWasReasoning,
    Echo(Box<Echo>),
    CallStarted(Call),
    /// An agent has told more of a call's arguments. These are all of them.
    CallUpdated {
        call: CallId,
        arguments: Value,
    },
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
    Error(Error),
    Context(FolderContext),
    Compacted(Compaction),
    Reversed(Reversal),
    /// A part of the message has ended as this job.
    JobEnded(Box<Job>),
    AgentStarted(AgentRun),
    /// The whole plan, which replaces the turn's earlier one.
    Plan(Vec<PlanItem>),
    /// The files that differ from before the agent began.
    AgentChanged(Vec<String>),
    Delegated {
        call: CallId,
        child: ChatId,
    },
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
            (TurnEvent::TextWasReasoning, last) => {
                if let Some(entry) = last
                    && let Entry::Text(text) = entry
                {
                    *entry = Entry::Reasoning(std::mem::take(text));
                }
            }
            (TurnEvent::Echo(echo), _) => self.entries.push(Entry::Echo(echo.clone())),
            (TurnEvent::CallUpdated { call, arguments }, _) => {
                self.calls_named(call).for_each(|call| call.arguments = arguments.clone())
            }
            (TurnEvent::Hint(hint), _) => self.entries.push(Entry::Hint(hint.clone())),
            (TurnEvent::Notice(notice), _) => self.entries.push(Entry::Notice(notice.clone())),
            (TurnEvent::Error(error), _) => self.entries.push(Entry::Error(error.clone())),
            (TurnEvent::Context(context), _) => self.entries.push(Entry::Context(context.clone())),
            (TurnEvent::Compacted(state), _) => self.entries.push(Entry::Compaction(state.clone())),
            (TurnEvent::Reversed(reversal), _) => self.entries.push(Entry::Reversal(reversal.clone())),
            (TurnEvent::JobEnded(job), _) => self.entries.push(Entry::Job(job.clone())),
            (TurnEvent::CallStarted(call), _) => self.entries.push(Entry::Call(Box::new(call.clone()))),
            (TurnEvent::CallFinished { call, result }, _) => {
                self.calls_named(call).for_each(|call| call.result = Some(result.clone()))
            }
            (TurnEvent::Delegated { call, child }, _) => {
                self.calls_named(call).for_each(|call| call.child = Some(child.clone()))
            }
            (TurnEvent::AgentStarted(run), _) => self.entries.push(Entry::Agent(Box::new(run.clone()))),
            (TurnEvent::AgentChanged(files), _) => {
                if let Some(Entry::Agent(run)) = self.last_entry(|entry| matches!(entry, Entry::Agent(_))) {
                    run.changed_files.clone_from(files);
                }
            }
            (TurnEvent::Plan(items), _) => match self.last_entry(|entry| matches!(entry, Entry::Plan(_))) {
                Some(plan) => *plan = Entry::Plan(items.clone()),
                None => self.entries.push(Entry::Plan(items.clone())),
            },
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

    pub(crate) fn notices(&self) -> impl Iterator<Item = &Notice> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Notice(notice) => Some(notice),
            _ => None,
        })
    }

    /// The latest, where the model was shown more on a second try.
    pub fn context(&self) -> Option<&FolderContext> {
        self.entries.iter().rev().find_map(|entry| match entry {
            Entry::Context(context) => Some(context),
            _ => None,
        })
    }

    /// That of the message's latest part that had one.
    pub(crate) fn job(&self) -> Option<&Job> {
        self.entries.iter().rev().find_map(|entry| match entry {
            Entry::Job(job) => Some(&**job),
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

    /// Missing if the local model answered.
    pub fn agent_run(&self) -> Option<&AgentRun> {
        self.entries.iter().rev().find_map(|entry| match entry {
            Entry::Agent(run) => Some(&**run),
            _ => None,
        })
    }

    fn calls_named(&mut self, id: &CallId) -> impl Iterator<Item = &mut Call> {
        self.entries.iter_mut().filter_map(move |entry| match entry {
            Entry::Call(call) if call.id == *id => Some(&mut **call),
            _ => None,
        })
    }

    fn last_entry(&mut self, is_wanted: impl Fn(&Entry) -> bool) -> Option<&mut Entry> {
        self.entries.iter_mut().rfind(|entry| is_wanted(entry))
    }
}

impl Call {
    /// The step of the calls that an agent makes. Those of a model count from 1.
    pub const OF_AN_AGENT: u32 = 0;

    pub(crate) fn new(step: u32, server: &str, tool: &str, arguments: Value) -> Self {
        let (server, tool) = (server.to_owned(), tool.to_owned());
        Self { id: CallId::random(), step, server, tool, arguments, result: None, child: None }
    }
}

impl CallResult {
    /// The result of a call that never reached its server, or never came back.
    pub(crate) fn of(status: CallStatus, text: impl Into<String>) -> Self {
        Self { status, text: text.into(), images: Vec::new(), files: Vec::new(), duration_ms: 0 }
    }
}
