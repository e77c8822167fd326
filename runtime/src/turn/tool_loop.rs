//! The loop of a model that chooses its own calls: generate, run them, feed the results back, until it answers.

use levpro_prompts::hints;

use super::reply::Replier;
use super::tools::Tools;
use crate::model::ToolChoice;
use crate::{Call, EndReason, Error, Notice, TurnEvent};

const MAX_CALLS: usize = 25;
const MAX_MALFORMED_REPLIES: usize = 2;

pub(super) async fn run(tools: &mut Tools<'_>, replier: &mut Replier<'_>) -> Result<EndReason, Error> {
    let (cx, model) = tools.turn();
    let mut step = cx.last_step();
    // Those since the latest change, after which the same call may well be worth making again.
    let mut recent: Vec<Call> = Vec::new();
    let (mut calls_left, mut malformed_replies) = (MAX_CALLS, 0);
    loop {
        let reply = replier.reply(tools, ToolChoice::Auto).await?;
        if let Some(reason) = reply.early_end {
            return Ok(reason);
        }
        if reply.calls.is_empty() && reply.malformed.is_none() {
            return if reply.has_text { Ok(EndReason::Stop) } else { demand_answer(tools, replier).await };
        }

        step += 1;
        let used = reply.usage.prompt_tokens as usize + reply.usage.output_tokens as usize;
        let skipped = reply.calls.len().saturating_sub(calls_left);
        let budget = model.result_budget(used, reply.calls.len() - skipped);
        let mut is_stuck = false;
        for (name, arguments) in reply.calls.into_iter().take(calls_left) {
            let actions = tools.activity().actions;
            let call = tools.call(step, &name, arguments, budget).await?;
            is_stuck |= recent.iter().any(|earlier| is_repeat(earlier, &call));
            if tools.activity().actions > actions {
                recent.clear();
            }
            recent.push(call);
            calls_left -= 1;
        }
        malformed_replies += usize::from(reply.malformed.is_some());

        if skipped > 0 {
            cx.notify(Notice::CallsSkipped { count: skipped });
            cx.recorder.emit(TurnEvent::Hint(hints::calls_skipped(skipped)));
        }
        if is_stuck || calls_left == 0 || malformed_replies > MAX_MALFORMED_REPLIES {
            cx.notify(Notice::ToolUseEnded);
            return demand_answer(tools, replier).await;
        }
        if let Some(error) = reply.malformed {
            cx.recorder.emit(TurnEvent::Hint(hints::malformed_call(&error)));
        }
    }
}

async fn demand_answer(tools: &Tools<'_>, replier: &mut Replier<'_>) -> Result<EndReason, Error> {
    let (cx, _) = tools.turn();
    cx.recorder.emit(TurnEvent::Hint(hints::answer_now(&cx.message)));
    replier.answer(tools).await
}

fn is_repeat(earlier: &Call, call: &Call) -> bool {
    let result = |call: &Call| call.result.as_ref().map(|result| result.text.clone());
    (&earlier.server, &earlier.tool, &earlier.arguments) == (&call.server, &call.tool, &call.arguments)
        && result(earlier) == result(call)
}
