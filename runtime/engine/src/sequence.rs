//! The tokens that a model has read, and the ways to go back among them.

use std::sync::Arc;

use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::context::session::LlamaStateSeqFlags as Flags;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::token::LlamaToken;

use crate::backend;
use crate::model::{Memory, Model};
use crate::protocol::EngineError;

/// Each context holds one sequence, so the router's tokens never lengthen the chat's attention.
const ID: i32 = 0;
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

/// After which of the pushed tokens the model predicts the next.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Predict {
    Never,
    AfterLast,
    AfterEach,
}

pub(crate) struct Sequence<'m> {
    model: &'m Model,
    /// Made on first use and replaced as it fills, because llama.cpp zeroes a whole context at once:
    /// a full-size one would cost a second at start and gigabytes that most chats never use.
    context: Option<LlamaContext<'m>>,
    tokens: Vec<LlamaToken>,
    /// In order of length.
    checkpoints: Vec<Checkpoint>,
}

impl<'m> Sequence<'m> {
    pub(crate) fn new(model: &'m Model) -> Self {
        Self { model, context: None, tokens: Vec::new(), checkpoints: Vec::new() }
    }

    pub(crate) fn tokens(&self) -> &[LlamaToken] {
        &self.tokens
    }

    /// Makes room for `length` tokens in all.
    pub(crate) fn reserve(&mut self, length: usize) -> Result<(), EngineError> {
        if self.context.as_ref().is_some_and(|context| context.n_ctx() as usize >= length) {
            return Ok(());
        }
        let kept = self.snapshot(MOST_CHECKPOINTS);
        self.clear();
        self.context = None;
        let capacity = (length + length / 4 + 128).min(self.model.context_size).max(length);
        self.context = Some(self.model.new_context(capacity)?);
        if kept.is_some_and(|kept| !self.restore(kept)) {
            return Err(EngineError::Other(
                "The model lost its state while making room. Try again.".to_owned(),
            ));
        }
        Ok(())
    }

    /// Reads at most one batch of tokens. After a failure the sequence is empty.
    pub(crate) fn push(&mut self, tokens: &[LlamaToken], predict: Predict) -> Result<(), EngineError> {
        let (start, end) = (self.tokens.len(), self.tokens.len() + tokens.len());
        self.reserve(end)?;
        let context = self.context.as_mut().expect("room was just reserved");
        let mut batch = LlamaBatch::new(tokens.len(), 1);
        for (position, &token) in (start..).zip(tokens) {
            let wanted =
                predict == Predict::AfterEach || (predict == Predict::AfterLast && position + 1 == end);
            batch.add(token, position as i32, &[ID], wanted).expect("the batch was sized for these tokens");
        }
        if let Err(cause) = backend::explained(|| context.decode(&mut batch)) {
            self.clear();
            return Err(EngineError::Other(format!("The model failed to compute: {cause}. Try again.")));
        }
        self.tokens.extend(tokens);
        Ok(())
    }

    /// The prediction after the token at `index` of the latest push, which must have asked for it.
    pub(crate) fn logits(&self, index: usize) -> &[f32] {
        self.context.as_ref().expect("a push makes a context").get_logits_ith(index as i32)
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
        usize::try_from(context.kv_cache_seq_pos_min(ID)).is_ok_and(|oldest| oldest <= oldest_needed)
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
        let mut restore =
            |checkpoint: &Checkpoint| set_state(context, &checkpoint.state, Flags::PARTIAL_ONLY);
        if (direct || self.checkpoints.last().is_some_and(&mut restore))
            && context.kv_cache_seq_rm(ID, Some(length as u32), None).is_ok()
        {
            self.tokens.truncate(length);
        } else {
            self.clear();
        }
    }

    fn clear(&mut self) {
        self.tokens.clear();
        self.checkpoints.clear();
        if let Some(context) = &mut self.context {
            // Removing a whole sequence never fails.
            let _ = context.kv_cache_seq_rm(ID, None, None);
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
        let Some(state) = self.context.as_ref().and_then(|context| get_state(context, Flags::PARTIAL_ONLY))
        else {
            return;
        };
        let affordable = (MOST_CHECKPOINT_BYTES / state.len().max(1)).clamp(3, MOST_CHECKPOINTS);
        self.checkpoints.push(Checkpoint { length, state: Arc::new(state) });
        while self.checkpoints.len() > affordable {
            // The first is usually the shared prefix, which every new chat returns to.
            self.checkpoints.remove(1);
        }
    }

    /// Copies the state with its latest `checkpoints`, unless it is empty.
    pub(crate) fn snapshot(&self, checkpoints: usize) -> Option<Snapshot<Vec<u8>>> {
        if self.tokens.is_empty() {
            return None;
        }
        let context = self.context.as_ref()?;
        Some(Snapshot {
            tokens: self.tokens.clone(),
            state: get_state(context, Flags::empty())?,
            checkpoints: self.checkpoints[self.checkpoints.len().saturating_sub(checkpoints)..].to_vec(),
        })
    }

    /// Replaces the sequence by a snapshot from the same model. After a failure it is empty.
    pub(crate) fn restore(&mut self, snapshot: Snapshot<impl AsRef<[u8]>>) -> bool {
        self.clear();
        let restored = self.reserve(snapshot.tokens.len()).is_ok()
            && self.context.as_mut().is_some_and(|it| set_state(it, snapshot.state.as_ref(), Flags::empty()));
        if restored {
            self.tokens = snapshot.tokens;
            self.checkpoints = snapshot.checkpoints;
        } else {
            self.clear();
        }
        restored
    }
}

#[allow(unsafe_code)]
fn get_state(context: &LlamaContext, flags: Flags) -> Option<Vec<u8>> {
    let mut state = vec![0; context.state_seq_get_size_ext(ID, flags)];
    // SAFETY: the buffer has the size that llama.cpp just gave for this unchanged state.
    let written = unsafe { context.state_seq_get_data_ext(state.as_mut_ptr(), ID, flags) };
    (written == state.len()).then_some(state)
}

#[allow(unsafe_code)]
fn set_state(context: &mut LlamaContext, state: &[u8], flags: Flags) -> bool {
    // SAFETY: every state comes from `get_state` on this model with these flags; the store checks
    // that of those that have been on disk.
    unsafe { context.state_seq_set_data_ext(state, ID, flags) }
}
