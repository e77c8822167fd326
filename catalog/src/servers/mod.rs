//! The servers that can be switched on, and mcp.json, which says which of them are.

mod built_in;
mod catalog;
mod command_line;
mod entry;
mod manifest;
mod mcp_config;
mod server;
mod task_kind;
#[cfg(test)]
mod tests;
mod topic;
mod variables;

pub(crate) use built_in::BuiltIn;
pub use built_in::Launch;
pub use catalog::Catalog;
pub(crate) use command_line::split_words;
pub use command_line::{find_program, is_web_address, join_words};
pub use entry::{OAuthClient, ServerEntry};
pub use mcp_config::{McpConfig, Written};
pub use server::{Origin, Server, ServerState, ShortTool, is_built_in};
pub use task_kind::TaskKind;
pub use topic::{ToolText, first_sentence};
pub(crate) use variables::substitute;
pub use variables::{Environment, is_secret_name};
