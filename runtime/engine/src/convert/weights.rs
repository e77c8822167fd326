//! Renames, reorders and quantises a model's tensors.

use std::path::Path;
use std::{ptr, thread};

use half::{bf16, f16};
use llama_cpp_sys_2 as sys;
use safetensors::{Dtype, SafeTensors};

use super::metadata::Config;
use super::{ConvertError, Quantisation};
use crate::gguf::{self, Tensor};

/// Elements converted at a time, which bounds memory and paces progress.
const SLAB_ELEMENTS: usize = 4 << 20;

#[derive(Clone, Copy)]
pub(super) enum Role {
    /// Also a bias, or whatever else is kept in full precision.
    Norm,
    Embedding,
    Matrix,
    /// A query or key matrix, whose rows are reordered within each head of this size.
    Rotary(usize),
}

/// A tensor of the target, and its source.
pub(super) struct Weight<'a> {
    pub tensor: Tensor,
    source: &'a [u8],
    decode: Decode,
    rows: usize,
    columns: usize,
    rotary_head_size: Option<usize>,
}

/// A tensor that a model must have.
pub(super) struct Layout {
    source: String,
    name: String,
    shape: Vec<usize>,
    role: Role,
}

impl Layout {
    pub(super) fn new(source: &str, name: &str, shape: &[usize], role: Role) -> Self {
        Self {
            source: format!("{source}.weight"),
            name: format!("{name}.weight"),
            shape: shape.to_vec(),
            role,
        }
    }

    pub(super) fn with_bias(source: &str, name: &str, shape: &[usize], role: Role) -> [Self; 2] {
        let bias = Self {
            source: format!("{source}.bias"),
            name: format!("{name}.bias"),
            shape: shape[..1].to_vec(),
            role: Role::Norm,
        };
        [Self::new(source, name, shape, role), bias]
    }
}

/// Lazy, because a damaged file may claim billions of layers.
pub(super) type Layouts = Box<dyn Iterator<Item = Layout>>;

/// Finds every tensor of the layout, and checks its shape.
pub(super) fn plan<'a>(
    folder: &Path,
    layout: Layouts,
    shards: &[SafeTensors<'a>],
    quantisation: Quantisation,
) -> Result<Vec<Weight<'a>>, ConvertError> {
    let weight = |Layout { source, name, shape, role }| {
        let view = shards.iter().find_map(|shard| shard.tensor(&source).ok());
        let view = view.filter(|view| view.shape() == shape).ok_or_else(|| {
            ConvertError::damaged(folder, format!("it has no tensor {source} of shape {shape:?}"))
        })?;
        let decode = decoder(view.dtype())
            .ok_or_else(|| ConvertError::Unsupported(format!("stores its weights as {:?}", view.dtype())))?;
        let columns = shape[shape.len() - 1];
        let rows = shape.iter().product::<usize>() / columns;
        let (kind, row_size) = stored_types(role, quantisation)
            .iter()
            .find_map(|&kind| Some((kind, gguf::row_size(kind, columns as u64)?)))
            .ok_or_else(|| ConvertError::Unsupported(format!("has rows of {columns} weights")))?;
        let dimensions = shape.iter().rev().map(|&size| size as u64).collect();
        let tensor = Tensor { name, dimensions, kind, size: row_size * rows as u64 };
        let rotary_head_size = if let Role::Rotary(head_size) = role { Some(head_size) } else { None };
        Ok(Weight { tensor, source: view.data(), decode, rows, columns, rotary_head_size })
    };
    layout.map(weight).collect()
}

pub(super) fn smollm_layout(config: &Config) -> Layouts {
    let head_size = config.head_size() as usize;
    let [hidden, wide, vocabulary, key_heads] =
        [config.hidden_size, config.intermediate_size, config.vocab_size, config.num_key_value_heads]
            .map(|size| size.get() as usize);
    let keys = key_heads * head_size;

    let root = if config.sees { "model.text_model" } else { "model" };
    let mut layout = vec![
        Layout::new(&format!("{root}.embed_tokens"), "token_embd", &[vocabulary, hidden], Role::Embedding),
        Layout::new(&format!("{root}.norm"), "output_norm", &[hidden], Role::Norm),
    ];
    if !config.tie_word_embeddings {
        layout.push(Layout::new("lm_head", "output", &[vocabulary, hidden], Role::Embedding));
    }
    let layer = move |index| {
        let tensor = |source, name, shape: &[usize], role| {
            Layout::new(
                &format!("{root}.layers.{index}.{source}"),
                &format!("blk.{index}.{name}"),
                shape,
                role,
            )
        };
        [
            tensor("input_layernorm", "attn_norm", &[hidden], Role::Norm),
            tensor("self_attn.q_proj", "attn_q", &[hidden, hidden], Role::Rotary(head_size)),
            tensor("self_attn.k_proj", "attn_k", &[keys, hidden], Role::Rotary(head_size)),
            tensor("self_attn.v_proj", "attn_v", &[keys, hidden], Role::Matrix),
            tensor("self_attn.o_proj", "attn_output", &[hidden, hidden], Role::Matrix),
            tensor("post_attention_layernorm", "ffn_norm", &[hidden], Role::Norm),
            tensor("mlp.gate_proj", "ffn_gate", &[wide, hidden], Role::Matrix),
            tensor("mlp.up_proj", "ffn_up", &[wide, hidden], Role::Matrix),
            tensor("mlp.down_proj", "ffn_down", &[hidden, wide], Role::Matrix),
        ]
    };
    Box::new(layout.into_iter().chain((0..config.num_hidden_layers.get()).flat_map(layer)))
}

