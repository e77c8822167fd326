//! How much of a model, and how long a context, fit in memory. All is reckoned from the file's header.

use crate::context::MOST_PREDICTIONS;
use crate::gguf::{Header, Tensor};

/// Bounds of a context sized to memory. Reading more than the upper one takes a CPU too long to be of use.
const SMALLEST_CONTEXT: u64 = 4096;
const LARGEST_CONTEXT: u64 = 32_768;
pub(crate) const GPU_BATCH: u64 = 512;
/// The chat's and the router's.
pub(crate) const CONTEXTS: usize = 2;

/// A number of layers for llama.cpp, which offloads the output first and then the blocks from the last one down.
pub(crate) fn layers_that_fit(header: &Header, free: u64) -> u32 {
    let contexts =
        fixed_bytes(header).saturating_add(SMALLEST_CONTEXT.saturating_mul(bytes_per_token(header)));
    // A tenth is left to the driver and the desktop.
    let mut left = (free / 10 * 9).saturating_sub(contexts.saturating_mul(CONTEXTS as u64));
    let blocks = (0..layer_count(header)).rev().map(|block| {
        let prefix = format!("blk.{block}.");
        bytes_of(header, |name| name.starts_with(&prefix))
    });
    let takes_room = |&bytes: &u64| left.checked_sub(bytes).inspect(|&rest| left = rest).is_some();
    [output_bytes(header)].into_iter().chain(blocks).take_while(takes_room).count() as u32
}

/// Tables of embeddings are looked up on the CPU, but one that is also the output layer is copied to the GPU.
fn output_bytes(header: &Header) -> u64 {
    let is_tied = header.tensor("output.weight").is_none();
    bytes_of(header, |name| match name {
        "token_embd.weight" => is_tied,
        "per_layer_token_embd.weight" => false,
        _ => !name.starts_with("blk."),
    })
}

fn bytes_of(header: &Header, is_counted: impl Fn(&str) -> bool) -> u64 {
    let counted = header.tensors.iter().filter(|tensor| is_counted(&tensor.name));
    counted.map(|tensor| tensor.size).fold(0, u64::saturating_add)
}

/// A third of the free memory, because a state exists twice while it is saved or moved.
pub(crate) fn context_that_fits(header: &Header, free: u64) -> u64 {
    let free = free.saturating_sub(fixed_bytes(header).saturating_mul(CONTEXTS as u64));
    let tokens = (free / 3).checked_div(bytes_per_token(header)).unwrap_or(LARGEST_CONTEXT);
    // Coarse steps keep the size, and so the host's compaction, the same from run to run.
    1 << tokens.clamp(SMALLEST_CONTEXT, LARGEST_CONTEXT).ilog2()
}

/// What a context takes at any length: its logits, one batch's widest activations, and its sliding windows.
fn fixed_bytes(header: &Header) -> u64 {
    let rows = |tensor: &Tensor| tensor.dimensions.get(1).copied();
    let vocabulary = header.tensor("token_embd.weight").and_then(rows).unwrap_or(0);
    let widest = header.numbers("feed_forward_length").iter().copied().max().unwrap_or(0);
    let window = header.number("attention.sliding_window").unwrap_or(0).saturating_add(GPU_BATCH);
    // The gate, the up projection and their product are held at once.
    [
        (vocabulary, 4 * MOST_PREDICTIONS as u64),
        (widest, 3 * 4 * GPU_BATCH),
        (window, cache_bytes(header, true)),
    ]
    .into_iter()
    .fold(0, |sum, (count, bytes)| sum.saturating_add(count.saturating_mul(bytes)))
}

fn bytes_per_token(header: &Header) -> u64 {
    cache_bytes(header, false)
}

/// One token's keys and values, in 16 bits each, in the layers with a sliding window or in those without.
fn cache_bytes(header: &Header, sliding: bool) -> u64 {
    let number = |setting| header.number(setting).unwrap_or(0);
    let heads = header.numbers("attention.head_count").iter().copied().max().unwrap_or(0);
    let head_size = number("embedding_length").checked_div(heads).unwrap_or(0);
    let length = |setting: &str| {
        let in_window = sliding.then(|| header.number(&format!("{setting}_swa"))).flatten();
        in_window.or(header.number(setting)).unwrap_or(head_size)
    };
    let head_bytes =
        length("attention.key_length").saturating_add(length("attention.value_length")).saturating_mul(2);

    let key_heads = header.numbers("attention.head_count_kv");
    let pattern = header.numbers("attention.sliding_window_pattern");
    let interval = number("full_attention_interval").max(1);
    (0..layer_count(header).saturating_sub(number("attention.shared_kv_layers")))
        .filter(|layer| (layer + 1).is_multiple_of(interval))
        .filter(|&layer| sliding == (pattern.len() > 1 && pattern.get(layer as usize) == Some(&1)))
        .map(|layer| {
            head_bytes.saturating_mul(*key_heads.get(layer as usize).or(key_heads.first()).unwrap_or(&heads))
        })
        .fold(0, u64::saturating_add)
}

/// A damaged header may claim billions.
fn layer_count(header: &Header) -> u64 {
    header.number("block_count").unwrap_or(0).min(header.tensors.len() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::{Architecture, Tiny, WINDOW};

    fn header(architecture: Architecture) -> Header {
        Header::read(&Tiny::new(architecture).load.path).unwrap()
    }

    /// The least free memory in which so many layers fit.
    fn needed(header: &Header, layers: u32) -> u64 {
        (0..).step_by(1000).find(|&free| layers_that_fit(header, free) >= layers).unwrap()
    }

    #[test]
    fn only_layers_that_keep_every_token_grow_with_the_context() {
        // Four layers with heads of 16; one of its own with heads of 32; two with heads of 16.
        assert_eq!(Architecture::ALL.map(|it| bytes_per_token(&header(it))), [4 * 64, 128, 2 * 64]);
        let [plain, windowed, _] = Architecture::ALL.map(|it| fixed_bytes(&header(it)));
        assert_eq!(windowed - plain, (u64::from(WINDOW) + GPU_BATCH) * 64);
    }

    #[test]
    fn the_context_follows_free_memory_within_bounds() {
        let header = header(Architecture::Llama);
        let sizes = [0, 3 * 256 * 10_000, u64::MAX].map(|free| context_that_fits(&header, free));
        assert_eq!(sizes, [SMALLEST_CONTEXT, 8192, LARGEST_CONTEXT]);
    }

    #[test]
    fn a_gpu_gets_layers_once_both_contexts_fit() {
        let header = header(Architecture::Llama);
        assert!(needed(&header, 1) > 2 * (SMALLEST_CONTEXT * 256 + fixed_bytes(&header)));
        assert_eq!([needed(&header, 3), u64::MAX].map(|free| layers_that_fit(&header, free)), [3, 5]);
    }

    #[test]
    fn only_offloaded_tensors_count_against_a_gpu() {
        let mut header = header(Architecture::Gemma4);
        let before = needed(&header, 5);
        let mut grow = |name: &str| {
            header.tensors.push(Tensor { name: name.into(), dimensions: vec![], kind: 0, size: 900_000 });
            needed(&header, 5) - before
        };
        assert_eq!([grow("per_layer_token_embd.weight"), grow("blk.0.proj.weight")], [0, 1_000_000]);
    }
}
