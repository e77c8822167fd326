//! Follows a turn to its end, with the tasks that it delegates, and answers what they ask.

use std::collections::HashSet;
use std::sync::Arc;

use levpro_runtime::{CallStatus, ChatId, Command, EndReason, Error, Event, Host, TurnEvent};
use tokio::sync::mpsc::UnboundedReceiver;

use super::events::{Printer, TextPrinter};
use super::terminal::note;
use super::{Status, approval, questions};

pub(super) struct Follower {
    chat: ChatId,
    events: UnboundedReceiver<Event>,
    printer: Printer,
    /// The child chats whose tasks are running.
    children: HashSet<ChatId>,
    status: Status,
}

impl Follower {
    /// `accepted` is the answer to the message. If that is an error, what came before it is still printed.
    pub(super) fn begin(
        chat: ChatId,
        accepted: Result<(), Error>,
        mut events: UnboundedReceiver<Event>,
        mut printer: Printer,
    ) -> Result<Self, Error> {
        match accepted {
            Ok(()) => printer.start(&chat),
            Err(_) => printer = Printer::Text(TextPrinter::default()),
        }
        while let Ok(event) = events.try_recv()
            && !matches!(event, Event::TurnStarted { .. })
        {
            if let Some(remark) = remark(event) {
                printer.print(&remark);
            }
        }
        accepted?;
        Ok(Self { chat, events, printer, children: HashSet::new(), status: Status::Done })
    }

    /// Background tasks would end with this process, so they are waited for too.
    pub(super) async fn follow(&mut self, host: &Arc<Host>) -> Status {
        let mut has_ended = false;
        while !has_ended || !self.children.is_empty() {
            let Some(event) = self.events.recv().await else { return Status::Failed };
            match self.take(event) {
                Some(TurnEvent::ApprovalNeeded(request)) => {
                    let decision = approval::decide(&request).await;
                    host.submit(Command::Decide { call: request.call, decision }.into()).await;
                }
                Some(TurnEvent::QuestionAsked(question)) => {
                    let answer = questions::answer(&question).await;
                    host.submit(Command::Answer { call: question.call, answer }.into()).await;
                }
                Some(TurnEvent::Done(_)) => {
                    has_ended = true;
                    if !self.children.is_empty() {
                        note("note: Waiting for the tasks in the background. Ctrl-C stops them.");
                    }
                }
                _ => {}
            }
        }
        self.status
    }

    pub(super) async fn stop(mut self, host: &Arc<Host>) {
        host.submit(Command::Stop(self.chat.clone()).into()).await;
        while let Ok(event) = self.events.try_recv() {
            self.take(event);
        }
    }

    /// Prints the event and notes what it means for the exit status. Of a child's, only questions come back.
    fn take(&mut self, event: Event) -> Option<TurnEvent> {
        let (child, event) = match event {
            Event::TurnStarted { chat, .. } => {
                self.children.insert(chat);
                return None;
            }
            Event::Turn { chat, event, .. } => (Some(chat).filter(|chat| *chat != self.chat), event),
            other => (None, remark(other)?),
        };
        if matches!(&event, TurnEvent::CallFinished { result, .. } if result.status == CallStatus::Denied)
            && self.status == Status::Done
        {
            self.status = Status::Denied;
        }
        let Some(child) = child else {
            self.printer.print(&event);
            if matches!(&event, TurnEvent::Error(_))
                || matches!(&event, TurnEvent::Done(outcome) if outcome.reason == EndReason::Error)
            {
                self.status = Status::Failed;
            }
            return Some(event);
        };
        self.printer.print_of_child(&event);
        if matches!(event, TurnEvent::Done(_)) {
            self.children.remove(&child);
            return None;
        }
        Some(event)
    }
}

fn remark(event: Event) -> Option<TurnEvent> {
    match event {
        Event::Notice(notice) => Some(TurnEvent::Notice(notice)),
        Event::Failed(error) | Event::Answered { result: Err(error), .. } => Some(TurnEvent::Error(error)),
        _ => None,
    }
}
