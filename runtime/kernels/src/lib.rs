//! The two operations that take nearly all of a model's time on a CPU: [`Product`] and [`Attention`].
//!
//! The instructions are chosen at run time, so one build is fast on every x86-64 processor with AVX2.
//! Each thread of a team calls the same operation, and they share it out through [`Tasks`].

#![cfg_attr(not(target_arch = "x86_64"), allow(dead_code, unused_variables))]

mod attention;
mod product;
mod simd;
#[cfg(test)]
mod tests;

use std::iter;
use std::sync::atomic::{AtomicU32, Ordering};

pub use attention::{Attention, Heads};
pub use product::{Block, Product};
pub use simd::Kernels;

/// One thread's view of the work that its team shares. A slow or busy core simply takes fewer tasks.
#[derive(Clone, Copy)]
pub struct Tasks<'a> {
    /// Starts at zero for each operation.
    pub claimed: &'a AtomicU32,
    pub threads: usize,
}

impl Tasks<'_> {
    /// Those of the tasks `0..count` that no other thread gets.
    fn claim(self, count: usize) -> impl Iterator<Item = usize> {
        iter::repeat_with(move || self.claimed.fetch_add(1, Ordering::Relaxed) as usize)
            .take_while(move |&task| task < count)
    }
}
