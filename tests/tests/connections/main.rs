//! Other people's servers: adding them, reaching them, and surviving them.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, reason = "helpers of tests fail as tests do")]

mod adding;
mod everything;
mod faults;
mod features;
mod real_model;
mod remote;
#[expect(dead_code, reason = "it is shared with the host's tests")]
#[path = "../host/support/mod.rs"]
mod support;
mod tools;
mod with_peers;
