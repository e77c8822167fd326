//! Counts tokens where no tokenizer is at hand.

/// Low, so that an estimate errs towards more tokens, for code and Cyrillic too.
const BYTES_PER_TOKEN: usize = 3;

pub(crate) fn estimate_tokens(bytes: usize) -> usize {
    bytes.div_ceil(BYTES_PER_TOKEN)
}
