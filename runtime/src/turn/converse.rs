//! A turn that the chat's model answers: route, start the servers, brief the model, and lead it or let it choose its calls.

use levpro_prompts::hints;

use super::context::TurnContext;
use super::jobs::RunJob;
use super::model::TurnModel;
use super::record::Recorder;
use super::reply::Replier;
use super::tools::{Activity, Registry, Tools, tell_sources};
use super::{TurnRequest, attachments, briefing, folder, lead, routing, tool_loop, undo};
use crate::events::Topic;
use crate::router::Route;
use crate::servers::Selection;
use crate::{EndReason, Error, Mode, Notice, Stage, TurnEvent};

#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Answer,
    /// The turn's one call is the user's own, and the model only tells of its result.
    Review,
}

pub(super) async fn run(
    request: &TurnRequest,
    recorder: &Recorder,
    purpose: Purpose,
) -> Result<EndReason, Error> {
    recorder.start_timing();
    let cx = &TurnContext::open(request, recorder)?;
    let model = &TurnModel::load(cx).await?;
    let mut replier = Replier::new(cx, model);

    recorder.emit(TurnEvent::Stage(Stage::Routing));
    let route = routing::ask_router(cx, model, &mut replier).await;
    let selection = Selection { root: cx.root.clone(), servers: routing::choose_servers(cx, model, &route) };
    recorder.emit(TurnEvent::Routed {
        servers: selection.servers.clone(),
        cached: route.cached,
        ms: route.ms,
    });

    recorder.emit(TurnEvent::Stage(Stage::StartingServers));
    let _no_restarts = cx.runner.servers.begin_turn(&selection, &|notice| cx.notify(notice))?;
    let registry = Registry::new(request.options.mode, model.get(), &cx.settings, &RunJob);
    let mut tools = Tools::new(cx, model, selection, registry);
    tools.declare_tools().await?;
    cx.runner.env.events.changed(Topic::Servers);

    match purpose {
        Purpose::Answer => answer(&mut tools, &mut replier, &route).await,
        Purpose::Review => {
            recorder.emit(TurnEvent::Hint(hints::REVIEW_REPORT.to_owned()));
            replier.answer(&tools).await
        }
    }
}

async fn answer<'a>(
    tools: &mut Tools<'a>,
    replier: &mut Replier<'a>,
    route: &Route,
) -> Result<EndReason, Error> {
    let (cx, model) = tools.turn();
    let turn = cx.recorder.turn();
    let is_continued = turn.context().is_some() || turn.calls().next().is_some() || !turn.reply().is_empty();
    if !is_continued {
        for reversal in undo::untold_reversals(cx.runner, &cx.earlier, &turn) {
            cx.recorder.emit(TurnEvent::Reversed(reversal));
        }
        briefing::brief(cx, model).await?;
    }
    attachments::digest(cx, model).await?;
    let mut wants_change = route.wants_change && cx.request.options.mode != Mode::Planner;
    let reason = if !model.is_led() {
        if !is_continued {
            folder::give_whole_context(cx, model).await?;
        }
        tool_loop::run(tools, replier).await?
    } else if is_continued || replier.only_looks() {
        replier.answer(tools).await?
    } else {
        let ending = lead::run(tools, replier, route).await?;
        wants_change = ending.wants_change;
        ending.reason
    };
    tell_sources(cx);
    // A model will say that it did what it was asked, whether or not it did.
    let Activity { tried_to_write, has_unrecorded_effects, .. } = *tools.activity();
    if (wants_change || tried_to_write) && !has_unrecorded_effects && cx.changes().files.is_empty() {
        cx.notify(Notice::NothingChanged);
    }
    Ok(reason)
}
