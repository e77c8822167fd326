//! Checks a request for a turn, stores its message, and starts it.

use std::sync::Arc;

use chrono::Local;
use levpro_prompts::hints;
use tracing::Instrument;

use super::agent::DelegatedTask;
use super::record::Recorder;
use super::{TurnRequest, TurnRunner, Work, title};
use crate::attachments::Attached;
use crate::chats::unknown_turn;
use crate::events::Topic;
use crate::sync::Locked;
use crate::workspace_root::{WorkspaceRoot, canonical_folder};
use crate::{
    Ask, Attachment, Chat, ChatId, ChatOptions, ChatSummary, Entry, Error, ErrorKind, Input, Overrides, Turn,
    TurnId, UserMessage, attachments,
};

/// About a million tokens, which no model on a desktop reads.
const MAX_MESSAGE_MEGABYTES: usize = 4;

impl TurnRunner {
    /// From this call on, and not only once the future runs, Stop keeps the message from being sent.
    pub(crate) fn attach_and_ask(
        self: &Arc<Self>,
        mut ask: Ask,
    ) -> impl Future<Output = Result<(), Error>> + use<> {
        let sources = match &mut ask.input {
            Input::Message { attachments, .. } => std::mem::take(attachments),
            _ => Vec::new(),
        };
        let (runner, stop) = (self.clone(), self.env.closing.child_token());
        self.attaching.locked().push((ask.chat.clone(), stop.clone()));
        async move {
            let read = stop.run_until_cancelled(attachments::read_all(&runner.env.parser(), sources)).await;
            stop.cancel();
            runner.attaching.locked().retain(|(_, stop)| !stop.is_cancelled());
            let stopped = || Err(ErrorKind::Attachment.because("The message was stopped, and not sent."));
            runner.ask(ask, read.unwrap_or_else(stopped)?)
        }
    }

    /// Returns once the chat's turns have ended and are saved.
    pub(crate) async fn stop(&self, chat: &ChatId) {
        for (_, stop) in self.attaching.locked().iter().filter(|(own, _)| own == chat) {
            stop.cancel();
        }
        self.chats.live.stop(chat).await;
    }

    pub(crate) fn ask(self: &Arc<Self>, ask: Ask, mut attached: Vec<Attached>) -> Result<(), Error> {
        ask.overrides.servers.iter().flatten().try_for_each(|id| self.servers.find(id).map(drop))?;
        ask.overrides.allowed_servers.iter().try_for_each(|name| self.approvals.grantee(name).map(drop))?;
        // Held from here, so that the turn which is read as the last one stays the last.
        let _claim = self.chats.claim(&ask.chat)?;
        let mut chat = self.chat_for(&ask)?;
        chat.options = ask.options.unwrap_or(chat.options);
        if chat.summary.project.is_none() && !attached.is_empty() {
            // A turn that cannot run leaves no sandbox behind.
            if chat.options.agent.is_none() {
                self.models.choice(&self.env.settings.read()?, ask.overrides.model.as_ref())?;
            }
            let sandbox = WorkspaceRoot::of_chat(&self.env.data, &chat.summary).open(&self.env.data)?;
            attached.iter_mut().try_for_each(|file| file.put_into(&sandbox))?;
        }
        let attachments = attached.into_iter().map(|file| file.attachment).collect();
        let turn = self.next_turn(&mut chat, ask.input, attachments)?;
        self.start_turn(chat, turn, ask.overrides, None)
    }

    /// If one of the replaced turns cannot be undone, the message is not sent.
    pub(crate) fn undo_and_ask(self: &Arc<Self>, ask: Ask) -> Result<(), Error> {
        let turns = self.chats.get(ask.chat.as_str())?.turns;
        let first =
            turns.iter().position(|turn| Some(&turn.id) == ask.input.replaced_turn()).unwrap_or(turns.len());
        for turn in turns[first..].iter().rev().filter(|turn| turn.changes.stand()) {
            self.undo(&ask.chat, &turn.id)?;
        }
        self.ask(ask, Vec::new())
    }

