//! The embedder's process. It answers each JSON string on its input with a vector and the count of its
//! tokens, or with why there is none. The count is null for a text that was too long, and was cut.

use std::io::{self, Write};
use std::num::NonZeroU32;
use std::path::Path;

use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::context::params::{LlamaContextParams, LlamaPoolingType};
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::model::params::LlamaModelParams;
use llama_cpp_sys_2 as sys;

use crate::gguf::Header;
use crate::{backend, machine};

/// A text must fit one batch, or llama.cpp aborts. A passage is seldom half as long.
const MAX_TOKENS: usize = 768;

pub fn serve_embeddings(path: &Path) -> io::Result<()> {
    let model = load(path);
    let mut loaded = model.as_ref().map_err(String::clone).and_then(|model| Ok((model, new_context(model)?)));
    for line in io::stdin().lines() {
        let text: String = serde_json::from_str(&line?)?;
        let answer = loaded
            .as_mut()
            .map_err(|cause| cause.clone())
            .and_then(|(model, context)| embed(model, context, &text));
        writeln!(io::stdout(), "{}", serde_json::to_string(&answer)?)?;
    }
    Ok(())
}

fn load(path: &Path) -> Result<LlamaModel, String> {
    Header::read(path).map_err(|error| error.to_string())?;
    let backend = backend::get().map_err(|error| error.to_string())?;
    // The GPU's memory is the chat model's.
    let params = LlamaModelParams::default()
        .with_n_gpu_layers(0)
        .with_devices(&[])
        .map_err(|error| error.to_string())?;
    backend::explained(|| LlamaModel::load_from_file(backend, path, &params))
}

fn new_context(model: &LlamaModel) -> Result<LlamaContext<'_>, String> {
    let params = LlamaContextParams::default()
        .with_embeddings(true)
        .with_pooling_type(LlamaPoolingType::Cls)
        .with_n_ctx(NonZeroU32::new(MAX_TOKENS as u32))
        .with_n_batch(MAX_TOKENS as u32)
        .with_n_ubatch(MAX_TOKENS as u32)
        .with_n_threads(machine::cores() as i32)
        .with_n_threads_batch(machine::cores() as i32)
        .with_flash_attention_policy(sys::LLAMA_FLASH_ATTN_TYPE_DISABLED);
    let backend = backend::get().map_err(|error| error.to_string())?;
    backend::explained(|| model.new_context(backend, params))
}

fn embed(
    model: &LlamaModel,
    context: &mut LlamaContext,
    text: &str,
) -> Result<(Vec<f32>, Option<usize>), String> {
    let vocab = model.vocab();
    let text = text.trim().replace('\0', " ");
    let start = &text.as_bytes()[..text.floor_char_boundary(8 * MAX_TOKENS)];
    let mut tokens = [vec![vocab.bos()], vocab.tokenize(start, false, false)].concat();
    let is_whole = start.len() == text.len() && tokens.len() < MAX_TOKENS;
    tokens.truncate(MAX_TOKENS - 1);
    tokens.push(vocab.eos());
    let mut batch = LlamaBatch::new(tokens.len(), 1);
    batch.add_sequence(&tokens, 0, true).map_err(|error| error.to_string())?;
    backend::explained(|| context.encode(&mut batch))?;
    let vector = context.embeddings_seq_ith(0).map_err(|error| error.to_string())?;
    Ok((vector.to_vec(), is_whole.then_some(tokens.len())))
}
