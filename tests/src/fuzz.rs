//! A seeded fuzzer that mutates well-formed samples. It needs no build of its own, so it runs with the tests.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use fastrand::Rng;

const MAX_BYTES: usize = 64 << 10;
const NUMBERS: [&str; 9] =
    ["0", "1", "-1", "3", "65536", "4294967295", "18446744073709551615", "1e999", "null"];
const ODDITIES: [&str; 12] =
    ["\0", "\r", "\n", "\t", "\\", "\"", "я", "İ", "🦀", "\u{feff}", "\u{202e}", "\u{301}"];

/// A number from the environment, where a longer run than the tests' is asked for.
pub fn setting(variable: &str, usual: u64) -> u64 {
    std::env::var(variable)
        .map_or(usual, |text| text.parse().unwrap_or_else(|_| panic!("{variable} is no number")))
}

/// Runs `check`, which panics on a fault, on `cases` inputs times `LEVPRO_FUZZ_SCALE`.
pub fn fuzz(cases: u64, samples: &[impl AsRef<[u8]>], mut check: impl FnMut(&[u8])) {
    let samples: Vec<&[u8]> = samples.iter().map(AsRef::as_ref).collect();
    let (mut random, cases) =
        (Rng::with_seed(setting("LEVPRO_SEED", 1)), cases * setting("LEVPRO_FUZZ_SCALE", 1));
    let mut slowest = (Duration::ZERO, Vec::new());
    for case in 0..cases {
        let mut input = samples[random.usize(..samples.len())].to_vec();
        for _ in 0..1 << random.u8(..4) {
            let other = samples[random.usize(..samples.len())];
            mutate(&mut input, other, &mut random);
        }
        let began = Instant::now();
        let outcome = catch_unwind(AssertUnwindSafe(|| check(&input)));
        assert!(outcome.is_ok(), "case {case} failed: {:?}", String::from_utf8_lossy(&input));
        slowest = slowest.max((began.elapsed(), input));
    }
    let (time, input) = slowest;
    let start = String::from_utf8_lossy(&input[..input.len().min(200)]);
    println!("{cases} cases; the slowest took {time:?} for {} bytes: {start:?}", input.len());
}

fn mutate(input: &mut Vec<u8>, other: &[u8], random: &mut Rng) {
    let span = |length: usize, random: &mut Rng| {
        let (start, longest) = (random.usize(..=length), 1 << random.u8(..8));
        start..length.min(start + random.usize(..=longest))
    };
    let place = span(input.len(), random);
    let (place, replacement) = match random.u8(..9) {
        0 => (place, Vec::new()),
        1 => (place.start..input.len(), Vec::new()),
        2 => (place.start..input.len().min(place.start + 1), vec![random.u8(..)]),
        3 => (place.start..place.start, ODDITIES[random.usize(..ODDITIES.len())].into()),
        // Nests deeply, and shows what grows faster than its input.
        4 => (place.clone(), input[place].repeat(1 << random.u8(1..12))),
        5 => {
            let start =
                (place.start..input.len()).find(|at| input[*at].is_ascii_digit()).unwrap_or(place.start);
            let digits = input[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            (start..start + digits, NUMBERS[random.usize(..NUMBERS.len())].into())
        }
        6 => (place, other[span(other.len(), random)].to_vec()),
        _ => (place.start..place.start, other[span(other.len(), random)].to_vec()),
    };
    input.splice(place, replacement);
    input.truncate(MAX_BYTES);
}
