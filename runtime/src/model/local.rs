//! A model in the inference worker, spoken to in its own chat format.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use levpro_catalog::DataFolder;
use levpro_engine::protocol::{
    Done, Generate, Grammar, Lane, Load, Picture, Reply, Request, Sampling, Score, Slot, StopReason,
};
use levpro_prompts::lead::{Form, Primer};
use levpro_prompts::{CallGrammar, ChatFormat, FormatError, Piece, Prompt, ToolSpec};

use super::pictures;
use super::shared::SharedModel;
use super::{ProgressSink, ReplyEvent, ReplyRequest, ReplySink, ToolChoice, Usage};
use crate::{ChatId, Error, ErrorKind};

/// The part of the context that a prompt must leave for the reply, as a divisor.
const REPLY_SHARE: u32 = 8;
/// About 4 billion parameters at 8 bits, or 7 billion at 4 bits.
const SMALL_MODEL_BYTES: u64 = 4_000_000_000;

pub(crate) struct LocalModel {
    worker: SharedModel,
    path: PathBuf,
    format: ChatFormat,
    context_size: u32,
    requested_context: Option<u32>,
    is_small: bool,
    sees: bool,
}

impl LocalModel {
    pub(super) async fn load(data: &DataFolder, executable: &Path, load: Load) -> Result<Self, Error> {
        let (path, requested_context, sees) =
            (load.path.clone(), load.context_size, load.projector.is_some());
        let (worker, info) = SharedModel::join(data, executable, load).await?;
        let is_small =
            info.has_layer_embeddings || path.metadata().is_ok_and(|file| file.len() < SMALL_MODEL_BYTES);
        let format = ChatFormat::detect(info.facts);
        Ok(Self { worker, path, format, context_size: info.context_size, requested_context, is_small, sees })
    }

    pub(super) async fn reply(&self, request: &ReplyRequest, sink: ReplySink<'_>) -> Result<Usage, Error> {
        let (prompt, pictures) = self.render_with_pictures(request)?;
        self.ensure_room_for_reply(&prompt).await?;
        let tools = [&request.conversation.tools[..], &request.joined_tools].concat();
        let mut parser = self.format.parser(&prompt, &tools);
        let generate = self.constrain(
            Generate { pictures, ..self.generate(prompt, request) },
            &tools,
            request.tool_choice,
        );
        let mut parse = |event| match event {
            ReplyEvent::Piece(Piece::Text(text)) => {
                for piece in parser.push(&text) {
                    sink(ReplyEvent::Piece(piece));
                }
                if let Some(name) = parser.tool_being_called() {
                    sink(ReplyEvent::Calling(name.to_owned()));
                }
            }
            other => sink(other),
        };
        let usage = self.run(generate, &mut parse).await?;
        for piece in parser.finish() {
            sink(ReplyEvent::Piece(piece));
        }
        Ok(usage)
    }

    /// The likeliest reply to a form. `sink` hears of it as it is written.
    pub(crate) async fn fill(
        &self,
        form: &Form,
        max_tokens: u32,
        sink: ReplySink<'_>,
    ) -> Result<(String, Usage), Error> {
        let Prompt { text: prompt, shared_prefix, .. } = form.prompt(&self.format)?;
        let generate = Generate {
            prompt,
            shared_prefix,
            max_tokens: Some(max_tokens),
            stop: self.format.stop_texts().into_iter().chain(form.stop.map(String::from)).collect(),
            grammar: form.grammar.clone().map(|gbnf| Grammar { trigger: None, gbnf }),
            ..Generate::default()
        };
        let mut reply = String::new();
        let mut keep_text = |event| match event {
            ReplyEvent::Piece(Piece::Text(text)) => {
                reply.push_str(&text);
                sink(ReplyEvent::Piece(Piece::Text(text)));
            }
            other => sink(other),
        };
        let usage = self.run(generate, &mut keep_text).await?;
        Ok((self.format.restore(&reply), usage))
    }

    /// Reads the prompt into the cache, and generates nothing.
    pub(crate) async fn read_ahead(
        &self,
        prompt: Prompt,
        chat: Option<&ChatId>,
        on_progress: ProgressSink<'_>,
    ) -> Result<(), Error> {
        let Prompt { text: prompt, shared_prefix, turn_bytes } = prompt;
        let chat = chat.map(ToString::to_string);
        let generate =
            Generate { prompt, shared_prefix, turn_bytes, chat, max_tokens: Some(0), ..Generate::default() };
        let mut pass_on = |event| {
            if let ReplyEvent::Reading { read, total } = event {
                on_progress(read, total);
            }
        };
        self.run(generate, &mut pass_on).await.map(drop)
    }

    /// The log-probability of each choice as the prompt's continuation. The chat's state is left alone.
    pub(crate) async fn score(
        &self,
        question: Result<(Prompt, Vec<String>), FormatError>,
        on_progress: ProgressSink<'_>,
    ) -> Result<Vec<f32>, Error> {
        let (prompt, choices) = question?;
        self.score_in(Slot::Router, prompt, choices, on_progress).await
    }

    /// The same for the options as a form's reply.
    pub(crate) async fn rank(
        &self,
        form: &Form,
        options: &[String],
        on_progress: ProgressSink<'_>,
    ) -> Result<Vec<f32>, Error> {
        // Its fields are filled next, from the state that has just read the document.
        let keep = if form.primer == Primer::RECORD { Slot::Chat } else { Slot::Router };
        self.score_in(keep, form.prompt(&self.format)?, options.to_vec(), on_progress).await
    }

