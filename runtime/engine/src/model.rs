//! A loaded model, and the settings that suit it on this machine.

use std::num::NonZeroU32;
use std::ptr;

use levpro_prompts::ModelFacts;
use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::model::params::LlamaModelParams;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token_type::LlamaTokenAttr;
use llama_cpp_sys_2 as sys;

use crate::gguf::Header;
use crate::protocol::{EngineError, Load, ModelInfo};
use crate::{backend, machine};

/// Bounds of a context sized to memory. Reading more than the upper one takes a CPU too long to be of use.
const SMALLEST_CONTEXT: u64 = 4096;
const LARGEST_CONTEXT: u64 = 32_768;

/// What a model remembers of the tokens that it has read, which decides how it can go back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Memory {
    /// Every layer keeps every token.
    Full,
    /// Some layers keep only this many of the latest tokens.
    Window(usize),
    /// Some layers fold all tokens into one state.
    Recurrent,
}

impl Memory {
    /// The file's own window setting would mislead: llama.cpp ignores some and supplies others.
    #[allow(unsafe_code)]
    fn of(model: &LlamaModel) -> Self {
        // SAFETY: in the pinned llama-cpp-2, which lacks this call, `LlamaModel` is a transparent
        // wrapper of the model's pointer.
        let window = unsafe { sys::llama_model_n_swa(*ptr::from_ref(model).cast()) };
        match usize::try_from(window) {
            _ if model.is_recurrent() || model.is_hybrid() => Self::Recurrent,
            Ok(window @ 1..) => Self::Window(window),
            _ => Self::Full,
        }
    }
}

pub(crate) struct Model {
    pub llama: LlamaModel,
    pub memory: Memory,
    pub context_size: usize,
    pub on_gpu: bool,
    pub threads: usize,
}

impl Model {
    /// `go_on` is asked between tensors, and cancels by returning false.
    pub(crate) fn load(
        request: &Load,
        mut go_on: impl FnMut() -> bool + 'static,
    ) -> Result<Self, EngineError> {
        let header = Header::read(&request.path)?;
        let path = request.path.display();
        if header.number("attention.causal") == Some(0) {
            return Err(EngineError::Other(format!(
                "{path} makes embeddings, not text. Choose a chat model."
            )));
        }
        let backend = backend::get()?;
        let gpu_memory = request.use_gpu.then(machine::free_gpu_memory).flatten();
        let gpu_layers = gpu_memory.map_or(0, |free| layers_that_fit(&header, free));
        let on_gpu = gpu_layers > 0;
        let mut params = LlamaModelParams::default().with_n_gpu_layers(gpu_layers);
        if !on_gpu {
            // Otherwise every context would still start the GPU, which may be what failed.
            params = params.with_devices(&[]).expect("an empty list names no wrong device");
        }
        let params = params.with_progress_callback(move |_| go_on());
        let llama = backend::explained(|| LlamaModel::load_from_file(backend, &request.path, &params))
            .map_err(|cause| {
                EngineError::Other(format!(
                    "{path} did not load: {cause}. Download it again or choose another model."
                ))
            })?;

        let wanted = request.context_size.map_or_else(
            || {
                let gpu_memory = on_gpu.then(machine::free_gpu_memory).flatten();
                context_that_fits(&header, machine::free_memory().min(gpu_memory.unwrap_or(u64::MAX)))
            },
            u64::from,
        );
        let memory = Memory::of(&llama);
        let context_size = wanted.min(llama.n_ctx_train().into()) as usize;
        let model = Self { llama, memory, context_size, on_gpu, threads: machine::cores() };
        if on_gpu {
            // A GPU that cannot compute should fail now, while the host can still fall back.
            model.new_context(model.batch_size())?;
        }
        Ok(model)
    }

    /// The tokens read in one step, which cannot be interrupted.
    pub(crate) fn batch_size(&self) -> usize {
        if self.on_gpu { 512 } else { 64 }
    }

