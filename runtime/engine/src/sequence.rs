//! The tokens that a model has read, and the ways to go back among them.

use std::sync::Arc;

use llama_cpp_2::token::LlamaToken;

use crate::context::{Context, Predict, StatePart};
use crate::model::{Memory, Model};
use crate::protocol::EngineError;
use crate::vision::Tile;

const MOST_CHECKPOINTS: usize = 12;
const MOST_CHECKPOINT_BYTES: usize = 1 << 30;

/// The sliding windows or recurrent state after `length` tokens, which later tokens overwrite.
#[derive(Clone)]
pub(crate) struct Checkpoint {
    pub length: usize,
    pub state: Arc<Vec<u8>>,
}

/// All that is needed to continue a sequence in another context or process.
pub(crate) struct Snapshot<State> {
    pub tokens: Vec<LlamaToken>,
    pub state: State,
    pub checkpoints: Vec<Checkpoint>,
}

/// Each has a context of its own, so the router's tokens never lengthen the chat's attention.
pub(crate) struct Sequence<'m> {
    model: &'m Model,
    /// Made on first use and replaced as it fills, because llama.cpp zeroes a whole context at once:
    /// a full-size one would cost a second at start and gigabytes that most chats never use.
    context: Option<Context<'m>>,
    /// The most tokens that the context reads at once.
    batch: usize,
    tokens: Vec<LlamaToken>,
    /// In order of length.
    checkpoints: Vec<Checkpoint>,
    /// The last checkpoint up to this length is never evicted, and always saved.
    pub turn_start: usize,
    /// Runs before each step of the model, and may do more urgent work meanwhile.
    pub give_way: &'m dyn Fn(),
}

impl<'m> Sequence<'m> {
    pub(crate) fn new(model: &'m Model) -> Self {
        Self {
            model,
            context: None,
            batch: model.batch_size(),
            tokens: Vec::new(),
            checkpoints: Vec::new(),
            turn_start: 0,
            give_way: &|| {},
        }
    }

    pub(crate) fn tokens(&self) -> &[LlamaToken] {
        &self.tokens
    }

    /// Makes room for `length` tokens in all.
    pub(crate) fn reserve(&mut self, length: usize) -> Result<(), EngineError> {
        if self.context.as_ref().is_some_and(|context| context.capacity() >= length) {
            return Ok(());
        }
        self.replace_context(length)
    }

    fn replace_context(&mut self, length: usize) -> Result<(), EngineError> {
        let kept = self.snapshot(MOST_CHECKPOINTS);
        self.clear();
        self.context = None;
        let capacity = (length + length / 4 + 128).min(self.model.context_size).max(length);
        self.context = Some(Context::new(self.model, capacity, self.batch)?);
        if kept.is_some_and(|kept| !self.restore(kept)) {
            return Err(EngineError::Other(
                "The model lost its state while making room. Try again.".to_owned(),
            ));
        }
        Ok(())
    }

    /// Reads at most one batch of tokens. After a failure the sequence is empty.
    pub(crate) fn push(&mut self, tokens: &[LlamaToken], predict: Predict) -> Result<(), EngineError> {
        self.read(tokens, |context| context.decode(tokens, predict))
    }

    /// In some models all of a tile attends to all of it, so it cannot be read in parts.
    pub(crate) fn push_tile(&mut self, tile: &Tile) -> Result<(), EngineError> {
        let position = self.tokens.len();
        if tile.tokens.len() > self.batch {
            self.batch = tile.tokens.len();
            self.replace_context(position + self.batch)?;
        }
        self.read(&tile.tokens, |context| context.decode_tile(tile, position))
    }

    fn read(
        &mut self,
        tokens: &[LlamaToken],
        decode: impl FnOnce(&mut Context) -> Result<(), String>,
    ) -> Result<(), EngineError> {
        (self.give_way)();
        self.reserve(self.tokens.len() + tokens.len())?;
        let context = self.context.as_mut().expect("room was just reserved");
        if let Err(cause) = decode(context) {
            self.clear();
            return Err(EngineError::Other(format!("The model failed to compute: {cause}. Try again.")));
        }
        self.tokens.extend(tokens);
        Ok(())
    }

