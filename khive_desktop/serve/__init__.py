"""The request language, and the two ways in for agents: MCP and the local socket."""
