//! LevPro Desktop: chat with a local model that works through MCP tools.