    /// The prediction after the token at `index` of the latest push, which must have asked for it.
    pub(crate) fn logits(&self, index: usize) -> &[f32] {
        self.context.as_ref().expect("a push makes a context").logits(index)
    }

    /// The most tokens, up to `length`, that [`Self::rewind`] can keep.
    pub(crate) fn reach(&self, length: usize) -> usize {
        if self.can_cut(length) {
            return length;
        }
        self.checkpoints.iter().map(|checkpoint| checkpoint.length).rfind(|&kept| kept <= length).unwrap_or(0)
    }

    /// llama.cpp reports success for a cut even when the window before it is gone.
    fn can_cut(&self, length: usize) -> bool {
        if length >= self.tokens.len() {
            return length == self.tokens.len();
        }
        let Some(context) = &self.context else { return false };
        let oldest_needed = match self.model.memory {
            Memory::Full => 0,
            Memory::Window(window) => (length + 1).saturating_sub(window),
            Memory::Recurrent => return false,
        };
        context.oldest().is_some_and(|oldest| oldest <= oldest_needed)
    }

    /// Goes back to `length` tokens or, if the model cannot, to fewer.
    pub(crate) fn rewind(&mut self, length: usize) {
        let length = self.reach(length);
        if length == self.tokens.len() {
            return;
        }
        let direct = self.can_cut(length);
        self.checkpoints.retain(|checkpoint| checkpoint.length <= length);
        let Some(context) = &mut self.context else { return };
        let mut restore = |checkpoint: &Checkpoint| context.set_state(&checkpoint.state, StatePart::Fleeting);
        if (direct || self.checkpoints.last().is_some_and(&mut restore)) && context.truncate(length) {
            self.tokens.truncate(length);
        } else {
            self.clear();
        }
    }

    fn clear(&mut self) {
        self.tokens.clear();
        self.checkpoints.clear();
        if let Some(context) = &mut self.context {
            context.truncate(0);
        }
    }

    /// Makes sure that the sequence can later be rewound to its present length, or to at most `slack`
    /// tokens before it.
    pub(crate) fn checkpoint(&mut self, slack: usize) {
        let length = self.tokens.len();
        let latest = self.checkpoints.last().map_or(0, |checkpoint| checkpoint.length);
        if self.model.memory == Memory::Full || length <= latest + slack {
            return;
        }
        let Some(state) = self.context.as_ref().and_then(|context| context.state(StatePart::Fleeting)) else {
            return;
        };
        let affordable = (MOST_CHECKPOINT_BYTES / state.len().max(1)).clamp(3, MOST_CHECKPOINTS);
        self.checkpoints.push(Checkpoint { length, state: Arc::new(state) });
        while self.checkpoints.len() > affordable {
            // The first is usually the shared prefix, which every new chat returns to.
            self.checkpoints.remove(if self.pinned() == Some(1) { 2 } else { 1 });
        }
    }

    fn pinned(&self) -> Option<usize> {
        self.checkpoints.iter().rposition(|checkpoint| checkpoint.length <= self.turn_start)
    }

    /// Copies the state with its latest `checkpoints` and the pinned one, unless it is empty.
    pub(crate) fn snapshot(&self, checkpoints: usize) -> Option<Snapshot<Vec<u8>>> {
        if self.tokens.is_empty() {
            return None;
        }
        let context = self.context.as_ref()?;
        let (earlier, latest) = self.checkpoints.split_at(self.checkpoints.len().saturating_sub(checkpoints));
        let pinned = self.pinned().and_then(|index| earlier.get(index));
        Some(Snapshot {
            tokens: self.tokens.clone(),
            state: context.state(StatePart::Whole)?,
            checkpoints: pinned.into_iter().chain(latest).cloned().collect(),
        })
    }

    /// Replaces the sequence by a snapshot from the same model. After a failure it is empty.
    pub(crate) fn restore(&mut self, snapshot: Snapshot<impl AsRef<[u8]>>) -> bool {
        self.clear();
        let restored = self.reserve(snapshot.tokens.len()).is_ok()
            && self
                .context
                .as_mut()
                .is_some_and(|it| it.set_state(snapshot.state.as_ref(), StatePart::Whole));
        if restored {
            self.tokens = snapshot.tokens;
            self.checkpoints = snapshot.checkpoints;
        } else {
            self.clear();
        }
        restored
    }
}
