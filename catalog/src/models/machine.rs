//! What this machine can run.

use std::sync::LazyLock;

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// For a system that does not tell: a modest laptop's.
const ASSUMED_MEMORY: u64 = 8 << 30;

/// How a model sits in this machine's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fit {
    /// It leaves room for other programs.
    Comfortable,
    Tight,
    TooLarge,
}

impl Fit {
    /// The fit of a GGUF file of this size.
    pub fn of(bytes: u64) -> Self {
        Machine::this().fit(bytes)
    }
}

impl std::fmt::Display for Fit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Comfortable => "fits",
            Self::Tight => "tight",
            Self::TooLarge => "too large",
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Machine {
    pub(super) memory: u64,
    pub(super) cores: usize,
    /// Only such a GPU is counted: the memory of a separate one is not known here.
    pub(super) gpu_shares_memory: bool,
}

impl Machine {
    pub(super) fn this() -> Self {
        static DETECTED: LazyLock<Machine> = LazyLock::new(|| {
            let ram = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
            let memory = System::new_with_specifics(ram).map(|system| {
                system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory)
            });
            let usable_threads = std::thread::available_parallelism().map_or(1, usize::from);
            Machine {
                memory: memory.unwrap_or(ASSUMED_MEMORY),
                cores: System::physical_core_count().unwrap_or(usable_threads).min(usable_threads),
                gpu_shares_memory: crate::platform::GPU_SHARES_MEMORY,
            }
        });
        *DETECTED
    }

    pub(super) fn fit(self, bytes: u64) -> Fit {
        // The weights, buffers that grow with them, and a context of some thousands of tokens.
        let needed = bytes as f64 * 1.1 + 1e9;
        match needed / self.memory as f64 {
            ..=0.6 => Fit::Comfortable,
            ..=0.9 => Fit::Tight,
            _ => Fit::TooLarge,
        }
    }
}
