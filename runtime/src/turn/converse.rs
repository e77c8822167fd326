//! The loop: generate, run the calls, feed the results back, until the model answers.

use levpro_prompts::{Piece, hints};
use serde_json::Value;

use super::guide::Guide;
use super::history::{Omitted, compacted_turns};
use super::prepare::Session;
use crate::model::{Calling, ReplyEvent, ReplyRequest, Usage};
use crate::{Call, EndReason, Notice, Problem, ProblemKind, Stage, Turn, TurnEvent};

const MAX_CALLS: usize = 25;
const MAX_MALFORMED_REPLIES: usize = 2;

#[derive(Default)]
struct Reply {
    has_text: bool,
    calls: Vec<(String, Value)>,
    /// What was wrong with a call that could not be read.
    malformed: Option<String>,
    usage: Usage,
}

impl Session<'_> {
    pub(super) async fn converse(mut self) -> Result<EndReason, Problem> {
        self.digest_attachments().await?;
        let turn = self.recorder.turn();
        let mut omitted = Omitted { turns: compacted_turns(self.earlier.iter().chain([&turn])), results: 0 };
        let mut step = turn.calls().next_back().map_or(0, |call| call.step);
        let mut made: Vec<Call> = Vec::new();
        let mut malformed_replies = 0;
        loop {
            let calling =
                self.guide.as_ref().map_or(Calling::Free, |guide| guide.next(&self.briefing.toolbox));
            let reply = self.reply(&mut omitted, calling).await?;
            if reply.usage.was_cut {
                return Ok(EndReason::Length);
            }
            if reply.calls.is_empty() && reply.malformed.is_none() {
                return if reply.has_text { Ok(EndReason::Stop) } else { self.demand_answer(omitted).await };
            }

            step += 1;
            let used = reply.usage.prompt_tokens as usize + reply.usage.output_tokens as usize;
            let budget = self.result_budget(used, reply.calls.len());
            let mut is_stuck = false;
            for (name, arguments) in reply.calls.into_iter().take(MAX_CALLS - made.len()) {
                let call = match name.as_str() {
                    hints::ENABLE_SERVER => self.enable_server(step, arguments).await?,
                    _ => self.call(step, &name, arguments, budget).await?,
                };
                is_stuck |= made.iter().any(|earlier| is_repeat(earlier, &call));
                self.guide.iter_mut().for_each(|guide| guide.observe(&call));
                made.push(call);
            }
            malformed_replies += usize::from(reply.malformed.is_some());

            if is_stuck || made.len() >= MAX_CALLS || malformed_replies > MAX_MALFORMED_REPLIES {
                self.notify(Notice::ToolUseEnded);
                return self.demand_answer(omitted).await;
            }
            if self.guide.as_ref().is_some_and(Guide::is_done) {
                return self.demand_answer(omitted).await;
            }
            if let Some(problem) = reply.malformed {
                self.recorder.emit(TurnEvent::Hint(hints::malformed_call(&problem)));
            }
        }
    }

    /// For a turn whose one call the user made themselves.
    pub(super) async fn review(mut self) -> Result<EndReason, Problem> {
        let turn = self.recorder.turn();
        let turns = compacted_turns(self.earlier.iter().chain([&turn]));
        self.answer(hints::REVIEW_REPORT.to_owned(), Omitted { turns, results: 0 }).await
    }

    async fn demand_answer(&mut self, omitted: Omitted) -> Result<EndReason, Problem> {
        let request = self.recorder.turn().message.text;
        let hint =
            self.guide.as_ref().and_then(Guide::closing_hint).unwrap_or_else(|| hints::answer_now(&request));
        self.answer(hint, omitted).await
    }

    async fn answer(&mut self, hint: String, mut omitted: Omitted) -> Result<EndReason, Problem> {
        self.recorder.emit(TurnEvent::Hint(hint));
        match self.reply(&mut omitted, Calling::Forbidden).await? {
            Reply { usage: Usage { was_cut: true, .. }, .. } => Ok(EndReason::Length),
            Reply { has_text: true, .. } => Ok(EndReason::Stop),
            _ => {
                self.notify(Notice::NoAnswer);
                Ok(EndReason::Stop)
            }
        }
    }

    /// Asks the model, leaving more and more out for as long as the prompt is too long.
    async fn reply(&mut self, omitted: &mut Omitted, calling: Calling) -> Result<Reply, Problem> {
        let turn = self.recorder.turn();
        let (announced, routing_failure) = (omitted.turns, self.routing_failure.take());
        loop {
            let compacted = (omitted.turns > announced).then_some(Notice::Compacted { turns: omitted.turns });
            let notices = routing_failure.iter().cloned().chain(compacted).collect();
            let request = ReplyRequest {
                calling: calling.clone(),
                chat: Some(self.order.chat.id.clone()),
                tuning: self.tuning(),
                ..self.briefing.request(&self.earlier, Some(&turn), *omitted)
            };
            match self.stream(&request, notices).await {
                Err(problem) if problem.kind == ProblemKind::ContextFull => {
                    *omitted = self.omit_more(&turn, *omitted).ok_or(problem)?;
                }
                outcome => return outcome,
            }
        }
    }

    /// Drops half of the earlier turns at a time, because every compaction means rereading the rest.
    fn omit_more(&self, turn: &Turn, omitted: Omitted) -> Option<Omitted> {
        let kept_turns = self.earlier.len().saturating_sub(omitted.turns);
        let kept_results = turn.calls().count().saturating_sub(omitted.results);
        if kept_turns > 0 {
            Some(Omitted { turns: omitted.turns + kept_turns.div_ceil(2), ..omitted })
        } else {
            (kept_results > 1).then_some(Omitted { results: omitted.results + kept_results / 2, ..omitted })
        }
    }

    /// `notices` are given once the model has accepted the prompt.
    async fn stream(&self, request: &ReplyRequest, mut notices: Vec<Notice>) -> Result<Reply, Problem> {
        let mut reply = Reply::default();
        let mut on_event = |event| {
            notices.drain(..).for_each(|notice| self.notify(notice));
            match event {
                ReplyEvent::Reading { read, total } => {
                    self.recorder.emit(TurnEvent::Stage(Stage::Reading { read, total }))
                }
                ReplyEvent::Token => self.recorder.count_token(),
                // Blank lines around a call are not a message to the user.
                ReplyEvent::Piece(Piece::Text(text)) if !reply.has_text && text.trim().is_empty() => {}
                ReplyEvent::Piece(Piece::Text(text)) => {
                    reply.has_text = true;
                    self.recorder.emit(TurnEvent::Text(text));
                }
                ReplyEvent::Piece(Piece::Reasoning(text)) => self.recorder.emit(TurnEvent::Reasoning(text)),
                ReplyEvent::Piece(Piece::Call { name, arguments }) => reply.calls.push((name, arguments)),
                ReplyEvent::Piece(Piece::Malformed { problem, .. }) => reply.malformed = Some(problem),
            }
        };
        let usage = self.model.reply(request, &mut on_event).await?;
        self.recorder.count_reply(usage, self.model.context_size());
        Ok(Reply { usage, ..reply })
    }
}

fn is_repeat(earlier: &Call, call: &Call) -> bool {
    let result = |call: &Call| call.result.as_ref().map(|result| result.text.clone());
    (&earlier.server, &earlier.tool, &earlier.arguments) == (&call.server, &call.tool, &call.arguments)
        && result(earlier) == result(call)
}
