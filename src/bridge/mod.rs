//! `dsh-smc serve`: an MCP server through which other agents hand work to DSH.
