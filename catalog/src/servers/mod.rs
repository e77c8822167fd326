//! The servers that can be switched on, and mcp.json, which says which of them are.

mod built_in;
mod catalog;
mod entry;
mod manifest;
mod mcp_config;
mod server;
mod task_kind;
#[cfg(test)]
mod tests;

pub(crate) use built_in::BuiltIn;
pub use built_in::Launch;
pub use catalog::Catalog;
pub use entry::ServerEntry;
pub use mcp_config::{McpConfig, Written};
pub use server::{Origin, Server, ServerState, ShortTool};
pub use task_kind::{Choices, Step, TaskKind};
