//! Multiplies Q4_0 weights, as they lie in the model's file, by the activations of some tokens.
//!
//! As in llama.cpp, activations are rounded to 8 bits, with one scale for each block of 32.

mod batch;
mod single;

use std::cell::Cell;

use crate::simd::{Operation, Simd};
use crate::{Kernels, Tasks};

const BLOCK: usize = 32;
const CACHE_LINE: usize = 64;

/// 32 weights. Weight `i` is `scale × (code - 8)`, and its code shares a byte with that of weight `i + 16`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Block {
    /// A 16-bit float.
    pub scale: u16,
    pub codes: [u8; BLOCK / 2],
}

#[derive(Clone, Copy)]
pub struct Product<'a> {
    /// Rows of `width` weights.
    pub weights: &'a [Block],
    /// `width` values for each token.
    pub input: &'a [f32],
    pub width: usize,
    /// For each token, a value for each row. No two threads write the same one.
    pub output: &'a [Cell<f32>],
    pub tasks: Tasks<'a>,
}

impl Product<'_> {
    pub fn supports(rows: usize, width: usize) -> bool {
        rows > 0 && width > 0 && rows.is_multiple_of(32) && width.is_multiple_of(4 * BLOCK)
    }

    pub fn compute(self, kernels: Kernels) {
        kernels.run(self);
    }

    fn blocks_per_row(&self) -> usize {
        self.width / BLOCK
    }

    fn rows(&self) -> usize {
        self.weights.len() / self.blocks_per_row()
    }
}

impl Operation for Product<'_> {
    #[inline(always)]
    fn run<S: Simd, const WIDE: usize, const TALL: usize>(self, simd: S) {
        if self.input.len() == self.width {
            single::multiply(simd, self);
        } else {
            batch::multiply::<S, WIDE>(simd, self);
        }
    }
}

/// A block of activations.
#[derive(Clone, Copy, Default)]
struct Rounded {
    /// Four signed bytes each.
    bytes: [i32; BLOCK / 4],
    scale: f32,
    /// Takes the 8 off every code that these are multiplied by.
    offset: i32,
}

impl Rounded {
    #[inline(always)]
    fn new(values: &[f32; BLOCK]) -> Self {
        // Adding this rounds to a whole number, and leaves that in the low bits.
        const ROUNDING: f32 = 12_582_912.0;
        // Sizes order as their bits do, and integers are compared many at a time.
        let mut largest = 0;
        for value in values {
            largest = largest.max(value.abs().to_bits());
        }
        let scale = f32::from_bits(largest) / 127.0;
        let factor = if scale.is_normal() { scale.recip() } else { 0.0 };
        let (mut bytes, mut sum) = ([0; BLOCK], 0);
        for (byte, value) in bytes.iter_mut().zip(values) {
            *byte = value.mul_add(factor, ROUNDING).to_bits() as u8;
            sum += i32::from(byte.cast_signed());
        }
        let mut rounded = Self { scale, offset: -8 * sum, ..Self::default() };
        for (word, four) in rounded.bytes.iter_mut().zip(bytes.as_chunks().0) {
            *word = i32::from_ne_bytes(*four);
        }
        rounded
    }
}
