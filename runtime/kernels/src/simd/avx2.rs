//! Sixteen lanes in two registers.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{LANES, Operation, Simd, intrinsics};
use crate::product::Block;

#[derive(Clone, Copy)]
struct Avx2<const VNNI: bool>;

#[target_feature(enable = "avx2,fma,f16c")]
pub(super) fn run(operation: impl Operation) {
    operation.run::<_, 1, 4>(Avx2::<false>);
}

#[target_feature(enable = "avx2,fma,f16c,avxvnni")]
pub(super) fn run_with_vnni(operation: impl Operation) {
    operation.run::<_, 1, 4>(Avx2::<true>);
}

type Floats = [__m256; 2];
type Integers = [__m256i; 2];

/// Applies an intrinsic to the first registers of its arguments, and to the second.
macro_rules! both {
    ($intrinsic:expr, $($pair:expr),*) => {
        [$intrinsic($($pair[0]),*), $intrinsic($($pair[1]),*)]
    };
}

impl<const VNNI: bool> Simd for Avx2<VNNI> {
    type Floats = Floats;
    type Integers = Integers;

    intrinsics! {
        fn splat(value: f32) -> Floats { [_mm256_set1_ps(value); 2] }
        fn load(values: &[f32; LANES]) -> Floats { transmute::<[f32; LANES], Floats>(*values) }
        fn load_halves(values: &[u16; LANES]) -> Floats {
            both!(_mm256_cvtph_ps, transmute::<[u16; LANES], [__m128i; 2]>(*values))
        }
        fn to_array(vector: Floats) -> [f32; LANES] { transmute::<Floats, [f32; LANES]>(vector) }
        fn add(left: Floats, right: Floats) -> Floats { both!(_mm256_add_ps, left, right) }
        fn sub(left: Floats, right: Floats) -> Floats { both!(_mm256_sub_ps, left, right) }
        fn mul(left: Floats, right: Floats) -> Floats { both!(_mm256_mul_ps, left, right) }
        fn mul_add(left: Floats, right: Floats, addend: Floats) -> Floats { both!(_mm256_fmadd_ps, left, right, addend) }
        fn max(left: Floats, right: Floats) -> Floats { both!(_mm256_max_ps, left, right) }
        fn sum(vector: Floats) -> f32 {
            let eight = _mm256_add_ps(vector[0], vector[1]);
            let four = _mm_add_ps(_mm256_castps256_ps128(eight), _mm256_extractf128_ps::<1>(eight));
            let two = _mm_add_ps(four, _mm_movehl_ps(four, four));
            _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)))
        }
        fn shift_to_exponent(vector: Floats) -> Floats {
            let shifted = both!(_mm256_slli_epi32::<23>, both!(_mm256_castps_si256, vector));
            both!(_mm256_castsi256_ps, shifted)
        }

        fn splat_integer(value: i32) -> Integers { [_mm256_set1_epi32(value); 2] }
        fn load_integers(values: &[i32; LANES]) -> Integers { transmute::<[i32; LANES], Integers>(*values) }
        fn load_codes(blocks: [&Block; 4]) -> Integers {
            [
                _mm256_loadu2_m128i(blocks[1].codes.as_ptr().cast(), blocks[0].codes.as_ptr().cast()),
                _mm256_loadu2_m128i(blocks[3].codes.as_ptr().cast(), blocks[2].codes.as_ptr().cast()),
            ]
        }
        fn load_scales(blocks: &[Block; 4]) -> Floats {
            let [a, b, c, d] = [blocks[0].scale, blocks[1].scale, blocks[2].scale, blocks[3].scale];
            let four = _mm256_castps128_ps256(_mm_cvtph_ps(transmute::<[u16; 8], __m128i>([a, b, c, d, 0, 0, 0, 0])));
            [
                _mm256_permutevar8x32_ps(four, _mm256_setr_epi32(0, 0, 0, 0, 1, 1, 1, 1)),
                _mm256_permutevar8x32_ps(four, _mm256_setr_epi32(2, 2, 2, 2, 3, 3, 3, 3)),
            ]
        }
        fn nibbles(bytes: Integers) -> [Integers; 2] {
            let (low, shifted) = ([_mm256_set1_epi8(15); 2], both!(_mm256_srli_epi16::<4>, bytes));
            [both!(_mm256_and_si256, bytes, low), both!(_mm256_and_si256, shifted, low)]
        }
        fn transpose(vectors: [Integers; 4]) -> [Integers; 4] {
            let [a, b, c, d] = vectors;
            let (ab_low, ab_high) = (both!(_mm256_unpacklo_epi32, a, b), both!(_mm256_unpackhi_epi32, a, b));
            let (cd_low, cd_high) = (both!(_mm256_unpacklo_epi32, c, d), both!(_mm256_unpackhi_epi32, c, d));
            [
                both!(_mm256_unpacklo_epi64, ab_low, cd_low),
                both!(_mm256_unpackhi_epi64, ab_low, cd_low),
                both!(_mm256_unpacklo_epi64, ab_high, cd_high),
                both!(_mm256_unpackhi_epi64, ab_high, cd_high),
            ]
        }

        // Without VNNI a lane holds two sums of 16 bits. Each gets 16 products of at most 15 × 127, which fit.
        fn start_dot(offset: Integers) -> Integers { if VNNI { offset } else { [_mm256_setzero_si256(); 2] } }
        fn dot(sum: Integers, nibbles: Integers, bytes: Integers) -> Integers {
            if VNNI {
                return both!(_mm256_dpbusd_avx_epi32, sum, nibbles, bytes);
            }
            both!(_mm256_add_epi16, sum, both!(_mm256_maddubs_epi16, nibbles, bytes))
        }
        fn finish_dot(sum: Integers, offset: Integers) -> Floats {
            if VNNI {
                return both!(_mm256_cvtepi32_ps, sum);
            }
            let widened = both!(_mm256_madd_epi16, sum, [_mm256_set1_epi16(1); 2]);
            both!(_mm256_cvtepi32_ps, both!(_mm256_add_epi32, widened, offset))
        }
        fn prefetch<T>(address: *const T) { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
    }
}