    pub(crate) fn new_context(&self, capacity: usize) -> Result<LlamaContext<'_>, EngineError> {
        // On a CPU, flash attention slows generation and the checking of drafts.
        let flash_attention =
            if self.on_gpu { sys::LLAMA_FLASH_ATTN_TYPE_AUTO } else { sys::LLAMA_FLASH_ATTN_TYPE_DISABLED };
        let params = LlamaContextParams::default()
            .with_n_ctx(NonZeroU32::new(capacity as u32))
            .with_n_batch(self.batch_size() as u32)
            .with_n_ubatch(self.batch_size() as u32)
            .with_n_threads(self.threads as i32)
            .with_n_threads_batch(self.threads as i32)
            .with_flash_attention_policy(flash_attention)
            .with_swa_full(false)
            .with_offload_kqv(self.on_gpu)
            .with_op_offload(self.on_gpu);
        let backend = backend::get()?;
        backend::explained(|| self.llama.new_context(backend, params)).map_err(|cause| {
            EngineError::Other(format!(
                "The model could not make room for {capacity} tokens: {cause}. \
                 Close other programs or choose a smaller model."
            ))
        })
    }

    /// A token's bytes, which may be part of a character. A special token gives its name.
    pub(crate) fn piece(&self, token: LlamaToken) -> Vec<u8> {
        self.llama.vocab().token_to_piece(token, true, None)
    }

    pub(crate) fn is_special(&self, token: LlamaToken) -> bool {
        self.llama.vocab().attr(token).intersects(LlamaTokenAttr::Control | LlamaTokenAttr::UserDefined)
    }

    pub(crate) fn info(&self) -> ModelInfo {
        let vocab = self.llama.vocab();
        let setting = |key| self.llama.meta_val_str(key).ok();
        // A model that lacks one of these tokens gives -1 for it.
        let text = |token: LlamaToken| match token.0 {
            0.. => String::from_utf8_lossy(&self.piece(token)).into_owned(),
            _ => String::new(),
        };
        let architecture = setting("general.architecture").unwrap_or_default();
        let name = setting("general.name").unwrap_or_else(|| architecture.clone());
        let facts = ModelFacts {
            architecture,
            chat_template: setting("tokenizer.chat_template"),
            bos_token: text(vocab.bos()),
            eos_token: text(vocab.eos()),
            special_tokens: vocab.tokens().filter(|&token| self.is_special(token)).map(text).collect(),
        };
        ModelInfo { name, facts, context_size: self.context_size as u32 }
    }
}

/// A fifth of the GPU's memory is left for the context.
fn layers_that_fit(header: &Header, free: u64) -> u32 {
    let with_output = header.number("block_count").unwrap_or(0).saturating_add(1);
    let fitting = with_output.saturating_mul(free / 5 * 4) / header.file_size;
    fitting.min(with_output) as u32
}

/// A third of the free memory, because a state exists twice while it is saved or moved.
fn context_that_fits(header: &Header, free: u64) -> u64 {
    let tokens = (free / 3).checked_div(bytes_per_token(header)).unwrap_or(LARGEST_CONTEXT);
    // Coarse steps keep the size, and so the host's compaction, the same from run to run.
    1 << tokens.clamp(SMALLEST_CONTEXT, LARGEST_CONTEXT).ilog2()
}

/// The keys and values of the layers that keep every token, in 16 bits each.
fn bytes_per_token(header: &Header) -> u64 {
    let number = |setting| header.number(setting).unwrap_or(0);
    let heads = header.numbers("attention.head_count").iter().copied().max().unwrap_or(0);
    let head_size = number("embedding_length").checked_div(heads).unwrap_or(0);
    let length = |setting| header.number(setting).unwrap_or(head_size);
    let head_bytes = 2 * (length("attention.key_length") + length("attention.value_length"));

    let key_heads = header.numbers("attention.head_count_kv");
    let sliding = header.numbers("attention.sliding_window_pattern");
    let interval = number("full_attention_interval").max(1);
    (0..number("block_count").saturating_sub(number("attention.shared_kv_layers")))
        .filter(|layer| (layer + 1).is_multiple_of(interval))
        .filter(|&layer| sliding.len() < 2 || sliding.get(layer as usize) != Some(&1))
        .map(|layer| head_bytes * key_heads.get(layer as usize).or(key_heads.first()).unwrap_or(&heads))
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::{Architecture, Tiny};

    fn header(architecture: Architecture) -> Header {
        Header::read(&Tiny::new(architecture).load.path).unwrap()
    }

    #[test]
    fn only_layers_that_keep_every_token_count_against_memory() {
        // Four layers with heads of 16; one of its own with heads of 32; two with heads of 16.
        assert_eq!(Architecture::ALL.map(|it| bytes_per_token(&header(it))), [4 * 64, 128, 2 * 64]);
    }

    #[test]
    fn the_context_follows_free_memory_within_bounds() {
        let header = header(Architecture::Llama);
        let sizes = [0, 3 * 256 * 10_000, u64::MAX].map(|free| context_that_fits(&header, free));
        assert_eq!(sizes, [SMALLEST_CONTEXT, 8192, LARGEST_CONTEXT]);
    }

    #[test]
    fn a_small_gpu_gets_some_layers() {
        let header = header(Architecture::Llama);
        assert_eq!(
            [0, header.file_size * 3 / 5, u64::MAX].map(|free| layers_that_fit(&header, free)),
            [0, 2, 5]
        );
    }
}
