//! Attention for many queries. Each lane holds one of them, so no sum or maximum is taken across lanes.

use std::array;

use super::{Attention, Heads, MASKED, NO_SCORE, Query, TILE};
use crate::simd::{LANES, Simd};

/// A number for each query of a task.
type Column<S, const WIDE: usize> = [<S as Simd>::Floats; WIDE];

/// A task's softmax and results so far.
struct Running<S: Simd, const WIDE: usize> {
    highest: Column<S, WIDE>,
    total: Column<S, WIDE>,
    sums: Vec<Column<S, WIDE>>,
}

#[inline(always)]
pub(super) fn attend<S: Simd, const WIDE: usize, const TALL: usize>(simd: S, attention: Attention) {
    let Attention { keys, values, .. } = attention;
    let (count, zeros) = (attention.queries_per_key_head(), [simd.splat(0.0); WIDE]);
    let tasks_per_key_head = count.div_ceil(WIDE * LANES);
    let mut widened = vec![0.0; TILE * keys.size.max(values.size)];

    for task in attention.tasks.claim(tasks_per_key_head * keys.heads) {
        let (key_head, first) = (task / tasks_per_key_head, task % tasks_per_key_head * WIDE * LANES);
        // The last query is repeated to fill the lanes.
        let queries: [[Query; LANES]; WIDE] = array::from_fn(|vector| {
            array::from_fn(|lane| attention.query(key_head, (first + vector * LANES + lane).min(count - 1)))
        });
        let tokens = queries[0][0].token..=queries[WIDE - 1][LANES - 1].token;
        let columns = scaled_columns(simd, &attention, &queries);
        let mut running = Running::<S, WIDE> {
            highest: [simd.splat(NO_SCORE); WIDE],
            total: zeros,
            sums: vec![zeros; values.size],
        };

        for tile in 0..keys.tokens / TILE {
            let is_all = |value| tokens.clone().all(|token| *attention.mask_of(token, tile) == [value; TILE]);
            if is_all(MASKED) {
                continue;
            }
            let mut scores = [zeros; TILE];
            if !is_all(0) {
                set_to_mask(simd, &attention, tile, &queries, &mut scores);
            }
            let keys = widen(simd, &keys, tile, key_head, &mut widened);
            add_scores::<S, WIDE, TALL>(simd, &columns, keys, &mut scores);
            let shrink = running.turn_into_weights(simd, &mut scores);
            let values = widen(simd, &values, tile, key_head, &mut widened);
            running.add_values::<TALL>(simd, shrink, &scores, values);
        }

        for (number, &query) in queries.as_flattened().iter().enumerate().take(count - first) {
            let of_query = |column: &Column<S, WIDE>| simd.to_array(column[number / LANES])[number % LANES];
            attention.write(query, running.sums.iter().map(of_query), of_query(&running.total));
        }
    }
}

#[inline(always)]
fn scaled_columns<S: Simd, const WIDE: usize>(
    simd: S,
    attention: &Attention,
    queries: &[[Query; LANES]; WIDE],
) -> Vec<Column<S, WIDE>> {
    let mut columns = vec![[simd.splat(0.0); WIDE]; attention.queries.size];
    for (vector, queries) in queries.iter().enumerate() {
        let queries = queries.map(|query| attention.queries.get(query.token, query.head));
        for (index, column) in columns.iter_mut().enumerate() {
            column[vector] = simd.load(&queries.map(|query| query[index] * attention.scale));
        }
    }
    columns
}

#[inline(always)]
fn set_to_mask<S: Simd, const WIDE: usize>(
    simd: S,
    attention: &Attention,
    tile: usize,
    queries: &[[Query; LANES]; WIDE],
    scores: &mut [Column<S, WIDE>; TILE],
) {
    for (vector, queries) in queries.iter().enumerate() {
        let masks = queries.map(|query| attention.mask_of(query.token, tile));
        for (key, scores) in scores.iter_mut().enumerate() {
            scores[vector] = simd.load_halves(&masks.map(|mask| mask[key]));
        }
    }
}

