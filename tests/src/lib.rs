//! Support code for the end-to-end tests and the benchmarks.

mod clock;
mod fuzz;
pub mod gbnf;
mod locations;
mod resolver;
mod scripted;
#[cfg(unix)]
mod scripted_worker;
#[cfg(unix)]
mod snapshot;
pub mod stdio_client;
mod system;

pub use clock::ManualClock;
pub use fuzz::{fuzz, setting};
pub use locations::{levpro_path, test_cache};
pub use resolver::LoopbackResolver;
pub use scripted::{Reply, ScriptedModel, serve_on_loopback};
#[cfg(unix)]
pub use scripted_worker::ScriptedWorker;
#[cfg(unix)]
pub use snapshot::snapshot;
pub use system::{has_own_network, python};
