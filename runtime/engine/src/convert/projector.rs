//! The half of a SmolVLM that sees: a SigLIP encoder, and its projection into the text model.

use std::num::NonZeroU16;
use std::path::Path;

use serde::Deserialize;

use super::ConvertError;
use super::metadata::{Settings, read_json};
use super::weights::{Layout, Layouts, Role};
use crate::gguf::Value;

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Config {
    scale_factor: NonZeroU16,
    text_config: Text,
    vision_config: Encoder,
}

#[derive(Clone, Copy, Deserialize)]
struct Text {
    hidden_size: NonZeroU16,
}

#[derive(Clone, Copy, Deserialize)]
struct Encoder {
    hidden_size: NonZeroU16,
    intermediate_size: NonZeroU16,
    num_hidden_layers: NonZeroU16,
    num_attention_heads: NonZeroU16,
    image_size: NonZeroU16,
    patch_size: NonZeroU16,
    layer_norm_eps: f32,
}

impl Config {
    pub(super) fn read(folder: &Path) -> Result<Self, ConvertError> {
        read_json(&folder.join("config.json"))
    }

    /// The makers' size for pictures is left out, since llama.cpp would scale every one up to it, and to sixteen tiles.
    pub(super) fn settings(&self) -> Settings {
        let (encoder, number) = (self.vision_config, |size: NonZeroU16| Value::U32(size.get().into()));
        vec![
            ("general.architecture", Value::Text("clip".to_owned())),
            ("general.type", Value::Text("mmproj".to_owned())),
            ("clip.has_vision_encoder", Value::Bool(true)),
            ("clip.projector_type", Value::Text("idefics3".to_owned())),
            ("clip.use_gelu", Value::Bool(true)),
            ("clip.vision.embedding_length", number(encoder.hidden_size)),
            ("clip.vision.feed_forward_length", number(encoder.intermediate_size)),
            ("clip.vision.block_count", number(encoder.num_hidden_layers)),
            ("clip.vision.attention.head_count", number(encoder.num_attention_heads)),
            ("clip.vision.attention.layer_norm_epsilon", Value::F32(encoder.layer_norm_eps)),
            ("clip.vision.image_size", number(encoder.image_size)),
            ("clip.vision.patch_size", number(encoder.patch_size)),
            ("clip.vision.image_mean", Value::Floats(vec![0.5; 3])),
            ("clip.vision.image_std", Value::Floats(vec![0.5; 3])),
            ("clip.vision.projection_dim", number(self.text_config.hidden_size)),
            ("clip.vision.projector.scale_factor", number(self.scale_factor)),
        ]
    }

    pub(super) fn layout(&self) -> Layouts {
        let Encoder { hidden_size, intermediate_size, image_size, patch_size, num_hidden_layers, .. } =
            self.vision_config;
        let [hidden, wide, side, patch, scale, text] = [
            hidden_size,
            intermediate_size,
            image_size,
            patch_size,
            self.scale_factor,
            self.text_config.hidden_size,
        ]
        .map(|size| usize::from(size.get()));
        let patches = (side / patch).pow(2).max(1);
        let mut layout = vec![
            Layout::new(
                "model.connector.modality_projection.proj",
                "mm.model.fc",
                &[text, hidden * scale * scale],
                Role::Matrix,
            ),
            Layout::new(
                "model.vision_model.embeddings.position_embedding",
                "v.position_embd",
                &[patches, hidden],
                Role::Norm,
            ),
        ];
        let part = |source: &str, name: &str, shape: &[usize], role| {
            Layout::with_bias(&format!("model.vision_model.{source}"), &format!("v.{name}"), shape, role)
        };
        layout.extend(part(
            "embeddings.patch_embedding",
            "patch_embd",
            &[hidden, 3, patch, patch],
            Role::Norm,
        ));
        layout.extend(part("post_layernorm", "post_ln", &[hidden], Role::Norm));
        let layer = move |index| {
            let part = |source, name, shape: &[usize], role| {
                part(&format!("encoder.layers.{index}.{source}"), &format!("blk.{index}.{name}"), shape, role)
            };
            [
                part("layer_norm1", "ln1", &[hidden], Role::Norm),
                part("self_attn.q_proj", "attn_q", &[hidden, hidden], Role::Matrix),
                part("self_attn.k_proj", "attn_k", &[hidden, hidden], Role::Matrix),
                part("self_attn.v_proj", "attn_v", &[hidden, hidden], Role::Matrix),
                part("self_attn.out_proj", "attn_out", &[hidden, hidden], Role::Matrix),
                part("layer_norm2", "ln2", &[hidden], Role::Norm),
                part("mlp.fc1", "ffn_up", &[wide, hidden], Role::Matrix),
                part("mlp.fc2", "ffn_down", &[hidden, wide], Role::Matrix),
            ]
        };
        Box::new(layout.into_iter().chain((0..num_hidden_layers.get()).flat_map(layer).flatten()))
    }
}
