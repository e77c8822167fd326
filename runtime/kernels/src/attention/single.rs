//! Attention for too few queries to fill the lanes, which hold the numbers of one head instead.

use super::{Attention, MASKED, NO_SCORE, Query, TILE};
use crate::simd::{LANES, Simd};

/// One query's softmax and result so far.
struct Running<S: Simd> {
    query: Query,
    key_head: usize,
    highest: f32,
    total: f32,
    sums: Vec<S::Floats>,
}

#[inline(always)]
pub(super) fn attend<S: Simd>(simd: S, attention: Attention) {
    let per_key_head = attention.queries_per_key_head();
    let count = per_key_head * attention.keys.heads;
    // A token's heads lie side by side, so a task that takes many of them reads long runs of memory.
    let per_task = count.div_ceil(attention.tasks.threads).max(1);
    for task in attention.tasks.claim(count.div_ceil(per_task)) {
        let mut queries = Vec::with_capacity(per_task);
        for number in task * per_task..count.min((task + 1) * per_task) {
            let key_head = number / per_key_head;
            let query = attention.query(key_head, number % per_key_head);
            let sums = vec![simd.splat(0.0); attention.values.size / LANES];
            queries.push(Running::<S> { query, key_head, highest: NO_SCORE, total: 0.0, sums });
        }
        for tile in 0..attention.keys.tokens / TILE {
            let mut previous_head = None;
            for running in &mut queries {
                let is_first_reader = previous_head.replace(running.key_head) != Some(running.key_head);
                running.add_tile(simd, &attention, tile, is_first_reader);
            }
        }
        for Running { query, total, sums, .. } in queries {
            attention.write(query, sums.into_iter().flat_map(|sums| simd.to_array(sums)), total);
        }
    }
}

impl<S: Simd> Running<S> {
    #[inline(always)]
    fn add_tile(&mut self, simd: S, attention: &Attention, tile: usize, prefetches: bool) {
        let mask = attention.mask_of(self.query.token, tile);
        if *mask == [MASKED; TILE] {
            return;
        }
        let query = attention.queries.get(self.query.token, self.query.head).as_chunks().0;
        let mut scores = [0.0; TILE];
        for (key, score) in (tile * TILE..).zip(&mut scores) {
            if prefetches {
                attention.keys.prefetch(simd, key + TILE, self.key_head);
            }
            let mut dot = simd.splat(0.0);
            for (query, key) in query.iter().zip(attention.keys.get(key, self.key_head).as_chunks().0) {
                dot = simd.mul_add(simd.load(query), simd.load_halves(key), dot);
            }
            *score = simd.sum(dot);
        }

        let mut highest = self.highest;
        for (scores, mask) in scores.as_chunks_mut().0.iter_mut().zip(mask.as_chunks().0) {
            let masked = simd.mul_add(simd.load(scores), simd.splat(attention.scale), simd.load_halves(mask));
            *scores = simd.to_array(masked);
            highest = scores.iter().copied().fold(highest, f32::max);
        }
        if highest > self.highest {
            let shrink = (self.highest - highest).exp();
            (self.highest, self.total) = (highest, self.total * shrink);
            for sum in &mut self.sums {
                *sum = simd.mul(*sum, simd.splat(shrink));
            }
        }
        for scores in scores.as_chunks_mut().0 {
            let weights = simd.exp(simd.sub(simd.load(scores), simd.splat(highest)));
            self.total += simd.sum(weights);
            *scores = simd.to_array(weights);
        }

        for (key, weight) in (tile * TILE..).zip(scores) {
            if prefetches {
                attention.values.prefetch(simd, key + TILE, self.key_head);
            }
            for (sum, value) in
                self.sums.iter_mut().zip(attention.values.get(key, self.key_head).as_chunks().0)
            {
                *sum = simd.mul_add(simd.splat(weight), simd.load_halves(value), *sum);
            }
        }
    }
}
