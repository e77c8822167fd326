//! One reply of the model to the chat so far, streamed to the user.

use levpro_jobs::ClaimFilter;
use levpro_prompts::Piece;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::attachments;
use super::compaction::{self, Urgency, compact};
use super::context::TurnContext;
use super::model::TurnModel;
use super::prompt::PromptBuilder;
use super::runaway::{MAX_ENDPOINT_TOKENS, MAX_LOCAL_TOKENS, Watch};
use super::tools::{Registry, Tools};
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

/// Has the model reply to the chat, and keeps the chat within the model's context.
pub(super) struct Replier<'a> {
    cx: &'a TurnContext<'a>,
    model: &'a TurnModel<'a>,
    prompt: PromptBuilder,
    compaction: Compaction,
    /// Given once the model replies. If it cannot, that is the one thing to say.
    pending_notice: Option<Notice>,
    /// The reply is a text that the user will send or keep, and not the model's own word.
    is_drafting: bool,
}

impl<'a> Replier<'a> {
    pub(super) fn new(cx: &'a TurnContext<'a>, model: &'a TurnModel<'a>) -> Self {
        let prompt = PromptBuilder::new(model.system().clone(), &cx.settings, model.get());
        Self {
            cx,
            model,
            prompt,
            compaction: compaction::of_turn(cx),
            pending_notice: None,
            is_drafting: false,
        }
    }

    pub(super) fn only_looks(&self) -> bool {
        self.prompt.only_looks(self.cx.earlier.iter().chain([&self.cx.recorder.turn()]))
    }

    pub(super) fn notify_with_reply(&mut self, notice: Notice) {
        self.pending_notice = Some(notice);
    }

    pub(super) fn set_drafting(&mut self, is_drafting: bool) {
        self.is_drafting = is_drafting;
    }

    /// A reply in words. If the model has none, the host says what it knows.
    pub(super) async fn answer(&mut self, tools: &Tools<'_>) -> Result<EndReason, Error> {
        let reply = self.reply(tools, ToolChoice::None).await?;
        if reply.early_end.is_none() && !reply.has_text {
            self.cx.notify(Notice::NoAnswer);
            let (changes, language) = (self.cx.changes(), self.cx.language());
            self.cx.say(if changes.files.is_empty() {
                language.no_answer()
            } else {
                language.changed(&changes)
            });
        }
        Ok(reply.early_end.unwrap_or(EndReason::Stop))
    }

    /// Compacts the chat first if it is nearly full, and further for as long as the model refuses it.
    pub(super) async fn reply(&mut self, tools: &Tools<'_>, tool_choice: ToolChoice) -> Result<Reply, Error> {
        let mut compaction = self.compaction.clone();
        loop {
            let (turn, size) = (self.cx.recorder.turn(), self.model.context_size());
            let request = ReplyRequest {
                tool_choice,
                chat: Some(self.cx.request.chat.id.clone()),
                sampling: self.model.sampling(),
                ..self.prompt.request(tools.registry(), &self.cx.earlier, Some(&turn), &compaction)
            };
            if let Some(further) =
                compact(self.cx, self.model, &turn, &request, &compaction, Urgency::Ahead).await?
            {
                compaction = further;
                continue;
            }
            match self.stream(tools, &request, self.news(&compaction)).await {
                Err(error) if error.kind == ErrorKind::ContextFull => {
                    // An endpoint's refusal may have told how small its context is.
                    if self.model.context_size() < size && attachments::digest(self.cx, self.model).await? {
                        continue;
                    }
                    let further =
                        compact(self.cx, self.model, &turn, &request, &compaction, Urgency::Overflow).await?;
                    compaction = further.ok_or(error)?;
                }
                outcome => {
                    (self.compaction, self.pending_notice) = (compaction, None);
                    return outcome;
                }
            }
        }
    }

