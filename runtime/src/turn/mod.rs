//! One turn, from the stored message to the end of the reply.
//!
//! `submit` stores the message, and `converse` routes and starts servers. Then `tool_loop` loops between the
//! model and its `tools`, or `lead` takes a weak model through the job. Stop drops the future that does all this, so it works at every stage.
//! In a chat with an ACP agent, `agent` takes the place of all but `submit`.

mod agent;
mod attachments;
mod briefing;
mod compaction;
mod context;
mod converse;
mod delegate;
mod entries;
mod folder;
mod forms;
mod history;
mod interaction;
mod jobs;
mod lead;
mod model;
mod prefixes;
mod prompt;
mod record;
mod reply;
mod report;
mod routing;
mod runaway;
mod server_ids;
mod sight;
mod submit;
mod title;
mod tool_loop;
mod tools;
mod undo;
mod wait;
mod warm;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use levpro_prompts::lead::Undo;
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use self::agent::DelegatedTask;
use self::converse::Purpose;
use self::record::Recorder;
use crate::agents::Agents;
use crate::approvals::Approvals;
use crate::chats::Chats;
use crate::code::CODE;
use crate::environment::Environment;
use crate::events::Topic;
use crate::model::Models;
use crate::notes::Note;
use crate::projects::Projects;
use crate::servers::Servers;
use crate::store::Store;
use crate::{
    AgentChoice, ChatId, ChatOptions, ChatSummary, EndReason, Error, Mode, Overrides, Stage, TurnEvent,
};

/// The owner of running turns. It uses every other owner, and none of them knows it.
pub(crate) struct TurnRunner {
    pub(crate) env: Environment,
    pub(crate) store: Arc<Store>,
    pub(crate) servers: Arc<Servers>,
    pub(crate) models: Arc<Models>,
    pub(crate) agents: Arc<Agents>,
    pub(crate) approvals: Arc<Approvals>,
    pub(crate) chats: Arc<Chats>,
    pub(crate) projects: Arc<Projects>,
    pub(crate) warming: Mutex<warm::Warming>,
    /// The messages whose attachments are being read.
    pub(crate) attaching: Mutex<Vec<(ChatId, CancellationToken)>>,
}

impl TurnRunner {
    /// Warming does not count, since it yields at once.
    fn is_model_taken(&self) -> bool {
        self.chats.live.count() > 1 && self.models.is_in_use()
    }
}

/// What a turn was asked to do.
struct TurnRequest {
    chat: ChatSummary,
    options: ChatOptions,
    overrides: Overrides,
    delegation: Option<DelegatedTask>,
    /// Each is cancelled when a turn that was sent earlier in the same chat ends.
    predecessors: Vec<CancellationToken>,
}

/// What answers a message. It is read from the text once, when the message is sent.
enum Work {
    Model,
    Agent(AgentChoice),
    /// With the arguments of the call.
    Delegate(Map<String, Value>),
    Undo,
    Remember(Note),
}

impl Work {
    /// The text of a delegated task is a model's, and so is never a command.
    fn of(text: &str, options: &ChatOptions, is_delegated: bool) -> Result<Self, Error> {
        if !is_delegated && let Some(arguments) = delegate::parse_command(text)? {
            return Ok(Self::Delegate(arguments));
        }
        if !is_delegated
            && options.agent.is_none()
            && let Some(note) = Note::asked_for(text)?
        {
            return Ok(Self::Remember(note));
        }
        Ok(match &options.agent {
            Some(choice) => Self::Agent(choice.clone()),
            None if options.mode != Mode::Planner && undo::is_command(text) => Self::Undo,
            None => Self::Model,
        })
    }
}

async fn run(work: Work, mut request: TurnRequest, recorder: Recorder, stop: CancellationToken) {
    let runner = &recorder.runner;
    let outcome = tokio::select! {
        outcome = answer(work, &mut request, &recorder, &stop) => outcome,
        never = recorder.keep_saving() => match never {},
    };
    // A task that the turn was waiting for ends with it.
    let awaited: Vec<_> = recorder
        .turn()
        .calls()
        .filter(|call| call.result.is_none())
        .filter_map(|call| call.child.clone())
        .collect();
    for child in awaited {
        runner.chats.live.stop(&child).await;
    }
    let reason = outcome.unwrap_or(Ok(EndReason::Cancelled)).unwrap_or_else(|error| {
        error.log();
        recorder.emit(TurnEvent::Error(error));
        EndReason::Error
    });
    if recorder.turn().calls().any(|call| call.server == CODE) {
        let (chats, chat) = (runner.chats.clone(), request.chat.clone());
        let _ = tokio::task::spawn_blocking(move || chats.catch_up(&chat)).await;
    }
    recorder.finish(reason);
    runner.env.events.changed(Topic::Servers);
    runner.resume_warming();
}

/// `None` if it was stopped.
async fn answer(
    work: Work,
    request: &mut TurnRequest,
    recorder: &Recorder,
    stop: &CancellationToken,
) -> Option<Result<EndReason, Error>> {
    match work {
        Work::Model => stop.run_until_cancelled(ask_model(request, recorder, Purpose::Answer)).await,
        Work::Agent(choice) => Some(agent::run(request, &choice, recorder, stop).await),
        Work::Delegate(arguments) => stop.run_until_cancelled(hand_over(request, recorder, arguments)).await,
        Work::Remember(note) => Some(briefing::remember(request, recorder, note)),
        // It is meant for the turn before it, which may still be running.
        Work::Undo => {
            stop.run_until_cancelled(wait_for_predecessors(request, recorder)).await?;
            Some(undo::run_command(request, recorder, Undo::LastTurn).await)
        }
    }
}

async fn hand_over(
    request: &mut TurnRequest,
    recorder: &Recorder,
    arguments: Map<String, Value>,
) -> Result<EndReason, Error> {
    if let Some(reason) = delegate::run_command(request, recorder, arguments).await? {
        return Ok(reason);
    }
    request.overrides.servers = Some(BTreeSet::new());
    ask_model(request, recorder, Purpose::Review).await
}

async fn ask_model(request: &TurnRequest, recorder: &Recorder, purpose: Purpose) -> Result<EndReason, Error> {
    wait_for_predecessors(request, recorder).await;
    converse::run(request, recorder, purpose).await
}

async fn wait_for_predecessors(request: &TurnRequest, recorder: &Recorder) {
    for ending in request.predecessors.iter().filter(|ending| !ending.is_cancelled()) {
        recorder.emit(TurnEvent::Stage(Stage::Queued));
        ending.cancelled().await;
    }
}
