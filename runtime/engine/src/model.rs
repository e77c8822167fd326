//! A loaded model, and the settings that suit it on this machine.

use std::ffi::{CString, c_void};
use std::path::Path;
use std::ptr::{self, NonNull};
use std::{iter, mem};

use levpro_kernels::{Kernels, Product};
use levpro_prompts::ModelFacts;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token_type::LlamaTokenAttr;
use llama_cpp_sys_2 as sys;

use crate::backend::{self, log};
use crate::context::Context;
use crate::gguf::{Header, Tensor};
use crate::protocol::{EngineError, Load, ModelInfo};
use crate::threads::Threads;
use crate::vision::{Vision, is_of_picture};
use crate::{machine, sizing};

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
        // SAFETY: the model is alive.
        let window = unsafe { sys::llama_model_n_swa(raw(model)) };
        match usize::try_from(window) {
            _ if model.is_recurrent() || model.is_hybrid() => Self::Recurrent,
            Ok(window @ 1..) => Self::Window(window),
            _ => Self::Full,
        }
    }
}

/// What multiplies by the layers' weights, which decides what a batch costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Multiplier {
    Gpu,
    Kernels,
    /// llama.cpp on the CPU, from a repacked copy of the weights.
    Llama,
}

pub(crate) struct Model {
    /// It points into `llama`, so it is dropped first.
    pub vision: Option<Vision>,
    pub llama: LlamaModel,
    pub memory: Memory,
    pub context_size: usize,
    pub multiplier: Multiplier,
    /// `None` leaves all to llama.cpp.
    pub kernels: Option<Kernels>,
    pub threads: Threads,
}

/// Is asked between tensors, and cancels a load by returning false.
type GoOn<'a> = &'a dyn Fn() -> bool;

impl Model {
    pub(crate) fn load(request: &Load, go_on: GoOn) -> Result<Self, EngineError> {
        let header = Header::read_all_parts(&request.path)?;
        if header.number("attention.causal") == Some(0) {
            return Err(EngineError::Other(format!(
                "{} makes embeddings, not text. Choose a chat model.",
                request.path.display()
            )));
        }
        backend::get()?;
        let gpu_memory = request.use_gpu.then(machine::free_gpu_memory).flatten();
        let mut gpu_layers = gpu_memory.map_or(0, |free| sizing::layers_that_fit(&header, free));
        loop {
            match Self::load_layers(request, &header, gpu_layers, go_on) {
                // The last failure goes to the host, which says that it falls back to the CPU.
                Err(error) if gpu_layers > 1 && go_on() => {
                    log(format_args!("{gpu_layers} layers did not fit the GPU: {error}"));
                    gpu_layers = gpu_layers * 2 / 3;
                }
                outcome => return outcome,
            }
        }
    }

    fn load_layers(
        request: &Load,
        header: &Header,
        gpu_layers: u32,
        go_on: GoOn,
    ) -> Result<Self, EngineError> {
        let on_gpu = gpu_layers > 0;
        let kernels = if on_gpu { None } else { machine::kernels() };
        let multiplier = match kernels {
            _ if on_gpu => Multiplier::Gpu,
            Some(_) if suits_our_product(header) => Multiplier::Kernels,
            _ => Multiplier::Llama,
        };
        let repack = multiplier != Multiplier::Kernels;
        let llama =
            backend::explained(|| load_file(&request.path, gpu_layers, repack, go_on)).map_err(|cause| {
                EngineError::Other(format!(
                    "{} did not load: {cause}. Download it again or choose another model.",
                    request.path.display()
                ))
            })?;

        let wanted = request.context_size.map_or_else(
            || {
                let gpu_memory = on_gpu.then(machine::free_gpu_memory).flatten();
                sizing::context_that_fits(header, machine::free_memory().min(gpu_memory.unwrap_or(u64::MAX)))
            },
            u64::from,
        );
        let memory = Memory::of(&llama);
        let context_size = wanted.min(llama.n_ctx_train().into()) as usize;
        let threads =
            if on_gpu { Threads::fixed(machine::cores()) } else { Threads::adaptive(machine::cores()) };
        let vision = request.projector.clone().map(Vision::new);
        let model = Self { vision, llama, memory, context_size, multiplier, kernels, threads };
        if on_gpu {
            // A GPU with no room for both contexts should fail now, while there is a way to fall back.
            let contexts = iter::repeat_with(|| Context::new(&model, context_size, model.batch_size()))
                .take(sizing::CONTEXTS);
            contexts.collect::<Result<Vec<_>, _>>()?;
        }
        Ok(model)
    }

    pub(crate) fn raw(&self) -> *mut sys::llama_model {
        raw(&self.llama)
    }

    /// The tokens read in one step, which cannot be interrupted.
    pub(crate) fn batch_size(&self) -> usize {
        match self.multiplier {
            Multiplier::Gpu => sizing::GPU_BATCH as usize,
            Multiplier::Kernels => 128,
            Multiplier::Llama => 64,
        }
    }

    pub(crate) fn on_gpu(&self) -> bool {
        self.multiplier == Multiplier::Gpu
    }

