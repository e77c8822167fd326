//! One reply of the model to the chat so far, streamed to the user.

use levpro_jobs::ClaimFilter;
use levpro_prompts::Piece;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::compaction::Urgency;
use super::prepare::TurnContext;
use super::runaway::{MAX_ENDPOINT_TOKENS, MAX_LOCAL_TOKENS, Watch};
use crate::model::{Model, ReplyEvent, ReplyRequest, ToolChoice, Usage};
use crate::{Compaction, EndReason, Entry, Error, ErrorKind, Notice, Stage, TurnEvent};

#[derive(Default)]
pub(super) struct Reply {
    pub(super) has_text: bool,
    pub(super) calls: Vec<(String, Value)>,
    /// What was wrong with a call that could not be read.
    pub(super) malformed: Option<String>,
    /// The name of the latest call that was begun.
    calling: Option<String>,
    pub(super) usage: Usage,
    /// The reply was cut or stopped, and the turn ends with it.
    pub(super) early_end: Option<EndReason>,
}

impl TurnContext<'_> {
    /// Compacts the chat first if it is nearly full, and further for as long as the model refuses it.
    pub(super) async fn reply(&mut self, tool_choice: ToolChoice) -> Result<Reply, Error> {
        let mut compaction = self.compaction.clone();
        loop {
            let (turn, size) = (self.recorder.turn(), self.context_size());
            let request = ReplyRequest {
                tool_choice,
                chat: Some(self.request.chat.id.clone()),
                sampling: self.sampling(),
                ..self.prompt.request(&self.earlier, Some(&turn), &compaction)
            };
            if let Some(further) = self.compact(&turn, &request, &compaction, Urgency::Ahead).await? {
                compaction = further;
                continue;
            }
            match self.stream(&request, self.news(&compaction)).await {
                Err(error) if error.kind == ErrorKind::ContextFull => {
                    // An endpoint's refusal may have told how small its context is.
                    if self.context_size() < size && self.digest_attachments().await? {
                        continue;
                    }
                    let further = self.compact(&turn, &request, &compaction, Urgency::Overflow).await?;
                    compaction = further.ok_or(error)?;
                }
                outcome => {
                    (self.compaction, self.routing_failure) = (compaction, None);
                    return outcome;
                }
            }
        }
    }

    /// What is recorded once the model has accepted the prompt. If it does not, that is the one thing to say.
    fn news(&self, compaction: &Compaction) -> Vec<TurnEvent> {
        let mut events = Vec::from_iter(self.routing_failure.clone().map(TurnEvent::Notice));
        if *compaction != self.compaction {
            events.push(TurnEvent::Compacted(compaction.clone()));
            events.push(TurnEvent::Notice(if compaction.turns > self.compaction.turns {
                Notice::Compacted { turns: compaction.turns }
            } else {
                Notice::ResultsDropped
            }));
        }
        events
    }

    async fn stream(&self, request: &ReplyRequest, mut news: Vec<TurnEvent>) -> Result<Reply, Error> {
        let mut reply = Reply::default();
        let mut watch = Watch::new(match (request.sampling.max_tokens, &self.model) {
            (Some(wanted), _) => MAX_ENDPOINT_TOKENS.max(wanted as usize * 2),
            (None, Model::Local(_)) => MAX_LOCAL_TOKENS,
            (None, Model::Endpoint(_)) => MAX_ENDPOINT_TOKENS,
        });
        let (runaway, mut tokens) = (CancellationToken::new(), 0);
        let mut claims = self.must_not_claim().then(ClaimFilter::default);
        let mut on_event = |mut event| {
            for event in news.drain(..) {
                self.recorder.emit(event);
            }
            tokens += u32::from(matches!(event, ReplyEvent::Token));
            let runs_away = match &event {
                ReplyEvent::Token => watch.count_token(),
                ReplyEvent::Piece(Piece::Text(text) | Piece::Reasoning(text)) => watch.read(text),
                _ => false,
            };
            if runs_away {
                runaway.cancel();
            }
            if let (ReplyEvent::Piece(Piece::Text(text)), Some(claims)) = (&mut event, &mut claims) {
                *text = claims.push(text);
            }
            if !runaway.is_cancelled() {
                self.pass_on(event, &mut reply);
            }
        };
        let model = self.lease().await?;
        let usage = runaway.run_until_cancelled(model.reply(request, &mut on_event)).await.transpose()?;
        if let Some(claims) = claims {
            self.pass_on(ReplyEvent::Piece(Piece::Text(claims.finish(self.language().0))), &mut reply);
        }
        reply.usage = usage.unwrap_or(Usage { output_tokens: tokens, ..Usage::default() });
        self.recorder.count_reply(reply.usage, self.model.context_size());
        self.tell_of_omissions(request, reply.usage);
        if runaway.is_cancelled() {
            self.notify(Notice::RunawayReply);
            if !reply.has_text {
                self.say(self.language().no_answer());
            }
            reply.early_end = Some(EndReason::Stop);
        } else if reply.usage.was_cut {
            reply.early_end = Some(EndReason::Length);
        }
        Ok(reply)
    }

    /// A led model changes files only through the host, which then tells of it. A letter may say what it likes.
    fn must_not_claim(&self) -> bool {
        self.prompt.is_led && !self.is_drafting && !self.activity.has_unrecorded_effects
    }

    /// What an endpoint refuses is said once in a chat, and a cut once in a turn.
    fn tell_of_omissions(&self, request: &ReplyRequest, usage: Usage) {
        for notice in self.model.notices(request) {
            let (turn, entry) = (self.recorder.turn(), Entry::Notice(notice.clone()));
            if !self.earlier.iter().chain([&turn]).any(|turn| turn.entries.contains(&entry)) {
                self.notify(notice);
            }
        }
        let tells_of_cut = |entry: &Entry| matches!(entry, Entry::Notice(Notice::PromptCut { .. }));
        if usage.prompt_was_cut && !self.recorder.turn().entries.iter().any(tells_of_cut) {
            self.notify(Notice::PromptCut { tokens: usage.prompt_tokens });
        }
    }

    fn pass_on(&self, event: ReplyEvent, reply: &mut Reply) {
        match event {
            ReplyEvent::Reading { .. } | ReplyEvent::Token => self.show_progress(event),
            ReplyEvent::Calling(name) => {
                if reply.calling.as_ref() != Some(&name)
                    && let Some((server, tool)) =
                        self.prompt.tools.identify(&self.catalog, reply.calling.insert(name))
                {
                    self.recorder.emit(TurnEvent::Stage(Stage::WritingCall { server, tool }));
                }
            }
            // Blank lines around a call are not a message to the user.
            ReplyEvent::Piece(Piece::Text(text))
                if text.is_empty() || (!reply.has_text && text.trim().is_empty()) => {}
            ReplyEvent::Piece(Piece::Text(text)) => {
                reply.has_text = true;
                self.recorder.emit(TurnEvent::Text(text));
            }
            ReplyEvent::Piece(Piece::Reasoning(text)) => self.recorder.emit(TurnEvent::Reasoning(text)),
            ReplyEvent::Piece(Piece::Call { name, arguments }) => reply.calls.push((name, arguments)),
            ReplyEvent::Piece(Piece::Malformed { problem, .. }) => reply.malformed = Some(problem),
            ReplyEvent::TextWasThought => {
                if std::mem::take(reply).has_text {
                    self.recorder.emit(TurnEvent::TextWasReasoning);
                }
            }
            // Servers want their reasoning back only in turns that made calls.
            ReplyEvent::Echo(echo) => {
                if !reply.calls.is_empty() || self.recorder.turn().calls().next().is_some() {
                    self.recorder.emit(TurnEvent::Echo(echo));
                }
            }
        }
    }

    pub(super) fn show_progress(&self, event: ReplyEvent) {
        match event {
            ReplyEvent::Reading { read, total } => self.recorder.count_reading(read, total),
            ReplyEvent::Token => self.recorder.count_token(),
            ReplyEvent::Piece(_)
            | ReplyEvent::Calling(_)
            | ReplyEvent::TextWasThought
            | ReplyEvent::Echo(_) => {}
        }
    }
}
