//! One turn, from the stored message to the end of the reply.
//!
//! `accept` stores the message, `prepare` routes and starts servers, and `converse` loops between the
//! model and `calls`. Stop drops the future that does all this, so it works at every stage.

mod accept;
mod briefing;
mod calls;
mod context;
mod converse;
mod enable;
mod guide;
mod history;
mod prepare;
mod record;
mod toolbox;
mod warm;

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

pub(crate) use accept::unknown_turn;
pub(crate) use record::LiveTurns;

use self::record::Recorder;
use crate::{ChatOptions, ChatSummary, EndReason, Host, Overrides, Problem, Stage, TurnEvent};

/// What a turn was asked to do.
struct Order {
    chat: ChatSummary,
    options: ChatOptions,
    overrides: Overrides,
}

async fn run(host: Arc<Host>, order: Order, recorder: Recorder, stop: CancellationToken) {
    let reason = match stop.run_until_cancelled(wait_and_run(&host, &order, &recorder)).await {
        Some(Ok(reason)) => reason,
        Some(Err(problem)) => {
            tracing::warn!("a turn failed: {problem}");
            recorder.emit(TurnEvent::Error(problem));
            EndReason::Error
        }
        None => EndReason::Cancelled,
    };
    recorder.finish(reason);
    host.announce_servers();
}

async fn wait_and_run(host: &Host, order: &Order, recorder: &Recorder) -> Result<EndReason, Problem> {
    if host.live_turns.count() > 1 {
        recorder.emit(TurnEvent::Stage(Stage::Queued));
    }
    let _one_at_a_time = host.turn_queue.lock().await;
    recorder.start_timing();
    let (session, _no_restarts) = prepare::prepare(host, order, recorder).await?;
    session.converse().await
}
