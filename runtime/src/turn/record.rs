//! Passes a running turn's events to the front end and into the store.

use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use levpro_catalog::FolderLock;
use tokio_util::sync::CancellationToken;

use super::TurnRunner;
use super::wait::Wait;
use crate::model::Usage;
use crate::sync::Locked;
use crate::{
    CallResult, CallStatus, ChatId, ChatSummary, EndReason, Event, Outcome, Stage, Turn, TurnEvent, TurnId,
};

/// At most this much of a streaming reply is lost if the host is killed.
const SAVE_INTERVAL: Duration = Duration::from_millis(250);
/// A turn is saved whole, so a huge one is saved less often: this many times as long apart as it takes.
const SAVE_SPACING: u32 = 20;

pub(super) struct Recorder {
    pub(super) runner: Arc<TurnRunner>,
    chat: ChatId,
    pub(super) project: Option<PathBuf>,
    pub(super) id: TurnId,
    turn: Arc<Mutex<Turn>>,
    meter: Mutex<Meter>,
    /// For the next reply's first token.
    wait: Mutex<Wait>,
}

struct Meter {
    started: Instant,
    has_unsaved: bool,
    /// How long the latest save took.
    save_time: Duration,
    save_failed: bool,
    /// When the current reply's first token came.
    writing_since: Option<Instant>,
    writing_time: Duration,
    replies: u32,
    outcome: Outcome,
}

impl Recorder {
    pub(super) fn start(
        runner: Arc<TurnRunner>,
        chat: &ChatSummary,
        after: Option<TurnId>,
        turn: Turn,
        stop: CancellationToken,
        claim: Arc<FolderLock>,
    ) -> Self {
        let (id, now) = (turn.id.clone(), Instant::now());
        runner.env.events.emit(Event::TurnStarted {
            chat: chat.id.clone(),
            after,
            turn: Box::new(turn.clone()),
        });
        let turn = Arc::new(Mutex::new(turn));
        runner.chats.live.add(chat.id.clone(), turn.clone(), stop, claim);
        let meter = Mutex::new(Meter {
            started: now,
            has_unsaved: false,
            save_time: Duration::ZERO,
            save_failed: false,
            writing_since: None,
            writing_time: Duration::ZERO,
            replies: 0,
            outcome: Outcome::default(),
        });
        Self {
            runner,
            chat: chat.id.clone(),
            project: chat.project.clone(),
            id,
            turn,
            meter,
            wait: Mutex::default(),
        }
    }

    /// The turn as far as it has come.
    pub(super) fn turn(&self) -> Turn {
        self.turn.locked().clone()
    }

    pub(super) fn emit(&self, event: TurnEvent) {
        // The short steps between two prompts would only make the countdown flicker.
        if matches!(event, TurnEvent::Stage(Stage::StartingServers | Stage::SearchingFolder))
            && self.wait.locked().is_long()
        {
            return;
        }
        let live = &self.runner.chats.live;
        live.between_snapshots(|| {
            let mut turn = self.turn.locked();
            turn.apply(&event);
            self.save_if_due(&turn, &event);
            let is_last = matches!(event, TurnEvent::Done(_));
            let event = Event::Turn { chat: self.chat.clone(), turn: self.id.clone(), event };
            if is_last {
                live.remove(&self.id, || self.runner.env.events.emit(event));
            } else {
                self.runner.env.events.emit(event);
            }
        });
    }

    pub(super) fn start_timing(&self) {
        self.meter.locked().started = Instant::now();
    }

    pub(super) fn expect_reading(&self, tokens: u32) {
        self.wait.locked().expect(tokens);
    }

    pub(super) fn count_reading(&self, read: u32, total: u32) {
        let mut wait = self.wait.locked();
        let left = wait.observe(read, total, Instant::now());
        if wait.is_long() {
            drop(wait);
            self.emit(TurnEvent::Stage(Stage::Reading { left }));
        }
    }