    async fn score_in(
        &self,
        keep: Slot,
        Prompt { text: prompt, shared_prefix, .. }: Prompt,
        choices: Vec<String>,
        on_progress: ProgressSink<'_>,
    ) -> Result<Vec<f32>, Error> {
        tracing::trace!("scoring: {}", serde_json::Value::from(prompt.as_str()));
        let score = Score { prompt, shared_prefix, choices, keep };
        let mut replies = self.worker.request(Request::Score(score)).await?;
        loop {
            match replies.next().await? {
                Reply::Progress { read, total } => on_progress(read, total),
                Reply::Scores(scores) => return Ok(scores),
                _ => {}
            }
        }
    }

    /// The output reaches `sink` as text, with nothing parsed.
    async fn run(&self, generate: Generate, sink: ReplySink<'_>) -> Result<Usage, Error> {
        self.run_in(Lane::User, generate, sink).await.map(Usage::from)
    }

    pub(super) async fn run_in(
        &self,
        lane: Lane,
        generate: Generate,
        sink: ReplySink<'_>,
    ) -> Result<Done, Error> {
        tracing::trace!("prompt: {}", serde_json::Value::from(generate.prompt.as_str()));
        let mut replies = self.worker.request(Request::Generate(generate).in_lane(lane)).await?;
        loop {
            match replies.next().await? {
                Reply::Progress { read, total } => sink(ReplyEvent::Reading { read, total }),
                Reply::Text(text) => {
                    sink(ReplyEvent::Token);
                    sink(ReplyEvent::Piece(Piece::Text(text)));
                }
                Reply::Done(done) => return Ok(done),
                _ => {}
            }
        }
    }

    fn constrain(&self, mut generate: Generate, tools: &[ToolSpec], tool_choice: ToolChoice) -> Generate {
        let Some(CallGrammar { trigger, gbnf }) = self.format.call_grammar(tools) else { return generate };
        if tool_choice == ToolChoice::None {
            generate.stop.extend(trigger.clone());
        }
        generate.grammar = Some(Grammar { trigger, gbnf });
        generate
    }

    pub(super) async fn prompt_tokens(&self, request: &ReplyRequest) -> Result<usize, Error> {
        self.tokens_of(&self.render(request)?).await
    }

    async fn tokens_of(&self, prompt: &Prompt) -> Result<usize, Error> {
        Ok(self.count_tokens(&prompt.text).await? + if self.sees { pictures::tokens_in(prompt) } else { 0 })
    }

    pub(super) async fn count_tokens(&self, text: &str) -> Result<usize, Error> {
        self.count_in(Lane::User, text).await
    }

    pub(super) async fn count_in(&self, lane: Lane, text: &str) -> Result<usize, Error> {
        let mut replies = self.worker.request(Request::Count { text: text.to_owned() }.in_lane(lane)).await?;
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

    pub(super) fn requested_context(&self) -> Option<u32> {
        self.requested_context
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Too small to choose its tools well.
    pub(crate) fn is_small(&self) -> bool {
        self.is_small
    }

    pub(crate) fn sees(&self) -> bool {
        self.sees
    }

    pub(super) fn is_alive(&self) -> bool {
        self.worker.is_alive()
    }

    pub(super) async fn close(&self) {
        self.worker.close().await;
    }

    pub(crate) fn render(&self, request: &ReplyRequest) -> Result<Prompt, Error> {
        Ok(self.render_with_pictures(request)?.0)
    }

    fn render_with_pictures(&self, request: &ReplyRequest) -> Result<(Prompt, Vec<Picture>), Error> {
        let (mut conversation, mut pictures) = (Cow::Borrowed(&request.conversation), Vec::new());
        if self.sees {
            pictures = pictures::take_out(conversation.to_mut());
        }
        Ok((self.format.render_with_examples(&conversation, request.examples)?, pictures))
    }

    async fn ensure_room_for_reply(&self, prompt: &Prompt) -> Result<(), Error> {
        let tokens = self.tokens_of(prompt).await?;
        let limit = self.context_size - self.context_size / REPLY_SHARE;
        if tokens <= limit as usize {
            return Ok(());
        }
        Err(ErrorKind::ContextFull.because(format!(
            "The prompt takes {tokens} tokens, and this model has room for {limit}. Shorten the message, \
             attach long text as a file, or choose a larger context or model."
        )))
    }

    pub(super) fn generate(&self, prompt: Prompt, request: &ReplyRequest) -> Generate {
        let (sampling, recommended) = (request.sampling, self.format.sampling(request.conversation.thinking));
        Generate {
            prompt: prompt.text,
            shared_prefix: prompt.shared_prefix,
            turn_bytes: prompt.turn_bytes,
            chat: request.chat.as_ref().map(ToString::to_string),
            max_tokens: sampling.max_tokens,
            sampling: Sampling {
                temperature: sampling.temperature.unwrap_or(recommended.temperature),
                top_p: sampling.top_p.unwrap_or(recommended.top_p),
                top_k: sampling.top_k.unwrap_or(recommended.top_k),
                // The penalty suits the makers' temperature. Whoever sets another wants exact copying, or knows better.
                presence_penalty: if sampling.temperature.is_none() {
                    recommended.presence_penalty
                } else {
                    0.0
                },
                seed: None,
            },
            stop: self.format.stop_texts(),
            grammar: None,
            pictures: Vec::new(),
        }
    }
}

impl From<Done> for Usage {
    fn from(Done { reason, prompt_tokens, reused_tokens, output_tokens, .. }: Done) -> Self {
        let was_cut = reason == StopReason::Length;
        Self { prompt_tokens, reused_tokens, output_tokens, was_cut, prompt_was_cut: false }
    }
}

impl From<FormatError> for Error {
    fn from(error: FormatError) -> Self {
        ErrorKind::ModelFile.caused_by(error)
    }
}
