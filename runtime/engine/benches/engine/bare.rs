//! The least that a program must do to run a model with llama-cpp-2: the engine's peer.

use std::num::NonZeroU32;
use std::time::Instant;

use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::sampling::LlamaSampler;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_sys_2::llama_flash_attn_type;

use crate::{Result, Run};

const CONTEXT: u32 = 2048;

pub(crate) struct Bare<'m> {
    model: &'m LlamaModel,
    context: LlamaContext<'m>,
    held: Vec<LlamaToken>,
}

impl<'m> Bare<'m> {
    pub(crate) fn new(
        backend: &LlamaBackend,
        model: &'m LlamaModel,
        flash: llama_flash_attn_type,
    ) -> Result<Self> {
        let threads = num_cpus::get_physical().min(num_cpus::get()).try_into()?;
        let params = LlamaContextParams::default()
            .with_n_ctx(NonZeroU32::new(CONTEXT))
            .with_n_threads(threads)
            .with_n_threads_batch(threads)
            .with_flash_attention_policy(flash);
        Ok(Self { model, context: model.new_context(backend, params)?, held: Vec::new() })
    }

    /// Keeps what the previous prompt shares with this one, so that rounds are cheap.
    pub(crate) fn run(&mut self, prompt: &str, max_tokens: u32) -> Result<Run> {
        let started = Instant::now();
        let vocab = self.model.vocab();
        let tokens = vocab.tokenize(prompt.as_bytes(), true, true);
        let kept =
            self.held.iter().zip(&tokens[..tokens.len() - 1]).take_while(|(old, new)| old == new).count();
        self.context.kv_cache_seq_rm(0, Some(kept.try_into()?), None)?;
        self.held.truncate(kept);
        self.decode(&tokens[kept..])?;
        let first_token = started.elapsed();

        let mut sampler = LlamaSampler::greedy();
        let (mut bytes, mut steps) = (Vec::new(), 0);
        loop {
            let token = sampler.sample(&self.context, -1);
            if vocab.is_eog(token) {
                break;
            }
            bytes.extend(vocab.token_to_piece(token, true, None));
            if steps + 1 == max_tokens {
                break;
            }
            self.decode(&[token])?;
            steps += 1;
        }
        Ok(Run {
            prompt_tokens: tokens.len().try_into()?,
            reused_tokens: kept.try_into()?,
            first_token,
            steps,
            writing: started.elapsed() - first_token,
            text: String::from_utf8_lossy(&bytes).into_owned(),
        })
    }

    fn decode(&mut self, tokens: &[LlamaToken]) -> Result<()> {
        self.context.decode(&mut LlamaBatch::get_one(tokens)?)?;
        self.held.extend(tokens);
        Ok(())
    }
}
