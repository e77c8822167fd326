//! The `delegate` server, whose calls hand a task to an agent.

use async_trait::async_trait;

use super::{Arguments, Handler, Tools};
use crate::turn::context::TurnContext;
use crate::turn::delegate::{RUN, serve};
use crate::{Call, CallResult, Error};

pub(super) struct Delegate;

#[async_trait]
impl Handler for Delegate {
    /// Fills in the agent, so that the user sees who is to get the task before they approve it.
    async fn complete(&self, cx: &TurnContext<'_>, tool: &str, arguments: &mut Arguments) {
        if tool == RUN && !arguments.contains_key("agent") {
            let agent = cx.runner.agents.pick_for(&cx.message).await;
            arguments.extend(agent.map(|agent| ("agent".to_owned(), agent.into())));
        }
    }

    async fn run(
        &self,
        tools: &mut Tools<'_>,
        call: &Call,
        arguments: Arguments,
    ) -> Result<CallResult, Error> {
        Ok(serve(tools.cx.request, tools.cx.recorder, call, arguments).await)
    }
}
