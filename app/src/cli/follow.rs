//! Follows a turn to its end, with the tasks that it delegates, and answers what they ask.

use std::collections::HashSet;
use std::sync::Arc;

use levpro_runtime::{CallStatus, ChatId, Command, EndReason, Event, Host, Problem, TurnEvent};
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
    /// Fails if the turn is rejected.
    pub(super) async fn begin(
        chat: ChatId,
        mut events: UnboundedReceiver<Event>,
        mut printer: Printer,
    ) -> Result<Self, Problem> {
        // These are printed later, since `chat` comes first.
        let mut early = Vec::new();
        while let Some(event) = events.recv().await {
            match event {
                Event::TurnStarted { .. } => break,
                Event::TurnRejected { problem, .. } => {
                    let mut printer = Printer::Text(TextPrinter::default());
                    for event in early.iter() {
                        printer.print(event);
                    }
                    return Err(problem);
                }
                other => early.extend(remark(other)),
            }
        }
        printer.start(&chat);
        for event in early.iter() {
            printer.print(event);
        }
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
                    host.handle(Command::Decide { call: request.call, decision }).await;
                }
                Some(TurnEvent::QuestionAsked(question)) => {
                    let answer = questions::answer(&question).await;
                    host.handle(Command::Answer { call: question.call, answer }).await;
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
        host.handle(Command::Stop(self.chat.clone())).await;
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
        Event::Failed(problem) => Some(TurnEvent::Error(problem)),
        _ => None,
    }
}
