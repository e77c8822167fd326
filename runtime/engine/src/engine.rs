//! Answers requests with one loaded model.

use crate::backend::log;
use crate::generate::generate;
use crate::model::Model;
use crate::prefix_cache::{PrefixCache, Purpose};
use crate::prompt::{Prompt, tokenize};
use crate::protocol::{self, Done, EngineError, Generate, Lane, Load, Reply, Request, Score};
use crate::responder::Responder;
use crate::score::score;
use crate::store::Store;

pub(crate) struct Engine<'m> {
    model: &'m Model,
    chat: PrefixCache<'m>,
    router: PrefixCache<'m>,
    store: Option<Store>,
}

impl<'m> Engine<'m> {
    pub(crate) fn new(model: &'m Model, load: &Load) -> Self {
        Self::in_lane(Lane::User, model, load)
    }

    /// `give_way` runs before each step of a reply.
    pub(crate) fn for_guests(model: &'m Model, load: &Load, give_way: &'m dyn Fn()) -> Self {
        let mut engine = Self::in_lane(Lane::Guest, model, load);
        engine.chat.sequence.give_way = give_way;
        engine
    }

    fn in_lane(lane: Lane, model: &'m Model, load: &Load) -> Self {
        let store = load.cache_dir.as_ref().and_then(|cache_dir| {
            Store::open(cache_dir, lane, &load.path, model)
                .inspect_err(|error| log(format_args!("no states will be saved: {error}")))
                .ok()
        });
        Self { model, chat: PrefixCache::new(model), router: PrefixCache::new(model), store }
    }

    /// Sends the final reply too. A request that was stopped while it waited is passed over.
    pub(crate) fn answer(&mut self, request: &Request, responder: &Responder) {
        let result = responder.ensure_open().and_then(|()| match request {
            Request::Generate(request) => self.generate(request, responder).map(Reply::Done),
            Request::Score(request) => self.score(request, responder).map(Reply::Scores),
            Request::Count { text } => Ok(Reply::Count(self.count(text))),
            Request::Load(_) | Request::Stop | Request::Guest(_) => {
                Err(EngineError::Other("That request is not for a loaded model. Restart LevPro.".to_owned()))
            }
        });
        let _ = responder.send(result.unwrap_or_else(Reply::Failed));
    }

    pub(crate) fn generate(
        &mut self,
        request: &Generate,
        responder: &Responder,
    ) -> Result<Done, EngineError> {
        let prompt =
            Prompt::with_pictures(self.model, &request.prompt, request.shared_prefix, &request.pictures)?;
        let prompt = Prompt { turn_bytes: request.turn_bytes, ..prompt };
        let predict = request.max_tokens != Some(0);
        let purpose = Purpose { chat: request.chat.as_deref(), predict, continues: true };
        let start = self.chat.read(&prompt, purpose, self.store.as_mut(), responder)?;
        generate(self.model, &mut self.chat.sequence, &start, request, responder)
    }

    pub(crate) fn score(&mut self, request: &Score, responder: &Responder) -> Result<Vec<f32>, EngineError> {
        let prompt = Prompt::new(self.model, &request.prompt, request.shared_prefix)?;
        let (cache, continues) = match request.keep {
            protocol::Slot::Chat => (&mut self.chat, true),
            protocol::Slot::Router => (&mut self.router, false),
        };
        let purpose = Purpose { chat: None, predict: true, continues };
        let start = cache.read(&prompt, purpose, self.store.as_mut(), responder)?;
        score(self.model, &mut cache.sequence, &start.logits, &request.choices, responder)
    }

    pub(crate) fn count(&self, text: &str) -> u32 {
        tokenize(self.model, text).len() as u32
    }

    /// Starts to save the chat. Dropping the engine waits for the end of it.
    pub(crate) fn save(&mut self) {
        self.chat.save(self.store.as_mut());
    }
}