    /// A token's bytes, which may be part of a character. A special token gives its name, and a picture's nothing.
    pub(crate) fn piece(&self, token: LlamaToken) -> Vec<u8> {
        if is_of_picture(token) { Vec::new() } else { self.llama.vocab().token_to_piece(token, true, None) }
    }

    pub(crate) fn is_special(&self, token: LlamaToken) -> bool {
        is_of_picture(token)
            || self
                .llama
                .vocab()
                .attr(token)
                .intersects(LlamaTokenAttr::Control | LlamaTokenAttr::UserDefined)
    }

    pub(crate) fn info(&self) -> ModelInfo {
        let vocab = self.llama.vocab();
        let setting = |key| self.llama.meta_val_str(key).ok();
        // A model that lacks one of these tokens gives -1 for it, which has no piece.
        let text = |token: LlamaToken| String::from_utf8_lossy(&self.piece(token)).into_owned();
        let architecture = setting("general.architecture").unwrap_or_default();
        let name = setting("general.name").unwrap_or_else(|| architecture.clone());
        let layer_width =
            self.llama.meta_val_str(&format!("{architecture}.embedding_length_per_layer_input"));
        let has_layer_embeddings = layer_width.is_ok_and(|width| width != "0");
        let facts = ModelFacts {
            architecture,
            chat_template: setting("tokenizer.chat_template"),
            bos_token: text(vocab.bos()),
            eos_token: text(vocab.eos()),
            special_tokens: vocab.tokens().filter(|&token| self.is_special(token)).map(text).collect(),
        };
        ModelInfo { name, facts, context_size: self.context_size as u32, has_layer_embeddings }
    }
}

/// Whether most of the layers' bytes are matrices that [`Product`] takes, as they lie in the file.
fn suits_our_product(header: &Header) -> bool {
    let is_ours = |tensor: &&Tensor| match tensor.dimensions[..] {
        [width, rows] => {
            tensor.kind == sys::GGML_TYPE_Q4_0 && Product::supports(rows as usize, width as usize)
        }
        _ => false,
    };
    let layers = || header.tensors.iter().filter(|tensor| tensor.name.starts_with("blk."));
    let size = |tensor: &Tensor| u128::from(tensor.size);
    2 * layers().filter(is_ours).map(size).sum::<u128>() > layers().map(size).sum()
}

/// llama-cpp-2's own loader always lets llama.cpp repack the weights into a copy.
#[allow(unsafe_code)]
fn load_file(path: &Path, gpu_layers: u32, repack: bool, go_on: GoOn) -> Result<LlamaModel, &'static str> {
    unsafe extern "C" fn ask(_progress: f32, go_on: *mut c_void) -> bool {
        // SAFETY: it is the pointer that is given below, and llama.cpp calls this only during the load.
        unsafe { (*go_on.cast::<GoOn>())() }
    }

    let path = CString::new(path.as_os_str().as_encoded_bytes()).map_err(|_| "its name is not valid")?;
    let mut no_devices = [ptr::null_mut()];
    // SAFETY: it only fills a struct.
    let mut params = unsafe { sys::llama_model_default_params() };
    (params.n_gpu_layers, params.use_extra_bufts) = (gpu_layers as i32, repack);
    params.progress_callback = Some(ask);
    params.progress_callback_user_data = ptr::from_ref(&go_on).cast_mut().cast();
    if gpu_layers == 0 {
        // Otherwise every context would still start the GPU, which may be what failed.
        params.devices = no_devices.as_mut_ptr();
    }
    // SAFETY: all that the parameters point to outlives the call.
    let model = NonNull::new(unsafe { sys::llama_model_load_from_file(path.as_ptr(), params) });
    // SAFETY: in the pinned llama-cpp-2, `LlamaModel` is a transparent owner of this pointer.
    Ok(unsafe {
        mem::transmute::<NonNull<sys::llama_model>, LlamaModel>(model.ok_or("llama.cpp refused it")?)
    })
}

#[allow(unsafe_code)]
fn raw(model: &LlamaModel) -> *mut sys::llama_model {
    // SAFETY: as in `load_file`.
    unsafe { *ptr::from_ref(model).cast() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::{Architecture, Tiny};

    #[test]
    fn llama_keeps_the_weights_that_our_product_would_leave_slow() {
        let suits = |kind, dimensions: &[u64]| {
            let mut header = Header::read(&Tiny::new(Architecture::Llama).load.path).unwrap();
            let (name, dimensions) = ("blk.0.large.weight".to_owned(), dimensions.to_vec());
            header.tensors.push(Tensor { name, dimensions, kind, size: 1 << 30 });
            suits_our_product(&header)
        };
        assert!(suits(sys::GGML_TYPE_Q4_0, &[2048, 11008]));
        assert!(!suits(sys::GGML_TYPE_Q4_K, &[2048, 11008]));
        assert!(!suits(sys::GGML_TYPE_Q4_0, &[576, 1536]));
        assert!(!suits(sys::GGML_TYPE_Q4_0, &[2048, 768, 128]), "experts");
    }
}
