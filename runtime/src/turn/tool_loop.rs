//! The loop of a model that chooses its own calls: generate, run them, feed the results back, until it answers.

use levpro_prompts::hints;

use super::prepare::TurnContext;
use crate::model::ToolChoice;
use crate::{Call, EndReason, Error, Notice, TurnEvent};

const MAX_CALLS: usize = 25;
const MAX_MALFORMED_REPLIES: usize = 2;

impl TurnContext<'_> {
    pub(super) async fn run_tool_loop(&mut self) -> Result<EndReason, Error> {
        let mut step = self.last_step();
        // Those since the latest change, after which the same call may well be worth making again.
        let mut recent: Vec<Call> = Vec::new();
        let (mut calls_left, mut malformed_replies) = (MAX_CALLS, 0);
        loop {
            let reply = self.reply(ToolChoice::Auto).await?;
            if let Some(reason) = reply.early_end {
                return Ok(reason);
            }
            if reply.calls.is_empty() && reply.malformed.is_none() {
                return if reply.has_text { Ok(EndReason::Stop) } else { self.demand_answer().await };
            }

            step += 1;
            let used = reply.usage.prompt_tokens as usize + reply.usage.output_tokens as usize;
            let skipped = reply.calls.len().saturating_sub(calls_left);
            let budget = self.result_budget(used, reply.calls.len() - skipped);
            let mut is_stuck = false;
            for (name, arguments) in reply.calls.into_iter().take(calls_left) {
                let actions = self.activity.actions;
                let call = self.call(step, &name, arguments, budget).await?;
                is_stuck |= recent.iter().any(|earlier| is_repeat(earlier, &call));
                if self.activity.actions > actions {
                    recent.clear();
                }
                recent.push(call);
                calls_left -= 1;
            }
            malformed_replies += usize::from(reply.malformed.is_some());

            if skipped > 0 {
                self.notify(Notice::CallsSkipped { count: skipped });
                self.recorder.emit(TurnEvent::Hint(hints::calls_skipped(skipped)));
            }
            if is_stuck || calls_left == 0 || malformed_replies > MAX_MALFORMED_REPLIES {
                self.notify(Notice::ToolUseEnded);
                return self.demand_answer().await;
            }
            if let Some(error) = reply.malformed {
                self.recorder.emit(TurnEvent::Hint(hints::malformed_call(&error)));
            }
        }
    }

    /// For a turn whose one call the user made themselves.
    pub(super) async fn review(mut self) -> Result<EndReason, Error> {
        self.recorder.emit(TurnEvent::Hint(hints::REVIEW_REPORT.to_owned()));
        self.answer().await
    }

    async fn demand_answer(&mut self) -> Result<EndReason, Error> {
        self.recorder.emit(TurnEvent::Hint(hints::answer_now(&self.message)));
        self.answer().await
    }

    /// A reply in words. If the model has none, the host says what it knows.
    pub(super) async fn answer(&mut self) -> Result<EndReason, Error> {
        let reply = self.reply(ToolChoice::None).await?;
        if reply.early_end.is_none() && !reply.has_text {
            self.notify(Notice::NoAnswer);
            let (changes, language) = (self.changes(), self.language());
            self.say(if changes.files.is_empty() {
                language.no_answer()
            } else {
                language.changed(&changes)
            });
        }
        Ok(reply.early_end.unwrap_or(EndReason::Stop))
    }
}

fn is_repeat(earlier: &Call, call: &Call) -> bool {
    let result = |call: &Call| call.result.as_ref().map(|result| result.text.clone());
    (&earlier.server, &earlier.tool, &earlier.arguments) == (&call.server, &call.tool, &call.arguments)
        && result(earlier) == result(call)
}
