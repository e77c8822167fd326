//! A model in the inference worker, spoken to in its own chat format.

use levpro_engine::protocol::{Generate, Grammar, Load, Reply, Request, Sampling, Score, Slot, StopReason};
use levpro_prompts::{CallGrammar, ChatFormat, Conversation, ModelFacts, Prompt, ToolSpec};

use super::worker::Worker;
use super::{Calling, ProgressSink, ReplyEvent, ReplyRequest, ReplySink, Usage};
use crate::{Problem, ProblemKind};

/// The part of the context that a prompt must leave for the reply, as a divisor.
const REPLY_SHARE: u32 = 8;
/// About 2 billion parameters at 8 bits, or 4 billion at 4 bits.
const SMALL_MODEL_BYTES: u64 = 2_600_000_000;

pub(crate) struct LocalModel {
    worker: Worker,
    format: ChatFormat,
    context_size: u32,
    is_small: bool,
}

impl LocalModel {
    pub(super) async fn load(worker: Worker, load: Load) -> Result<Self, Problem> {
        let is_small = load.path.metadata().is_ok_and(|file| file.len() < SMALL_MODEL_BYTES);
        let info = {
            let mut replies = worker.request(Request::Load(load));
            loop {
                if let Reply::Loaded(info) = replies.next().await? {
                    break info;
                }
            }
        };
        let format = ChatFormat::detect(ModelFacts {
            architecture: info.architecture,
            chat_template: info.chat_template,
            bos_token: info.bos_token,
            eos_token: info.eos_token,
            special_tokens: info.special_tokens,
        });
        Ok(Self { worker, format, context_size: info.context_size, is_small })
    }

    pub(super) async fn reply(&self, request: &ReplyRequest, sink: ReplySink<'_>) -> Result<Usage, Problem> {
        let prompt = self.render(&request.conversation)?;
        self.ensure_room_for_reply(&prompt).await?;
        let mut parser = self.format.parser(&prompt, &request.conversation.tools);
        let generate = self.constrain(self.generate(prompt, request), request).await?;
        tracing::trace!("prompt: {}", serde_json::Value::from(generate.prompt.as_str()));
        let mut replies = self.worker.request(Request::Generate(generate));
        let done = loop {
            match replies.next().await? {
                Reply::Progress { read, total } => sink(ReplyEvent::Reading { read, total }),
                Reply::Text(text) => {
                    sink(ReplyEvent::Token);
                    parser.push(&text).into_iter().for_each(|piece| sink(ReplyEvent::Piece(piece)));
                }
                Reply::Done(done) => break done,
                _ => {}
            }
        };
        parser.finish().into_iter().for_each(|piece| sink(ReplyEvent::Piece(piece)));
        Ok(Usage {
            prompt_tokens: done.prompt_tokens,
            reused_tokens: done.reused_tokens,
            output_tokens: done.output_tokens,
            was_cut: done.reason == StopReason::Length,
        })
    }

    /// Reads the prompt into the cache, and generates nothing.
    pub(crate) async fn warm(&self, request: &ReplyRequest) -> Result<(), Problem> {
        let generate = self.generate(self.render(&request.conversation)?, request);
        let mut replies =
            self.worker.request(Request::Generate(Generate { max_tokens: Some(0), ..generate }));
        while !matches!(replies.next().await?, Reply::Done(_)) {}
        Ok(())
    }

    /// The log-probability of each choice as the prompt's continuation. The chat's state is left alone.
    pub(crate) async fn score(
        &self,
        prompt: Prompt,
        choices: Vec<String>,
        on_progress: ProgressSink<'_>,
    ) -> Result<Vec<f32>, Problem> {
        let Prompt { text: prompt, shared_prefix } = prompt;
        self.run_score(Score { prompt, shared_prefix, choices, keep: Slot::Router }, on_progress).await
    }

