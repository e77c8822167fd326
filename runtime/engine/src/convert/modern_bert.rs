//! The settings and tensors of the embedder, which is a ModernBERT.

use std::num::NonZeroU32;
use std::path::Path;

use serde::Deserialize;

use super::ConvertError;
use super::metadata::{Settings, read_json, vocabulary};
use super::weights::{Layout, Layouts, Role};
use crate::gguf::Value;

#[derive(Deserialize)]
pub(super) struct Config {
    hidden_size: NonZeroU32,
    intermediate_size: NonZeroU32,
    num_hidden_layers: NonZeroU32,
    num_attention_heads: NonZeroU32,
    vocab_size: NonZeroU32,
    max_position_embeddings: u32,
    norm_eps: f32,
    hidden_activation: String,
    local_attention: u32,
    global_attn_every_n_layers: u32,
    global_rope_theta: f32,
    local_rope_theta: f32,
    cls_token_id: u32,
    sep_token_id: u32,
}

impl Config {
    /// `None` for another kind of model.
    pub(super) fn read(folder: &Path) -> Result<Option<Self>, ConvertError> {
        let path = folder.join("config.json");
        let json: serde_json::Value = read_json(&path)?;
        if json["model_type"] != "modernbert" {
            return Ok(None);
        }
        Self::deserialize(json).map(Some).map_err(|error| ConvertError::damaged(&path, error))
    }

    pub(super) fn settings(&self, folder: &Path) -> Result<Settings, ConvertError> {
        let mut settings = vec![
            ("general.architecture", Value::Text("modern-bert".into())),
            ("modern-bert.context_length", Value::U32(self.max_position_embeddings)),
            ("modern-bert.embedding_length", Value::U32(self.hidden_size.get())),
            ("modern-bert.feed_forward_length", Value::U32(self.intermediate_size.get())),
            ("modern-bert.block_count", Value::U32(self.num_hidden_layers.get())),
            ("modern-bert.hidden_activation", Value::Text(self.hidden_activation.clone())),
            ("modern-bert.attention.causal", Value::Bool(false)),
            ("modern-bert.attention.head_count", Value::U32(self.num_attention_heads.get())),
            ("modern-bert.attention.layer_norm_epsilon", Value::F32(self.norm_eps)),
            ("modern-bert.attention.sliding_window", Value::U32(self.local_attention)),
            ("modern-bert.attention.sliding_window_pattern", Value::U32(self.global_attn_every_n_layers)),
            ("modern-bert.rope.freq_base", Value::F32(self.global_rope_theta)),
            ("modern-bert.rope.freq_base_swa", Value::F32(self.local_rope_theta)),
            ("tokenizer.ggml.model", Value::Text("gpt2".into())),
            ("tokenizer.ggml.pre", Value::Text("granite-embed-multi-97m".into())),
            ("tokenizer.ggml.bos_token_id", Value::U32(self.cls_token_id)),
            ("tokenizer.ggml.eos_token_id", Value::U32(self.sep_token_id)),
        ];
        settings.extend(vocabulary(&folder.join("tokenizer.json"), "Split", self.vocab_size.get() as usize)?);
        Ok(settings)
    }

    pub(super) fn layout(&self) -> Layouts {
        let [hidden, wide, vocabulary] =
            [self.hidden_size, self.intermediate_size, self.vocab_size].map(|size| size.get() as usize);
        let layout = [
            Layout::new("embeddings.tok_embeddings", "token_embd", &[vocabulary, hidden], Role::Embedding),
            Layout::new("embeddings.norm", "token_embd_norm", &[hidden], Role::Norm),
            Layout::new("final_norm", "output_norm", &[hidden], Role::Norm),
        ];
        let layer = move |index| {
            let tensor = |source, name, shape: &[usize], role| {
                Layout::new(&format!("layers.{index}.{source}"), &format!("blk.{index}.{name}"), shape, role)
            };
            let tensors = [
                tensor("attn_norm", "attn_norm", &[hidden], Role::Norm),
                tensor("attn.Wqkv", "attn_qkv", &[3 * hidden, hidden], Role::Matrix),
                tensor("attn.Wo", "attn_output", &[hidden, hidden], Role::Matrix),
                tensor("mlp_norm", "ffn_norm", &[hidden], Role::Norm),
                tensor("mlp.Wi", "ffn_up", &[2 * wide, hidden], Role::Matrix),
                tensor("mlp.Wo", "ffn_down", &[hidden, wide], Role::Matrix),
            ];
            // The embedding's own norm serves the first layer.
            tensors.into_iter().skip(usize::from(index == 0))
        };
        Box::new(layout.into_iter().chain((0..self.num_hidden_layers.get()).flat_map(layer)))
    }
}
