//! Keys for caches, and fingerprints of files.

use sha2::{Digest, Sha256};

/// 32 hex digits. Lengths are hashed too, so moving text from one part to the next changes the key.
pub(crate) fn digest<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hex::encode(&hasher.finalize()[..16])
}

pub(crate) fn digest_of_bytes(bytes: &[u8]) -> String {
    hex::encode(&Sha256::digest(bytes)[..16])
}
