//! The product for one token. Each weight is used once, so the aim is to keep memory busy.

use super::{BLOCK, CACHE_LINE, Product, Rounded};
use crate::simd::{LANES, Simd};

const ROWS_PER_TASK: usize = 64;
/// The processor's own prefetching stops at the end of each page.
const PREFETCH_BYTES: usize = 4096;

/// Four blocks of activations, laid out as [`Simd::load_codes`] lays out their weights.
struct Quartet<S: Simd> {
    halves: [S::Integers; 2],
    offsets: S::Integers,
    scales: S::Floats,
}

#[inline(always)]
pub(super) fn multiply<S: Simd>(simd: S, product: Product) {
    let mut input = Vec::with_capacity(product.blocks_per_row() / 4);
    for blocks in product.input.as_chunks::<BLOCK>().0.as_chunks::<4>().0 {
        input.push(Quartet::new(simd, blocks));
    }
    let rows = product.rows();
    for task in product.tasks.claim(rows.div_ceil(ROWS_PER_TASK)) {
        for row in task * ROWS_PER_TASK..rows.min((task + 1) * ROWS_PER_TASK) {
            let weights = &product.weights.as_chunks::<4>().0[row * input.len()..];
            let mut sum = simd.splat(0.0);
            for (blocks, input) in weights.iter().zip(&input) {
                simd.prefetch(blocks.as_ptr().wrapping_byte_add(PREFETCH_BYTES));
                simd.prefetch(blocks.as_ptr().wrapping_byte_add(PREFETCH_BYTES + CACHE_LINE));
                let [low, high] = simd.nibbles(simd.load_codes(blocks.each_ref()));
                let dot = simd.dot(simd.start_dot(input.offsets), low, input.halves[0]);
                let dot = simd.finish_dot(simd.dot(dot, high, input.halves[1]), input.offsets);
                sum = simd.mul_add(dot, simd.mul(simd.load_scales(blocks), input.scales), sum);
            }
            product.output[row].set(simd.sum(sum));
        }
    }
}

impl<S: Simd> Quartet<S> {
    #[inline(always)]
    fn new(simd: S, blocks: &[[f32; BLOCK]; 4]) -> Self {
        let (mut low, mut high, mut offsets, mut scales) = ([0; LANES], [0; LANES], [0; LANES], [0.0; LANES]);
        for (lane, block) in (0..).step_by(4).zip(blocks) {
            let Rounded { bytes, scale, offset } = Rounded::new(block);
            low[lane..lane + 4].copy_from_slice(&bytes[..4]);
            high[lane..lane + 4].copy_from_slice(&bytes[4..]);
            scales[lane..lane + 4].fill(scale);
            offsets[lane] = offset;
        }
        Self {
            halves: [simd.load_integers(&low), simd.load_integers(&high)],
            offsets: simd.load_integers(&offsets),
            scales: simd.load(&scales),
        }
    }
}
