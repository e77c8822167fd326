//! Runs turns: routing, approval, MCP servers and stored chats.
//!
//! A [`Host`] answers [`Command`]s, and sends [`Event`]s to its subscribers. [`Runtime`] runs one on threads of its own.

mod acp;
mod agents;
mod api;
mod approvals;
mod attachments;
mod chats;
mod clock;
mod code;
mod core_config;
mod digest;
mod environment;
mod events;
mod export;
mod folder;
mod gate;
mod host;
mod mcp;
mod model;
mod notes;
mod parser;
mod preview;
mod process_log;
mod projects;
mod router;
mod runtime;
mod serve;
mod servers;
mod settings;
mod skills;
mod storage;
mod store;
mod sync;
#[cfg(test)]
mod tests;
mod tokens;
mod turn;
mod web;
mod workspace_root;

pub use api::*;
pub use clock::Clock;
pub use environment::Options;
pub use events::Subscription;
pub use host::Host;
pub use levpro_catalog::models::RepoFile as Quantisation;
pub use levpro_catalog::{DataFolder, Progress};
pub use levpro_prompts::hints::clip;
pub use levpro_workspace::jail::Protection;
pub use model::{convert_model, serve_broker};
pub use runtime::Runtime;
pub use web::{Resolved, Resolver};
