//! Writes and loads models that are real in all but size and sense.

use std::fs;
use std::sync::{Arc, Mutex};

use llama_cpp_sys_2 as sys;
use tempfile::TempDir;

use crate::engine::Engine;
use crate::gguf::{Tensor, Value, padding, write_header};
use crate::model::Model;
use crate::protocol::{Done, Generate, Load, Reply, Request};
use crate::responder::Responder;
use crate::threads::Threads;

pub(crate) const WINDOW: u32 = 24;
const WIDTH: u64 = 32;
const HEAD: u64 = 16;
const LAYERS: u64 = 4;
const SPECIAL_TOKENS: [&str; 3] = ["<s>", "<|im_end|>", "<call>"];
const MERGES: [&str; 4] = ["a b", "ab c", "> [", "> !"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Architecture {
    Llama,
    /// Every other layer has a sliding window and smaller heads. The last two borrow their keys.
    Gemma4,
    /// Every other layer is recurrent.
    Qwen35,
}

impl Architecture {
    pub(crate) const ALL: [Self; 3] = [Self::Llama, Self::Gemma4, Self::Qwen35];
}

pub(crate) struct Tiny {
    pub model: Model,
    pub load: Load,
    _folder: TempDir,
}

impl Tiny {
    pub(crate) fn new(architecture: Architecture) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("tiny.gguf");
        fs::write(&path, gguf(architecture, 1)).unwrap();
        let load = Load { path, cache_dir: Some(folder.path().join("states")), ..Load::default() };
        Self { model: Self::load(&load), load, _folder: folder }
    }

    pub(super) fn load(load: &Load) -> Model {
        // Threads that wait for each other crawl when tests run side by side.
        Model { threads: Threads::fixed(1), ..Model::load(load, &|| true).unwrap() }
    }

    /// An engine as a new process would have it.
    pub(super) fn engine(&self) -> Engine<'_> {
        Engine::new(&self.model, &self.load)
    }

    pub(super) fn engine_without_cache(&self) -> Engine<'_> {
        Engine::new(&self.model, &Load::default())
    }
}

pub(super) fn unheard() -> Responder {
    Responder::new(&Request::Stop, Arc::new(drop))
}

pub(super) fn reply(engine: &mut Engine, request: &Generate) -> (String, Done) {
    let text = Arc::new(Mutex::new(String::new()));
    let heard = Arc::clone(&text);
    let output = move |reply| {
        if let Reply::Text(piece) = reply {
            *heard.lock().unwrap() += &piece;
        }
    };
    let done = engine.generate(request, &Responder::new(&Request::Stop, Arc::new(output))).unwrap();
    (text.lock().unwrap().clone(), done)
}

/// A seeded stream of numbers between -1 and 1.
pub(super) fn noise(seed: u64) -> impl Iterator<Item = f32> {
    let step = |state: &u64| Some(state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407));
    std::iter::successors(Some(seed), step).skip(2).map(|state| (state >> 40) as f32 / (1 << 23) as f32 - 1.0)
}

pub(super) fn gguf(architecture: Architecture, seed: u64) -> Vec<u8> {
    let name = format!("{architecture:?}").to_lowercase();
    let (mut metadata, vocabulary_size) = vocabulary();
    metadata.push(("general.architecture".to_owned(), Value::Text(name.clone())));
    metadata.extend(settings(architecture).into_iter().map(|(key, value)| (format!("{name}.{key}"), value)));

    let mut shapes = vec![
        ("token_embd.weight".to_owned(), vec![WIDTH, vocabulary_size]),
        ("output.weight".to_owned(), vec![WIDTH, vocabulary_size]),
        ("output_norm.weight".to_owned(), vec![WIDTH]),
    ];
    if architecture == Architecture::Gemma4 {
        shapes.push(("rope_freqs.weight".to_owned(), vec![HEAD]));
    }
    for index in 0..LAYERS {
        let named = |(name, shape)| (format!("blk.{index}.{name}"), shape);
        shapes.extend(layer(architecture, index).into_iter().map(named));
    }
    let tensors: Vec<_> = shapes
        .into_iter()
        .map(|(name, dimensions)| {
            let size = 4 * dimensions.iter().product::<u64>();
            Tensor { name, dimensions, kind: sys::GGML_TYPE_F32, size }
        })
        .collect();

    let mut bytes = write_header(&metadata, tensors.iter());
    let mut noise = noise(seed);
    for Tensor { name, dimensions, size, .. } in &tensors {
        let weight = |noise: f32| match dimensions.len() {
            // A slow decay, so that the recurrent state depends on tokens far back.
            1 if name.ends_with("ssm_a") => -0.02,
            1 => 1.0,
            _ => noise * 0.3,
        };
        bytes.extend(noise.by_ref().take(*size as usize / 4).map(weight).flat_map(f32::to_le_bytes));
        bytes.extend(padding(*size));
    }
    bytes
}

