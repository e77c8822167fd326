//! Turns a model's JSON files into GGUF settings.

use std::collections::HashMap;
use std::fs;
use std::num::NonZeroU32;
use std::path::Path;

use llama_cpp_sys_2 as sys;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{ConvertError, Quantisation};
use crate::gguf::Value;

pub(super) type Settings = Vec<(&'static str, Value)>;

#[derive(Clone, Copy, PartialEq, Deserialize)]
enum Family {
    #[serde(rename = "llama")]
    SmolLm2,
    #[serde(rename = "smollm3")]
    SmolLm3,
}

/// The key of a setting, which starts with the name of the family's architecture.
macro_rules! key {
    ($family:expr, $name:literal) => {
        match $family {
            Family::SmolLm2 => concat!("llama.", $name),
            Family::SmolLm3 => concat!("smollm3.", $name),
        }
    };
}

#[derive(Deserialize)]
pub(super) struct Config {
    model_type: Family,
    pub hidden_size: NonZeroU32,
    pub intermediate_size: NonZeroU32,
    pub num_hidden_layers: NonZeroU32,
    pub num_attention_heads: NonZeroU32,
    pub num_key_value_heads: NonZeroU32,
    pub vocab_size: NonZeroU32,
    #[serde(default)]
    pub tie_word_embeddings: bool,
    /// It is the text half of a SmolVLM.
    #[serde(skip)]
    pub sees: bool,
    max_position_embeddings: NonZeroU32,
    rms_norm_eps: f32,
    rope_theta: f32,
    bos_token_id: u32,
    eos_token_id: u32,
}

impl Config {
    pub(super) fn read(folder: &Path) -> Result<Self, ConvertError> {
        let path = folder.join("config.json");
        let mut json: serde_json::Value = read_json(&path)?;
        let sees = json["model_type"] == "idefics3";
        if sees {
            json = json["text_config"].take();
        }
        if Family::deserialize(&json["model_type"]).is_err() {
            return Err(ConvertError::Unsupported(format!("has the model type {}", json["model_type"])));
        }
        for feature in ["attention_bias", "mlp_bias", "rope_interleaved", "rope_scaling"] {
            if !json[feature].is_null() && json[feature] != false {
                return Err(ConvertError::Unsupported(format!("uses {feature}")));
            }
        }
        let config = Self::deserialize(json).map_err(|error| ConvertError::damaged(&path, error))?;
        let heads = config.num_attention_heads.get();
        if !config.hidden_size.get().is_multiple_of(heads)
            || !config.head_size().is_multiple_of(2)
            || !heads.is_multiple_of(config.num_key_value_heads.get())
            || config.bos_token_id.max(config.eos_token_id) >= config.vocab_size.get()
        {
            return Err(ConvertError::damaged(&path, "its sizes do not fit together"));
        }
        Ok(Self { sees, ..config })
    }

    pub(super) fn head_size(&self) -> u32 {
        self.hidden_size.get() / self.num_attention_heads
    }
}

pub(super) fn describe(
    folder: &Path,
    name: &str,
    config: &Config,
    quantisation: Quantisation,
) -> Result<Settings, ConvertError> {
    let file_type = match quantisation {
        Quantisation::Q4_0 => 2,
        Quantisation::Q8_0 => 7,
    };
    let family = config.model_type;
    let (architecture, pre_tokenizer, first_step) = match family {
        Family::SmolLm2 => ("llama", "smollm", "Digits"),
        Family::SmolLm3 => ("smollm3", "smaug-bpe", "Split"),
    };
    let mut settings = vec![
        ("general.architecture", Value::Text(architecture.to_owned())),
        ("general.type", Value::Text("model".to_owned())),
        ("general.name", Value::Text(name.to_owned())),
        ("general.file_type", Value::U32(file_type)),
        ("general.quantization_version", Value::U32(2)),
        (key!(family, "vocab_size"), Value::U32(config.vocab_size.get())),
        (key!(family, "context_length"), Value::U32(config.max_position_embeddings.get())),
        (key!(family, "embedding_length"), Value::U32(config.hidden_size.get())),
        (key!(family, "feed_forward_length"), Value::U32(config.intermediate_size.get())),
        (key!(family, "block_count"), Value::U32(config.num_hidden_layers.get())),
        (key!(family, "attention.head_count"), Value::U32(config.num_attention_heads.get())),
        (key!(family, "attention.head_count_kv"), Value::U32(config.num_key_value_heads.get())),
        (key!(family, "attention.layer_norm_rms_epsilon"), Value::F32(config.rms_norm_eps)),
        (key!(family, "rope.dimension_count"), Value::U32(config.head_size())),
        (key!(family, "rope.freq_base"), Value::F32(config.rope_theta)),
        ("tokenizer.ggml.model", Value::Text("gpt2".to_owned())),
        ("tokenizer.ggml.pre", Value::Text(pre_tokenizer.to_owned())),
        ("tokenizer.ggml.bos_token_id", Value::U32(config.bos_token_id)),
        ("tokenizer.ggml.eos_token_id", Value::U32(config.eos_token_id)),
        ("tokenizer.ggml.add_space_prefix", Value::Bool(false)),
    ];
    settings.extend(vocabulary(
        &folder.join("tokenizer.json"),
        first_step,
        config.vocab_size.get() as usize,
    )?);

    let tokenizer: TokenizerConfig = read_json(&folder.join("tokenizer_config.json"))?;
    settings.push(("tokenizer.ggml.add_bos_token", Value::Bool(tokenizer.add_bos_token)));
    let template = match family {
        Family::SmolLm2 => tokenizer.chat_template,
        Family::SmolLm3 => {
            let path = folder.join("chat_template.jinja");
            Some(fs::read_to_string(&path).map_err(ConvertError::read(&path))?)
        }
    };
    settings.extend(template.map(|template| ("tokenizer.chat_template", Value::Text(template))));
    Ok(settings)
}

#[derive(Deserialize)]
struct TokenizerConfig {
    #[serde(default)]
    add_bos_token: bool,
    chat_template: Option<String>,
}

#[derive(Deserialize)]
struct Tokenizer {
    added_tokens: Vec<AddedToken>,
    model: BytePairs,
}

#[derive(Deserialize)]
struct AddedToken {
    id: usize,
    content: String,
    special: bool,
}

#[derive(Deserialize)]
struct BytePairs {
    vocab: HashMap<String, usize>,
    merges: Vec<Merge>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Merge {
    Joined(String),
    Pair([String; 2]),
}

/// `first_step` is the kind of pre-tokenizer that the model must have.
pub(super) fn vocabulary(path: &Path, first_step: &str, size: usize) -> Result<Settings, ConvertError> {
    let json: serde_json::Value = read_json(path)?;
    // GGUF names its pre-tokenizer instead of describing it, so no other may pass for the expected one.
    let steps = &json["pre_tokenizer"]["pretokenizers"];
    if json["model"]["type"] != "BPE" || steps[0]["type"] != first_step || steps[1]["type"] != "ByteLevel" {
        return Err(ConvertError::Unsupported("has another tokenizer".to_owned()));
    }
    let Tokenizer { added_tokens, model } =
        Tokenizer::deserialize(json).map_err(|error| ConvertError::damaged(path, error))?;

    let mut by_id: HashMap<_, _> =
        model.vocab.into_iter().map(|(text, id)| (id, (text, sys::LLAMA_TOKEN_TYPE_NORMAL))).collect();
    by_id.extend(added_tokens.into_iter().map(|AddedToken { id, content, special }| {
        let kind = if special { sys::LLAMA_TOKEN_TYPE_CONTROL } else { sys::LLAMA_TOKEN_TYPE_USER_DEFINED };
        (id, (content, kind))
    }));
    let miscounted = || ConvertError::damaged(path, format!("it should list {size} tokens"));
    let (tokens, kinds) = (0..size)
        .map(|id| by_id.remove(&id).map(|(text, kind)| (text, kind as i32)))
        .collect::<Option<(Vec<_>, Vec<_>)>>()
        .ok_or_else(miscounted)?;
    if !by_id.is_empty() {
        return Err(miscounted());
    }
    let merges = model.merges.into_iter().map(|merge| match merge {
        Merge::Joined(pair) => pair,
        Merge::Pair(pair) => pair.join(" "),
    });
    Ok(vec![
        ("tokenizer.ggml.tokens", Value::Texts(tokens)),
        ("tokenizer.ggml.token_type", Value::Integers(kinds)),
        ("tokenizer.ggml.merges", Value::Texts(merges.collect())),
    ])
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, ConvertError> {
    let bytes = fs::read(path).map_err(ConvertError::read(path))?;
    serde_json::from_slice(&bytes).map_err(|error| ConvertError::damaged(path, error))
}
