//! Sends the replies to one request.
//!
//! A step of the model takes seconds on a CPU and cannot be interrupted, so Stop is answered by the
//! thread that hears it. The model's thread finishes its step, keeps the work, and is no longer heard.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::protocol::{Done, EngineError, Reply, Request, StopReason};

pub(crate) type Output = Arc<dyn Fn(Reply) + Send + Sync>;

pub(crate) struct Responder {
    output: Output,
    state: Mutex<State>,
}

enum State {
    /// Stop ends the request with this reply, or is ignored.
    Open {
        if_stopped: Option<Reply>,
    },
    Answered,
}

impl Responder {
    pub(crate) fn new(request: &Request, output: Output) -> Self {
        let if_stopped = match request {
            Request::Generate(_) => Some(Reply::Done(Done {
                reason: StopReason::Stopped,
                stop: None,
                prompt_tokens: 0,
                reused_tokens: 0,
                output_tokens: 0,
            })),
            Request::Score(_) => Some(Reply::Failed(EngineError::Stopped)),
            Request::Load(_) | Request::Count { .. } | Request::Stop | Request::Guest(_) => None,
        };
        Self { output, state: Mutex::new(State::Open { if_stopped }) }
    }

    /// Fails with [`EngineError::Stopped`], sending nothing, if the request has had its final reply.
    pub(crate) fn send(&self, reply: Reply) -> Result<(), EngineError> {
        let mut state = self.state();
        if matches!(*state, State::Answered) {
            return Err(EngineError::Stopped);
        }
        if reply.is_final() {
            *state = State::Answered;
        }
        (self.output)(reply);
        Ok(())
    }

    pub(crate) fn ensure_open(&self) -> Result<(), EngineError> {
        if matches!(*self.state(), State::Answered) { Err(EngineError::Stopped) } else { Ok(()) }
    }

    /// Updates the figures that a stopped generation reports.
    pub(crate) fn count(&self, update: impl FnOnce(&mut Done)) {
        if let State::Open { if_stopped: Some(Reply::Done(done)) } = &mut *self.state() {
            update(done);
        }
    }

    pub(crate) fn stop(&self) {
        let mut state = self.state();
        if let State::Open { if_stopped } = &mut *state
            && let Some(reply) = if_stopped.take()
        {
            *state = State::Answered;
            (self.output)(reply);
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
