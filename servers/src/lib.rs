//! The bundled MCP servers. Each serves standard input and output until the input closes.

mod arguments;
pub mod code;
pub mod code_sandbox;
pub mod documents;
mod environment;
mod files;
pub mod filesystem;
mod media;
mod pattern;
mod resources;
mod server;
mod suggest;
mod wording;

pub use server::ServeError;