fn vocabulary() -> (Vec<(String, Value)>, u64) {
    // GPT-2 spells a printable byte as itself, and numbers the others from U+0100.
    let printable = |byte: &u32| matches!(byte, 33..=126 | 161..=172 | 174..=255);
    let unprintable = (256..).take((0..256).filter(|byte| !printable(byte)).count());
    let bytes = (0..256).filter(printable).chain(unprintable).filter_map(char::from_u32).map(String::from);
    let tokens: Vec<_> = SPECIAL_TOKENS
        .map(String::from)
        .into_iter()
        .chain(bytes)
        .chain(MERGES.map(|it| it.replace(' ', "")))
        .collect();
    let kind = |id| {
        if id < SPECIAL_TOKENS.len() { sys::LLAMA_TOKEN_TYPE_CONTROL } else { sys::LLAMA_TOKEN_TYPE_NORMAL }
    };
    let size = tokens.len();
    let settings = [
        ("model", Value::Text("gpt2".to_owned())),
        ("pre", Value::Text("smollm".to_owned())),
        ("tokens", Value::Texts(tokens)),
        ("token_type", Value::Integers((0..size).map(|id| kind(id) as i32).collect())),
        ("merges", Value::Texts(MERGES.map(String::from).into())),
        ("bos_token_id", Value::U32(0)),
        ("eos_token_id", Value::U32(1)),
        ("add_bos_token", Value::Bool(true)),
    ];
    (settings.map(|(key, value)| (format!("tokenizer.ggml.{key}"), value)).into(), size as u64)
}

fn settings(architecture: Architecture) -> Vec<(&'static str, Value)> {
    let number = |number: u64| Value::U32(number as u32);
    let mut settings = vec![
        ("context_length", number(4096)),
        ("embedding_length", number(WIDTH)),
        ("feed_forward_length", number(WIDTH)),
        ("block_count", number(LAYERS)),
        ("attention.head_count", number(WIDTH / HEAD)),
        ("attention.head_count_kv", number(1)),
        ("attention.layer_norm_rms_epsilon", Value::F32(1e-5)),
    ];
    settings.extend(match architecture {
        Architecture::Llama => vec![],
        Architecture::Gemma4 => vec![
            ("attention.sliding_window", Value::U32(WINDOW)),
            ("attention.sliding_window_pattern", Value::Integers(vec![1, 0, 1, 0])),
            ("attention.shared_kv_layers", number(2)),
            ("attention.key_length", number(2 * HEAD)),
            ("attention.value_length", number(2 * HEAD)),
            ("rope.dimension_count_swa", number(HEAD)),
            ("attention.key_length_swa", number(HEAD)),
            ("attention.value_length_swa", number(HEAD)),
            ("embedding_length_per_layer_input", number(0)),
        ],
        Architecture::Qwen35 => vec![
            ("full_attention_interval", number(2)),
            ("rope.dimension_sections", Value::Integers(vec![3, 3, 2, 0])),
            ("ssm.conv_kernel", number(4)),
            ("ssm.inner_size", number(WIDTH)),
            ("ssm.state_size", number(HEAD)),
            ("ssm.time_step_rank", number(WIDTH / HEAD)),
            ("ssm.group_count", number(1)),
        ],
    });
    settings
}

fn layer(architecture: Architecture, index: u64) -> Vec<(&'static str, Vec<u64>)> {
    let (norm, square) = (|| vec![WIDTH], || vec![WIDTH, WIDTH]);
    let head = if architecture == Architecture::Gemma4 && index % 2 == 1 { 2 * HEAD } else { HEAD };
    let all_heads = WIDTH / HEAD * head;
    let attention = |queries| {
        vec![
            ("attn_q.weight", vec![WIDTH, queries]),
            ("attn_k.weight", vec![WIDTH, head]),
            ("attn_v.weight", vec![WIDTH, head]),
            ("attn_output.weight", vec![all_heads, WIDTH]),
        ]
    };
    let common = vec![
        ("attn_norm.weight", norm()),
        ("ffn_gate.weight", square()),
        ("ffn_up.weight", square()),
        ("ffn_down.weight", square()),
    ];
    let head_norms = vec![("attn_q_norm.weight", vec![head]), ("attn_k_norm.weight", vec![head])];
    let (before_ffn, after_attention) = (("ffn_norm.weight", norm()), ("post_attention_norm.weight", norm()));
    match (architecture, index % 2) {
        (Architecture::Llama, _) => [common, attention(all_heads), vec![before_ffn]].concat(),
        (Architecture::Gemma4, _) => {
            let norms = vec![before_ffn, after_attention, ("post_ffw_norm.weight", norm())];
            [common, attention(all_heads), head_norms, norms].concat()
        }
        (Architecture::Qwen35, 0) => {
            let (heads, channels) = (WIDTH / HEAD, 2 * HEAD + WIDTH);
            let recurrent = vec![
                after_attention,
                ("attn_qkv.weight", vec![WIDTH, channels]),
                ("attn_gate.weight", square()),
                ("ssm_conv1d.weight", vec![4, channels]),
                ("ssm_dt.bias", vec![heads]),
                ("ssm_a", vec![heads]),
                ("ssm_beta.weight", vec![WIDTH, heads]),
                ("ssm_alpha.weight", vec![WIDTH, heads]),
                ("ssm_norm.weight", vec![HEAD]),
                ("ssm_out.weight", square()),
            ];
            [common, recurrent].concat()
        }
        (Architecture::Qwen35, _) => {
            [common, attention(2 * all_heads), head_norms, vec![after_attention]].concat()
        }
    }
}