/// A tile of the cache as 32-bit floats, one token after another.
#[inline(always)]
fn widen<'a>(
    simd: impl Simd,
    cache: &Heads<u16>,
    tile: usize,
    head: usize,
    room: &'a mut [f32],
) -> &'a [f32] {
    let room = &mut room[..TILE * cache.size];
    for (token, row) in (tile * TILE..).zip(room.chunks_exact_mut(cache.size)) {
        cache.prefetch(simd, token + TILE, head);
        for (floats, halves) in row.as_chunks_mut().0.iter_mut().zip(cache.get(token, head).as_chunks().0) {
            *floats = simd.to_array(simd.load_halves(halves));
        }
    }
    room
}

#[inline(always)]
fn add_scores<S: Simd, const WIDE: usize, const TALL: usize>(
    simd: S,
    queries: &[Column<S, WIDE>],
    keys: &[f32],
    scores: &mut [Column<S, WIDE>; TILE],
) {
    let size = queries.len();
    for (scores, keys) in scores.as_chunks_mut::<TALL>().0.iter_mut().zip(keys.chunks_exact(TALL * size)) {
        let mut in_registers = *scores;
        let mut rows = [&keys[..size]; TALL];
        for (number, row) in rows.iter_mut().enumerate() {
            *row = &keys[number * size..][..size];
        }
        for (index, queries) in queries.iter().enumerate() {
            for (scores, key) in in_registers.iter_mut().zip(rows) {
                add_scaled(simd, scores, queries, key[index]);
            }
        }
        *scores = in_registers;
    }
}

#[inline(always)]
fn add_scaled<S: Simd, const WIDE: usize>(
    simd: S,
    sums: &mut Column<S, WIDE>,
    column: &Column<S, WIDE>,
    factor: f32,
) {
    for (sum, &vector) in sums.iter_mut().zip(column) {
        *sum = simd.mul_add(vector, simd.splat(factor), *sum);
    }
}

impl<S: Simd, const WIDE: usize> Running<S, WIDE> {
    /// Returns the factor by which a new highest score shrinks the earlier weights.
    #[inline(always)]
    fn turn_into_weights(&mut self, simd: S, scores: &mut [Column<S, WIDE>; TILE]) -> Column<S, WIDE> {
        let mut shrink = self.highest;
        for vector in 0..WIDE {
            let mut highest = self.highest[vector];
            for scores in scores.iter() {
                highest = simd.max(highest, scores[vector]);
            }
            shrink[vector] = simd.exp(simd.sub(self.highest[vector], highest));
            let mut total = simd.mul(self.total[vector], shrink[vector]);
            for scores in scores.iter_mut() {
                scores[vector] = simd.exp(simd.sub(scores[vector], highest));
                total = simd.add(total, scores[vector]);
            }
            (self.highest[vector], self.total[vector]) = (highest, total);
        }
        shrink
    }

    #[inline(always)]
    fn add_values<const TALL: usize>(
        &mut self,
        simd: S,
        shrink: Column<S, WIDE>,
        weights: &[Column<S, WIDE>; TILE],
        values: &[f32],
    ) {
        let (parts, values) = (self.sums.len() / TALL, values.as_chunks::<TALL>().0);
        for (part, sums) in self.sums.as_chunks_mut::<TALL>().0.iter_mut().enumerate() {
            let mut in_registers = *sums;
            for sums in &mut in_registers {
                for (sum, shrink) in sums.iter_mut().zip(shrink) {
                    *sum = simd.mul(*sum, shrink);
                }
            }
            for (key, weights) in weights.iter().enumerate() {
                for (sums, &value) in in_registers.iter_mut().zip(&values[key * parts + part]) {
                    add_scaled(simd, sums, weights, value);
                }
            }
            *sums = in_registers;
        }
    }
}
