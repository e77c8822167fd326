//! A model behind an OpenAI-compatible URL: llama-server, vLLM, Ollama and the like.

mod calls;
mod chunk;
mod discovery;
mod habits;
mod refusal;
mod reply;
mod request;
mod server;
mod stream;
mod thoughts;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use levpro_catalog::retry_after;
use reqwest::Response;

use self::habits::{Habits, Memory, Parameter};
use self::refusal::Refusal;
use self::reply::Assembler;
use self::server::Server;
pub(crate) use self::server::parse_url;
use self::stream::Failure;
use super::{ReplyRequest, ReplySink, Usage};
use crate::digest::digest;
use crate::environment::Environment;
use crate::sync::Locked;
use crate::{Error, Notice, Secret};

const MAX_RETRIES: u32 = 2;
/// Before the first retry, unless the server names a time. The second waits twice as long.
const BACKOFF: Duration = Duration::from_millis(500);
/// A server that asks for more is reported instead of waited for.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(60);

/// Lasts for one turn.
#[derive(Clone)]
pub(crate) struct Endpoint {
    server: Server,
    model: String,
    /// Of the address and the model. A digest, since it is stored and an address may hold a key.
    pub(super) identity: String,
    memory: Arc<Memory>,
    /// As the server's own API tells it.
    stated_context: Option<u32>,
    newly_refused: Arc<Mutex<BTreeSet<Parameter>>>,
}

impl Endpoint {
    pub(crate) async fn connect(
        env: &Environment,
        url: &str,
        model: Option<String>,
        key: Option<Secret>,
    ) -> Result<Self, Error> {
        let server = Server::new(url, key)?;
        let (model, listing) = match model {
            Some(model) => (model, None),
            None => {
                let listing = discovery::list_models(&server).await?;
                (discovery::chat_model(&listing), Some(listing))
            }
        };
        let identity = digest([&*format!("{} {model}", server.base())]);
        let memory = Arc::new(Memory::recall(env, &identity));
        // A server on this machine answers at once, and may have been restarted with another size.
        let mut stated_context = None;
        if server.is_on_this_machine() {
            stated_context = discovery::context_size(&server, &model, listing).await;
        } else if memory.habits().context_size.is_none() {
            let size = discovery::context_size(&server, &model, listing).await;
            memory.learn(|habits| habits.context_size = size);
        }
        Ok(Self { server, model, identity, memory, stated_context, newly_refused: Arc::default() })
    }

    pub(super) async fn chat_models(url: &str, key: Option<Secret>) -> Result<Vec<String>, Error> {
        let listing = discovery::list_models(&Server::new(url, key)?).await?;
        Ok(discovery::chat_models(&listing).map(str::to_owned).collect())
    }

    pub(super) fn is_on_this_machine(&self) -> bool {
        self.server.is_on_this_machine()
    }

    pub(super) fn context_size(&self) -> Option<u32> {
        self.stated_context.or(self.memory.habits().context_size)
    }

    /// About what the server refused in this turn, or would have refused of `request`.
    pub(super) fn notices(&self, request: &ReplyRequest) -> Vec<Notice> {
        let (wanted, news) = (request::parameters(request), self.newly_refused.locked());
        let matters = |parameter: &Parameter| news.contains(parameter) || wanted.contains_key(parameter);
        self.memory.habits().refused.into_iter().filter(matters).filter_map(Parameter::notice).collect()
    }

    pub(super) async fn reply(&self, request: &ReplyRequest, sink: ReplySink<'_>) -> Result<Usage, Error> {
        let (response, habits) = self.post(request).await?;
        let mode = usize::from(request.conversation.thinking);
        let tools = if habits.takes(Parameter::Tools) { &request.conversation.tools[..] } else { &[] };
        let mut assembler = Assembler::new(tools, habits.starts_in_thought[mode]);
        if let Err(failure) = stream::read(response, &mut assembler, sink).await {
            assembler.stop_holding(sink);
            return Err(match failure {
                Failure::Refused(refusal) => self.fail(&refusal),
                other => self.server.error(other),
            });
        }
        let (mut usage, starts_in_thought) = assembler.finish(self.identity.clone(), sink);
        self.memory.learn(|habits| habits.starts_in_thought[mode] = starts_in_thought);

        let unsent_bytes = if tools.is_empty() { request.tool_bytes() } else { 0 };
        let cut = discovery::cut(request.bytes() - unsent_bytes, usage.prompt_tokens, self.context_size());
        if let Some(discovery::Cut { context_size }) = cut {
            self.memory.learn(|habits| habits.context_size = context_size.or(habits.context_size));
            usage.prompt_was_cut = true;
        }
        Ok(usage)
    }

    /// Asks again without what the server refuses, and while it is busy. Returns the habits that it accepted.
    async fn post(&self, request: &ReplyRequest) -> Result<(Response, Habits), Error> {
        let (known, mut retries) = (self.memory.habits(), 0);
        let mut habits = known.clone();
        loop {
            let body = request::body(self, request, &habits);
            let response = self.server.post_chat(&body).await?;
            if response.status().is_success() {
                // Only now is it certain that the refusals were read rightly.
                self.newly_refused.locked().extend(habits.refused.difference(&known.refused));
                self.memory.learn(|known| known.adopt_refusals(&habits));
                return Ok((response, habits));
            }
            let wait = retry_after(&response).unwrap_or(BACKOFF * (1 << retries));
            let refusal = Refusal::of_response(response).await;
            if let Some(parameter) = refusal.refused_parameter(&body) {
                habits.refused.insert(parameter);
                habits.renames_max_tokens |= refusal.mentions(Parameter::MaxCompletionTokens.key());
            } else if refusal.is_passing() && retries < MAX_RETRIES && wait <= MAX_RETRY_AFTER {
                retries += 1;
                tokio::time::sleep(wait).await;
            } else {
                return Err(self.fail(&refusal));
            }
        }
    }

    fn fail(&self, refusal: &Refusal) -> Error {
        if let Some(size) = refusal.context_size() {
            self.memory.learn(|habits| habits.context_size = Some(size));
        }
        self.server.refused(refusal)
    }
}
