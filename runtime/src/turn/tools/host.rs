//! The host's own tools. They run nothing of a server's: the calls that follow pass the gate like any other.

use async_trait::async_trait;
use levpro_prompts::hints;

use super::arguments::text;
use super::{Arguments, Handler};
use crate::gate::Effects;
use crate::turn::prepare::Session;
use crate::turn::undo::undo_latest;
use crate::{Call, CallResult, CallStatus, Problem};

/// Asks for a server that routing missed.
pub(super) struct EnableServer;

#[async_trait]
impl Handler for EnableServer {
    async fn effects(&self, _: &Session<'_>, _: &str, _: &Arguments) -> Effects {
        Effects { only_reads: true, ..Effects::default() }
    }

    async fn run(
        &self,
        session: &mut Session<'_>,
        _: &Call,
        arguments: Arguments,
    ) -> Result<CallResult, Problem> {
        let id = text(&arguments, "id").unwrap_or_default();
        if session.may_use(&id)
            && let Some(server) = session.catalog.get(&id).cloned()
        {
            session.switch_on(&server)?;
            session.declare_tools().await?;
        }
        Ok(match &session.briefing.tools.specs_of(&id)[..] {
            [] => CallResult::of(CallStatus::Refused, hints::NO_SUCH_SERVER),
            tools if session.briefing.declares_late => {
                CallResult::of(CallStatus::Succeeded, hints::more_tools(tools))
            }
            tools => CallResult::of(CallStatus::Succeeded, hints::server_enabled(tools)),
        })
    }
}

/// Searches the tools of a large server that were left out of the prompt.
pub(super) struct FindTools;

#[async_trait]
impl Handler for FindTools {
    async fn effects(&self, _: &Session<'_>, _: &str, _: &Arguments) -> Effects {
        Effects { only_reads: true, ..Effects::default() }
    }

    async fn run(&self, session: &mut Session<'_>, call: &Call, _: Arguments) -> Result<CallResult, Problem> {
        session.fit_tools();
        let found = session.briefing.tools.offered_by(&call.server);
        Ok(CallResult::of(CallStatus::Succeeded, hints::server_enabled(&found)))
    }
}

pub(super) struct Undo;

#[async_trait]
impl Handler for Undo {
    async fn run(&self, session: &mut Session<'_>, _: &Call, _: Arguments) -> Result<CallResult, Problem> {
        let undone = undo_latest(session.runner, &session.order.chat.id, &session.earlier).await?;
        Ok(match undone {
            Some((turn, _)) => {
                CallResult::of(CallStatus::Succeeded, hints::reversal(&turn.message.text, true))
            }
            None => CallResult::of(CallStatus::Failed, hints::NOTHING_TO_UNDO),
        })
    }
}
