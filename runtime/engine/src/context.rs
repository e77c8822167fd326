//! A llama.cpp context that holds one sequence. llama-cpp-2's own takes neither a graph callback nor a new
//! number of threads.

#![allow(unsafe_code)]

use std::ptr::{self, NonNull};
use std::slice;

use llama_cpp_2::token::LlamaToken;
use llama_cpp_sys_2 as sys;

use crate::model::Model;
use crate::protocol::EngineError;
use crate::vision::Tile;
use crate::{backend, graph};

const SEQUENCE: i32 = 0;
/// After how many tokens of one batch the model may be asked to predict.
pub(crate) const MOST_PREDICTIONS: usize = 32;

/// After which tokens of a batch the model predicts the next.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Predict {
    Never,
    AfterLast,
    AfterEach,
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub(crate) enum StatePart {
    Whole = 0,
    /// Sliding windows and recurrent state, which later tokens overwrite.
    Fleeting = 1,
}

pub(crate) struct Context<'m> {
    model: &'m Model,
    raw: NonNull<sys::llama_context>,
}

impl<'m> Context<'m> {
    pub(crate) fn new(model: &'m Model, capacity: usize, batch: usize) -> Result<Self, EngineError> {
        // SAFETY: it only fills a struct.
        let mut params = unsafe { sys::llama_context_default_params() };
        params.n_ctx = capacity as u32;
        (params.n_batch, params.n_ubatch) = (batch as u32, batch as u32);
        params.n_outputs_max = MOST_PREDICTIONS as u32;
        (params.offload_kqv, params.op_offload, params.swa_full) = (model.on_gpu(), model.on_gpu(), false);
        if let Some(kernels) = &model.kernels {
            params.flash_attn_type = sys::LLAMA_FLASH_ATTN_TYPE_ENABLED;
            params.cb_eval = Some(graph::adopt);
            params.cb_eval_user_data = ptr::from_ref(kernels).cast_mut().cast();
        } else if !model.on_gpu() {
            // On a CPU, llama.cpp's own slows decoding and the checking of drafts.
            params.flash_attn_type = sys::LLAMA_FLASH_ATTN_TYPE_DISABLED;
        }
        // SAFETY: the model, and so its kernels, are borrowed for as long as the context lives.
        let create = || NonNull::new(unsafe { sys::llama_init_from_model(model.raw(), params) });
        let raw = backend::explained(|| create().ok_or("no memory")).map_err(|cause| {
            EngineError::Other(format!(
                "The model could not make room for {capacity} tokens: {cause}. \
                 Close other programs or choose a smaller model."
            ))
        })?;
        Ok(Self { model, raw })
    }

    pub(crate) fn capacity(&self) -> usize {
        // SAFETY: the context is alive.
        unsafe { sys::llama_n_ctx(self.raw.as_ptr()) as usize }
    }

    /// Reads at most one batch of tokens, which follow those that the context holds.
    pub(crate) fn decode(&mut self, tokens: &[LlamaToken], predict: Predict) -> Result<(), String> {
        let is_wanted =
            |count| predict == Predict::AfterEach || (predict == Predict::AfterLast && count == tokens.len());
        let mut wanted: Vec<_> = (1..=tokens.len()).map(|count| i8::from(is_wanted(count))).collect();
        let mut ids: Vec<_> = tokens.iter().map(|token| token.0).collect();
        let step = |threads: usize| {
            // SAFETY: both arrays have an entry for each token, and outlive the call.
            let status = unsafe {
                let batch = sys::llama_batch_get_one(ids.as_mut_ptr(), ids.len() as i32);
                sys::llama_set_n_threads(self.raw.as_ptr(), threads as i32, threads as i32);
                sys::llama_decode(
                    self.raw.as_ptr(),
                    sys::llama_batch { logits: wanted.as_mut_ptr(), ..batch },
                )
            };
            if status == 0 { Ok(()) } else { Err(format!("status {status}")) }
        };
        backend::explained(|| self.model.threads.run(step))
    }

    pub(crate) fn decode_tile(&mut self, tile: &Tile, position: usize) -> Result<(), String> {
        backend::explained(|| match tile.read_into(self.raw, position) {
            0 => Ok(()),
            status => Err(format!("status {status}")),
        })
    }

    /// The prediction after the token at `index` of the latest batch, which must have asked for it.
    pub(crate) fn logits(&self, index: usize) -> &[f32] {
        // SAFETY: there is one for each token of the vocabulary, and they last until the next batch.
        unsafe {
            let logits = sys::llama_get_logits_ith(self.raw.as_ptr(), index as i32);
            assert!(!logits.is_null(), "no prediction was asked for");
            slice::from_raw_parts(logits, self.model.llama.n_vocab() as usize)
        }
    }

    /// The first position that every layer still holds.
    pub(crate) fn oldest(&self) -> Option<usize> {
        // SAFETY: the context is alive.
        unsafe { sys::llama_memory_seq_pos_min(sys::llama_get_memory(self.raw.as_ptr()), SEQUENCE) }
            .try_into()
            .ok()
    }

    /// Never fails for a length of zero.
    pub(crate) fn truncate(&mut self, length: usize) -> bool {
        // SAFETY: the context is alive.
        unsafe {
            sys::llama_memory_seq_rm(sys::llama_get_memory(self.raw.as_ptr()), SEQUENCE, length as i32, -1)
        }
    }

    pub(crate) fn state(&self, part: StatePart) -> Option<Vec<u8>> {
        let (raw, flags) = (self.raw.as_ptr(), part as u32);
        // SAFETY: llama.cpp writes no more than the length that it is given.
        unsafe {
            let mut state = vec![0; sys::llama_state_seq_get_size_ext(raw, SEQUENCE, flags)];
            let written =
                sys::llama_state_seq_get_data_ext(raw, state.as_mut_ptr(), state.len(), SEQUENCE, flags);
            (written == state.len()).then_some(state)
        }
    }

    pub(crate) fn set_state(&mut self, state: &[u8], part: StatePart) -> bool {
        let (raw, flags) = (self.raw.as_ptr(), part as u32);
        // SAFETY: every state comes from `Self::state` on this model for this part; the store checks
        // that of those that have been on disk.
        unsafe { sys::llama_state_seq_set_data_ext(raw, state.as_ptr(), state.len(), SEQUENCE, flags) != 0 }
    }
}

impl Drop for Context<'_> {
    fn drop(&mut self) {
        // SAFETY: nothing else has the pointer.
        unsafe { sys::llama_free(self.raw.as_ptr()) };
    }
}
