//! The front ends of LevPro Desktop. Both send commands to the runtime and show its events.

pub mod cli;
mod logging;
mod platform;
mod time_left;
pub mod window;
