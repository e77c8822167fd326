//! Runs turns: routing, approval, MCP servers and stored chats.
//!
//! A [`Host`] takes [`Command`]s and reports [`Event`]s. [`Runtime`] runs one on threads of its own.

mod acp;
mod api;
mod attachments;
mod clock;
mod code;
mod core_config;
mod digest;
mod export;
mod folder;
mod gate;
mod host;
mod mcp;
mod model;
mod place;
mod router;
mod runtime;
mod settings;
mod store;
mod sync;
mod turn;

pub use api::*;
pub use clock::Clock;
pub use folder::update_index;
pub use host::{Host, Options};
pub use levpro_catalog::models::RepoFile as Quantisation;
pub use levpro_catalog::{DataFolder, Progress};
pub use levpro_workspace::jail::Protection;
pub use router::Route;
pub use runtime::Runtime;

type EventSink = std::sync::Arc<dyn Fn(Event) + Send + Sync>;
