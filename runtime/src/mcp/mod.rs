//! The host's side of MCP: connections, the pool that holds them, and the tools that they offer.

mod connection;
mod core;
mod log;
mod tools;

pub(crate) use self::core::{Core, Servers, TurnGuard};
pub(crate) use connection::Connection;
pub(crate) use log::ServerLog;
pub(crate) use tools::{ToolLists, as_declared, tool_alias};
