//! What the window knows of the runtime, built from its events.

mod chat;
mod servers;

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};

use levpro_catalog::Progress;
use levpro_runtime::{
    AgentOverview, ApprovalRequest, CallId, CallProgress, ChatId, ChatSummary, CodeActivity, Command, Error,
    Event, FolderEntry, ModelState, ModelsOverview, Outlook, Project, Question, SearchHit, ServerOverview,
    SettingsOverview, Stage, Stock, Turn, TurnEvent, TurnId,
};

pub(crate) use self::chat::OpenChat;
pub(crate) use self::servers::Trial;
use self::servers::Trials;

#[derive(Default)]
pub(crate) struct State {
    /// False until the settings have come, which choose the theme and the language.
    pub ready: bool,
    pub settings: SettingsOverview,
    pub projects: Vec<Project>,
    pub chats: Vec<ChatSummary>,
    pub servers: Vec<ServerOverview>,
    pub trials: Trials,
    /// Missing until they are asked for.
    pub agents: Option<Vec<AgentOverview>>,
    pub agent_checks: Trials,
    /// By project.
    pub code_activity: HashMap<PathBuf, CodeActivity>,
    pub models: Option<ModelsOverview>,
    pub model_state: ModelState,
    pub serving: Option<levpro_runtime::Serving>,
    /// By a listed model's id, or a file's path. Missing until they are asked for, like the next.
    pub outlooks: Option<HashMap<String, Outlook>>,
    /// With the project that they were listed for.
    pub skills: Option<(Option<PathBuf>, levpro_runtime::SkillList)>,
    pub sizes: Option<Vec<(Stock, u64)>>,
    /// That of the first release, which kept only one.
    pub last_endpoint: Option<levpro_runtime::ModelChoice>,
    pub pull: Option<Pull>,
    /// The time that the model still needs for the prefixes.
    pub reading_ahead: Option<std::time::Duration>,
    pub indexing: Option<levpro_runtime::IndexProgress>,

    pub chat: OpenChat,
    /// Turns that have not ended, in any chat.
    pub running: HashMap<TurnId, Running>,
    pub approvals: VecDeque<Pending<ApprovalRequest>>,
    pub questions: VecDeque<Pending<Question>>,

    /// By project and folder within it.
    pub folders: HashMap<(PathBuf, String), Vec<FolderEntry>>,
    pub found_files: Vec<String>,
    pub search: (String, Vec<SearchHit>),
    pub server_logs: HashMap<String, String>,
}

pub(crate) struct Running {
    pub chat: ChatId,
    pub stage: Option<Stage>,
    pub progress: Option<(CallId, CallProgress)>,
}

/// What a turn waits to hear from the user.
pub(crate) struct Pending<T> {
    pub chat: ChatId,
    pub turn: TurnId,
    pub request: T,
}

/// The download of a model. One that was stopped stays here, so that it can be resumed.
pub(crate) struct Pull {
    pub target: Option<String>,
    pub progress: Option<Progress>,
    /// The model that the hub refused, and the one that is fetched in its place.
    pub fallback: Option<(String, String)>,
    pub phase: PullPhase,
}

#[derive(PartialEq)]
pub(crate) enum PullPhase {
    Running,
    Cancelled,
    Failed(Error),
}

impl State {
    pub(crate) fn summary(&self, chat: &ChatId) -> Option<&ChatSummary> {
        self.chats.iter().find(|summary| summary.id == *chat)
    }

    pub(crate) fn agent(&self, name: &str) -> Option<&AgentOverview> {
        self.agents.as_ref()?.iter().find(|agent| agent.name == name)
    }

    /// An added server that has never listed its tools, which routing needs.
    pub(crate) fn is_untested(&self, id: &str) -> bool {
        self.servers
            .iter()
            .any(|server| server.id == id && server.command.is_some() && server.token_cost.is_none())
    }

