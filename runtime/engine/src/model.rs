//! A loaded model, and the settings that suit it on this machine.

use std::num::NonZeroU32;

use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::model::params::LlamaModelParams;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token_type::LlamaTokenAttr;
use llama_cpp_sys_2 as sys;

use crate::gguf::Header;
use crate::protocol::{Failure, Load, ModelInfo};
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

pub(crate) struct Model {
    pub llama: LlamaModel,
    pub memory: Memory,
    pub context_size: usize,
    pub on_gpu: bool,
    pub threads: usize,
}

impl Model {
    /// `go_on` is asked between tensors, and cancels by returning false.
    pub(crate) fn load(request: &Load, mut go_on: impl FnMut() -> bool + 'static) -> Result<Self, Failure> {
        let header = Header::read(&request.path)?;
        let path = request.path.display();
        if header.number("attention.causal") == Some(0) {
            return Err(Failure::Other(format!("{path} makes embeddings, not text. Choose a chat model.")));
        }
        let backend = backend::get()?;
        let gpu_memory = request.use_gpu.then(machine::free_gpu_memory).flatten();
        let gpu_layers = gpu_memory.map_or(0, |free| layers_that_fit(&header, free));
        let params = LlamaModelParams::default()
            .with_n_gpu_layers(gpu_layers)
            .with_progress_callback(move |_| go_on());
        let llama = backend::explained(|| LlamaModel::load_from_file(backend, &request.path, &params))
            .map_err(|cause| {
                Failure::Other(format!(
                    "{path} did not load: {cause}. Download it again or choose another model."
                ))
            })?;

        let on_gpu = gpu_layers > 0;
        let wanted = request.context_size.map_or_else(
            || {
                let gpu_memory = on_gpu.then(machine::free_gpu_memory).flatten();
                context_that_fits(&header, machine::free_memory().min(gpu_memory.unwrap_or(u64::MAX)))
            },
            u64::from,
        );
        let memory = match header.number("attention.sliding_window") {
            _ if llama.is_recurrent() || llama.is_hybrid() => Memory::Recurrent,
            Some(window @ 1..) => Memory::Window(window as usize),
            _ => Memory::Full,
        };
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

    pub(crate) fn new_context(&self, capacity: usize) -> Result<LlamaContext<'_>, Failure> {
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
            Failure::Other(format!(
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
        ModelInfo {
            name: setting("general.name").unwrap_or_else(|| architecture.clone()),
            architecture,
            chat_template: setting("tokenizer.chat_template"),
            bos_token: text(vocab.bos()),
            eos_token: text(vocab.eos()),
            special_tokens: vocab.tokens().filter(|&token| self.is_special(token)).map(text).collect(),
            context_size: self.context_size as u32,
        }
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
