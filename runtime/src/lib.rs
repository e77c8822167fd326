//! Runs turns: routing, approval, MCP servers and stored chats.
