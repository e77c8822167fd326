//! Replies to outside programs. They need no lease: the worker pauses them for the user's own requests.

use levpro_engine::protocol::{Done, Generate, Grammar, Lane};
use levpro_prompts::{CallGrammar, Conversation, Message, Part, Piece, Prompt, ReplyParser};
use tokio_util::sync::CancellationToken;

use super::{LocalModel, ReplyEvent, ReplyRequest, SamplingParams, Usage};
use crate::digest::digest;
use crate::tokens::estimate_tokens;
use crate::{Error, ErrorKind};

/// A text with more bytes than this for each token of the context cannot fit, and is not worth tokenizing.
const MOST_BYTES_PER_TOKEN: usize = 16;

#[derive(Default)]
pub(crate) struct GuestRequest {
    pub(crate) conversation: Conversation,
    pub(crate) calling: Calling,
    pub(crate) calls_once: bool,
    /// Of the answer's text, in GBNF.
    pub(crate) grammar: Option<String>,
    /// The start of the answer, which the model goes on from.
    pub(crate) begun: Option<String>,
    pub(crate) sampling: SamplingParams,
    pub(crate) presence_penalty: Option<f32>,
    pub(crate) seed: Option<u32>,
    pub(crate) stop: Vec<String>,
}

#[derive(Default, PartialEq)]
pub(crate) enum Calling {
    #[default]
    Free,
    Required,
    Named(String),
}

#[derive(Default)]
pub(crate) struct Ending {
    pub(crate) usage: Usage,
    /// The request's stop text that ended the reply.
    pub(crate) stop: Option<String>,
}

type Sink<'a> = &'a mut (dyn FnMut(Piece) + Send);

impl LocalModel {
    pub(crate) async fn count_for_guest(&self, request: &GuestRequest) -> Result<usize, Error> {
        let text = self.format().render(&request.conversation)?.text;
        if text.len() > MOST_BYTES_PER_TOKEN * self.context_size() as usize {
            return Ok(estimate_tokens(text.len()));
        }
        self.count_in(Lane::Guest, &text).await
    }

    /// The tokens of the prompt.
    pub(crate) async fn ensure_room_for_guest(&self, request: &GuestRequest) -> Result<usize, Error> {
        let (tokens, most) = (self.count_for_guest(request).await?, self.context_size() as usize - 1);
        if tokens <= most {
            return Ok(tokens);
        }
        // Claude Code compacts its chat on these very words.
        Err(ErrorKind::ContextFull.because(format!(
            "The prompt is too long: {tokens} tokens > {most} maximum. Shorten it, or give the model a larger \
             context in LevPro's settings."
        )))
    }

    /// Dropping the future stops the reply.
    pub(crate) async fn reply_to_guest(
        &self,
        request: &GuestRequest,
        sink: Sink<'_>,
    ) -> Result<Ending, Error> {
        let prompt = self.format().render(&request.conversation)?;
        if request.calling != Calling::Free {
            return self.call(request, prompt, sink).await;
        }
        if request.grammar.is_none() && request.begun.is_none() {
            return self.reply_freely(request, prompt, sink).await;
        }
        if request.begun.is_none()
            && !request.conversation.tools.is_empty()
            && let Some(ending) = self.call_if_wanted(request, prompt.clone(), sink).await?
        {
            return Ok(ending);
        }
        self.answer(request, prompt, sink).await
    }

    async fn reply_freely(
        &self,
        request: &GuestRequest,
        prompt: Prompt,
        sink: Sink<'_>,
    ) -> Result<Ending, Error> {
        let tools = &request.conversation.tools;
        let parser = self.format().parser(&prompt, tools);
        let grammar =
            self.format().call_grammar(tools).map(|CallGrammar { trigger, gbnf }| Grammar { trigger, gbnf });
        self.run_for_guest(request, prompt, grammar, Some(parser), sink).await
    }