    pub(super) fn start_turn(
        self: &Arc<Self>,
        mut chat: Chat,
        turn: Turn,
        overrides: Overrides,
        delegation: Option<DelegatedTask>,
    ) -> Result<(), Error> {
        let claim = self.chats.claim(&chat.summary.id)?;
        let work = Work::of(&turn.message.text, &chat.options, delegation.is_some())?;
        // A turn that cannot run leaves no chat behind, and the front end keeps the message.
        match &work {
            _ if delegation.is_some() => {}
            Work::Delegate(_) | Work::Remember(_) => {}
            Work::Agent(choice) => drop(self.agents.find(&choice.name)?),
            Work::Undo | Work::Model => {
                self.models.choice(&self.env.settings.read()?, overrides.model.as_ref())?;
            }
        }
        if chat.summary.title.is_empty() {
            chat.summary.title = title::of(&turn.message);
        }
        chat.summary.updated_at = self.env.clock.now();
        let after = chat.turns.last().map(|parent| parent.id.clone());
        chat.turns.push(turn.clone());
        self.store.add_last_turn(&chat)?;

        self.stop_warming();
        let stop = self.env.closing.child_token();
        let predecessors = self.chats.live.endings(&chat.summary.id);
        let recorder = Recorder::start(self.clone(), &chat.summary, after, turn, stop.clone(), claim);
        self.env.events.changed(Topic::Library);
        let request =
            TurnRequest { chat: chat.summary, options: chat.options, overrides, delegation, predecessors };
        let span = tracing::info_span!("turn", chat = %request.chat.id, id = recorder.id.as_str());
        self.env.tasks.spawn(super::run(work, request, recorder, stop).instrument(span));
        Ok(())
    }

    fn chat_for(&self, ask: &Ask) -> Result<Chat, Error> {
        if let Some((summary, options)) = self.store.find_chat(ask.chat.as_str())? {
            summary.project.as_deref().map(canonical_folder).transpose()?;
            // A new turn needs only its parent, however long the chat is.
            let turns = match ask.input {
                Input::Message { .. } => Vec::from_iter(self.store.last_turn(&ask.chat)?),
                _ => self.store.branch(&ask.chat)?,
            };
            return Ok(Chat { summary, options, turns });
        }
        let project = ask.project.as_deref().map(|path| self.projects.add(path, false)).transpose()?;
        let summary = ChatSummary {
            id: ask.chat.clone(),
            title: String::new(),
            project,
            parent: None,
            is_pinned: false,
            updated_at: self.env.clock.now(),
        };
        Ok(Chat { summary, options: ChatOptions::default(), turns: Vec::new() })
    }

    /// The turn to run. `chat` is cut back to the turns that come before it.
    pub(super) fn next_turn(
        &self,
        chat: &mut Chat,
        input: Input,
        attachments: Vec<Attachment>,
    ) -> Result<Turn, Error> {
        let sent_at = self.env.clock.now().with_timezone(&Local).fixed_offset();
        let turn = match input {
            Input::Message { text, .. } => Turn::new(UserMessage { text, attachments, sent_at }),
            Input::Edit { turn, text } => {
                branch_off(chat, &turn, |old| UserMessage { text, sent_at, ..old })?
            }
            Input::Regenerate(turn) => branch_off(chat, &turn, |old| old)?,
            Input::Continue => self.reopen_last(chat)?,
        };
        if turn.message.text.trim().is_empty() && turn.message.attachments.is_empty() {
            return Err(ErrorKind::BadRequest.because("The message is empty. Type what you want done."));
        }
        if turn.message.text.len() > MAX_MESSAGE_MEGABYTES << 20 {
            let message = format!(
                "The message is longer than {MAX_MESSAGE_MEGABYTES} MB. Attach the text as a file instead."
            );
            return Err(ErrorKind::BadRequest.because(message));
        }
        Ok(turn)
    }

    fn reopen_last(&self, chat: &mut Chat) -> Result<Turn, Error> {
        let ended = chat.turns.pop().filter(|turn| !self.chats.live.contains(&turn.id));
        let mut turn =
            ended.ok_or_else(|| ErrorKind::BadRequest.because("This chat has no reply to continue."))?;
        turn.outcome = None;
        if !turn.reply().is_empty() {
            turn.entries.push(Entry::Hint(hints::CONTINUE.to_owned()));
        }
        Ok(turn)
    }
}

fn branch_off(
    chat: &mut Chat,
    beside: &TurnId,
    message: impl FnOnce(UserMessage) -> UserMessage,
) -> Result<Turn, Error> {
    let position = chat.turns.iter().position(|turn| turn.id == *beside);
    let old = position.and_then(|position| chat.turns.drain(position..).next());
    let old = old.ok_or_else(|| unknown_turn(&chat.summary.id))?;
    let mut turn = Turn::new(message(old.message));
    turn.branches.splice(..0, old.branches);
    Ok(turn)
}
