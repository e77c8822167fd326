//! The GGUF file format: checking a file's header, and writing one.

mod read;
mod write;

use llama_cpp_sys_2 as sys;

pub(crate) use read::Header;
pub(crate) use write::{Tensor, Value, padding, write_header};

const MAGIC: [u8; 4] = *b"GGUF";
const DEFAULT_ALIGNMENT: u64 = 32;

/// The bytes that a row of `length` elements takes, if ggml knows the type and the row is a whole
/// number of its blocks.
#[allow(unsafe_code)]
pub(crate) fn row_size(kind: sys::ggml_type, length: u64) -> Option<u64> {
    if !(0..sys::GGML_TYPE_COUNT).contains(&kind) {
        return None;
    }
    // SAFETY: both index a constant table by the type, whose range was just checked.
    let (block_length, block_size) = unsafe { (sys::ggml_blck_size(kind), sys::ggml_type_size(kind)) };
    let block_length = u64::try_from(block_length).ok()?;
    if !length.is_multiple_of(block_length) {
        return None;
    }
    length.checked_div(block_length)?.checked_mul(block_size as u64)
}
