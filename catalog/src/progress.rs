//! What a download or an install is doing, for a progress bar or a status line.

use std::fmt;
use std::time::Duration;

/// `Display` gives an English line; a front end that translates matches on the variants.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    /// Another process is fetching the same thing.
    Waiting {
        name: String,
    },
    /// `done` and `total` are bytes; `done` includes what an earlier attempt fetched.
    Downloading {
        file: String,
        done: u64,
        total: u64,
    },
    /// The connection failed or the server is busy; the next attempt comes after `wait`.
    Retrying {
        host: String,
        wait: Duration,
    },
    Verifying {
        file: String,
        done: u64,
        total: u64,
    },
    /// `done` and `total` are in the converter's own unit.
    Converting {
        file: String,
        done: u64,
        total: u64,
    },
    Installing {
        name: String,
    },
    /// The hub refused the recommended model, so another is fetched. Both are display names.
    FallingBack {
        refused: String,
        instead: String,
    },
}

impl Progress {
    /// How much is done, and of how much, for the steps that know.
    pub fn position(&self) -> Option<(u64, u64)> {
        match *self {
            Self::Downloading { done, total, .. }
            | Self::Verifying { done, total, .. }
            | Self::Converting { done, total, .. } => Some((done, total)),
            _ => None,
        }
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Waiting { name } => write!(f, "Waiting for another process that is fetching {name}"),
            Self::Downloading { file, .. } => write!(f, "Downloading {file}"),
            Self::Retrying { host, wait } => write!(f, "Trying {host} again in {} s", wait.as_secs()),
            Self::Verifying { file, .. } => write!(f, "Checking {file}"),
            Self::Converting { file, .. } => write!(f, "Converting to {file}"),
            Self::Installing { name } => write!(f, "Installing {name}"),
            Self::FallingBack { refused, instead } => {
                write!(f, "The hub refused {refused}; falling back to {instead}")
            }
        }
    }
}

/// A number of bytes, shown in the decimal units that the hub uses.
#[derive(Clone, Copy, Debug)]
pub struct Size(pub u64);

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = self.0 as f64;
        f.pad(&match self.0 {
            ..999_500 => format!("{:.0} kB", bytes / 1e3),
            999_500..999_500_000 => format!("{:.0} MB", bytes / 1e6),
            _ => format!("{:.1} GB", bytes / 1e9),
        })
    }
}
