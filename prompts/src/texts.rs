//! The parts of the system prompt that are the same for every user.

pub const ASSISTANT: &str = include_str!("../texts/assistant.md");
pub const PLANNER: &str = include_str!("../texts/planner.md");
/// Rules for using tools, written for small models. The planner does not get them.
pub const MCP: &str = include_str!("../texts/mcp.md");
