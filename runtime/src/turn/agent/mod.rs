//! A turn that an ACP agent answers, in a chat with it or in the child chat of a delegated task.

mod request;
mod session;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use async_trait::async_trait;
use chrono::TimeDelta;
use levpro_prompts::hints::clip;
use levpro_workspace::{Difference, Editor, Scope, Watch, Workspace};
use tokio_util::sync::CancellationToken;

use super::interaction::CallAttendant;
use super::record::Recorder;
use super::{TurnRequest, TurnRunner};
use crate::acp::{AgentProcess, Audience, KnownAgent, Lease, Terms, is_read_only_mode};
use crate::mcp::Attendant;
use crate::store::SessionKey;
use crate::workspace_root::WorkspaceRoot;
use crate::{
    AgentChoice, AgentPreferences, Answer, ApprovalReason, Call, Decision, EndReason, Error, ErrorKind,
    Field, Notice, QuestionKind, Stage, TurnEvent, TurnId,
};

const MAX_LISTED_CHARS: usize = 500;

/// What a delegated task has beyond an ordinary message.
pub(super) struct DelegatedTask {
    pub(super) continues_session: bool,
    pub(super) files: Vec<PathBuf>,
    pub(super) time_limit: TimeDelta,
    /// The parent's turn, if it waits for the task. The changes are then undone with that turn.
    pub(super) waiting_turn: Option<TurnId>,
}

struct AgentTurn<'a> {
    runner: &'a TurnRunner,
    request: &'a TurnRequest,
    recorder: &'a Recorder,
    choice: &'a AgentChoice,
    agent: KnownAgent,
    preferences: AgentPreferences,
    key: SessionKey,
    root: WorkspaceRoot,
    workspace: Workspace,
    /// Relative to the workspace.
    folder: PathBuf,
}

pub(super) async fn run(
    request: &TurnRequest,
    choice: &AgentChoice,
    recorder: &Recorder,
    stop: &CancellationToken,
) -> Result<EndReason, Error> {
    let runner = &*recorder.runner;
    let root = WorkspaceRoot::of_chat(&runner.env.data, &request.chat);
    let workspace = root.open(&runner.env.data)?;
    let turn = AgentTurn {
        agent: runner.agents.find(&choice.name)?,
        preferences: runner.env.settings.read()?.preferences.agents,
        key: SessionKey { chat: request.chat.owner().clone(), label: choice.label.clone() },
        folder: workspace
            .resolve(&format!("./{}", choice.folder))
            .map_err(|error| ErrorKind::MissingFolder.caused_by(error))?,
        runner,
        request,
        recorder,
        choice,
        root,
        workspace,
    };
    let Some(DelegatedTask { time_limit, .. }) = request.delegation else { return turn.run(stop).await };

    let (cut_off, out_of_time) =
        (stop.child_token(), runner.env.clock.sleep_until(runner.env.clock.now() + time_limit));
    let mut running = std::pin::pin!(turn.run(&cut_off));
    tokio::select! {
        outcome = &mut running => return outcome,
        () = out_of_time => cut_off.cancel(),
    }
    running.await?;
    Err(ErrorKind::Agent.because(format!(
        "{} was stopped after {} s. Continue its session, or pass a larger timeoutSeconds.",
        turn.agent.title,
        time_limit.num_seconds()
    )))
}

