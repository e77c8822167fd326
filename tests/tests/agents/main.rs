//! ACP agents: chatting with them, delegating to them, and surviving them.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, reason = "helpers of tests fail as tests do")]

mod chatting;
mod cursor;
mod delegating;
mod faults;
mod habits;
mod processes;
mod real_agents;
mod requests;
mod scripted;
#[expect(dead_code, reason = "it is shared with the host's tests")]
#[path = "../host/support/mod.rs"]
mod support;