    /// What is recorded once the model has accepted the prompt. If it does not, that is the one thing to say.
    fn news(&self, compaction: &Compaction) -> Vec<TurnEvent> {
        let mut events = Vec::from_iter(self.pending_notice.clone().map(TurnEvent::Notice));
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

    async fn stream(
        &self,
        tools: &Tools<'_>,
        request: &ReplyRequest,
        mut news: Vec<TurnEvent>,
    ) -> Result<Reply, Error> {
        let mut reply = Reply::default();
        let mut watch = Watch::new(match (request.sampling.max_tokens, self.model.get()) {
            (Some(wanted), _) => MAX_ENDPOINT_TOKENS.max(wanted as usize * 2),
            (None, Model::Local(_)) => MAX_LOCAL_TOKENS,
            (None, Model::Endpoint(_)) => MAX_ENDPOINT_TOKENS,
        });
        let (runaway, mut tokens) = (CancellationToken::new(), 0);
        let mut claims = self.must_not_claim(tools).then(ClaimFilter::default);
        let mut on_event = |mut event| {
            for event in news.drain(..) {
                self.cx.recorder.emit(event);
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
                self.pass_on(tools.registry(), event, &mut reply);
            }
        };
        let model = self.model.lease().await?;
        let usage = runaway.run_until_cancelled(model.reply(request, &mut on_event)).await.transpose()?;
        if let Some(claims) = claims {
            self.pass_on(
                tools.registry(),
                ReplyEvent::Piece(Piece::Text(claims.finish(self.cx.language().0))),
                &mut reply,
            );
        }
        reply.usage = usage.unwrap_or(Usage { output_tokens: tokens, ..Usage::default() });
        self.cx.recorder.count_reply(reply.usage, self.model.get().context_size());
        self.tell_of_omissions(request, reply.usage);
        if runaway.is_cancelled() {
            self.cx.notify(Notice::RunawayReply);
            if !reply.has_text {
                self.cx.say(self.cx.language().no_answer());
            }
            reply.early_end = Some(EndReason::Stop);
        } else if reply.usage.was_cut {
            reply.early_end = Some(EndReason::Length);
        }
        Ok(reply)
    }

    /// A led model changes files only through the host, which then tells of it. A letter may say what it likes.
    fn must_not_claim(&self, tools: &Tools<'_>) -> bool {
        self.model.is_led() && !self.is_drafting && !tools.activity().has_unrecorded_effects
    }

    /// What an endpoint refuses is said once in a chat, and a cut once in a turn.
    fn tell_of_omissions(&self, request: &ReplyRequest, usage: Usage) {
        for notice in self.model.get().notices(request) {
            let (turn, entry) = (self.cx.recorder.turn(), Entry::Notice(notice.clone()));
            if !self.cx.earlier.iter().chain([&turn]).any(|turn| turn.entries.contains(&entry)) {
                self.cx.notify(notice);
            }
        }
        let tells_of_cut = |entry: &Entry| matches!(entry, Entry::Notice(Notice::PromptCut { .. }));
        if usage.prompt_was_cut && !self.cx.recorder.turn().entries.iter().any(tells_of_cut) {
            self.cx.notify(Notice::PromptCut { tokens: usage.prompt_tokens });
        }
    }

    fn pass_on(&self, registry: &Registry, event: ReplyEvent, reply: &mut Reply) {
        match event {
            ReplyEvent::Reading { .. } | ReplyEvent::Token => self.model.show_progress(event),
            ReplyEvent::Calling(name) => {
                if reply.calling.as_ref() != Some(&name)
                    && let Some((server, tool)) =
                        registry.identify(&self.cx.catalog, reply.calling.insert(name))
                {
                    self.cx.recorder.emit(TurnEvent::Stage(Stage::WritingCall { server, tool }));
                }
            }
            // Blank lines around a call are not a message to the user.
            ReplyEvent::Piece(Piece::Text(text))
                if text.is_empty() || (!reply.has_text && text.trim().is_empty()) => {}
            ReplyEvent::Piece(Piece::Text(text)) => {
                reply.has_text = true;
                self.cx.recorder.emit(TurnEvent::Text(text));
            }
            ReplyEvent::Piece(Piece::Reasoning(text)) => self.cx.recorder.emit(TurnEvent::Reasoning(text)),
            ReplyEvent::Piece(Piece::Call { name, arguments }) => reply.calls.push((name, arguments)),
            ReplyEvent::Piece(Piece::Malformed { problem, .. }) => reply.malformed = Some(problem),
            ReplyEvent::TextWasThought => {
                if std::mem::take(reply).has_text {
                    self.cx.recorder.emit(TurnEvent::TextWasReasoning);
                }
            }
            // Servers want their reasoning back only in turns that made calls.
            ReplyEvent::Echo(echo) => {
                if !reply.calls.is_empty() || self.cx.recorder.turn().calls().next().is_some() {
                    self.cx.recorder.emit(TurnEvent::Echo(echo));
                }
            }
        }
    }
}