    pub(super) fn count_token(&self) {
        let mut meter = self.meter.locked();
        let elapsed = meter.started.elapsed().as_millis() as u64;
        meter.outcome.first_token_ms.get_or_insert(elapsed);
        if meter.writing_since.is_none() {
            meter.writing_since = Some(Instant::now());
            drop(meter);
            *self.wait.locked() = Wait::default();
            self.emit(TurnEvent::Stage(Stage::Writing));
        }
    }

    pub(super) fn count_reply(&self, usage: Usage, context_size: Option<u32>) {
        let meter = &mut *self.meter.locked();
        meter.writing_time += meter.writing_since.take().map_or(Duration::ZERO, |since| since.elapsed());
        meter.replies += 1;
        let outcome = &mut meter.outcome;
        if meter.replies == 1 {
            (outcome.prompt_tokens, outcome.reused_tokens) = (usage.prompt_tokens, usage.reused_tokens);
        }
        outcome.output_tokens = outcome.output_tokens.saturating_add(usage.output_tokens);
        outcome.context_used = usage.prompt_tokens.saturating_add(usage.output_tokens);
        outcome.context_size = context_size;
        // The clock starts at each reply's first token, so those tokens are not counted.
        let timed_tokens = outcome.output_tokens.saturating_sub(meter.replies);
        let speed = timed_tokens as f32 / meter.writing_time.as_secs_f32();
        outcome.tokens_per_second = speed.is_normal().then_some(speed);
    }

    pub(super) fn count_context(&self, used: u32, size: u32) {
        let outcome = &mut self.meter.locked().outcome;
        (outcome.context_used, outcome.context_size) = (used, Some(size));
    }

    pub(super) fn finish(&self, reason: EndReason) {
        let turn = self.turn();
        for call in turn.calls().filter(|call| call.result.is_none()) {
            let result = CallResult::of(CallStatus::Cancelled, levpro_prompts::hints::CANCELLED);
            self.emit(TurnEvent::CallFinished { call: call.id.clone(), result });
        }
        let changes = self.runner.chats.changes_of(&turn);
        if !changes.is_empty() {
            self.emit(TurnEvent::Changed(changes));
        }
        let outcome = Outcome { reason, ..self.meter.locked().outcome.clone() };
        self.emit(TurnEvent::Done(outcome));
    }

    /// Never ends. It runs beside the turn, since a reply may stall with its last words unsaved.
    pub(super) async fn keep_saving(&self) -> Infallible {
        loop {
            let pause = SAVE_INTERVAL.max(self.meter.locked().save_time * SAVE_SPACING);
            tokio::time::sleep(pause).await;
            let (turn, mut meter) = (self.turn.locked(), self.meter.locked());
            if meter.has_unsaved {
                self.save(&turn, &mut meter);
            }
        }
    }

    fn save_if_due(&self, turn: &Turn, event: &TurnEvent) {
        let mut meter = self.meter.locked();
        match event {
            TurnEvent::Stage(_)
            | TurnEvent::ApprovalNeeded(_)
            | TurnEvent::Decided { .. }
            | TurnEvent::CallProgress { .. }
            | TurnEvent::QuestionAsked(_)
            | TurnEvent::QuestionClosed(_) => {}
            TurnEvent::Done(_) => self.save(turn, &mut meter),
            TurnEvent::Text(_) | TurnEvent::Reasoning(_) => meter.has_unsaved = true,
            _ if meter.save_time * SAVE_SPACING > SAVE_INTERVAL => meter.has_unsaved = true,
            _ => self.save(turn, &mut meter),
        }
    }

    fn save(&self, turn: &Turn, meter: &mut Meter) {
        let began = Instant::now();
        let saved = self.runner.store.save_turn(turn);
        (meter.has_unsaved, meter.save_time) = (saved.is_err(), began.elapsed());
        if let Err(error) = saved
            && !std::mem::replace(&mut meter.save_failed, true)
        {
            self.runner.env.events.emit(Event::Failed(error));
        }
    }
}

impl Drop for Recorder {
    /// A turn that panicked still ends, so that its chat does not wait for ever.
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.emit(TurnEvent::Done(Outcome { reason: EndReason::Error, ..Outcome::default() }));
        }
    }
}
