//! The host's side of MCP: connections, the pool that holds them, and the tools that they offer.

mod code_activity;
mod connection;
mod elicitation;
mod error;
mod health;
mod inventory;
mod material;
mod notifications;
mod oauth;
mod output;
mod pool;
mod request;
mod tools;
mod transport;

pub(crate) use self::pool::{Entries, ServerPool, TurnGuard};
pub(crate) use connection::Connection;
pub(crate) use error::ConnectionError;
pub(crate) use inventory::{Inventory, is_marked_as_writing};
pub(crate) use oauth::Tokens;
pub(crate) use output::ToolOutput;
pub(crate) use request::Attendant;
pub(crate) use tools::{ToolLists, as_declared, token_cost, tool_alias};
use transport::Connector;
pub(crate) use transport::Inherit;