impl AgentTurn<'_> {
    async fn run(&self, stop: &CancellationToken) -> Result<EndReason, Error> {
        let waiting = || self.emit(TurnEvent::Stage(Stage::Queued));
        let lease = self.runner.agents.lease(&self.key, &self.agent, &self.preferences, waiting);
        let Some(mut lease) = stop.run_until_cancelled(lease).await else { return Ok(EndReason::Cancelled) };
        self.recorder.start_timing();
        let outcome = self.converse(&mut lease, stop).await;
        if let Some(process) = &lease.process {
            self.runner.env.events.report(self.runner.agents.learn_from(&self.agent, process));
        }
        outcome
    }

    async fn converse(&self, lease: &mut Lease, stop: &CancellationToken) -> Result<EndReason, Error> {
        self.emit(TurnEvent::Stage(Stage::StartingAgent));
        let Some(opened) = stop.run_until_cancelled(self.open_session(lease)).await else {
            return Ok(EndReason::Cancelled);
        };
        let (process, request) = opened?;
        let (watch, journal, written) = (self.watch().await?, self.runner.chats.journal(), Mutex::default());
        let is_read_only = self.choice.mode.as_deref().is_some_and(is_read_only_mode);
        let terms = Terms {
            workspace: &self.workspace,
            folder: self.folder.clone(),
            data_folder: self.runner.env.data.root().to_owned(),
            silence: self.preferences.silence(),
            editor: Editor::new(&self.workspace, Some((&journal, self.journalled_turn().as_str()))),
            written: &written,
            is_read_only,
        };
        self.emit(TurnEvent::Stage(Stage::AgentWorking));
        let outcome = process.prompt(request, terms, self, stop).await;
        self.note_usage(process, &outcome);
        let written = written.into_inner().unwrap_or_else(PoisonError::into_inner);
        self.runner.env.events.report(self.record_changes(watch, written, is_read_only).await);
        outcome
    }

    fn note_usage(&self, process: &mut AgentProcess, outcome: &Result<EndReason, Error>) {
        if let Some(usage) = &process.usage {
            self.recorder.count_context(usage.context_used, usage.context_size);
        }
        if *outcome == Ok(EndReason::Stop) && process.has_ignored_our_server() {
            self.notify(Notice::ServersIgnored { agent: self.agent.title.clone() });
        }
    }

    fn journalled_turn(&self) -> &TurnId {
        let waiting_turn =
            self.request.delegation.as_ref().and_then(|delegation| delegation.waiting_turn.as_ref());
        waiting_turn.unwrap_or(&self.recorder.id)
    }

    /// The agent writes with the user's rights, and need not tell us.
    async fn watch(&self) -> Result<Watch, Error> {
        let scope =
            Scope { folder: self.folder.clone(), max_files: self.preferences.max_scanned_files as usize };
        let (journal, turn) = (self.runner.chats.journal(), self.journalled_turn().clone());
        let watch = self.on_files(move |workspace| journal.watch(turn.as_str(), workspace, scope)).await?;
        watch.map_err(|error| ErrorKind::Storage.caused_by(error))
    }

    async fn record_changes(
        &self,
        watch: Watch,
        written: BTreeSet<String>,
        is_read_only: bool,
    ) -> Result<(), Error> {
        let difference = self.on_files(|workspace| watch.end(workspace)).await?;
        let Difference { mut changed, unrecorded, is_cut } =
            difference.map_err(|error| ErrorKind::Storage.caused_by(error))?;
        changed.extend(written);
        if is_cut {
            self.notify(Notice::ScanCut { files: self.preferences.max_scanned_files });
        }
        if !unrecorded.is_empty() {
            self.notify(Notice::BeyondUndo {
                files: clip(&Vec::from_iter(unrecorded).join(", "), MAX_LISTED_CHARS),
            });
        }
        if !changed.is_empty() {
            if is_read_only {
                self.notify(Notice::ChangedInReadOnlyMode { agent: self.agent.title.clone() });
            }
            self.emit(TurnEvent::AgentChanged(changed.into_iter().collect()));
        }
        Ok(())
    }

    /// Off the threads that relay other turns.
    async fn on_files<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Workspace) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let workspace = self.root.open(&self.runner.env.data)?;
        tokio::task::spawn_blocking(move || work(&workspace))
            .await
            .map_err(|error| ErrorKind::Storage.caused_by(error))
    }

    fn notify(&self, notice: Notice) {
        self.emit(TurnEvent::Notice(notice));
    }
}

#[async_trait]
impl Audience for AgentTurn<'_> {
    fn emit(&self, event: TurnEvent) {
        if matches!(event, TurnEvent::Text(_) | TurnEvent::Reasoning(_)) {
            self.recorder.count_token();
        }
        self.recorder.emit(event);
    }

    /// Read anew, since a grant may be given or revoked during the turn.
    fn has_granted(&self) -> bool {
        self.request.overrides.allowed_servers.iter().any(|name| name.to_lowercase() == self.agent.name)
            || self.runner.env.settings.read().is_ok_and(|settings| settings.has_granted_agent(&self.agent))
    }

    async fn approves(&self, call: &Call, reason: ApprovalReason, runs_in_jail: bool) -> bool {
        CallAttendant { recorder: self.recorder, call }.approve(reason, runs_in_jail).await
            != Decision::Denied
    }

    async fn ask(&self, call: &Call, message: String, fields: Vec<Field>) -> Answer {
        CallAttendant { recorder: self.recorder, call }.ask(message, QuestionKind::Form(fields)).await
    }
}
