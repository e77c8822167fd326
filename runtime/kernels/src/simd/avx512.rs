//! Sixteen lanes in one register.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{LANES, Operation, Simd, intrinsics};
use crate::product::Block;

#[derive(Clone, Copy)]
struct Avx512;

#[target_feature(enable = "avx512bw,avx512vnni")]
pub(super) fn run(operation: impl Operation) {
    operation.run::<_, 2, 8>(Avx512);
}

impl Simd for Avx512 {
    type Floats = __m512;
    type Integers = __m512i;

    intrinsics! {
        fn splat(value: f32) -> __m512 { _mm512_set1_ps(value) }
        fn load(values: &[f32; LANES]) -> __m512 { _mm512_loadu_ps(values.as_ptr()) }
        fn load_halves(values: &[u16; LANES]) -> __m512 {
            _mm512_cvtph_ps(_mm256_loadu_si256(values.as_ptr().cast()))
        }
        fn to_array(vector: __m512) -> [f32; LANES] { transmute::<__m512, [f32; LANES]>(vector) }
        fn add(left: __m512, right: __m512) -> __m512 { _mm512_add_ps(left, right) }
        fn sub(left: __m512, right: __m512) -> __m512 { _mm512_sub_ps(left, right) }
        fn mul(left: __m512, right: __m512) -> __m512 { _mm512_mul_ps(left, right) }
        fn mul_add(left: __m512, right: __m512, addend: __m512) -> __m512 { _mm512_fmadd_ps(left, right, addend) }
        fn max(left: __m512, right: __m512) -> __m512 { _mm512_max_ps(left, right) }
        fn sum(vector: __m512) -> f32 { _mm512_reduce_add_ps(vector) }
        fn shift_to_exponent(vector: __m512) -> __m512 {
            _mm512_castsi512_ps(_mm512_slli_epi32::<23>(_mm512_castps_si512(vector)))
        }

        fn splat_integer(value: i32) -> __m512i { _mm512_set1_epi32(value) }
        fn load_integers(values: &[i32; LANES]) -> __m512i { _mm512_loadu_epi32(values.as_ptr()) }
        fn load_codes(blocks: [&Block; 4]) -> __m512i {
            let low = _mm256_loadu2_m128i(blocks[1].codes.as_ptr().cast(), blocks[0].codes.as_ptr().cast());
            let high = _mm256_loadu2_m128i(blocks[3].codes.as_ptr().cast(), blocks[2].codes.as_ptr().cast());
            _mm512_inserti64x4::<1>(_mm512_castsi256_si512(low), high)
        }
        fn load_scales(blocks: &[Block; 4]) -> __m512 {
            // A block is nine words, so the first 32 words hold all four scales.
            const WORDS: [i16; 32] = [0, 0, 0, 0, 9, 9, 9, 9, 18, 18, 18, 18, 27, 27, 27, 27, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
            let scales = _mm512_permutexvar_epi16(_mm512_loadu_epi16(WORDS.as_ptr()), _mm512_loadu_epi16(blocks.as_ptr().cast()));
            _mm512_cvtph_ps(_mm512_castsi512_si256(scales))
        }
        fn nibbles(bytes: __m512i) -> [__m512i; 2] {
            let low = _mm512_set1_epi8(15);
            [_mm512_and_si512(bytes, low), _mm512_and_si512(_mm512_srli_epi16::<4>(bytes), low)]
        }
        fn transpose(vectors: [__m512i; 4]) -> [__m512i; 4] {
            let [a, b, c, d] = vectors;
            let (ab_low, ab_high) = (_mm512_unpacklo_epi32(a, b), _mm512_unpackhi_epi32(a, b));
            let (cd_low, cd_high) = (_mm512_unpacklo_epi32(c, d), _mm512_unpackhi_epi32(c, d));
            [
                _mm512_unpacklo_epi64(ab_low, cd_low),
                _mm512_unpackhi_epi64(ab_low, cd_low),
                _mm512_unpacklo_epi64(ab_high, cd_high),
                _mm512_unpackhi_epi64(ab_high, cd_high),
            ]
        }

        fn dot(sum: __m512i, nibbles: __m512i, bytes: __m512i) -> __m512i { _mm512_dpbusd_epi32(sum, nibbles, bytes) }
        fn finish_dot(sum: __m512i, _offset: __m512i) -> __m512 { _mm512_cvtepi32_ps(sum) }
        fn prefetch<T>(address: *const T) { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
    }

    #[inline(always)]
    fn start_dot(self, offset: __m512i) -> __m512i {
        offset
    }
}
