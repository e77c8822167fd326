//! Brings a sequence to the end of a prompt by the cheapest way: memory, then disk, then reading.

use std::rc::Rc;

use llama_cpp_2::token::LlamaToken;

use crate::context::Predict;
use crate::model::{Memory, Model};
use crate::prompt::{Prompt, common_length};
use crate::protocol::{EngineError, Reply};
use crate::responder::Responder;
use crate::sequence::Sequence;
use crate::store::{Saved, Store};
use crate::vision::is_of_picture;

/// Fewer tokens are read sooner than a file is found.
const WORTH_A_FILE: usize = 8;
/// Restoring a token costs at most this fraction of reading it.
const RESTORED_PER_READ: usize = 64;
/// Templates end a prompt with a few tokens that the next prompt drops, such as the opening of a thought.
const UNSTABLE_TAIL: usize = 8;
/// A prompt that is only read ahead goes in short steps, since a message waits for the running one.
const READ_AHEAD_BATCH: usize = 32;
/// Enough to regenerate the latest reply, or to edit the message before it.
const SAVED_CHECKPOINTS: usize = 2;

#[derive(Clone, Copy)]
pub(crate) struct Purpose<'a> {
    pub chat: Option<&'a str>,
    /// Whether the prediction after the prompt is needed.
    pub predict: bool,
    /// Whether later prompts will share more than the shared prefix.
    pub continues: bool,
}

/// The chat whose latest prompt the sequence holds.
struct Owner {
    chat: String,
    prompt_length: usize,
    shared: usize,
    unsaved: bool,
}

pub(crate) struct PrefixCache<'m> {
    model: &'m Model,
    pub sequence: Sequence<'m>,
    owner: Option<Owner>,
    /// The latest prompt and its prediction, which spares reading a last token again.
    predicted: Option<(Vec<LlamaToken>, Rc<[f32]>)>,
}

/// How a prompt was reached.
pub(crate) struct Start {
    pub length: usize,
    pub reused: usize,
    /// Empty unless the purpose was to predict.
    pub logits: Rc<[f32]>,
}

impl<'m> PrefixCache<'m> {
    pub(crate) fn new(model: &'m Model) -> Self {
        Self { model, sequence: Sequence::new(model), owner: None, predicted: None }
    }

    /// Makes the sequence hold exactly the prompt.
    pub(crate) fn read(
        &mut self,
        prompt: &Prompt,
        purpose: Purpose,
        mut store: Option<&mut Store>,
        responder: &Responder,
    ) -> Result<Start, EngineError> {
        self.switch_state(prompt, purpose, store.as_deref_mut())?;
        let tokens = prompt.respelled(self.model, self.sequence.tokens());
        self.sequence.rewind(self.in_memory(&tokens, purpose));
        let (length, reused) = (tokens.len(), self.sequence.tokens().len());
        // A saved prefix must leave a token to predict from.
        let shared = common_length(&tokens, &prompt.tokens[..prompt.shared])
            .min(length - usize::from(purpose.predict));
        self.owner = match (purpose.chat, self.owner.take()) {
            (Some(chat), previous) => {
                let unsaved =
                    purpose.predict || reused < length || previous.is_some_and(|owner| owner.unsaved);
                Some(Owner { chat: chat.to_owned(), prompt_length: length, shared, unsaved })
            }
            (None, previous) => previous,
        };
        self.sequence.turn_start = prompt.turn_start_in(self.model, &tokens);
        responder.count(|done| (done.prompt_tokens, done.reused_tokens) = (length as u32, reused as u32));
        if reused < length {
            self.read_rest(prompt, &tokens, shared, purpose, store, responder)?;
        }
        let logits =
            if purpose.predict { self.prediction_after(&tokens).unwrap_or_default() } else { Rc::default() };
        Ok(Start { length, reused, logits })
    }

    /// Saves the chat that the prompt is about to displace, and restores a saved state if one is better.
    fn switch_state(
        &mut self,
        prompt: &Prompt,
        purpose: Purpose,
        mut store: Option<&mut Store>,
    ) -> Result<(), EngineError> {
        let tokens = prompt.respelled(self.model, self.sequence.tokens());
        let saved =
            store.as_deref_mut().and_then(|store| self.better_on_disk(prompt, &tokens, purpose, store));
        let kept = if saved.is_some() { 0 } else { self.in_memory(&tokens, purpose) };
        let displaced = |owner: &Owner| kept < owner.prompt_length && purpose.chat != Some(&owner.chat);
        if self.owner.as_ref().is_some_and(displaced) {
            self.save(store);
            self.owner = None;
        }
        if let Some(snapshot) = saved.and_then(Saved::load) {
            // Making room first spares moving the restored state to a larger context.
            self.sequence.rewind(0);
            self.sequence.reserve(tokens.len())?;
            self.sequence.restore(snapshot);
        }
        Ok(())
    }