    pub(crate) fn is_busy(&self, chat: &ChatId) -> bool {
        self.running.values().any(|running| running.chat == *chat)
    }

    pub(crate) fn waits_for_user(&self, call: &CallId) -> bool {
        self.approvals.iter().any(|approval| approval.request.call == *call)
            || self.questions.iter().any(|question| question.request.call == *call)
    }

    /// With the open chat's project.
    pub(crate) fn code_activity(&self) -> Option<(&PathBuf, &CodeActivity)> {
        self.code_activity.get_key_value(self.chat.project.as_ref()?)
    }

    pub(crate) fn is_pulling(&self) -> bool {
        self.pull.as_ref().is_some_and(|pull| pull.phase == PullPhase::Running)
    }

    /// The open chat's folder, if it is no longer where it was.
    pub(crate) fn missing_folder(&self) -> Option<&Path> {
        let path = self.chat.project.as_deref()?;
        self.projects.iter().any(|project| project.path == path && !project.exists).then_some(path)
    }

    /// Shows a command's effect at once, where waiting for the runtime would make a control flicker.
    pub(crate) fn anticipate(&mut self, command: &Command) {
        self.trials.anticipate(command);
        match (command, &mut self.pull) {
            (Command::SetPreferences(preferences), _) => self.settings.preferences = preferences.clone(),
            (Command::PullModel(target), pull) => {
                let target = target.clone();
                *pull = Some(Pull { target, progress: None, fallback: None, phase: PullPhase::Running });
            }
            (Command::Decide { call, .. }, _) => self.approvals.retain(|asked| asked.request.call != *call),
            (Command::Answer { call, .. }, _) => self.questions.retain(|asked| asked.request.call != *call),
            (Command::ListAgents, _) => _ = self.agents.get_or_insert_default(),
            (Command::ListOutlooks, _) => _ = self.outlooks.get_or_insert_default(),
            (Command::ListSkills(project), _) => {
                self.skills.take_if(|(listed, _)| listed != project);
                self.skills.get_or_insert_with(|| (project.clone(), Default::default()));
            }
            (Command::MeasureStorage, _) => self.sizes = None,
            (Command::ListFolder { project, folder }, _) => {
                _ = self.folders.entry((project.clone(), folder.clone())).or_default()
            }
            (Command::CheckAgent(name), _) => self.agent_checks.set(name.clone(), Trial::Testing),
            (Command::CancelPull, Some(pull)) => pull.phase = PullPhase::Cancelled,
            _ => {}
        }
    }

    pub(crate) fn apply(&mut self, event: Event) {
        match event {
            Event::Settings(settings) => {
                self.outlooks.take_if(|_| settings.added != self.settings.added);
                (self.settings, self.ready) = (settings, true);
            }
            Event::Library { projects, chats } => self.set_library(projects, chats),
            Event::Servers(servers) => {
                self.trials.forget_failures_of_running(&servers);
                self.servers = servers;
            }
            Event::SignInPage { id, url } => self.trials.set(id, Trial::SigningIn(Some(url))),
            Event::CodeActivity { project, activity } => drop(self.code_activity.insert(project, activity)),
            Event::Models(models) => {
                self.outlooks.take_if(|_| self.models.as_ref() != Some(&models));
                self.models = Some(models);
            }
            Event::ModelState(state) => self.model_state = state,
            Event::Serving(serving) => self.serving = serving,
            Event::ReadingAhead(left) => self.reading_ahead = left,
            Event::IndexProgress(progress) => self.indexing = progress,
            Event::PullProgress(progress) => self.advance_pull(progress),
            Event::ChatOpened(chat) if chat.summary.id == self.chat.id => {
                if std::mem::take(&mut self.chat.loading) {
                    self.chat.options = chat.options;
                }
                self.chat.project = chat.summary.project;
                self.chat.turns = chat.turns;
                self.chat.revision += 1;
            }
            Event::TurnStarted { chat, after, turn } => self.start_turn(chat, after, *turn),
            Event::Turn { chat, turn, event } => self.advance_turn(chat, turn, event),
            Event::Changes { turn, changes, .. } => {
                if let Some(turn) = self.chat.turn(&turn) {
                    turn.changes = changes;
                }
            }
            _ => {}
        }
    }

