//! The host's own tools. They run nothing of a server's: the calls that follow pass the gate like any other.

use async_trait::async_trait;
use levpro_prompts::hints;

use super::arguments::text;
use super::{Arguments, Handler, Tools};
use crate::gate::Effects;
use crate::turn::context::TurnContext;
use crate::turn::undo::undo_latest;
use crate::{Call, CallResult, CallStatus, Error};

/// Asks for a server that routing missed.
pub(super) struct EnableServer;

#[async_trait]
impl Handler for EnableServer {
    async fn effects(&self, _: &TurnContext<'_>, _: &str, _: &Arguments) -> Effects {
        Effects { only_reads: true, ..Effects::default() }
    }

    async fn run(&self, tools: &mut Tools<'_>, _: &Call, arguments: Arguments) -> Result<CallResult, Error> {
        let cx = tools.cx;
        let id = text(&arguments, "id").unwrap_or_default();
        if cx.may_use(&id)
            && let Some(server) = cx.catalog.get(&id).cloned()
        {
            tools.switch_on(&server)?;
            tools.declare_tools().await?;
        }
        Ok(match &tools.registry.specs_of(&id)[..] {
            [] => CallResult::of(CallStatus::Refused, hints::NO_SUCH_SERVER),
            specs if tools.model.is_local() => {
                CallResult::of(CallStatus::Succeeded, hints::more_tools(specs))
            }
            specs => CallResult::of(CallStatus::Succeeded, hints::server_enabled(specs)),
        })
    }
}

/// Searches the tools of a large server that were left out of the prompt.
pub(super) struct FindTools;

#[async_trait]
impl Handler for FindTools {
    async fn effects(&self, _: &TurnContext<'_>, _: &str, _: &Arguments) -> Effects {
        Effects { only_reads: true, ..Effects::default() }
    }

    async fn run(&self, tools: &mut Tools<'_>, call: &Call, _: Arguments) -> Result<CallResult, Error> {
        tools.fit_tools();
        let found = tools.registry.offered_by(&call.server);
        Ok(CallResult::of(CallStatus::Succeeded, hints::server_enabled(&found)))
    }
}

pub(super) struct Undo;

#[async_trait]
impl Handler for Undo {
    async fn run(&self, tools: &mut Tools<'_>, _: &Call, _: Arguments) -> Result<CallResult, Error> {
        let cx = tools.cx;
        let undone = undo_latest(cx.runner, &cx.request.chat.id, &cx.earlier).await?;
        Ok(match undone {
            Some((turn, _)) => {
                CallResult::of(CallStatus::Succeeded, hints::reversal(&turn.message.text, true))
            }
            None => CallResult::of(CallStatus::Failed, hints::NOTHING_TO_UNDO),
        })
    }
}
