//! The bundled servers, driven over MCP as any host would.

#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "helpers of tests fail as tests do")]

mod chores;
mod confinement;
mod differential;
mod documents;
mod edits;
mod filesystem;
#[cfg(target_os = "linux")]
mod jail;
mod names;
mod packages;
mod processes;
mod proposals;
mod protocol;
mod sandbox;
mod support;
mod undo;
