//! What each event of the runtime does to the window.

use levpro_runtime::{CodeActivity, Command, Event, ModelChoice, TurnEvent, TurnId};

use super::Window;
use super::action::Output;
use super::desktop::Request;
use super::saved::DraftKey;
use super::toasts::Toast;

impl Window {
    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Library { .. } => {
                self.state.apply(event);
                self.follow_library();
            }
            Event::Settings(ref settings) => {
                // So at the start, after a download, and when another model is picked.
                if settings.model != self.state.settings.model
                    && matches!(settings.model, Some(ModelChoice::Local(_)))
                {
                    self.send(Command::ReadAhead(None));
                }
                self.state.apply(event);
            }
            Event::Answered { request, result } => self.take_answer(request, result),
            Event::Notice(notice) => self.toasts.push(Toast::Notice(notice)),
            Event::Failed(error) if !self.state.ready => self.start_failure = Some(error),
            Event::Failed(error) => self.toasts.push(Toast::Error(error)),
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
                self.refresh_files();
                self.refresh_agents();
            }
            Event::CodeActivity { ref project, ref activity } => {
                let (shown, jobs) = (&self.state.chat, |activity: &CodeActivity| activity.jobs.len());
                let has_ended = jobs(activity) < self.state.code_activity.get(project).map_or(0, jobs);
                // A job's last changes are added to the turn that started it.
                if has_ended
                    && shown.project.as_ref() == Some(project)
                    && !shown.is_new()
                    && !self.state.is_busy(&shown.id)
                {
                    self.send(Command::OpenChat(shown.id.clone()));
                }
                self.state.apply(event);
            }
            Event::SignInPage { ref url, .. } => {
                self.outputs.push(Output::Desktop(Request::Browse(url.clone())));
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
}
