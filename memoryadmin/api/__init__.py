"""The door for programs: REST and MCP."""
