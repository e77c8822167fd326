//! Flash attention over a cache of 16-bit floats: the softmax is kept up to date as tiles of keys
//! pass by, so the scores of all keys are never held at once.

mod batch;
mod single;

use std::cell::Cell;

use crate::simd::{LANES, Operation, Simd};
use crate::{Kernels, Tasks};

/// Keys that are taken together.
const TILE: usize = 32;
/// Minus infinity as a 16-bit float.
const MASKED: u16 = 0xfc00;
/// The highest score before any key. It is finite, so that it can be taken from a masked score.
const NO_SCORE: f32 = f32::MIN;

/// A vector of `size` numbers for each token and head.
#[derive(Clone, Copy)]
pub struct Heads<'a, T> {
    pub data: &'a [T],
    pub size: usize,
    pub tokens: usize,
    pub heads: usize,
    pub token_stride: usize,
    pub head_stride: usize,
}

impl<'a, T> Heads<'a, T> {
    #[inline(always)]
    fn get(&self, token: usize, head: usize) -> &'a [T] {
        &self.data[token * self.token_stride + head * self.head_stride..][..self.size]
    }

    /// The token may be past the last.
    #[inline(always)]
    fn prefetch(&self, simd: impl Simd, token: usize, head: usize) {
        let start = self.data.as_ptr().wrapping_add(token * self.token_stride + head * self.head_stride);
        for offset in (0..self.size * size_of::<T>()).step_by(64) {
            simd.prefetch(start.wrapping_byte_add(offset));
        }
    }
}

#[derive(Clone, Copy)]
pub struct Attention<'a> {
    /// Neighbouring heads share a head of keys and values.
    pub queries: Heads<'a, f32>,
    pub keys: Heads<'a, u16>,
    pub values: Heads<'a, u16>,
    /// For each token of the queries, what is added to the score of each key.
    pub mask: &'a [u16],
    pub scale: f32,
    /// For each token, each head's result. No two threads write the same one.
    pub output: &'a [Cell<f32>],
    pub tasks: Tasks<'a>,
}

/// One head of one token.
#[derive(Clone, Copy)]
struct Query {
    token: usize,
    head: usize,
}

impl<'a> Attention<'a> {
    pub fn supports(keys: usize, key_size: usize, value_size: usize) -> bool {
        keys.is_multiple_of(TILE) && key_size.is_multiple_of(LANES) && value_size.is_multiple_of(LANES)
    }

    pub fn compute(self, kernels: Kernels) {
        kernels.run(self);
    }

    fn heads_per_key_head(&self) -> usize {
        self.queries.heads / self.keys.heads
    }

    fn queries_per_key_head(&self) -> usize {
        self.queries.tokens * self.heads_per_key_head()
    }

    /// The queries that share a head of keys, numbered by token and then by head.
    fn query(&self, key_head: usize, number: usize) -> Query {
        let heads = self.heads_per_key_head();
        Query { token: number / heads, head: key_head * heads + number % heads }
    }

    #[inline(always)]
    fn mask_of(&self, token: usize, tile: usize) -> &'a [u16; TILE] {
        &self.mask.as_chunks().0[token * (self.keys.tokens / TILE) + tile]
    }

    /// `total` is the sum of the weights that `sums` were made with. A query may see no key at all.
    #[inline(always)]
    fn write(&self, query: Query, sums: impl Iterator<Item = f32>, total: f32) {
        let start = (query.token * self.queries.heads + query.head) * self.values.size;
        let factor = if total == 0.0 { 0.0 } else { total.recip() };
        for (output, sum) in self.output[start..][..self.values.size].iter().zip(sums) {
            output.set(sum * factor);
        }
    }
}

impl Operation for Attention<'_> {
    #[inline(always)]
    fn run<S: Simd, const WIDE: usize, const TALL: usize>(self, simd: S) {
        if self.queries_per_key_head() < WIDE * LANES / 2 {
            single::attend(simd, self);
        } else {
            batch::attend::<S, WIDE, TALL>(simd, self);
        }
    }
}
