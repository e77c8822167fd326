//! One turn, from the stored message to the end of the reply.
//!
//! `accept` stores the message, and `prepare` routes and starts servers. Then `converse` loops between the
//! model and its `tools`, or `lead` takes a weak model through the job. Stop drops the future that does all this, so it works at every stage.
//! In a chat with an ACP agent, `agent` takes the place of all but `accept`.

mod accept;
mod agent;
mod attend;
mod briefing;
mod budget;
mod compaction;
mod context;
mod converse;
mod delegate;
mod history;
mod lead;
mod prepare;
mod record;
mod reply;
mod report;
mod runaway;
mod tools;
mod undo;
mod warm;

use tokio_util::sync::CancellationToken;

pub(crate) use accept::unknown_turn;
pub(crate) use delegate::{DELEGATE, tools as delegate_tools};
pub(crate) use record::LiveTurns;

use self::agent::Errand;
use self::prepare::Session;
use self::record::Recorder;
use self::tools::Activity;
use crate::model::Model;
use crate::{Agent, ChatOptions, ChatSummary, EndReason, Notice, Overrides, Problem, Stage, TurnEvent};

/// What a turn was asked to do.
struct Order {
    chat: ChatSummary,
    options: ChatOptions,
    overrides: Overrides,
    errand: Option<Errand>,
}

async fn run(mut order: Order, recorder: Recorder, stop: CancellationToken) {
    let host = &recorder.host;
    let outcome = tokio::select! {
        outcome = answer(&mut order, &recorder, &stop) => outcome,
        never = recorder.keep_saving() => match never {},
    };
    // A task that the turn was waiting for ends with it.
    let awaited: Vec<_> = recorder
        .turn()
        .calls()
        .filter(|call| call.result.is_none())
        .filter_map(|call| call.child.clone())
        .collect();
    for child in awaited {
        host.live_turns.stop(&child).await;
    }
    let reason = outcome.unwrap_or(Ok(EndReason::Cancelled)).unwrap_or_else(|problem| {
        tracing::warn!("a turn failed: {problem}");
        recorder.emit(TurnEvent::Error(problem));
        EndReason::Error
    });
    recorder.finish(reason);
    host.announce_servers();
}

/// `None` if it was stopped.
async fn answer(
    order: &mut Order,
    recorder: &Recorder,
    stop: &CancellationToken,
) -> Option<Result<EndReason, Problem>> {
    match (delegate::parse_command(&recorder.turn().message.text), order.options.external.clone()) {
        (Ok(Some(arguments)), _) if order.errand.is_none() => {
            stop.run_until_cancelled(delegate::run_command(order, recorder, arguments)).await
        }
        (_, Some(choice)) => Some(agent::run(order, &choice, recorder, stop).await),
        (_, None)
            if order.options.agent != Agent::Planner && undo::is_command(&recorder.turn().message.text) =>
        {
            Some(undo::run_command(order, recorder).await)
        }
        (_, None) => stop.run_until_cancelled(ask_model(order, recorder, work)).await,
    }
}

async fn work(mut session: Session<'_>) -> Result<EndReason, Problem> {
    let turn = session.recorder.turn();
    let is_continued = turn.context().is_some() || turn.calls().next().is_some() || !turn.reply().is_empty();
    if !is_continued {
        for reversal in undo::untold_reversals(session.host, &session.earlier, &turn) {
            session.recorder.emit(TurnEvent::Reversed(reversal));
        }
    }
    session.digest_attachments().await?;
    let reason = match &session.model {
        Model::Local(_) if session.briefing.is_led && is_continued => session.answer().await?,
        Model::Local(model) if session.briefing.is_led => {
            let model = model.clone();
            lead::run(&mut session, model).await?
        }
        _ => {
            if !is_continued {
                session.give_whole_context().await?;
            }
            session.converse().await?
        }
    };
    // A model will say that it did what it was asked, whether or not it did.
    let Activity { tried_to_write, has_unrecorded_effects, .. } = session.activity;
    if (session.wants_change || tried_to_write)
        && !has_unrecorded_effects
        && session.changes().files.is_empty()
    {
        session.notify(Notice::NothingChanged);
    }
    Ok(reason)
}

async fn ask_model<'a, F>(
    order: &'a Order,
    recorder: &'a Recorder,
    talk: impl FnOnce(Session<'a>) -> F,
) -> Result<EndReason, Problem>
where
    F: Future<Output = Result<EndReason, Problem>>,
{
    let host = &recorder.host;
    if host.live_turns.count() > 1 {
        recorder.emit(TurnEvent::Stage(Stage::Queued));
    }
    let _one_at_a_time = host.turn_queue.lock().await;
    recorder.start_timing();
    let (session, _no_restarts) = prepare::prepare(host, order, recorder).await?;
    talk(session).await
}
