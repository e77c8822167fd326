//! The model behind a turn: a local file in the inference worker, or an OpenAI-compatible endpoint.

mod converter;
mod endpoint;
mod guest;
mod loader;
mod local;
mod models;
pub(crate) mod outlook;
mod pictures;
mod shared;

use std::collections::BTreeMap;
use std::sync::Arc;

use levpro_prompts::{Conversation, Message, Part, Piece, ToolSpec};

pub use converter::convert_model;
pub(crate) use endpoint::Endpoint;
pub(crate) use guest::{Calling, Ending, GuestRequest};
pub(crate) use local::LocalModel;
pub(crate) use models::{Lease, Models};
pub(crate) use pictures::shows_picture;
pub use shared::serve_broker;

use crate::settings::Settings;
use crate::tokens::estimate_tokens;
use crate::{ChatId, Echo, Error, Notice};

/// A request needs a [`Lease`] on it.
#[derive(Clone)]
pub(crate) enum Model {
    Local(Arc<LocalModel>),
    Endpoint(Endpoint),
}

#[derive(Default)]
pub(crate) struct ReplyRequest {
    pub(crate) conversation: Conversation,
    /// How many of the first messages are worked examples, which every chat shares.
    pub(crate) examples: usize,
    /// Tools that a message declares, and not the start of the prompt. Only for a local model.
    pub(crate) joined_tools: Vec<ToolSpec>,
    /// By the position of their message. Only for an endpoint.
    pub(crate) echoes: BTreeMap<usize, Echo>,
    /// The JSON schema of the reply. Only for an endpoint.
    pub(crate) schema: Option<serde_json::Value>,
    pub(crate) tool_choice: ToolChoice,
    /// Names the saved state that spares a reopened chat its rereading.
    pub(crate) chat: Option<ChatId>,
    pub(crate) sampling: SamplingParams,
}

impl ReplyRequest {
    /// Of all its texts, without a template's markup.
    pub(crate) fn bytes(&self) -> usize {
        let Conversation { system, messages, .. } = &self.conversation;
        let message = |message: &Message| match message {
            Message::User(parts) => parts.iter().filter_map(Part::text).map(str::len).sum(),
            Message::ToolResult { text, .. } => text.len(),
            Message::Assistant { text, calls, .. } => {
                text.len() + calls.iter().map(|call| call.arguments.to_string().len()).sum::<usize>()
            }
        };
        system.len() + self.tool_bytes() + messages.iter().map(message).sum::<usize>()
    }

    fn tool_bytes(&self) -> usize {
        let bytes =
            |tool: &ToolSpec| tool.name.len() + tool.description.len() + tool.parameters.to_string().len();
        self.conversation.tools.iter().map(bytes).sum()
    }
}

/// What the reply may call. The declared tools stay the same throughout, which keeps the prompt's cache valid.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum ToolChoice {
    #[default]
    Auto,
    None,
}

/// A missing value is left to the model's family or to the endpoint.
#[derive(Clone, Copy, Default)]
pub(crate) struct SamplingParams {
    pub(crate) max_tokens: Option<u32>,
    pub(crate) temperature: Option<f32>,
    pub(crate) top_p: Option<f32>,
    pub(crate) top_k: Option<i32>,
}

pub(crate) enum ReplyEvent {
    Reading {
        read: u32,
        total: u32,
    },
    /// The model produced output, which may not yet amount to a piece.
    Token,
    Piece(Piece),
    /// A call of the tool with this name is being written. It may come again and again.
    Calling(String),
    /// The reply's text so far, and any call in it, turns out to have been its reasoning.
    TextWasThought,
    Echo(Box<Echo>),
}

/// Is told how many of a prompt's tokens have been read, and of how many.
pub(crate) type ProgressSink<'a> = &'a (dyn Fn(u32, u32) + Sync);
pub(crate) type ReplySink<'a> = &'a mut (dyn FnMut(ReplyEvent) + Send);

#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub(crate) prompt_tokens: u32,
    pub(crate) reused_tokens: u32,
    pub(crate) output_tokens: u32,
    /// The reply ran into the token limit or the end of the context.
    pub(crate) was_cut: bool,
    /// An endpoint read only a part of the prompt.
    pub(crate) prompt_was_cut: bool,
}

impl Model {
    /// Dropping the future stops the reply. A prompt that is too long fails as `ContextFull`.
    pub(crate) async fn reply(&self, request: &ReplyRequest, sink: ReplySink<'_>) -> Result<Usage, Error> {
        match self {
            Self::Local(model) => model.reply(request, sink).await,
            Self::Endpoint(endpoint) => endpoint.reply(request, sink).await,
        }
    }

    /// The text of a reply that nobody watches being written.
    pub(crate) async fn complete(&self, request: &ReplyRequest) -> Result<String, Error> {
        Ok(self.complete_counting(request).await?.0)
    }

    pub(crate) async fn complete_counting(&self, request: &ReplyRequest) -> Result<(String, Usage), Error> {
        let mut answer = String::new();
        let mut keep_text = |event| match event {
            ReplyEvent::Piece(Piece::Text(text)) => answer.push_str(&text),
            ReplyEvent::TextWasThought => answer.clear(),
            _ => {}
        };
        let usage = self.reply(request, &mut keep_text).await?;
        Ok((answer, usage))
    }

    pub(crate) async fn count_tokens(&self, text: &str) -> Result<usize, Error> {
        match self {
            Self::Local(model) => model.count_tokens(text).await,
            Self::Endpoint(_) => Ok(estimate_tokens(text.len())),
        }
    }

    /// Of the whole prompt. For an endpoint it is an estimate.
    pub(crate) async fn prompt_tokens(&self, request: &ReplyRequest) -> Result<usize, Error> {
        match self {
            Self::Local(model) => model.prompt_tokens(request).await,
            Self::Endpoint(_) => Ok(estimate_tokens(request.bytes())),
        }
    }

    /// Tells one model's cached answers from another's.
    pub(crate) fn identity(&self) -> String {
        match self {
            Self::Local(model) => model.path().display().to_string(),
            Self::Endpoint(endpoint) => endpoint.identity.clone(),
        }
    }

    /// Unless the user has chosen, only a model on this machine is shown their files unasked.
    pub(crate) fn may_see_folder(&self, settings: &Settings) -> bool {
        let is_on_this_machine = match self {
            Self::Local(_) => true,
            Self::Endpoint(endpoint) => endpoint.is_on_this_machine(),
        };
        settings.preferences.folder_context.unwrap_or(is_on_this_machine)
    }

    pub(crate) fn context_size(&self) -> Option<u32> {
        match self {
            Self::Local(model) => Some(model.context_size()),
            Self::Endpoint(endpoint) => endpoint.context_size(),
        }
    }

    /// About the parts of `request` that the model had to do without.
    pub(crate) fn notices(&self, request: &ReplyRequest) -> Vec<Notice> {
        match self {
            Self::Local(_) => Vec::new(),
            Self::Endpoint(endpoint) => endpoint.notices(request),
        }
    }
}
