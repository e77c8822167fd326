//! The code server, driven over MCP as any host would, and through our own host.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, reason = "helpers of tests fail as tests do")]

mod commands;
mod edits;
mod failing_servers;
mod grep;
#[allow(dead_code, unused_imports, reason = "shared with the tests of the host")]
#[path = "../host/support/mod.rs"]
mod host;
mod in_the_host;
mod jobs;
mod real_model;
mod real_servers;
#[allow(dead_code, reason = "shared with the tests of the other servers")]
#[path = "../servers/support.rs"]
mod stage;
mod support;
mod text_search;
mod undoing;