    /// `None`, with nothing sent, as soon as the model turns to words: those must follow the grammar.
    async fn call_if_wanted(
        &self,
        request: &GuestRequest,
        prompt: Prompt,
        sink: Sink<'_>,
    ) -> Result<Option<Ending>, Error> {
        let (speaks, mut has_called) = (CancellationToken::new(), false);
        let mut keep_calls = |piece| match piece {
            Piece::Call { .. } if !speaks.is_cancelled() => {
                has_called = true;
                sink(piece);
            }
            Piece::Text(_) if !has_called => speaks.cancel(),
            _ => {}
        };
        let ending = speaks.run_until_cancelled(self.reply_freely(request, prompt, &mut keep_calls)).await;
        Ok(ending.transpose()?.filter(|_| has_called))
    }

    async fn call(
        &self,
        request: &GuestRequest,
        mut prompt: Prompt,
        sink: Sink<'_>,
    ) -> Result<Ending, Error> {
        let mut tools = request.conversation.tools.clone();
        if let Calling::Named(name) = &request.calling {
            tools.retain(|tool| tool.name == *name);
        }
        let CallGrammar { trigger, gbnf } = self.format().forced_call_grammar(&tools);
        let (mut parser, opening) = (self.format().parser(&prompt, &tools), trigger.unwrap_or_default());
        parser.push(&opening);
        prompt.text += &opening;
        self.run_for_guest(request, prompt, Some(Grammar { trigger: None, gbnf }), Some(parser), sink).await
    }

    /// Words alone, so nothing in them is taken for a thought or a call.
    async fn answer(
        &self,
        request: &GuestRequest,
        mut prompt: Prompt,
        sink: Sink<'_>,
    ) -> Result<Ending, Error> {
        self.format().begin_answer(&mut prompt, request.begun.as_deref().unwrap_or_default());
        let grammar = request.grammar.clone().map(|gbnf| Grammar { trigger: None, gbnf });
        self.run_for_guest(request, prompt, grammar, None, sink).await
    }

    async fn run_for_guest(
        &self,
        request: &GuestRequest,
        prompt: Prompt,
        grammar: Option<Grammar>,
        mut parser: Option<ReplyParser>,
        sink: Sink<'_>,
    ) -> Result<Ending, Error> {
        let conversation =
            Conversation { thinking: request.conversation.thinking, ..Conversation::default() };
        let plain = ReplyRequest { conversation, sampling: request.sampling, ..ReplyRequest::default() };
        let mut generate =
            Generate { grammar, chat: Some(name_of(&request.conversation)), ..self.generate(prompt, &plain) };
        generate.stop.splice(..0, request.stop.iter().cloned());
        generate.sampling.seed = request.seed;
        generate.sampling.presence_penalty =
            request.presence_penalty.unwrap_or(generate.sampling.presence_penalty);

        let mut calls = 0;
        let mut pass_on = |pieces: Vec<Piece>| {
            for piece in pieces {
                if !request.calls_once || calls == 0 {
                    calls += usize::from(matches!(piece, Piece::Call { .. }));
                    sink(piece);
                }
            }
        };
        let mut parse = |event| match (event, &mut parser) {
            (ReplyEvent::Piece(Piece::Text(text)), Some(parser)) => pass_on(parser.push(&text)),
            (ReplyEvent::Piece(Piece::Text(text)), None) => {
                pass_on(vec![Piece::Text(self.format().restore(&text))])
            }
            _ => {}
        };
        let done @ Done { stop, .. } = self.run_in(Lane::Guest, generate, &mut parse).await?;
        pass_on(parser.map(ReplyParser::finish).unwrap_or_default());
        Ok(Ending { usage: done.into(), stop: stop.and_then(|index| request.stop.get(index)).cloned() })
    }
}

/// A conversation keeps its opening as it grows, so its later states replace its earlier ones.
fn name_of(conversation: &Conversation) -> String {
    let first = match conversation.messages.first() {
        Some(Message::User(parts)) => Part::text_of(parts),
        _ => String::new(),
    };
    digest([conversation.system.as_str(), &first])
}