/// The first of these whose blocks divide a row is used, as llama.cpp's own quantiser does.
fn stored_types(role: Role, quantisation: Quantisation) -> &'static [sys::ggml_type] {
    match (role, quantisation) {
        (Role::Norm, _) => &[sys::GGML_TYPE_F32],
        (_, Quantisation::Q8_0) => &[sys::GGML_TYPE_Q8_0],
        (Role::Embedding, Quantisation::Q4_0) => &[sys::GGML_TYPE_Q6_K, sys::GGML_TYPE_Q8_0],
        (Role::Matrix | Role::Rotary(_), Quantisation::Q4_0) => &[sys::GGML_TYPE_Q4_0],
    }
}

type Decode = fn(&[u8], &mut [f32]);

fn decoder(dtype: Dtype) -> Option<Decode> {
    fn each<const N: usize>(bytes: &[u8], values: &mut [f32], decode: impl Fn([u8; N]) -> f32) {
        values.iter_mut().zip(bytes.as_chunks().0).for_each(|(value, &bytes)| *value = decode(bytes));
    }
    Some(match dtype {
        Dtype::BF16 => |bytes, values| each(bytes, values, |value| bf16::from_le_bytes(value).to_f32()),
        Dtype::F16 => |bytes, values| each(bytes, values, |value| f16::from_le_bytes(value).to_f32()),
        Dtype::F32 => |bytes, values| each(bytes, values, f32::from_le_bytes),
        _ => return None,
    })
}

impl Weight<'_> {
    /// The tensor's data in pieces, each made on all cores. A piece is `None` if its source holds an
    /// infinity or a NaN.
    pub(super) fn slabs(&self) -> impl Iterator<Item = Option<Vec<u8>>> {
        let threads = thread::available_parallelism().map_or(1, usize::from);
        let slab_rows = SLAB_ELEMENTS.div_ceil(self.columns);
        (0..self.rows).step_by(slab_rows).map(move |first| {
            let rows = slab_rows.min(self.rows - first);
            let share = rows.div_ceil(threads);
            let mut slab = vec![0; rows * self.row_size()];
            let finite = thread::scope(|scope| {
                let workers: Vec<_> = (first..)
                    .step_by(share)
                    .zip(slab.chunks_mut(share * self.row_size()))
                    .map(|(first, out)| scope.spawn(move || self.quantise(first, out)))
                    .collect();
                workers.into_iter().all(|worker| worker.join().unwrap_or(false))
            });
            finite.then_some(slab)
        })
    }

    fn row_size(&self) -> usize {
        self.tensor.size as usize / self.rows
    }

    /// Fills `out` with the rows from `first` on, and says whether all their values were finite.
    #[allow(unsafe_code)]
    fn quantise(&self, first: usize, out: &mut [u8]) -> bool {
        let source_row_size = self.source.len() / self.rows;
        let mut values = vec![0.0; self.columns];
        // ggml writes structs of halves and floats, which a byte buffer need not be aligned for.
        let mut blocks = vec![0_u32; self.row_size().div_ceil(4)];
        for (row, out) in (first..).zip(out.chunks_exact_mut(self.row_size())) {
            (self.decode)(&self.source[self.source_row(row) * source_row_size..], &mut values);
            if !values.iter().all(|value| value.is_finite()) {
                return false;
            }
            let (from, to, length) = (values.as_ptr(), blocks.as_mut_ptr().cast(), self.columns as i64);
            // SAFETY: `values` is one row, which `plan` found to be whole blocks of this type, and
            // `blocks` has room for the row size that ggml gave. None of our types needs an imatrix.
            unsafe {
                sys::ggml_quantize_chunk(self.tensor.kind, from, to, 0, 1, length, ptr::null());
                ptr::copy_nonoverlapping(blocks.as_ptr().cast(), out.as_mut_ptr(), out.len());
            }
        }
        true
    }

    /// Transformers rotates a head's first half against its second; ggml rotates neighbours.
    fn source_row(&self, row: usize) -> usize {
        let Some(head_size) = self.rotary_head_size else { return row };
        let within = row % head_size;
        row - within + within % 2 * (head_size / 2) + within / 2
    }
}