    async fn constrain(&self, mut generate: Generate, request: &ReplyRequest) -> Result<Generate, Problem> {
        let free = self.format.call_grammar(&request.conversation.tools);
        let trigger = free.as_ref().and_then(|grammar| grammar.trigger.clone());
        let callable: Option<&[ToolSpec]> = match &request.calling {
            Calling::Free => None,
            Calling::Required(tools) => Some(tools),
            Calling::Offered(tools) if self.leans_towards(trigger.as_deref(), &generate).await? => {
                Some(tools)
            }
            Calling::Offered(_) | Calling::Forbidden => Some(&[]),
        };
        let steering = callable.and_then(|tools| self.format.steering_grammar(tools));
        if callable.is_some_and(<[_]>::is_empty) {
            generate.stop.extend(trigger);
        }
        generate.grammar = steering.or(free).map(|CallGrammar { trigger, gbnf }| Grammar { trigger, gbnf });
        Ok(generate)
    }

    /// Asked on the chat's own state, so the reply that follows rereads nothing.
    async fn leans_towards(&self, opening: Option<&str>, generate: &Generate) -> Result<bool, Problem> {
        let (prompt, shared_prefix) = (generate.prompt.clone(), generate.shared_prefix);
        let choices = opening.into_iter().map(str::to_owned).collect();
        let scores =
            self.run_score(Score { prompt, shared_prefix, choices, keep: Slot::Chat }, &|_, _| {}).await?;
        Ok(scores.first().is_some_and(|score| score.exp() > 0.5))
    }

    async fn run_score(&self, score: Score, on_progress: ProgressSink<'_>) -> Result<Vec<f32>, Problem> {
        let mut replies = self.worker.request(Request::Score(score));
        loop {
            match replies.next().await? {
                Reply::Progress { read, total } => on_progress(read, total),
                Reply::Scores(scores) => return Ok(scores),
                _ => {}
            }
        }
    }

    pub(super) async fn count_tokens(&self, text: &str) -> Result<usize, Problem> {
        let mut replies = self.worker.request(Request::Count { text: text.to_owned() });
        loop {
            if let Reply::Count(tokens) = replies.next().await? {
                return Ok(tokens as usize);
            }
        }
    }

    pub(crate) fn format(&self) -> &ChatFormat {
        &self.format
    }

    pub(super) fn context_size(&self) -> u32 {
        self.context_size
    }

    pub(super) fn needs_guidance(&self) -> bool {
        self.is_small && !self.format.learned_tools()
    }

    pub(super) fn is_alive(&self) -> bool {
        self.worker.is_alive()
    }

    pub(super) async fn close(&self) {
        self.worker.close().await;
    }

    fn render(&self, conversation: &Conversation) -> Result<Prompt, Problem> {
        self.format.render(conversation).map_err(|error| ProblemKind::ModelFile.because(error))
    }

    async fn ensure_room_for_reply(&self, prompt: &Prompt) -> Result<(), Problem> {
        let tokens = self.count_tokens(&prompt.text).await?;
        let limit = self.context_size - self.context_size / REPLY_SHARE;
        if tokens <= limit as usize {
            return Ok(());
        }
        Err(ProblemKind::ContextFull.because(format!(
            "The prompt takes {tokens} tokens, and this model has room for {limit}. Shorten the message, \
             attach long text as a file, or choose a larger context or model."
        )))
    }

    fn generate(&self, prompt: Prompt, request: &ReplyRequest) -> Generate {
        let (tuning, recommended) = (request.tuning, self.format.sampling());
        Generate {
            prompt: prompt.text,
            shared_prefix: prompt.shared_prefix,
            chat: request.chat.as_ref().map(ToString::to_string),
            max_tokens: tuning.max_tokens,
            sampling: Sampling {
                temperature: tuning.temperature.unwrap_or(recommended.temperature),
                top_p: tuning.top_p.unwrap_or(recommended.top_p),
                top_k: tuning.top_k.unwrap_or(recommended.top_k),
                seed: None,
            },
            stop: self.format.stop_texts(),
            grammar: None,
        }
    }
}
