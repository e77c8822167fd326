//! The bundled MCP servers. Each serves standard input and output until the input closes.

mod arguments;
pub mod code_sandbox;
mod environment;
pub mod filesystem;
mod media;
mod server;
mod suggest;

pub use server::ServeError;