    fn set_library(&mut self, projects: Vec<Project>, chats: Vec<ChatSummary>) {
        let was_listed = |state: &Self| {
            let in_project = |project: &Project| Some(&project.path) == state.chat.project.as_ref();
            (state.summary(&state.chat.id).is_some(), state.projects.iter().any(in_project))
        };
        let (had_chat, had_project) = was_listed(self);
        (self.projects, self.chats) = (projects, chats);
        let (_, has_project) = was_listed(self);
        match self.summary(&self.chat.id) {
            Some(summary) => self.chat.project = summary.project.clone(),
            None if had_project && !has_project => self.chat = OpenChat::fresh(None),
            None if had_chat => self.chat = OpenChat::fresh(self.chat.project.take()),
            None => {}
        }
    }

    /// A pull that the user cancelled also ends in an error, which is not shown.
    pub(crate) fn fail_pull(&mut self, error: Error) {
        if let Some(pull) = &mut self.pull
            && pull.phase == PullPhase::Running
        {
            pull.phase = PullPhase::Failed(error);
        }
    }

    fn advance_pull(&mut self, progress: Progress) {
        match (progress, &mut self.pull) {
            (Progress::FallingBack { refused, instead }, Some(pull)) => {
                pull.fallback = Some((refused, instead))
            }
            (progress, Some(pull)) => pull.progress = Some(progress),
            (_, None) => {}
        }
    }

    fn start_turn(&mut self, chat: ChatId, after: Option<TurnId>, turn: Turn) {
        let is_shown = chat == self.chat.id && !self.chat.loading;
        self.running.insert(turn.id.clone(), Running { chat, stage: None, progress: None });
        if is_shown {
            let turns = &mut self.chat.turns;
            match after {
                None => turns.clear(),
                Some(after) => {
                    if let Some(last) = turns.iter().rposition(|earlier| earlier.id == after) {
                        turns.truncate(last + 1);
                    }
                }
            }
            turns.push(turn);
            self.chat.revision += 1;
        }
    }

    fn advance_turn(&mut self, chat: ChatId, turn: TurnId, event: TurnEvent) {
        if chat == self.chat.id
            && let Some(shown) = self.chat.turn(&turn)
        {
            shown.apply(&event);
        }
        let mut stage = None;
        match event {
            TurnEvent::Stage(next) => stage = Some(next),
            // These come in the middle of a wait.
            TurnEvent::Routed { .. } | TurnEvent::Context(_) | TurnEvent::Notice(_) => return,
            TurnEvent::ApprovalNeeded(request) => {
                self.approvals.push_back(Pending { chat, turn: turn.clone(), request });
            }
            TurnEvent::QuestionAsked(request) => {
                self.questions.push_back(Pending { chat, turn: turn.clone(), request });
            }
            TurnEvent::CallProgress { call, progress } => {
                if let Some(running) = self.running.get_mut(&turn) {
                    running.progress = Some((call, progress));
                }
            }
            TurnEvent::Decided { call, .. }
            | TurnEvent::QuestionClosed(call)
            | TurnEvent::CallFinished { call, .. } => {
                self.approvals.retain(|approval| approval.request.call != call);
                self.questions.retain(|question| question.request.call != call);
            }
            TurnEvent::Done(_) => {
                self.running.remove(&turn);
                self.approvals.retain(|approval| approval.turn != turn);
                self.questions.retain(|question| question.turn != turn);
            }
            _ => {}
        }
        if let Some(running) = self.running.get_mut(&turn) {
            running.stage = stage;
        }
    }
}
