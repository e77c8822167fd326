//! Other programs as our clients: of the local API, of the loaded model, and of `levpro acp`.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, reason = "helpers of tests fail as tests do")]

#[cfg(target_arch = "x86_64")]
mod coding_agents;
mod dialects;
mod editor;
mod guards;
mod real_model;
mod served;
#[expect(dead_code, unused_imports, reason = "it is shared with the host's tests")]
#[path = "../host/support/mod.rs"]
mod support;
