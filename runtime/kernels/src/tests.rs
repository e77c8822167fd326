//! Every set of instructions that this processor has must agree with the plain formula.

use std::cell::Cell;
use std::iter::repeat_with;
use std::sync::atomic::AtomicU32;

use fastrand::Rng;
use half::f16;

use crate::{Attention, Block, Heads, Kernels, Product, Tasks};

fn noise(random: &mut Rng, count: usize, size: f32) -> Vec<f32> {
    repeat_with(|| (random.f32() * 2.0 - 1.0) * size).take(count).collect()
}

fn halves(values: &[f32]) -> Vec<u16> {
    values.iter().map(|&value| f16::from_f32(value).to_bits()).collect()
}

fn widened(half: u16) -> f32 {
    f16::from_bits(half).to_f32()
}

#[track_caller]
fn check(expected: &[f32], tolerance: f32, compute: impl Fn(Kernels, &[Cell<f32>], Tasks)) {
    for kernels in Kernels::available() {
        for threads in [1, 3] {
            let output = vec![Cell::new(f32::NAN); expected.len()];
            compute(kernels, &output, Tasks { claimed: &AtomicU32::new(0), threads });
            for (index, (actual, expected)) in output.iter().map(Cell::get).zip(expected).enumerate() {
                assert!(
                    (actual - expected).abs() <= tolerance,
                    "{kernels:?} at {index}: {actual}, not {expected}"
                );
            }
        }
    }
}

#[track_caller]
fn check_product(weights: &[Block], input: &[f32], width: usize, tolerance: f32) {
    let unpack = |block: &Block| {
        let codes = [block.codes.map(|byte| byte & 15), block.codes.map(|byte| byte >> 4)].concat();
        Vec::from_iter(codes.into_iter().map(|code| widened(block.scale) * (f32::from(code) - 8.0)))
    };
    let matrix: Vec<_> = weights.iter().flat_map(unpack).collect();
    let expected: Vec<_> =
        input.chunks(width).flat_map(|token| matrix.chunks(width).map(move |row| dot(row, token))).collect();
    check(&expected, tolerance, |kernels, output, tasks| {
        Product { weights, input, width, output, tasks }.compute(kernels);
    });
}

fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(&left, &right)| f64::from(left) * f64::from(right)).sum::<f64>() as f32
}

#[test]
fn a_product_is_right_to_the_rounding_of_its_input() {
    let random = &mut Rng::with_seed(1);
    for (rows, width, tokens) in [(32, 128, 1), (160, 640, 1), (32, 128, 2), (96, 1152, 7), (64, 512, 64)] {
        let block = |scale| Block { scale, codes: std::array::from_fn(|_| random.u8(..)) };
        let scales = halves(&noise(&mut Rng::with_seed(2), rows * width / 32, 0.01));
        let weights: Vec<_> = scales.into_iter().map(block).collect();
        let mut input = noise(random, tokens * width, 1.0);
        // A row's value is about 0.5, and rounding to 8 bits moves it by about 0.002.
        check_product(&weights, &input, width, 0.01);

        // Whole numbers up to 127 lose nothing.
        for (index, value) in input.iter_mut().enumerate() {
            *value = if index % 32 == 5 { -127.0 } else { (*value * 127.0).round() };
        }
        check_product(&weights, &input, width, 0.001);
    }
}

#[test]
fn the_largest_and_smallest_values_do_not_overflow() {
    for (codes, value) in [(0xff, 127.0), (0xff, -127.0), (0, 127.0), (0, -127.0), (0xff, 0.0), (0xff, 1e-40)]
    {
        let weights = [Block { scale: f16::ONE.to_bits(), codes: [codes; 16] }; 32 * 4];
        for tokens in [1, 4] {
            check_product(&weights, &vec![value; tokens * 128], 128, 1e-6);
        }
    }
}

#[test]
fn attention_is_right_for_any_mask_and_sharing_of_heads() {
    let random = &mut Rng::with_seed(3);
    let (cached, key_heads, key_size, value_size) = (160, 2, 48, 32);
    for (tokens, heads) in [(1, 2), (1, 8), (3, 4), (5, 6), (37, 2), (64, 8)] {
        let queries = noise(random, tokens * heads * key_size, 4.0);
        let keys = halves(&noise(random, cached * key_heads * key_size, 2.0));
        let values = halves(&noise(random, cached * key_heads * value_size, 1.0));
        // A causal window of 90 keys, with one biased key. The third token sees nothing.
        let bias = |token: usize, key: usize| match (100 + token).checked_sub(key) {
            _ if token == 2 => f32::NEG_INFINITY,
            Some(1) => 1.5,
            Some(0..90) => 0.0,
            _ => f32::NEG_INFINITY,
        };
        let mask = halves(&Vec::from_iter((0..tokens * cached).map(|at| bias(at / cached, at % cached))));

        let mut expected = Vec::new();
        for (number, query) in queries.chunks(key_size).enumerate() {
            let (token, key_head) = (number / heads, number % heads / (heads / key_heads));
            let row = |cache: &[u16], size: usize, key: usize| {
                Vec::from_iter(
                    cache[(key * key_heads + key_head) * size..][..size].iter().copied().map(widened),
                )
            };
            let weight = |key| (0.2 * dot(query, &row(&keys, key_size, key)) + bias(token, key)).exp();
            let weights = Vec::from_iter((0..cached).map(weight));
            let total = weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);
            let rows = Vec::from_iter((0..cached).map(|key| row(&values, value_size, key)));
            let column = |index: usize| Vec::from_iter(rows.iter().map(|row| row[index]));
            expected.extend((0..value_size).map(|index| dot(&weights, &column(index)) / total));
        }

        check(&expected, 1e-4, |kernels, output, tasks| {
            let queries = dense(&queries, heads, key_size);
            let (keys, values) = (dense(&keys, key_heads, key_size), dense(&values, key_heads, value_size));
            Attention { queries, keys, values, mask: &mask, scale: 0.2, output, tasks }.compute(kernels);
        });
    }
}

fn dense<T>(data: &[T], heads: usize, size: usize) -> Heads<'_, T> {
    let token_stride = heads * size;
    Heads { data, size, tokens: data.len() / token_stride, heads, token_stride, head_stride: size }
}
