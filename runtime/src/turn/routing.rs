//! Which servers a turn gets.

use std::collections::BTreeSet;

use super::context::TurnContext;
use super::model::TurnModel;
use super::reply::Replier;
use crate::router::Route;
use crate::web::{WEB, addresses_in};
use crate::{Notice, ServerChoice};

/// A router that reads more than a message has found no cached prefix, and the chat will find none either.
const COLD_ROUTER_TOKENS: u32 = 400;
/// About what a first reply then has to read: its tools, or a led model's examples, and some of the folder.
const COLD_CHAT_TOKENS: u32 = 1600;

/// The route, with the user's choices and what a follow-up inherits.
pub(super) fn choose_servers(cx: &TurnContext<'_>, model: &TurnModel<'_>, route: &Route) -> BTreeSet<String> {
    let mut servers = cx.request.overrides.servers.clone().unwrap_or_else(|| route.servers.clone());
    if route.is_follow_up()
        && let Some(previous) = cx.earlier.last()
    {
        servers.extend(previous.servers.iter().cloned());
    }
    let choices = cx.request.options.servers.iter();
    servers.extend(choices.filter(|(_, choice)| **choice == ServerChoice::Pinned).map(|(id, _)| id.clone()));
    // A model that chooses its own calls is offered all that its editor has lent.
    if !model.is_led() {
        servers.extend(cx.runner.servers.lent_to(&cx.request.chat.id).into_iter().map(|server| server.id));
    }
    servers.extend(addresses_in(&cx.message).next().map(|_| WEB.to_owned()));
    servers.retain(|id| cx.may_use(id) && cx.catalog.get(id).is_some_and(|server| !server.always_on));
    servers
}

pub(super) async fn ask_router(
    cx: &TurnContext<'_>,
    model: &TurnModel<'_>,
    replier: &mut Replier<'_>,
) -> Route {
    // A led model needs the kind of task even when the servers are given.
    let named = cx.request.overrides.servers.as_ref();
    if replier.only_looks() || named.is_some_and(|named| named.is_empty() || !model.is_led()) {
        return Route::default();
    }
    let router = cx.runner.servers.router(&cx.catalog, &cx.settings);
    let (recorder, project) = (cx.recorder, cx.request.chat.project.as_deref());
    let show_progress = |read, total| {
        if read == 0 && total > COLD_ROUTER_TOKENS {
            recorder.expect_reading(total + COLD_CHAT_TOKENS);
        }
        recorder.count_reading(read, total);
    };
    let routing = async { router.route(&*model.lease().await?, project, &cx.message, &show_progress).await };
    routing.await.unwrap_or_else(|error| {
        replier.notify_with_reply(Notice::RoutingFailed { cause: error.message });
        // mcp.json may be another chat's, so only this chat's own servers are kept.
        let servers = cx.earlier.last().map(|previous| previous.servers.clone()).unwrap_or_default();
        Route { servers, ..Route::default() }
    })
}
