//! The model as one turn uses it: with the user's instructions and sampling, and leased for one request at a time.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use levpro_prompts::Conversation;

use super::context::TurnContext;
use crate::core_config::SystemPrompt;
use crate::model::{Lease, LocalModel, Model, ReplyEvent, ReplyRequest, SamplingParams};
use crate::settings::Settings;
use crate::{EndReason, Error, Stage, TurnEvent};

/// A led model copies its answer from what it is shown, where chance only does harm.
const LED_TEMPERATURE: f32 = 0.2;
/// For an endpoint that does not tell its own. If that is smaller, it refuses the prompt and the chat is compacted.
const ASSUMED_CONTEXT: usize = 32_768;

/// Whether the host makes the calls for this model.
pub(super) fn is_led(model: &Model, settings: &Settings) -> bool {
    match model {
        Model::Local(local) => settings.preferences.lead_model.unwrap_or(local.is_small()),
        Model::Endpoint(_) => false,
    }
}

pub(super) struct TurnModel<'a> {
    cx: &'a TurnContext<'a>,
    model: Model,
    system: SystemPrompt,
    hit_users_limit: AtomicBool,
}

impl<'a> TurnModel<'a> {
    pub(super) async fn load(cx: &'a TurnContext<'a>) -> Result<Self, Error> {
        let TurnContext { runner, request, settings, .. } = cx;
        let is_queued = runner.is_model_taken();
        cx.recorder.emit(TurnEvent::Stage(if is_queued { Stage::Queued } else { Stage::LoadingModel }));
        let model = runner.models.get(settings, request.overrides.model.as_ref()).await?;
        let config = runner.servers.write_core_config(settings, &cx.root, &|notice| cx.notify(notice))?;
        let system = config.system_prompt(request.options.mode);
        Ok(Self { cx, model, system, hit_users_limit: AtomicBool::new(false) })
    }

    pub(super) fn get(&self) -> &Model {
        &self.model
    }

    pub(super) fn system(&self) -> &SystemPrompt {
        &self.system
    }

    pub(super) fn is_local(&self) -> bool {
        matches!(self.model, Model::Local(_))
    }

    pub(super) fn is_led(&self) -> bool {
        is_led(&self.model, &self.cx.settings)
    }

    pub(super) fn is_blind(&self) -> bool {
        matches!(&self.model, Model::Local(model) if !model.sees())
    }

    pub(super) fn may_see_folder(&self) -> bool {
        self.model.may_see_folder(&self.cx.settings)
    }

    pub(super) fn note_form(&self, hit_users_limit: bool) {
        self.hit_users_limit.store(hit_users_limit, Ordering::Relaxed);
    }

    /// Of a turn whose last word is the host's. It tells if the latest form was cut at the limit that the user set.
    pub(super) fn end_reason(&self) -> EndReason {
        if self.hit_users_limit.load(Ordering::Relaxed) { EndReason::Length } else { EndReason::Stop }
    }

    /// The model, for one request.
    pub(super) async fn lease(&self) -> Result<Lease<Model>, Error> {
        self.tell_if_queued();
        self.cx.runner.models.lease(&self.model).await
    }

    pub(super) async fn lease_local(&self, model: &LocalModel) -> Result<Lease<Arc<LocalModel>>, Error> {
        self.tell_if_queued();
        self.cx.runner.models.lease_local(model).await
    }

    fn tell_if_queued(&self) {
        if self.cx.runner.is_model_taken() {
            self.cx.recorder.emit(TurnEvent::Stage(Stage::Queued));
        }
    }

    pub(super) fn sampling(&self) -> SamplingParams {
        let (saved, overrides) = (&self.cx.settings.preferences, &self.cx.request.overrides);
        SamplingParams {
            max_tokens: overrides.max_tokens,
            temperature: overrides
                .temperature
                .or(saved.temperature)
                .or(self.is_led().then_some(LED_TEMPERATURE)),
            top_p: saved.top_p,
            top_k: saved.top_k,
        }
    }

    pub(super) fn known_context_size(&self) -> Option<usize> {
        let sizes = [self.model.context_size(), self.cx.settings.preferences.context_size];
        sizes.into_iter().flatten().min().map(|size| size as usize)
    }

    pub(super) fn context_size(&self) -> usize {
        self.known_context_size().unwrap_or(ASSUMED_CONTEXT)
    }

    /// The tokens that each of a reply's results may take: half of what is left. In a full chat they
    /// still get a quarter of the context, and older turns make room.
    pub(super) fn result_budget(&self, used: usize, calls: usize) -> usize {
        let size = self.context_size();
        (size.saturating_sub(used) / 2).max(size / 4) / calls.max(1)
    }

    /// The text of a reply that nobody watches being written.
    pub(super) async fn complete(
        &self,
        conversation: Conversation,
        sampling: SamplingParams,
    ) -> Result<String, Error> {
        self.lease()
            .await?
            .complete(&ReplyRequest { conversation, sampling, ..ReplyRequest::default() })
            .await
    }

    /// The length of a start of `text` that takes at most `budget` tokens, ending with a line if it can.
    pub(super) async fn fitting_bytes(&self, text: &str, budget: usize) -> Result<usize, Error> {
        // No token is shorter than a byte, and hardly any text averages eight bytes a token.
        let mut end = text.floor_char_boundary(budget.saturating_mul(8));
        while end > budget {
            let tokens = self.lease().await?.count_tokens(&text[..end]).await?;
            if tokens <= budget {
                break;
            }
            end = text.floor_char_boundary(end * budget / tokens * 19 / 20);
        }
        let line_end =
            text[..end].rfind('\n').map(|at| at + 1).filter(|&at| end < text.len() && at > end / 2);
        Ok(line_end.unwrap_or(end))
    }

    pub(super) fn show_progress(&self, event: ReplyEvent) {
        match event {
            ReplyEvent::Reading { read, total } => self.cx.recorder.count_reading(read, total),
            ReplyEvent::Token => self.cx.recorder.count_token(),
            ReplyEvent::Piece(_)
            | ReplyEvent::Calling(_)
            | ReplyEvent::TextWasThought
            | ReplyEvent::Echo(_) => {}
        }
    }
}
