//! The product for several tokens, which is bound by arithmetic.
//!
//! A task is a panel of rows. A piece of it is unpacked so that each lane holds one row, and is then
//! multiplied by every token while it is in the nearest cache. No sum is ever taken across lanes.

use super::{BLOCK, Block, CACHE_LINE, Product, Rounded};
use crate::simd::{LANES, Simd};

/// Tokens that share each load of weights.
const GROUP: usize = 4;
/// Blocks of a row in one piece. Unpacked, a piece takes at most 18 kB.
const PIECE: usize = 16;

/// The same block of sixteen rows.
#[derive(Clone, Copy)]
struct Unpacked<S: Simd> {
    codes: [S::Integers; BLOCK / 4],
    scales: S::Floats,
}

#[inline(always)]
pub(super) fn multiply<S: Simd, const WIDE: usize>(simd: S, product: Product) {
    let (rows, blocks) = (product.rows(), product.blocks_per_row());
    let input = round_in_groups(product);
    let (groups, panel_blocks) = (input.len() / blocks, WIDE * LANES * blocks);
    let zeros = [[simd.splat(0.0); WIDE]; GROUP];
    let mut sums = vec![zeros; groups];
    let blank = Unpacked { codes: [simd.splat_integer(0); _], scales: simd.splat(0.0) };
    let mut piece = [[blank; WIDE]; PIECE];

    let mut panels = product.tasks.claim(rows / (WIDE * LANES)).peekable();
    while let Some(panel) = panels.next() {
        let weights = &product.weights[panel * panel_blocks..][..panel_blocks];
        // The next panel comes from memory a few lines at a time, behind the arithmetic on this one.
        let upcoming = panels.peek().map_or(weights, |next| &product.weights[next * panel_blocks..]).as_ptr();
        let mut lines = (0..size_of_val(weights)).step_by(CACHE_LINE);
        let lines_per_step = lines.len().div_ceil(groups.max(1) * blocks);

        sums.fill(zeros);
        for start in (0..blocks).step_by(PIECE) {
            let piece = &mut piece[..PIECE.min(blocks - start)];
            for (block, unpacked) in (start..).zip(piece.iter_mut()) {
                for (unpacked, rows) in unpacked.iter_mut().zip(weights.chunks_exact(LANES * blocks)) {
                    *unpacked = Unpacked::new(simd, &rows[block..], blocks);
                }
            }
            for (sums, group) in sums.iter_mut().zip(input.chunks_exact(blocks)) {
                let mut in_registers = *sums;
                for (weights, tokens) in piece.iter().zip(&group[start..]) {
                    for offset in lines.by_ref().take(lines_per_step) {
                        simd.prefetch(upcoming.wrapping_byte_add(offset));
                    }
                    add_block(simd, weights, tokens, &mut in_registers);
                }
                *sums = in_registers;
            }
        }
        for (output, sums) in product.output.chunks_exact(rows).zip(sums.as_flattened()) {
            for (output, &sums) in output.as_chunks::<LANES>().0[panel * WIDE..].iter().zip(sums) {
                for (output, sum) in output.iter().zip(simd.to_array(sums)) {
                    output.set(sum);
                }
            }
        }
    }
}

/// For each group of tokens, each block. Zeros fill the last group.
#[inline(always)]
fn round_in_groups(product: Product) -> Vec<[Rounded; GROUP]> {
    let (blocks, tokens) = (product.blocks_per_row(), product.input.chunks_exact(product.width));
    let mut groups = vec![[Rounded::default(); GROUP]; tokens.len().div_ceil(GROUP) * blocks];
    for (token, values) in tokens.enumerate() {
        for (group, values) in groups[token / GROUP * blocks..].iter_mut().zip(values.as_chunks().0) {
            group[token % GROUP] = Rounded::new(values);
        }
    }
    groups
}

#[inline(always)]
fn add_block<S: Simd, const WIDE: usize>(
    simd: S,
    weights: &[Unpacked<S>; WIDE],
    tokens: &[Rounded; GROUP],
    sums: &mut [[S::Floats; WIDE]; GROUP],
) {
    let mut dots = [[simd.splat_integer(0); WIDE]; GROUP];
    for (dots, token) in dots.iter_mut().zip(tokens) {
        *dots = [simd.start_dot(simd.splat_integer(token.offset)); WIDE];
    }
    for step in 0..BLOCK / 4 {
        for (dots, token) in dots.iter_mut().zip(tokens) {
            for (dot, weights) in dots.iter_mut().zip(weights) {
                *dot = simd.dot(*dot, weights.codes[step], simd.splat_integer(token.bytes[step]));
            }
        }
    }
    for ((sums, dots), token) in sums.iter_mut().zip(dots).zip(tokens) {
        for ((sum, dot), weights) in sums.iter_mut().zip(dots).zip(weights) {
            let dot = simd.finish_dot(dot, simd.splat_integer(token.offset));
            *sum = simd.mul_add(dot, simd.mul(weights.scales, simd.splat(token.scale)), *sum);
        }
    }
}

impl<S: Simd> Unpacked<S> {
    /// From the first of `blocks`, and fifteen more at intervals of `stride`.
    #[inline(always)]
    fn new(simd: S, blocks: &[Block], stride: usize) -> Self {
        let mut rows = [&blocks[0]; LANES];
        let mut scales = [0; LANES];
        for row in 0..LANES {
            rows[row] = &blocks[row * stride];
            scales[row] = rows[row].scale;
        }
        let mut packed = [simd.splat_integer(0); 4];
        for (row, packed) in packed.iter_mut().enumerate() {
            *packed = simd.load_codes([rows[row], rows[row + 4], rows[row + 8], rows[row + 12]]);
        }
        let mut codes = [simd.splat_integer(0); _];
        for (step, bytes) in simd.transpose(packed).into_iter().enumerate() {
            [codes[step], codes[step + 4]] = simd.nibbles(bytes);
        }
        Self { codes, scales: simd.load_halves(&scales) }
    }
}
