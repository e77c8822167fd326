//! What the model reads, and how its output is read.

mod chat;
mod conversation;
mod dialect;
mod format;
mod grammar;
mod json;
mod markers;
mod reply;
mod schema;
mod template;

pub use conversation::{Conversation, Message, ToolCall, ToolSpec};
pub use format::{ChatFormat, FormatError, ModelFacts, Prompt, Sampling};
pub use grammar::CallGrammar;
pub use reply::{Piece, ReplyParser};
pub use schema::compact_schema;
