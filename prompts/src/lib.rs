//! What the model reads, and how its output is read.

mod chat;
mod conversation;
mod dialect;
mod format;
mod grammar;
pub mod hints;
mod json;
mod json_grammar;
pub mod lead;
mod markers;
mod reply;
pub mod router;
mod sampling;
mod schema;
mod signature;
mod stray;
mod template;
pub mod texts;

pub use conversation::{Conversation, Message, Part, ToolCall, ToolSpec};
pub use format::{ChatFormat, FormatError, ModelFacts, Prompt, common_length, is_tool_trained};
pub use grammar::CallGrammar;
pub use json_grammar::{SchemaError, json_grammar};
pub use reply::{Piece, ReplyParser};
pub use sampling::Sampling;
pub use schema::{compact_schema, schema_for_endpoint};
pub use stray::StrayCalls;
