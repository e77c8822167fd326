//! What views ask for, and what the window asks of the world outside it.

use std::path::PathBuf;

use levpro_runtime::{AgentChoice, AgentOverview, ChatId, ChatOptions, Command, Input, Preferences, TurnId};

use super::desktop::{Answer, Request};
use super::dialogs::Dialog;
use super::preview::Place;
use super::shortcuts::Shortcut;
use super::state::State;

#[derive(Clone, Debug, PartialEq)]
pub enum Output {
    Runtime(Box<levpro_runtime::Request>),
    Desktop(Request),
}

pub(crate) enum Action {
    Send(Command),
    Desktop(Request),
    /// A path that was typed in place of a picked one.
    Typed(Answer),
    Run(Shortcut),
    Show(Dialog),
    NewChat(Option<PathBuf>),
    OpenChat(ChatId),
    /// Opens a chat at one of its turns, on whichever branch that is, and marks the query's words in it.
    Reveal {
        chat: ChatId,
        turn: TurnId,
        query: String,
    },
    /// Sends the draft.
    Submit,
    Ask(Input),
    /// Asks once the user has said what becomes of the replaced turns' changes.
    Replace {
        input: Input,
        undoes_first: bool,
    },
    /// Adds to the draft.
    Write(String),
    SetOptions(ChatOptions),
    /// Shows a file of the open project.
    View(Place),
}

#[derive(Default)]
pub(crate) struct Actions(Vec<Action>);

impl Actions {
    pub(crate) fn push(&mut self, action: Action) {
        self.0.push(action);
    }

    pub(crate) fn send(&mut self, command: Command) {
        self.push(Action::Send(command));
    }

    pub(crate) fn desktop(&mut self, request: Request) {
        self.push(Action::Desktop(request));
    }

    pub(crate) fn run(&mut self, shortcut: Shortcut) {
        self.push(Action::Run(shortcut));
    }

    pub(crate) fn show(&mut self, dialog: Dialog) {
        self.push(Action::Show(dialog));
    }

    pub(crate) fn prefer(&mut self, state: &State, change: impl FnOnce(&mut Preferences)) {
        let mut preferences = state.settings.preferences.clone();
        change(&mut preferences);
        self.send(Command::SetPreferences(preferences));
    }

    pub(crate) fn choose_agent(&mut self, state: &State, choice: AgentChoice) {
        self.push(Action::SetOptions(ChatOptions { agent: Some(choice), ..state.chat.options.clone() }));
    }

    /// They are looked for only once a view needs them, since that may start the user's shell.
    pub(crate) fn agents<'a>(&mut self, state: &'a State) -> &'a [AgentOverview] {
        if state.agents.is_none() {
            self.send(Command::ListAgents);
        }
        state.agents.as_deref().unwrap_or_default()
    }

    /// Of a listed model or a file, in words. They are worked out only once a view needs them.
    pub(crate) fn outlook(&mut self, state: &State, id_or_path: &str) -> String {
        let is_asked = |action: &Action| matches!(action, Action::Send(Command::ListOutlooks));
        if state.outlooks.is_none() && !self.0.iter().any(is_asked) {
            self.send(Command::ListOutlooks);
        }
        state
            .outlooks
            .as_ref()
            .and_then(|all| all.get(id_or_path))
            .map(super::wording::outlook)
            .unwrap_or_default()
    }

    /// Those for the open chat, which are asked for when they are first needed.
    pub(crate) fn skills<'a>(&mut self, state: &'a State) -> Option<&'a levpro_runtime::SkillList> {
        let listed = state.skills.as_ref().filter(|(project, _)| *project == state.chat.project);
        if listed.is_none() {
            self.send(Command::ListSkills(state.chat.project.clone()));
        }
        listed.map(|(_, list)| list)
    }

    pub(crate) fn into_vec(self) -> Vec<Action> {
        self.0
    }
}
