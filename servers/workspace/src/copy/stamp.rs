//! Tells whether a file has changed, without reading it.

use std::time::SystemTime;

use cap_std::fs::Metadata;
use serde::{Deserialize, Serialize};

use crate::platform::files::identity_of;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp {
    pub(super) size: u64,
    /// Nanoseconds from 1970, wrapped.
    modified: u64,
    /// Size and date alone would miss two files that swap names.
    identity: [u64; 3],
}

impl Stamp {
    pub(super) fn of(metadata: &Metadata) -> Self {
        let time = metadata.modified().map_or(SystemTime::UNIX_EPOCH, |time| time.into_std());
        let modified = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_else(|before| before.duration());
        Self { size: metadata.len(), modified: modified.as_nanos() as u64, identity: identity_of(metadata) }
    }
}