    /// Reads what the sequence lacks of `tokens`, pausing where a checkpoint or a saved prefix belongs.
    fn read_rest(
        &mut self,
        prompt: &Prompt,
        tokens: &[LlamaToken],
        shared: usize,
        purpose: Purpose,
        mut store: Option<&mut Store>,
        responder: &Responder,
    ) -> Result<(), EngineError> {
        let (start, end) = (self.sequence.tokens().len(), tokens.len());
        let needs_checkpoints = self.model.memory != Memory::Full;
        let prefix_end = (needs_checkpoints || (store.is_some() && shared >= WORTH_A_FILE)).then_some(shared);
        let tail_of = |length: usize| {
            (needs_checkpoints && purpose.continues).then_some(length.saturating_sub(UNSTABLE_TAIL))
        };
        let pauses = [prefix_end, tail_of(self.sequence.turn_start), tail_of(end)];
        let report = |position: usize| {
            responder.send(Reply::Progress { read: (position - start) as u32, total: (end - start) as u32 })
        };

        report(start)?;
        if let Some(store) = &store {
            store.touch_prefix(&tokens[..shared]);
        }
        self.sequence.reserve(end)?;
        self.sequence.checkpoint(if start == shared { 0 } else { UNSTABLE_TAIL });
        let batch =
            if purpose.predict || self.model.on_gpu() { self.model.batch_size() } else { READ_AHEAD_BATCH };
        let mut position = start;
        while position < end {
            if let Some(tile) = prompt.tile_at(&tokens[position..]) {
                self.sequence.push_tile(tile)?;
                position += tile.tokens.len();
                report(position)?;
                continue;
            }
            let picture = (position..end).take(batch).find(|&ahead| is_of_picture(tokens[ahead]));
            let ahead = pauses.into_iter().chain([picture]).flatten().filter(|&pause| pause > position);
            let next = ahead.fold(end.min(position + batch), usize::min);
            let predict = if next == end { Predict::AfterLast } else { Predict::Never };
            self.sequence.push(&tokens[position..next], predict)?;
            if next == end {
                self.predicted = Some((tokens.to_vec(), self.sequence.logits(next - position - 1).into()));
            }
            position = next;
            if pauses.contains(&Some(position)) {
                self.sequence.checkpoint(0);
            }
            if position == shared
                && shared >= WORTH_A_FILE
                && let Some(store) = store.as_deref_mut()
                && let Some(snapshot) = self.sequence.snapshot(0)
            {
                store.save_prefix(snapshot);
            }
            report(position)?;
        }
        Ok(())
    }

    fn prediction_after(&self, tokens: &[LlamaToken]) -> Option<Rc<[f32]>> {
        self.predicted.as_ref().filter(|(prompt, _)| prompt == tokens).map(|(_, logits)| Rc::clone(logits))
    }

    /// How many of `tokens` would not have to be read, given a sequence that holds `held`.
    fn reusable(&self, tokens: &[LlamaToken], held: &[LlamaToken], purpose: Purpose) -> usize {
        let must_read_last = purpose.predict && self.prediction_after(tokens).is_none();
        common_length(tokens, held).min(tokens.len() - usize::from(must_read_last))
    }

    fn in_memory(&self, tokens: &[LlamaToken], purpose: Purpose) -> usize {
        self.sequence.reach(self.reusable(tokens, self.sequence.tokens(), purpose))
    }

    /// The saved state that leaves the least work, if it clearly beats what is in memory.
    fn better_on_disk(
        &self,
        prompt: &Prompt,
        tokens: &[LlamaToken],
        purpose: Purpose,
        store: &mut Store,
    ) -> Option<Saved> {
        let unread = tokens.len() - self.in_memory(tokens, purpose);
        if unread < WORTH_A_FILE {
            return None;
        }
        let work_with = |saved: &Saved| {
            let tokens = prompt.respelled(self.model, &saved.tokens);
            let common = self.reusable(&tokens, &saved.tokens, purpose);
            let can_cut = match self.model.memory {
                Memory::Full => true,
                Memory::Window(window) => saved.tokens.len() <= window,
                Memory::Recurrent => false,
            };
            let kept = if can_cut || common == saved.tokens.len() {
                common
            } else {
                saved.checkpoint_lengths().filter(|&length| length <= common).max().unwrap_or(0)
            };
            tokens.len() - kept + saved.tokens.len() / RESTORED_PER_READ
        };
        let fitting = store.saved().into_iter().filter(|saved| saved.tokens.len() <= self.model.context_size);
        let (work, best) = fitting.map(|saved| (work_with(&saved), saved)).min_by_key(|&(work, _)| work)?;
        (work + WORTH_A_FILE <= unread).then_some(best)
    }

    /// Saves the chat that the sequence holds, if it has changed.
    pub(crate) fn save(&mut self, store: Option<&mut Store>) {
        if let (Some(store), Some(owner)) = (store, &mut self.owner)
            && std::mem::take(&mut owner.unsaved)
            && self.sequence.tokens().len() != owner.shared
            && let Some(snapshot) = self.sequence.snapshot(SAVED_CHECKPOINTS)
        {
            store.save_chat(&owner.chat, snapshot);
        }
    }
}
