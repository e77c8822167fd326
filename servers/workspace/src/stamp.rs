//! Tells whether a file has changed, without reading it.

use std::time::SystemTime;

use cap_std::fs::Metadata;
use serde::{Deserialize, Serialize};

use crate::platform::files::identity_of;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub(crate) size: u64,
    /// Nanoseconds from 1970, wrapped.
    modified: u64,
    /// Size and date alone would miss two files that swap names.
    identity: [u64; 3],
}

impl Stamp {
    pub(crate) fn of(metadata: &Metadata) -> Self {
        let time = metadata.modified().map_or(SystemTime::UNIX_EPOCH, |time| time.into_std());
        let modified = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_else(|before| before.duration());
        Self { size: metadata.len(), modified: modified.as_nanos() as u64, identity: identity_of(metadata) }
    }

    /// What a move or a new mode leaves as it is.
    pub(crate) fn of_content(self) -> [u64; 3] {
        [self.size, self.modified, self.identity[0]]
    }

    /// When anything about the file last changed, in seconds from 1970.
    pub(crate) fn touched(self) -> u64 {
        match self.identity {
            [_, 0, _] => self.modified / 1_000_000_000,
            [_, seconds, _] => seconds,
        }
    }
}

pub(crate) fn seconds(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs()
}
