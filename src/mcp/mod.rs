//! MCP server definitions: ours, and those in other clients' files.
