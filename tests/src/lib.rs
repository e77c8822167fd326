//! Support code for the end-to-end tests and the benchmarks.

mod clock;
mod fuzz;
pub mod gbnf;
mod locations;
mod scripted;
#[cfg(unix)]
mod scripted_worker;
pub mod stdio_client;
mod system;

pub use clock::ManualClock;
pub use fuzz::{fuzz, setting};
pub use locations::{levpro_path, test_cache};
pub use scripted::{Reply, ScriptedModel, serve_on_loopback};
#[cfg(unix)]
pub use scripted_worker::ScriptedWorker;
pub use system::{has_own_network, python};
