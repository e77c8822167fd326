//! What each event of the runtime does to the window.

use levpro_runtime::{Command, Event, Material, Problem, ProblemKind, TurnEvent, TurnId};

use super::Window;
use super::action::{Action, Output};
use super::composer::SlashCommand;
use super::desktop::Request;
use super::dialogs::{Confirmation, Dialog, InstructionsEditor};
use super::saved::DraftKey;
use super::toasts::Toast;

impl Window {
    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Library { .. } => {
                self.state.apply(event);
                self.follow_library();
            }
            Event::FolderOpened(path) => {
                self.dialogs.retain(|dialog| !dialog.opens_folder());
                self.new_chat(Some(path));
            }
            Event::FolderNeedsConfirmation(path) => {
                self.dialogs.push(Dialog::Confirm(Confirmation::OpenHome(path)))
            }
            Event::Instructions { project, text } => match self.dialogs.last_mut() {
                Some(Dialog::Instructions(editor)) => editor.note_read(),
                _ => self.dialogs.push(Dialog::Instructions(InstructionsEditor::new(project, text))),
            },
            Event::Exported(path) => self.toasts.push(Toast::Saved(path)),
            Event::Notice(notice) => self.toasts.push(Toast::Notice(notice)),
            Event::Failed(problem) if !self.state.ready => self.start_failure = Some(problem),
            Event::Failed(problem) => self.report(problem),
            Event::TurnRejected { chat, problem } => {
                if let Some((key, unsent)) = self.unconfirmed.remove(&chat) {
                    self.saved.drafts.entry(key).or_default().restore(unsent);
                }
                // The refreshed library puts the remedy in the composer's place.
                if problem.kind == ProblemKind::MissingFolder && chat == self.state.chat.id {
                    self.send(Command::Refresh);
                } else {
                    self.toasts.push(Toast::Problem(problem));
                }
            }
            Event::TurnStarted { ref chat, ref after, .. } => {
                // Another process has added turns to the chat.
                let shown = &self.state.chat;
                let is_missing = |after: &TurnId| shown.turns.iter().all(|turn| turn.id != *after);
                if *chat == shown.id && !shown.loading && after.as_ref().is_some_and(is_missing) {
                    self.send(Command::OpenChat(chat.clone()));
                }
                let key = self.state.chat.draft_key();
                self.unconfirmed.remove(chat);
                self.state.apply(event);
                // What was typed while a chat's first message was being stored belongs to that chat.
                if let Some(typed) = self.saved.drafts.remove(&key) {
                    self.saved.drafts.insert(self.state.chat.draft_key(), typed);
                }
            }
            Event::Turn { event: TurnEvent::Done(_), .. } | Event::Changes { .. } => {
                self.state.apply(event);
                self.sidebar.refresh_tree();
                self.refresh_agents();
            }
            Event::ServerSaved(saved) => self.take_saved_server(saved),
            Event::Material(material) => self.take_material(material),
            Event::ImportsFound(_) | Event::Resources { .. } | Event::FileRead { .. } => {
                if let Some(dialog) = self.dialogs.last_mut() {
                    dialog.take_event(event);
                }
            }
            Event::SignInPage { ref url, .. } => {
                self.outputs.push(Output::Desktop(Request::Browse(url.clone())));
                self.state.apply(event);
            }
            Event::ServerTested { ref id, .. } if self.state.server_logs.contains_key(id) => {
                self.send(Command::ReadServerLog(id.clone()));
                self.state.apply(event);
            }
            event => self.state.apply(event),
        }
    }

    /// Their models and usage are learnt as they run.
    pub(super) fn refresh_agents(&mut self) {
        if self.state.agents.is_some() {
            self.send(Command::ListAgents);
        }
    }

    fn follow_library(&mut self) {
        if let Some(chat) = self.saved.last_chat.take() {
            self.open_chat(chat, None);
        }
        let state = &self.state;
        self.saved.drafts.retain(|key, _| match key {
            DraftKey::Chat(chat) => *chat == state.chat.id || state.summary(chat).is_some(),
            DraftKey::New(_) => true,
        });
    }

    /// A dialog that waits for an answer shows the failure itself.
    pub(super) fn report(&mut self, problem: Problem) {
        if !self.dialogs.last_mut().is_some_and(|dialog| dialog.take_problem(&problem)) {
            self.toasts.push(Toast::Problem(problem));
        }
    }

    fn take_saved_server(&mut self, saved: Result<String, Problem>) {
        match (saved, self.dialogs.last_mut()) {
            (Ok(id), _) => {
                self.dialogs.retain(|dialog| !matches!(dialog, Dialog::Server(_)));
                if let Some(Dialog::Settings(settings)) = self.dialogs.last_mut() {
                    settings.reveal_server(id.clone());
                }
                // The runtime goes on to test it.
                self.state.anticipate(&Command::TestServer(id));
            }
            (Err(problem), Some(Dialog::Server(editor))) => editor.note_refusal(problem),
            (Err(problem), _) => self.toasts.push(Toast::Problem(problem)),
        }
    }

    fn take_material(&mut self, material: Result<Material, Problem>) {
        let Some(material) = self.dialogs.last_mut().and_then(|dialog| dialog.end_fetch(material)) else {
            return;
        };
        let draft = self.saved.drafts.entry(self.state.chat.draft_key()).or_default();
        // The prompt takes the place of its command. With no argument to become, the rest stays.
        if let Some(Dialog::Prompt(form)) = self.dialogs.pop()
            && let Some((_, rest)) = SlashCommand::starting(&draft.text, &self.state)
        {
            draft.text = if form.takes_arguments() { String::new() } else { rest.to_owned() };
        }
        draft.fetched.extend(material.attachments);
        self.perform(Action::Write(material.text));
    }
}
