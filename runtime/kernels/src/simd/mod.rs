//! Vectors of sixteen lanes, and the choice of the instructions behind them.
//!
//! All that uses [`Simd`] must be inlined into the function that enables the instructions. So it is
//! marked `inline(always)`, and has loops where closures would read better.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;

use crate::product::Block;

pub(crate) const LANES: usize = 16;

/// A value of such a type proves that the processor has its instructions.
pub(crate) trait Simd: Copy {
    type Floats: Copy;
    /// Each lane is a number, or four bytes.
    type Integers: Copy;

    fn splat(self, value: f32) -> Self::Floats;
    fn load(self, values: &[f32; LANES]) -> Self::Floats;
    fn load_halves(self, values: &[u16; LANES]) -> Self::Floats;
    fn to_array(self, vector: Self::Floats) -> [f32; LANES];
    fn add(self, left: Self::Floats, right: Self::Floats) -> Self::Floats;
    fn sub(self, left: Self::Floats, right: Self::Floats) -> Self::Floats;
    fn mul(self, left: Self::Floats, right: Self::Floats) -> Self::Floats;
    fn mul_add(self, left: Self::Floats, right: Self::Floats, addend: Self::Floats) -> Self::Floats;
    fn max(self, left: Self::Floats, right: Self::Floats) -> Self::Floats;
    fn sum(self, vector: Self::Floats) -> f32;
    /// Moves the low bits of each lane to where a float has its exponent.
    fn shift_to_exponent(self, vector: Self::Floats) -> Self::Floats;

    fn splat_integer(self, value: i32) -> Self::Integers;
    fn load_integers(self, values: &[i32; LANES]) -> Self::Integers;
    /// The codes of each block in four lanes.
    fn load_codes(self, blocks: [&Block; 4]) -> Self::Integers;
    /// The scale of each block in four lanes.
    fn load_scales(self, blocks: &[Block; 4]) -> Self::Floats;
    /// The low and the high half of every byte.
    fn nibbles(self, bytes: Self::Integers) -> [Self::Integers; 2];
    /// Within each group of four lanes, lane `i` of vector `j` becomes lane `j` of vector `i`.
    fn transpose(self, vectors: [Self::Integers; 4]) -> [Self::Integers; 4];

    /// Starts a sum of `offset` and at most eight calls of [`Self::dot`].
    fn start_dot(self, offset: Self::Integers) -> Self::Integers;
    /// Adds, in each lane, the products of four nibbles with four signed bytes.
    fn dot(self, sum: Self::Integers, nibbles: Self::Integers, bytes: Self::Integers) -> Self::Integers;
    fn finish_dot(self, sum: Self::Integers, offset: Self::Integers) -> Self::Floats;

    /// Asks for memory that will soon be read. The address need not be valid.
    fn prefetch<T>(self, address: *const T);

    /// For powers of at most zero. Those under -88 give zero.
    #[inline(always)]
    fn exp(self, power: Self::Floats) -> Self::Floats {
        // Adding this rounds to a whole number, and leaves that in the low bits with an exponent's bias.
        let rounding = self.splat(12_582_912.0 + 127.0);
        let power = self.max(self.mul(power, self.splat(std::f32::consts::LOG2_E)), self.splat(-127.0));
        let whole = self.add(power, rounding);
        let rest = self.mul(self.sub(power, self.sub(whole, rounding)), self.splat(std::f32::consts::LN_2));
        let mut series = self.splat(1.0 / 120.0);
        for term in [1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
            series = self.mul_add(series, rest, self.splat(term));
        }
        self.mul(series, self.shift_to_exponent(whole))
    }
}

pub(crate) trait Operation {
    /// `WIDE` by `TALL` vectors of sums fill half of the registers.
    fn run<S: Simd, const WIDE: usize, const TALL: usize>(self, simd: S);
}

/// A set of instructions that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Kernels(Instructions);

#[derive(Clone, Copy, Debug)]
enum Instructions {
    Avx512Vnni,
    AvxVnni,
    Avx2,
}

impl Kernels {
    /// The fastest first. There are none for other architectures than x86-64.
    pub fn available() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        {
            use std::is_x86_feature_detected as has;
            let avx2 = has!("avx2") && has!("fma") && has!("f16c");
            let sets = [
                (Instructions::Avx512Vnni, avx2 && has!("avx512bw") && has!("avx512vnni")),
                (Instructions::AvxVnni, avx2 && has!("avxvnni")),
                (Instructions::Avx2, avx2),
            ];
            sets.into_iter().filter_map(|(set, is_present)| is_present.then_some(Self(set))).collect()
        }
        #[cfg(not(target_arch = "x86_64"))]
        Vec::new()
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            Instructions::Avx512Vnni => "AVX-512 VNNI",
            Instructions::AvxVnni => "AVX-VNNI",
            Instructions::Avx2 => "AVX2",
        }
    }

    pub(crate) fn run(self, operation: impl Operation) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: only `available` makes a `Kernels`, after finding the features that each of these enables.
        unsafe {
            match self.0 {
                Instructions::Avx512Vnni => avx512::run(operation),
                Instructions::AvxVnni => avx2::run_with_vnni(operation),
                Instructions::Avx2 => avx2::run(operation),
            }
        }
    }
}

/// Writes the methods of a [`Simd`] whose bodies are intrinsics.
#[cfg(target_arch = "x86_64")]
macro_rules! intrinsics {
    ($(fn $name:ident$(<$generic:ident>)?($($argument:ident: $kind:ty),*) $(-> $result:ty)? $body:block)*) => {$(
        #[inline(always)]
        fn $name$(<$generic>)?(self, $($argument: $kind),*) $(-> $result)? {
            // SAFETY: `self` proves that the instructions exist. Loads stay within their arguments.
            unsafe { $body }
        }
    )*};
}
#[cfg(target_arch = "x86_64")]
use intrinsics;
