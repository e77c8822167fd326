//! What can be switched on: MCP servers, their npm packages, and models.
//!
//! Everything here lives in the [`DataFolder`], which the window and any number of commands may use
//! at once. Only [`install_package`] and the `pull` and `quantisations` functions of [`models`] use
//! the network.

mod error;
mod folder;
pub mod import;
mod job;
mod json;
pub mod models;
mod net;
mod packages;
mod platform;
mod progress;
mod servers;
#[cfg(test)]
mod testing;

pub use error::{Error, Result};
pub use folder::{DataFolder, FolderLock, replace_file};
pub use json::parse_saved_json;
pub use net::{http_client, pinned_client, retry_after, root_cause, same_origin_client};
pub use packages::{Node, find_node, install_package};
pub use platform::usual_variable_name;
pub use progress::{Progress, Size};
pub use servers::{
    Catalog, Environment, Launch, McpConfig, OAuthClient, Origin, Server, ServerEntry, ServerState,
    ShortTool, TaskKind, ToolText, Written, find_program, first_sentence, is_built_in, is_secret_name,
    is_web_address, join_words,
};
